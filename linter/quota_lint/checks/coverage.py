"""How much of each namespace with a quota was checked, and what would get the rest checked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from quota_lint.checks.evidence import Evidence
from quota_lint.model.analysis import Address
from quota_lint.model.budget import LIVE, Budget
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import OUT_OF_SIGHT_FIX, Gap
from quota_lint.model.origin import Origin
from quota_lint.model.prose import listed

_EMPTY_FIX = (
    "if its workloads are elsewhere, give their checkout or a snapshot to --with; "
    "if it is meant to be empty, do nothing"
)


class State(StrEnum):
    FULL = "full"
    PARTIAL = "partial"
    EMPTY = "empty"


class Unchecked(NamedTuple):
    """One thing that keeps a namespace from being checked in full."""

    cause: str  # a `Cause`, or the name of a rule in words
    message: str
    fix: str
    origin: Origin | None

    @classmethod
    def of(cls, gap: Gap) -> Unchecked:
        return cls(gap.cause, gap.message, gap.next_step, gap.origin)


class Coverage(NamedTuple):
    cluster: str
    namespace: str
    state: State
    unchecked: tuple[Unchecked, ...]
    inferred: str  # why its parts are taken to meet, where no deployer says so
    budget: Budget | None = None  # for a row that stands for one budget, and not for its namespace

    @property
    def gaps(self) -> dict[str, str]:
        """For each cause, one message that stands for all."""
        return _by_cause(self.unchecked)

    @property
    def fixes(self) -> list[str]:
        """What to do next. A namespace that was checked in full has nothing."""
        return [_EMPTY_FIX] if self.state is State.EMPTY else list(dict.fromkeys(each.fix for each in self.unchecked))


def measure_coverage(evidence: Evidence) -> list[Coverage]:
    analysis, reach = evidence.analysis, evidence.reach
    inferred = {cluster.name: cluster.inferred for cluster in analysis.fleet.clusters}
    anywhere = {name: _anywhere(evidence, name) for name in {cluster for cluster, _ in reach.guarded}}
    # A budget may span many namespaces, so each is looked at once.
    of_budget = {budget: list(_unchecked_in_budget(budget)) for budget in analysis.budgets if budget.name is not None}
    used = set(filter(_is_used, of_budget))
    rows = []
    for cluster, name in sorted(reach.guarded):
        found = analysis.quotas.get((cluster, name), ())
        if (budgets := [budget for budget in found if not budget.system.scope]) or not found:
            own = [
                *_unchecked_in_namespace(evidence, (cluster, name)),
                *(each for budget in budgets for each in of_budget[budget]),
            ]
            unchecked = tuple(dict.fromkeys((*anywhere[cluster], *own))) if own else anywhere[cluster]
            state = _state(unchecked, not used.isdisjoint(budgets))
            rows.append(Coverage(cluster, name, state, unchecked, inferred.get(cluster, {}).get(name, "")))
    for budget in of_budget:
        if budget.system.scope:
            unchecked = (*_anywhere(evidence, "", only_everywhere=True), *of_budget[budget])
            rows.append(
                Coverage(budget.cluster, budget.namespace, _state(unchecked, budget in used), unchecked, "", budget)
            )
    return rows


def _is_used(budget: Budget) -> bool:
    return any(each.owner not in (None, budget.owner) or each.kind == LIVE for each in budget.consumers)


def _state(unchecked: tuple[Unchecked, ...], is_used: bool) -> State:
    return State.PARTIAL if unchecked else State.FULL if is_used else State.EMPTY


def budget_gaps(evidence: Evidence) -> dict[Budget, dict[str, str]]:
    """Why each budget's totals may be too low, by cause, whether or not it has a quota."""
    budgets = evidence.analysis.budgets
    anywhere = {name: _by_cause(_anywhere(evidence, name)) for name in {budget.cluster for budget in budgets}}
    everywhere = _by_cause(_anywhere(evidence, "", only_everywhere=True))
    found = {}
    for budget in budgets:
        names = () if budget.system.scope else budget.namespaces
        own = (each for name in names for each in _unchecked_in_namespace(evidence, (budget.cluster, name)))
        wide = anywhere[budget.cluster] if names else everywhere
        found[budget] = wide | _by_cause([*own, *_unchecked_in_budget(budget)])
    return found


def _anywhere(evidence: Evidence, cluster: str, only_everywhere: bool = False) -> tuple[Unchecked, ...]:
    gaps = (gap for gap in evidence.reach.anywhere_in(cluster) if gap.everywhere or not only_everywhere)
    return tuple(dict.fromkeys(map(Unchecked.of, gaps)))


def _unchecked_in_namespace(evidence: Evidence, address: Address) -> Iterator[Unchecked]:
    yield from map(Unchecked.of, evidence.reach.within(address))
    if namespace := evidence.analysis.namespaces.get(address):
        for fault in namespace.faults:
            if fault.leaves_gap and evidence.reach.concerns(address, fault.owner):
                yield Unchecked(
                    fault.rule.replace("-", " "), fault.message, fault.fix or OUT_OF_SIGHT_FIX, fault.origin
                )


def _unchecked_in_budget(budget: Budget) -> Iterator[Unchecked]:
    """What leaves a budget's totals open: its own gaps, and consumers with no upper bound."""
    yield from (Unchecked(Cause.UNSEEN_USAGE, gap, OUT_OF_SIGHT_FIX, budget.origin) for gap in budget.gaps)
    yield from map(Unchecked.of, budget.unread)
    for consumer in budget.consumers:
        open_keys = consumer.at_ceiling if consumer.counts.ceiling is None else consumer.unbounded
        if keys := [key for key in open_keys if key in budget.caps]:
            message = f"{consumer} has no upper bound on {listed(sorted(keys))}"
            origin = consumer.owner.origin if consumer.owner else None
            yield Unchecked(Cause.NO_UPPER_BOUND, message, "give it a maximum, if it can have one", origin)


def _by_cause(unchecked: Iterable[Unchecked]) -> dict[str, str]:
    messages: dict[str, dict[str, None]] = {}
    for each in unchecked:
        messages.setdefault(each.cause, {})[each.message] = None
    return {
        cause: min(found) + (f" (and {len(found) - 1} more like it)" if len(found) > 1 else "")
        for cause, found in messages.items()
    }
