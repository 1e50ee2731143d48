from django.apps import AppConfig

from disco import hooks

LEDE = "Each requirement, from the intent that it serves to the test result that proves it."


class EvidenceConfig(AppConfig):
    name = "specs.evidence"

    def ready(self) -> None:
        from disco.accounts.roles import PRODUCT_AND_ENGINEERS
        from disco.items.kinds import Access
        from discovery.panels import Menu, Panel
        from specs.evidence.models import Results
        from specs.evidence.results import RESULTS_KIND
        from specs.kinds.parts import part
        from specs.sections import TESTS

        hooks.panels.register(Panel("rtm", "Traceability", Menu.MORE, "grid-3x3", LEDE))
        derived = ("rows", "uncounted")
        hooks.item_kinds.register(
            part(
                RESULTS_KIND,
                "Test results",
                "Test results",
                tab=TESTS,
                prefix="RES",
                model=Results,
                unsigned=derived,
                is_versioned=False,
                access=Access(
                    editors=PRODUCT_AND_ENGINEERS,
                    managed=derived,
                    # Whether a row passes says nothing of its content.
                    shown_when_withheld=derived,
                    is_record=True,
                ),
            )
        )
