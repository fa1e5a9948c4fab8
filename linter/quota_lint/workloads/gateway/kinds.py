"""The gateway's kinds, in both API groups, and the objects that each creates."""

from collections.abc import Iterator

from quota_lint.model.errors import InputError
from quota_lint.model.finding import Fault
from quota_lint.model.objects import GroupKind, Object
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Workload
from quota_lint.workloads.context import Context, WorkloadReader
from quota_lint.workloads.gateway import services
from quota_lint.workloads.gateway.profiles import RUNNER
from quota_lint.workloads.gateway.references import CLUSTER_TEMPLATE, V2, resolve_template
from quota_lint.workloads.gateway.worker import workers
from quota_lint.workloads.misnamed import report_misspelt_fields

V1 = "actions-gateway.github.com"

_SCALE_SET_CAPACITY = 10  # what a set with no ceiling advertises to GitHub
_CONVERSION = "conversion.actions-gateway.com"
_SELF_EXITING = "actions-gateway.com/self-exiting-sidecars"
_COUNT_KEYS = {
    "autoscalers": "count/horizontalpodautoscalers.autoscaling",
    "bindings": "count/rolebindings.rbac.authorization.k8s.io",
    "configmaps": "count/configmaps",
    "deployments": "count/deployments.apps",
    "disruption_budgets": "count/poddisruptionbudgets.policy",
    "network_policies": "count/networkpolicies.networking.k8s.io",
    "runner_groups": f"count/runnergroups.{V1}",
    "secrets": "count/secrets",
    "service_accounts": "count/serviceaccounts",
    "services": "count/services",
    "vertical_autoscalers": "count/verticalpodautoscalers.autoscaling.k8s.io",
}


def gateway_v1(context: Context) -> Iterator[Workload]:
    spec = context.owner.spec
    groups = spec.maps("runnerGroups")
    yield from services.controller_v1(context)
    yield from services.proxy(context, spec.map("proxy"))
    yield _created(
        context.owner,
        secrets=3, services=2, deployments=2, service_accounts=2, bindings=1, network_policies=3,
        autoscalers=1, disruption_budgets=1, runner_groups=len(groups),
    )  # fmt: skip
    for number, group in enumerate(groups, 1):
        yield from _group(context, group, next(iter(group.texts("runnerLabels")), f"group {number}"))


def runner_group(context: Context) -> Iterator[Workload]:
    return _group(context, context.owner.spec)


def _group(context: Context, spec: Map, part: str = "") -> Iterator[Workload]:
    """The workloads of a runner group. A listener is busy for a whole job, so with no ceiling they are the limit."""
    listeners = spec.count("maxListeners", 1)
    yield workers(context, spec, _pod_template(spec), listeners, part)
    yield _created(context.owner, secrets=listeners)


def gateway_v2(context: Context) -> Iterator[Workload]:
    spec = context.owner.spec
    mode = spec.map("agcAutoscaling").get("mode")
    yield from services.controller_v2(context, autoscaled=mode in ("Initial", "Recreate"))
    yield _created(
        context.owner,
        secrets=2, services=1, deployments=1, service_accounts=2, bindings=1, network_policies=2,
        vertical_autoscalers=int(spec.get("agcAutoscaling") is not None),
    )  # fmt: skip


def egress_proxy(context: Context) -> Iterator[Workload]:
    owner, spec = context.owner, context.owner.spec
    yield from services.proxy(context, spec)
    managed = int(spec.flag("managedAutoscaling", True))
    yield _created(
        owner, secrets=3, services=1, deployments=1, network_policies=1, autoscalers=managed, disruption_budgets=1
    )
    for name in spec.map("sharing").texts("allowedNamespaces"):
        if name != context.namespace.name and (shared_into := context.cluster.namespaces.get(name)):
            shared_into.workloads.append(_created(owner, configmaps=1))


def runner_set(context: Context) -> Iterator[Workload]:
    owner, listeners = context.owner, _classic_listeners(context.owner)
    yield _created(owner, configmaps=1) if listeners is None else _created(owner, secrets=listeners)
    if template := resolve_template(context):
        if template.group_kind == CLUSTER_TEMPLATE:  # the others are checked in their own namespace
            report_misspelt_fields(template, context.namespace)
        _check_sidecars(context, template)
        ceiling = _SCALE_SET_CAPACITY if listeners is None else listeners
        yield workers(context, owner.spec, _pod_template(template.spec), ceiling)


def _pod_template(spec: Map) -> Map:
    if spec.get("podTemplate") is None:
        if "template" in spec:
            raise InputError("there is no field template; write podTemplate", spec.origin("template"))
        raise InputError("podTemplate is required", spec.origin())
    return spec.map("podTemplate")


def _classic_listeners(runner_set: Object) -> int | None:
    """How many listeners a Classic RunnerSet has; None under ScaleSet. v2beta1 keeps both fields as annotations."""
    spec, annotations = runner_set.spec, runner_set.annotations
    if spec.text("acquisitionProtocol", annotations.text(f"{_CONVERSION}/acquisition-protocol")) != "Classic":
        return None
    annotated = annotations.text(f"{_CONVERSION}/max-listeners", "10")
    if not (annotated.isascii() and annotated.isdigit() and len(annotated) < 10):
        raise annotations.wrong(f"{_CONVERSION}/max-listeners", "a whole number in quotes")
    return spec.count("maxListeners", int(annotated))


def _check_sidecars(context: Context, template: Object) -> None:
    exempt = {RUNNER, *map(str.strip, template.annotations.text(_SELF_EXITING).split(","))}
    for container in template.spec.map("podTemplate", "spec").maps("containers"):
        if (name := container.text("name")) not in exempt:
            message = (
                f"container {name} of {template} outlives the runner, so a finished worker keeps its slot and its quota"
            )
            fix = (
                "move it to initContainers with `restartPolicy: Always`; "
                f"or, if it exits by itself, name it in the template's {_SELF_EXITING} annotation"
            )
            context.report(
                Fault("reap-blocking-sidecar", message, container.origin("name"), fix, owner=template, topic=name)
            )


def _created(owner: Object, **numbers: int) -> Workload:
    objects = {_COUNT_KEYS[kind]: number for kind, number in numbers.items() if number}
    return Workload(owner, Counts.fixed(1, owner.origin), "set", objects=objects, part="objects")


READERS: dict[GroupKind, WorkloadReader] = {
    (V1, "ActionsGateway"): gateway_v1,
    (V1, "RunnerGroup"): runner_group,
    (V2, "ActionsGateway"): gateway_v2,
    (V2, "EgressProxy"): egress_proxy,
    (V2, "RunnerSet"): runner_set,
}
