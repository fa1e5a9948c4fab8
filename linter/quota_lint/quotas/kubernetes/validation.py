"""What the API server calls invalid in a pod's resources, once all defaults are in."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from quota_lint.model.finding import Correction
from quota_lint.model.limit_range import Limit
from quota_lint.model.origin import Origin
from quota_lint.model.pods import (
    COMPUTE,
    SIDES,
    STANDARD_RESOURCES,
    Amount,
    Claim,
    Container,
    ContainerRole,
    Pod,
    Resources,
)
from quota_lint.model.prose import listed, respelling
from quota_lint.model.quantity import ONE, parse_quantity, show_quantity
from quota_lint.quotas.kubernetes import resources
from quota_lint.quotas.kubernetes.footprint import aggregate, side_of
from quota_lint.quotas.kubernetes.limit_ranges import CLAIM


class Objection(NamedTuple):
    """One reason to refuse a pod or claim."""

    subject: str  # "container app"
    reason: str  # follows the subject: "requests 2 cpu, above its limit of 1"
    origin: Origin
    fix: str
    keys: tuple[str, ...] = ()
    related: tuple[tuple[Origin, str], ...] = ()
    correction: Correction | None = None


def shown(amount: Amount, name: str) -> str:
    text = show_quantity(amount.value, name)
    return f"{text} (from {amount.source})" if amount.source else text


def how_to_set(amount: Amount | None, advice: str) -> str:
    """The end of a fix, where the value is not one that the container's own `resources` decide."""
    if amount and amount.forced:
        return f", by changing {amount.source}"
    return f": {advice}" if advice and (amount is None or amount.source) else ""


def is_to_blame(amount: Amount, other: Amount, holder: Origin) -> bool:
    """Whether `amount` and not `other` is blamed for their clash: it is no default, or a patch brought it in."""
    if amount.source or other.source:
        return not amount.source
    return amount.origin.path != other.origin.path == holder.path


def invalid_resources(pod: Pod, limits: Sequence[Limit]) -> Iterator[Objection]:
    """What is invalid in a pod's resources. `limits` serve only to keep the fixes within their bounds."""
    maxima = [limit.maximum for limit in limits if limit.type != CLAIM]
    for container in pod.containers:
        yield from _invalid_requirements(str(container), container, maxima)
    if pod.requests or pod.limits:
        yield from _invalid_requirements("the pod", pod, ())
        yield from _invalid_pod_level(pod)


def invalid_claim(claim: Claim) -> Iterator[Objection]:
    if claim.storage is None or (claim.storage.known and not claim.storage.value):
        origin = claim.storage.origin if claim.storage else claim.origin
        yield Objection(f"claim {claim.name}", "requests no storage", origin, "set resources.requests.storage above 0")


def mismatched_overhead(pod: Pod) -> Iterator[Objection]:
    declared, runtime = pod.declared_overhead, pod.runtime_class
    if not declared or (runtime and not runtime.found):
        return
    related: tuple[tuple[Origin, str], ...] = ()
    if runtime is None:
        against = "but names no RuntimeClass"
    elif _values(declared) == _values(runtime.overhead):
        return
    else:
        against = f"but RuntimeClass {runtime.name.text} has {_described(runtime.overhead) or 'none'}"
        related = tuple((each.origin, "the class's overhead") for each in runtime.overhead.values())[:1]
    reason = f"declares an overhead of {_described(declared)}, {against}"
    fix = "remove `overhead`: the server copies it from the RuntimeClass"
    yield Objection("the pod", reason, pod.written.origin("overhead"), fix, related=related)


def _values(amounts: Resources) -> dict[str, int]:
    return {name: amount.value for name, amount in amounts.items()}


def _described(amounts: Resources) -> str:
    return listed(f"{show_quantity(amount.value, name)} {name}" for name, amount in amounts.items())


def _invalid_requirements(subject: str, holder: Container | Pod, maxima: Sequence[Resources]) -> Iterator[Objection]:
    names = {**holder.limits, **holder.requests}
    for name in names:
        request, limit = holder.requests.get(name), holder.limits.get(name)
        if name not in COMPUTE and (objection := _invalid_special(subject, name, request, limit)):
            yield objection
        elif request and limit and request.known and limit.known and request.value > limit.value:
            yield _above_limit(subject, holder, name, maxima)
    pages = next((name for name in names if name.startswith(resources.HUGEPAGES)), None)
    if pages and names.keys().isdisjoint(COMPUTE):
        yield Objection(
            subject, f"asks for {pages} with no cpu or memory", names[pages].origin, "request cpu or memory too"
        )


def _above_limit(subject: str, holder: Container | Pod, name: str, maxima: Sequence[Resources]) -> Objection:
    request, limit = holder.requests[name], holder.limits[name]
    reason = f"requests {shown(request, name)} {name}, above its limit of {shown(limit, name)}"
    keys = (f"requests.{name}", f"limits.{name}")
    capped = any(name in each and each[name].value < request.value for each in maxima)
    dropped = isinstance(holder, Container) and limit.source and keys[1] in holder.withheld
    if not (capped or dropped):
        fix = f"set limits.{name} to {show_quantity(request.value, name)} or more, or request less"
        fix += how_to_set(limit, holder.advice if isinstance(holder, Container) else "")
    else:
        fix = f"request {show_quantity(limit.value, name)} {name} or less"
    if is_to_blame(limit, request, holder.written.origin()):
        return Objection(subject, reason, limit.origin, fix, keys, ((request.origin, "the request"),))
    return Objection(subject, reason, request.origin, fix, keys, ((limit.origin, "the limit"),))


def _invalid_special(subject: str, name: str, request: Amount | None, limit: Amount | None) -> Objection | None:
    """What is invalid in a resource other than cpu and memory."""
    amount = limit if limit and (not request or request.source) else request
    if amount is None or not amount.known:
        return None
    asks, keys = f"asks for {shown(amount, name)} {name}", (f"requests.{name}",)
    if not resources.is_container_resource(name):
        reason, correction = f"asks for {name}, which is no resource", Correction.of_typo(name, STANDARD_RESOURCES)
        return Objection(
            subject, reason, amount.origin, respelling(name, STANDARD_RESOURCES), keys, correction=correction
        )
    if resources.is_extended(name) and amount.value % ONE:
        return Objection(
            subject, f"{asks}, which comes only in whole units", amount.origin, "ask for a whole number", keys
        )
    if name.startswith(resources.HUGEPAGES):
        page = parse_quantity(name.removeprefix(resources.HUGEPAGES))
        if not page or page < 0 or amount.value % page:
            return Objection(
                subject, f"{asks}, which is no whole number of pages", amount.origin, "ask for whole pages", keys
            )
    if request and not resources.can_overcommit(name) and (not limit or (limit.known and limit.value != request.value)):
        fix = f"set limits.{name} to {show_quantity(request.value, name)}"
        return Objection(subject, f"{asks} without an equal limit", amount.origin, fix, keys)
    return None


def _invalid_pod_level(pod: Pod) -> Iterator[Objection]:
    for side in SIDES:
        summed = aggregate(pod.containers, side)
        for name, amount in side_of(pod, side).items():
            keys, total = (f"{side}.{name}",), show_quantity(summed.get(name, 0), name)
            if not resources.is_pod_level_resource(name):
                reason = f"sets {name} at pod level, where only cpu, memory and hugepages are allowed"
                yield Objection("the pod", reason, amount.origin, "move it to the containers", keys)
            elif amount.known and summed.get(name, 0) > amount.value and (side == "requests" or name not in COMPUTE):
                reason = f"has {keys[0]} {shown(amount, name)}, below the {total} of its containers"
                yield Objection("the pod", reason, amount.origin, f"set the pod's {keys[0]} to {total} or more", keys)
    for container in pod.containers:
        for name, limit in container.limits.items():
            outer = pod.limits.get(name)
            if container.role is ContainerRole.REGULAR and outer and outer.known and limit.value > outer.value:
                reason = f"has limits.{name} {shown(limit, name)}, above the pod's {shown(outer, name)}"
                fix = f"set its limits.{name} to {show_quantity(outer.value, name)} or less"
                yield Objection(
                    str(container), reason, limit.origin, fix, (f"limits.{name}",), ((outer.origin, "the pod's limit"),)
                )
