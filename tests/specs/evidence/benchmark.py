"""CPU seconds for the traceability page, the exports and an upload, at 9,000 items in 20 finished specs.

It runs only when named: uv run pytest -s tests/specs/evidence/benchmark.py
"""

from functools import partial
from time import process_time

from disco.exporters.registry import request_for
from disco.items.changes import Create
from disco.items.services import apply_changes
from specs.evidence.junit import read_junit
from specs.readiness.results import Report
from specs.sections import PILLARS
from tests.specs.evidence.making import case, upload, without_readiness_checks, xml

SPECS, ROWS = 20, 150


def add_finished_spec(feature, number):
    spec = Create(feature.space, "spec", {"title": f"Part {number}"})
    add = partial(Create, feature.space, parent=spec)
    changes = [spec]
    changes += [add("section", {"topic": topic.value, "text": "Fine."}) for topic in PILLARS]
    for row in range(ROWS):
        requirement = add("requirement", {"text": f"The system must record event {row} of part {number}."})
        criterion = add(
            "criterion", {"text": f"Event {row} is in the list."}, links={"covers": [requirement]}
        )
        test = {"text": f"Event {row}", "path": "tests/test_waitlist.py"}
        changes += [requirement, criterion, add("test_row", test, links={"covers": [criterion]})]
    requirements = [change for change in changes if change.kind == "requirement"]
    changes.append(add("task", {"text": "Build it."}, links={"covers": requirements}))
    item = apply_changes(feature.team.product, changes).ids[spec]
    for name in ("pm-review", "engineering-review", "readiness", "plan"):
        feature.approve(name, subject=item)
    upload(feature, node := feature.graph[item], *cases(ROWS))
    feature.approve("done", subject=item)
    return node


def cases(count):
    return [case(f"test_ac_{number + 1}_is_listed") for number in range(count)]


def report(label, work):
    times = []
    for _ in range(3):
        start = process_time()
        work()
        times.append(process_time() - start)
    print(f"{label:<28}{sorted(times)[1]:.2f}")


def test_speed(team, feature, monkeypatch):
    # Generated specs would fail the checks. They are back on for what is measured.
    without_readiness_checks(monkeypatch)
    monkeypatch.setattr("specs.reviews.refusals.check_plan", lambda graph, spec: Report([]))
    feature.sign_through("G2")
    specs = [add_finished_spec(feature, number) for number in range(SPECS)]
    monkeypatch.undo()
    client = team.client(team.qa)

    def get(page):
        assert client.get(feature.space.get_absolute_url() + page).status_code == 200

    print(f"\n{len(feature.graph.own):,} items")
    for page in ("glossary/", "rtm/", "rtm/?q=event+149", "specs/SPEC-001/tests/"):
        report(page, partial(get, page))
    for name in ("dashboard.html", "brd.html", "srs.html", "rtm.html", "srs.docx"):
        report(name, request_for(feature.space, name).render)
    report("read 100,000 cases", partial(read_junit, "results.xml", xml(*cases(100_000))))
    commits = iter(("bbbb", "cccc", "dddd"))
    report("upload 10,000 cases", lambda: upload(feature, specs[0], *cases(10_000), commit=next(commits)))
