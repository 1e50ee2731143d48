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
from discovery.research.crawl import capturing, fetching
from discovery.research.crawl.addresses import Site, typed_address
from discovery.research.crawl.crawler import Crawler
from discovery.research.crawl.fetching import Fetched, Fetcher
from discovery.research.crawl.frontier import Frontier
from discovery.research.crawl.reading import is_html, read_page
from discovery.research.crawl.starting import cancel_crawl, start_crawl
from discovery.research.evidence import freshness
from discovery.research.studies import add_evidence, crawl_again, found_study, remove_source
from discovery.research.vocabulary import Kind
from tests import needs
from tests.agents import work_off
from tests.discovery.research.making import briefing, crawled, refreshed, texts
from tests.discovery.research.site import hosted, page
from tests.site.world import png

HTML = {"Content-Type": "text/html"}


def small_site(**pages):
    home = page("Home", "Booking software.", links=[f"/{name}" for name in pages])
    return hosted({"/": home, **{f"/{name}": found for name, found in pages.items()}})


def walked(site, *others):
    """With no database."""
    fetcher = Fetcher({server.host for server in (site, *others)})
    return Crawler(Site("Slotwise", site.url + "/"), fetcher, lambda *progress: None).walk({})


def paths(harvest):
    return ["/" + found.url.split("/", 3)[-1] for found, _ in harvest.pages]


def changes(study):
    return {"/" + url.split("/", 3)[-1]: change for url, change in study.sources.values_list("url", "change")}


def moved(to):
    return 301, {"Location": to}, b""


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


def test_at_the_page_limit_each_telling_kind_has_had_its_turn(site, settings):
    settings.CRAWL_PAGES = 16
    harvest = walked(site)
    kinds = [harvest.site.kind_of(found.url) for found, _ in harvest.pages]
    assert len(kinds) == 16
    assert {"llms_txt", "api_spec", "official_docs", "changelog", "blog", "pricing", "careers"} <= set(kinds)
    assert "It stopped at its limit of 16 pages." in harvest.gaps


def test_it_stops_at_the_limit_on_bytes(settings):
    settings.CRAWL_MEGABYTES = 1
    heavy = {name: page(name, name, head=f"<!-- {'x' * 700_000} -->") for name in "abc"}
    with small_site(**heavy) as site:
        harvest = walked(site)
    assert (paths(harvest), harvest.gaps) == (["/", "/a", "/b"], ["It stopped at its limit of 1 MB."])


def test_a_crawl_delay_that_outlasts_the_time_limit_ends_the_crawl(site, settings):
    settings.CRAWL_SECONDS = 30
    site.pages["/robots.txt"] = (200, {}, b"User-agent: Disco\nCrawl-delay: 30\n")
    assert (walked(site).gaps, list(site.asked())) == (
        ["It stopped at its limit of 30 seconds."],
        ["/robots.txt", "/"],
    )


def test_one_hosts_long_crawl_delay_costs_only_its_own_pages():
    with (
        small_site(a="<p>A</p>", b="<p>B</p>") as slow,
        small_site(a=moved(slow.url + "/a"), b=moved(slow.url + "/b"), c="<p>C</p>") as site,
    ):
        slow.pages["/robots.txt"] = (200, {}, b"User-agent: *\nCrawl-delay: 3600\n")
        harvest = walked(site, slow)
    assert paths(harvest) == ["/", "/a", "/c"]
    assert "asks for 3600 seconds" in harvest.skipped[site.url + "/b"]


@pytest.mark.parametrize(
    "unknown",
    [
        page("Page not found | Slotwise", "Sorry, try the search."),
        "<h1>Home</h1><p>Booking software.</p>",
        (403, {}, b"AccessDenied"),
        moved("/"),
        moved("/login"),
    ],
    ids=["apology", "home", "file store", "redirect", "login"],
)
def test_however_a_site_answers_for_a_page_it_lacks_that_is_no_source_and_no_gap(unknown):
    pages = dict.fromkeys(["/llms.txt", "/openapi.json", "/docs", "/pricing"], unknown)
    with hosted({"/": "<h1>Home</h1><p>Booking software.</p>", "/login": "<p>Log in</p>", **pages}) as site:
        harvest = walked(site)
    assert (paths(harvest), harvest.gaps, harvest.skipped, list(harvest.views)) == (["/"], [], {}, ["home"])


def test_a_page_that_forwards_is_followed_and_a_page_is_no_api_specification():
    forward = '<html><head><meta http-equiv="Refresh" content="0; URL=/en/"></head></html>'
    with hosted({"/": forward, "/en/": "<p>Hello</p>", "/openapi.json": page("Oops", "Lost?")}) as site:
        harvest = walked(site)
    assert (paths(harvest), harvest.gaps) == (["/en/"], [])


def test_sitemaps_that_were_not_read_are_a_gap():
    index = "".join(f"<sitemap><loc>/{number}.xml</loc></sitemap>" for number in range(5))
    with hosted({"/": "<p>Hello</p>", "/sitemap.xml": f"<sitemapindex>{index}</sitemapindex>"}) as site:
        assert walked(site).gaps == ["It read only 5 of the sitemaps."]


def test_no_null_character_of_a_site_reaches_the_database(team):
    odd = {"a": (200, {"Content-Type": "video/\0; charset*=a\0''b"}, b"\0"), "b": page("B&#0;", "&#0;Text\0")}
    with small_site(**odd, c=moved("http://a\0b/")) as site:
        study = crawled(team, site)
    assert (list(texts(study)), list(skipped(study))) == (["/", "/b"], ["a", "c"])


def test_a_run_of_comments_does_not_hang_the_reader():
    comments = b"<!-- a -->" * 300
    assert (is_html(comments + b"# Notes"), is_html(comments + b"<html>")) == (False, True)


def test_a_date_to_come_does_not_make_a_page_fresh():
    content = b'<p>Talks</p><time datetime="2020-03-02"></time><time datetime="2999-01-01"></time>'
    assert read_page(Fetched("https://a.example/", "text/html", "", "", content)).dated == date(2020, 3, 2)


def test_it_pauses_between_requests(settings, monkeypatch):
    settings.CRAWL_PAUSE_SECONDS, pauses = 50, []
    monkeypatch.setattr(fetching.time, "sleep", pauses.append)
    with small_site(a="<p>A</p>") as site:
        fetcher = Fetcher({site.host})
        fetcher.get(site.url + "/"), fetcher.get(site.url + "/a")
    assert [pause > 25 for pause in pauses if pause] == [True]


def test_each_bad_page_is_skipped_with_its_cause(team, monkeypatch):
    monkeypatch.setattr(fetching, "PAGE_SECONDS", 1.5)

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
        ("Größe und Maße.", "utf-8", "", '<meta charset="utf-16">'),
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
    assert changes(study) == {"/": "", "/a": "changed", "/b": "gone", "/c": "", "/pricing": "new"}
    assert keys.items() <= dict(study.sources.values_list("url", "key")).items()
    assert (study.evidence_version, list(texts(study))) == (version + 1, ["/", "/a", "/c", "/pricing"])
    shown = team.client(team.viewer).get(study.sources.get(change="changed").get_absolute_url()).text
    assert "<del>49</del><ins>59</ins>" in shown


def test_a_refresh_of_a_large_site_that_has_not_changed_changes_nothing(team, settings):
    settings.CRAWL_PAGES = 10
    with small_site(**{name: f"<p>{name}</p>" for name in "abcdefghijkl"}) as site:
        study, once = crawled(team, site), site.asked()
        assert refreshed(team, study).evidence_version == study.evidence_version
        assert (study.sources.count(), site.asked()) == (10, once + once)


def test_a_page_that_moves_keeps_its_key_and_one_that_leads_home_is_gone(team):
    with small_site(a="<p>A</p>", b="<p>B</p>") as site:
        study = crawled(team, site)
        key = study.sources.get(text="A").key
        site.pages |= {"/a": moved("/new/a/"), "/new/a/": "<p>A</p>", "/b": moved("/")}
        refreshed(team, study)
    assert (changes(study), study.sources.get(text="A").key) == ({"/": "", "/new/a/": "", "/b": "gone"}, key)


def test_correcting_the_address_drops_the_other_companys_pages(team):
    with small_site(a="<p>Theirs</p>") as wrong, hosted({"/": "<p>Ours</p>"}) as right:
        study, asked = crawled(team, wrong), wrong.asked()
        allow_host(team.admin, team.workspace.pk, right.host)
        crawl_again(team.product, study, right.url + "/")
        with pytest.raises(Refused, match="under way"):
            crawl_again(team.product, study, wrong.url + "/")
        work_off()
    assert (texts(study), wrong.asked()) == ({"/": "Ours"}, asked)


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


def test_a_cancelled_crawl_fetches_nothing_more_and_a_second_delivery_does_nothing(team, site, settings):
    settings.CRAWL_PAGES = 1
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


@pytest.mark.parametrize(
    ("name", "url", "owned", "others"),
    [
        ("Meta", "https://app.meta.example/", ["meta", "MetaHQ", "get-meta"], ["metabase", "apple", "app"]),
        ("Slotwise Ltd.", "https://docs.slot.co.uk/", ["slot", "slot-labs"], ["docsify", "co"]),
        ("Slotwise", "https://github.com/slotwise", ["slotwise"], ["github"]),
    ],
)
def test_a_repository_is_official_only_under_the_companys_name(name, url, owned, others):
    owners = [*owned, *others]
    assert [
        each for each in owners if Site(name, url).owns_repository(f"https://github.com/{each}/x")
    ] == owned


def test_a_redirect_within_the_site_does_not_make_it_smaller():
    typed = Site("Slotwise", "https://slotwise.example/")
    site, renamed = (
        typed.entered_at("https://about.slotwise.example/de/"),
        typed.entered_at("https://new.example/"),
    )
    assert (site.holds("https://docs.slotwise.example/"), site.kind_of(site.home)) == (True, "home")
    assert (renamed.holds("https://docs.new.example/"), renamed.holds(typed.url)) == (True, False)


def test_translations_come_last_and_no_kind_crowds_out_another(monkeypatch):
    monkeypatch.setattr("discovery.research.crawl.frontier.MOST_WAITING", 2)
    root = "https://slotwise.example"
    frontier, taken = Frontier(Site("Slotwise", root, root + "/de/")), []
    for path in ("/fr/docs", "/checkout", "/docs/login", "/a", "/b", "/c", "/de/docs/x/y", "/docs/checkout"):
        frontier.offer(root + path)
    while frontier:
        taken.append(frontier.take().removeprefix(root))
    assert taken == ["/docs/checkout", "/de/docs/x/y", "/a", "/b", "/fr/docs"]


def captured(monkeypatch, pages):
    monkeypatch.setattr(capturing, "PROGRAMS", [needs.chromium()])
    with hosted(pages) as site:
        fetcher = Fetcher({site.host})
        views = {kind: fetcher.get(f"{site.url}/{kind}") for kind in (Kind.PRICING, Kind.DOCS)}
        shots, note = capturing.capture(views, fetcher)
    return [shot.label for shot in shots], note


def test_a_page_that_never_yields_does_not_hold_the_worker(monkeypatch):
    monkeypatch.setattr(capturing, "SECONDS", 1.5)
    monkeypatch.setattr(capturing, "PATIENCE_MS", 0)
    pages = dict.fromkeys(["/pricing", "/official_docs"], "<script>for (;;) {}</script>")
    assert captured(monkeypatch, pages) == (
        [],
        "These could not be drawn in full: Pricing, desktop; Documentation, desktop.",
    )


def test_a_page_is_captured_with_its_style_or_not_at_all(monkeypatch):
    monkeypatch.setattr(capturing, "MOST_PARTS", 0)
    pages = {
        "/pricing": '<link rel="stylesheet" href="/missing.css">',
        "/official_docs": page("Docs"),
        "/site.css": (200, {"Content-Type": "text/css"}, b"h1 {color: navy}"),
    }
    assert captured(monkeypatch, pages) == (
        ["Documentation, desktop"],
        "These could not be drawn in full: Pricing, desktop.",
    )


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
