"""Compares two runs: what the change between them adds, fixes and removes."""

from contextlib import suppress
from typing import NamedTuple

from quota_lint.checks.baseline import lost_input
from quota_lint.checks.merging import Judged, merge
from quota_lint.checks.since.anchors import Anchors
from quota_lint.checks.since.delta import Delta, measure_deltas
from quota_lint.checks.since.novelty import match_faults
from quota_lint.checks.since.pairing import Counterparts
from quota_lint.checks.since.removals import Removal, Removals
from quota_lint.checks.since.run import Run
from quota_lint.config.revision import Revision
from quota_lint.model.errors import InputError
from quota_lint.model.finding import Finding, Severity
from quota_lint.model.objects import Object
from quota_lint.source.changes import Changes


class Comparison(NamedTuple):
    ref: str
    commit: str
    known: int  # findings that were there before and are no worse
    fixed: int
    deltas: list[Delta]
    removals: list[Removal]


def compare(revision: Revision, earlier: Run, current: Run) -> tuple[list[Finding], Comparison]:
    changes = Changes(earlier.project.reader, current.project.reader)
    pairing = Counterparts(earlier.analysis, current.analysis)
    fresh, gone = match_faults(earlier.faults, current.faults, pairing, changes)
    # Input that is lost in both versions hides the change itself, so it is never an older finding.
    fresh = list({id(each): each for each in (*fresh, *lost_input(current.faults, current.analysis))}.values())
    # What can no longer be read has not gone.
    gaps = [each for each in fresh if each.fault.unparsed]
    failing = {each.fault.cluster for each in gaps if each.severity > Severity.NOTE}
    broken = {each.fault.cluster for each in gaps if each.fault.rule == "unreadable-input"}
    removals = Removals(earlier, current, pairing, changes, failing)
    fixed, removed = removals.split(gone)
    fixed = [each for each in fixed if pairing.name_today(each.fault.cluster) not in broken]
    deltas = measure_deltas(current.analysis.budgets, pairing, {each.fault.cluster for each in gaps})
    counts = current.shares(fresh).count(0), earlier.shares(fixed).count(1)
    findings = merge(_with_cause(each, removals) for each in fresh)
    anchors = Anchors(changes, pairing, current.analysis.graph)
    return list(map(anchors.anchored, findings)), Comparison(revision.ref, revision.commit, *counts, deltas, removed)


def _with_cause(judged: Judged, removals: Removals) -> Judged:
    """Names the LimitRange whose removal left a container without a value, since no line of today's shows it."""
    fault = judged.fault
    wanted = {key.removeprefix("requests.").removeprefix("limits.") for key in fault.keys if fault.unread_input_may_fix}
    for limits, _ in removals.limit_ranges.get(fault.address, ()):
        if not wanted.isdisjoint(_defaulted(limits)):
            message = f"{fault.message}; this change removes {limits} ({limits.origin.path}), which gave the default"
            return judged._replace(fault=fault._replace(message=message, fix=f"restore {limits}, or {fault.fix}"))
    return judged


def _defaulted(limits: Object) -> set[str]:
    """The resources that a LimitRange gives containers a value for. `min` and `max` serve as defaults too."""
    with suppress(InputError):
        entries = [each for each in limits.spec.maps("limits") if each.text("type") == "Container"]
        return {
            name
            for each in entries
            for field in ("default", "defaultRequest", "min", "max")
            for name in each.map(field)
        }
    return set()
