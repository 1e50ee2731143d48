"""Reads a document's words for a priority, a level or a status as Disco's own."""

import re
from collections.abc import Collection
from functools import lru_cache

from discovery.fields import Level, Priority
from discovery.models import Decision, OpenQuestion
from discovery.tracking.wording import plain

PRIORITIES = {
    Priority.WONT: r"wont|will not",
    Priority.MUST: r"must|mandatory|required|essential|critical|blocker|highest|p0",
    Priority.SHOULD: r"should|important",
    Priority.COULD: r"could|nice to have|optional|low(?:est)?|p[3-5]",
}
# What these mean depends on whether the document has a rank above them: (without one, with one).
RELATIVE = {
    "high": (Priority.MUST, Priority.SHOULD),
    "medium": (Priority.SHOULD, Priority.COULD),
    "p1": (Priority.MUST, Priority.SHOULD),
    "p2": (Priority.SHOULD, Priority.COULD),
}
# The older scale of Jira, single letters, and other languages.
SYNONYMS = {
    word: meant
    for meant, words in {
        "must": "urgent muss",
        "should": "major s soll sollte",
        "could": "minor trivial c l kann niedrig basse faible baja baixa bassa laag 低",
        "wont": "w",
        "high": "h hoch haute élevée alta hoog 高",
        "medium": "med normal mittel moyenne media média gemiddeld 中",
    }.items()
    for word in words.split()
}
TOP_RANK = re.compile(r"\bP0\b|[|:(\[] *\**(?:Critical|CRITICAL|Highest|Blocker)\b")
TAG = re.compile(
    r" ?[*`]{0,2}[(\[](?:priority:? ?)?(P[0-5]|(?:must|should|could|won['’]?t)(?:[ -]have)?|"
    r"nice[ -]to[ -]have|critical|high|medium|low)[)\]][*`]{0,2}(?!\()|^\**(P[0-5])\**(?::\**| [-–—]) ",
    re.IGNORECASE,
)
RANK = re.compile(
    r"p[0-5]\b.*|(?:must|should|could|wont|nice to)(?: haves?)?|(?:critical|high|medium|low)(?: priority)?"
)
LEVELS = {
    Level.HIGH: r"(?:very )?high|h|critical|severe|major|likely",
    Level.MEDIUM: r"medium|med|m|moderate|possible",
    Level.LOW: r"(?:very )?low|l|minor|unlikely|rare",
}
DECISION_STATUSES = {
    Decision.Status.ACCEPTED: "accepted|approved|decided|final|agreed|done",
    Decision.Status.PROPOSED: "proposed|draft|pending|open",
    Decision.Status.REJECTED: "rejected",
    Decision.Status.DEPRECATED: "deprecated",
    Decision.Status.SUPERSEDED: "superseded",
}
QUESTION_STATUSES = {
    OpenQuestion.Status.OPEN: "open|unresolved|pending|not",
    OpenQuestion.Status.RESOLVED: "resolved|answered|closed|decided|done",
}


@lru_cache(maxsize=1024)
def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub("['’]", "", plain(text).lower())))


@lru_cache(maxsize=1024)
def priority_of(text: str, *, has_top_rank: bool) -> str:
    words = SYNONYMS.get(_words(text)) or _words(text)
    if relative := RELATIVE.get(words.partition(" ")[0]):
        return relative[has_top_rank].value
    return next(
        (level.value for level, names in PRIORITIES.items() if re.match(rf"(?:{names})\b", words)), ""
    )


def spelled_out(rank: str, ranks: Collection[str]) -> str:
    """Only the other letters in its column, given in lower case, tell whether M is Must or Medium."""
    is_moscow, is_level = (any(letter in ranks for letter in letters) for letters in ("scw", "hl"))
    return ("must" if is_moscow else "medium") if rank.casefold() == "m" and is_moscow != is_level else rank


def split_priority(text: str) -> tuple[str, str]:
    """A tag such as "(P0)" or "[Must]", and the text without it."""
    match = TAG.search(text)
    if not match:
        return "", text
    return match[1] or match[2], (text[: match.start()] + text[match.end() :]).strip(" :")


def level_of(text: str) -> str:
    return next((level.value for level, names in LEVELS.items() if re.fullmatch(names, _words(text))), "")


def choice_of(kind: str, field: str, text: str) -> str:
    """The value that these words give a field with choices, read with no other words of the document."""
    if field == "priority":
        # Most scales that have "P1" start at "P0", and most that have "High" start there.
        return priority_of(text, has_top_rank=_words(text).startswith("p"))
    if field != "status":
        return level_of(text)
    statuses = DECISION_STATUSES.items() if kind == "decision" else QUESTION_STATUSES.items()
    return next((status.value for status, names in statuses if re.match(rf"(?:{names})\b", _words(text))), "")


def is_rank(heading: str) -> bool:
    """Whether a heading such as "Must have" groups by priority, unlike "Low battery"."""
    return RANK.fullmatch(_words(heading)) is not None
