from django.apps import AppConfig


class ResearchConfig(AppConfig):
    name = "discovery.research"

    def ready(self) -> None:
        from disco.base.agents.contracts import contracts
        from disco.base.jobs.kinds import job_kinds
        from disco.base.records import watchers
        from discovery.research import agenda
        from discovery.research.agents.steps import CONTRACTS
        from discovery.research.crawl.job import CRAWL_JOB

        contracts.register(*CONTRACTS)
        job_kinds.register(CRAWL_JOB)
        watchers.of_spaces.append(agenda.advance)
