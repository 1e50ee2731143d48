"""Attestations and waivers hold until the content that they were given for changes."""

import pytest

from specs.code.model import Code, IndexedFile
from tests.specs.readiness.drafts import Sketch, blamed, code_of


def small_spec(code=None, **values):
    return (
        Sketch(code, platforms="web", **values)
        .add("requirement", "FR-1", "The button must read “Join the line”.")
        .add("criterion", "AC-1", "A full class shows “Join the line”.", links={"covers": "FR-1"})
        .add("section", "NEAR-1", "None", topic="adjacent_health")
    )


def copy_change(code=None):
    return (
        small_spec(code, no_contracts=True)
        .add(
            "test_row", "TB-1", "Look at it", test_type="inspection", parallel="no", links={"covers": "AC-1"}
        )
        .add("code_ref", "REF-1", path="web/card.html")
    )


def new_product():
    return (
        small_spec()
        .add("test_row", "TB-1", "Label", path="tests/test_line.py", parallel="no", links={"covers": "AC-1"})
        .add("code_ref", "REF-1", "Everything starts in `line/`.")
        .add("section", "ENV-1", "pytest", topic="test_environment")
        .add("contract", "CON-1", code="# Module: line/card.py\nclass Card: ...")
        .add(
            "test_code",
            "TEST-1",
            code="from line.card import Card\ndef test_ac_1():\n    assert Card().label",
        )
    )


def awaited(draft):
    assert not draft.report.failing
    return {check.id: check.result for check in draft.report.awaiting}


def test_a_copy_change_is_ready_after_two_attestations():
    draft = copy_change(code_of({"web/card.html": "<button>"}))
    assert awaited(draft) == dict.fromkeys(("contracts-grounded", "contracts-imported"), "needs_attestation")
    assert draft.attest_all().report.is_ready


def test_a_product_with_no_code_is_ready_after_two_attestations():
    draft = new_product()
    assert awaited(draft) == {
        "context-paths": "unchecked",
        "contracts-imported": "unchecked",
    }
    assert draft.attest_all().report.is_ready


def test_one_row_that_runs_brings_back_the_need_for_code():
    draft = copy_change().add("test_row", "TB-2", "Label", parallel="no", links={"covers": "AC-1"})
    failing = [check.id for check in draft.report.failing]
    assert failing == ["boundary-map-complete", "tests-executable", "test-environment"]


def test_what_needs_no_code_fails_without_it_and_despite_an_attestation():
    draft = new_product().edit("CON-1", code="class Card: ...\n# Pattern: a/b.py\nclass Unused: ...")
    for check_id in ("contracts-grounded", "contracts-imported"):
        draft.endorse("attestation", draft.check(check_id).attestations[0])
        assert draft.check(check_id).attestations[0].held_by
        assert draft.check(check_id).result == "fail"


def test_code_that_arrives_later_outranks_the_attestation():
    draft = new_product().attest_all()
    draft.code = code_of({"README.md": ""})
    assert blamed(draft.check("context-paths")) == ["REF-1"]


@pytest.mark.parametrize(
    ("key", "change", "lapsing"),
    [
        ("FR-1", {"text": "It must read “Wait”."}, ["clarifications-applied", "constitution-aligned"]),
        ("FR-1", {"priority": "must"}, []),
        ("TB-1", {"text": "The label"}, []),
        ("NEAR-1", {"text": "The card is slow."}, []),
        ("REF-1", {"text": "It starts in `app/`."}, ["context-paths"]),
        ("CL-1", {"text": "Only that."}, ["clarifications-applied"]),
        ("PRIN-1", {"text": "Ever."}, ["constitution-aligned"]),
        (
            "CON-1",
            {"code": "# Module: line/card.py\nclass Card:\n    def save(self): ..."},
            ["no-io-in-pure-code", "contracts-imported", "constitution-aligned"],
        ),
    ],
)
def test_an_edit_lapses_only_the_attestations_that_it_concerns(key, change, lapsing):
    draft = new_product().add("principle", "PRIN-1", title="No surprises")
    draft.add("section", "DATA-1", "Labels are cached in Redis.", topic="data_model")
    draft.add("clarification", "CL-1", "Yes.", title="Just the label?").attest_all()
    assert draft.report.is_ready
    awaiting = draft.edit(key, **change).report.awaiting
    assert [check.id for check in awaiting] == lapsing
    assert all(check.attestations[0].lapsed for check in awaiting)


def test_each_principle_is_attested_by_itself():
    draft = new_product().add("principle", "PRIN-1", title="No surprises").attest_all()
    check = draft.add("principle", "PRIN-2", title="Keep the place").check("constitution-aligned")
    assert [(claim.subject, bool(claim.held_by)) for claim in check.attestations] == [
        ("PRIN-1", True),
        ("PRIN-2", False),
    ]
    assert check.result == "needs_attestation"


def test_a_classified_principle_is_named_by_its_key_alone():
    draft = Sketch().add("principle", "PRIN-1", title="Secret").alter("PRIN-1", classification="sensitive")
    assert "Secret" not in draft.check("constitution-aligned").attestations[0].statement


def test_only_an_accepted_decision_relaxes_a_principle():
    draft = Sketch().add("principle", "PRIN-1", title="No surprises").add("decision", "ADR-001")
    draft.add("relaxation", "EXC-1", "A fee.", links={"relaxes": "PRIN-1", "allowed_by": "ADR-001"})
    assert draft.check("constitution-aligned").findings[0].needs_decision
    check = draft.edit("ADR-001", status="accepted").check("constitution-aligned")
    assert check.result == "needs_attestation"
    assert "beyond what EXC-1 allows" in check.attestations[0].statement


def test_an_attestation_read_from_a_file_is_only_history():
    draft = Sketch().add("attestation", "ATT-1", "Fine.", check_id="no-io-in-pure-code")
    draft.add("contract", "CON-1", code="function cartReducer() {}")
    assert draft.check("no-io-in-pure-code").result == "needs_attestation"


@pytest.mark.parametrize(
    ("code", "asked"),
    [
        ("# Pattern: Check in hc/models.py\nclass Window(models.Model): ...", []),
        ("// Slice: src/cart.ts\ninterface CartState {}", ["reducer"]),
        ("def cart_reducer(state): ...", ["reducer"]),
        ("# A pure function.\ndef overlaps(a, b): ...", ["calls pure"]),
        ("class WindowCache: ...", ["primary store"]),
    ],
)
def test_an_engineer_is_asked_only_about_what_the_spec_has(code, asked):
    check = Sketch().add("contract", "CON-1", code=code).check("no-io-in-pure-code")
    statements = " ".join(claim.statement for claim in check.attestations)
    assert [words for words in ("reducer", "calls pure", "primary store") if words in statements] == asked
    assert check.result == ("needs_attestation" if asked else "not_applicable")


@pytest.mark.parametrize(
    ("check_id", "text"),
    [
        ("prose-quality", "It must use robust regression."),
        ("personas-named", "The database user must be read-only."),
        ("decisions-cited", "A day must have 24 hours."),
    ],
)
def test_a_waiver_holds_for_one_item_until_that_changes(check_id, text):
    draft = Sketch().add("requirement", "FR-1", text).add("requirement", "FR-2", text)
    draft.endorse("waiver", draft.check(check_id).findings[0].waiver)
    assert blamed(draft.check(check_id)) == ["FR-2"]
    check = draft.edit("FR-2", text="It must work.").check(check_id)
    assert (check.result, len(check.waived)) == ("pass", 1)
    check = draft.edit("FR-1", text=f"{text} Always.").check(check_id)
    assert blamed(check) == ["FR-1"]
    assert check.findings[0].waiver.lapsed


def test_structural_findings_cannot_be_waived():
    draft = Sketch(has_data=True, has_ui=True, has_conditional_ui=True, is_gated=True)
    draft.add("requirement", "FR-1", "TBD", non_default=True).add("role", "ROLE-1", title="The Owner")
    findings = [finding for check in draft.report.checks for finding in check.findings]
    assert len(findings) > 15
    assert not any(finding.waiver for finding in findings)


def test_a_symbol_in_a_language_with_no_index_is_unchecked_but_its_path_is_not():
    draft = Sketch(code_of({"App/Cart.swift": "struct Cart {}"}))
    draft.add(
        "contract", "CON-1", language="swift", code="// Pattern: Cart in App/Cart.swift\nstruct Line {}"
    )
    assert draft.check("contracts-grounded").result == "unchecked"
    draft.edit("CON-1", code="// Pattern: Cart in App/Basket.swift\nstruct Line {}")
    assert draft.check("contracts-grounded").result == "fail"


def test_an_inferred_symbol_grounds_nothing():
    draft = Sketch(Code({"cart.rb": IndexedFile("0", {"Cart": "1"}, assumed=("Basket",))}))
    draft.add("contract", "CON-1", language="ruby", code="# Pattern: Cart in cart.rb\nclass Line; end")
    assert draft.check("contracts-grounded").result == "pass"
    check = draft.edit("CON-1", code="# Pattern: Basket in cart.rb\nclass Line; end").check(
        "contracts-grounded"
    )
    assert "only infers" in check.findings[0].message


def test_a_placeholder_for_a_classified_item_is_unchecked_rather_than_failing():
    draft = new_product().alter("TB-1", values={}, withheld=True)
    assert draft.check("boundary-map-complete").result == "unchecked"


def test_what_was_attested_of_a_new_product_is_not_attested_of_a_copy_change():
    draft = new_product().attest_all().edit("SPEC-001", no_contracts=True)
    assert draft.check("contracts-imported").result == "needs_attestation"
