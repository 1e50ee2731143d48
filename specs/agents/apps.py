from django.apps import AppConfig


class SpecAgentsConfig(AppConfig):
    name = "specs.agents"
    label = "spec_agents"

    def ready(self) -> None:
        from disco.base.agents.contracts import contracts, layers, reservations
        from specs.agents.analysing import ANALYSIS
        from specs.agents.drafting import DRAFT
        from specs.agents.grounding import GROUNDING
        from specs.agents.layers import CODE_GRAPH
        from specs.agents.planning import PLANNING
        from specs.agents.remits import reserved_for_barry
        from specs.agents.testing import TESTING

        contracts.register(DRAFT, ANALYSIS, GROUNDING, TESTING, PLANNING)
        layers.register(CODE_GRAPH)
        reservations.append(reserved_for_barry)
