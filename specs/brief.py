"""The Test Generation Brief: where a developer or a coding agent starts. It is generated, never typed."""

from collections.abc import Iterable, Iterator

from disco.base.records.graph import Graph, Node
from disco.base.records.kinds import item_kinds
from disco.base.records.vocabulary import COVERS
from specs.contents import parts
from specs.evidence.results import ROW_KINDS
from specs.models.fields import BY_HAND
from specs.sections import Topic, section_text

STEPS = """\
1. Read the spec and the files below. If something is unclear, ask; do not guess.
2. Write a plan, and wait until an engineer approves it. Each task cites a key and names its files.
3. Write the tests. Put the row’s key in each test’s name, as in `test_tb_1_…` or `TB-1 …`.
4. Run them, and report the failing results. They must fail for want of code, not for being broken.
5. Write the least code that makes them pass, and report the results again. Never weaken a test."""


def test_generation_brief(graph: Graph, spec: Node) -> str:
    rows = parts(graph, spec, *ROW_KINDS)
    by_hand = [row for row in rows if row.get("test_type") in BY_HAND]
    sections = {
        "What to build": spec.text,
        "How to proceed": STEPS,
        "Read first": _bullets(map(_reference, parts(graph, spec, "code_ref"))),
        "Run the tests": section_text(graph, spec, Topic.TEST_ENVIRONMENT),
        "Tests to write": "\n\n".join(_by_file(graph, [row for row in rows if row not in by_hand])),
        "Checked by a person": _bullets(_test(graph, row) for row in by_hand),
        "Given in the spec": _given(graph, spec),
        "Rules that always hold": _bullets(map(_rule, [*graph.of("principle"), *parts(graph, spec, "rule")])),
        "Do not build": section_text(graph, spec, Topic.OUT_OF_SCOPE),
    }
    written = (f"## {heading}\n\n{text}" for heading, text in sections.items() if text)
    return "\n\n".join([f"# Test Generation Brief: {spec.key} {spec.title}", *written]) + "\n"


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {' '.join(line.split())}" for line in lines)


def _reference(node: Node) -> str:
    names = [f"`{name}`" for name in (node.get("path"), node.get("symbol")) if name]
    return " ".join([*names, node.text or node.title])


def _rule(node: Node) -> str:
    return f"{node.key}: {'. '.join(filter(None, (node.title, node.text)))}"


def _by_file(graph: Graph, rows: list[Node]) -> Iterator[str]:
    files: dict[str, list[Node]] = {}
    for row in rows:
        files.setdefault(row.get("path") or "", []).append(row)
    for path, tests in files.items():
        yield f"In `{path}`:" if path else "With no file named:"
        yield _bullets(_test(graph, row) for row in tests)


def _test(graph: Graph, row: Node) -> str:
    covered = graph.targets(row, COVERS)
    keys = f" ({', '.join(node.key for node in covered)})" if covered else ""
    checks = [f"Assert `{node.get('assertion')}`." for node in covered if node.get("assertion")]
    checks += [f"Expect: {row.get('expected')}"] if row.get("expected") else []
    return " ".join([f"{row.key}{keys}: {(row.text or row.title).rstrip('.')}.", *checks])


def _given(graph: Graph, spec: Node) -> str:
    uses = {
        "contract": "Keep these names and signatures.",
        "test_code": "Copy them as they are.",
        "state_row": "Every possible row needs an assertion.",
        "branch": "Each needs a path through the code.",
        "gate": "Decide each in the one place named.",
        "health": "Mind these, and fix none unasked.",
    }
    return _bullets(
        f"**{item_kinds[kind].plural}.** {use}" for kind, use in uses.items() if parts(graph, spec, kind)
    )
