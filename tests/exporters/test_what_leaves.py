"""Every field of every kind, through every export."""

import pytest
from django.db import models

from disco.accounts.models import User, Workspace
from disco.hooks import item_kinds
from disco.items.changes import Create, Update
from disco.items.models import Space
from disco.items.services import apply_changes
from disco.signoff.kinds import Decision
from disco.signoff.services.verdicts import sign
from tests.exporters.reading import EVERY_HTML, SUMMARIES, export, export_pdf
from tests.memory import remembered

SCRIPTS = (
    '</title></style></script>"><script>alert(1)</script><img src=x onerror=alert(1)> '
    "[a](javascript:alert(1)) <javascript:alert(1)> ![b](javascript:alert(1)) [c](data:text/html,x) ADR-001"
)
NOT_FREE_TEXT = ("prefix", "uid", "rank", "implied", "override_basis")


def values_for(kind, text):
    own = [
        name
        for name, field in kind.own_fields.items()
        if isinstance(field, models.CharField | models.TextField)
        and not field.choices
        and name not in NOT_FREE_TEXT
    ]
    values = dict.fromkeys([*own, *(name for name in ("title", "text") if getattr(kind, name))], text)
    return values | ({"conditions": f"Class full = {text}"} if "conditions" in own else {})


def fill_every_field(feature, text, **options):
    """One item of each kind, and the feature's frame, with the text in each field."""
    # Passages come last, as a spec's need their spec.
    for kind in sorted(item_kinds, key=lambda kind: kind.display.is_passage):
        if kind.space == Space.Kind.FEATURE and kind.name != "source" and not kind.tree.is_fixed(None):
            parent = feature.graph.first(kind.tree.parents[0]) if kind.tree.needs_parent else None
            create = Create(feature.space, kind.name, values_for(kind, text), parent and parent.id, **options)
            apply_changes(feature.team.product.as_system(), [create])
    frame = [node for node in feature.graph.own if item_kinds[node.kind].tree.is_fixed(node.parent)]
    changes = [
        Update(node.id, values=values_for(item_kinds[node.kind], text), **options)
        for node in frame
        if node.kind != "feature" or not options
    ]
    (brief,) = (change for change in changes if "override" in change.values)
    override = Update(feature["BRIEF-1"].id, values={"override": brief.values.pop("override")})
    apply_changes(feature.team.product, changes)
    apply_changes(feature.team.product.as_system(), [override])


@pytest.fixture
@remembered
def scripted(team, feature):
    User.objects.update(name='"><script>alert(1)</script>')
    Workspace.objects.update(name='"><script>alert(1)</script>')
    for actor in (team.product, team.sponsor):
        actor.user.refresh_from_db()
    fill_every_field(feature, SCRIPTS)
    feature.edit(feature["RISK-1"], likelihood="low", impact="low")
    sign(team.sponsor, feature.ask("G0"), Decision("approve", SCRIPTS))
    return feature


def test_scripts_in_any_field_stay_text(scripted):
    for name in (*EVERY_HTML, *SUMMARIES):
        page = export(scripted, name)
        tags = [tag for tag, _ in page.tags]
        assert "<script>alert(1)</script>" in page.text
        assert (tags.count("script"), tags.count("img")) == (int(name == "dashboard.html"), 0)
        assert not [attribute for _, attrs in page.tags for attribute in attrs if attribute.startswith("on")]
        assert all(href.startswith("#") for href in page.values("a", "href")), name


def test_scripts_make_no_link_or_action_in_a_pdf(scripted):
    pdf = export_pdf(scripted.space, "rtm.pdf")
    assert "<script>alert(1)</script>" in "".join(page.extract_text() for page in pdf.pages)
    links = [note.get_object() for page in pdf.pages for note in page.get("/Annots", ())]
    assert links
    assert not [link for link in links if "/A" in link]


def test_classified_items_leave_a_placeholder_and_nothing_else(feature):
    fill_every_field(feature, "The xyzzy merger", classification="sensitive")
    feature.add("risk", text="See PER-1, ADR-001 and FR-1.", links={"cites": [feature["PER-1"]]})
    feature.approve("G0")
    for name in EVERY_HTML:
        for from_signed in (False, True):
            page = export(feature, name, from_signed=from_signed)
            assert "xyzzy" not in page.source, name
            assert "Withheld" in page.text, name
        included = export(feature, name, includes_classified=True).text
        assert "xyzzy" in included
        assert "This copy includes sensitive or regulated items." in included
    for name in SUMMARIES:
        assert not any("xyzzy" in export(feature, name, from_signed=each).source for each in (False, True))


def test_raising_a_classification_covers_the_signed_revision_too(feature):
    feature.sign_through("G1.5").edit(feature["CAND-1"], classification="sensitive")
    page = export(feature, "brd.html", from_signed=True)
    assert "Offer by text" not in page.source
    assert "Withheld (sensitive) CAND-1" in page.between("Options considered", "Scope")


def test_an_image_address_with_an_endless_number_stops_no_export(feature):
    feature.add("risk", text=f"Late. ![Chart](/images/{'9' * 5000}/)")
    assert "Late. Chart" in export(feature, "brd.html").text
