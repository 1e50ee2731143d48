"""What a sentence's own words suggest, where no heading says what it is."""

import re
from functools import lru_cache

from discovery.tracking.labels import CRITERIA
from discovery.tracking.wording import STORY, plain

SCENARIO = re.compile(
    r"\W*(?:scenario\b|given\b.{1,500}\b(?:when|then)\b|when\b.{1,500}\bthen\b)", re.I | re.S
)
GIVEN = re.compile(r"\W*given\b", re.IGNORECASE)
STEP = re.compile(r"\W*(?:when|then|and|but)\b", re.IGNORECASE)
INLINE_CRITERIA = re.compile(
    rf"(?:(?<!\S)[(\[]?[*_]{{0,2}}(?:{CRITERIA})(?:[*_]{{0,2}} ?:|[*_]{{1,2}} [-–—])"
    # At a sentence's start, a dash or bold type is enough to make it a label.
    rf"|(?:^|(?<=\. ))(?:(?:{CRITERIA}) [-–—]|\*\*(?:{CRITERIA})\*\*))"
    rf"[*_]{{0,2}} +(?![A-Z]+-?\d+\W*(?:$|,))\S",
    re.IGNORECASE,
)
EXCLUSION = re.compile(
    r"^❌|\b(?:out of|not in|outside(?: of)?(?: the)?|beyond the) scope\b|\bnon-goal\b|"
    r"[(\[](?:post[ -](?:mvp|launch)|later|future|deferred|v2|phase 2)[)\]]|"
    r"\b(?:is|are) (?:excluded|not included|not part of this)\b|"
    r"\b(?:we|this \w+|v1) (?:will not|won['’]t|does not) (?:build|include|cover|support)\b",
    re.IGNORECASE,
)
ABILITY = re.compile(
    r"\b(?:shall|must|should)\b|^(?:an? |the |each |any )?(?:[\w-]+ ){1,2}(?:can|(?:will be|is|"
    r"are) able to)\b",
    re.IGNORECASE,
)
FIGURE = re.compile(r"\d ?%|[<>≤≥] ?\$?\d|\b(?:rate|number of|percentage|nps|[dmw]au)\b", re.IGNORECASE)
# A link, a colour, a size or the name of a tool, with at most a label.
DATUM = re.compile(
    r"(?:[^:：]{1,40}[:：] ?)?(?:https?://\S+|#[0-9A-Fa-f]{3,8}\b.*|\d+(?:px|pt|rem)\b.*)|\S+\.\w{1,4}"
)
WHEN = re.compile(
    r"\b(?:week|phase|sprint|month|day|milestone|stage|q[1-4]|v\d|(?:19|20)\d\d|launch|beta|alpha|pilot|ga)",
    re.IGNORECASE,
)
ROLE = re.compile(
    r"\b(?:\w{2,}(?:er|or|ist|ant|ent|ian|eur|ee|ive)s?|admins?|leads?|staff|teams?|people|captains?|owners?|"
    r"guests?|chefs?|cooks?|nurses?|analysts?|architects?|pros?|professionals?|enthusiasts?|personas?|"
    r"[a-z]*ops|sres?|pms?|c[a-z]os?|devs?|kids?|child(?:ren)?|famil(?:y|ies))\b",
    re.IGNORECASE,
)
ABOUT_USERS = re.compile(
    r"\b(?:research|methods?|methodology|surveys?|respondents|participants|interviews?|"
    r"journeys?|needs|stories|flows?|insights|findings|pain points|market|"
    r"characteristics|demographics|scenarios|use cases|jobs|context|overview|summary|"
    r"permissions|environment)\b",
    re.IGNORECASE,
)
SHORTEST_STATEMENT = 3
CUES = {
    "out_of_scope": EXCLUSION,
    "assumption": re.compile(r"\b(?:we(?: are|['’]re)? assum(?:e|ing)|it is assumed|our assumption)\b", re.I),
    "risk": re.compile(r"\b(?:(?:biggest|main|key|one|another|a|the) risk is|there is a risk)\b", re.I),
    "metric": re.compile(
        r"\b(?:we(?: will|['’]ll)? (?:know (?:it|this|we)|measure)|success (?:is|means|will be|"
        r"looks like))\b",
        re.I,
    ),
    "decision": re.compile(r"\bwe(?: have|['’]ve)? (?:decided|chose)\b", re.IGNORECASE),
    "option": re.compile(
        r"^(?:we(?: also)? considered|an(?:other)? (?:alternative|option) (?:is|was))\b", re.I
    ),
    "goal": re.compile(
        r"^(?:the|our) (?:\w+ )?(?:goal|aim|objective)(?: of [\w ]{1,30})? is\b", re.IGNORECASE
    ),
    "question": re.compile(r"^[^\"“]*[?？]$|^(?:TBD|TODO|Open)[:：]"),
    "requirement": re.compile(
        r"\b(?:shall|must|should(?: be able to)?)\b|^(?:the |an? )?(?:users?|admins?) (?:can|will be able)\b|"
        r"^the (?:app|application|system|tool|service) (?:will|needs to|allows|lets|supports|shows)\b",
        re.IGNORECASE,
    ),
}


@lru_cache(maxsize=16_384)
def cue_of(text: str) -> str:
    """The name of the section that the words suggest, or ""."""
    words = plain(text[:1000])
    if STORY.match(words):
        return "requirement"
    if SCENARIO.match(words) and words.lower().startswith("given"):
        return "criterion"
    return next((section for section, cue in CUES.items() if cue.search(words)), "")


@lru_cache(maxsize=16_384)
def is_statement(text: str) -> bool:
    """Whether there is a sentence after any label, unlike in "Database: PostgreSQL"."""
    said = re.split(r"[:：]", plain(text[:300]), maxsplit=1)[-1]
    return len(re.findall(r"[\u3040-\u9fff]{1,3}|\b[^\W\d_A-Z]+\b", said)) >= SHORTEST_STATEMENT


@lru_cache(maxsize=16_384)
def opens_criteria(text: str) -> bool:
    """Whether it is like "Acceptance: the door opens"."""
    return INLINE_CRITERIA.match(text) is not None


def names_a_person(name: str) -> bool:
    return bool(ROLE.search(name)) and not ABOUT_USERS.search(name) and len(name.split()) <= 12
