"""The pods of a Knative Service's newest revision."""

from collections.abc import Iterator

from quota_lint.model.causes import Cause
from quota_lint.model.objects import GroupKind
from quota_lint.model.origin import Origin
from quota_lint.model.pods import Container, ContainerRole
from quota_lint.model.quantity import MEBI, ONE
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Rollout, Workload
from quota_lint.workloads.context import ClusterIndex, Context, WorkloadReader, per_cluster
from quota_lint.workloads.generated import Size, with_containers
from quota_lint.workloads.installs import Product, assumed, config_data, everywhere
from quota_lint.workloads.scaling import quoted_count
from quota_lint.workloads.shapes import injected, read_template

_KNATIVE = Product("Knative", "queue-proxy", frozenset({"knative", "knative-operator", "knative-serving"}))
_SCALING = "autoscaling.knative.dev"
_QUEUE = "queue.sidecar.serving.knative.dev"
_QUEUE_PLAIN = ({"cpu": 25}, dict[str, int]())
_QUEUE_WITH_DEFAULTS = ({"cpu": 25, "memory": 400 * MEBI}, {"cpu": ONE, "memory": 800 * MEBI})


def service(context: Context) -> Iterator[Workload]:
    owner, template = context.owner, context.owner.spec.map("template")
    annotations = template.map("metadata", "annotations")
    pod = read_template(context, template)
    defaults = Size.flat(context, _settings(context, "defaults"), "revision-{resource}-{side}")
    pod = pod._replace(containers=tuple(_defaulted(each, defaults) for each in pod.containers))
    pod = with_containers(pod, [_queue_proxy(context, annotations)])
    yield Workload(owner, _counts(context, annotations), pods=(pod,))
    for target in owner.spec.maps("traffic"):
        if (name := target.text("revisionName")) and name != template.map("metadata").text("name"):
            message = f"{owner} also routes to revision {name}, whose pods no manifest shows"
            context.gap(Cause.OLDER_REVISION, message, target.origin("revisionName"))


def _defaulted(container: Container, defaults: Size) -> Container:
    if container.role is not ContainerRole.REGULAR:
        return container
    requests, limits = Size(container.requests, container.limits).over(defaults)
    return container._replace(name=container.name or "user-container", requests=requests, limits=limits)


def _counts(context: Context, annotations: Map) -> Counts:
    """A Service's counts. A new revision reaches its initial scale, or minimum, before the old one loses traffic."""
    settings = _settings(context, "autoscaler")
    (fewest, low), (most, high) = (_bound(annotations, settings, end) for end in ("min", "max"))
    by_hpa = annotations.text(f"{_SCALING}/class", settings.text("pod-autoscaler-class")).startswith("hpa.")
    if by_hpa or str(settings.get("enable-scale-to-zero")).lower() == "false":
        fewest = max(fewest, 1)
    steady = min(fewest, most or fewest)
    initial, origin = _bound(annotations, settings, "initial")
    surge = max(min(initial, most or initial), steady, 1)
    field = origin if initial > steady else None
    return Counts(steady, most or None, low, high, surge, Rollout.WHOLE_SURGE, rollout_origin=field)


def _bound(annotations: Map, settings: Map, end: str) -> tuple[int, Origin]:
    places = (
        (annotations, f"{_SCALING}/{end}-scale"),
        (annotations, f"{_SCALING}/{end}Scale"),
        (settings, f"{end}-scale"),
    )
    for holder, key in places:
        if (number := quoted_count(holder, key)) is not None:
            return number, holder.origin(key)
    return 0, annotations.origin()


def _queue_proxy(context: Context, annotations: Map) -> Container:
    origin = context.owner.origin
    own = Size.flat(context, annotations, _QUEUE + "/{resource}-resource-{side}")
    enabled = _settings(context, "features").text("queueproxy.resource-defaults").lower() == "enabled"
    size = Size.fixed(*(_QUEUE_WITH_DEFAULTS if enabled else _QUEUE_PLAIN), origin, "Knative default")
    if share := next((key for key in annotations if key.startswith(_QUEUE) and key.endswith("ercentage")), None):
        message = f"the queue-proxy of {context.owner} is sized as a share of its container, and is not counted"
        fix = f"use the annotations {_QUEUE}/cpu-resource-request and the like"
        context.gap(Cause.SIDECAR_BY_PERCENTAGE, message, annotations.origin(share), fix)
        size = Size.unknown(origin)
    elif (deployment := _installed(context.cluster, "deployment")) is not None:
        size = Size.flat(context, deployment, "queue-sidecar-{resource}-{side}").over(size)
    elif not own.is_whole:
        size = assumed(context, _KNATIVE, size, origin)
    advice = f"annotate the template with {_QUEUE}/{{cpu,memory}}-resource-{{request,limit}}"
    return injected(_KNATIVE.container, ContainerRole.REGULAR, origin, advice, *own.over(size))


def _settings(context: Context, topic: str) -> Map:
    return _installed(context.cluster, topic) or Map.of(context.owner.origin)


@per_cluster
def _installed(cluster: ClusterIndex, topic: str) -> Map | None:
    """One of Knative's ConfigMaps, or its operator's settings for it."""
    for install in everywhere(cluster, ("operator.knative.dev", "KnativeServing")):
        return install.spec.map("config", topic) or install.spec.map("config", f"config-{topic}")
    return config_data(cluster, f"config-{topic}", "knative-serving")


READERS: dict[GroupKind, WorkloadReader] = {
    ("serving.knative.dev", "Configuration"): service,
    ("serving.knative.dev", "Service"): service,
}
