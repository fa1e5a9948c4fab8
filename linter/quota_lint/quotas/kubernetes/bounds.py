"""A LimitRange's `min`, `max` and ratio, against a container, a pod or a claim."""

from collections.abc import Iterator
from typing import NamedTuple

from quota_lint.model.limit_range import Limit
from quota_lint.model.origin import Origin
from quota_lint.model.pods import NOTHING, Amount, Claim, Pod, Resources
from quota_lint.model.prose import listed
from quota_lint.model.quantity import ONE, divide_up, show_quantity
from quota_lint.quotas.kubernetes.defaulting import ITS_LIMIT
from quota_lint.quotas.kubernetes.footprint import pod_total, side_of
from quota_lint.quotas.kubernetes.limit_ranges import CLAIM, CONTAINER, POD
from quota_lint.quotas.kubernetes.validation import Objection, how_to_set, is_to_blame, shown


class _Bounded(NamedTuple):
    subject: str
    requests: Resources
    limits: Resources
    origin: Origin
    advice: str = ""


def pod_out_of_bounds(pod: Pod, limit: Limit) -> Iterator[Objection]:
    if limit.type == CONTAINER:
        for each in pod.containers:
            yield from _check(_Bounded(str(each), each.requests, each.limits, each.origin, each.advice), limit)
    elif limit.type == POD:
        yield from _check(
            _Bounded("the pod", _totals(pod, "requests"), _totals(pod, "limits"), pod.written.origin()), limit
        )


def claim_out_of_bounds(claim: Claim, limit: Limit) -> Iterator[Objection]:
    if limit.type == CLAIM and claim.storage:
        yield from _check(_Bounded(f"claim {claim.name}", {"storage": claim.storage}, NOTHING, claim.origin), limit)


def _totals(pod: Pod, side: str) -> Resources:
    """A pod's total requests or limits. Each is blamed on the pod-level value, or else on its largest part."""
    totals = {}
    for name, total in pod_total(pod, side).items():
        parts = [amount for each in pod.containers if (amount := side_of(each, side).get(name))]
        blamed = side_of(pod, side).get(name) or max(parts, key=lambda part: (not part.source, part.value))
        totals[name] = Amount(total, blamed.origin, known=blamed.known and all(part.known for part in parts))
    return totals


def _check(bounded: _Bounded, limit: Limit) -> Iterator[Objection]:
    for name, bound in limit.minimum.items():
        yield from _against(bounded, limit, name, bound, "minimum", "requests")
    for name, bound in limit.maximum.items():
        yield from _against(bounded, limit, name, bound, "maximum", "requests" if limit.type == CLAIM else "limits")
    if limit.type != CLAIM:
        for name, bound in limit.ratio.items():
            yield from _ratio(bounded, limit, name, bound)


def _against(
    bounded: _Bounded, limit: Limit, name: str, bound: Amount, which: str, required: str
) -> Iterator[Objection]:
    """Holds one resource against a minimum or maximum. The `required` side must be set, and both must be within it."""
    sides = {"requests": bounded.requests.get(name), "limits": bounded.limits.get(name)}
    sign = 1 if which == "minimum" else -1
    beyond = {
        f"{side}.{name}": amount
        for side, amount in sorted(sides.items(), key=lambda item: item[0] != required)
        if (amount.known and sign * amount.value < sign * bound.value if amount else side == required)
    }
    if sign < 0 and (request := sides["requests"]) and request.source == ITS_LIMIT:
        beyond.pop(f"requests.{name}", None)  # it falls with its limit
    if not (beyond and bound.known):
        return
    (key, amount), edge = next(iter(beyond.items())), show_quantity(bound.value, name)
    rule = f"the {which} of {edge} in {limit.owner}"
    if amount:
        reason, origin = f"has {key} {shown(amount, name)}, {'below' if sign > 0 else 'above'} {rule}", amount.origin
    else:
        reason, origin = f"has no {key}, which {rule} needs", bounded.origin
    fix = f"set {listed(beyond)} to {edge} or {'more' if sign > 0 else 'less'}{how_to_set(amount, bounded.advice)}"
    yield Objection(bounded.subject, reason, origin, fix, (key,), ((bound.origin, f"the {which}"),))


def _ratio(bounded: _Bounded, limit: Limit, name: str, bound: Amount) -> Iterator[Objection]:
    request, ceiling = bounded.requests.get(name), bounded.limits.get(name)
    if not all(amount.known for amount in (request, ceiling, bound) if amount):
        return
    keys, related = (f"requests.{name}", f"limits.{name}"), ((bound.origin, "the ratio"),)
    rule = f"the ratio of {bound.value / ONE:g} in {limit.owner}"
    if not (request and request.value and ceiling and ceiling.value):
        reason = f"needs a {name} request and limit above 0 for {rule}"
        yield Objection(bounded.subject, reason, bounded.origin, f"set {keys[0]} and {keys[1]}", keys, related)
    elif ceiling.value * ONE > bound.value * request.value:
        reason = f"has a {name} limit of {shown(ceiling, name)} on a request of {shown(request, name)}, beyond {rule}"
        highest = show_quantity(bound.value * request.value // ONE, name)
        lowest = show_quantity(divide_up(ceiling.value * ONE, bound.value), name)
        fix = f"lower {keys[1]} to {highest}, or raise {keys[0]} to {lowest}"
        blamed = request if ceiling.source or is_to_blame(request, ceiling, bounded.origin) else ceiling
        yield Objection(bounded.subject, reason, blamed.origin, fix, keys, related)
