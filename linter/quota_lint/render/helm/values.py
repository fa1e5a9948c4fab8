"""Layers of Helm values, merged so that each value keeps its origin."""

import json
from typing import Any

from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.render.helm.release import ListItem

# Helm reads its values as YAML, which takes neither these as they are nor JSON's escaped surrogate pairs.
_UNPRINTABLE = regex("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def merge(base: Map, *layers: Map) -> Map:
    """Layers of values, merged. A null stays, so that Helm deletes the chart's default for it."""
    for layer in filter(None, layers):
        base = base.fork() if base else Map.of(layer.origin())
        for key, value in layer.items():
            base.put(key, _over(base.get(key), value), layer.origin(key))
    return base


def _over(old: Any, new: Any) -> Any:
    if type(old) is Map and type(new) is Map:
        return merge(old, new)
    if type(new) is Map and any(isinstance(inner, Map | ListItem) for inner in new.values()):
        return merge(Map.of(new.origin()), new)  # to reach any ListItem within
    if type(new) is not ListItem:
        return new
    index = len(new) - 1
    entries = old.entries() if type(old) is Seq else []
    entries += [(None, new.origin())] * (len(new) - len(entries))
    entries[index] = (_over(entries[index][0], new[index]), new.origin())
    return new.holding(entries)


def value_at(values: Any, *keys: str) -> Any:
    """The value at a path. None if anything on the way is not a map: values have no schema, so no shape is wrong."""
    for key in keys:
        values = values.get(key) if isinstance(values, Map) else None
    return values


def serialise(values: Map) -> bytes:
    text = _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(values, ensure_ascii=False))
    return text.encode(errors="replace")
