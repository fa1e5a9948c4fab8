"""The `osc` part of the config. It spells amounts as an OSC request does."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from quota_lint.model.origin import Origin
from quota_lint.model.pods import Amount
from quota_lint.model.values import Map

# Each key of an account's budget, and where a request has it.
REQUEST_PATHS = {
    "natGateways": ("natGateways",),
    "publicLoadBalancers": ("publicLoadBalancers",),
    "virtualIPs": ("virtualIPs",),
    "storage.fast": ("storagePerVolumeClass", "fast"),
    "storage.slow": ("storagePerVolumeClass", "slow"),
    "snapshotStorage.fast": ("snapshotStoragePerVolumeClass", "fast"),
    "snapshotStorage.slow": ("snapshotStoragePerVolumeClass", "slow"),
}


class AccountSettings(NamedTuple):
    bindings: list[str]  # namespace/name
    origin: Origin
    shoot_limit: int | None
    shoot_limit_origin: Origin
    limits: Mapping[str, Amount]
    usage_at_creation: Mapping[str, Amount]
    used_elsewhere: Mapping[str, Amount]


class OscSettings(NamedTuple):
    accounts: tuple[AccountSettings, ...]
    shoots: Map  # namespace/name -> folders, which make a cluster of that name
    storage_classes: Map  # class -> `fast`, `slow` or `none`


def osc_amounts(request: Map) -> Iterator[tuple[str, Map, str]]:
    """For each amount in a request: the budget's key, and the map and field that hold it."""
    for key, (*parents, field) in REQUEST_PATHS.items():
        if (holder := request.map(*parents)).get(field) is not None:
            yield key, holder, field
