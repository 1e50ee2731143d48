from django.apps import AppConfig


class AgentsConfig(AppConfig):
    name = "disco.base.agents"

    def ready(self) -> None:
        from disco.base.agents.running import RUN_JOB
        from disco.base.jobs.kinds import job_kinds

        job_kinds.register(RUN_JOB)
