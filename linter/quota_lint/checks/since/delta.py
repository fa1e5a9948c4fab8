"""How each quota, and the use of it, has moved."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from quota_lint.checks.since.pairing import Counterparts
from quota_lint.model.budget import Budget, Total
from quota_lint.model.quantity import Quantity


class Level(NamedTuple):
    hard: Quantity | None = None
    steady: Quantity = 0
    ceiling: Quantity = 0
    unbounded: bool = False

    @classmethod
    def of(cls, budget: Budget | None, key: str) -> Level:
        if budget is None:
            return cls()
        cap, total = budget.caps.get(key), budget.totals.get(key, Total())
        return cls(cap.amount if cap else None, total.steady, total.ceiling, total.unbounded)

    @property
    def fullness(self) -> Fraction:
        return Fraction(0) if self.hard is None else Fraction(self.ceiling, self.hard or 1)

    @property
    def is_over(self) -> bool:
        return self.hard is not None and self.ceiling > self.hard


class Shift(NamedTuple):
    key: str
    before: Level
    after: Level


class Delta(NamedTuple):
    budget: Budget  # today's, unless it or its quota is gone
    shifts: list[Shift]  # the keys, capped then or now, on which anything moved


def measure_deltas(budgets: list[Budget], pairing: Counterparts, unread: set[str]) -> list[Delta]:
    """The budgets that moved, fullest first. One that is missing from an `unread` cluster is not taken for deleted."""
    deltas = [_delta(budget, pairing.earlier(budget), budget) for budget in budgets]
    deltas += [_delta(budget, budget, None) for budget in pairing.gone if budget.cluster not in unread]
    moved = (delta for delta in deltas if delta.shifts)
    return sorted(moved, key=lambda delta: -max(shift.after.fullness for shift in delta.shifts))


def _delta(named: Budget, before: Budget | None, after: Budget | None) -> Delta:
    keys = dict.fromkeys(key for budget in (after, before) if budget for key in budget.caps)
    shifts = (Shift(key, Level.of(before, key), Level.of(after, key)) for key in keys)
    budget = before if before and named.name is None else named
    return Delta(budget, [shift for shift in shifts if shift.before != shift.after])
