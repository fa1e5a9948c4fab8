"""Which faults are new or worse. A fault is known by what it is about, never by its line or its file's name."""

from collections.abc import Hashable
from typing import NamedTuple

from quota_lint.checks.merging import Judged
from quota_lint.checks.since.pairing import Counterparts
from quota_lint.checks.worsening import deepened, is_worse, shortages
from quota_lint.source.changes import Changes, Lines


class Novelty(NamedTuple):
    fresh: list[Judged]  # today's that are new or worse
    gone: list[Judged]  # earlier ones that have no successor


def match_faults(earlier: list[Judged], current: list[Judged], pairing: Counterparts, changes: Changes) -> Novelty:
    """Pairs today's faults with the earlier ones, and returns those of each side that are left over or worse."""
    old, new = ([each for each in run if each.fault.budget] for run in (earlier, current))
    sizing = _match_sizing(old, new, pairing)
    old, new = ([each for each in run if not each.fault.budget] for run in (earlier, current))
    fresh = sizing.fresh
    # The surest likeness goes first, so that of two faults that look alike it is the added one that is left over.
    for likeness in (_unchanged, _same_subject, _same_line):
        waiting: dict[Hashable, list[Judged]] = {}
        for each in old:
            address = pairing.name_today(each.fault.cluster), each.fault.namespace, each.fault.rule
            waiting.setdefault((address, likeness(each, changes.earlier)), []).append(each)
        unmatched = []
        for each in new:
            address = each.fault.cluster, each.fault.namespace, each.fault.rule
            if not (alike := waiting.get((address, likeness(each, changes.current)))):
                unmatched.append(each)
            elif is_worse(each, (before := alike.pop()).severity, before.fault.keys):
                fresh.append(each)
        old, new = [each for alike in waiting.values() for each in alike], unmatched
    return Novelty(fresh + new, sizing.gone + old)


def _unchanged(each: Judged, lines: Lines) -> Hashable:
    return each.fault.subject, each.fault.message, each.place.path, lines.at(each.place)


def _same_subject(each: Judged, lines: Lines) -> Hashable:
    return each.fault.subject


def _same_line(each: Judged, lines: Lines) -> Hashable:
    """The loosest likeness: a fault with no object is known by its line's text, since a rename changes its path."""
    fault = each.fault
    return (fault.group, lines.at(each.place)) if fault.owner is None else _same_subject(each, lines)


def _match_sizing(earlier: list[Judged], current: list[Judged], pairing: Counterparts) -> Novelty:
    """Matches sizing faults by budget and not by rule, so that an error that eases is not a new warning."""
    gravest = {each.fault.budget: each.severity for each in sorted(earlier, key=lambda each: each.severity)}
    fresh, still_short = [], set()
    for each in current:
        assert each.fault.budget
        before = pairing.earlier(each.fault.budget)
        still_short.add(before)
        if each.severity > gravest.get(before, 0) or deepened(each.fault, shortages(before)):
            fresh.append(each)
    return Novelty(fresh, [each for each in earlier if each.fault.budget not in still_short])
