"""Runs pandoc, with no access to files or the network, and with limits of time and memory."""

import hashlib
import json
import re
import subprocess
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from disco.common.errors import Invalid

MAX_SECONDS = 120
MAX_MEGABYTES = 1500
OUT_OF_MEMORY = 251
FILTER = Path(__file__).with_name("pandoc.lua")
INCLUDED = re.compile(r"Could not load include file (.{1,200}?) at ")

# An element of pandoc's syntax tree: its type is "t", and its content "c".
Node = dict[str, Any]


@dataclass(frozen=True)
class Tree:
    blocks: list[Node]
    meta: dict[str, Node]
    # The other files that the document asked for.
    included: list[str]
    _media: dict[str, bytes]

    def picture(self, address: str) -> bytes | None:
        return self._media.get(hashlib.sha1(address.encode(), usedforsecurity=False).hexdigest())


def parse(name: str, content: bytes, source_format: str) -> Tree:
    # Not pypandoc's own call, which has no time limit and prefers whichever pandoc is newest on the machine.
    program = str(files("pypandoc") / "files" / "pandoc")
    command = [program, "+RTS", f"-M{MAX_MEGABYTES}m", "-RTS", "--sandbox", f"--from={source_format}"]
    with TemporaryDirectory() as folder:
        try:
            done = subprocess.run(
                [*command, "--to=json", f"--lua-filter={FILTER}", f"--data-dir={folder}"],
                input=content,
                capture_output=True,
                cwd=folder,
                env={},
                timeout=MAX_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            limit = f"{MAX_SECONDS} seconds of reading"
            raise Invalid(f"{name}: is over the limit of {limit}. Split it.") from error
        media = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
    if done.returncode == OUT_OF_MEMORY:
        raise Invalid(f"{name}: is over the limit of {MAX_MEGABYTES:,} MB of memory. Split it.")
    if done.returncode:
        raise Invalid(f"{name}: is damaged, or was cut short. Open it and save it again.")
    tree = json.loads(done.stdout)
    return Tree(tree["blocks"], tree["meta"], INCLUDED.findall(done.stderr.decode(errors="replace")), media)
