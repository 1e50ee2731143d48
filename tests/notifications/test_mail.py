import json
from datetime import datetime
from ssl import SSLCertVerificationError
from unittest.mock import patch

import pytest
from django.urls import reverse

from disco.accounts.models import Membership, User
from disco.items.changes import Create
from disco.items.services import apply_changes
from disco.items.services.comments import add_comment
from disco.notifications import outbox
from disco.notifications.models import Notice
from disco.notifications.schedule import choose_pace, next_digest
from disco.signoff.services.verdicts import sign
from tests.mail import text_of
from tests.notifications.helpers import headlines, inbox, make_private, work
from tests.team import APPROVE


def test_a_mention_is_mailed_once_by_a_job_and_never_by_the_save(team, item, mail, settings):
    text = "@QA is <b>this</b> so?"
    team.client(team.product).post(reverse("item-comment", args=[item.pk]), {"text": text})
    assert mail.messages == []
    work()
    work(hours=2)
    [message] = mail.messages
    assert message["To"] == team.qa.user.email
    assert message["Subject"].strip() == "[Disco] Product Person mentioned you on PER-1 · Class waitlist"
    assert text in text_of(message)
    assert settings.DISCO_URL + Notice.objects.get().get_absolute_url() in text_of(message)
    assert "&lt;b&gt;this" in text_of(message, "html")


def test_a_mail_server_that_is_down_loses_nothing(team, item, mail):
    mail.stop()
    add_comment(team.product, item, "@QA first, and @Viewer.")
    work()
    work(hours=1)
    assert "E-mail to you is delayed" in team.client(team.qa).get(reverse("inbox")).text
    mail.start()
    work()
    assert mail.messages == [], "It is not due again yet."
    work(hours=1)
    assert sorted(message["To"] for message in mail.messages) == [team.qa.user.email, team.viewer.user.email]
    assert "delayed" not in team.client(team.qa).get(reverse("inbox")).text


def test_an_expired_certificate_or_a_wrong_setting_loses_nothing(team, item, mail, settings):
    add_comment(team.product, item, "@QA look.")
    with patch("smtplib.SMTP.connect", side_effect=SSLCertVerificationError("certificate has expired")):
        work()
    assert Notice.objects.get().failure == "The mail server cannot be reached."
    settings.DEFAULT_FROM_EMAIL = "Disco, Inc. <disco@studio.example>"
    work(hours=1)
    assert Notice.objects.get().failure == "An address or a mail setting is not valid."
    settings.DEFAULT_FROM_EMAIL = "disco@studio.example"
    work(hours=1)
    assert len(mail.messages) == 1


def test_a_refused_address_holds_nobody_else_up_and_is_given_up_in_the_end(team, item, mail):
    mail.refuses[team.engineer.user.email] = "550 No such user"
    add_comment(team.product, item, "@Engineer and @QA")
    work()
    assert [message["To"] for message in mail.messages] == [team.qa.user.email]
    Notice.objects.update(attempts=outbox.MOST_ATTEMPTS - 1)
    work(hours=1)
    assert "could not be mailed" in team.client(team.engineer).get(reverse("inbox")).text


def test_what_a_dead_worker_had_claimed_is_sent_by_the_next(team, item, mail):
    add_comment(team.product, item, "@QA look.")
    outbox.claim(Notice.objects.all(), 10)
    work()
    assert mail.messages == []
    work(minutes=6)
    assert len(mail.messages) == 1


def test_an_assignment_after_the_mail_has_left_is_mailed_too(team, feature, mail):
    for title in ("First?", "Second?"):
        feature.add("question", title=title, owner=team.qa.user_id)
    work(minutes=1)
    feature.add("question", title="Third?", owner=team.qa.user_id)
    work(minutes=1)
    together, later = map(text_of, mail.messages)
    assert ("First?" in together, "Second?" in together, "Third?" in later) == (True, True, True)


def test_a_digest_holds_the_day_s_unread_notices(team, item, mail):
    client = team.client(team.qa)
    add_comment(team.product, item, "@QA one.")
    assert client.post(reverse("inbox-mail"), {"pace": "hourly"}).status_code == 400
    client.post(reverse("inbox-mail"), {"pace": "daily"})
    choose_pace(team.viewer.user, "never")
    add_comment(team.product, item, "@QA two, and @Viewer.")
    add_comment(team.product, item, "@QA three.")
    client.get(inbox(team.qa)[2].message.get_absolute_url())
    work()
    assert mail.messages == []
    work(days=1)
    [digest] = mail.messages
    assert digest["Subject"] == "[Disco] Your daily digest: 2 from Studio"
    assert [word in text_of(digest) for word in ("one.", "two,", "three.")] == [True, True, False]
    assert len(headlines(team.viewer)) == 1


@pytest.mark.parametrize(
    ("zone", "now", "due"),
    [
        ("", "2027-03-03T07:59Z", "2027-03-03T08:00Z"),
        ("", "2027-03-03T08:00Z", "2027-03-04T08:00Z"),
        ("Asia/Tokyo", "2027-03-03T22:00Z", "2027-03-03T23:00Z"),
        # The clocks go forward that night.
        ("Europe/Berlin", "2027-03-27T12:00Z", "2027-03-28T06:00Z"),
    ],
)
def test_the_digest_comes_at_the_person_s_next_eight_o_clock(zone, now, due):
    assert next_digest(User(time_zone=zone), datetime.fromisoformat(now)) == datetime.fromisoformat(due)


def test_access_and_classification_count_as_they_are_when_the_mail_leaves(team, feature, item, mail):
    add_comment(team.product, item, "@QA @Engineer @Sponsor she has asthma.")
    make_private(feature.space, team.product, team.sponsor, team.engineer)
    Membership.objects.filter(user=team.engineer.user).delete()
    feature.edit(feature["PER-1"], classification="regulated")
    work()
    [message] = mail.messages
    assert message["To"] == team.sponsor.user.email
    for text in (text_of(message), text_of(message, "html")):
        assert ("asthma" in text, "The Regular" in text, "Withheld (regulated)" in text) == (
            False,
            False,
            True,
        )


def test_a_notice_about_several_features_is_not_mailed_once_all_are_closed(team, feature, mail):
    spaces, values = (
        (feature.space, team.start("Gift cards").space),
        {"title": "Who?", "owner": team.qa.user_id},
    )
    apply_changes(team.product, [Create(space, "question", values) for space in spaces])
    assert inbox(team.qa)[0].where == "2 features"
    for space in spaces:
        make_private(space, team.product)
    work(minutes=1)
    assert mail.messages == []


def test_a_receipt_is_attached_and_a_request_signed_meanwhile_is_not_mailed(team, feature, mail):
    feature.fill("G0").approve("G0")
    work()
    [message] = mail.to(team.sponsor.user.email)
    [attachment] = message.iter_attachments()
    assert json.loads(attachment.get_content())["hash"] == feature.space.log.last().hash
    assert mail.to(team.founder.user.email) == []


def test_a_call_that_was_read_and_signed_before_its_mail_left_is_not_mailed(team, feature, mail):
    request = feature.fill("G0").ask("G0")
    team.client(team.sponsor).get(inbox(team.sponsor)[0].message.get_absolute_url())
    sign(team.sponsor, request, APPROVE)
    work()
    [message] = mail.to(team.sponsor.user.email)
    assert ("You signed" in text_of(message), "asks you" in text_of(message)) == (True, False)
    assert len(inbox(team.sponsor, "signature")) == 1


def test_notices_from_before_mail_was_set_up_are_not_mailed(team, item, request):
    add_comment(team.engineer, item, "@QA look.")
    mail = request.getfixturevalue("mail")
    work()
    assert (mail.messages, len(inbox(team.qa))) == ([], 1)
