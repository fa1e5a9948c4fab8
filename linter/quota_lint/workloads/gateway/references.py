"""From a v2 RunnerSet to its gateway, template and proxy. With any of them missing it starts no workers."""

from quota_lint.model.finding import Fault
from quota_lint.model.objects import Object
from quota_lint.model.pods import Name
from quota_lint.model.values import Map
from quota_lint.workloads.context import ClusterIndex, Context, name_at, per_cluster

V2 = "actions-gateway.com"
CLUSTER_TEMPLATE = (V2, "ClusterRunnerTemplate")

_DEFAULT_TEMPLATE = "actions-gateway.com/is-default-template"
_NO_WORKERS = "it starts no workers"


def resolve_template(context: Context) -> Object | None:
    """A RunnerSet's template. It also checks the gateway and proxy. A dangling reference gets no default."""
    spec = context.owner.spec
    gateway = _find(context, "ActionsGateway", spec.map("gatewayRef"))
    defaults = gateway.spec if gateway else Map.of(spec.origin())
    _check_proxy(context, _first_set(spec.map("proxyRef"), defaults.map("defaultProxyRef")))
    if reference := _first_set(spec.map("templateRef"), defaults.map("defaultTemplateRef")):
        return _find(
            context,
            CLUSTER_TEMPLATE[1] if reference.text("kind") == CLUSTER_TEMPLATE[1] else "RunnerTemplate",
            reference,
        )
    return _default_template(context) if gateway else None


def _first_set(*references: Map) -> Map | None:
    return next((reference for reference in references if reference.text("name")), None)


def _find(context: Context, kind: str, reference: Map, namespace: str | None = None) -> Object | None:
    name = name_at(reference) or Name("(unnamed)", reference.origin())
    found = context.find((V2, kind), name, namespace)
    if found is None:
        context.unresolved(kind, name, _NO_WORKERS)
    return found


def _check_proxy(context: Context, reference: Map | None) -> None:
    if reference is None:
        return
    here = context.namespace.name
    there = reference.text("namespace") or here
    proxy = _find(context, "EgressProxy", reference, there)
    if proxy and there != here and here not in proxy.spec.map("sharing").texts("allowedNamespaces"):
        message = f"{proxy} in {there} is not shared with {context.namespace}, so {context.owner} starts no workers"
        fix = f"add {here} to the proxy's sharing.allowedNamespaces"
        related = ((proxy.spec.origin("sharing"), "shared from here"),)
        context.report(
            Fault("unresolved-reference", message, reference.origin("name"), fix, related=related, topic=str(proxy))
        )


@per_cluster
def _marked_default(cluster: ClusterIndex) -> list[Object]:
    def is_default(template: Object) -> bool:
        return template.annotations.get(_DEFAULT_TEMPLATE) == "true"

    deployed = cluster.marked(cluster.named(None, CLUSTER_TEMPLATE).values(), is_default)
    return deployed or cluster.marked(cluster.library.of_kind(CLUSTER_TEMPLATE), is_default)


def _default_template(context: Context) -> Object | None:
    marked = _marked_default(context.cluster)
    names, origin = {template.name for template in marked}, context.owner.spec.origin()
    if len(names) == 1 and (found := context.find(CLUSTER_TEMPLATE, Name(marked[0].name, origin))):
        return found
    how_many = "more than one" if marked else "no"
    message = (
        f"{context.owner} names no template, and {how_many} ClusterRunnerTemplate is the default, so {_NO_WORKERS}"
    )
    fix = "set templateRef, or the gateway's defaultTemplateRef"
    context.report(
        Fault(
            "unresolved-reference", message, origin, fix, topic="template", unread_input_may_fix=True, leaves_gap=True
        )
    )
    return None
