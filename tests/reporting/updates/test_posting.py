import re

import pytest
from django.urls import reverse

from disco.accounts.models import Membership
from disco.items.changes import Create
from disco.items.services import apply_changes
from disco.items.spaces import context_of
from disco.notifications.models import Post
from disco.reporting.roadmap import load_roadmap
from disco.reporting.updates.models import Update
from tests.api.client import Api
from tests.exporters.reading import Page, export
from tests.mail import text_of
from tests.notifications.helpers import headlines, inbox, make_private, work
from tests.reporting.updates.helpers import drafted, follow, later, lines, page, post

VIEW = {"own_state": "on_track", "own_reason": "A second engineer joins on Monday."}
POSTED = "Product Person posted an update: On track in their view (computed: Too early to say)"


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
    assert notice.path == Update.objects.get().get_absolute_url()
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
    file = feature.space.page_url(f"updates/{Update.objects.get().pk}/markdown")
    texts += [page(feature, team.viewer).text, team.client(team.product).get(file).text]
    assert "asthma" not in export(feature, "brief.html").text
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


def test_a_warning_keeps_its_colour_when_it_is_dated_and_ends_with_the_launch(team, feature):
    post(feature, own_state="off_track", own_reason="The vendor is late.")
    feature.add("scope", text="Offers by text.", side="in")
    assert health(feature).endswith("“The vendor is late.” (things have changed since)")
    assert '"mark bad">Off track' in team.client(team.viewer).get(feature.space.get_absolute_url()).text
    feature.add("milestone", title="Launch", release="this", date="2020-01-01", is_reached=True)
    assert "Off track" not in health(feature)


def test_the_owner_s_view_is_on_the_post_the_roadmap_and_the_brief(team, feature):
    client = team.client(team.product)
    link = client.post(reverse("roadmap-share", args=["studio"]), {"days": 7}).context["link"]
    urls = [link, *(reverse(name, args=["studio"]) for name in ("roadmap", "roadmap-file"))]
    assert not any("Owner’s view" in client.get(url).text for url in urls)
    post(feature, **VIEW)
    post(feature, own_state="off_track", own_reason="The vendor is late.")
    for url in (*urls, feature.space.page_url("updates")):
        assert re.search(
            r"Too early to say</span> ?<span class=.state bad.*Owner’s view.*: Off track",
            client.get(url).text,
        )
    brief = export(feature, "brief.html").text
    assert re.search("Too early to say.*Off track, in Product Person’s view on .*The vendor is late", brief)


def test_the_roadmap_reads_all_views_in_one_query(team, django_assert_num_queries):
    for name in "ABC":
        post(team.start(name), **VIEW)
    rows = load_roadmap(team.workspace.spaces.all()).rows
    with django_assert_num_queries(1):
        assert [row.own_view.own_state for row in rows] == ["on_track"] * 3


def test_a_reader_and_a_link_meet_the_post_before_the_draft(team, feature, monkeypatch):
    def is_first(text):
        return text.index("We slip.") < text.index("Draft of the next update")

    post(feature, text="We slip.", **VIEW)
    update, client = Update.objects.get(), team.client(team.product)
    assert (is_first(page(feature, team.sponsor).text), is_first(page(feature).text)) == (True, False)
    assert not is_first(page(feature, team.sponsor, since="looked").text)
    post(feature, text="Later news.")
    monkeypatch.setattr("disco.reporting.updates.views.PAGE", 1)
    assert is_first(client.get(update.get_absolute_url()).text)
    markdown = client.get(feature.space.page_url(f"updates/{update.pk}/markdown")).text
    assert markdown.endswith("view: On track. A second engineer joins on Monday.\n\n- We slip.\n")


def test_followers_get_one_notice_of_a_moved_launch(team, feature):
    follow(feature, team.viewer, "posted")
    follow(feature, team.product, "posted")
    launch = feature.add("milestone", title="Launch", release="this", date="2040-03-15")
    feature.edit(feature.add("milestone", title="Pilot", date="2040-02-01"), date="2040-02-02")
    for day in ("2040-03-02", "2040-03-15"):
        feature.edit(launch, date=day)
    assert headlines(team.viewer) == []
    for day in (None, "2040-03-02", "2040-03-29"):
        feature.edit(launch, date=day)
    assert headlines(team.viewer) == ["Product Person moved the launch date from 15 Mar 2040 to 29 Mar 2040"]
    assert headlines(team.product) == []
    assert team.client(team.viewer).get(inbox(team.viewer)[0].path).status_code == 200
    feature.edit(launch, classification="sensitive")
    assert headlines(team.viewer) == ["Product Person moved the launch date"]
