"""Pairs workloads with quotas by the words that their paths share: `apps/prod` with `quotas/prod`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, groupby

from quota_lint.deploy.bundles import Candidate
from quota_lint.deploy.discovery.conventions import Words, environments_differ
from quota_lint.deploy.placement.conflicts import Conflicts
from quota_lint.deploy.placement.members import Member
from quota_lint.source.tree import is_within, parent

Group = list[Member]  # members that land together; the others were matched to the first


class Pairing:
    """Groups the members of a namespace.

    A member's label is the words of its name that tell alternatives apart. A member that runs workloads starts a group,
    and takes in those whose label is part of its own: `apps/prod/eu` takes `quotas/prod` and `common`.
    """

    def __init__(self, members: list[Member], conflicts: Conflicts, has_rival_quotas: bool) -> None:
        self._conflicts = conflicts.ids
        self._has_rival_quotas = has_rival_quotas
        vocabulary = frozenset[str]().union(*(m.environments | conflicts.labels[m.candidate] for m in members))
        vocabulary -= frozenset.intersection(*(member.words for member in members))
        self._labels = {member.candidate: member.words & vocabulary for member in members}
        running, passive = [m for m in members if m.runs_workloads], [m for m in members if not m.runs_workloads]
        self._running = sorted(running, key=lambda m: (not m.candidate.explicit, -len(self._labels[m.candidate])))
        self._by_label: dict[Words, list[Member]] = defaultdict(list)
        self._passive_by_word: dict[str, list[Member]] = defaultdict(list)
        in_use = frozenset[str]().union(*(self._labels[member.candidate] for member in running))
        among_passive = Counter(number for member in passive for number in self._conflicts[member.candidate])
        envs = {member.environments for member in passive if member.has_quota and member.environments}
        for member in members:
            if not member.is_alternative:
                is_one_of_several = len(envs) > 1 and member.environments in envs
                has_rival = any(among_passive[number] > 1 for number in self._conflicts[member.candidate])
                self._index(member, in_use, is_only_choice=not (has_rival or is_one_of_several))
        self._known_labels = frozenset(self._by_label)

    def _index(self, member: Member, in_use: Words, is_only_choice: bool) -> None:
        """Files a member by its label. A quota with a label that no workload uses fits all, if it has no rival."""
        label = self._labels[member.candidate]
        if member.runs_workloads:
            self._by_label[label].append(member)
        elif label & in_use or not label or is_only_choice:
            self._by_label[label & in_use].append(member)
            for word in label & in_use:
                self._passive_by_word[word].append(member)

    def groups(self) -> Iterator[Group]:
        placed: set[Candidate] = set()
        for first in self._running:
            if first.candidate not in placed:
                group = self._group(first)
                placed.update(member.candidate for member in group)
                yield group

    def _group(self, first: Member) -> Group:
        """The group that `first` starts: closest matches first, and neither of two that are as close and conflict."""
        label = self._labels[first.candidate]

        def rank(member: Member) -> tuple[int, int]:
            return -len(self._labels[member.candidate] & label), len(self._labels[member.candidate] - label)

        group, taken = [first], set(self._conflicts[first.candidate])
        matches = sorted((member for member in self._matches(label) if self._admits(first, member)), key=rank)
        for _, equals in groupby(matches, key=rank):
            free = [member for member in equals if taken.isdisjoint(self._conflicts[member.candidate])]
            counts = Counter(number for member in free for number in self._conflicts[member.candidate])
            group += [member for member in free if all(counts[one] == 1 for one in self._conflicts[member.candidate])]
            taken.update(counts)
        return group

    def _matches(self, label: Words) -> Iterable[Member]:
        """The members whose label is part of this one, and the quotas whose label holds all of this one."""
        parts = sorted(_parts_of(label, self._known_labels), key=lambda part: (len(part), sorted(part)))
        found = [member for part in parts for member in self._by_label[part]]
        if label:
            fewest = min((self._passive_by_word[word] for word in sorted(label)), key=len)
            found += [member for member in fewest if label <= self._labels[member.candidate]]
        return {member.candidate: member for member in found}.values()

    def _admits(self, first: Member, other: Member) -> bool:
        if other.candidate is first.candidate or environments_differ(first.environments, other.environments):
            return False
        if first.candidate.explicit:  # a named cluster takes a quota that it lacks; `strays` adds other workloads
            is_wanted = not other.runs_workloads or (
                other.has_quota and not first.has_quota and not first.candidate.stated
            )
            return other.candidate.everywhere or (is_wanted and not other.candidate.deployed)
        if not other.runs_workloads:
            return True
        if self._has_rival_quotas and self._labels[first.candidate] and not self._labels[other.candidate]:
            # `k8s/db.yaml` goes with both `k8s/web-dev.yaml` and `k8s/web-prod.yaml`; `cache/` is not known to.
            return not first.is_alternative and is_within(parent(first.candidate.name), other.candidate.name)
        return not first.is_alternative


def _parts_of(label: Words, known: frozenset[Words]) -> set[Words]:
    """The known labels that are all or part of this one."""
    if len(known) > 2 ** len(label):  # it has fewer parts than there are labels to try
        return {frozenset(part) for size in range(len(label) + 1) for part in combinations(label, size)} & known
    return {part for part in known if part <= label}
