"""Walks the outline and sorts its content by topic."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from disco.exchange.imports.prd.entries import Entry, entry_of, is_record, table_as_parts
from disco.exchange.imports.prd.grouping import entries_of
from disco.exchange.imports.prd.parts import CRITERIA, Part, is_field, parts_of
from disco.exchange.imports.prd.topics import PROSE, STATEMENTS, Topic, topic_of_key, topics_of
from disco.exchange.imports.prd.wording import (
    OBLIGATION,
    STORY,
    normal,
    plain,
    split_bold,
    split_key,
    split_label,
)
from disco.exchange.imports.structure.outline import Section, Table

# Under a requirements heading, "Users" or "Security" names a group of requirements. These do not.
BESIDE_STATEMENTS = STATEMENTS | {
    *(Topic.CRITERIA, Topic.RULES, Topic.CONSTRAINTS, Topic.OUT_OF_SCOPE, Topic.MATRIX, Topic.QUESTIONS),
    *(Topic.ASSUMPTIONS, Topic.DEPENDENCIES, Topic.RISKS, Topic.METRICS, Topic.JOURNEY),
}
# Under these, a heading names one item, whatever its body looks like.
NAMED = frozenset({Topic.PERSONAS, Topic.DECISIONS, Topic.GLOSSARY, Topic.ALTERNATIVES})
LOOSE = PROSE | {Topic.UNKNOWN, Topic.SCOPE, Topic.OUT_OF_SCOPE}
PLURAL = re.compile(r"\b(?:personas|persona details|roles|stakeholders|decisions|terms)\b", re.IGNORECASE)
HEADING_NUMBER = re.compile(r"^\d+(?:\.\d+)*\\?\.?\s+")
ORDINAL = re.compile(
    r"(?:user story|story|requirement|feature|persona|risk|goal|step|option) #?\w{1,3}\s*[-–—:.]\s+", re.I
)


@dataclass
class Passage:
    topic: Topic
    section: Section
    # The headings above it, outermost first.
    path: tuple[str, ...]
    parts: list[Part | Table] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    # The further topics of a heading such as "Risks and assumptions".
    others: tuple[Topic, ...] = ()
    # The line of the caption that opens it, where no heading does.
    caption: int | None = None

    def flat(self) -> list[Part]:
        return _flat(self.parts)


def passages_of(
    section: Section, topic: Topic = Topic.UNKNOWN, path: tuple[str, ...] = ()
) -> Iterator[Passage]:
    for passage in _by_caption(Passage(topic, section, path, parts_of(section.blocks))):
        passage.entries = list(entries_of(passage.parts, passage.topic))
        yield passage
    for child in section.children:
        title = HEADING_NUMBER.sub("", child.title)
        own = None if _is_title(child, section) else _own_topic(title, topic)
        if not _is_title(child, section) and _is_entry(child, title, topic, own):
            head = Part(ORDINAL.sub("", title, 1) if ORDINAL.match(title) else title, child.line, child.line)
            yield Passage(topic, child, path, entries=[entry_of(head, _body(child), is_heading=True)])
        else:
            yield from passages_of(child, own or topic, (*path, plain(title)))


def _is_title(section: Section, above: Section) -> bool:
    """A title such as "Product requirements" says nothing of what each section under it holds."""
    if above.level or len(above.children) > 1:
        return False
    named = {topic for child in section.children for topic in topics_of(child.title)}
    return bool(named - BESIDE_STATEMENTS or named & {Topic.REQUIREMENTS})


def _own_topic(title: str, above: Topic) -> Topic | None:
    topic = next(iter(topics_of(title)), None)
    if above in (Topic.MATRIX, Topic.HOUSEKEEPING) or (
        above in STATEMENTS and topic not in BESIDE_STATEMENTS
    ):
        return None
    if above is Topic.QUALITIES and topic is Topic.REQUIREMENTS:
        return above
    return topic


def _is_entry(section: Section, title: str, above: Topic, own: Topic | None) -> bool:
    if above in (Topic.MATRIX, Topic.HOUSEKEEPING):
        return False
    key = split_key(title)[0]
    is_named = (
        ORDINAL.match(title) or STORY.match(title) or (above is Topic.QUESTIONS and title.endswith("?"))
    )
    if not key and (above in LOOSE or (own and not (is_named or (own is above and ":" in title)))):
        return False
    body = _body(section)
    keys = [found for part in body if (found := split_key(part.text)[0])]
    if any(topic_of_key(found) is not Topic.CRITERIA for found in keys):
        return False
    if key:
        return True
    has_rows = any(isinstance(block, Table) and not is_record(block) for block in section.blocks)
    if has_rows or sum(bool(STORY.match(part.text)) for part in body) > 1:
        return False
    if any(not is_field(child.title) for child in section.children):
        return False
    if above in NAMED:
        return not (PLURAL.search(title) and all(part.depth for part in body))
    return _reads_as_one(body, above, is_named=bool(is_named))


def _reads_as_one(body: list[Part], above: Topic, *, is_named: bool) -> bool:
    labels = [(split_label(part.text) or (part.text,))[0] for part in body]
    checks = [at for at, label in enumerate(labels) if re.fullmatch(CRITERIA, normal(label))]
    if above is Topic.CRITERIA or not body or len(checks) > 1:
        return is_named and not body
    lead = body[: checks[0]] if checks else body
    has_list = any(part.depth == 1 and not is_field(label) for part, label in zip(lead, labels, strict=False))
    if checks:
        return not (has_list and body[0].is_bullet)
    if above in STATEMENTS and len(OBLIGATION.findall(" ".join(part.text for part in body))) > 1:
        return is_named and not has_list
    if above is Topic.QUALITIES:
        return False
    return not has_list or (is_named and (above not in STATEMENTS or bool(STORY.match(body[0].text))))


def _body(section: Section) -> list[Part]:
    """All under a heading, with its subheadings as labels."""
    parts = _flat(parts_of(section.blocks))
    for child in section.children:
        title = HEADING_NUMBER.sub("", child.title)
        text = title if split_key(title)[0] else f"{plain(title).rstrip(':')}:"
        parts += [Part(text, child.line, child.line), *_body(child)]
    return parts


def _flat(parts: list[Part | Table]) -> list[Part]:
    return [each for part in parts for each in (table_as_parts(part) if isinstance(part, Table) else [part])]


def _by_caption(whole: Passage) -> Iterator[Passage]:
    """Splits a section at lines such as "**Non-goals**" or "Out of scope: …"."""
    others = topics_of(whole.path[-1])[1:] if whole.path else ()
    standing = current = replace(whole, parts=[], others=others)
    caption: Part | None = None
    found = [current]
    for part in whole.parts:
        if caption and (isinstance(part, Table) or part.depth <= caption.depth):
            caption, current = None, replace(standing, parts=[])
            found.append(current)
        if isinstance(part, Part) and (named := _caption(part, current, whole.topic)):
            topic, label, rest = named
            parts: list[Part | Table] = [replace(part, text=rest)] if rest else []
            current = replace(whole, topic=topic, path=(*whole.path, label), parts=parts, caption=part.line)
            found.append(current)
            # A caption in a list, or with its content on its line, ends where that does.
            caption, standing = (part, standing) if rest or part.depth else (None, current)
        else:
            current.parts.append(part)
    return (passage for passage in found if passage.parts)


def _caption(part: Part, current: Passage, above: Topic) -> tuple[Topic, str, str] | None:
    labelled = split_label(part.text)
    label, rest = labelled or split_bold(part.text)
    if not label or (rest and not labelled) or split_key(part.text)[0]:
        return None
    if part.depth > 1 or (part.depth and rest and above not in LOOSE and not current.others):
        return None
    topic = _own_topic(label, above)
    follows_key = any(isinstance(one, Part) and split_key(one.text)[0] for one in current.parts[-12:])
    if is_field(label) and current.parts and (labelled or topic is Topic.CRITERIA):
        is_own = current.topic in STATEMENTS | NAMED or follows_key or (rest and current.topic not in LOOSE)
        if is_own:
            return None
    if topic is None and not rest and not part.depth and above in STATEMENTS and not STORY.match(label):
        # "**Search**" over a list names a group, as a heading would.
        return (
            (above, label, "") if part.text[0] in "*_" and not is_field(label) and not follows_key else None
        )
    if rest and (follows_key or topic in (Topic.HOUSEKEEPING, Topic.MATRIX) or above in STATEMENTS | NAMED):
        return None
    return (topic, label, rest) if topic else None
