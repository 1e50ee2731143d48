import json
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from disco.accounts.models import Membership, User
from disco.common.errors import Invalid, NotAllowed, Refused
from disco.jobs.models import Job
from disco.jobs.runner import run_job
from disco.sharing import links as sharing_links
from disco.sharing.access import set_access
from disco.sharing.links import find_link, make_link, revoke_link
from disco.sharing.models import ShareLink
from disco.workspaces.members import remove_member
from tests.exporters.reading import needs_pdf
from tests.races import at_once, midway
from tests.team import through


def visit(address):
    return Client().get(address)


def pdf_jobs():
    return Job.objects.filter(kind="export-pdf")


def test_a_link_is_shown_once_stored_as_a_hash_and_logged(team, feature):
    client, form = (
        team.client(team.product),
        {"document": "dashboard", "days": 30, "label": "ann@board.example"},
    )
    made = client.post(feature.space.page_url("sharing/links"), form)
    address = made.context["link"]
    assert "no-store" in made["Cache-Control"]

    opened = visit(address)

    assert "Class waitlist" in opened.text
    assert "Shared by Product Person" in opened.text
    assert "board.example" not in opened.text
    link, page = ShareLink.objects.get(), client.get(feature.space.page_url("sharing")).text
    assert "opened 1 time," in page
    assert timedelta(days=29) < link.expires_at - timezone.now() <= timedelta(days=30)
    client.post(reverse("share-link-revoke", args=["studio", link.pk]))
    log = [entry.body for entry in feature.space.log.all()]
    assert [body["data"]["what"] for body in log] == [
        f"Made share link {link.pk}, for 30 days: Dashboard.",
        f"Revoked share link {link.pk}: Dashboard.",
    ]
    assert address.split("/")[-2] not in f"{vars(link)} {log} {page}"
    assert "board.example" not in json.dumps(log)


@pytest.mark.parametrize("document", ["dashboard", "brd"])
def test_a_link_follows_the_signed_version(team, feature, document):
    address = make_link(team.product, feature.space, document, days=1)[1]
    feature.sign_through("G2").edit(feature.graph.first("candidate"), title="Offer by email")
    member = team.client(team.product).get(feature.space.page_url("documents") + "brd.html").text
    assert "by email" in member
    shown = visit(address).text
    notice = "To send a change" if 'id="waiting-for"' in shown else "A change is pending"
    assert ("by text" in shown, "by email" in shown, notice in shown) == (True, False, True)
    feature.approve("G1.5")
    shown = visit(address).text
    assert ("by email" in shown, notice in shown) == (True, False)


def test_no_answer_is_indexed_cached_framed_or_passed_on(team, feature):
    address = make_link(team.product, feature.space, "brd", days=1)[1]
    for url in (address, f"{address}pdf", "/s/unknown/"):
        response = visit(url)
        assert "noindex" in response["X-Robots-Tag"]
        assert "no-store" in response["Cache-Control"]
        assert "frame-ancestors 'none'" in response["Content-Security-Policy"]
        assert (response["Referrer-Policy"], len(response.cookies)) == ("no-referrer", 0)


def test_what_cannot_be_shared_is_refused(team, feature):
    for actor in (team.engineer, team.admin, through("token", team.product)):
        with pytest.raises(NotAllowed):
            make_link(actor, feature.space, "brd", days=1)
    for document, days, from_signed in (
        ("backlog", 1, False),
        ("brd", 0, False),
        ("brd", 366, False),
        ("dashboard", 1, True),
    ):
        with pytest.raises(Invalid):
            make_link(team.product, feature.space, document, days=days, from_signed=from_signed)
    with pytest.raises(Refused, match="Nothing in this feature is signed"):
        make_link(team.product, feature.space, "brd", days=1, from_signed=True)
    assert not ShareLink.objects.exists()


def test_a_link_ends_for_good_and_then_looks_like_one_that_never_was(team, feature):
    space, nothing = feature.space, visit("/s/unknown/")

    def name(*actors):
        set_access(team.founder, space, is_private=True, named=[a.user_id for a in (team.founder, *actors)])

    def leave_and_return(link):
        remove_member(team.admin, team.workspace, team.product.user)
        Membership.objects.create(workspace=team.workspace, user=team.product.user, roles=["product"])
        name(team.product)

    endings = {
        "expired": lambda link: ShareLink.objects.update(expires_at=timezone.now()),
        "revoked": lambda link: revoke_link(team.founder, link),
        "made private": lambda link: name(team.product),
        "revoked by an Admin who is not named": lambda link: revoke_link(team.admin, link),
        "its maker lost access, and got it back": lambda link: (name(), name(team.product)),
        "its maker was removed, and came back": leave_and_return,
        "its maker's account is off": lambda link: User.objects.filter(pk=team.product.user_id).update(
            is_active=False
        ),
    }
    for why, end in endings.items():
        link, address = make_link(team.product, space, "dashboard", days=1)
        assert find_link(address.split("/")[-2]) == link, why
        end(link)
        assert [(r.status_code, r.text) for r in map(visit, (address, f"{address}pdf"))] == [
            (404, nothing.text)
        ] * 2, why


def test_naming_others_leaves_a_link_alone_and_they_cannot_revoke_it(team, feature):
    named = [team.product.user_id, team.engineer.user_id]
    set_access(team.product, feature.space, is_private=True, named=named[:1])
    link, address = make_link(team.product, feature.space, "dashboard", days=1)
    set_access(team.product, feature.space, is_private=True, named=named)
    url = reverse("share-link-revoke", args=["studio", link.pk])
    assert [team.client(actor).post(url).status_code for actor in (team.engineer, team.qa)] == [403, 404]
    assert visit(address).status_code == 200
    assert team.client(team.admin).post(url).url == reverse("sharing-settings", args=["studio"])


def test_an_item_classified_after_the_link_was_made_is_withheld_at_once(team, feature):
    feature.sign_through("G0")
    kinds = (("dashboard", False), ("brd", False), ("brd", True))
    addresses = [
        make_link(team.product, feature.space, name, days=1, from_signed=signed)[1] for name, signed in kinds
    ]

    def showing():
        return ["Fill every freed seat." in visit(address).text for address in addresses]

    assert showing() == [True] * 3
    feature.edit(feature.root, classification="regulated")
    assert showing() == [False] * 3
    # Redacted and lowered again: the signed revision still holds the words.
    feature.edit(feature.root, text="Redacted.", classification="internal")
    assert showing() == [False] * 3


def test_visitors_get_the_pdf_from_one_job(team, feature):
    needs_pdf()
    urls = [make_link(team.product, feature.space, "brief", days=1)[1] + "pdf" for _ in range(2)]

    def statuses():
        return {visit(url).status_code for url in urls * 2}

    assert statuses() == {202}
    pdf_jobs().update(status="running")
    assert statuses() == {202}
    pdf_jobs().update(status="failed", finished_at=timezone.now())
    assert statuses() == {409}
    assert pdf_jobs().count() == 1

    pdf_jobs().update(finished_at=F("finished_at") - sharing_links.COOLDOWN_AFTER_FAILURE)
    assert statuses() == {202}
    run_job(pdf_jobs().get(status="queued").pk)
    assert visit(urls[0]).content.startswith(b"%PDF-")
    # The stored file is out of date now, but a busy feature must not keep a worker printing.
    feature.edit(feature.root, classification="sensitive")
    assert statuses() == {202}
    assert pdf_jobs().count() == 2


@pytest.mark.django_db(transaction=True)
def test_visitors_who_come_at_once_share_one_job(team, feature):
    needs_pdf()
    links = [make_link(team.product, feature.space, "brd", days=1)[0] for _ in range(4)]
    at_once(*(lambda link=link: sharing_links.pdf_of(link) for link in links))
    assert pdf_jobs().count() == 1


@pytest.mark.django_db(transaction=True)
def test_removing_the_maker_of_links_does_not_deadlock_with_a_visitor(team, feature):
    needs_pdf()
    older, newer = (make_link(team.product, feature.space, "brd", days=1)[0] for _ in range(2))
    midway(
        ShareLink.objects.filter(pk=newer.pk),
        lambda: remove_member(team.admin, team.workspace, team.product.user),
        comes=lambda: sharing_links.pdf_of(older),
    )
    assert not ShareLink.objects.exists()


def test_a_link_answers_only_so_often_in_a_minute(team, feature, monkeypatch):
    busy, other = (make_link(team.product, feature.space, "dashboard", days=1)[1] for _ in range(2))
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    monkeypatch.setattr(sharing_links, "REQUESTS_A_MINUTE", 2)
    assert [visit(url).status_code for url in (busy, busy, busy, other)] == [200, 200, 429, 200]
    now += timedelta(minutes=1)
    assert visit(busy).status_code == 200
