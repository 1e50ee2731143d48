"""Generated from the registered kinds: nothing signed is left out, and no key is left undefined."""

import re

import pytest
from django.db import models

from disco.documents.kinds import PLACING
from disco.exporters.documents.details import label_of
from disco.exporters.documents.edition import load_edition
from disco.exporters.speckit import speckit_files
from disco.hooks import item_kinds, signoff_kinds
from disco.items.changes import Create, Update
from disco.items.keys import MENTION
from disco.items.kinds import without_passages
from disco.items.services import apply_changes
from disco.items.spaces import context_of
from specs.sections import Topic
from tests.exporters.reading import add_spec, export
from tests.memory import remembered

# These have a format of their own.
FORMATS = {"prefix": "ZQ", "conditions": "Zqfull = *"}
HEADED = {("requirement", "type"), ("requirement", "is_later"), ("intent", "type"), ("intake", "topic")}


def is_words(found):
    return isinstance(found, models.CharField | models.TextField) and not found.choices


def marked(kind, variant=""):
    """A word of its own in each field that holds words."""
    names = [name for name in ("title", "text") if getattr(kind, name)]
    names += [name for name, found in kind.own_fields.items() if is_words(found)]
    return {name: FORMATS.get(name) or re.sub("_", "", f"zq{kind.name}{variant}x{name}x") for name in names}


def chosen(kind):
    """A value in each of the other fields that a person sets."""
    values = {}
    for name, found in kind.own_fields.items():
        if name not in (*kind.access.managed, *kind.unsigned) and found.get_default() in ("", None, False):
            if found.choices:
                values[name] = str(found.choices[-1][0])
            elif isinstance(found, models.BooleanField | models.DateField):
                values[name] = isinstance(found, models.BooleanField) or "2031-05-06"
    return values


@pytest.fixture
@remembered
def whole(team, feature):
    """One item of every kind, each with every field filled."""
    actor, made = team.product.as_system(), {"intent": feature.root.id, "review": feature["REV-1"].id}
    fixed = [node for node in feature.graph.own if item_kinds[node.kind].tree.is_fixed(node.parent)]
    apply_changes(
        actor, [Update(n.id, values=marked(item_kinds[n.kind], n.key)) for n in fixed if n.kind != "feature"]
    )
    for kind in sorted(item_kinds, key=lambda kind: kind.display.is_passage):
        parent = next((made[name] for name in kind.tree.parents if name in made), None)
        if kind.tree.is_fixed(parent) or kind.name == "source":
            continue
        space = feature.space if kind.space == feature.space.kind else context_of(team.workspace.pk)
        for variant in Topic.values if kind.name == "section" else [""]:
            values = marked(kind, variant) | chosen(kind) | ({"topic": variant} if variant else {})
            values = {"text": values["text"], "rank": "a0"} if kind.display.is_passage else values
            create = Create(space, kind.name, values, parent)
            made.setdefault(kind.name, apply_changes(actor, [create]).ids[create])
    feature.edit(feature["CAND-1"], status="chosen")
    return feature


def signable(feature):
    graph, spec = feature.graph, feature["SPEC-001"]
    frozen = (kind.freeze(graph, spec if kind.subject_kind else None) for kind in signoff_kinds)
    return {node for each in frozen for node in each.nodes}


def test_every_field_that_a_sign_off_freezes_reaches_the_brd_or_the_srs(whole):
    text = " ".join(export(whole, name).text for name in ("brd.html", "srs.html"))
    nodes, missing = signable(whole), []
    assert {"passage", "spec_passage"} <= {node.kind for node in nodes}
    assert {"task", "grounding", "waiver", "coverage", "spec_risk", "test_code"} <= {n.kind for n in nodes}
    for node in nodes:
        kind = item_kinds[node.kind]
        for name, value in kind.signed_content(node.values).items():
            shown = label_of(node.kind, name) if value is True else kind.show(name, value, {})
            shown = shown.removesuffix(" [P]").partition(", in short")[0]
            # The section that it stands in says these, and a passage's place and look show as such.
            is_implied = (node.kind, name) in HEADED or (kind.display.is_passage and name in PLACING)
            if shown not in text and not is_implied:
                missing.append((node.ref, name, shown))
    assert sorted(missing) == []


def test_an_item_that_only_a_trigger_gets_signed_is_printed(team, feature):
    feature.sign_through("G2")
    feature.add("fact", text="Patients are named.", classification="regulated")
    feature.add("backlog", title="Offers", links={"serves": [feature.root]})
    feature.approve("G3")
    assert "Patients are named." in export(feature, "brd.html", includes_classified=True).text


@pytest.mark.parametrize("name", ["brd.html", "srs.html"])
def test_every_key_that_a_document_cites_is_defined_in_it(whole, name):
    graph = whole.graph
    everything = " ".join(
        node.ref for node in without_passages(graph) if node.kind not in ("feature", "results")
    )
    for node in (whole["BRIEF-1"], whole["SPEC-001"]):
        whole.edit(node, text=f"See {everything}.")
    page = export(whole, name)
    cited = {graph.find(key, "SPEC-001") for key in MENTION.findall(page.text)} - {None}
    assert len(cited) > 50
    assert sorted(node.ref for node in cited if f"item-{node.id}" not in page.values("span", "id")) == []


def test_a_signed_edition_says_which_cited_items_it_leaves_out(feature):
    feature.add("risk", text="Texts get lost.")
    feature.add("persona", title="The Regular", text="Fears RISK-1.")
    feature.sign_through("G2")
    assert "not signed and so left out: RISK-1" in export(feature, "brd.html", from_signed=True).text


@pytest.fixture
def answered(feature):
    """A question, the decision that records it and a spec's copy. The decision is then superseded."""
    question = feature.add("question", title="How long?", status="resolved", answer="Thirty minutes.")
    values = {"title": "Hold time", "text": "Half an hour.", "status": "accepted"}
    create = Create(
        feature.space, "decision", values, links={"cites": [question.id]}, copied_from=[question.id]
    )
    apply_changes(feature.team.product, [create])
    feature.add(
        "clarification",
        parent=add_spec(feature),
        title="How long?",
        text="Thirty minutes.",
        links={"answers": [question]},
    )
    links = {"supersedes": [feature["ADR-001"]]}
    feature.add("decision", title="Shorter", text="Ten minutes.", status="accepted", links=links)
    return feature


@pytest.mark.parametrize("name", ["brd.html", "srs.html", "dashboard.html", "spec.md"])
def test_a_superseded_answer_gives_way_to_the_decision_in_force(answered, name):
    if name == "spec.md":
        text = b"".join(speckit_files(load_edition(answered.space)).values()).decode()
    else:
        text = export(answered, name).text
    assert "Thirty minutes" not in text
    assert "The first answer (ADR-001) was superseded by ADR-003: Ten minutes." in text


def test_an_answer_that_was_given_anew_is_printed(answered):
    answered.edit(answered["OQ-01"], answer="Ten, since May.")
    assert "Answer: Ten, since May." in export(answered, "brd.html").text
    assert "Thirty minutes" not in export(answered, "srs.html").text


def test_a_withheld_decision_lends_the_answer_no_words(answered):
    answered.edit(answered["ADR-003"], classification="sensitive")
    text = export(answered, "brd.html").text
    assert ("superseded by ADR-003." in text, "Ten minutes" in text) == (True, False)


def test_an_answer_stays_when_a_decision_that_only_relied_on_it_is_superseded(feature):
    question = feature.add("question", title="How long?", status="resolved", answer="Thirty minutes.")
    first = feature.add(
        "decision", title="Timer", text="Cron.", status="accepted", links={"cites": [question]}
    )
    feature.add("decision", title="Queue", text="A queue.", status="accepted", links={"supersedes": [first]})
    assert "Thirty minutes. ADR-001, which relied on this, was superseded" in export(feature, "brd.html").text


def test_a_rename_leaves_the_old_name_in_no_document(feature):
    feature.sign_through("G2")
    feature.edit(feature["FEAT-1"], title="Seat offers")
    for name in ("brief.html", "brd.html", "srs.html"):
        assert "Class waitlist" not in export(feature, name).text


@pytest.mark.parametrize(
    ("title", "answer"), [("Do we notify members?", "No."), ("By text or by mail?", "By mail.")]
)
def test_a_short_answer_is_printed_though_its_question_has_the_words(feature, title, answer):
    feature.add("question", title=title, status="resolved", answer=answer)
    assert answer in export(feature, "brd.html").text.partition(title)[2][:60]
