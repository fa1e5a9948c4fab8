"""What a check is given."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from quota_lint.checks.overrides import Overrides
from quota_lint.checks.reach import Reach
from quota_lint.checks.sources import DeployedPaths
from quota_lint.config.policies import Policy
from quota_lint.config.settings import Config
from quota_lint.model.analysis import Analysis
from quota_lint.model.budget import Budget
from quota_lint.model.finding import Fault
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import Object
from quota_lint.model.workload import Workload


class Evidence:
    def __init__(self, analysis: Analysis, config: Config) -> None:
        self.analysis = analysis
        self.config = config
        self.reach = Reach(analysis)

    @property
    def namespaces(self) -> Iterator[Namespace]:
        yield from self.analysis.namespaces.values()
        yield self.analysis.unplaced

    @cached_property
    def sources(self) -> DeployedPaths:
        return DeployedPaths(self.analysis)

    @cached_property
    def overrides(self) -> Overrides:
        return Overrides(self.config, self.sources)

    @cached_property
    def names(self) -> dict[str, dict[str, None]]:
        """The names of all clusters, under `cluster`, and of all namespaces, under `namespace`."""
        return {
            "cluster": {cluster.name: None for cluster in self.analysis.fleet.clusters},
            "namespace": {name: None for _, name in self.analysis.namespaces if name},
        }

    @cached_property
    def verdicts(self) -> dict[str, list[Fault]]:
        by_rule: dict[str, list[Fault]] = {}
        for namespace in self.namespaces:
            for fault in namespace.faults:
                if not fault.needs_quota or (
                    fault.address in self.analysis.quotas and self.reach.concerns(fault.address, fault.owner)
                ):
                    by_rule.setdefault(fault.rule, []).append(fault)
        return by_rule

    @cached_property
    def admitted(self) -> dict[tuple[str, str, Object | None], list[Workload]]:
        """The workloads as the server creates them, by cluster, namespace and owner."""
        by_owner: dict[tuple[str, str, Object | None], list[Workload]] = {}
        for address, workloads in self.analysis.admitted.items():
            for workload in workloads:
                by_owner.setdefault((*address, workload.owner), []).append(workload)
        return by_owner

    @cached_property
    def charged(self) -> dict[tuple[str, Object | None], list[Budget]]:
        """By cluster and owner, the quotas that count it."""
        by_owner: dict[tuple[str, Object | None], list[Budget]] = {}
        for budget in self.analysis.budgets:
            for owner in {each.owner for each in budget.consumers} if budget.name is not None else ():
                by_owner.setdefault((budget.cluster, owner), []).append(budget)
        return by_owner


Check = Callable[[Evidence, Policy], Iterable[Fault]]


def verdicts(evidence: Evidence, policy: Policy) -> Iterable[Fault]:
    """The faults that were met while replaying what the API server and the controllers do."""
    return evidence.verdicts.get(policy.id, ())
