"""The files on disk."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property

from quota_lint.model import limits
from quota_lint.model.errors import LostInputError
from quota_lint.source.git import GitError, git
from quota_lint.source.tree import EntryType, Tree, join, lineage, relative_target

_SKIPPED = "S"  # how `git ls-files -t` marks a file that a sparse checkout leaves out
_CHUNK = 1 << 16
_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class WorkTree(Tree):
    def __init__(self, root: str, outside: Iterable[str] = ()) -> None:
        """`outside` are files and folders such as `../rendered`, each of which is a boundary of its own."""
        self.root = os.path.realpath(root)
        is_folder = {path: os.path.isdir(f"{self.root}/{path}") for path in outside}
        super().__init__({path: EntryType.FOLDER if is_folder[path] else EntryType.FILE for path in is_folder})

    def _list(self, folder: str) -> dict[str, EntryType]:
        if not self.is_folder(folder):
            return {}
        with os.scandir(f"{self.root}/{folder}") as entries:
            return {entry.name: found for entry in entries if entry.name != ".git" and (found := _type_of(entry))}

    def _link_target(self, path: str) -> str:
        link = os.path.join(self.root, path)
        return relative_target(link, os.readlink(link))

    def _read(self, path: str) -> bytes:
        file = os.open(f"{self.root}/{path}", _READ_ONLY)  # half the system calls of `open`
        try:
            data = os.read(file, _CHUNK)  # nearly always all of it
            return data if len(data) < _CHUNK else data + os.read(file, limits.FILE_BYTES)
        finally:
            os.close(file)

    def _carried(self, folder: str) -> Iterable[str]:
        """A folder that git ignores as a whole was asked for by name, and is scanned all the same."""
        top = self.boundary_of(folder)
        return list(
            self._listed_by_git(top, "." if folder == top else folder.removeprefix(f"{top}/"))
        ) or super()._carried(folder)

    def _listed_by_git(self, repository: str, folder: str) -> Iterator[str]:
        options = ("-z", "-t", "--cached", "--others", "--exclude-standard")
        rows = self._git("ls-files", *options, "--", folder, repository=repository)
        for row in rows.split("\0")[:-1]:
            path = join(repository, row[2:])
            try:
                found = self.type_of(path)
            except LostInputError as error:
                yield error.origin.path
                continue
            if found is EntryType.FOLDER:  # a submodule
                yield from self._listed_by_git(path, ".")
            elif found or row.startswith(_SKIPPED):
                yield path

    @cached_property
    def _sparse(self) -> set[str]:
        rows = self._git("ls-files", "-z", "-t").split("\0")
        return {path for row in rows if row.startswith(_SKIPPED) for path in lineage(row[2:])}

    @property
    def is_repository(self) -> bool:
        return os.path.exists(f"{self.root}/.git")

    @cached_property
    def remotes(self) -> list[str]:
        return [
            line.partition(" ")[2] for line in self._git("config", "--get-regexp", r"^remote\..*\.url$").splitlines()
        ]

    def _git(self, *arguments: str, repository: str = ".") -> str:
        top = os.path.normpath(f"{self.root}/{repository}")
        try:
            return os.fsdecode(git(top, *arguments)) if os.path.exists(f"{top}/.git") else ""
        except GitError:
            return ""


def _type_of(entry: os.DirEntry[str]) -> EntryType | None:
    if entry.is_file(follow_symlinks=False):
        return EntryType.FILE
    if entry.is_dir(follow_symlinks=False):
        return EntryType.FOLDER
    return EntryType.LINK if entry.is_symlink() else None
