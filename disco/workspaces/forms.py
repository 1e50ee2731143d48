"""The forms for accounts, members and a workspace's settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.http import QueryDict
from django.shortcuts import get_object_or_404

from disco.accounts.mfa import SecondFactorForm, checked_new_passkey, new_passkey_field
from disco.accounts.models import Membership, User
from disco.accounts.roles import ROLE_SUMMARIES, SIGNERS, Role
from disco.accounts.timezones import zone_choices
from disco.common.digests import digest
from disco.common.errors import Refused
from disco.llm.budget import LimitsForm
from disco.llm.models import Limits
from disco.signoff.policy import Needs, login_choices, login_needed, policies_of
from disco.workspaces.brand import LARGEST_UPLOAD, Brand, as_logo, brand_of
from disco.workspaces.invitations import Newcomer
from disco.workspaces.members import lock_workspace, lock_workspaces_of

PASSWORD_HELP = "At least 10 characters, and not a common one."


class OverwritingForm(forms.Form):
    """A mixin that keeps a form left open from undoing what someone else has saved since.

    It is for forms that show stored values and replace them. Save inside `unless_changed()`.
    """

    # What the refusal calls the values.
    subject = "these settings"

    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: QueryDict | None, **options: Any) -> None:
        shown = self.stored()
        super().__init__(data, initial={**shown, "seen": digest(shown)}, **options)

    def stored(self) -> dict[str, Any]:
        """The values as the database has them now, fit for JSON. They are the form's initial ones."""
        raise NotImplementedError

    def lock(self) -> None:
        """Takes the lock that every writer of these values holds."""
        raise NotImplementedError

    @contextmanager
    def unless_changed(self) -> Iterator[None]:
        """Locks the values, and refuses if they have changed since the form was shown.

        Let the refusal pass up to the middleware, which shows the page anew.
        """
        seen = self.cleaned_data.pop("seen")
        with transaction.atomic():
            self.lock()
            if seen != digest(self.stored()):
                raise Refused(
                    f"Nothing was saved: someone has changed {self.subject} since you opened the page. "
                    "Here is how things stand now."
                )
            yield


class LineField(forms.CharField):
    """A name. It goes into logs and mail subjects, so it is kept to one line."""

    def __init__(self, label: str, *, help_text: str = "", **attrs: Any) -> None:
        super().__init__(label=label, help_text=help_text, max_length=120, widget=forms.TextInput(attrs))

    def to_python(self, value: Any) -> str:
        return " ".join((super().to_python(value) or "").split())


def own_name() -> LineField:
    return LineField("Your name", help_text="Shown beside what you write and sign.", autocomplete="name")


def workspace_name() -> LineField:
    return LineField("Workspace name", help_text="Usually your team or your product.")


def new_password(label: str) -> forms.CharField:
    return forms.CharField(
        label=label,
        help_text=PASSWORD_HELP,
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class RoleBoxes(forms.CheckboxSelectMultiple):
    template_name = "workspaces/role_boxes.html"

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {**super().create_option(name, value, *args, **kwargs), "summary": ROLE_SUMMARIES[value]}


class ProfileForm(OverwritingForm):
    subject = "your profile"

    name = own_name()

    def __init__(self, user: User, browser_zone: str, data: QueryDict | None) -> None:
        self.user = user
        super().__init__(data)
        automatic = "As in my browser" + f" ({browser_zone.replace('_', ' ')})" * bool(browser_zone)
        self.fields["time_zone"] = forms.ChoiceField(
            choices=[("", automatic), *zone_choices()],
            help_text="Pages show times in it. Exported files are in UTC, and say so.",
            required=False,
        )

    def stored(self) -> dict[str, Any]:
        return dict(User.objects.values("name", "time_zone").get(pk=self.user.pk))

    def lock(self) -> None:
        lock_workspaces_of(self.user)
        User.objects.select_for_update(no_key=True).get(pk=self.user.pk)


class NewcomerForm(forms.Form):
    name = own_name()
    email = forms.EmailField(
        label="E-mail address",
        help_text="You log in with it.",
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "username"}),
    )
    password = new_password("Password")

    @property
    def newcomer(self) -> Newcomer:
        return Newcomer(*(self.cleaned_data[name] for name in ("name", "email", "password")))


class FirstAccountForm(NewcomerForm):
    workspace = workspace_name()


class WorkspaceForm(forms.Form):
    name = workspace_name()


class NewPasswordForm(SecondFactorForm):
    password = new_password("New password")

    def __init__(self, owner: User, data: QueryDict | None) -> None:
        super().__init__(data)
        self.ask_for_second_factor(owner)


class LoginCodeForm(SecondFactorForm):
    def __init__(self, owner: User, data: QueryDict | None) -> None:
        super().__init__(data)
        self.ask_for_second_factor(owner)
        if "passkey" not in self.fields:
            self.fields["code"].widget.attrs["autofocus"] = True


class NewPasskeyForm(forms.Form):
    name = LineField("Name", help_text="To tell it from others, such as “Work laptop”.")

    def __init__(self, owner: User, data: QueryDict | None) -> None:
        super().__init__(data, initial={"name": "My passkey"})
        self.fields["passkey"] = new_passkey_field(owner)

    def clean(self) -> None:
        if not self.errors:
            self.credential = checked_new_passkey(self.cleaned_data["passkey"])


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(
        choices=Role.choices, widget=RoleBoxes, error_messages={"required": "Pick at least one role."}
    )


class WorkspaceSettingsForm(OverwritingForm):
    def __init__(self, workspace_id: int, data: QueryDict | None) -> None:
        self.workspace_id = workspace_id
        super().__init__(data)

    def lock(self) -> None:
        lock_workspace(self.workspace_id)


class MemberForm(WorkspaceSettingsForm, RolesForm):
    subject = "this member’s roles"

    def __init__(self, membership: Membership, data: QueryDict | None) -> None:
        self.membership = membership
        super().__init__(membership.workspace_id, data)

    def stored(self) -> dict[str, Any]:
        return {"roles": get_object_or_404(Membership, pk=self.membership.pk).roles}


class BoundsForm(WorkspaceSettingsForm, LimitsForm):
    subject = "the bounds"

    def stored(self) -> dict[str, Any]:
        limits = Limits.of(self.workspace_id)
        return {name: str(getattr(limits, name)) for name in LimitsForm.base_fields}


class BrandForm(WorkspaceSettingsForm):
    subject = "the logo or the colour"

    logo = forms.FileField(
        required=False,
        help_text="PNG, JPEG, GIF or WebP, up to 2 MB. It goes on the cover, which is white.",
        widget=forms.FileInput({"accept": "image/png,image/jpeg,image/gif,image/webp"}),
    )
    remove_logo = forms.BooleanField(label="Remove the logo", required=False)
    colour = forms.CharField(
        help_text="For rules, numbers and links. Text gets a darker shade if it would be hard to read.",
        widget=forms.ColorInput,
    )

    def __init__(self, workspace_id: int, data: QueryDict | None, files: Any = None) -> None:
        super().__init__(workspace_id, data)
        self.files = files or self.files
        if not self.initial["logo_digest"]:
            del self.fields["remove_logo"]

    def stored(self) -> dict[str, Any]:
        brand = brand_of(self.workspace_id)
        return {"colour": brand.colour, "logo_digest": brand.logo_address and digest(brand.logo_address)}

    def wanted(self) -> Brand:
        """Raises Invalid for a file that is no logo."""
        upload, kept = self.cleaned_data["logo"], brand_of(self.workspace_id).logo
        kept = b"" if self.cleaned_data.get("remove_logo") else kept
        logo = as_logo(upload.read(LARGEST_UPLOAD + 1)) if upload else kept
        return Brand(self.cleaned_data["colour"].lower(), logo)


class InvitationForm(RolesForm):
    email = forms.EmailField(
        label="E-mail address (optional)",
        help_text="If you give one, only that address can use the link.",
        max_length=254,
        required=False,
    )


class PolicyForm(WorkspaceSettingsForm):
    """How signers log in, and in `rows` each sign-off's seats."""

    subject = "the policy"

    def __init__(self, workspace_id: int, data: QueryDict | None) -> None:
        super().__init__(workspace_id, data)
        self.rows = {
            name: SeatsForm(data, prefix=name, initial=row) for name, row in self.initial["rows"].items()
        }
        self.needed = needed = Needs(self.initial["login"])
        self.fields["login"] = forms.TypedChoiceField(
            label="Signing takes",
            # What is in force stays on offer, even if the provider has been switched off since.
            choices=[(each.value, each.label) for each in Needs if each in (*login_choices(), needed)],
            coerce=Needs,
            required=False,
            empty_value=needed,
        )

    def stored(self) -> dict[str, Any]:
        rows = {name: vars(policy) for name, policy in policies_of(self.workspace_id).items()}
        return {"login": login_needed(self.workspace_id).value, "rows": rows}

    def is_valid(self) -> bool:
        return super().is_valid() and all(row.is_valid() for row in self.rows.values())


class SeatsForm(forms.Form):
    """One sign-off's row on the policy page."""

    seats = forms.MultipleChoiceField(
        choices=[(role.value, role.label) for role in Role if role in SIGNERS],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Pick at least one seat."},
    )
    distinct_people = forms.BooleanField(label="A different person in each seat", required=False)
    needs_reason = forms.BooleanField(label="An approval must give a reason", required=False)
