"""Amounts of CPU, memory, storage and objects, exact and in one unit."""

import re
from functools import lru_cache

from quota_lint.model.regex import regex

# Thousandths, the finest amount that the API server keeps. Integers are exact, and much faster than fractions.
Quantity = int
ONE: Quantity = 1000
MEBI: Quantity = ONE * 1024**2
GIBI: Quantity = ONE * 1024**3

_BINARY = {f"{letter}i": 1024**power for power, letter in enumerate("KMGTPE", 1)}
_DECIMAL = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_GRAMMAR = regex(r"([+-]?)(\d{0,128})(?:\.(\d{0,64}))?(?:[eE]([+-]?\d\d?)|([KMGTPE]i|[numkMGTPE])?)", re.ASCII)
_BYTES = regex(r"memory|storage|hugepages-", re.IGNORECASE)


def parse_quantity(value: object) -> Quantity | None:
    """A YAML value read as the API server reads it, rounded away from zero. None if it is no quantity."""
    if value is None:
        return 0
    return _parse(str(value).strip()) if isinstance(value, str | int | float) else None


@lru_cache(maxsize=4096)
def _parse(text: str) -> Quantity | None:
    found = _GRAMMAR.fullmatch(text)
    if not found or not (found[2] or found[3]):
        return None
    sign, whole, fraction, exponent, suffix = found.groups("")
    power = (int(exponent) if exponent else _DECIMAL.get(suffix, 0)) + 3 - len(fraction)
    digits = int(whole + fraction) * _BINARY.get(suffix, 1)
    size: int = digits * 10**power if power >= 0 else divide_up(digits, 10**-power)
    return -size if sign == "-" else size


def divide_up(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


def round_up(amount: Quantity, step: Quantity) -> Quantity:
    return divide_up(amount, step) * step


@lru_cache(maxsize=4096)
def counts_bytes(key: str) -> bool:
    """Whether a resource name or quota key is measured in bytes."""
    return _BYTES.search(key.rpartition("/")[2]) is not None and not key.startswith("count/")


@lru_cache(maxsize=4096)
def format_quantity(amount: Quantity, key: str = "") -> str:
    """The exact amount in the largest unit that suits `key`: 48600m, 50, 52Gi."""
    units, rest = divmod(amount, ONE)
    if rest:
        return f"{amount}m"
    if units and counts_bytes(key):
        decimal = [(suffix, 10**power) for suffix, power in _DECIMAL.items() if power > 0]
        exact = [(size, suffix) for suffix, size in (*_BINARY.items(), *decimal) if units % size == 0]
        if exact:
            size, suffix = max(exact)
            return f"{units // size}{suffix}"
    return str(units)


def show_quantity(amount: Quantity, key: str = "") -> str:
    """Like `format_quantity`, for people: 48.6 rather than 48600m. It is still a valid, exact quantity."""
    units, rest = divmod(amount, ONE)
    return f"{units}.{rest:03}".rstrip("0") if rest and units > 0 else format_quantity(amount, key)


def readable_above(amount: Quantity, key: str) -> Quantity:
    """The next amount that a person would write in a quota: 65 for 64.6, 51Gi for 51520Mi."""
    if counts_bytes(key):
        return round_up(amount, GIBI if amount > 8 * GIBI else 256 * MEBI if amount > GIBI else MEBI)
    return round_up(amount, ONE if amount > 8 * ONE else 100)
