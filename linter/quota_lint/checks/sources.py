"""The paths that a fault belongs to, for `overrides` and `ignore`: its own file, and the overlays that deploy it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from quota_lint.model.analysis import Analysis
from quota_lint.model.budget import Budget
from quota_lint.model.errors import InputError
from quota_lint.model.finding import Fault
from quota_lint.model.graph import PARTS, Node, Relation, object_node
from quota_lint.model.objects import Object
from quota_lint.model.origin import Place
from quota_lint.source.tree import join, lineage


class DeployedPaths:
    def __init__(self, analysis: Analysis) -> None:
        self._fleet = analysis.fleet
        self._graph = analysis.graph
        self._dominators: dict[Node, dict[Node, Node]] = {}
        self._demand: dict[Budget, dict[str, set[Node]]] = {}  # by the workloads' file, and under "" for all

    def of(self, fault: Fault, place: Place) -> list[str]:
        """The paths of a fault. An overlay is given as `folder/*`, so only a pattern for its whole folder matches."""
        nodes = list(self._behind(fault.cluster, fault.owner, place.path))
        nodes += self._behind_demand(fault.budget, place.path) if fault.budget else ()
        return [place.path, *(node.name if node.kind == "file" else join(node.name, "*") for node in nodes)]

    def _behind_demand(self, budget: Budget, path: str) -> set[Node]:
        """For a quota kept apart from its workloads: the overlays that deploy all those in `path`, else all of them."""
        if budget not in self._demand:
            shared = self._demand[budget] = {}
            for owner in {consumer.owner for consumer in budget.consumers} - {budget.owner}:
                if owner:
                    nodes = set(self._behind(budget.cluster, owner, owner.origin.path))
                    shared |= {key: shared.get(key, nodes) & nodes for key in ("", owner.origin.path)}
        return self._demand[budget].get(path, self._demand[budget].get("", set()))

    def _behind(self, cluster: str, owner: Object | None, path: str) -> Iterator[Node]:
        top = self._object_sources.get((cluster, owner))
        if not (top and owner):
            yield from self._between(Node("cluster", cluster), path)
            return
        yield top
        yield from self._between(top, path)
        # Of two overlays on one base, the one that gave the object its name or namespace deploys it.
        for naming in _naming_files(owner):
            overlays = list(self._between(top, naming))
            if overlays and any(self._between(overlays[0], path)):
                yield from overlays
        # A chart's release stands in for an overlay. Other deployers do not, or flux-system/ would cover everything.
        if top.kind == "chart" and (release := self._releases.get((cluster, owner))):
            home, written = release
            yield Node("file", written.origin.path)
            if self._object_sources[home, written].kind != "chart":
                yield from self._behind(home, written, written.origin.path)

    def _between(self, top: Node, path: str) -> Iterator[Node]:
        """The overlays and charts that every route from `top` to a file passes through, the nearest first."""
        if top not in self._dominators:
            import networkx

            relations = (Relation.DEPLOYS, *PARTS)
            routes: networkx.DiGraph[Node] = networkx.DiGraph()
            for each in self._graph.beneath([top], *relations):
                networkx.add_star(routes, [each, *self._graph.targets(each, *relations)])
            self._dominators[top] = networkx.immediate_dominators(routes, top) | {top: top}
        above = self._dominators[top]
        holders = (Node(kind, each) for each in lineage(path) for kind in ("file", "overlay", "chart"))
        node = next((each for each in holders if each in above), None)
        while node:
            if node.kind in ("overlay", "chart", "folder"):
                yield node
            node = above[node] if node != top else None

    @cached_property
    def _object_sources(self) -> dict[tuple[str, Object | None], Node]:
        return self._fleet.object_sources()

    @cached_property
    def _releases(self) -> dict[tuple[str, Object], tuple[str, Object]]:
        """By cluster and object, the cluster and object of its deployer."""
        landed = {
            object_node(one, cluster.name, namespace): (cluster.name, one)
            for cluster in self._fleet.clusters
            for namespace, objects in cluster.namespaces.items()
            for one in objects
        }
        return {
            (delivery.cluster, one): landed[delivery.deployer]
            for delivery in self._graph.deliveries
            if delivery.deployer in landed
            for objects in delivery.namespaces.values()
            for one in objects
        }


def _naming_files(owner: Object) -> set[str]:
    with suppress(InputError):
        metadata = owner.body.map("metadata")
        return {metadata.origin(key).path for key in ("name", "namespace")} - {owner.origin.path}
    return set()
