import pytest
from django.urls import reverse

from discovery.palette import Palette
from tests.discovery.research.making import study_saying
from tests.team import Team


@pytest.fixture
def offered(team, feature):
    def choices(typed, actor=team.product):
        groups = Palette(actor, team.workspace, typed, feature.space.pk).groups
        return {heading: [choice.key or choice.url for choice in found] for heading, found in groups}

    return choices


def test_it_offers_features_studies_and_pages(team, offered):
    study = study_saying(team, "Open words")
    team.start("Gift cards")
    Team("Rival").start("Gift vouchers")
    assert offered("gift")["Features"] == ["/w/studio/f/gift-cards/"]
    assert "Pages" not in offered("gift")
    assert offered("glossary")["Pages"] == [
        f"/w/studio/f/{name}/glossary/" for name in ("class-waitlist", "gift-cards")
    ]
    assert offered("gift gloss")["Pages"] == ["/w/studio/f/gift-cards/glossary/"]
    assert offered(study.space.name[:5])["Studies"] == [study.get_absolute_url()]
    assert list(offered("")) == ["Features", "Pages"]
    assert (offered("new feature").get("Pages"), offered("new feature", team.viewer).get("Pages")) == (
        ["/w/studio/new/"],
        None,
    )


def test_every_page_that_it_offers_opens(team, feature):
    client = team.client(team.product)
    pages = list(Palette(team.product, team.workspace, "", feature.space.pk).pages())
    assert len(pages) > 30
    assert [page.url for page in pages if client.get(page.url).status_code != 200] == []


def test_the_key_in_this_feature_comes_first_and_then_those_that_start_with_it(team, feature):
    team.start("Gift cards").add("persona", title="The Giver")
    feature.add("persona", key="PER-10", title="The Tenth")
    feature.add("persona", key="PER-1", title="The Regular")
    (_, found), *_ = Palette(team.product, team.workspace, "per-1", feature.space.pk).groups
    assert [choice.name for choice in found] == ["The Regular", "The Giver", "The Tenth"]


def test_a_result_shows_the_passage_that_matched_unless_it_is_withheld(team, feature):
    words = f"{'Long before it. ' * 20}Wants <b>a 順番待ち list."
    feature.add("persona", title="The Regular", motivation=words, classification="sensitive")
    url = f"{reverse('palette', args=[team.workspace.slug])}?q=順番"
    assert (
        "…Long before it. Wants &lt;b&gt;a <mark>順番</mark>待ち list." in team.client(team.qa).get(url).text
    )
    assert team.client(team.viewer).get(url).text.strip() == ""
