"""The names under which `count/` keys know kinds."""

from functools import lru_cache

from quota_lint.model.objects import GroupKind
from quota_lint.model.prose import plural
from quota_lint.model.typos import closest

# The namespaced resources of each built-in group.
_BUILT_IN = {
    "": "configmaps endpoints limitranges persistentvolumeclaims pods podtemplates replicationcontrollers "
    "resourcequotas secrets serviceaccounts services",
    "apps": "controllerrevisions daemonsets deployments replicasets statefulsets",
    "autoscaling": "horizontalpodautoscalers",
    "batch": "cronjobs jobs",
    "coordination.k8s.io": "leasecandidates leases",
    "discovery.k8s.io": "endpointslices",
    "networking.k8s.io": "ingresses networkpolicies",
    "policy": "poddisruptionbudgets",
    "rbac.authorization.k8s.io": "rolebindings roles",
    "resource.k8s.io": "resourceclaims resourceclaimtemplates",
    "storage.k8s.io": "csistoragecapacities",
}
_QUALIFIED = {name: f"{name}.{group}".rstrip(".") for group, names in _BUILT_IN.items() for name in names.split()}


@lru_cache(maxsize=1024)
def count_key(kind: GroupKind) -> str:
    """The `count/` key of a kind, by the usual plural. A CRD may declare another."""
    group, name = kind
    return f"count/{'endpoints' if name == 'Endpoints' else plural(name.lower())}.{group}".rstrip(".")


def ignored_count(resource: str) -> tuple[str, str] | None:
    """Why `count/<resource>` matches nothing, and what would. A custom resource is taken on trust."""
    if resource in _QUALIFIED.values():
        return None
    name, _, group = resource.lower().partition(".")
    if "." in group and group not in _BUILT_IN and not closest(resource, _QUALIFIED.values()):
        return None if resource.islower() else ("resource names are lower case", resource.lower())
    known = name if name in _QUALIFIED else plural(name) if plural(name) in _QUALIFIED else closest(name, _QUALIFIED)
    return "no resource has that plural name and API group", _QUALIFIED[known] if known else ""
