from django.apps import AppConfig

from disco import hooks

LEDE = "Each is one file that you can send on, made from the feature as it stands."


class ExportersConfig(AppConfig):
    name = "disco.exporters"
    # The label that the tables and migrations were released under.
    label = "exchange"

    def ready(self) -> None:
        from disco.exporters import cache, tasks
        from discovery.panels import Panel

        hooks.job_kinds.register(tasks.FILE_JOB, tasks.PDF_JOB, tasks.STUDY_JOB)
        hooks.periodic_tasks.register(cache.delete_expired_downloads)
        hooks.panels.register(Panel("documents", "Downloads", icon="download", lede=LEDE))
        hooks.space_changed.register(tasks.refresh_exports)
