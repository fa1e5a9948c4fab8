"""One interface over a work tree and a git tree. Nothing outside the tree can be reached through it.

Paths are POSIX, normalised and relative to the tree's root, which is ".".
"""

from __future__ import annotations

import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from enum import StrEnum

from quota_lint.model import limits
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.origin import Origin, Place

_NEVER_SCANNED = frozenset({"node_modules", ".venv", ".terraform"})


class EntryType(StrEnum):
    FILE = "file"
    FOLDER = "folder"
    LINK = "link"


_REAL = (EntryType.FILE, EntryType.FOLDER)


def join(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder}/{name}"


def parent(path: str) -> str:
    return path.rpartition("/")[0] or "."


def is_within(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")


class Tree(ABC):
    def __init__(self) -> None:
        self._listings: dict[str, dict[str, EntryType]] = {}
        self._types: dict[str, EntryType] = {".": EntryType.FOLDER}  # all that the listings hold, by path
        self._resolved: dict[tuple[str, str], str] = {}

    @property
    def remotes(self) -> list[str]:
        """The addresses of this repository, if git knows any."""
        return []

    @abstractmethod
    def _list(self, folder: str) -> dict[str, EntryType]:
        """Empty for anything that is not a folder. Raises OSError."""

    @abstractmethod
    def _link_target(self, path: str) -> str: ...

    @abstractmethod
    def _read(self, path: str) -> bytes:
        """At most one byte more than the limit. Raises OSError."""

    def entries(self, folder: str) -> dict[str, EntryType]:
        """What a resolved folder holds, in name order."""
        if folder not in self._listings:
            try:
                listing = self._listings[folder] = dict(sorted(self._list(folder).items()))
            except OSError as error:
                raise InputError(f"cannot list this folder: {error.strerror}", Origin.at(Place(folder))) from None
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

        Raises InputError, at `origin`, if it leaves the tree.
        """
        if len(reference) > limits.PATH_LENGTH:
            raise LimitError(f"this path is longer than the limit of {limits.PATH_LENGTH:,} characters", origin)
        if (real := self._resolved.get((folder, reference))) is None:
            real = self._resolved[folder, reference] = self._follow(_joined(folder, reference), origin, [])
        return real

    def real(self, path: str) -> str:
        """A path from the root, with links followed. Raises InputError, at that path, if it leaves the tree."""
        return path if self._types.get(path) in _REAL else self.resolve(".", path, Origin.at(Place(path)))

    def _follow(self, path: str, origin: Origin, links: list[str]) -> str:
        if path.startswith(("/", "../")) or path == "..":
            raise InputError(f"{links[0] if links else 'this path'} leads outside the repository", origin)
        if self._types.get(path) in _REAL:
            return path
        above, _, last = path.rpartition("/")
        if self._listings.get(above):  # a path through a link lists as empty
            real, names = above, [last]
        else:
            real, names = ".", path.split("/")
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
                real = self._follow(_joined(folder, self._link_target(real)), origin, links)
        return real

    def read(self, path: str) -> bytes:
        """The bytes of a resolved path. Raises InputError."""
        try:
            if not self.is_file(path):
                self.real(path)  # a link that leads nowhere says why
                raise InputError("no such file", Origin.at(Place(path)))
            data = self._read(path)
        except OSError as error:
            raise InputError(f"cannot read this file: {error.strerror}", Origin.at(Place(path))) from None
        return within_size_limit(data, path)

    def walk(self, folder: str) -> Iterator[str]:
        """Every file and link beneath a resolved folder, in path order. Links are not followed."""
        pending = [(folder, self.type_of(folder))]
        while pending:
            path, found = pending.pop()
            if found is EntryType.FOLDER:
                entries = reversed(self.entries(path).items())
                pending += [(join(path, name), found) for name, found in entries if name not in _NEVER_SCANNED]
            else:
                yield path

    def scan(self, folder: str) -> list[str]:
        """Like `walk`, less the files that git would not carry to a cluster."""
        return list(self.walk(folder))


def in_path_order(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=lambda path: path.split("/"))


def relative_target(link: str, target: str) -> str:
    """What a link on disk points at, from its own folder. An absolute target may still be inside the tree."""
    return os.path.relpath(target, os.path.dirname(link)) if os.path.isabs(target) else target


def _joined(folder: str, reference: str) -> str:
    return posixpath.normpath(reference if reference.startswith("/") else f"{folder}/{reference}")


def within_size_limit(data: bytes, path: str) -> bytes:
    if len(data) > limits.FILE_BYTES:
        raise LimitError(f"this file is larger than the limit of {limits.FILE_BYTES >> 20} MiB", Origin.at(Place(path)))
    return data
