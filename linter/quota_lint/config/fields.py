"""The paths, fields and conditions in which definitions are written, and their meaning in an object."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, NamedTuple

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin
from quota_lint.model.prose import listed, suggestion
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq, is_placeholder
from quota_lint.source.documents import embedded_documents, first_map
from quota_lint.source.scalars import Dialect, as_text

Slot = tuple[Map, str]  # a map and one of its keys, for the typed getters

ITEM = "."  # the path of the item that paths start at

_KEY = r"[\w/-]++"
_STEP = regex(rf'\.?({_KEY})|\["([^"]++)"\]|\[(\*|\d{{1,6}}|[\w.]++=[^\]]++)\]')
_PATH = regex(rf'(?:\$(?P<root>[\w-]*+)|{_KEY})(?:\.{_KEY}|\["[^"]++"\]|\[(?:\*|\d{{1,6}}|[\w.]++=[^\]]++)\])*+')
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "plus": operator.add,
    "minus": lambda number, less: max(number - less, 0),
    "times": operator.mul,
    "at-least": max,
    "at-most": min,
}
_LITERAL_KEYS = ("default", "value", "is", "like", "by", "unset", "lowest-limits")


class UnmatchedPathError(InputError):
    """The object has nothing at a path that has no default."""


class PathStep(NamedTuple):
    text: str
    selects: bool  # it picks items of a list: `*`, `0` or `name=app`


class Cursor(NamedTuple):
    """The place in an object where a definition's paths start."""

    item: Map
    root: Map | None = None  # what `$` stands for, if that is not the item
    named: Callable[[str], Map] | None = None  # gives what `$name` stands for
    on_miss: Callable[[Map, str], None] | None = None  # is told each key that a path asks for in vain

    def at(self, item: Map) -> "Cursor":
        return self._replace(item=item, root=self.item if self.root is None else self.root)

    def first(self, field: Any) -> Slot | None:
        """The field's value, or None if none of its alternatives gives one."""
        return next(self.matches(field), None)

    def find(self, field: Any) -> Slot:
        """The field's value. Raises UnmatchedPathError if it has none."""
        if found := self.first(field):
            return found
        holder, key = self.place(field)
        hint = suggestion(key, holder.keys() - {key})
        message = f"it has no {listed(paths_of(field), 'or') or 'value'}{hint if hint.endswith('?') else ''}"
        raise UnmatchedPathError(message, holder.origin(key))

    def place(self, field: Any) -> Slot:
        """Where the field's first path leads, or ends: the place to blame for a value that is not written."""
        paths = paths_of(field)
        return self.walk(paths[0])[0] if paths else (self.item, "kind")

    def cause(self, condition: Any) -> Slot:
        """The place to blame for a condition or a field: the first of its paths that is set, else its `place`."""
        paths = [path for path in _paths_in(condition) if path == ITEM or not parse_path(path)[0]]
        return self.first(paths) or self.place(paths)

    def map(self, field: Any) -> Map:
        return as_map(*self.find(field))

    def text(self, field: Any) -> str:
        holder, key = self.find(field)
        return holder.text(key)

    def count(self, field: Any) -> int:
        holder, key = self.find(field)
        return holder.count(key, 0)

    def items(self, field: Any) -> list[Map]:
        """The maps in a list, or the one map, at each place that the field matches."""
        slots = list(self.matches(field)) or [self.find(field)]
        return [item for holder, key in slots for item in _maps(holder, key)]

    def matches(self, field: Any) -> Iterator[Slot]:
        """The values of the first alternative that has any. Only a path with `[*]` gives several."""
        if isinstance(field, str):
            yield from (slot for slot in self.walk(field) if slot[0].get(slot[1]) is not None)
        elif isinstance(field, list):
            yield from next(filter(None, (list(self.matches(each)) for each in field)), ())
        elif not isinstance(field, dict):
            yield self._literal(field, field)
        elif self.applies(field):
            yield from (self._calculated(field, slot) for slot in self._plain_matches(field))

    def applies(self, entry: dict[str, Any]) -> bool:
        """Whether the entry's `when` and `unless` let it count."""
        return ("when" not in entry or self.holds(entry["when"])) and not (
            "unless" in entry and self.holds(entry["unless"])
        )

    def holds(self, condition: Any) -> bool:
        if isinstance(condition, str):
            return any(holder[key] for holder, key in self.matches(condition))
        if isinstance(condition, list):
            return any(map(self.holds, condition))
        return (
            all(map(self.holds, condition.get("all", ())))
            and ("any" not in condition or self.holds(condition["any"]))
            and ("not" not in condition or not self.holds(condition["not"]))
            and ("present" not in condition or self.first(condition["present"]) is not None)
            and ("path" not in condition or any(self._passes(condition, *at) for at in self._plain_matches(condition)))
        )

    def walk(self, path: str) -> list[Slot]:
        """As far along the path as the object goes. A slot whose key is absent marks where it ends early."""
        name, route = parse_path(path)
        start = self.item if name is None else self.named(name) if name and self.named else self.root or self.item
        slots = [_slot(start, start.origin(), "item")]
        for step in route:
            slots = [after for slot in slots for after in self._step(slot, step)]
        return slots

    def _step(self, slot: Slot, step: PathStep) -> list[Slot]:
        holder, key = slot
        if holder.get(key) is None:
            return [slot]
        if step.selects:
            return _selected(holder, key, step.text) or [(Map.of(holder.origin(key)), key)]
        inner = as_map(holder, key)
        if self.on_miss and step.text not in inner:
            self.on_miss(inner, step.text)
        return [(inner, step.text)]

    def _plain_matches(self, field: dict[str, Any]) -> list[Slot]:
        if "value" in field:
            return [self._literal(field["value"], field.get("when"))]
        if "length" in field:
            values = [holder[key] for holder, key in self.matches(field["length"])]
            return [self._literal(sum(len(each) if type(each) is Seq else 1 for each in values), field["length"])]
        if "distinct" in field:
            different = {as_text(holder[key]) for holder, key in self.matches(field["distinct"])}
            return [self._literal(len(different), field["distinct"])]
        found = list(self.matches(field["path"]))
        return found if found or "default" not in field else [self._literal(field["default"], field["path"])]

    def _literal(self, value: Any, cause: Any) -> Slot:
        """A value from the definition, blamed on the place in the object that `cause` looks at."""
        holder, key = self.cause(cause)
        return Map.of(holder.origin(key), {key: _plain(value)}), key

    def _calculated(self, field: dict[str, Any], slot: Slot) -> Slot:
        holder, key = slot
        if field.keys().isdisjoint(_ARITHMETIC) or holder[key] is None or str(holder[key]).endswith("%"):
            return slot
        number = holder.count(key, 0)
        for word, apply in _ARITHMETIC.items():
            if word in field and (operand := self.first(field[word])):
                number = apply(number, operand[0].count(operand[1], 0))
        return _slot(number, holder.origin(key), key)

    def _passes(self, test: dict[str, Any], holder: Map, key: str) -> bool:
        value = holder[key]
        if test.keys().isdisjoint(("is", "like", "equals")):
            return bool(value)
        if "like" in test:
            return any(fnmatchcase(as_text(value), pattern) for pattern in as_list(test["like"]))
        if is_placeholder(value):
            raise holder.wrong(key, "text")
        wanted = as_list(test["is"]) if "is" in test else [at[name] for at, name in self.matches(test["equals"])]
        return not {as_text(each) for each in as_list(value)}.isdisjoint(map(as_text, wanted))


@lru_cache(maxsize=4096)
def parse_path(path: str) -> tuple[str | None, tuple[PathStep, ...]]:
    """The name after a leading `$`, if there is one, and the steps."""
    root = re.match(r"\$([\w-]*)", path)
    found = _STEP.findall(path, root.end() if root else 0)
    return root[1] if root else None, tuple(
        PathStep(key or quoted or chosen, bool(chosen)) for key, quoted, chosen in found
    )


def paths_of(field: Any) -> list[str]:
    """The paths that a field takes its value from. A literal has none."""
    if isinstance(field, dict):
        return paths_of(field.get("path"))
    if isinstance(field, list):
        return [path for each in field for path in paths_of(each)]
    return [field] if isinstance(field, str) else []


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def check_paths(entry: Map, keys: Iterable[str], names: Iterable[str] = ()) -> None:
    """Raises InputError for a mistake in the fields and conditions at `keys`. `names` may follow a `$`."""
    known = {"", *names}
    for path, origin in written_paths(entry, keys):
        found = _PATH.fullmatch(path)
        if not found and path != ITEM:
            raise InputError(f"`{path}` is not a path; {_path_advice(path)}", origin)
        if found and (name := found["root"] or "") not in known:
            raise InputError(f"nothing here is called `{name}`{suggestion(name, known - {''})}", origin)


def written_paths(entry: Map, keys: Iterable[str]) -> Iterator[tuple[str, Origin]]:
    """Every path in the fields and conditions at `keys`."""
    for key in filter(entry.__contains__, keys):
        for value in _flattened(entry[key]):
            if type(value) is float:  # JSON Schema takes 1e30 for an integer
                raise entry.wrong(key, "a whole number")
            if type(value) is str:
                yield value, entry.origin(key)
            elif type(value) is Map:
                yield from written_paths(value, [each for each in value if each not in _LITERAL_KEYS])


def _paths_in(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [path for key, each in value.items() if key not in _LITERAL_KEYS for path in _paths_in(each)]
    if isinstance(value, list):
        return [path for each in value for path in _paths_in(each)]
    return [value] if isinstance(value, str) else []


def _flattened(value: Any) -> list[Any]:
    return [leaf for each in value for leaf in _flattened(each)] if isinstance(value, list) else [value]


def _path_advice(path: str) -> str:
    if _PATH.fullmatch(bare := path.strip("${}. ")):
        return f"did you mean `{bare}`?"
    if "[]" in path:
        return "write `[*]` for every item of a list"
    return 'write it like spec.template or metadata.labels["example.com/size"]'


def _slot(value: Any, origin: Origin, key: str) -> Slot:
    return Map.of(origin).put(key, value, origin), key


def _plain(value: Any) -> Any:
    """The value without the origins of the definition's own file."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list) else value


def _maps(holder: Map, key: str) -> list[Map]:
    return [holder[key]] if type(holder[key]) is Map else holder.maps(key)


def as_map(holder: Map, key: str) -> Map:
    """A map; text that holds one as YAML or JSON; or a container's `args` or `env`, by flag or by name."""
    value, origin = holder[key], holder.origin(key)
    if type(value) is str and ":" in value:
        try:
            return first_map(embedded_documents(value, origin, Dialect.KUBECTL), key, origin)
        except InputError:
            if not is_placeholder(value):
                raise
    if type(value) is str and value.strip() in ("", "{}"):
        return Map.of(origin)
    if type(value) is not Seq or key not in ("args", "env"):
        return holder.map(key)
    found = Map.of(origin)
    if key == "env":
        for each in holder.maps(key):
            found.put(each.text("name"), each.get("value"), each.origin("value"))
    else:
        for argument, written in value.entries():
            flag, _, text = as_text(argument).partition("=")
            found.put(flag, text, written)
    return found


def _selected(holder: Map, key: str, selector: str) -> list[Slot]:
    if selector == "*" and type(holder[key]) is Map:
        return [(holder[key], each) for each in holder[key]]
    entries = holder.seq(key).entries()
    if selector.isdigit():
        entries = entries[int(selector) : int(selector) + 1]
    elif selector != "*":
        path, _, wanted = selector.partition("=")
        test = {"path": path, "is": wanted}
        entries = [each for each in entries if type(each[0]) is Map and Cursor(each[0]).holds(test)]
    return [_slot(item, origin, key) for item, origin in entries]
