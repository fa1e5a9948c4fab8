"""Rewrites the text within a value, and shares all that does not change."""

from collections.abc import Callable
from typing import Any

from quota_lint.model.origin import Key, Origin
from quota_lint.model.values import Map, Seq
from quota_lint.source.scalars import as_text

Rewrite = Callable[[str, Origin], tuple[Any, Origin]]


def rewritten(value: Any, mark: str, rewrite: Rewrite) -> Any:
    """This map or list, with `rewrite` applied to every key and string that holds `mark`."""
    if type(value) is Map:
        return _map(value, mark, rewrite)
    return _seq(value, mark, rewrite) if isinstance(value, Seq) else value


def _map(value: Map, mark: str, rewrite: Rewrite) -> Map:
    result = value
    for key, item in value.items():
        new, origin = _entry(value, key, mark, rewrite) if type(item) is not str or mark in item else (item, None)
        if new is not item or mark in key:
            result = value.fork() if result is value else result
            origin = origin or value.origin(key)
            if mark in key:
                del result[key]
            result.put(as_text(rewrite(key, origin)[0]) if mark in key else key, new, origin)
    return result


def _seq(value: Seq, mark: str, rewrite: Rewrite) -> Seq:
    entries = [_entry(value, index, mark, rewrite) for index in range(len(value))]
    if all(new is old for (new, _), old in zip(entries, value, strict=True)):
        return value
    return value.holding((new, origin or value.origin(index)) for index, (new, origin) in enumerate(entries))


def _entry(holder: Any, key: Key, mark: str, rewrite: Rewrite) -> tuple[Any, Origin | None]:
    """The new value, and its origin. None stands for the old one, which is seldom needed."""
    if type(item := holder[key]) is not str:
        return rewritten(item, mark, rewrite), None
    return rewrite(item, holder.origin(key)) if mark in item else (item, None)
