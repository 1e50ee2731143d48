import pytest

from disco.base.records.kinds import item_kinds
from disco.base.records.loading import archived_nodes
from disco.base.records.withholding import withhold
from tests.exchange.imports.documents import bring
from tests.memory import remembered
from tests.team import Feature


@pytest.fixture
@remembered
def imported(team):
    return Feature(team, bring(team).space)


def classified(feature):
    return {node.ref for node in feature.graph if node.is_classified}


@pytest.mark.parametrize(
    ("key", "copy", "words"),
    [
        ("PER-2", "ASK-2", "- The Desk Host"),
        ("SC-3", "ASK-5", "Paying to move up"),
        ("SC-6", "ASK-3", "spring timetable"),
    ],
)
def test_an_intake_answer_that_lists_an_item_is_classified_with_it(imported, key, copy, words):
    imported.edit(imported[key], classification="sensitive")
    assert classified(imported) == {key, copy}
    assert [node.ref for node in withhold(imported.graph) if words in str(node.values)] == []


def test_a_copy_of_the_words_that_it_once_had_is_covered(imported):
    imported.edit(imported["SC-3"], text="No paid places.")
    imported.edit(imported["SC-3"], classification="regulated")
    assert imported["ASK-5"].classification == "regulated"


def test_a_sentence_of_the_summary_is_covered_wherever_the_import_put_it(team):
    secret = "This feature adds a takeover bid for our rival."
    feature = Feature(team, bring(team, f"# Bid\n\n## Summary\n\nWe are slow to grow. {secret}\n").space)
    feature.edit(feature["SC-1"], classification="sensitive")
    assert {"BRIEF-1", "INT-1", "CAND-1"} <= classified(feature)
    assert [node.ref for node in withhold(feature.graph) if "takeover" in str(node.values)] == []


def test_lowering_an_item_leaves_its_copies_classified(imported):
    imported.edit(imported["SC-3"], classification="sensitive")
    imported.edit(imported["SC-3"], classification="internal")
    assert classified(imported) == {"ASK-5"}


def test_an_archived_copy_is_covered_too_as_viewers_read_the_archive(team):
    secret = "This feature adds a takeover bid for our rival."
    feature = Feature(team, bring(team, f"# Bid\n\n## Summary\n\nWe are slow to grow. {secret}\n").space)
    feature.archive(feature["CAND-1"])
    assert [node.ref for node in archived_nodes(team.viewer, feature.space)] == ["CAND-1"]
    feature.edit(feature["SC-1"], classification="sensitive")
    assert archived_nodes(team.viewer, feature.space) == []
    (kept,) = archived_nodes(team.product, feature.space)
    assert (kept.ref, kept.classification) == ("CAND-1", "sensitive")


def test_the_question_raised_by_an_unknown_answer_is_covered_in_the_archive(team, feature):
    feature.edit(feature["ASK-1"], text="I don't know who buys us.")
    feature.archive(feature["OQ-01"])
    feature.edit(feature["ASK-1"], classification="sensitive")
    assert archived_nodes(team.viewer, feature.space) == []
    assert [node.ref for node in archived_nodes(team.product, feature.space)] == ["OQ-01"]


def test_a_decision_recorded_from_a_question_follows_it_but_one_that_only_cites_it_does_not(feature):
    question = feature.add("question", title="Do we buy our rival?", status="resolved", answer="Yes, in May.")
    recorded = item_kinds["decision"].prefill(feature.graph, question).values
    feature.add("decision", links={"cites": [question]}, **{**recorded, "title": "The takeover"})
    feature.add("decision", links={"cites": [question]}, title="Hire a lawyer", text="For the summer.")
    feature.edit(question, classification="sensitive")
    assert classified(feature) == {"OQ-01", "ADR-001"}
