from disco.base.accounts.roles import BUILDERS, PRODUCT_AND_ENGINEERS
from disco.base.records.graph import Graph, Node
from disco.base.records.keys import scope_of
from disco.base.records.kinds import ItemKind, Prefill, Prompt
from disco.base.records.state import State, Values
from disco.base.records.vocabulary import COVERS, SERVES
from specs.models import Criterion, Requirement, Spec, TestRow


def _spec_page(ref: str) -> str:
    return f"specs/{scope_of(ref)}"


def _requirement_prefix(values: Values, spec: State | None) -> str:
    return "NFR" if values["type"] == Requirement.Type.QUALITY else "FR"


def _covering(graph: Graph, origin: Node | None) -> Prefill:
    return Prefill(links={COVERS: [origin.id]} if origin else {})


KINDS = (
    ItemKind(
        name="spec",
        label="Spec",
        plural="Specs",
        prefix="SPEC",
        digits=3,
        page=_spec_page,
        model=Spec,
        title=Prompt("Title", "Join a waitlist and receive an offer", required=True),
        text=Prompt(
            "Overview", "The Regular joins the waitlist of a full class and is offered a freed seat."
        ),
        about="One spec for each piece that can ship on its own. Start one from a backlog entry.",
        editors=PRODUCT_AND_ENGINEERS,
        links={SERVES: ("backlog", "intent")},
        unsigned=("priority",),
    ),
    ItemKind(
        name="requirement",
        label="Requirement",
        plural="Requirements",
        prefix=_requirement_prefix,
        page=_spec_page,
        model=Requirement,
        title=Prompt("Short name"),
        text=Prompt(
            "Requirement", "When a seat is freed, the system must offer it to the first in line.", True
        ),
        about="What the system must do, one testable statement each.",
        editors=PRODUCT_AND_ENGINEERS,
        parents=("spec",),
        needs_parent=True,
        scoped=True,
        links={SERVES: ("intent",)},
        unsigned=("priority", "release"),
        placing=("type",),
        grouped_by="type",
        shows_incoming=(COVERS,),
        row_template="specs/rows/requirement.html",
    ),
    ItemKind(
        name="rule",
        label="Business rule",
        plural="Business rules",
        prefix="BR",
        page=_spec_page,
        text=Prompt("Rule", "The Regular keeps a place in line when an offer cannot be sent.", required=True),
        about="What the business insists on, however the system is built.",
        editors=PRODUCT_AND_ENGINEERS,
        parents=("spec",),
        needs_parent=True,
        scoped=True,
    ),
    ItemKind(
        name="criterion",
        label="Acceptance criterion",
        plural="Acceptance criteria",
        prefix="AC",
        page=_spec_page,
        model=Criterion,
        text=Prompt(
            "Behaviour", "Given a full class, when the Regular joins, then they are last in line.", True
        ),
        about="How anyone can tell that a requirement is met.",
        editors=BUILDERS,
        parents=("spec",),
        needs_parent=True,
        scoped=True,
        links={COVERS: ("requirement",)},
        shows_incoming=(COVERS,),
        row_template="specs/rows/criterion.html",
        prefill=_covering,
    ),
    ItemKind(
        name="test_row",
        label="Test row",
        plural="Test rows",
        prefix="TB",
        page=_spec_page,
        model=TestRow,
        text=Prompt("What it tests", "Joining order", required=True),
        about="Which test proves each criterion, and in which file.",
        editors=BUILDERS,
        parents=("spec",),
        needs_parent=True,
        scoped=True,
        links={COVERS: ("criterion", "requirement")},
        prefill=_covering,
    ),
)
