"""Works out which of the targets that touch a namespace can be in it at the same time."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations, groupby
from typing import NamedTuple

from quota_lint.deploy.names import ENVIRONMENTS, Words, environments_differ, words
from quota_lint.deploy.parcels import Parcel, Target
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.errors import InputError
from quota_lint.model.objects import QUOTA_KINDS, Object
from quota_lint.source.tree import is_within, parent

_MOST_WORDS = 4  # in the part of a label that is looked up


class Rivalry:
    """Targets are rivals when they define the same object, or each a cap on the same thing in one namespace."""

    def __init__(self, targets: Iterable[Target]) -> None:
        owners: dict[Hashable, list[Target]] = defaultdict(list)
        self.contests: dict[Target, set[int]] = defaultdict(set)
        self.labels: dict[Target, set[str]] = {}  # the words that tell it from its rivals
        for target in targets:
            self.labels[target] = set(target.variant or ())
            for claim in _claims(target):
                owners[claim].append(target)
        for contest, rivals in enumerate({tuple(rivals) for rivals in owners.values() if len(rivals) > 1}):
            names = [words(rival.name) for rival in rivals]
            common = frozenset.intersection(*names)
            for rival, name in zip(rivals, names, strict=True):
                self.contests[rival].add(contest)
                self.labels[rival] |= name - common

    def is_among(self, targets: Iterable[Target]) -> bool:
        """Whether any two of these are rivals."""
        entrants = Counter(contest for target in targets for contest in self.contests[target])
        return any(count > 1 for count in entrants.values())


def _claims(target: Target) -> set[Hashable]:
    claims: set[Hashable] = {"a cluster of its own"} if target.closed else set()
    for parcel in target.parcels:
        claims |= parcel.identities
        for namespace, one in parcel.placed():
            if one.group_kind in QUOTA_KINDS:
                claims.update((namespace, one.kind, cap) for cap in _caps(one, namespace))
    return claims


def _caps(quota: Object, namespace: str) -> list[Hashable]:
    """A namespace often has one quota for compute and one for counts. With no name, it may not be one namespace."""
    try:
        spec = quota.spec
        keys = spec.map("hard") if namespace != UNNAMED else ()
    except InputError:  # the quota's own stage reports that
        return [None]
    scope = repr((spec.get("scopes"), spec.get("scopeSelector")))
    return [(scope, key.removeprefix("requests.")) for key in keys] or [None]


class Member(NamedTuple):
    """A target's part in the namespace."""

    target: Target
    parcels: list[Parcel]
    words: Words
    has_quota: bool
    has_policy: bool
    active: bool  # it runs something there, rather than only making the namespace ready
    alone: bool = False  # it takes in policies, but is never summed with another's workloads


World = list[Member]  # the first is the one that the others were matched to


class Pairing:
    """Each active member is labelled with the words that tell alternatives apart, and takes in what matches those."""

    def __init__(self, members: list[Member], rivalry: Rivalry, rival_quotas: bool) -> None:
        self._contests = rivalry.contests
        self._rival_quotas = rival_quotas
        vocabulary = ENVIRONMENTS.union(*(rivalry.labels[member.target] for member in members))
        vocabulary -= frozenset.intersection(*(member.words for member in members))
        self._labels = {member.target: member.words & vocabulary for member in members}
        self._active = sorted((m for m in members if m.active), key=lambda m: -len(self._labels[m.target]))
        self._by_label: dict[Words, list[Member]] = defaultdict(list)
        self._passive_by_word: dict[str, list[Member]] = defaultdict(list)
        in_use = frozenset[str]().union(*(self._labels[member.target] for member in self._active))
        among_passive = Counter(contest for m in members if not m.active for contest in self._contests[m.target])
        stages = {m.words & ENVIRONMENTS for m in members if m.has_quota and not m.active} - {frozenset()}
        for member in members:
            if not member.alone:
                is_one_of_stages = len(stages) > 1 and member.words & ENVIRONMENTS in stages
                is_contested = any(among_passive[one] > 1 for one in self._contests[member.target])
                self._index(member, in_use, is_only_candidate=not (is_contested or is_one_of_stages))
        self._known_labels = frozenset(self._by_label)

    def _index(self, member: Member, in_use: Words, is_only_candidate: bool) -> None:
        label = self._labels[member.target]
        if member.active:
            self._by_label[label].append(member)
        elif label & in_use or not label or is_only_candidate:
            self._by_label[label & in_use].append(member)
            for word in label & in_use:
                self._passive_by_word[word].append(member)

    def worlds(self) -> Iterator[World]:
        placed: set[Target] = set()
        for seed in self._active:
            if seed.target not in placed:
                world = self._world(seed)
                placed.update(member.target for member in world)
                yield world

    def _world(self, seed: Member) -> World:
        label = self._labels[seed.target]

        def rank(member: Member) -> tuple[int, int]:
            return -len(self._labels[member.target] & label), len(self._labels[member.target] - label)

        world, taken = [seed], set(self._contests[seed.target])
        candidates = sorted((member for member in self._matches(label) if self._admits(seed, member)), key=rank)
        for _, equals in groupby(candidates, key=rank):
            free = [member for member in equals if taken.isdisjoint(self._contests[member.target])]
            entrants = Counter(contest for member in free for contest in self._contests[member.target])
            world += [member for member in free if all(entrants[one] == 1 for one in self._contests[member.target])]
            taken.update(entrants)
        return world

    def _matches(self, label: Words) -> Iterable[Member]:
        """Those whose label is part of this one, and the policies whose label holds all of this one."""
        parts = sorted(_parts_of(label, self._known_labels), key=lambda part: (len(part), sorted(part)))
        found = [member for part in parts for member in self._by_label[part]]
        if label:
            fewest = min((self._passive_by_word[word] for word in sorted(label)), key=len)
            found += [member for member in fewest if label <= self._labels[member.target]]
        return {member.target: member for member in found}.values()

    def _admits(self, seed: Member, other: Member) -> bool:
        if other.target is seed.target or environments_differ(seed.words, other.words):
            return False
        if seed.target.closed:
            return other.target.everywhere or (other.has_policy and not other.active and not other.target.deployed)
        if not other.active:
            return True
        if self._rival_quotas and self._labels[seed.target] and not self._labels[other.target]:
            return not seed.alone and is_within(parent(seed.target.name), other.target.name)
        return not seed.alone


def _parts_of(label: Words, known: frozenset[Words]) -> set[Words]:
    """The known labels that are the whole of this one, or a few of its words."""
    few, sizes = frozenset(sorted(label)[:12]), range(_MOST_WORDS + 1)
    candidates: Iterable[Words] = known
    if len(known) > 2 ** len(few):  # it has fewer parts than there are labels to try
        candidates = (frozenset(part) for size in sizes for part in combinations(few, size))
    parts = {part for part in candidates if len(part) in sizes and part <= few}
    return (parts | {label}) & known
