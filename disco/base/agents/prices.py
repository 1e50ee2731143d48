"""What tokens cost."""

from dataclasses import dataclass
from decimal import Decimal

from django.conf import settings

MILLION = 1_000_000
# USD for a million tokens: input, cache write, cache read, output. From Anthropic's pricing page.
LISTED = {
    "claude-fable-5-1": (10, 12.5, 0.25, 50),
    "claude-fable-5": (10, 12.5, 1, 50),
    "claude-opus-5-5": (4, 5, 0.2, 20),
    "claude-opus-5": (5, 6.25, 0.5, 25),
    "claude-opus-4-8": (5, 6.25, 0.5, 25),
    "claude-opus-4-7": (5, 6.25, 0.5, 25),
    "claude-opus-4-6": (5, 6.25, 0.5, 25),
    "claude-sonnet-4-6": (3, 3.75, 0.3, 15),
    "claude-haiku-4-5": (1, 1.25, 0.1, 5),
}
PRICE_OF_A_SEARCH = Decimal("0.01")
# Both on the high side, for the cost that is held before a call.
TOKENS_A_PICTURE = 5_000
TOKENS_A_SEARCH = 30_000


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    output_tokens: int = 0
    searches: int = 0


def has_price(model: str) -> bool:
    return model in LISTED or model in settings.AGENT_PRICES


def cost_of(model: str, usage: Usage) -> Decimal:
    """A model with no price is charged at the highest in the table, so that a budget still holds."""
    table = {**LISTED, **settings.AGENT_PRICES}
    rates = table.get(model) or map(max, zip(*table.values(), strict=True))
    counts = (usage.input_tokens, usage.cache_write_tokens, usage.cache_read_tokens, usage.output_tokens)
    costs = (Decimal(str(rate)) * count for rate, count in zip(rates, counts, strict=True))
    return sum(costs, Decimal(0)) / MILLION + usage.searches * PRICE_OF_A_SEARCH


def tokens_in(text: str) -> int:
    """An estimate on the high side: three bytes a token, which also holds for Chinese and Japanese."""
    return len(text.encode()) // 3 + 1
