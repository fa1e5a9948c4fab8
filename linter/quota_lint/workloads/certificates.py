"""What cert-manager makes for a certificate: its Secret, and for an HTTP-01 challenge a solver pod with a Service."""

from collections.abc import Iterator
from typing import NamedTuple

from quota_lint.config.fields import Cursor, as_map
from quota_lint.model.objects import SECRET, GroupKind, Object
from quota_lint.model.origin import Origin, Place
from quota_lint.model.pods import ContainerRole, Name, Pod
from quota_lint.model.quantity import MEBI
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Workload
from quota_lint.workloads.context import ClusterIndex, Context, WorkloadReader, name_at, per_cluster
from quota_lint.workloads.generated import Size, gathered
from quota_lint.workloads.installs import find_setting
from quota_lint.workloads.shapes import injected, priority_class, read_requirements, service_objects

_GROUP = "cert-manager.io"
_ISSUER_ANNOTATIONS = {f"{_GROUP}/cluster-issuer": "ClusterIssuer", f"{_GROUP}/issuer": "Issuer"}
_SOLVER = ({"cpu": 10, "memory": 64 * MEBI}, {"cpu": 100, "memory": 64 * MEBI})
_FIELD = "podTemplate.spec.resources on the issuer's solver"
_CONTAINER = "spec.template.spec.containers[0]"
_CONTROLLER = {
    "group": "apps",
    "kind": "Deployment",
    "where": {"path": f"{_CONTAINER}.image", "like": "*cert-manager-controller*"},
}


class _Request(NamedTuple):
    secret: str
    hosts: list[str]


def certificate(context: Context) -> Iterator[Workload]:
    spec = context.owner.spec
    reference = spec.map("issuerRef")
    hosts = [*spec.texts("dnsNames"), *filter(None, [spec.text("commonName")])]
    issuer = _issuer(context, reference.text("kind", "Issuer"), name_at(reference))
    is_ours = reference.text("group", _GROUP) == _GROUP
    return _workloads(context, [_Request(spec.text("secretName"), hosts)], issuer if is_ours else None)


def annotated(context: Context) -> Iterator[Workload]:
    """An Ingress or a Gateway that names an issuer gets a Certificate for each Secret, unless one is written."""
    owner, annotations = context.owner, context.owner.annotations
    if not (key := next(filter(annotations.get, _ISSUER_ANNOTATIONS), None)):
        return iter(())
    requests = [
        _Request(each.text("secretName"), [str(host or "") for host in each.seq("hosts")])
        for each in owner.spec.maps("tls")
    ]
    for listener in owner.spec.maps("listeners"):
        names = (each.text("name") for each in listener.map("tls").maps("certificateRefs"))
        requests += (_Request(name, [listener.text("hostname")]) for name in names if listener.text("hostname"))
    issuer = _issuer(context, _ISSUER_ANNOTATIONS[key], name_at(annotations, key))
    return _workloads(context, [each for each in requests if each.secret], issuer)


def _issuer(context: Context, kind: str, name: Name | None) -> Object | None:
    return context.find((_GROUP, kind), name) if name and kind in _ISSUER_ANNOTATIONS.values() else None


def _workloads(context: Context, requests: list[_Request], issuer: Object | None) -> Iterator[Workload]:
    owner, known = context.owner, _secrets(context.cluster, context.namespace.name)
    if secrets := {each.secret for each in requests} - known:
        known |= secrets
        counts = Counts.fixed(len(secrets), owner.origin)
        yield Workload(owner, counts, "Secret", objects={"count/secrets": 1}, part="Secret")
    solvers = issuer.spec.map("acme").maps("solvers") if issuer else []
    chosen = (_solver(solvers, host, owner.labels) for each in requests for host in each.hosts)
    if solver := next((each for each in chosen if each and each.get("http01") is not None), None):
        yield _challenge(context, solver.map("http01"))


@per_cluster
def _secrets(cluster: ClusterIndex, namespace: str) -> set[str]:
    """The names of the Secrets that are counted so far. Several objects may ask for the same one."""
    return set(cluster.named(namespace, SECRET))


def _solver(solvers: list[Map], host: str, labels: Map) -> Map | None:
    """The most specific solver that matches: by name, then by the longest zone, then by the most labels."""
    ranked = []
    for solver in solvers:
        selector = solver.map("selector")
        names, zones, wanted = selector.texts("dnsNames"), selector.texts("dnsZones"), selector.map("matchLabels")
        depth = max((zone.count(".") + 1 for zone in zones if f".{host}".endswith(f".{zone}")), default=0)
        matches = (not names or host in names) and (not zones or depth) and wanted.items() <= labels.items()
        if matches and not (host.startswith("*") and "http01" in solver):
            ranked.append(((bool(names), depth, len(wanted)), solver))
    return max(ranked, key=lambda each: each[0])[1] if ranked else None


def _challenge(context: Context, http01: Map) -> Workload:
    owner, settings = context.owner, http01.map("ingress") or http01.map("gatewayHTTPRoute")
    template, origin = settings.map("podTemplate"), http01.origin()
    size = Size.fixed(*_SOLVER, origin, f"cert-manager's default for {_FIELD}")
    if flags := _controller_flags(context.cluster):
        keys = (
            {name: (flags, f"--acme-http01-solver-resource-{side}-{name}") for name in _SOLVER[0]}
            for side in ("request", "limits")
        )
        size = Size(*(gathered(context, places) for places in keys)).over(size)
    size = Size(*read_requirements(context, template.map("spec", "resources"))).over(size)
    container = injected("acmesolver", ContainerRole.REGULAR, origin, f"set {_FIELD}", *size)
    priority = priority_class(context, template.map("spec"))
    metadata = Map.of(origin, {"annotations": {"sidecar.istio.io/inject": "false"}})
    pod = Pod((container,), Map.of(origin), metadata, priority_class=priority)
    counts = Counts(0, 0, owner.origin, owner.origin, per_run=True)
    objects = service_objects(settings.text("serviceType", "NodePort"), 1)
    return Workload(owner, counts, "challenge", (pod,), objects=objects, part="HTTP-01 solver")


@per_cluster
def _controller_flags(cluster: ClusterIndex) -> Map | None:
    controller = find_setting(cluster, Map.of(Origin.at(Place(".")), _CONTROLLER))
    found = controller and Cursor(controller.body).first(f"{_CONTAINER}.args")
    return as_map(*found) if found else None


READERS: dict[GroupKind, WorkloadReader] = {
    (_GROUP, "Certificate"): certificate,
    ("gateway.networking.k8s.io", "Gateway"): annotated,
    ("networking.k8s.io", "Ingress"): annotated,
}
