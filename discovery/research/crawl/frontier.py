"""Which address to fetch next."""

import heapq
from collections import Counter, defaultdict

from discovery.research.crawl.addresses import Site, depth_of, is_worth_reading, same_page
from discovery.research.vocabulary import Kind

MOST_ADDRESSES = 20_000
# How many turns each kind gets, against the others. Every kind's first page comes before any kind's tenth.
SHARES = {
    Kind.LLMS: 20,
    Kind.DOCS: 8,
    Kind.API_SPEC: 5,
    Kind.BLOG: 4,
    Kind.REPOSITORY: 3,
    Kind.CHANGELOG: 3,
    Kind.PRICING: 2,
    Kind.CAREERS: 2,
    Kind.CUSTOMERS: 2,
    Kind.ABOUT: 2,
    Kind.PAGE: 1.5,
    Kind.LEGAL: 0.01,
}


class Frontier:
    def __init__(self, site: Site) -> None:
        self.site = site
        self._waiting: dict[Kind, list[tuple[int, int, str]]] = defaultdict(list)
        self._taken: Counter[Kind] = Counter()
        self._known = {same_page(site.url)}

    def __bool__(self) -> bool:
        return any(self._waiting.values())

    def offer(self, url: str) -> None:
        is_ours = self.site.holds(url) or self.site.owns_repository(url)
        is_new = same_page(url) not in self._known and len(self._known) < MOST_ADDRESSES
        if is_ours and is_new and is_worth_reading(url):
            self._known.add(same_page(url))
            # The shallowest first; among those, in the order in which they were found.
            heapq.heappush(self._waiting[self.site.kind_of(url)], (depth_of(url), len(self._known), url))

    def has_seen(self, kind: Kind) -> bool:
        return bool(self._waiting[kind] or self._taken[kind])

    def take(self) -> str:
        kinds = [kind for kind in SHARES if self._waiting[kind]]
        kind = min(kinds, key=lambda kind: (self._taken[kind] + 1) / SHARES[kind])
        self._taken[kind] += 1
        return heapq.heappop(self._waiting[kind])[-1]
