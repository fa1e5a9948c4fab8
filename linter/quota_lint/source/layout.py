"""Reads a document a second time, for lines and columns. Only documents that are blamed for something pay for this."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import (
    AliasEvent,
    CollectionStartEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from quota_lint.model import limits
from quota_lint.model.origin import Key
from quota_lint.source.parser import Position, Positions, has_unicode_breaks, parse


class Span(NamedTuple):
    """Where a key or value stands, counted from 0 within the document. `end` is None if it runs past the line."""

    line: int
    column: int
    end: int | None


class Entry(NamedTuple):
    span: Span
    value: Span | None = None  # for a scalar that no anchor shares
    text: str = ""
    style: str = ""


# The parser's events for one entry: its key, if it has one, its value, and the scalar that the value is or names.
_Events = tuple[Any, Any, Any]


class _Collection(NamedTuple):
    key: Any  # the event of the key that holds it, if one does
    start: Any
    is_shared: bool
    entries: dict[Key | None, _Events]  # under None, the first


class _TooDeepError(Exception):
    pass


class Layout:
    """Where each entry of a document stands. Few are asked for, so each is kept as the parser gave it until then."""

    def __init__(self, text: str) -> None:
        self._positions = Positions(text) if has_unicode_breaks(text) else None
        self._collections: list[_Collection] = []
        self._anchored: dict[str, Any] = {}
        with suppress(YAMLError, UnicodeError, _TooDeepError):  # what comes before the fault can still be located
            parse(text, lambda parser: self._read(parser.get_event))

    def entry(self, node: int, key: Key) -> Entry | None:
        if node >= len(self._collections) or key not in (collection := self._collections[node]).entries:
            return None
        return self._entry(*collection.entries[key], collection.is_shared)

    def holder(self, node: int) -> Entry:
        """The entry whose value is this collection. A map under no key is shown by its first entry."""
        if node >= len(self._collections):
            return Entry(Span(0, 0, None))
        key, start, _, entries = self._collections[node]
        entry = self._entry(key, start, None, is_shared=False)
        if entry.span.end is None and type(start) is MappingStartEvent and None in entries:
            return Entry(self._entry(*entries[None], is_shared=False).span)
        return entry

    def _read(self, next_event: Callable[[], Any]) -> None:
        self._collections, self._anchored = [], {}
        for event in iter(next_event, None):
            if isinstance(event, CollectionStartEvent):
                self._collect(next_event, None, event, False, 1)

    def _collect(self, next_event: Callable[[], Any], under: Any, start: Any, is_shared: bool, depth: int) -> None:
        is_map, is_shared = type(start) is MappingStartEvent, is_shared or bool(start.anchor)
        entries: dict[Key | None, _Events] = {}
        self._collections.append(_Collection(under, start, is_shared, entries))
        if depth > limits.NESTING:
            raise _TooDeepError
        key, length = None, 0
        while (kind := type(event := next_event())) not in (MappingEndEvent, SequenceEndEvent):
            if kind is ScalarEvent and event.anchor:
                self._anchored[event.anchor] = event
            scalar = event if kind is ScalarEvent else self._anchored.get(event.anchor) if kind is AliasEvent else None
            under = key
            if is_map and key is None:
                key = event
            else:
                events = entries[getattr(key, "value", "") if is_map else length] = key, event, scalar
                entries.setdefault(None, events)
                key, length = None, length + 1
            if kind is MappingStartEvent or kind is SequenceStartEvent:
                self._collect(next_event, under, event, is_shared, depth + 1)

    def _entry(self, key: Any, event: Any, scalar: Any, is_shared: bool) -> Entry:
        if isinstance(event, CollectionStartEvent):
            return Entry(self._span(key, key) if key else self._span(event, None))
        value = self._span(event, event)
        span = self._span(key, event) if key else value
        if key and span.end is None and scalar is event:
            span = self._span(key, key)
        if scalar is None:
            return Entry(span)
        return Entry(
            span, None if is_shared or scalar.anchor or scalar.ctag else value, scalar.value, scalar.style or ""
        )

    def _span(self, first: Any, last: Any) -> Span:
        start, end = self._at(first.start_mark), last and self._at(last.end_mark)
        return Span(start.line, start.column, end.column if end and end.line == start.line else None)

    def _at(self, mark: Any) -> Position:
        return self._positions.at(mark.index) if self._positions else Position(mark.line, mark.column)
