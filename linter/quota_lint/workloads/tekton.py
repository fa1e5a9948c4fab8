"""Tekton's tasks. Each run of one is a pod whose containers are all its steps, so their resources add up."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from quota_lint.config.fields import Cursor, as_map
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.objects import CONFIG_MAP, LIMIT_RANGE, GroupKind, Object
from quota_lint.model.pods import STANDARD_RESOURCES, Amount, Claim, Container, ContainerRole, Pod, Resources
from quota_lint.model.quantity import ONE, counts_bytes, parse_quantity
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Workload
from quota_lint.workloads.context import ClusterIndex, Context, WorkloadReader, name_at, per_cluster
from quota_lint.workloads.generated import Size
from quota_lint.workloads.installs import Product, assumed, everywhere
from quota_lint.workloads.shapes import injected, priority_class, read_claim, read_requirements

_GROUP = "tekton.dev"
_TRIGGER_TEMPLATE = ("triggers.tekton.dev", "TriggerTemplate")
_TEKTON = Product("Tekton", "each container with no resources", frozenset({"tekton-pipeline", "tekton-releases"}))
_DEFAULTS = "default-container-resource-requirements"
_OPERATOR_DEFAULTS = 'spec.pipeline.options.configMaps["config-defaults"].data'


class _Task(NamedTuple):
    """A task as one object runs it."""

    name: str  # within a pipeline
    spec: Map
    overrides: Map  # the spec of a TaskRun, or an entry of a PipelineRun's `taskRunSpecs`
    run: Map  # the spec of the run, if there is one


def tasks(context: Context) -> Iterator[Workload]:
    """The pods of an object's tasks. A Task or Pipeline that a run names is checked through that run instead."""
    owner = context.owner
    if owner in _named_by_runs(context.cluster, context.namespace.name):
        return
    for task in _Finder(context).tasks():
        counts = Counts(0, 0, owner.origin, owner.origin, per_run=True)
        yield Workload(owner, counts, "run", (_pod(context, task),), _claims(context, task.run), part=task.name)


class _Finder:
    """Follows an object to the tasks that it runs."""

    def __init__(self, context: Context, *, is_quiet: bool = False) -> None:
        self._context = context
        self._is_quiet = is_quiet
        self._empty = Map.of(context.owner.origin)
        self.named: set[Object] = set()  # the Tasks and Pipelines that were reached

    def tasks(self) -> Iterator[_Task]:
        owner, empty = self._context.owner, self._empty
        if owner.kind == "Task":
            yield _Task("", owner.spec, empty, empty)
        elif owner.kind == "Pipeline":
            yield from self._of_pipeline(owner.spec, empty)
        else:
            for body in owner.spec.maps("resourcetemplates") if owner.group_kind == _TRIGGER_TEMPLATE else [owner.body]:
                yield from self._of_run(body)

    def _of_run(self, body: Map) -> Iterator[_Task]:
        kind, run = body.text("kind"), body.map("spec")
        if kind == "TaskRun" and (spec := self._spec(run, "Task")):
            yield _Task("", spec, run, run)
        elif kind == "PipelineRun" and (spec := self._spec(run, "Pipeline")):
            yield from self._of_pipeline(spec, run)

    def _of_pipeline(self, pipeline: Map, run: Map) -> Iterator[_Task]:
        overrides = {each.text("pipelineTaskName"): each for each in run.maps("taskRunSpecs")}
        for task in (*pipeline.maps("tasks"), *pipeline.maps("finally")):
            spec, name = self._spec(task, "Task"), task.text("name")
            if spec and (run or "taskSpec" in task):  # with no run, a named Task is checked by itself
                yield _Task(name, spec, overrides.get(name, self._empty), run)

    def _spec(self, holder: Map, kind: str) -> Map | None:
        """The spec that `holder` embeds or names. A custom task has no steps, and runs no pod of Tekton's."""
        context, word = self._context, kind.lower()
        if not (reference := holder.map(f"{word}Ref")):
            embedded = holder.map(f"{word}Spec")
            return None if "kind" in embedded else embedded
        if reference.text("kind", kind) not in (kind, "ClusterTask"):
            return None
        name = name_at(reference) if reference.keys() <= {"name", "kind", "apiVersion"} else None
        if found := name and context.find((_GROUP, kind), name):
            self.named.add(found)
            return found.spec
        if not self._is_quiet:
            message = f"{context.owner} runs a {kind} that is not in this namespace, and its pods are not checked"
            context.gap(Cause.UNREAD_TASK, message, reference.origin())
        return None


@per_cluster
def _named_by_runs(cluster: ClusterIndex, name: str) -> set[Object]:
    namespace, named = cluster.namespaces[name], set()
    for kind in ((_GROUP, "TaskRun"), (_GROUP, "PipelineRun"), _TRIGGER_TEMPLATE):
        for owner in namespace.of_kind(kind):
            finder = _Finder(Context(owner, namespace, cluster), is_quiet=True)
            with suppress(InputError):  # reported when the run itself is read
                list(finder.tasks())
            named |= finder.named
    return named


def _pod(context: Context, task: _Task) -> Pod:
    spec, origin = task.spec, task.spec.origin("steps")
    if not (written := spec.maps("steps")):
        raise InputError("the task has no steps", origin)
    base = _size(context, spec.map("stepTemplate"))
    steps = _containers(context, written, "step", base, task.overrides)
    if whole := task.overrides.map("computeResources"):
        requests, limits = read_requirements(context, whole)
        steps = [each._replace(requests=_divided(requests or limits, len(steps)), limits=limits) for each in steps]
    sidecars = _containers(context, spec.maps("sidecars"), "sidecar", Size(), task.overrides)
    needed = {"prepare": True} | {
        name: any(key in each for each in (*written, spec.map("stepTemplate")))
        for name, key in (("place-scripts", "script"), ("working-dir-initializer", "workingDir"))
    }
    advice = f"set {_DEFAULTS} in Tekton's config-defaults"
    inits = [injected(name, ContainerRole.INIT, origin, advice) for name, is_needed in needed.items() if is_needed]
    shared = _divided(_limit_range_requests(context, "defaultRequest", "default", "max"), len(steps))
    lowest = _limit_range_requests(context, "min")
    shared = lowest | {
        name: max(each, lowest.get(name, each), key=lambda at: at.value) for name, each in shared.items()
    }
    containers = (
        *(_configured(context, each) for each in inits),
        *(_with_requests(_configured(context, each), shared) for each in steps),
        *(_configured(context, each) for each in sidecars),
    )
    template = task.overrides.map("podTemplate") or task.run.map("taskRunTemplate", "podTemplate")
    priority = priority_class(context, template or task.run.map("podTemplate"))
    return Pod(containers, Map.of(origin), Map.of(origin), priority_class=priority, has_deadline=True)


def _containers(context: Context, written: list[Map], word: str, base: Size, run: Map) -> list[Container]:
    """Steps or sidecars. The run's values for one win over its own, and those over `base`, key by key."""
    overrides = {each.text("name"): each for key in ("Specs", "Overrides") for each in run.maps(word + key)}
    containers = []
    for number, each in enumerate(written):
        size, name = _size(context, each).over(base), each.text("name", f"unnamed-{number}")
        if name in overrides:
            size = _size(context, overrides[name]).over(size)
        advice = f"set computeResources on the {word}"
        containers.append(Container(f"{word}-{name}", ContainerRole.REGULAR, *size, each.origin("name"), each, advice))
    return containers


def _size(context: Context, holder: Map) -> Size:
    """The size of a step or sidecar. The field is `resources` in v1beta1."""
    return Size(*read_requirements(context, holder.map("computeResources") or holder.map("resources")))


def _divided(amounts: Resources, steps: int) -> dict[str, Amount]:
    """Amounts shared between steps. Tekton rounds down, to a byte or a thousandth of a CPU."""
    units = {name: ONE if counts_bytes(name) else 1 for name in amounts}
    return {
        name: each._replace(value=each.value // steps // units[name] * units[name]) for name, each in amounts.items()
    }


def _with_requests(step: Container, requests: Resources) -> Container:
    return step._replace(requests={**requests, **step.requests})


def _limit_range_requests(context: Context, *fields: str) -> dict[str, Amount]:
    """For each resource, the first of these fields that a LimitRange for containers sets."""
    found: dict[str, Amount] = {}
    for owner in context.namespace.of_kind(LIMIT_RANGE):
        with suppress(InputError):  # reported by the LimitRange's own reader
            for item in Cursor(owner.body).items({"path": "spec.limits[type=Container]", "default": []}):
                for amounts in map(item.map, fields):
                    for name in filter(amounts.get, STANDARD_RESOURCES):
                        if value := parse_quantity(amounts[name]):
                            found.setdefault(name, Amount(value, amounts.origin(name), "a share of the LimitRange"))
    return found


def _configured(context: Context, container: Container) -> Container:
    """A container with no resources takes the config's entry for its name, for its prefix, or else the default one."""
    if container.requests or container.limits:
        return container
    if (defaults := _defaults(context.cluster)) is None:
        size = assumed(context, _TEKTON, Size(), context.owner.origin)
    else:
        prefixes = [key for key in defaults if container.name.startswith(f"{key.removeprefix('prefix-')}-")]
        keys = (container.name, *(key for key in prefixes if key.startswith("prefix-")), "default")
        entry = next(filter(None, map(defaults.map, keys)), Map.of(container.origin))
        size = Size(*read_requirements(context, entry))
    return container._replace(requests=size.requests, limits=size.limits)


@per_cluster
def _defaults(cluster: ClusterIndex) -> Map | None:
    """The default resources by container, from Tekton's ConfigMap or its operator. None if neither is in sight."""
    installs = [(each, _OPERATOR_DEFAULTS) for each in everywhere(cluster, ("operator.tekton.dev", "TektonConfig"))]
    named = (each for each in everywhere(cluster, CONFIG_MAP) if each.name == "config-defaults")
    installs += [(each, "data") for each in named if _is_tektons(each)]
    for install, path in installs:
        found = Cursor(install.body).first(f"{path}.{_DEFAULTS}")
        return as_map(*found) if found else Map.of(install.origin)
    return None


def _is_tektons(config_map: Object) -> bool:
    """Whether a ConfigMap is Tekton's, and not Knative's of the same name."""
    words = f"{config_map.namespace} {config_map.labels.get('app.kubernetes.io/part-of')}"
    return "tekton" in words or "pipelines" in words


def _claims(context: Context, run: Map) -> tuple[Claim, ...]:
    templates = {each.text("name"): each.map("volumeClaimTemplate") for each in run.maps("workspaces")}
    return tuple(read_claim(context, template, name) for name, template in templates.items() if template)


READERS: dict[GroupKind, WorkloadReader] = {
    _TRIGGER_TEMPLATE: tasks,
    **{(_GROUP, kind): tasks for kind in ("Pipeline", "PipelineRun", "Task", "TaskRun")},
}
