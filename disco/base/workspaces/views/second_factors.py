"""allauth's pages for an authenticator app, behind Disco's own rule for a confirmed login."""

from datetime import timedelta
from typing import Any

from allauth.mfa.base.views import AuthenticateView
from allauth.mfa.recovery_codes.views import GenerateRecoveryCodesView, ViewRecoveryCodesView
from allauth.mfa.totp.views import ActivateTOTPView, DeactivateTOTPView
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.forms import Form
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse_lazy
from django.utils import timezone
from django.utils.decorators import method_decorator
from django.views import View
from django.views.decorators.cache import never_cache

from disco.base.accounts.actors import CONFIRMATION_LASTS
from disco.base.accounts.http import Request
from disco.base.accounts.second_factor import code_field, has_second_factor
from disco.base.workspaces.credentials import note_everywhere

# Enough to install an app. Starting again would bring a new key to scan.
TIME_TO_SET_UP = timedelta(minutes=30)


@method_decorator(login_not_required, name="dispatch")
class AskForCode(AuthenticateView):
    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method == "POST" and "code" not in request.POST:
            # allauth would take it for a passkey's answer.
            return redirect(request.path)
        return super().dispatch(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        self.auth_form.fields["code"] = code_field()
        self.auth_form.fields["code"].widget.attrs["autofocus"] = True
        return super().get_context_data(**kwargs)


@method_decorator(never_cache, name="dispatch")
class ConfirmedView(View):
    request: Request
    is_for_people_who_have_one = True
    time_to_open = time_to_fill_in = CONFIRMATION_LASTS

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if has_second_factor(self.request.user) != self.is_for_people_who_have_one:
            return redirect("profile")
        lasts = self.time_to_fill_in if request.method == "POST" else self.time_to_open
        moment = self.request.actor.confirmed_at
        if moment is None or timezone.now() - moment >= lasts:
            return redirect_to_login(request.path, "confirm")
        return super().dispatch(request, *args, **kwargs)

    def note(self, what: str) -> None:
        note_everywhere(self.request.actor, self.request.user, what)


class TurnOn(ConfirmedView, ActivateTOTPView):
    is_for_people_who_have_one = False
    time_to_fill_in = TIME_TO_SET_UP

    def get_form(self, form_class: type[Form] | None = None) -> Form:
        form = super().get_form(form_class)
        form.fields["code"] = code_field("The six digits that the app now shows for Disco.")
        return form

    def form_valid(self, form: Form) -> HttpResponse:
        with transaction.atomic():
            self.note("Turned on a second factor.")
            response = super().form_valid(form)
            # The others were opened, and perhaps confirmed, without it.
            self.request.user.end_logins()
        update_session_auth_hash(self.request, self.request.user)
        return response


class TurnOff(ConfirmedView, DeactivateTOTPView):
    success_url = reverse_lazy("profile")

    @transaction.atomic
    def form_valid(self, form: Form) -> HttpResponse:
        self.note("Turned off their second factor.")
        return super().form_valid(form)


class NewRecoveryCodes(ConfirmedView, GenerateRecoveryCodesView):
    pass


class RecoveryCodes(ConfirmedView, ViewRecoveryCodesView):
    # It follows straight on the set-up, and shows the codes only once.
    time_to_open = TIME_TO_SET_UP
