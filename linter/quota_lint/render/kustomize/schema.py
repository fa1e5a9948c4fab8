"""Which lists a strategic merge joins entry by entry, and on which keys. All other lists are replaced whole."""

from __future__ import annotations

from typing import Any, Protocol

from quota_lint.model.values import Map
from quota_lint.render.kustomize.fieldspecs import gvk_of
from quota_lint.render.kustomize.kinds import CLUSTER_SCOPED, Gvk

VERSION = "v1.21.2"  # of Kubernetes, whose schema Kustomize embeds
KEYS = ""  # asked for in place of a field: a list's merge keys. A list of scalars has an empty tuple


class MergeShape(Protocol):
    def get(self, field: str, /) -> Any:
        """The Shape of a field of this map, or of this list's entries. None where nothing is known."""


def _list(*keys: str, **fields: MergeShape) -> dict[str, Any]:
    return {KEYS: keys, **fields}


_OBJECT = {"metadata": {"finalizers": _list(), "ownerReferences": _list("uid")}}
_CONDITIONS = {"conditions": _list("type")}
_WITH_STATUS = {**_OBJECT, "status": _CONDITIONS}
_EPHEMERAL = _list("name", env=_list("name"), volumeMounts=_list("mountPath"), volumeDevices=_list("devicePath"))
_CONTAINERS = _EPHEMERAL | {"ports": _list("containerPort", "protocol")}
_POD_SPEC = {
    "containers": _CONTAINERS,
    "initContainers": _CONTAINERS,
    "ephemeralContainers": _EPHEMERAL,
    "hostAliases": _list("ip"),
    "imagePullSecrets": _list("name"),
    "topologySpreadConstraints": _list("topologyKey", "whenUnsatisfiable"),
    "volumes": _list("name", ephemeral={"volumeClaimTemplate": _OBJECT}),
}
_TEMPLATE = {"template": {**_OBJECT, "spec": _POD_SPEC}}
_WORKLOAD = {**_WITH_STATUS, "spec": _TEMPLATE}

_DECLARED = "x-kubernetes-group-version-kind"
_BOTH = "v1 v1beta1"
# Group, versions, kinds and their shape. Cluster-scoped kinds that are not listed have the shape _OBJECT.
_KINDS: tuple[tuple[str, str, str, MergeShape], ...] = (
    ("", "v1", "Binding ConfigMap Endpoints Event LimitRange ResourceQuota Secret", _OBJECT),
    ("", "v1", "Namespace PersistentVolumeClaim", _WITH_STATUS),
    (
        "",
        "v1",
        "Node",
        {**_OBJECT, "spec": {"podCIDRs": _list()}, "status": _CONDITIONS | {"addresses": _list("type")}},
    ),
    ("", "v1", "Pod", {**_OBJECT, "spec": _POD_SPEC, "status": _CONDITIONS | {"podIPs": _list("ip")}}),
    ("", "v1", "PodTemplate", {**_OBJECT, **_TEMPLATE}),
    ("", "v1", "ReplicationController", _WORKLOAD),
    ("", "v1", "Service", {**_WITH_STATUS, "spec": {"ports": _list("port", "protocol")}}),
    ("", "v1", "ServiceAccount", {**_OBJECT, "secrets": _list("name")}),
    ("apps", "v1", "DaemonSet Deployment ReplicaSet StatefulSet", _WORKLOAD),
    ("apps", "v1", "ControllerRevision", _OBJECT),
    ("autoscaling", "v1 v2beta1 v2beta2", "HorizontalPodAutoscaler", _OBJECT),
    ("batch", "v1", "Job", _WORKLOAD),
    ("batch", _BOTH, "CronJob", {**_OBJECT, "spec": {"jobTemplate": {**_OBJECT, "spec": _TEMPLATE}}}),
    ("extensions", "v1beta1", "Ingress", _OBJECT),
    ("policy", _BOTH, "PodDisruptionBudget", _WITH_STATUS),
    (
        "admissionregistration.k8s.io",
        _BOTH,
        "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
        {**_OBJECT, "webhooks": _list("name")},
    ),
    ("apiregistration.k8s.io", _BOTH, "APIService", _WITH_STATUS),
    ("coordination.k8s.io", _BOTH, "Lease", _OBJECT),
    ("discovery.k8s.io", _BOTH, "EndpointSlice", _OBJECT),
    ("events.k8s.io", _BOTH, "Event", _OBJECT),
    ("networking.k8s.io", _BOTH, "Ingress", _OBJECT),
    ("networking.k8s.io", "v1", "NetworkPolicy", _OBJECT),
    ("rbac.authorization.k8s.io", _BOTH, "Role RoleBinding", _OBJECT),
    ("storage.k8s.io", _BOTH, "CSINode", {**_OBJECT, "spec": {"drivers": _list("name")}}),
    ("storage.k8s.io", "v1beta1", "CSIStorageCapacity", _OBJECT),
)


class Schema:
    def __init__(self, shapes: dict[Gvk, MergeShape], cluster_scoped: frozenset[Gvk] = frozenset()) -> None:
        self.shapes = shapes
        self.cluster_scoped = cluster_scoped  # beyond the kinds that Kustomize always knows to be so

    @classmethod
    def of(cls, file: Map) -> Schema:
        """The schema in an OpenAPI 2 document, which takes the place of the built-in one."""
        definitions, paths = file.map("definitions"), file.map("paths")
        shapes: dict[Gvk, MergeShape] = {
            gvk_of(kind): _Definition(definitions.map(name), definitions)
            for name in definitions
            for kind in definitions.map(name).maps(_DECLARED)
        }
        served = [(path, gvk_of(paths.map(path, "get", _DECLARED))) for path in paths]
        namespaced = {gvk for path, gvk in served if "namespaces/{namespace}" in path}
        return cls(shapes, frozenset(gvk for _, gvk in served) - namespaced)


BUILT_IN = Schema(
    {Gvk.of(*kind): _OBJECT for kind in CLUSTER_SCOPED}
    | {
        Gvk(group, version, kind): shape
        for group, versions, kinds, shape in _KINDS
        for version in versions.split()
        for kind in kinds.split()
    }
)


class _Definition:
    """The Shape of one schema in an OpenAPI document."""

    def __init__(self, schema: Map, definitions: Map) -> None:
        self._definitions = definitions
        self._schema = self._followed(schema)

    def get(self, field: str, /) -> Any:
        schema = self._schema
        if field == KEYS:
            if "merge" not in schema.text("x-kubernetes-patch-strategy").split(","):
                return None
            key = schema.text("x-kubernetes-patch-merge-key")
            return tuple(schema.texts("x-kubernetes-list-map-keys") or filter(None, [key]))
        if "items" in schema:
            schema = self._followed(schema.map("items"))
        found = schema.map("properties").get(field, schema.get("additionalProperties"))
        return _Definition(found, self._definitions) if type(found) is Map else None

    def _followed(self, schema: Map) -> Map:
        seen = set()
        while (name := schema.text("$ref").rpartition("/")[2]) and name not in seen:
            seen.add(name)
            schema = self._definitions.map(name)
        return schema
