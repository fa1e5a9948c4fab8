"""Reads the ResourceQuotas and LimitRanges of a namespace."""

from operator import attrgetter
from typing import NamedTuple

from quota_lint.config.settings import Version
from quota_lint.model.limit_range import Limit
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import LIMIT_RANGE, RESOURCE_QUOTA, Object
from quota_lint.quotas.kubernetes.limit_ranges import read_limits
from quota_lint.quotas.kubernetes.quota import Quota, read_quota


class _Reading(NamedTuple):
    quotas: list[Quota]
    limits: list[Limit]
    reported: Namespace  # in no cluster; it holds the faults and gaps that were met


Readings = dict[tuple[str, tuple[Object, ...]], _Reading]  # one run's; many clusters share the same objects


def read_quotas_and_limits(
    namespace: Namespace, version: Version, readings: Readings | None = None
) -> tuple[list[Quota], list[Limit]]:
    """A namespace's quotas, and the entries of its LimitRanges. Faults and gaps are reported to it."""
    readings = {} if readings is None else readings
    key = (namespace.name, (*namespace.of_kind(RESOURCE_QUOTA), *namespace.of_kind(LIMIT_RANGE)))
    if key not in readings:
        readings[key] = _read(*key, version)
    quotas, limits, reported = readings[key]
    namespace.faults += map(namespace.placed, reported.faults)
    namespace.gaps += reported.gaps
    return list(quotas), list(limits)


def _read(name: str, owners: tuple[Object, ...], version: Version) -> _Reading:
    """Reads the objects in name order, so that no verdict depends on the order of files."""
    quotas, limits, namespace = reading = _Reading([], [], Namespace.in_no_cluster([], name))
    for owner in sorted(owners, key=attrgetter("name")):
        with namespace.reading(owner):
            if owner.group_kind == RESOURCE_QUOTA:
                quotas.append(read_quota(owner, owner.spec, namespace, version))
            else:
                limits += read_limits(owner, owner.spec, namespace)
    return reading
