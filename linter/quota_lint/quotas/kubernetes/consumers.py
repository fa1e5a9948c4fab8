"""Puts a namespace's workloads and objects in a quota's terms."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

from quota_lint.model.budget import Consumer, Part
from quota_lint.model.namespace import Namespace
from quota_lint.model.origin import Origin
from quota_lint.model.pods import SIDES, ContainerRole, Pod
from quota_lint.model.quantity import ONE, Quantity
from quota_lint.model.workload import Counts, Workload
from quota_lint.quotas.kubernetes.counted import AUTOMATIC, object_charges
from quota_lint.quotas.kubernetes.defaulting import ITS_LIMIT
from quota_lint.quotas.kubernetes.footprint import claim_charge, pod_charge, pod_total, receipt, side_of
from quota_lint.quotas.kubernetes.hooks import one_step_at_a_time
from quota_lint.quotas.kubernetes.keys import CLASS_RESOURCE, DEVICES, canonical
from quota_lint.quotas.kubernetes.quota import Quota
from quota_lint.quotas.kubernetes.validation import shown
from quota_lint.workloads.context import ClusterIndex

T = TypeVar("T")
_COUNTS = ("count/", "services.", f"requests.{CLASS_RESOURCE}")

# One run's, since many clusters share a workload and a quota. It is keyed by their ids, so it keeps them too.
KnownConsumers = dict[tuple[int, int], tuple[Consumer | None, Workload, Quota]]


def consumers(
    admitted: Iterable[Workload], namespace: Namespace, cluster: ClusterIndex, quota: Quota, known: KnownConsumers
) -> Iterator[Consumer]:
    def consumer_of(workload: Workload) -> Consumer | None:
        if (key := (id(workload), id(quota))) not in known:
            known[key] = workload_consumer(workload, quota), workload, quota
        return known[key][0]

    yield from one_step_at_a_time(filter(None, map(consumer_of, admitted)))
    if quota.owner is None or quota.scopes:  # a scope matches only pods or claims
        return
    for owner, charge in object_charges(namespace, cluster, quota.spellings):
        if each := _spelled({key: amount for key, amount in charge.items() if amount}, quota):
            yield Consumer(owner.kind, owner.name, owner.origin, Counts.fixed(1, owner.origin), each, "object", owner)
    for kind, name, key in AUTOMATIC:
        if key in quota.spellings and name not in cluster.named(namespace.name, ("", kind)):
            origin = quota.owner.origin
            yield Consumer(kind, name, origin, Counts.fixed(1, origin), _spelled({key: ONE}, quota), "automatic object")


def workload_consumer(workload: Workload, quota: Quota) -> Consumer | None:
    """A workload as a quota charges it. None if nothing of it is charged."""
    pods = [pod for pod in workload.pods if quota.covers_pod(pod)]
    others = {} if quota.scopes else {key: number * ONE for key, number in workload.objects.items()}
    for claim in filter(quota.covers_claim, workload.all_claims):
        for key, amount in claim_charge(claim).items():
            others[key] = others.get(key, 0) + amount
    usual, *variants = [_added(pod_charge(pod), others) for pod in pods] or [others]
    unbounded = frozenset(key for pod in pods for key in pod.unbounded)
    each = _spelled({key: amount for key, amount in usual.items() if amount}, quota)
    if not each:
        return None
    largest: dict[str, Quantity] | None = None
    if variants or unbounded:
        keys = dict.fromkeys(key for charge in (usual, *variants, unbounded) for key in charge)
        largest = _spelled({key: max(charge.get(key, 0) for charge in (usual, *variants)) for key in keys}, quota)
    counts, bounds = workload.counts, [pod.most for pod in pods if pod.most is not None]
    if bounds:
        counts = counts._replace(ceiling=min(counts.known_ceiling, max(bounds)))
    owner, open_keys = workload.owner, frozenset(_spelled(dict.fromkeys(unbounded), quota))
    details = partial(_receipt, workload, quota), partial(_unwritten, pods)
    return Consumer(
        owner.kind, workload.name, owner.origin, counts, each, workload.unit, owner, largest, open_keys, *details
    )


def _added(charge: dict[str, Quantity], others: Mapping[str, Quantity]) -> dict[str, Quantity]:
    return charge | {key: charge.get(key, 0) + amount for key, amount in others.items()}


def _receipt(workload: Workload, quota: Quota) -> list[Part]:
    return [Part(part.label, _spelled(part.amounts, quota)) for part in receipt(workload)]


def _unwritten(pods: Sequence[Pod], key: str, at_ceiling: bool) -> list[tuple[Origin, str]]:
    """The amounts that a mutation forces, and the defaults of the containers that something adds."""
    side, _, name = canonical(key).partition(".")
    if side not in SIDES or not pods:
        return []
    pod = max(pods, key=lambda each: pod_total(each, side).get(name, 0)) if at_ceiling else pods[0]
    return [
        (amount.origin, f"{container}: {shown(amount, name)}")
        for container in pod.containers
        if container.role is not ContainerRole.INIT and (amount := side_of(container, side).get(name)) and amount.value
        if amount.forced or (container.advice and amount.source not in ("", ITS_LIMIT))
    ]


def _spelled(charge: Mapping[str, T], quota: Quota) -> dict[str, T]:
    """Enforced keys as the quota spells them. Of those that it does not list, only compute and storage are kept."""
    spelled = {}
    for key, amount in charge.items():
        if key in quota.spellings:
            for spelling in quota.spellings[key]:
                spelled[spelling] = amount
        elif key not in quota.caps and not (key.startswith(_COUNTS) or key.endswith(DEVICES)):
            spelled[key] = amount
    return spelled
