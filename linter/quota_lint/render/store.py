"""The charts and repositories that `quota-lint fetch` has brought. Linting only reads them."""

import os
from collections.abc import Callable

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin, Written
from quota_lint.model.values import Map
from quota_lint.render.remotes import Remote, RemoteChart, RemoteRepository
from quota_lint.source.documents import Document
from quota_lint.source.layout import Entry
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import Dialect
from quota_lint.source.tree import Tree
from quota_lint.source.worktree import WorkTree

FETCH_FIX = "run `quota-lint fetch`"


class Store:
    """The folder that `fetch` fills. An entry that `is_usable` rejects counts as absent."""

    def __init__(self, folder: str | None = None, is_usable: Callable[[Remote], bool] = lambda remote: True) -> None:
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        self.folder = os.path.abspath(folder or os.environ.get("QUOTA_LINT_STORE") or f"{cache}/quota-lint")
        self.wanted: dict[Remote, Origin] = {}  # asked for and absent, with the first line that named it
        self._is_usable = is_usable
        self._trees: dict[RemoteRepository, Tree] = {}
        self._readers: dict[tuple[RemoteRepository, Origin], Reader] = {}

    def path(self, remote: Remote) -> str:
        """A chart's archive or a repository's folder. The name is a hash, so no address can choose it."""
        from hashlib import sha256

        digest = sha256(ascii(tuple(remote)).encode()).hexdigest()[:32]
        name = f"charts/{digest}.tgz" if isinstance(remote, RemoteChart) else f"repositories/{digest}"
        return f"{self.folder}/{name}"

    def holds(self, remote: Remote) -> bool:
        return os.path.exists(self.path(remote)) and self._is_usable(remote)

    def find(self, remote: Remote, origin: Origin) -> str | None:
        """The remote's path in the store. If it has none, it is noted as wanted."""
        if self.holds(remote):
            return self.path(remote)
        self.wanted.setdefault(remote, origin)
        return None

    def repository(self, remote: RemoteRepository, origin: Origin) -> Reader | None:
        """A reader of a fetched repository, if it is there. All that it reads is blamed on `origin`, which names it."""
        if (remote, origin) not in self._readers:
            if not (path := self.find(remote, origin)):
                return None
            self._readers[remote, origin] = StoredReader(self._trees.setdefault(remote, WorkTree(path)), origin)
        return self._readers[remote, origin]


class StoredReader(Reader):
    def __init__(self, tree: Tree, origin: Origin) -> None:
        super().__init__(tree)
        self.origin = origin

    def text(self, path: str) -> str:
        try:
            return super().text(path)
        except InputError as error:
            raise type(error)(f"{path}: {error.message}", self.origin) from None

    def settings(self, path: str, dialect: Dialect = Dialect.KUBECTL) -> Map:
        return super().settings(path, dialect) or Map.of(self.origin)

    def _document(self, path: str, text: str, first_line: int, dialect: Dialect) -> Document:
        return StoredDocument(self.origin, text, dialect)


class StoredDocument(Document):
    """Text that is not in the repository, so all of it is blamed on the line that brings it in."""

    __slots__ = ("_origin",)

    def __init__(self, origin: Origin, text: str, dialect: Dialect) -> None:
        super().__init__(origin.path, text, 1, dialect)
        self._origin = origin

    def written(self, entry: Entry) -> Written:
        return Written(self._origin.place, entry.text, entry.style)
