"""One finding per cause."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from quota_lint.model.finding import Fault, Finding, Severity
from quota_lint.model.origin import Label, Place
from quota_lint.model.prose import counted, listed


class Judged(NamedTuple):
    fault: Fault
    severity: Severity
    place: Place
    related: list[Label]

    @classmethod
    def of(cls, fault: Fault, severity: Severity, place: Place) -> Judged:
        """Locates the related places straight after `place`, since only recent documents keep their layout."""
        related = [Label(origin.place, message) for origin, message in fault.related]
        return cls(fault, min(severity, fault.at_most), place, related)


def merge(judged: Iterable[Judged]) -> list[Finding]:
    """Faults of one rule at one place become one finding, as do the faults of one group. The worst come first."""
    merged: dict[tuple[str, Place | str], list[Judged]] = {}
    judged = list(judged)
    # A cause that is worth a finding of its own in one cluster is not listed again in a group for another.
    alone = {(each.fault.rule, each.place) for each in judged if not each.fault.group}
    for each in judged:
        rule = each.fault.rule
        merged.setdefault((rule, each.place if (rule, each.place) in alone else each.fault.group), []).append(each)
    return sorted(map(_finding, merged.values()), key=lambda finding: (-finding.severity, finding.place, finding.rule))


def _finding(group: list[Judged]) -> Finding:
    group.sort(key=_worst_first)
    fault, severity, place, related = group[0]
    faults = tuple(each.fault for each in group)
    others = {each.place: each.fault.message for each in reversed(group) if each.place != place}
    related = [*related, *(Label(*other) for other in sorted(others.items()))]
    if via := fault.origin.written.via:
        related.insert(0, via)
    if others:
        message, fix = f"{fault.group}, in {len(others) + 1} places, such as: {fault.message}", fault.fix
    else:
        message, fix = _told_together([each for each in faults if each.cluster == fault.cluster])
    return Finding(
        rule=fault.rule,
        severity=severity,
        message=message,
        place=place,
        fix=fix,
        label=fault.label,
        related=tuple({label.place: label for label in related if label.place != place}.values()),
        keys=tuple(dict.fromkeys(key for each in faults for key in each.keys)),
        clusters=tuple(sorted({each.cluster for each in faults} - {""})),
        namespaces=tuple(sorted({name for each in faults for name in _namespaces(each)} - {""})),
        faults=faults,
    )


def _told_together(faults: list[Fault]) -> tuple[str, str]:
    """The message and fix of the first, without losing another cause in its object, or the others that it hits."""
    first = faults[0]
    own = (each for each in faults if each.owner is first.owner and each.topic != first.topic)
    causes = [first, *islice((each for each in own if each.fix != first.fix), 1)]
    message = "; and ".join(each.message for each in causes)
    if others := sorted({str(each.owner) for each in faults if each.owner} - {str(first.owner)}):
        message = f"{message}; this line affects {counted(len(others), 'more object')}: {listed(others, most=2)}"
    return message, "; and ".join(each.fix for each in causes if each.fix)


def _namespaces(fault: Fault) -> Iterable[str]:
    """A quota that spans namespaces is too small in all of them."""
    return fault.budget.namespaces if fault.budget and not fault.budget.system.scope else (fault.namespace,)


def _worst_first(each: Judged) -> tuple[object, ...]:
    fault = each.fault
    return -each.severity, -fault.weight, each.place, fault.cluster, fault.namespace, len(fault.message), fault.message
