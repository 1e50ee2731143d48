"""What Ctrl/Cmd+K offers: items, features, studies and pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from django.urls import reverse

from disco.accounts.actors import Actor
from disco.accounts.models import Workspace
from disco.accounts.roles import PRODUCT
from disco.hooks import panels
from disco.items import search
from disco.items.keys import is_key
from disco.items.kinds import name_of
from disco.items.models import Space
from disco.items.search import excerpt
from discovery.research.models import Study

MOST_ITEMS = 8
MOST_PLACES = 5
# Each a name, a route that takes the workspace, and an icon.
WORKSPACE_PAGES = (
    ("Home", "home", "house"),
    ("Product context", "context", "book-open"),
    ("Portfolio", "portfolio", "layout-dashboard"),
    ("Validation board", "validation-board", "flask-conical"),
    ("Research", "studies", "flask-conical"),
    ("Code", "code", "code"),
    ("Review audits", "audit-review", "clipboard-check"),
    ("Settings: members", "members", "users"),
    ("Settings: sign-off policy", "policy", "settings"),
    ("Settings: templates", "document-templates", "settings"),
    ("Settings: agents", "agent-settings", "settings"),
    ("Settings: tokens", "tokens", "settings"),
    ("Settings: signing keys", "public-keys", "settings"),
    ("Settings: private hosts", "private-hosts", "settings"),
    ("Settings: sharing", "sharing-settings", "settings"),
    ("Settings: webhooks", "webhooks", "settings"),
)
PRODUCT_PAGES = (
    ("New feature", "new-feature", "plus"),
    ("New study", "new-study", "plus"),
    ("Import a PRD", "import", "upload"),
)


@dataclass(frozen=True)
class Choice:
    name: str
    url: str
    icon: str = ""
    key: str = ""
    where: str = ""
    excerpt: str = ""


class Palette:
    """Finds what the palette offers. The contents of the space `here`, which the person is in, come first."""

    def __init__(self, actor: Actor, workspace: Workspace, typed: str, here: int | None = None) -> None:
        self.actor, self.workspace, self.typed, self.here = actor, workspace, typed, here
        self.words = search.words_of(typed)
        self.hits = search.search(actor, workspace, typed, near=here, most=MOST_ITEMS + 1)
        features = Space.objects.visible_to(actor).features().filter(workspace=workspace)
        self.features = list(features.select_related("workspace").order_by("-changed_at"))

    @property
    def has_more(self) -> bool:
        return len(self.hits) > MOST_ITEMS

    @property
    def groups(self) -> list[tuple[str, list[Choice]]]:
        features = (Choice(space.name, space.get_absolute_url(), "flag") for space in self.features)
        places = [
            ("Features", self._matching(features)),
            ("Studies", self._matching(self._studies()) if self.words else []),
            ("Pages", self._matching(self.pages())),
        ]
        items = ("Items", self._items())
        groups = [items, *places] if self.words and is_key(self.words[0]) else [*places, items]
        return [group for group in groups if group[1]]

    def _matching(self, choices: Iterable[Choice]) -> list[Choice]:
        found = (choice for choice in choices if search.has_all(f"{choice.name} {choice.where}", self.words))
        return list(islice(found, MOST_PLACES))

    def _items(self) -> list[Choice]:
        return [
            Choice(
                name_of(node),
                reverse("item", args=[node.id]),
                key=node.ref,
                where=space.name,
                excerpt=excerpt(node, self.typed),
            )
            for space, node in self.hits[:MOST_ITEMS]
        ]

    def _studies(self) -> Iterator[Choice]:
        studies = Study.objects.visible_to(self.actor).filter(space__workspace=self.workspace)
        for study in studies.order_by("archived", "-space__changed_at"):
            site = study.url.split("://")[-1].strip("/")
            yield Choice(study.space.name, study.get_absolute_url(), "flask-conical", where=site)

    def pages(self) -> Iterator[Choice]:
        for space in self.features:
            if space.pk == self.here:
                yield from self._pages_of(space)
        starts = PRODUCT_PAGES if self.actor.holds(PRODUCT, self.workspace.pk) else ()
        for name, route, icon in (*WORKSPACE_PAGES, *starts):
            yield Choice(name, reverse(route, args=[self.workspace.slug]), icon)
        yield Choice("Inbox", reverse("inbox"), "bell")
        yield Choice("Your profile", reverse("profile"), "user")
        for space in self.features:
            if space.pk != self.here and self.words:
                yield from self._pages_of(space)

    def _pages_of(self, space: Space) -> Iterator[Choice]:
        # A feature's name alone means the feature, and not each of its pages.
        if self.words and search.has_all(space.name, self.words):
            return
        home = space.get_absolute_url()
        for panel in panels:
            yield Choice(panel.label, space.page_url(panel.name), panel.icon, where=space.name)
        for name, url, icon in (
            ("Dashboard", f"{home}dashboard/", "layout-dashboard"),
            ("To review", f"{home}stale/", "eye"),
            ("Signed log", reverse("space-log", args=[space.pk]), "signature"),
            ("Archive", reverse("space-archive", args=[space.pk]), "archive"),
        ):
            yield Choice(name, url, icon, where=space.name)
