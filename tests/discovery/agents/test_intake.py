import re
from pathlib import Path
from random import Random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from disco.common.errors import NotAllowed, Refused
from disco.importers.formats import read
from disco.importers.services import import_reading
from disco.items.models import Space
from disco.items.spaces import context_of
from disco.llm.models import Run
from disco.llm.tasks import cancel
from discovery.agents.intake.contract import IntakeReply, drafts_of
from discovery.agents.intake.services import LONGEST_MESSAGE, confirm, say
from discovery.answers import words_of
from discovery.loop.models import Loop
from tests.claude import Fault
from tests.discovery.agents.replies import ANSWERS, VISION, intake_reply
from tests.importers.papers import docx, para, pdf, text_at
from tests.llm.runs import work_off
from tests.site.probing import text_of
from tests.team import Feature, through

PRD = Path(__file__).parents[2] / "importers/samples/waitlist-prd.md"
HTMX = {"HX-Request": "true"}


def talk(claude, feature, message, reply=None):
    claude.script("IntakeReply", reply or intake_reply())
    run = say(feature.team.product, feature.space, message)
    work_off()
    return run


def page(feature, actor=None):
    team = feature.team
    return text_of(team.client(actor or team.product).get(feature.space.page_url("intake")))


def press_confirm(feature, run, html, *, tick=False):
    """Sends what a browser would: the hidden fields, and the boxes if they are ticked."""
    taken = re.findall(rf'type="{"[a-z]+" if tick else "hidden"}" name="take" value="([^"]+)"', html)
    client = feature.team.client(feature.team.product)
    return client.post(reverse("intake-confirm", args=[run.pk]), {"take": taken}, headers=HTMX)


def start(team, **data):
    url = reverse("new-feature", args=[team.workspace.slug])
    return team.client(team.product).post(url, {"name": "Waitlist", "size": "lean", "with_disco": "", **data})


def texts(feature):
    return [node.text for node in (feature.root, *feature.graph.of("intake"))]


def test_one_prompt_and_a_document_open_the_conversation_and_write_no_item(team, claude):
    claude.script("IntakeReply", intake_reply(questions=["One?", "Two?", "Three?", "Four?"]))
    notes = SimpleUploadedFile("notes.txt", "The café desk takes 40 calls a night.".encode("utf-16"))

    response = start(team, idea="An intuitive waitlist, ASAP.", documents=[notes])
    work_off()

    feature = Feature(team, Space.objects.features().get())
    assert response.url == feature.space.page_url("intake")
    sent = claude.requests[0].text
    assert "The café desk takes 40 calls a night." in sent
    assert "An intuitive waitlist, ASAP." in sent
    assert "“ASAP” is not a date" in sent
    assert texts(feature) == [""] * 6
    shown = page(feature)
    assert (VISION in shown, "Three?" in shown, "Four?" in shown) == (True, True, False)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({}, "Describe the idea or add a document"),
        ({"idea": "x" * (LONGEST_MESSAGE + 1)}, "Add it as a document instead"),
        ({"documents": [("prd.pdf", b"%PDF-1.7")]}, "prd.pdf: "),
        ({"documents": [("empty.md", b"")]}, "empty.md: is empty"),
        ({"documents": [("big.md", b"x" * 26_300_000)]}, "big.md: is over the limit of 25 MB"),
        ({"documents": [("long.md", b"Words. " * 20)]}, "long.md: is over the limit of 100 characters"),
        ({"documents": [("a.md", b"Words.")] * 11}, "up to 10 documents"),
    ],
)
def test_a_refused_start_leaves_no_feature_and_keeps_the_form(team, claude, monkeypatch, data, message):
    monkeypatch.setattr("discovery.attachments.LONGEST_TEXT", 100)
    files = [SimpleUploadedFile(*file) for file in data.get("documents", ())]
    shown = text_of(start(team, **{**data, "documents": files}))
    assert message in shown
    assert 'value="Waitlist"' in shown
    assert not Space.objects.features().exists()


def test_confirming_fills_the_blanks_in_the_persons_name_and_starts_the_loop(feature, claude):
    run = talk(claude, feature, "A waitlist.", intake_reply(decided="", open="I don't know who goes first."))

    assert press_confirm(feature, run, page(feature)).status_code == 204

    assert texts(feature)[:4] == [VISION, ANSWERS["why"], ANSWERS["who"], ""]
    provenance = feature["ASK-1"].provenance
    assert (provenance.origin, provenance.by) == ("stated", "Product Person")
    assert provenance.basis == f"Disco (run {run.pk})"
    assert feature["OQ-01"].text == "At intake: I don't know who goes first."
    assert Loop.objects.filter(space=feature.space).exists()
    assert "Confirmed by Product Person." in page(feature)
    assert "confirmed already" in text_of(press_confirm(feature, run, ""))


@pytest.mark.parametrize(
    ("tick", "kept"), [(False, "Seats go empty in the evening."), (True, ANSWERS["why"])]
)
def test_a_persons_text_is_replaced_only_where_ticked(feature, claude, tick, kept):
    feature.edit(feature["ASK-1"], text="Seats go empty in the evening.")
    run = talk(claude, feature, "")
    html = page(feature)
    assert "<del>Seats go empty in the evening.</del>" in html
    press_confirm(feature, run, html, tick=tick)
    assert texts(feature)[1:3] == [kept, ANSWERS["who"]]


def test_an_answer_written_since_the_page_was_read_is_not_overwritten(feature, claude):
    run, html = talk(claude, feature, "A waitlist."), page(feature)
    feature.edit(feature["ASK-2"], text="The Coach.", by=feature.team.founder)
    assert "Fay Founder changed ASK-2" in text_of(press_confirm(feature, run, html))
    assert texts(feature) == ["", "", "The Coach.", "", "", ""]


def test_only_a_product_person_confirms_and_only_the_newest_draft(team, feature, claude):
    older, newer = talk(claude, feature, "A waitlist."), talk(claude, feature, "For evenings.")
    taken = {feature.root.id: feature.root.revision}
    for actor in (team.engineer, through("token", team.product), through("agent", team.product)):
        with pytest.raises(NotAllowed):
            confirm(actor, feature.space, newer.pk, taken)
    with pytest.raises(Refused, match="newest draft"):
        confirm(team.product, feature.space, older.pk, taken)
    assert feature.root.text == ""


def test_the_next_turn_is_sent_the_conversation_and_the_rules_challenges(feature, claude):
    talk(claude, feature, "Seats go empty.", intake_reply(questions=["By when?"]))
    feature.edit(feature["ASK-2"], text="All our users")
    talk(claude, feature, "By March.")
    sent = claude.requests[-1].text
    assert [words in sent for words in ("Seats go empty.", "By when?", "ASK-2: Which people?")] == [True] * 3
    assert sent.count("By March.") == 1


def test_the_rules_overrule_a_kinder_rating(feature):
    reply = IntakeReply.model_validate(intake_reply(boundary="Everything in the PRD.", decided=""))
    reply.areas[0].rating = "thin"
    drafts = drafts_of(reply, feature.graph)
    assert [draft.rating for draft in drafts] == ["", "thin", "clear", "missing", "clear", "thin"]
    assert "is not a boundary" in drafts[-1].lacks


@pytest.mark.parametrize("where", ["feature", "context"])
def test_turns_from_before_a_classification_reach_neither_the_model_nor_viewers(team, feature, claude, where):
    secret = "Project Heron"
    if where == "feature":
        holder, item = feature, feature.edit(feature["ASK-3"], text=f"We buy {secret}.")
    else:
        holder = Feature(team, context_of(team.workspace.pk))
        item = holder.add("principle", title=secret, text="It stays secret.")
    run = talk(claude, feature, f"About {secret}.", intake_reply(secret, [f"{secret}?"], why=secret))
    assert secret in page(feature, team.viewer)

    holder.edit(item, classification="sensitive")

    assert secret not in page(feature, team.viewer)
    assert f"About {secret}." in page(feature)
    with pytest.raises(Refused, match="classified since"):
        confirm(team.product, feature.space, run.pk, {feature["ASK-1"].id: 1})
    talk(claude, feature, "Go on with evenings.")
    assert secret not in claude.requests[-1].text
    # Editing what is classified already covers nothing further.
    holder.edit(item, text="Reworded.")
    assert "Go on with evenings." in page(feature, team.viewer)


def test_a_failed_turn_keeps_what_was_typed_for_the_next_try(feature, claude):
    talk(claude, feature, "Seats go empty.", Fault(401))
    assert re.search("Seats go empty.*Failed.*Try again", page(feature))
    talk(claude, feature, "")
    assert "Seats go empty." in claude.requests[-1].text
    assert "Try again" not in page(feature)


@pytest.mark.parametrize(
    ("name", "content", "message", "kept"),
    [
        ("notes.md", b"The desk takes 40 calls.", "See this.", 1),
        ("notes.pdf", b"%PDF-1.7", "See this.", 0),
        ("notes.md", b"The desk takes 40 calls.", "x" * (LONGEST_MESSAGE + 1), 0),
    ],
    ids=["taken", "bad file", "bad message"],
)
def test_a_reply_and_its_document_are_kept_or_refused_together(
    team, feature, claude, name, content, message, kept
):
    sent = {"message": message, "documents": [SimpleUploadedFile(name, content)]}
    url = reverse("intake-say", args=[feature.space.pk])
    response = team.client(team.product).post(url, sent, headers=HTMX)
    assert (response.status_code < 300, len(feature.graph.of("source")), Run.objects.count()) == (
        kept,
        kept,
        kept,
    )


def test_a_cancelled_message_returns_to_the_box_and_is_never_sent(team, feature, claude):
    cancel(team.product, say(team.product, feature.space, "Pasted by mistake."))
    assert "Pasted by mistake.</textarea>" in page(feature)
    talk(claude, feature, "A waitlist.")
    assert "by mistake" not in claude.requests[-1].text


def test_a_message_sent_while_disco_answers_is_refused_rather_than_dropped(team, feature, claude):
    run = say(team.product, feature.space, "First.")
    assert say(team.product, feature.space, "First.") == run
    url = reverse("intake-say", args=[feature.space.pk])
    refused = team.client(team.product).post(url, {"message": "Second."}, headers=HTMX)
    assert "still answering" in text_of(refused)


def test_an_attached_prd_can_be_imported_later_and_disco_keeps_what_it_answers(team, claude):
    claude.script("IntakeReply", intake_reply())
    start(team, documents=[SimpleUploadedFile("prd.md", PRD.read_bytes())])
    work_off()
    space = import_reading(
        team.product, team.workspace, read("prd.md", PRD.read_bytes()), PRD.read_bytes()
    ).space
    feature = Feature(team, space)
    said = {node.ref: words_of(feature.graph, node) for node in feature.graph.of("intake")}
    imported = {ref: words for ref, words in said.items() if words}

    press_confirm(feature, talk(claude, feature, ""), page(feature))

    assert (space.name, len(feature.graph.of("source"))) == ("Waitlist", 1)
    assert claude.requests[-1].keys("persona")
    assert imported
    assert {ref: words_of(feature.graph, feature[ref]) for ref in imported} == imported
    assert feature.status("G0") == "ready"


def test_without_a_key_one_line_says_so_and_nothing_starts(team, feature):
    shown = page(feature)
    assert ("needs ANTHROPIC_API_KEY" in shown, "Start with Disco" in shown) == (True, False)
    assert "Agents need an Anthropic API key" in text_of(start(team, idea="A waitlist."))
    assert (Run.objects.count(), Space.objects.features().count()) == (0, 1)


def test_word_and_pdf_attachments_are_read_at_the_start_and_in_a_reply(team, claude):
    # Its pictures make a real document large, and add no text.
    paper = pdf(
        text_at(70, 300, "Evening classes fill first."), b"%" + Random(1).randbytes(2_500_000).hex().encode()
    )
    assert len(paper) > 2 * 1024 * 1024
    claude.script("IntakeReply", intake_reply())
    start(team, documents=[SimpleUploadedFile("notes.docx", docx(para("The desk takes 40 calls.")))])
    work_off()
    claude.script("IntakeReply", intake_reply())
    address = reverse("intake-say", args=[Space.objects.features().get().pk])
    reply = {"documents": [SimpleUploadedFile("study.pdf", paper)]}
    assert team.client(team.product).post(address, reply, headers=HTMX).status_code == 204
    work_off()

    assert "The desk takes 40 calls." in claude.requests[0].text
    assert "Evening classes fill first." in claude.requests[1].text
