from django.apps import AppConfig


class AuditConfig(AppConfig):
    name = "audit"

    def ready(self) -> None:
        from audit.kinds import KINDS
        from disco.base.records.kinds import item_kinds

        item_kinds.register(*KINDS)
