from django.apps import AppConfig


class DiscoveryConfig(AppConfig):
    name = "discovery"

    def ready(self) -> None:
        from disco.base.agents.contracts import contracts, layers
        from disco.base.records.kinds import item_kinds
        from disco.base.signoff.kinds import signoff_kinds
        from discovery.agents.intake.contract import INTAKE
        from discovery.agents.layers import LAYERS
        from discovery.agents.options import OPTIONS
        from discovery.gates.ladder import GATES
        from discovery.kinds import KINDS
        from discovery.panels import DISCOVERY_PANELS, panels

        item_kinds.register(*KINDS)
        signoff_kinds.register(*GATES)
        panels.register(*DISCOVERY_PANELS)
        layers.register(*LAYERS)
        contracts.register(INTAKE, OPTIONS)
