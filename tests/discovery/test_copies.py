import pytest
from django.urls import reverse

from disco.items.kinds import without_passages
from disco.items.loading import archived_nodes
from disco.items.withholding import withhold
from discovery.answers import words_of
from tests.importers.documents import WAITLIST, bring
from tests.importers.test_reqif import DOCUMENT
from tests.memory import remembered
from tests.team import Feature

ROW = "# T\n## Requirements\n| ID | Text | Acceptance |\n|-|-|-|\n| FR-1 | Buy. | We own our rival. |"


@pytest.fixture
@remembered
def imported(team):
    return Feature(team, bring(team).space)


def classified(feature):
    nodes = without_passages(feature.graph)
    return {node.ref for node in nodes if node.is_classified and node.kind != "source"}


@pytest.fixture
def copied(team):
    """A criterion that repeats a cell of its requirement's row."""
    return Feature(team, bring(team, ROW).space)


@pytest.mark.parametrize(
    ("key", "answer", "words"),
    [
        ("PER-2", "ASK-2", "Runs the front desk"),
        ("SC-3", "ASK-5", "Paying to move"),
        ("SC-6", "ASK-3", "spring timetable"),
    ],
)
def test_an_intake_answer_that_points_at_an_item_withholds_its_words(imported, key, answer, words):
    assert words in words_of(imported.graph, imported[answer])
    imported.edit(imported[key], classification="sensitive")
    graph = withhold(imported.graph)
    assert classified(imported) == {key}
    assert words not in words_of(graph, graph[imported[answer].id])
    assert [node.ref for node in graph if words in str(node.values)] == []


def test_a_copy_of_the_words_that_it_once_had_is_covered(copied):
    copied.edit(copied["FR-1"], text="Do nothing.")
    copied.edit(copied["FR-1"], classification="regulated")
    assert copied["AC-1"].classification == "regulated"


@pytest.mark.parametrize(
    ("name", "text", "kind", "words"),
    [
        ("a.md", "# T\n## Requirements\n### Takeover\n- FR-1: Bid.\n- FR-2: Pay.", "passage", "Takeover"),
        ("a.md", ROW, "criterion", "our rival"),
        ("a.reqif", DOCUMENT, "spec_note", "Offers"),
    ],
    ids=["category", "cell", "reqif"],
)
def test_words_that_an_import_repeats_are_withheld_with_their_first_item(team, name, text, kind, words):
    feature = Feature(team, bring(team, text, name).space)
    holders = [node for node in feature.graph if words in str(node.values)]
    assert len(holders) > 1
    feature.edit(next(node for node in holders if node.kind == kind), classification="sensitive")
    assert [node.ref for node in withhold(feature.graph) if words in str(node.values)] == []


def test_a_line_that_a_later_version_adds_is_followed_too(team, imported):
    bring(team, WAITLIST.replace("- Paying to", "- Buying our rival.\n- Paying to"))
    imported.edit(imported["SC-7"], classification="sensitive")
    assert [node.ref for node in withhold(imported.graph) if "rival" in str(node.values)] == []


def test_lowering_an_item_leaves_its_copies_classified(copied):
    copied.edit(copied["FR-1"], classification="sensitive")
    copied.edit(copied["FR-1"], classification="internal")
    assert classified(copied) == {"SPEC-001/AC-1"}


def test_an_archived_copy_is_covered_too_as_viewers_read_the_archive(team, copied):
    copied.archive(copied["AC-1"])
    assert [node.key for node in archived_nodes(team.viewer, copied.space)] == ["AC-1"]
    copied.edit(copied["FR-1"], classification="sensitive")
    assert archived_nodes(team.viewer, copied.space) == []
    (kept,) = archived_nodes(team.product, copied.space)
    assert (kept.key, kept.classification) == ("AC-1", "sensitive")


def test_the_question_raised_by_an_unknown_answer_is_covered_in_the_archive(team, feature):
    feature.edit(feature["ASK-1"], text="I don't know who buys us.")
    feature.archive(feature["OQ-01"])
    feature.edit(feature["ASK-1"], classification="sensitive")
    assert archived_nodes(team.viewer, feature.space) == []
    assert [node.ref for node in archived_nodes(team.product, feature.space)] == ["OQ-01"]


def test_a_decision_recorded_from_a_question_follows_it_but_one_that_only_cites_it_does_not(feature):
    question = feature.add("question", title="Do we buy our rival?", status="resolved", answer="Yes, in May.")
    url = reverse("item-add", args=[feature.space.pk, "decision"])
    recorded = {
        "title": "The takeover",
        "text": "Yes, in May.",
        "status": "accepted",
        "classification": "internal",
    }
    feature.team.client(feature.team.product).post(f"{url}?from={question.id}", recorded)
    assert feature.team.client(feature.team.product).get(f"{url}?from={feature.root.id}").status_code == 200
    feature.add("decision", links={"cites": [question]}, title="Hire a lawyer", text="For the summer.")
    feature.edit(question, classification="sensitive")
    assert classified(feature) == {"OQ-01", "ADR-001"}
