"""Istio's sidecar mode. Ambient mode adds nothing to a pod."""

from contextlib import suppress
from typing import NamedTuple

from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.pods import SIDES, ContainerRole, Pod
from quota_lint.model.quantity import GIBI, MEBI, ONE
from quota_lint.model.requests import Request
from quota_lint.model.selectors import Selector
from quota_lint.model.values import Map
from quota_lint.source.documents import embedded_documents, first_map
from quota_lint.source.scalars import Dialect
from quota_lint.workloads.context import ClusterIndex, Context, per_cluster
from quota_lint.workloads.generated import Size, gathered, with_containers
from quota_lint.workloads.installs import Product, assumed, chart_values, config_data, everywhere
from quota_lint.workloads.shapes import injected, read_requirements

_ISTIO = Product("Istio", "istio-proxy", frozenset({"istio", "istiod", "istio-discovery", "istio-operator"}))
_OPERATOR, _SAIL = ("install.istio.io", "IstioOperator"), ("sailoperator.io", "Istio")
_INJECTOR = "istio-sidecar-injector"
_SIDECAR = "sidecar.istio.io"
_INJECT, _REVISION, _ENABLED = f"{_SIDECAR}/inject", "istio.io/rev", "istio-injection"
_DEFAULT_REVISION = "default"
_TEMPLATES = "inject.istio.io/templates"
_NEVER_IN = ("kube-system", "kube-public", "kube-node-lease", "local-path-storage")
_DEFAULTS = ({"cpu": 100, "memory": 128 * MEBI}, {"cpu": 2 * ONE, "memory": GIBI})
_NATIVE_FROM = (1, 33)
_ADVICE = f"annotate the pod with all four of {_SIDECAR}/proxyCPU, proxyMemory, proxyCPULimit and proxyMemoryLimit"


class _Install(NamedTuple):
    """The settings of one revision of Istio."""

    values: Map  # Helm values
    selectors: Map  # holds `neverInjectSelector` and `alwaysInjectSelector`
    is_opt_in: bool  # its injection policy is `disabled`
    has_defaults: bool  # `values` are the chart's too, and not only the user's


def inject(context: Context, namespace: Request, pod: Pod) -> Pod:
    labels, annotations = pod.metadata.map("labels"), pod.metadata.map("annotations")
    if namespace.name in _NEVER_IN or pod.written.get("hostNetwork") is True or f"{_SIDECAR}/status" in annotations:
        return pod
    if not (route := _route(context.cluster, namespace.labels, labels)):
        return pod
    revision, cause = route
    install = _install(context.cluster, revision)
    if not _is_wanted(install, labels, annotations) or not _uses_sidecar(context, annotations):
        return pod
    size, cause = _annotated(context, annotations) or (_mesh_wide(context, install, cause), cause)
    by_version = context.cluster.config.kubernetes_version >= _NATIVE_FROM
    native = str(annotations.get(f"{_SIDECAR}/nativeSidecar", by_version)).lower() == "true"
    roles = {
        "istio-init": ContainerRole.INIT,
        _ISTIO.container: ContainerRole.SIDECAR if native else ContainerRole.REGULAR,
    }
    return with_containers(pod, [injected(name, role, cause, _ADVICE, *size) for name, role in roles.items()])


def _route(cluster: ClusterIndex, namespace_labels: Map, labels: Map) -> tuple[str, Origin] | None:
    """The revision whose webhook is sent the pod, and the label or setting that sends it there."""
    if _ENABLED in namespace_labels:
        is_enabled = namespace_labels[_ENABLED] == "enabled"
        return (_DEFAULT_REVISION, namespace_labels.origin(_ENABLED)) if is_enabled else None
    for holder in (namespace_labels, labels):
        if _REVISION in holder:
            return holder.text(_REVISION), holder.origin(_REVISION)
    if _INJECT in labels:
        return (_DEFAULT_REVISION, labels.origin(_INJECT)) if labels[_INJECT] == "true" else None
    setting = _injects_everywhere(cluster)
    return (_DEFAULT_REVISION, setting) if setting else None


def _is_wanted(install: _Install | None, labels: Map, annotations: Map) -> bool:
    """The injector's own decision about a pod that it is sent."""
    wish = str(labels.get(_INJECT, annotations.get(_INJECT))).lower()
    if wish in ("true", "false") or install is None:
        return wish != "false"
    for key, verdict in (("neverInjectSelector", False), ("alwaysInjectSelector", True)):
        if any(each.requirements and each.matches(labels) for each in map(Selector.of, install.selectors.maps(key))):
            return verdict
    return not install.is_opt_in


def _uses_sidecar(context: Context, annotations: Map) -> bool:
    """Whether a pod gets the sidecar template. A gateway lists its own proxy, and gets no other container."""
    templates = {name.strip() for name in annotations.text(_TEMPLATES, "sidecar").split(",")}
    if not templates <= {"sidecar", "gateway"}:
        message = f"what the custom injection template of {context.owner} adds is not counted"
        context.gap(Cause.INJECTION_TEMPLATE, message, annotations.origin(_TEMPLATES))
    return "sidecar" in templates


def _annotated(context: Context, annotations: Map) -> tuple[Size, Origin] | None:
    """The proxy's size by the pod's annotations, and the first of them. Any one drops all the mesh's defaults."""
    sides = [{"cpu": f"{_SIDECAR}/proxyCPU{end}", "memory": f"{_SIDECAR}/proxyMemory{end}"} for end in ("", "Limit")]
    first = next((key for side in sides for key in side.values() if key in annotations), None)
    if first is None:
        return None
    size = Size(*(gathered(context, {name: (annotations, key) for name, key in side.items()}) for side in sides))
    return size, annotations.origin(first)


def _mesh_wide(context: Context, install: _Install | None, cause: Origin) -> Size:
    upstream = Size.fixed(*_DEFAULTS, cause, "Istio default")
    if install is None:
        return assumed(context, _ISTIO, upstream, cause)
    written = install.values.map("global", "proxy", "resources")
    size = Size(*read_requirements(context, written))
    if install.has_defaults:
        return size
    return Size(
        *(
            {name: each for name, each in amounts.items() if not _is_nulled(written, side, name)}
            for side, amounts in zip(SIDES, size.over(upstream), strict=True)
        )
    )


def _is_nulled(resources: Map, side: str, name: str) -> bool:
    """Whether Helm values take a default away, by setting it to null."""
    return resources.get(side, {}) is None or resources.map(side).get(name, 0) is None


@per_cluster
def _injects_everywhere(cluster: ClusterIndex) -> Origin | None:
    """Where `enableNamespacesByDefault` is turned on, if it is."""
    with suppress(InputError):  # broken settings are reported for the pods that ask for a sidecar
        if install := _install(cluster, _DEFAULT_REVISION):
            webhook = install.values.map("sidecarInjectorWebhook")
            if webhook.flag("enableNamespacesByDefault"):
                return webhook.origin("enableNamespacesByDefault")
    return None


@per_cluster
def _install(cluster: ClusterIndex, revision: str) -> _Install | None:
    name = _INJECTOR if revision == _DEFAULT_REVISION else f"{_INJECTOR}-{revision}"
    if (values := chart_values(cluster, name)) is not None and (data := config_data(cluster, name, "")):
        origin = data.origin("config")
        config = first_map(embedded_documents(data.text("config"), origin, Dialect.KUBECTL), "config", origin)
        return _Install(values, config, config.get("policy") == "disabled", has_defaults=True)
    by_revision: dict[str, list[Map]] = {}
    for each in (*everywhere(cluster, _OPERATOR), *everywhere(cluster, _SAIL)):
        by_revision.setdefault(_revision_of(each), []).append(each.spec.map("values"))
    if len(by_revision) == 1:  # any other name can only be a tag for it
        [revision] = by_revision
    if revision not in by_revision:
        return None
    values = max(by_revision[revision], key=lambda each: (len(each.map("global", "proxy", "resources")), len(each)))
    is_opt_in = values.map("global", "proxy").get("autoInject") == "disabled"
    return _Install(values, values.map("sidecarInjectorWebhook"), is_opt_in, has_defaults=False)


def _revision_of(install: Object) -> str:
    if install.group_kind == _SAIL:
        return install.name
    return install.spec.text("revision") or install.spec.map("values").text("revision") or _DEFAULT_REVISION
