"""From two runs to what the change between them is answerable for."""

from __future__ import annotations

from typing import NamedTuple

from quota_lint.checks.merging import Judged, merge
from quota_lint.checks.since.anchors import Anchors
from quota_lint.checks.since.delta import Delta, measure_deltas
from quota_lint.checks.since.novelty import sift
from quota_lint.checks.since.pairing import Pairing
from quota_lint.config.baseline import Baseline
from quota_lint.model.analysis import Analysis
from quota_lint.model.finding import Finding
from quota_lint.source.changes import Changes
from quota_lint.source.reader import Reader


class Run(NamedTuple):
    reader: Reader
    analysis: Analysis
    findings: list[Finding]


class Comparison(NamedTuple):
    ref: str
    commit: str
    known: int  # findings that were there before and are no worse
    fixed: int
    deltas: list[Delta]


def compare(baseline: Baseline, earlier: Run, current: Run) -> tuple[list[Finding], Comparison]:
    changes, pairing = Changes(earlier.reader, current.reader), Pairing(earlier.analysis, current.analysis)
    fresh, gone = sift(_unmerged(earlier), _unmerged(current), pairing, changes)
    anchors = Anchors(changes, pairing, current.analysis.graph)
    known = sum(found == 0 for found in _shares(current, fresh))
    # What can no longer be read has not gone.
    unread = {each.fault.cluster for each in fresh if each.fault.unparsed}
    fixed = sum(found == 1 for found in _shares(earlier, [each for each in gone if each.fault.cluster not in unread]))
    deltas = measure_deltas(current.analysis.budgets, pairing, unread)
    return list(map(anchors.anchored, merge(fresh))), Comparison(baseline.ref, baseline.commit, known, fixed, deltas)


def _unmerged(run: Run) -> list[Judged]:
    return [
        Judged.of(fault, finding.severity, fault.origin.place) for finding in run.findings for fault in finding.faults
    ]


def _shares(run: Run, chosen: list[Judged]) -> list[float]:
    """For each finding, the share of its faults that are among the chosen."""
    ids = {id(each.fault) for each in chosen}
    return [sum(id(fault) in ids for fault in finding.faults) / len(finding.faults) for finding in run.findings]
