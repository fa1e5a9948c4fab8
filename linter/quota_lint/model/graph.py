"""The record of the repository: what includes, deploys, refers to and constrains what."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from quota_lint.model.objects import CLUSTER_SCOPED_KINDS, Object
from quota_lint.model.origin import Origin

if TYPE_CHECKING:
    import networkx


class Relation(StrEnum):
    INCLUDES = "includes"  # overlay -> base, component, file or chart
    PATCHES = "is patched by"  # overlay -> patch file
    DEPLOYS = "deploys"  # cluster or deployer -> deployer, overlay, chart, folder or file
    DEFINES = "defines"  # file or chart -> object; worked out on demand, like the next
    SETS = "sets values of"  # patch or values file -> object
    REFERS_TO = "refers to"  # workload -> template or class; autoscaler -> workload
    CONSTRAINS = "constrains"  # quota or LimitRange -> workload


class Node(NamedTuple):
    """A path (kind `overlay`, `chart`, `folder` or `file`), a `cluster`, or an object where it lands."""

    kind: str
    name: str
    cluster: str = ""
    namespace: str = ""


def object_node(one: Object, cluster: str, namespace: str) -> Node:
    return Node(one.kind, one.name, cluster, "" if one.group_kind in CLUSTER_SCOPED_KINDS else namespace)


class Edge(NamedTuple):
    source: Node
    relation: Relation
    target: Node
    origin: Origin | None  # the line that says so; for an edge from an object, a line of that object


class Delivery(NamedTuple):
    """What one deployer sends. Edges cannot say this, as many deployers may share one path."""

    deployer: Node
    cluster: str
    namespaces: dict[str, list[Object]]
    shared: list[Object]


class Graph:
    """Edges are cheap to add. networkx takes longer to import than most runs take, so it waits for the first query."""

    def __init__(self) -> None:
        self.deliveries: list[Delivery] = []
        self._pending: list[tuple[Node, Relation, Node, Origin | None]] = []
        self._network: networkx.DiGraph[Node] | None = None

    def add(self, source: Node, relation: Relation, target: Node, origin: Origin | None = None) -> None:
        self._pending.append((source, relation, target, origin))

    @property
    def network(self) -> networkx.DiGraph[Node]:
        """Each edge carries its Edge as the attribute `edge`."""
        if self._network is None:
            import networkx

            self._network = networkx.DiGraph()
        edges = map(Edge._make, self._pending)
        self._network.add_edges_from((edge.source, edge.target, {"edge": edge}) for edge in edges)
        self._pending.clear()
        return self._network
