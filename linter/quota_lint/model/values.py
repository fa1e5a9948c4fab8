"""Maps and lists that remember where each entry was written.

Loaded values are shared between overlays and clusters, so they are never changed in place: edit a `fork()`.
The typed getters treat null as absent, and raise InputError at the field when it holds the wrong type.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, overload

from quota_lint.model.errors import InputError, UnknownValueError
from quota_lint.model.origin import Key, Locator, Origin, Written
from quota_lint.model.regex import regex

T = TypeVar("T")

_new = tuple.__new__  # a NamedTuple's own constructor is Python, and takes three times as long
_PLACEHOLDER = regex(r"\$[{(A-Z_]|\{\{|^<[\w:#/. -]+>$|^ENC\[")
_TYPE_NAMES = {
    "bool": "a boolean",
    "int": "a number",
    "float": "a fraction",
    "NoneType": "null",
    "Map": "a map",
    "Seq": "a list",
}


def is_placeholder(value: object) -> bool:
    """Whether this stands for a value that is filled in elsewhere: `${CPU}`, `{{ cpu }}`, SOPS ciphertext."""
    return isinstance(value, str) and _PLACEHOLDER.search(value) is not None


def type_name(value: object) -> str:
    return _TYPE_NAMES.get(type(value).__name__, "text")


class Map(dict[str, Any]):
    __slots__ = ("document", "edits", "node")

    document: Locator
    node: int
    edits: dict[str, Origin] | None  # keys set or removed somewhere other than where the map was written

    @classmethod
    def of(cls, origin: Origin, entries: Mapping[str, Any] | None = None) -> Map:
        """A map that no file spells out. It, and every plain dict and list within it, is blamed on `origin`."""
        made = cls({key: adopt(value, origin) for key, value in entries.items()}) if entries else cls()
        made.document, made.node, made.edits = _Everywhere(origin), 0, None
        return made

    def origin(self, key: str | None = None) -> Origin:
        """Where `key` was last set or removed. For a key that never was here, or none, where the map itself is."""
        if self.edits and key is not None and key in self.edits:
            return self.edits[key]
        return _new(Origin, (self.document, self.node, key if key in self else None))

    def removed(self, key: str) -> Origin | None:
        """The patch that took `key` away, if one did."""
        return self.edits.get(key) if self.edits and key not in self else None

    def fork(self) -> Map:
        """A shallow copy, for its maker to `put` into and `drop` from."""
        copy = Map(self)
        copy.document, copy.node, copy.edits = self.document, self.node, self.edits and dict(self.edits)
        return copy

    def put(self, key: str, value: Any, origin: Origin) -> Map:
        self[key] = value
        return self._edited(key, origin)

    def drop(self, key: str, origin: Origin) -> Map:
        self.pop(key, None)
        return self._edited(key, origin)

    def _edited(self, key: str, origin: Origin) -> Map:
        if self.edits is None:
            self.edits = {}
        self.edits[key] = origin
        return self

    def map(self, *keys: str) -> Map:
        """The map at a path of keys. An absent one is empty, and is blamed on the last map that is there."""
        found = self
        for key in keys:
            value = found.get(key)
            if value is None:
                return Map.of(found.origin(key))
            if type(value) is not Map:
                raise found.wrong(key, "a map")
            found = value
        return found

    def seq(self, key: str) -> Seq:
        value = self.get(key)
        if value is None:
            return Seq.of(self.origin(key))
        if type(value) is not Seq:
            raise self.wrong(key, "a list")
        return value

    def maps(self, key: str) -> list[Map]:
        return self._items(key, Map, "a map") if key in self else []

    def texts(self, key: str) -> list[str]:
        return self._items(key, str, "text") if key in self else []

    def _items(self, key: str, kind: type[T], wanted: str) -> list[T]:
        items = self.seq(key)
        for index, item in enumerate(items):
            if not isinstance(item, kind):
                raise _wrong(f"each entry of {key}", item, wanted, items.origin(index))
        return items

    def text(self, key: str, default: str = "") -> str:
        value = self.get(key, default)
        return value if type(value) is str else self._scalar(key, str, "text", default)

    def flag(self, key: str, default: bool = False) -> bool:
        return self._scalar(key, bool, "true or false", default)

    @overload
    def count(self, key: str) -> int | None: ...
    @overload
    def count(self, key: str, default: int) -> int: ...
    def count(self, key: str, default: int | None = None) -> int | None:
        value = self.get(key)
        if value is None:
            return default
        if type(value) is not int:
            raise self.wrong(key, "a whole number")
        if value < 0:
            raise InputError(f"{key} must not be negative", self.origin(key))
        return value

    def _scalar(self, key: str, kind: type[T], wanted: str, default: T) -> T:
        value = self.get(key)
        if value is None:
            return default
        if not isinstance(value, kind):
            raise self.wrong(key, wanted)
        return value

    def wrong(self, key: str, wanted: str) -> InputError:
        return _wrong(key, self.get(key), wanted, self.origin(key))


class Seq(list[Any]):
    __slots__ = ("document", "node", "origins")

    document: Locator
    node: int
    origins: list[Origin] | None  # one per item, once the items are no longer those that were written

    @classmethod
    def of(cls, origin: Origin, items: Iterable[Any] = ()) -> Seq:
        """A list that no file spells out, like `Map.of`."""
        made = cls(adopt(item, origin) for item in items)
        made.document, made.node, made.origins = _Everywhere(origin), 0, None
        return made

    def origin(self, index: int | None = None) -> Origin:
        if self.origins is not None and index is not None:
            return self.origins[index]
        return _new(Origin, (self.document, self.node, index))

    def entries(self) -> list[tuple[Any, Origin]]:
        if self.origins is not None:
            return list(zip(self, self.origins, strict=True))
        return [(item, _new(Origin, (self.document, self.node, index))) for index, item in enumerate(self)]

    def holding(self, entries: Iterable[tuple[Any, Origin]]) -> Seq:
        """This list with other items."""
        pairs = list(entries)
        copy = Seq([item for item, _ in pairs])
        copy.document, copy.node, copy.origins = self.document, self.node, [origin for _, origin in pairs]
        return copy


def adopt(value: Any, origin: Origin) -> Any:
    """Gives plain dicts and lists an origin. Maps and Seqs keep the one that they have."""
    if type(value) is dict:
        return Map.of(origin, value)
    return Seq.of(origin, value) if type(value) is list else value


def _wrong(name: str, value: object, wanted: str, origin: Origin) -> InputError:
    if is_placeholder(value):
        return UnknownValueError(f"{name} is filled in outside this repository", origin)
    return InputError(f"{name} must be {wanted}, not {type_name(value)}", origin)


class _Everywhere:
    """Blames every entry on one origin, which is the cause of the entry but not its text."""

    __slots__ = ("_origin",)

    def __init__(self, origin: Origin) -> None:
        self._origin = origin

    @property
    def path(self) -> str:
        return self._origin.path

    def locate(self, node: int, key: Key | None) -> Written:
        written = self._origin.written
        return Written(written.place, via=written.via)
