"""A full feature: a PRD with every kind of item, signed through G2, and its first specs."""

from disco.demo.builder import FeatureBuilder
from disco.demo.class_waitlist import discovery, specs
from disco.demo.clock import days_ago
from disco.demo.document import DemoDocument
from disco.demo.team import Team
from discovery.gates import names


def add_class_waitlist(team: Team) -> None:
    with days_ago(52):
        feature, prd = _write(team)
    with days_ago(47):
        specs.second_spec(feature)
    with days_ago(45):
        _sign(feature)
    with days_ago(38):
        specs.behaviour(feature)
        specs.design(feature)
    with days_ago(33):
        specs.reviews(feature)
    specs.build(feature)
    with days_ago(11):
        discovery.slip(feature)
    with days_ago(4):
        discovery.staff_trial(feature)
    with days_ago(1):
        discovery.summary(feature)
        _discuss(feature, prd)


def _write(team: Team) -> tuple[FeatureBuilder, DemoDocument]:
    feature = FeatureBuilder.start(
        team, "Class waitlist", headline="A freed seat finds the next member", size="full"
    )
    prd = DemoDocument(feature, specs.FILES / "prd.md")
    # Tracking changes a passage, so all of it comes before the first signature.
    discovery.framing(feature, prd)
    discovery.shape(feature, prd)
    discovery.experience(prd)
    discovery.risks(feature, prd)
    discovery.flow(feature, prd)
    discovery.notifications(feature, prd)
    discovery.findings(feature)
    discovery.coverage(feature)
    discovery.brief(feature, prd)
    specs.backlog(feature)
    specs.first_spec(feature, prd)
    discovery.later_release(feature, prd)
    return feature, prd


def _sign(feature: FeatureBuilder) -> None:
    team = feature.team
    gates = (names.VISION, names.SCOPE, names.BRIEF)
    feature.approve(
        feature.ask(*gates, sponsor=team.sponsor, product=team.product, engineer=team.engineer),
        product="An offer by text is the only candidate that honours all three principles. "
        "The trial bore out its riskiest assumption.",
        sponsor="Studios already pay for these seats, and members want them. Keep the first version small.",
        engineer="One module beside the roster and one timer. Both serious findings are dealt with.",
    )


def _discuss(feature: FeatureBuilder, prd: DemoDocument) -> None:
    team = feature.team
    asked = prd.comment("about one seat in five", team.engineer, "Is that counted, or a guess?")
    feature.reply(asked.item.ref, team.product, "Counted, from two weeks of paper lists.")
    prd.suggest("hold an offer for 30 minutes", team.qa, "hold an offer for 15 minutes")
