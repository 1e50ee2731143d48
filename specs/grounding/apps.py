from django.apps import AppConfig


class GroundingConfig(AppConfig):
    name = "specs.grounding"

    def ready(self) -> None:
        from disco.base.jobs.kinds import job_kinds
        from disco.base.records.kinds import item_kinds
        from specs.grounding.jobs import FROM_GIT, FROM_ZIP
        from specs.grounding.kinds import PIN

        item_kinds.register(PIN)
        job_kinds.register(FROM_ZIP, FROM_GIT)
