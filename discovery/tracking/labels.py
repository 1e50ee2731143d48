"""What teams call an item's fields, in a table's header or before a colon."""

import re
from functools import lru_cache

from discovery.tracking.wording import normal

KEY_COLUMN = r"(?:\w+ )?(?:id|key|ref|no|nr|num|number)|identifier|编号|"
CRITERIA = (
    "(?:key )?acceptance(?: criteria| criterion| tests?| scenarios?| checks?)?|acs?|done when|fit criterion|"
    "success criteria|definition of done|conditions of satisfaction|验收标准|akzeptanzkriteri(?:en|um)|"
    "critères? d['’]?acceptation|criterios? de aceptación|critérios? de aceitação"
)
TEXT = "description|statement|details?|summary|text|beschreibung|descripción|描述|説明"
PRIORITY = (
    r"priority(?: level)?|prio|pri|importance|(?:\w+ )?moscow(?: \w+)?|must ?/ ?should(?: ?/ ?\w+)*|"
    "priorität|prioridade?|priorit[éà]|prioriteit|优先级|優先度"
)
RELEASE = "(?:target )?release|milestone|phase|version"
METRIC = r"(?:\w+ )?(?:metrics?|measure|kpis?|indicator)(?: name)?|key results?"
IF_WRONG = "(?:impact |risk )?if (?:false|wrong|invalid)|kill condition|we are wrong if"
DATE = r"(?:\w+ )?dates?|due|deadline|when|by|eta|target|timeline|timing|needed by|due by"

# By kind. Where a header has several labels for one field, the first column wins.
FIELDS = {
    "requirement": {
        "title": r"title|name|\w+ name|feature|capability|function",
        "text": rf"(?:\w+ ){{0,2}}requirements?(?: text| statement| description)?|n?fr|"
        rf"(?:user )?story|{TEXT}|"
        "anforderung|requisito|exigence|要件|需求",
        "priority": PRIORITY,
        "category": "category|area|epic|module|quality|attribute|aspect|theme",
        "release": RELEASE,
        "notes": "notes?|comments?|remarks?|rationale",
    },
    "criterion": {"text": f"{CRITERIA}|criteri(?:a|on)|{TEXT}"},
    "rule": {"text": f"(?:business )?rule|{TEXT}"},
    "edge_case": {"text": "(?:edge )?case|scenario|situation"},
    "scope": {"text": f"constraint|item|feature|non goal|(?:in|out of) scope|{TEXT}"},
    "intent": {
        "title": r"(?:\w+ )?(?:goal|objective)|outcome|title|name",
        "text": TEXT,
        "priority": PRIORITY,
    },
    "metric": {
        "title": f"{METRIC}|name",
        "text": f"definition|{TEXT}",
        "baseline": r"baseline(?: \w+)?|current(?: \w+)?|today|now|before",
        "target": r"(?:\w+ ){0,2}target(?! date)(?: .*)?|threshold|after",
        "timeframe": "time ?frame|timeline|window|by(?: when)?|when|deadline|due|target date",
        "measured_by": r"(?:data )?source|measured (?:by|with)|measurement(?: \w+)?|method|"
        r"how(?: \w+){0,2} measured?",
    },
    "persona": {
        "title": "persona|user(?: type| class| group)?|actor|segment|audience|name",
        "text": f"profile|who|{TEXT}",
        "motivation": r"(?:\w+ )?(?:goals?|needs?|motivations?|wants)|jobs? to be done",
        "behaviour": "behaviou?rs?|habits",
        "pain_points": r"(?:\w+ )?(?:pain(?: points?)?|pains|frustrations?|challenges)",
    },
    "candidate": {
        "title": "option|alternative|name|approach",
        "text": TEXT,
        "rationale": "why not|(?:why )?rejected(?: because)?|reason|rationale",
        "riskiest_assumption": "riskiest assumption",
    },
    "assumption": {
        "text": f"assumption|hypothesis|{TEXT}",
        "kill_condition": IF_WRONG,
        "validation_activity": "validation(?: plan| method)?|validated? by|test|we find out by|mitigations?|"
        "how .*(?:validate|test|find out).*",
    },
    "risk": {
        "text": f"risks?(?: description)?|{TEXT}",
        "mitigation": r"(?:\w+ )?mitigations?(?: .*)?|response|countermeasures?",
        "likelihood": "likelihood|probability|prob",
        "impact": "impact|severity",
    },
    "milestone": {
        "title": f"{RELEASE}|stage|name|event",
        "text": f"deliverables?|scope|{TEXT}",
        "date": DATE,
    },
    "question": {
        "title": "q|(?:open )?questions?|issue",
        "text": f"context|notes?|{TEXT}",
        "answer": r"a|answer|answered|resolved|resolution|decision|outcome|answer ?/ ?\w+",
        "leaning": "leaning|proposal|recommendation|proposed answer",
        "due": DATE,
        "status": "status",
    },
    "decision": {
        "title": "decision|title|topic",
        "text": f"choice|{TEXT}",
        "context": "context|background",
        "options": "(?:options|alternatives)(?: considered)?",
        "rationale": "rationale|reason|why",
        "consequences": "consequences|implications|trade ?offs",
        "deciders": "deciders?|decided by",
        "status": "status",
        "date": "date",
    },
    "term": {"title": "term|acronym|abbreviation", "text": f"definition|meaning|{TEXT}"},
}
# Labels that describe the item before them. Any other "Word:" may just be how a statement begins.
DETAIL = re.compile(
    f"{CRITERIA}|{PRIORITY}|{IF_WRONG}|id|title|description|statement|requirement|(?:user )?story|category|"
    "type|release|status|notes?|rationale|source|owner|actors?|trigger|(?:pre|post) ?conditions?|"
    "(?:expected )?outcome|covers|(?:business )?goals?|depends on|dependencies|kpi|metric|baseline|target|"
    "timeframe|measured by|measurement|mitigations?(?: strateg(?:y|ies)| plan)?|likelihood|probability|"
    "severity|impact|validation|validated? by|verification|a|answer|resolution|decision|leaning|context|"
    "consequences|date|due|needs|motivations?|pain points?|frustrations|behaviou?rs?|role|why not|pros|cons|"
    "effort|estimate|(?:story )?points|complexity|contingency|(?:main|basic|alternat\\w+) flows?"
)


@lru_cache(maxsize=4096)
def field_named(kind: str, label: str) -> str:
    words = normal(label)
    return next((name for name, names in FIELDS.get(kind, {}).items() if re.fullmatch(names, words)), "")


@lru_cache(maxsize=4096)
def is_named(names: str, label: str) -> bool:
    return re.fullmatch(names, normal(label)) is not None


def names_a_column(label: str) -> bool:
    return any(field_named(kind, label) for kind in FIELDS)


def is_detail(label: str) -> bool:
    return is_named(DETAIL.pattern, label)
