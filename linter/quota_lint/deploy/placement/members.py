"""Describes each candidate's part in a namespace that several of them touch."""

from typing import NamedTuple

from quota_lint.deploy.bundles import Bundle, Candidate
from quota_lint.deploy.discovery.conventions import ENVIRONMENTS, Environments, Words, is_base, words
from quota_lint.deploy.kinds import AUTOSCALER_KINDS
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.objects import QUOTA_KINDS, Object


class Member(NamedTuple):
    """A candidate's part in one namespace."""

    candidate: Candidate
    bundles: list[Bundle]
    words: Words  # of its name
    environments: Words
    constraints: list[Object]  # its quotas and LimitRanges
    has_quota: bool
    runs_workloads: bool  # rather than only making the namespace ready
    is_alternative: bool  # it takes in quotas, but is never summed with another's workloads

    @property
    def is_complete(self) -> bool:
        return self.has_quota and self.runs_workloads

    @property
    def is_by_hand(self) -> bool:
        """Whether no deployer names it, even through a path that is not known."""
        return not self.candidate.deployed and self.candidate.variant is None

    def workloads(self, namespace: str) -> list[Object]:
        return [one for bundle in self.bundles for one in bundle.workloads.get(namespace, ())]


def member_of(candidate: Candidate, bundles: list[Bundle], namespace: str | None, environments: Environments) -> Member:
    """A candidate's part in one namespace, or for None in the whole cluster."""
    constraints = [one for bundle in bundles for one in bundle.constraints.get(namespace, ())]
    has_quota = any(one.group_kind in QUOTA_KINDS for one in constraints)
    has_quota |= candidate.has_cluster_quota
    running = (bundle for bundle in bundles if not only_caps_and_scales(bundle))
    has_workloads = any(bundle.workloads if namespace is None else namespace in bundle.workloads for bundle in running)
    gaps = [gap for bundle in bundles for gap in bundle.gaps if not gap.only_kinds]
    may_run = not constraints and any(gap.namespaces is None or namespace in gap.namespaces for gap in gaps)
    # An overlay that would have brought its own quota is an alternative, though it cannot be built.
    has_failed = all(each.is_empty for each in bundles) and any(
        gap.holds_quota for each in bundles if each.node.kind == "overlay" for gap in each.gaps
    )
    envs = environments_of(candidate, bundles, environments)
    runs_workloads, is_alternative = candidate.explicit or has_workloads or may_run, candidate.explicit or has_failed
    name = words(candidate.name) | envs
    return Member(candidate, bundles, name, envs, constraints, has_quota, runs_workloads, is_alternative)


def only_caps_and_scales(bundle: Bundle) -> bool:
    """Whether a bundle has a quota and at most autoscalers, which must be for the workloads of another."""
    kinds = (one.group_kind for objects in bundle.workloads.values() for one in objects)
    return bool(bundle.quota_namespaces) and AUTOSCALER_KINDS.issuperset(kinds)


def environments_of(candidate: Candidate, bundles: list[Bundle], environments: Environments) -> Words:
    """The environments that a candidate's name gives. A cluster whose name gives none has those of its paths."""
    if not candidate.deployed:
        return environments.of(candidate.name)
    of_paths = (environments.of(bundle.node.name) for bundle in bundles if bundle.node.name)
    return words(candidate.name) & ENVIRONMENTS or frozenset[str]().union(*of_paths)


def with_alternatives(members: list[Member], namespace: str) -> list[Member]:
    """Marks the members that are alternatives although no name of an object shows it."""
    if not any(member.runs_workloads for member in members):
        return [member._replace(runs_workloads=not member.constraints) for member in members]
    complete = [member for member in members if member.is_complete]
    has_deployed_quota = any(member.has_quota and member.candidate.deployed for member in members)
    others = [member for member in members if not _is_spare_chart(member)]
    names = {words(one.name) for each in others for one in each.workloads(namespace)} if others != members else set()

    def is_alternative(member: Member) -> bool:
        if member.is_by_hand and member.is_complete and has_deployed_quota:
            return True  # `lab/` has a quota of its own, beside a cluster's
        if namespace == UNNAMED:  # nothing shows that an overlay or chart shares its namespace with any other
            is_own_whole = member.is_complete and (member.bundles[0].is_built or not member.is_by_hand)
            return is_own_whole or (_is_spare_chart(member) and not all(map(_is_spare_chart, complete)))
        if _is_spare_chart(member):
            return _repeats(member, namespace, names)
        is_spare_base = member.runs_workloads and not member.has_quota and is_base(member.candidate.name)
        return is_spare_base and member.bundles[0].is_built and any(each.bundles[0].is_built for each in complete)

    return [member._replace(is_alternative=True) if is_alternative(member) else member for member in members]


def _is_spare_chart(member: Member) -> bool:
    """Whether a member is a chart that no deployer names, and whose release name is therefore made up."""
    return member.runs_workloads and not member.candidate.deployed and member.bundles[0].node.kind == "chart"


def _repeats(chart: Member, namespace: str, names: set[Words]) -> bool:
    """Whether a chart has a workload of one of these names: `shop-web` in the chart `shop` is `web`."""
    prefix = chart.words | words(namespace)
    own = {words(one.name) - prefix for one in chart.workloads(namespace)}
    return any(name - prefix in own for name in names)
