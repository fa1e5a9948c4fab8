"""From what a budget needs to a number that a person would write."""

from fractions import Fraction
from math import ceil

from quota_lint.model.budget import Budget
from quota_lint.model.quantity import GIBI, MEBI, ONE, Quantity, counts_bytes, readable_above, round_up, show_quantity
from quota_lint.quotas.kubernetes.keys import canonical

Headroom = Fraction  # the share of the ceiling to keep free above it

OVERSIZED = 4  # times what is needed

# Up to each amount, the step to round to. Past the last, two significant digits are kept.
_STEPS = ((ONE, 100), (4 * ONE, 500), (20 * ONE, ONE), (100 * ONE, 5 * ONE))
_BYTE_STEPS = ((GIBI, 64 * MEBI), (4 * GIBI, 512 * MEBI), (32 * GIBI, GIBI), (100 * GIBI, 2 * GIBI))
_PEBI = GIBI * 1024**2


def wanted(budget: Budget, key: str, headroom: Headroom) -> Quantity:
    """The ceiling with its headroom, or the room that a rollout needs if that is more."""
    amount = max(budget.needed(key), ceil(budget.totals[key].ceiling * (1 + headroom)))
    return amount if canonical(key) in ("requests.cpu", "limits.cpu") else round_up(amount, ONE)


def shortfalls(budget: Budget, headroom: Headroom) -> dict[str, Quantity]:
    """The value to raise each short cap to. With no headroom, it is the one that findings advise."""
    return {
        key: readable_above(amount, key)
        for key, cap in budget.caps.items()
        if (amount := wanted(budget, key, headroom)) > cap.amount
    }


def surpluses(budget: Budget, headroom: Headroom) -> dict[str, Quantity]:
    """The value to lower each cap to that is far above its use."""
    sized = (key for key in budget.caps if not _counts_objects(key))
    return {
        key: rounded(amount, key)
        for key in (sized if not budget.system.negotiated else ())
        if 0 < (amount := wanted(budget, key, headroom)) * OVERSIZED <= budget.caps[key].amount
        and rounded(amount, key) < budget.caps[key].amount
    }


def _counts_objects(key: str) -> bool:
    """Whether a key counts objects. Those made at run time count too, so its use is not known."""
    key = canonical(key)
    return key == "pods" or key.startswith(("count/", "services.")) or key.endswith("persistentvolumeclaims")


def rounded(amount: Quantity, key: str) -> Quantity:
    """An amount rounded up so that a new quota outlasts small changes: 25 for 23, 52Gi for 50.3Gi."""
    steps, unit = (_BYTE_STEPS, GIBI) if counts_bytes(key) else (_STEPS, ONE)
    coarsest = unit * 10 ** max(len(str(amount // unit)) - 2, 0)
    return round_up(amount, next((step for top, step in steps if amount <= top), coarsest))


def spelled(amount: Quantity, key: str) -> str:
    """An amount as text, in units that every system reads: Kairon's end at Ti."""
    return f"{amount // GIBI}Gi" if counts_bytes(key) and amount >= _PEBI else show_quantity(amount, key)
