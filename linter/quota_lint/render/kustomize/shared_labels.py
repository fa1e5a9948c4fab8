"""Kustomize adds a label or annotation to several fields of an object as one YAML node.

So when a later overlay changes `metadata.labels.app`, the selector and the pod template change with it.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from quota_lint.model.origin import Key, Origin
from quota_lint.model.values import Map, Seq
from quota_lint.render.kustomize.edits import ValueAndOrigin, with_item, with_value
from quota_lint.render.kustomize.resource import Resource
from quota_lint.render.kustomize.spelling import Respelled, node_of

_Path = tuple[Key, ...]


class _Node(NamedTuple):
    added_at: Origin
    reprints: int  # a JSON patch parts the fields


def shared(resource: Resource, origin: Origin) -> Origin:
    """The origin for each field to which one pair is being added."""
    return Origin(Respelled(origin, False, _Node(origin, resource.spelling.reprints)))


def spread(resource: Resource, before: Map, after: Map) -> Map:
    """`after`, with each change to a shared value made in all the fields that share it."""
    if not resource.shares_labels or after is before:
        return after
    fields = [
        (path, node, entry)
        for path, node, entry in _shared_fields(before, after, ())
        if node.reprints == resource.spelling.reprints
    ]
    changes = {node: entry for _, node, entry in fields if node_of(entry[1]) != node}
    for path, node, _ in fields:
        if node in changes:
            value, origin = changes[node]
            after = _with_field(after, path, (value, Origin(Respelled(origin, False, node))))
    return after


def _shared_fields(before: Any, after: Any, path: _Path) -> Iterator[tuple[_Path, _Node, ValueAndOrigin]]:
    """Those that were shared and are still there, with what they hold now."""
    if type(before) is not type(after) or (before.document, before.node) != (after.document, after.node):
        return
    keys = sorted(before.keys() & after.keys()) if type(before) is Map else range(min(len(before), len(after)))
    for key in keys:
        if isinstance(before[key], Map | Seq):
            yield from _shared_fields(before[key], after[key], (*path, key))
        elif type(before) is Map and before.edits and isinstance(node := node_of(before.origin(str(key))), _Node):
            yield (*path, key), node, (after[key], after.origin(key))


def _with_field(parent: Any, path: _Path, entry: ValueAndOrigin) -> Any:
    key, rest = path[0], path[1:]
    if not rest:
        return parent.fork().put(key, *entry)
    child = _with_field(parent[key], rest, entry)
    return with_value(parent, key, child) if isinstance(key, str) else with_item(parent, key, child)
