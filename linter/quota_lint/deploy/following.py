"""Runs walks side by side, so that all their Helm releases render at once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

from quota_lint.deploy.kinds import APPLICATION, FLUX_KUSTOMIZATION, HELM_RELEASE, RESOURCE_SET
from quota_lint.deploy.parcels import Parcel
from quota_lint.deploy.repositories import noting
from quota_lint.deploy.walk import Deployer, Identity, Walk
from quota_lint.deploy.workshop import Workshop
from quota_lint.model import limits
from quota_lint.model.errors import LimitError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.objects import GroupKind
from quota_lint.model.prose import listed


def advance(walk: Walk) -> None:
    """Follows all that can be followed without Helm."""
    while walk.waiting or walk.seeds:
        if walk.waiting:
            for deployer in _ready(walk):
                if limit := _limit_passed(walk):
                    _abandon(walk, limit)
                    return
                _follow(walk, deployer)
            continue
        for parcel in walk.seeds.pop(0):
            if parcel.node.name not in walk.reached:
                walk.plant(parcel)


def finish(shop: Workshop, walks: list[Walk]) -> None:
    while orders := [(walk, order) for walk in walks for order in walk.orders]:
        for walk in walks:
            walk.orders = []
        results = shop.helm.render([order.release for _, order in orders])
        for (walk, order), rendered in zip(orders, results, strict=True):
            final = order.finish(rendered) if order.finish else rendered
            walk.deliver(order.deployer, order.site, Parcel.of_release(order.node, final, order.release.namespace))
        for walk in walks:
            advance(walk)
    for walk in walks:
        walk.home.gaps += _cycles(walk)


def _ready(walk: Walk) -> list[Deployer]:
    """Those that lack the fewest of the objects that they refer to, which the others may yet bring."""
    lacking = [_lacking(deployer) for deployer in walk.waiting]
    fewest = min(lacking)
    ready = [deployer for deployer, count in zip(walk.waiting, lacking, strict=True) if count == fewest]
    walk.waiting = [deployer for deployer, count in zip(walk.waiting, lacking, strict=True) if count > fewest]
    return ready


def _lacking(deployer: Deployer) -> tuple[bool, int]:
    if deployer.object.group_kind not in (FLUX_KUSTOMIZATION, HELM_RELEASE):
        return False, 0
    from quota_lint.deploy.flux.references import count_missing

    missing = count_missing(deployer)
    return bool(missing) and deployer.object.group_kind == HELM_RELEASE, missing


def _follow(walk: Walk, deployer: Deployer) -> None:
    with noting(deployer.site.gaps, deployer.object):
        if deployer.depth > limits.INCLUDE_DEPTH:
            message = f"deployers are nested deeper than the limit of {limits.INCLUDE_DEPTH}"
            raise LimitError(message, deployer.object.origin)
        if deployer.object.group_kind == RESOURCE_SET:
            message = f"the templates of {deployer.object} are not evaluated"
            raise OutOfReachError(Gap("Flux ResourceSet", message, deployer.object.origin, hides_defaults=False))
        _follower(deployer.object.group_kind)(walk, deployer)


@cache
def _follower(kind: GroupKind) -> Callable[[Walk, Deployer], None]:
    if kind in (FLUX_KUSTOMIZATION, HELM_RELEASE):
        from quota_lint.deploy.flux import helm_release, kustomization

        return kustomization.follow if kind == FLUX_KUSTOMIZATION else helm_release.follow
    from quota_lint.deploy.argo.application import follow as follow_application
    from quota_lint.deploy.argo.application_set import follow as follow_set

    return follow_application if kind == APPLICATION else follow_set


def _limit_passed(walk: Walk) -> str:
    if len(walk.deployers) > limits.DEPLOYERS:
        return f"{limits.DEPLOYERS:,} deployers"
    return f"{limits.DEPLOYED_OBJECTS:,} objects in a cluster" if walk.most_objects > limits.DEPLOYED_OBJECTS else ""


def _abandon(walk: Walk, limit: str) -> None:
    """Drops the deployers that one definition made many of, and what they brought. The rest is still checked."""
    copies = Counter(one.object.origin for one in walk.deployers.values())
    walk.deployers = {key: one for key, one in walk.deployers.items() if copies[one.object.origin] == 1}
    walk.waiting, walk.seeds, walk.orders, walk.repeats = [], [], [], []
    message = f"{walk.name} leads to more than the limit of {limit}"
    gap = Gap("past a limit", message, copies.most_common(1)[0][0], broken=True, holds_quota=True)
    for site in walk.sites.values():
        site.deliveries = [(by, parcel) for by, parcel in site.deliveries if not by or by.identity in walk.deployers]
        site.gaps = [gap] if site.deliveries or site is walk.home else []


def _cycles(walk: Walk) -> Iterator[Gap]:
    """A deployer that manages its own definition is no cycle. Each is followed once, so a cycle hides nothing."""
    repeats = [one for one in walk.repeats if one.parent and one.parent.identity != one.identity]
    if not any(walk.deployers[one.identity].depth < one.depth for one in repeats):
        return
    import networkx

    edges = [(one.parent.identity, one.identity) for one in (*walk.deployers.values(), *repeats) if one.parent]
    network: networkx.DiGraph[Identity] = networkx.DiGraph(edges)
    for ring in sorted(sorted(ring) for ring in networkx.strongly_connected_components(network)):
        if len(ring) > 1:
            objects = [walk.deployers[identity].object for identity in ring]
            message = f"{listed(map(str, objects), most=4)} deploy each other in a cycle"
            yield Gap("cycle of deployers", message, objects[0].origin, broken=True, hides_defaults=False).within()
