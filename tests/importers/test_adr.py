import pytest

from disco.common.errors import Invalid
from disco.folder.files import as_zip
from disco.importers.formats import is_folder, read
from discovery.tracking.dates import date_in
from tests.importers.documents import bring, keys, said

BODY = "\n## Context\n\nSeats stay empty.\n\n## Decision\n\nOffer them.\n"
MADR = """---
status: accepted
date: 2024-03-05
decision-makers: [Product, Engineering]
---
# Hold a seat

## Context and Problem Statement

Seats stay empty. <!-- optional -->

```yaml
status: rejected
## Decision
```

## Considered Options

* Hold
* Book

## Decision Outcome

Chosen option: "Hold".

### Consequences

* Good, because it is fair.

## More Information

See the pilot.
"""


def record(number, status="Accepted", title="Offer seats"):
    return f"# {number}. {title}\n\nDate: 2024-01-0{number}\n\n## Status\n\n{status}\n{BODY}"


def folder(files):
    return read("adr.zip", as_zip({f"adr/{name}": text for name, text in files.items()}))


def ties(reading):
    return [(found.key, name, other.key) for found in reading.items for name, other in found.links]


def test_each_section_of_a_single_record_goes_to_its_field():
    reading = read("0007-hold.md", MADR.encode())
    assert (reading.format, reading.name, reading.unmapped, keys(reading, "decision")) == (
        *("adr", "Hold a seat", [], ["ADR-007"]),
    )
    assert reading.items[0].values == {
        "title": "Hold a seat",
        "status": "accepted",
        "date": "2024-03-05",
        "deciders": "Product, Engineering",
        "context": "Seats stay empty.\n\n```yaml\nstatus: rejected\n## Decision\n```",
        "options": "* Hold\n* Book",
        "text": 'Chosen option: "Hold".\n\n**More Information**\n\nSee the pilot.',
        "consequences": "* Good, because it is fair.",
    }


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("## Status\n\n✅ **REJECTED**", "rejected"),
        ("## Status: Deprecated", "deprecated"),
        ("## Status\n\nAccepted after a review, which\nsuperseded the draft.", "accepted"),
        ("* Status: approved", "accepted"),
        ("**Status:** Draft  \n**Date:** 2024-01-01", "proposed"),
        ("**Status**:\nAccepted", "accepted"),
        ("| Field | Value |\n|---|---|\n| Status | Accepted |", "accepted"),
        ("| Date | Status |\n|---|---|\n| 2024-01-01 | Rejected |", "rejected"),
        ("## Status\n\n- 2024-01-01 Proposed\n- 2024-02-01 Accepted", "accepted"),
        ("```\nStatus: accepted\n```", None),
        ("", None),
    ],
)
def test_a_status_is_found_wherever_it_stands(head, status):
    reading = read("offer.md", f"# Offer seats\n\n{head}\n{BODY}".encode())
    assert (said(reading, "decision", "status"), reading.warnings) == ([status], [])


def test_an_unknown_status_is_kept_and_warned_of():
    reading = folder(
        {"0001-a.md": record(1, "On hold"), "0002-b.md": record(2, "Partly superseded by ADR-1")}
    )
    assert said(reading, "decision", "status") == ["proposed", "accepted"]
    assert said(reading, "decision")[0].endswith("Status in the file: On hold")
    assert reading.warnings[0].startswith("0001-a.md: line 7: the status “On hold”")
    assert ties(reading) == [("ADR-002", "cites", "ADR-001")]


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Superseded by [2. Offer seats](0002-b.md)", "Accepted"),
        ("Accepted\n\nSuperceded by ADR 2", "Accepted"),
        ("Superseded by 0002", "Accepted"),
        ("Superseded by\n[ADR-2](0002-b.md)", "Accepted"),
        ("Superseded by:\n\n- [Offer seats](0002-b.md)", "Accepted"),
        ("Remplacé par [2](0002-b.md)", "Accepté"),
        ("Accepted", "Accepted. Supersedes\nADR-1."),
        ("Accepted", "Accepted\n\nSupersedes [the first](./0001-a.md)"),
    ],
)
def test_either_record_may_tell_of_a_supersession(older, newer):
    reading = folder({"0001-a.md": record(1, older), "0002-b.md": record(2, newer)})
    assert said(reading, "decision", "status") == ["superseded", "accepted"]
    assert ties(reading) == [("ADR-002", "supersedes", "ADR-001")]


def test_an_amended_record_stays_accepted_and_an_absent_successor_is_named():
    amended, gone = "Accepted. Amended by [2](0002-b.md)", "Superseded by ADR-9"
    reading = folder({"0001-a.md": record(1, amended), "0002-b.md": record(2, gone)})
    assert said(reading, "decision", "status") == ["accepted", "superseded"]
    assert ties(reading) == [("ADR-001", "cites", "ADR-002")]
    assert "ADR 9 is named here" in reading.warnings[0]


def test_templates_and_indexes_are_listed_and_are_no_records():
    beside = {"README.md": "# Log\n" + BODY, "0000-template.md": record(1), "new.md": "# {title}\n" + BODY}
    reading = folder({**beside, "0001-use-a-template.md": record(1), "0002-none.md": ""})
    assert keys(reading, "decision") == ["ADR-001"]
    assert [each.section for each in reading.unmapped] == ["adr/0000-template.md", "adr/new.md"]
    assert reading.blocks[0].block.text == "Log"
    assert reading.warnings == ["adr/0002-none.md is empty."]


def test_files_named_by_date_give_the_date_and_no_number():
    old = f"# Old\n\n- Status: superseded by [20240301-new](20240301-new.md)\n{BODY}"
    reading = folder({"20240102-old.md": old, "20240301-new.md": f"# 新しい決定\n{BODY}"})
    assert said(reading, "decision", "date") == ["2024-01-02", "2024-03-01"]
    assert ties(reading) == [(None, "supersedes", None)]


def test_two_records_with_one_number_are_both_kept():
    reading = folder({"0001-a.md": record(1), "0001-b.md": record(1, title="Other")})
    assert keys(reading, "decision") == ["ADR-001", None]
    assert "0001-a.md has the number 1 too" in reading.warnings[0]


def test_a_date_that_could_be_either_of_two_is_not_guessed():
    clear = ("2024/3/25", "25 March 2024", "Mar 25th, 2024", "25.03.2024", "03/25/2024", "2024年3月25日")
    assert set(map(date_in, clear)) == {"2024-03-25"}
    reading = read("0001-a.md", record(1).replace("2024-01-01", "01/02/2024").encode())
    assert said(reading, "decision", "date") == [None]
    assert "the date “01/02/2024” is unclear" in reading.warnings[0]


def test_a_prd_with_a_decision_is_no_record_and_records_are_no_feature_folder():
    assert read("prd.md", f"# Waitlist\n{BODY}\n## Requirements\n\n- It must offer.".encode()).format == "prd"
    assert not is_folder("docs.zip", as_zip({"docs/decisions/ADR-001-a.md": record(1)}))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"main.py": "print()"}, "no decision records"),
        ({"0001-a.md": b"# A\n\0\1"}, "adr/0001-a.md: line 2: is not text"),
        ({"../../0001-a.md": record(1)}, "lies outside the archive"),
        ({"0001-a.md": " " * (26 << 20)}, "25 MB of text an import"),
    ],
)
def test_a_refusal_names_the_cause(files, cause):
    with pytest.raises(Invalid, match=cause):
        folder(files)


def test_a_folder_imports_once_grows_and_is_not_taken_for_another_projects(team):
    def imported(files):
        return bring(team, as_zip({f"adr/{name}": text for name, text in files.items()}), "adr.zip")

    files = {"0001-a.md": record(1), "0001-b.md": record(1, title="Twin")}
    first = imported(files)
    assert sorted(first.keys.values()) == ["ADR-001", "ADR-002"]
    files |= {
        f"000{n}-c.md": record(n, "Accepted. Supersedes ADR-1" if n == 3 else "Draft") for n in (3, 4, 5)
    }
    grown = imported(files)
    assert (grown.space, dict(grown.plan.counts)) == (first.space, {"changed": 1, "unchanged": 1, "new": 3})
    assert dict(imported(files).plan.counts) == {"unchanged": 5}
    assert imported({f"000{n}-x.md": record(n, title="Elsewhere") for n in (1, 2)}).space != first.space


def decisions(files, *fields):
    reading = read("adr.zip", as_zip({f"adr/{name}": text for name, text in files.items()}))
    return reading, [tuple(found.values.get(name) for name in fields) for found in reading.of("decision")]


RST = """=================
0001 Offer seats
=================

Status
######

**Accepted** *(2024-03-05)*

.. The choices:
    - **Superseded** once another replaces it

Decision
########

Offer them, as `the pilot <https://example.org>`_ did.

.. code-block:: yaml

   status: rejected
"""
ASCIIDOC = """= 2. Hold seats
:toc:

== Status

Accepted. Supersedes link:0001-offer.rst[the offer]

== Decision

----
Status: rejected
----
"""


def test_restructuredtext_and_asciidoc_are_read_like_markdown():
    reading, found = decisions({"0001-offer.rst": RST, "0002-hold.adoc": ASCIIDOC}, "title", "status", "date")
    assert found == [("Offer seats", "superseded", "2024-03-05"), ("Hold seats", "accepted", None)]
    assert said(reading, "decision")[0].startswith(
        "Offer them, as [the pilot](https://example.org) did.\n\n```yaml\nstatus: rejected\n```"
    )
    assert (reading.warnings, reading.unmapped) == ([], [])
    assert all(each.quote in reading.text for each in reading.items)


@pytest.mark.parametrize(
    "head",
    [
        "# ADR\n\n## Title\n\nOffer seats\n\n## Status\n\n- [ ] Proposed\n- [x] Accepted\n- [ ] Superseded",
        "##Title\nOffer seats\n\n##Status\n~~Rejected~~ Accepted",
        "# Architecture Decision Record\n\nTitle: Offer seats\nStatus: Accepted",
        "ADR-0001: Offer seats\n\nStatus: Accepted",
        "# DR-001: Offer seats\n\n**Status**: Accepted | **Date**: 2024-03-05 | **Deciders**: Product",
        "# Offer seats\n\n![Status](https://example.org/badge/status-accepted-green)",
        '+++\ntitle = "Offer seats"\nstatus = "accepted"\n+++',
        "Offer seats\n===========\n\nStatus\n------\n\nAccepted",
    ],
)
def test_the_ways_to_give_a_title_and_a_status(head):
    reading, found = decisions({"0001-a.md": f"{head}\n{BODY}"}, "title", "status", "context", "text")
    assert (found, reading.warnings) == (
        [("Offer seats", "accepted", "Seats stay empty.", "Offer them.")],
        [],
    )


LOG = """# Decisions

## ADR-1: Offer seats

Status: Superseded by ADR-2

### Decision

Offer them.

## ADR-2: Hold seats

Status: Mulled

### Decision

Hold them.
"""


def test_a_log_gives_a_decision_for_each_entry():
    reading = read("DECISIONS.md", LOG.encode())
    assert [(each.key, each.line, each.values["status"]) for each in reading.items] == [
        ("ADR-001", 3, "superseded"),
        ("ADR-002", 11, "proposed"),
    ]
    assert reading.warnings[0].startswith("Line 13: the status “Mulled”")


def test_a_log_beside_the_records_adds_none():
    assert decisions({"README.md": LOG, "0001-a.md": record(1)}, "title")[1] == [("Offer seats",)]


def test_records_that_open_alike_are_not_one_anothers_versions(team):
    def imported(title):
        text = f"---\ntitle: {title}\n---\n\n## Decision\n\n * An indented list\n"
        return bring(team, as_zip({"adr/0001-a.md": text}), "adr.zip")

    first = imported("Offer seats")
    assert imported("Sell cards").space != first.space
    assert dict(imported("Offer seats").plan.counts) == {"unchanged": 1}


@pytest.mark.parametrize(
    ("headings", "status", "meant"),
    [
        ("Stato Contesto Decisione", "Rifiutata", "rejected"),
        ("Status Achtergrond Beslissing", "Geaccepteerd", "accepted"),
        ("Status Kontekst Decyzja", "Zaakceptowany", "accepted"),
        ("状态 背景 决策", "已接受", "accepted"),
        ("상태 배경 결정", "승인됨", "accepted"),
        ("Status Context Decision", "Accepted (partly\nsuperseded by ADR 7)", "accepted"),
    ],
)
def test_a_status_is_known_in_other_languages_and_when_wrapped(headings, status, meant):
    parts = zip(headings.split(), (status, "Seats stay empty.", "Offer them."), strict=True)
    (found,) = folder({"0001-a.md": "# 1. A\n" + "".join(f"\n## {a}\n\n{b}\n" for a, b in parts)}).items
    assert (found.values["status"], found.values["context"]) == (meant, "Seats stay empty.")
    assert found.values["text"].startswith("Offer them.")


def test_a_supersession_may_wrap_before_its_by():
    reading = folder({"0001-a.md": record(1, "Superseded\nby [2. B](0002-b.md)"), "0002-b.md": record(2)})
    assert ties(reading) == [("ADR-002", "supersedes", "ADR-001")]
