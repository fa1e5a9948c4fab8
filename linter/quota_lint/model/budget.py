"""Caps, and the consumers that they cover. Every quota system is put in these terms."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from quota_lint.model.gaps import Gap
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.pods import Amount
from quota_lint.model.quantity import Quantity
from quota_lint.model.workload import Counts, Rollout

Charge = Mapping[str, Quantity]

LIVE = "Live"  # the kind of the one consumer that stands for what an export shows and git does not hold


class Part(NamedTuple):
    """One line of a unit's receipt: a container, the overhead, a claim."""

    label: str
    amounts: Mapping[str, Amount]


class Consumer(NamedTuple):
    """Something that a budget charges: a charge for each unit, and counts. Keys are spelled as the budget does."""

    kind: str
    name: str
    origin: Origin
    counts: Counts
    each: Charge  # per unit
    unit: str = "pod"
    owner: Object | None = None  # None for what no manifest asks for: automatic objects, reserved room
    largest: Charge | None = None  # per unit at the ceiling, where a unit can grow beyond `each`
    unbounded: frozenset[str] = frozenset()  # keys on which even `largest` is only a lower bound
    receipt: Callable[[], list[Part]] = list
    # For a key, and whether at the ceiling: the parts of a unit's charge that its manifest does not state.
    unwritten: Callable[[str, bool], list[tuple[Origin, str]]] | None = None

    @classmethod
    def itemised(
        cls, kind: str, name: str, owner: Object | None, counts: Counts, unit: str, parts: list[Part]
    ) -> "Consumer":
        """A consumer whose unit is charged the sum of its parts."""
        each: dict[str, Quantity] = {}
        for part in parts:
            for key, amount in part.amounts.items():
                each[key] = each.get(key, 0) + amount.value
        origin = owner.origin if owner else counts.steady_origin
        return cls(kind, name, origin, counts, each, unit, owner, receipt=parts.copy)

    @property
    def at_ceiling(self) -> Charge:
        return self.largest or self.each

    @property
    def at_most(self) -> Charge:
        """The most that one unit takes. A hook may take more than it adds to the ceiling."""
        return {key: max(amount, self.each.get(key, 0)) for key, amount in self.at_ceiling.items()}

    def __str__(self) -> str:
        return self.name if self.kind == LIVE and not self.owner else f"{self.kind} {self.name}"


class Cap(NamedTuple):
    amount: Quantity  # as enforced
    origin: Origin
    enforced: bool = True  # False for a key that the server accepts and then ignores


class Total(NamedTuple):
    steady: Quantity = 0
    ceiling: Quantity = 0
    peak: Quantity = 0
    unbounded: bool = False  # `ceiling` and `peak` are only lower bounds


class System(NamedTuple):
    name: str
    refusal: str  # what happens past a cap: "the rest are refused"
    negotiated: bool = False  # caps are raised by asking, not by editing the line that states them
    keys: tuple[str, ...] = ()  # those that each of its budgets lists, even if nothing caps or uses them
    scope: str = ""  # what one budget covers, where that is not namespaces: "OSC account"
    unit: str = ""  # the one kind of unit in its namespace that it charges, where pods are nothing to it


class Budget:
    __slots__ = (
        "_summed",
        "_totals",
        "caps",
        "cluster",
        "consumers",
        "fix_for",
        "gaps",
        "is_scoped",
        "name",
        "namespace",
        "namespaces",
        "origin",
        "owner",
        "remarks",
        "request",
        "system",
        "title",
        "unknown_caps",
        "unread",
        "used",
    )

    def __init__(
        self,
        system: System,
        cluster: str,
        namespace: str,
        owner: Object | None = None,
        caps: Mapping[str, Cap] | None = None,
    ) -> None:
        self.system = system
        self.cluster = cluster
        self.namespace = namespace
        self.namespaces: Sequence[str] = (namespace,)  # more than one for a quota that spans namespaces
        self.owner = owner
        self.name = owner.name if owner else None  # None where consumers have no quota
        self.title = str(owner) if owner else "no quota"
        self.origin = owner.origin if owner else None
        self.caps = caps or {}
        self.is_scoped = False  # it covers only the pods or claims that its scopes match
        self.unknown_caps: Sequence[str] = ()  # keys that are capped, at a value that is malformed or not in git
        self.consumers: list[Consumer] = []
        self.gaps: list[str] = []  # why its totals are incomplete, besides its namespaces' own gaps
        self.unread: list[Gap] = []  # the gaps, in any cluster, that may hide its consumers or caps
        self.used: dict[str, Quantity] = {}  # by key, what an export says is in use now
        self.remarks: list[str] = []  # what `size` says besides the numbers: sentences with no full stop
        self.request: Callable[[Charge], dict[str, object]] | None = None  # the manifest that asks for these caps
        self.fix_for: Callable[[Charge], str] | None = None  # words a fix, where that is not "raise the cap"
        self._totals: dict[str, Total] = {}
        self._summed = -1  # how many consumers `_totals` holds

    @property
    def totals(self) -> dict[str, Total]:
        """The system's keys, the capped ones, then the others that are charged."""
        if self._summed != len(self.consumers):  # reservations and live use are added late
            self._summed = len(self.consumers)
            sums: dict[str, tuple[int, int, int, bool]] = dict.fromkeys((*self.system.keys, *self.caps), _ZERO)
            for consumer in self.consumers:
                counts, most = consumer.counts, consumer.counts.known_ceiling
                for key, largest in consumer.at_ceiling.items():
                    steady, ceiling, peak, unbounded = sums.get(key, _ZERO)
                    sums[key] = (
                        steady + counts.steady * consumer.each.get(key, 0),
                        ceiling + most * largest,
                        peak + (most + counts.surge) * largest,
                        unbounded or key in consumer.unbounded or (counts.ceiling is None and largest > 0),
                    )
            self._totals = {key: Total(*each) for key, each in sums.items()}
        return self._totals

    def floor(self, key: str) -> Quantity:
        """The steady state, with room for one unit of anything that runs on demand."""
        idle = (consumer.each.get(key, 0) for consumer in self.consumers if consumer.counts.on_demand)
        return self.totals[key].steady + max(idle, default=0)

    def ceiling(self, key: str) -> Quantity:
        return self.totals[key].ceiling

    def to_roll(self, consumer: Consumer, key: str) -> Quantity:
        """The cap below which an update of `consumer` can stall; 0 if there is none."""
        return max(self.to_roll_at_steady(consumer, key), self.to_roll_at_ceiling(consumer, key))

    def to_roll_at_steady(self, consumer: Consumer, key: str) -> Quantity:
        """The cap below which every update of `consumer` stalls; 0 if there is none."""
        counts = consumer.counts
        if counts.rollout is Rollout.ONE_ABOVE_CEILING:
            return 0
        added = counts.added_first(counts.steady) * consumer.each.get(key, 0)
        return added and self.totals[key].steady + added

    def to_roll_at_ceiling(self, consumer: Consumer, key: str) -> Quantity:
        """The same with everything at its maximum, for a consumer that grows with the load."""
        counts, one = consumer.counts, consumer.at_ceiling.get(key, 0)
        if counts.rollout is Rollout.PEAK:
            return one and self.totals[key].peak
        grows = counts.known_ceiling > counts.steady or counts.rollout is Rollout.ONE_ABOVE_CEILING
        added = counts.added_first(counts.known_ceiling) * one if grows else 0
        return added and self.ceiling(key) + added

    def needed(self, key: str) -> Quantity:
        """The lowest cap that no sizing rule objects to."""
        rolling = (
            self.to_roll(consumer, key) for consumer in self.consumers if consumer.counts.rollout is not Rollout.NONE
        )
        return max(self.floor(key), self.ceiling(key), *rolling)

    def room_for(self, consumer: Consumer) -> int | None:
        """How many of its units fit with everything else at its ceiling. None if no cap limits it."""
        units = consumer.counts.known_ceiling
        fits = [
            units + (cap.amount - self.ceiling(key)) // each
            for key, cap in self.caps.items()
            if (each := consumer.at_ceiling.get(key))
        ]
        return max(min(fits), 0) if fits else None


_ZERO = Total()
