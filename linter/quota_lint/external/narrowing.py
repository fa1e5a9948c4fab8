"""Keeps, of the joined clusters, only the namespaces that concern this repository.

The others are analysed too, since they may hold an injector's settings or share a quota that spans namespaces.
"""

from collections.abc import Iterator
from typing import NamedTuple

from quota_lint.config.definitions import Definitions
from quota_lint.config.settings import Config
from quota_lint.external.live import LiveCluster
from quota_lint.external.matching import MatchedClusters, Side
from quota_lint.external.usage import LiveUse
from quota_lint.model.analysis import Analysis
from quota_lint.model.cluster import Cluster, Fleet
from quota_lint.model.external import ExternalInput, Externals
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Graph
from quota_lint.quotas.kubernetes.budgets import KUBERNETES


class JoinedCluster(NamedTuple):
    cluster: Cluster
    own: Side
    meeting: MatchedClusters
    live: LiveCluster | None


class Joined(NamedTuple):
    fleet: Fleet
    graph: Graph
    clusters: dict[str, JoinedCluster]
    inputs: list[ExternalInput]


def narrowed(analysis: Analysis, joined: Joined, config: Config, definitions: Definitions) -> Analysis:
    """The analysis of a joined fleet, with the live use added. Raises InputError for a broken object in an export."""
    lives = {name: each.live for name, each in joined.clusters.items() if each.live}
    externals = Externals(joined.inputs)
    kept = _concerned(analysis, joined, externals)

    def is_kept(cluster: str, namespace: str) -> bool:
        return cluster not in kept or namespace in kept[cluster]

    budgets = [each for each in analysis.budgets if each.system.scope or is_kept(each.cluster, each.namespace)]
    others = [each for each in analysis.budgets if not (each.system.scope or is_kept(each.cluster, each.namespace))]
    use = LiveUse(analysis, config, definitions)
    # Where a tenant's own quotas are all that is in sight, their sum says nothing of the cluster.
    summed = {each.cluster for each in budgets if each.origin and not externals.holds(each.origin.path)}
    summed.update(each.cluster for each in others)
    capacities = {name: live.capacity for name, live in lives.items() if name in summed}
    for budget in (*budgets, *others):
        if budget.system is KUBERNETES and budget.cluster in lives:
            use.add_to(budget, lives[budget.cluster])
    for name, names in kept.items():
        cluster = joined.clusters[name].cluster
        cluster.namespaces = {each: objects for each, objects in cluster.namespaces.items() if each in names}
        cluster.gaps = list(_gaps_in(cluster, names, externals))
    analysis.unplaced.gaps = [gap for gap in analysis.unplaced.gaps if not externals.holds(gap.origin.path)]
    return analysis._replace(
        namespaces={address: each for address, each in analysis.namespaces.items() if is_kept(*address)},
        admitted={address: each for address, each in analysis.admitted.items() if is_kept(*address)},
        quotas={address: each for address, each in analysis.quotas.items() if is_kept(*address)},
        budgets=budgets,
        externals=externals._replace(capacities=capacities, other_budgets=others),
    )


def _concerned(analysis: Analysis, joined: Joined, externals: Externals) -> dict[str, set[str]]:
    """For each cluster that meets another: where this repository has an object or a quota, or shares one."""
    kept = {
        name: each.meeting.namespaces & each.own.namespaces.keys()
        for name, each in joined.clusters.items()
        if each.meeting.sides
    }
    for budget in analysis.budgets:
        if budget.cluster in kept and budget.origin and not budget.system.scope:
            is_own = not externals.holds(budget.origin.path)
            names = joined.clusters[budget.cluster].meeting.namespaces if is_own else kept[budget.cluster]
            if not names.isdisjoint(budget.namespaces):
                kept[budget.cluster].update(budget.namespaces)
    return kept


def _gaps_in(cluster: Cluster, names: set[str], externals: Externals) -> Iterator[Gap]:
    for gap in cluster.gaps:
        if gap.namespaces is None and externals.holds(gap.origin.path):
            yield gap._replace(quota_namespaces=gap.unread_quotas & names, holds_quota=bool(gap.unread_quotas & names))
        elif gap.namespaces is None or not (gap.namespaces or externals.holds(gap.origin.path)):
            yield gap
        elif gap.namespaces & names:
            yield gap.within(*gap.namespaces & names)
