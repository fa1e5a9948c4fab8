"""What a deployer's package is given, and what it gives back. It changes nothing itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from quota_lint.deploy.bundles import Bundle
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.graph import Node
from quota_lint.model.objects import GroupKind, Object
from quota_lint.render.helm.release import Release
from quota_lint.render.rendered import Rendered
from quota_lint.source.reader import is_piped
from quota_lint.source.tree import parent

HOME = ""  # the cluster that the entry point is applied to
PLACEHOLDER = "{{"  # starts the part of a name that a template could not fill in
ANY_CLUSTER = "{{any cluster}}"  # stands in for all the clusters that a deployer manages


class ClusterView(Protocol):
    """The cluster in which a deployer runs, as far as it has been filled."""

    @property
    def name(self) -> str: ...

    def config_name(self, cluster: str) -> str:
        """The name by which the config knows this cluster, or another that is reached from it."""

    def find(self, kind: str, namespace: str, name: str) -> Object | None: ...

    def of_kind(self, kind: GroupKind) -> Sequence[Object]: ...


class Deployer:
    """An object that deploys others, such as a Flux Kustomization or an Argo CD Application, where it lands."""

    __slots__ = ("cluster", "depth", "namespace", "object", "parent", "source", "stand_in")

    def __init__(
        self,
        one: Object,
        namespace: str,
        cluster: ClusterView,
        parent: Deployer | None = None,
        source: Node | None = None,
        stand_in: str = "",
    ) -> None:
        self.object = one
        self.namespace = namespace
        self.cluster = cluster
        self.parent = parent
        self.source = source  # the path that holds it; none for one that its parent generates
        self.stand_in = stand_in  # where its destination is only guessed: the placeholder that the guess came from
        self.depth: int = parent.depth + 1 if parent else 0

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.cluster.name, self.object.kind, self.namespace, self.object.name or str(id(self.object))


class Applied(NamedTuple):
    """Objects that a deployer sends to its destination."""

    bundle: Bundle
    paths: Sequence[str] = ()  # those of this repository that they come from


class PendingRelease(NamedTuple):
    """A Helm release, which waits to be rendered side by side with the others."""

    release: Release
    post_render: Callable[[Rendered], Rendered] | None = None
    unread: tuple[Gap, ...] = ()  # for values that are out of reach, which the config may give in their place


class Child(NamedTuple):
    """A deployer that another generates, as an ApplicationSet does."""

    object: Object
    stand_in: str = ""


class SettingsFile(NamedTuple):
    """A file of this repository that configures a deployer. The values files of a release need not be given."""

    path: str


class UnresolvedPath(NamedTuple):
    """A path that could not be worked out. All that it may name is checked as if there were no deployer."""

    pattern: str
    namespace: str


class Searched(NamedTuple):
    """A folder of this repository from which a deployer picks what to deploy. The rest of it was passed over."""

    path: str


Result = Searched | Applied | PendingRelease | Child | SettingsFile | UnresolvedPath | Gap


class EntryPoint(NamedTuple):
    """Bundles that are applied by hand or by a bootstrap, and from which deployers lead to the rest."""

    name: str
    batches: list[list[Bundle]]  # applied in turn, less the bundles that an earlier batch deploys
    explicit: bool = False  # it is known to be a whole cluster
    shares_cluster: bool = False  # it is one of many that fill a cluster, so those in its top folder go with it
    first: frozenset[Object] = frozenset()  # the deployers to follow before any other in their bundle
    deployers: tuple[tuple[str, Object], ...] = ()  # those that stand for a tool's own file, each with its cluster


class Tool(Protocol):
    """What each package in the registry provides. It is made once for a run, from the DeployContext."""

    def entry_points(self, bundles: list[Bundle]) -> Iterable[EntryPoint]:
        """Groups the bundles that hold this tool's deployers, and that no overlay includes."""
        return ()

    def waits_for(self, deployer: Deployer) -> tuple[int, ...]:
        """Ranks a deployer by what it refers to and its cluster still lacks. The lowest are followed first."""
        return ()

    def destination(self, deployer: Deployer) -> str:
        """The name of the cluster that a deployer sends to."""
        return deployer.cluster.name

    def expand(self, deployer: Deployer, destination: str) -> Iterable[Result]:
        """What a deployer deploys. An InputError or OutOfReachError becomes a gap, after the results so far."""


class FileTool(Tool, Protocol):
    """A Tool that starts from files of its own format, which hold no Kubernetes object."""

    def file_entry_points(self, files: list[str]) -> Iterable[EntryPoint]:
        """The entry points among the files that match its `entry_files`."""


def errors_as_gaps(results: Iterable[Result], subject: object, namespace: str = "") -> Iterator[Result]:
    """The results, then a gap for whatever stopped them, in the namespace that they were meant for if that is known."""
    try:
        yield from results
    except (InputError, OutOfReachError) as error:
        yield gap_for(error, subject, namespace)


def gap_for(error: InputError | OutOfReachError, subject: object, namespace: str = "") -> Gap:
    gap = error.gap if isinstance(error, OutOfReachError) else Gap.of(error, str(subject))
    gap = gap._replace(notable=True) if isinstance(error, LimitError) else gap
    return gap.within(namespace) if namespace else gap


def folder_of(node: Node) -> str:
    """The folder that holds a file, or else the node's own path."""
    return parent(node.name) if node.kind == "file" and not is_piped(node.name) else node.name
