"""What every format of `size` is given. No rule has run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from quota_lint.checks.coverage import budget_gaps
from quota_lint.checks.evidence import Evidence
from quota_lint.config.project import Project
from quota_lint.model.analysis import Analysis
from quota_lint.model.budget import Budget
from quota_lint.model.prose import counted, listed
from quota_lint.model.workload import Counts
from quota_lint.quotas.proposals.amounts import Headroom
from quota_lint.report.summary import where


class Sizes(NamedTuple):
    project: Project
    analysis: Analysis
    budgets: list[Budget]  # those that were asked about
    gaps: dict[Budget, dict[str, str]]  # cause -> what was missed
    unread: str  # a sentence on all that was not read, which may hide whole budgets; empty if all was read
    headroom: Headroom
    colour: bool = False
    in_full: bool = False  # however many budgets there are
    only_oversized: bool = False
    assumption: str = ""  # a sentence on the counts that were given in place of the manifests'

    @classmethod
    def of(cls, project: Project, analysis: Analysis, headroom: Headroom) -> Sizes:
        evidence = Evidence(analysis, project.config)
        gaps = {(each.gap.cause, each.gap.origin) for each in evidence.reach.placed if each.gap.hides_objects}
        causes = sorted(Counter(cause for cause, _ in gaps).items())
        unread = listed(f"{cause} ({number:,})" for cause, number in causes)
        unread = unread and f"Not read, so not counted: {unread}."
        return cls(project, analysis, analysis.budgets, budget_gaps(evidence), unread, headroom)

    def distinct(self) -> list[list[Budget]]:
        """Budgets that differ in nothing but their cluster, together."""
        alike: dict[Hashable, list[Budget]] = {}
        for budget in self.budgets:
            alike.setdefault((_figures(budget), *self.gaps[budget].items()), []).append(budget)
        return list(alike.values())


def located(budgets: Iterable[Budget], *, briefly: bool = False) -> str:
    """Where some budgets are: `team in prod and staging`; briefly, `team in 2 clusters`."""
    clusters: dict[str, list[str]] = {}
    for budget in budgets:
        name, cluster = (
            (budget.title, "") if budget.system.scope else (listed(budget.namespaces, most=2), budget.cluster)
        )
        clusters.setdefault(name, []).append(cluster)
    places = (
        where(counted(len(names), "cluster") if briefly and len(names) > 1 else listed(names, most=2), name)
        for name, names in clusters.items()
    )
    return listed(places, most=2)


def _figures(budget: Budget) -> Hashable:
    caps = tuple((key, cap.amount, cap.enforced) for key, cap in budget.caps.items())
    consumers = tuple(
        (each.kind, each.name, _numbers(each.counts), *each.each.items(), *each.at_ceiling.items())
        for each in budget.consumers
    )
    return (
        budget.system,
        tuple(budget.namespaces),
        budget.title,
        (*caps, *budget.unknown_caps),
        consumers,
        tuple(budget.remarks),
    )


def _numbers(counts: Counts) -> Hashable:
    return counts.steady, counts.ceiling, counts.surge, counts.rollout
