"""Puts together the folders that are applied by hand to one cluster.

Alone, each is a cluster of its own, since nothing in its repository says where it goes. What it meets does say so.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from quota_lint.deploy.discovery.conventions import Words
from quota_lint.external.matching import Combination, MatchedClusters, Side, packed
from quota_lint.model.cluster import Cluster
from quota_lint.model.objects import NAMESPACE
from quota_lint.model.prose import listed

Matches = dict[Side, list[MatchedClusters]]  # for each cluster of this repository, what it meets


def mark_parts(sides: Iterable[Side]) -> None:
    """A part is applied by hand, bears on no namespace but its own, and has no rival for a cluster-scoped object."""
    defined: dict[Side, list[Hashable]] = {}
    paths: dict[Hashable, set[str]] = defaultdict(set)
    for side in sides:
        cluster = side.content
        if isinstance(cluster, Cluster) and cluster.is_by_hand and not side.is_cluster_wide:
            objects = [one for one in cluster.cluster_scoped if one.group_kind != NAMESPACE]
            keys: list[Hashable] = [(side.source, side.environment, one.group_kind, one.name) for one in objects]
            for key, one in zip(keys, objects, strict=True):
                paths[key].add(one.origin.path)
            if all(gap.namespaces is not None for gap in cluster.gaps):
                defined[side] = keys
    for side, keys in defined.items():
        side.is_part = all(len(paths[key]) == 1 for key in keys)


def with_parts_combined(matches: Matches) -> Matches:
    """Parts become one cluster if they are for one environment, meet the same clusters and share no namespace."""
    matches = _with_spanned_combined(matches)
    groups: dict[Hashable, list[Side]] = defaultdict(list)
    for side, meetings in matches.items():
        met = tuple(frozenset(meeting.sides) for meeting in meetings)
        groups[(side.environment, met) if side.is_part and all(met) else side].append(side)
    return dict(match for group in groups.values() for match in _combined(group, matches))


def _with_spanned_combined(matches: Matches) -> Matches:
    """Under a quota that spans namespaces, a part is summed with each cluster, and parts that are no alternatives."""
    by_quotas: dict[frozenset[Side], dict[Combination, set[str]]] = defaultdict(dict)
    combined: Matches = defaultdict(list)
    for side, meetings in matches.items():
        for meeting in meetings:
            if not side.is_cluster_wide and (quotas := frozenset(each for each in meeting.sides if each.spans)):
                by_quotas[quotas][side, *meeting.sides] = meeting.namespaces
            else:
                combined[side].append(meeting)
    for by_combination in by_quotas.values():
        sums = packed(by_combination, is_summed=True)
        for sides, namespaces in sums:
            parts = [side for side in sides if side in matches]
            meeting = MatchedClusters({side: None for side in sides if side not in matches}, namespaces)
            distinct = listed((part.name for part in parts if not all(part in each.sides for each in sums)), most=2)
            name = next((side.name for side in parts if not side.is_part), _name(parts, meeting, distinct))
            combined[_whole(parts, name) if len(parts) > 1 else parts[0]].append(meeting)
    return combined


def _combined(group: list[Side], matches: Matches) -> Iterator[tuple[Side, list[MatchedClusters]]]:
    users = Counter(name for side in group for name in side.namespaces)
    parts = [side for side in group if all(users[name] == 1 for name in side.namespaces)]
    left = dict.fromkeys(group)
    if len(parts) > 1:
        for side in parts:
            del left[side]
        for same in zip(*(matches[side] for side in parts), strict=True):
            meeting = MatchedClusters(same[0].sides, {name for each in same for name in each.namespaces})
            yield _whole(parts, _name(parts, meeting)), [meeting]
    yield from ((side, matches[side]) for side in left)


def _name(parts: Sequence[Side], meeting: MatchedClusters, distinct: str = "") -> str:
    """That of what they meet, after their environment if the name does not say it, or else what sets them apart."""
    name = listed((side.name for side in meeting.sides), most=2)
    unsaid = _environment(parts).difference(*(side.environment for side in meeting.sides))
    first = "-".join(sorted(unsaid)) or distinct
    return f"{first} with {name}" if first else name


def _environment(parts: Sequence[Side]) -> Words:
    return frozenset[str]().union(*(part.environment for part in parts))


def _whole(parts: Sequence[Side], name: str) -> Side:
    cluster = Cluster(name)
    whole = Side(cluster, parts[0].source, _environment(parts), (each for side in parts for each in side.namespaces))
    for side in parts:
        part = side.content
        assert isinstance(part, Cluster)
        whole.quota_namespaces |= side.quota_namespaces
        cluster.nodes = part.nodes if cluster.nodes is None else cluster.nodes
        cluster.namespaces |= part.namespaces
        cluster.cluster_scoped += part.cluster_scoped
        cluster.gaps += part.gaps
        cluster.inferred |= part.inferred
        cluster.objects_by_source += part.objects_by_source
    return whole
