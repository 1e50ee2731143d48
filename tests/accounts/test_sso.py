"""Against a real provider on loopback. Disco's side of each exchange goes over HTTP."""

import re
import socket
import time
from unittest.mock import patch

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse

from disco.accounts.actors import Actor
from disco.accounts.models import Membership, User
from disco.common.errors import NotAllowed, SetupError
from disco.env import openid_provider
from disco.workspaces.invitations import find_invitation, invite, revoke
from disco.workspaces.members import remove_member
from disco.workspaces.recovery import make_reset_link
from tests.accounts.authenticator import App, Passkey
from tests.provider import asked_by, resume, running_provider
from tests.team import PASSWORD
from tests.workspaces.helpers import notes, roles, token_of

PROFILE = "/accounts/profile/"
VERDICT = {"verdict": "approve", "rationale": 'Worth "doing" <now>.\nÇa vaut la peine.'}


@pytest.fixture(scope="module")
def server():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def provider(server, settings, monkeypatch):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    settings.DISCO_OIDC = openid_provider()
    return server


@pytest.fixture
def nia(team, provider):
    """The browser of a Sponsor who joined through the provider."""
    client, answer = join(provider, invite(team.admin, team.workspace, ["sponsor"])[1], "nia", name="Nia New")
    assert answer.url == team.workspace.get_absolute_url()
    return client


@pytest.fixture
def vision(feature):
    return feature.fill("G0").ask("G0").get_absolute_url()


def join(provider, link, subject, **claims):
    client = Client()
    return client, provider.visit(client, client.post(link, {"provider": ""}), subject, **claims)


def log_in(provider, subject, next_url="", **claims):
    client = Client()
    return client, provider.visit(
        client, client.post("/accounts/sso/", {"next": next_url}), subject, **claims
    )


def who(client):
    page = client.get(PROFILE)
    return page.context["user"].email if page.status_code == 200 else None


def population():
    return User.objects.count(), Membership.objects.count()


def test_an_invitation_makes_an_account_with_no_password(team, provider, nia):
    user = User.objects.get(email="nia@studio.example")
    assert (who(nia), user.name, user.has_usable_password()) == (user.email, "Nia New", False)
    assert roles(team.workspace, user.email) == ["sponsor"]
    assert nia.get(reverse("account_change_password")).url == PROFILE
    client, answer = log_in(provider, "nia", "/w/studio/members/", email="renamed@studio.example")
    assert (who(client), answer.url) == (user.email, "/w/studio/members/")
    assert log_in(provider, "nia", "https://elsewhere.example/")[1].url == "/"


def test_the_way_out_is_a_page_so_that_forms_may_post_to_disco_alone(db, provider, client):
    assert "Log in with Studio ID" in client.get("/accounts/login/").text
    leaving = client.post("/accounts/sso/")
    assert leaving.status_code == 200
    assert "form-action 'self'" in leaving["Content-Security-Policy"].split("; ")
    assert asked_by(leaving)["code_challenge_method"] == "S256"


def test_a_namesake_from_the_provider_is_numbered(team, provider, nia):
    join(provider, invite(team.admin, team.workspace, ["qa"])[1], "other", name="Nia New")
    assert User.objects.get(email="other@studio.example").name == "Nia New (2)"


def test_a_stranger_gets_no_account(team, provider):
    before = population()
    client, answer = log_in(provider, "stranger")
    assert (answer.status_code, who(client), population()) == (403, None, before)
    assert "invitation link" in answer.text


@pytest.mark.parametrize("verified", [True, False, None])
def test_an_address_opens_no_account(team, provider, verified):
    link, before = invite(team.admin, team.workspace, ["qa"])[1], population()
    claims = {"email": team.founder.user.email.upper(), "email_verified": verified}
    for client, answer in (log_in(provider, "other", **claims), join(provider, link, "other", **claims)):
        assert (answer.status_code, who(client), population()) == (403, None, before)
        assert ("connect it in your profile" in answer.text) == bool(verified)
    assert find_invitation(token_of(link))


def test_an_invitation_holds_to_its_address_and_its_end(team, provider, settings):
    invitation, link = invite(team.admin, team.workspace, ["qa"], email="nia@studio.example")
    before = population()
    assert "is for nia@studio.example" in join(provider, link, "other")[1].text
    assert "cannot use" in join(provider, link, "nia", email="no address")[1].text
    assert "no verified" in join(provider, link, "nia", email_verified=None)[1].text
    settings.DISCO_OIDC["trusts_email"] = True
    assert "no verified" in join(provider, link, "nia", email_verified=False)[1].text
    client = Client()
    leaving = client.post(link, {"provider": ""})
    revoke(team.admin, team.workspace, invitation.pk)
    assert provider.visit(client, leaving, "nia").status_code == 404
    assert population() == before
    link = invite(team.admin, team.workspace, ["qa"])[1]
    assert who(join(provider, link, "nia", email_verified=None)[0]) == "nia@studio.example"


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(provider, nia):
    client, other = Client(), Client()
    back = provider.answer(client.post("/accounts/sso/"), "nia")
    assert (other.get(back).status_code, who(other)) == (409, None)
    assert [client.get(back).status_code for _ in range(2)] == [302, 409]


def test_an_exchange_that_fails_logs_nobody_in_and_the_log_says_why(provider, nia, settings, caplog):
    client = Client()
    provider.visit(client, client.post("/accounts/sso/"), "nia", changing={"nonce": "of another trip"})
    assert "made for another request" in caplog.text
    settings.DISCO_OIDC["secret"] = "outdated"
    assert "cannot accept" in provider.visit(client, client.post("/accounts/sso/"), "nia").text
    assert "invalid_client" in caplog.text
    settings.DISCO_OIDC["issuer"] += "/.well-known/openid-configuration"
    assert "cannot accept" in client.post("/accounts/sso/").text
    assert "calls itself" in caplog.text
    assert who(client) is None


def test_another_provider_cannot_speak_for_the_same_subject(nia, settings, monkeypatch):
    with running_provider() as other:
        for name, value in other.environment.items():
            monkeypatch.setenv(name, value)
        settings.DISCO_OIDC = openid_provider()
        assert who(log_in(other, "nia")[0]) is None


def test_signing_goes_by_the_provider_even_straight_after_a_login(provider, nia, feature, vision):
    leaving = nia.post(vision, VERDICT)
    assert (asked_by(leaving)["prompt"], asked_by(leaving)["max_age"]) == ("login", "0")
    back = provider.visit(nia, leaving, "nia")
    assert not feature.signoffs.get("G0").stands
    assert resume(nia, back).status_code == 302
    (signature,) = feature.signoffs.get("G0").passed.signatures
    assert (signature.name, signature.rationale) == ("Nia New", VERDICT["rationale"])


@pytest.mark.parametrize(
    ("subject", "how", "reason"),
    [
        ("nia", lambda: {"auth_time": int(time.time()) - 90}, "did not ask you to log in again"),
        ("nia", lambda: {"auth_time": int(time.time()) + 90}, "did not ask you to log in again"),
        ("nia", lambda: {"auth_time": None}, "must add the claim auth_time"),
        ("nia", lambda: {"action": "deny"}, "cancelled"),
        ("other", lambda: {"email": "nia@studio.example"}, "someone other than Nia New"),
    ],
)
def test_without_a_fresh_login_nothing_is_signed_or_lost(
    provider, nia, feature, vision, subject, how, reason
):
    leaving = nia.post(vision, {**VERDICT, "verdict": "park"})
    url = provider.answer(leaving, subject, **how())
    # The standard has a refusal carry the state, but this provider leaves it out.
    page = resume(nia, nia.get(url if "state=" in url else f"{url}&state={asked_by(leaving)['state']}"))
    form = page.context["form"]
    assert reason in page.text
    assert (form["verdict"].value(), form["rationale"].value()) == ("park", VERDICT["rationale"])
    assert not feature.signoffs.get("G0").open.signatures
    assert (who(nia), nia.get(PROFILE).wsgi_request.actor.is_confirmed) == ("nia@studio.example", False)


def test_the_verdict_outlasts_a_slow_trip_and_a_provider_that_is_down(provider, nia, vision, settings):
    back = provider.answer(nia.post(vision, VERDICT), "nia")
    with patch("allauth.socialaccount.internal.statekit.STATE_TTL", -1):
        late = resume(nia, nia.get(back))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.DISCO_OIDC["issuer"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        down = nia.post(vision, VERDICT)
    for page, reason in ((late, "over ten minutes"), (down, "could not be reached")):
        assert reason in page.text
        assert "Ça vaut la peine." in page.text


def test_a_second_factor_comes_on_top_of_the_provider(provider, nia, feature, vision):
    resume(nia, provider.visit(nia, nia.post(reverse("confirm")), "nia"))
    app = App(nia)
    client, answer = log_in(provider, "nia", vision)
    assert who(client) is None
    assert client.post(answer.url, {"code": app.code()}).url == vision
    assert "Enter the code" in client.post(vision, VERDICT).text
    back = provider.visit(client, client.post(vision, {**VERDICT, "code": app.recovery_codes[0]}), "nia")
    assert app.recovery_codes[0] not in back.text
    resume(client, back)
    assert feature.signoffs.get("G0").stands


@pytest.mark.parametrize(("logged_in_ago", "is_signed"), [(0, True), (60, False), (300, False)])
def test_a_token_dated_five_minutes_back_as_by_entra(
    provider, nia, feature, vision, logged_in_ago, is_signed
):
    leaving, now = nia.post(vision, VERDICT), int(time.time())
    resume(nia, provider.visit(nia, leaving, "nia", iat=now - 300, auth_time=now - logged_in_ago))
    assert feature.signoffs.get("G0").stands is is_signed


def test_a_passkey_stands_for_the_fresh_login_but_not_for_the_account_there(provider, nia, feature, vision):
    resume(nia, provider.visit(nia, nia.post(reverse("confirm")), "nia"))
    passkey = Passkey()
    passkey.add(nia)
    for subject, is_signed in (("other", False), ("nia", True)):
        client, answer = log_in(provider, "nia")
        client.post(answer.url, passkey.answer(client))
        leaving = client.post(vision, {**VERDICT, **passkey.answer(client)})
        assert "prompt" not in asked_by(leaving)
        resume(client, provider.visit(client, leaving, subject, auth_time=None))
        assert feature.signoffs.get("G0").stands is is_signed


@pytest.fixture
def like_google(provider, settings, monkeypatch):
    """The loopback provider, with what Disco knows of Google's."""
    monkeypatch.setenv("DISCO_OIDC_ISSUER", "https://accounts.google.com")
    known = openid_provider()
    settings.DISCO_OIDC = {**known, "issuer": provider.url}
    settings.EMAIL_HOST = "127.0.0.1"


@pytest.mark.parametrize("factor", ["passkey", "app"])
def test_a_google_account_adds_a_second_factor_as_it_joins_and_signs_with_it(
    team, provider, like_google, feature, vision, factor
):
    client, answer = join(provider, invite(team.admin, team.workspace, ["sponsor"])[1], "gil", auth_time=None)
    assert "You need one to sign" in client.get(answer.url).text
    if factor == "app":
        codes = iter(App(client).recovery_codes)
    else:
        (passkey := Passkey()).add(client)

    def proof():
        return {"code": next(codes)} if factor == "app" else passkey.answer(client)

    client, answer = log_in(provider, "gil", auth_time=None)
    client.post(answer.url, proof())
    assert client.post(vision, VERDICT).context["form"].errors
    leaving = client.post(vision, {**VERDICT, **proof()})
    assert {"prompt", "max_age"}.isdisjoint(asked_by(leaving))
    resume(client, provider.visit(client, leaving, "gil", auth_time=None))
    assert feature.signoffs.get("G0").stands


@pytest.mark.parametrize("by", ["mail", "operator"])
def test_later_on_a_google_accounts_first_passkey_takes_a_link(
    team, provider, nia, like_google, vision, mailoutbox, capsys, by
):
    refused = nia.post(vision, VERDICT).text
    assert ("this takes a passkey" in refused, "Ça vaut la peine." in refused) == (True, True)
    page = Passkey().add(nia).redirect_chain[-1][0]
    assert page == reverse("passkey-link")
    if by == "mail":
        nia.post(page)
    else:
        call_command("passkey_link", "nia@studio.example")
    link = re.search(r"http\S+", mailoutbox[0].body if by == "mail" else capsys.readouterr().out)[0]
    other, _ = join(provider, invite(team.admin, team.workspace, ["qa"])[1], "other")
    owner, _ = log_in(provider, "nia")
    assert (other.get(link).status_code, nia.get(link[:-1]).status_code) == (409, 409)
    with patch("time.time", return_value=time.time() + 3601):
        assert owner.get(link).status_code == 409

    assert owner.get(link).url == reverse("passkey-add")

    assert (who(nia), owner.get(link).status_code) == (None, 409)
    assert "unused_codes" in Passkey().add(owner).context
    with pytest.raises(CommandError, match="confirms with that"):
        call_command("passkey_link", "nia@studio.example")


def test_no_link_is_mailed_where_the_provider_can_ask_for_a_login(nia, settings, mailoutbox):
    settings.EMAIL_HOST = "127.0.0.1"
    nia.post(reverse("passkey-link"))
    assert mailoutbox == []


def test_a_password_account_connects_to_google(team, provider, like_google):
    client = team.client(team.qa, confirmed=True)
    back = provider.visit(client, client.post(reverse("provider-connect")), "quinn", auth_time=None)
    assert (back.status_code, back.get("Location")) == (302, "/accounts/passkeys/new/")
    assert "unused_codes" in Passkey().add(client).context


def test_connecting_trades_the_password_for_the_provider(team, provider, nia):
    client, elsewhere, page = team.client(team.qa), team.client(team.qa), reverse("provider-connect")
    assert "Enter your password" in client.post(page).text
    leaving = client.post(page, {"password": PASSWORD})
    assert "connected to an account already" in provider.visit(client, leaving, "nia").text
    assert "auth_time" in provider.visit(client, client.post(page), "quinn", auth_time=None).text
    assert who(team.client(team.qa, confirmed=True))
    assert provider.visit(client, client.post(page), "quinn").url == PROFILE
    assert who(client) == who(log_in(provider, "quinn")[0]) == team.qa.user.email
    assert who(elsewhere) is who(team.client(team.qa, confirmed=True)) is None
    assert notes(team.workspace)[-1] == ("QA Person", "Gave up their password for single sign-on.")


def test_only_the_operator_gives_such_an_account_a_password(team, provider, nia, settings, mailoutbox):
    user, settings.EMAIL_HOST = User.objects.get(email="nia@studio.example"), "127.0.0.1"
    with pytest.raises(NotAllowed, match="Only whoever runs"):
        make_reset_link(team.admin, user)
    Client().post("/accounts/password/reset/", {"email": user.email})
    assert "It has none" in mailoutbox[0].body
    assert "/reset/" not in mailoutbox[0].body
    client = Client()
    client.post(make_reset_link(Actor.operator(), user), {"password": PASSWORD})
    assert (who(client), who(nia), who(log_in(provider, "nia")[0])) == (user.email, None, None)


def test_a_removed_member_comes_back_by_invitation_alone(team, provider, nia):
    remove_member(team.admin, team.workspace, User.objects.get(email="nia@studio.example"))
    for client in (nia, log_in(provider, "nia")[0]):
        assert client.get(team.workspace.get_absolute_url()).status_code == 404
    client, answer = join(provider, invite(team.admin, team.workspace, ["qa"])[1], "nia")
    client.post(answer.url)
    assert roles(team.workspace, "nia@studio.example") == ["qa"]


def test_unless_it_is_set_up_nothing_offers_it(db, client):
    assert "/accounts/sso/" not in client.get("/accounts/login/").text
    for answer in (client.post("/accounts/sso/"), client.get("/accounts/sso/callback/")):
        assert "not set up" in answer.text


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DISCO_OIDC_CLIENT_SECRET", ""),
        ("DISCO_OIDC_ISSUER", "http://login.studio.example"),
        ("DISCO_OIDC_ISSUER", "login.studio.example"),
        ("DISCO_OIDC_ISSUER", "https://login.studio.example:port"),
    ],
)
def test_a_wrong_setting_is_named(provider, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=f"^{name}: "):
        openid_provider()
