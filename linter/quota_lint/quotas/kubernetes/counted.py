"""What plain objects are charged: their count, a Service's ports, a ResourceClaim's devices."""

from collections.abc import Collection, Iterator

from quota_lint.model.budget import Charge
from quota_lint.model.errors import InputError
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import CLAIM, CRD, POD, SERVICE, GroupKind, Object
from quota_lint.model.quantity import ONE
from quota_lint.quotas.kubernetes.api_resources import count_key
from quota_lint.quotas.kubernetes.devices import DEVICE_CLAIM, claim_devices
from quota_lint.workloads.context import ClusterIndex

# What every namespace starts with: kind, name, key.
AUTOMATIC = (
    ("ConfigMap", "kube-root-ca.crt", "count/configmaps"),
    ("ServiceAccount", "default", "count/serviceaccounts"),
)

_CHARGED_AS_WORKLOADS = (POD, CLAIM)


def object_charges(
    namespace: Namespace, cluster: ClusterIndex, capped: Collection[str]
) -> Iterator[tuple[Object, Charge]]:
    """What each object is charged on the canonical keys in `capped`. No other object is parsed."""
    declared = _declared_plurals(cluster, capped)
    for kind, objects in namespace.by_kind.items():
        key = declared.get(kind) or count_key(kind)
        if key in capped and kind not in _CHARGED_AS_WORKLOADS:
            yield from ((each, {key: ONE} | _extras(each, namespace, cluster, capped)) for each in objects)
        elif kind in (SERVICE, DEVICE_CLAIM):
            yield from ((each, _extras(each, namespace, cluster, capped)) for each in objects)


def _declared_plurals(cluster: ClusterIndex, capped: Collection[str]) -> dict[GroupKind, str]:
    definitions, keys = cluster.named(None, CRD), {}
    for key in capped:
        if definition := definitions.get(key.removeprefix("count/")):
            try:
                keys[definition.spec.text("group"), definition.spec.map("names").text("kind")] = key
            except InputError:
                continue  # the usual plural is then assumed
    return keys


def _extras(owner: Object, namespace: Namespace, cluster: ClusterIndex, capped: Collection[str]) -> dict[str, int]:
    with namespace.reading(owner):
        if owner.group_kind == SERVICE and ("services.nodeports" in capped or "services.loadbalancers" in capped):
            return _service(owner)
        if owner.group_kind == DEVICE_CLAIM:
            return {key: number * ONE for key, number in claim_devices(owner.spec, cluster).items()}
    return {}


def _service(service: Object) -> dict[str, int]:
    spec = service.spec
    ports, kind = spec.maps("ports"), spec.text("type")
    if kind == "LoadBalancer":
        if not spec.flag("allocateLoadBalancerNodePorts", True):
            ports = [port for port in ports if port.get("nodePort")]
        return {"services.loadbalancers": ONE, "services.nodeports": len(ports) * ONE}
    return {"services.nodeports": len(ports) * ONE} if kind == "NodePort" else {}
