"""The business requirements document: the author's own text, under the outline that sponsors expect."""

from collections import Counter

from disco.exporters.documents.chapters import Chapter, arrange
from disco.exporters.documents.composer import Composer
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.exporter import DocumentExporter
from disco.exporters.documents.layout import Outline
from disco.exporters.documents.model import Block, Key, Section, line
from disco.exporters.documents.signatures import signed_items
from disco.exporters.documents.tables import item_table
from disco.hooks import item_kinds
from disco.items.graph import Node
from disco.items.keys import scope_of
from disco.items.state import MENTIONS
from discovery.answers import is_of_a_spec
from discovery.checks import NOT_DONE
from specs.releases import this_release

TITLES = {
    Chapter.SUMMARY: "Summary",
    Chapter.BACKGROUND: "Background",
    Chapter.OBJECTIVES: "Objectives and success metrics",
    Chapter.USERS: "Users and stakeholders",
    Chapter.OPTIONS: "Options considered",
    Chapter.SOLUTION: "Proposed solution",
    Chapter.SCOPE: "Scope",
    Chapter.REQUIREMENTS: "Requirements",
    Chapter.LATER: "Later",
    Chapter.ASSUMPTIONS: "Assumptions and constraints",
    Chapter.RISKS: "Risks",
    Chapter.TIMELINE: "Milestones",
    Chapter.DECISIONS: "Decisions",
    Chapter.QUESTIONS: "Open questions",
    Chapter.OTHER: "Supporting detail",
    Chapter.GLOSSARY: "Glossary",
}


def _sections(edition: Edition) -> list[Section]:
    graph = edition.graph
    text = arrange(graph, None, edition.name)
    composer = Composer(edition, text.parts, is_for_engineers=False)
    # Among several specs, the keys of the one that the author's text is about need not name it.
    shown = (entry.item for part in text.parts for entry in part.entries if entry.item)
    scopes = Counter(scope_of(node.ref) for node in shown if node.kind == "requirement")
    composer.scope = scopes.most_common(1)[0][0] if scopes else composer.scope
    now = this_release(graph)
    specs = [(spec, now.children(spec, "requirement")) for spec in graph.of("spec")]
    requirements = composer.continuing(text.of(Chapter.REQUIREMENTS), now.of("requirement"))
    summaries = [spec for spec in graph.of("spec") if spec.text]
    more = {
        Chapter.SUMMARY: [
            # An import of specs alone has no other summary.
            Section("Summary", [] if text.of(Chapter.SUMMARY) else composer.prose(summaries)),
            composer.recommendation(),
        ],
        Chapter.REQUIREMENTS: [
            *(
                Section("Requirements" if edition.has_one_spec else spec.title, composer.table(found))
                for spec, found in specs
            ),
            Section("Business rules", composer.table(graph.of("rule"), "Rule")),
        ],
        Chapter.ASSUMPTIONS: [Section("Principles", composer.table(graph.of("principle")))],
    }
    return [
        composer.later(text.of(chapter), "requirement")
        if chapter is Chapter.LATER
        else composer.chapter(
            title,
            requirements if chapter is Chapter.REQUIREMENTS else text.of(chapter),
            *(Section(each.title, each.blocks, is_numbered=False) for each in more.get(chapter, ())),
        )
        for chapter, title in TITLES.items()
    ]


def _checks(edition: Edition) -> list[Section]:
    graph = edition.graph
    checks = graph.of("coverage")
    written = [node for node in checks if node.text or node.withheld or graph.sources(node, MENTIONS)]
    blocks: list[Block] = item_table(edition, written, with_links=False)
    if blank := [node for node in checks if node not in written]:
        names = ", ".join(item_kinds[node.kind].heading(node) for node in blank)
        blocks.append(line(f"{NOT_DONE}: {names}.", *(Key(node.id, "", is_home=True) for node in blank)))
    return [Section("Checks", blocks)]


def _signed_at_gates(edition: Edition) -> list[Node]:
    """What is signed and has words, such as all that a risk trigger put before a gate."""
    signed = signed_items(edition)
    found = (node for node in edition.graph if node.id in signed and not is_of_a_spec(node))
    # The five answers always have a place, unless one repeats another.
    found = (node for node in found if node.kind != "intake")
    return [node for node in found if node.text or not item_kinds[node.kind].tree.is_fixed(node.parent)]


class BrdExporter(DocumentExporter):
    name = "brd"
    label = "Business requirements (BRD)"
    description = "For sponsors: objectives, scope and risks."
    icon = "target"
    outline = Outline(
        "Business Requirements Document",
        "BRD",
        _sections,
        owed=_signed_at_gates,
        texts=lambda edition: [None],
        appendices=_checks,
    )
