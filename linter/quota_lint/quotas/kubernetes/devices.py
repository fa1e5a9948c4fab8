"""What Dynamic Resource Allocation charges: ResourceClaims, and the devices that they ask for."""

from collections import Counter
from collections.abc import Iterable

from quota_lint.model.finding import Severity
from quota_lint.model.objects import DEVICE_CLASS
from quota_lint.model.pods import Pod
from quota_lint.model.quantity import ONE
from quota_lint.model.values import Map
from quota_lint.quotas.kubernetes.footprint import pod_total
from quota_lint.quotas.kubernetes.keys import CLASS_RESOURCE, DEVICES, EXTENDED_DEVICES_FROM
from quota_lint.workloads.context import ClusterIndex, Context, name_at, per_cluster

DEVICE_CLAIM = ("resource.k8s.io", "ResourceClaim")

_TEMPLATE = ("resource.k8s.io", "ResourceClaimTemplate")
_CLAIMS = "count/resourceclaims.resource.k8s.io"
_ALL_DEVICES = 32  # what the server charges for `allocationMode: All`


def caps_devices(keys: Iterable[str], cluster: ClusterIndex) -> bool:
    """Whether a ResourceClaim can be charged to any of these quota keys."""
    extended = cluster.config.kubernetes_version >= EXTENDED_DEVICES_FROM
    return any(
        key == _CLAIMS or key.endswith(DEVICES) or (extended and key.startswith("requests.") and "/" in key)
        for key in keys
    )


def claim_devices(spec: Map, cluster: ClusterIndex) -> Counter[str]:
    """A ResourceClaim's devices by quota key. Of a request's alternatives, each class is charged its largest."""
    by_class: Counter[str] = Counter()
    for request in spec.map("devices").maps("requests"):
        largest: Counter[str] = Counter()
        for option in request.maps("firstAvailable") or [request.map("exactly") or request]:
            number = _ALL_DEVICES if option.text("allocationMode") == "All" else option.count("count", 1)
            largest |= {option.text("deviceClassName"): number}
        by_class += largest
    charge: Counter[str] = Counter()
    for name, number in by_class.items():
        charge.update(dict.fromkeys(_keys(name, cluster), number))
    return charge


def pod_devices(context: Context, pod: Pod) -> Counter[str]:
    """By quota key, the claims that are made for one pod, and their devices."""
    charge = _for_extended_resources(pod, context.cluster)
    for entry in pod.written.maps("resourceClaims"):
        if name := name_at(entry, "resourceClaimTemplateName"):
            charge[_CLAIMS] += 1
            if template := context.find(_TEMPLATE, name):
                charge += claim_devices(template.spec.map("spec"), context.cluster)
            else:
                context.unresolved(_TEMPLATE[1], name, "its devices are not counted", Severity.NOTE)
    return charge


def _for_extended_resources(pod: Pod, cluster: ClusterIndex) -> Counter[str]:
    """The scheduler makes one claim for the extended resources that DeviceClasses provide."""
    charge: Counter[str] = Counter()
    if cluster.config.kubernetes_version >= EXTENDED_DEVICES_FROM:
        classes = {resource: name for name, resource in _extended_resources(cluster).items()}
        for resource, amount in pod_total(pod, "requests").items():
            if resource in classes or resource.startswith(CLASS_RESOURCE):
                keys = _keys(classes.get(resource) or resource.removeprefix(CLASS_RESOURCE), cluster)
                charge.update({key: amount // ONE for key in keys if key != f"requests.{resource}"})
                charge[_CLAIMS] = 1
    return charge


def _keys(class_name: str, cluster: ClusterIndex) -> list[str]:
    keys = [class_name + DEVICES]
    if cluster.config.kubernetes_version >= EXTENDED_DEVICES_FROM:
        resources = (CLASS_RESOURCE + class_name, _extended_resources(cluster).get(class_name))
        keys += (f"requests.{each}" for each in resources if each)
    return keys


@per_cluster
def _extended_resources(cluster: ClusterIndex) -> dict[str, str]:
    """The `extendedResourceName` of each DeviceClass that has one."""
    classes = cluster.named(None, DEVICE_CLASS).values()
    named = cluster.marked(classes, lambda each: bool(each.spec.text("extendedResourceName")))
    return {each.name: each.spec["extendedResourceName"] for each in named}
