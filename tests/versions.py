"""Marks what has to wait until a signed spec can be handed off while a change to it is pending."""

import pytest

needs_a_hand_off_during_a_change = pytest.mark.xfail(
    strict=True, reason="An edit to signed content holds the whole hand-off."
)
