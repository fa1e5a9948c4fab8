"""Shows amounts that stand side by side in the same unit."""

from fractions import Fraction
from math import ceil, floor, gcd

from quota_lint.model.quantity import (
    GIBI,
    MEBI,
    ONE,
    Quantity,
    counts_bytes,
    format_quantity,
    parse_quantity,
    show_quantity,
)


def in_unit(amount: Quantity, key: str, scale: Quantity, *, upward: bool = True) -> str:
    """An amount in a row's unit. Bytes are cut to two decimals, in the direction that never hides a shortage."""
    sign = "-" * (amount < 0)
    if scale >= ONE and 0 < abs(amount) < ONE and not counts_bytes(key):
        return f"{sign}0.{abs(amount):03}".rstrip("0")
    if not amount or not counts_bytes(key) or scale < MEBI:
        return sign + show_quantity(abs(amount), key)
    size, suffix = (GIBI * 1024, "Ti") if scale >= 10_000 * GIBI else (GIBI, "Gi") if scale >= GIBI else (MEBI, "Mi")
    whole, hundredths = divmod(abs((ceil if upward else floor)(Fraction(amount * 100, size))), 100)
    return f"{sign}{whole}.{hundredths:02}".rstrip("0").rstrip(".") + suffix


def in_one_unit(amounts: set[Quantity], key: str) -> dict[Quantity, str]:
    """Where rounding would make two amounts look alike, all are exact, in the largest unit that divides them."""
    texts = {amount: in_unit(amount, key, max(amounts)) for amount in amounts}
    if len(set(texts.values())) == len(texts):
        return texts
    suffix = format_quantity(gcd(*amounts), key).lstrip("0123456789")
    return {amount: f"{amount // (parse_quantity(f'1{suffix}') or ONE)}{suffix * bool(amount)}" for amount in amounts}
