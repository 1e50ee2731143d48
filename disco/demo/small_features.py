"""The demo's features that are not being built, each left at another point of the flow."""

from pathlib import Path

from disco.demo.builder import ROOT, FeatureBuilder, days_from_now
from disco.demo.clock import days_ago
from disco.demo.document import DemoDocument
from disco.demo.team import Team
from disco.sharing.access import set_access
from discovery.features import set_parked
from discovery.gates import names

DOCUMENTS = Path(__file__).with_name("documents")
# Where the documents say what the vision's sign-off asks.
OPENING = {"vision": "Summary", "why": "Problem", "who": "Who it is for"}
LIMITS = {"decided": "We have already decided", "boundary": "The first version"}


def start(team: Team, name: str, headline: str) -> tuple[FeatureBuilder, DemoDocument]:
    feature = FeatureBuilder.start(team, name, headline=headline)
    return feature, DemoDocument(feature, DOCUMENTS / f"{feature.space.slug}.md")


def add_substitutes(team: Team) -> None:
    """Adds a feature at Shape: G1.5 is half signed, one item is stale, and a suggestion and an offer wait."""
    with days_ago(18):
        feature, document = start(team, "Substitute instructors", "A sick day no longer cancels a class")
        feature.edit("FEAT-1", target_date=days_from_now(108))
        _frame(feature, document)
    with days_ago(2):
        _shape(document)
        _ask_for_scope(feature)


def _ask_for_scope(feature: FeatureBuilder) -> None:
    team = feature.team
    feature.approve(
        feature.ask(names.SCOPE, sponsor=team.sponsor),
        product="Asking the studio’s own instructors covers most cases, and needs no contracts.",
    )
    # MET-1 relies on ASM-1, so this correction makes it stale.
    feature.edit(
        "ASM-1", by=team.engineer, text="Most instructors drop out at least three hours before class."
    )
    feature.suggest(
        "PER-1",
        team.qa,
        behaviour="Teaches at three studios, and cannot look at a phone for up to 90 minutes at a time.",
    )


def _frame(feature: FeatureBuilder, document: DemoDocument) -> None:
    document.track(
        "persona",
        "The Freelancer",
        motivation="Pick up extra classes close to home.",
        behaviour="Teaches at three studios, and answers messages at once.",
        aliases="instructor",
        assumed="Pieced together from what owners told us. No instructor has been interviewed yet.",
    )
    document.answer(**OPENING, **LIMITS, open="Still open")
    feature.approve(feature.ask(names.VISION), sponsor="Cancelled classes are the owners’ loudest complaint.")
    document.track(
        "assumption",
        "Most instructors drop out",
        kill_condition="The median notice is under two hours.",
        validation_activity="Comparing cancellation times with start times for last quarter.",
        validation="validating",
        owner=feature.team.engineer.user_id,
    )
    document.track("metric", "Classes lost", links={"serves": [ROOT], "cites": ["ASM-1"]})


def _shape(document: DemoDocument) -> None:
    document.track(
        "option",
        "Ask the studio’s own",
        rationale="It does what owners do now, only faster.",
        altitude="workflow",
        mechanic="assisted",
        reversibility="reversible",
        status="chosen",
    )
    document.track(
        "option",
        "A cover marketplace",
        riskiest_assumption="Owners will let a stranger teach their members.",
        altitude="product",
        mechanic="self_service",
        reversibility="costly_to_reverse",
        status="set_aside",
    )
    document.track("in_scope", "An instructor asks", "The owner approves")
    document.track("out_of_scope", "Instructors from other", "Pay, invoices")


@days_ago(12)
def add_cancellation_fees(team: Team) -> None:
    """Adds a feature that has waited too long for the Sponsor at G0, with one sensitive item."""
    feature, document = start(team, "No-show fees", "A booked seat is used or given back")
    feature.edit("FEAT-1", target_date=days_from_now(120))
    document.track(
        "persona",
        "The Owner",
        pain_tolerance="Low where money is concerned: compares booking tools at each renewal.",
    )
    document.answer(**OPENING, **LIMITS, open="We have yet to")
    feature.add(
        "risk",
        text="Harbour Yoga and Northside Spin, together 9% of revenue, may not renew without this.",
        mitigation="Sofia shows both owners the signed scope before their renewal calls.",
        likelihood="medium",
        impact="high",
        owner=team.sponsor.user_id,
        classification="sensitive",
    )
    feature.add(
        "question",
        by=team.qa,
        title="What if the desk forgets to check someone in?",
        text="A missed check-in looks exactly like a no-show, and would now cost the member money.",
        discipline="product",
        owner=team.product.user_id,
    )
    feature.comment(ROOT, team.engineer, "We keep no card on file for members on invoice, about one in six.")
    feature.ask(names.VISION, sponsor=team.sponsor)


@days_ago(3)
def add_gift_cards(team: Team) -> None:
    """Adds a fresh idea, whose thin intake answers Disco challenges."""
    _, document = start(team, "Gift cards", "Give someone a pack of classes")
    document.answer(**OPENING, decided="Already decided")
    document.comment("All our users", team.engineer, "The buyer may have no account. Is that who we mean?")


def add_peak_pricing(team: Team) -> None:
    """Adds a feature that the Sponsor redirected at G0."""
    with days_ago(9):
        feature, document = start(team, "Peak pricing", "Fill the quiet hours")
        document.answer(**OPENING, **LIMITS, open="Still open")
        request = feature.ask(names.VISION, sponsor=team.sponsor)
    with days_ago(5):
        direction = "Do not charge our regulars more. Make midday classes cheaper instead, and show me that."
        feature.redirect(request, direction, obsolete=ROOT)


def add_referrals(team: Team) -> None:
    """Adds a private feature that passed G0 and was then parked."""
    with days_ago(80):
        feature, document = start(team, "Refer a friend", "Members bring the next members")
        document.answer(**OPENING, **LIMITS, open="Still open")
        feature.approve(
            feature.ask(names.VISION), sponsor="Cheap growth, if owners will fund it. Ask them first."
        )
        document.track("assumption", "Owners will give away")
        named = [actor.user.pk for actor in (team.product, team.engineer, team.sponsor) if actor.user]
        set_access(team.product, feature.space, is_private=True, named=named)
    with days_ago(55):
        feature.comment(
            ROOT,
            team.product,
            "Parking this. The classes that friends want are the full ones, so the waitlist comes first.",
        )
        set_parked(team.product, feature.space, feature.item(ROOT).pk, parked=True)
