import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from disco.base.accounts.actors import Actor
from disco.base.accounts.models import Membership, User
from disco.base.errors import NotAllowed
from disco.base.workspaces.founding import found_workspace
from disco.base.workspaces.members import change_roles, remove_member
from disco.base.workspaces.models import ResetLink
from disco.base.workspaces.resets import make_reset_link
from tests.base.workspaces.helpers import link_in, notes, url
from tests.team import PASSWORD, Team

NEW = "a different long password"
RESET = "/accounts/password/reset/"


def has_password(actor, password):
    return User.objects.get(pk=actor.user_id).check_password(password)


def ask_as_admin(team, password=PASSWORD):
    page = url("member-reset-link", team, team.sponsor.user_id)
    return team.client(team.admin).post(page, {"password": password})


def test_reset_by_mail_works_once(team, smtp, client, mailoutbox):
    client.post(RESET, {"email": team.qa.user.email}, headers={"host": "localhost:9"})
    link = link_in(mailoutbox[0].body)
    done = client.post(client.get(link).url, {"password1": NEW, "password2": NEW}, follow=True)
    assert "Your password is changed" in done.text
    assert has_password(team.qa, NEW)
    assert "no longer works" in Client().get(link).text


def test_an_unknown_address_gets_the_same_answer_and_no_mail(team, smtp, client, mailoutbox):
    unknown = client.post(RESET, {"email": "nobody@studio.example"}, follow=True)
    assert mailoutbox == []
    assert unknown.redirect_chain == [(client.post(RESET, {"email": team.qa.user.email}).url, 302)]


def test_reset_mails_are_rate_limited(team, smtp, client, mailoutbox):
    answers = [client.post(RESET, {"email": team.qa.user.email}) for _ in range(6)]
    assert (len(mailoutbox), answers[-1].status_code) == (5, 429)
    assert "Wait a minute" in answers[-1].text


def test_a_failing_mail_server_is_explained(team, broken_smtp, client):
    assert "could not be sent" in client.post(RESET, {"email": team.qa.user.email}).text


def test_without_mail_the_page_says_what_to_do(team, client, mailoutbox):
    for response in (client.get(RESET), client.post(RESET, {"email": team.qa.user.email})):
        assert "Ask an Admin" in response.text
    assert mailoutbox == []


def test_an_admins_link_works_once_ends_old_logins_and_is_logged(team, client):
    old_login = team.client(team.sponsor)
    link = link_in(ask_as_admin(team).text)
    assert client.post(link, {"password": "short"}).context["form"].errors

    client.post(link, {"password": NEW})

    assert has_password(team.sponsor, NEW)
    assert client.get(url("members", team)).status_code == 200
    assert old_login.get(url("members", team)).status_code == 302
    assert Client().get(link).status_code == 404
    assert [what for _, what in notes(team.workspace)[1:]] == [
        "Made a password reset link for Sponsor Person. Whoever holds it can sign as them.",
        "The password of Sponsor Person was set through the reset link from Admin Person.",
    ]


def test_it_takes_the_admins_own_password(team):
    assert "not your password" in ask_as_admin(team, "a guess").text
    with pytest.raises(NotAllowed, match="confirmed"):
        make_reset_link(Actor.in_browser(team.admin.user), team.sponsor.user)
    assert not ResetLink.objects.exists()


def test_the_admin_must_administer_every_workspace_of_the_account(team):
    other = found_workspace(team.sponsor, "Other")
    Membership.objects.create(workspace=other, user=team.admin.user, roles=["product"])
    assert "not an Admin" in ask_as_admin(team).text
    assert not ResetLink.objects.exists()

    change_roles(team.sponsor.refreshed(), other, team.admin.user, ["admin"])
    ask_as_admin(team)
    assert notes(other)[-1] == notes(team.workspace)[-1]


@pytest.mark.parametrize(
    "end", ["expired", "replaced", "password changed", "joined elsewhere", "owner removed", "maker demoted"]
)
def test_a_link_that_has_ended_sets_nothing(team, client, end):
    user = team.sponsor.user
    link = make_reset_link(team.admin, user)
    {
        "expired": lambda: ResetLink.objects.update(expires_at=timezone.now()),
        "replaced": lambda: make_reset_link(team.founder, user),
        "password changed": lambda: (user.set_password("their own new one"), user.save()),
        "joined elsewhere": lambda: Team("Rival").workspace.memberships.create(user=user, roles=["sponsor"]),
        "owner removed": lambda: remove_member(team.founder, team.workspace, user),
        "maker demoted": lambda: change_roles(team.founder, team.workspace, team.admin.user, ["qa"]),
    }[end]()
    assert client.post(link, {"password": NEW}).status_code == 404
    assert not has_password(team.sponsor, NEW)


def test_the_operator_makes_a_link_for_anyone(team, client, capsys):
    call_command("reset_link", team.founder.user.email.upper())
    assert notes(team.workspace)[-1][0] == "Command line"
    client.post(link_in(capsys.readouterr().out), {"password": NEW})
    assert has_password(team.founder, NEW)
    with pytest.raises(CommandError, match="No active account"):
        call_command("reset_link", "nobody@studio.example")
