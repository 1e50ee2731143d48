import gzip
import socket
import time
from contextlib import suppress
from datetime import date

import pytest

from disco.base.errors import Invalid, Refused
from disco.base.jobs.models import Job
from disco.base.jobs.running import run_job
from disco.base.outbound.hosts import allow_host
from discovery.research.crawl import fetching
from discovery.research.crawl.addresses import Site, typed_address
from discovery.research.crawl.fetching import Fetched
from discovery.research.crawl.frontier import Frontier
from discovery.research.crawl.reading import read_page
from discovery.research.crawl.starting import cancel_crawl, start_crawl
from discovery.research.evidence import freshness
from discovery.research.studies import add_evidence, found_study, remove_source
from tests.agents import work_off
from tests.discovery.research.making import briefing, crawled, refreshed, texts
from tests.discovery.research.site import hosted, page
from tests.site.world import png

HTML = {"Content-Type": "text/html"}


def small_site(**pages):
    home = page("Home", "Booking software.", links=[f"/{name}" for name in pages])
    return hosted({"/": home, **{f"/{name}": found for name, found in pages.items()}})


def skipped(study):
    return {url.rsplit("/", 1)[-1]: why for url, why in briefing(study).skipped.items() if "404" not in why}


def test_a_crawl_reads_links_and_sitemap_once_each_and_obeys_robots(team, site):
    study = crawled(team, site)
    found, asked = texts(study), site.asked()
    assert (len(found), set(asked.values())) == (35, {1})
    assert {"/docs/rooms", "/blog/rewind", "/llms.txt", "/openapi.json"} <= found.keys()
    assert not {"/private/plans", "/login"} & asked.keys()
    assert skipped(study) == {"plans": "The site’s robots.txt does not allow it."}
    assert found["/pricing"] == "Pricing\nStudio costs 49 euros a month. The API takes the Chain plan."
    facts = {
        source.url.removeprefix(site.url): (source.kind, source.rank, source.freshness)
        for source in study.sources.all()
    }
    assert facts["/changelog"] == ("changelog", 1, "over_1_year_old")
    assert facts["/blog/rewind"] == ("blog", 2, "undated")
    assert "Chromium is not installed" in briefing(study).last_crawl.capture_note


def test_at_the_page_limit_each_telling_kind_has_had_its_turn(team, site, settings):
    settings.CRAWL_PAGES = 16
    study = crawled(team, site)
    kinds = list(study.sources.values_list("kind", flat=True))
    assert len(kinds) == 16
    assert {"llms_txt", "api_spec", "official_docs", "changelog", "blog", "pricing", "careers"} <= set(kinds)
    assert "It stopped at its limit of 16 pages." in briefing(study).last_crawl.gaps


def test_it_stops_at_the_limit_on_bytes(team, settings):
    settings.CRAWL_MEGABYTES = 1
    heavy = {name: page(name, name, head=f"<!-- {'x' * 700_000} -->") for name in "abc"}
    with small_site(**heavy) as site:
        study = crawled(team, site)
    assert (list(texts(study)), briefing(study).last_crawl.gaps) == (
        ["/", "/a", "/b"],
        ["It stopped at its limit of 1 MB."],
    )


def test_a_crawl_delay_that_outlasts_the_time_limit_ends_the_crawl(team, site):
    site.pages["/robots.txt"] = (200, {}, b"User-agent: Disco\nCrawl-delay: 3600\n")
    study = crawled(team, site)
    assert (list(site.asked()), briefing(study).last_crawl.gaps) == (
        ["/robots.txt", "/"],
        ["It stopped at its limit of 240 seconds."],
    )


def test_it_pauses_between_requests(settings, monkeypatch):
    settings.CRAWL_PAUSE_SECONDS, pauses = 50, []
    monkeypatch.setattr(fetching.time, "sleep", pauses.append)
    with small_site(a="<p>A</p>") as site:
        fetcher = fetching.Fetcher({site.host})
        fetcher.get(site.url + "/"), fetcher.get(site.url + "/a")
    assert [pause > 25 for pause in pauses if pause] == [True]


def test_each_bad_page_is_skipped_with_its_cause(team, monkeypatch):
    monkeypatch.setattr(fetching, "PAGE_SECONDS", 2)

    def drip(start):
        def answer(request):
            with suppress(OSError):
                request.wfile.write(start)
                while True:
                    request.wfile.write(b"x")
                    time.sleep(0.1)
            return 200, {}, b""

        return answer

    huge = b"x" * 6 * 1024 * 1024
    pages = {
        "loop": (302, {"Location": "/pool"}, b""),
        "pool": (302, {"Location": "/loop"}, b""),
        "slow": drip(b"HTTP/1.0 200 OK\r\n\r\n"),
        "headers": drip(b"HTTP/1.0 200 OK\r\nX-Slow: "),
        "huge": (200, HTML, huge),
        "unannounced": (200, {**HTML, "Content-Length": ""}, huge),
        "bomb": (200, HTML, gzip.compress(huge)),
        "deep": "<p>x</p>" * 40_000,
        "film": (200, {"Content-Type": "video/mp4"}, b"film"),
        "app": "<html><body><div id=app></div><noscript>Turn scripts on.</noscript></body></html>",
        "broken": (500, {}, b""),
        "packed": (200, HTML, gzip.compress(page("Packed", "It still reads.").encode())),
    }
    with small_site(**pages) as site:
        study = crawled(team, site)
    assert skipped(study) == {
        "loop": "It redirects in a loop.",
        "slow": f"{site.host} took too long to answer.",
        "headers": f"{site.host} took too long to answer.",
        "huge": "It is larger than the limit of 5 MB a page.",
        "unannounced": f"{site.host} sent more than the limit of 5 MB.",
        "bomb": "Unpacked, it is larger than the limit of 5 MB a page.",
        "deep": "It has more than 30,000 elements.",
        "film": "It is not text, but video/mp4.",
        "app": "It has no text without its scripts, which the crawl does not run.",
        "broken": f"{site.host} answers with error 500.",
    }
    assert (list(texts(study)), briefing(study).last_crawl.gaps) == (
        ["/", "/packed"],
        ["10 pages could not be read."],
    )


@pytest.mark.parametrize(
    ("words", "codec", "header", "meta"),
    [
        ("予約ソフトウェアです。", "shift_jis", "Shift_JIS", ""),
        ("Запись на занятия.", "cp1251", "", '<meta charset="windows-1251">'),
        ("Réservez “vite”, 5 €.", "cp1252", "iso-8859-1", ""),
        ("Größe und Maße.", "utf-16", "", ""),
        ("Größe und Maße.", "utf-8", "no-such-charset", ""),
        ("Программа для записи на занятия в небольших спортивных залах города.", "cp1251", "", ""),
    ],
)
def test_other_character_sets_read_as_in_a_browser(words, codec, header, meta):
    content = f"<html><head>{meta}</head><body><p>{words}</p></body></html>".encode(codec)
    assert read_page(Fetched("https://a.example/", "text/html", header, "", content)).text == words


def test_a_redirect_is_checked_against_the_address_rule_and_robots(team):
    with (
        small_site() as other,
        small_site(
            out=(302, {"Location": other.url}, b""), sly=(302, {"Location": "/private/x"}, b"")
        ) as site,
    ):
        site.pages["/robots.txt"] = (200, {}, b"User-agent: *\nDisallow: /private")
        study = crawled(team, site)
    assert (other.seen, "/private/x" in site.asked()) == ([], False)
    assert "private network" in skipped(study)["out"]


def test_a_private_site_is_not_called_until_an_admin_allows_it(team, site):
    study = refreshed(team, found_study(team.product, team.workspace, "Slotwise", site.url + "/", "produce"))
    verdict = briefing(study).verdict
    assert (site.seen, verdict.label, "An Admin can allow it" in verdict.why) == ([], "Inconclusive", True)


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({"/": (503, {}, b"")}, "answers with error 503"),
        ({"/robots.txt": (500, {}, b""), "/": "<p>Hello</p>"}, "answers with error 500"),
        ({"/robots.txt": (200, {}, b"User-agent: *\nDisallow: /")}, "robots.txt does not allow it"),
        ({"/": (301, {"Location": "/"}, b"")}, "redirects in a loop"),
        ({"/": "<div id=app></div>"}, "found no page with text"),
    ],
)
def test_a_site_that_cannot_be_read_leaves_the_study_inconclusive(team, pages, cause):
    with hosted(pages) as site:
        study = crawled(team, site)
    text = team.client(team.viewer).get(study.get_absolute_url()).text
    assert ("Inconclusive" in text, cause in text) == (True, True)


def test_a_refresh_of_a_site_that_is_down_keeps_the_evidence(team):
    def hang_up(request):
        request.connection.shutdown(socket.SHUT_RDWR)
        return 200, {}, b""

    with small_site() as site:
        study = crawled(team, site)
        site.pages["/"] = hang_up
        study = refreshed(team, study)
    last = briefing(study).last_crawl
    assert (last.status, last.message, list(texts(study))) == (
        "failed",
        f"{site.host} stopped answering.",
        ["/"],
    )


def test_a_refresh_shows_what_changed_and_keeps_the_keys(team):
    with small_site(a=page("A", "It costs 49 euros."), b=page("B", "Old."), c=page("C", "Flaky.")) as site:
        study = crawled(team, site)
        keys, version = dict(study.sources.values_list("url", "key")), study.evidence_version
        assert (refreshed(team, study).evidence_version, briefing(study).changes) == (version, {})
        del site.pages["/b"]
        site.pages |= {
            "/a": page("A", "It costs 59 euros."),
            "/c": (503, {}, b""),
            "/pricing": page("P", "New."),
        }
        study = refreshed(team, study)
    changes = {source.url.removeprefix(site.url): source.change for source in study.sources.all()}
    assert changes == {"/": "", "/a": "changed", "/b": "gone", "/c": "", "/pricing": "new"}
    assert keys.items() <= dict(study.sources.values_list("url", "key")).items()
    assert (study.evidence_version, list(texts(study))) == (version + 1, ["/", "/a", "/c", "/pricing"])
    shown = team.client(team.viewer).get(study.sources.get(change="changed").get_absolute_url()).text
    assert "<del>49</del><ins>59</ins>" in shown


def test_added_addresses_and_files_join_the_evidence_with_no_other_fetch(team):
    with small_site() as site, hosted({"/talk": page("A talk", "They use Rewind.")}) as other:
        study, before = crawled(team, site), site.asked()
        allow_host(team.admin, team.workspace.pk, other.host)
        files = [
            ("notes.md", b"# Call\n\nThey are hiring."),
            ("saved.txt", page("Saved", "A saved page.").encode()),
        ]
        add_evidence(
            team.engineer,
            study,
            addresses=[site.url + "/", other.url + "/talk"],
            documents=files,
            screenshots=[("app.png", png().read())],
        )
        work_off()
        assert site.asked() == before
        remove_source(team.product, study.sources.get(url=site.url + "/"))
        study = refreshed(team, study)
    found = [(source.origin, source.rank, source.text[-13:]) for source in study.sources.readable()]
    assert found == [
        ("uploaded", 4, "y are hiring."),
        ("uploaded", 4, "A saved page."),
        ("added", 4, "y use Rewind."),
    ]
    assert study.captures.get().file.media_type == "image/jpeg"


def test_a_bad_file_adds_nothing_at_all(team):
    study = found_study(team.product, team.workspace, "Slotwise", "https://slotwise.example/", "produce")
    with pytest.raises(Invalid, match="not a PNG"):
        add_evidence(
            team.product, study, documents=[("notes.md", b"Fine.")], screenshots=[("app.png", b"<svg/>")]
        )
    assert not study.sources.exists()


def test_a_cancelled_crawl_fetches_nothing_more_and_a_second_delivery_does_nothing(team, site):
    allow_host(team.admin, team.workspace.pk, site.host)
    study = found_study(team.product, team.workspace, "Slotwise", site.url + "/", "produce")
    first = start_crawl(team.product, study)
    assert start_crawl(team.product, study) == first
    cancel_crawl(team.engineer, study)
    work_off()
    with pytest.raises(Refused, match="ended already"):
        cancel_crawl(team.product, study)
    assert (site.seen, briefing(study).verdict.why) == (
        [],
        "The crawl did not finish. Engineer Person cancelled it.",
    )
    done, asked = briefing(refreshed(team, study)).last_crawl, site.asked()
    Job.objects.filter(pk=done.job_id).update(status="queued")
    run_job(done.job_id)
    assert site.asked() == asked


def test_only_the_companys_own_hosts_and_repositories_are_followed():
    site = Site("Slot Wise", "https://www.slotwise.example/")
    ours = [
        "https://docs.slotwise.example/",
        "https://github.com/SlotWise-Inc/rota",
        "https://slotwise.example/terms",
    ]
    others = [
        "https://notslotwise.example/",
        "https://github.com/someone/rota",
        "https://github.com/slotwise/rota/issues/1",
    ]
    frontier = Frontier(site)
    for url in [
        *others,
        *reversed(ours),
        "https://slotwise.example/terms/",
        "https://slotwise.example/logo.png",
    ]:
        frontier.offer(url)
    assert ([frontier.take() for _ in ours], bool(frontier)) == (ours, False)
    assert [site.rank_of(url) for url in (*ours[:2], *others[:2])] == [1, 1, 4, 3]
    assert not Site("Slotwise", "https://medium.com/slotwise").holds("https://medium.com/other")


def test_typed_addresses_and_freshness():
    assert (
        typed_address(" Slotwise.example/docs?utm_source=x&page=2#top")
        == "https://slotwise.example/docs?page=2"
    )
    with pytest.raises(Invalid, match="not a web address"):
        typed_address("ftp://slotwise.example")
    today = date(2026, 6, 1)
    assert [freshness(date(2026, month, 1), today) for month in (5, 4)] == [
        "within_1_month",
        "within_6_months",
    ]
