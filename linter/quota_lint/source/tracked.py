"""The files on disk that git tracks, which is all that a commit will hold."""

from collections.abc import Iterable
from functools import cached_property

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin
from quota_lint.source.tree import EntryType, join, lineage
from quota_lint.source.worktree import WorkTree


class TrackedTree(WorkTree):
    def __init__(self, root: str, outside: Iterable[str], named: Iterable[str]) -> None:
        """A path that is `named` outright is seen even if git does not track it."""
        super().__init__(root, outside)
        self._named = {path for folder in named for path in lineage(folder)}

    def _list(self, folder: str) -> dict[str, EntryType]:
        listing = super()._list(folder)
        return {name: found for name, found in listing.items() if not self._is_hidden(join(folder, name))}

    def _is_hidden(self, path: str) -> bool:
        # Whatever deploys a chart downloads its dependencies again, so those that git ignores are part of the commit.
        is_download = path in self._ignored and "charts" in path.split("/")[-2:]
        return (path in self._untracked or path in self._ignored) and not (is_download or path in self._named)

    def require_checked_out(self, path: str, origin: Origin) -> None:
        for each in self._untracked.intersection(lineage(path)) - self._named:
            raise InputError(f"{each} is not part of the commit; run `git add` on it", origin)
        super().require_checked_out(path, origin)

    @cached_property
    def _untracked(self) -> set[str]:
        return self._others("--no-empty-directory")

    @cached_property
    def _ignored(self) -> set[str]:
        return self._others("--ignored")

    def _others(self, *options: str) -> set[str]:
        """A folder that holds nothing tracked stands for all that is in it."""
        rows = self._git("ls-files", "-z", "--others", "--exclude-standard", "--directory", *options)
        return {row.removesuffix("/") for row in rows.split("\0")[:-1]}
