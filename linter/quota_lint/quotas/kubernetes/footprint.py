"""What a pod or a claim is charged, under each key's one canonical spelling."""

from collections.abc import Iterable

from quota_lint.model.budget import Part
from quota_lint.model.pods import SIDES, STANDARD_RESOURCES, Amount, Claim, Container, ContainerRole, Pod, Resources
from quota_lint.model.quantity import ONE, Quantity, round_up
from quota_lint.model.workload import Workload

PER_CLASS = ".storageclass.storage.k8s.io/"
CLAIM_KEYS = ("persistentvolumeclaims", "requests.storage")


def side_of(holder: Container | Pod, side: str) -> Resources:
    return holder.requests if side == "requests" else holder.limits


def aggregate(containers: Iterable[Container], side: str) -> dict[str, Quantity]:
    """The larger of all that runs together, and of each init container with the sidecars started before it."""
    running: dict[str, Quantity] = {}
    starting: dict[str, Quantity] = {}
    for container in containers:
        for name, amount in side_of(container, side).items():
            total = running.get(name, 0) + amount.value
            if container.role is ContainerRole.INIT:
                starting[name] = max(total, starting.get(name, 0))
            else:
                running[name] = total
    for name, total in starting.items():
        running[name] = max(total, running.get(name, 0))
    return running


def pod_total(pod: Pod, side: str) -> dict[str, Quantity]:
    """A pod's total requests or limits, without overhead."""
    return aggregate(pod.containers, side) | {name: amount.value for name, amount in side_of(pod, side).items()}


def pod_charge(pod: Pod) -> dict[str, Quantity]:
    requests, limits = pod_total(pod, "requests"), pod_total(pod, "limits")
    for name, amount in pod.overhead.items():
        requests[name] = requests.get(name, 0) + amount.value
        if limits.get(name):
            limits[name] += amount.value
    charge = {"pods": ONE, "count/pods": ONE}
    for name, total in requests.items():
        charge[f"requests.{name}"] = total
    for name in STANDARD_RESOURCES:
        if name in limits:
            charge[f"limits.{name}"] = limits[name]
    return charge


def claim_charge(claim: Claim) -> dict[str, Quantity]:
    charge = dict(zip(CLAIM_KEYS, (ONE, round_up(claim.storage.value, ONE) if claim.storage else 0), strict=True))
    if claim.storage_class:
        charge |= {f"{claim.storage_class}{PER_CLASS}{key}": amount for key, amount in charge.items()}
    return charge


def receipt(workload: Workload) -> list[Part]:
    """The parts of one unit. Init containers do not simply add up, so they need not sum to its charge."""
    parts = []
    for pod in workload.pods[:1]:
        parts += [Part(str(container), _keyed(container)) for container in pod.containers]
        parts.append(Part("pod level", _keyed(pod)))
        parts.append(Part("overhead", _overhead(pod)))
    for claim in workload.all_claims:
        origin = claim.storage.origin if claim.storage else claim.origin
        parts.append(
            Part(f"claim {claim.name}", {key: Amount(value, origin) for key, value in claim_charge(claim).items()})
        )
    return [part for part in parts if part.amounts]


def _keyed(holder: Container | Pod) -> dict[str, Amount]:
    return {f"{side}.{name}": amount for side in SIDES for name, amount in side_of(holder, side).items()}


def _overhead(pod: Pod) -> dict[str, Amount]:
    limits = pod_total(pod, "limits")
    return {
        f"{side}.{name}": amount
        for side in SIDES
        for name, amount in pod.overhead.items()
        if side == "requests" or limits.get(name)
    }
