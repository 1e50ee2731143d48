"""Rates each intake answer Clear, Thin or Missing, by rule alone."""

import re
from dataclasses import dataclass

from django.db import models

from disco.common.markdown import unescaped
from disco.items.graph import Graph, Node
from discovery.answers import is_partly_withheld, words_of
from discovery.models import Intake

SHORT_ANSWER_WORDS = 4


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


UNKNOWN = _words(r"(?:(?:i|we) )?(?:do not|don['’]?t) know(?: yet)?|no idea|not sure(?: yet)?")
CROWD = _words(r"users?|customers?|people|everyone|everybody|anyone|clients?")
FILLER = _words(
    r"all|any|our|the|of|for|and|or|it|is|this|its|it's|mostly|mainly|just|really|basically|end|new|"
    r"existing|general|in|who|that|use|uses|using|need|needs|want|wants|will|would|app|product|platform|"
    r"site|system|feature|a|an|to|on|with"
)
JOINED = re.compile(r"(\w+),? (?:and|or) (?:(?:the|our|all) )*$", re.IGNORECASE)
PRAISE = _words(r"intuitive|user[- ]friendly|easy to use|seamless")
STACK = _words(r"(?:standard|usual|normal|default|modern) (?:tech(?:nology)? )?stack")
URGENCY = _words(r"asap|as soon as possible|(?<!not )urgent(?:ly)?|right away")
DATE = _words(
    r"\d{4}-\d\d-\d\d|\d{1,2}[./]\d{1,2}[./]\d{2,4}|q[1-4]|20\d\d|\d+ (?:days?|weeks?|months?)|"
    r"jan(?:uary)?|feb(?:ruary)?|march|april|\d+ may|may \d+|(?:by|in|of) may|june|july|aug(?:ust)?|"
    r"sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?:mon|tues|wednes|thurs|fri)day"
)
UNMEASURABLE = _words(
    r"(?:better|improved?|great|good|nicer) (?:the )?(?:ux|user experience|experience|usability)|"
    r"(?:more|higher|better|increased?) (?:engagement|satisfaction)|happier (?:users|customers)"
)
BOUNDLESS = _words(
    r"(?<!not )(?:everything|all(?: of it| features| that is)?) (?:that is |that['’]s )?(?:in|from) the "
    r"(?:prd|brd|doc(?:ument)?|spec|list)|(?<!not )the whole (?:thing|prd|product)|^everything(?=\W*$)"
)
EXCEPTION = _words(r"except|excluding|apart from|but not|other than")
# A year, "Q3" or "v2" measures nothing.
QUANTITY = re.compile(r"(?<![\w-])(?!20\d\d\b)\d")
# Thai, Japanese and Chinese put no space between words, so theirs cannot be counted.
UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]")


class Rating(models.TextChoices):
    CLEAR = "clear"
    THIN = "thin"
    MISSING = "missing"


@dataclass(frozen=True)
class Assessment:
    rating: Rating
    challenges: tuple[str, ...] = ()


def says_unknown(text: str) -> bool:
    """True where the answer is "I don't know", rather than merely holding those words."""
    match = UNKNOWN.search(text := unescaped(text))
    return match is not None and not text[: match.start()].strip(" \"'“‘*_")


def assess(graph: Graph, answer: Node) -> Assessment:
    text, topic = unescaped(words_of(graph, answer)), answer.get("topic")
    if not text:
        return Assessment(Rating.MISSING)
    if says_unknown(text) or is_partly_withheld(graph, answer):
        return Assessment(Rating.CLEAR)
    challenges = cheap_answers(text)
    if topic == Intake.Topic.WHO and _names_only_a_crowd(graph, text):
        challenges.insert(0, "Which people? Name a persona, what they do today, and where it hurts.")
    may_be_short = topic in (Intake.Topic.DECIDED, Intake.Topic.OPEN, Intake.Topic.WHO)
    is_short = len(text.split()) < SHORT_ANSWER_WORDS and not UNSPACED.search(text)
    if not challenges and not may_be_short and is_short:
        challenges.append("This is too short for anyone to sign. Add a sentence.")
    return Assessment(Rating.THIN if challenges else Rating.CLEAR, tuple(challenges))


def cheap_answers(text: str) -> list[str]:
    challenges = []
    if found := PRAISE.search(text):
        challenges.append(f"“{found[0]}” cannot be built or checked. What can someone do, and how fast?")
    if found := STACK.search(text):
        challenges.append(f"“{found[0]}” means something else to everyone. Name the technologies.")
    if (found := URGENCY.search(text)) and not DATE.search(text):
        challenges.append(f"“{found[0]}” is not a date. By when, and what happens if it is later?")
    if (found := UNMEASURABLE.search(text)) and not QUANTITY.search(text):
        challenges.append(f"“{found[0]}” cannot be measured. Which number moves, and by how much?")
    if (found := BOUNDLESS.search(text)) and not EXCEPTION.search(text):
        challenges.append(f"“{found[0]}” is not a boundary. What is left out of the first version?")
    return challenges


def _names_only_a_crowd(graph: Graph, text: str) -> bool:
    personas = (rf"\b{re.escape(name)}s?\b" for name in _persona_names(graph))
    if not (first := CROWD.search(text)) or any(re.search(name, text.lower()) for name in personas):
        return False
    # "Front-desk staff and the customers" names someone before it comes to the crowd.
    if (other := JOINED.search(_just_before(first))) and not FILLER.fullmatch(other[1]):
        return False
    # "Keyboard-only users" names someone; "all our users who need it" does not.
    for match in CROWD.finditer(text):
        before = re.findall(r"[\w'-]+", re.split(r"[.,;:\n]", _just_before(match))[-1])[-1:]
        if before and not FILLER.fullmatch(before[0]) and not CROWD.fullmatch(before[0]):
            return False
    return True


def _just_before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 80, 0) : match.start()]


def _persona_names(graph: Graph) -> list[str]:
    names = [
        name.strip().lower().removeprefix("the ")
        for persona in graph.of("persona")
        for name in (persona.title, *(persona.get("aliases") or "").split(","))
    ]
    return [name for name in names if name and not CROWD.fullmatch(name)]
