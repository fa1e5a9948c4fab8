"""An account's limits: the defaults that follow from the Shoot limit, and what the config says besides."""

from typing import NamedTuple

from quota_lint.config.osc import AccountSettings
from quota_lint.model.budget import Cap, Charge
from quota_lint.model.quantity import GIBI, ONE, Quantity, counts_bytes, divide_up, round_up


class Default(NamedTuple):
    base: Quantity
    per_shoot: Quantity


DEFAULTS = {
    "natGateways": Default(3 * ONE, ONE),
    "publicLoadBalancers": Default(3 * ONE, ONE),
    "virtualIPs": Default(5 * ONE, 0),
    "storage.fast": Default(0, 1024 * GIBI),
    "storage.slow": Default(0, 100 * GIBI),
    "snapshotStorage.fast": Default(0, 50 * GIBI),
    "snapshotStorage.slow": Default(0, 50 * GIBI),
}


def limits_of(settings: AccountSettings) -> dict[str, Cap]:
    """An account's caps. A limit that the config does not settle is left out."""
    caps = {}
    for key, default in DEFAULTS.items():
        if explicit := settings.limits.get(key):
            caps[key] = Cap(explicit.value, explicit.origin)
        elif settings.shoot_limit is not None:
            caps[key] = Cap(default.base + default.per_shoot * settings.shoot_limit, settings.shoot_limit_origin)
            usage = settings.usage_at_creation.get(key)
            if usage and (granted := whole(divide_up(usage.value * 6, 5), key)) > caps[key].amount:
                caps[key] = Cap(granted, usage.origin)
    return caps


def whole(amount: Quantity, key: str) -> Quantity:
    """An amount rounded up to whole objects or GiB, in which OSC deals."""
    return round_up(amount, GIBI if counts_bytes(key) else ONE)


def smallest_shoot_limit(needs: Charge) -> int | None:
    """The lowest Shoot limit whose defaults hold `needs`. None if a limit that does not grow is too low."""
    short = [(need - DEFAULTS[key].base, DEFAULTS[key].per_shoot) for key, need in needs.items()]
    if any(excess > 0 and not step for excess, step in short):
        return None
    return max((divide_up(excess, step) for excess, step in short if excess > 0), default=1)
