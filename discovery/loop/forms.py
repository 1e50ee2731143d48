from typing import Any

from django import forms

from disco.accounts.http import Request
from disco.items.graph import Graph
from disco.signoff.forms import VerdictForm
from disco.signoff.ledger import APPROVE
from disco.signoff.status import Signoff
from discovery.gates.verdicts import ABANDON, PARK
from discovery.loop.models import Bound
from discovery.loop.services import Question, suggested_value

UNITS = {Bound.Name.BUDGET.value: ", in USD", Bound.Name.SHARE.value: ", in percent"}


class DecisionForm(VerdictForm):
    """The usual verdict form, for a record that is written only when it is signed."""

    question = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, request: Request, question: Question, graph: Graph, data: Any = None) -> None:
        super().__init__(request, [Signoff(question.kind, None, graph, [], None)], data)
        self.initial["question"] = question.token
        example = "It is close, and worth finishing." if question.bound else "Drafting commits us to nothing."
        self.fields["rationale"].widget.attrs["placeholder"] = example
        if question.idea:
            self.initial.update({f"{verdict.name}-items": [question.idea] for verdict in (PARK, ABANDON)})
        if bound := question.bound:
            self.fields["raised_to"] = forms.DecimalField(
                label=f"Raise it to{UNITS.get(bound.name, '')}",
                initial=suggested_value(bound),
                decimal_places=2 if bound.name == Bound.Name.BUDGET else 0,
                required=False,
            )

    @property
    def options(self) -> list[Any]:
        """The verdicts on offer. The new value stands where another verdict has its statement."""
        value = self["raised_to"] if "raised_to" in self.fields else None
        return [
            (kind, value if kind.name == APPROVE else words, items) for kind, words, items in super().options
        ]
