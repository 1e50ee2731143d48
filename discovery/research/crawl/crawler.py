"""Walks one site. It stores nothing, so it can be run again at any point."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import urljoin

from django.conf import settings

from disco.base.errors import Refused
from disco.base.jobs.kinds import Progress
from discovery.research.crawl.addresses import USUAL_PLACES, Site, linked, same_page
from discovery.research.crawl.fetching import Absent, Fetched, Fetcher, Repeated, Spent
from discovery.research.crawl.frontier import Frontier
from discovery.research.crawl.reading import Page, read_page, read_sitemap
from discovery.research.models import Source
from discovery.research.vocabulary import Kind

MOST_SITEMAPS = 5
# Dead links and repeats count too, or a site of nothing else would use up all of the time.
TRIES_FOR_EACH_PAGE = 3
WORTH_SEEING = (Kind.HOME, Kind.PRICING, Kind.DOCS)
NO_TEXT = "It has no text without its scripts, which the crawl does not run."


@dataclass
class Harvest:
    site: Site
    # Each with its origin.
    pages: list[tuple[Page, str]] = field(default_factory=list)
    # Why each of these gave no source.
    skipped: dict[str, str] = field(default_factory=dict)
    # Those that the site says do not exist.
    absent: set[str] = field(default_factory=set)
    # Why the search was not complete.
    gaps: list[str] = field(default_factory=list)
    # The pages to capture, as they came, so that none is fetched twice.
    views: dict[Kind, Fetched] = field(default_factory=dict)


class Crawler:
    def __init__(self, site: Site, fetcher: Fetcher, progress: Progress) -> None:
        self.harvest, self._fetcher, self._progress = Harvest(site), fetcher, progress
        self._frontier = Frontier(site)
        self._texts: set[str] = set()
        self._guesses: set[str] = set()
        self._failures = 0

    def walk(self, known: Mapping[str, str]) -> Harvest:
        """`known` are the addresses that the study holds, with their origins. They come before new ones, so
        that a refresh compares like with like. Raises `Refused` if the site itself cannot be read."""
        try:
            home = self._fetcher.get(self.harvest.site.url)
        except Spent as limit:
            raise Refused(str(limit)) from limit
        self.harvest.site = Site(self.harvest.site.name, home.url)
        self._frontier = Frontier(self.harvest.site)
        self._keep(home, Source.Origin.CRAWLED)
        try:
            self._read_sitemaps()
            self._guess()
            self._visit_all(known)
            self._explore()
        except Spent as limit:
            self.harvest.gaps.append(str(limit))
        if self._failures:
            self.harvest.gaps.append(f"{self._failures} page{'s' * (self._failures > 1)} could not be read.")
        return self.harvest

    def add(self, addresses: Mapping[str, str]) -> Harvest:
        try:
            self._visit_all(addresses)
        except Spent as limit:
            had = {page.url for page, _ in self.harvest.pages} | self.harvest.skipped.keys()
            self.harvest.skipped |= {url: str(limit) for url in addresses if url not in had}
        return self.harvest

    def _visit_all(self, addresses: Mapping[str, str]) -> None:
        for url, origin in addresses.items():
            self._visit(url, origin)

    def _explore(self) -> None:
        """A refresh has room for a few new pages even where the known ones fill the limit."""
        most = max(settings.CRAWL_PAGES, len(self.harvest.pages) + settings.CRAWL_PAGES // 10)
        for _ in range(settings.CRAWL_PAGES * TRIES_FOR_EACH_PAGE):
            if self._frontier and len(self.harvest.pages) < most:
                self._visit(self._frontier.take(), Source.Origin.CRAWLED)
        if self._frontier:
            raise Spent(f"It stopped at its limit of {settings.CRAWL_PAGES} pages.")

    def _visit(self, url: str, origin: str) -> None:
        done = len(self.harvest.pages)
        self._progress(min(80, 80 * done // max(settings.CRAWL_PAGES, 1)), f"{done} read. Now {url[:120]}")
        try:
            self._keep(self._fetcher.get(url), origin)
        except Repeated:
            pass
        except Absent as refusal:
            self.harvest.absent.add(same_page(url))
            if url not in self._guesses:
                self.harvest.skipped[url] = str(refusal)
        except Refused as refusal:
            self._fail(url, str(refusal))

    def _keep(self, fetched: Fetched, origin: str) -> None:
        site, page = self.harvest.site, read_page(fetched)
        if site.holds(page.url):
            for link in page.links:
                self._frontier.offer(link)
            if (kind := site.kind_of(page.url)) in WORTH_SEEING and "html" in fetched.media_type:
                self.harvest.views.setdefault(kind, fetched)
        if not page.text:
            self._fail(page.url, NO_TEXT)
        elif page.text not in self._texts:
            # Many sites answer every unknown address with their home page.
            self._texts.add(page.text)
            self.harvest.pages.append((page, origin))
        elif origin != Source.Origin.CRAWLED:
            self.harvest.skipped[page.url] = "It says the same as another source."

    def _fail(self, url: str, why: str) -> None:
        self.harvest.skipped[url] = why
        self._failures += self.harvest.site.kind_of(url) != Kind.LEGAL

    def _read_sitemaps(self) -> None:
        home = self.harvest.site.url
        named = filter(None, (linked(home, url) for url in self._fetcher.sitemaps(home)))
        waiting = list(named) or [urljoin(home, "/sitemap.xml")]
        self._progress(2, "Reading the sitemap.")
        for url in islice(waiting, MOST_SITEMAPS):
            # A site needs no sitemap, so one that fails is no gap.
            with suppress(Refused):
                is_index, listed = read_sitemap(self._fetcher.get(url))
                if is_index:
                    waiting += listed
                else:
                    for address in listed:
                        self._frontier.offer(address)

    def _guess(self) -> None:
        for kind, path in USUAL_PLACES.items():
            if not self._frontier.has_seen(kind):
                self._guesses.add(url := urljoin(self.harvest.site.url, path))
                self._frontier.offer(url)
