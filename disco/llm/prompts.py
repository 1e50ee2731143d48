"""Builds what one run sends to the model (items, documents and the request) within the size limit."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.utils import timezone

from disco import hooks
from disco.documents.blocks import write_markdown
from disco.documents.signing import signed_blocks, stored_outline
from disco.hooks import item_kinds
from disco.items.graph import Graph, Node
from disco.items.kinds import is_passage, name_of, without_passages
from disco.items.loading import archived_nodes
from disco.items.models import Item
from disco.items.state import LINK_TYPES, Standing
from disco.llm.contracts import Briefing, Contract, Picture, Task

MOST_REJECTED = 100

# Starts the note on a layer that had nothing to give.
ABSENT = "Absent: "
CLOSING_TAG = re.compile(
    r"<(?=\s*/\s*(?:document|context|items|tool_result)\b)|<(?=\s*/?request\b)", re.IGNORECASE
)


@dataclass
class Context:
    system: str
    # What changes seldom, and is cached; then what is this run's own.
    standing: str = ""
    current: str = ""
    read: dict[int, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    pictures: Sequence[Picture] = ()


def compose(contract: Contract[Any], task: Task) -> Context:
    """Builds a run's context, and cuts it to the size limit.

    It cuts the ends of documents, down to a quarter of the limit; then shortens the last items to their
    names; then leaves the last ones out. Items in focus stay whole.
    """
    briefing, limit = contract.brief(task), settings.AGENT_CONTEXT_CHARACTERS
    context = Context(system_prompt(contract))
    if given := briefing.material:
        current = "\n\n".join(filter(None, [given.text, _request(task, briefing)]))
        return Context(context.system, current=current, notes=list(given.notes), pictures=given.pictures)
    standing = _layers(task, context, limit // 4)
    # Passages come as the prose below, unless the run is about one.
    nodes = [
        node
        for node in dict.fromkeys([*briefing.focus, *briefing.items])
        if not is_passage(node) or node is task.subject
    ]
    lines = {node: _line(task, briefing, node) for node in nodes}
    tail = [_rejected(task) if briefing.shows_authoring else "", _request(task, briefing)]
    room = limit - sum(map(len, [*standing, *tail]))
    prose = _prose(task, max(room - _size(lines), limit // 8) // 2, context)
    room -= sum(map(len, prose))
    texts = source_texts(task) if briefing.with_documents else {}
    documents = _documents(task, texts, max(room - _size(lines), limit // 4), context)
    _fit(task, briefing, lines, room - sum(map(len, documents)), context)
    context.read |= {node.id: node.revision for node in lines if not node.withheld}
    context.standing = "\n\n".join(filter(None, [*standing, *documents]))
    context.current = "\n\n".join(filter(None, [*prose, wrapped("items", "\n".join(lines.values())), *tail]))
    return context


def system_prompt(contract: Contract[Any]) -> str:
    return f"{contract.ground_rules.read_text()}\n{contract.prompt.read_text()}"


def wrapped(tag: str, text: str, **attributes: str) -> str:
    """Puts untrusted text between tags that it cannot close."""
    named = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return f"<{tag}{named}>\n{CLOSING_TAG.sub('‹', text)}\n</{tag}>" if text else ""


def describe(graph: Graph, node: Node, *, shows_authoring: bool = True, in_short: bool = False) -> str:
    """The item as one line of JSON, so that no text in it can pose as the end of the item."""
    found: dict[str, Any] = {"key": node.ref, "kind": node.kind}
    if node.withheld:
        found["withheld"] = True
    elif in_short:
        found["shortened"] = name_of(node)
    else:
        found |= _content(graph, node) | (_authoring(graph, node) if shows_authoring else {})
    return json.dumps(found, ensure_ascii=False)


def source_texts(task: Task) -> dict[int, str]:
    """By item id, the text of each source that the model may read."""
    readable = [node.id for node in task.graph.of("source") if not node.withheld]
    texts = (
        Item.objects.filter(pk__in=readable).order_by("pk").values_list("pk", "sourcedocument__file__text")
    )
    return dict(texts)


def rejected(task: Task) -> list[Node]:
    """What people have archived, newest first. An agent's own retired drafts are not among them."""
    return [
        node
        for node in without_passages(archived_nodes(task.actor, task.space))
        if node.standing != Standing.REJECTED
    ]


def _content(graph: Graph, node: Node) -> dict[str, Any]:
    kind = item_kinds[node.kind]
    unread = {*kind.editor.hidden, *(name for name, own in kind.own_fields.items() if own.is_relation)}
    values = {**node.values, "text": node.text or "".join(hooks.words_pointed_at.run(graph, node))}
    found = {name: value for name, value in values.items() if value and name not in unread}
    if parent := graph.get(node.parent):
        found["under"] = parent.ref
    for name in dict.fromkeys(edge.type for edge in graph.outgoing(node)):
        if not LINK_TYPES[name].derived:
            found[name] = [target.ref for target in graph.targets(node, name)]
    return found


def _authoring(graph: Graph, node: Node) -> dict[str, Any]:
    found: dict[str, Any] = {"origin": node.provenance.origin, "standing": node.standing}
    if node.is_stale:
        causes = ((graph.get(mark.cause), mark.reason) for mark in node.marks)
        found["stale"] = [
            f"{cause.ref} changed" if cause else why or "An item was archived" for cause, why in causes
        ]
    return found


def _layers(task: Task, context: Context, room: int) -> list[str]:
    blocks = []
    for layer in sorted(hooks.prompt_layers, key=lambda layer: layer.rank):
        if isinstance(loaded := layer.load(task), str):
            text = loaded
        else:
            text = "\n".join(describe(task.graph, node, shows_authoring=False) for node in loaded)
            context.read |= {node.id: node.revision for node in loaded if not node.withheld}
        if not text:
            context.notes.append(f"{ABSENT}{layer.name}.")
        elif len(text) > room:
            context.notes.append(f"Cut: the last {len(text) - room:,} characters of {layer.name}.")
        blocks.append(wrapped("context", text[:room], name=layer.name))
        room -= len(text[:room])
    return blocks


def _prose(task: Task, room: int, context: Context) -> list[str]:
    """The untracked text of the run's spec and of the feature. What is tracked is sent as items."""
    subject, sent = task.subject, []
    specs = [subject.id] if subject and subject.kind == "spec" else []
    for spec in (*specs, None):
        entries = [entry for entry in stored_outline(task.graph, spec) if not entry.is_withheld]
        text = write_markdown(entry.block for entry in signed_blocks(entries, lambda item: False))
        name = f"the text of {task.graph[spec].ref}" if spec else "the text of the feature’s document"
        if len(text) > room:
            context.notes.append(f"Cut: the last {len(text) - room:,} characters of {name}.")
        sent.append(wrapped("context", text[:room], name=name))
        room -= len(text[:room])
        # Those of tracked items too, as an answer may point at them.
        context.read |= {entry.passage.id: entry.passage.revision for entry in entries if entry.passage}
    return sent


def _documents(task: Task, texts: dict[int, str], room: int, context: Context) -> list[str]:
    kept = {}
    # Shortest first, so that what a short one leaves of its share goes to the longer ones.
    for place, (item_id, text) in enumerate(sorted(texts.items(), key=lambda pair: len(pair[1]))):
        node, part = task.graph[item_id], text[: room // (len(texts) - place)]
        room -= len(part)
        if len(part) < len(text):
            context.notes.append(f"Cut: the last {len(text) - len(part):,} characters of {node.ref}.")
            part += "\n[The rest of this document was cut.]"
        context.read[item_id] = node.revision
        kept[item_id] = wrapped("document", part, key=node.ref, trust="untrusted")
    return [kept[item_id] for item_id in texts]


def _fit(task: Task, briefing: Briefing, lines: dict[Node, str], room: int, context: Context) -> None:
    excess, focus = _size(lines) - room, set(briefing.focus)
    spare, shortened, dropped = [node for node in reversed(lines) if node not in focus], 0, 0
    for node in spare:
        if excess > 0:
            short = describe(task.graph, node, in_short=True)
            excess, shortened = excess - len(lines[node]) + len(short), shortened + 1
            lines[node] = short
    for node in spare:
        if excess > 0:
            excess, dropped = excess - len(lines.pop(node)) - 1, dropped + 1
    if shortened:
        context.notes.append(
            f"Cut: {shortened - dropped:,} items to their names, and {dropped:,} altogether."
        )


def _line(task: Task, briefing: Briefing, node: Node) -> str:
    return describe(task.graph, node, shows_authoring=briefing.shows_authoring)


def _size(lines: dict[Node, str]) -> int:
    return sum(len(line) + 1 for line in lines.values())


def _rejected(task: Task) -> str:
    nodes: Sequence[Node] = rejected(task)[:MOST_REJECTED]
    return wrapped("context", "\n".join(f"{node.kind}: {name_of(node)}" for node in nodes), name="rejected")


def _request(task: Task, briefing: Briefing) -> str:
    asked, lines = task.input, [briefing.request, f"Today is {timezone.localdate().isoformat()}."]
    if asked.most_items is not None:
        lines.append(f"Add at most {asked.most_items} new items in all, the most important first.")
    if asked.most_questions is not None:
        lines.append(f"Leave at most {asked.most_questions} new questions for people.")
    if asked.instruction:
        lines.append(f"The person who asked adds: {asked.instruction}")
    return "<request>\n{}\n</request>".format("\n\n".join(lines))
