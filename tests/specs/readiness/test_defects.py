"""Plants one defect at a time in the sample's Markdown, for each way in which a check can fail."""

import pytest

from disco.folder.reader import read_folder
from specs.grounding.index import code_of_folder
from specs.plans.checks import CHECKS as PLAN_CHECKS
from specs.plans.checks import check_plan
from specs.readiness.checklist import CHECKS, check_spec
from specs.readiness.hints import hints_for
from tests.specs.readiness.drafts import FEATURE, PLAN, SAMPLE, SPEC, copy_sample, named, rewrite, said

ADR = f"{FEATURE}/decisions/ADR-001.md"
TB_3 = "| TB-3 | AC-3, FR-3 | Unit | Expiry time | pytest | web | tests/test_waitlist.py | [P] |"
FM_3 = "| FM-3 | Empty line | No offer | other | Unit | tests/test_waitlist.py |"
CARD = "| class_card | booking/templates/class_card.html | New variant |"
ABSENT = '| The line is empty | None | "Book" |'
TESTS = ("```python\n# tests/test_waitlist.py", "### Failure Mode Tests")
EXCEPTION = (
    "## Exceptions to the Principles\n\n"
    "| ID | Principle | How It Is Relaxed | Allowed By |\n|---|---|---|---|\n"
    "| EXC-1 | PRIN-2 | A no-show spends a credit. | |\n\n## Out of Scope"
)

# For each check: what is replaced and by what, the item that is blamed, and a part of what is said.
DEFECTS = {
    "contracts-grounded": [
        (("```python\n# Module", "### Gates"), "", "SPEC-001", "no contract"),
        ("# Pattern: Message in booking/messages.py\n", "", "CON-1", "“Offer”"),
        ("Message in booking/messages.py", "Message in booking/mail.py", "CON-1", "“booking/mail.py”"),
        ("Pattern: Roster in", "Pattern: Rooster in", "CON-1", "Did you mean “Roster”?"),
        (
            "Pattern: Message in booking/messages.py",
            "Pattern: Message in booking/roster.py",
            "CON-1",
            "there",
        ),
        ("class Offer:", "class NewFeatureInput:", "CON-1", "placeholder"),
        ("outbox: Outbox)", "outbox: SomeService)", "CON-1", "“SomeService”"),
    ],
    "boundary-map-complete": [
        ("| AC-3, FR-3 | Unit", "| FR-3 | Unit", "AC-3", "no test row"),
        (
            "\n\n## Business Rules",
            "\n5. **FR-5** The system must log it.\n\n## Business Rules",
            "FR-5",
            "no row",
        ),
        (TB_3, TB_3.replace("tests/test_waitlist.py", ""), "TB-3", "no test file"),
        (TB_3, TB_3.replace("tests/test_waitlist.py", "beside the code"), "TB-3", "no test file"),
        (TB_3, TB_3.replace("[P]", ""), "TB-3", "parallel"),
        (TB_3, TB_3.replace("tests/test_waitlist.py", "TODO"), "TB-3", "no test file"),
        (TB_3, TB_3.replace("tests/", "path/to/"), "TB-3", "no test file"),
        (FM_3, FM_3.replace("tests/test_waitlist.py", ""), "FM-3", "no test file"),
    ],
    "tests-executable": [
        (TESTS, "", "SPEC-001", "no test code"),
        ("joins_last():", "joins_last(:", "TEST-1", "line 21"),
        (("from datetime import", "NOW ="), "", "TEST-1", "imports nothing"),
        ('    assert waitlist.join("m3") == 2\n', '    waitlist.join("m3")\n', "TEST-1", "test_ac_1_"),
        (("def test_ac_1", "```\n\n### Failure"), "# test that a member joins\n", "TEST-1", "no test"),
        (TB_3, TB_3.replace("waitlist", "waitlst"), "TB-3", "“tests/test_waitlst.py”"),
        (FM_3, FM_3.replace("tests/test_waitlist.py", "checks/"), "FM-3", "“checks”"),
    ],
    "test-environment": [
        (("```\nUnit runner", "### Test Boundary"), "", "SPEC-001", "No command"),
        ("python -m pytest tests/test_waitlist.py", "", "ENV-1", "No command"),
    ],
    "context-paths": [
        (("- `booking/roster.py` holds", "### Adjacent"), "", "SPEC-001", "names no file"),
        (("- `booking/roster.py` holds", "### Adjacent"), "- Tests are colocated.\n\n", "REF-1", "no file"),
        ("`booking/messages.py` sends", "`booking/message.py` sends", "REF-2", "mean “booking/messages.py”"),
        ("sends text messages.", "sends through `booking/sms.py`.", "REF-2", "“booking/sms.py”"),
    ],
    "edge-cases-tested": [
        ("| EC-3 |", "| EC-4 |", "EC-3", "no failure test"),
        (FM_3, FM_3.replace("No offer", ""), "FM-3", "what must happen"),
    ],
    "connectivity-addressed": [("| connectivity |", "| other |", "SPEC-001", "connectivity")],
    "platforms-specified": [
        ("**Platforms**: web\n", "", "SPEC-001", "No platform"),
        ("**Platforms**: web", "**Platforms**: web, iOS", "SPEC-001", "“iOS”"),
        (TB_3, TB_3.replace("web", "Android"), "TB-3", "no platform of the spec"),
    ],
    "component-audit": [
        (("| Class card | class_card", "\n### Design System"), "", "SPEC-001", "map is empty"),
        ("Deviations\n\nNone\n", "Deviations\n", "SPEC-001", "design system"),
        (("### Missing States", ""), "", "SPEC-001", "states"),
        (CARD, CARD.replace("card.html", "cart.html"), "CMP-1", "mean “booking/templates/class_card.html”"),
        (CARD, "| The card | booking/card.html | As it is |", "CMP-1", "“booking/card.html”"),
        (CARD, "| | booking/card.html | |", "CMP-1", "“booking/card.html”"),
        (CARD, "| | | |", "CMP-1", "no component"),
        ("Disable the button until it returns", "", "MS-1", "what should happen"),
    ],
    "state-matrix": [
        (("| SM-1 |", "\n## Contract"), "", "SPEC-001", "no state matrix"),
        ('Button reads "Book"', "It depends", "SM-1", "depends"),
        ('Button reads "Book"', "", "SM-1", "no outcome"),
        (("| SM-2 |", "| SM-3"), "", "SPEC-001", "Class full = true, On waitlist = false, Has offer = false"),
        ("| SM-3 | true | true |", "| SM-3 | true | * |", "SM-3", "SM-2"),
        ("| SM-5 | * | false |", "| SM-5 | * | * |", "SM-5", "SM-4"),
        ("N/A: an offer needs a place in line", "N/A", "SM-5", "no outcome"),
        (("| SM-1 |", "\n## Contract"), "| SM-1 | * | * | * | A button | TB-4 |\n", "SM-1", "no condition"),
    ],
    "branches-enumerated": [
        *(
            (f"**{name}**", "**Other**", "SPEC-001", name)
            for name in ("Available", "Exhausted", "Absent", "Early return")
        ),
        (ABSENT, "| | | |", "BRN-3", "when it applies"),
        (ABSENT, "| The line is empty | — | ? |", "BRN-3", "what happens"),
    ],
    "adjacent-health": [
        (("| booking/roster.py | `release`", "\n## Component"), "", "SPEC-001", "“None”"),
        ("| booking/roster.py | `release`", "| booking/rota.py | `release`", "ADJ-1", "“booking/rota.py”"),
    ],
    "gate-single-source": [
        (("| Which action", "\n## Data Model"), "", "SPEC-001", "no access rule"),
        ("| `Waitlist.action_for` |", "| |", "GATE-1", "no source"),
        ("`Waitlist.action_for` |", "`Waitlist.action_for`, `Roster.is_full` |", "GATE-1", "more than one"),
        (
            "`Waitlist.action_for` |",
            "`Waitlist.action_for` and `Roster.is_full` |",
            "GATE-1",
            "more than one",
        ),
        ("| `booking/templates/class_card.html` |", "| — |", "GATE-1", "no consumers"),
        ("| `Waitlist.action_for` |", "| `Waitlist.actions` |", "GATE-1", "“Waitlist.actions”"),
        ("| `Waitlist.action_for` |", "| somewhere on the server |", "GATE-1", "no source"),
        ("| `booking/templates/class_card.html` |", "| `web/card.html` |", "GATE-1", "“web/card.html”"),
    ],
    "prose-quality": [
        ("same waitlist twice.", "same waitlist twice. ⚠️ Assumed — from the paper list", "EC-1", "Assumed"),
        ("the action that the state", "an appropriate action that the state", "FR-4", "“appropriate”"),
        ("same waitlist twice", "same waitlist several times", "EC-1", "“several”"),
        ("must offer it", "must eventually offer it", "FR-2", "“eventually”"),
        ("No offer; the line is unchanged", "Fails gracefully", "FM-2", "“fails gracefully”"),
        ("keeps a place in line when", "keeps a place where possible when", "BR-1", "“where possible”"),
        ("The Regular joins the same waitlist twice.", "TODO", "EC-1", "only a placeholder"),
        ("Expiry time", "…", "TB-3", "only a placeholder"),
        ("Neutral: no new service to run.", "[write this]", "VEL-1", "only a placeholder"),
    ],
    "ac-test-links": [
        ("| AC-3, FR-3 | Unit", "| FR-3 | Unit", "AC-3", "no test row"),
        ("| AC-3, FR-3 | Unit", "| | Unit", "TB-3", "what it proves"),
        ("| AC-3, FR-3 | Unit", "| AC-3, FR-30 | Unit", "TB-3", "“FR-30”, which does not exist"),
    ],
    "fr-covered": [
        (("1. **FR-1**", "## Business Rules"), "", "SPEC-001", "no requirement"),
        ("**Covers:** FR-2", "**Covers:** FR-1", "FR-2", "no acceptance criterion"),
        ("**Covers:** FR-2", "**Covers:** FR-2, FR-20", "AC-2", "“FR-20”"),
    ],
    "failure-tests-traced": [
        ("| EC-3 |", "| |", "FM-3", "guards"),
        ("| EC-3 |", "| EC-9 |", "FM-3", "EC-9"),
        ("| EC-3 |", "| EC-3, EC-9 |", "FM-3", "EC-9"),
    ],
    "state-rows-tested": [
        ('"Book" | TB-4', '"Book" | —', "SM-1", "no test"),
        ('"Book" | TB-4', '"Book" | TB-9', "SM-1", "TB-9"),
        ('"Book" | TB-4', '"Book" | TB-4, TB-9', "SM-1", "TB-9"),
    ],
    "branches-tested": [
        ("| — | FM-3 |", "| — | |", "BRN-3", "no test"),
        ("— | FM-3", "— | FM-9", "BRN-3", "FM-9"),
    ],
    "contracts-imported": [
        ("import AlreadyWaiting, Offer, Waitlist", "import AlreadyWaiting, Waitlist", "CON-1", "“Offer”"),
        ("Offer, Waitlist\n", "Offer, Waitlist, Queue\n", "TEST-1", "“Queue”"),
        ("import Outbox", "import Outbox, Inbox", "TEST-1", "“Inbox”"),
        ("import pytest\n", "import pytest\nfrom booking.clock import now\n", "TEST-1", "“booking.clock”"),
    ],
    "surfaces-mapped": [
        ("surfaces**: Class card", "surfaces**: Class card, Offer banner", "SURF-1", "banner"),
        ("**Design surfaces**: Class card\n", "", "SPEC-001", "which screens"),
    ],
    "personas-named": [
        ("when the Regular opens it", "when the user opens it", "AC-4", "“user”"),
        ("must show the Regular", "must show Customers", "FR-4", "“customer”"),
        ("**BR-1** The Regular", "**BR-1** A user", "BR-1", "The Regular or The Desk Lead"),
        ("**The Desk Lead** releases", "**The Owner** releases", "ROLE-2", "“The Owner”"),
    ],
    "clarifications-applied": [
        ("| 2026-11-03 | WF-01 |", "| 2026-11-03 | NTF-02 |", "CL-1", "NTF-02, which is still open"),
        ("| 2026-11-03 | WF-01 |", "| 2026-11-03 | WF-09 |", "CL-1", "does not exist"),
        ("- Quiet hours.", "- Quiet hours: TBD.", "OUT-1", "TBD"),
        ("for 30 minutes. (ADR", "for [NEEDS CLARIFICATION: how long?] (ADR", "FR-3", "NEEDS CLARIFICATION"),
    ],
    "decisions-cited": [
        ("30 minutes. (ADR-001)", "30 minutes.", "FR-3", "“30 minutes”"),
        ("30 minutes. (ADR-001)", "30 minutes. (NTF-02)", "FR-3", "(NTF-02) is not resolved"),
        ("30 minutes. (ADR-001)", "30 minutes. (ADR-009)", "FR-3", "record it as a decision"),
        ("cannot be sent. (PRIN-1)", "has failed more than 3 times.", "BR-1", "“more than 3 times”"),
        ((ADR, "**Status**: Accepted"), "**Status**: Proposed", "FR-3", "ADR-001"),
    ],
    "constitution-aligned": [
        ("## Out of Scope", EXCEPTION, "EXC-1", "PRIN-2"),
        (
            "## Out of Scope",
            EXCEPTION.replace("PRIN-2", "").replace(". | |", ". | ADR-001 |"),
            "EXC-1",
            "which principle",
        ),
    ],
}
PLAN_DEFECTS = {
    "coverage": [("FR-1, FR-2, FR-3, FR-4", "FR-1, FR-2, FR-4", "FR-3", "no task")],
    "scope": [
        ("card | FR-4 |", "card | |", "T-003", "nothing in the spec"),
        ("card | FR-4 |", "card | FR-4, FR-9 |", "T-003", "“FR-9”"),
        ("booking/templates/class_card.html", "", "T-003", "no file"),
        ("booking/templates/class_card.html", "the card template", "T-003", "no file"),
    ],
    "sequencing": [
        ("class_card.html | [P] | T-001", "class_card.html | [P] | T-009", "T-003", "“T-009”"),
        ("| — | — |", "| — | T-003 |", "T-001", "T-001 and T-003 wait for one another"),
        ("| — | — |", "| — | T-001 |", "T-001", "not another task"),
        ((SPEC, TB_3), TB_3.replace("[P]", "—"), "T-002", "TB-3 is not"),
        (
            "class_card.html |",
            "class_card.html, booking/waitlist.py |",
            "T-002",
            "share “booking/waitlist.py”",
        ),
    ],
}


def cases(defects):
    return [
        pytest.param(check, *defect, id=f"{check}-{number}")
        for check, listed in defects.items()
        for number, defect in enumerate(listed)
    ]


@pytest.fixture(scope="module")
def code():
    return code_of_folder(SAMPLE)


def read(root):
    graph = read_folder(root / FEATURE).graph
    return graph, graph.first("spec")


def planted(tmp_path, file, old, new):
    root = copy_sample(tmp_path)
    if isinstance(old, tuple) and old[0].endswith(".md"):
        file, old = old
    rewrite(root / file, old, new)
    return read(root)


def assert_blames(check, key, words):
    assert check.result == "fail"
    assert any(f.item.key == key and words in f.message for f in check.findings), said(check)


def test_the_sample_waits_only_for_an_engineers_word(code):
    graph, spec = read(SAMPLE)
    report = check_spec(graph, spec, code)
    assert len(report.checks) == 26
    assert {check.id: check.result for check in report.checks if check.result != "pass"} == {
        "no-io-in-pure-code": "not_applicable",
        "clarifications-applied": "needs_attestation",
        "constitution-aligned": "needs_attestation",
    }
    assert check_plan(graph, spec).is_ready
    assert hints_for(graph, spec) == []


def test_without_code_only_what_needs_it_is_unchecked():
    report = check_spec(*read(SAMPLE))
    assert not report.failing
    unchecked = [check.id for check in report.having("unchecked")]
    assert unchecked == ["contracts-grounded", "context-paths", "contracts-imported"]


def test_every_check_that_can_fail_has_a_defect():
    assert {check.id for check in CHECKS} - DEFECTS.keys() == {"no-io-in-pure-code"}
    assert [check.id for check in PLAN_CHECKS] == list(PLAN_DEFECTS)


@pytest.mark.parametrize(("check", "old", "new", "key", "words"), cases(DEFECTS))
def test_a_defect_in_the_spec(tmp_path, code, check, old, new, key, words):
    assert_blames(named(check_spec(*planted(tmp_path, SPEC, old, new), code), check), key, words)


@pytest.mark.parametrize(("check", "old", "new", "key", "words"), cases(PLAN_DEFECTS))
def test_a_defect_in_the_plan(tmp_path, check, old, new, key, words):
    report = check_plan(*planted(tmp_path, PLAN, old, new))
    assert_blames(named(report, check), key, words)
    assert [failing.id for failing in report.failing] == [check]


def test_without_its_trait_a_check_does_not_apply(tmp_path, code):
    graph, spec = planted(tmp_path, SPEC, "**Traits**: data, ui, conditional-ui, gated\n", "")
    assert [check.id for check in check_spec(graph, spec, code).having("not_applicable")] == [
        *("connectivity-addressed", "component-audit", "state-matrix", "branches-enumerated"),
        *("no-io-in-pure-code", "gate-single-source", "surfaces-mapped"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "check", "with_code", "without"),
    [
        (CARD, "| | booking/templates/banner.html | New component |", "component-audit", "pass", "pass"),
        (CARD, "| None | | Build it |", "component-audit", "pass", "pass"),
        (CARD, "| class_card | | As it is |", "component-audit", "pass", "unchecked"),
        (CARD, "| Roster | | As it is |", "component-audit", "pass", "unchecked"),
        (CARD, "| LibraryCard | | As it is |", "component-audit", "needs_attestation", "unchecked"),
        ("| `Waitlist.action_for` |", "| `Roster.release` |", "gate-single-source", "pass", "unchecked"),
        ("| `Waitlist.action_for` |", "| booking/waitlist.py |", "gate-single-source", "pass", "pass"),
        (
            "| `booking/templates/class_card.html` |",
            "| the class card |",
            "gate-single-source",
            "pass",
            "pass",
        ),
        (ABSENT, "| N/A: there is always a line | | |", "branches-enumerated", "pass", "pass"),
        (TB_3, TB_3.replace("waitlist", "roster"), "tests-executable", "pass", "unchecked"),
        (TB_3, TB_3.replace("test_waitlist.py", ""), "tests-executable", "pass", "pass"),
        (
            FM_3,
            "| FM-3 | Empty line | No offer | other | Inspection | |",
            "boundary-map-complete",
            "pass",
            "pass",
        ),
    ],
)
def test_a_name_passes_once_the_code_the_spec_or_an_engineer_bears_it_out(
    tmp_path, code, old, new, check, with_code, without
):
    graph, spec = planted(tmp_path, SPEC, old, new)
    assert [named(check_spec(graph, spec, known), check).result for known in (code, None)] == [
        with_code,
        without,
    ]
