"""Makes exports, and reads them back as a person would."""

import io
from html.parser import HTMLParser

from PIL import Image
from pypdf import PdfReader

from disco.exporters.documents.pdf import why_no_pdf
from disco.exporters.registry import EXPORTERS, request_for
from disco.exporters.services import make_files
from disco.items.files import store_file
from disco.items.models import Item
from tests.memory import remembered
from tests.needs import lacking

# These print only a few lines, with no key and no signature.
SUMMARIES = ["brief.html", "update.html"]
_OFFERED = (f"{name}.html" for name, each in EXPORTERS.items() if each.group and "html" in each.suffixes)
EVERY_HTML = [name for name in _OFFERED if name not in SUMMARIES]


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.source = content.decode()
        self.tags, self._words, self._is_shown = [], [], False
        self.feed(self.source)
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self._is_shown |= tag == "body"
        self._words.append(" " * (tag in ("p", "td", "th", "dt", "dd", "li")))

    def handle_data(self, data):
        if self._is_shown:
            self._words.append(data)

    def values(self, tag, name):
        return [attrs[name] for found, attrs in self.tags if tag in (found, "*") and name in attrs]

    def between(self, start, end):
        """The text under a heading. Its last occurrence is the one past the table of contents."""
        return self.text.rpartition(start)[2].partition(end)[0]


def export(feature, name, **options):
    return Page(request_for(feature.space, name, **options).render())


def export_files(actor, space, name, **options):
    """The texts of a folder or a hand-off, by path."""
    files = make_files(actor, request_for(space, name, **options))
    return {path: content.decode() for path, content in files.items()}


def needs_pdf():
    if reason := why_no_pdf():
        lacking(reason)


def export_pdf(space, name, **options):
    needs_pdf()
    return PdfReader(io.BytesIO(request_for(space, name, **options).render()))


def paste_image(feature, node):
    """Returns the Markdown that shows it."""
    png = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(png, "PNG")
    item = Item.objects.get(pk=node.id)
    stored = store_file(feature.space.workspace_id, "sketch.png", png.getvalue(), "image/png", item=item)
    return f"![Sketch](/images/{stored.pk}/)"


@remembered
def add_spec(feature, title="Join a waitlist"):
    """A spec with one requirement that is traced all the way, and one that is not."""
    spec = feature.add("spec", title=title)
    decision = feature.add("decision", title="Hold seats", text="For 30 minutes.", is_detail=True)
    links = {"serves": [feature.root], "cites": [decision]}
    offer = feature.add("requirement", parent=spec, text="Offer each freed seat.", links=links)
    criterion = feature.add("criterion", parent=spec, text="A text goes out.", links={"covers": [offer]})
    feature.add(
        "test_row", parent=spec, text="Sending", path="tests/__init__.py", links={"covers": [criterion]}
    )
    feature.add("requirement", parent=spec, text="Answer within a second.", type="quality")
    return spec
