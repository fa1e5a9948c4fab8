"""The Hierarchical Namespace Controller: its tree of namespaces, and what parents pass on to their descendants."""

from collections.abc import Iterable

from quota_lint.deploy.quota_sources.generation import GENERATED_KINDS, Generation
from quota_lint.model.errors import LimitError
from quota_lint.model.objects import Object
from quota_lint.model.selectors import Selector
from quota_lint.model.values import Map

_GROUP = "hnc.x-k8s.io"
HIERARCHICAL_QUOTA = (_GROUP, "HierarchicalResourceQuota")
_HIERARCHY, _ANCHOR = (_GROUP, "HierarchyConfiguration"), (_GROUP, "SubnamespaceAnchor")
_CONFIGURATION = (_GROUP, "HNCConfiguration")
_PROPAGATE = "propagate.hnc.x-k8s.io"
_DEEPEST = 32  # so that a long chain of parents cannot make the labels quadratic
DEPTHS = tuple(map(str, range(_DEEPEST + 1)))  # the values that a depth label can have


def depth_label(ancestor: str) -> str:
    """The label that HNC puts on a namespace and on each of its descendants."""
    return f"{ancestor}.tree.{_GROUP}/depth"


def may_generate(source: Object) -> bool:
    return source.group_kind == HIERARCHICAL_QUOTA or (source.group_kind == _CONFIGURATION and bool(_modes([source])))


def generate(generation: Generation) -> None:
    """Labels each namespace with its ancestors, by which a HierarchicalResourceQuota later selects it."""
    parents: dict[str, tuple[str, Object]] = {}
    for home, anchor in generation.of_kind(_ANCHOR):
        parents[anchor.name] = home, anchor
    for home, hierarchy in generation.of_kind(_HIERARCHY):
        with generation.evaluating(str(hierarchy), namespace=home):
            if parent := hierarchy.spec.text("parent"):
                parents[home] = parent, hierarchy
    passed_on = _passed_on(generation)
    for name, (_, source) in parents.items():
        with generation.evaluating(str(source), namespace=name):
            lineage = [name]
            while lineage[-1] in parents and (parent := parents[lineage[-1]][0]) not in lineage:
                if len(lineage) > _DEEPEST:
                    raise LimitError(f"it has more than {_DEEPEST} ancestors", source.origin)
                lineage.append(parent)
            labels = {depth_label(each): str(depth) for depth, each in enumerate(lineage)}
            generation.add_namespace(name, Map.of(source.origin, {"labels": labels}), source.origin)
            for each, by_default in (pair for ancestor in lineage[1:] for pair in passed_on.get(ancestor, ())):
                if _is_propagated(each, generation.namespace(name, source).labels, by_default):
                    generation.add(each, each.kind, name, each.name, each.spec, each.origin)


def _passed_on(generation: Generation) -> dict[str, list[tuple[Object, bool]]]:
    """By namespace, the objects that may be copied to its descendants, and whether each is unless it opts out."""
    found: dict[str, list[tuple[Object, bool]]] = {}
    with generation.evaluating(_CONFIGURATION[1]):
        for kind, mode in _modes(each for _, each in generation.of_kind(_CONFIGURATION)).items():
            for home, each in generation.of_kind(("", kind)):
                found.setdefault(home, []).append((each, mode == "Propagate"))
    return found


def _modes(configurations: Iterable[Object]) -> dict[str, str]:
    kinds = {f"{kind.lower()}s": kind for kind in GENERATED_KINDS}
    entries = (entry for each in configurations for entry in each.spec.maps("resources"))
    modes = {entry.text("resource"): entry.text("mode") or "Propagate" for entry in entries}
    return {kinds[name]: mode for name, mode in modes.items() if name in kinds and mode.endswith("Propagate")}


def _is_propagated(source: Object, labels: Map, by_default: bool) -> bool:
    """Whether an object's `propagate` annotations let it be copied to a namespace with these labels."""
    annotations = source.annotations
    select, tree, none, every = (
        annotations.text(f"{_PROPAGATE}/{key}") for key in ("select", "treeSelect", "none", "all")
    )
    ancestors = filter(None, map(str.strip, tree.split(",")))
    terms = map(depth_label, ancestors)  # a leading `!` negates the label too
    selector = Selector.parse(",".join(filter(None, (select, *terms))), annotations.origin())
    return (
        none != "true" and (by_default or every == "true" or bool(selector.requirements)) and selector.matches(labels)
    )
