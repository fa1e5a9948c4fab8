"""Brings a quota together with the workloads of other candidates, where nothing says outright that they meet."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from quota_lint.deploy.bundles import Bundle, Candidate, gap_bundle
from quota_lint.deploy.discovery.conventions import Environments
from quota_lint.deploy.placement.conflicts import Conflicts
from quota_lint.deploy.placement.expected import is_expected
from quota_lint.deploy.placement.lending import with_mutators
from quota_lint.deploy.placement.members import Member, member_of, with_alternatives
from quota_lint.deploy.placement.pairing import Group, Pairing
from quota_lint.deploy.placement.strays import settle_strays
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import QUOTA_KINDS
from quota_lint.model.prose import listed

STATE_FIX = "state what is deployed together under `clusters` in .quota-lint.yaml"


def infer_clusters(candidates: list[Candidate], environments: Environments) -> list[Candidate]:
    """The candidates, with each shared namespace gathered in those that are taken to be its clusters."""
    if len(candidates) < 2:
        return candidates
    if any(each.has_cluster_quota for each in candidates if not each.explicit):
        return with_mutators(_join_whole(candidates, environments), environments)
    return with_mutators(_join_by_namespace(candidates, environments), environments)


def _join_by_namespace(candidates: list[Candidate], environments: Environments) -> list[Candidate]:
    shared = dict(_shared_namespaces(candidates, environments))
    conflicts = Conflicts({member.candidate: None for members in shared.values() for member in members})
    leaving: dict[Candidate, set[str]] = defaultdict(set)
    arriving: dict[Candidate, list[Bundle]] = defaultdict(list)
    inferred: dict[Candidate, dict[str, str]] = defaultdict(dict)
    for namespace, members in shared.items():
        has_rival_quotas = conflicts.among(member.candidate for member in members if member.has_quota)
        paired = list(Pairing(members, conflicts, has_rival_quotas).groups())
        groups, doubts = settle_strays(paired, conflicts, namespace)
        unpaired = {member.candidate: _unpaired_gap(member).within(namespace) for member in _unpaired(members, groups)}
        for candidate, gap in unpaired.items():
            leaving[candidate].add(namespace)
            arriving[candidate].append(gap_bundle(candidate.bundles[0].kinds, [gap]))
        # An unpaired LimitRange may belong beside any of the quotas.
        defaults = [gap._replace(holds_quota=False) for gap in unpaired.values() if gap.hides_defaults][:1]
        primaries = _primaries(groups)
        for primary, group in primaries.items():
            joined = [member for member in group if member.candidate is not primary]
            arriving[primary] += [bundle.only(namespace) for member in joined for bundle in member.bundles]
            real = [member for member in group if not is_expected(member.candidate)]
            inferred[primary] |= {namespace: _reason(real, has_rival_quotas)} if len(real) > 1 else {}
            if any(member.has_quota for member in group):
                gaps = [*_unpaired_workloads(doubts.get(group[0].candidate, []), namespace), *defaults]
                arriving[primary] += [gap_bundle(primary.bundles[0].kinds, gaps)] if gaps else []
            for member in joined:
                leaving[member.candidate] |= set() if member.candidate in primaries else {namespace}
    return [each.holding([*_without(each, leaving[each]), *arriving[each]], inferred[each]) for each in candidates]


def _without(candidate: Candidate, namespaces: set[str]) -> list[Bundle]:
    return [bundle.without(namespaces) for bundle in candidate.bundles] if namespaces else candidate.bundles


def _shared_namespaces(candidates: list[Candidate], environments: Environments) -> Iterator[tuple[str, list[Member]]]:
    """The namespaces that several candidates touch, and in which there may be something to join."""
    by_namespace: dict[str, dict[Candidate, list[Bundle]]] = defaultdict(lambda: defaultdict(list))
    for candidate in candidates:
        for bundle in candidate.bundles:
            for namespace in bundle.touched:
                by_namespace[namespace][candidate].append(bundle)
    for namespace, parts in by_namespace.items():
        if len(parts) < 2 or (all(each.explicit for each in parts) and not any(each.stated for each in parts)):
            continue
        members = [member_of(candidate, bundles, namespace, environments) for candidate, bundles in parts.items()]
        if not any(member.constraints or member.has_quota for member in members):
            members = [member for member in members if namespace and not member.candidate.deployed]
        if len(members) > 1 and (namespace != UNNAMED or any(member.runs_workloads for member in members)):
            yield namespace, with_alternatives(members, namespace)


def _join_whole(candidates: list[Candidate], environments: Environments) -> list[Candidate]:
    """Puts all the candidates that can share a cluster in one, since a cluster-wide quota may select any namespace."""
    members = [member_of(candidate, candidate.bundles, None, environments) for candidate in candidates]
    groups = list(Pairing(members, Conflicts(candidates), has_rival_quotas=False).groups())
    joined = {member.candidate: member.candidate.holding([]) for group in groups for member in group}
    for primary, group in _primaries(groups).items():
        bundles = [bundle for member in group for bundle in member.bundles]
        namespaces = (name for bundle in bundles for name in bundle.namespaces if len(group) > 1)
        joined[primary] = primary.holding(bundles, dict.fromkeys(namespaces, _reason(group, has_rival_quotas=False)))
    for member in _unpaired(members, groups):
        joined[member.candidate] = member.candidate.holding(
            [gap_bundle(member.bundles[0].kinds, [_unpaired_gap(member)])]
        )
    return [joined.get(candidate, candidate) for candidate in candidates]


def _primaries(groups: list[Group]) -> dict[Candidate, Group]:
    """Chooses the candidate that gives each group its name.

    That is a deployed one; else its workloads, if they come from one place; else its quota.
    """
    appearances = Counter(member.candidate for group in groups for member in group)
    primaries = {}
    for group in groups:
        first, has_several = group[0], sum(member.runs_workloads for member in group) > 1
        own = [member for member in group if appearances[member.candidate] == 1]
        choices = [
            *(member for member in group[:1] if member.candidate.explicit),
            *(member for member in own if member.candidate.deployed and (member.has_quota or first.is_by_hand)),
            *(member for member in group[:1] if member.candidate.deployed),
            *(member for member in own if member.has_quota and has_several and not is_expected(member.candidate)),
            first,
        ]
        primaries[next((each for each in choices if each.candidate.name != "."), choices[0]).candidate] = group
    return primaries


def _reason(group: Group, has_rival_quotas: bool) -> str:
    paths = dict.fromkeys(member.candidate.name for member in group)
    names = listed(paths, most=4) if len(paths) > 1 else f"the files of {group[0].candidate.name}"
    why = "their paths share a name" if has_rival_quotas else "they share a namespace and do not collide"
    return f"{names} are deployed together: {why}"


def _unpaired(members: list[Member], groups: list[Group]) -> list[Member]:
    """The members with a quota or LimitRange that went to no group, though there are workloads."""
    placed = {member.candidate for group in groups for member in group}
    spare = [member for member in members if member.constraints and member.candidate not in placed]
    return [member for member in spare if not member.candidate.deployed] if groups else []


def _unpaired_gap(member: Member) -> Gap:
    one = next((one for one in member.constraints if one.group_kind in QUOTA_KINDS), member.constraints[0])
    message = f"{one} is not applied to anything: nothing shows which workloads {member.candidate.name} goes with"
    has_defaults = any(each.group_kind not in QUOTA_KINDS for each in member.constraints)
    gap = Gap(Cause.UNPAIRED_QUOTA, message, one.origin, STATE_FIX, notable=True)
    return gap._replace(holds_quota=member.has_quota, hides_defaults=has_defaults)


def _unpaired_workloads(members: list[Member], namespace: str) -> Iterator[Gap]:
    """A gap for a group that these members may be part of."""
    origins = [
        one.origin
        for member in members
        for one in member.workloads(namespace)
        if one.group_kind not in member.bundles[0].kinds.deployers  # what those deploy stands for them
    ]
    origins += [
        gap.origin for each in members for bundle in each.bundles for gap in bundle.gaps if gap.reaches(namespace)
    ]
    if origins:
        names = listed((member.candidate.name for member in members), most=3)
        message = f"nothing shows whether the workloads of {names} go to this cluster's namespace {namespace}"
        yield Gap(Cause.UNPAIRED_WORKLOADS, message, origins[0], STATE_FIX, hides_defaults=False).within(namespace)
