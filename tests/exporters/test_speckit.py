import re
from contextlib import nullcontext

import pytest

from disco.cli.main import main
from disco.common.errors import Refused
from disco.exporters.documents.edition import load_edition
from disco.exporters.registry import request_for
from disco.exporters.speckit import contained, entry, speckit_files
from disco.importers.formats import read
from disco.importers.services import import_reading
from disco.items.keys import canonical
from disco.items.loading import load_graph
from tests.exporters.reading import paste_image
from tests.exporters.test_what_leaves import fill_every_field
from tests.memory import remembered
from tests.specs.drafting import Draft

HOME = "specs/001-rename-the-button"


def files_of(feature, **options):
    return speckit_files(load_edition(feature.space, **options))


def read_back(team, space):
    content = request_for(space, "speckit.zip").render()
    return import_reading(team.product, team.workspace, read("specs.zip", content), content).space


def said(graph, kind):
    """Without the remark in brackets that the export adds."""
    return [re.sub(r" \((?:AC-|covers |in `)[^()]*\)", "", node.text) for node in graph.of(kind)]


def keys(nodes):
    return [canonical(node.key).replace("T-", "T") for node in nodes]


@pytest.fixture
@remembered
def draft(feature):
    draft = Draft(feature).as_copy_change()
    quality = draft.add(
        "requirement", text="It must load within:\n\n- 1 s on Wi-Fi\n- 3 s otherwise", type="quality"
    )
    draft.add("criterion", text="Given 3G, when it opens, then it takes 3 s.", links={"covers": [quality]})
    draft.add("edge_case", text="The class fills meanwhile.")
    draft.add("clarification", title="Which verb?", text="Join.")
    first = draft.add(
        "task", text="Reword it", path="card.html", state="done", links={"covers": [draft["FR-1"]]}
    )
    draft.add(
        "task",
        text="Trim web/a.js",
        path="web/a.js",
        parallel=True,
        links={"covers": [quality], "after": [first]},
    )
    return draft


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Plan\nGo.", "**Plan**\n\nGo."),
        ("Plan\n---", "**Plan**"),
        ("```\n# code", "```\n# code\n```"),
        ("~~~\n# code\n~~~", "~~~\n# code\n~~~"),
    ],
)
def test_an_items_text_cannot_take_over_the_file(text, expected):
    assert contained(text) == expected


def test_remarks_end_the_first_paragraph_of_an_entry():
    assert (
        entry("10.", "", "One\nline:\n- a", ["AC-1", "Stale"]) == "10. One\n    line: (AC-1; Stale)\n    - a"
    )
    assert entry("-", "**FR-001**:", "```\na\n```", ["Stale"]) == "- **FR-001**: (Stale)\n\n  ```\n  a\n  ```"


def test_it_reads_back_with_the_same_requirements_criteria_and_tasks(team, feature, draft):
    draft.add("rule", text="Nobody loses a place.")
    before, after = feature.graph, load_graph(space := read_back(team, feature.space))
    for kind in ("requirement", "criterion", "edge_case", "task", "clarification"):
        assert said(after, kind) == said(before, kind), kind
        assert keys(after.of(kind)) == keys(before.of(kind)), kind
    assert [node.get("type") for node in after.of("requirement")] == ["functional", "quality"]
    assert [keys(after.targets(node, "covers")) for node in after.of("criterion")] == [["FR-1"], ["NFR-1"]]
    first, second = after.of("task")
    assert [
        (node.get("path"), node.get("parallel"), node.get("state") == "done") for node in (first, second)
    ] == [
        ("card.html", False, True),
        ("web/a.js", True, False),
    ]
    assert after.targets(second, "after") == [first]
    assert "NFR-1" in keys(after.targets(second, "covers"))

    again = speckit_files(load_edition(space))[f"{HOME}/spec.md"].decode()
    assert again.count("### User Story") == 1
    assert again.count("covers FR-001") == 1


def test_signed_revisions_and_images(feature, draft):
    feature.edit(
        draft["FR-1"], text=f"It must read Join. {paste_image(feature, draft['FR-1'])}", wording_only=True
    )
    feature.sign_through("G2")
    with pytest.raises(Refused, match="No spec of this feature is signed"):
        files_of(feature, from_signed=True)
    draft.sign_through("pm-review")
    feature.edit(draft["FR-1"], text="It must read Queue.")
    files = files_of(feature, from_signed=True)
    image = re.search(r"It must read Join. !\[Sketch\]\((.+)\)", files[f"{HOME}/spec.md"].decode())[1]
    assert files[f"{HOME}/{image}"].startswith(b"\x89PNG")
    assert b"Queue" not in files[f"{HOME}/spec.md"]
    assert b"No plan of this spec is signed yet." in files[f"{HOME}/tasks.md"]


def test_the_plan_gives_what_is_known_and_marks_the_rest(feature, draft):
    feature.add("risk", text="It hides an outage.", mitigation="A banner.")
    feature.add("question", title="Paid only?", status="deferred", reason="Pricing comes later.")
    draft.add("contract", code="class Line: ...", language="python")
    plan = files_of(feature)[f"{HOME}/plan.md"].decode()
    assert plan.startswith("# Implementation Plan: Rename the button")
    for line in ("**Language/Version**: python", "**Target Platform**: web", "card.html  # T001"):
        assert line in plan.splitlines()
    assert all(
        words in plan for words in ("**Project Type**: NEEDS CLARIFICATION", "A banner.", "Paid only?")
    )


def test_a_later_requirement_is_in_no_file(feature, draft):
    feature.edit(draft["NFR-1"], is_later=True)
    everything = b"".join(files_of(feature).values()).decode()
    assert "Join the line" in everything
    assert not any(words in everything for words in ("NFR-001", "Wi-Fi", "Given 3G", "web/a.js"))


def test_no_classified_field_leaves(feature):
    fill_every_field(feature, "The xyzzy merger", classification="sensitive")
    assert "xyzzy" not in str(withheld := files_of(feature))
    assert "**FR-001**: Withheld (sensitive)" in str(withheld)
    included = files_of(feature, includes_classified=True)["specs/001-the-xyzzy-merger/spec.md"]
    assert b"This copy includes sensitive or regulated items." in included


def test_the_command_writes_a_folder_and_keeps_edited_files(feature, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr("disco.cli.export.installation", nullcontext)
    command = ["export", "class-waitlist", "speckit", "--out", str(tmp_path / "specs")]
    assert main(command) != 0
    assert "has no spec yet" in capsys.readouterr().err
    Draft(feature)
    assert main(command) == 0
    (tmp_path / HOME / "tasks.md").write_text("Mine")
    assert main(command) == 0
    assert sorted(path.name for path in (tmp_path / HOME).iterdir()) == [
        "plan.md",
        "spec.md",
        "tasks.md",
        "tasks.md.orig",
    ]
    assert (tmp_path / HOME / "tasks.md.orig").read_text() == "Mine"


def test_a_text_that_only_defines_a_link_is_kept():
    assert entry("-", "**FR-001**:", "[rules]: https://example.com").endswith(
        "\n\n  [rules]: https://example.com"
    )
