"""What the Kubernetes quotas of each cluster add up to, beside what its nodes can hold."""

from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from quota_lint.config.settings import Config
from quota_lint.model.analysis import Analysis
from quota_lint.model.budget import Budget, Cap, Total
from quota_lint.model.cluster import Cluster
from quota_lint.model.pods import NOTHING, Resources
from quota_lint.quotas.kubernetes.budgets import KUBERNETES
from quota_lint.quotas.kubernetes.consumers import workload_consumer
from quota_lint.quotas.kubernetes.hooks import one_step_at_a_time
from quota_lint.quotas.kubernetes.keys import canonical
from quota_lint.quotas.kubernetes.quota import NO_QUOTA


class ClusterSums(NamedTuple):
    """Keys are canonical: a cap on `cpu` is under `requests.cpu`."""

    cluster: Cluster
    capacity: Resources  # by resource; empty if it is not known
    namespaces: list[str]
    caps: dict[str, list[Cap]]  # one for each namespace, or group of them, that caps the key
    demand: dict[str, Total]


def cluster_sums(analysis: Analysis, config: Config) -> Iterator[ClusterSums]:
    budgets: dict[str, list[Budget]] = {}
    for budget in (*analysis.budgets, *analysis.externals.other_budgets, *_whole_namespaces(analysis)):
        if budget.system is KUBERNETES:
            budgets.setdefault(budget.cluster, []).append(budget)
    names: dict[str, set[str]] = {}
    for cluster_name, name in analysis.namespaces:
        names.setdefault(cluster_name, set()).add(name)
    stated = {settings.name: settings.capacity for settings in config.clusters}
    for cluster in analysis.fleet.clusters:
        own = budgets.get(cluster.name, [])
        capacity = {
            **analysis.externals.capacities.get(cluster.name, NOTHING),
            **(stated.get(cluster.name) or stated.get(basename(cluster.name)) or NOTHING),
        }
        namespaces = names.get(cluster.name, set()).union(*(budget.namespaces for budget in own))
        yield ClusterSums(cluster, capacity, sorted(namespaces - {""}), *_added_up(own))


def _whole_namespaces(analysis: Analysis) -> Iterator[Budget]:
    """A budget with no caps for each namespace that has no quota of its own over all of its workloads."""
    for (cluster, name), workloads in analysis.admitted.items():
        quotas = [each for each in analysis.quotas.get((cluster, name), ()) if each.system is KUBERNETES]
        if quotas and all(each.is_scoped or len(each.namespaces) > 1 for each in quotas):
            budget = Budget(KUBERNETES, cluster, name)
            consumers = (workload_consumer(each, NO_QUOTA) for each in workloads)
            budget.consumers = one_step_at_a_time(filter(None, consumers))
            budget.consumers += (
                each._replace(each={canonical(key): amount for key, amount in each.each.items()})
                for quota in quotas
                for each in quota.consumers
                if len(quota.namespaces) == 1 and each.owner is None  # reserved room, and live use that git lacks
            )
            yield budget


def _added_up(budgets: list[Budget]) -> tuple[dict[str, list[Cap]], dict[str, Total]]:
    """The caps and the demand by key. A quota that spans namespaces stands for them all, on the keys that it has."""
    caps: dict[str, list[Cap]] = {}
    demand: dict[str, Total] = {}
    groups: dict[tuple[bool, tuple[str, ...]], list[Budget]] = {}
    for budget in sorted(budgets, key=lambda budget: (budget.is_scoped, -len(budget.namespaces))):
        groups.setdefault((budget.is_scoped, tuple(budget.namespaces)), []).append(budget)
    capped: dict[str, set[str]] = defaultdict(set)
    counted: dict[str, set[str]] = defaultdict(set)
    for (is_scoped, namespaces), group in groups.items():
        for key, cap in _caps(group, is_scoped).items():
            if not capped[key].issuperset(namespaces):
                capped[key].update(namespaces)
                caps.setdefault(key, []).append(cap)
        for key, total in _demand(group, is_scoped).items():
            if counted[key].isdisjoint(namespaces):
                counted[key].update(namespaces)
                demand[key] = _added(demand.get(key, Total()), total)
    return caps, demand


def _caps(budgets: list[Budget], are_scoped: bool) -> dict[str, Cap]:
    """The tightest of the caps on the same namespaces, or the sum of those on their scopes."""
    found: dict[str, Cap] = {}
    for budget in budgets:
        tightest_last = sorted(budget.caps.items(), key=lambda item: -item[1].amount)
        for key, cap in {canonical(key): cap for key, cap in tightest_last if cap.enforced}.items():
            if are_scoped:
                found[key] = cap._replace(amount=cap.amount + (found[key].amount if key in found else 0))
            else:
                found[key] = min(cap, found.get(key, cap), key=lambda each: each.amount)
    return found


def _demand(budgets: list[Budget], are_scoped: bool) -> dict[str, Total]:
    found: dict[str, Total] = {}
    for budget in budgets:
        for key, total in {canonical(key): total for key, total in budget.totals.items()}.items():
            found[key] = (_added if are_scoped else max)(total, found.get(key, Total()))
    return found


def _added(one: Total, other: Total) -> Total:
    return Total(
        one.steady + other.steady, one.ceiling + other.ceiling, one.peak + other.peak, one.unbounded or other.unbounded
    )
