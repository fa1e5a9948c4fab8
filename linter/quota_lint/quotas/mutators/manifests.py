"""A pod's shape as the manifest that a mutation policy edits, and back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, UndecidedError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import BUILT_IN_KINDS, POD
from quota_lint.model.origin import Origin
from quota_lint.model.pods import SIDES, Amount, Container, ContainerRole, Pod, Resources
from quota_lint.model.quantity import format_quantity
from quota_lint.model.regex import regex
from quota_lint.model.requests import Request
from quota_lint.model.values import Map, Seq
from quota_lint.workloads.amounts import Measure, read_amount
from quota_lint.workloads.context import Context
from quota_lint.workloads.shapes import priority_class, read_container

CONTAINER_LISTS = ("initContainers", "containers")
# The fields, labels and annotations through which a mutation can change what a quota charges.
CHARGED_FIELD = regex(
    r"\b(resources|replicas|priorityClassName|runtimeClassName)\b"
    r"|inject|dapr\.io/|istio\.io/(rev|proxy|native)|linkerd\.io/(proxy|enable)-|vault\.hashicorp"
)

_TEMPLATE_PATHS = (("spec", "template"), ("spec", "jobTemplate", "spec", "template"))
_NOT_READ_BACK = ("resources", "runtimeClassName")

ManifestMutation = Callable[[Request], Map]  # gives the request's own body if it changes nothing


def edit_pod(context: Context, namespace: Request, pod: Pod, edit: ManifestMutation, by: str) -> Pod:
    """The pod once `edit` has been applied to it. `by` names the policy."""
    owner = context.owner
    name = owner.name if owner.group_kind == POD else f"{owner.name}-"  # policies match on `generateName`
    before = _as_manifest(pod)
    after = edit(Request(POD, name, before, namespace, metadata_unknown=owner.group_kind not in BUILT_IN_KINDS))
    return _read_back(context, pod, before, after, by)


def edit_owner(context: Context, namespace: Request, pod: Pod, edit: ManifestMutation, by: str) -> Pod:
    """The pod once `edit` has been applied to the object that holds its template."""
    owner, template = context.owner, _as_manifest(pod)
    paths = _TEMPLATE_PATHS if owner.group_kind in BUILT_IN_KINDS else ()
    path = next((each for each in paths if "spec" in owner.body.map(*each)), None)
    before = _with(owner.body, path, template) if path else owner.body
    after = edit(Request(owner.group_kind, owner.name, before, namespace))
    if after == before:
        return pod
    if path is None or after.map("spec").get("replicas") != owner.spec.get("replicas"):
        raise UndecidedError("it changes more than a pod template", owner.origin)
    return _read_back(context, pod, template, after.map(*path), by)


@contextmanager
def evaluating(context: Context, what: str, origin: Origin) -> Iterator[None]:
    """A mutation that cannot be evaluated makes the namespace partial, and may supply what a pod lacks."""
    try:
        yield
    except UndecidedError as error:
        message = f"{what} may change what pods ask for, and is not evaluated: {error.message}"
        context.namespace.gaps.append(unevaluated(message, origin).within(context.namespace.name))
    except InputError as error:
        context.namespace.gaps.append(Gap.of(error, what)._replace(hides_objects=False).within(context.namespace.name))


def unevaluated(message: str, origin: Origin) -> Gap:
    fix = "keep room for what it adds under `reserved` in .quota-lint.yaml"
    return Gap(Cause.UNEVALUATED_MUTATION, message, origin, fix, hides_objects=False)


def _with(holder: Map, path: tuple[str, ...], value: Any) -> Map:
    key, rest = path[0], path[1:]
    return holder.fork().put(key, _with(holder.map(key), rest, value) if rest else value, holder.origin(key))


def _as_manifest(pod: Pod) -> Map:
    spec = pod.written.fork()
    for key, regular in zip(CONTAINER_LISTS, (False, True), strict=True):
        if listed := [_as_entry(each) for each in pod.containers if (each.role is ContainerRole.REGULAR) == regular]:
            spec[key] = Seq.of(spec.origin(key), listed)
    if pod.priority_class:
        spec.setdefault("priorityClassName", pod.priority_class)
    return Map.of(spec.origin(), {"metadata": pod.metadata, "spec": spec})


def _as_entry(container: Container) -> Map:
    sides = {
        side: {name: format_quantity(amount.value, name) for name, amount in amounts.items()}
        for side, amounts in zip(SIDES, (container.requests, container.limits), strict=True)
        if amounts
    }
    return Map.of(container.origin, {**container.written, "name": container.name, "resources": sides})


def _read_back(context: Context, pod: Pod, before: Map, after: Map, by: str) -> Pod:
    if after == before:
        return pod
    spec, earlier = after.map("spec"), before.map("spec")
    for key in _NOT_READ_BACK:
        if spec.get(key) != earlier.get(key):
            raise UndecidedError(f"it sets the pod's `{key}`", spec.origin(key))
    known = {each.name: each for each in pod.containers}
    containers = []
    for key in CONTAINER_LISTS:
        for entry in spec.maps(key):
            if container := known.get(entry.text("name")):
                containers.append(_resized(context, container, entry.map("resources"), by))
            else:
                init = ContainerRole.SIDECAR if entry.get("restartPolicy") == "Always" else ContainerRole.INIT
                added = read_container(context, entry, ContainerRole.REGULAR if key == "containers" else init)
                containers.append(added._replace(advice=f"give it resources in {by}"))
    if spec.get("priorityClassName") != earlier.get("priorityClassName"):
        pod = pod._replace(priority_class=priority_class(context, spec))
    return pod._replace(containers=tuple(containers), metadata=after.map("metadata"))


def _resized(context: Context, container: Container, resources: Map, by: str) -> Container:
    def changed(written: Map, name: str) -> Amount:
        return read_amount(written, name, context.namespace, context.owner, Measure.CONTAINER)

    def side(written: Map, old: Resources) -> dict[str, Amount]:
        return {
            name: old[name]
            if name in old and value == format_quantity(old[name].value, name)
            else changed(written, name)._replace(source=by, forced=name in old)
            for name, value in written.items()
        }

    return container._replace(
        requests=side(resources.map("requests"), container.requests),
        limits=side(resources.map("limits"), container.limits),
    )
