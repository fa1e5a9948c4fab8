"""Makes candidates of what no deployer reaches, since that may be applied by hand."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from quota_lint.deploy.bundles import Bundle, Candidate
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.following import Followed, follow_bundles
from quota_lint.deploy.deployers.traversal import Traversal
from quota_lint.deploy.discovery.conventions import as_glob, words
from quota_lint.deploy.placement.explicit import released_candidates
from quota_lint.deploy.placement.failed import bases_of_failed
from quota_lint.deploy.placement.folders import by_folder
from quota_lint.deploy.placement.left_out import LeftOut, LeftOutRules
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.graph import Node


class Unreferenced:
    """Sorts the paths that no deployer reaches into `candidates` and `left_out`."""

    def __init__(self, followed: Followed, deployed: list[Candidate], context: DeployContext) -> None:
        self._followed = followed
        self._context = context
        self._deployed = [bundle for each in deployed for bundle in each.bundles]
        self._covered: set[str] = set()
        self._cover(followed.all)
        self._has_deployers = any(traversal.reached for traversal in followed.all)
        self.rules = LeftOutRules(
            context, {path for traversal in followed.all for path in traversal.reached | traversal.searched}
        )
        self.left_out: dict[Node, LeftOut] = {}
        self.candidates = list(self._candidates())

    def _candidates(self) -> Iterator[Candidate]:
        context, inventory = self._context, self._context.inventory
        nodes = self._uncovered([*inventory.standalone, *(Node("file", file) for file in inventory.unlisted)])
        # With no deployer so far, a HelmRelease may yet claim a chart.
        if self._has_deployers or not inventory.index.holding(context.kinds.deployers):
            context.lone_charts.start(context.lone_charts.with_environments(inventory.not_left_out(nodes)))
        yield from (matches := list(self._unresolved(inventory.not_left_out(nodes))))
        self.left_out |= {node: why for node in self._uncovered(nodes) if (why := self.rules.by_path(node))}
        nodes = [node for node in nodes if node not in self.left_out]
        paths = [node for node in self._uncovered(nodes) if node.kind != "chart"]
        sent = list(dict.fromkeys((*self._deployed, *(bundle for each in matches for bundle in each.bundles))))
        if self._has_deployers:
            bundles = self._near_quotas(paths, [*sent, *self._charts(nodes)])
        else:
            bundles = context.load(paths)
            bundles += bases_of_failed(bundles, context)
        self.left_out |= self.rules.by_contents(bundles, sent)
        yield from self._follow([bundle for bundle in bundles if bundle.node not in self.left_out])
        yield from self._follow([_without_blame(chart) for chart in self._charts(nodes)])

    def _charts(self, nodes: list[Node]) -> list[Bundle]:
        """The charts among these nodes that no deployer has claimed so far."""
        context = self._context
        return context.load(self._uncovered(context.lone_charts.with_environments(self._uncovered(nodes))))

    def _unresolved(self, nodes: list[Node]) -> Iterator[Candidate]:
        """A candidate for each path that a deployer's unknown path may name. Each may be for another cluster."""
        unresolved = (path for traversal in self._followed.all for path in traversal.unresolved)
        standalone = [node for node in nodes if node.name not in self._context.inventory.unlisted]
        for pattern, namespace in dict.fromkeys(unresolved):
            named = [node for node in self._uncovered(standalone) if fnmatchcase(f"{node.name}/", f"{pattern}/*")]
            self._covered.update(node.name for node in named)
            for each in self._follow(
                self._context.load(named, namespace=namespace * (as_glob(namespace) == namespace))
            ):
                steps = zip(each.name.split("/"), pattern.split("/"), strict=False)
                variant = frozenset[str]().union(*(words(step) - words(glob) for step, glob in steps))
                yield Candidate(each.name, each.bundles, explicit=each.explicit, variant=variant)

    def _near_quotas(self, nodes: list[Node], counted: list[Bundle]) -> list[Bundle]:
        """Loads only the given files, and the paths that have a quota or may land under one. The rest is left out."""
        entries = self._context.inventory.holders(self._context.kinds.entries)  # broken, or they would be followed
        given = {Node("file", path) for path in self._context.inventory.scan.given}
        own = {node: None for node in nodes if self.rules.holds_quota(node) or node in entries or node in given}
        bundles = self._context.load(list(own))
        namespaces = {name for bundle in counted for name in bundle.quota_namespaces if name}
        by_hand = {name for bundle in bundles for name in bundle.quota_namespaces}
        if by_hand or "default" in namespaces:
            namespaces |= {*by_hand, UNNAMED}  # `kubectl -n` may put anything with no namespace under such a quota
        is_any = any(bundle.has_cluster_quota for bundle in (*counted, *bundles))
        is_any |= bool(self._context.config.externals)  # which may put a quota on any namespace
        others = [node for node in nodes if node not in own]
        near = [node for node in others if is_any or (namespaces and self.rules.may_name(node, namespaces))]
        for bundle in self._context.load(near):
            if is_any or bundle.deployers or not namespaces.isdisjoint(bundle.touched):
                bundles.append(bundle)
        kept = {bundle.node for bundle in bundles}
        unrelated = LeftOut("nothing deploys it, and it names no namespace that has a quota", False)
        self.left_out |= {node: unrelated for node in others if node not in kept}
        return bundles

    def _follow(self, bundles: list[Bundle]) -> Iterator[Candidate]:
        """A candidate for each overlay, chart and folder, with what the HelmReleases in it deploy."""
        given = self._context.inventory.scan.given
        bundles = by_folder(bundles, self._deployed, self._context.graph, given)
        for bundle in bundles:
            if not bundle.deployers:
                yield Candidate(
                    bundle.node.name, [bundle], given=_is_given(bundle, given), inferred=self._assumed(bundle)
                )
        traversals = follow_bundles([each for each in bundles if each.deployers], self._context, self._followed.tools)
        self._cover(traversals)
        yield from released_candidates(traversals, self._context)

    def _assumed(self, bundle: Bundle) -> dict[str, str]:
        moved = (name for name, one in bundle.placed() if name != one.namespace == self._context.config.namespace)
        return {name: f"objects with no namespace in {bundle.node.name} go to {name}" for name in moved}

    def _cover(self, traversals: Iterable[Traversal]) -> None:
        loader, paths = self._context.loader, set[str]()
        for traversal in traversals:
            paths.update(traversal.reached, traversal.started, traversal.stand_in_charts)
            self._covered.update(path for _, path in traversal.settings_files)
        self._covered |= paths
        if self._context.inventory.overlays:
            overlays = (node for node in map(loader.node, sorted(filter(None, paths))) if node.kind == "overlay")
            self._covered.update(node.name for node in loader.includes.beneath(overlays))

    def _uncovered(self, nodes: Iterable[Node]) -> list[Node]:
        """The nodes that no deployer reaches. A deployer knows a link by the path that it leads to."""
        target = self._context.inventory.scan.target if self._covered else str
        return [node for node in nodes if node.name not in self._covered and target(node.name) not in self._covered]


def _without_blame(chart: Bundle) -> Bundle:
    """A chart that nothing deploys, and that only seems to name a namespace, leaves that partial if it is broken."""
    gaps = [
        gap._replace(cause=Cause.CHART_NOT_RENDERED, broken=False)
        if gap.broken and not gap.holds_quota and len(gap.namespaces or ()) > 1
        else gap
        for gap in chart.gaps
    ]
    return Bundle(chart.node, chart.kinds, chart.namespaces, chart.cluster_scoped, gaps)


def _is_given(bundle: Bundle, given: set[str]) -> bool:
    """Whether a bundle is piped input, or plain files that were each named as a PATH."""
    return not bundle.is_built and all(one.origin.path in given for _, one in bundle.placed())
