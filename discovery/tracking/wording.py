"""Small readings of a line of text: its key, its label, its sentences."""

import re
from functools import lru_cache

from disco.items.keys import MENTION, is_key

# Prefixes that are keys even with no hyphen, as in FR1 or FR 1.
COMMON = "NFR|FR|REQ|US|AC|BR|BG|OQ|UC"
KEY = re.compile(
    rf"[*_`\[(]{{0,4}}(?:(?P<common>{COMMON})[ _.–]|"
    rf"(?P<prefix>[A-Z][A-Z0-9]{{0,11}}(?:-[A-Z][A-Z0-9]{{0,11}}){{0,2}}-|{COMMON}|[ACDFGMQRS]))"
    r"(?P<number>[0-9]{1,15}(?:\.[0-9]{1,6}){0,4}[a-z]?)(?![A-Za-z0-9]|-\w)(?P<close>[*_`\])]{0,4})"
)
# Any capitals with a number are a key before a sentence that obliges, as in "SSR23 The system shall".
OWN_KEY = re.compile(
    r"[*_]{0,2}(?P<common>)(?P<prefix>[A-Z]{2,6})(?P<number>[0-9]{1,6}(?:\.[0-9]{1,6}){0,4})(?P<close>[*_]{0,2})"
    r"(?=[:.]?[*_]{0,2} +[*_]{0,2}(?:The|An?|If|When|Upon|Each|All) .{0,300}?\b(?:shall|must)\b)"
)
SEPARATOR = re.compile(r"\s*(?:[:：.)]|[-–—|](?=\s))[*_]{0,2}(?:\s+|$)|\s*[:：—]")
SUBJECT = re.compile(r" (?:the|an?|when|if|users?|system) ")
ASIDE = re.compile(r"\s*[(\[]([^()\[\]]{1,200})[)\]][*_]{0,2}(?!\()")
LABEL = re.compile(
    r"(\*\*|__|\*|_)?([^\W\d_][^:：*_`.\n]{0,40}?)(?:\1)?\s?(?::(?:\1)?(?:\s+|$)|：(?:\1)?\s*)"
)
BOLD_LEAD = re.compile(r"(\*\*|__)(.{1,200}?)\1(\s*[:：.]|\s+[-–—])?\s*(.*)", re.DOTALL)
SHORT_LEAD = re.compile(r"([^:：\n]{1,80}?)(?::\s+|：|\s+[-–—]\s+)(.+)", re.DOTALL)
SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.!?])\s+(?=[^a-z\s])|(?<=[。！？])|\n")
STORY = re.compile(
    r"[*_\"“]{0,3}As (?:an?|the)[*_]{0,2} (.{2,80}?),?[*_ ]{1,5}I(?: [a-z]+|['’]d)\b",
    re.I,
)
NOTHING = re.compile(
    r"\W*(?:n/?a|none(?: yet| so far| at this time)?|tbd|todo|not applicable)?\W*", re.IGNORECASE
)
PICTURE = re.compile(r"\[picture left out[^\[\]]*\]")
RANGE = re.compile(r"\b([A-Z]+-)(\d{1,6}) ?(?:\.\.\.?|–|to|through) ?\1(\d{1,6})\b")
LONGEST_RANGE = 200
ORDINAL = re.compile(
    r"[*_]{0,2}(?P<noun>(?:user )?story|use case|requirement|feature|persona|risk|goal|option|alternative|"
    r"question|decision|assumption|scenario|metric) #?(?:\d{1,3}(?:\.\d{1,3}){0,3}|[A-Z])\b[*_]{0,2}"
    r"(?:\s*[-–—:.]\s+|:?$)",
    re.IGNORECASE,
)
MARKUP = re.compile(r"[\[*_`~\\]")
MARK = re.compile(
    r"\\.|(`+)[^`\n]+\1|!?\[[^\[\]\n]*\]\([^()\n]*\)|(\*\*|__|~~)(?=\S)[^\n]{1,2000}?(?<=\S)\2|"
    r"(?<![\w*])([*_])(?=[^\s*_])[^\n*_]{1,2000}(?<=\S)\3(?![\w*])"
)


def plain(text: str) -> str:
    """Without emphasis, link addresses and escapes, as a title or a heading needs."""
    if not MARKUP.search(text):
        return " ".join(text.split())
    text = re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", text)
    text = re.sub(r"\*\*|`|~~|(?<!\w)[*_]+(?=\S)|(?<=[^\s*_])[*_]+(?!\w)|\\(?=[^\w\s])", "", text)
    return " ".join(text.split())


def marks_in(text: str) -> list[tuple[int, int, int]]:
    """Where each emphasis, link or code starts and ends, and how far from its ends a field can lie in it."""
    return [(*found.span(), len(found[2] or found[3] or found[0])) for found in MARK.finditer(text)]


@lru_cache(maxsize=4096)
def normal(text: str) -> str:
    """The words of a heading or a label, for looking it up."""
    text = re.sub(r"[(（][^()（）]*[)）]|\{#[^{}]*\}|['’]", "", plain(text[:200]).lower()).replace(
        "&amp;", "&"
    )
    text = re.sub(
        r"^\W*(?:(?:section|part|appendix) \w{1,3}\b|\d+(?:\.\d+)*\b|(?:[ivx]+|[a-z])[.)] )", "", text
    )
    return " ".join(re.sub(r"[^\w&/,]+", " ", text).split())


@lru_cache(maxsize=16_384)
def split_key(text: str) -> tuple[str | None, str, str]:
    """The key that the text defines, what stands in brackets after the key, and the rest."""
    text = re.sub(r"^([*_]{0,2}[A-Z]+)\\-", r"\1-", text)
    match = KEY.match(text) or OWN_KEY.match(text)
    if not match:
        return None, "", text
    key = (f"{match['common']}-" if match["common"] else match["prefix"]) + match["number"]
    rest = text[match.end() :]
    aside = ASIDE.match(rest)
    rest = rest[aside.end() :] if aside else rest
    separator = SEPARATOR.match(rest)
    is_common = re.fullmatch(rf"(?:[A-Z]+-)?(?:{COMMON})(?:-[A-Z]+)?-?[\d.]+[a-z]?", key)
    # "FR-1 depends on…" mentions a key, and "AES-256 is…" has none.
    starts_anew = re.match(r"\s+[*_]*[^\W\d_]", rest) and (
        not rest.strip(" \t*_")[0].islower() or SUBJECT.match(rest)
    )
    if not is_key(key) or not (
        separator or not rest or (starts_anew and (is_common or match["close"] or match.re is OWN_KEY))
    ):
        return None, "", text
    rest = (rest[separator.end() :] if separator else rest).strip()
    if text.startswith("**") and text[: len(text) - len(rest)].count("**") == 1:
        rest = f"**{rest}"
    return key, aside[1] if aside else "", rest


def keys_in(text: str) -> list[str]:
    spanned = [
        f"{prefix}{number}"
        for prefix, first, last in RANGE.findall(text)
        for number in range(int(first) + 1, min(int(last), int(first) + LONGEST_RANGE))
    ]
    named = [key for mention in MENTION.findall(text) for key in mention.split("/")]
    return list(dict.fromkeys(named + spanned))


def is_only_keys(text: str) -> bool:
    return bool(MENTION.search(text)) and not re.sub(
        r"\W|and|see|through|to", "", MENTION.sub("", text).lower()
    )


def split_label(text: str) -> tuple[str, str] | None:
    match = LABEL.match(text)
    return (match[2].strip(), text[match.end() :]) if match else None


def split_bold(text: str) -> tuple[str, str]:
    """`**Export.** Saves a file` gives a title and a text. Bold words that begin a sentence are no title."""
    match = BOLD_LEAD.fullmatch(text)
    if not match or STORY.match(text):
        return "", text
    if match[3] or match[2].endswith((":", ".", "?", "：")) or not match[4][:1].islower():
        return plain(match[2]).rstrip(":.："), match[4]
    return "", text


def split_name(text: str) -> tuple[str, str]:
    """A name and what is said of it; with no colon or dash between them, the first sentence is the name."""
    if match := SHORT_LEAD.fullmatch(text):
        return plain(match[1]), match[2]
    first = (sentences(text) or [""])[0]
    return plain(first).rstrip("."), text[len(first) :].strip()


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in SENTENCE_END.split(text) if sentence.strip()]


def is_worded(text: str) -> bool:
    """Whether there is more than keys and numbers."""
    return re.search(r"[^\W\d_]{2}", MENTION.sub("", text)) is not None


def is_struck(text: str) -> bool:
    """Whether the author took all of it back."""
    return "~~" in text and not is_worded(re.sub(r"~~.*?~~", "", text))


def says_nothing(text: str) -> bool:
    return bool(PICTURE.fullmatch(text) or (len(text) < 40 and NOTHING.fullmatch(text)))
