"""The way from a cluster to one object: through deployers, overlays and files."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import networkx

from quota_lint.model.errors import InputError
from quota_lint.model.graph import PARTS, Graph, Node, Relation, object_node
from quota_lint.model.objects import Object
from quota_lint.model.values import Map
from quota_lint.source.tree import parent

Parents = dict[Node, Node]  # each node beneath a root -> the one above it


class Link(NamedTuple):
    source: Node
    relation: Relation
    target: Node


class Routes:
    """Finds the routes to objects. One base may serve a thousand namespaces, so each search runs down, once."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._paths = graph.network(*PARTS)
        self._holders: dict[Node, Node] = {}  # deployer -> the path or deployer that it comes from
        self._deployers: dict[Node, dict[str, Node]] = defaultdict(dict)  # object, less its cluster -> by cluster
        self._trees: dict[Node, Parents] = {}
        for source, targets in graph.edges(Relation.DEPLOYS).items():
            for target in targets:
                if target.cluster:
                    self._holders.setdefault(target, source)
        for delivery in graph.deliveries:
            for node, _ in placed("", delivery.namespaces, delivery.cluster_scoped):
                self._deployers[node][delivery.cluster] = delivery.deployer

    def to(self, node: Node, one: Object, deployed_path: Node) -> list[Link]:
        """From its cluster to `one`, which `deployed_path` brings and `node` stands for."""
        chain = self._chain(node, deployed_path)
        links = [Link(source, Relation.DEPLOYS, target) for source, target in pairwise(chain)]
        links += self._beneath(deployed_path, one, node)
        if deployed_path.kind not in ("chart", "remote") or not (deployer := chain[-2]).cluster:
            return links
        # Each release gets a node of its own for the chart, or there would be no telling whose objects are whose.
        own = {deployed_path: deployed_path._replace(namespace=repr(tuple(deployer)))}
        return [Link(own.get(source, source), relation, own.get(target, target)) for source, relation, target in links]

    def _chain(self, node: Node, deployed_path: Node) -> list[Node]:
        """The cluster, then deployers and the paths that they deploy, down to `deployed_path`."""
        chain, brought = [deployed_path], node
        while above := self._holders.get(brought) if chain[-1] == brought else self._deployer(brought, chain[-1]):
            if above in chain:  # Flux deploys its own entry folder
                del chain[chain.index(above) + 1 :]
                break
            chain.append(above)
            brought = above if above.cluster else brought
        return [Node("cluster", node.cluster), *reversed(chain)]

    def _deployer(self, node: Node, path: Node) -> Node | None:
        """The deployer of a path, if any. An inferred join may have moved the object out of the cluster it names."""
        by_cluster = self._deployers.get(node._replace(cluster=""), {})
        found = next(iter(by_cluster.values())) if len(by_cluster) == 1 else by_cluster.get(node.cluster)
        return found if found and path in self._graph.targets(found, Relation.DEPLOYS) else None

    def _beneath(self, deployed_path: Node, one: Object, node: Node) -> Iterator[Link]:
        """The links from a path to the file of `one` and its patches, by way of the overlays that changed it."""
        tree, home = self._tree(deployed_path), one.origin.path
        authors = sorted(_authors(one) - {home})
        overlays = {Node("overlay", parent(path)) for path in authors if Node("file", path) not in tree} & tree.keys()
        stops = [deployed_path]
        for overlay in sorted(overlays, key=lambda each: (len(_climb(tree, each)), each)):
            yield from self._from_last(stops, overlay)
            stops.append(overlay)
        source = _enclosing(home, tree) or deployed_path
        yield from self._from_last(stops, source)
        yield Link(source, Relation.DEFINES, node)
        for file in (Node("file", path) for path in authors):
            if file in tree:
                yield from self._from_last(stops, file)
                yield Link(file, Relation.SETS, node)

    def _from_last(self, stops: list[Node], target: Node) -> Iterator[Link]:
        """The way down from the last stop that leads to `target`."""
        tree = next((tree for tree in map(self._tree, reversed(stops)) if target in tree), {})
        for source, below in pairwise(reversed(_climb(tree, target))):
            is_patch = below in self._graph.edges(Relation.PATCHES).get(source, ())
            yield Link(source, Relation.PATCHES if is_patch else Relation.INCLUDES, below)

    def _tree(self, root: Node) -> Parents:
        if root not in self._trees:
            self._trees[root] = dict(networkx.bfs_predecessors(self._paths, root)) if root in self._paths else {}
        return self._trees[root]


def placed(cluster: str, namespaces: dict[str, list[Object]], shared: list[Object]) -> Iterator[tuple[Node, Object]]:
    for namespace, objects in (*namespaces.items(), ("", shared)):
        yield from ((object_node(one, cluster, namespace), one) for one in objects)


def _climb(tree: Parents, node: Node) -> list[Node]:
    way = [node]
    while way[-1] in tree:
        way.append(tree[way[-1]])
    return way


def _enclosing(path: str, tree: Parents) -> Node | None:
    """The file, or else the chart that it is a template of."""
    candidates = [Node("file", path)]
    while path not in (".", folder := parent(path)):
        candidates.append(Node("chart", path := folder))
    return next((node for node in candidates if node in tree), None)


def _authors(one: Object) -> set[str]:
    """The files that wrote any part of an object."""
    try:
        pending: list[object] = [one.body]
    except InputError:  # the checks report it
        return set()
    paths, seen = set(), set()
    while pending:
        value = pending.pop()
        if isinstance(value, list | Map) and id(value) not in seen:
            seen.add(id(value))
            pending += value.values() if isinstance(value, Map) else value
            if isinstance(value, Map):
                paths.add(value.document.path)
                paths.update(origin.path for origin in (value.edits or {}).values())
    return paths
