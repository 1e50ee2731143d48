"""What is read from a syntax tree, whatever its language. Nothing here recurses: input may nest deeply."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import tree_sitter

# Not "Node", which is an item of a graph everywhere else.
Syntax = tree_sitter.Node

ALL = "*"
DEFAULT = "default"
# Each level hashes its source again, so the depth is bounded.
DEEPEST_DEFINITION = 6


class Definition(NamedTuple):
    # With the names of the types around it: "Roster.book".
    name: str
    syntax: Syntax
    is_type: bool = False


class Import(NamedTuple):
    module: str
    # One name from the module, ALL or DEFAULT. Empty where the module itself is imported.
    name: str = ""
    # What the importing file calls it.
    local: str = ""


class Test(NamedTuple):
    name: str
    syntax: Syntax


@dataclass(frozen=True)
class Language:
    name: str
    # The wheel and its function, for each grammar to try in turn.
    grammars: tuple[tuple[str, str], ...]
    definitions: Callable[[Syntax], Iterable[Definition]]
    imports: Callable[[Syntax], Iterable[Import]]
    tests: Callable[[Syntax], Iterable[Test]]
    # Whether anything below this node asserts, not counting the helpers that it calls.
    asserts: Callable[[Syntax], bool]
    borrowed: Callable[[Syntax], Iterable[str]] = lambda root: ()
    is_safe: Callable[[bytes], bool] = lambda content: True


def walk(root: Syntax, *types: str) -> Iterator[Syntax]:
    """The named nodes from here down, in source order; only those of these types, if any are given."""
    stack = [root]
    while stack:
        node = stack.pop()
        if not types or node.type in types:
            yield node
        stack.extend(reversed(node.named_children))


def text(node: Syntax | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def field(node: Syntax, name: str) -> str:
    return text(node.child_by_field_name(name))


def children(node: Syntax | None, *types: str) -> list[Syntax]:
    return [child for child in node.named_children if not types or child.type in types] if node else []


def unquoted(node: Syntax | None) -> str:
    return text(node).strip("\"'`")


def names_in(root: Syntax) -> set[str]:
    """The identifiers in use, which leaves out comments and strings."""
    return {text(node) for node in walk(root) if node.type.endswith("identifier") and not node.child_count}


def calls_any(root: Syntax, call: str, name: re.Pattern[str]) -> bool:
    """Whether a call's function is, or ends in, an identifier that the pattern matches."""
    return any(name.fullmatch(last_name(node.child_by_field_name("function"))) for node in walk(root, call))


def last_name(node: Syntax | None) -> str:
    if node and node.named_child_count:
        node = node.named_child(node.named_child_count - 1)
    return text(node) if node and not node.named_child_count else ""
