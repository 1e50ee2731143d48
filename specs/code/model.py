"""What is known of a repository at one commit. Plain values: the checks need no database."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath


@dataclass(frozen=True)
class IndexedFile:
    digest: str
    # Each definition ("Roster", "Roster.book") with its source's digest. None if the file has no index.
    symbols: Mapping[str, str] | None = None
    # The modules that it imports, as they are written there.
    imports: tuple[str, ...] = ()
    # Symbols that only a code graph's inference puts here. They are Assumed, and ground nothing.
    assumed: tuple[str, ...] = ()
    # Names that can be imported from it though it does not define them. "*x" is all that module x has.
    borrowed: tuple[str, ...] = ()
    # On go.mod, tsconfig.json and package.json: each import prefix that it sets, with the folder meant.
    aliases: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Code:
    # By path from the repository's root, with forward slashes.
    files: Mapping[str, IndexedFile] = field(default_factory=dict)

    @cached_property
    def folders(self) -> frozenset[str]:
        return frozenset(str(parent) for path in self.files for parent in PurePosixPath(path).parents)

    def has_path(self, path: str) -> bool:
        name = str(PurePosixPath(path))
        return name in self.files or name in self.folders


@dataclass(frozen=True)
class Citation:
    """A file or folder, and perhaps a symbol in it, that an item relies on."""

    # Empty where only a symbol is named, which may then be in any file.
    path: str
    symbol: str = ""
    # True where the item may name what does not exist yet, as a contract's Module or a test file does.
    may_be_new: bool = False
