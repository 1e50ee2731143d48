"""A zip of a repository. It is read in memory, and never unpacked to disk."""

import re
import stat
import zipfile
import zlib
from dataclasses import replace
from functools import partial
from io import BytesIO

from disco.base.errors import Invalid
from disco.base.records.files import check_size
from specs.grounding.sources.tree import Entry, Tree, clean_path, own_code, read_tree, within_limits

# Python cannot bound how much the other methods unpack at once.
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
ENCRYPTED = 0x1
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
# Where `git archive`, and so GitHub and GitLab, note the commit.
COMMIT_COMMENT = re.compile(rb"[0-9a-f]{40}|[0-9a-f]{64}")


def check_zip(name: str, content: bytes) -> None:
    """Everything that its table of contents can tell, so that an upload is refused at once."""
    within_limits(_entries(name, _open(name, content)), source=name)


def read_zip(name: str, content: bytes, commit: str = "") -> Tree:
    archive = _open(name, content)
    noted = archive.comment.decode() if COMMIT_COMMENT.fullmatch(archive.comment) else ""
    return read_tree(_entries(name, archive), source=name, commit=commit or noted)


def _open(name: str, content: bytes) -> zipfile.ZipFile:
    check_size(name, len(content))
    try:
        return zipfile.ZipFile(BytesIO(content))
    except DAMAGED as error:
        raise Invalid(f"{name}: is not a zip file, or is damaged.") from error


def _entries(name: str, archive: zipfile.ZipFile) -> list[Entry]:
    files = (info for info in archive.infolist() if not info.filename.endswith(("/", "\\")))
    entries = own_code(_entry(name, archive, info) for info in files)
    tops = {entry.path.partition("/")[:2] for entry in entries}
    if len(tops) == 1 and tops.pop()[1]:
        return [replace(entry, path=entry.path.partition("/")[2]) for entry in entries]
    return entries


def _entry(name: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Entry:
    path = clean_path(_name_of(info), source=name)
    if info.flag_bits & ENCRYPTED:
        raise Invalid(f"{name}: {path} needs a password. Make the zip without one.")
    if info.compress_type not in METHODS:
        raise Invalid(f"{name}: {path} is packed in an unusual way. Make the zip with Deflate.")
    is_link = stat.S_ISLNK(info.external_attr >> 16)
    return Entry(path, info.file_size, partial(_read, name, archive, info), is_link)


def _name_of(info: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 without saying so, which Python then takes for code page 437."""
    try:
        return info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def _read(name: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(info) as file:
            # With a size, so that an entry that lies about its own is cut off, and fails its checksum.
            return file.read(info.file_size + 1)
    except DAMAGED as error:
        raise Invalid(f"{name}: {clean_path(info.filename, source=name)} is damaged.") from error
