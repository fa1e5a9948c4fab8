"""JSON patches (RFC 6902), with the liberties that Kustomize takes."""

from collections.abc import Callable
from typing import Any

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.render.kustomize.edits import ValueAndOrigin, check_extent, succeeding, with_item, with_value

_INDEX = regex(r"[-+]?[0-9]{1,18}")
_OPERATIONS = ("add", "remove", "replace", "move", "copy", "test")


def parse_pointer(pointer: str) -> list[str]:
    """The steps of a JSON pointer. Whatever comes before the first slash is ignored."""
    return [part.replace("~1", "/").replace("~0", "~") for part in pointer.split("/")[1:]]


def apply_json_patch(body: Map, operations: list[Map]) -> Map:
    for operation in operations:
        body = _apply(body, operation)
    return body


def _apply(body: Map, operation: Map) -> Map:
    name = operation.text("op")
    if name not in _OPERATIONS:
        raise InputError(f"op must be one of {', '.join(_OPERATIONS)}", operation.origin("op"))
    path = _Pointer(operation, "path")
    value, origin = operation.get("value"), operation.origin("value")
    if name == "test":
        if not _equal(path.get(body)[0], value):
            raise InputError(f"the test of {path.text} fails", path.origin)
        return body
    if name == "remove":
        return path.remove(body)
    if name in ("move", "copy"):
        source = _Pointer(operation, "from")
        value, origin = source.get(body)
        body = path.put(source.remove(body) if name == "move" else body, value, origin, insert=True)
        check_extent(body, 0, path.origin)
        return body
    check_extent(value, len(path.parts), origin)
    if name == "replace" and not path.text:
        whole: Map = succeeding(body, operation.map("value"), origin)
        return whole
    return path.put(body, value, origin, insert=name == "add")


def _equal(one: Any, other: Any) -> bool:
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


class _Pointer:
    def __init__(self, operation: Map, field: str) -> None:
        self.origin = operation.origin(field)
        if operation.get(field) is None:
            raise InputError(f"this operation has no {field}", self.origin)
        self.text = operation.text(field)
        self.parts = parse_pointer(self.text)

    def get(self, body: Map) -> ValueAndOrigin:
        if not self.text:
            return body, body.origin()
        parent = self._ancestors(body)[-1]
        if isinstance(parent, Map):
            return parent.get(self.parts[-1]), parent.origin(self.parts[-1])
        index = self._index(self.parts[-1], len(parent))
        return parent[index], parent.origin(index)

    def put(self, body: Map, value: Any, origin: Origin, insert: bool) -> Map:
        def in_map(parent: Map, key: str) -> Map:
            return parent.fork().put(key, succeeding(parent.get(key), value, origin), origin)

        def in_list(entries: list[ValueAndOrigin], part: str) -> None:
            if insert:
                entries.insert(len(entries) if part == "-" else self._index(part, len(entries) + 1), (value, origin))
            else:
                index = self._index(part, len(entries))
                entries[index] = succeeding(entries[index][0], value, origin), origin

        return self._edit(body, in_map, in_list)

    def remove(self, body: Map) -> Map:
        def in_map(parent: Map, key: str) -> Map:
            if key not in parent:
                raise self._missing()
            return parent.fork().drop(key, self.origin)

        return self._edit(body, in_map, lambda entries, part: entries.pop(self._index(part, len(entries))))

    def _edit(
        self, body: Map, in_map: Callable[[Map, str], Map], in_list: Callable[[list[ValueAndOrigin], str], object]
    ) -> Map:
        *ancestors, parent = self._ancestors(body)
        changed: Any
        if isinstance(parent, Map):
            changed = in_map(parent, self.parts[-1])
        else:
            in_list(entries := parent.entries(), self.parts[-1])
            changed = parent.holding(entries)
        for ancestor, part in reversed(list(zip(ancestors, self.parts, strict=False))):
            if isinstance(ancestor, Map):
                changed = with_value(ancestor, part, changed)
            else:
                changed = with_item(ancestor, int(part), changed)
        result: Map = changed
        return result

    def _ancestors(self, body: Map) -> list[Map | Seq]:
        if not self.parts:
            raise self._missing()
        ancestors: list[Map | Seq] = [body]
        for part in self.parts[:-1]:
            parent = ancestors[-1]
            child = parent.get(part) if isinstance(parent, Map) else parent[self._index(part, len(parent))]
            if not isinstance(child, Map | Seq):
                raise self._missing()
            ancestors.append(child)
        return ancestors

    def _index(self, part: str, length: int) -> int:
        if not _INDEX.fullmatch(part) or not -length <= int(part) < length:
            raise self._missing()
        return int(part) % length

    def _missing(self) -> InputError:
        return InputError(f"the patched object has no {self.text or 'such path'}", self.origin)
