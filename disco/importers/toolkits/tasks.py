"""Reads tasks.md as a spec's plan. A tick is only a claim."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from disco.importers.multi_file import MarkdownFile
from disco.importers.outline import Paragraph, Section
from disco.importers.reading import Found
from disco.importers.toolkits.common import SpecFile
from disco.importers.toolkits.speckit import STORY
from disco.items.keys import canonical
from disco.items.state import AFTER, CITES, COVERS
from discovery.tracking.wording import keys_in
from specs.kinds.delivery import PLANNABLE

BOX = re.compile(r"\[([ xX~/-]?)\](\\?\*(?=\s))?\s+")
NAME = re.compile(
    r"[*\[]{0,2}(?:(T-?\d{1,6}(?:\.\d{1,3})?[a-z]?)|(\d{1,4}(?:\.\d{1,3}){1,3}|\d{1,4}(?=\.)))(?![\w])[.:*\]]*\s+"
)
TASK_KEY = re.compile(r"\bT-?(\d{1,6})(?: ?(?:[-–]|to|through) ?T(\d{1,6})|[a-z])?\b")
PARALLEL = re.compile(r"[\[(]P[\])]\s*")
STORY_TAG = re.compile(r"\[(US-?\d[^\[\]]{0,40})\]\s*")
REQUIREMENTS = re.compile(r"(?i)(?:requirements?|要件|需求)[*_]*[:：]?[*_]* *(R?\d(?:[\d.,、 –-]|R(?=\d))*)")
WAITS = re.compile(
    r"(?i)(?:depends?(?: on)?|dependenc(?:y|ies)|after|requires|blocked by)"
    r"[*_]*:?[*_]* *([T\d][T\d.,a-z –-]*)"
)
PATH = re.compile(r"`([\w@./\[\]-]+)`|(?<![\w:/.`])((?:[\w@.-]+/)+[\w.-]*)", re.ASCII)
IS_PATH = re.compile(
    r".+/$|.*/.*\.[A-Za-z]\w{0,9}|[\w-]+\.(?:py|[jt]sx?|go|rs|java|vue|md|json|ya?ml|toml|xml|css|html)"
)
LONGEST_RANGE = 200


@dataclass
class Task:
    line: int
    end: int
    depth: int
    is_ticked: bool
    text: str
    # The story that its phase is for.
    story: str
    details: list[str] = field(default_factory=list)


def is_plan(md_file: MarkdownFile) -> bool:
    return md_file.path.name.lower() == "tasks.md" and any(_tasks(md_file.outline.root))


def read_tasks(md_file: MarkdownFile, file: SpecFile) -> None:
    tasks = list(_tasks(md_file.outline.root))
    # Beside numbered tasks, a bare checkbox is a checklist.
    tasks = [task for task in tasks if NAME.match(task.text)] or tasks
    added = [(task, _add(md_file, file, task)) for task in tasks]
    for task, found in added:
        description = "\n".join([task.text, *task.details])
        dangling = []
        for name, is_sure in _citations(task, description):
            targets = file.cited.get(canonical(name), ())
            dangling += [name] * (is_sure and not targets)
            for target in targets:
                found.link(COVERS if target.kind in PLANNABLE else CITES, target)
        for name in _awaited(description):
            if earlier := md_file.keyed(name) or md_file.keyed(name.replace("T", "T-")):
                found.link(AFTER, earlier)
        if dangling:
            found.values["dangling"] = ", ".join(dict.fromkeys(dangling))
            md_file.warn(
                task.line, f"the task cites {found.values['dangling']}, which the spec does not have."
            )


def _tasks(section: Section, story: str = "") -> Iterator[Task]:
    named = STORY.search(section.title[:200])
    story = f"US{named[1]}" if named else story
    found: list[Task] = []
    task = None
    if (heading := NAME.match(title := BOX.sub("", section.title, 1))) and heading[1]:
        found.append(
            task := Task(section.line, section.line, -1, "[x]" in section.title.lower(), title, story)
        )
    for block in section.blocks:
        if not isinstance(block, Paragraph):
            continue
        text, end = " ".join(block.lines), block.line + len(block.lines) - 1
        box = BOX.match(text) if block.is_bullet else None
        rest = text[box.end() :] if box else text
        name = NAME.match(rest)
        is_step = task and block.depth > task.depth and NAME.match(task.text) and not name
        if box and not is_step:
            optional = " (optional)" if box[2] else ""
            found.append(
                task := Task(block.line, end, block.depth, box[1].lower() == "x", rest + optional, story)
            )
        elif task and block.depth > task.depth:
            task.details.append(f"{'  ' * (block.depth - max(task.depth, 0) - 1)}- {text}")
            task.end = end
        else:
            task = None
    yield from found
    for child in section.children:
        yield from _tasks(child, story)


def _add(md_file: MarkdownFile, file: SpecFile, task: Task) -> Found:
    name = NAME.match(task.text)
    text = task.text[name.end() if name else 0 :]
    if name and name[0].count("**") == 1:
        text = text.replace("**", "", 1)
    description = "\n".join([STORY_TAG.sub("", PARALLEL.sub("", text)).strip() or task.text, *task.details])
    paths = (quoted or bare.rstrip(".") for quoted, bare in PATH.findall(description[:5000]))
    values = {
        "text": description,
        "path": ", ".join(dict.fromkeys(filter(IS_PATH.fullmatch, paths))),
        "parallel": PARALLEL.search(text) is not None,
        "state": "done" if task.is_ticked else "to_do",
    }
    key = (name[1] or f"T-{name[2]}") if name else None
    return md_file.add("task", values, task.line, task.end, key=key, parent=file.spec)


def _citations(task: Task, description: str) -> Iterator[tuple[str, bool]]:
    """Yields each name that a task cites, and whether it surely means one of the spec's items."""
    stories = [
        f"US{number}" for tag in STORY_TAG.findall(task.text) for number in re.findall(r"\d+[a-z]?", tag)
    ]
    yield from ((name, bool(stories)) for name in stories or [task.story] if name)
    yield from ((key, key.startswith(("FR-", "NFR-"))) for key in keys_in(description))
    for listed in REQUIREMENTS.findall(description):
        for stem, first, last in re.findall(
            r"(\d{1,6}\.)?(\d{1,6})(?: ?[-–] ?(?:\1)?(\d{1,6})(?!\.?\d))?", listed
        ):
            numbers = range(int(first), min(max(int(last or 0), int(first)), int(first) + LONGEST_RANGE) + 1)
            yield from ((f"{stem}{number}", True) for number in numbers)


def _awaited(description: str) -> Iterator[str]:
    for listed in WAITS.findall(description):
        for found in TASK_KEY.finditer(listed):
            first = int(found[1])
            spanned = range(first, min(int(found[2] or 0), first + LONGEST_RANGE) + 1)
            yield from [f"T{number}" for number in spanned] or [found[0]]
        yield from (
            f"T-{number}" for number in re.findall(r"(?<![\w.])\d{1,4}\.\d{1,3}\b(?! ?[a-z])", listed)
        )
