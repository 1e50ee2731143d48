"""The kinds of item that are checked before the brief is signed, and handed on after it."""

from disco.accounts.roles import PRODUCT_AND_ENGINEERS
from disco.items.kinds import Access, Display, Editor, ItemKind, Prompt, Tree, always
from disco.items.models import Space
from disco.items.state import AFTER, SERVES
from discovery.kinds.framing import GUIDANCE, POINTING, serving_the_root
from discovery.kinds.milestones import MILESTONE
from discovery.models import (
    Backlog,
    Brief,
    CoverageModule,
    Finding,
    Principle,
    Review,
    Risk,
    Service,
)

OVERRIDE = ("override", "override_basis")

KINDS = (
    ItemKind(
        name="journey_step",
        label="Journey step",
        plural="Journey",
        prefix="STEP",
        page="journey",
        title=Prompt("Step", "Joins the waitlist of a full class", required=True),
        text=Prompt("What happens", "The Regular sees that the class is full and asks for a place in line."),
        links={SERVES: ("intent",)},
        editor=Editor(prefill=serving_the_root),
        display=Display(about="What a persona goes through, step by step."),
    ),
    ItemKind(
        name="screen",
        label="Screen",
        plural="Screens",
        prefix="SCR",
        page="journey",
        title=Prompt("Name", "Class card", required=True),
        text=Prompt("What it shows", "One class and the one action that fits. Paste a design link or image."),
        links={SERVES: ("intent", "journey_step")},
        editor=Editor(prefill=serving_the_root),
        display=Display(about="What people see at each step."),
    ),
    ItemKind(
        name="service",
        label="Service",
        plural="Services",
        prefix="SVC",
        page="journey",
        model=Service,
        title=Prompt("Name", "Text gateway", required=True),
        text=Prompt("What it does", "Sends each offer as a text message."),
        links={SERVES: ("intent", "journey_step", "screen")},
        access=Access(editors=PRODUCT_AND_ENGINEERS),
        editor=Editor(prefill=serving_the_root),
        display=Display(about="What works behind the screens."),
    ),
    ItemKind(
        name="risk",
        label="Risk",
        plural="Risks",
        prefix="RISK",
        page="risks",
        model=Risk,
        text=Prompt(
            "What could go wrong", "An offer is held for someone who never got the text.", required=True
        ),
        unsigned=("owner",),
        access=Access(editors=PRODUCT_AND_ENGINEERS),
        display=Display(
            about="What could go wrong, how likely and how bad it is, and what you will do about it."
        ),
    ),
    MILESTONE,
    ItemKind(
        name="review",
        label="Review",
        plural="Reviews",
        prefix="REV",
        page="checks",
        model=Review,
        text=Prompt("What was checked, and the outcome"),
        hidden_links=POINTING,
        tree=Tree(is_fixed=always),
        access=Access(editors=PRODUCT_AND_ENGINEERS, managed=("lens",), shown_when_withheld=("lens",)),
        editor=Editor(guidance=GUIDANCE),
        display=Display(headed_by="lens", row_template="discovery/rows/check.html"),
    ),
    ItemKind(
        name="finding",
        is_versioned=False,
        label="Finding",
        plural="Findings",
        prefix="FIND",
        page="checks",
        model=Finding,
        text=Prompt("Finding", "An offer link could be forwarded to someone else.", required=True),
        tree=Tree(parents=("review",), needs_parent=True),
        access=Access(editors=PRODUCT_AND_ENGINEERS),
    ),
    ItemKind(
        name="coverage",
        label="Check",
        plural="Checks",
        prefix="COV",
        page="checks",
        model=CoverageModule,
        text=Prompt("Your answer, which puts your name to this check"),
        tree=Tree(is_fixed=always),
        access=Access(managed=("module",), shown_when_withheld=("module",), attested=True),
        editor=Editor(guidance=GUIDANCE),
        display=Display(headed_by="module", row_template="discovery/rows/check.html"),
    ),
    ItemKind(
        name="brief",
        label="Decision brief",
        plural="Decision brief",
        prefix="BRIEF",
        page="checks",
        model=Brief,
        text=Prompt(
            "What we will build, for whom, and why",
            "A waitlist that offers each freed seat to the next Regular by text, to fill evening classes.",
        ),
        hidden_links=POINTING,
        unsigned=OVERRIDE,
        tree=Tree(is_fixed=always),
        access=Access(managed=OVERRIDE),
        editor=Editor(hidden=("override_basis",)),
    ),
    ItemKind(
        name="summary",
        is_versioned=False,
        label="Summary",
        plural="Summary",
        prefix="SUM",
        page="",
        text=Prompt(
            "Summary",
            "Full evening classes run with empty seats. A waitlist will offer each to the next Regular.",
            required=True,
        ),
        display=Display(about="A few sentences that head the dashboard and the BRD."),
    ),
    ItemKind(
        name="backlog",
        label="Backlog entry",
        plural="Backlog",
        prefix="BL",
        page="backlog",
        model=Backlog,
        title=Prompt("Name", "Join a waitlist and receive an offer", required=True),
        text=Prompt("What it delivers", "The Regular joins the line and is offered the next freed seat."),
        links={SERVES: ("intent", "journey_step", "screen", "service"), AFTER: ("backlog",)},
        unsigned=("priority",),
        editor=Editor(prefill=serving_the_root),
        display=Display(
            about="Pieces that can ship on their own, in the order to build them. Each becomes a spec.",
            row_template="discovery/rows/backlog.html",
        ),
    ),
)


CONTEXT_KINDS = (
    ItemKind(
        name="context",
        label="Context note",
        plural="Product context",
        prefix="CTX",
        page="",
        space=Space.Kind.CONTEXT,
        title=Prompt("Heading", "What the product is", required=True),
        text=Prompt("Note", "Class booking for independent fitness studios. Members book on the web."),
        display=Display(
            about="What the product is, whom it serves and what it runs on. Every feature starts from this."
        ),
    ),
    ItemKind(
        name="principle",
        label="Principle",
        plural="Principles",
        prefix="PRIN",
        page="",
        model=Principle,
        space=Space.Kind.CONTEXT,
        title=Prompt("Principle", "No surprise charges", required=True),
        text=Prompt("What it means", "A credit is spent only by the member’s own action."),
        display=Display(about="Rules that no feature may break without a recorded decision."),
    ),
    ItemKind(
        name="inventory",
        label="Existing feature",
        plural="Inventory",
        prefix="INV",
        page="",
        space=Space.Kind.CONTEXT,
        title=Prompt("Name", "Booking confirmations", required=True),
        text=Prompt("What it does", "Sends a text message when a seat is booked."),
        display=Display(about="What the product does today, so that nobody discovers it twice."),
    ),
)
