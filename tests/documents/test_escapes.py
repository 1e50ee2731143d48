"""The editor stores typed brackets and stars with a backslash. What reads the text sees what was typed."""

import pytest

from disco.common.markdown import unescaped
from disco.items.search import search
from disco.items.state import MENTIONS
from discovery.intake import says_unknown
from specs.code.citations import citations_of, files_in
from specs.readiness.text import is_blank, says_nothing, without_code
from tests.importers.documents import bring
from tests.importers.tables.files import as_csv, exported, records

STORED = r"Greet \<name> in \_\_init\_\_ \[soon\], 2 \* 3 times."
TYPED = "Greet <name> in __init__ [soon], 2 * 3 times."


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        (STORED, TYPED),
        (r"C:\\new\\\_x", r"C:\new\_x"),
        (r"\[a\] `\[b\d` ``c`\_``", r"[a] `\[b\d` ``c`\_``"),
        (r"\`a\_\`", "`a_`"),
        ("1\\. a\n\n```\n\\[\\d\n```\n\n\\# b", "1. a\n\n```\n\\[\\d\n```\n\n# b"),
        (r"**a:**&#98; \&#98;", "**a:**b &#98;"),
        (r"Match \d+\.\d+", r"Match \d+\.\d+"),
    ],
)
def test_escapes_go_and_code_stays(stored, typed):
    assert unescaped(stored) == typed


@pytest.mark.parametrize("text", [r"\[describe it here\]", r"\<name>", r"\_TBD\_", r"\*\*todo\*\*", r"\-"])
def test_a_placeholder_stays_one(text):
    assert is_blank(text)


def test_wording_rules_read_what_was_typed():
    assert says_nothing(r"\_None\_")
    assert says_unknown(r"\*I don't know\*")
    assert "fast" not in without_code(r"Call \`fast\` now")


def test_paths_are_read_as_typed(feature):
    assert files_in(r"app/\[id\]/page.tsx, pkg/\_\_init\_\_.py") == ["app/[id]/page.tsx", "pkg/__init__.py"]
    spec = feature.add("spec", title="Join")
    node = feature.add("code_ref", parent=spec, path="pkg/a.py", text=r"See pkg/\_util.py too.")
    assert [each.path for each in citations_of(node)] == ["pkg/a.py", "pkg/_util.py"]


def test_labels_search_and_mentions_read_what_was_typed(team, feature):
    risk = feature.add("risk", text=STORED)
    assert risk.label == TYPED
    assert [node.id for _, node in search(team.product, team.workspace, "_ini")] == [risk.id]
    assert [node.id for _, node in search(team.product, team.workspace, "t__")] == [risk.id]
    other = feature.add("risk", text=f"**See:**&#{ord(risk.key[0])};{risk.key[1:]}")
    assert feature.graph.targets(other, MENTIONS)[0].id == risk.id


def test_tables_get_what_was_typed_and_come_back_without_a_conflict(team, feature):
    spec = feature.add("spec", title="Join")
    node = feature.add("requirement", parent=spec, text=STORED, notes=r"\[none\]")
    assert TYPED in exported(feature, "backlog.csv").decode()
    assert TYPED.replace("<", "&lt;").replace(">", "&gt;") in exported(feature, "requirements.reqif").decode()
    [row] = records(content := exported(feature, "requirements.csv"))
    assert {TYPED, "[none]"} <= set(row.values())
    assert set(bring(team, content, "same.csv").plan.counts) == {"unchanged"}
    edited = {name: "Greet nobody." if cell == TYPED else cell for name, cell in row.items()}
    assert bring(team, as_csv([edited]), "edited.csv").plan.warnings == []
    assert (feature.graph[node.id].text, feature.graph[node.id].get("notes")) == (
        "Greet nobody.",
        r"\[none\]",
    )
