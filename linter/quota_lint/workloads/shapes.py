"""Pod specs and claim specs, read into shapes."""

from collections import Counter

from quota_lint.model.errors import InputError, UnknownValueError
from quota_lint.model.finding import Fault, Severity
from quota_lint.model.objects import PRIORITY_CLASS, RUNTIME_CLASS, STORAGE_CLASS
from quota_lint.model.origin import Origin
from quota_lint.model.pods import (
    NOTHING,
    SYSTEM_PRIORITY_CLASSES,
    Claim,
    Container,
    ContainerRole,
    Name,
    Pod,
    Resources,
    RuntimeClass,
)
from quota_lint.model.values import Map, is_placeholder
from quota_lint.workloads.amounts import Measure, read_amount
from quota_lint.workloads.context import Context, name_at

_POD_LEVEL_KNOWN = (1, 32)
_POD_LEVEL_HONOURED = (1, 34)
_CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class"


def read_template(context: Context, template: Map) -> Pod:
    """The pod of a `template`, which has a pod's `metadata` and `spec`."""
    return runnable(read_pod(context, template.map("spec"), template.map("metadata")))


def runnable(pod: Pod) -> Pod:
    if not any(container.role is ContainerRole.REGULAR for container in pod.containers):
        raise InputError("the pod has no containers", pod.written.origin("containers"))
    return pod


def read_pod(context: Context, spec: Map, metadata: Map) -> Pod:
    containers = [
        read_container(
            context, each, ContainerRole.SIDECAR if each.get("restartPolicy") == "Always" else ContainerRole.INIT
        )
        for each in spec.maps("initContainers")
    ]
    containers += [read_container(context, each, ContainerRole.REGULAR) for each in spec.maps("containers")]
    requests, limits = _pod_level(context, spec)
    return Pod(
        containers=tuple(containers),
        written=spec,
        metadata=metadata,
        requests=requests,
        limits=limits,
        has_pod_level=requests is not NOTHING,
        declared_overhead=context.amounts(spec.map("overhead")) if "overhead" in spec else NOTHING,
        runtime_class=_runtime_class(context, spec),
        priority_class=priority_class(context, spec),
        has_deadline=spec.get("activeDeadlineSeconds") is not None,
        crosses_namespaces="affinity" in spec and _crosses_namespaces(spec.map("affinity")),
        claims=tuple(
            read_claim(context, volume.map("ephemeral", "volumeClaimTemplate"), volume.text("name"))
            for volume in spec.maps("volumes")
            if volume.get("ephemeral") is not None
        ),
    )


def read_container(context: Context, written: Map, role: ContainerRole) -> Container:
    requests, limits = read_requirements(context, written.map("resources"))
    return Container(str(written.get("name", "")), role, requests, limits, written.origin("name"), written)


def read_requirements(context: Context, resources: Map) -> tuple[Resources, Resources]:
    requests, limits = resources.map("requests"), resources.map("limits")
    return context.amounts(requests, Measure.CONTAINER), context.amounts(limits, Measure.CONTAINER)


def injected(
    name: str,
    role: ContainerRole,
    cause: Origin,
    advice: str,
    requests: Resources = NOTHING,
    limits: Resources = NOTHING,
) -> Container:
    """A container that a controller or webhook adds."""
    return Container(name, role, requests, limits, cause, Map.of(cause, {"name": name}), advice)


def read_claim(context: Context, claim: Map, name: str = "") -> Claim:
    """The shape of a `claim`, which has a claim's `metadata` and `spec`."""
    metadata, spec = claim.map("metadata"), claim.map("spec")
    requests = spec.map("resources", "requests")
    storage = read_amount(requests, "storage", context.namespace, context.owner) if "storage" in requests else None
    named = _named_class(metadata.map("annotations"), spec)
    if named and is_placeholder(named.text):
        context.namespace.record_unreadable(
            context.owner, UnknownValueError("the storage class is filled in outside this repository", named.origin)
        )
    elif named and named.text:
        context.find(STORAGE_CLASS, named)
    storage_class = named.text if named else context.cluster.default_storage_class
    name = name or metadata.text("name")
    return Claim(name, storage, named, storage_class, spec.text("volumeAttributesClassName"), spec.origin(), spec)


def service_objects(kind: str, ports: int) -> Counter[str]:
    """What a Service of that type is charged. Operators differ in how they capitalise it."""
    is_balancer = kind.lower() == "loadbalancer"
    node_ports = ports if is_balancer or kind.lower() == "nodeport" else 0
    return Counter({"count/services": 1, "services.loadbalancers": int(is_balancer), "services.nodeports": node_ports})


def priority_class(context: Context, holder: Map) -> str:
    name = name_at(holder, "priorityClassName")
    if name is None:
        return context.cluster.default_priority_class
    if name.text not in SYSTEM_PRIORITY_CLASSES and not context.find(PRIORITY_CLASS, name):
        message = (
            f"{context.owner} refers to PriorityClass {name.text}, which was not found; without it the pods are refused"
        )
        fault = Fault("unresolved-reference", message, name.origin, topic=name.text, at_most=Severity.NOTE)
        context.report(fault._replace(needs_quota=True))
    return name.text


def _named_class(annotations: Map, spec: Map) -> Name | None:
    for holder, key in ((annotations, _CLASS_ANNOTATION), (spec, "storageClassName")):
        if holder.get(key) is not None:
            return Name(holder.text(key), holder.origin(key))
    return None


def _pod_level(context: Context, spec: Map) -> tuple[Resources, Resources]:
    version = context.cluster.config.kubernetes_version
    if spec.get("resources") is not None:
        if version >= _POD_LEVEL_HONOURED:
            return read_requirements(context, spec.map("resources"))
        if version < _POD_LEVEL_KNOWN:
            message = f"{context.owner} is refused: Kubernetes 1.{version[1]} has no pod-level `resources` field"
            context.report(
                Fault("invalid-resources", message, spec.origin("resources"), "set resources on each container")
            )
    return NOTHING, NOTHING


def _runtime_class(context: Context, spec: Map) -> RuntimeClass | None:
    name = name_at(spec, "runtimeClassName")
    if name is None:
        return None
    if found := context.find(RUNTIME_CLASS, name):
        overhead = Context(found, context.namespace, context.cluster).amounts(found.body.map("overhead", "podFixed"))
        return RuntimeClass(name, True, overhead)
    context.unresolved("RuntimeClass", name, "its overhead is not counted", Severity.NOTE)
    return RuntimeClass(name, False, NOTHING)


def _crosses_namespaces(affinity: Map) -> bool:
    terms: list[Map] = []
    for rules in (affinity.map("podAffinity"), affinity.map("podAntiAffinity")):
        terms += rules.maps("requiredDuringSchedulingIgnoredDuringExecution")
        terms += [each.map("podAffinityTerm") for each in rules.maps("preferredDuringSchedulingIgnoredDuringExecution")]
    return any(term.get("namespaces") or term.get("namespaceSelector") is not None for term in terms)
