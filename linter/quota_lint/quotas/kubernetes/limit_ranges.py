"""Reads LimitRanges. One that the server would refuse is reported, and then applied as its author meant."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from quota_lint.model.finding import Correction, Fault
from quota_lint.model.limit_range import Limit
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.pods import Amount, Resources
from quota_lint.model.prose import listed, respelling
from quota_lint.model.quantity import ONE, show_quantity
from quota_lint.model.values import Map
from quota_lint.quotas.kubernetes import resources
from quota_lint.quotas.kubernetes.refusals import refused_by_server
from quota_lint.workloads.amounts import Measure, read_amounts

CONTAINER, POD, CLAIM = _TYPES = ("Container", "Pod", "PersistentVolumeClaim")

_FIELDS = ("min", "defaultRequest", "default", "max")  # each must be at most the next
_RATIO = "maxLimitRequestRatio"


class _Clash(NamedTuple):
    key: str
    first: Amount
    second: Amount


def read_limits(owner: Object, spec: Map, namespace: Namespace) -> list[Limit]:
    limits: list[Limit] = []
    for written in spec.maps("limits"):
        limit = _read_limit(owner, written, namespace)
        repeated = any(other.type == limit.type for other in limits)
        for reason, origin, fix in _refusals(limit, written, repeated):
            correction = Correction.of_typo(limit.type, _TYPES) if origin == written.origin("type") else None
            namespace.report(refused_by_server(owner, reason, origin, fix)._replace(correction=correction))
        limits.append(_without_contradictions(limit))
    return limits


def container_defaults(limits: Iterable[Limit], namespace: Namespace) -> tuple[Resources, Resources]:
    """Default requests and limits. Where LimitRanges disagree the server picks at random; we take the first."""
    defaults: dict[str, dict[str, Amount]] = {"limits": {}, "requests": {}}
    clashes: dict[tuple[str, Object], list[_Clash]] = {}
    for limit in limits:
        if limit.type != CONTAINER:
            continue
        for side, amounts in zip(defaults, (limit.default_limits, limit.default_requests), strict=True):
            for name, amount in amounts.items():
                first = defaults[side].setdefault(name, amount._replace(source=str(limit.owner)))
                if first.value != amount.value and first.source != str(limit.owner) and first.known and amount.known:
                    clashes.setdefault((first.source, limit.owner), []).append(_Clash(f"{side}.{name}", first, amount))
    for (_, owner), found in clashes.items():
        namespace.report(_ambiguity(owner, found))
    return defaults["requests"], defaults["limits"]


def _ambiguity(owner: Object, clashes: list[_Clash]) -> Fault:
    """The fault for one pair of LimitRanges, however many of their defaults differ."""
    (key, first, second), keys = clashes[0], tuple(each.key for each in clashes)
    message = (
        f"{first.source} defaults {key} to {show_quantity(first.value, key)} and {owner} to "
        f"{show_quantity(second.value, key)}, so each new pod gets one of them at random"
    )
    if keys[1:]:
        message = f"{message}; they also differ on {listed(keys[1:])}"
    related = ((first.origin, "the other default"),)
    fix = "keep the defaults in one LimitRange"
    return Fault("ambiguous-limit-range", message, second.origin, fix, "", related, keys, owner, topic=first.source)


def _without_contradictions(limit: Limit) -> Limit:
    """A limit with its contradictory values marked unknown, so that they size pods but refuse none."""
    doubtful = {name for name in _names(limit) if any(_contradictions(name, limit))}
    amounts = (
        {name: amount._replace(known=False) if name in doubtful else amount for name, amount in field.items()}
        for field in (*limit.ordered, limit.ratio)
    )
    return Limit(limit.owner, limit.type, *amounts)


def _names(limit: Limit) -> dict[str, Amount]:
    """Every resource that it names, with one place that does."""
    return {name: amount for amounts in (limit.ratio, *limit.ordered) for name, amount in amounts.items()}


def _read_limit(owner: Object, written: Map, namespace: Namespace) -> Limit:
    minimum, requests, limits, maximum = (read_amounts(written.map(field), namespace, owner) for field in _FIELDS)
    ratio = read_amounts(written.map(_RATIO), namespace, owner, Measure.RATIO)
    if written.text("type") == CONTAINER:
        limits = maximum | limits
        requests = minimum | limits | requests
    return Limit(owner, written.text("type"), minimum, requests, limits, maximum, ratio)


def _refusals(limit: Limit, written: Map, repeated: bool) -> Iterator[tuple[str, Origin, str]]:
    at_type = written.origin("type")
    if limit.type not in _TYPES and "/" not in limit.type:
        yield f"`{limit.type}` is no limit type", at_type, respelling(limit.type, _TYPES)
    elif repeated:
        yield f"it has two entries of type {limit.type}", at_type, "merge them into one"
    elif limit.type == CLAIM and "storage" not in {**limit.minimum, **limit.maximum}:
        yield "an entry for claims needs a min or max of storage", at_type, "set min.storage or max.storage"
    if limit.type == POD:
        for field in ("default", "defaultRequest"):
            if written.get(field):
                yield (
                    f"an entry of type Pod cannot have `{field}`",
                    written.origin(field),
                    "move it to an entry of type Container",
                )
    for name, amount in _names(limit).items():
        if limit.type in (CONTAINER, POD) and not resources.is_container_resource(name):
            yield (
                f"{name} is no container resource",
                amount.origin,
                "use cpu, memory, ephemeral-storage or a vendor's resource",
            )
        else:
            yield from _contradictions(name, limit)


def _contradictions(name: str, limit: Limit) -> Iterator[tuple[str, Origin, str]]:
    fields, ratio = zip(_FIELDS, limit.ordered, strict=True), limit.ratio.get(name)
    values = {field: amounts[name] for field, amounts in fields if name in amounts and amounts[name].known}

    def shown(field: str) -> str:
        return f"{field} {show_quantity(values[field].value, name)}"

    # An implied default repeats the value that implies it, so of equal pairs the last is the one that was written.
    disorder = [(low, high) for low, high in combinations(values, 2) if values[low].value > values[high].value]
    if disorder:
        low, high = next((pair for pair in disorder if pair == ("min", "max")), disorder[-1])
        yield f"for {name}, {shown(low)} is above {shown(high)}", values[low].origin, f"keep {' <= '.join(_FIELDS)}"
    elif (
        not resources.can_overcommit(name)
        and len({values[field].value for field in _FIELDS[1:3] if field in values}) > 1
    ):
        reason = f"for {name}, {shown('defaultRequest')} must equal {shown('default')}"
        yield reason, values["defaultRequest"].origin, "give them the same value"
    if ratio and ratio.known:
        if ratio.value < ONE:
            yield f"for {name}, {_RATIO} is below 1", ratio.origin, "use 1 or more"
        elif "min" in values and "max" in values and ratio.value * values["min"].value > values["max"].value * ONE:
            yield f"for {name}, {_RATIO} is above {shown('max')} over {shown('min')}", ratio.origin, "lower the ratio"
