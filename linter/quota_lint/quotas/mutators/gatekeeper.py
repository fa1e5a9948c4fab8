"""Gatekeeper's `Assign` and `AssignMetadata`."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from quota_lint.model.errors import InputError, UndecidedError
from quota_lint.model.indexed import Indexed, Names
from quota_lint.model.objects import POD, Object
from quota_lint.model.origin import Origin
from quota_lint.model.pods import Pod
from quota_lint.model.regex import regex
from quota_lint.model.requests import Request
from quota_lint.model.selectors import Selector, exact_names, fits_wildcard
from quota_lint.model.values import Map, Seq
from quota_lint.quotas.mutators.manifests import CHARGED_FIELD, edit_owner, edit_pod, evaluating
from quota_lint.workloads.context import ClusterIndex, Context, per_cluster

_GROUP = "mutations.gatekeeper.sh"
_ASSIGN, _ASSIGN_METADATA = (_GROUP, "Assign"), (_GROUP, "AssignMetadata")
_WORD = r"""[\w-]++|"[^"]*+"|'[^']*+'"""
_STEP = regex(rf"\s*+(?P<field>{_WORD})\s*+(?:\[\s*+(?P<key>{_WORD})\s*+:\s*+(?P<item>\*|{_WORD})\s*+\])?\s*+(?:\.|$)")
_WHOLE_CONTAINER = regex(r"ontainers\s*+(\[[^\]]*+\])?\s*+$")


class _Item(NamedTuple):
    """The step of a location that picks from a list: `[name: web]`, or `[name: *]` for every item."""

    key: str
    value: str


AssignLocation = tuple[str | _Item, ...]


class _Assignment(NamedTuple):
    location: AssignLocation
    value: Any
    origin: Origin
    must_exist: dict[AssignLocation, bool]  # its path tests

    def applied(self, node: Any, depth: int = 0) -> Any:
        """What the node at `depth` steps along the location becomes. None is a node that is absent."""
        if self.must_exist.get(self.location[:depth], node is not None) != (node is not None):
            return node
        if depth == len(self.location):
            return self.value
        step = self.location[depth]
        if isinstance(step, _Item):
            return self._applied_to_list(node, step, depth) if node is None or type(node) is Seq else node
        if type(holder := Map.of(self.origin) if node is None else node) is not Map:
            return node
        child = self.applied(holder.get(step), depth + 1)
        return node if child is holder.get(step) else holder.fork().put(step, child, self.origin)

    def _applied_to_list(self, node: Seq | None, step: _Item, depth: int) -> Seq | None:
        items = list(node or ())
        picked = [at for at, item in enumerate(items) if type(item) is Map and step.value in ("*", item.get(step.key))]
        for at in picked:
            items[at] = self.applied(items[at], depth + 1)
        if not picked and step.value != "*" and type(added := self.applied(None, depth + 1)) is Map:
            items.append(added.fork().put(step.key, step.value, self.origin))
        return Seq.of(self.origin, items) if items else node


def mutate_namespace(context: Context, namespace: Request) -> Request:
    for mutator in _in_force(context):
        with evaluating(context, str(mutator), mutator.origin):
            namespace = namespace._replace(body=_edit(mutator, namespace))
    return namespace


def mutate_template(context: Context, namespace: Request, pod: Pod) -> Pod:
    for mutator in _in_force(context) if context.owner.group_kind != POD else ():
        with evaluating(context, str(mutator), mutator.origin):
            if mutator.group_kind == _ASSIGN:  # the owner's own metadata does not reach its pods
                pod = edit_owner(context, namespace, pod, partial(_edit, mutator), str(mutator))
    return pod


def mutate_pod(context: Context, namespace: Request, pod: Pod) -> Pod:
    for mutator in _in_force(context):
        with evaluating(context, str(mutator), mutator.origin):
            pod = edit_pod(context, namespace, pod, partial(_edit, mutator), str(mutator))
    return pod


def _in_force(context: Context) -> Sequence[Object]:
    return _mutators(context.cluster).sharing([context.namespace.name])


@per_cluster
def _mutators(cluster: ClusterIndex) -> Indexed[Object]:
    """The mutators that may change what a quota charges, in Gatekeeper's order."""
    objects = (each for kind in (_ASSIGN, _ASSIGN_METADATA) for _, each in sorted(cluster.named(None, kind).items()))
    return Indexed(list(filter(_may_change_charge, objects)), _namespaces)


def _namespaces(mutator: Object) -> Names:
    try:
        return exact_names(mutator.spec.map("match").texts("namespaces"))
    except InputError:
        return None  # it is reported wherever it is evaluated


def _may_change_charge(mutator: Object) -> bool:
    try:
        location = mutator.spec.text("location")
    except InputError:
        return True  # so that it is reported
    return bool(CHARGED_FIELD.search(location) or _WHOLE_CONTAINER.search(location))


def _edit(mutator: Object, request: Request) -> Map:
    if not _selects(mutator, request):
        return request.body
    parameters = mutator.spec.map("parameters")
    assign, location = parameters.map("assign"), _location(mutator.spec, "location")
    if "value" not in assign:
        raise UndecidedError("its value is not written in it", assign.origin())
    tests = {_location(each, "subPath"): each.text("condition") == "MustExist" for each in parameters.maps("pathTests")}
    if mutator.group_kind == _ASSIGN_METADATA:
        tests[location] = False
    body: Map = _Assignment(location, assign["value"], assign.origin("value"), tests).applied(request.body)
    return body


def _selects(mutator: Object, request: Request) -> bool:
    spec, match = mutator.spec, mutator.spec.map("match")
    (group, kind), namespace = request.kind, request.namespace or request

    def lists(entry: Map, key: str, name: str) -> bool:
        return not entry.get(key) or not {"*", name}.isdisjoint(entry.texts(key))

    def names_namespace(key: str) -> bool:
        return any(fits_wildcard(namespace.name, each) for each in match.texts(key))

    applies = (group in each.texts("groups") and kind in each.texts("kinds") for each in spec.maps("applyTo"))
    kinds = [lists(each, "apiGroups", group) and lists(each, "kinds", kind) for each in match.maps("kinds")]
    return (
        (mutator.group_kind == _ASSIGN_METADATA or any(applies))
        and any(kinds or [True])
        and match.text("scope") != ("Namespaced" if request is namespace else "Cluster")
        and match.text("source") != "Generated"
        and fits_wildcard(request.name, match.text("name") or "*")
        and (not match.get("namespaces") or names_namespace("namespaces"))
        and not names_namespace("excludedNamespaces")
        and "admission.gatekeeper.sh/ignore" not in namespace.labels
        and request.matches(Selector.of(match.map("labelSelector")))
        and namespace.matches(Selector.of(match.map("namespaceSelector")))
    )


def _location(holder: Map, key: str) -> AssignLocation:
    text, position = holder.text(key), 0
    steps: list[str | _Item] = []
    while position < len(text):
        if not (step := _STEP.match(text, position)):
            raise InputError(f"{key} is not a path like spec.containers[name: *].resources", holder.origin(key))
        field, list_key, item = (each.strip("\"'") for each in step.groups(""))
        steps += (field, _Item(list_key, item)) if list_key else (field,)
        position = step.end()
    return tuple(steps)
