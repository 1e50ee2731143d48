import random
import re

import pytest

from disco.common.errors import Invalid
from disco.documents.blocks import Block, read_markdown, write_markdown
from disco.documents.diagrams import draw_diagram
from disco.documents.html import Marked, Sources, draw


def shapes(blocks):
    return [(block.style, block.depth, block.start, block.text) for block in blocks]


def test_markdown_becomes_flat_blocks():
    text = (
        "Title\n=====\n\nA line that was wrapped\nat a margin, with [a link][x].  \nA break.\n\n"
        "3. Three\n   - [x] Done\n\n     More\n\n   ```py\n   x = 1\n   ```\n4. Four\n\n"
        "| A | B |\n|---|---|\n| 1 \\| 2 | 3 | beyond |\n\n![Plan](plan.png)\n\n[x]: https://example.com\n"
    )
    assert shapes(read_markdown(text)) == [
        ("heading", 1, 0, "Title"),
        (
            "paragraph",
            0,
            0,
            "A line that was wrapped at a margin, with [a link](<https://example.com>).\nA break.",
        ),
        ("number", 0, 3, "Three"),
        ("done", 1, 0, "Done"),
        ("paragraph", 2, 0, "More"),
        ("code", 1, 0, "```py\nx = 1\n```"),
        ("number", 0, 0, "Four"),
        ("table", 0, 0, "| A | B |"),
        ("row", 0, 0, "| 1 \\| 2 | 3 | beyond |"),
        ("picture", 0, 0, "![Plan](plan.png)"),
    ]


@pytest.mark.parametrize("seed", range(30))
def test_any_blocks_are_written_and_drawn_with_every_word_in_order(seed):
    chance, blocks = random.Random(seed), []
    styles = [
        "paragraph",
        "heading",
        "bullet",
        "number",
        "todo",
        "quote",
        "code",
        "table",
        "row",
        "run",
        "group",
    ]
    for number in range(0, 60, 2):
        style, one, two = chance.choice(styles), f"w{number}", f"w{number + 1}"
        text = {"code": f"```\n{one}\n{two}\n```", "group": f"### {one}\n\n- {two}"}.get(
            style, f"{one}\n{two}"
        )
        blocks.append(
            Block(style, f"| {one} | {two} |" if style in ("table", "row") else text, chance.randint(0, 3))
        )
    words, html = [f"w{number}" for number in range(60)], draw([Marked(block) for block in blocks], Sources())
    assert (
        re.findall(r"w\d+", " ".join(block.text for block in read_markdown(write_markdown(blocks)))) == words
    )
    assert re.findall(r"w\d+", html) == words
    assert [html.count(f"<{tag}") for tag in ("li", "ul", "ol")] == [
        html.count(f"</{tag}") for tag in ("li", "ul", "ol")
    ]


def test_a_diagram_is_drawn_or_says_why_not(db):
    assert draw_diagram("flowchart LR\n  A --> B").startswith(b"\x89PNG")
    with pytest.raises(Invalid, match="Parse error on line"):
        draw_diagram("flowchart LR\n  A[ -->")
    with pytest.raises(Invalid, match="cannot be drawn"):
        draw_diagram("flowchart LR\n  A[\"<img src='picture.png'>\"]")
