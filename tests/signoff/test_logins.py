"""A workspace can ask its signers for a second factor or single sign-on."""

import pytest
from allauth.mfa.models import Authenticator
from django.urls import reverse

from disco.common.errors import Invalid, NotAllowed
from disco.items.spaces import context_of
from disco.signoff.policy import Needs, login_needed, meets, set_login_needed
from disco.signoff.services.verdicts import sign
from disco.signoff.status import Status
from tests.accounts.authenticator import App
from tests.forms import submit
from tests.team import APPROVE, through
from tests.workspaces.test_settings import policy_form


def test_a_signer_is_turned_away_until_they_have_a_second_factor(team, feature):
    request, client = feature.fill("G0").ask("G0"), team.client(team.sponsor, confirmed=True)
    set_login_needed(team.admin, team.workspace.pk, Needs.SECOND_FACTOR)
    url, verdict = request.get_absolute_url(), {"verdict": "approve", "rationale": "It is worth a look."}
    assert "You cannot sign yet" in client.get(url).text
    assert "It is worth a look." in client.post(url, verdict).text
    with pytest.raises(NotAllowed, match="a second factor"):
        sign(team.founder, request, APPROVE)
    with pytest.raises(NotAllowed, match="a second factor"):
        feature.decide(request, "abandon")
    assert feature.status("G0") is Status.OPEN

    App(client)
    assert "You cannot sign yet" not in client.get(url).text
    client.post(url, verdict)
    assert feature.status("G0") is Status.PASSED

    Authenticator.objects.all().delete()
    assert feature.status("G0") is Status.PASSED
    with pytest.raises(NotAllowed, match="a second factor"):
        sign(team.sponsor, feature.ask("G0"), APPROVE)


def test_which_accounts_meet_which_rule(team):
    password, with_app, by_provider = team.product.user, team.engineer.user, team.sponsor.user
    Authenticator.objects.create(user=with_app, type="totp", data={})
    by_provider.set_unusable_password()
    assert {
        needs: [user for user in (password, with_app, by_provider) if meets(user, needs)] for needs in Needs
    } == {
        "nothing": [password, with_app, by_provider],
        "second_factor": [with_app],
        "provider": [by_provider],
        "either": [with_app, by_provider],
    }


def test_an_admin_sets_it_once_and_alone_sees_whom_it_bars(team):
    client, url = team.client(team.admin), reverse("policy", args=[team.workspace.slug])
    for sent in ({"login": "second_factor"}, {"login": "second_factor"}, {}, {"login": "provider"}):
        submit(client, url, policy_form(team, **sent))
        assert login_needed(team.workspace.pk) is Needs.SECOND_FACTOR
    assert [entry.body["data"]["what"] for entry in context_of(team.workspace.pk).log.all()][1:] == [
        "Changed what signing takes from any login to a second factor."
    ]
    assert (
        "Cannot sign yet: Engineer Person, Fay Founder, Product Person, Sponsor Person."
        in client.get(url).text
    )
    seen = team.client(team.viewer).get(url).text
    assert "A second factor" in seen
    assert "Cannot sign yet" not in seen


def test_it_takes_an_admin_in_person_and_a_provider_to_ask_for_one(team, settings):
    for actor in (team.product, through("token", team.admin)):
        with pytest.raises(NotAllowed):
            set_login_needed(actor, team.workspace.pk, Needs.SECOND_FACTOR)
    with pytest.raises(Invalid, match="not set up"):
        set_login_needed(team.admin, team.workspace.pk, Needs.PROVIDER)
    settings.DISCO_OIDC = {"name": "Example ID"}
    set_login_needed(team.admin, team.workspace.pk, Needs.PROVIDER)
    assert login_needed(team.workspace.pk) is Needs.PROVIDER
