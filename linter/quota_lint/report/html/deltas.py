"""What a change does to one quota, as the page draws it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from quota_lint.report.changes import figures

if TYPE_CHECKING:
    from quota_lint.checks.since.delta import Delta, Shift


def delta_data(delta: Delta) -> dict[str, object]:
    return {
        "title": delta.budget.title,
        "removed": all(shift.after.hard is None for shift in delta.shifts),
        "shifts": [_shift(shift) for shift in delta.shifts],
    }


def _shift(shift: Shift) -> dict[str, object]:
    steady, ceiling, cap = figures(shift, "→")
    return {"key": shift.key, "over": shift.after.is_over, "steady": steady, "ceiling": ceiling, "cap": cap}
