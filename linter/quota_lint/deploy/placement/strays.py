"""Holds workloads that pairing left with no quota against the only quota of the namespace that they name."""

from posixpath import basename
from typing import NamedTuple

from quota_lint.deploy.bundles import Bundle, Candidate
from quota_lint.deploy.discovery.conventions import environments_differ, is_base
from quota_lint.deploy.placement.conflicts import Conflicts
from quota_lint.deploy.placement.members import Member
from quota_lint.deploy.placement.pairing import Group
from quota_lint.model.cluster import UNNAMED


class Settled(NamedTuple):
    groups: list[Group]
    doubts: dict[Candidate, list[Member]]  # by a group's first candidate: the members that may land there too


def settle_strays(groups: list[Group], conflicts: Conflicts, namespace: str) -> Settled:
    """Sums each stray with the only group that it can belong to, or lends it that group's quota if the two conflict."""
    groups, doubts = [list(group) for group in groups], dict[Candidate, list[Member]]()
    with_quota = [group for group in groups if any(member.has_quota for member in group)]
    if namespace == UNNAMED and with_quota:
        groups = [part for group in groups for part in _given_apart(group)]
    deployed = [group for group in with_quota if _is_deployed(group)]
    kept = []
    for group in groups:
        may_stray = namespace != UNNAMED or group[0].candidate.given  # or else nothing shows that it is one namespace
        hosts = [
            host for host in _hosts(group, with_quota, deployed) if may_stray and not _environments_differ(group, host)
        ]
        open_hosts = [host for host in hosts if not _conflict(group, host, conflicts)]
        if len(hosts) == 1 and not _is_deployed(group) and not hosts[0][0].candidate.stated:
            if open_hosts:
                hosts[0] += [member for member in group if not _has(hosts[0], member)]
                continue
            lent = _lent(hosts[0], group, namespace)
            if not lent and _has_more(group[0], hosts[0], namespace):
                doubts.setdefault(hosts[0][0].candidate, []).append(group[0])
            group += lent
        else:
            for host in open_hosts:
                doubts.setdefault(host[0].candidate, []).append(group[0])
        kept.append(group)
    return Settled(kept, doubts)


def _given_apart(group: Group) -> list[Group]:
    """Parts the given workloads of a group with no quota from its others, which are not meant to meet any quota."""
    given = [member for member in group if member.runs_workloads and member.candidate.given]
    others = [member for member in group if member.runs_workloads and not member.candidate.given]
    if not (given and others) or any(member.has_quota for member in group):
        return [group]
    passive = [member for member in group if not member.runs_workloads]
    return [given + passive, others + passive]


def _hosts(group: Group, with_quota: list[Group], deployed: list[Group]) -> list[Group]:
    """The groups that this one may be part of."""
    first, quotas = group[0], [member for member in group if member.has_quota]
    if first.candidate.stated and not quotas:  # its quota may have been left off the list of its paths
        others = (host for host in with_quota if not host[0].candidate.stated)
        name = first.candidate.name
        return [host for host in others if not host[0].candidate.explicit or basename(host[0].candidate.name) == name]
    if first.candidate.explicit or (first.is_alternative and is_base(first.candidate.name)):
        return []
    if not quotas:  # even an Application, for the in-cluster address, may run in a cluster that Flux fills
        return [] if any(bundle.quota_namespaces for bundle in first.bundles) else with_quota
    return [] if _is_deployed(group) else [host for host in deployed if _has(host, quotas[0])]


def _is_deployed(group: Group) -> bool:
    return any(member.runs_workloads and not member.is_by_hand for member in group)


def _has(group: Group, member: Member) -> bool:
    return any(other.candidate is member.candidate for other in group)


def _environments_differ(group: Group, host: Group) -> bool:
    return any(environments_differ(group[0].environments, member.environments) for member in host)


def _conflict(group: Group, host: Group, conflicts: Conflicts) -> bool:
    own = [member for member in group if not _has(host, member)]
    if group[0].candidate.stated:  # it is at odds with every named cluster, so only its objects can tell
        keys = {key for member in own for bundle in member.bundles for key in bundle.keys}
        return any(not keys.isdisjoint(bundle.keys) for member in host for bundle in member.bundles)
    ids = set[int]().union(*(conflicts.ids[member.candidate] for member in own))
    is_marked = any(member.is_alternative and member.is_by_hand for member in (*own, host[0]))
    is_marked &= not group[0].candidate.given
    return is_marked or any(not ids.isdisjoint(conflicts.ids[member.candidate]) for member in host)


def _has_more(member: Member, host: Group, namespace: str) -> bool:
    """Whether plain files that repeat some of a group's workloads also have others, which may be applied beside it."""
    known = {(one.group_kind, one.name) for each in host for one in each.workloads(namespace)}
    is_plain = not any(bundle.is_built for bundle in member.bundles)
    return is_plain and any((one.group_kind, one.name) not in known for one in member.workloads(namespace))


def _lent(host: Group, group: Group, namespace: str) -> list[Member]:
    """The quotas and LimitRanges of `host`. One that an overlay or chart ships with its own workloads is not lent."""
    lent = []
    for member in host:
        bundles = [
            _constraints(each, namespace)
            for each in member.bundles
            if not (each.is_built and namespace in each.workloads)
        ]
        if member.constraints and not _has(group, member):
            lent.append(
                member._replace(bundles=[each for each in bundles if each.namespaces[namespace]], runs_workloads=False)
            )
    has_quota = any(namespace in bundle.quota_namespaces for member in lent for bundle in member.bundles)
    return lent if has_quota else []


def _constraints(bundle: Bundle, namespace: str) -> Bundle:
    objects = bundle.constraints.get(namespace, [])
    return Bundle(bundle.node, bundle.kinds, {namespace: objects}, bundle.only(namespace).cluster_scoped, [])
