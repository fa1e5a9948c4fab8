"""The fields of live objects on which a verdict can depend. A snapshot keeps these, and no others."""

from typing import Any

from quota_lint.model.objects import (
    AUTOSCALER,
    CLAIM,
    CLUSTER_QUOTA,
    DAEMON_SET,
    DEPLOYMENT,
    LIMIT_RANGE,
    NAMESPACE,
    NODE,
    POD,
    PRIORITY_CLASS,
    RESOURCE_QUOTA,
    RUNTIME_CLASS,
    SERVICE,
    STATEFUL_SET,
    STORAGE_CLASS,
    GroupKind,
)

KeptFields = dict[str, "KeptFields | None"]  # None keeps a whole value. A list is kept item by item.


def _whole(names: str) -> KeptFields:
    return dict.fromkeys(names.split())


CONTAINER = _whole("name restartPolicy resources")
_TERM = _whole("namespaces namespaceSelector")
_AFFINITY: KeptFields = {
    "requiredDuringSchedulingIgnoredDuringExecution": _TERM,
    "preferredDuringSchedulingIgnoredDuringExecution": {"podAffinityTerm": _TERM},
}
POD_SPEC: KeptFields = {
    **_whole("activeDeadlineSeconds priorityClassName overhead resources"),
    "affinity": {"podAffinity": _AFFINITY, "podAntiAffinity": _AFFINITY},
    "initContainers": CONTAINER,
    "containers": CONTAINER,
}
_TEMPLATE: KeptFields = {"template": {"spec": {"initContainers": _whole("name"), "containers": _whole("name")}}}
BY_KIND: dict[GroupKind, KeptFields] = {
    RESOURCE_QUOTA: {"spec": None, "status": _whole("used")},
    CLUSTER_QUOTA: {"spec": None, "status": {"total": _whole("used")}},
    LIMIT_RANGE: _whole("spec"),
    NAMESPACE: {},
    NODE: {"status": _whole("allocatable")},
    PRIORITY_CLASS: _whole("value globalDefault"),
    RUNTIME_CLASS: _whole("overhead"),
    STORAGE_CLASS: _whole("provisioner"),
    POD: {"spec": POD_SPEC},
    CLAIM: {"spec": _whole("storageClassName volumeAttributesClassName resources")},
    SERVICE: {"spec": {**_whole("type allocateLoadBalancerNodePorts"), "ports": _whole("port nodePort")}},
    DEPLOYMENT: {"spec": _whole("replicas") | _TEMPLATE},
    STATEFUL_SET: {"spec": _whole("replicas") | _TEMPLATE},
    DAEMON_SET: {"spec": _TEMPLATE, "status": _whole("desiredNumberScheduled")},
    AUTOSCALER: {"spec": _whole("scaleTargetRef minReplicas maxReplicas")},
}
# How the annotations start that mark a default class, name a claim's class, or steer an injector or a quota generator.
ANNOTATIONS: dict[GroupKind, tuple[str, ...]] = {
    STORAGE_CLASS: ("storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"),
    CLAIM: ("volume.beta.kubernetes.io/storage-class",),
    NAMESPACE: (
        "linkerd.io/inject",
        "config.linkerd.io/",
        "config.alpha.linkerd.io/",
        "instrumentation.opentelemetry.io/",
        "sidecar.opentelemetry.io/",
        "field.cattle.io/projectId",
    ),
}
FINISHED_PHASES = ("Succeeded", "Failed")


def kept(value: Any, fields: KeptFields | None) -> Any:
    """A value with only these fields. A map or list that has lost all that it held is dropped too."""
    if fields is None:
        return value
    if isinstance(value, list):
        return [part for item in value if (part := kept(item, fields))]
    if not isinstance(value, dict):
        return value
    parts = ((key, kept(value[key], inner), inner) for key, inner in fields.items() if key in value)
    return {key: part for key, part, inner in parts if part or inner is None}
