"""Draws an import's plan as the document that it would store, with its changes marked."""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from mimetypes import guess_type

from django.template.loader import get_template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from disco.common.markdown import plain_line, stored_images_only
from disco.documents.blocks import LIST_STYLES, Style, heading_of
from disco.documents.diagrams import embedded_diagram
from disco.documents.display import MOST_HEADINGS, Heading, Offer, offers_in, trackable_first, tracked_change
from disco.documents.html import Marked, Sources, content_of, draw
from disco.documents.sections import Section, section_of
from disco.documents.services.tracking import UNTRACKABLE
from disco.documents.suggestions import marked_up, plain_text
from disco.hooks import item_kinds
from disco.importers.merge import Outcome
from disco.importers.reading import Found
from disco.importers.steps import BlockStep, DocumentPlan, Plan
from disco.items.graph import Node
from disco.items.services.numbering import prefix_for
from disco.items.state import Values

# Each takes half a second the first time. Any others show as their source until the import is done.
MOST_DIAGRAMS = 8


@dataclass(frozen=True)
class DrawnDocument:
    # Empty for the feature's own.
    title: str
    html: SafeString


class DocumentPreview:
    """`answers` are those that the person gave before, if the page is shown again."""

    def __init__(self, plan: Plan, keys: Mapping[Found, str], answers: Mapping[str, str]) -> None:
        self.plan, self.keys, self.answers = plan, keys, answers
        self.positions = {found: at for at, found in enumerate(plan.reading.blocks) if not found.spec}
        # In a first version everything is new, so nothing is marked as that.
        self.marks_new = any(step.entry and not step.is_removed for step in plan.blocks)
        self._diagrams = count()

    @cached_property
    def steps(self) -> list[BlockStep]:
        """The blocks of the feature's own document."""
        return next((_shown(each) for each in self.plan.documents if each.spec is None), [])

    @cached_property
    def documents(self) -> list[DrawnDocument]:
        sources = Sources(images=self._picture, diagrams=self._diagram)
        return [
            DrawnDocument(
                each.spec.values.get("title", "") if each.spec else "",
                draw([self._marked(step, sources) for step in steps], sources),
            )
            for each in self.plan.documents
            if (steps := _shown(each))
        ]

    @property
    def headings(self) -> list[Heading]:
        found = [(step, heading) for step in self.steps if (heading := heading_of(step.block))]
        levels = sorted({level for _, (level, _) in found})[:2]
        return [
            Heading(step.id, plain_line(words, inline=True), levels.index(level), False)
            for step, (level, words) in found
            if level in levels
        ][:MOST_HEADINGS]

    @cached_property
    def offers(self) -> list[Offer]:
        offered = {
            at: step.found.offer for at, step in enumerate(self.steps) if step.found and self._is_open(step)
        }
        return offers_in([(step.id, step.block) for step in self.steps], offered, in_spec=False)

    @cached_property
    def sections(self) -> list[tuple[Section, str, int]]:
        """What a block can be tracked as, with its keys' prefix and the number of new blocks that are."""
        counts = Counter(self._section(step) for step in self.steps if self._is_open(step))
        return [
            (each, _prefix(each.kind, each.having), counts[each.name])
            for each in trackable_first(in_spec=False)
        ]

    def _is_open(self, step: BlockStep) -> bool:
        """Whether its tracking can be corrected here. That of a stored block is corrected on its page."""
        is_stored = step.item is not None and not step.item.is_fixed and self.plan.steps[step.item].stored
        is_new = step.outcome is Outcome.NEW and step.found in self.positions
        return is_new and not is_stored and step.block.style not in UNTRACKABLE

    def _section(self, step: BlockStep) -> str:
        if step.item is None:
            return ""
        node = Node(
            0,
            step.item.kind,
            "",
            "",
            self.plan.steps[step.item].final_values,
            1 if step.item.parent else None,
        )
        section = section_of(node)
        return section.name if section else ""

    @cached_property
    def _lists(self) -> dict[BlockStep, int]:
        """Numbers each list and table, so that a correction can be made to all of one."""
        lists, number = {}, 0
        for step in self.steps:
            if step.block.style in (*LIST_STYLES, Style.ROW):
                lists[step] = number
            elif step.block.style != Style.RUN and (heading_of(step.block) or not step.block.depth):
                number += 1
        return lists

    @cached_property
    def _offered(self) -> set[str]:
        return {block_id for offer in self.offers for block_id in offer.ids}

    def _marked(self, step: BlockStep, sources: Sources) -> Marked:
        block, mark, content = step.block, "offered" if step.id in self._offered else "", None
        if (question := step.question) and step.outcome is not Outcome.ARCHIVED:
            theirs = replace(block, text=question.theirs) if question.theirs else None
            mark, content = "changed", tracked_change(replace(block, text=question.ours), theirs)
        elif question or (step.outcome is Outcome.NEW and self.marks_new):
            mark = "changed" if question else "inserted"
            content = [f"<ins>{each}</ins>" if each else "" for each in content_of(block, sources)]
        elif step.entry and (step.block != step.entry.block or (step.is_moved and step.found)):
            mark, content = "inserted", tracked_change(step.entry.block, block)
        facts = {"block-id": step.id, "mark": mark, "kind": step.item.kind if step.item else ""}
        attributes = format_html_join("", ' data-{}="{}"', (each for each in facts.items() if each[1]))
        return Marked(block, attributes, self._key(step), self._after(step), content)

    def _key(self, step: BlockStep) -> str:
        node = step.entry.item if step.entry else None
        item = step.item
        key = self.keys.get(item, "") or _prefix(item.kind, item.values) if item else node.key if node else ""
        if not self._is_open(step):
            return format_html('<span class="gutter-key">{}</span>', key) if key else ""
        assert step.found is not None
        return format_html(
            '<button type="button" class="gutter-key" aria-haspopup="dialog" aria-label="{}" '
            'data-position="{}" data-section="{}" data-list="{}">{}</button>',
            f"{key}: change how it is tracked" if key else "Track as…",
            self.positions[step.found],
            self._section(step),
            f"{self._lists[step]}-{step.block.depth}" if step in self._lists else "",
            key,
        )

    def _after(self, step: BlockStep) -> str:
        if step.question:
            context = {"question": step.question, "chosen": self.answers.get(step.question.id)}
            if step.entry and step.block != step.entry.block:
                context["merged"] = marked_up(
                    plain_text(step.entry.block), plain_text(step.block), context=24
                )
            return get_template("importers/question.html").render(context)
        return ' <span class="chip">Moved</span>' if step.is_moved and step.found else ""

    def _picture(self, address: str) -> str | None:
        if (content := self.plan.reading.pictures.get(address)) is None:
            return stored_images_only(address)
        return f"data:{guess_type(address)[0] or 'image/webp'};base64,{b64encode(content).decode()}"

    def _diagram(self, source: str) -> str | None:
        return embedded_diagram(source) if next(self._diagrams) < MOST_DIAGRAMS else None


def _shown(document: DocumentPlan) -> list[BlockStep]:
    return [
        step
        for step in document.steps
        if step.question or (step.is_stored and (step.block.text or step.block.style == Style.DIVIDER))
    ]


def _prefix(kind_name: str, values: Values) -> str:
    """What its key will start with."""
    kind = item_kinds[kind_name]
    return prefix_for(kind, {**kind.defaults, **values}, None)
