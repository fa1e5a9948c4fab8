"""Field specs say which fields of which kinds a transformer writes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.render.kustomize.edits import ValueChange, changing_key, changing_values, with_value
from quota_lint.render.kustomize.kinds import Gvk

Path = tuple[str, ...]

NAME: Path = ("metadata", "name")
NAMESPACE: Path = ("metadata", "namespace")

_SEPARATOR = regex(r"(?<!\\)/")


class FieldSpec(NamedTuple):
    gvk: Gvk
    path: Path
    create: bool = False
    refers_to: Gvk = Gvk()  # for a name reference

    @classmethod
    def of(cls, spec: Map) -> FieldSpec:
        return cls(gvk_of(spec), split_path(spec.text("path")), spec.flag("create"))


def gvk_of(record: Map) -> Gvk:
    return Gvk(record.text("group"), record.text("version"), record.text("kind"))


def split_path(path: str) -> Path:
    return tuple(part.replace("\\/", "/") for part in _SEPARATOR.split(path.removeprefix("/")))


class _Branch(NamedTuple):
    children: dict[str, _Branch]
    passing: list[int]  # the numbers of the specs whose paths come here
    ending: list[int]


def _reached(node: Any, branch: _Branch) -> list[int]:
    if node is None:
        return []
    if not branch.children or not isinstance(node, Map | Seq):
        return branch.passing
    if isinstance(node, Seq):
        return branch.ending + [number for item in node for number in _reached(item, branch)]
    children = branch.children.items()
    return branch.ending + [number for key, child in children if key in node for number in _reached(node[key], child)]


class FieldSpecs:
    """The specs of one transformer."""

    def __init__(self, specs: Iterable[FieldSpec] = ()) -> None:
        self.specs = tuple(specs)
        self._by_kind: dict[Gvk, list[FieldSpec]] = {}
        self._branches: dict[Gvk, _Branch] = {}

    @classmethod
    def of(cls, record: Map, key: str) -> FieldSpecs:
        return cls(map(FieldSpec.of, record.maps(key))) if record.get(key) else NO_SPECS

    def selecting(self, gvk: Gvk) -> list[FieldSpec]:
        if (chosen := self._by_kind.get(gvk)) is None:
            chosen = self._by_kind[gvk] = [spec for spec in self.specs if spec.gvk.selects(gvk)]
        return chosen

    @cached_property
    def of_identity(self) -> FieldSpecs:
        """Those that write an object's own name or namespace."""
        return FieldSpecs(spec for spec in self.specs if spec.path in (NAME, NAMESPACE))

    def present(self, gvk: Gvk, body: Map) -> list[FieldSpec]:
        """Those that `rewrite` would act on or refuse. One walk finds them, however many specs there are."""
        specs = self.selecting(gvk)
        if gvk not in self._branches:
            self._branches[gvk] = root = _Branch({}, [], [])
            for number, spec in enumerate(specs):
                branch = root
                for key in spec.path:
                    branch = branch.children.setdefault(key.removesuffix("[]"), _Branch({}, [], []))
                    branch.passing.append(number)
                branch.ending.append(number)
        return [specs[number] for number in sorted(set(_reached(body, self._branches[gvk])))]

    def merged(self, incoming: FieldSpecs, origin: Origin) -> FieldSpecs:
        merged = self if incoming is self or not incoming.specs else _merge(self, incoming)
        if isinstance(merged, FieldSpec):
            raise InputError(f"two field specs for {'/'.join(merged.path)} disagree on `create`", origin)
        return merged


NO_SPECS = FieldSpecs()


@lru_cache(maxsize=1024)
def _merge(present: FieldSpecs, incoming: FieldSpecs) -> FieldSpecs | FieldSpec:
    """The union, or the spec that conflicts. As in Kustomize, a narrow spec shuts out a wider one that follows it."""
    by_field: dict[tuple[Gvk, Path], list[FieldSpec]] = {}
    for spec in present.specs:
        by_field.setdefault((spec.refers_to, spec.path), []).append(spec)
    added = []
    for spec in incoming.specs:
        rivals = by_field.setdefault((spec.refers_to, spec.path), [])
        rival = next((rival for rival in rivals if spec.gvk.selects(rival.gvk)), None)
        if rival is None:
            rivals.append(spec)
            added.append(spec)
        elif rival.create != spec.create:
            return spec
    if not added or (not present.specs and len(added) == len(incoming.specs)):
        return incoming if added else present
    return FieldSpecs(in_order([*present.specs, *added]))


def in_order(specs: Iterable[FieldSpec]) -> list[FieldSpec]:
    return sorted(specs, key=lambda spec: (spec.refers_to.order(), spec.gvk.order()))


def rewrite(body: Map, specs: Iterable[FieldSpec], change: ValueChange, creator: Origin | None = None) -> Map:
    """Changes each field that is there. With a `creator` to blame, also the absent ones whose spec says `create`."""
    for spec in specs:
        body = _rewrite(body, spec.path, change, creator if spec.create else None)
    return body


def _rewrite(parent: Map, path: Path, change: ValueChange, creator: Origin | None) -> Map:
    key, rest = path[0].removesuffix("[]"), path[1:]
    value = parent.get(key)
    if value is None:
        if key != path[0]:
            return with_value(parent, key, Seq.of(parent.origin(key))) if key in parent else parent
        if creator is None:
            return parent
        if rest:
            return parent.fork().put(key, _rewrite(Map.of(creator), rest, change, creator), creator)
    if not rest:
        return changing_key(parent, key, change)
    if type(value) is Map:
        return with_value(parent, key, _rewrite(value, rest, change, creator))
    return with_value(parent, key, _in_each_map(parent, key, lambda item: _rewrite(item, rest, change, creator), value))


def _in_each_map(parent: Map, key: str, edit: Callable[[Map], Map], node: Any) -> Any:
    """`node` is the list under `key`, or an item of that."""
    if type(node) is Seq:
        return changing_values(node, partial(_in_each_map, parent, key, edit))
    if node is not None and type(node) is not Map:
        raise parent.wrong(key, "a map or a list of maps")
    return node if node is None else edit(node)
