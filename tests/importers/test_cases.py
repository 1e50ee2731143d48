"""Each folder in `cases` is a kind of input that is easy to misread. Its expected.json says what is right.

A rule matches an item by `kind` (or "*"), by words that it `has` (in its title or text, or `anywhere`), and
by `fields`. Each rule in `must` matches some item, and none in `must_not` matches any.
"""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from disco.cli.main import main

CASES = Path(__file__).parent / "cases"
NOT_TEXT = {"kind", "key", "parent", "links", "line", "outcome", "place"}


def plain(text):
    return " ".join(re.sub(r"[*`\\]", "", text).casefold().split())


def matches(item, rule):
    names = item.keys() - NOT_TEXT if rule.get("anywhere") else ("title", "text")
    text = plain(" ".join(item[name] for name in names if isinstance(item.get(name), str)))
    has = rule.get("has", "")
    return (
        rule["kind"] in ("*", item["kind"])
        and any(plain(each) in text for each in ([has] if isinstance(has, str) else has))
        and all(
            all(link in item["links"] for link in value) if name == "links" else item.get(name) == value
            for name, value in rule.get("fields", {}).items()
        )
    )


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.iterdir()))
def test_it_is_read_as_its_author_meant(name, capsys):
    case = json.loads((CASES / name / "expected.json").read_text(encoding="utf-8"))
    assert main(["import", str(CASES / name / case["input"]), "--dry-run", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    items, counts = result["items"], Counter(item["kind"] for item in result["items"])
    assert [rule for rule in case.get("must", []) if not any(matches(item, rule) for item in items)] == []
    assert [rule for rule in case.get("must_not", []) if any(matches(item, rule) for item in items)] == []
    assert {kind: counts[kind] for kind in case.get("count", {})} == case.get("count", {})
    assert case.get("feature", "") in result["feature"]
