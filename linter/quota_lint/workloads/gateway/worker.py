"""Builds a worker pod from its template, in the gateway's order."""

from quota_lint.model.causes import Cause
from quota_lint.model.pods import Amount, Container, ContainerRole, Pod
from quota_lint.model.quantity import GIBI
from quota_lint.model.regex import regex
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Workload
from quota_lint.workloads.context import Context
from quota_lint.workloads.gateway.profiles import RUNNER, Sizing
from quota_lint.workloads.shapes import injected, priority_class, read_pod

_GAP_FILL = {"cpu": 500, "memory": GIBI}
_IMAGE_VOLUMES = (1, 33)
_NO_TIME = regex(r"0|(?:0+(?:\.0*)?[a-zµ]+)+")


def workers(context: Context, pool: Map, template: Map, implicit_ceiling: int, part: str = "") -> Workload:
    """The workers of a `pool`, which is the spec of a RunnerSet or RunnerGroup."""
    spec = template.map("spec")
    # The template's labels and annotations are not copied to the pod.
    pod = read_pod(context, spec, Map.of(template.origin()))
    lifetime = str(pool.get("maxWorkerLifetime") or "12h")
    pod = pod._replace(has_deadline=pod.has_deadline or not _NO_TIME.fullmatch(lifetime))

    sizing = Sizing(context, pool.map("sizing"))
    shapes = [_completed(context, sizing.from_start(pod))]
    if sizing.is_measured:
        shapes.append(_completed(context, sizing.measured(_gap_filled(pod))))
    return Workload(
        context.owner,
        _ceiling(context, pool, implicit_ceiling),
        "worker",
        pods=tuple(tiered for shape in shapes for tiered in _tiers(context, pool, shape)),
        objects={"count/secrets": 1},
        part=part,
        profile=sizing.profile,
    )


def _ceiling(context: Context, pool: Map, implicit: int) -> Counts:
    """The counts of a pool's workers. Thresholds are cumulative, so the largest is the ceiling."""
    stated, origin, tiers = pool.count("maxWorkers"), pool.origin("maxWorkers"), pool.maps("priorityTiers")
    if stated == 0 or (tiers and stated not in (None, tiers[-1].count("threshold"))):
        rule = "equal to the last threshold of priorityTiers" if tiers else "1 or more"
        message = f"the maximum of {context.owner} is in doubt: the gateway's CRD refuses a maxWorkers of {stated}"
        context.gap(Cause.REFUSED_MAX_WORKERS, message, origin, f"make it {rule}")
    if tiers:
        top = max(tiers, key=lambda tier: tier.count("threshold", 0))
        return Counts.up_to(top.count("threshold", 0), top.origin("threshold"))
    return Counts.up_to(implicit if stated is None else stated, origin)


def _tiers(context: Context, pool: Map, pod: Pod) -> list[Pod]:
    """A shape for each priority tier. As older pods finish, one class can hold as many as its own threshold."""
    return [
        pod._replace(priority_class=priority_class(context, tier), most=tier.count("threshold", 0))
        for tier in pool.maps("priorityTiers")
    ] or [pod]


def _completed(context: Context, pod: Pod) -> Pod:
    inits = [each for each in pod.containers if each.role is not ContainerRole.REGULAR]
    regular = [each for each in pod.containers if each.role is ContainerRole.REGULAR]
    if all(each.name != RUNNER for each in regular):
        regular.insert(
            0, injected(RUNNER, ContainerRole.REGULAR, pod.written.origin("containers"), "add it to the template")
        )
    config = context.cluster.config
    delivery = config.wrapper_delivery
    if delivery == "init" or (delivery == "auto" and config.kubernetes_version < _IMAGE_VOLUMES):
        advice = "have the gateway deliver its wrapper as an image volume (Kubernetes 1.33 or newer)"
        inits.append(injected("gag-wrapper-install", ContainerRole.INIT, context.owner.origin, advice))
    return _gap_filled(pod._replace(containers=(*inits, *regular)))


def _gap_filled(pod: Pod) -> Pod:
    return pod._replace(containers=tuple(map(_filled, pod.containers)))


def _filled(container: Container) -> Container:
    """A container with the gateway's default resources. Any key at all, even a GPU limit, turns those off."""
    if container.role is not ContainerRole.REGULAR or container.requests or container.limits:
        return container
    amounts = {name: Amount(value, container.origin, "gateway default") for name, value in _GAP_FILL.items()}
    return container._replace(requests=amounts, limits=amounts)
