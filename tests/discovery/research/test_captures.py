from discovery.research.crawl import capturing
from discovery.research.crawl.fetching import Fetcher
from discovery.research.vocabulary import Kind
from tests import needs
from tests.discovery.research.site import hosted, page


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
