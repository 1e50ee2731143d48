from django.apps import AppConfig


class RecordsConfig(AppConfig):
    name = "disco.base.records"

    def ready(self) -> None:
        from disco.base.records.kinds import item_kinds
        from disco.base.records.sources import SOURCE

        item_kinds.register(SOURCE)
