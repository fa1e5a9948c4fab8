"""Machines, and the sets, pools, claims and autoscalers that make them."""

from collections.abc import Iterable, Iterator

from quota_lint.model.errors import InputError, UnknownValueError
from quota_lint.model.finding import Fault, Severity
from quota_lint.model.objects import GroupKind
from quota_lint.model.pods import COMPUTE, NOTHING, Name, Resources
from quota_lint.model.values import Map, is_placeholder
from quota_lint.model.workload import Counts, Workload
from quota_lint.workloads.context import Context, Scaler, ScalerReader, WorkloadReader, name_at
from quota_lint.workloads.kairon.amounts import HOTPLUG, REFUSED, is_set, read_size
from quota_lint.workloads.scaling import IntOrPercent, between, replicas

GROUP = "kairon.zyvor.dev"
UNIT = "Machine"
MACHINE_POOL = (GROUP, "MachinePool")

_FLEET = f"fleet.{GROUP}"
_INSTANCE_TYPES = ("MachineInstanceType", "MachineClusterInstanceType")
_SWITCHED_OFF = ("Stopped", "Halted", "Hibernated")
_ONE_OBJECT = {f"count/machines.{GROUP}": 1}


def machine(context: Context) -> Iterator[Workload]:
    owner = context.owner
    yield Workload(owner, Counts.fixed(1, owner.origin), UNIT, machine=_guest(context, owner.spec, REFUSED))


def machine_set(context: Context) -> Iterator[Workload]:
    """A MachineSet's Machines. One old one may always go first, so a surge that does not fit blocks nothing."""
    spec, counts = context.owner.spec, _replicas(context)
    surge = IntOrPercent.read(spec, "maxSurge", IntOrPercent(0)) if is_set(spec, "maxSurge") else IntOrPercent(0)
    if surge.percent and surge.amount > 100:
        raise InputError("maxSurge must not be above 100%", spec.origin("maxSurge"))
    if counts.known_ceiling and spec.text("strategy") != "Recreate":
        counts = counts._replace(surge=surge.rounded_up(counts.known_ceiling))
    yield Workload(context.owner, counts, UNIT, objects=_ONE_OBJECT, machine=_member(context))


def machine_pool(context: Context) -> Iterator[Workload]:
    yield Workload(context.owner, _replicas(context), UNIT, objects=_ONE_OBJECT, machine=_member(context))


def machine_claim(context: Context) -> Iterator[Workload]:
    """The Machine that a claim adds: it leaves its pool, which then refills."""
    owner, guest = context.owner, None
    name = _required_name(owner.spec, "poolName")
    if pool := context.find(MACHINE_POOL, name):
        with context.namespace.reading(pool):
            guest = _member(context._replace(owner=pool))
    else:
        context.unresolved("MachinePool", name, "its Machine is counted with no CPU or memory")
        guest = NOTHING
    yield Workload(owner, Counts.fixed(1, owner.origin), UNIT, objects=_ONE_OBJECT, machine=guest)


def instance_type(context: Context) -> Iterable[Workload]:
    """Checks the values of an instance type, even before a Machine uses it. It runs nothing."""
    _resources(context, context.owner.spec.map("resources"), REFUSED)
    return ()


def machine_autoscaler(context: Context) -> Iterator[Scaler]:
    spec = context.owner.spec
    counts = between(spec, ("minReplicas", 0), ("maxReplicas", None))
    if counts.ceiling is None:
        raise InputError("maxReplicas is required", spec.origin())
    target = _required_name(spec, "targetName")
    yield Scaler(context.owner, spec.text("targetKind") or "MachineSet", target, counts, wakes=True)


def _replicas(context: Context) -> Counts:
    spec = context.owner.spec
    declared = replicas(spec)
    counts = context.scaled(declared)
    if counts is declared and spec.get("replicas") is None:
        raise InputError("replicas is required", spec.origin())
    return counts


def _required_name(spec: Map, key: str) -> Name:
    if not (name := name_at(spec, key)):
        raise InputError(f"{key} is required", spec.origin(key))
    return name


def _member(context: Context) -> Resources | None:
    """What one Machine of a template is charged. The API server does not validate templates, unlike Machines."""
    effect = "Kairon cannot decode it, which can stop scheduling in the whole cluster"
    return _guest(context, context.owner.spec.map("template", "spec"), effect)


def _guest(context: Context, spec: Map, if_unquoted: str) -> Resources | None:
    """What a Machine with this spec is charged. None if it is switched off."""
    sizes = _resources(context, spec.map("resources"), if_unquoted)
    if name := name_at(spec, "instanceTypeName"):
        if not sizes:
            sizes = _of_type(context, spec, name)
        elif missing := next((key for key in COMPUTE if key not in sizes), None):
            message = (
                f"{context.owner} has resources of its own, so {name.text} is ignored and its {missing} counts as 0"
            )
            fix = f"set resources.{missing} too, or neither cpu nor memory"
            context.report(Fault("unresolved-reference", message, name.origin, fix, at_most=Severity.NOTE))
    state = spec.text("powerState")
    if is_placeholder(state):
        unknown = UnknownValueError("powerState is filled in outside this repository", spec.origin("powerState"))
        context.namespace.record_unreadable(context.owner, unknown)
    return None if state in _SWITCHED_OFF else sizes


def _of_type(context: Context, spec: Map, name: Name) -> Resources:
    """The size of a Machine's instance type. Neither kind of instance type falls back to the other."""
    kind = spec.text("instanceTypeKind") or _INSTANCE_TYPES[0]
    if found := kind in _INSTANCE_TYPES and context.find((GROUP, kind), name):
        with context.namespace.reading(found):
            sizes = _resources(context._replace(owner=found), found.spec.map("resources"), REFUSED)
            return {key: amount._replace(source=str(found)) for key, amount in sizes.items()}
    else:
        context.unresolved(kind, name, "it cannot start, and is counted with no CPU or memory")
    return NOTHING


def _resources(context: Context, written: Map, if_unquoted: str) -> Resources:
    namespace, owner = context.namespace, context.owner
    for key in HOTPLUG:
        if is_set(written, key) and not is_placeholder(written[key]):
            read_size(written, key, namespace, owner, "its webhook refuses the Machine", if_unquoted)
    effect = "it counts as 0 and the VM is never created"
    return {
        key: read_size(written, key, namespace, owner, effect, if_unquoted) for key in COMPUTE if is_set(written, key)
    }


READERS: dict[GroupKind, WorkloadReader] = {
    (GROUP, "Machine"): machine,
    (GROUP, "MachineClaim"): machine_claim,
    (GROUP, "MachineInstanceType"): instance_type,
    (GROUP, "MachineSet"): machine_set,
    MACHINE_POOL: machine_pool,
}
SCALERS: dict[GroupKind, ScalerReader] = {(_FLEET, "MachineAutoscaler"): machine_autoscaler}
