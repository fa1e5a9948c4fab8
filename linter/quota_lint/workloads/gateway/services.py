"""The Deployments that serve the workers: the egress proxy and the tenant's controller."""

from collections.abc import Iterator

from quota_lint.model.causes import Cause
from quota_lint.model.pods import Amount, ContainerRole, Pod
from quota_lint.model.quantity import GIBI, MEBI, ONE, Quantity
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Workload
from quota_lint.workloads.context import Context
from quota_lint.workloads.core import revisions
from quota_lint.workloads.scaling import between, replicas, rolling
from quota_lint.workloads.shapes import injected, priority_class, read_requirements

Defaults = tuple[dict[str, Quantity], dict[str, Quantity]]  # requests, limits

_PROXY: Defaults = ({"cpu": 10, "memory": 32 * MEBI}, {"cpu": 500, "memory": 64 * MEBI})
_CONTROLLER: Defaults = ({"cpu": 500, "memory": 2 * GIBI}, {"cpu": 2 * ONE, "memory": 4 * GIBI})


def proxy(context: Context, spec: Map) -> Iterator[Workload]:
    counts = between(spec, ("minReplicas", 2), ("maxReplicas", 10))
    if not spec.flag("managedAutoscaling", True):
        starting, name = replicas(spec, "minReplicas", 2), f"{context.owner.name}-proxy"
        counts = context.scaled(starting, "Deployment", name)
        if counts is starting:
            message = f"{context.owner} is counted at its minimum, since no autoscaler of Deployment {name} was found"
            context.gap(Cause.PROXY_SCALED_OUTSIDE, message, spec.origin("managedAutoscaling"))
    yield from _deployment(context, "proxy", counts, (_pod(context, "proxy", spec, spec.map("resources"), _PROXY),))


def controller_v1(context: Context) -> Iterator[Workload]:
    """The controller of a v1 gateway. It has no resources, and no field sets any."""
    origin = context.owner.origin
    container = injected("agc", ContainerRole.REGULAR, origin, "move to the v2 gateway, whose controller has resources")
    pod = Pod((container,), Map.of(origin), Map.of(origin), priority_class=context.cluster.default_priority_class)
    yield from _deployment(context, "controller", Counts.fixed(1, origin), (pod,))


def controller_v2(context: Context, *, autoscaled: bool) -> Iterator[Workload]:
    spec = context.owner.spec
    pods = [_pod(context, "agc", spec, spec.map("agcResources"), _CONTROLLER)]
    if autoscaled:
        (container,) = pods[0].containers
        raised = container._replace(requests={**container.requests, **container.limits})
        pods.append(pods[0]._replace(containers=(raised,), when="once its autoscaler raises its requests"))
    yield from _deployment(context, "controller", Counts.fixed(1, context.owner.origin), tuple(pods))


def _deployment(context: Context, part: str, counts: Counts, pods: tuple[Pod, ...]) -> Iterator[Workload]:
    yield Workload(context.owner, rolling(counts), pods=pods, part=part)
    yield revisions(context, Map.of(context.owner.origin), f"{part} revisions")


def _pod(context: Context, name: str, spec: Map, overrides: Map, defaults: Defaults) -> Pod:
    """A pod with one container. Overrides merge per key, so a default cannot be removed."""
    origin = context.owner.origin
    requests, limits = (
        {resource: Amount(value, origin, "gateway default") for resource, value in default.items()} | dict(override)
        for default, override in zip(defaults, read_requirements(context, overrides), strict=True)
    )
    container = injected(name, ContainerRole.REGULAR, origin, "", requests, limits)
    return Pod(
        (container,), Map.of(origin), Map.of(origin), priority_class=priority_class(context, spec.map("scheduling"))
    )
