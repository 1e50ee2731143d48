from django.apps import AppConfig


class SpecsConfig(AppConfig):
    name = "specs"

    def ready(self) -> None:
        from disco.base.records.kinds import item_kinds
        from disco.base.signoff.kinds import signoff_kinds
        from discovery.panels import Panel, panels
        from specs.kinds import KINDS
        from specs.reviews.ladder import REVIEWS

        item_kinds.register(*KINDS)
        signoff_kinds.register(*REVIEWS)
        panels.register(
            Panel("specs", "Specs", "Deliver", "file-text", "What a developer or a coding agent builds from.")
        )
