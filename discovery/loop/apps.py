from django.apps import AppConfig

LEDE = "Disco drafts each stage, and stops wherever a person has to decide."


class LoopConfig(AppConfig):
    name = "discovery.loop"

    def ready(self) -> None:
        from disco.base.agents.contracts import contracts
        from disco.base.agents.spending import extensions
        from disco.base.jobs.kinds import job_kinds
        from disco.base.records import watchers
        from disco.base.records.kinds import item_kinds
        from disco.base.signoff.kinds import signoff_kinds
        from discovery.inbox import sources
        from discovery.loop import driving, inbox, kinds, loading
        from discovery.loop.contracts import closing, lenses, reviews, settling, shaping, strategy
        from discovery.panels import Panel, panels

        item_kinds.register(kinds.BOUND, kinds.RISK_STOP, kinds.CHECKLIST)
        signoff_kinds.register(kinds.AT_A_BOUND, kinds.AT_A_RISK)
        contracts.register(*strategy.CONTRACTS, *shaping.CONTRACTS, *lenses.CONTRACTS)
        contracts.register(*reviews.CONTRACTS, *settling.CONTRACTS, *closing.CONTRACTS)
        job_kinds.register(driving.LEAD_JOB)
        panels.register(Panel("agents", "Agents", "Frame", "sparkles", LEDE))
        watchers.of_spaces.append(driving.wake)
        extensions.append(loading.signed_budget)
        sources.append(inbox.pauses)
