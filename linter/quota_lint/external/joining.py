"""Makes one Cluster of a cluster of this repository and the external ones that it meets."""

from collections.abc import Iterable
from contextlib import suppress

from quota_lint.deploy.assembly.clusters import add_generated
from quota_lint.deploy.kinds import Kinds
from quota_lint.deploy.quota_sources.generation import GeneratedObject
from quota_lint.external.live import LiveCluster
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import Cluster
from quota_lint.model.errors import InputError
from quota_lint.model.graph import Node
from quota_lint.model.objects import DAEMON_SET, NAMESPACE, QUOTA_KINDS, Object

# These say that something was looked for in one repository and not found, which the other may put right.
_SETTLED_BY_JOINING = (Cause.QUOTA_SELECTS_NOTHING, Cause.UNEVALUATED_QUOTA)


def join(name: str, own: Cluster, checkouts: list[Cluster], live: LiveCluster | None, kinds: Kinds) -> Cluster:
    """One cluster made of these. Of two objects with one name, ours wins over a checkout's, and either over live."""
    cluster, sides = Cluster(name), [*checkouts, own]
    cluster.inferred = own.inferred
    cluster.nodes = next((side.nodes for side in reversed(sides) if side.nodes is not None), None)
    cluster.objects_by_source = [each for side in sides for each in side.objects_by_source]
    cluster.gaps = [gap for side in sides for gap in side.gaps if gap.cause not in _SETTLED_BY_JOINING]
    supplied = live.cluster_scoped() if live else []
    cluster.cluster_scoped = _applied_in_turn([*supplied, *(one for side in sides for one in side.cluster_scoped)])
    for side in sides:
        for namespace, objects in side.namespaces.items():
            written = (one for one in objects if not isinstance(one, GeneratedObject))
            cluster.namespaces.setdefault(namespace, []).extend(written)
    cluster.namespaces = {namespace: _applied_in_turn(objects) for namespace, objects in cluster.namespaces.items()}
    add_generated(cluster, kinds)  # again, as a policy may be on one side and its namespaces on the other
    if live:
        _add_live(cluster, live, supplied)
    guarded = {
        name for name, objects in cluster.namespaces.items() if any(one.group_kind in QUOTA_KINDS for one in objects)
    }
    cluster.gaps = [
        gap
        for gap in dict.fromkeys(cluster.gaps)
        if gap.cause is not Cause.QUOTA_OUTSIDE_PATH or not gap.unread_quotas <= guarded
    ]
    return cluster


def _add_live(cluster: Cluster, live: LiveCluster, supplied: list[Object]) -> None:
    applied: dict[Object, Object] = {}  # each that the cluster completes, with what git says
    for namespace, objects in cluster.namespaces.items():
        cluster.namespaces[namespace] = [live.as_applied(namespace, one) for one in objects]
        applied |= {new: old for old, new in zip(objects, cluster.namespaces[namespace], strict=True) if new is not old}
    object_sources = cluster.object_sources() if applied else {}
    cluster.objects_by_source += [(object_sources[old], [new]) for new, old in applied.items() if old in object_sources]
    additions = list(live.additions(cluster))
    for namespace, one in additions:
        cluster.namespaces.setdefault(namespace, []).append(one)
    cluster.objects_by_source += [
        (Node("file", one.origin.path), [one]) for one in (*supplied, *(one for _, one in additions))
    ]
    cluster.gaps += live.gaps()
    # The cluster's number of nodes wins over a DaemonSet's own, so it is left unset where one runs on only some.
    counts = {one.body["status"]["desiredNumberScheduled"] for one in applied if one.group_kind == DAEMON_SET}
    if cluster.nodes is None and live.nodes and counts <= {live.node_count}:
        cluster.nodes = live.node_count


def _applied_in_turn(objects: Iterable[Object]) -> list[Object]:
    found: dict[object, Object] = {}
    for index, one in enumerate(objects):
        key = one.group_kind, one.name or index
        found[key] = _with_marks_of(found[key], one) if key in found and one.group_kind == NAMESPACE else one
    return list(found.values())


def _with_marks_of(earlier: Object, later: Object) -> Object:
    """A Namespace with the labels and annotations of an earlier one too, since applying it leaves those."""
    with suppress(InputError):
        body = later.body.fork()
        body["metadata"] = metadata = body.map("metadata").fork()
        for field in ("labels", "annotations"):
            marks, others = metadata.map(field).fork(), earlier.body.map("metadata", field)
            for key in others.keys() - marks.keys():
                metadata[field] = marks.put(key, others[key], others.origin(key))
        return Object.of(body)
    return later
