from django.apps import AppConfig


class AuditConfig(AppConfig):
    name = "audit"

    def ready(self) -> None:
        from audit.kinds import KINDS
        from audit.views.prompt import ask_after_edit
        from disco.base.records.kinds import item_kinds
        from disco.base.records.views.extensions import drawer_sections, edit_watchers
        from discovery.panels import Panel, panels

        item_kinds.register(*KINDS)
        edit_watchers.append(ask_after_edit)
        drawer_sections.append("audit/drawer.html")
        lede = "What engineers had to correct, and what the team learned from it."
        panels.register(Panel("audit", "Audit", "Deliver", "clipboard-check", lede))
