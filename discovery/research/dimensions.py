"""A discovery output's dimensions as lines to read, each with its sources."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from discovery.research.output.document import Discovery, Part
from discovery.research.vocabulary import in_words

TIERS = {
    "open": "Open to anyone",
    "customer_only": "Customers only",
    "partner_only": "Partners only",
    "internal": "Internal",
    "dead": "No longer works",
}
LEVELS = {
    "confirmed": "Confirmed use",
    "inferred": "Inferred use",
    "weak": "Weak sign of use",
    "none": "No sign of use",
}


@dataclass(frozen=True)
class Line:
    label: str
    text: str
    source_ids: Sequence[str] = ()
    # What the file said besides.
    extras: str = ""


def dimensions_of(document: Discovery) -> dict[str, list[Line]]:
    found = {
        "What it does": _domain(document),
        "What outsiders can call": _surface(document),
        "What its own people use": (
            _line(LEVELS[usage.level], usage, usage.surface, usage.evidence_summary, joined=": ")
            for usage in document.internal_usage
        ),
        "Agents and AI": _agentic(document),
        "How it builds": _practices(document),
        "People": (
            _line(person.name, person, person.role, person.current_focus, _plain(person.public_handles))
            for person in document.people_signal
        ),
        "Also in the file": (Line("", extras_of(part)) for part in (document, document.company)),
    }
    sections = {title: [line for line in lines if line.text or line.extras] for title, lines in found.items()}
    return {title: lines for title, lines in sections.items() if lines}


def access_tiers(document: Discovery) -> list[Line]:
    return [
        _line(label, access, access.surface, "; ".join(access.barriers), joined=": ")
        for tier, label in TIERS.items()
        for access in document.access_classification
        if access.tier == tier
    ]


def extras_of(part: Part) -> str:
    extras = {name: _plain(value) for name, value in (part.model_extra or {}).items()}
    return " · ".join(
        text if name == "notes" else f"{in_words(name)}: {text}" for name, text in extras.items() if text
    )


def _domain(document: Discovery) -> Iterator[Line]:
    if signal := document.domain_signal:
        yield Line("Themes", ", ".join(signal.core_themes), signal.evidence_source_ids)
        yield Line("Working on", ", ".join(signal.active_focus), signal.evidence_source_ids)
        for each in signal.domain_evidence:
            yield Line(
                "Finding", each.claim or "", [each.source_id] if each.source_id else [], extras_of(each)
            )
        yield Line("", extras_of(signal))


def _surface(document: Discovery) -> Iterator[Line]:
    if not (surface := document.product_surface):
        return
    for api in surface.apis:
        auth, spec = (
            f"access by {_plain(api.auth)}" * bool(api.auth),
            api.spec_url and f"specified at {api.spec_url}",
        )
        yield _line(
            "API",
            api,
            api.endpoint or api.endpoint_family,
            api.kind,
            TIERS.get(api.access_tier or ""),
            auth,
            spec,
        )
    for sdk in surface.sdks:
        upkeep = {True: "maintained", False: "not maintained", None: ""}[sdk.maintained]
        yield _line(
            "SDK",
            sdk,
            sdk.package,
            sdk.language,
            sdk.last_release and f"last release {sdk.last_release}",
            upkeep,
        )
    yield from (
        _line("Example", example, in_words(example.kind or ""), example.url) for example in surface.examples
    )
    if hooks := surface.webhooks:
        yield _line("Webhooks", hooks, "Available" if hooks.available else "None found", hooks.doc_url)
    yield Line("", extras_of(surface))


def _agentic(document: Discovery) -> Iterator[Line]:
    if not (landscape := document.agentic_landscape):
        return
    posture = landscape.company_ai_posture
    yield Line(
        "Competition", landscape.competition_assessment or "", posture.evidence_source_ids if posture else ()
    )
    if mcp := landscape.official_mcp:
        yield _line("Official MCP server", mcp, mcp.url, mcp.scope, _plain(mcp.auth))
    for other in landscape.community_mcps:
        yield _line(
            "Community MCP server",
            other,
            other.repo,
            f"{other.stars} stars" if other.stars else "",
            other.last_commit,
        )
    yield from (
        _line("Existing skill", skill, skill.name, skill.registry, skill.url)
        for skill in landscape.existing_skills
    )
    if posture:
        ships = {True: "Ships AI features", False: "No AI features found", None: ""}[
            posture.ships_ai_features
        ]
        yield _line(
            "Use of AI", posture, ships, "publishes AI research" * bool(posture.publishes_ai_research)
        )
    yield Line("", extras_of(landscape))


def _practices(document: Discovery) -> Iterator[Line]:
    if practices := document.engineering_practices:
        yield _line("In short", practices, _plain(practices.notes))
        yield Line("Languages", ", ".join(practices.languages), practices.evidence_source_ids)
        yield Line("Patterns", ", ".join(practices.patterns_observed), practices.evidence_source_ids)
        for project in practices.notable_oss_authored:
            owner = project.now_owned_by and f"now owned by {project.now_owned_by}"
            yield _line("Open source", project, project.name, project.domain, owner)


def _line(label: str, part: Any, *facts: str | None, joined: str = " · ") -> Line:
    return Line(label, joined.join(filter(None, facts)), part.evidence_source_ids, extras_of(part))


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {text}" for name, inner in value.items() if (text := _plain(inner)))
    if isinstance(value, list):
        return ", ".join(filter(None, map(_plain, value)))
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)
