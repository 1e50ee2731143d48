"""The tools that are compared, and their virtualenvs."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench import peer_data


@dataclass(frozen=True)
class Tool:
    package: str
    name: str
    write: Callable[[list[peer_data.Document], Path], None]
    check: str
    # A peer's HTML build, and the file of it that holds the matrix.
    build: str = ""
    matrix: str = ""
    # What follows a document's name in the name of its page.
    suffix: str = ".html"


DISCO = Tool("disco", "Disco", peer_data.write_disco, "disco check requirements/Bench --json")
STRICTDOC = Tool(
    "strictdoc",
    "StrictDoc",
    peer_data.write_strictdoc,
    "strictdoc export . --formats json --output-dir ../out",
    "strictdoc export . --output-dir ../out",
    "traceability_matrix.html",
    ".sdoc.html",
)
DOORSTOP = Tool(
    "doorstop",
    "Doorstop",
    peer_data.write_doorstop,
    "doorstop --no-reformat",
    "doorstop publish all ../out",
    "traceability.html",
)
NEEDS = Tool(
    "sphinx-needs",
    "Sphinx-Needs",
    peer_data.write_needs,
    "sphinx-build -q -W -b needs . ../out",
    "sphinx-build -q -W -b html . ../out",
    "matrix.html",
)
PEERS = (STRICTDOC, DOORSTOP, NEEDS)


def installed(tool: Tool, parent: Path) -> tuple[Path, str]:
    """The folder of its programs, and its version. Disco is the one in this virtualenv."""
    python = Path(sys.executable) if tool is DISCO else parent / tool.package / "bin" / "python"
    if tool is not DISCO:
        if not python.exists():
            venv = ["uv", "venv", "--quiet", "--python", sys.executable, parent / tool.package]
            subprocess.run(venv, check=True)
        install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", python, tool.package]
        subprocess.run(install, check=True, cwd=parent)
    script = f"from importlib.metadata import version; print(version({tool.package!r}))"
    return python.parent, subprocess.check_output([python, "-c", script], text=True).strip()
