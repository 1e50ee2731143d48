"""What a new feature's document starts with, and a workspace's own templates."""

import pytest
from django.urls import reverse

from disco.common.errors import Invalid, NotAllowed
from disco.items.models import Space
from disco.signoff.status import Status
from discovery.answers import answer_named, words_of
from discovery.templates import apply_template, default_template, set_template, template_of
from tests.documents.documents import Document
from tests.team import Feature


def start(team, idea=""):
    form = {"name": "Gift cards", "idea": idea, "size": "lean"}
    answer = team.client(team.product).post(reverse("new-feature", args=[team.workspace.slug]), form)
    space = Space.objects.get(name="Gift cards")
    assert answer.url == space.page_url("document")
    return Feature(team, space)


def test_writing_under_each_heading_makes_the_vision_ready(team):
    feature = start(team, "Anyone can give classes as a gift.")
    document = Document(feature)
    assert document.markdown.startswith("## Summary\n\nAnyone can give classes as a gift.\n\n## Problem")
    blanks = [entry for entry in document.outline if not entry.block.text]
    assert [bool(entry.passage.get("hint")) for entry in blanks] == [True] * 6
    assert len(feature.signoffs.get("G0").refusals) == 2
    document.save(*({"id": entry.id, "base": "", "text": "Parents ask at the desk."} for entry in blanks))
    assert feature.status("G0") == Status.READY


def test_a_feature_from_the_api_or_an_import_has_none(feature):
    assert not feature.graph.of("passage")


def test_a_workspace_saves_its_own_and_goes_back(team):
    client, url = team.client(team.product), reverse("document-templates", args=[team.workspace.slug])
    own = "## Background\n\n[Why now?]\n\n## Audience\n\nAsk Research for personas.\n\n- [One a line]"
    client.post(url, {"feature": own, "seen": client.get(url).context["form"].initial["seen"]})
    feature = start(team)
    assert [(e.block.text, e.passage.get("hint")) for e in Document(feature).outline] == [
        ("Background", ""),
        ("", "Why now?"),
        ("Audience", ""),
        ("Ask Research for personas.", ""),
        ("", "One a line"),
    ]
    # A template's own words answer nothing.
    assert words_of(feature.graph, answer_named(feature.graph, "who")) == ""
    client.post(url, {"reset": "", "seen": client.get(url).context["form"].initial["seen"]})
    assert template_of(team.workspace.pk, "feature") == default_template("feature")


def test_an_empty_template_gives_a_blank_page(team):
    set_template(team.admin, team.workspace.pk, "feature", "")
    assert not Document(start(team)).outline.entries


def test_a_template_is_checked(team):
    with pytest.raises(NotAllowed):
        set_template(team.engineer, team.workspace.pk, "feature", "")
    with pytest.raises(Invalid, match="over 300 characters"):
        set_template(team.product, team.workspace.pk, "feature", f"[{'word ' * 70}]")


def test_a_specs_template_leaves_out_what_its_items_fill_and_comes_once(feature, team):
    spec = feature.add("spec", title="Offers")
    feature.add("edge_case", parent=spec, text="Two seats free up at once.")
    for _ in range(2):
        apply_template(team.product, feature.space, spec.id)
    headings = [
        block.text for block in Document(feature, spec=spec).outline.blocks if block.style == "heading"
    ]
    assert sorted(headings) == ["Acceptance criteria", "Edge cases", "Requirements"]
