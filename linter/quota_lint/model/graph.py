"""The record of the repository: what includes, deploys, refers to and constrains what."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from quota_lint.model.objects import CLUSTER_SCOPED_KINDS, GroupKind, Object
from quota_lint.model.origin import Origin

if TYPE_CHECKING:
    import networkx


class Relation(StrEnum):
    INCLUDES = "includes"  # overlay or folder -> base, component, file or chart
    PATCHES = "is patched by"  # overlay -> patch file
    DEPLOYS = "deploys"  # cluster or deployer -> deployer, overlay, chart, folder or file
    DEFINES = "defines"  # file or chart -> object; worked out on demand, like the next
    SETS = "sets values of"  # patch or values file -> object
    READS = "reads"  # deployer -> values file, or other file that configures it
    REFERS_TO = "refers to"  # workload -> template or class; autoscaler -> workload
    CONSTRAINS = "constrains"  # quota or LimitRange -> workload


PATH_KINDS = ("overlay", "chart", "folder", "file")  # the kinds of the nodes that are paths
PARTS = (Relation.INCLUDES, Relation.PATCHES)  # from an overlay or folder to all that it is built from


class Node(NamedTuple):
    """A path (kind `overlay`, `chart`, `folder` or `file`), a `cluster`, or an object where it lands."""

    kind: str
    name: str
    cluster: str = ""
    namespace: str = ""


def object_node(one: Object, cluster: str, namespace: str) -> Node:
    return Node(one.kind, one.name, cluster, "" if one.group_kind in CLUSTER_SCOPED_KINDS else namespace)


class Delivery(NamedTuple):
    """What one deployer sends. Edges cannot say this, as many deployers may share one path."""

    deployer: Node
    cluster: str
    namespaces: dict[str, list[Object]]
    cluster_scoped: list[Object]


Neighbours = dict[Node, Origin | None]  # each with the line that makes it one
_Adjacency = dict[Relation, dict[Node, Neighbours]]


class Graph:
    """Look-ups are answered here. For anything more there is `network`, since networkx is slow to import."""

    def __init__(self) -> None:
        self.deliveries: list[Delivery] = []
        self._targets: _Adjacency = {relation: {} for relation in Relation}
        self._sources: _Adjacency = {relation: {} for relation in Relation}
        self._objects: dict[tuple[str, str | None], list[Object]] = {}
        self._named: dict[tuple[str, str | None], dict[GroupKind, dict[str, Object]]] = {}

    def add(self, source: Node, relation: Relation, target: Node, origin: Origin | None = None) -> None:
        self._targets[relation].setdefault(source, {})[target] = origin
        self._sources[relation].setdefault(target, {})[source] = origin

    def add_objects(self, cluster: str, namespace: str | None, objects: list[Object]) -> None:
        """Records what lands in one namespace. None stands for the cluster's scope."""
        self._objects[cluster, namespace] = objects

    def named(self, cluster: str, namespace: str | None, kind: GroupKind) -> Mapping[str, Object]:
        """The objects of one kind in one namespace, by name: all that a reference there can mean."""
        if (by_kind := self._named.get((cluster, namespace))) is None:
            by_kind = self._named[cluster, namespace] = {}
            for one in self._objects.get((cluster, namespace), ()):
                by_kind.setdefault(one.group_kind, {})[one.name] = one
        return by_kind.get(kind, {})

    def targets(self, source: Node, *relations: Relation) -> Neighbours:
        return _neighbours(self._targets, source, relations)

    def sources(self, target: Node, *relations: Relation) -> Neighbours:
        return _neighbours(self._sources, target, relations)

    def beneath(self, nodes: Iterable[Node], *relations: Relation) -> dict[Node, None]:
        """These nodes, and all that they lead to."""
        return _closure(self._targets, nodes, relations)

    def above(self, nodes: Iterable[Node], *relations: Relation) -> dict[Node, None]:
        """These nodes, and all that lead to them."""
        return _closure(self._sources, nodes, relations)

    def edges(self, relation: Relation) -> Mapping[Node, Neighbours]:
        """All the edges of one relation, by source."""
        return self._targets[relation]

    def network(self, *relations: Relation) -> networkx.DiGraph[Node]:
        """The edges of these relations, for networkx."""
        import networkx

        edges = (self._targets[relation].items() for relation in relations)
        return networkx.DiGraph((source, target) for each in edges for source, targets in each for target in targets)


def _neighbours(adjacency: _Adjacency, node: Node, relations: Iterable[Relation]) -> Neighbours:
    found: Neighbours = {}
    for relation in relations:
        found.update(adjacency[relation].get(node, ()))
    return found


def _closure(adjacency: _Adjacency, nodes: Iterable[Node], relations: Iterable[Relation]) -> dict[Node, None]:
    found, edges = dict.fromkeys(nodes), [adjacency[relation] for relation in relations]
    pending = list(found)
    for node in pending:
        for neighbours in edges:
            for other in neighbours.get(node, ()):
                if other not in found:
                    found[other] = None
                    pending.append(other)
    return found
