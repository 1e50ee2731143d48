"""Reads the specs of spec-kit, Kiro and OpenSpec, each with its plan."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from disco.importers.matching import SCOPE
from disco.importers.multi_file import MarkdownFile
from disco.importers.toolkits.common import SpecFile
from disco.importers.toolkits.kiro import is_bugfix, is_kiro, read_bugfix, read_kiro
from disco.importers.toolkits.openspec import is_openspec, read_openspec
from disco.importers.toolkits.speckit import is_speckit, read_speckit
from disco.importers.toolkits.tasks import read_tasks
from disco.items.keys import canonical

SPEC_NAMES = ("spec.md", "requirements.md", "bugfix.md")
PLAN_NAME = "tasks.md"


@dataclass(frozen=True)
class Toolkit:
    name: str
    recognises: Callable[[MarkdownFile], bool]
    read: Callable[[SpecFile], None]


TOOLKITS = (
    Toolkit("openspec", is_openspec, read_openspec),
    Toolkit("kiro", is_kiro, read_kiro),
    Toolkit("kiro", is_bugfix, read_bugfix),
    Toolkit("speckit", is_speckit, read_speckit),
)


def toolkit_of(md_file: MarkdownFile) -> Toolkit | None:
    return next((toolkit for toolkit in TOOLKITS if toolkit.recognises(md_file)), None)


def homes_of(path: PurePosixPath) -> list[PurePosixPath]:
    """Returns where a spec's plan may be: beside it or, for a change in OpenSpec, beside the specs folder."""
    folder = path.parent
    return [folder, *([folder.parent.parent] if folder.parent.name == "specs" else [])]


def read_specs(
    specs: Mapping[MarkdownFile, Toolkit], plans: Mapping[PurePosixPath, MarkdownFile]
) -> list[MarkdownFile]:
    """Reads the specs and their plans, and returns the files that were read, plans last."""
    planned: dict[MarkdownFile, list[SpecFile]] = defaultdict(list)
    scopes: dict[MarkdownFile, str] = {}
    seen: Counter[str] = Counter()
    for md_file, toolkit in specs.items():
        file = SpecFile(md_file, md_file.path.parent.name)
        toolkit.read(file)
        md_file.spec = file.spec
        homes = homes_of(md_file.path)[: 2 if toolkit.name == "openspec" else 1]
        scope = "/".join(md_file.path.parent.parts[-3:]) if "changes" in md_file.path.parts else file.folder
        seen[scope] += 1
        scopes[md_file] = scope if seen[scope] == 1 else f"{scope} {seen[scope]}"
        if plan := next((plans[home] for home in homes if home in plans), None):
            planned[plan].append(file)
    for plan, files in planned.items():
        # A change in OpenSpec has one plan for all its specs. It goes to the first.
        read_tasks(plan, files[0])
        plan.spec = files[0].spec
        scopes[plan] = scopes[files[0].md_file]
    _keep_apart(scopes)
    return sorted(scopes, key=lambda md_file: (md_file in planned, str(md_file.path)))


def _keep_apart(scopes: dict[MarkdownFile, str]) -> None:
    """Makes anchors and keys unique across specs, each of which has its FR-001 and its SC-001."""
    shared: set[str] = set()
    for md_file, scope in scopes.items():
        for found in md_file.reading.items:
            found.anchor += SCOPE + scope
            if found.key and found.parent is None:
                key = canonical(found.key)
                found.key = None if key in shared else found.key
                shared.add(key)
