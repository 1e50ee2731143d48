from discovery.models.context import Principle
from discovery.models.convergence import Backlog, Brief, CoverageModule, Finding, Review, Risk, Service
from discovery.models.framing import Assumption, Candidate, Feature, Intake, Intent, Metric, Persona, Scope
from discovery.models.questions import Area, Decision, OpenQuestion, Option

__all__ = [
    "Area",
    "Assumption",
    "Backlog",
    "Brief",
    "Candidate",
    "CoverageModule",
    "Decision",
    "Feature",
    "Finding",
    "Intake",
    "Intent",
    "Metric",
    "OpenQuestion",
    "Option",
    "Persona",
    "Principle",
    "Review",
    "Risk",
    "Scope",
    "Service",
]
