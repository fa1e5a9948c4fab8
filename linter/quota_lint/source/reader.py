"""Reads each file of a tree at most once."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar, cast

from quota_lint.model import limits
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.origin import Origin, Place
from quota_lint.model.values import Map
from quota_lint.source.documents import Document, Parsed, first_map, split_documents, split_stream
from quota_lint.source.manifests import Manifest, read_manifest
from quota_lint.source.scalars import Dialect
from quota_lint.source.tree import Tree, within_size_limit

GIT_CRYPT = b"\0GITCRYPT"  # how a file starts when git-crypt has encrypted it
STDIN = "<stdin>"
MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")

T = TypeVar("T")


def is_piped(path: str) -> bool:
    """Whether a path stands for standard input or a pipe, and not for a file."""
    return path == STDIN or path.startswith("<pipe ")


class Reader:
    """Reads the resolved paths of a tree. Every method raises InputError for a file that it cannot read."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.texts: dict[str, str] = {}  # all that has been read so far
        self._parsed: dict[tuple[object, str], Any] = {}
        self._by_text: dict[tuple[str, Dialect], Parsed] = defaultdict(Parsed)  # equal documents are parsed once
        self._documents: dict[tuple[str, Dialect], list[Document]] = {}
        self._manifests: dict[tuple[str, Dialect], Manifest] = {}

    def provide(self, path: str, data: bytes) -> None:
        """Adds a file that is not in the tree, such as standard input."""
        self.texts[path] = _decode(within_size_limit(data, path), path)

    def placed(self, path: str) -> str:
        """A path of this tree as origins give it. Those of a second checkout start at the first one's boundary."""
        return path

    def text(self, path: str) -> str:
        if path not in self.texts:
            self.texts[path] = _decode(self.tree.read(path), path)
        return self.texts[path]

    def documents(self, path: str, dialect: Dialect) -> list[Document]:
        if (path, dialect) not in self._documents:
            split = split_stream if dialect is Dialect.KUBECTL else split_documents
            parts = split(_within_entry_limit(self.text(path), path))
            self._documents[path, dialect] = [self._document(path, text, line, dialect) for text, line in parts]
        return self._documents[path, dialect]

    def _document(self, path: str, text: str, first_line: int, dialect: Dialect) -> Document:
        return Document(path, text, first_line, dialect, self._by_text[text, dialect])

    def manifest(self, path: str, dialect: Dialect) -> Manifest:
        if (path, dialect) not in self._manifests:
            self._manifests[path, dialect] = read_manifest(self.documents(path, dialect))
        return self._manifests[path, dialect]

    def parsed(self, parse: Callable[[Reader, str], T], path: str) -> T:
        """What `parse` makes of a path in this tree. It is called once, unless it raises."""
        if (parse, path) not in self._parsed:
            self._parsed[parse, path] = parse(self, path)
        return cast(T, self._parsed[parse, path])

    def settings(self, path: str, dialect: Dialect = Dialect.KUBECTL) -> Map:
        """A file that holds one map, such as a kustomization or Helm values. An empty file is an empty map."""
        return first_map(self.documents(path, dialect), "this file", Origin.at(Place(path)))


def _within_entry_limit(text: str, path: str) -> str:
    if len(text) > limits.FILE_ENTRIES and sum(map(text.count, ("\n", ",", "- ", "? "))) > limits.FILE_ENTRIES:
        message = f"this file has more than the limit of {limits.FILE_ENTRIES:,} lines and list items"
        raise LimitError(message, Origin.at(Place(path)))
    return text


def encoding_of(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, by a byte-order mark or the first bytes. JSON's rule for that is YAML's too."""
    return json.detect_encoding(data)


def _decode(data: bytes, path: str) -> str:
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        place = Place(path, data.count(b"\n", 0, error.start) + 1)
        raise InputError("this file is not UTF-8 or UTF-16 text", Origin.at(place)) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
