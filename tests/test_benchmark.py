"""The benchmark's own judgement: it must be able to fail."""

import pytest

from bench.speed.project import Project, Wrong
from bench.speed.report import markdown, targets
from bench.speed.results import Figure, Results
from bench.speed.tools import DISCO


def test_a_target_is_held_against_the_fastest_peer_and_the_steepest_growth(tmp_path):
    results = Results(tmp_path / "results.json")
    for tool, seconds in {"disco": 6, "strictdoc": 100, "doorstop": 50}.items():
        results.add(Figure.HTML, tool, 9000, seconds)
    results.add(Figure.HTML, "disco", 90_000, 30)
    results.add(Figure.IMPORT, "disco", 9000, 10)
    results.add(Figure.IMPORT, "disco", 90_000, 121)
    assert [target.is_met for target in targets(results)] == [True, False, False]
    assert "| 10% of Doorstop's | 12.0% | **missed** |" in markdown(results)

    later = Results(tmp_path / "results.json", keep=True)
    later.add(Figure.HTML, "disco", 9000, 5)
    later.add(Figure.IMPORT, "disco", 90_000, 120)
    assert [target.is_met for target in targets(later)] == [True, True, True]
    assert ("one run" in markdown(results), "several runs" in markdown(later)) == (True, True)


def test_output_that_lacks_one_item_is_refused(tmp_path):
    project = Project(DISCO, tmp_path, 900, tmp_path, Results())
    paragraphs = [f"<p>{item.uid} {item.title}: {item.text}</p>" for item in project.items]
    project.require_texts(project.items, "".join(paragraphs), "the page")
    with pytest.raises(Wrong, match="the page lacks the text of 1 items"):
        project.require_texts(project.items, "".join(paragraphs[1:]), "the page")
    with pytest.raises(Wrong, match="the matrix lacks 1 items"):
        project.require_uids("".join(paragraphs[:-1]), "the matrix")
