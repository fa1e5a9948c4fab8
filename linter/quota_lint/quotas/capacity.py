"""What the Kubernetes quotas of each cluster add up to, beside what its nodes can hold."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename
from typing import NamedTuple

from quota_lint.config.settings import Config
from quota_lint.model.analysis import Analysis
from quota_lint.model.budget import Budget, Cap, Total
from quota_lint.model.cluster import Cluster
from quota_lint.model.errors import InputError
from quota_lint.model.objects import RESOURCE_QUOTA
from quota_lint.model.pods import NOTHING, Resources
from quota_lint.quotas.kubernetes.budgets import KUBERNETES
from quota_lint.quotas.kubernetes.keys import canonical


class ClusterSums(NamedTuple):
    """Keys are canonical: a cap on `cpu` is under `requests.cpu`."""

    cluster: Cluster
    capacity: Resources  # by resource; empty if it is not known
    namespaces: list[str]
    caps: dict[str, list[Cap]]  # one for each namespace, or group of them, that caps the key
    demand: dict[str, Total]


def cluster_sums(analysis: Analysis, config: Config) -> Iterator[ClusterSums]:
    budgets: dict[str, list[Budget]] = {}
    for budget in (*analysis.budgets, *analysis.externals.other_budgets):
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


def _added_up(budgets: list[Budget]) -> tuple[dict[str, list[Cap]], dict[str, Total]]:
    """The caps and the demand by key. A quota that spans namespaces stands for them all, on the keys that it has."""
    caps: dict[str, list[Cap]] = {}
    demand: dict[str, Total] = {}
    groups: dict[tuple[str, ...], list[Budget]] = {}
    for budget in sorted(budgets, key=lambda budget: -len(budget.namespaces)):
        groups.setdefault(tuple(budget.namespaces), []).append(budget)
    capped: set[tuple[str, str]] = set()
    counted: set[tuple[str, str]] = set()
    for namespaces, group in groups.items():
        for key, cap in _caps(group).items():
            if (namespaces[0], key) not in capped:
                capped.update((name, key) for name in namespaces)
                caps.setdefault(key, []).append(cap)
        for key, total in _demand(group).items():
            if (namespaces[0], key) not in counted:
                counted.update((name, key) for name in namespaces)
                demand[key] = _added(demand.get(key, Total()), total)
    return caps, demand


def _caps(budgets: list[Budget]) -> dict[str, Cap]:
    """The tightest cap on the whole of a namespace. With none, the sum of the caps on its scopes."""
    whole: dict[str, Cap] = {}
    scoped: dict[str, Cap] = {}
    for budget in budgets:
        tightest_last = sorted(budget.caps.items(), key=lambda item: -item[1].amount)
        for key, cap in {canonical(key): cap for key, cap in tightest_last if cap.enforced}.items():
            if _is_scoped(budget):
                scoped[key] = cap._replace(amount=cap.amount + (scoped[key].amount if key in scoped else 0))
            else:
                whole[key] = min(cap, whole.get(key, cap), key=lambda each: each.amount)
    return scoped | whole


def _demand(budgets: list[Budget]) -> dict[str, Total]:
    whole: dict[str, Total] = {}
    scoped: dict[str, Total] = {}
    for budget in budgets:
        for key, total in {canonical(key): total for key, total in budget.totals.items()}.items():
            if _is_scoped(budget):
                scoped[key] = _added(scoped.get(key, Total()), total)
            else:
                whole[key] = max(total, whole.get(key, total))
    return scoped | whole


def _added(one: Total, other: Total) -> Total:
    return Total(
        one.steady + other.steady, one.ceiling + other.ceiling, one.peak + other.peak, one.unbounded or other.unbounded
    )


def _is_scoped(budget: Budget) -> bool:
    with suppress(InputError):
        if budget.owner and budget.owner.group_kind == RESOURCE_QUOTA:
            return bool(budget.owner.spec.get("scopes") or budget.owner.spec.get("scopeSelector"))
    return False
