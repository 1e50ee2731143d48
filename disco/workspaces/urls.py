from allauth.account import views as allauth
from django.urls import include, path, re_path

from disco.workspaces.views import joining, login, members, mfa, profile, settings

# allauth finds its pages by these names. Its sign-up and e-mail pages are left out.
accounts = [
    path("login/", login.Login.as_view(), name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("password/change/", login.ChangePassword.as_view(), name="account_change_password"),
    path("password/reset/", login.AskForReset.as_view(), name="account_reset_password"),
    path("password/reset/done/", allauth.password_reset_done, name="account_reset_password_done"),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        login.ResetFromMail.as_view(),
        name="account_reset_password_from_key",
    ),
    path("password/reset/link/<slug:token>/", joining.reset_link, name="reset-link"),
    path("first/<slug:token>/", joining.first_account, name="first-account"),
    path("join/<slug:token>/", joining.invitation, name="invitation"),
    path("profile/", profile.profile, name="profile"),
    path("confirm/", profile.confirm, name="confirm"),
    path("sso/", login.log_in, name="provider-login"),
    path("sso/callback/", login.callback, name="provider-callback"),
    path("sso/connect/", login.connect, name="provider-connect"),
    path("login/code/", mfa.AskForCode.as_view(), name="mfa_authenticate"),
    path("second-factor/on/", mfa.TurnOn.as_view(), name="mfa_activate_totp"),
    path("second-factor/off/", mfa.TurnOff.as_view(), name="mfa_deactivate_totp"),
    path("passkeys/new/", mfa.Add.as_view(), name="passkey-add"),
    path("passkeys/remove/", mfa.Remove.as_view(), name="passkey-remove"),
    path("passkeys/link/", mfa.link, name="passkey-link"),
    path("passkeys/challenge/", mfa.challenge, name="passkey-challenge"),
    path("recovery-codes/", mfa.RecoveryCodes.as_view(), name="mfa_view_recovery_codes"),
    path("recovery-codes/new/", mfa.NewRecoveryCodes.as_view(), name="mfa_generate_recovery_codes"),
]

workspace_settings = [
    path("members/", members.members, name="members"),
    path("members/<int:member>/", members.member, name="member"),
    path("members/<int:member>/remove/", members.remove, name="member-remove"),
    path("invitations/new/", members.invite, name="invite"),
    path("invitations/<int:invitation>/revoke/", members.revoke_invitation, name="invitation-revoke"),
    path("policy/", settings.policy, name="policy"),
    path("agents/", settings.agents, name="agent-settings"),
    path("brand/", settings.brand, name="brand"),
    path("operations/", settings.operations, name="operations"),
    path("keys/", settings.keys, name="public-keys"),
    path("keys/<slug:fingerprint>.pem", settings.download_key, name="public-key"),
]

urlpatterns = [
    path("", profile.start, name="start"),
    path("accounts/", include(accounts)),
    path("workspaces/new/", profile.new_workspace, name="new-workspace"),
    path("w/<str:workspace>/", include(workspace_settings)),
]
