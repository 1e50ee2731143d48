import io
import re
from datetime import timedelta

import docx
import pgtrigger
import pytest
from django.test import Client
from django.utils import timezone
from PIL import Image
from pypdf import PdfReader

from disco.documents.blocks import fenced
from disco.exporters.documents.pdf import print_pdf
from disco.exporters.registry import request_for
from disco.items.changes import Create
from disco.items.files import store_image
from disco.items.models import Item
from disco.items.services import apply_changes
from disco.reporting.metrics.services import NewReading, record_readings
from disco.sharing.links import make_link
from disco.signoff.kinds import REQUEST_CHANGES, Decision
from disco.signoff.services.verdicts import sign
from disco.workspaces.brand import Brand, set_brand
from discovery.answers import answer_named
from tests.documents.documents import Document
from tests.exporters.reading import export, export_pdf, needs_pdf, paste_image
from tests.reporting.updates.helpers import post
from tests.site.probing import png

MANY = 40
TEXTS = {
    "prose": "Members who join the line get a text within a minute, and may claim the seat. " * 4,
    "short": "Short",
    "capitals": "WWW MMM WOMEN WORK WITH WOW " * 10,
    "one word": "m" * 300,
    "chinese": "会员加入候补名单后一分钟内收到短信" * 15,
    "russian": "Жители шумных жилищ ждут широких мощных щитов. " * 6,
}


def brief(feature, **options):
    return export(feature, "brief.html", **options)


def fill_up(feature, words):
    team, today, title = feature.team, timezone.localdate(), words[:190]
    feature.edit(feature["FEAT-1"], title=title[:120])
    feature.edit(feature.root, text=words * 3)
    feature.edit(answer_named(feature.graph, "why"), text="\n\n".join([f"So: {words * 3}"] * MANY))
    metric = dict.fromkeys(("title", "baseline", "target", "timeframe"), title)
    items = [("metric", metric), ("question", {"title": title})]
    items += [("scope", {"text": words, "side": side}) for side in ("in", "out")]
    items *= MANY
    items += [("milestone", {"title": title, "date": str(today + timedelta(day))}) for day in range(MANY)]
    launch = {"title": "Launch", "date": str(today + timedelta(400)), "release": "this"}
    apply_changes(team.product, [Create(feature.space, *item) for item in (*items, ("milestone", launch))])
    set_brand(team.admin, team.workspace, Brand(logo=png().read()))
    post(feature, text="Late.", own_state="off_track", own_reason=words[:290])


def on_one_page(feature, **options):
    """Checks that it needs no second page even without the rule that would hide an overflow."""
    needs_pdf()
    request = request_for(feature.space, "brief.pdf", **options)
    html = request.exporter.render(request).decode()
    unclipped, found = re.subn(r"main \{ height: \d+pt; overflow: hidden; \}", "", html)
    [page] = PdfReader(io.BytesIO(print_pdf(unclipped))).pages
    assert (found, "does not count as signed" in page.extract_text()) == (1, True)
    return html


def test_a_fresh_idea_is_one_page_that_says_what_is_missing(feature):
    [page] = export_pdf(feature.space, "brief.pdf").pages
    text = page.extract_text()
    assert all(words in text for words in ("DRAFT", "Not written yet.", "No dates yet.", "Not drawn yet."))


@pytest.mark.parametrize("sort", TEXTS)
def test_a_large_feature_is_cut_to_one_page_and_what_is_cut_is_counted(feature, sort):
    fill_up(feature, TEXTS[sort])
    Document(feature).save({"id": "picture", "style": "picture", "text": paste_image(feature, feature.root)})
    html = on_one_page(feature)
    sections = dict(re.findall(r'(?s)<section id="(\w+)">(.*?)</section>', html))
    entries = {
        "problem": "<p>",
        "success": '<th scope="row">',
        "scope": "<li>",
        "timeline": "<li ",
        "asks": "<li>",
    }
    counted = {
        name: sections[name].count(tag) + sum(map(int, re.findall(r"and (\d+) more", sections[name])))
        for name, tag in entries.items()
    }
    assert counted == {
        "problem": MANY,
        "success": MANY,
        "scope": 2 * MANY,
        "timeline": MANY + 1,
        "asks": MANY + 1,
    }
    assert "Launch" in sections["timeline"]


@pytest.mark.parametrize("size", [(1500, 400), (400, 900)])
def test_where_one_entry_of_each_list_would_not_fit_the_lines_are_shorter(team, feature, size):
    words = TEXTS["prose"]
    Image.new("RGB", size, "red").save(content := io.BytesIO(), "PNG")
    stored = store_image(team.product, feature.space, "picture.png", content.getvalue())
    Document(feature).save({"id": "first", "style": "picture", "text": f"![Large](/images/{stored.pk}/)"})
    fill_up(feature, words)
    spec = feature.add("spec", title="Join")
    for level in (None, "sensitive", None):
        feature.add("requirement", parent=spec, text=words, is_later=True, classification=level)
    sign(team.sponsor, feature.fill("G0").ask("G0"), Decision(REQUEST_CHANGES.name, words, words))
    feature.edit(feature.root, text=words * 3)
    feature.edit(answer_named(feature.graph, "why"), text=f"So: {words * 3}\n\nAnd more.")
    assert 'alt="Large"' in on_one_page(feature, includes_classified=True)


def test_it_has_the_problem_success_scope_timeline_and_asks_without_a_key(team, feature):
    feature.sign_through("G2")
    day = timezone.localdate() + timedelta(400)
    feature.add("milestone", title="Launch", date=str(day), release="this")
    feature.add("question", title="Does MET-1 count no-shows?", owner=team.qa.user_id)
    text = brief(feature).text
    assert "Fill every freed seat. Chosen: Offer by text." in text
    assert "Problem Evening classes run with empty seats." in text
    assert "Empty seats Under 5%" in text
    assert "In Joining a waitlist Out Quiet hours" in text
    assert f"Vision, scope and brief signed {day:%-d %b %Y} Launch" in text
    assert "QA Person to answer “Does “Empty seats” count no-shows?”" in text
    assert "The brief was signed by Product Person and Engineer Person" in text
    assert not re.search(r"DRAFT|[A-Z]+-\d|G\d", text)
    file = docx.Document(io.BytesIO(request_for(feature.space, "brief.docx").render()))
    in_word = "".join(file.element.xpath("//w:t/text()"))
    assert all(
        words in in_word for words in ("Evening classes", "Under 5%", "Quiet hours", "Launch", "no-shows")
    )


def test_a_measure_shows_its_latest_reading_unless_it_is_withheld(team, feature):
    metric = feature.add("metric", title="Empty seats", baseline="14%", target="Under 5%")
    record_readings(team.qa, Item.objects.get(pk=metric.id), [NewReading(timezone.localdate(), "6%")])
    assert "Empty seats 14% (now 6%) Under 5%" in brief(feature).text
    feature.edit(metric, classification="sensitive")
    assert "%" not in brief(feature).text


def test_the_signed_edition_and_a_share_link_leave_out_what_is_not_signed(team, feature):
    feature.sign_through("G2").edit(feature["SC-1"], text="Anything goes.")
    feature.add("question", title="At night?")
    assert "DRAFT" in brief(feature).text
    signed = brief(feature, from_signed=True).text
    assert not any(words in signed for words in ("DRAFT", "Anything goes", "At night"))
    shared = Client().get(make_link(team.product, feature.space, "brief", days=1)[1]).text
    assert ("Joining a waitlist" in shared, "Anything goes" in shared) == (True, False)
    assert "A change is pending" in shared
    assert 'class="shared-banner"' in shared


def test_a_signed_page_marks_a_line_that_no_signature_covers(feature):
    spec = feature.add("spec", title="Join")
    feature.add("requirement", parent=spec, text="A standing place.", is_later=True)
    for gate in ("G0", "G1.5", "G2"):
        feature.fill(gate).approve(gate)
    assert "Later A standing place (not signed)" in brief(feature).text


def test_the_picture_is_the_first_that_may_be_shown(feature):
    secret = feature.add("persona", title="The Regular", classification="sensitive")
    Document(feature).save(
        {"id": "a", "style": "picture", "text": paste_image(feature, secret), "classification": "sensitive"},
        {"id": "b", "after": "a", "style": "code", "text": fenced("not a diagram", "mermaid")},
        {"id": "c", "after": "b", "style": "code", "text": fenced("flowchart LR\n  A --> B", "mermaid")},
    )
    assert brief(feature).values("img", "alt") == ["A diagram from the document"]
    included = brief(feature, includes_classified=True)
    assert (included.values("img", "alt"), "Classified" in included.text) == (["Sketch"], True)


def test_a_damaged_log_is_said_at_the_top_and_makes_it_a_draft(feature):
    feature.sign_through("G2")
    with pgtrigger.ignore("signoff.LogEntry:append_only"):
        feature.space.log.filter(number=2).delete()
    opening = brief(feature).text[:200]
    assert ("DRAFT" in opening, "Alarm in the log of signatures" in opening) == (True, True)
