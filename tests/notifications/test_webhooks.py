import json
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
import standardwebhooks
from django.urls import reverse
from django.utils import timezone
from django.utils.http import http_date

from disco.integrations.private_hosts import allow_host, disallow_host
from disco.items.changes import Create
from disco.items.services import apply_changes
from disco.items.services.comments import add_comment
from disco.notifications import webhooks
from disco.notifications.models import Post, Webhook
from disco.notifications.services import FOR_WEBHOOKS
from disco.notifications.webhooks import add_webhook, send_posts
from tests.installation import free_port
from tests.notifications.helpers import make_private, work
from tests.workspaces.helpers import notes


class Receiver:
    """On loopback. It gives `answers` in turn, and then Slack's 200."""

    def __init__(self):
        self.port, self.requests, self.answers = free_port(), [], []
        self.url = f"http://127.0.0.1:{self.port}/services/T0/B0/hush"

    def start(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                receiver.requests.append((self.rfile.read(int(self.headers["Content-Length"])), self.headers))
                status, headers = receiver.answers.pop(0) if receiver.answers else (200, {})
                self.send_response(status)
                for name, value in {**headers, "Content-Length": "0"}.items():
                    self.send_header(name, value)
                self.end_headers()

            def log_message(self, *line):
                pass

        self._server = HTTPServer(("127.0.0.1", self.port), Handler)
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    @property
    def texts(self):
        return [json.loads(body)["text"] for body, _ in self.requests]


@pytest.fixture
def receiver():
    found = Receiver()
    found.start()
    yield found
    found.stop()


@pytest.fixture
def webhook(team, receiver):
    allow_host(team.admin, team.workspace.pk, f"127.0.0.1:{receiver.port}")
    return add_webhook(team.admin, team.workspace, "Chat", receiver.url, FOR_WEBHOOKS)


def page(team, actor=None):
    return team.client(actor or team.admin).get(reverse("webhooks", args=[team.workspace.slug])).text


def act(team, webhook, name):
    url = reverse("webhook-act", args=[team.workspace.slug, webhook.pk])
    return team.client(team.admin).post(url, {"act": name})


def test_a_post_is_slack_s_text_with_a_standard_signature(team, item, webhook, receiver, settings):
    add_comment(team.engineer, item, "@QA & <!channel> é")
    assert receiver.requests == []
    work()
    [(body, headers)] = receiver.requests
    link = f"{settings.DISCO_URL}/items/{item.pk}/?details"
    assert standardwebhooks.Webhook(webhook.secret).verify(body, dict(headers)) == {
        "text": f"<{link}|Engineer Person mentioned QA Person on PER-1>"
        " · Class waitlist\n• PER-1 The Regular\n> @QA &amp; &lt;!channel&gt; é"
    }
    assert (headers["Content-Type"], headers["Disco-Event"]) == ("application/json", "mention")


def test_a_receiver_that_is_down_gets_everything_later_in_order(team, item, webhook, receiver):
    receiver.stop()
    for word in ("one", "two", "three"):
        add_comment(team.engineer, item, f"@QA {word}")
    work()
    assert "does not accept connections" in page(team)
    receiver.start()
    receiver.answers = [(503, {}), (429, {"Retry-After": "900"})]
    for minutes in (5, 5, 5):
        work(minutes=minutes)
    assert len(receiver.requests) == 2, "It asked for fifteen minutes."
    work(minutes=11)
    assert [text.split()[-1] for text in receiver.texts] == ["one", "one", "one", "two", "three"]
    assert len({headers["webhook-id"] for _, headers in receiver.requests}) == 3


@pytest.mark.parametrize(
    ("answer", "words"), [((410, {}), "answered 410"), ((302, {"Location": "/"}), "redirects")]
)
def test_a_refusal_is_shown_and_kept_for_an_admin_to_try_again(team, webhook, receiver, answer, words):
    receiver.answers = [answer]
    act(team, webhook, "test")
    work()
    work(hours=2)
    assert (len(receiver.requests), words in page(team)) == (1, True)
    act(team, webhook, "again")
    work()
    assert (len(receiver.requests), Post.objects.get().status) == (2, "sent")


def test_the_address_rule_holds_at_the_moment_of_sending(team, webhook, receiver):
    act(team, webhook, "test")
    disallow_host(team.admin, team.workspace.allowed_hosts.get())
    work()
    assert receiver.requests == []
    assert "is on a private network" in page(team)


def test_a_channel_hears_nothing_private_or_classified(team, feature, item, webhook, receiver):
    add_comment(team.product, item, "@QA she has asthma.")
    feature.edit(feature["PER-1"], classification="sensitive")
    work()
    assert receiver.texts[0].endswith("PER-1 Withheld (sensitive)")
    add_comment(team.product, item, "@QA before.")
    make_private(feature.space, team.product, team.qa)
    add_comment(team.product, item, "@QA after.")
    feature.add("question", title="Who?", owner=team.qa.user_id)
    work(hours=1)
    assert len(receiver.requests) == 1


def test_posts_to_one_address_are_a_second_apart_whoever_sends_them(
    team, item, webhook, receiver, monkeypatch
):
    pauses = []

    def sleep(seconds):
        # Another worker comes by.
        send_posts(team.workspace.pk)
        pauses.append((len(receiver.requests), seconds))
        now[0] += timedelta(seconds=seconds)

    for word in ("one", "two", "three"):
        add_comment(team.engineer, item, f"@QA {word}")
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[0])
    monkeypatch.setattr(webhooks, "time", SimpleNamespace(time=time.time, sleep=sleep))
    send_posts(team.workspace.pk)
    assert (pauses, len(receiver.requests)) == ([(1, 1), (2, 1)], 3)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_also_holds_for_newer_posts_and_for_an_admin(team, item, webhook, receiver, as_date):
    receiver.answers = [(429, {"Retry-After": http_date(time.time() + 7200) if as_date else "7200"})]
    add_comment(team.engineer, item, "@QA one")
    work()
    add_comment(team.engineer, item, "@QA two")
    act(team, webhook, "again")
    work(minutes=110)
    assert len(receiver.requests) == 1
    work(minutes=11)
    assert [text.split()[-1] for text in receiver.texts] == ["one", "one", "two"]


def test_a_burst_is_one_post(team, feature, webhook, receiver):
    owners = [team.qa.user_id, team.engineer.user_id] * 20
    apply_changes(
        team.product, [Create(feature.space, "question", {"title": "Who?", "owner": pk}) for pk in owners]
    )
    feature.fill("G0").approve_alone("G0")
    work(minutes=1)
    assigned, signed = receiver.texts
    assert "assigned 40 items to Engineer Person and QA Person" in assigned
    assert feature.space.log.last().hash in signed


def test_an_admin_adds_and_removes_one_and_only_its_host_is_ever_shown(team, item, receiver):
    client, url = team.client(team.admin), reverse("webhooks", args=[team.workspace.slug])
    form = {"name": "Chat", "url": receiver.url, "kinds": ["pause"]}
    assert "Use https" in client.post(url, form).text
    assert "not a web address" in client.post(url, {**form, "url": "chat"}).text
    allow_host(team.admin, team.workspace.pk, f"127.0.0.1:{receiver.port}")
    answer, webhook = client.post(url, form).text, Webhook.objects.get()
    assert webhook.secret in answer
    assert "has a webhook already" in client.post(url, form).text
    for text in (page(team), page(team, team.viewer), str(notes(team.workspace))):
        assert (webhook.host in text, "hush" in text, webhook.secret in text) == (True, False, False)
    add_comment(team.engineer, item, "@QA this kind is not ticked.")
    assert not Post.objects.exists()
    act(team, webhook, "test")
    act(team, webhook, "remove")
    work()
    assert (receiver.requests, "posts nowhere" in page(team)) == ([], True)
