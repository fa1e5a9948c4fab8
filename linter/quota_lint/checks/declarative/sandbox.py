"""Jinja for policies: values have fields but no attributes, numbers are exact, and all work is counted."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial, reduce, wraps
from itertools import accumulate
from typing import Any, cast

from jinja2 import ChainableUndefined, StrictUndefined, Undefined
from jinja2.filters import FILTERS, make_attrgetter
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.tests import TESTS

from quota_lint.checks.declarative.values import (
    Caps,
    Charges,
    Meter,
    NoAnswerError,
    Number,
    ResourceAmount,
    RunawayError,
    Withheld,
    number,
    same,
    shown,
    spellings,
    stored_key,
)
from quota_lint.model.origin import Origin, Place
from quota_lint.model.patterns import compile_pattern
from quota_lint.model.quantity import ONE

_NUMBER_BITS = 4096
_CHARACTERS_PER_STEP = 10
_ABOUT_PRESENCE = ("default", "defined", "undefined")
_JINJA_FILTERS = "default first last length list lower map reject rejectattr select selectattr sort unique upper"
_JINJA_TESTS = "boolean defined mapping number string undefined"


class _Absent(ChainableUndefined, StrictUndefined):
    """A field that is not set. `a.b.c is defined` needs no guard on `a.b`, and every other use is an error."""

    __slots__ = ()


class _Uncharged(_Absent):
    """A request that is not made: it is not `defined`, but it counts as 0."""

    __slots__ = ()

    def __bool__(self) -> bool:  # type: ignore[override]
        return False


def _present(value: Any) -> Any:
    if isinstance(value, _Uncharged):
        return 0
    if isinstance(value, _Absent):
        value._fail_with_undefined_error()
    if isinstance(value, Withheld):
        value.refuse()
    return value


def _number(value: Any) -> Number:
    return number(_present(value))


def _arithmetic(symbol: str, left: Any, right: Any) -> Number:
    """Applies an operator to two numbers. Nothing else is taken, so that `*` repeats no text and no list."""
    one, other = _number(left), _number(right)
    if not other and symbol in ("/", "//", "%"):
        raise NoAnswerError("it divides by zero")
    result = number(SandboxedEnvironment.default_binop_table[symbol](one, other))
    if isinstance(result, float):
        if math.isnan(result):
            raise NoAnswerError("it has no answer for an unbounded amount")
        return result
    if max(result.numerator.bit_length(), result.denominator.bit_length()) > _NUMBER_BITS:
        raise RunawayError
    first, second = getattr(one, "key", ""), getattr(other, "key", "")
    return ResourceAmount.of(result * ONE, "" if first and second and "/" in symbol else first or second)


def _contains(item: Any, holder: Any) -> bool:
    if isinstance(holder, dict):
        return holder.get(stored_key(holder, item)) is not None
    if isinstance(holder, str):
        return any(item in each for each in spellings(holder))
    return any(same(item, _present(each)) for each in holder)


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda one, other: compare(_number(one), _number(other))


def _matching(text: Any, pattern: str) -> bool:
    compiled = compile_pattern(pattern, Origin.at(Place("")))
    return any(compiled.fullmatch(_output(each)) for each in spellings(text))


def _numbers(items: Iterable[Any], attribute: str | None) -> Iterator[Number]:
    return map(_number, map(make_attrgetter(SANDBOX, attribute), items))


def _extreme(pick: Callable[..., Any], items: Iterable[Any], attribute: str | None = None) -> Any:
    return pick(_numbers(items, attribute), default=_Absent("the list is empty"))


def _sum(items: Iterable[Any], attribute: str | None = None) -> Number:
    return reduce(partial(_arithmetic, "+"), _numbers(items, attribute), number(0))


def _join(items: Iterable[Any], separator: str = "") -> str:
    parts = []
    for item in items:
        parts.append(_output(item))
        _charge(separator)
    return separator.join(parts)


def _percent(part: Any, whole: Any) -> str:
    share = _arithmetic("/", part, whole) if _number(whole) else math.inf
    return f"{math.ceil(share * 100)}%" if isinstance(share, Fraction) else "over 100%"


def _compare(left: Any, *chain: Any) -> bool:
    """A chain of comparisons. `a < b <= c` arrives as a, "lt", b, "le", c."""
    operands = (left, *chain[1::2])
    return all(SANDBOX.call_test(name, operands[at], [operands[at + 1]]) for at, name in enumerate(chain[::2]))


def _output(value: Any) -> str:
    if isinstance(value, list | tuple):
        return _join(value, ", ")
    if isinstance(value, dict):
        return ", ".join(f"{_output(key)}={_output(each)}" for key, each in value.items())
    text = shown(value if isinstance(value, Withheld) else _present(value))
    _charge(text)
    return text


def _charge(value: object) -> None:
    size = len(value) if isinstance(value, str | list | tuple | dict) else 0
    METER.charge(1 + (size // _CHARACTERS_PER_STEP if isinstance(value, str) else size))


def _metered(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        if name not in _ABOUT_PRESENCE:
            arguments = tuple(map(_present, arguments))
        for each in arguments:
            _charge(each)
        result = function(*arguments, **named)
        return list(result) if isinstance(result, Iterator) else result

    return call


PUBLIC_FILTERS: dict[str, Callable[..., Any]] = {
    **{name: FILTERS[name] for name in _JINJA_FILTERS.split()},
    "join": _join,
    "max": partial(_extreme, max),
    "min": partial(_extreme, min),
    "percent": _percent,
    "quantity": _number,
    "sum": _sum,
}
PUBLIC_TESTS: dict[str, Callable[..., Any]] = {
    **{name: cast("Callable[..., bool]", TESTS[name]) for name in _JINJA_TESTS.split()},
    **{name: _ordered(getattr(operator, name)) for name in ("lt", "le", "gt", "ge")},
    "eq": same,
    "ne": lambda one, other: not same(one, other),
    "in": _contains,
    "matching": _matching,
}


def _next_key(holder: Any, parts: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
    """Splits the first key off a dotted `attribute`. That key may hold dots itself, as `requests.cpu` does."""
    keys = list(accumulate(map(str, parts), "{}.{}".format))
    if isinstance(holder, Charges | Caps):
        return keys[-1], ()
    if isinstance(holder, list):
        return int(keys[0]) if keys[0].isdecimal() else keys[0], parts[1:]
    end = next((at for at, key in enumerate(keys) if isinstance(holder, dict) and key in holder), 0)
    return keys[end], parts[end + 1 :]


class _Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset(SandboxedEnvironment.default_binop_table)
    intercepted_unops = frozenset(SandboxedEnvironment.default_unop_table)

    def __init__(self) -> None:
        super().__init__(undefined=_Absent, optimized=False, finalize=_output)
        filters = PUBLIC_FILTERS | {"compare": _compare}
        tests = PUBLIC_TESTS | {"notin": lambda item, holder: not _contains(item, holder)}
        self.filters = {name: _metered(name, function) for name, function in filters.items()}
        self.tests = {name: _metered(name, function) for name, function in tests.items()}
        self.globals = {}

    def getitem(self, obj: Any, argument: Any) -> Any:
        """Looks up a field or an item. As in Kubernetes, null is absent."""
        if isinstance(obj, Undefined):
            return obj
        _present(obj)
        if isinstance(argument, tuple) and argument:
            key, rest = _next_key(obj, argument)
            return self.getitem(self.getitem(obj, key), rest) if rest else self.getitem(obj, key)
        found = None
        if isinstance(obj, dict):
            found = obj.get(stored_key(obj, argument), _Uncharged() if isinstance(obj, Charges) else None)
        elif isinstance(obj, list) and isinstance(argument, int | Fraction) and -len(obj) <= argument < len(obj):
            found = obj[int(argument)]
        return _Absent(f"`{argument}` is not set") if found is None else found

    getattr = getitem  # type: ignore[assignment]

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Number:
        return _arithmetic(operator, left, right)

    def call_unop(self, context: Context, operator: str, arg: Any) -> Number:
        return _arithmetic(operator, 0, arg)


METER = Meter()
SANDBOX = _Sandbox()
