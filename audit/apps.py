from django.apps import AppConfig

from disco import hooks


class AuditConfig(AppConfig):
    name = "audit"

    def ready(self) -> None:
        from audit.agents.reviewer import LAYERS, REVIEW
        from audit.kinds import KINDS
        from audit.lessons import lessons_awaiting
        from audit.views import ask_after_edit
        from discovery.panels import Menu, Panel

        hooks.item_kinds.register(*KINDS)
        hooks.contracts.register(REVIEW)
        hooks.prompt_layers.register(*LAYERS)
        hooks.waiting_in_items.register(lessons_awaiting)
        hooks.edit_saved.register(ask_after_edit)
        hooks.drawer_sections.register("audit/drawer.html")
        lede = "What engineers had to correct, and what the team learned from it."
        hooks.panels.register(Panel("audit", "Audit", Menu.MORE, "clipboard-check", lede))
