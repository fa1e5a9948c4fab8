"""Files that exist only in memory."""

from collections.abc import Iterable

from quota_lint.source.tree import EntryType, Tree, join


class MemoryTree(Tree):
    """A tree of files that are given to it. It holds no links."""

    def __init__(self, files: Iterable[tuple[list[str], bytes]]) -> None:
        """Each file is the names along its path, and its content."""
        super().__init__()
        self._files: dict[str, bytes] = {}
        self._folders: dict[str, dict[str, EntryType]] = {}
        for (*folders, name), data in files:
            folder = "."
            for inner in folders:
                self._folders.setdefault(folder, {})[inner] = EntryType.FOLDER
                folder = join(folder, inner)
            self._folders.setdefault(folder, {})[name] = EntryType.FILE
            self._files[join(folder, name)] = data

    def _list(self, folder: str) -> dict[str, EntryType]:
        return self._folders.get(folder, {})

    def _link_target(self, path: str) -> str:
        return path

    def _read(self, path: str) -> bytes:
        return self._files[path]
