"""Joins a list and its patch by merge key, with the same results as Kustomize for repeated and missing keys."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq
from quota_lint.source.scalars import as_text

# The values of an entry's merge keys; None where it lacks one. To search with, None is anything and "" any value.
MergeKey = tuple[str | None, ...]


class KeyedItem:
    __slots__ = ("key", "origin", "value")

    def __init__(self, key: MergeKey, value: Any, origin: Origin) -> None:
        self.key = key
        self.value = value
        self.origin = origin


class _Items:
    """A list that is searched through an index on the first merge key."""

    def __init__(self, items: Iterable[KeyedItem] = ()) -> None:
        self.items: dict[KeyedItem, None] = {}
        self._by_first: dict[str | None, list[KeyedItem]] = {}
        self._empty: list[KeyedItem] = []
        for item in items:
            self.append(item)

    def append(self, item: KeyedItem) -> None:
        self.items[item] = None
        if not item.value and item.key[0] is None:
            self._empty.append(item)
        self._by_first.setdefault(item.key[0], []).append(item)

    def matching(self, wanted: MergeKey) -> list[KeyedItem]:
        pool = self._by_first.get(wanted[0], ()) if wanted[0] else self.items
        return [item for item in pool if item in self.items and all(map(_accepts, wanted, item.key))]

    def first(self, wanted: MergeKey) -> KeyedItem | None:
        return next(iter(self.matching(tuple(part or None for part in wanted))), None) if any(wanted) else None

    def remove(self, wanted: MergeKey) -> None:
        for item in self.matching(wanted):
            del self.items[item]

    def drop_empty(self) -> None:
        while self._empty:
            self.items.pop(self._empty.pop(), None)

    def set(self, wanted: MergeKey, item: KeyedItem) -> None:
        matches = self.matching(wanted)
        for match in matches:
            match.value, match.origin = item.value, item.origin
        if not matches:
            self.append(KeyedItem(item.key, item.value, item.origin))


def _accepts(wanted: str | None, present: str | None) -> bool:
    return wanted is None or (present is not None and wanted in ("", present))


def key_of(value: Any, keys: tuple[str, ...]) -> MergeKey:
    if not keys:
        return (as_text(value),)
    if type(value) is not Map:
        return (None,) * len(keys)
    return tuple(None if value.get(key) is None else as_text(value[key]) for key in keys)


def join(
    base: Seq, patch: Seq | None, keys: tuple[str, ...], merge: Callable[[KeyedItem | None, KeyedItem | None], Any]
) -> Seq:
    """A list joined with its patch. `merge` gives an entry's new value, or None to delete it.

    It updates the base's entry if that is to change.
    """
    if len(keys) > 1 and not any(key_of(value, keys)[0] for value in (*base, *(patch or ()))):
        keys = keys[1:]
    kept = _Items(KeyedItem(key_of(value, keys), value, origin) for value, origin in base.entries())
    patching = kept
    if patch is not base:
        patching = _Items(
            KeyedItem(key_of(value, keys), value, origin) for value, origin in (patch.entries() if patch else ())
        )
    wanted = _wanted([item.key for item in (*patching.items, *kept.items)])
    joined = _Items()
    for key in wanted:
        old, new = kept.first(key), patching.first(key)
        if (value := merge(old, new)) is None:
            kept.remove(key)
            kept.drop_empty()
        elif source := old or new:
            joined.set(key, KeyedItem(source.key, value, source.origin))
    has_two_keys = bool(wanted) and len(wanted[0]) > 1 and wanted[0][1] is not None
    for item in kept.items:
        joined = _write_back(item, joined, has_two_keys)
    same = len(joined.items) == len(base) and all(
        item.value is old for item, old in zip(joined.items, base, strict=True)
    )
    return base if same else base.holding((item.value, item.origin) for item in joined.items)


def _write_back(item: KeyedItem, joined: _Items, has_two_keys: bool) -> _Items:
    joined.drop_empty()
    if item.key[0] is not None:
        if has_two_keys:
            joined.remove(item.key)
        joined.set(item.key, item)
    elif has_two_keys and item.key[1] is not None:
        joined.append(item)
        joined.append(KeyedItem(item.key, item.value, item.origin))
    else:  # an entry with no key wipes out those before it
        return _Items([] if item.value is None else [item])
    return joined


def _wanted(keys: list[MergeKey]) -> list[MergeKey]:
    """Each key as it is written, in order. A port with no protocol is then taken for the same port with one."""
    keys = list(dict.fromkeys(keys))
    by_first = {key[0]: key for key in reversed(keys) if all(key)}
    is_used = [index == 0 or any(column) for index, column in enumerate(zip(*keys, strict=True))]
    wanted = []
    for key in _with_borrowed_numbers(keys) if len(is_used) > 1 else keys:
        whole = key if all(key) else by_first.get(key[0], key)
        wanted.append(tuple(part or ("" if used else None) for part, used in zip(whole, is_used, strict=True)))
    return wanted


def _with_borrowed_numbers(keys: list[MergeKey]) -> Iterator[MergeKey]:
    """A port with no number is taken for one with the same protocol: the first before it, or else the last of all."""
    by_rest: dict[MergeKey, list[MergeKey]] = {}
    for key in keys:
        if key[0]:
            by_rest.setdefault(key[1:], []).append(key)
    earlier: dict[MergeKey, MergeKey] = {}
    with_protocol = set()  # a later port of such a number has been given that protocol by then
    for key in keys:
        if not key[0]:
            later = (
                other for other in reversed(by_rest.get(key[1:], ())) if all(other) or other[0] not in with_protocol
            )
            yield earlier.get(key[1:]) or next(later, key)
            continue
        if all(key) or key[0] not in with_protocol:
            earlier.setdefault(key[1:], key)
        if all(key):
            with_protocol.add(key[0])
        yield key
