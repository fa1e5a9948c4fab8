"""The values that a rule sees: exact numbers, and maps that know which line set each entry."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn

from quota_lint.model import limits
from quota_lint.model.origin import Key, Origin
from quota_lint.model.quantity import GIBI, MEBI, ONE, Quantity, counts_bytes, parse_quantity, show_quantity
from quota_lint.model.values import Map, Seq, is_placeholder
from quota_lint.quotas.kubernetes.keys import canonical

UNBOUNDED = math.inf
Number = Fraction | float  # the only float is UNBOUNDED


class NoAnswerError(Exception):
    """A rule has no answer for one subject."""


class OutOfSightError(NoAnswerError):
    """Neither the rule nor the subject is at fault: the value is kept elsewhere."""


class RunawayError(Exception):
    """A rule takes more work than any real one needs."""


class Meter:
    """Counts the work of one evaluation."""

    def __init__(self) -> None:
        self.spent = 0

    def charge(self, work: int) -> None:
        self.spent += work
        if self.spent > limits.POLICY_WORK:
            raise RunawayError


class ResourceAmount(Fraction):
    """An amount that remembers its resource, so that memory is shown as 4Gi."""

    __slots__ = ("key",)
    key: str

    @classmethod
    def of(cls, amount: Quantity | Fraction, key: str) -> ResourceAmount:
        made = cls(amount, ONE)
        made.key = key
        return made


class Withheld:
    """Stands for a value that a rule cannot have. Its presence can be tested; any other use is undecided."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def refuse(self, *_: object) -> NoReturn:
        raise OutOfSightError(self.reason)

    __bool__ = __eq__ = refuse
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return "(withheld)"


class Record(Map):
    """A map that is computed rather than written."""

    __slots__ = ()

    @classmethod
    def at(cls, origin: Origin, entries: Mapping[str, Any] | None = None) -> Record:
        made, blank = cls(entries or ()), Map.of(origin)
        made.document, made.node, made.edits = blank.document, 0, None
        return made


class Charges(Record):
    """Amounts in which an absent key is 0."""

    __slots__ = ()


class Caps(Record):
    """Amounts by quota key, in which either spelling of a key finds it."""

    __slots__ = ()


class QuotaKey(str):
    """A key as its quota spells it. `cpu` is also `requests.cpu`."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return type(other) in (str, QuotaKey) and str(other) in spellings(self)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def spellings(text: str) -> tuple[str, ...]:
    return (str(text), canonical(str(text))) if isinstance(text, QuotaKey) else (text,)


def stored_key(holder: Mapping[Any, Any], key: Any) -> Any:
    """The spelling of `key` that `holder` uses."""
    if not isinstance(key, str) or key in holder:
        return key
    if isinstance(holder, Caps):
        return next((each for each in holder if canonical(each) == canonical(str(key))), key)
    return spellings(key)[-1]


def number(value: object) -> Number:
    """A value as an exact number: text is read as a quantity, and 0.9 is nine tenths. Raises NoAnswerError."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Fraction(str(value)) if math.isfinite(value) else value
    if is_placeholder(value):
        raise OutOfSightError("a value is filled in outside this repository")
    if not isinstance(value, str):
        found = "a map" if isinstance(value, dict) else "a list" if isinstance(value, list) else shown(value)
        raise NoAnswerError(f"it needs a quantity, and finds {found}")
    if (amount := parse_quantity(value)) is None:
        raise NoAnswerError(f"`{value[:40]}` is not a quantity")
    return ResourceAmount.of(amount, "memory" if value.endswith("i") else "")


def same(one: object, other: object) -> bool:
    """Whether two values are equal. A number equals the text of the same quantity; two texts compare as text."""
    if isinstance(one, str) == isinstance(other, str) and not isinstance(one, float) and not isinstance(other, float):
        return one == other
    try:
        return number(one) == number(other)
    except OutOfSightError:
        raise
    except NoAnswerError:
        return False


def shown(value: object) -> str:
    if isinstance(value, Fraction):
        return _shown_amount(value, getattr(value, "key", ""))
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    if isinstance(value, dict):
        return ", ".join(f"{key}={shown(each)}" for key, each in value.items())
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    return "unbounded" if isinstance(value, float) and value == UNBOUNDED else str(value)


def _shown_amount(amount: Fraction, key: str) -> str:
    """An amount as text: nine tenths of 16Gi are 14.4Gi, rather than a number of bytes."""
    text = show_quantity(round(amount * ONE), key)
    for suffix, size in (("Gi", GIBI), ("Mi", MEBI)) if counts_bytes(key) and text[-1].isdigit() else ():
        if (thousandths := amount * ONE * ONE / size) >= ONE and thousandths.denominator == 1:
            return show_quantity(int(thousandths)) + suffix
    return text


class FoundValue(NamedTuple):
    origin: Origin
    value: Any  # None where the path leads nowhere
    depth: int  # how many of its steps were written somewhere, if only as a removal


def follow(facts: Map, path: Iterable[Key]) -> FoundValue:
    """The value at a path. A missing field is blamed on the patch that removed it, or else on its parent."""
    found = FoundValue(facts.origin(), facts, 0)
    for step in path:
        origin, holder, depth = found
        key = stored_key(holder, step) if isinstance(holder, Map) else step
        if isinstance(holder, Map) and isinstance(key, str) and (key in holder or holder.removed(key)):
            found = FoundValue(holder.origin(key), holder.get(key), depth + 1)
        elif isinstance(holder, list) and isinstance(key, int) and -len(holder) <= key < len(holder):
            item, index = holder[key], key % len(holder)
            own = (
                holder.origin(index) if isinstance(holder, Seq) else item.origin() if isinstance(item, Map) else origin
            )
            found = FoundValue(own, item, depth + 1)
        else:
            return FoundValue(origin, None, depth)
    return found


def fingerprint(value: object) -> Hashable:
    """A key that is equal for values that no rule can tell apart. It holds ids, so it lasts only as long as they do."""
    if isinstance(value, Record):
        return tuple((key, fingerprint(each)) for key, each in value.items())
    if type(value) is list:
        return tuple(map(fingerprint, value))
    if isinstance(value, QuotaKey):
        return QuotaKey, str(value)
    return (type(value), id(value) if isinstance(value, Map | Seq | Withheld) else value)
