from tests.exporters.reading import export
from tests.importers.documents import bring
from tests.team import Feature


def cover(feature):
    return export(feature, "brd.html").text.partition("Contents")[0]


def test_a_rename_retitles_the_vision_and_changes_nothing_else(team):
    feature = Feature(team, bring(team).space)
    feature.edit(feature["FEAT-1"], title="Seat offers")
    assert (feature.root.title, feature.root.provenance.origin) == ("Seat offers", "sourced")
    assert feature.stale == set()
    assert set(bring(team).plan.counts) == {"unchanged"}


def test_a_rename_after_signing_leaves_no_subtitle_and_lapses_nothing(feature):
    feature.sign_through("G0")
    feature.edit(feature["FEAT-1"], title="Seat offers")
    assert "Seat offers" in cover(feature)
    assert "Class waitlist" not in cover(feature)
    assert feature.signoffs.get("G0").stands


def test_a_vision_with_a_title_of_its_own_keeps_it_as_the_subtitle(feature):
    feature.edit(feature.root, title="No seat stays empty")
    feature.edit(feature["FEAT-1"], title="Seat offers")
    assert "No seat stays empty" in cover(feature)
