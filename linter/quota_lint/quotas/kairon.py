"""From a namespace's MachineQuotas and Machines to budgets."""

import re
from collections.abc import Iterator
from operator import attrgetter

from quota_lint.model.budget import Budget, Cap, Consumer, Part, System
from quota_lint.model.finding import Fault
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import Object
from quota_lint.model.pods import Amount, Resources
from quota_lint.model.prose import counted, listed
from quota_lint.model.quantity import ONE, counts_bytes, parse_quantity, show_quantity
from quota_lint.model.typos import closest
from quota_lint.model.values import is_placeholder, type_name
from quota_lint.model.workload import Workload
from quota_lint.quotas.kubernetes.keys import Ignored
from quota_lint.quotas.kubernetes.quota import ignored_key, no_caps
from quota_lint.workloads.context import ClusterIndex
from quota_lint.workloads.kairon.amounts import REFUSED, is_set, read_size
from quota_lint.workloads.kairon.kinds import GROUP, MACHINE_POOL, UNIT

MACHINE_QUOTA = (GROUP, "MachineQuota")

_MACHINES = "maxMachines"
_TOTALS = {"cpu": "maxTotalCpu", "memory": "maxTotalMemory"}
_STOPS_THE_CLUSTER = "it stops scheduling Machines in the whole cluster"

KAIRON = System("kairon", "the rest stay Pending", keys=(_MACHINES, *_TOTALS.values()), unit=UNIT)


def cluster_budgets(cluster: ClusterIndex) -> Iterator[Budget]:
    for namespace in cluster.namespaces.values():
        machines = [each for each in namespace.workloads if each.unit == UNIT]
        consumers = [_consumer(each, each.machine) for each in machines if each.machine is not None]
        budgets = read_quotas(namespace)
        if consumers and not budgets:
            budgets = [Budget(KAIRON, cluster.name, namespace.name)]
        for budget in budgets:
            budget.consumers = list(consumers)
            budget.remarks += _remarks(namespace, machines)
            yield budget


def read_quotas(namespace: Namespace) -> list[Budget]:
    """A budget with no consumers for each MachineQuota. Faults are reported to `namespace`."""
    budgets = []
    for owner in sorted(namespace.of_kind(MACHINE_QUOTA), key=attrgetter("name")):
        with namespace.reading(owner):
            budgets.append(_budget(owner, namespace))
    return budgets


def _budget(owner: Object, namespace: Namespace) -> Budget:
    amounts = _stated_caps(owner, namespace)
    caps = {key: Cap(amount.value, amount.origin) for key, amount in amounts.items() if amount.known}
    budget = Budget(KAIRON, namespace.cluster.name, namespace.name, owner, caps)
    budget.unknown_caps = [key for key in amounts if key not in caps]
    for key, cap in caps.items():
        exact = parse_quantity(re.sub("K$", "k", str(owner.spec[key]).replace(" ", "")))  # Kairon's K is 1,000
        if exact not in (None, cap.amount):
            unit, enforced = "MiB" if counts_bytes(key) else "vCPUs", show_quantity(cap.amount, key)
            budget.remarks.append(
                f"Kairon rounds `{key}: {owner.spec[key]}` up to whole {unit}, so the cap is {enforced}"
            )
    return budget


def _stated_caps(owner: Object, namespace: Namespace) -> dict[str, Amount]:
    spec = owner.spec
    amounts = {_MACHINES: _most_machines(owner, namespace)} if spec.get(_MACHINES) is not None else {}
    for key in _TOTALS.values():
        if is_set(spec, key):
            amounts[key] = read_size(spec, key, namespace, owner, _STOPS_THE_CLUSTER)
    strays = {key: _cap_meant(key) for key in spec if key not in KAIRON.keys}
    for key, meant in strays.items():
        if meant not in amounts:
            ignored = Ignored(f"Kairon knows only {listed(KAIRON.keys)}", meant, not _is_spelling_of(key, meant))
            namespace.report(ignored_key(owner, key, spec.origin(key), ignored))
    if not amounts and not strays:
        namespace.report(no_caps(owner, spec.origin(), f"set {listed(KAIRON.keys, 'or')}"))
    return amounts


def _cap_meant(key: str) -> str:
    """The cap that an unknown key is about: maxTotalCpu for `maxCPU`."""
    if "gpu" in str(key).lower():  # one letter from `cpu`, and no typo for it
        return ""
    topics = {"machine": _MACHINES, **_TOTALS}
    named = (cap for topic, cap in topics.items() if topic in str(key).lower())
    return closest(str(key), KAIRON.keys) or next(named, "")


def _is_spelling_of(key: str, cap: str) -> bool:
    """True of `maxCPU` for maxTotalCpu, but not of `maxCpuPerUser`."""
    written, right = (str(each).lower().replace("total", "") for each in (key, cap))
    return written == right or closest(written, [right]) is not None


def _most_machines(owner: Object, namespace: Namespace) -> Amount:
    """The cap `maxMachines`. Unlike the others it is a number, and 0 is valid."""
    value, origin = owner.spec[_MACHINES], owner.spec.origin(_MACHINES)
    if type(value) in (int, float) and value >= 0 and value % 1 == 0:
        return Amount(int(value) * ONE, origin)
    if is_placeholder(value):
        namespace.record_unreadable(owner, owner.spec.wrong(_MACHINES, "a whole number"))
    else:
        shown = value if type(value) in (int, float) else type_name(value)
        message = f"{_MACHINES} in {owner} is {shown}, so {REFUSED}"
        fault = Fault("invalid-quantity", message, origin, "write a whole number that is 0 or more, with no quotes")
        namespace.report(fault._replace(keys=(_MACHINES,), owner=owner, topic=_MACHINES, leaves_gap=True))
    return Amount(0, origin, known=False)


def _consumer(workload: Workload, sizes: Resources) -> Consumer:
    owner = workload.owner
    amounts = {_MACHINES: Amount(ONE, owner.origin)} | {_TOTALS[key]: amount for key, amount in sizes.items()}
    return Consumer.itemised(owner.kind, workload.name, owner, workload.counts, UNIT, [Part(UNIT, amounts)])


def _remarks(namespace: Namespace, machines: list[Workload]) -> Iterator[str]:
    if not machines:
        yield "No Machine is deployed to this namespace from here; check the namespace of the quota and of its Machines"
    if off := [each for each in machines if each.machine is None]:
        number = counted(sum(each.counts.known_ceiling for each in off), UNIT)
        yield f"Switched off, and not counted: {number} ({listed(map(str, off), most=3)})"
    if namespace.of_kind(MACHINE_POOL):
        yield "Each MachineClaim made at run time adds a Machine; keep room for those under `reserved`"
    if any(each.counts.surge for each in machines):
        yield "With Kairon's webhook on, an update stalls unless the peak fits"
