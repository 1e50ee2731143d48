import pytest
from django.urls import reverse

from disco.accounts.models import Membership
from disco.items.changes import Create
from disco.items.services import apply_changes
from disco.items.spaces import context_of
from disco.notifications.models import Post
from disco.reporting.updates.models import Update
from tests.api.client import Api
from tests.exporters.reading import Page
from tests.mail import text_of
from tests.notifications.helpers import headlines, inbox, make_private, work
from tests.reporting.updates.helpers import drafted, follow, later, lines, page, post

VIEW = {"own_state": "on_track", "own_reason": "A second engineer joins on Monday."}
POSTED = "Product Person posted an update: Too early to say"


def health(feature):
    """The text of that part of the first screen, on the Overview and in the stored dashboard."""
    client, space = feature.team.client(feature.team.viewer), feature.space
    found = set()
    for url in (space.get_absolute_url(), space.page_url("dashboard")):
        part = client.get(url).text.partition('id="health">')[2].partition("</div>")[0]
        found.add(Page(f"<body>{part}".encode()).text)
    [text] = found
    return text


def test_followers_and_signers_get_it_by_inbox_mail_and_webhook(team, feature, mail, webhook, receiver):
    feature.sign_through("G0")
    Post.objects.all().delete()
    follow(feature, team.viewer, "posted")
    assert post(feature, text="Dates: we slip <b>a week</b>.\n\n- Ask <!channel>", **VIEW).status_code == 302
    work()
    work(hours=2)
    people = (team.viewer, team.sponsor, team.engineer, team.product)
    assert [headlines(each, "update") for each in people] == [[POSTED], [POSTED], [], []]
    [notice] = inbox(team.viewer)
    assert notice.path == f"{feature.space.page_url('updates')}#update-{Update.objects.get().pk}"
    assert notice.lines == [
        "Product Person’s view: On track. A second engineer joins on Monday.",
        "Dates: we slip <b>a week</b>.",
        "Ask <!channel>",
    ]
    [message] = mail.to(team.viewer.user.email)
    assert "- Dates: we slip <b>a week</b>." in text_of(message)
    assert "&lt;b&gt;a week" in text_of(message, "html")
    assert "&lt;b&gt;a week" in page(feature).text
    [text] = receiver.texts
    assert (POSTED in text, "• Ask &lt;!channel&gt;" in text) == (True, True)


def test_a_signer_can_stop_following_and_stays_away_after_signing_again(team, feature):
    feature.sign_through("G0")
    assert page(feature, team.sponsor).context["following"] == "posted"
    follow(feature, team.sponsor, "no")
    feature.fill("G1.5").approve("G1.5")
    post(feature)
    assert headlines(team.sponsor, "update") == []
    assert follow(feature, team.sponsor, "daily").status_code == 400


def test_a_private_feature_tells_no_channel_and_nobody_who_lost_access(
    team, feature, mail, webhook, receiver
):
    for actor in (team.viewer, team.qa, team.engineer):
        follow(feature, actor, "posted")
    post(feature)
    make_private(feature.space, team.product, team.qa, team.engineer)
    post(feature)
    Membership.objects.filter(user=team.engineer.user).delete()
    work()
    assert ([message["To"] for message in mail.messages], receiver.texts) == ([team.qa.user.email], [])
    assert headlines(team.viewer.refreshed()) == []
    assert page(feature).context["followers"] == [team.qa.user]


def test_the_next_update_starts_where_the_last_was_drafted(feature):
    feature.add("scope", text="Offers by text.", side="in")
    form = drafted(feature)
    feature.add("scope", text="Offers by mail.", side="in")
    post(feature, form=form)
    assert lines(feature)[2] == "Added to the scope: Offers by mail."


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"text": " "}, "required"),
        ({"text": "A line.\n" * 41}, "limited to 40 lines"),
        ({"own_state": "at_risk"}, "Say why"),
        ({"own_reason": "Because."}, "Choose the view"),
        ({"own_state": "shipped", "own_reason": "Because."}, "valid choice"),
        ({"drafted_at": "then"}, "out of date"),
    ],
)
def test_a_faulty_post_is_refused_beside_its_field(feature, fields, message):
    assert message in post(feature, **fields).text
    assert not Update.objects.exists()


def test_only_product_posts_and_a_repeated_form_posts_once(team, feature):
    assert post(feature, team.engineer).status_code == 403
    assert "Edit and post" not in page(feature, team.engineer).text
    form = drafted(feature) | {"idempotency_key": "once"}
    assert [post(feature, form=form).status_code for _ in range(2)] == [302, 302]
    assert Update.objects.count() == 1


def test_the_owner_s_view_stands_beside_the_computed_health_and_ages(feature):
    computed = health(feature)
    post(feature, **VIEW)
    post(feature)
    assert health(feature).startswith(f"{computed} Product Person’s view on ")
    assert health(feature).endswith("On track “A second engineer joins on Monday.”")
    with later(days=13):
        assert "old" not in health(feature)
    with later(days=15):
        assert health(feature).endswith("old: over two weeks ago")
    feature.add("scope", text="Offers by text.", side="in")
    assert health(feature).endswith("old: things have changed since")


def test_a_view_is_old_once_the_computed_health_is_another(team, feature):
    feature.fill("G0").ask("G0")
    post(feature, **VIEW)
    with later(days=9):
        assert health(feature).startswith("At risk.")
        assert health(feature).endswith("old: things have changed since")


def test_classified_words_cannot_be_posted_nor_a_draft_from_before_they_were(feature):
    line = feature.add("scope", text="Offers go to members with asthma first.", side="in")
    before = drafted(feature)
    feature.edit(line, classification="regulated")
    assert "asthma" not in drafted(feature)["text"]
    assert "classified since this was drafted" in post(feature, form=before).text
    for fields in (
        {"text": "Now to members with asthma."},
        VIEW | {"own_reason": "Members with asthma first!"},
    ):
        assert "repeats something classified" in post(feature, **fields).text
    assert not Update.objects.exists()
    post(feature, text="All is well.")
    assert page(feature, feature.team.viewer).context["posted"][0].lines == ["All is well."]


@pytest.mark.parametrize("how", ["the item", "a later item", "the product context"])
def test_words_that_are_classified_later_are_withheld_everywhere(team, feature, mail, webhook, receiver, how):
    secret = "Offers go to members with asthma first."
    line = feature.add("scope", text=secret, side="in") if how == "the item" else None
    # Where the item was there to be read, other words for it are withheld too.
    words = "Wheezy people (asthma) jump the queue." if line else secret
    follow(feature, team.viewer, "posted")
    post(feature, text=words, own_state="at_risk", own_reason=words)
    assert "asthma" in health(feature)
    if line:
        feature.edit(line, classification="regulated")
    elif how == "a later item":
        feature.add("scope", text=secret, side="in", classification="sensitive")
    else:
        values = {"title": "Care", "text": secret}
        create = Create(context_of(team.workspace.pk), "principle", values, classification="sensitive")
        apply_changes(team.founder, [create])
    work()
    [message], viewer = mail.messages, team.client(team.viewer)
    api = Api.of(team, team.product).get("/features/class-waitlist/update")
    texts = [text_of(message), text_of(message, "html"), *receiver.texts, viewer.get(reverse("inbox")).text]
    texts += [page(feature, team.viewer).text]
    assert all("words are withheld" in text for text in texts)
    assert not any("asthma" in text for text in (*texts, health(feature), api.text))
    assert (health(feature).endswith("At risk"), api.json()["own_view"]["health"]) == (True, "at_risk")
    assert "asthma" in page(feature, team.sponsor).text


def test_a_classified_word_that_the_rules_use_too_holds_no_update_back(team, feature):
    feature.add("persona", title="Forecast", classification="sensitive")
    assert "repeats something classified" in post(feature, text="Forecast.").text
    post(feature)
    assert page(feature, team.viewer).context["posted"][0].lines == lines(feature)


def test_words_come_back_when_their_item_is_released_unchanged(team, feature):
    line = feature.add("scope", text="Offers go to members with asthma first.", side="in")
    post(feature)
    for level in ("sensitive", "internal"):
        feature.edit(line, classification=level)
    assert not page(feature, team.viewer).context["posted"][0].is_withheld


def test_a_removed_update_leaves_the_pages_and_is_not_sent(team, feature, mail, webhook, receiver):
    follow(feature, team.viewer, "posted")
    follow(feature, team.qa, "posted")
    post(feature, text="Oops.", **VIEW)
    assert "second engineer" in health(feature)
    team.client(team.qa).get(inbox(team.qa)[0].message.get_absolute_url())
    url = feature.space.page_url(f"updates/{Update.objects.get().pk}/remove")
    assert [team.client(each).post(url).status_code for each in (team.qa, team.product)] == [403, 302]
    work()
    assert (mail.messages, receiver.texts, inbox(team.viewer)) == ([], [], [])
    assert inbox(team.qa)[0].lines == ["It has been removed."]
    assert "second engineer" not in health(feature)
