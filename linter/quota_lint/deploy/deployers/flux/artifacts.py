"""The files that a source gives Flux. Some sources put theirs together from the files of others."""

from collections.abc import Container, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from quota_lint.deploy.repositories import Checkout
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.origin import Origin
from quota_lint.source.documents import Document
from quota_lint.source.memory import MemoryTree
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import Dialect
from quota_lint.source.tree import is_within, join


class Original(NamedTuple):
    """A file of this repository or a fetched one, which an artifact has a copy of."""

    checkout: Checkout
    path: str


class Copies:
    """The files of an artifact that is put together, by their paths in it."""

    def __init__(self) -> None:
        self.originals: dict[str, Original] = {}
        self.unknown: list[tuple[str, Gap]] = []  # the paths to which something that cannot be read is copied
        self.caveats: list[Gap] = []

    @cached_property
    def reader(self) -> Reader:
        return _CopyReader(self)


class _CopyTree(MemoryTree):
    def __init__(self, copies: Copies) -> None:
        super().__init__((path.split("/"), b"") for path in copies.originals)
        self._copies = copies

    def _read(self, path: str) -> bytes:
        checkout, original = self._copies.originals[path]
        return checkout.loader.reader.tree.read(original)

    def require_checked_out(self, path: str, origin: Origin) -> None:
        for target, gap in self._copies.unknown if not self.type_of(path) else ():
            if is_within(path, target) or is_within(target, path):
                raise OutOfReachError(gap)


class _CopyReader(Reader):
    """Reads each copy from its original, so that findings point at the file that can be edited."""

    def __init__(self, copies: Copies) -> None:
        super().__init__(_CopyTree(copies))
        self._originals: Mapping[str, Original] = copies.originals

    def text(self, path: str) -> str:
        original = self._originals.get(path)
        return original.checkout.loader.reader.text(original.path) if original else super().text(path)

    def documents(self, path: str, dialect: Dialect) -> list[Document]:
        if original := self._originals.get(path):
            return original.checkout.loader.reader.documents(original.path, dialect)
        return super().documents(path, dialect)


class Artifact(NamedTuple):
    """The files of one source."""

    checkout: Checkout
    excluded: Container[str] = ()
    has_submodules: bool = False
    copies: Copies | None = None

    def files(self, path: str) -> Iterator[tuple[str, Original]]:
        """Each file at or beneath a path, from the top of the source. Like Flux, it passes over links."""
        loader, root = self.checkout.loader, self.checkout.root
        tree, start = loader.reader.tree, root if path == "." else join(root, path)
        for file in loader.listing(start) if tree.is_folder(start) else [start]:
            if tree.is_file(file) and file not in self.excluded:
                original = self.copies.originals[file] if self.copies else Original(self.checkout, file)
                yield file.removeprefix(f"{root}/"), original

    def unknown_in(self, folder: str, beneath: bool = True) -> list[Gap]:
        """The gaps for what cannot be read, and may have been copied into a folder."""
        unknown = self.copies.unknown if self.copies else []
        return [gap for target, gap in unknown if is_within(folder, target) or (beneath and is_within(target, folder))]
