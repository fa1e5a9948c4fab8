"""The words for what a baseline accepts, and for what can go from it."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from quota_lint.config.baseline import baseline_path
from quota_lint.model.prose import counted, listed
from quota_lint.report.escaping import printable
from quota_lint.report.report import Report

if TYPE_CHECKING:
    from quota_lint.checks.baseline import Standing
    from quota_lint.config.baseline import Baseline, BaselineEntry


def slack(standing: Standing) -> list[str]:
    """A closing line, if the baseline accepts more than it has to."""
    clauses = _clauses(standing, "can go", "can be lowered")
    return [f"In the baseline, {clauses}. Next: run `quota-lint baseline --prune`."] if clauses else []


def written(report: Report, baseline: Baseline, *, is_pruned: bool) -> str:
    """What `quota-lint baseline` did."""
    findings, standing = [] if is_pruned else report.outcome.findings, report.standing
    counts = Counter((finding.severity, finding.rule) for finding in findings)
    lines = [f"accepted: {number:,} {rule} ({severity})" for (severity, rule), number in counts.items()]
    if standing and (clauses := _clauses(standing, "dropped", "lowered")):
        lines.append(f"From the baseline, {clauses}.")
    path, size = report.project.shown(baseline_path(report.project)), counted(len(baseline.entries), "entry")
    lines.append(f"Wrote {path}, with {size}. Commit it, and a run reports only what is new or worse.")
    return "".join(f"{printable(line)}\n" for line in lines)


def _clauses(standing: Standing, if_gone: str, if_eased: str) -> str:
    return listed(
        f"{counted(len(entries), 'entry')} {verb} ({listed(map(_named, entries), most=2)})"
        for entries, verb in ((standing.gone, if_gone), (standing.eased, if_eased))
        if entries
    )


def _named(entry: BaselineEntry) -> str:
    subject = entry.subject
    return f"{subject.rule} for {subject.object or subject.path}"
