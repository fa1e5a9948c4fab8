"""Describes clusters for matching: which namespaces each has, and where it has quotas."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy

from quota_lint.deploy.discovery.conventions import Words
from quota_lint.deploy.kinds import Kinds
from quota_lint.deploy.quota_sources.sources import may_generate
from quota_lint.external.exports import Export
from quota_lint.external.live import LiveCluster
from quota_lint.external.matching import OWN, Side
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import UNNAMED, Cluster
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Node
from quota_lint.model.objects import NAMESPACE, QUOTA_KINDS, RESOURCE_QUOTA, Object
from quota_lint.source.tree import is_within

_EXPORTS = ""  # the source of every export, since no two of them are one cluster


def checkout_side(cluster: Cluster, source: str, environment: Words, stated: str, kinds: Kinds) -> Side:
    declared = (one.name for one in cluster.cluster_scoped if one.group_kind == NAMESPACE)
    unread = (name for gap in cluster.gaps for name in sorted(gap.namespaces or gap.unread_quotas))
    side = Side(cluster, source, environment, (*cluster.namespaces, *declared, *unread), stated)
    side.quota_namespaces.update(name for gap in cluster.gaps for name in gap.unread_quotas)
    side.spans = any(one.group_kind in QUOTA_KINDS for one in cluster.cluster_scoped)
    side.is_cluster_wide = (
        side.spans
        or any(may_generate(one, kinds.definitions) for one in cluster.cluster_scoped)
        or any(gap.holds_quota and gap.namespaces is None for gap in cluster.gaps)
    )
    for name, objects in cluster.namespaces.items():
        if any(one.group_kind in QUOTA_KINDS for one in objects):
            side.quota_namespaces.add(name)
    return side


def own_side(cluster: Cluster, environment: Words, checkouts: Sequence[str], kinds: Kinds) -> Side:
    """Describes a cluster of this repository. `checkouts` are the paths that its deployers may have followed."""
    side = checkout_side(cluster, OWN, environment, "", kinds)
    for name, objects in cluster.namespaces.items() if checkouts else ():
        paths = {one.origin.path for one in objects if kinds.is_workload(one.group_kind)}
        side.deploys.update((top, name) for top in checkouts if any(is_within(path, top) for path in paths))
    return side


def manifests_side(export: Export, default: str, stated: str, kinds: Kinds) -> Side:
    """Describes a file of manifests that no server printed. It is applied as it stands."""
    cluster = Cluster(stated or export.path)
    for one in export.items:
        is_shared = kinds.is_cluster_scoped(one.group_kind)
        (cluster.cluster_scoped if is_shared else cluster.namespaces.setdefault(one.namespace or default, [])).append(
            one
        )
    cluster.objects_by_source.append((Node("file", export.path), list(export.items)))
    return checkout_side(cluster, export.path, frozenset(), stated, kinds)


def live_side(live: LiveCluster, environment: Words) -> Side:
    side = Side(live, _EXPORTS, environment, live.namespaces, live.stated)
    side.is_cluster_wide = True  # its classes and nodes serve the namespaces that it does not have yet
    side.quota_namespaces.update(
        name for name, items in live.namespaces.items() if any(kind == RESOURCE_QUOTA for kind, _ in items)
    )
    return side


def without_objects(cluster: Cluster, is_taken: Callable[[Node, Object], bool]) -> Cluster | None:
    """A cluster less the objects that `is_taken` picks. None if nothing is left."""
    taken = {one for node, objects in cluster.objects_by_source for one in objects if is_taken(node, one)}
    if not taken:
        return cluster
    rest = copy(cluster)
    rest.cluster_scoped = [one for one in cluster.cluster_scoped if one not in taken]
    rest.objects_by_source = [
        (node, [one for one in objects if one not in taken]) for node, objects in cluster.objects_by_source
    ]
    left = ((name, [one for one in objects if one not in taken]) for name, objects in cluster.namespaces.items())
    rest.namespaces = {name: objects for name, objects in left if objects}
    return rest if rest.namespaces or rest.cluster_scoped else None


def likely_namespace(own: Sequence[Side], external: Sequence[Side], kinds: Kinds) -> str:
    """The namespace for workloads that name none: where they run live, or else that of the only quota."""
    workloads = [one for found in _without_namespace(own, external, kinds) for one in found]
    lives = [side.content for side in external if isinstance(side.content, LiveCluster)]
    wanted = {(one.group_kind, one.name) for one in workloads}
    twins = {name for live in lives for name, items in live.namespaces.items() if not wanted.isdisjoint(items)}
    guarded = {name for side in external for name in side.quota_namespaces}
    names_one = any(_workloads(side, name, kinds) for side in own for name in side.namespaces if name)
    found = twins or (guarded if workloads and not names_one else set())
    return found.pop() if len(found) == 1 else UNNAMED


def homeless_gaps(own: Sequence[Side], external: Sequence[Side], kinds: Kinds) -> Iterator[Gap]:
    for one in (one for found in _without_namespace(own, external, kinds) for one in found[:1]):
        message = f"{one} names no namespace, so no quota from --with applies to it"
        fix = "give --namespace, or `namespace` in .quota-lint.yaml"
        yield Gap(Cause.NO_NAMESPACE, message, one.origin, fix, notable=True).within()


def _without_namespace(own: Sequence[Side], external: Sequence[Side], kinds: Kinds) -> list[list[Object]]:
    """For each cluster, the workloads that name no namespace, where all the quotas that they could meet do."""
    guarded = {name for side in external for name in side.quota_namespaces}
    if not guarded or UNNAMED in guarded:
        return []
    return [_workloads(side, UNNAMED, kinds) for side in own if not (side.has_quotas or side.deployed_by)]


def _workloads(own: Side, namespace: str, kinds: Kinds) -> list[Object]:
    assert isinstance(own.content, Cluster)
    objects = own.content.namespaces.get(namespace, ())
    return [one for one in objects if kinds.is_workload(one.group_kind) and one.group_kind not in kinds.deployers]
