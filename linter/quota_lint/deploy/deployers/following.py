"""Finds the entry points, and follows each of them."""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from quota_lint.config.settings import ClusterSettings
from quota_lint.deploy.bundles import Bundle, gap_bundle
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.from_files import StatedFiles, not_shared, share_of
from quota_lint.deploy.deployers.interface import EntryPoint, Tool, folder_of
from quota_lint.deploy.deployers.registry import ENTRY_KINDS, Tools
from quota_lint.deploy.deployers.traversal import Traversal, finish
from quota_lint.deploy.discovery.conventions import is_base
from quota_lint.deploy.discovery.inventory import Inventory
from quota_lint.deploy.discovery.scanning import Scan
from quota_lint.source.tree import is_within, lineage


class Followed(NamedTuple):
    """The finished traversals of a repository."""

    stated: list[Traversal]  # one for each cluster whose paths the config states
    found: list[Traversal]
    tools: Tools

    @property
    def all(self) -> list[Traversal]:
        return [*self.stated, *self.found]


def follow_deployers(context: DeployContext) -> Followed:
    tools, paths = Tools(context), context.inventory.scan.paths
    from_files = list(tools.file_entry_points())
    shares = [(settings, share_of(settings, from_files)) for settings in context.config.clusters]
    by_file = _follow(not_shared(from_files, [share for _, share in shares]), context, tools)
    used = {path for traversal in by_file for path in traversal.reached}
    used.update(path for traversal in by_file for _, path in traversal.settings_files)
    entry_points = [
        _stated_entry_point(settings, share, used, context, tools)
        for settings, share in shares
        if any(is_within(one, other) or is_within(other, one) for one in settings.paths for other in paths)
    ]
    stated = _follow(entry_points, context, tools)
    return Followed(stated, [*_follow_found(context, tools, stated, used), *by_file], tools)


def follow_bundles(bundles: list[Bundle], context: DeployContext, tools: Tools) -> list[Traversal]:
    """Follows each of these bundles as an entry point of its own."""
    return _follow([EntryPoint(bundle.node.name, [[bundle]]) for bundle in bundles], context, tools)


def _follow(entry_points: list[EntryPoint], context: DeployContext, tools: Tools) -> list[Traversal]:
    traversals = [Traversal(entry_point, context, tools) for entry_point in entry_points]
    for traversal in traversals:
        traversal.advance()
    finish(traversals, context)
    return traversals


def _stated_entry_point(
    settings: ClusterSettings, share: StatedFiles, used: set[str], context: DeployContext, tools: Tools
) -> EntryPoint:
    """The entry point of a cluster that the config states. `used` are the paths that helmfile uses for others."""
    loader, nodes, gaps = context.loader, [], list(share.gaps)
    for path in settings.paths:
        if (node := loader.node(path)).kind in ("overlay", "chart"):
            nodes.append(node)
        else:
            scan = Scan(loader.reader, [path], context.config.excludes, loader.listing)
            inventory = Inventory(scan, loader.includes, context.kinds)
            nodes += inventory.not_left_out(inventory.standalone)
            gaps += inventory.gaps()
    own = share.files | used if share.files else set()
    bundles = context.load([node for node in dict.fromkeys(nodes) if node.name not in own], settings.name)
    first = frozenset(one for entry_point in _entry_points(bundles, tools) for one in entry_point.first)

    def rank(bundle: Bundle) -> tuple[bool, int]:
        """Outer deployers come first: they may deploy the other bundles, with patches and variables."""
        return _tool_kind(bundle) is None, -1 if _holds(bundle, first) else folder_of(bundle.node).count("/")

    batches = [list(batch) for _, batch in groupby(sorted(bundles, key=rank), key=rank)]
    batches.append([gap_bundle(context.kinds, gaps)])
    return EntryPoint(settings.name, batches, explicit=True, first=first, deployers=share.deployers)


def _holds(bundle: Bundle, deployers: frozenset[object]) -> bool:
    return any(one in deployers for _, one in bundle.deployers)


def _tool_kind(bundle: Bundle) -> tuple[str, str] | None:
    kinds = {one.group_kind for _, one in bundle.deployers}
    return next(filter(kinds.__contains__, ENTRY_KINDS), None)


def _entry_points(bundles: list[Bundle], tools: Tools) -> list[EntryPoint]:
    by_tool: dict[Tool, list[Bundle]] = defaultdict(list)
    for bundle in bundles:
        if kind := _tool_kind(bundle):
            by_tool[tools.of(kind)].append(bundle)
    return [entry_point for tool, own in by_tool.items() for entry_point in tool.entry_points(own)]


def _follow_found(context: DeployContext, tools: Tools, stated: list[Traversal], used: set[str]) -> list[Traversal]:
    """One traversal for each entry point that no other one deploys."""
    covered = used | {path for traversal in stated for path in (*traversal.reached, *traversal.started)}
    managed = {path for traversal in stated for path in traversal.reached}  # by a cluster that is known whole
    bundles = context.load([node for node in context.inventory.entry_nodes if node.name not in covered])
    started = []
    for entry_point in sorted(_entry_points(bundles, tools), key=lambda one: (not one.explicit, one.name.count("/"))):
        paths = [bundle.node.name for bundle in entry_point.batches[0]]
        if not covered.issuperset(paths) and not (managed and _is_switched_off(entry_point, managed)):
            started.append(Traversal(entry_point, context, tools))
            started[-1].advance()
            covered |= started[-1].reached
            managed |= started[-1].reached if entry_point.explicit else set()
    started = _without_switched_off(_outermost(started))
    finish(started, context)
    return _outermost(started)


def _without_switched_off(traversals: list[Traversal]) -> list[Traversal]:
    """The traversals, less those that one with more paths switches off, if none is known to be a whole cluster."""
    largest: dict[str, int] = {}  # for each path, the most paths that a traversal which reaches it reaches
    for traversal in traversals:
        for path in traversal.reached - {"."}:
            largest[path] = max(largest.get(path, 0), len(traversal.reached))
    kept = []
    for traversal in traversals:
        managed = {path for path in lineage(traversal.name) if largest.get(path, 0) > len(traversal.reached)}
        if not (managed and _is_switched_off(traversal.entry_point, managed)):
            kept.append(traversal)
    return kept


def _is_switched_off(entry_point: EntryPoint, managed: set[str]) -> bool:
    """True for `apps/old/ks.yaml` where a cluster deploys `apps` and that does not list it, and for an unused base."""
    if entry_point.explicit or entry_point.shares_cluster:
        return False
    return is_base(entry_point.name) or not managed.isdisjoint(lineage(entry_point.name))


def _outermost(traversals: list[Traversal]) -> list[Traversal]:
    """The traversals whose start no other one deploys. Of several that deploy each other, the first."""
    starts = {next(iter(traversal.started)): index for index, traversal in enumerate(traversals)}
    edges = [
        (index, starts[path])
        for index, traversal in enumerate(traversals)
        for path in traversal.reached
        if starts.get(path, index) != index
    ]
    if not edges:
        return traversals
    import networkx

    rings = networkx.condensation(networkx.DiGraph(edges))
    kept = {min(rings.nodes[ring]["members"]) for ring in rings if not rings.in_degree(ring)}
    return [each for index, each in enumerate(traversals) if index in kept or index not in rings.graph["mapping"]]
