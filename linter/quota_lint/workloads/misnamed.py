"""Typos in the kind, API group or key fields of an object, which would otherwise let it pass uncounted."""

from collections.abc import Iterator
from functools import lru_cache

from quota_lint.model import typos
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import BUILT_IN_KINDS, LIMIT_RANGE, QUOTA_KINDS, GroupKind, Object
from quota_lint.model.values import Map, Seq

# The fields that size each kind. A key that is one typo from one of these is no field of that kind.
ExpectedKeys = dict[str, "ExpectedKeys"]


def _fields(names: str = "", **inner: ExpectedKeys) -> ExpectedKeys:
    return {name: {} for name in names.split()} | inner


_RESOURCES = _fields("requests limits")
_CONTAINERS = _fields(resources=_RESOURCES)
_POD = _fields(containers=_CONTAINERS, initContainers=_CONTAINERS)
_TEMPLATE = _fields(spec=_POD)
_REPLICATED = _fields("replicas")  # a typo in the template shows as a pod with no containers or no resources
_JOB = _fields("parallelism")
_POOL = _fields("maxWorkers maxListeners", priorityTiers=_fields("threshold priorityClassName"))
_GROUP = _POOL | _fields(podTemplate=_TEMPLATE)
_PROXY = _fields("minReplicas maxReplicas", resources=_RESOURCES)
_MACHINE = _fields("instanceTypeName instanceTypeKind powerState", resources=_fields("cpu memory"))
_MACHINES = _fields("replicas", template=_fields(spec=_MACHINE))

_SPECS: dict[str, dict[str, ExpectedKeys]] = {
    "": {"ReplicationController": _REPLICATED},
    "apps": {
        "Deployment": _REPLICATED,
        "ReplicaSet": _REPLICATED,
        "StatefulSet": _REPLICATED | _fields("volumeClaimTemplates"),
    },
    "batch": {"CronJob": _fields(jobTemplate=_fields(spec=_JOB)), "Job": _JOB},
    "actions-gateway.com": {
        "ActionsGateway": _fields("agcAutoscaling defaultProxyRef defaultTemplateRef", agcResources=_RESOURCES),
        "ClusterRunnerTemplate": _fields(podTemplate=_TEMPLATE),
        "EgressProxy": _PROXY | _fields("managedAutoscaling"),
        "RunnerSet": _POOL | _fields("gatewayRef proxyRef sizing templateRef"),
        "RunnerTemplate": _fields(podTemplate=_TEMPLATE),
    },
    "actions-gateway.github.com": {"ActionsGateway": _fields(proxy=_PROXY, runnerGroups=_GROUP), "RunnerGroup": _GROUP},
    "kairon.zyvor.dev": {
        "Machine": _MACHINE,
        "MachineClaim": _fields("poolName"),
        "MachineClusterInstanceType": _MACHINE,
        "MachineInstanceType": _MACHINE,
        "MachinePool": _MACHINES,
        "MachineQuota": {},  # a stray key of a quota has its own rule
        "MachineSet": _MACHINES | _fields("maxSurge"),
    },
    "fleet.kairon.zyvor.dev": {"MachineAutoscaler": _fields("minReplicas maxReplicas targetKind targetName")},
}
# The groups of one product. A kind of one that is written under the other is a mistake.
_PRODUCTS = (("actions-gateway.com", "actions-gateway.github.com"), ("kairon.zyvor.dev", "fleet.kairon.zyvor.dev"))
_CUSTOM_KINDS = [(group, kind) for groups in _PRODUCTS for group in groups for kind in _SPECS[group]]
_ALSO_IN_OTHER_PRODUCTS = ("Machine", "MachineAutoscaler", "MachinePool", "MachineSet")
_UNAMBIGUOUS_KINDS = [each for each in reversed(_CUSTOM_KINDS) if each[1] not in _ALSO_IN_OTHER_PRODUCTS]


def report_misnamed(namespace: Namespace) -> None:
    for kind, objects in namespace.by_kind.items():
        if not (meant := kind_meant(*kind)):
            continue
        for owner in objects:
            if owner.group_kind == meant and owner.api_version:
                report_misspelt_fields(owner, namespace)
            else:
                gap = Gap.of(InputError(_complaint(owner, meant), owner.origin)).within(namespace.name)
                is_quota, is_limits = meant in QUOTA_KINDS, meant == LIMIT_RANGE
                namespace.gaps.append(gap._replace(holds_quota=is_quota, hides_defaults=is_limits))


def report_misspelt_fields(owner: Object, namespace: Namespace) -> None:
    """Reports typos in an object's key fields. It is still counted, without the field."""
    if not (fields := _SPECS.get(owner.group_kind[0], {}).get(owner.kind)):
        return
    try:
        errors = list(_misspelt(owner.body, {"spec": fields}))
    except InputError:
        return
    for error in errors:
        namespace.record_unreadable(owner, error)


def _misspelt(value: object, fields: ExpectedKeys) -> Iterator[InputError]:
    for item in value if type(value) is Seq else (value,):
        if type(item) is not Map:
            continue
        for field, inner in fields.items():
            if field not in item:
                if typo := _typo_of(field, tuple(item)):
                    yield InputError(f"there is no field {typo}; write {field}", item.origin(typo))
            elif inner:
                yield from _misspelt(item[field], inner)


@lru_cache(maxsize=4096)
def _typo_of(field: str, keys: tuple[str, ...]) -> str | None:
    return next((key for key in keys if typos.closest(str(key), [field])), None)


@lru_cache(maxsize=4096)
def kind_meant(group: str, kind: str) -> GroupKind | None:
    """The kind that decides a verdict which this one is, or is a mistake for."""
    if "." not in group:
        return _nearest(kind, sorted(BUILT_IN_KINDS)) or _nearest(kind, _UNAMBIGUOUS_KINDS)
    near = group if group in _SPECS else typos.closest(group, {each for each, _ in _CUSTOM_KINDS})
    groups = next((each for each in _PRODUCTS if near in each), ())
    return _nearest(kind, sorted((each for each in _CUSTOM_KINDS if each[0] in groups), key=lambda at: at[0] == near))


def _nearest(kind: str, candidates: list[GroupKind]) -> GroupKind | None:
    """Of several candidates with one name, the last wins."""
    known = {each[1].lower(): each for each in candidates}
    return known.get(kind.lower()) or known.get(typos.closest(kind, known) or "")


def _complaint(owner: Object, meant: GroupKind) -> str:
    if not owner.api_version:
        return f"{owner} has no apiVersion"
    group = f"the API group {meant[0]}" if meant[0] else "apiVersion v1"
    return f"{owner.api_version} has no kind {owner.kind}; write {meant[1]}, in {group}"
