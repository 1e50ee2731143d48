"""Reads architecture decision records (Nygard's, MADR's and Log4brains'), with their statuses and links."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from disco.importers.adr import records
from disco.importers.adr.records import LabelledValue, entries_of
from disco.importers.multi_file import MarkdownFile
from disco.importers.outline import Section
from disco.importers.parts import joined
from disco.importers.reading import Found
from disco.items.state import CITES, SUPERSEDES
from discovery.models import Decision
from discovery.tracking.dates import date_in
from discovery.tracking.scales import DECISION_STATUSES
from discovery.tracking.wording import plain

Status = Decision.Status
SYNONYMS = {
    Status.ACCEPTED: "adopted|implemented|active|amended|"
    "akzeptiert|angenommen|acceptée?|aceptad[oa]|aceit[oa]|accettat[oa]|approuvée?|validée?|"
    "adoptée?|aprobad[oa]|承認済み?|承認|採用|принято|beschlossen|genehmigt|a(?:p)?prov(?:at|ad)[oa]|"
    "geaccepteerd|aanvaard|goedgekeurd|zaakceptowan[yaoe]|godkänd|accepterad|"
    "已?(?:接受|采纳|批准)|승인됨?|채택됨?",
    Status.PROPOSED: "(?:in|under) review|vorgeschlagen|proposée?|propuest[oa]|propost[oa]|提案中?|"
    "entwurf|brouillon|borrador|voorgesteld|proponowan[yaoe]|föreslagen|已?提议|제안됨?|предложено",
    Status.REJECTED: "declined|withdrawn|abgelehnt|rejetée?|refusée?|rechazad[oa]|却下|verworfen|"
    "rejeitad[oa]|rifiutat[oa]|afgewezen|odrzucon[yaoe]|avvisad|已?拒绝|거부됨?|отклонено",
    Status.DEPRECATED: "obsolete|obsolet[oa]|obsolète|dépréciée?|veraltet|retired|非推奨|廃止|deprecat[oa]|"
    "verouderd|已?(?:弃用|废弃)|폐기됨?|устарело",
    Status.SUPERSEDED: "superceded|superseeded|replaced|ersetzt|remplacée?|reemplazad[oa]|substituíd[oa]|"
    "abgelöst|sustituid[oa]|sostituit[oa]|vervangen|zastąpion[yaoe]|ersatt|已?取代|대체됨?|заменено",
}
PARTLY = re.compile(r"(?i)\bpart(?:ly|ially)\b|\bin part\b|部分|一部")
RELATION = re.compile(
    r"(?i)\b(?:(?P<by>remplacée? par|ersetzt durch|reemplazad[oa] por|substituíd[oa] por|"
    r"abgelöst durch|sustituid[oa] por|sostituit[oa] da|vervangen door|"
    r"(?:super[sc]ee?ded|replaced)(?: in part)?[-_ ](?:by|in|with)|"
    r"super[sc]eded(?=\W{1,4}(?:ADR|\[)))|"
    r"(?P<of>super[sc]ee?des|replaces|remplace|reemplaza)|"
    r"amends|amended[-_ ]by|extends|extended by|refines|refined by|"
    r"clarifies|clarified by|relate[sd](?: to)?|see(?: also)?)(?![a-z])"
)
TARGET = re.compile(
    r"(?i)\[([^\[\]]*)\]\(<?([^()\s#>]*)[^()]*\)|"
    r"(?<![\w-])(\d[\w-]*?-[^\W\d][\w-]*)|\b[A-Z]{0,2}DR[-_ #]{0,2}(\d{1,6})\b"
)
OPEN_END = re.compile(r"(?i)(?:\b(?:by|and|super[sc]edes|replaces|par|durch|por|da|door)|,)\W*$")
MARKUP = re.compile(r"(?<!\w):\w+:|<[^<>]*>|~~[^~]*~~|\[ \] [^\[]*|\[[xX]\](?= )")
BARE_NUMBERS = re.compile(r"\W*(\d{1,6}(?:(?:,| and) \d{1,6})*)(?![\d/-])")

# In running text only a link is sure to mean another record, and only "this" to mean this one.
IN_PROSE = re.compile(
    r"(?i)(?:\W*|.*\bth(?:is|ese) [\w ]{1,40})(?:super[sc]ede|replace|amend)[sde]{1,2}\b.*(?:\]\(|ADR)"
)


@dataclass(frozen=True)
class Mention:
    # "by" where the other record supersedes this one, "of" for the reverse, and empty for any other tie.
    way: str
    # The file that it links to, without its folder and suffix.
    slug: str
    number: int | None


@dataclass(eq=False)
class Record:
    md_file: MarkdownFile
    found: Found
    number: int | None
    mentions: list[tuple[Mention, int]]


def read_records(md_files: Sequence[MarkdownFile]) -> None:
    numbered: dict[int, list[Record]] = defaultdict(list)
    by_slug: dict[str, Record] = {}
    read = [_read(entry) for md_file in md_files for entry in entries_of(md_file)]
    for record in read:
        by_slug[records.slug_of(record.md_file.path).lower()] = record
        if record.number is not None:
            numbered[record.number].append(record)
    for first, *others in numbered.values():
        first.found.key = f"ADR-{first.number:03}"
        first.found.anchor = f"decision:ADR-{first.number}"
        for other in others:
            other.md_file.warn(
                other.found.line,
                f"{first.md_file.path.name} has the number {first.number} too. "
                "Both are kept; this one gets a new key.",
            )
    for record in read:
        for mention, line in record.mentions:
            by_number = numbered.get(-1 if mention.number is None else mention.number, [None])[0]
            if named := by_slug.get(mention.slug.lower(), by_number):
                _tie(record.found, mention.way, named.found)
            elif mention.way:
                name = mention.slug or f"ADR {mention.number}"
                record.md_file.warn(
                    line, f"{name} is named here, but is not among the records, so it is not linked."
                )


def _tie(found: Found, way: str, other: Found) -> None:
    newer, older = (other, found) if way == "by" else (found, other)
    newer.link(SUPERSEDES if way else CITES, older)
    # Disco would mark it as soon as both are written, and the next import would take that for an edit.
    if way and newer is not older and (way == "by" or newer.values.get("status") == Status.ACCEPTED):
        older.values["status"] = Status.SUPERSEDED.value


def _read(md_file: MarkdownFile) -> Record:
    labelled: dict[str | None, list[LabelledValue]] = defaultdict(list)
    for each in records.labelled(md_file):
        if each.text.strip():
            labelled[records.label_of(each.label)].append(each)
    number, title = records.number_and_title(md_file)
    status, status_note = _status(md_file, labelled["status"])
    date, date_note = _date(md_file, labelled)
    taken = {each.line for name in ("status", "date", "deciders") for each in labelled[name]}
    taken |= {each.line for each in labelled["title"] if title in plain(each.text)}
    fields: dict[str, list[str]] = defaultdict(list)
    heading = records.title_section(md_file)
    if heading:
        fields["context"].append(md_file.take(heading.line + 1, md_file.own_end(heading), taken))
    else:
        fields["context"] += (
            md_file.take(line, line, taken) for line in md_file.outline.root.content_lines()
        )
    for section in [*(heading.children if heading else ()), *md_file.outline.root.children[bool(heading) :]]:
        _sort(md_file, section, fields, taken)
    if not any(fields["text"]) and len(md_file.sections) < 2:
        # The shortest records are a title and a paragraph.
        fields["text"] = fields.pop("context")
    fields["text"] += [*fields.pop("further", ()), status_note, date_note]
    values = {name: joined(*texts) for name, texts in fields.items()}
    deciders = ", ".join(plain(each.text) for each in labelled["deciders"])
    values |= {"title": title, "status": status, "date": date, "deciders": deciders}
    start = heading.line if heading else next(at for at, line in enumerate(md_file.lines, 1) if line.strip())
    md_file.use(1, start)
    found = md_file.add("decision", values, start, len(md_file.lines), identity=records.slug_of(md_file.path))
    return Record(md_file, found, number, list(_mentions(md_file, [*labelled["status"], *labelled["links"]])))


def _sort(md_file: MarkdownFile, section: Section, fields: dict[str, list[str]], taken: set[int]) -> None:
    """Adds a section to its field.

    A section that has no field of its own follows the decision, so that nothing is lost.
    """
    name = records.field_of(section) or "further"
    # MADR puts the consequences under the outcome.
    nested = [each for each in section.children if records.field_of(each) in ("consequences", "rationale")]
    nested = nested if name == "text" else []
    apart = {line for each in nested for line in range(each.line, md_file.end(each) + 1)}
    body = md_file.take_body(section, taken | apart)
    is_plain = (
        not any(fields[name]) and name != "further" and not re.match("(?i)positive|negative", section.title)
    )
    if body:
        fields[name].append(
            body
            if is_plain or section.title.lower().startswith("context")
            else f"**{plain(section.title)}**\n\n{body}"
        )
    for each in nested:
        _sort(md_file, each, fields, taken)


def _status(md_file: MarkdownFile, labelled: list[LabelledValue]) -> tuple[str, str]:
    """Returns the decision's status, and a note that keeps the file's words where they say more."""
    if not labelled:
        return "", ""
    words = list(dict.fromkeys(filter(None, (status_words(each.text) for each in labelled))))
    starts = (
        each for before, each in zip([None, *labelled], labelled, strict=False) if not _wraps(before, each)
    )
    known = [status for each in starts if (status := status_of(each.text))]
    # A list of statuses with their dates is a history, and "Superseded by" may follow "Accepted".
    is_history = len(known) > 1 and all(date_in(each.text) for each in labelled)
    latest = max(reversed(labelled), key=lambda each: date_in(each.text)) if is_history else labelled[0]
    status = (
        Status.SUPERSEDED if Status.SUPERSEDED in known else status_of(latest.text) or next(iter(known), None)
    )
    lines = (*words, *map(" ".join, pairwise(words)))
    is_partly = any(PARTLY.search(each[:40]) and re.search("(?i)super[sc]ede", each) for each in lines)
    if is_partly and status in (None, Status.SUPERSEDED):
        status = Status.ACCEPTED
        md_file.warn(
            labelled[0].line,
            f"“{words[0][:60]}” is no status in Disco. It is kept as a note, and the decision is accepted.",
        )
    elif status is None and words:
        status = Status.PROPOSED
        md_file.warn(
            labelled[0].line,
            f"the status “{words[0][:60]}” is not one that Disco knows. "
            "It is kept as a note, and the decision is proposed.",
        )
    if status is None:
        return "", ""
    written = " ".join(dict.fromkeys(plain(each.text) for each in labelled if status_words(each.text)))
    if re.search(r"~~|\[[xX]\]", " ".join(each.text for each in labelled)):
        written = " ".join(words)
    return status.value, "" if written.lower().strip(
        "."
    ) == status.value else f"Status in the file: {written}"


def _wraps(before: LabelledValue | None, value: LabelledValue) -> bool:
    """Says whether a line only continues a sentence, as "superseded the draft" may."""
    if before is None or value.line != before.line + 1 or not value.text[:1].islower():
        return False
    return before.text[-1:].isalpha() and len(before.text.split()) > 2 and " by" not in value.text[:15]


def _date(md_file: MarkdownFile, labelled: dict[str | None, list[LabelledValue]]) -> tuple[str, str]:
    stated = [*labelled["date"], *labelled["drafted"]]
    named = records.DATED_NAME.match(records.slug_of(md_file.path))
    # A link in the status may hold the date of the record that it leads to.
    texts = [
        *(each.text for each in stated),
        *(TARGET.sub("", each.text) for each in labelled["status"][::-1]),
    ]
    texts += [named[0] if named else "", *(each.text for each in labelled["updated"])]
    date = next(filter(None, map(date_in, texts)), "")
    if stated and not date_in(stated[0].text):
        md_file.warn(
            stated[0].line,
            f"the date “{stated[0].text[:40]}” is unclear, so it is kept as a note. Write it as 2024-12-31.",
        )
        return date, f"Date in the file: {stated[0].text}"
    return date, ""


def _mentions(md_file: MarkdownFile, labelled: list[LabelledValue]) -> Iterator[tuple[Mention, int]]:
    lines = {each.line for each in labelled}
    said: list[tuple[int, str]] = []
    for before, each in zip([None, *labelled], labelled, strict=False):
        # The record that a line speaks of may be named on the next, or in a list below.
        if before and before.label == each.label and _goes_on(before, each):
            said[-1] = said[-1][0], f"{said[-1][1][:2000]} {each.text}"
        else:
            said.append((each.line, f"{each.label}: {each.text}"))
    for line, text in said:
        yield from ((mention, line) for mention in mentions_in(text[:2000]))
    for section in md_file.outline.root.walk():
        for line in section.content_lines():
            text = md_file.lines[line - 1][:500]
            if line not in lines and (found := IN_PROSE.match(text)):
                # "These ranges were superseded by…" speaks of a part of the record.
                is_whole = not re.search(
                    r"(?i)\bth(?:is|ese) (?!adr|decision|record|super|replace)", found[0]
                )
                for mention in mentions_in(text):
                    if mention.number is not None or records.is_numbered(mention.slug):
                        yield (mention if is_whole else Mention("", mention.slug, mention.number)), line


def _goes_on(before: LabelledValue, value: LabelledValue) -> bool:
    # A line may be wrapped anywhere, as between "Superseded" and "by".
    is_open = OPEN_END.search(before.text[-30:]) is not None
    is_wrapped = value.line == before.line + 1 and value.text[:1].islower() and before.text[-1:].isalpha()
    return is_open or is_wrapped or (TARGET.match(value.text) is not None and not status_of(value.text))


def status_words(text: str) -> str:
    """Strips marks, emoji, a leading date, and what is struck through or has an empty box."""
    return re.sub(r"^[\W\d_]+", "", plain(MARKUP.sub("", text[:400]))).strip("{}[]. ")


def status_of(text: str) -> Status | None:
    words = status_words(text).lower()
    if words.count("|") > 1 or re.match(r"\w+ / \w+ / \w", words):
        # The template's list of choices was left as it is.
        return None
    return next(
        (
            status
            for status, known in DECISION_STATUSES.items()
            if re.match(rf"(?:{known}|{SYNONYMS[status]})\b", words)
        ),
        None,
    )


def mentions_in(text: str) -> Iterator[Mention]:
    relations = list(RELATION.finditer(text))
    for relation, following in zip(relations, [*relations[1:], None], strict=False):
        rest = text[relation.end() : following.start() if following else None]
        way = (
            ""
            if PARTLY.search(text[max(0, relation.start() - 20) : relation.end() + 12])
            else relation.lastgroup
        )
        targets = TARGET.findall(rest)
        for label, address, slug, number in targets:
            in_label = re.match(r"(?i)(?:ADR[-_ #]{0,2})?(\d{1,6})\b", label)
            slug = slug or re.sub(r"\.\w+$", "", address.rstrip("/").rpartition("/")[2])
            digits = number or (in_label[1] if in_label else "")
            yield Mention(way or "", slug, int(digits) if digits else None)
        if not targets and (bare := BARE_NUMBERS.match(rest)):
            yield from (Mention(way or "", "", int(each)) for each in re.findall(r"\d+", bare[1]))
