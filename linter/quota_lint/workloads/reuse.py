"""Spares a cluster the work that an earlier one has done: alternatives differ by an overlay, and share all else."""

from collections.abc import Callable
from typing import NamedTuple

from quota_lint.model.finding import Fault
from quota_lint.model.objects import GroupKind, Object
from quota_lint.model.workload import Workload
from quota_lint.workloads.context import ClusterIndex, Context, Reference, ScalerTarget, per_cluster

WorkKey = tuple[object, ...]


class _Done(NamedTuple):
    """All that one piece of work added, and the cluster in which it did."""

    cluster: ClusterIndex
    workloads: tuple[Workload, ...]
    faults: tuple[Fault, ...]  # tuples, since an empty one takes no memory
    references: tuple[Reference, ...]
    scaled: tuple[ScalerTarget, ...]


class Reuse:
    """For one stage, which must finish each cluster before it starts the next."""

    def __init__(self) -> None:
        self._done: dict[WorkKey, _Done] = {}
        self._alike: dict[tuple[ClusterIndex, ClusterIndex], bool] = {}

    def run(self, key: WorkKey, context: Context, workloads: list[Workload], work: Callable[[], None]) -> None:
        """Does `work`, which adds to `workloads`, or adds what it added in a cluster with the same surroundings.

        `key` must hold all that the work depends on, but for what it finds with `ClusterIndex.named` or `one_named`.
        Work that leaves a gap is never reused, since a gap may speak of its cluster.
        """
        _, namespace, cluster = context
        if (done := self._done.get(key)) and self._is_alike(cluster, done.cluster):
            workloads += done.workloads
            namespace.faults += map(namespace.placed, done.faults)
            cluster.scaled += done.scaled
            for reference in done.references:
                cluster.refer(reference)
            return
        gaps, made, faults = len(namespace.gaps), len(workloads), len(namespace.faults)
        references, scaled = len(cluster.references), len(cluster.scaled)
        work()
        if len(namespace.gaps) == gaps:
            self._done[key] = _Done(
                cluster,
                tuple(workloads[made:]),
                tuple(namespace.faults[faults:]),
                tuple(cluster.references[references:]),
                tuple(cluster.scaled[scaled:]),
            )

    def _is_alike(self, cluster: ClusterIndex, earlier: ClusterIndex) -> bool:
        if (alike := self._alike.get((cluster, earlier))) is None:
            alike = self._alike[cluster, earlier] = cluster.nodes == earlier.nodes and all(
                _answers(cluster, *question) == _answers(earlier, *question) for question in earlier.questions
            )
        return alike


@per_cluster
def _answers(cluster: ClusterIndex, kind: GroupKind, name: str | None) -> list[tuple[str | None, Object]]:
    """All that a look-up of a kind, by one name or by any, can find in the cluster."""
    found = ((scope, cluster.graph.named(cluster.name, scope, kind)) for scope in (None, *cluster.namespaces))
    return [(scope, one) for scope, named in found for one in named.values() if name in (None, one.name)]
