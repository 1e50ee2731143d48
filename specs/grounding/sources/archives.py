"""A zip of a repository."""

import re
from dataclasses import replace
from functools import partial

from disco.base.records.archives import Archive
from disco.base.records.files import check_size
from specs.grounding.sources.tree import Entry, Tree, clean_path, own_code, read_tree, within_limits

# Where `git archive`, and so GitHub and GitLab, note the commit.
COMMIT_COMMENT = re.compile(rb"[0-9a-f]{40}|[0-9a-f]{64}")


def check_zip(name: str, content: bytes) -> None:
    """What its table of contents can tell, so that an upload is refused at once."""
    check_size(name, len(content))
    within_limits(_entries(Archive(name, content)), source=name)


def read_zip(name: str, content: bytes, commit: str = "") -> Tree:
    archive = Archive(name, content)
    noted = archive.comment.decode() if COMMIT_COMMENT.fullmatch(archive.comment) else ""
    return read_tree(_entries(archive), source=name, commit=commit or noted)


def _entries(archive: Archive) -> list[Entry]:
    clean = partial(clean_path, source=archive.name)
    files = [Entry(clean(p), info.file_size, partial(archive.read, p)) for p, info in archive.files.items()]
    entries = own_code([*files, *(Entry(clean(path), 0, bytes, is_link=True) for path in archive.links)])
    tops = {entry.path.partition("/")[:2] for entry in entries}
    if len(tops) == 1 and tops.pop()[1]:
        return [replace(entry, path=entry.path.partition("/")[2]) for entry in entries]
    return entries
