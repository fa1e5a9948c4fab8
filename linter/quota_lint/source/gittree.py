"""The files of one commit, read from git's objects. Neither the work tree nor the index is touched."""

import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from subprocess import Popen
from typing import NamedTuple

from quota_lint.model import limits
from quota_lint.model.errors import UsageError
from quota_lint.source.git import GitError, git, start_git
from quota_lint.source.tree import EntryType, Tree, is_within, join, parent, relative_target

_SUBMODULE = "160000"
_TYPES = {"040000": EntryType.FOLDER, _SUBMODULE: EntryType.FOLDER, "120000": EntryType.LINK}
_DEEPEN = "run `git fetch --unshallow` (or check out with `fetch-depth: 0`)"


class _Blob(NamedTuple):
    repository: str  # the folder of the submodule that holds it, or "."
    id: str


class GitTree(Tree):
    """The tree of one commit. `processes` ends the git processes that it starts."""

    def __init__(self, root: str, commit: str, remotes: list[str], processes: ExitStack) -> None:
        super().__init__()
        self._root = root
        self._remotes = remotes
        self._processes = processes
        self._batches: dict[str, Popen[bytes]] = {}
        self._folders: dict[str, dict[str, EntryType]] = {}
        self._blobs: dict[str, _Blob] = {}
        self._added: dict[str, bytes] = {}
        self._index(".", commit)

    @property
    def paths(self) -> Iterable[str]:
        """The paths of all its files and links."""
        return self._blobs.keys()

    def add(self, path: str, data: bytes) -> None:
        """Adds a file, unless the commit has it. Call it before anything is built from the tree."""
        if path not in self._blobs:
            self._added[path] = data
            for each, found in ((path, EntryType.FILE), (parent(path), EntryType.FOLDER)):
                self._folders.setdefault(parent(each), {}).setdefault(each.rpartition("/")[2], found)
                self._listings.pop(parent(each), None)

    @property
    def is_repository(self) -> bool:
        return True

    @property
    def remotes(self) -> list[str]:
        return self._remotes

    def _carried(self, folder: str) -> list[str]:
        return [path for path in self._blobs if is_within(path, folder)]

    def _index(self, repository: str, commit: str) -> None:
        listing = git(os.path.join(self._root, repository), "ls-tree", "-r", "-t", "-z", commit)
        for row in os.fsdecode(listing).split("\0")[:-1]:
            facts, _, name = row.partition("\t")
            mode, kind, object_id = facts.split()
            path = join(repository, name)
            self._folders.setdefault(parent(path), {})[path.rpartition("/")[2]] = _TYPES.get(mode, EntryType.FILE)
            if kind == "blob":
                self._blobs[path] = _Blob(repository, object_id)
            elif mode == _SUBMODULE and self._is_checked_out(path):
                with suppress(GitError):  # without that commit, all that the submodule brings counts as new
                    self._index(path, object_id)

    def _is_checked_out(self, submodule: str) -> bool:
        folder = os.path.join(self._root, *submodule.split("/"))
        return os.path.realpath(folder) == folder and os.path.exists(os.path.join(folder, ".git"))

    def _list(self, folder: str) -> dict[str, EntryType]:
        return self._folders.get(folder, {})

    def _link_target(self, path: str) -> str:
        return relative_target(os.path.join(self._root, path), os.fsdecode(self._read(path)))

    def _read(self, path: str) -> bytes:
        if path in self._added:
            return self._added[path]
        blob = self._blobs[path]
        batch = self._batch(blob.repository)
        assert batch.stdin
        assert batch.stdout
        os.write(batch.stdin.fileno(), f"{blob.id}\n".encode())
        size = batch.stdout.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            raise UsageError(f"this clone lacks the earlier version of {path}; clone it without `--filter`")
        if int(size) > limits.FILE_BYTES:
            self._batches.pop(blob.repository).kill()  # rather than wait for the rest
            return bytes(limits.FILE_BYTES + 1)
        return batch.stdout.read(int(size) + 1)[:-1]

    def _batch(self, repository: str) -> Popen[bytes]:
        if repository not in self._batches:
            process = start_git(os.path.join(self._root, repository), "cat-file", "--batch")
            self._batches[repository] = self._processes.enter_context(process)
        return self._batches[repository]


def merge_base(root: str, ref: str, head: str = "HEAD") -> str:
    """The commit at which the history of `head` left that of `ref`; empty before the first commit.

    Raises UsageError or GitError.
    """
    if not ref or ref.startswith(("-", "^")):
        raise UsageError(f"`{ref}` is not a ref; give --since a branch, tag or commit, such as origin/main")
    if not os.path.exists(os.path.join(root, ".git")):
        raise UsageError("--since needs a git repository; run it in a clone, or leave it out to check everything")
    shallow = git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    if not commit_of(root, head):
        return ""
    if not (commit := commit_of(root, ref)):
        fetch = "fetch its branch with `git fetch origin BRANCH:refs/remotes/origin/BRANCH`"
        if shallow:
            raise UsageError(f"this shallow clone lacks `{ref}`; {_DEEPEN}, and if need be {fetch}")
        raise UsageError(f"git knows no commit `{ref}`; check the spelling, or {fetch}")
    # While a merge is being committed, the work tree already holds the other side.
    heads = filter(None, (commit_of(root, head), commit_of(root, "MERGE_HEAD") if head == "HEAD" else ""))
    with suppress(GitError):
        return git(root, "merge-base", commit, *heads).decode().strip()
    if shallow:
        raise UsageError(f"this shallow clone does not reach back to where HEAD left `{ref}`; {_DEEPEN}")
    raise UsageError(f"`{ref}` and HEAD have no history in common; name the branch that this one will be merged into")


def commit_of(root: str, ref: str) -> str:
    """The commit that a ref names. Empty if git knows none."""
    with suppress(GitError):
        return git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    return ""
