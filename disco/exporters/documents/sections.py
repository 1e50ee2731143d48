"""Content that more than one document prints, and the "Further items" with which they end."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from django.utils.formats import date_format

from disco.documents.blocks import Style, write_markdown
from disco.documents.outline import Entry
from disco.documents.signing import has_words, stored_outline, without_idle_headings
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.items import item_block, item_blocks, item_table, written
from disco.exporters.documents.model import Block, Prose, Section, Width, aside
from disco.exporters.documents.text import shown_block
from disco.hooks import item_kinds
from disco.items.graph import Graph, Node
from disco.items.keys import scope_of
from disco.items.kinds import own_words, without_passages
from disco.items.state import PART_OF, SAID_IN, SUPERSEDES
from discovery.answers import blocks_saying
from discovery.dates import launch_date
from discovery.models import Candidate, OpenQuestion, Scope
from specs.releases import later_items, this_release

RISK_FIELDS = {"likelihood": Width.NARROW, "impact": Width.NARROW}


def launch_words(edition: Edition) -> str:
    """Today's launch date, in any edition: no signature covers a date."""
    day = launch_date(edition.current)
    return date_format(day, "j M Y") if day else ""


def vision(edition: Edition) -> list[Block]:
    roots = [node for node in edition.graph.of("intent") if node.parent is None]
    return item_blocks(edition, written(edition, roots))


def summary(edition: Edition) -> list[Block]:
    briefs = written(edition, edition.graph.of("brief"))
    return [*vision(edition), *(item_block(edition, node, title="Decision brief") for node in briefs)]


def intake(edition: Edition) -> list[Block]:
    return item_blocks(edition, written(edition, edition.graph.of("intake")))


def goals(edition: Edition) -> list[Block]:
    below_the_root = [node for node in edition.graph.of("intent") if node.parent is not None]
    return item_table(edition, below_the_root, "Objective", {"priority": Width.NARROW})


def metrics(edition: Edition) -> list[Block]:
    fields = {"baseline": Width.MEDIUM, "target": Width.MEDIUM}
    return item_table(edition, edition.graph.of("metric"), "Metric", fields)


def all_of(edition: Edition, kind: str) -> list[Block]:
    return item_blocks(edition, edition.graph.of(kind))


def chosen_candidate(edition: Edition) -> list[Block]:
    return item_blocks(edition, candidates(edition, chosen=True))


def candidates(edition: Edition, *, chosen: bool) -> list[Node]:
    # A withheld candidate has no status, yet which one was chosen says nothing of its content.
    whole = edition.signed_graph or edition.signoffs.graph
    ids = {node.id for node in whole.of("candidate", status=Candidate.Status.CHOSEN)}
    return [node for node in edition.graph.of("candidate") if (node.id in ids) == chosen]


def scope_lines(edition: Edition, side: Scope.Side) -> list[Block]:
    return item_table(edition, edition.graph.of("scope", side=side), "Statement")


def scope(edition: Edition) -> list[Section]:
    return [Section(str(side.label), scope_lines(edition, side)) for side in (Scope.Side.IN, Scope.Side.OUT)]


def risks(edition: Edition) -> list[Block]:
    return item_table(edition, edition.graph.of("risk"), "Risk", RISK_FIELDS)


def glossary(edition: Edition) -> list[Block]:
    return item_table(edition, sorted(edition.graph.of("term"), key=lambda term: term.title.lower()), "Term")


def questions(edition: Edition, *, resolved: bool) -> list[Block]:
    return [
        _question(edition, node)
        for node in edition.graph.of("question")
        if (node.get("status") == OpenQuestion.Status.RESOLVED) == resolved
    ]


def _question(edition: Edition, node: Node) -> Block:
    """Prints a question, with its options until it is resolved."""
    is_resolved = node.get("status") == OpenQuestion.Status.RESOLVED
    options = [] if is_resolved else edition.graph.children(node, "option")
    return item_block(edition, node, *item_blocks(edition, options))


def by_spec(edition: Edition, title: str, blocks_of: Callable[[Node], Sequence[Block]]) -> Section:
    """A subsection for each spec, unless there is only one."""
    specs = edition.graph.of("spec")
    if len(specs) == 1:
        return Section(title, blocks_of(specs[0]))
    return Section(title, sections=[Section(f"{spec.ref} {spec.title}", blocks_of(spec)) for spec in specs])


def rules(edition: Edition) -> Section:
    graph = edition.graph
    return by_spec(
        edition, "Business rules", lambda spec: item_table(edition, graph.children(spec, "rule"), "Rule")
    )


def later(edition: Edition, *kinds: str) -> list[Section]:
    """The section for the items of these kinds that are left for a later release, if there are any."""
    nodes = later_items(edition.graph)
    tables = [
        block
        for kind in kinds
        for block in item_table(
            edition,
            [node for node in nodes if node.kind == kind],
            item_kinds[kind].label,
            {"release": Width.MEDIUM} if kind == "requirement" else None,
        )
    ]
    return [Section("Later", [aside("These are not part of this release."), *tables])] if tables else []


def prose(edition: Edition, spec: Node | None = None) -> list[Block]:
    """A document's own words, less those that an item or an answer prints elsewhere."""
    graph = this_release(edition.graph)
    outline = stored_outline(graph, spec.id if spec else None)
    answers = () if spec else graph.of("intent", "intake", "brief")
    printed = {entry for node in answers if not node.text for entry in blocks_saying(graph, node, outline)}

    def is_own(entry: Entry) -> bool:
        is_only_an_item = entry.item and entry.passage and not own_words(entry.passage.text)
        is_in_a_line = entry.block.style in (Style.ROW, Style.RUN)
        return has_words(entry) and entry not in printed and (is_in_a_line or not is_only_an_item)

    text = write_markdown(map(shown_block, without_idle_headings(outline.entries, is_own)))
    return [Prose(text, spec.key if spec else "")] if text else []


def further_items(edition: Edition, body: Sequence[Section], owed: Iterable[Node]) -> Section:
    """Returns the last section: the items that are `owed` or cited, and that the body lacks."""
    graph = edition.graph
    printed = Section("", sections=body).items
    reached = {graph[item] for item in printed}
    waiting = [*owed, *(cited for node in reached for cited in _cited(graph, node))]
    while waiting:
        if (node := waiting.pop()) not in reached:
            reached.add(node)
            waiting += _cited(graph, node)
    by_kind: dict[str, list[Node]] = defaultdict(list)
    for node in without_passages(graph):
        if node in reached and node.id not in printed:
            by_kind[node.kind].append(node)
    sections = [
        Section(kind.plural, item_blocks(edition, by_kind[kind.name]))
        for kind in item_kinds
        if kind.name in by_kind
    ]
    unsigned = _unsigned(edition, reached)
    notes = [aside(f"Cited, but not signed and so left out: {', '.join(unsigned)}")] if unsigned else []
    return Section("Further items", notes, sections)


def _cited(graph: Graph, node: Node) -> Iterator[Node]:
    yield from (graph[edge.target] for edge in graph.outgoing(node) if edge.type not in (PART_OF, SAID_IN))
    if SUPERSEDES in item_kinds[node.kind].links:
        yield from graph.sources(node, SUPERSEDES)


def _unsigned(edition: Edition, printed: set[Node]) -> list[str]:
    """Lists the keys that signed words name and that no signature covers."""
    if not edition.is_from_signed:
        return []
    current = edition.current
    named = {
        item
        for node in printed
        for text in item_kinds[node.kind].prose(node.values)
        for _, _, item in current.mentions(text, scope_of(node.ref))
    }
    return [node.ref for node in current if node.id in named and node.id not in edition.graph]
