"""Picks a language and parses with tree-sitter. Nothing that is parsed is ever run."""

from functools import cache
from importlib import import_module
from pathlib import PurePosixPath

import tree_sitter

from specs.code.languages.go import GO
from specs.code.languages.java import JAVA
from specs.code.languages.javascript import JAVASCRIPT, TSX, TYPESCRIPT
from specs.code.languages.python import PYTHON
from specs.code.syntax import Language, Syntax

# Larger source files are generated or minified.
MOST_BYTES = 1_000_000
CHUNK_BYTES = 4096
# Some broken input makes a parser read the same bytes again and again. Counting them, rather than
# seconds, gives the same answer on every machine.
MOST_READINGS = 20
SPARE_CHUNKS = 2000

# By file suffix, and by the word after a Markdown fence.
LANGUAGES = {
    **dict.fromkeys(("py", "pyi", "python", "python3"), PYTHON),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "javascript"), JAVASCRIPT),
    **dict.fromkeys(("ts", "mts", "cts", "typescript"), TYPESCRIPT),
    "tsx": TSX,
    **dict.fromkeys(("go", "golang"), GO),
    "java": JAVA,
}


def language_of(path: str) -> Language | None:
    return LANGUAGES.get(PurePosixPath(path).suffix[1:].lower())


def parse(language: Language, content: bytes) -> Syntax | None:
    """None for what is binary, too large or too tangled. A tree may hold errors."""
    if len(content) > MOST_BYTES or b"\0" in content or not language.is_safe(content):
        return None
    first = None
    for grammar in language.grammars:
        root = _parse(_grammar(*grammar), content)
        if root is None or not root.has_error:
            return root
        first = first or root
    return first


@cache
def _grammar(wheel: str, function: str) -> tree_sitter.Language:
    return tree_sitter.Language(getattr(import_module(wheel), function)())


def _parse(grammar: tree_sitter.Language, content: bytes) -> Syntax | None:
    chunks_left = SPARE_CHUNKS + MOST_READINGS * len(content) // CHUNK_BYTES
    is_parsing = True

    def read(offset: int, point: object) -> bytes:
        nonlocal chunks_left
        # The tree keeps this function, and reads each node's text through it.
        chunks_left -= is_parsing
        return content[offset : offset + CHUNK_BYTES] if chunks_left > 0 else b""

    tree = tree_sitter.Parser(grammar).parse(read)
    is_parsing = False
    return tree.root_node if chunks_left > 0 else None
