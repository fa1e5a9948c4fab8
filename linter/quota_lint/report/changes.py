"""The words for what a change does, shared by the text and Markdown reports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from quota_lint.model.budget import Budget
from quota_lint.model.prose import counted
from quota_lint.report.summary import where
from quota_lint.report.units import in_one_unit

if TYPE_CHECKING:
    from quota_lint.checks.since.comparison import Comparison
    from quota_lint.checks.since.delta import Shift
    from quota_lint.checks.since.removals import Removal

_MOST_REMOVALS = 5


def scope_line(comparison: Comparison) -> str:
    ref, commit, known, fixed, deltas, removals = comparison
    start = commit[:7] if commit.startswith(ref) else f"{ref} ({commit[:7]})"
    parts = [f"{counted(len(deltas), 'quota') if deltas else 'no quota'} affected"]
    parts += [f"{counted(fixed, 'finding')} fixed"] * bool(fixed)
    parts += [f"{counted(known, 'older finding')} not shown"] * bool(known)
    return f"Since {start}: {', '.join(parts)}.{_removed(removals)}"


def _removed(removals: list[Removal]) -> str:
    clauses = [
        f"{what}, which hides {counted(findings, 'finding')}" if findings else what for what, findings in removals
    ]
    if len(clauses) > _MOST_REMOVALS + 1:
        clauses[_MOST_REMOVALS:] = [f"and {len(clauses) - _MOST_REMOVALS:,} more"]
    return f" Loosened: {'; '.join(clauses)}." if clauses else ""


def title(budget: Budget) -> str:
    return where(budget.cluster, budget.title)


def movement(budget: Budget, shift: Shift) -> str:
    """How a key moved at the ceiling: `ci: requests.cpu 48.6 -> 64.6 of 50`; and the steady state, if otherwise."""
    key, before, after = shift
    steady, ceiling, cap = figures(shift, "->")
    text = f"{ceiling} of {cap}" if before.hard == after.hard else f"{ceiling}, cap {cap}"
    if after.steady - before.steady not in (0, after.ceiling - before.ceiling):
        text += f" (steady {steady})"
    return f"{budget.namespace or budget.name}: {key} {text}"


def figures(shift: Shift, arrow: str) -> list[str]:
    """How the steady state, the ceiling and the cap moved, all in one unit."""
    key, *levels = shift
    amounts = {each for level in levels for each in (level.steady, level.ceiling, level.hard) if each is not None}
    texts = in_one_unit(amounts, key)
    pairs = (
        [texts[level.steady] for level in levels],
        ["unbounded" if level.unbounded else texts[level.ceiling] for level in levels],
        ["none" if level.hard is None else texts[level.hard] for level in levels],
    )
    return [f" {arrow} ".join(dict.fromkeys(pair)) for pair in pairs]
