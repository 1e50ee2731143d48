from django.urls import reverse

from disco.base.accounts.models import User, Workspace
from disco.base.accounts.roles import Role
from disco.base.workspaces.founding import found_workspace
from disco.base.workspaces.members import remove_member
from tests.base.workspaces.helpers import notes, roles
from tests.team import PASSWORD


def test_start_goes_to_the_last_used_workspace_or_else_the_first(team):
    later = found_workspace(team.qa, "Équipe 日本")
    client = team.client(team.qa)
    assert client.get("/").url == team.workspace.get_absolute_url()
    client.get(reverse("members", args=[later.slug]))
    assert client.get("/").url == later.get_absolute_url()
    client.force_login(team.viewer.user)
    assert client.get("/").url == team.workspace.get_absolute_url()


def test_with_no_workspace_start_says_how_to_get_into_one(team):
    remove_member(team.admin, team.workspace, team.qa.user)
    client = team.client(team.qa)
    page = client.get("/").text
    assert "invitation link" in page
    assert reverse("new-workspace") in page
    for name in ("profile", "new-workspace", "account_change_password", "account_logout"):
        assert client.get(reverse(name)).status_code == 200


def test_anyone_founds_a_further_workspace(team):
    response = team.client(team.viewer).post(reverse("new-workspace"), {"name": "Studio"})
    workspace = Workspace.objects.get(slug="studio-2")
    assert response.url == workspace.get_absolute_url()
    assert roles(workspace, team.viewer.user.email) == Role.values


def test_a_change_of_name_is_logged(team):
    team.client(team.qa).post(reverse("profile"), {"name": " Quinn\nAdams "})
    assert User.objects.get(pk=team.qa.user_id).name == "Quinn Adams"
    assert notes(team.workspace)[-1][1] == "Changed their name from QA Person to Quinn Adams."


def test_changing_the_password_takes_the_old_one_and_ends_other_logins(team):
    client, elsewhere = team.client(team.qa), team.client(team.qa)
    page, new = (
        reverse("account_change_password"),
        dict.fromkeys(["password1", "password2"], "a new long one"),
    )
    assert "not your current password" in client.post(page, {"oldpassword": "a guess", **new}).text
    assert client.post(page, {"oldpassword": PASSWORD, **new}).url == reverse("profile")
    assert [browser.get(reverse("profile")).status_code for browser in (client, elsewhere)] == [200, 302]
