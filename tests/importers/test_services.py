import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from disco.common.errors import Invalid, NotAllowed
from disco.importers.merge import Outcome
from disco.importers.services import import_reading
from disco.items.changes import Archive, Confirm, Update
from disco.items.models import Revision, Space, StoredFile
from disco.items.services import apply_changes
from tests.documents.documents import Document
from tests.importers.documents import SAMPLES, WAITLIST, bring, reading_of
from tests.memory import remembered
from tests.needs import corpus
from tests.team import Feature

LONGER = WAITLIST.replace("next in line after 30 minutes", "next in line after 45 minutes")


@pytest.fixture
@remembered
def imported(team):
    return Feature(team, bring(team).space)


def news(done):
    return {done.keys.get(s.found): s.outcome for s in done.plan.shown if s.outcome is not Outcome.UNCHANGED}


def refusals(feature):
    return [gap.message for gate in ("G0", "G1.5", "G2") for gap in feature.signoffs.get(gate).own_refusals]


def test_a_complete_document_leaves_only_the_choice(imported):
    Document(imported).track("option", "joins the line from")
    imported.edit(imported.graph.of("candidate")[-1], status="chosen")
    assert refusals(imported) == []
    assert imported.signoffs.ledger.rounds == {}
    provenance, source = imported["FR-3"].provenance, imported["SRC-1"]
    assert (provenance.origin, provenance.source, provenance.line) == ("sourced", source.id, 87)
    assert bytes(StoredFile.objects.get(pk=source.get("file")).content) == WAITLIST.encode()


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_the_same_file_again_writes_nothing_even_when_saved_another_way(team, path):
    first = bring(team, path.read_bytes(), path.name)
    before = Revision.objects.count(), StoredFile.objects.count()
    again = bring(team, path.read_text("utf-8").replace("\n", "\r\n").encode("utf-16"), "copy.txt")
    assert (again.space, news(again)) == (first.space, {})
    assert (Revision.objects.count(), StoredFile.objects.count()) == before


def test_a_changed_file_changes_only_what_differs(team, imported):
    done = bring(
        team, LONGER.replace("| G-1, G-2 |", "| G-2 |").replace("- Waitlists for private lessons.\n", "")
    )
    assert news(done) == {"FR-002": "changed", "FR-003": "changed"}
    assert imported["FR-3"].text.endswith("45 minutes.")
    assert imported.graph.targets(imported["FR-2"], "serves")[0].key == "G-2"
    assert done.plan.absent == ["SC-4"]
    assert imported["SC-4"].text == "Waitlists for private lessons."
    assert len(imported.graph.of("source")) == 1


def test_a_reworded_item_with_no_key_stays_one_item(team, imported):
    done = bring(team, WAITLIST.replace("Paying to move up the line", "Paying extra to move up the line"))
    assert news(done) == {"SC-3": "changed"}


@pytest.mark.parametrize("wording_only", [False, True])
def test_a_persons_edit_is_reported_and_kept(team, imported, wording_only):
    imported.edit(imported["FR-3"], text="Ours.", wording_only=wording_only)
    assert news(bring(team, LONGER)) == {"FR-003": "edited"}
    assert imported["FR-3"].text == "Ours."


def test_a_persons_priority_and_unlinking_outlast_later_versions(team, imported):
    imported.edit(imported["FR-3"], priority="could")
    apply_changes(team.product, [Update(imported["FR-3"].id, unlink={"serves": [imported["G-1"].id]})])
    bring(team, LONGER)
    bring(team, LONGER.replace("45 minutes", "50 minutes"))
    assert imported["FR-3"].text.endswith("50 minutes.")
    assert imported["FR-3"].get("priority") == "could"
    assert imported.graph.targets(imported["FR-3"], "serves") == []


def test_a_confirmation_is_no_edit_and_outlasts_an_import(team, imported):
    apply_changes(team.product, [Confirm(imported["FR-1"].id), Confirm(imported["FR-3"].id)])
    assert news(bring(team, LONGER)) == {"FR-003": "changed"}
    assert imported["FR-1"].provenance.origin == "stated"


def test_archived_items_are_not_brought_back(team, imported):
    apply_changes(team.product, [Archive(imported["SPEC-1"].id), Archive(imported["SRC-1"].id)])
    done = bring(team, LONGER.replace("- BR-001", "- BR-002: A new rule.\n- BR-001"))
    assert "new" not in news(done).values()
    assert imported.graph.of("spec", "requirement", "rule", "source") == []


def test_a_classified_passage_stays_covered_in_the_next_version(team, imported):
    imported.edit(imported["FR-3"], classification="sensitive")
    bring(team, LONGER)
    assert imported["FR-3"].classification == "sensitive"
    assert imported["SRC-1"].classification == "sensitive"


def test_importing_into_a_feature_leaves_its_own_work_alone(team, feature):
    feature.fill("G0").fill("G1.5").add("risk", text="Ours.", key="RSK-1")
    done = bring(team, into=feature.space)
    assert feature.root.text == "Fill every freed seat."
    assert [node.title for node in feature.graph.of("candidate", status="chosen")] == ["Offer by text"]
    assert [node.key for node in feature.graph.of("risk")] == ["RSK-1", "RISK-1"]
    assert "the key RSK-1 is taken" in done.plan.warnings[0]
    assert not bring(team, into=feature.space).plan.writes


def test_another_document_with_the_same_file_name_is_another_feature(team, imported):
    assert bring(team, (SAMPLES / "notion-export.md").read_bytes()).space.slug == "saved-searches"
    assert bring(team, name="Second try").space.slug == "second-try"


def test_a_second_document_in_one_feature_gets_its_own_spec(team, imported):
    bring(team, (SAMPLES / "keyed-headings.md").read_bytes(), "lockers.md", into=imported.space)
    assert imported["SPEC-001/FR-1"].title == "Join the line"
    assert imported["SPEC-002/FR-1"].title == "Open with a code"


def test_only_product_imports_and_a_failure_leaves_nothing(team):
    with pytest.raises(NotAllowed):
        bring(team, by=team.engineer)
    reading = reading_of(WAITLIST)
    reading.items[-1].quote = "Words that the document does not have."
    with pytest.raises(Invalid):
        import_reading(team.product, team.workspace, reading, b"")
    assert not Space.objects.features().exists()
    assert not StoredFile.objects.exists()


def test_queries_do_not_grow_with_the_document(team):
    def queries(count):
        rows = "".join(f"| FR-{n} | Do thing {n} of {count}. | It is done. |\n" for n in range(1, count))
        with CaptureQueriesContext(connection) as captured:
            bring(
                team,
                f"# Of {count}\n## Requirements\n| ID | Text | Acceptance |\n|-|-|-|\n{rows}",
                f"{count}.md",
            )
        return len(captured)

    queries(3)
    assert queries(100) == queries(10)


@pytest.mark.parametrize(
    ("name", "counts", "unsaid"),
    [
        ("privacy-planner-brd.md", {"criterion": 7, "decision": 5, "rule": 3, "risk": 6}, "A-001"),
        (
            "docusaurus-accessibility-conformance-prd.md",
            {"criterion": 15, "persona": 4, "question": 4},
            "ASM-1",
        ),
    ],
)
def test_public_documents(team, name, counts, unsaid):
    feature = Feature(team, bring(team, corpus(f"prd/microsoft__hve-core/{name}").read_bytes(), name).space)
    graph = feature.graph
    expected = {f"FR-00{n}" for n in range(1, 8)} | {f"NFR-00{n}" for n in range(1, 9)}
    # One has a further table with a "Requirement" column, and no keys.
    expected |= {f"FR-{n}" for n in range(8, 14) if "docusaurus" in name}
    assert {node.key for node in graph.of("requirement")} == expected
    assert {kind: len(graph.of(kind)) for kind in counts} == counts
    assert all(len(graph.targets(node, "covers")) == 1 for node in graph.of("criterion"))
    assert any(gap.startswith("Say what would prove") and unsaid in gap for gap in refusals(feature))
    # Neither document has a section on its approach.
    assert graph.of("candidate") == []
