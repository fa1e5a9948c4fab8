"""The listener pod of an AutoscalingRunnerSet, which runs in its controller's namespace."""

from quota_lint.model.causes import Cause
from quota_lint.model.objects import DEPLOYMENT, Object
from quota_lint.model.pods import ContainerRole
from quota_lint.model.workload import Counts, Workload
from quota_lint.workloads.context import ClusterIndex, Context, per_cluster
from quota_lint.workloads.generated import with_containers
from quota_lint.workloads.installs import everywhere, unread_installs
from quota_lint.workloads.shapes import injected, read_pod

GROUP = "actions.github.com"

RunnerControllers = list[tuple[str, object]]  # the namespace of each, and the one that it is confined to, if any

_CONTROLLER_CHART = "gha-runner-scale-set-controller"
_USUAL_HOME = "arc-systems"  # where the controller's own guide installs it


def place_listener(context: Context) -> None:
    """Adds the listener to its controller's namespace. If that is in doubt, each likely one gets a gap."""
    owner, cluster, names = context.owner, context.cluster, _controller_namespaces(context)
    for home in filter(None, map(cluster.namespaces.get, sorted(names or {_USUAL_HOME}))):
        if len(names) == 1:
            with home.reading(owner):
                home.workloads.append(_listener(Context(owner, home, cluster)))
        else:
            message = f"the listener of {owner} is not counted: it runs beside its controller, perhaps in {home}"
            fix = "keep room for it under `reserved` in .quota-lint.yaml"
            Context(owner, home, cluster).gap(Cause.UNKNOWN_CONTROLLER, message, owner.origin, fix)


def _listener(context: Context) -> Workload:
    owner, template = context.owner, context.owner.spec.map("listenerTemplate")
    advice = "list the container `listener`, with resources, in listenerTemplate.spec.containers"
    pod = read_pod(context, template.map("spec"), template.map("metadata"))
    pod = with_containers(pod, [injected("listener", ContainerRole.REGULAR, owner.origin, advice)])
    return Workload(owner, Counts.fixed(1, owner.origin), pods=(pod,), part="listener")


def _controller_namespaces(context: Context) -> set[str]:
    """Where the controller may run: by the role that the set's chart binds, or else by the controller itself."""
    cluster, here = context.cluster, context.namespace.name
    bindings = cluster.named(here, ("rbac.authorization.k8s.io", "RoleBinding"))
    if binding := bindings.get(context.owner.annotations.text(f"{GROUP}/cleanup-manager-role-binding")):
        return {subject.text("namespace") for subject in binding.body.maps("subjects")}
    controllers = _deployed(cluster) or _released(cluster) or _unread(cluster)
    return {home for home, watched in controllers if watched in (None, "", here)}


@per_cluster
def _deployed(cluster: ClusterIndex) -> RunnerControllers:
    return [
        (name, each.labels.get(f"{GROUP}/controller-watch-single-namespace"))
        for name, namespace in cluster.namespaces.items()
        for each in cluster.marked(namespace.of_kind(DEPLOYMENT), _is_controller)
    ]


@per_cluster
def _released(cluster: ClusterIndex) -> RunnerControllers:
    return [
        (
            each.spec.text("targetNamespace", each.namespace),
            each.spec.map("values", "flags").get("watchSingleNamespace"),
        )
        for each in cluster.marked(everywhere(cluster, ("helm.toolkit.fluxcd.io", "HelmRelease")), _installs_controller)
    ]


def _unread(cluster: ClusterIndex) -> RunnerControllers:
    gaps = unread_installs(cluster, frozenset({_CONTROLLER_CHART}))
    return [(name, None) for gap in gaps for name in gap.namespaces or ()]


def _is_controller(deployment: Object) -> bool:
    return f"{GROUP}/controller-service-account-name" in deployment.labels


def _installs_controller(release: Object) -> bool:
    return _CONTROLLER_CHART in (
        release.spec.map("chart", "spec").get("chart"),
        release.spec.map("chartRef").get("name"),
    )
