"""The pod that one entry of a definition describes."""

from collections.abc import Iterator
from typing import Any

from quota_lint.config.fields import Cursor, Slot, as_list, paths_of
from quota_lint.model.origin import Origin
from quota_lint.model.pods import SIDES, Amount, Container, ContainerRole, Pod, Resources
from quota_lint.model.values import Map
from quota_lint.source.scalars import as_text
from quota_lint.workloads.context import Context
from quota_lint.workloads.defined.subject import DefinedObject
from quota_lint.workloads.generated import Size, gathered, with_containers
from quota_lint.workloads.shapes import injected, read_container, read_pod, runnable


def read_defined_pod(subject: DefinedObject, context: Context, cursor: Cursor, part: Map) -> Pod:
    pod = _written_pod(context, cursor, part)
    entries: list[Any] = [each for each in part.maps("containers") if cursor.applies(each)]
    if "resources" in part:
        entries.append({"name": part.text("name", context.owner.kind.lower()), "resources": part["resources"]})
    builder = _Containers(subject, context, pod, next((f"{each}[]." for each in paths_of(part.get("each"))), ""))
    added = [each for entry in entries for each in builder.read(cursor, entry)]
    names = {each.name for each in added}
    rest = tuple(each for each in pod.containers if each.name not in names)
    pod = runnable(with_containers(pod._replace(containers=rest), added))
    return _with_copies(pod, part["init-copies"]) if "init-copies" in part else pod


def _written_pod(context: Context, cursor: Cursor, part: Map) -> Pod:
    spec = metadata = Map.of(context.owner.origin)
    if "template" in part:
        template = cursor.map(part["template"])
        spec, metadata = template.map("spec"), template.map("metadata")
    if "spec" in part:
        spec = cursor.map(part["spec"])
    if "pod-fields" in part:
        spec = cursor.map(part["pod-fields"]).fork()
        spec.pop("resources", None)
    if "metadata" in part:
        metadata = cursor.map(part["metadata"])
    if "priority-class" in part:
        holder, key = cursor.find(part["priority-class"])
        if holder[key] is not None:
            spec = spec.fork().put("priorityClassName", holder[key], holder.origin(key))
    return read_pod(context, spec, metadata)


def _with_copies(pod: Pod, name: str) -> Pod:
    """Gives the resources of the named container to each init container that has none."""
    model = next((each for each in pod.containers if each.name == name), None)
    if model is None:
        return pod
    containers = (
        each
        if each.role is ContainerRole.REGULAR or each.requests or each.limits
        else model._replace(name=each.name, role=each.role)
        for each in pod.containers
    )
    return pod._replace(containers=tuple(containers))


class _Containers:
    """Reads the entries of `containers` for one pod."""

    def __init__(self, subject: DefinedObject, context: Context, pod: Pod, prefix: str) -> None:
        self._subject = subject
        self._context = context
        self._pod = pod
        self._listed = {each.name: each for each in pod.containers}
        self._prefix = prefix  # where the entry's paths start, for advice

    def read(self, cursor: Cursor, entry: dict[str, Any]) -> Iterator[Container]:
        role = (
            ContainerRole.SIDECAR
            if entry.get("sidecar")
            else ContainerRole.INIT
            if entry.get("init")
            else ContainerRole.REGULAR
        )
        if "from" not in entry:
            yield self._added(cursor, entry, role)
            return
        for item in cursor.items(entry["from"]):
            keeps_running = role is ContainerRole.INIT and item.get("restartPolicy") == "Always"
            container = read_container(self._context, item, ContainerRole.SIDECAR if keeps_running else role)
            yield self._sized(cursor.at(item), container, entry.get("resources"), "")

    def _added(self, cursor: Cursor, entry: dict[str, Any], role: ContainerRole) -> Container:
        name, resources = entry["name"], entry.get("resources")
        if paths := paths_of(resources):
            field = paths[0].removeprefix("$.") if paths[0].startswith("$") else self._prefix + paths[0]
            holder, key = cursor.first(paths) or cursor.place(paths)
            advice = f"set requests and limits under {field}"
        else:
            field, holder, key = "", self._pod.written, "containers"
            advice = f"list {name} in the pod's spec, with resources"
        container = self._listed.get(name) or injected(name, role, holder.origin(key), entry.get("advice", advice))
        return self._sized(cursor, container, resources, field)

    def _sized(self, cursor: Cursor, container: Container, resources: Any, field: str) -> Container:
        """The container's own values, then those at each path, then the default: each fills in what `by` lets it."""
        if resources is None:
            return container
        options = resources if isinstance(resources, dict) else {"path": resources}
        own, by, subject = Size(container.requests, container.limits), options.get("by", "block"), self._subject
        size, asked = own if "by" in options else Size(), len(subject.settings_asked)
        unset = [as_text(each) for each in as_list(options.get("unset", []))]
        is_final = size.leaves_nothing(by)
        for path in paths_of(options):
            if not is_final and cursor.first(path):
                size = size.filled(self._written(cursor.map(path), unset), by)
                is_final = "by" not in options or size.leaves_nothing(by)  # with no `by`, even `{}` is the last word
        if not is_final:
            if "default" not in options:
                cursor.find(options["path"])
            written, source = options.get("default", {}), f"{subject.operator}'s default{field and f' for {field}'}"
            sides: list[Any] = [written.get(side, {}) if cursor.applies(written) else {} for side in SIDES]
            default = Size(*(self._amounts(cursor, side, unset, container.origin, source) for side in sides))
            default = subject.default_size(container.name, default, subject.settings_asked[asked:], container.origin)
            size = size.filled(default, by)
        requests, limits = own.over(size)
        if "lowest-limits" in options:
            source = f"{subject.operator}'s lowest limit"
            lowest = self._amounts(cursor, options["lowest-limits"], unset, container.origin, source)
            limits = {name: _largest(each, requests.get(name), lowest.get(name)) for name, each in limits.items()}
        return container._replace(requests=requests, limits=limits)

    def _written(self, resources: Map, unset: list[str]) -> Size:
        sides = (resources.map(side) for side in SIDES)
        return Size(*(self._gathered({name: (side, name) for name in side}, unset) for side in sides))

    def _amounts(self, cursor: Cursor, amounts: dict[str, Any], unset: list[str], origin: Origin, by: str) -> Resources:
        """Each of the definition's amounts is a quantity, or a field that reads one from the operator's settings."""
        places = {}
        for name, amount in amounts.items():
            found = cursor.first(amount) if isinstance(amount, dict | list) else (Map.of(origin, {name: amount}), name)
            if found:
                is_literal = not isinstance(amount, dict | list) or not cursor.first(paths_of(amount))
                places[name] = (Map.of(origin, {name: found[0][found[1]]}), name) if is_literal else found
        return {name: each._replace(source=by) for name, each in self._gathered(places, unset).items()}

    def _gathered(self, places: dict[str, Slot], unset: list[str]) -> Resources:
        return gathered(self._context, {name: at for name, at in places.items() if as_text(at[0][at[1]]) not in unset})


def _largest(*amounts: Amount | None) -> Amount:
    return max(filter(None, amounts), key=lambda each: each.value)
