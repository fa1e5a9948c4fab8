"""Where a patch can go so that it reaches one quota, and none that shares its line and needs no more."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from posixpath import basename

from quota_lint.deploy.deployers.flux.kinds import KUSTOMIZATION
from quota_lint.model.analysis import Analysis
from quota_lint.model.budget import Budget
from quota_lint.model.errors import InputError
from quota_lint.model.graph import PARTS, Node
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.render.kustomize.kustomization import FILE_NAMES
from quota_lint.source.tree import lineage, parent

Host = Node | Origin  # an overlay, or where a Flux Kustomization is written


class PatchHosts:
    """The overlays and Flux Kustomizations that the quotas of one run pass through."""

    def __init__(self, analysis: Analysis) -> None:
        self._graph, self._fleet = analysis.graph, analysis.fleet
        self._beneath = cache(lambda node: set(self._graph.beneath([node], *PARTS)))
        self._above = cache(lambda node: set(self._graph.above([node], *PARTS)))

    def hosts(self, budget: Budget, key: str) -> list[Host]:
        """The hosts whose patch would have the last word on a cap, the nearest to the quota first."""
        cap = budget.caps[key].origin
        if not (top := self._tops.get((budget.cluster, budget.owner))):
            return []
        return [*(self._overlays(top, budget, cap) if self._holder(top, cap.path) else ()), *self._deployer(budget)]

    def passed(self, budget: Budget) -> dict[Host, bool] | None:
        """The hosts that a quota may pass through, and whether it has its final namespace in each. None if unknown."""
        if not (top := self._tops.get((budget.cluster, budget.owner))):
            return None
        overlays = self._overlays(top, budget)
        passed: dict[Host, bool] = dict.fromkeys(self._beneath(overlays[0] if overlays else top), False)
        return passed | dict.fromkeys((*overlays, *self._deployer(budget)), True)

    def is_private(self, host: Host, budget: Budget, whole: PatchHosts) -> bool:
        """Whether, in the `whole` repository, a host is used by nothing but what deploys this quota."""
        top = self._tops[budget.cluster, budget.owner]
        return not isinstance(host, Node) or whole._above(host) <= self._beneath(top)

    def _overlays(self, top: Node, budget: Budget, *more: Origin) -> list[Node]:
        """The overlays that this copy of a quota passes through. Those that named it tell a base's copies apart."""
        holders = {self._holder(top, origin.path) for origin in (*_naming(budget), *more)}
        common, *others = sorted([self._beneath(top), *(self._above(each) for each in holders if each)], key=len)
        overlays = (node for node in common if node.kind == "overlay" and all(node in each for each in others))
        return sorted(overlays, key=lambda node: (len(self._beneath(node)), node))

    def _holder(self, top: Node, path: str) -> Node | None:
        """The part of `top` that a file is, or belongs to."""
        own = Node("overlay", parent(path)) if basename(path) in FILE_NAMES else Node("file", path)
        nodes = (own, *(Node("chart", folder) for folder in lineage(path)))
        return next((node for node in nodes if node in self._beneath(top)), None)

    def _deployer(self, budget: Budget) -> Iterator[Origin]:
        if node := self._deployers.get((budget.cluster, budget.owner)):
            named = self._graph.named(node.cluster, node.namespace, KUSTOMIZATION)
            yield from [named[node.name].origin] if node.kind == KUSTOMIZATION[1] and node.name in named else ()

    @cached_property
    def _tops(self) -> dict[tuple[str, Object | None], Node]:
        return self._fleet.object_sources()

    @cached_property
    def _deployers(self) -> dict[tuple[str, Object | None], Node]:
        return {
            (delivery.cluster, one): delivery.deployer
            for delivery in self._graph.deliveries
            for objects in (*delivery.namespaces.values(), delivery.cluster_scoped)
            for one in objects
        }


def _naming(budget: Budget) -> Iterable[Origin]:
    if owner := budget.owner:
        with suppress(InputError):
            return owner.origin, *map(owner.body.map("metadata").origin, ("name", "namespace"))
    return ()
