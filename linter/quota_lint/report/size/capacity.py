"""How much of each cluster its quotas promise, and whether there is room for one more."""

from collections.abc import Iterator
from statistics import median_high
from typing import NamedTuple

from quota_lint.model.prose import listed
from quota_lint.model.quantity import Quantity, format_quantity, show_quantity
from quota_lint.quotas.capacity import cluster_sums
from quota_lint.report.size.sizes import Sizes


class _Promise(NamedTuple):
    key: str
    capacity: Quantity
    hard: Quantity
    usual: Quantity  # the median cap

    @property
    def room(self) -> int:
        """How many more quotas of the usual size would fit."""
        return max(self.capacity - self.hard, 0) // self.usual


def capacity_lines(sizes: Sizes) -> Iterator[str]:
    for cluster, promises in _promises(sizes):
        sums = (
            f"{key} {show_quantity(hard, key)} of {show_quantity(capacity, key)} ({hard * 100 // capacity}%)"
            for key, capacity, hard, _ in promises
        )
        key, _, _, usual = tightest = min(promises, key=lambda each: each.room)
        room = f"{tightest.room:,}" if tightest.room else "no"
        yield (
            f"The quotas of {'the cluster' if cluster == '.' else cluster} promise {listed(sums)}: there is room for "
            f"{room} more of the median size, {key} {show_quantity(usual, key)}."
        )


def capacity_rows(sizes: Sizes) -> list[dict[str, object]]:
    return [
        {
            "cluster": cluster,
            "room": min(each.room for each in promises),
            "keys": {
                each.key: {
                    name: format_quantity(amount, each.key)
                    for name, amount in (("capacity", each.capacity), ("hard", each.hard), ("median", each.usual))
                }
                for each in promises
            },
        }
        for cluster, promises in _promises(sizes)
    ]


def _promises(sizes: Sizes) -> Iterator[tuple[str, list[_Promise]]]:
    config = sizes.project.config
    if not any((*sizes.analysis.externals.capacities.values(), *(each.capacity for each in config.clusters))):
        return
    for sums in cluster_sums(sizes.analysis, config):
        promises = []
        for name, capacity in sums.capacity.items():
            key = name if name == "pods" else f"requests.{name}"
            if capacity.value and (caps := [cap.amount for cap in sums.caps.get(key, ()) if cap.amount > 0]):
                promises.append(_Promise(key, capacity.value, sum(caps), median_high(caps)))
        if promises:
            yield sums.cluster.name, promises
