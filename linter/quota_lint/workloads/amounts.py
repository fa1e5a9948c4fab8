"""Reads quantities, and says which are wrong or surely unmeant."""

import re
from enum import Enum, auto

from quota_lint.model.errors import UnknownValueError
from quota_lint.model.finding import Correction, Fault
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import Object
from quota_lint.model.pods import Amount
from quota_lint.model.quantity import MEBI, ONE, Quantity, counts_bytes, parse_quantity
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, is_placeholder
from quota_lint.source.scalars import as_text

# No node has this many CPUs to give one container, and it is a round number of millicores.
_FORGOTTEN_MILLI = 200 * ONE
_NEAR_MISS = regex(r"\s*([\d.]+)\s*([kmgtpe])(i?)b?\s*", re.IGNORECASE)


class Measure(Enum):
    """What an amount is of, which decides what is odd for it."""

    CONTAINER = auto()
    TOTAL = auto()
    RATIO = auto()


def read_amounts(
    written: Map, namespace: Namespace, owner: Object, measure: Measure = Measure.TOTAL
) -> dict[str, Amount]:
    return {key: read_amount(written, key, namespace, owner, measure) for key in written}


def read_amount(
    written: Map, key: str, namespace: Namespace, owner: Object, measure: Measure = Measure.TOTAL
) -> Amount:
    """A value that cannot be read is still a declaration, so that its one cause gives one finding."""
    value, origin = written[key], written.origin(key)
    amount = parse_quantity(value)
    if amount is not None and amount >= 0:
        if amount and measure is not Measure.RATIO and (doubt := _doubt(key, str(value), amount, measure)):
            message, fix = f"{key}: {value} in {owner} means {doubt[0]}", f"write {doubt[1]}"
            namespace.report(Fault("suspicious-quantity", message, origin, fix, keys=(key,), owner=owner, topic=key))
        return Amount(amount, origin)
    if is_placeholder(value):
        namespace.record_unreadable(owner, UnknownValueError(f"{key} is filled in outside this repository", origin))
    else:
        message = f"{owner} is refused: {described(written, key)} is {'negative' if amount else 'not a quantity'}"
        fault = Fault("invalid-quantity", message, origin, _respelling(value, key), keys=(key,), owner=owner, topic=key)
        namespace.report(fault._replace(leaves_gap=True, correction=unit_correction(value, key)))
    return Amount(0, origin, known=False)


def described(written: Map, key: str) -> str:
    """The field, with its value if that is written where it is blamed. One copied from elsewhere may be a Secret's."""
    text = written.origin(key).written.text
    return f"`{key}: {text}`" if text and text == as_text(written[key]) else key


def _doubt(key: str, text: str, amount: Quantity, measure: Measure) -> tuple[str, str] | None:
    """What the value means, and what was probably meant."""
    if key.endswith("cpu") and "/" not in key:
        if text[-1] in "iMG":
            return f"{amount // ONE:,} CPUs", text.rstrip("KMGTPEi") + ("m" if "M" in text else "")
        if measure is Measure.CONTAINER and text.isdigit() and amount >= _FORGOTTEN_MILLI and amount % (50 * ONE) == 0:
            return f"{text} whole CPUs", f"{text}m"
    elif amount < MEBI and not text[-1].isupper() and text[-1] not in "ik" and counts_bytes(key):
        number = text.removesuffix("m")
        return f"{amount / ONE:g} bytes", f"{number}{'Gi' if text == number and amount <= 64 * ONE else 'Mi'}"
    return None


def _respelling(value: object, key: str) -> str:
    if not counts_bytes(key):
        return "write a number that is 0 or more, such as 2 or 500m"
    return f"write {memory_meant(str(value)) or 'a number that is 0 or more, with a unit such as Mi or Gi'}"


def unit_correction(value: object, key: str) -> Correction | None:
    """The correction of a unit, such as 8Gi for 8GiB or 8gi. 8GB has none, as it may mean either of two sizes."""
    meant = memory_meant(str(value)) if counts_bytes(key) and "i" in str(value).lower() else None
    return Correction(str(value), meant) if meant else None


def memory_meant(text: str) -> str | None:
    """The likely spelling of an amount of memory: 8Gi for 8GB or 8gi."""
    found = _NEAR_MISS.fullmatch(text)
    return f"{found[1]}{found[2].upper()}i" if found else None
