"""Makes a Cluster of each candidate."""

import fnmatch
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress

from quota_lint.deploy.bundles import Candidate
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.discovery.conventions import as_glob
from quota_lint.deploy.kinds import Kinds
from quota_lint.deploy.quota_sources.sources import generate
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import Cluster
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Node, Relation
from quota_lint.model.objects import NAMESPACE, SERVICE, Object

_TWICE_FIX = "if they go to different clusters, state those under `clusters` in .quota-lint.yaml"


def assemble_clusters(candidates: list[Candidate], context: DeployContext) -> list[Cluster]:
    """The clusters, in order of name. Each is recorded in the graph, with the paths that fill it."""
    clusters = [_cluster(candidate, context.kinds) for candidate in sorted(candidates, key=lambda each: each.name)]
    for cluster in clusters:
        if settings := context.settings(cluster.name):
            cluster.nodes, cluster.is_by_hand = settings.nodes, False
        for node in dict.fromkeys(node for node, objects in cluster.objects_by_source if objects):
            context.graph.add(Node("cluster", cluster.name), Relation.DEPLOYS, node)
    return clusters


def _cluster(candidate: Candidate, kinds: Kinds) -> Cluster:
    cluster, bundles = Cluster(candidate.name), list(dict.fromkeys(candidate.bundles))
    parts: dict[str, list[tuple[Node, list[Object]]]] = {}
    for bundle in bundles:
        for namespace, objects in bundle.namespaces.items():
            if objects:
                parts.setdefault(namespace, []).append((bundle.node, objects))
                cluster.objects_by_source.append((bundle.node, objects))
        cluster.objects_by_source.append((bundle.node, bundle.cluster_scoped))
        cluster.gaps += bundle.gaps
    cluster.inferred, cluster.is_by_hand = dict(candidate.inferred), not candidate.deployed
    cluster.cluster_scoped = _latest(one for bundle in bundles for one in bundle.cluster_scoped)
    for namespace, brought in parts.items():
        cluster.namespaces[namespace] = _latest(one for _, objects in brought for one in objects)
        if len(cluster.namespaces[namespace]) < sum(len(objects) for _, objects in brought):
            cluster.gaps += [gap.within(namespace) for gap in _defined_twice(brought, kinds)]
    add_generated(cluster, kinds)
    cluster.gaps = [_matched(gap, cluster.namespaces) for gap in dict.fromkeys(cluster.gaps)]
    return cluster


def add_generated(cluster: Cluster, kinds: Kinds) -> None:
    """Adds the quotas, LimitRanges and Namespaces that the cluster's controllers make."""
    unread = (name for gap in cluster.gaps for name in sorted(gap.namespaces or ()) if as_glob(name) == name)
    objects, gaps = generate(dict.fromkeys(unread, ()) | cluster.namespaces, cluster.cluster_scoped, kinds.definitions)
    cluster.gaps += gaps
    if declared := [one for one in objects if one.group_kind == NAMESPACE]:
        cluster.cluster_scoped = _latest([*cluster.cluster_scoped, *declared])
    for one in objects:
        if one.group_kind != NAMESPACE:
            cluster.namespaces.setdefault(one.namespace, []).append(one)


def _matched(gap: Gap, namespaces: Iterable[str]) -> Gap:
    """A gap with its placeholders resolved: one in `{{team}}-prod` may be in any namespace that ends so."""
    patterns = [pattern for name in gap.namespaces or () if (pattern := as_glob(name)) != name]
    if not patterns or not gap.namespaces:
        return gap
    return gap.within(*gap.namespaces, *(name for pattern in patterns for name in fnmatch.filter(namespaces, pattern)))


def _latest(objects: Iterable[Object]) -> list[Object]:
    """The objects that remain when these are applied in turn. Each with only a `generateName` is a new one."""
    return list({(one.group_kind, one.name or index): one for index, one in enumerate(objects)}.values())


def _defined_twice(brought: list[tuple[Node, list[Object]]], kinds: Kinds) -> Iterator[Gap]:
    """A gap for each path that replaces another's object with one that a quota may see differently."""
    seen: dict[Hashable, tuple[Node, Object]] = {}
    for node, objects in brought:
        for one in objects:
            before, earlier = seen.setdefault((one.group_kind, one.name), (node, one))
            old, new = (earlier.origin.path, one.origin.path) if before == node else (before.name, node.name)
            if old != new and earlier is not one and one.name and _matters(earlier, one, kinds):
                message = f"{old} and {new} both deploy {one}, and only the latter is checked"
                yield Gap(Cause.DEPLOYED_TWICE, message, one.origin, _TWICE_FIX, hides_defaults=False)


def _matters(earlier: Object, later: Object, kinds: Kinds) -> bool:
    kind = later.group_kind
    with suppress(InputError):  # the stage that reads it reports that
        if kind == SERVICE:  # only these types are charged for more than being a Service
            is_sized = any(one.spec.get("type") in ("NodePort", "LoadBalancer") for one in (earlier, later))
        else:
            is_sized = kinds.is_sized(kind) and kind not in kinds.entries
        return is_sized and earlier.spec != later.spec
    return False
