"""Copy-on-write changes to maps and lists. What does not change is returned as it is, so it stays shared."""

from collections.abc import Callable
from operator import is_
from typing import Any

from quota_lint.model import limits
from quota_lint.model.errors import LimitError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq
from quota_lint.render.kustomize.spelling import text_of

ValueAndOrigin = tuple[Any, Origin]
ValueChange = Callable[[Any, Origin], ValueAndOrigin]  # returns both of its arguments to change nothing


def with_value(parent: Map, key: str, value: Any) -> Map:
    """A map with a new value under `key`, whose origin stays as it is."""
    if key in parent and parent[key] is value:
        return parent
    changed = parent.fork()
    changed[key] = value
    return changed


def with_item(items: Seq, index: int, value: Any) -> Seq:
    changed = items.holding(items.entries())
    changed[index] = value
    return changed


def changing_key(parent: Map, key: str, change: ValueChange) -> Map:
    before = parent.origin(key)
    value, origin = change(parent.get(key), before)
    return with_value(parent, key, value) if origin is before else parent.fork().put(key, value, origin)


def changing_items(items: Seq, change: ValueChange) -> Seq:
    before = items.entries()
    after = [change(*entry) for entry in before]
    same = all(new[0] is old[0] and new[1] is old[1] for new, old in zip(after, before, strict=True))
    return items if same else items.holding(after)


def changing_values(items: Seq, change: Callable[[Any], Any]) -> Seq:
    """A list with each item changed, whose origins stay as they are."""
    after = list(map(change, items))
    if all(map(is_, after, items)):
        return items
    return items.holding((new, origin) for new, (_, origin) in zip(after, items.entries(), strict=True))


def with_metadata(body: Map, key: str, value: Any, origin: Origin | None = None) -> Map:
    metadata = body.map("metadata")
    changed = metadata.fork().put(key, value, origin) if origin else with_value(metadata, key, value)
    return with_value(body, "metadata", changed)


def overlaid(under: Map, over: Map) -> Map:
    """The entries of both; `over` wins."""
    result = under.fork()
    for key, value in over.items():
        result.put(key, value, over.origin(key))
    return result


def as_texts(values: Map) -> Map:
    """Labels, annotations or data, as Kustomize writes them back once it has read them."""
    result = values
    for key, value in values.items():
        if not isinstance(value, str):
            result = values.fork() if result is values else result
            result[key] = text_of(value, values.origin(key))
    return result


def succeeding(old: Any, new: Any, origin: Origin) -> Any:
    """`new`, which takes the place of `old`, with a tombstone for each key that is lost by that."""
    if type(old) is not Map or type(new) is not Map or old is new:
        return new
    result = new.fork()
    for key in old.edits or ():
        if key not in new and (earlier := old.removed(key)):
            result.drop(key, earlier)
    for key, value in old.items():
        if key in new:
            result[key] = succeeding(value, new[key], new.origin(key))
        else:
            result.drop(key, new.removed(key) or origin)
    return result


def check_extent(value: Any, depth: int, origin: Origin) -> None:
    """A patch that copies or nests values can build what no file would be allowed to hold."""
    level, size = [value], 0
    while level := [node for node in level if isinstance(node, Map | Seq)]:
        depth, size = depth + 1, size + sum(map(len, level))
        if depth > limits.NESTING:
            raise LimitError(f"this nests values deeper than the limit of {limits.NESTING} levels", origin)
        if size > limits.ALIASED_VALUES:
            raise LimitError(f"this makes an object of more than the limit of {limits.ALIASED_VALUES:,} values", origin)
        level = [child for node in level for child in (node.values() if isinstance(node, Map) else node)]
