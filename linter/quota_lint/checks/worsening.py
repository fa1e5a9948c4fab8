"""What makes a fault worse than it was, for `--since` and the baseline alike."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from quota_lint.checks.merging import Judged
from quota_lint.model.budget import Budget
from quota_lint.model.finding import Fault, Severity
from quota_lint.model.quantity import Quantity
from quota_lint.model.workload import Rollout

STEADY, CEILING = "steady", "ceiling"

# quota-exceeded silences these two, and so speaks for every level.
_CONCERNS: dict[str, Callable[[str], bool]] = {
    "quota-pressure": lambda level: level == CEILING,
    "rollout-blocked": lambda level: level not in (STEADY, CEILING),
}


class ShortKey(NamedTuple):
    key: str
    level: str  # STEADY, CEILING, or the consumer that has no room to roll

    @property
    def is_steady(self) -> bool:
        return self.level == STEADY


def is_worse(now: Judged, severity: Severity, keys: Iterable[str]) -> bool:
    """Whether a fault that is about no budget is graver than it was, or is about a further key."""
    return now.severity > severity or not set(now.fault.keys) <= set(keys)


def shortages(budget: Budget | None) -> dict[ShortKey, Quantity]:
    """By how much each cap is too low, at each level."""
    if budget is None:
        return {}
    rolling = [consumer for consumer in budget.consumers if consumer.counts.rollout is not Rollout.NONE]
    found: dict[ShortKey, Quantity] = {}
    for key, cap in budget.caps.items():
        needs = {STEADY: budget.floor(key), CEILING: budget.totals[key].ceiling}
        needs |= {str(consumer): budget.to_roll(consumer, key) for consumer in rolling}
        found |= {ShortKey(key, level): need - cap.amount for level, need in needs.items() if need > cap.amount}
    return found


def deepened(fault: Fault, before: Mapping[ShortKey, Quantity]) -> list[ShortKey]:
    """Those of a sizing fault's shortages that are new or have grown, its tightest key first."""
    grown = [shortage for shortage, amount in shortages(fault.budget).items() if amount > before.get(shortage, 0)]
    concerns = _CONCERNS.get(fault.rule, lambda level: True)
    order = {key: index for index, key in enumerate(fault.keys)}
    return sorted((each for each in grown if concerns(each.level)), key=lambda each: order.get(each.key, len(order)))
