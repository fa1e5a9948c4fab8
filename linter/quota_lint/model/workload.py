"""Something that runs as a number of like units."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.pods import NOTHING, Claim, Name, Pod, Resources


class Rollout(Enum):
    """The room that an update needs before it can begin."""

    NONE = "none"  # an old unit may go first
    ONE_MORE = "one more"  # a new unit starts before an old one goes
    ONE_ABOVE_CEILING = "ceiling + 1"  # the same, for units that pile up to their ceiling
    SECOND_SET = "second set"  # as many new units start as there are old ones
    WHOLE_SURGE = "whole surge"  # all of `surge` starts before an old unit goes
    PEAK = "peak"  # every such consumer surges at once


class Counts(NamedTuple):
    steady: int
    ceiling: int | None  # None is unbounded
    steady_origin: Origin
    ceiling_origin: Origin
    surge: int = 0
    rollout: Rollout = Rollout.NONE
    rollout_fix: str = ""  # how its manifest can make an update need less room, if it can
    rollout_origin: Origin | None = None  # the field that makes an update need room, where one is written
    rollout_up_to: int | None = None  # with more units than this, an old one may go first
    per_run: bool = False  # it needs room for one run, though its runs are not added to any total

    @classmethod
    def fixed(cls, number: int, origin: Origin) -> "Counts":
        return cls(number, number, origin, origin)

    @classmethod
    def up_to(cls, number: int | None, origin: Origin) -> "Counts":
        return cls(0, number, origin, origin)

    @property
    def peak(self) -> int | None:
        return None if self.ceiling is None else self.ceiling + self.surge

    @property
    def known_ceiling(self) -> int:
        """The most units that are known to run: the ceiling, or with none the minimum."""
        return self.steady if self.ceiling is None else self.ceiling

    @property
    def on_demand(self) -> bool:
        """Whether no unit runs all the time, though there must be room for one."""
        return self.per_run or (self.steady == 0 and self.ceiling != 0)

    def added_first(self, units: int) -> int:
        """How many new units an update must start, beside this many old ones, before an old one can go."""
        if self.rollout_up_to is not None and units > self.rollout_up_to:
            return 0
        match self.rollout:
            case Rollout.ONE_MORE:
                return min(units, 1)
            case Rollout.ONE_ABOVE_CEILING:
                return 1
            case Rollout.SECOND_SET:
                return units
            case Rollout.WHOLE_SURGE:
                return self.surge
        return 0

    def times(self, factor: int) -> "Counts":
        return self._replace(steady=self.steady * factor, ceiling=self.ceiling and self.ceiling * factor)


class Profile(NamedTuple):
    """A gateway sizing profile."""

    name: Name
    unclamped: frozenset[str]  # the resources that it measures with no upper clamp


class Workload(NamedTuple):
    owner: Object
    counts: Counts
    unit: str = "pod"
    pods: tuple[Pod, ...] = ()  # the shapes that a unit's pod can take; the first is the usual one
    claims: tuple[Claim, ...] = ()  # per unit, besides the pod's own
    objects: Mapping[str, int] = NOTHING  # per unit: `count/...` keys
    part: str = ""  # which of its owner's several workloads this is: "proxy"
    profile: Profile | None = None
    machine: Resources | None = None  # per unit: the `cpu` and `memory` of a virtual machine that is switched on

    @property
    def name(self) -> str:
        name = self.owner.name or f"{self.owner.body.map('metadata').get('generateName', '')}*"
        return f"{name} ({self.part})" if self.part else name

    @property
    def all_claims(self) -> tuple[Claim, ...]:
        return self.claims + self.pods[0].claims if self.pods else self.claims

    def refused(self, pod: Pod) -> str:
        """The start of a message about one of its shapes."""
        subject = str(self) if self.owner.kind == "Pod" else f"every {self.unit} of {self}"
        return f"{subject} is refused {pod.when}".rstrip()

    def __str__(self) -> str:
        return f"{self.owner.kind} {self.name}"
