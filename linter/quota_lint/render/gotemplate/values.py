"""The values that a template works on, and how Go prints and converts them."""

import json
import re
from collections.abc import Callable
from copy import copy
from decimal import Decimal
from typing import Any, NamedTuple

from quota_lint.model.regex import regex

NO_VALUE = "<no value>"

_UNPRINTABLE = regex("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Unknown(str):
    """A value of any type that git does not show. Its text is a placeholder."""


class Partial(dict[str, Any]):
    """A map that has more entries than these."""

    rest: Unknown | None = None  # stands for those entries

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else self.rest or Unknown(f"{{{{{key}}}}}")


class StringMap(dict[str, Any]):
    """Go's `map[string]string`, such as labels, in which `index` finds empty text for an absent key."""


class Struct(dict[str, Any]):
    """A Go struct, whose fields are all that it can ever have."""

    text = ""  # how it prints, if not as a map does


class Int64(int):
    """What Sprig's arithmetic gives. Go does not let it stand where a function asks for an `int`."""


class Function(NamedTuple):
    """A template function. Its result is unknown if an argument is less known than its letter asks for.

    - `s`, `i`, `b`, `L`, `a`: text, a whole number, true or false, a list, or anything; each wholly known.
    - `l`, `m`: a list or a map, whose entries may be unknown.
    - `c`: anything of which it is known whether it is empty.
    - `t`, `v`: text or anything, whose placeholders are passed on. `o` is a `v` that is not read through.
    - `p`: text, of which the function is given each known piece in turn. It comes last.
    - `*`: any number of the letter before it.
    """

    parameters: str
    call: Callable[..., Any] | None  # None if its result is never known; it returns NotImplemented if that is rare


def printed(value: Any) -> str:
    """A value as Go's `%v` prints it."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return f"[{' '.join(map(printed, value))}]"
    if isinstance(value, Struct) and value.text:
        return value.text
    if isinstance(value, dict):
        return f"map[{' '.join(f'{key}:{printed(value[key])}' for key in sorted(value))}]"
    if isinstance(value, float):
        return _float_text(value)
    return "<nil>" if value is None else str(value).lower()


def _float_text(value: float) -> str:
    number = Decimal(repr(value)).normalize()
    if -4 <= number.adjusted() < 6:
        return f"{number:f}"
    return re.sub(r"e([-+])(\d)$", r"e\g<1>0\2", f"{number:e}")


def quoted(text: str) -> str:
    """Text in double quotes, as Go, JSON and YAML all read it."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def as_integer(value: Any) -> int:
    """A value as Sprig casts it to a whole number. What it cannot read is 0."""
    if isinstance(value, str):
        found = re.fullmatch(r"([-+]?(?:0[xX][\da-fA-F]{1,15}|(0[0-7]{1,20})|[1-9]\d{0,17}|0))(?:\.0+)?", value)
        return int(found[1], 8 if found[2] else 0) if found else 0
    return int(value) if isinstance(value, int | float) else 0


def as_float(value: Any) -> float:
    if isinstance(value, str):
        return float(value) if re.fullmatch(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?", value) else 0.0
    return float(value) if isinstance(value, int | float) else 0.0


def kind_of(value: Any) -> str:
    """The name that Go's reflection has for a value's kind."""
    kinds = ((bool, "bool"), (int, "int"), (float, "float64"), (str, "string"), (list, "slice"), (dict, "map"))
    return next((name for kind, name in kinds if isinstance(value, kind)), "invalid")


def copied(value: Any) -> Any:
    """A deep copy that a template may change."""
    if isinstance(value, list):
        return list(map(copied, value))
    if not isinstance(value, dict):
        return value
    result = copy(value)
    result.update({key: copied(inner) for key, inner in value.items()})
    return result
