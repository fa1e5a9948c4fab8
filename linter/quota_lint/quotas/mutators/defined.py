"""Adds to a pod the containers that an injector's definition describes."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product

from quota_lint.config.fields import Cursor, Slot, as_list, paths_of
from quota_lint.model.causes import Cause
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.pods import SIDES, Container, ContainerRole, Name, Pod, Resources
from quota_lint.model.requests import Request
from quota_lint.model.values import Map
from quota_lint.quotas.mutators.manifests import unevaluated
from quota_lint.workloads.context import ClusterIndex, Context
from quota_lint.workloads.generated import Size, gathered
from quota_lint.workloads.installs import Product, assumed, find_setting
from quota_lint.workloads.shapes import injected, read_container, read_requirements


class DefinedInjector:
    """One definition, with its settings in one cluster."""

    def __init__(self, definition: Map, cluster: ClusterIndex) -> None:
        self._definition, self._cluster = definition, cluster
        self._name: str = definition["name"]
        self._marks = tuple(as_list(definition.get("marks", [])))

    @cached_property
    def _settings(self) -> dict[str, Object]:
        found = {name: find_setting(self._cluster, each) for name, each in self._definition.map("settings").items()}
        return {name: each for name, each in found.items() if each}

    @property
    def may_run(self) -> bool:
        """Whether the injector may be in this cluster. One with no marks is there only if its settings are."""
        return bool(self._marks or "settings" not in self._definition or self._settings)

    def inject(self, context: Context, namespace: Request, pod: Pod) -> Pod:
        if not (cause := self._cause(pod.metadata, namespace.body["metadata"])):
            return pod
        added: dict[str, Container] = {}
        for entry in self._definition["injects"]:
            if cursor := self._cursor(context, namespace, pod, entry):
                if "uncounted" in entry:
                    gap = unevaluated(f"{context.owner} is counted without {entry['uncounted']}", cause)
                    context.namespace.gaps.append(gap.within(namespace.name))
                for written in filter(cursor.applies, entry.maps("containers")):
                    added |= {each.name: each for each in self._containers(context, cursor, written, cause)}
        for listed in pod.containers:
            added.pop(listed.name, None)
        containers = sorted((*pod.containers, *added.values()), key=lambda each: each.role is ContainerRole.REGULAR)
        return pod._replace(containers=tuple(containers)) if added else pod

    def _cause(self, *metadata: Map) -> Origin | None:
        """The first label or annotation that has one of the injector's marks. With no marks, its settings."""
        if not self._marks:
            return next(iter(self._settings.values())).origin
        for each, field in product(metadata, ("annotations", "labels")):
            for key in each.map(field) if field in each else ():
                if key.startswith(self._marks):
                    return each.map(field).origin(key)
        return None

    def _cursor(self, context: Context, namespace: Request, pod: Pod, entry: Map) -> Cursor | None:
        """Where the entry's paths start. None if it does not apply to the pod."""
        roots = {"namespace": namespace.body, **{name: each.body for name, each in self._settings.items()}}
        absent = Map.of(context.owner.origin)
        manifest = Map.of(context.owner.origin, {"metadata": pod.metadata, "spec": pod.written})
        cursor = Cursor(manifest, named=lambda name: roots.get(name, absent))
        if "source" in entry:
            if not (
                source := _source(context, entry["source"], pod.metadata.map("annotations"), namespace.annotations)
            ):
                return None
            roots["source"] = source.body
        return cursor if cursor.applies(entry) else None

    def _containers(self, context: Context, cursor: Cursor, entry: Map, cause: Origin) -> Iterator[Container]:
        sidecar = entry.get("sidecar", False)
        keeps_running = sidecar if isinstance(sidecar, bool) else cursor.holds(sidecar)
        role = (
            ContainerRole.SIDECAR
            if keeps_running
            else ContainerRole.INIT
            if entry.get("init")
            else ContainerRole.REGULAR
        )
        if "from" in entry:
            for item in cursor.items(entry["from"]):
                yield read_container(
                    context, item, ContainerRole.SIDECAR if item.get("restartPolicy") == "Always" else role
                )
            return
        size, advice = Size(), f"give it resources in the settings of {self._name}"
        if paths := paths_of(entry.get("resources")):
            holder, key = cursor.first(paths) or cursor.place(paths)
            advice = f"set requests and limits under {paths[0].removeprefix('$source.')}"
            if holder.get(key) is not None:
                size, cause = Size(*read_requirements(context, holder.map(key))), holder.origin(key)
        slots = [_slots(cursor, entry.map(side), cause) for side in SIDES]
        size = Size(*(gathered(context, each) for each in slots)).over(size)
        size = self._with_default(context, cursor, entry, size, slots, cause)
        yield injected(entry["name"], role, cause, entry.text("advice", advice), *size)

    def _with_default(
        self, context: Context, cursor: Cursor, entry: Map, size: Size, written: list[dict[str, Slot]], cause: Origin
    ) -> Size:
        """A size with the injector's defaults filled in. A `written` place that holds empty text takes one away."""
        sides: list[Resources] = []
        for side, stated in zip(SIDES, written, strict=True):
            slots = _slots(cursor, entry.map("default", side), cause, are_quantities=True)
            amounts = gathered(context, {name: slot for name, slot in slots.items() if name not in stated})
            sides.append({name: each._replace(source=f"the default of {self._name}") for name, each in amounts.items()})
        default, by = Size(*sides), entry.text("by", "key")
        if size.filled(default, by) != size and "settings" in self._definition and not self._settings:
            installers = frozenset(as_list(self._definition.get("installed-by", [])))
            default = assumed(context, Product(self._name, entry["name"], installers), default, cause)
        return size.filled(default, by)


def _slots(cursor: Cursor, fields: Map, cause: Origin, *, are_quantities: bool = False) -> dict[str, Slot]:
    """For each resource, the place that its field leads to. Plain text is a path, unless `are_quantities`."""
    slots = {}
    for name, field in fields.items():
        if are_quantities and not isinstance(field, dict | list):
            slots[name] = Map.of(cause, {name: field}), name
        elif found := cursor.first(field):
            slots[name] = found if cursor.first(paths_of(field)) else (Map.of(cause, {name: found[0][found[1]]}), name)
    return slots


def _source(context: Context, source: Map, own: Map, inherited: Map) -> Object | None:
    """The object that an annotation names. The pod's wins, but its `true` yields to a name on the namespace."""
    key, kind = source["annotation"], (source.text("group"), source["kind"])
    yields = own.text(key).lower() == "true" and inherited.text(key).lower() not in ("", "false")
    holder = own if own.text(key) and not yields else inherited
    if (wish := holder.text(key)).lower() in ("", "false"):
        return None
    if wish.lower() == "true":
        candidates = list(context.cluster.named(context.namespace.name, kind).values())
    else:
        namespace, _, name = wish.rpartition("/")
        candidates = list(filter(None, [context.find(kind, Name(name, holder.origin(key)), namespace or None)]))
    found = [each for each in candidates if "where" not in source or Cursor(each.body).holds(source["where"])]
    if not found:
        message = f"the {kind[1]} that {context.owner} asks for was not found, so what it injects is not counted"
        context.gap(Cause.INJECTOR_WITHOUT_SOURCE, message, holder.origin(key))
    return found[0] if len(found) == 1 else None  # of several, the injector picks none
