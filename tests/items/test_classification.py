import pytest
from django.urls import reverse

from disco.common.errors import Invalid, NotAllowed
from disco.items.changes import Create, Quote, Update
from disco.items.display.rows import Reader
from disco.items.files import attach_images, store_file, store_image
from disco.items.loading import for_reader, load_revisions
from disco.items.models import Item
from disco.items.services import apply_changes
from disco.items.services.comments import add_comment, decide_suggestion, suggest
from disco.items.withholding import withhold
from discovery.agents.comment import thread
from discovery.comments import raise_from_thread
from tests.api.client import Api
from tests.site.probing import png
from tests.team import through

PRD = "Classes fill up.\nMembers list their injuries.\n"


@pytest.fixture
def area(feature):
    return feature.add("area", title="Injuries", classification="sensitive")


def add_quoted(feature, source, quote, classification=None):
    fact = Create(
        feature.space, "fact", {"text": "A fact."}, None, {}, None, classification, Quote(source.id, quote)
    )
    return apply_changes(feature.team.product, [fact]).ids[fact]


def test_a_child_is_at_least_as_classified_as_its_parent(team, feature, area):
    assert (
        feature.add("fact", parent=area, text="New.", classification="public").classification == "sensitive"
    )
    question = feature.add("question", title="Who?")
    option = feature.add("option", parent=question, title="First")
    assert option.classification == "internal"
    apply_changes(team.product, [Update(question.id, parent=area.id)])
    assert feature[option.ref].classification == "sensitive"
    feature.edit(area, classification="regulated")
    assert feature[option.ref].classification == "regulated"


def test_raising_reaches_a_child_from_the_same_change_set(team, feature):
    area = feature.add("area", title="Injuries")
    fact = Create(feature.space, "fact", {"text": "Knees."}, area.id)
    apply_changes(team.product, [Update(area.id, classification="regulated"), fact])
    assert feature["FACT-1"].classification == "regulated"


def test_lowering_goes_from_the_top_one_item_at_a_time(feature, area):
    fact = feature.add("fact", parent=area, text="Knees.")
    with pytest.raises(Invalid, match="Lower that first"):
        feature.edit(fact, classification="internal")
    feature.edit(area, classification="internal")
    assert feature[fact.ref].classification == "sensitive"


@pytest.mark.parametrize("channel", ["job", "token"])
def test_anyone_who_edits_may_raise_but_only_a_person_lowers(team, feature, channel):
    by = through(channel, team.product)
    fact = feature.add("fact", by=by, text="Knees.")
    with pytest.raises(NotAllowed, match="person in a browser"):
        feature.edit(fact, by=by, classification="public")
    assert feature.edit(fact, by=by, classification="sensitive").is_classified


def test_what_cannot_be_classified(feature):
    with pytest.raises(Invalid, match="shown to every member"):
        feature.edit(feature["FEAT-1"], classification="sensitive")
    with pytest.raises(Invalid, match="not a classification"):
        feature.add("fact", text="Knees.", classification="secret")


def test_who_cannot_read_an_item_cannot_write_to_it_or_under_it(team, feature, area):
    with pytest.raises(NotAllowed, match="withheld"):
        feature.edit(area, by=through("token", team.product), title="Other")
    with pytest.raises(NotAllowed, match="withheld"):
        feature.add("question", by=team.viewer, parent=area, title="What?")


def test_viewers_and_models_get_a_placeholder(team, feature, area):
    for reader in (team.viewer, through("agent", team.product), through("token", team.product)):
        shown = for_reader(feature.graph, reader, feature.space)[area.id]
        assert (shown.ref, shown.title) == ("AREA-1", "Withheld (sensitive)")
        assert "Injuries" not in repr(shown)
    assert for_reader(feature.graph, team.sponsor, feature.space)[area.id].title == "Injuries"


def test_raising_covers_old_revisions(feature):
    fact = feature.add("fact", text="Knees.")
    feature.edit(fact, classification="sensitive")
    assert withhold(load_revisions(feature.space, {fact.id: 1}))[fact.id].withheld


def test_a_classified_source_takes_its_items_along_and_is_not_quoted(feature):
    source = feature.add_source(PRD)
    fact = add_quoted(feature, source, "their injuries")
    typed = feature.add("fact", text="Typed by hand.")
    feature.edit(source, classification="regulated")
    assert [feature.graph[item].classification for item in (fact, typed.id)] == ["regulated", "internal"]
    feature.edit(feature.graph[fact], classification="internal")
    assert withhold(feature.graph)[fact].provenance.quote == "[withheld]"


def test_archiving_a_classified_source_does_not_uncover_its_quotes(team, feature):
    source = feature.add_source(PRD)
    fact = add_quoted(feature, source, "their injuries")
    feature.archive(feature.edit(source, classification="regulated"))
    feature.edit(feature.graph[fact], classification="internal")
    assert Reader(team.viewer, feature.space).graph[fact].provenance.quote == "[withheld]"


def test_redacting_and_then_lowering_keeps_the_old_words_covered(team, feature):
    metric = feature.sign_through("G1.5").fill("G2").edit(feature["MET-1"], title="xyzzy")
    signed, fact = feature.approve("G2"), feature.add("fact", text="Follows.", links={"cites": [metric]})
    feature.edit(metric, classification="sensitive")
    feature.edit(metric, title="Harmless", classification="internal")
    urls = [f"/items/{metric.id}/details/", f"/items/{fact.id}/details/", signed.get_absolute_url()]
    assert ["xyzzy" in team.client(team.qa).get(url).text for url in urls] == [True] * 3
    assert ["xyzzy" in team.client(team.viewer).get(url).text for url in urls] == [False] * 3
    assert "xyzzy" not in team.client(team.viewer).post(f"/items/{metric.id}/edit/", {"base": 2}).text


def test_the_question_that_repeats_an_answer_is_classified_with_it(feature):
    feature.edit(feature.edit(feature["ASK-1"], text="I don't know who buys us."), classification="sensitive")
    assert feature["OQ-01"].is_classified


def what_a_viewer_gets(team, *addresses):
    api, viewer = Api.of(team, team.product), team.client(team.viewer)
    answers = [viewer.get(address) for address in addresses]
    answers += [api.get(f"/features/class-waitlist/items{tail}") for tail in ("", "/FACT-1")]
    return " ".join(answer.content.decode() for answer in answers)


def test_a_source_is_withheld_whole_until_a_person_releases_it(team, feature):
    source = feature.add_source(f"{PRD}As said, members list\ntheir injuries.\n")
    other, secret = (add_quoted(feature, source, quote) for quote in (PRD, "Members list their injuries."))
    addresses = [reverse(name, args=[source.id]) for name in ("source", "source-original")]
    addresses.append(reverse("item-details", args=[other]))
    feature.edit(feature.graph[secret], classification="regulated")
    assert feature["SRC-1"].classification == "sensitive"
    assert "injuries" not in what_a_viewer_gets(team, *addresses)
    assert "injuries" in team.client(team.engineer).get(addresses[0]).text

    feature.edit(feature.graph[secret], text="Harmless.", classification="internal")
    assert "injuries" not in what_a_viewer_gets(team, *addresses, reverse("item-details", args=[secret]))
    feature.edit(source, classification="internal")
    assert all("injuries" in team.client(team.viewer).get(address).text for address in addresses)


def test_releasing_a_cleaned_document_releases_no_quote_from_the_one_before(team, feature):
    source = feature.add_source(PRD)
    fact = add_quoted(feature, source, "Members list their injuries.", "sensitive")
    feature.edit(feature.graph[fact], text="Harmless.", classification="internal")
    cleaned = store_file(team.workspace.pk, "prd.md", b"Classes.", "text/markdown", text="Classes.")
    feature.edit(source, by=team.product.as_system(), file=cleaned.pk)
    feature.edit(source, classification="internal")
    assert "injuries" not in what_a_viewer_gets(team, reverse("item-details", args=[fact]))


def test_a_document_that_comes_after_something_was_classified_starts_withheld(feature):
    assert not feature.add_source(PRD).is_classified
    feature.edit(feature.add("fact", text="Knees.", classification="sensitive"), classification="internal")
    assert feature.add_source(PRD).classification == "sensitive"


@pytest.fixture
def redacted(team, feature):
    """FACT-1 was sensitive, and said "knees" in its text, basis, picture, a comment and a suggestion."""
    image = store_image(team.product, feature.space, "knees.png", png().read())
    values = {"text": f"Their knees. ![Scan](/images/{image.pk}/)"}
    create = Create(feature.space, "fact", values, classification="sensitive", assumed="From their knees")
    item = Item.objects.get(pk=apply_changes(team.product, [create]).ids[create])
    attach_images(feature.space, item.pk, values)
    add_comment(team.qa, item, "Whose knees?")
    suggest(team.qa, item, base=1, values={"text": "Both knees."})
    feature.edit(feature["FACT-1"], text="Harmless.", classification="internal")
    return item


def test_lowering_releases_nothing_that_was_said_of_the_old_words(team, feature, redacted):
    add_comment(team.qa, redacted, "Better.")
    addresses = [reverse("item-details", args=[redacted.pk]), feature.space.page_url("stale")]
    seen = what_a_viewer_gets(team, *addresses)
    assert ("knees" in seen, "Better." in seen) == (False, True)
    assert "knees" not in thread(feature["FACT-1"])
    image = reverse("image", args=[redacted.images.get().pk])
    assert [team.client(actor).get(image).status_code for actor in (team.viewer, team.qa)] == [404, 200]

    release = reverse("comment-release", args=[redacted.pk, redacted.comments.first().pk])
    assert [team.client(actor).post(release).status_code for actor in (team.qa, team.product)] == [403, 204]
    assert "Whose knees?" in what_a_viewer_gets(team, *addresses)


def test_putting_old_words_back_classifies_the_item_again(team, feature, redacted):
    answer = team.client(team.product).post(reverse("item-restore", args=[redacted.pk, 1]))
    assert (feature["FACT-1"].classification, "Now withheld" in answer["HX-Trigger"]) == ("sensitive", True)
    feature.edit(feature["FACT-1"], classification="internal")
    decide_suggestion(team.product, redacted.suggestions.get(), accept=True)
    assert (feature["FACT-1"].text, feature["FACT-1"].classification) == ("Both knees.", "sensitive")


def test_a_question_made_of_withheld_comments_is_classified_and_leaves_its_item_open(team, feature, redacted):
    question = raise_from_thread(team.product, redacted.comments.get(), {"title": "Whose?"})
    assert (question.classification, feature["FACT-1"].classification) == ("sensitive", "internal")


def test_a_notice_quotes_no_withheld_comment(team, feature):
    item = Item.objects.get(pk=feature.add("fact", text="Their knees.").id)
    add_comment(team.product, item, "@Viewer Whose hips?")
    assert "hips" in team.client(team.viewer).get("/inbox/").text
    feature.edit(feature["FACT-1"], classification="sensitive")
    feature.edit(feature["FACT-1"], text="Harmless.", classification="internal")
    assert "hips" not in team.client(team.viewer).get("/inbox/").text


def test_classifying_a_question_withholds_the_thread_that_it_was_made_of_and_not_its_item(team, feature):
    item = Item.objects.get(pk=feature.add("fact", text="A fact.").id)
    first = add_comment(team.qa, item, "Whose knees?")
    add_comment(team.product, item, "Their knees.", reply_to=first)
    question = raise_from_thread(team.product, first, {"title": "Whose?"})
    feature.edit(feature[question.ref], classification="regulated")
    assert feature["FACT-1"].classification == "internal"
    assert "knees" not in what_a_viewer_gets(team, reverse("item-details", args=[item.pk]))


def test_releasing_a_source_names_the_items_that_it_may_give_away(team, feature, redacted):
    feature.add_source(PRD)
    assert (
        "classified or were: FACT-1."
        in team.client(team.product).get(feature.space.page_url("evidence")).text
    )
