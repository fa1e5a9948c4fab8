"""What meets in each namespace, and how each part got there."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from quota_lint.model.analysis import Address, Analysis
from quota_lint.model.budget import Budget
from quota_lint.model.graph import Node, Relation, object_node
from quota_lint.model.objects import LIMIT_RANGE, QUOTA_KINDS, Object
from quota_lint.report.graph.routes import Link, Routes, placed


class Meeting(NamedTuple):
    cluster: str
    namespace: str
    links: list[Link]  # a node's way down from the cluster comes before any other link to it
    objects: dict[Node, Object]
    inferred: str  # why its parts are taken to meet, where no deployer says so


class Meetings:
    """Finds what meets in each namespace. `everything` adds the objects that nothing counts or refers to."""

    def __init__(self, analysis: Analysis, everything: bool = False) -> None:
        self._analysis = analysis
        self._everything = everything
        self._graph = analysis.graph
        self._routes = Routes(analysis.graph)
        # A quota that only the config states has no object to tell its kind, so it is found by the rest of its name.
        self._constraining = {
            node._replace(kind=""): node for node in self._graph.edges(Relation.CONSTRAINS) if node.cluster
        }
        self._clusters = {cluster.name: cluster for cluster in analysis.fleet.clusters}
        self._object_sources = {name: cluster.object_sources() for name, cluster in self._clusters.items()}
        self._objects = {
            node: one
            for name, cluster in self._clusters.items()
            for node, one in placed(name, cluster.namespaces, cluster.cluster_scoped)
        }
        self._borrowed = {
            (kind, name): found[0] for ((_, kind), name), found in analysis.fleet.library.items() if found
        }

    def addresses(self) -> list[Address]:
        return sorted({*self._analysis.namespaces, *self._analysis.quotas})

    def at(self, address: Address) -> Meeting:
        cluster, namespace = address
        quotas = {self._quota(budget): budget.origin for budget in self._analysis.quotas.get(address, ())}
        members = dict.fromkeys((*self._residents(address), *self._counted(address)))
        ties = list(self._ties(members))
        nodes = dict.fromkeys((*quotas, *members, *(end for link in ties for end in (link.source, link.target))))
        objects = {node: one for node in nodes if (one := self._objects.get(node) or self._borrowed.get(node[:2]))}
        ways = [link for node, one in objects.items() for link in self._way(node, one)]
        stated = {node: origin.path for node, origin in quotas.items() if origin and node not in objects}
        ways += [Link(Node("file", path), Relation.DEFINES, node) for node, path in stated.items()]
        inferred = self._clusters[cluster].inferred.get(namespace, "") if cluster in self._clusters else ""
        return Meeting(cluster, namespace, list(dict.fromkeys(ways + ties)), objects, inferred)

    def undeployed(self) -> Meeting:
        """The quotas and LimitRanges that meet nothing, because they land nowhere."""
        objects = {
            Node(one.kind, f"{one.name} ({one.origin.place})", "", one.namespace): one
            for one in self._analysis.fleet.undeployed
        }
        links = [Link(Node("file", one.origin.path), Relation.DEFINES, node) for node, one in objects.items()]
        return Meeting("", "", links, objects, "")

    def _residents(self, address: Address) -> Iterator[Node]:
        if namespace := self._analysis.namespaces.get(address):
            guardrails = [one for one in namespace.objects if one.group_kind in (*QUOTA_KINDS, LIMIT_RANGE)]
            others = namespace.objects if self._everything else [each.owner for each in namespace.workloads]
            yield from (namespace.node(one.kind, one.name) for one in (*guardrails, *others))
            if not self._everything:
                nodes = (namespace.node(one.kind, one.name) for one in namespace.objects)
                yield from (node for node in nodes if self._incoming(node, Relation.CONSTRAINS))

    def _counted(self, address: Address) -> Iterator[Node]:
        """What is counted by a quota that covers something other than namespaces, wherever that is."""
        for budget in self._analysis.quotas.get(address, ()):
            if budget.system.scope:
                yield from self._outgoing(self._quota(budget), Relation.CONSTRAINS)

    def _ties(self, members: Collection[Node]) -> Iterator[Link]:
        """What constrains, scales or is referred to by each member, and what that refers to in turn."""
        pending, seen = list(members), set(members)
        for node in members:
            for relation in (Relation.CONSTRAINS, Relation.REFERS_TO):
                near = (each for each in self._incoming(node, relation) if _may_show(each, relation, node))
                yield from (Link(source, relation, node) for source in near)
        for node in pending:
            for target in self._outgoing(node, Relation.REFERS_TO):
                yield Link(node, Relation.REFERS_TO, target)
                if target not in seen:
                    seen.add(target)
                    pending.append(target)

    def _incoming(self, node: Node, relation: Relation) -> list[Node]:
        return [other for other in self._graph.sources(node, relation) if other != node]

    def _outgoing(self, node: Node, relation: Relation) -> list[Node]:
        return [other for other in self._graph.targets(node, relation) if other != node]

    def _quota(self, budget: Budget) -> Node:
        if budget.owner:
            return object_node(budget.owner, budget.cluster, budget.namespace)
        node = Node("", budget.name or "", budget.cluster, budget.namespace)
        return self._constraining.get(node, node._replace(kind="quota"))

    def _way(self, node: Node, one: Object) -> list[Link]:
        if deployed_path := self._object_sources.get(node.cluster, {}).get(one):
            return self._routes.to(node, one, deployed_path)
        return [Link(Node("file", one.origin.path), Relation.DEFINES, node)]  # borrowed from elsewhere


def _may_show(source: Node, relation: Relation, member: Node) -> bool:
    """Whether an edge is drawn. What refers to a member from another namespace belongs to its own meeting."""
    return relation is Relation.CONSTRAINS or source.namespace == member.namespace
