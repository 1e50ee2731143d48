from django.apps import AppConfig

from disco import hooks

LEDE = "What changed, when it ships and who is needed, in about ten lines."


class UpdatesConfig(AppConfig):
    name = "disco.reporting.updates"

    def ready(self) -> None:
        from disco.reporting.updates import reading, receivers, weekly
        from discovery.panels import Menu, Panel

        hooks.panels.register(Panel("updates", "Updates", Menu.MORE, "bell", LEDE))
        hooks.read_updates.register(reading.for_notices)
        hooks.items_saved.register(receivers.on_items_saved)
        hooks.job_kinds.register(weekly.WEEKLY_JOB)
        hooks.periodic_tasks.register(weekly.enqueue_due_updates)
