"""An authenticator app with its recovery codes, both kept by allauth."""

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.base.forms import AuthenticateForm
from allauth.mfa.models import Authenticator
from django import forms

from disco.base.accounts.models import User

CODE_HELP = "The six digits from your authenticator app, or a recovery code."


class SecondFactorAdapter(DefaultMFAAdapter):
    error_messages = {
        **DefaultMFAAdapter.error_messages,
        "incorrect_code": "That code is wrong, or has been used. Try the next one from your app.",
    }


class CodeInput(forms.PasswordInput):
    """Shown as it is typed, but like a password never sent back."""

    input_type = "text"

    def __init__(self) -> None:
        super().__init__({"autocomplete": "one-time-code", "inputmode": "numeric"})


def code_field(help_text: str = CODE_HELP) -> forms.CharField:
    return forms.CharField(
        label="Code", help_text=help_text, widget=CodeInput, error_messages={"required": "Enter the code."}
    )


def has_second_factor(user: User) -> bool:
    return Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP).exists()


def recovery_codes_left(user: User) -> int:
    codes = Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).first()
    return len(codes.wrap().get_unused_codes()) if codes else 0


def spend_code(user: User, code: str) -> None:
    """Each works once. Wrong guesses are counted in the database, so call this outside any transaction."""
    form = AuthenticateForm(user=user, data={"code": code})
    if not form.is_valid():
        raise forms.ValidationError({"code": form.errors["code"]})
    form.save()
