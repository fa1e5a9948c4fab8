"""Lays the quotas that span namespaces over one cluster."""

from typing import NamedTuple

from quota_lint.deploy.quota_sources.hnc import HIERARCHICAL_QUOTA
from quota_lint.model.budget import Budget, Cap, Consumer, System
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.limit_range import Limit
from quota_lint.model.namespace import Namespace
from quota_lint.model.prose import listed
from quota_lint.model.quantity import ONE
from quota_lint.model.workload import Counts
from quota_lint.quotas.kubernetes.quota import Quota
from quota_lint.quotas.kubernetes.selection import NamespaceIndex
from quota_lint.quotas.kubernetes.tenancy import (
    RESOURCE_POOL,
    SpanningQuota,
    hierarchical_quota,
    read_spans,
    unread_quota,
)
from quota_lint.workloads.context import ClusterIndex
from quota_lint.workloads.installs import everywhere

CAPSULE = System("capsule", "the rest are refused")


class AppliedQuota(NamedTuple):
    span: SpanningQuota
    namespaces: list[Namespace]
    quotas: list[Quota]
    limits: list[Limit]
    doubts: list[str]  # why it may cover more than these namespaces


def apply_spans(cluster: ClusterIndex, unplaced: Namespace) -> list[AppliedQuota]:
    unplaced.gaps += (unread_quota(str(pool), pool.origin) for pool in everywhere(cluster, RESOURCE_POOL))
    spans = list(read_spans(cluster.deployed.cluster_scoped, unplaced))
    for namespace in cluster.namespaces.values():
        for owner in namespace.of_kind(HIERARCHICAL_QUOTA):
            with namespace.reading(owner):
                spans.append(hierarchical_quota(owner, namespace.name))
    if not spans:
        return []
    index, applied = NamespaceIndex(cluster.namespaces.values()), []
    doubts = _doubts(index.unlabelled)
    for span in spans:
        namespaces = index.select(span.selectors)
        quotas, limits = span.read(namespaces[0] if namespaces else unplaced, cluster.config.kubernetes_version)
        if namespaces:
            by_label = span.needs_manifests and any(selector.needs_manifest for selector in span.selectors)
            applied.append(AppliedQuota(span, namespaces, quotas, limits, doubts if by_label else []))
        else:
            unplaced.gaps.append(_selects_nothing(span, cluster))
    return applied


def namespace_budget(cluster: ClusterIndex, applied: AppliedQuota, cap: Cap) -> Budget:
    """A Capsule Tenant's cap on the number of its namespaces."""
    owner, namespaces = applied.span.owner, applied.namespaces
    budget = Budget(CAPSULE, cluster.name, namespaces[0].name, owner, {"namespaces": cap})
    budget.namespaces, budget.title = [each.name for each in namespaces], f"the namespace quota of {owner}"
    for namespace in namespaces:
        origin = (namespace.definition or owner).origin
        counts = Counts.fixed(1, origin)
        budget.consumers.append(Consumer("Namespace", namespace.name, origin, counts, {"namespaces": ONE}, "namespace"))
    return budget


def _doubts(unlabelled: list[Namespace]) -> list[str]:
    names = listed(map(str, unlabelled), most=3)
    return [f"{names} may share the quota too: no Namespace manifest shows the labels"] if unlabelled else []


def _selects_nothing(span: SpanningQuota, cluster: ClusterIndex) -> Gap:
    message = f"{span.owner} selects no namespace that is deployed to {cluster.name}, so nothing is held against it"
    fix = "deploy its Namespace objects, with their labels, from this repository"
    return Gap(Cause.QUOTA_SELECTS_NOTHING, message, span.origin, fix, holds_quota=True).within()
