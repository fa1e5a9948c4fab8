"""Follows the deployers of one entry point. This is the only code that records what they deploy."""

from collections import Counter
from collections.abc import Iterator, Sequence
from posixpath import basename
from typing import NamedTuple

from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.interface import (
    HOME,
    Applied,
    Child,
    Deployer,
    EntryPoint,
    PendingRelease,
    Result,
    Searched,
    SettingsFile,
    UnresolvedPath,
    gap_for,
)
from quota_lint.deploy.deployers.registry import Tools
from quota_lint.model import limits
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.graph import Node
from quota_lint.model.objects import CRD, GroupKind, Object
from quota_lint.model.prose import listed
from quota_lint.render.helm.hooks import with_hooks_in_turn
from quota_lint.render.helm.release import Release
from quota_lint.render.remotes import RemoteChart
from quota_lint.render.rendered import Rendered

DeployerKey = tuple[str, str, str, str]


class Destination:
    """One cluster, as far as one traversal has filled it."""

    def __init__(self, name: str, entry_point: str) -> None:
        self.name = name
        self.deliveries: list[tuple[Deployer | None, Bundle]] = []  # with no deployer, part of the entry point
        self.gaps: list[Gap] = []
        self.exception_to: set[str] = set()  # the stand-ins, such as ANY_CLUSTER, that list this cluster apart
        self.object_count = 0
        self._entry_point = entry_point
        self._by_kind: dict[GroupKind, list[Object]] = {}
        self._by_name: dict[tuple[str, str, str], Object] = {}
        self._indexed = 0

    def add(self, deployer: Deployer | None, bundle: Bundle) -> None:
        self.deliveries.append((deployer, bundle))
        self.object_count += len(bundle.cluster_scoped) + sum(map(len, bundle.namespaces.values()))

    def config_name(self, cluster: str) -> str:
        return cluster or self._entry_point

    def find(self, kind: str, namespace: str, name: str) -> Object | None:
        self._index()
        return self._by_name.get((kind, namespace, name))

    def of_kind(self, kind: GroupKind) -> Sequence[Object]:
        self._index()
        return self._by_kind.get(kind, ())

    def _index(self) -> None:
        for _, bundle in self.deliveries[self._indexed :]:
            for namespace, one in bundle.placed():
                self._by_name[one.kind, namespace, one.name] = one
                self._by_kind.setdefault(one.group_kind, []).append(one)
            self._by_kind.setdefault(CRD, []).extend(one for one in bundle.cluster_scoped if one.group_kind == CRD)
        self._indexed = len(self.deliveries)


class _Queued(NamedTuple):
    pending: PendingRelease
    deployer: Deployer
    destination: Destination
    chart: Node


class Traversal:
    """The worklist of one entry point, and all that its deployers have been found to deploy."""

    def __init__(self, entry_point: EntryPoint, context: DeployContext, tools: Tools) -> None:
        self.entry_point = entry_point
        self.name = entry_point.name
        self.home = Destination(HOME, self.name)
        self.destinations = {HOME: self.home}
        self.deployers: dict[DeployerKey, Deployer] = {}
        self.started: dict[str, Bundle] = {}  # the entry point's own bundles, by path
        self.reached: set[str] = set()  # the paths in this repository that a deployer deploys
        self.searched: set[str] = set()
        self.stand_in_charts: set[str] = set()  # the folders that the config puts in place of remote charts
        self.settings_files: list[tuple[Deployer, str]] = []
        self.unresolved: list[UnresolvedPath] = []
        self._context = context
        self._tools = tools
        self._batches = list(entry_point.batches)
        self._waiting: list[Deployer] = []
        self._queued: list[_Queued] = []
        self._repeats: list[Deployer] = []
        self._most_objects = 0  # in any one destination
        for cluster, one in entry_point.deployers:
            destination = self.destinations.setdefault(cluster, Destination(cluster, self.name))
            self._meet(Deployer(one, "", destination, None, Node("file", one.origin.path)))

    def advance(self) -> None:
        """Follows all that can be followed without Helm."""
        while self._waiting or self._batches:
            if not self._waiting:
                for bundle in self._batches.pop(0):
                    self._start_from(bundle)
                continue
            for deployer in self._take_ready():
                if limit := self._limit_passed():
                    self._abandon(limit)
                    return
                self._follow(deployer)

    @property
    def releases(self) -> list[Release]:
        """The releases that it is waiting for."""
        return [each.pending.release._replace(crds=each.destination.of_kind(CRD)) for each in self._queued]

    def resume(self, rendered: list[Rendered]) -> None:
        """Takes what Helm made of `releases`, and goes on."""
        queued, self._queued = self._queued, []
        for ((release, post_render, unread), deployer, destination, chart), result in zip(
            queued, rendered, strict=True
        ):
            if unread and not self._config_gives_values(release, chart):
                names = {release.namespace, *(one.namespace for one in result.objects if one.namespace)}
                result = Rendered(result.objects, [*result.gaps, *(gap.within(*names) for gap in unread)])
            final = with_hooks_in_turn(post_render(result) if post_render else result, release)
            self._deliver(
                deployer, destination, Bundle.of_release(chart, self._context.kinds, final, release.namespace)
            )
        self.advance()

    def _config_gives_values(self, release: Release, chart: Node) -> bool:
        """Only an entry that names the release counts: one for its whole chart says nothing of what git lacks."""
        use = (chart.name if chart.kind == "chart" else "", release.name, release.cluster)
        return any(
            entry.folder == chart.name or (entry.chart, *use) in self._context.helm.asked
            for entry in self._context.config.charts
            if entry.values and entry.release == release.name and entry.cluster in ("", release.cluster)
        )

    def _start_from(self, bundle: Bundle) -> None:
        """Deploys a bundle of the entry point. Flux's own Kustomization goes first, as it may deploy the rest."""
        if bundle.node.name in self.reached:
            return
        is_new = bundle.node.name not in self.started
        self.started[bundle.node.name] = bundle
        first = [(namespace, one) for namespace, one in bundle.deployers if one in self.entry_point.first]
        if not (is_new and first):
            self._deliver(None, self.home, bundle)
            return
        self.home.add(None, bundle)
        self._batches.insert(0, [bundle])
        for namespace, one in first:
            self._meet(Deployer(one, namespace, self.home, None, bundle.node))

    def _take_ready(self) -> list[Deployer]:
        """The deployers that lack the fewest of the objects that they refer to, which the others may yet bring."""
        ranks = [self._tools.of(each.object.group_kind).waits_for(each) for each in self._waiting]
        lowest, ranked = min(ranks), list(zip(self._waiting, ranks, strict=True))
        self._waiting = [deployer for deployer, rank in ranked if rank != lowest]
        return [deployer for deployer, rank in ranked if rank == lowest]

    def _follow(self, deployer: Deployer) -> None:
        tool, destination = self._tools.of(deployer.object.group_kind), self.destinations[deployer.cluster.name]
        try:
            if deployer.depth > limits.INCLUDE_DEPTH:
                message = f"Flux or Argo CD objects are nested deeper than the limit of {limits.INCLUDE_DEPTH}"
                raise LimitError(message, deployer.object.origin)
            name = tool.destination(deployer)
            destination = self.destinations.get(name) or self.destinations.setdefault(
                name, Destination(name, self.name)
            )
            if deployer.stand_in not in ("", name):
                destination.exception_to.add(deployer.stand_in)
            for result in tool.expand(deployer, name):
                self._record(deployer, destination, result)
        except (InputError, OutOfReachError) as error:
            destination.gaps.append(gap_for(error, deployer.object))

    def _record(self, deployer: Deployer, destination: Destination, result: Result) -> None:
        match result:
            case Applied():
                self.reached.update(result.paths)
                self._deliver(deployer, destination, result.bundle)
            case PendingRelease():
                self._queued.append(_Queued(result, deployer, destination, self._chart_node(result.release)))
                self.settings_files += [(deployer, layer.document.path) for layer in result.release.values if layer]
            case Child():
                self._meet(
                    Deployer(result.object, deployer.namespace, deployer.cluster, deployer, None, result.stand_in)
                )
            case SettingsFile():
                self.settings_files.append((deployer, result.path))
            case Searched():
                self.searched.add(result.path)
            case UnresolvedPath():
                self.unresolved.append(result)
            case Gap():
                destination.gaps.append(result)

    def _chart_node(self, release: Release) -> Node:
        """The node for a release's chart, which now counts as having a deployer."""
        chart = release.chart
        if isinstance(chart, RemoteChart):
            copies = (entry.path for entry in self._context.config.charts if entry.chart == basename(chart.name))
            self.stand_in_charts.update(filter(None, copies))
            return Node("remote", chart.name)
        if chart.reader is not self._context.loader.reader:
            return Node("remote", chart.folder)
        self.reached.add(chart.folder)
        return Node("chart", chart.folder)

    def _deliver(self, deployer: Deployer | None, destination: Destination, bundle: Bundle) -> None:
        destination.add(deployer, bundle)
        self._most_objects = max(self._most_objects, destination.object_count)
        for namespace, one in bundle.deployers:
            self._meet(Deployer(one, namespace, destination, deployer, bundle.node))

    def _meet(self, deployer: Deployer) -> None:
        is_new = self.deployers.setdefault(deployer.key, deployer) is deployer
        (self._waiting if is_new else self._repeats).append(deployer)

    def _limit_passed(self) -> str:
        if len(self.deployers) > limits.DEPLOYERS:
            return f"{limits.DEPLOYERS:,} Flux or Argo CD objects"
        return f"{limits.DEPLOYED_OBJECTS:,} objects in a cluster" * (self._most_objects > limits.DEPLOYED_OBJECTS)

    def _abandon(self, limit: str) -> None:
        """Drops the deployers that one definition made many of, and what they brought. The rest is still checked."""
        copies = Counter(one.object.origin for one in self.deployers.values())
        self.deployers = {key: one for key, one in self.deployers.items() if copies[one.object.origin] == 1}
        self._waiting, self._batches, self._queued, self._repeats = [], [], [], []
        message = f"{self.name} leads to more than the limit of {limit}"
        gap = Gap(Cause.PAST_A_LIMIT, message, copies.most_common(1)[0][0], broken=True, notable=True)
        for each in self.destinations.values():
            each.deliveries = [(by, bundle) for by, bundle in each.deliveries if not by or by.key in self.deployers]
            each.gaps = [gap] if each.deliveries or each is self.home else []

    def cycles(self) -> Iterator[Gap]:
        """A gap for each ring of deployers. One that manages its own definition is no ring."""
        repeats = [one for one in self._repeats if one.parent and one.parent.key != one.key]
        if not any(self.deployers[one.key].depth < one.depth for one in repeats):
            return
        import networkx

        edges = [(one.parent.key, one.key) for one in (*self.deployers.values(), *repeats) if one.parent]
        network: networkx.DiGraph[DeployerKey] = networkx.DiGraph(edges)
        for ring in sorted(sorted(ring) for ring in networkx.strongly_connected_components(network)):
            if len(ring) > 1:
                objects = [self.deployers[key].object for key in ring]
                message = f"{listed(map(str, objects), most=4)} deploy each other in a cycle"
                # Each is followed once, so a cycle hides nothing.
                yield Gap(Cause.CYCLE, message, objects[0].origin, broken=True, hides_defaults=False).within()


def finish(traversals: list[Traversal], context: DeployContext) -> None:
    """Follows these to their ends, and renders all their Helm releases side by side."""
    while any(waiting := [traversal.releases for traversal in traversals]):
        rendered = iter(context.helm.render([release for releases in waiting for release in releases]))
        for traversal, releases in zip(traversals, waiting, strict=True):
            traversal.resume([next(rendered) for _ in releases])
