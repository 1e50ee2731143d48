"""What a file cannot bring about, and what must not leave with one."""

import pytest
from django.urls import reverse

from disco.common.errors import NotAllowed
from disco.folder.writer import KEPT_FOLDER
from disco.importers.folder.services import import_folder
from disco.items.changes import Confirm
from disco.items.services import apply_changes
from discovery.gates.needs import is_attested
from specs.progress import SpecState
from specs.readiness.stored import readiness_of
from specs.reviews import names
from tests.folder.folders import HOME, SPEC, edited, give_out, outcomes, read, take_in
from tests.site.world import World
from tests.specs.drafting import Draft
from tests.team import Feature, Team

PERSONAS = f"{HOME}discovery/00-personas.md"
SECRET = "The Regular keeps a place in line"


def test_a_copy_of_signed_work_is_history_and_opens_nothing(team, feature):
    tried = {"validation": "validated", "evidence": "A trial.", "load_bearing": False}
    assumption = feature.add("assumption", text="They answer.", **tried)
    feature.sign_through("G2")
    Draft(feature).as_copy_change().sign_through(names.READINESS)
    files = give_out(feature.space)
    assert "**Status**: Approved" in files[SPEC]
    assert "## Attestations\n\n| ID | Check |" in files[SPEC]

    elsewhere = Team("Elsewhere")
    # Even a person in a browser attests nothing by importing.
    space = import_folder(elsewhere.product, elsewhere.workspace, read(files)).space
    copy = Feature(elsewhere, space)
    graph, spec = copy.graph, copy["SPEC-001"]
    assert not any(signoff.passed for signoff in copy.signoffs.all)
    assert (SpecState(copy.signoffs, spec).status, spec.get("imported_status")) == ("draft", "Approved")
    assert {node.get("basis") for node in graph.of("attestation")} == {""}
    assert readiness_of(graph, spec).awaiting
    assert all(node.text and not is_attested(node) for node in graph.of("coverage"))
    assert (copy[assumption.key].get("validation"), copy[assumption.key].provenance.origin) == (
        "validating",
        "sourced",
    )
    assert copy.root.get("lifecycle") == "draft"
    assert give_out(space) == files


def test_the_status_of_a_spec_under_review_is_not_taken_from_a_file(team, feature):
    Draft(feature.sign_through("G2")).as_copy_change().sign_through(names.PM_REVIEW)
    plan = take_in(team, edited(give_out(feature.space), ("**Status**: Review", "**Status**: Done")))[1]
    assert (outcomes(plan), len(plan.warnings)) == ({}, 1)


def test_a_validated_mark_is_a_claim_that_lapses_with_the_words(team, imported):
    regular = imported["PER-1"]
    assert regular.provenance.origin == "sourced"
    page = team.client(team.viewer).get(imported.space.page_url("personas")).text
    assert "The imported file also says: Provenance: ✅ Validated" in page
    imported.edit(regular, text="Someone else.")
    assert "Validated" not in give_out(imported.space)[PERSONAS]


def test_an_assumed_item_stays_assumed(team, imported, exported):
    files = edited(exported, (" ⚠️ Assumed", " ✅ Validated"), ("evening rush", "morning rush"), path=PERSONAS)
    plan = take_in(team, files)[1]
    assert imported["PER-2"].is_assumed
    assert "morning rush" in imported["PER-2"].text
    assert "stays Assumed" in plan.warnings[0]


def test_a_new_link_keeps_a_person_s_word(team, imported):
    apply_changes(team.product, [Confirm(imported["AC-1"].id, evidence="Seen.")])
    take_in(team, edited(give_out(imported.space), ("**Covers:** FR-1", "**Covers:** FR-2")))
    assert (imported["AC-1"].provenance.origin, imported["AC-1"].revision) == ("validated", 3)


def test_a_classified_item_is_a_placeholder_that_changes_nothing(team, imported):
    imported.edit(imported["BR-1"], classification="sensitive")
    files = give_out(imported.space)
    assert SECRET not in "".join(files.values())
    assert '"SPEC-001/BR-1": null' in files[f"{HOME}disco-manifest.json"]
    for text in ("Withheld (sensitive)", "My guess at it."):
        plan = take_in(team, edited(files, ("Withheld (sensitive)", text)))[1]
        assert outcomes(plan) == {"SPEC-001/BR-1": "withheld"}
    assert imported["BR-1"].text.startswith(SECRET)


def test_a_stand_in_takes_the_words_once_they_are_included(team, imported):
    imported.edit(imported["BR-1"], classification="sensitive")
    elsewhere = Team("Elsewhere")
    copy = take_in(elsewhere, give_out(imported.space))[0]
    take_in(elsewhere, give_out(imported.space, includes_classified=True))
    assert (copy["BR-1"].text, copy["BR-1"].classification) == (imported["BR-1"].text, "sensitive")


def test_a_classification_is_raised_but_never_lowered(team, imported):
    imported.edit(imported["BR-1"], classification="sensitive")
    files = give_out(imported.space, includes_classified=True)
    assert "Included sensitive" in imported.space.log.last().body["data"]["what"]
    plan = take_in(team, edited(files, ("Sensitive", "Public")))[1]
    assert (imported["BR-1"].classification, "never lowers" in plan.warnings[0]) == ("sensitive", True)
    take_in(team, edited(files, ("Sensitive", "Regulated")))
    assert imported["BR-1"].classification == "regulated"


def test_the_kept_folder_does_not_give_away_what_is_classified_later(team, imported):
    imported.add("term", title="Codename", text="Typed in Disco only.")
    take_in(team, edited(give_out(imported.space), ("Quiet hours.", "Night offers.")))
    for node in (imported["BR-1"], imported.graph.first("term", title="Codename")):
        imported.edit(node, classification="sensitive")
    viewer = team.client(team.viewer)
    for number in (1, 2):
        source = imported[f"{KEPT_FOLDER}{number}"].id
        for route in ("source", "source-original"):
            assert viewer.get(reverse(route, args=[source])).status_code == 403
        assert "Claiming an offer" in team.client(team.qa).get(reverse("source", args=[source])).text


def test_it_takes_the_product_role(team, sample):
    with pytest.raises(NotAllowed):
        import_folder(team.engineer, team.workspace, read(sample))


def test_no_field_of_any_classified_kind_leaves(team):
    space = World(team, "Hush hush", classification="sensitive").space
    assert "Hush hush" in "".join(give_out(space, includes_classified=True).values())
    files = give_out(space)
    assert "hush" not in "".join([*files, *files.values()]).lower()
