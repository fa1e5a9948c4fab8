"""Decides which external clusters each cluster of this repository meets: by namespace, once for each that has it."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from posixpath import basename
from typing import NamedTuple

from quota_lint.deploy.discovery.conventions import Words, environments_differ
from quota_lint.external.live import LiveCluster
from quota_lint.model import limits
from quota_lint.model.cluster import Cluster
from quota_lint.model.errors import UsageError

OWN = "."  # the source of this repository's clusters


class Side:
    """One cluster of this repository, of a checkout or of an export."""

    def __init__(
        self, content: Cluster | LiveCluster, source: str, environment: Words, names: Iterable[str], stated: str = ""
    ) -> None:
        self.content = content
        self.name = content.name
        self.source = source  # the checkout's path. The clusters of one source are alternatives
        self.environment = environment
        self.namespaces = dict.fromkeys(names)
        self.stated = stated  # the cluster that the config gives it to, if any
        self.quota_namespaces: set[str] = set()
        self.is_cluster_wide = False  # it may put a quota on a namespace that it does not name
        self.spans = False  # it has a quota on the sum of several namespaces
        self.is_part = False  # it may be one cluster with others of its source: see parts.py
        self.deployed_by: Side | None = None  # for this repository's: the checkout's cluster that deploys it
        self.deploys: set[tuple[str, str]] = set()  # and the source and namespace of the workloads that it deploys

    @property
    def has_quotas(self) -> bool:
        return self.is_cluster_wide or bool(self.quota_namespaces)

    def is_called(self, name: str) -> bool:
        return name in (self.name, basename(self.name))


Combination = tuple[Side, ...]  # at most one of each source


class MatchedClusters(NamedTuple):
    """External clusters that are taken to be one, and the namespaces that are checked there."""

    sides: dict[Side, None]
    namespaces: set[str]


class _Claim:
    """The clusters of one source that a name pairs with another. `cart/prod` leaves room beside it for `till`."""

    def __init__(self, sides: list[Side]) -> None:
        self._is_shared = all(side.is_part and side.environment for side in sides)
        self._namespaces = {name for side in sides for name in side.namespaces}

    def admits(self, other: Side) -> bool:
        return self._is_shared and other.is_part and self._namespaces.isdisjoint(other.namespaces)


class Matcher:
    def __init__(self, own: Sequence[Side], external: Sequence[Side]) -> None:
        self._by_namespace: dict[str, list[Side]] = {}
        for side in external:
            for name in side.namespaces:
                self._by_namespace.setdefault(name, []).append(side)
        self._cluster_wide = [side for side in external if side.is_cluster_wide]
        # An external cluster that bears the name of one of this repository's meets no rival of that one.
        named: dict[str, list[Side]] = {}
        for side in own:
            for name in {side.name, basename(side.name)} - {"."}:
                named.setdefault(name, []).append(side)
        self._namesakes: dict[str, list[Side]] = {}
        for side in external:
            if (name := side.stated or basename(side.name)) in named and (side.stated or side.has_quotas):
                self._namesakes.setdefault(name, []).append(side)
        claims = {name: _Claim(named[name]) for name in self._namesakes}
        self._claimed = {side: claims[name] for name, sides in self._namesakes.items() for side in sides}

    def meetings(self, own: Side) -> list[MatchedClusters]:
        """At least one. The first also has the namespaces that meet nothing. Raises UsageError."""
        allowed = self._allowed(own)
        names = own.namespaces | (dict.fromkeys(self._by_namespace) if own.is_cluster_wide else {})
        by_combination: dict[Combination, set[str]] = {}
        for name in names:
            for combination in _combinations(self._candidates(own, name, allowed), name):
                by_combination.setdefault(combination, set()).add(name)
        alone = by_combination.pop((), set())
        meetings = packed(by_combination, own.spans) or [MatchedClusters({}, set())]
        meetings[0].namespaces.update(alone)
        return meetings

    def _allowed(self, own: Side) -> Callable[[Side], bool]:
        twins = {side for name in (own.name, basename(own.name)) for side in self._namesakes.get(name, ())}
        twins |= {own.deployed_by} if own.deployed_by else set()
        sources = {side.source for side in twins}
        settled = {source: _Claim([side for side in twins if side.source == source]) for source in sources}

        def is_free(side: Side) -> bool:
            if side.source in settled and not settled[side.source].admits(side):
                return False
            return side not in self._claimed or self._claimed[side].admits(own)

        return lambda side: (
            side in twins or (is_free(side) and not environments_differ(own.environment, side.environment))
        )

    def _candidates(self, own: Side, name: str, allowed: Callable[[Side], bool]) -> list[list[Side]]:
        """By source, the clusters that have the namespace, or else those that may give it a quota."""
        by_source: dict[str, list[Side]] = {}
        for side in filter(allowed, self._by_namespace.get(name, ())):
            if (side.source, name) not in own.deploys or side.has_quotas:
                by_source.setdefault(side.source, []).append(side)
        named = set(by_source)
        for side in dict.fromkeys((*self._cluster_wide, *filter(None, [own.deployed_by]))):
            if allowed(side) and side.source not in named:
                by_source.setdefault(side.source, []).append(side)
        return list(by_source.values())


def packed(by_combination: dict[Combination, set[str]], is_summed: bool) -> list[MatchedClusters]:
    """Few meetings that hold all of these. Where a quota sums them, each is in every meeting that has room for it."""
    drafts: list[_Draft] = []
    for combination, namespaces in by_combination.items():
        if not (draft := next((each for each in drafts if each.has_room(combination, namespaces)), None)):
            drafts.append(draft := _Draft(is_summed))
        draft.add(combination, namespaces)
    for draft in drafts if is_summed else ():
        for combination, namespaces in by_combination.items():
            if draft.has_room(combination, namespaces):
                draft.add(combination, namespaces)
    return [draft.meeting for draft in drafts]


def _combinations(sources: list[list[Side]], namespace: str) -> list[Combination]:
    combinations: list[Combination] = [()]
    for sides in sources:
        longer = [(*each, side) for each in combinations for side in _partners(each, sides)]
        paired = {each[:-1] for each in longer}, {each[-1] for each in longer}
        left = [each for each in combinations if each not in paired[0]]
        unpaired = [side for side in sides if side not in paired[1]]
        left += [
            (*(other for other in combinations[0] if side in _partners((other,), sides)), side) for side in unpaired
        ]
        combinations = longer + left
        if len(combinations) > limits.EXTERNAL_COMBINATIONS:
            raise UsageError(
                f"namespace {namespace} can be put together in more than the limit of {limits.EXTERNAL_COMBINATIONS} "
                "ways; give --with the folder of one cluster in each checkout"
            )
    return combinations


def _partners(combination: Combination, sides: list[Side]) -> list[Side]:
    """Those of one source's clusters that can be the same cluster as these. A shared name settles it."""
    possible = [side for side in sides if not any(_differ(side, other) for other in combination)]
    names = {basename(other.name) for other in combination}
    return [side for side in possible if basename(side.name) in names] or possible


def _differ(one: Side, other: Side) -> bool:
    if one.stated and other.stated:
        return one.stated != other.stated
    return environments_differ(one.environment, other.environment)


class _Draft:
    """A meeting that may still take more sides. It keeps what they must not clash with, as they may be thousands."""

    def __init__(self, is_summed: bool) -> None:
        self.meeting = MatchedClusters({}, set())
        self._is_summed = is_summed  # across namespaces, so that it must be for one environment
        self._one_of_each_sort: dict[Hashable, Side] = {}
        self._namespaces: dict[str, set[str]] = {}  # by source

    def has_room(self, combination: Combination, namespaces: set[str]) -> bool:
        return self.meeting.namespaces.isdisjoint(namespaces) and all(
            self._namespaces.get(side.source, set()).isdisjoint(side.namespaces)
            and not any(self._clash(side, other) for other in self._one_of_each_sort.values())
            for side in combination
            if side not in self.meeting.sides
        )

    def _clash(self, one: Side, other: Side) -> bool:
        return _are_rivals(one, other) or (self._is_summed and _differ(one, other))

    def add(self, combination: Combination, namespaces: set[str]) -> None:
        self.meeting.namespaces.update(namespaces)
        for side in combination:
            if side not in self.meeting.sides:
                self.meeting.sides[side] = None
                self._namespaces.setdefault(side.source, set()).update(side.namespaces)
                self._one_of_each_sort[side.source, side.stated, side.environment, side.has_quotas, side.is_part] = side


def _are_rivals(one: Side, other: Side) -> bool:
    """Two clusters of a checkout are taken for one only if they are a tenant's, or parts for one environment.

    Of two of this repository's, one must be a part.
    """
    if one.stated and other.stated and one.stated != other.stated:
        return True
    if one.source == other.source == OWN:
        return not (one.is_part or other.is_part)
    are_parts = one.is_part and other.is_part and not environments_differ(one.environment, other.environment)
    return one.source == other.source and (one.has_quotas or other.has_quotas) and not are_parts
