from typing import Any

from django import forms
from django.http import QueryDict

from disco.items.models import Space
from disco.sharing.links import MOST_DAYS, SHAREABLE
from disco.workspaces.forms import WorkspaceSettingsForm


class AccessForm(WorkspaceSettingsForm):
    subject = "who can open this feature"

    is_private = forms.TypedChoiceField(
        choices=[("no", "no"), ("yes", "yes")], coerce=lambda answer: answer == "yes"
    )
    named = forms.TypedMultipleChoiceField(coerce=int, required=False)

    def __init__(self, space: Space, user_id: int, data: QueryDict | None = None) -> None:
        self.space = space
        super().__init__(space.workspace_id, data)
        if self.initial["is_private"] == "no":
            self.initial["named"] = [user_id]
        self.members = list(space.workspace.memberships.select_related("user").order_by("user__name", "pk"))
        self.fields["named"].choices = [(each.user_id, each.user.name) for each in self.members]  # type: ignore[attr-defined]

    def stored(self) -> dict[str, Any]:
        is_private = Space.objects.filter(pk=self.space.pk, is_private=True).exists()
        named = sorted(self.space.grants.values_list("membership__user", flat=True))
        return {"is_private": "yes" if is_private else "no", "named": named}

    @property
    def ticked(self) -> list[int]:
        picked = set(map(str, self["named"].value() or ()))
        return [member.user_id for member in self.members if str(member.user_id) in picked]


class LinkForm(forms.Form):
    document = forms.ChoiceField(
        label="What it opens",
        choices=[
            (name, each.label) for name, each in SHAREABLE.items() if each.space_kind == Space.Kind.FEATURE
        ],
    )
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(1, "In a day"), *((n, f"In {n} days") for n in (7, 30, 90)), (MOST_DAYS, "In a year")],
        coerce=int,
        initial=7,
    )
    label = forms.CharField(
        label="Whom it is for (optional)",
        max_length=80,
        required=False,
        widget=forms.TextInput({"placeholder": "The board", "autocomplete": "off"}),
    )
    from_signed = forms.BooleanField(
        label="Signed revisions only",
        required=False,
        help_text="Otherwise it also shows what no sign-off covers. Neither shows a pending change.",
    )


class RoadmapLinkForm(forms.Form):
    days = LinkForm.base_fields["days"]
    label = LinkForm.base_fields["label"]
