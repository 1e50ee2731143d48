"""What a plan may do. The ways to fail are planted in tests/specs/readiness/test_defects.py."""

import pytest

from specs.plans.checks import added_files, cautions_for, check_plan
from tests.specs.readiness.drafts import Sketch, blamed, code_of


@pytest.fixture
def draft():
    return (
        Sketch()
        .add("requirement", "FR-1", "It must work.")
        .add("criterion", "AC-1", "It works.", links={"covers": "FR-1"})
        .add("test_row", "TB-1", "Works", path="tests/test_a.py", parallel="yes", links={"covers": "AC-1"})
        .add("code_ref", "REF-1", "Also `app/(shop)/[id]/page.tsx`.", path="shop/")
    )


def test_a_criterions_task_covers_its_requirement_unless_it_only_writes_tests(draft):
    draft.add("task", "T-001", "Test", path="tests/test_a.py", links={"covers": "AC-1"})
    assert blamed(draft.plan_check("coverage")) == ["FR-1"]
    assert draft.edit("T-001", path="tests/test_a.py, shop/a.py").plan_check("coverage").result == "pass"


def test_parallel_tasks_may_share_a_file_when_one_waits_for_the_other(draft):
    draft.add("task", "T-001", "A", path="shop/a.py", parallel=True).add(
        "task", "T-002", "B", links={"after": "T-001"}
    )
    draft.add("task", "T-003", "C", path="./shop/a.py", parallel=True, links={"after": "T-002"})
    assert draft.plan_check("sequencing").result == "pass"
    draft.edges.pop()
    assert blamed(draft.plan_check("sequencing")) == ["T-001", "T-003"]


def test_an_inspection_needs_no_file(draft):
    draft.add("task", "T-001", "Look", links={"covers": "TB-1"})
    assert draft.plan_check("scope").result == "fail"
    assert draft.edit("TB-1", test_type="inspection").plan_check("scope").result == "pass"


@pytest.mark.parametrize(
    ("path", "added"),
    [
        ("shop/new/a.py", []),
        ("`app/(shop)/[id]/page.tsx`; tests/test_a.py", []),
        ("shopping/a.py", ["shopping/a.py"]),
        ("shop/../billing/a.py", ["billing/a.py"]),
        ("shop/a.py, tests/test_b.py", ["tests/test_b.py"]),
    ],
)
def test_a_file_that_the_spec_does_not_name_fails_nothing_and_is_shown_to_the_approver(draft, path, added):
    draft.add("task", "T-001", "Build", path=path, links={"covers": "FR-1"})
    assert check_plan(draft.graph, draft.spec).failing == []
    assert list(added_files(draft.graph, draft.spec)) == added
    assert cautions(draft) == ["Changes to a file that the spec does not name: T-001."] * len(added)


def test_a_later_requirement_needs_no_task_and_its_task_keeps_the_others_in_order(draft):
    draft.add("requirement", "FR-2", "It must wait.", is_later=True)
    draft.add("task", "T-001", "A", path="shop/a.py", parallel=True, links={"covers": "FR-1"})
    assert check_plan(draft.graph, draft.spec).failing == []
    draft.add("task", "T-002", "No file yet", links={"covers": "FR-2", "after": "T-001"})
    draft.add(
        "task", "T-003", "C", path="shop/a.py", parallel=True, links={"covers": "FR-1", "after": "T-002"}
    )
    assert check_plan(draft.graph, draft.spec).failing == []


def cautions(draft):
    return [gap.message for gap in cautions_for(draft.graph, draft.spec, draft.code)]


def test_the_approver_is_told_of_a_failure_test_with_no_task_and_of_a_task_with_no_place(draft):
    draft.add("edge_case", "EC-1", "Twice.").add("failure_test", "FM-1", "Twice", links={"covers": "EC-1"})
    assert cautions(draft) == []
    draft.add("task", "T-001", "A").add("task", "T-002", "B").add("task", "T-003", "C", parallel=True)
    assert cautions(draft) == [
        "Failure tests that no task covers: FM-1.",
        "Neither marked [P] nor placed after another task: T-002.",
    ]
    draft.edit("T-002", parallel=True).add("task", "T-004", "D", links={"covers": "EC-1", "after": "T-001"})
    assert cautions(draft) == []


@pytest.mark.parametrize(
    ("path", "importer", "source"),
    [
        ("shop/money.py", "shop/use{}.py", "from shop.money import Price"),
        ("shop/money.py", "shop/use{}.py", "from .money import Price"),
        ("shop/money/index.ts", "shop/use{}.ts", "import { Price } from './money'"),
    ],
)
def test_the_approver_is_told_of_a_change_to_a_file_that_ten_others_import(draft, path, importer, source):
    files = {path: "", "shop/__init__.py": "", "other/money.py": "", "other/use.py": "import other.money"}
    draft.add("task", "T-001", "Build", path=f"shop/new.py, {path}")
    for count, expected in [(9, []), (10, ["Changes to a file that much of the code imports: T-001."])]:
        draft.code = code_of(files | {importer.format(number): source for number in range(count)})
        assert cautions(draft) == expected
