"""Kyverno's `{{ }}` variables and preconditions. Of JMESPath, only paths, literals and `||` are evaluated."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from quota_lint.model.errors import UndecidedError
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.selectors import fits_wildcard
from quota_lint.model.values import Map, Seq

T = TypeVar("T")
KyvernoVariables = Mapping[str, Any]  # variable name -> value. A dotted name, such as `request.object`, is one entry

_VARIABLE = regex(r"\{\{([^{}]*+)\}\}")
_LITERAL = regex(r"'[^']*+'|`[^`]*+`")
_FIELD = r'\w++|"[^"]*+"'
_PATH = regex(rf"\w++(?:\.(?:{_FIELD}))*+")
_LISTS = regex(r"(?P<holder>[\w.]+)\.(?:(?P<one>\w++)|\[(?P<several>[\w, ]++)\])(?:\[\])?(?: *+\|\| *+`\[\]`)?")


class _NoValueError(UndecidedError):
    """A variable names a field that the object does not have."""


def any_holds(test: Callable[[T], bool], items: Iterable[T]) -> bool:
    """Like `any`, but an item that cannot be decided raises UndecidedError only if no other item holds."""
    undecided = None
    for item in items:
        try:
            if test(item):
                return True
        except UndecidedError as error:
            undecided = error
    if undecided:
        raise undecided
    return False


def all_hold(test: Callable[[T], bool], items: Iterable[T]) -> bool:
    return not any_holds(lambda item: not test(item), items)


def substituted(value: Any, origin: Origin, scope: KyvernoVariables) -> Any:
    """`value` with its variables filled in, at any depth. Raises UndecidedError."""
    if type(value) is Map:
        filled = value.fork()
        for key, inner in value.items():
            filled[key] = substituted(inner, value.origin(key), scope)
            if isinstance(inner, str) and filled[key] != inner:
                filled.put(key, filled[key], Origin.at(value.origin(key).place))  # so that nothing rewrites it
        return filled
    if type(value) is Seq:
        return value.holding((substituted(item, at, scope), at) for item, at in value.entries())
    if not isinstance(value, str):
        return value
    if whole := _VARIABLE.fullmatch(value):
        return _evaluate(whole[1], origin, scope)
    return _VARIABLE.sub(lambda found: as_text(_evaluate(found[1], origin, scope)), value)


def loop_scopes(loop: Map, scope: KyvernoVariables) -> list[KyvernoVariables]:
    """For an entry of `foreach`, a scope for each element of its list that meets its preconditions."""
    found = _LISTS.fullmatch(loop.text("list").strip("{} "))
    holder = found and _look_up(found["holder"], loop.origin("list"), scope)
    if not found or type(holder) is not Map:
        raise UndecidedError("its `list` is not a plain path", loop.origin("list"))
    if "element1" in scope:
        raise UndecidedError("it nests `foreach` more than twice", loop.origin("list"))
    numbered = "element1" if "element0" in scope else "element0"
    names = (found["one"] or found["several"]).split(",")
    elements = (element for name in dict.fromkeys(map(str.strip, names)) for element in holder.seq(name))
    scopes: list[KyvernoVariables] = [{**scope, "element": element, numbered: element} for element in elements]
    return [each for each in scopes if preconditions_hold(loop, each)]


def preconditions_hold(rule: Map, scope: KyvernoVariables) -> bool:
    def holds(condition: Map) -> bool:
        return _condition_holds(condition, scope)

    if type(rule.get("preconditions")) is Seq:
        return all_hold(holds, rule.maps("preconditions"))
    either, every = (rule.map("preconditions").maps(key) for key in ("any", "all"))
    groups = [[each] for each in every] + ([either] if either else [])
    return all_hold(lambda group: any_holds(holds, group), groups)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _condition_holds(condition: Map, scope: KyvernoVariables) -> bool:
    try:
        key, value = (substituted(condition.get(field), condition.origin(field), scope) for field in ("key", "value"))
    except _NoValueError:
        if "Not" in condition.text("operator"):
            raise
        return False  # whether Kyverno compares the null or fails the rule
    keys, values = (each if isinstance(each, list) else [each] for each in (key, value))
    found = [any(fits_wildcard(as_text(one), as_text(other)) for other in values) for one in keys]
    match condition.text("operator"):
        case "Equals" | "Equal" if not isinstance(key, list):
            return all(found)
        case "NotEquals" | "NotEqual" if not isinstance(key, list):
            return not all(found)
        case "In" | "AllIn":
            return all(found)
        case "AnyIn":
            return any(found)
        case "NotIn" | "AnyNotIn":
            return not all(found)
        case "AllNotIn":
            return not any(found)
    raise UndecidedError("its precondition is not a plain comparison", condition.origin("operator"))


def _evaluate(expression: str, origin: Origin, scope: KyvernoVariables) -> Any:
    value = None
    for term in map(str.strip, expression.split("||")):
        value = term[1:-1].strip('"') if _LITERAL.fullmatch(term) else _look_up(term, origin, scope)
        if value not in (None, "", False, [], {}):
            break
    if value is None:
        raise _NoValueError("one of its variables has no value and no fallback", origin)
    return value


def _look_up(path: str, origin: Origin, scope: KyvernoVariables) -> Any:
    if re.fullmatch(r'"[^"]*+"', path):  # often meant as text, but to JMESPath it is a field that does not exist
        return None
    root = max((name for name in scope if f"{path}.".startswith(f"{name}.")), key=len, default=None)
    if root is None or not _PATH.fullmatch(path):
        raise UndecidedError("one of its variables is not a plain field of the object", origin)
    value = scope[root]
    if isinstance(value, UndecidedError):
        raise UndecidedError(value.message, origin)
    for field in re.findall(_FIELD, path.removeprefix(root)):
        value = value.get(field.strip('"')) if isinstance(value, dict) else None
    return value
