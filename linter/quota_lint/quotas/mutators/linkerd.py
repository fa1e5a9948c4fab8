"""Linkerd's proxy."""

from quota_lint.model.origin import Origin
from quota_lint.model.pods import STANDARD_RESOURCES, ContainerRole, Pod
from quota_lint.model.requests import Request
from quota_lint.workloads.context import Context
from quota_lint.workloads.generated import Size, gathered, with_containers
from quota_lint.workloads.installs import Product, assumed, chart_values
from quota_lint.workloads.shapes import injected

_INJECT = "linkerd.io/inject"
_PROXY = "linkerd-proxy"
_CHARTS = ("linkerd", "linkerd2", "linkerd-control-plane", "linkerd-enterprise-control-plane")
_LINKERD = Product("Linkerd", _PROXY, frozenset(_CHARTS))
_AMOUNT = "config.linkerd.io/proxy-{resource}-{side}"
_NATIVE = [f"config{stage}.linkerd.io/proxy-enable-native-sidecar" for stage in ("", ".beta", ".alpha")]
_DEBUG = "config.linkerd.io/enable-debug-sidecar"
_DEBUG_ADVICE = f"remove {_DEBUG}, since nothing sets that container's resources"
_TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"
_ADVICE = "annotate the pod or its namespace with config.linkerd.io/proxy-{cpu,memory}-{request,limit}"


def inject(context: Context, namespace: Request, pod: Pod) -> Pod:
    own, inherited = pod.metadata.map("annotations"), namespace.annotations
    decider = own if own.get(_INJECT) else inherited
    if decider.get(_INJECT) not in ("enabled", "ingress") or not _can_join(pod):
        return pod
    cause = decider.origin(_INJECT)
    size = Size.flat(context, own, _AMOUNT).over(Size.flat(context, inherited, _AMOUNT))
    if not size.is_whole:
        size = size.over(_mesh_wide(context, cause))
    native = next((holder[key] for holder in (own, inherited) for key in _NATIVE if key in holder), True)
    roles = {
        "linkerd-init": ContainerRole.INIT,
        _PROXY: ContainerRole.SIDECAR if str(native).lower() == "true" else ContainerRole.REGULAR,
    }
    added = [injected(name, role, cause, _ADVICE, *size) for name, role in roles.items()]
    debug = own if _DEBUG in own else inherited
    if str(debug.get(_DEBUG)).lower() in ("true", "t", "1"):
        added.append(injected("linkerd-debug", ContainerRole.REGULAR, debug.origin(_DEBUG), _DEBUG_ADVICE))
    return with_containers(pod, added)


def _can_join(pod: Pod) -> bool:
    if pod.written.get("hostNetwork") is True or any(container.name == _PROXY for container in pod.containers):
        return False
    mounts = (mount for container in pod.containers for mount in container.written.maps("volumeMounts"))
    automatic = pod.written.flag("automountServiceAccountToken", True)
    return automatic or any(mount.get("mountPath") == _TOKEN_PATH for mount in mounts)


def _mesh_wide(context: Context, cause: Origin) -> Size:
    if (values := chart_values(context.cluster, "linkerd-config")) is None:
        return assumed(context, _LINKERD, Size(), cause)
    resources = values.map("proxy", "resources")
    return Size(
        *(
            gathered(context, {name: (resources.map(name), side) for name in STANDARD_RESOURCES})
            for side in ("request", "limit")
        )
    )
