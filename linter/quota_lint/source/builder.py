"""Builds one document's values from the C parser's events. This is the hottest loop of a run."""

from collections.abc import Callable, Iterable
from sys import intern
from typing import Any, cast

from ruamel.yaml.events import MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent, SequenceStartEvent

from quota_lint.model import limits
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.origin import Key, Locator, Origin
from quota_lint.model.values import Map, Seq
from quota_lint.source.scalars import NUMBER_STARTS, WORDS, Dialect, as_text, resolve

_TEXT_TAGS = ("tag:yaml.org,2002:str", "tag:yaml.org,2002:binary")


class Builder:
    def __init__(self, next_event: Callable[[], Any], document: Locator, dialect: Dialect) -> None:
        self.is_tree = True  # no value is shared by an alias or a merge
        self._next = next_event
        self._document = document
        self._dialect = dialect
        self._words = WORDS[dialect]
        self._nodes = 0
        self._anchors: dict[str, Any] = {}
        self._extents: dict[int, tuple[int, int]] = {}
        self._aliased = 0

    def build(self) -> Any:
        self._next()  # the stream starts
        self._next()  # the document starts, or the stream ends
        event = self._next()
        return None if event is None else self._value(event, 0, 0, None)

    def _value(self, event: Any, depth: int, node: int, key: Key | None) -> Any:
        kind = type(event)
        value: Any
        if kind is ScalarEvent:
            value = self._scalar(event, node, key)
        elif depth >= limits.NESTING:
            raise self._too_deep(node, key)
        elif kind is MappingStartEvent:
            value = self._map(depth + 1)
        elif kind is SequenceStartEvent:
            value = self._seq(depth + 1)
        else:
            return self._alias(event.anchor, depth, node, key)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _map(self, depth: int) -> Map:
        built = Map()
        built.document, built.node, built.edits = self._document, (node := self._nodes), None
        self._nodes = node + 1
        next_event, words = self._next, self._words
        written: set[str] | Map = built
        while type(event := next_event()) is not MappingEndEvent:
            if type(event) is not ScalarEvent or event.anchor or (key := event.value) in words:
                key = self._unusual_key(event, depth, node)
            if key in written and self._dialect is Dialect.KUSTOMIZE:
                raise InputError(f"the key `{key}` appears twice", Origin(self._document, node, key))
            event = next_event()
            if key == "<<":
                written = {*written, key}
                self._merge(built, self._value(event, depth, node, key))
                continue
            if type(event) is ScalarEvent and event.anchor is event.ctag:  # neither is there: the usual case, inlined
                value = event.value
                if not event.style and (value in words or value[0] in NUMBER_STARTS):
                    value = self._scalar(event, node, key)
            else:
                value = self._value(event, depth, node, key)
            built[intern(key)] = value
            if isinstance(written, set):
                written.add(key)
                (built.edits or {}).pop(key, None)
        return built

    def _seq(self, depth: int) -> Seq:
        built = Seq()
        built.document, built.node, built.origins = self._document, (node := self._nodes), None
        self._nodes = node + 1
        while type(event := self._next()) is not SequenceEndEvent:
            built.append(self._value(event, depth, node, len(built)))
        return built

    def _scalar(self, event: Any, node: int, key: Key | None) -> Any:
        if event.ctag is None:
            if event.style:
                return event.value
        elif event.tag in _TEXT_TAGS or event.tag.startswith("!"):
            return event.value
        try:
            return resolve(event.value, self._dialect)
        except ValueError as error:
            raise InputError(str(error), Origin(self._document, node, key)) from None

    def _unusual_key(self, event: Any, depth: int, node: int) -> str:
        key = self._value(event, depth, node, None)
        if isinstance(key, Map | Seq):
            message = "a key must be text, not a map or a list; is this a template?"
            raise InputError(message, Origin(self._document, key.node))
        return as_text(key)

    def _merge(self, built: Map, merged: Any) -> None:
        self.is_tree = False
        sources = merged if type(merged) is Seq else [merged]
        if not all(type(source) is Map for source in sources):
            raise InputError("`<<` needs a map or a list of maps", Origin(self._document, built.node, "<<"))
        # kubectl lets a merged key override one written before it.
        kept = set(built) if self._dialect is Dialect.KUSTOMIZE else set()
        for source in reversed(sources):
            for key, value in source.items():
                if key not in kept:
                    built.put(key, value, source.origin(key))

    def _alias(self, name: str, depth: int, node: int, key: Key | None) -> Any:
        if name not in self._anchors:
            raise InputError("this alias has no anchor before it", Origin(self._document, node, key))
        self.is_tree = False
        size, height = self._extent(self._anchors[name])
        self._aliased += size
        if self._aliased > limits.ALIASED_VALUES:
            message = f"aliases expand to more than the limit of {limits.ALIASED_VALUES:,} values"
            raise LimitError(message, Origin(self._document, node, key))
        if depth + height > limits.NESTING:
            raise self._too_deep(node, key)
        return self._anchors[name]

    def _extent(self, value: Any) -> tuple[int, int]:
        """How many values this holds once aliases are expanded, and how deep."""
        if not isinstance(value, Map | Seq):
            return 1, 0
        if value.node not in self._extents:
            parts = [self._extent(part) for part in (value.values() if isinstance(value, Map) else value)]
            sizes, heights = zip((0, 0), *parts, strict=True)
            self._extents[value.node] = (1 + sum(sizes), 1 + max(heights))
        return self._extents[value.node]

    def _too_deep(self, node: int, key: Key | None) -> LimitError:
        message = f"values are nested deeper than the limit of {limits.NESTING} levels"
        return LimitError(message, Origin(self._document, node, key))


def transplant(tree: Map | Seq, document: Locator) -> Map | Seq:
    """A copy of a built value for another document with the same text, at a tenth of the cost of building it."""
    copy: Any
    entries: Iterable[tuple[Key, Any]]
    if isinstance(tree, Map):
        copy, entries = Map(tree), tree.items()
        copy.edits = None
    else:
        copy, entries = Seq(tree), enumerate(tree)
        copy.origins = None
    copy.document, copy.node = document, tree.node
    for key, value in entries:
        if type(value) is Map or type(value) is Seq:
            copy[key] = transplant(value, document)
    return cast("Map | Seq", copy)
