import pytest

from disco import hooks
from disco.documents.blocks import Block, Style, read_markdown
from discovery.tracking.shaping import cut_and_marked


def marked(body):
    """Each mark as its section and first words. An offer has a question mark."""
    blocks, _, marks = cut_and_marked(read_markdown(f"# Lists\n\n{body}"))
    return [
        f"{each.section}{'' if each.is_sure else '?'} {blocks[each.node.at].text[:12]}".strip()
        for each in marks
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("## 4. Non-goals 🚫\n- Payment", ["out_of_scope Payment"]),
        ("## Risiken\n- Regen", ["risk Regen"]),
        (
            "## Goals and non-goals\n**Goals**\n- Ship\n\n**Non-goals**\n- Pay",
            ["goal Ship", "out_of_scope Pay"],
        ),
        ("## Scope\n- Lists\n### Post-MVP\n- Labels", ["in_scope Lists", "out_of_scope Labels"]),
        ("## Notes\nFR-1: It syncs.\nRSK-1: It rains.", ["requirement FR-1: It syn", "risk RSK-1: It ra"]),
        ("## Notes\nOut of scope: payment.", ["out_of_scope? Out of scope"]),
        ("## Plan\n| Risk | Owner |\n|-|-|\n| Rain | Jo |", ["risk | Rain | Jo"]),
        (
            "## Risks and assumptions\n- A-1: It sells.\n- It rains.",
            ["assumption A-1: It sell", "risk? It rains."],
        ),
        ("## Requirements\n### Users\n- Admins can invite the staff.", ["requirement Admins can i"]),
        ("## Requirements\n### Alerts and risk\n- It flags odd spending.", ["requirement? It flags odd"]),
        ("## Requirements\n### Tools\n- Database: PostgreSQL", ["requirement? Database: Po"]),
        ("## Requirements\n- Search\n  - It finds a list.", ["requirement? It finds a l"]),
        ("## Out of scope\n- FR-9: It pays.", ["out_of_scope? FR-9: It pay"]),
        ("## Users\n- **Olivia**, a cook\n  - **Goals:**\n    - Save time", ["persona **Olivia**,"]),
        ("## Timeline\n- Beta: 1 May 2027\n- Q3: launch", ["milestone Beta: 1 May", "milestone? Q3: launch"]),
        ("## Risks\n- **Risk**: Rain\n- **Mitigation**: A tent", ["risk **Risk**: Ra"]),
        ("## Scope\n**In:**\n- Web\n**Out:**\n- Mobile", ["in_scope Web", "out_of_scope? Mobile"]),
        (
            "## Stories\n### Epic 1\n**US-1: Hide**\n\n**Acceptance criteria:**\n- It hides.",
            ["requirement **US-1: Hide", "criterion It hides."],
        ),
        ("## Sharing\n- A link opens the list.", ["requirement? A link opens"]),
        ("## Risks of waiting\n- Rivals ship.", ["risk? Rivals ship."]),
        (
            "It rains. We assume that people share. Who pays?",
            ["assumption? We assume th", "question? Who pays?"],
        ),
    ],
)
def test_what_the_author_marked_is_tracked_and_the_less_certain_is_offered(body, expected):
    assert marked(body) == expected


@pytest.mark.parametrize(
    "body",
    [
        "## Background\nRingers shall sign.\n- They must ring.",
        "## Competitors\n### Overview\n- They sell lists.",
        "## Changelog\n- FR-1: reworded",
        "## Stakeholders\n- Jo: head of legal",
        "| Owner | Jo |\n|-|-|\n| Status | Draft |",
        "## Requirements\n- ~~It prints.~~\n- TBD\n\n```\nFR-1: It is code.\n```",
        "## Colours\n- Surface: #1A1A24",
    ],
)
def test_all_else_is_prose(body):
    assert marked(body) == []


def test_the_margin_is_offered_by_position_whatever_would_be_tracked_or_offered():
    blocks = read_markdown("## Risks\n\n- Rain\n\n## Notes\n\nIt is late.\n")
    blocks.append(Block(Style.RUN, "We assume that it is dry."))
    assert hooks.offer_tracking.run(blocks) == [{1: "risk", 4: "assumption"}]
