"""What a kustomization has gathered so far, with indexes for finding objects in it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import NamedTuple, Protocol

from quota_lint.model import limits
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.gaps import Gap
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.render.helm.engine import Helm
from quota_lint.render.kustomize.build_metadata import with_origin_annotation
from quota_lint.render.kustomize.configurations import Configuration, combine, specs_of
from quota_lint.render.kustomize.fieldspecs import FieldSpecs
from quota_lint.render.kustomize.folder import Folder
from quota_lint.render.kustomize.resource import Id, Resource
from quota_lint.render.kustomize.schema import Schema

_REPEATS = 8  # of one step on one resource. Only the first two can change it; the others move the blame to their lines


class KeysOf(Protocol):
    """Gives a resource's keys in one index, and is itself the name of that index."""

    def __call__(self, resource: Resource) -> Iterable[Hashable]: ...


class _Index(NamedTuple):
    slots: dict[Hashable, set[int]]
    changes_seen: int


class Accumulator:
    """The resources gathered so far. Each has a slot, in order of arrival, which stays the same as it changes."""

    def __init__(
        self, helm: Helm, schema: Schema, chart_namespace: str = "", origin_root: Folder | None = None
    ) -> None:
        self.helm = helm
        self.chart_namespace = chart_namespace  # for a chart that names none
        self.origin_root = origin_root  # the root of the build, if that asks for origin annotations
        self.schema = schema
        self.resources: dict[int, Resource] = {}
        self.gaps: dict[Gap, bool] = {}  # with whether `namespace` would move what is lost
        self.configuration: Configuration | None = None
        self.variables: dict[str, Map] = {}
        self.image_steps = 0  # how many lists of `images` have been applied
        self._ids: set[Id] = set()
        self._slots = 0
        self._changes: list[int] = []
        self._indexes: dict[KeysOf, _Index] = {}
        self._edits: list[int] = []  # the slots that were filled by `add` or `put`, in order
        self._setters: dict[str, Hashable] = {}  # by the name of a field, the last step to set it everywhere
        self._runs: dict[Hashable, list[int]] = {}  # by step, the length of `_edits` at each of its runs

    def specs(self, section: str) -> FieldSpecs:
        return specs_of(self.configuration, section)

    def add(self, resources: Iterable[Resource], origin: Origin) -> None:
        root = self.origin_root
        for resource in resources:
            if resource.id in self._ids:
                raise InputError(f"{resource.id} is included twice", origin)
            self._ids.add(resource.id)
            self.resources[self._slots] = with_origin_annotation(resource, root) if root else resource
            self._changes.append(self._slots)
            self._edits.append(self._slots)
            self._slots += 1
        check_size(len(self.resources), origin)

    def absorb(self, base: Accumulator, origin: Origin) -> None:
        self.add(base.resources.values(), origin)
        self.gaps |= base.gaps
        self.configure(base.configuration or {}, origin)
        for variable in base.variables.values():
            self.declare(variable)

    def configure(self, configuration: Configuration, origin: Origin) -> None:
        self.configuration = combine(self.configuration, configuration, origin)

    def declare(self, variable: Map) -> None:
        if (name := variable.text("name")) in self.variables:
            raise InputError(f"the var {name} is declared twice", variable.origin("name"))
        self.variables[name] = variable

    def lose(self, gap: Gap, follows_namespace: bool = True) -> None:
        self.gaps[gap] = follows_namespace and gap.namespaces != frozenset()

    def miss(self, message: str, origin: Origin) -> None:
        """Reports that an object is not there, unless it may be in a part that could not be read."""
        if all(gap.cause is Cause.OLDER_SYNTAX for gap in self.gaps):
            raise InputError(message, origin)

    @property
    def needs_kustomize_4(self) -> bool:
        """Whether something so far shows that no later version builds this."""
        return any(gap.cause is Cause.OLDER_SYNTAX for gap in self.gaps)

    def put(self, slot: int, resource: Resource | None) -> None:
        self._ids.discard(self.resources[slot].id)
        if resource is None:
            del self.resources[slot]
        else:
            self.resources[slot] = resource
            self._ids.add(resource.id)
            self._changes.append(slot)
            self._edits.append(slot)

    def transform(self, change: Callable[[Resource], Resource]) -> None:
        self._runs.clear()
        self._change_all(change)

    def set_everywhere(self, fields: Collection[str], step: Hashable, change: Callable[[Resource], Resource]) -> None:
        """Like `transform`, for a change that sets `fields` to fixed values. `step` is all that decides what it does.

        Each of many components may repeat it, and a repeat visits only what was added or edited lately.
        """
        if any(self._setters.get(field) != step for field in fields):
            self._setters |= dict.fromkeys(fields, step)
            self._runs.clear()
        runs = self._runs.setdefault(step, [])
        runs.append(len(self._edits))
        if len(runs) <= _REPEATS:
            self._change_all(change)
            return
        recent = sorted({slot for slot in self._edits[runs[-1 - _REPEATS] :] if slot in self.resources})
        self._ids -= {self.resources[slot].id for slot in recent}
        self.resources |= {slot: change(self.resources[slot]) for slot in recent}
        self._ids |= {self.resources[slot].id for slot in recent}
        self._changes += recent

    def _change_all(self, change: Callable[[Resource], Resource]) -> None:
        self.resources = {slot: change(resource) for slot, resource in self.resources.items()}
        self._ids = {resource.id for resource in self.resources.values()}
        self._changes, self._indexes = list(self.resources), {}

    def check_ids(self, origin: Origin | None = None) -> None:
        seen = set()
        for resource in self.resources.values() if len(self._ids) < len(self.resources) else ():
            if resource.id in seen:
                raise InputError(f"two objects both end up as {resource.id}", origin or resource.origin)
            seen.add(resource.id)

    def lookup(self, keys_of: KeysOf, key: Hashable) -> Collection[int]:
        """The slots of all that have `key`, and of some that once had it. An index is built when it is first used."""
        index, seen = self._indexes.get(keys_of) or _Index({}, 0)
        if seen < len(self._changes):
            for slot in self._changes[seen:]:
                for found in keys_of(self.resources[slot]) if slot in self.resources else ():
                    index.setdefault(found, set()).add(slot)
            self._indexes[keys_of] = _Index(index, len(self._changes))
        return index.get(key, ())

    def among(self, slots: Iterable[int], test: Callable[[Resource], bool]) -> list[tuple[int, Resource]]:
        return [(slot, found) for slot in sorted(slots) if (found := self.resources.get(slot)) and test(found)]

    def find(self, wanted: Id, origin: Origin) -> tuple[int, Resource] | None:
        """The one resource that has, or has had, this id."""
        found = self.among(self.lookup(_ids, wanted), lambda resource: wanted in resource.ids)
        if len(found) > 1:
            raise InputError(f"more than one object is, or once was, {wanted}", origin)
        return found[0] if found else None


Step = Callable[[Accumulator], None]


def _ids(resource: Resource) -> tuple[Id, ...]:
    return resource.ids


def check_size(objects: int, origin: Origin) -> None:
    if objects > limits.OVERLAY_OBJECTS:
        raise LimitError(f"this overlay has more than the limit of {limits.OVERLAY_OBJECTS:,} objects", origin)
