"""The rules about what could not be read."""

from collections.abc import Iterator

from quota_lint.checks.evidence import Evidence
from quota_lint.checks.reach import PlacedGap
from quota_lint.config.policies import Policy
from quota_lint.model.finding import Fault, Severity
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex

_SUBJECT = regex(r"^\w+ \S+: ")  # `Deployment web: `, without which a message names the fault


def unreadable_input(evidence: Evidence, policy: Policy) -> Iterator[Fault]:
    groups: dict[Origin, str] = {}  # away from any quota, one note serves for each fault, and for each line
    for placed in evidence.reach.placed:
        if placed.gap.broken and placed.matters:
            yield from _faults(policy, placed)
        elif placed.gap.lost and placed.matters:
            cause = placed.gap.cause
            yield from (fault._replace(at_most=Severity.WARNING, group=cause) for fault in _faults(policy, placed))
        elif placed.gap.broken:
            group = groups.setdefault(placed.gap.origin, _SUBJECT.sub("", placed.gap.message))
            yield from (fault._replace(at_most=Severity.NOTE, group=group) for fault in _faults(policy, placed))


def not_analysed(evidence: Evidence, policy: Policy) -> Iterator[Fault]:
    for placed in evidence.reach.placed:
        if placed.matters and not (placed.gap.broken or placed.gap.lost):
            yield from (fault._replace(group=placed.gap.cause) for fault in _faults(policy, placed))


def _faults(policy: Policy, placed: PlacedGap) -> Iterator[Fault]:
    gap = placed.gap
    fix = gap.fix if gap.broken else gap.next_step
    fault = Fault(policy.id, gap.message, gap.origin, fix, topic=gap.message, cluster=placed.cluster, unparsed=True)
    return (fault._replace(namespace=name) for name in placed.namespaces or [""])
