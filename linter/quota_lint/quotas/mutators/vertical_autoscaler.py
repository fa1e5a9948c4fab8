"""A VerticalPodAutoscaler sets its target's requests within a range, and scales their limits in proportion."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from quota_lint.model.causes import Cause
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import Object
from quota_lint.model.pods import COMPUTE, Amount, Container, ContainerRole, Pod, Resources
from quota_lint.model.values import Map
from quota_lint.model.workload import Workload
from quota_lint.workloads.amounts import Measure
from quota_lint.workloads.context import ClusterIndex, Context

_AUTOSCALER = ("autoscaling.k8s.io", "VerticalPodAutoscaler")


class _Range(NamedTuple):
    """The requests that an autoscaler may set for one resource of one container."""

    least: Amount | None
    most: Amount | None
    scales_limit: bool


def autoscalers_by_target(namespace: Namespace, cluster: ClusterIndex) -> dict[Object, Context]:
    """The autoscalers that change pods, each under the object that it targets."""
    found: dict[Object, Context] = {}
    if not (autoscalers := namespace.of_kind(_AUTOSCALER)):
        return found
    targets = {(each.owner.kind, each.owner.name): each.owner for each in namespace.workloads if is_resizable(each)}
    for autoscaler in autoscalers:
        with namespace.reading(autoscaler):
            context, spec = Context(autoscaler, namespace, cluster), autoscaler.spec
            if _is_off(spec.map("updatePolicy"), "updateMode"):
                continue
            reference = spec.map("targetRef")
            kind, name = reference.text("kind"), reference.text("name")
            if target := targets.get((kind, name)):
                found[target] = context
                context.link(namespace.node(kind, name), reference.origin("name"))
            else:
                message = f"{autoscaler} resizes {kind} {name}, which was not found"
                context.gap(Cause.AUTOSCALER_WITHOUT_TARGET, message, reference.origin("name"))
            for holder in (spec, *spec.map("resourcePolicy").maps("containerPolicies")):
                if holder.get("startupBoost"):
                    message = f"the startup boost of {autoscaler} is not counted"
                    context.gap(Cause.UNCOUNTED_PART, message, holder.origin("startupBoost"))
    return found


def is_resizable(workload: Workload) -> bool:
    """Whether these are the pods that an autoscaler of the workload's owner finds."""
    return bool(workload.pods) and not workload.part


def resized_shapes(autoscaler: Context, pod: Pod, maximum: Resources) -> Iterator[Pod]:
    """The pod at the autoscaler's minimum, as it first starts, and at its maximum. `maximum` is the LimitRanges'."""
    ranges = {each.name: _ranges(autoscaler, each) for each in pod.containers}
    usual = pod._replace(containers=tuple(_at_least(each, ranges[each.name]) for each in pod.containers))
    yield usual
    if usual != pod:
        yield pod  # until there is a recommendation
    unbounded = set(pod.unbounded)
    containers = []
    for container in pod.containers:
        largest = _at_least(container, ranges[container.name])
        for name, allowed in ranges[container.name].items():
            if not (most := _most(container, name, allowed, maximum)):
                unbounded |= {f"requests.{name}", *([f"limits.{name}"] if name in container.limits else [])}
            elif name not in largest.requests or most.value > largest.requests[name].value:
                # Not `known`, since the autoscaler keeps within every LimitRange, and so no pod is refused for it.
                largest = _with_request(largest, container, name, most._replace(known=False), allowed.scales_limit)
        containers.append(largest)
    when = f"once {autoscaler.owner} raises its requests"
    yield pod._replace(containers=tuple(containers), unbounded=frozenset(unbounded), when=when)


def _is_off(holder: Map, key: str) -> bool:
    return holder.get(key) in ("Off", False)  # YAML 1.1 reads a bare Off as false


def _ranges(autoscaler: Context, container: Container) -> dict[str, _Range]:
    """What an autoscaler may set in a container. Its own policy replaces the one for `*`; they are not merged."""
    spec = autoscaler.owner.spec
    policies = {each.text("containerName"): each for each in spec.map("resourcePolicy").maps("containerPolicies")}
    policy = policies.get(container.name) or policies.get("*") or Map.of(spec.origin())
    if container.role is not ContainerRole.REGULAR or _is_off(policy, "mode"):
        return {}
    least, most = (
        {
            name: amount._replace(source=str(autoscaler.owner), forced=True)
            for name, amount in autoscaler.amounts(policy.map(key), Measure.CONTAINER).items()
            if amount.value
        }
        for key in ("minAllowed", "maxAllowed")
    )
    controlled = COMPUTE if policy.get("controlledResources") is None else policy.texts("controlledResources")
    scales_limit = policy.text("controlledValues") != "RequestsOnly"
    return {name: _Range(least.get(name), most.get(name), scales_limit) for name in COMPUTE if name in controlled}


def _at_least(container: Container, ranges: Mapping[str, _Range]) -> Container:
    for name, (least, _, scales_limit) in ranges.items():
        if least and (name not in container.requests or least.value > container.requests[name].value):
            container = _with_request(container, container, name, least, scales_limit)
    return container


def _most(container: Container, name: str, allowed: _Range, maximum: Resources) -> Amount | None:
    """The largest request that the autoscaler can set. None if nothing bounds it."""
    request, limit, bound = container.requests.get(name), container.limits.get(name), maximum.get(name)
    if bound and request and limit and request.value and limit.value:
        bound = bound._replace(value=bound.value * request.value // limit.value)  # which takes the limit to the maximum
    bounds = (allowed.most, bound, None if allowed.scales_limit else limit)
    return min(filter(None, bounds), key=lambda each: each.value, default=None)


def _with_request(
    container: Container, written: Container, name: str, request: Amount, scales_limit: bool
) -> Container:
    """A container with a new request. The limit keeps the ratio to the request that it has in `written`."""
    old, limit = written.requests.get(name), written.limits.get(name)
    if limit and limit.value and scales_limit:
        scaled = limit.value * request.value // old.value if old and old.value else request.value
        container = container._replace(limits={**container.limits, name: request._replace(value=scaled)})
    elif limit and 0 < limit.value < request.value:
        request = request._replace(value=limit.value)
    return container._replace(requests={**container.requests, name: request})
