"""Quotas under which a LimitRange lets nothing in, or nothing that relies on its defaults."""

from collections.abc import Iterator
from typing import NamedTuple

from quota_lint.checks.evidence import Evidence
from quota_lint.config.policies import Policy
from quota_lint.model.finding import Fault
from quota_lint.model.limit_range import Limit
from quota_lint.model.pods import Amount
from quota_lint.model.quantity import show_quantity
from quota_lint.quotas.kubernetes.budgets import KUBERNETES
from quota_lint.quotas.kubernetes.footprint import PER_CLASS
from quota_lint.quotas.kubernetes.keys import MANDATORY, canonical
from quota_lint.quotas.kubernetes.limit_ranges import CLAIM, CONTAINER, POD


class _Least(NamedTuple):
    """The least that a LimitRange has one pod or claim charged on a key."""

    amount: Amount
    limit: Limit
    is_default: bool  # a container that states a smaller value of its own gets in


def unusable_quota(evidence: Evidence, policy: Policy) -> Iterator[Fault]:
    """Caps below the least that a LimitRange allows. A cap of 0 is left alone: it closes a namespace on purpose."""
    for (cluster, name), budgets in evidence.analysis.quotas.items():
        limits = evidence.analysis.limits.get((cluster, name))
        for budget in (each for each in budgets if each.system is KUBERNETES):
            for key, cap in budget.caps.items():
                found = _least(canonical(key), limits) if limits and cap.enforced and cap.amount else ()
                over = [each for each in found if each.amount.known and each.amount.value > cap.amount]
                if worst := max(over, key=lambda each: (not each.is_default, each.amount.value), default=None):
                    message, fix = _wording(worst, key, f"{budget.title} allows {show_quantity(cap.amount, key)}")
                    yield Fault(
                        policy.id,
                        message,
                        cap.origin,
                        fix,
                        related=((worst.amount.origin, "the default" if worst.is_default else "the minimum"),),
                        keys=(key,),
                        owner=budget.owner,
                        topic=key,
                        cluster=cluster,
                        namespace=name,
                    )


def _least(key: str, limits: list[Limit]) -> Iterator[_Least]:
    if key.rpartition(PER_CLASS)[2] == "requests.storage":
        claims = (each for each in limits if each.type == CLAIM and "storage" in each.minimum)
        yield from (_Least(each.minimum["storage"], each, False) for each in claims)
        return
    side, _, name = key.partition(".")
    for limit in limits if side in ("requests", "limits") else ():
        defaults = limit.default_requests if side == "requests" else limit.default_limits
        # A pod may go without a limit, unless the quota demands it or a default supplies it.
        is_always_set = side == "requests" or key in MANDATORY or name in defaults
        if limit.type in (CONTAINER, POD) and name in limit.minimum and is_always_set:
            yield _Least(limit.minimum[name], limit, False)
        if limit.type == CONTAINER and name in defaults:
            yield _Least(defaults[name], limit, True)


def _wording(least: _Least, key: str, allowance: str) -> tuple[str, str]:
    """The message and the fix."""
    shown, owner = show_quantity(least.amount.value, key), least.limit.owner
    unit = "claim" if least.limit.type == CLAIM else "pod"
    if least.is_default:
        message = f"no pod that relies on the defaults fits: {owner} gives each container {key} {shown}"
    else:
        holder = "container" if least.limit.type == CONTAINER else unit
        message = f"no {unit} fits: {owner} makes each {holder} take at least {key} {shown}"
    fix = f"raise {key} to at least {shown}, or lower the {'default' if least.is_default else 'minimum'}"
    return f"{message}, and {allowance} in all", fix
