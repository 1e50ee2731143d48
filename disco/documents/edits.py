"""What an editor sends: for each block that it changed, what it saw and what it has now."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from disco.documents.blocks import DEEPEST, Style
from disco.items.state import Classification

MOST_EDITS = 20_000
BlockId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]


class Edit(BaseModel):
    """Inserts, changes, moves or removes one block. What it leaves out stays as it is."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    id: BlockId
    base: str | None = Field(
        default=None, description="The block’s text as it was read. A new block has none."
    )
    text: str | None = Field(
        default=None, description="Its new text, as Markdown without the marker of its style."
    )
    style: Style | None = None
    depth: int | None = Field(
        default=None, ge=0, le=DEEPEST, description="A heading’s level, or a list entry’s indent."
    )
    start: int | None = Field(default=None, ge=0, le=999_999_999, description="Where a numbered list starts.")
    after: str | None = Field(
        default=None, max_length=64, description="The id of the block to follow, or empty for the top."
    )
    removed: bool = False
    like: BlockId | None = Field(default=None, description="Tracks a new block as this one is tracked.")
    track: str | None = Field(
        default=None, max_length=40, description="Tracks it as this, such as `requirement`."
    )
    classification: Classification | None = Field(
        default=None, description="Raises the block’s classification."
    )


class Batch(BaseModel):
    """One save. It is applied whole or not at all, and once however often it is sent."""

    model_config = ConfigDict(extra="forbid")

    id: BlockId
    # In the document's order.
    edits: list[Edit] = Field(max_length=MOST_EDITS)


EDITS = TypeAdapter(list[Edit])
