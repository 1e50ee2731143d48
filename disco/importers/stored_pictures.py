"""Stores the pictures that came with a file, and gives its text their addresses in Disco."""

import re
from collections.abc import Mapping
from dataclasses import replace

from django.urls import reverse

from disco.accounts.actors import Actor
from disco.importers.reading import FoundBlock, Reading
from disco.items.files import store_image
from disco.items.models import Space

ADDRESS = re.compile(r"pictures/\w+\.\w+")


def store_pictures(actor: Actor, space: Space, reading: Reading, known: Mapping[str, str]) -> dict[str, str]:
    """Stores those that no earlier version brought, and returns the addresses of all."""
    return dict(known) | {
        name: reverse("image", args=[store_image(actor, space, name, content).pk])
        for name, content in reading.pictures.items()
        if name not in known
    }


def use_addresses(reading: Reading, addresses: Mapping[str, str]) -> None:
    """Rewrites the blocks and items. The reading's text stays as it is, as quotes must stand in it."""
    if not addresses:
        return
    for found in reading.items:
        found.values = {
            name: with_addresses(value, addresses) if isinstance(value, str) else value
            for name, value in found.values.items()
        }
    for block in reading.blocks:
        _rewrite_block(block, addresses)


def with_addresses(text: str, addresses: Mapping[str, str]) -> str:
    return ADDRESS.sub(lambda found: addresses.get(found[0], found[0]), text)


def _rewrite_block(found: FoundBlock, addresses: Mapping[str, str]) -> None:
    old = found.block.text
    if (new := with_addresses(old, addresses)) != old:
        found.block = replace(found.block, text=new)
        found.spans = [
            replace(
                span,
                start=len(with_addresses(old[: span.start], addresses)),
                end=len(with_addresses(old[: span.end], addresses)),
            )
            for span in found.spans
        ]
