"""From one cluster's ResourceQuotas, LimitRanges and workloads to verdicts and budgets."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from quota_lint.config.settings import Version
from quota_lint.model.analysis import Address
from quota_lint.model.budget import Budget, System
from quota_lint.model.graph import Relation, object_node
from quota_lint.model.indexed import Indexed
from quota_lint.model.limit_range import Limit
from quota_lint.model.namespace import Namespace
from quota_lint.model.typos import closest
from quota_lint.model.workload import Workload
from quota_lint.quotas.kubernetes.admission import admit
from quota_lint.quotas.kubernetes.consumers import KnownConsumers, consumers
from quota_lint.quotas.kubernetes.keys import Ignored
from quota_lint.quotas.kubernetes.priorities import quota_classes, workload_classes
from quota_lint.quotas.kubernetes.quota import NO_QUOTA, Quota, ignored_key
from quota_lint.quotas.kubernetes.rancher import check_projects
from quota_lint.quotas.kubernetes.reading import Readings, read_quotas_and_limits
from quota_lint.quotas.kubernetes.spanning import AppliedQuota, apply_spans, namespace_budget
from quota_lint.quotas.kubernetes.tenancy import read_spans
from quota_lint.quotas.kubernetes.unknown_kinds import report_unknown
from quota_lint.workloads.context import ClusterIndex
from quota_lint.workloads.reuse import Reuse

KUBERNETES = System("kubernetes", "the rest are refused")

Admitted = dict[Namespace, Indexed[Workload]]

_WELL_KNOWN_KEYS = ("requests.nvidia.com/gpu", "requests.amd.com/gpu", "requests.google.com/tpu")


class Assessment(NamedTuple):
    budgets: list[Budget]
    admitted: dict[Address, list[Workload]]
    limits: dict[Address, list[Limit]]


class _Shared(NamedTuple):
    """What one cluster's assessment leaves for the next."""

    readings: Readings
    admissions: Reuse
    consumers: KnownConsumers


def assess_clusters(clusters: Iterable[ClusterIndex], unplaced: Namespace, version: Version) -> Assessment:
    """Admits every workload, and makes the budgets. `unplaced` takes the faults that belong to no namespace."""
    assessment, shared = Assessment([], {}, {}), _Shared({}, Reuse(), {})
    read_quotas_and_limits(unplaced, version)
    for span in read_spans(unplaced.objects, unplaced):
        span.read(unplaced, version)
    for cluster in clusters:
        found = _assess_cluster(cluster, unplaced, shared)
        assessment.budgets.extend(found.budgets)
        assessment.admitted.update(found.admitted)
        assessment.limits.update(found.limits)
    return assessment


def _assess_cluster(cluster: ClusterIndex, unplaced: Namespace, shared: _Shared) -> Assessment:
    applied = apply_spans(cluster, unplaced)
    reaching: dict[Namespace, list[AppliedQuota]] = {}
    for each in applied:
        for namespace in each.namespaces:
            reaching.setdefault(namespace, []).append(each)
    budgets: list[Budget] = []
    admitted: Admitted = {}
    in_force: dict[Address, list[Limit]] = {}
    for namespace in cluster.namespaces.values():
        own, limits = read_quotas_and_limits(namespace, cluster.config.kubernetes_version, shared.readings)
        quotas = own + [quota for each in reaching.get(namespace, ()) for quota in each.quotas]
        limits += [limit for each in reaching.get(namespace, ()) for limit in each.limits]
        admitted[namespace] = Indexed(admit(namespace, cluster, limits, quotas, shared.admissions), workload_classes)
        in_force[cluster.name, namespace.name] = limits
        _record_limits(cluster, namespace, limits)
        report_unknown(namespace, cluster, [key for quota in quotas for key in quota.spellings])
        if quotas and not limits and not any(map(_depends_on_sizes, quotas)):
            namespace.gaps = [gap for gap in namespace.gaps if not gap.only_sizes]
        found = (
            _budget(quota, cluster, [namespace], admitted, shared.consumers)
            for quota in (own if quotas else [NO_QUOTA])
        )
        budgets += (budget for budget in found if budget.owner or budget.consumers)
    budgets += (budget for each in applied for budget in _spanning_budgets(cluster, each, admitted))
    check_projects(cluster, budgets)
    workloads = {(cluster.name, each.name): [*found.items] for each, found in admitted.items()}
    return Assessment(budgets, workloads, in_force)


def _depends_on_sizes(quota: Quota) -> bool:
    """Whether the requests and limits of a container can change what the quota charges."""
    is_compute = (key.startswith(("requests.", "limits.")) and key != "requests.storage" for key in quota.spellings)
    return any(is_compute) or any(scope.name.endswith("BestEffort") for scope in quota.scopes)


def _spanning_budgets(cluster: ClusterIndex, applied: AppliedQuota, admitted: Admitted) -> Iterator[Budget]:
    span, namespaces = applied.span, applied.namespaces
    for number, quota in enumerate(applied.quotas, 1):
        for group in [namespaces] if span.summed else [[each] for each in namespaces]:
            budget = _budget(quota, cluster, group, admitted, {})
            if len(applied.quotas) > 1:
                budget.name, budget.title = f"{budget.name} (item {number})", f"{budget.title} (item {number})"
            if span.summed:
                budget.gaps += applied.doubts
            yield budget
    if span.namespace_cap:
        yield namespace_budget(cluster, applied, span.namespace_cap)


def _budget(
    quota: Quota, cluster: ClusterIndex, namespaces: Sequence[Namespace], admitted: Admitted, known: KnownConsumers
) -> Budget:
    budget = Budget(KUBERNETES, cluster.name, namespaces[0].name, quota.owner, quota.caps)
    budget.is_scoped = bool(quota.scopes)
    budget.unknown_caps = [key for keys in quota.spellings.values() for key in keys if key not in quota.caps]
    budget.namespaces = [namespace.name for namespace in namespaces]
    budget.consumers = [
        each._replace(name=f"{namespace.name}/{each.name}") if len(namespaces) > 1 else each
        for namespace in namespaces
        for each in consumers(admitted[namespace].sharing(quota_classes(quota)), namespace, cluster, quota, known)
    ]
    _report_misspelt_resources(budget, namespaces[0])
    return budget


def _report_misspelt_resources(budget: Budget, namespace: Namespace) -> None:
    """Reports a `requests.<vendor>/<name>` key that is a typo for what pods ask for. The server takes any such key."""
    vendors = {
        key: cap for key, cap in budget.caps.items() if cap.enforced and "/" in key and key.startswith("requests.")
    }
    if not (vendors and budget.owner):
        return
    asked = {*_WELL_KNOWN_KEYS, *(name for each in budget.consumers for name in each.at_ceiling)}
    for key, cap in vendors.items():
        if key not in asked and (meant := closest(key, asked)) and meant not in budget.caps:
            namespace.report(
                ignored_key(budget.owner, key, cap.origin, Ignored("no pod asks for that resource", meant))
            )


def _record_limits(cluster: ClusterIndex, namespace: Namespace, limits: list[Limit]) -> None:
    for limit in limits:
        for workload in namespace.workloads:
            if workload.pods or workload.claims:
                ends = limit.owner, workload.owner
                source, target = (object_node(each, cluster.name, namespace.name) for each in ends)
                cluster.graph.add(source, Relation.CONSTRAINS, target, limit.owner.origin)
