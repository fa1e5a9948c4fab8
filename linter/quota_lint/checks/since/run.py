"""One of the two versions that are compared."""

from collections.abc import Iterable
from functools import cached_property

from quota_lint.checks.engine import Outcome
from quota_lint.checks.merging import Judged
from quota_lint.config.project import Project
from quota_lint.model.analysis import Address, Analysis
from quota_lint.model.graph import PARTS, Node
from quota_lint.model.objects import GroupKind, Object


class Run:
    def __init__(self, project: Project, analysis: Analysis, outcome: Outcome) -> None:
        self.project = project
        self.analysis = analysis
        self.outcome = outcome

    @cached_property
    def faults(self) -> list[Judged]:
        findings = self.outcome.findings
        return [Judged.of(fault, each.severity, fault.origin.place) for each in findings for fault in each.faults]

    def shares(self, chosen: Iterable[Judged]) -> list[float]:
        """For each finding, the share of its faults that are among the chosen."""
        ids = {id(each.fault) for each in chosen}
        return [sum(id(fault) in ids for fault in each.faults) / len(each.faults) for each in self.outcome.findings]

    def named(self, address: Address, kind: GroupKind) -> dict[str, Object]:
        namespace = self.analysis.namespaces.get(address)
        return {one.name: one for one in namespace.of_kind(kind)} if namespace else {}

    @cached_property
    def object_sources(self) -> dict[tuple[str, Object], Node]:
        """By cluster and object, the overlay, chart, folder or file that deploys it."""
        clusters = self.analysis.fleet.clusters
        return {(cluster.name, one): node for cluster in clusters for one, node in cluster.object_sources().items()}

    @cached_property
    def objects(self) -> set[tuple[str, str, str]]:
        """The cluster, namespace and title of each object."""
        return {(cluster, one.namespace, str(one)) for cluster, one in self.object_sources}

    @cached_property
    def deployed_paths(self) -> set[str]:
        tops = {node for cluster in self.analysis.fleet.clusters for node, _ in cluster.objects_by_source}
        return {node.name for node in self.analysis.graph.beneath(tops, *PARTS)} | {
            one.origin.path for _, one in self.object_sources
        }

    @cached_property
    def gaps(self) -> dict[Address, set[str]]:
        """The causes for which each quota namespace was checked only partly."""
        return {(row.cluster, row.namespace): set(row.gaps) for row in self.outcome.coverage}
