"""What the loopback model answers about the invented company."""

import re

from tests.discovery.research.site import CASE, QUOTE


def source(sent, path):
    """The id under which the request shows this page."""
    return re.search(rf"id: (\S+)\nurl: http://[^/\s]+{path}\n", sent.text)[1]


def claim(text, *ids, **more):
    return {"text": text, "source_ids": list(ids), **more}


def target(title, confidence, ids, **more):
    return {
        **{"kind": "workflow_skill", "title": title, "confidence": confidence, "supporting_source_ids": ids},
        "rationale": "Every engineer takes support duty, and tracing a lost booking takes 40 minutes.",
        "existing_competition": "A runbook of 14 manual steps.",
        "differentiation_hypothesis": "Given a ticket, the engineer gets the likely cause in one step.",
        "expected_lift_signal": "high",
        **more,
    }


def findings(sent, **changes):
    home, docs, post = (source(sent, path) for path in ("/", "/docs", "/blog/rewind"))
    api = {
        "kind": "rest",
        "endpoint": "",
        "endpoint_family": "Booking API",
        "spec_url": "",
        "auth": ["API key"],
    }
    return {
        "summary": claim(
            "Slotwise sells booking software to independent gyms, and is opening it to agents.", home
        ),
        "core_themes": ["class booking", "waitlists"],
        "active_focus": ["an MCP server"],
        "domain_evidence": [claim("Its engineers trace lost bookings in a tool called Rewind.", post)],
        "apis": [{**api, "access_tier": "customer_only", "evidence_source_ids": [docs]}],
        **{
            name: [] for name in ("sdks", "examples", "webhooks", "notable_oss_authored", "patterns_observed")
        },
        **{name: [] for name in ("official_mcp", "community_mcps", "existing_skills")},
        "languages": ["Python"],
        "practices": claim("It writes about support, and publishes no code.", post),
        "ships_ai_features": True,
        "publishes_ai_research": False,
        "ai_source_ids": [home],
        "competition_assessment": claim("Nothing helps with a whole support case."),
        "people": [
            {
                "name": "Imke Varga",
                "role": "Head of engineering",
                "public_handles": [],
                "current_focus": "Support",
                "evidence_source_ids": [post],
            }
        ],
        "access_classification": [
            {"surface": "Rewind", "tier": "internal", "barriers": [], "evidence_source_ids": [post]},
            {
                "surface": "Booking API",
                "tier": "customer_only",
                "barriers": ["the Chain plan"],
                "evidence_source_ids": [docs],
            },
        ],
        "skip_reason": "",
        "would_change_verdict_if": "",
        "targets": [
            target("Write a Rewind plug-in", 0.78, [post]),
            target("Explain a lost booking", 0.85, [post, docs]),
        ],
        **changes,
    }


def inner_findings(sent):
    found, post = findings(sent), source(sent, "/blog/rewind")
    usage = {
        "surface": "Rewind",
        "level": "confirmed",
        "evidence_summary": "Used daily.",
        "evidence_source_ids": [post],
    }
    for each, shape, size, who in zip(
        found["targets"],
        ("AUTHOR", "USE"),
        ("small_team", "majority"),
        ("The platform team.", "Every engineer on support duty."),
        strict=True,
    ):
        each |= {
            "internal_usage_surface": "Rewind",
            "task_shape": shape,
            "size_class": size,
            "population": who,
        }
    return {**found, "internal_usage": [usage]}


def quoted(words, name, source_id, point="It shows how the company works."):
    return {"words": words, "name": name, "source_id": source_id, "point": point}


def report_1(sent):
    pricing, careers = source(sent, "/pricing"), source(sent, "/careers")
    return {
        "positioning": [
            claim("It sells to single studios at 49 euros a month, and keeps its API for chains.", pricing)
        ],
        "distribution": [
            claim("It is hiring two account executives.", careers, name="Direct sales", state="attempted"),
            claim("No partner or reseller is named.", name="Partners", state="missing"),
        ],
        "narrative": [
            claim("It promises full classes, and proves it with one customer.", source(sent, "/customers"))
        ],
        "quotes": [quoted(QUOTE, "Imke Varga", source(sent, "/blog/rewind"))],
        "cases": [
            quoted(CASE, "Kettle and Oak", source(sent, "/customers"), "It is the only result on the site.")
        ],
        "companies_named": [],
        "verdict_reason": claim("Anyone can buy it, and it names a single customer.", pricing),
        "verdict": "finding_fit",
    }


def design_report(sent):
    seen = re.findall(r"cap_\d+", sent.text)[:1]
    return {
        "ux_blockers": [
            claim("The home page has no way to start a trial.", *seen, severity="high", fix="Add one button.")
        ],
        "design_system_audit": [claim("One typeface and one blue throughout.", *seen, aspect="colour")],
        "ui_rewrite_plan": [
            claim(
                "Show the price under the headline.", source(sent, "/pricing"), where="Home", effort="hours"
            )
        ],
    }


def report_2(sent):
    post = re.search(r'"source_id": "(\w+)"', sent.text)[1]
    return {
        "distribution_relevance": [
            claim("Owners buy on a peer's word.", channel="Referrals", relevance="high")
        ],
        "expert_quotes": [
            quoted(QUOTE, "Imke Varga", post),
            quoted(
                "Distribution beats product",
                "Famous Investor",
                post,
                "Famous Investor would start with referrals.",
            ),
        ],
        "cases": [],
        "similar_companies": [claim("It grew through trainers who moved between gyms.", company="Benchmate")],
    }


def report_3(sent):
    return {
        "feasibility": claim("A team of 31 can serve one segment well. Its scarcest thing is proof."),
        "execution_risks": [
            claim("Two sales hires arrive before there is a story to sell.", severity="medium")
        ],
        "what_to_change": [claim("Stop selling to chains and single studios at once.")],
        "strategies": [claim("Win yoga studios in one city.")],
        "small_wins": [claim("Put the customer's result on the home page.")],
        "next_actions": [claim("Interview five owners who left the trial.")],
        "one_thing_this_week": claim("Ask the one named customer for three introductions."),
    }


def script(claude):
    claude.script("ProduceFindings", findings)
    claude.script("ConsumeFindings", inner_findings)
    claude.script("Report1", report_1)
    claude.script("DesignReport", design_report)
    claude.script("Report2", report_2)
    claude.script("Report3", report_3)
