"""Passkeys, with Chromium's virtual authenticator, and a real double click and reload."""

from playwright.sync_api import expect

from tests.browser.steps import DEMO, answer_the_vision, follow, press, start_feature
from tests.team import PASSWORD

AUTHENTICATOR = {
    "protocol": "ctap2",
    "transport": "internal",
    "hasUserVerification": True,
    "isUserVerified": True,
}

# In place of waiting five minutes.
FORGET_CONFIRMATION = """
from django.contrib.sessions.backends.db import SessionStore
pia = str(User.objects.get(email="pia@studio.example").pk)
for session in map(SessionStore, Session.objects.values_list("pk", flat=True)):
    if session.get("_auth_user_id") == pia:
        del session["confirmed_at"]
        session.save()
"""


def test_a_double_click_and_a_reload_make_one_invitation(log_in):
    page = log_in("admin")
    page.goto(f"{DEMO}members/")
    before = page.get_by_role("button", name="Revoke").count()
    follow(page, "Invite someone")
    page.locator("[name=roles][value=qa]").check()
    page.get_by_role("button", name="Make the link").dblclick()
    link = page.locator("#link").input_value()
    page.reload()
    expect(page.locator("#link")).to_have_value(link)
    follow(page, "Done")
    expect(page.get_by_role("button", name="Revoke")).to_have_count(before + 1)


def test_a_passkey_is_added_and_then_logs_in_and_signs(log_in, new_page, disco, first_admin):
    admin, page = log_in("admin"), new_page()
    admin.goto(f"{DEMO}invitations/new/")
    for role in ("product", "sponsor", "engineer"):
        admin.locator(f"[name=roles][value={role}]").check()
    press(admin, "Make the link")
    devtools = page.context.new_cdp_session(page)
    devtools.send("WebAuthn.enable")
    device = devtools.send("WebAuthn.addVirtualAuthenticator", {"options": AUTHENTICATOR})

    page.goto(admin.locator("#link").input_value())
    for name, value in {"name": "Pia Key", "email": "pia@studio.example", "password": PASSWORD}.items():
        page.fill(f"[name={name}]", value)
    page.keyboard.press("Enter")
    page.wait_for_url("**/w/**")
    page.goto("/accounts/passkeys/new/")
    press(page, "Make the passkey")
    site = disco.url.replace("127.0.0.1", "localhost")
    expect(page.locator("[data-passkey]")).to_contain_text(f"Open Disco at {site}")

    def give_password():
        page.goto(f"{site}/accounts/login/")
        page.fill("[name=login]", "pia@studio.example")
        page.fill("[name=password]", PASSWORD)
        page.keyboard.press("Enter")

    give_password()
    page.wait_for_url("**/w/**")
    page.goto(f"{site}/accounts/profile/")
    follow(page, "Add a passkey")
    press(page, "Make the passkey")
    expect(page.get_by_role("heading", name="Your recovery codes")).to_be_visible()

    page.context.clear_cookies()
    give_password()
    devtools.send("WebAuthn.setUserVerified", {**device, "isUserVerified": False})
    press(page, "Use your passkey")
    expect(page.locator("[data-passkey]")).to_contain_text("did not go through")
    devtools.send("WebAuthn.setUserVerified", {**device, "isUserVerified": True})
    press(page, "Use your passkey")
    page.wait_for_url("**/w/**")

    assert disco.run("manage", "shell", "-c", FORGET_CONFIRMATION).returncode == 0
    start_feature(page, "Signed by passkey")
    answer_the_vision(page)
    follow(page.locator("#checklist"), "Ask for sign-off")
    page.get_by_label("Sponsor signer").select_option(label="Pia Key")
    press(page, "Send the request")
    page.get_by_label("Why", exact=True).fill("Worth doing.")
    press(page, "Use your passkey")
    expect(page.get_by_label("Your password")).to_be_hidden()
    press(page, "Sign as")
    expect(page.locator("main")).to_contain_text("Worth doing.")
    expect(page.locator("#request-outcome")).to_have_text("Signed")

    # The demo is shared with other tests, which count on who holds each role.
    admin.goto(f"{DEMO}members/")
    follow(admin, "Manage Pia Key")
    follow(admin, "Remove")
    press(admin, "Remove")
    expect(admin.locator("#toasts")).to_contain_text("no longer a member")
