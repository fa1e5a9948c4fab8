"""What the reader of one object can look up and report."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from quota_lint.config.definitions import Definitions
from quota_lint.config.settings import Config
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import Cluster
from quota_lint.model.errors import InputError
from quota_lint.model.finding import Fault, Severity
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Graph, Node, Relation
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import (
    NAMESPACE,
    PRIORITY_CLASS,
    STORAGE_CLASS,
    GroupKind,
    Object,
)
from quota_lint.model.origin import Origin
from quota_lint.model.pods import Name, Resources
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Workload
from quota_lint.workloads.amounts import Measure, read_amounts
from quota_lint.workloads.library import Library

_DEFAULT_CLASS_ANNOTATIONS = (
    "storageclass.kubernetes.io/is-default-class",
    "storageclass.beta.kubernetes.io/is-default-class",
)

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Scaler(NamedTuple):
    """An autoscaler's hold on its target."""

    owner: Object
    target_kind: str
    target: Name
    counts: Counts
    wakes: bool = False  # it also scales a target that stands at 0
    overrides: bool = False  # it wins over the target's other autoscalers


ScalerTarget = tuple[str, str, str]  # namespace, kind and name
Reference = tuple[Node, Node, Origin]  # from what, to what, and on which line


class ClusterIndex:
    """One cluster's objects, by namespace, kind and name."""

    def __init__(
        self, cluster: Cluster, library: Library, config: Config, definitions: Definitions, graph: Graph
    ) -> None:
        self.deployed = cluster
        self.name, self.nodes, self.gaps = cluster.name, cluster.nodes, cluster.gaps
        self.library = library
        self.config = config
        self.graph = graph
        self.definitions = definitions
        self.cluster_scoped = list(cluster.cluster_scoped)
        placed: dict[str, list[Object]] = {}
        for name, objects in cluster.namespaces.items():
            scoped = set(filter(definitions.is_cluster_scoped, {each.group_kind for each in objects}))
            self.cluster_scoped += [each for each in objects if each.group_kind in scoped]
            placed[name] = [each for each in objects if each.group_kind not in scoped] if scoped else objects
            graph.add_objects(self.name, name, placed[name])
        graph.add_objects(self.name, None, self.cluster_scoped)
        defined = graph.named(self.name, None, NAMESPACE)
        self.namespaces = {
            name: Namespace(cluster, name, placed.get(name, []), defined.get(name))
            for name in sorted(placed.keys() | defined.keys())
        }
        self.scalers: dict[ScalerTarget, Scaler] = {}
        self.scaled: list[ScalerTarget] = []
        self.references: list[Reference] = []
        self.questions: set[tuple[GroupKind, str | None]] = set()  # the kinds that were looked up, and by which name
        self.lookups: dict[tuple[object, ...], Any] = {}  # the results of `per_cluster` functions

    def named(self, namespace: str | None, kind: GroupKind) -> Mapping[str, Object]:
        """The graph's objects of one kind in a namespace of this cluster, or with None in the cluster's scope."""
        self.questions.add((kind, None))
        return self.graph.named(self.name, namespace, kind)

    def one_named(self, namespace: str | None, kind: GroupKind, name: str) -> Object | None:
        """One of those. Other clusters can then reuse the result, whatever else of that kind they have."""
        self.questions.add((kind, name))
        return self.graph.named(self.name, namespace, kind).get(name)

    def refer(self, reference: Reference) -> None:
        """Records it in the graph, as a reference within this cluster."""
        self.references.append(reference)
        source, target = (Node(kind, name, self.name, namespace) for kind, name, _, namespace in reference[:2])
        self.graph.add(source, Relation.REFERS_TO, target, reference[2])

    def marked(self, objects: Iterable[Object], is_marked: Callable[[Object], bool]) -> list[Object]:
        """The objects that pass a test. Broken ones are passed over here, and reported by whoever names them."""
        found = []
        for each in objects:
            try:
                if is_marked(each):
                    found.append(each)
            except InputError:
                continue
        return found

    @cached_property
    def default_priority_class(self) -> str:
        classes = self.named(None, PRIORITY_CLASS).values()
        defaults = self.marked(classes, lambda each: each.body.flag("globalDefault"))
        return defaults[0].name if defaults else ""

    @cached_property
    def default_storage_class(self) -> str:
        """The name of the cluster's default StorageClass. Of several, the server takes the newest."""
        classes = self.named(None, STORAGE_CLASS).values()
        defaults = self.marked(classes, lambda each: "true" in map(each.annotations.get, _DEFAULT_CLASS_ANNOTATIONS))
        return defaults[-1].name if defaults else self.config.storage_classes.text("default")


def per_cluster(lookup: Callable[[ClusterIndex, *Arguments], T]) -> Callable[[ClusterIndex, *Arguments], T]:
    """Caches a lookup on the index that it is given, so that the results are freed with the run."""

    @wraps(lookup)
    def cached(cluster: ClusterIndex, *arguments: *Arguments) -> T:
        key = (lookup, *arguments)
        if key not in cluster.lookups:
            cluster.lookups[key] = lookup(cluster, *arguments)
        result: T = cluster.lookups[key]
        return result

    return cached


class Context(NamedTuple):
    owner: Object
    namespace: Namespace
    cluster: ClusterIndex

    def amounts(self, written: Map, measure: Measure = Measure.TOTAL) -> Resources:
        return read_amounts(written, self.namespace, self.owner, measure)

    def report(self, fault: Fault) -> None:
        self.namespace.report(fault._replace(owner=fault.owner or self.owner))

    def gap(self, cause: Cause, message: str, origin: Origin, fix: str = "", *, only_sizes: bool = False) -> None:
        """Records that some of what the owner runs cannot be sized."""
        gap = Gap(cause, message, origin, fix, hides_defaults=False, hides_objects=False, owner=self.owner)
        self.namespace.gaps.append(gap._replace(only_sizes=only_sizes).within(self.namespace.name))

    def find(self, kind: GroupKind, name: Name, namespace: str | None = None) -> Object | None:
        """The object that a reference names. A cluster-scoped one may be borrowed from elsewhere in the tree."""
        if self.cluster.definitions.is_cluster_scoped(kind):
            where = ""
            found = self.cluster.one_named(None, kind, name.text) or self._borrow(kind, name)
        else:
            where = self.namespace.name if namespace is None else namespace
            found = self.cluster.one_named(where, kind, name.text)
        if found:
            self.link(Node(found.kind, found.name, self.cluster.name, where), name.origin)
        return found

    def link(self, target: Node, origin: Origin) -> None:
        self.cluster.refer((self.namespace.node(self.owner.kind, self.owner.name), target, origin))

    def unresolved(self, what: str, name: Name, effect: str, at_most: Severity = Severity.ERROR) -> None:
        message = f"{self.owner} refers to {what} {name.text}, which was not found, so {effect}"
        fix = f"deploy {what} {name.text} from this repository, or correct the name"
        fault = Fault("unresolved-reference", message, name.origin, fix, topic=f"{what} {name.text}", at_most=at_most)
        minor = at_most is Severity.NOTE
        self.report(fault._replace(unread_input_may_fix=not minor, needs_quota=minor, leaves_gap=True))

    def scaled(self, declared: Counts, kind: str = "", name: str = "") -> Counts:
        """The counts of the owner, or of the named object that it creates, once any autoscaler has its way."""
        target = (self.namespace.name, kind or self.owner.kind, name or self.owner.name)
        if (scaler := self.cluster.scalers.get(target)) is None:
            return declared
        self.cluster.scaled.append(target)
        Context(scaler.owner, self.namespace, self.cluster).link(
            self.namespace.node(self.owner.kind, self.owner.name), scaler.target.origin
        )
        return declared if declared.ceiling == 0 and not scaler.wakes else scaler.counts

    def per_node(self, observed: int | None = None) -> Counts:
        """The counts of something that runs on every node. The config's number of nodes wins over an `observed` one."""
        owner, nodes = self.owner, observed if self.cluster.nodes is None else self.cluster.nodes
        if nodes is None:
            fix = f"set `nodes` for the cluster {self.cluster.name} under `clusters` in .quota-lint.yaml"
            self.gap(Cause.UNKNOWN_NODE_COUNT, f"{owner} is counted as one pod, not one per node", owner.origin, fix)
        return Counts.fixed(1 if nodes is None else nodes, owner.origin)

    def _borrow(self, kind: GroupKind, name: Name) -> Object | None:
        first = self.cluster.library.agreed(kind, name.text)
        if first and kind != STORAGE_CLASS:  # whose definition changes no Kubernetes verdict
            message = f"{first} is not deployed with {self.owner}, so the definition in {first.origin.path} is assumed"
            fault = Fault("unresolved-reference", message, name.origin, topic=str(first), at_most=Severity.NOTE)
            self.report(fault._replace(related=((first.origin, "borrowed from here"),), needs_quota=True))
        return first


def name_at(written: Map, key: str = "name") -> Name | None:
    return Name(text, written.origin(key)) if (text := written.text(key)) else None


WorkloadReader = Callable[[Context], Iterable[Workload]]
ScalerReader = Callable[[Context], Iterable[Scaler]]
