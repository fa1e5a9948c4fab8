"""Replica counts, and the room that a rolling update takes."""

from __future__ import annotations

import re
from typing import NamedTuple

from quota_lint.model.origin import Origin
from quota_lint.model.quantity import divide_up
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Rollout


class IntOrPercent(NamedTuple):
    """A number of replicas, or a percentage of them."""

    amount: int
    percent: bool = False
    origin: Origin | None = None  # None for a default

    @classmethod
    def read(cls, written: Map, key: str, default: IntOrPercent) -> IntOrPercent:
        value = written.get(key)
        if not isinstance(value, str):
            return default if value is None else cls(written.count(key, 0), origin=written.origin(key))
        if found := re.fullmatch(r"([0-9]{1,9})(%?)", value):
            return cls(int(found[1]), bool(found[2]), written.origin(key))
        raise written.wrong(key, "a whole number or a percentage")

    def rounded_up(self, replicas: int) -> int:
        return divide_up(self.amount * replicas, 100) if self.percent else self.amount

    def rounded_down(self, replicas: int) -> int:
        return self.amount * replicas // 100 if self.percent else self.amount


QUARTER = IntOrPercent(25, percent=True)


def replicas(written: Map, key: str = "replicas", default: int = 1) -> Counts:
    return Counts.fixed(written.count(key, default), written.origin(key))


def quoted_count(written: Map, key: str) -> int | None:
    """A count in an annotation or a ConfigMap, where every value is text."""
    if not isinstance(value := written.get(key), str):
        return written.count(key)
    if not re.fullmatch(r"[0-9]{1,9}", value):
        raise written.wrong(key, "a whole number")
    return int(value)


def between(written: Map, low: tuple[str, int], high: tuple[str, int | None]) -> Counts:
    """Counts from a minimum and a maximum field, each with its default."""
    minimum, maximum = written.count(*low), written.count(high[0])
    maximum = high[1] if maximum is None else maximum
    steady = minimum if maximum is None else min(minimum, maximum)
    return Counts(steady, maximum, written.origin(low[0]), written.origin(high[0]))


def rolling(counts: Counts, surge: IntOrPercent = QUARTER, unavailable: IntOrPercent = QUARTER) -> Counts:
    """Counts with a rolling update. If no old pod may go first, it needs room for one new pod; more only speeds it."""
    most = counts.known_ceiling
    counts = counts._replace(surge=min(surge.rounded_up(most), most), rollout=Rollout.NONE)
    if not counts.surge or unavailable.rounded_down(counts.steady or 1):
        return counts
    up_to = 99 // unavailable.amount if unavailable.amount else None  # the most of which a percentage rounds to 0
    return counts._replace(rollout=Rollout.ONE_MORE, rollout_origin=unavailable.origin, rollout_up_to=up_to)


def updated_by(counts: Counts, strategy: Map) -> Counts:
    """Counts with the update that a Deployment's `strategy` gives."""
    return counts if strategy.text("type") == "Recreate" else rolling_as(counts, strategy.map("rollingUpdate"))


def rolling_as(counts: Counts, update: Map) -> Counts:
    """Counts with a rolling `update`, whose `maxSurge` and `maxUnavailable` default as a Deployment's do."""
    surge, unavailable = (IntOrPercent.read(update, key, QUARTER) for key in ("maxSurge", "maxUnavailable"))
    return rolling(counts, surge, unavailable)._replace(rollout_fix="set maxUnavailable to 1 or more")
