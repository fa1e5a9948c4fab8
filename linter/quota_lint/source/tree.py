"""One interface over a work tree and a git tree. Nothing outside the tree can be reached through it.

Paths are POSIX, normalised and relative to the tree's root, which is ".". Only those in a PATH that lies outside the
repository start with "../", and no reference leads from one such boundary to another.
"""

from __future__ import annotations

import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from enum import StrEnum
from functools import cached_property
from operator import methodcaller

from quota_lint.model import limits
from quota_lint.model.errors import FileSizeError, InputError, LimitError, LostInputError, SubmoduleError
from quota_lint.model.origin import Origin, Place
from quota_lint.model.regex import regex

NO_SUCH_FILE = "no such file"

_NEVER_SCANNED = frozenset({"node_modules", ".venv", ".terraform"})
_SUBMODULE_PATH = regex(r'^\s*path\s*=\s*"?([^"\r\n]*[^"\s/])', re.MULTILINE)


class EntryType(StrEnum):
    FILE = "file"
    FOLDER = "folder"
    LINK = "link"


_REAL = (EntryType.FILE, EntryType.FOLDER)


def join(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder}/{name}"


def parent(path: str) -> str:
    return path.rpartition("/")[0] or "."


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it, up to the root."""
    while path != ".":
        yield path
        path = parent(path)
    yield path


def is_within(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")


def is_inside(path: str) -> bool:
    """Whether a path stays beneath the root."""
    return not (path.startswith(("/", "../")) or path == "..")


class Tree(ABC):
    def __init__(self, outside: Mapping[str, EntryType] | None = None) -> None:
        self._outside = sorted(outside or ())
        self._listings: dict[str, dict[str, EntryType]] = {}
        self._types: dict[str, EntryType] = {".": EntryType.FOLDER}  # all that the listings hold, by path
        self._types |= outside or {}
        self._resolved: dict[tuple[str, str], str] = {}
        self._drafts: Mapping[str, bytes] = {}
        self.files_read: set[str] = set()

    def drafted(self, files: Mapping[str, bytes]) -> Tree:
        """This tree, with other content for some of its files."""
        draft = copy(self)
        draft._drafts = {**self._drafts, **files}
        return draft

    @property
    def is_repository(self) -> bool:
        """Whether this is a git work tree or commit, rather than any folder."""
        return False

    @property
    def remotes(self) -> list[str]:
        """The addresses of this repository, if git knows any."""
        return []

    @property
    def _sparse(self) -> Container[str]:
        """The files and folders of the repository that a sparse checkout leaves off the disk."""
        return ()

    @cached_property
    def _submodules(self) -> frozenset[str]:
        text = self.read(".gitmodules").decode(errors="replace") if self.is_file(".gitmodules") else ""
        return frozenset(_SUBMODULE_PATH.findall(text))

    @abstractmethod
    def _list(self, folder: str) -> dict[str, EntryType]:
        """A folder's entries. Empty for anything that is not a folder. Raises OSError."""

    @abstractmethod
    def _link_target(self, path: str) -> str: ...

    @abstractmethod
    def _read(self, path: str) -> bytes:
        """A file's bytes, up to one more than the limit. Raises OSError."""

    def boundary_of(self, path: str) -> str:
        """The folder that no reference from `path` may leave."""
        return next((each for each in self._outside if is_within(path, each)), ".")

    def entries(self, folder: str) -> dict[str, EntryType]:
        """What a resolved folder holds, in name order."""
        if folder not in self._listings:
            try:
                listing = self._listings[folder] = dict(sorted(self._list(folder).items()))
            except OSError as error:
                raise LostInputError(f"cannot list this folder: {error.strerror}", Origin.at(Place(folder))) from None
            prefix = join(folder, "")
            self._types |= {prefix + name: found for name, found in listing.items()}
        return self._listings[folder]

    def type_of(self, path: str) -> EntryType | None:
        return self._types.get(path) or self.entries(parent(path)).get(path.rpartition("/")[2])

    def is_file(self, path: str) -> bool:
        return self.type_of(path) is EntryType.FILE

    def is_folder(self, path: str) -> bool:
        return self.type_of(path) is EntryType.FOLDER

    def resolve(self, folder: str, reference: str, origin: Origin) -> str:
        """The path that `reference` names from `folder`, with links followed. It need not exist.

        Raises InputError, at `origin`, if it leaves the tree or is not checked out.
        """
        if len(reference) > limits.PATH_LENGTH:
            raise LimitError(f"this path is longer than the limit of {limits.PATH_LENGTH:,} characters", origin)
        if (real := self._resolved.get((folder, reference))) is None:
            real = self._follow(_joined(folder, reference), self.boundary_of(folder), origin, [])
            self.require_checked_out(real, origin)
            self._resolved[folder, reference] = real
        return real

    def require_checked_out(self, path: str, origin: Origin) -> None:
        """Raises InputError if a path is missing or empty only because of how the repository was checked out."""
        found = self.type_of(path)
        if found and (found is not EntryType.FOLDER or self.entries(path)):
            return
        if path in self._sparse:
            raise LostInputError(f"this sparse checkout lacks {path}", origin)
        for folder in self._submodules.intersection(lineage(path)):
            if not self.entries(folder):
                raise SubmoduleError(f"the submodule {folder} is not checked out", origin)

    def real(self, path: str) -> str:
        """A path from the root, with links followed. Raises InputError, at that path, if it leaves the tree."""
        if self._types.get(path) in _REAL:
            return path
        top = self.boundary_of(path)
        return self.resolve(top, path if top == "." else path.removeprefix(f"{top}/"), Origin.at(Place(path)))

    def _follow(self, path: str, top: str, origin: Origin, links: list[str]) -> str:
        if not (is_within(path, top) and (top != "." or is_inside(path))):
            raise InputError(f"{links[0] if links else 'this path'} leads outside the repository", origin)
        if self._types.get(path) in _REAL:
            return path
        above, _, last = path.rpartition("/")
        if self._listings.get(above):  # a path through a link lists as empty
            real, names = above, [last]
        else:
            real, names = top, path.removeprefix(f"{top}/").split("/")
        for depth, name in enumerate(names):
            if not (found := self.entries(real).get(name)):
                return join(real, "/".join(names[depth:]))
            folder, real = real, join(real, name)
            if found is EntryType.LINK:
                links.append(real)
                if len(links) > limits.SYMLINK_HOPS:
                    raise LimitError(
                        f"{links[0]} is a cycle of links, or past the limit of {limits.SYMLINK_HOPS}", origin
                    )
                real = self._follow(_joined(folder, self._link_target(real)), top, origin, links)
        return real

    def read(self, path: str) -> bytes:
        """The bytes of a resolved path. Raises InputError."""
        try:
            if not self.is_file(path):
                self.real(path)  # a link that leads nowhere says why
                raise InputError(NO_SUCH_FILE, Origin.at(Place(path)))
            data = self._drafts.get(path) or self._read(path)
        except OSError as error:
            raise LostInputError(f"cannot read this file: {error.strerror}", Origin.at(Place(path))) from None
        self.files_read.add(path)
        return within_size_limit(data, path)

    def head(self, path: str) -> bytes:
        """As much of a file as may be read, even of one that is too large. Empty if it cannot be read."""
        try:
            return self._read(path) if self.is_file(path) else b""
        except (OSError, InputError):
            return b""

    def walk(self, folder: str, keep_going: bool = False) -> Iterator[str]:
        """Every file and link beneath a resolved folder, in path order. Links are not followed.

        A folder that cannot be listed raises InputError, or with `keep_going` is itself given.
        """
        pending = [(folder, self.type_of(folder))]
        while pending:
            path, found = pending.pop()
            if found is not EntryType.FOLDER:
                yield path
                continue
            try:
                entries = reversed(self.entries(path).items())
                pending += [(join(path, name), found) for name, found in entries if name not in _NEVER_SCANNED]
            except LostInputError:
                if not keep_going:
                    raise
                yield path

    def scan(self, folder: str) -> list[str]:
        """The files beneath a folder that git would carry to a cluster.

        What cannot be seen is listed too, as a file or a folder for which `require_checked_out` says why.
        """
        absent = [path for path in self._submodules if is_within(path, folder) and self._is_absent(path)]
        return in_path_order({*self._carried(folder), *absent})

    def _carried(self, folder: str) -> Iterable[str]:
        return self.walk(folder, keep_going=True)

    def _is_absent(self, submodule: str) -> bool:
        return ".." not in submodule.split("/") and not submodule.startswith("/") and not self.entries(submodule)


def in_path_order(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=methodcaller("replace", "/", "\0"))


def relative_path(path: str, start: str) -> str:
    """A path on disk as seen from a folder, with `/` on every system. One on another Windows drive stays absolute."""
    with suppress(ValueError):
        path = os.path.relpath(path, start)
    return path.replace(os.sep, "/")


def relative_target(link: str, target: str) -> str:
    """What a link on disk points at, from its own folder. An absolute target may still be inside the tree."""
    return relative_path(target, os.path.dirname(link)) if os.path.isabs(target) else target.replace(os.sep, "/")


def _joined(folder: str, reference: str) -> str:
    return posixpath.normpath(reference if reference.startswith("/") else f"{folder}/{reference}")


def within_size_limit(data: bytes, path: str) -> bytes:
    if len(data) > limits.FILE_BYTES:
        message = f"this file is larger than the limit of {limits.FILE_BYTES >> 20} MiB"
        raise FileSizeError(message, Origin.at(Place(path)))
    return data
