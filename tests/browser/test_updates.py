from playwright.sync_api import expect

from tests.browser.steps import follow, press, start_feature
from tests.browser.test_accessibility import findings
from tests.browser.test_notices import PHONE, WORKSPACE
from tests.mail import text_of

MAKE_IT_MONDAY = (
    "from django.utils import timezone; from disco.reporting.updates.models import Follow; "
    "Follow.objects.exclude(weekly_due_at=None).update(weekly_due_at=timezone.now())"
)


def test_a_follower_is_mailed_a_posted_update_and_a_weekly_one(disco, mail, log_in):
    product, qa = log_in("product"), log_in("qa", **PHONE)
    product.goto(WORKSPACE)
    start_feature(product, "Towel service")
    qa.goto(f"{WORKSPACE}f/towel-service/updates/")
    press(qa, "Also every Monday")
    expect(qa.locator("#followers")).to_contain_text("Quinn Adeyemi")
    assert qa.evaluate("document.documentElement.scrollWidth") <= 390

    product.goto(f"{WORKSPACE}f/towel-service/")
    follow(product, "Updates")
    product.get_by_text("Edit and post").click()
    text = product.get_by_label("The update", exact=True)
    text.fill(f"{text.input_value()}\nAlso: the laundry has said yes.")
    product.get_by_label("Your own view").select_option("On track")
    product.get_by_label("Why", exact=True).fill("It is a small job.")
    assert findings(product) == []
    press(product, "Post the update")
    expect(product.locator("#posted article")).to_contain_text("the laundry has said yes")
    assert findings(product) == []

    address = disco.logins["qa"][0]
    assert "Priya Raman’s view: On track" in text_of(mail.wait_for(address, "the laundry has said yes"))
    qa.goto(f"{WORKSPACE}f/towel-service/")
    expect(qa.locator("#health")).to_contain_text("Too early to say")
    expect(qa.locator("#own-view")).to_contain_text("It is a small job.")

    assert disco.run("manage", "shell", "-c", MAKE_IT_MONDAY).returncode == 0
    assert "Towel service" in text_of(mail.wait_for(address, "Your weekly update"))
