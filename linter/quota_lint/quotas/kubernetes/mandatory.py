"""A quota on cpu or memory refuses every pod in which any container leaves that value out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from quota_lint.model.finding import Fault
from quota_lint.model.origin import Origin
from quota_lint.model.pods import Container, Pod
from quota_lint.model.prose import listed
from quota_lint.model.regex import regex
from quota_lint.model.workload import Profile, Workload
from quota_lint.quotas.kubernetes.footprint import side_of
from quota_lint.quotas.kubernetes.keys import canonical
from quota_lint.quotas.kubernetes.quota import Quota

DOCKER_FIX = "drop limits.cpu from the quota, since a CPU limit on Docker-in-Docker throttles all that runs inside it"

_DOCKER_IN_DOCKER = regex(r"\bdind\b")


class Omission(NamedTuple):
    pod: Pod
    container: Container
    key: str  # as the quota spells it
    quota: Quota


def omissions(pod: Pod, quotas: Sequence[Quota]) -> Iterator[Omission]:
    if pod.requests or pod.limits:  # any one pod-level value waives every key
        return
    for quota in quotas:
        if quota.mandatory and quota.covers_pod(pod):
            for key in quota.mandatory:
                side, name = canonical(key).split(".")
                yield from (
                    Omission(pod, each, key, quota) for each in pod.containers if name not in side_of(each, side)
                )


def undeclared_keys(workload: Workload, quotas: Sequence[Quota]) -> Iterator[Fault]:
    found = [omission for pod in workload.pods for omission in omissions(pod, quotas)]
    withheld = [each for each in found if canonical(each.key) in each.container.withheld]
    if withheld and workload.profile:
        yield _profile_conflict(workload, workload.profile, withheld)
    explained = {each.key for each in withheld}
    by_cause: dict[Origin, list[Omission]] = {}
    for each in found:
        if each.key not in explained:
            by_cause.setdefault(_removal(each) or each.container.origin, []).append(each)
    for origin, group in by_cause.items():
        yield _undeclared(workload, origin, group)


def _removal(omission: Omission) -> Origin | None:
    """The patch that took the value away, if one did."""
    side, name = canonical(omission.key).split(".")
    for wanted in dict.fromkeys((side, "limits")):  # a limit would have stood in for the request
        holder = omission.container.written
        for key in ("resources", wanted, name):
            if removed := holder.removed(key):
                return removed
            holder = holder.map(key) if key != name else holder
    return None


def _undeclared(workload: Workload, origin: Origin, group: list[Omission]) -> Fault:
    first = group[0].container
    fields = listed(canonical(each.key) for each in group)
    missing = listed((canonical(each.key) for each in group), "or")
    containers = list(dict.fromkeys(str(each.container) for each in group))
    verb = "sets" if len(containers) == 1 else "set"
    message = f"{workload.refused(group[0].pod)}: {listed(containers)} {verb} no {missing}, {_which_binds(group)}"
    fix = f"{first.advice or f'set {fields} under its resources'}, or give the namespace a LimitRange with defaults"
    if "limits.cpu" in (canonical(each.key) for each in group) and runs_unlimited_docker(group[0].pod):
        others = listed(canonical(each.key) for each in group if canonical(each.key) != "limits.cpu")
        fix = DOCKER_FIX + (others and f"; and {first.advice or f'set {others} under its resources'}")
    label, related = f"no {missing} here", _made_mandatory(group)
    if origin != first.origin:
        label, related = "removed here", (*related, (first.origin, f"the {first.role}"))
    keys = tuple(dict.fromkeys(each.key for each in group))
    return Fault(
        "undeclared-quota-key",
        message,
        origin,
        fix,
        label,
        related,
        keys,
        workload.owner,
        first.name,
        unread_input_may_fix=True,
    )


def runs_unlimited_docker(pod: Pod) -> bool:
    """Whether the pod has a Docker daemon that its author left with no CPU limit."""
    unlimited = (each for each in pod.containers if "cpu" not in each.limits)
    return any(_DOCKER_IN_DOCKER.search(f"{each.name} {each.written.get('image')}") for each in unlimited)


def _profile_conflict(workload: Workload, profile: Profile, group: list[Omission]) -> Fault:
    """The fault of a sizing profile that takes away a value which a quota makes mandatory."""
    keys = tuple(dict.fromkeys(each.key for each in group))
    message = (
        f"{workload.refused(group[0].pod)}: the profile {profile.name.text} leaves "
        f"{listed(str(each.container) for each in group)} with no {listed(keys, 'or')}, {_which_binds(group)}"
    )
    fix = (
        f"drop {listed(keys)} from the quota, give the namespace a LimitRange with defaults, or choose another profile"
    )
    related = _made_mandatory(group)
    return Fault("sizing-profile-conflict", message, profile.name.origin, fix, "", related, keys, workload.owner)


def _which_binds(group: list[Omission]) -> str:
    quotas = list(dict.fromkeys(str(each.quota.owner) for each in group))
    return f"which {listed(quotas)} {'makes' if len(quotas) == 1 else 'make'} mandatory"


def _made_mandatory(group: list[Omission]) -> tuple[tuple[Origin, str], ...]:
    return tuple(dict.fromkeys((each.quota.mandatory[each.key], "made mandatory here") for each in group))
