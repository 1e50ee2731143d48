from specs.models.behaviour import (
    Branch,
    Clarification,
    Criterion,
    Requirement,
    Rule,
    Section,
    Spec,
    StateRow,
)
from specs.models.delivery import Endorsement, Task
from specs.models.design import CodeBlock, CodeReference, Component, Gate, HealthFinding, MissingState
from specs.models.testing import FailureTest, TestRow

__all__ = [
    "Branch",
    "Clarification",
    "CodeBlock",
    "CodeReference",
    "Component",
    "Criterion",
    "Endorsement",
    "FailureTest",
    "Gate",
    "HealthFinding",
    "MissingState",
    "Requirement",
    "Rule",
    "Section",
    "Spec",
    "StateRow",
    "Task",
    "TestRow",
]
