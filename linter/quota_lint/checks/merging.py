"""One finding per cause."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from itertools import islice
from typing import NamedTuple

from quota_lint.model.finding import Fault, Finding, Severity
from quota_lint.model.origin import Label, Origin, Place
from quota_lint.model.prose import counted, listed

_LABELS_JOINED = 4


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
    """Faults of one rule become one finding if they share a place, a lead or a group. The worst come first."""
    judged = sorted(judged, key=lambda each: each.place)
    # A cause that is worth a finding of its own in one cluster is not listed again in a group for another.
    alone = {(each.fault.rule, each.place) for each in judged if not each.fault.group}
    first_places: dict[tuple[str, Origin, str, str], Place] = {}
    merged: dict[tuple[str, Place | str], list[Judged]] = {}
    for each in judged:
        fault, place = each.fault, each.place
        if fault.lead and fault.owner:
            place = first_places.setdefault((fault.rule, fault.owner.origin, fault.lead, place.path), place)
        merged.setdefault((fault.rule, place if (fault.rule, place) in alone else fault.group), []).append(each)
    return sorted(map(_finding, merged.values()), key=lambda finding: (-finding.severity, finding.place, finding.rule))


def _finding(group: list[Judged]) -> Finding:
    group.sort(key=_worst_first)
    fault, severity, place, related = group[0]
    faults = tuple(each.fault for each in group)
    others = {each.place: each.fault.message for each in reversed(group) if each.place != place}
    if fault.group and others:
        example = "" if fault.message == fault.group else f", such as: {fault.message.removesuffix(f': {fault.group}')}"
        message, fix = f"{fault.group}, in {len(others) + 1} places{example}", fault.fix
        related = [*related, *(Label(*other) for other in sorted(others.items()))]
    else:
        told = _told(group)
        message, fix = _message(told) + _also_affected(group), _fix(told)
        related = [Label(each.place, each.fault.label) for each in told]
        related += [label for each in told for label in each.related]
    if via := fault.origin.written.via:
        related.insert(0, via)
    return Finding(
        rule=fault.rule,
        severity=severity,
        message=message,
        place=place,
        fix=fix,
        label=fault.label,
        related=_one_for_each_place(label for label in related if label.place != place),
        keys=tuple(dict.fromkeys(key for each in faults for key in each.keys)),
        clusters=tuple(sorted({each.cluster for each in faults} - {""})),
        namespaces=tuple(sorted({name for each in faults for name in _namespaces(each)} - {""})),
        faults=faults,
    )


def _told(group: list[Judged]) -> list[Judged]:
    """The faults that the message states: the worst, all that share its lead, and one more cause in its object."""
    first = group[0].fault
    led = [each for each in group if first.lead and each.fault.lead == first.lead and _same_source(each.fault, first)]
    told = list({each.fault.topic: each for each in reversed(led)}.values()) or group[:1]
    told.sort(key=_worst_first)
    topics, fixes = {each.fault.topic for each in told}, {each.fault.fix for each in told}
    own = (each for each in group if each.fault.owner is first.owner and each.fault.address == first.address)
    return [*told, *islice((each for each in own if each.fault.topic not in topics and each.fault.fix not in fixes), 1)]


def _same_source(one: Fault, other: Fault) -> bool:
    return bool(one.owner and other.owner and one.owner.origin == other.owner.origin)


def _message(told: list[Judged]) -> str:
    first, *others = (each.fault for each in told)
    reasons = [first.message, *(each.message.removeprefix(first.lead).lstrip() for each in others)]
    return _joined(reasons)


def _fix(told: list[Judged]) -> str:
    return _joined([each.fault.fix for each in told if each.fault.fix])


def _joined(clauses: list[str]) -> str:
    *most, last = dict.fromkeys(clauses or [""])
    return f"{'; '.join(most)}; and {last}" if most else last


def _also_affected(group: list[Judged]) -> str:
    """The end of the message: the other objects that the cause hits, and whose figures it gives if they differ."""
    first = group[0].fault
    here = [each for each in group if each.fault.address == first.address]
    ending = ""
    if others := sorted({str(each.fault.owner) for each in here if each.fault.owner} - {str(first.owner)}):
        ending = f"; this line affects {counted(len(others), 'more object')}: {listed(others, most=2)}"
    wordings = set(map(_wording, here))
    if differing := [each.fault for each in group if _wording(each) not in wordings]:
        with_cluster = any(each.cluster != first.cluster for each in differing)
        places = listed(sorted(_named(each, with_cluster) for each in differing), most=2)
        ending += f"; that is for {_named(first, with_cluster)}, and it differs for {places}"
    return ending


def _wording(each: Judged) -> Hashable:
    return each.fault.message, *(label.message for label in each.related)


def _named(fault: Fault, with_cluster: bool) -> str:
    cluster = fault.cluster if with_cluster or not fault.namespace else ""
    return " in ".join(filter(None, (fault.namespace, cluster))) or "what is not deployed"


def _one_for_each_place(labels: Iterable[Label]) -> tuple[Label, ...]:
    """A base that is included twice puts two consumers on one line, and neither may be lost."""
    messages: dict[Place, list[str]] = {}
    for place, message in dict.fromkeys(labels):
        messages.setdefault(place, []).append(message)
    return tuple(Label(place, _briefly(found)) for place, found in messages.items())


def _briefly(messages: list[str]) -> str:
    hidden = len(messages) - _LABELS_JOINED
    return "; ".join(filter(None, messages[:_LABELS_JOINED])) + f"; and {hidden:,} more" * (hidden > 0)


def _namespaces(fault: Fault) -> Iterable[str]:
    """A quota that spans namespaces is too small in all of them."""
    return fault.budget.namespaces if fault.budget else (fault.namespace,)


def _worst_first(each: Judged) -> tuple[object, ...]:
    fault = each.fault
    return -each.severity, -fault.weight, each.place, fault.cluster, fault.namespace, len(fault.message), fault.message
