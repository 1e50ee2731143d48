import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from disco.items.changes import Confirm, Create
from disco.items.services import apply_changes
from specs.models import Requirement
from tests.exporters.documents.papers import Paper, said
from tests.exporters.reading import EVERY_HTML, add_spec, export, paste_image


def test_a_brd_with_nothing_in_it_says_so_once(feature):
    paper = Paper(feature.space)
    assert said(paper.body) == "1 Summary Nothing that belongs in this document is written yet."
    assert paper.empty_sections == []


def test_the_srs_has_every_type_of_requirement_with_its_criteria(feature):
    spec = feature.add("spec", title="Offers")
    for name in Requirement.Type.values:
        found = feature.add("requirement", parent=spec, text=f"Must do {name}.", type=name)
        feature.add("criterion", parent=spec, text=f"Proves {name}.", links={"covers": [found]})
    feature.add("criterion", parent=spec, text="Proves nothing in particular.")
    page = export(feature, "srs.html")
    for name in Requirement.Type.values:
        assert f"Proves {name}." in page.between(f"Must do {name}.", "Must do")
    assert "Proves nothing in particular." in page.between("Further acceptance criteria", "Verification")


def test_one_line_fields_are_printed_as_typed(feature):
    feature.add("metric", title="Seats filled", baseline="- 5*2*3", target="> 95%")
    assert "- 5*2*3 > 95%" in export(feature, "brd.html").text


def test_keys_name_their_spec_once_there_are_two(feature):
    add_spec(feature)
    assert "SPEC-001/FR-1" not in export(feature, "srs.html").text
    add_spec(feature, "Leave a waitlist")
    text = export(feature, "brd.html").text
    assert "SPEC-001/FR-1 Offer each" in text
    assert "SPEC-002/FR-1 Offer each" in text
    # In the SRS, each spec's chapter names it.
    assert "Requirement FR-1 Offer each" in Paper(feature.space, "srs").under("SPEC-002: Leave a waitlist")


def test_only_a_guess_is_marked_in_the_text_and_sources_are_in_the_appendix(feature, team):
    guess = Create(feature.space, "risk", {"text": "Texts get lost."}, assumed="the vendor says so")
    apply_changes(team.product, [guess])
    persona = feature.add("persona", title="The Regular", text="Comes weekly.")
    checked = feature.add("risk", text="Seats stay empty.", links={"cites": [persona]})
    apply_changes(team.product, [Confirm(checked.id, evidence="a count in May")])
    feature.edit(persona, text="Comes daily.")
    paper = Paper(feature.space)
    assert paper.under("Risks") == "Texts get lost. RISK-1 Assumed Seats stay empty. RISK-2"
    assert paper.under("Sources") == (
        "Source Items Stated by Product Person PER-1 Assumed: the vendor says so RISK-1 "
        "Validated by Product Person: a count in May RISK-2 "
        "What is marked Assumed is a guess that nobody has confirmed. "
        "Not looked at since something that it depends on changed: RISK-2. "
        "Notes on items RISK-2 Relies on PER-1"
    )


@pytest.mark.parametrize("name", EVERY_HTML)
def test_every_link_within_a_file_has_one_place_to_go(feature, name):
    feature.sign_through("G2")
    spec = add_spec(feature)
    feature.add(
        "criterion", parent=spec, text="See ADR-001.", links={"covers": feature.graph.of("requirement")}
    )
    feature.add(
        "risk", text="ADR-001 and FR-1 may be wrong, and so may COV-1.", likelihood="low", impact="low"
    )
    page = export(feature, name)
    ids = page.values("*", "id")
    assert len(ids) == len(set(ids))
    assert {href[1:] for href in page.values("a", "href")} <= set(ids)
    assert f"#item-{feature['ADR-001'].id}" in page.values("a", "href")


def test_the_rtm_traces_marks_gaps_and_adds_up(feature):
    spec = add_spec(feature)
    feature.add("criterion", parent=spec, text="Stands alone.")
    feature.add("test_row", parent=spec, text="Times it", links={"covers": [feature["FR-1"]]})
    feature.add("test_row", parent=spec, text="Tests nothing")
    page = export(feature, "rtm.html")
    matrix = page.between("2 Matrix", "3 Goals")
    assert matrix.partition("Result")[2].strip() == (
        "INT-1 ADR-001 FR-1 Offer each freed seat. AC-1 A text goes out. TB-1 Sending tests/__init__.py "
        "No result FR-1 continued Tested directly TB-2 Times it No result "
        "No goal NFR-1 Answer within a second. No criterion No test "
        "No requirement AC-2 Stands alone. No test "
        "Covers nothing TB-3 Tests nothing No result"
    )
    assert (
        "Requirements that serve an intent 1 2 1 gap Requirements with a criterion 1 2 1 gap "
        "Criteria that name a requirement 1 2 1 gap Criteria with a test 1 2 1 gap "
        "Tests that cover something 2 3 1 gap Tests with a result 0 3 3 gaps Tests that pass 0 3 3 gaps"
    ) in page.text


def test_a_requirement_serves_the_intent_that_its_spec_serves(feature):
    entry = feature.add("backlog", title="Offers", links={"serves": [feature.root]})
    spec = feature.add("spec", title="Offers", links={"serves": [entry]})
    feature.add("requirement", parent=spec, text="Offer it.")
    assert "INT-1 FR-1 Offer it." in export(feature, "rtm.html").text


def test_only_this_features_readable_images_are_embedded(feature, team):
    other = team.start("Gift cards")
    secret = feature.add("risk", text="Hidden.", classification="sensitive")
    persona = feature.add("persona", title="The Regular")
    pasted = [paste_image(feature, persona), paste_image(feature, secret), paste_image(other, other.root)]
    strays = ["![](https://example.com/a.png)", "![](/images/99999999999999999999999/)"]
    feature.edit(persona, text=" ".join([*pasted, *strays]))
    (source,) = export(feature, "brd.html").values("img", "src")
    assert source.startswith("data:image/png;base64,")
    assert len(export(feature, "brd.html", includes_classified=True).values("img", "src")) == 2


@pytest.mark.parametrize("name", ["dashboard.html", "srs.html"])
def test_queries_do_not_grow_with_the_items(feature, name):
    def queries():
        spec = add_spec(feature)
        feature.add("persona", title="The Regular", text=paste_image(feature, spec))
        with CaptureQueriesContext(connection) as captured:
            export(feature, name)
        return len(captured)

    assert queries() == queries()


def test_the_srs_has_a_place_for_each_part_of_a_spec(feature):
    spec = add_spec(feature)
    for topic in ("out_of_scope", "api_surface", "data_model", "test_environment", "dependencies"):
        feature.add("section", parent=spec, topic=topic, text=f"On {topic.replace('_', ' ')}.")
    feature.add("state_row", parent=spec, conditions="Full = *\nWaiting = *", text="It reads Book.")
    feature.add("edge_case", parent=spec, text="Joining twice.")
    feature.add("failure_test", parent=spec, text="A second join", expected="It is refused.")
    feature.add("contract", parent=spec, code="# Pattern: Roster\nclass Line:\n    def __init__(self): ...")
    page = export(feature, "srs.html")
    for heading, words in [
        ("Out of scope", "On out of scope."),
        ("API surface", "On api surface."),
        ("Data model", "On data model."),
        ("Test environment", "On test environment."),
        ("Dependencies", "On dependencies."),
        ("States", "It reads Book."),
        ("Edge cases", "Joining twice."),
        ("Failure tests", "It is refused."),
    ]:
        assert words in page.text.rpartition(heading)[2][:150], heading
    assert (
        "<pre><code># Pattern: Roster\nclass Line:\n    def __init__(self): ...</code></pre>" in page.source
    )
    assert "<pre><code>Full = *\nWaiting = *</code></pre>" in page.source
