"""What a PRD's opening lines say of the feature: its name, its owner and its target date."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from disco.documents.blocks import ROW_STYLES, Block, Style, cells_of
from discovery.features import MAX_NAME_LENGTH
from discovery.tracking.dates import TARGET_DATE, date_in
from discovery.tracking.labels import is_named, names_a_column
from discovery.tracking.topics import GENRE, topics_of
from discovery.tracking.wording import plain, says_nothing, split_key, split_label

GENRE_AROUND = re.compile(
    rf"^\W*(?:(?:{GENRE.pattern})[\s:|–—\]-]*)+(?:for\s+)?|(?:[\s:|–—-]*(?:{GENRE.pattern}))+\s*$",
    re.IGNORECASE,
)
GENRE_ASIDE = re.compile(r" ?[(（][^()]*\bPRD\b[^()]*[)）]")
EDITION = re.compile(r"\W*(?:mvp|draft|v(?:ersion )?[\d.]+)\W*", re.IGNORECASE)
NAME = (
    "(?:working )?title|(?:product|project|feature|app)(?: name| title)?|name|(?:produkt|projekt)(?:name)?|"
    "nom du (?:produit|projet)|nombre del (?:producto|proyecto)|(?:製品|プロダクト)名|产品名称"
)
# A title that would fit any document.
NO_NAME = (
    "untitled(?: document)?|template|document|lastenheft|pflichtenheft|cahier des charges|"
    "(?:product |functional )?(?:spec(?:ification)?|brief)"
)
# The likeliest first.
OWNERS = ("(?:product |document |doc |feature )?owner|dri", "pm|product (?:manager|lead)", "authors?")
OPENING_BLOCKS = 30
LONGEST_NAME = 100


@dataclass
class Facts:
    title: str = ""
    # The heading that says nothing but the title.
    title_at: int | None = None
    owner: str = ""
    target_date: str = ""
    date_at: int = 0


def facts_in(blocks: Sequence[Block]) -> Facts:
    said = list(_labelled(blocks[:OPENING_BLOCKS]))
    # Further down, a bare "Name" is a persona's or a field's.
    names = (
        value
        for at, label, value in said
        if is_named(NAME, label) and (at < 3 or not is_named("name", label))
    )
    facts = Facts(_title(blocks) or next(names, ""))
    facts.title = facts.title[:MAX_NAME_LENGTH]
    if blocks and blocks[0].style == Style.HEADING and blocks[0].text == facts.title:
        facts.title_at = 0
    owners = (value for names in OWNERS for _, label, value in said if is_named(names, label))
    facts.owner = re.split(r" *[(<,;/\[]| [-–—&] | and |(?<=\w{3})\. ", next(owners, ""))[0].lstrip("@")
    dates = ((at, date_in(value)) for at, label, value in said if is_named(TARGET_DATE, label))
    facts.date_at, facts.target_date = next((pair for pair in dates if pair[1]), (0, ""))
    return facts


def _title(blocks: Sequence[Block]) -> str:
    """The first heading or line; or the next, if that only says what sort of document it is."""
    opening = [block for block in blocks[:5] if block.style not in (Style.PICTURE, Style.DIVIDER, Style.CODE)]
    tops = [block for block in opening if block.style == Style.HEADING and block.depth == 1]
    for block in tops[:1] + opening[:2]:
        line = plain(block.text[:400].partition("\n")[0])
        is_genre = GENRE_AROUND.search(line)
        if block.style == Style.HEADING:
            is_name = bool(is_genre) or not (
                topics_of(line) or is_named(NAME, line) or (line[:1].isdigit() and block.depth > 1)
            )
        else:
            is_line = (
                block.style == Style.PARAGRAPH
                and len(line) < LONGEST_NAME
                and not line.endswith((".", "。", ":"))
            )
            is_name = is_line and bool(is_genre or not split_label(line))
        if not is_name or split_key(line)[0]:
            break
        title = GENRE_AROUND.sub("", GENRE_ASIDE.sub("", line)).strip(' "“”')
        if title and not (EDITION.fullmatch(title) or is_named(NO_NAME, title)):
            return title.capitalize() if title.isupper() and " " in title else title
        if tops and block is tops[0]:
            return _title(blocks[blocks.index(block) + 1 :][:1])
    return ""


def _is_label(cell: str) -> bool:
    return is_named("|".join([NAME, *OWNERS, TARGET_DATE, "value|info(?:rmation)?"]), cell) or names_a_column(
        cell
    )


def _labelled(blocks: Sequence[Block]) -> Iterator[tuple[int, str, str]]:
    """Yields each "Label: value", whether in a line, a table or a heading with one line under it."""
    for at, (before, block) in enumerate(pairwise([Block(Style.DIVIDER, ""), *blocks])):
        pairs: list[tuple[str, str]] = []
        if block.style in ROW_STYLES:
            cells = cells_of(block.text)
            is_only_row = before.style == Style.TABLE and not any(
                each.style == Style.ROW for each in blocks[at + 1 : at + 2]
            )
            labels = cells_of(before.text)
            if (
                is_only_row
                and not _is_label(cells[0])
                and not any(is_named("id|#|", each) for each in labels)
            ):
                pairs += zip(labels, cells, strict=False)
            # The first of a list of properties may stand in the table's header.
            is_pair = len(cells) == 2 and (block.style == Style.ROW or not _is_label(cells[1]))
            pairs += [(cells[0], cells[1])] if is_pair else []
        elif block.style != Style.HEADING:
            parts = re.split(r"\n| [|·•] | (?=\*\*[\w ]{1,30}(?::\*\*|\*\*:))", block.text[:2000])
            pairs += filter(None, (split_label(part.strip()) for part in parts))
            pairs += [(before.text, block.text)] if before.style == Style.HEADING and not pairs else []
        elif {*topics_of(block.text)} and at > OPENING_BLOCKS // 2:
            return
        for label, value in pairs:
            if len(value := plain(value[:400])) < LONGEST_NAME and not says_nothing(value):
                yield at, label, value
