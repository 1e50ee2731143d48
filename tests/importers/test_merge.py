"""Properties of the three-way merge by field."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from disco.common.digests import digest
from disco.importers.merge import Base, MergedWords, Resolution, merge_fields, merge_words

TAKE, KEEP, CONFLICT = Resolution
seeded = settings(derandomize=True, database=None, max_examples=60, deadline=None)
# Few values, so that the sides often agree.
values = st.sampled_from(["", "a", "b", None, 2, ["a"]])
versions = st.fixed_dictionaries(dict.fromkeys(("title", "text", "priority", "notes"), values))


def merged(base, theirs, ours):
    resolved = merge_fields(Base(base), theirs, ours)
    return {name: (theirs if each is TAKE else ours)[name] for name, each in resolved.items()}


def conflicts(base, theirs, ours):
    return {name for name, each in merge_fields(Base(base), theirs, ours).items() if each is CONFLICT}


@pytest.mark.parametrize(
    ("theirs", "ours", "expected"),
    [("a", "a", KEEP), ("b", "a", TAKE), ("a", "b", KEEP), ("b", "b", KEEP), ("b", "c", CONFLICT)],
)
def test_each_case(theirs, ours, expected):
    assert merge_fields(Base({"text": "a"}), {"text": theirs}, {"text": ours}) == {"text": expected}


@seeded
@given(versions, versions, versions)
def test_no_edit_is_lost_unless_it_is_reported(base, theirs, ours):
    result, reported = merged(base, theirs, ours), conflicts(base, theirs, ours)
    for name in base:
        if ours[name] != base[name]:
            assert result[name] == ours[name]
        if theirs[name] != base[name]:
            assert (result[name] == theirs[name]) != (name in reported)


@seeded
@given(versions, versions, versions)
def test_the_sides_can_be_swapped(base, theirs, ours):
    reported = conflicts(base, theirs, ours)
    one, other = merged(base, theirs, ours), merged(base, ours, theirs)
    assert reported == conflicts(base, ours, theirs) == {name for name in base if one[name] != other[name]}


@seeded
@given(versions, versions, versions)
def test_merging_again_takes_nothing_and_reports_the_same(base, theirs, ours):
    result = merged(base, theirs, ours)
    assert TAKE not in merge_fields(Base(base), theirs, result).values()
    assert conflicts(base, theirs, result) == conflicts(base, theirs, ours)


@seeded
@given(versions, versions, versions)
def test_digests_serve_as_well_as_values(base, theirs, ours):
    digests = Base({name: digest(value) for name, value in base.items()}, digest)
    assert merge_fields(digests, theirs, ours) == merge_fields(Base(base), theirs, ours)


@seeded
@given(versions, versions)
def test_with_no_base_every_difference_is_a_conflict(theirs, ours):
    assert merged({}, theirs, ours) == ours
    assert conflicts({}, theirs, ours) == {name for name in ours if theirs[name] != ours[name]}


def test_a_field_that_the_file_leaves_out_is_not_merged():
    assert merge_fields(Base({"text": "a"}), {}, {"text": "a"}) == {}


def test_the_importers_own_rewriting_is_no_edit():
    base, theirs = {"text": "See FR-5."}, {"text": "See FR-6."}
    assert merge_fields(Base(base), theirs, base, as_written=base) == {"text": KEEP}
    assert merge_fields(Base(base), theirs, base, as_written={"text": "Unlike FR-5."}) == {"text": TAKE}


@pytest.mark.parametrize(
    ("base", "theirs", "ours", "kept", "taken"),
    [
        ("Use steel", "Metal it is", ["Use oak"], ["Use oak"], ["Metal it is"]),
        ("A b. C d. E f.", "A x. C y. E f.", ["A b. C z. E w."], ["A x. C z. E w."], ["A x. C y. E w."]),
        (
            "| a |  | b |",
            "| a | Must | c |",
            ["| a | Could | b |"],
            ["| a | Could | c |"],
            ["| a | Must | c |"],
        ),
        ("A b c d.", "A b x c d.", ["A d."], ["A d."], ["A b x c d."]),
        ("A b. C d.", "A b. C x.", ["A b.", "C y."], ["A b.", "C y."], ["A b.", "C x."]),
        ("", "Theirs", ["Ours"], ["Ours"], ["Theirs"]),
        ("A b c d.", "X b c d.", ["A b c y."], ["X b c y."], None),
        ("A b c d.", "A x c y.", ["A x c d."], ["A x c y."], None),
    ],
)
def test_a_disputed_sentence_or_cell_comes_whole_from_one_side(base, theirs, ours, kept, taken):
    assert merge_words(base, theirs, ours) == MergedWords(kept, taken)
