"""Objects, pods and budgets, put in the form in which a rule sees them."""

from collections.abc import Iterable, Mapping
from typing import Any

from quota_lint.checks.declarative.values import UNBOUNDED, Caps, Charges, Record, ResourceAmount, Withheld
from quota_lint.model.budget import Budget
from quota_lint.model.objects import LAST_APPLIED, Object
from quota_lint.model.origin import Origin
from quota_lint.model.pods import SIDES, Amount, Container, ContainerRole, Pod, Resources
from quota_lint.model.values import Map, Seq
from quota_lint.model.workload import Workload
from quota_lint.quotas.kubernetes.consumers import workload_consumer
from quota_lint.quotas.kubernetes.footprint import pod_total, receipt, side_of
from quota_lint.quotas.kubernetes.keys import canonical
from quota_lint.quotas.kubernetes.quota import NO_QUOTA

LEVELS = ("hard", "steady", "ceiling", "peak")

_UNKNOWN = Withheld("an amount is not known from this repository")
_SECRET = Withheld("no rule can read a Secret's values")


def amount(value: Amount, key: str) -> ResourceAmount | Withheld:
    return ResourceAmount.of(value.value, key) if value.known else _UNKNOWN


def amounts(resources: Resources, origin: Origin, kind: type[Record] = Record) -> Record:
    made = kind.at(origin)
    for name, each in resources.items():
        made.put(name, amount(each, name), each.origin)
    return made


def container_side(container: Container, side: str) -> Record:
    written = container.written.map("resources", side)
    made = amounts(side_of(container, side), written.origin(), Charges if side == "requests" else Record)
    made.edits = (written.edits or {}) | (made.edits or {})  # so that a patch that removed a value is blamed
    return made


def requirements(container: Container) -> Map:
    resources = container.written.map("resources").fork()
    for side in SIDES:
        if side_of(container, side):
            resources[side] = container_side(container, side)
    return resources


def container_spec(container: Container) -> Map:
    spec = container.written.fork()
    if container.requests or container.limits:
        spec["resources"] = requirements(container)
    return spec


def pod_spec(pod: Pod) -> Map:
    """A pod's spec, with its injected containers and every default."""
    spec = pod.written.fork()
    for key, regular in (("initContainers", False), ("containers", True)):
        if chosen := [each for each in pod.containers if (each.role is ContainerRole.REGULAR) == regular]:
            spec[key] = spec.seq(key).holding((container_spec(each), each.origin) for each in chosen)
    return spec


def pod_side(pod: Pod, side: str) -> Record:
    """A pod's total requests or limits. Each is blamed on its largest part."""
    totals = {}
    for name, total in pod_total(pod, side).items():
        holders: Iterable[Pod | Container] = [pod] if name in side_of(pod, side) else pod.containers
        totals[name] = _summed(total, [side_of(each, side)[name] for each in holders if name in side_of(each, side)])
    return amounts(totals, pod.written.origin(), Charges if side == "requests" else Record)


def footprint(workload: Workload) -> Record:
    """What one unit is charged, under each quota key."""
    consumer, parts, origin = workload_consumer(workload, NO_QUOTA), receipt(workload), workload.owner.origin
    totals = {
        key: _summed(total, [part.amounts[key] for part in parts if key in part.amounts] or [Amount(0, origin)])
        for key, total in (consumer.each if consumer else {}).items()
    }
    unknown = {key: each for part in parts for key, each in part.amounts.items() if not each.known}
    return amounts(totals | unknown, origin, Charges)


def _summed(total: int, parts: list[Amount]) -> Amount:
    largest = max(parts, key=lambda part: part.value)
    return Amount(total, largest.origin, known=all(part.known for part in parts))


def counts(workload: Workload) -> Map:
    counted = workload.counts
    made = Record.at(counted.steady_origin, {"steady": counted.steady})
    for level, units in (("ceiling", counted.ceiling), ("peak", counted.peak)):
        made.put(level, UNBOUNDED if units is None else units, counted.ceiling_origin)
    return made


def workload_record(workload: Workload) -> Record:
    owner = workload.owner
    names = {"kind": owner.kind, "name": workload.name, "unit": workload.unit}
    return Record.at(owner.origin, {**names, "counts": counts(workload), "footprint": footprint(workload)})


def level(budget: Budget, key: str, name: str) -> ResourceAmount | float:
    if name == "hard":
        return ResourceAmount.of(budget.caps[key].amount, key)
    total = budget.totals[key]
    return UNBOUNDED if total.unbounded and name != "steady" else ResourceAmount.of(getattr(total, name), key)


def budget_record(budget: Budget, origin: Origin) -> Record:
    made = Record.at(budget.origin or origin, {"name": budget.name, "system": budget.system.name})
    for name in LEVELS:
        made[name] = by_key = Caps.at(made.origin())
        for key, cap in budget.caps.items():
            by_key.put(key, level(budget, key, name), cap.origin)
    return made


def tightest_caps(budgets: Iterable[Budget], origin: Origin) -> Record:
    """The lowest cap on each key, under the key's canonical spelling."""
    caps = [(key, cap) for budget in budgets for key, cap in budget.caps.items() if cap.enforced]
    caps.sort(key=lambda entry: -entry[1].amount)
    return amounts({canonical(key): Amount(cap.amount, cap.origin) for key, cap in caps}, origin, Caps)


def with_defaults(body: Map, workloads: Iterable[Workload]) -> Map:
    """An object, with defaults in the containers that it holds."""
    defaulted = {
        id(each.written): container_spec(each)
        for workload in workloads
        for pod in workload.pods[:1]
        for each in pod.containers
        if any(value.source for side in SIDES for value in side_of(each, side).values())
    }
    return _replaced(body, defaulted) if defaulted else body


def _replaced(value: Any, replacements: Mapping[int, Map]) -> Any:
    if id(value) in replacements:
        return replacements[id(value)]
    if isinstance(value, Seq):
        return value.holding((_replaced(item, replacements), origin) for item, origin in value.entries())
    if isinstance(value, Map):
        value = value.fork()
        value.update({key: _replaced(each, replacements) for key, each in value.items()})
    return value


def without_secrets(owner: Object) -> Map:
    if owner.kind != "Secret":
        return owner.body
    secret, safe = owner.body, owner.body.fork()
    for key in secret.keys() - {"apiVersion", "kind", "metadata", "type", "immutable"}:
        safe[key] = _withheld(secret[key], secret[key]) if isinstance(secret[key], Map) else _SECRET
    if LAST_APPLIED in (annotations := secret.map("metadata", "annotations")):
        safe["metadata"] = secret.map("metadata").fork()
        safe["metadata"]["annotations"] = _withheld(annotations, [LAST_APPLIED])
    return safe


def _withheld(holder: Map, keys: Iterable[str]) -> Map:
    safe = holder.fork()
    safe.update(dict.fromkeys(keys, _SECRET))
    return safe
