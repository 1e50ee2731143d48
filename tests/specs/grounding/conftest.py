import pytest

from tests.memory import remembered
from tests.specs.drafting import Draft
from tests.specs.grounding.code import snapshot


@pytest.fixture
@remembered
def spec(team, feature):
    """Pinned to a1. REF-1 cites the card, REF-2 `Roster.book` and REF-3 `Roster.release`."""
    snapshot(team)
    draft = Draft(feature).as_copy_change()
    feature.edit(draft["REF-1"], path="booking/card.html")
    for symbol in ("Roster.book", "Roster.release"):
        draft.add("code_ref", path="booking/roster.py", symbol=symbol)
    return draft
