"""Custom resources that are neither defined nor known to be harmless. An operator may run pods for any of them."""

from collections.abc import Iterable

from quota_lint.model import typos
from quota_lint.model.causes import Cause
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import GroupKind
from quota_lint.workloads.context import ClusterIndex, Context
from quota_lint.workloads.misnamed import kind_meant

_FIX = "define the kind in a file listed under `workloads` in .quota-lint.yaml; `makes: []` says that it makes no pods"
# The groups, besides the core one, of the objects that an operator makes to run its pods.
_WORKLOAD_GROUPS = ("apps", "autoscaling", "batch", "policy", "k8s.io")
_NOT_MADE_BY_OPERATORS = ("count/limitranges", "count/resourcequotas")


def report_unknown(namespace: Namespace, cluster: ClusterIndex, keys: Iterable[str]) -> None:
    """Gives a gap to each object of an unknown kind, if its pods could be charged on one of the canonical `keys`."""
    if not any(map(_may_be_charged, keys)):
        return
    for kind in filter(cluster.definitions.is_unknown, namespace.by_kind):
        if kind_meant(*kind):  # already reported as a typo
            continue
        near = _nearest_defined(cluster, kind)
        fix = f"write {near[1]} in the group {near[0]}, if that was meant; else {_FIX}" if near else _FIX
        for owner in namespace.by_kind[kind]:
            message = f"{owner} ({kind[0]}) is of an unknown kind, so any pods or claims that it makes are not counted"
            Context(owner, namespace, cluster).gap(Cause.UNKNOWN_KIND, message, owner.origin, fix)


def _may_be_charged(key: str) -> bool:
    """Whether the pods of an operator, or the built-in objects that go with them, count towards this key."""
    group = key.partition(".")[2]
    if not key.startswith("count/") or not group:
        return key not in _NOT_MADE_BY_OPERATORS
    return f".{group}".endswith(tuple(f".{each}" for each in _WORKLOAD_GROUPS))


def _nearest_defined(cluster: ClusterIndex, kind: GroupKind) -> GroupKind | None:
    defined = {"/".join(each): each for each in cluster.definitions.kinds_near(kind)}
    return defined.get(typos.closest("/".join(kind), defined) or "")
