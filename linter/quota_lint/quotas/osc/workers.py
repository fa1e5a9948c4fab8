"""The disks of a Shoot's worker pools."""

from collections.abc import Iterator

from quota_lint.model.budget import Consumer, Part
from quota_lint.model.errors import InputError
from quota_lint.model.quantity import divide_up
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Rollout
from quota_lint.quotas.osc.accounts import GardenObject
from quota_lint.quotas.osc.tiers import Tiers
from quota_lint.workloads.amounts import read_amount
from quota_lint.workloads.scaling import IntOrPercent, between

NODE = "node"


def worker_pools(shoot: GardenObject, tiers: Tiers) -> Iterator[Consumer]:
    pools: list[Map] = []
    with shoot.namespace.reading(shoot.owner):
        pools = shoot.owner.spec.map("provider").maps("workers")
    for pool in pools:
        with shoot.namespace.reading(shoot.owner):
            name, disks = f"{shoot.name} (pool {pool.text('name')})", list(_disks(shoot, pool, tiers))
            yield Consumer.itemised("Shoot", name, shoot.owner, _nodes(pool), NODE, disks)._replace(
                origin=pool.origin("name")
            )


def surge_by_zone(maximum: int, zones: int, surge: IntOrPercent) -> list[int]:
    """The nodes that an update adds in each zone. Gardener splits the maximum and the surge, then rounds up."""
    surges = []
    for zone in range(zones):
        nodes = _share(maximum, zones, zone)
        if not surge.percent:
            extra = _share(surge.amount, zones, zone)
        else:
            percent = divide_up(surge.amount * nodes * zones, maximum) if nodes else 0
            extra = divide_up(percent * nodes, 100)
        surges.append(min(extra, nodes))
    return surges


def _share(total: int, zones: int, zone: int) -> int:
    return total // zones + (zone < total % zones)


def _nodes(pool: Map) -> Counts:
    """The counts of a pool's nodes. Its rollout adds to the peak, since a new minor version rolls all pools at once."""
    counts = between(pool, ("minimum", 0), ("maximum", None))
    if counts.ceiling is None:
        raise InputError("a worker pool needs a maximum", pool.origin())
    strategy = pool.text("updateStrategy")
    if strategy == "ManualInPlaceUpdate":
        return counts
    allowed = IntOrPercent.read(pool, "maxSurge", IntOrPercent(0 if strategy == "AutoInPlaceUpdate" else 1))
    surge = sum(surge_by_zone(counts.ceiling, len(pool.seq("zones")) or 1, allowed))
    return counts._replace(surge=surge, rollout=Rollout.PEAK if surge else Rollout.NONE, rollout_fix="lower maxSurge")


def _disks(shoot: GardenObject, pool: Map, tiers: Tiers) -> Iterator[Part]:
    root = pool.map("volume")
    volumes = [("root disk", root), *((f"data volume {each.text('name')}", each) for each in pool.maps("dataVolumes"))]
    for label, volume in volumes:
        if volume.get("size") is None:
            raise InputError(f"the {label} of pool {pool.text('name')} needs a size", volume.origin())
        typed = volume if volume.text("type") else root
        if tier := tiers.of(typed.text("type"), typed.origin("type")):
            key = f"storage.{tier}"
            sized = volume.fork().put(key, volume["size"], volume.origin("size"))  # its name says that it is in bytes
            yield Part(label, {key: read_amount(sized, key, shoot.namespace, shoot.owner)})
