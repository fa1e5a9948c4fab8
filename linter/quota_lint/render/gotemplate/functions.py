"""The functions of Go's templates and of Sprig. `Function` explains the letters."""

import base64
import hashlib
import math
import operator
import posixpath
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import partial, reduce
from typing import Any

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin, Place
from quota_lint.model.patterns import compile_pattern
from quota_lint.render.gotemplate import formats, versions
from quota_lint.render.gotemplate.errors import TemplateError, bounded
from quota_lint.render.gotemplate.values import (
    Function,
    Int64,
    Partial,
    StringMap,
    Unknown,
    as_float,
    as_integer,
    copied,
    kind_of,
    printed,
    quoted,
)

CHANGE_THEIR_ARGUMENT = frozenset(
    {"set", "unset", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite", "setValueAtPath"}
)


def _equal(first: Any, *others: Any) -> Any:
    if not others:
        raise TypeError
    for other in others:
        result = first is other if None in (first, other) else _compared(operator.eq, first, other)
        if result is not False:
            return result
    return False


def _compared(compare: Callable[[Any, Any], bool], first: Any, second: Any) -> Any:
    kinds = {kind_of(first), kind_of(second)}
    if kinds == {"int", "float64"}:  # which Go refuses, unless the whole number was written as 2.0
        return NotImplemented
    if len(kinds) > 1 or not kinds <= {"int", "float64", "string", "bool" if compare is operator.eq else ""}:
        raise TypeError
    return compare(first, second)


def _ordered(compare: Callable[[Any, Any], bool]) -> Function:
    return Function("aa", partial(_compared, compare))


def _differ(first: Any, second: Any) -> Any:
    result = _equal(first, second)
    return result if result is NotImplemented else not result


def _is_same(first: Any, second: Any) -> bool:
    return kind_of(first) == kind_of(second) and bool(first == second)


def _has(item: Any, items: Any) -> bool:
    if not isinstance(items, list | None):
        raise TypeError
    return any(_is_same(item, each) for each in items or ())


def _index(value: Any, *keys: Any) -> Any:
    for key in keys:
        if isinstance(value, Unknown):
            return value
        if isinstance(value, list) and kind_of(key) == "int" and key >= 0:
            value = value[key]
        elif isinstance(key, str):
            value = value.get(key, "" if isinstance(value, StringMap) else None)
        else:
            raise TypeError
    return value


def _dig(*arguments: Any) -> Any:
    first, *others, default, value = arguments
    for key in (first, *others):
        if isinstance(key, Unknown) or isinstance(value, Unknown):
            return key if isinstance(key, Unknown) else value
        if key not in value.keys():  # noqa: SIM118 - only a map will do
            return value.get(key, default)
        value = value[key]
    return value


def _has_key(value: Any, key: str) -> Any:
    if isinstance(value, Unknown):
        return value
    return key in value.keys() or (value.get(key) if isinstance(value, Partial) else False)  # noqa: SIM118


def _merge(overwrite: bool, target: Any, *sources: Any) -> Any:
    """Sprig's `merge`, which changes its first map. An unknown map that would lose leaves the result partial."""
    for source in sources:
        winner, loser = (source, target) if overwrite else (target, source)
        if isinstance(winner, Unknown):
            target = winner
        elif isinstance(loser, Unknown) or isinstance(source, Partial):
            rest = loser if isinstance(loser, Unknown) else source.rest
            target = Partial(winner if rest is loser else _merge(overwrite, target, dict(source)))
            target.rest = rest
        else:
            for key, value in source.items():
                if isinstance(value, dict) and isinstance(target.get(key), dict):
                    _merge(overwrite, target[key], value)
                elif overwrite or not target.get(key):
                    target[key] = value
    return target


def _set(target: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    target[key] = value
    return target


def _unset(target: dict[str, Any], key: str) -> dict[str, Any]:
    target.pop(key, None)
    return target


def _deep_copy(value: Any) -> Any:
    if value is None:
        raise TypeError
    return copied(value)


def _dict(*pairs: Any) -> dict[str, Any] | Unknown:
    entries = zip(pairs[::2], (*pairs[1::2], ""), strict=False)
    return next((key for key in pairs[::2] if isinstance(key, Unknown)), None) or {
        printed(key): value for key, value in entries
    }


def _slice(items: list[Any], *bounds: Any) -> list[Any] | None:
    start, end, *_ = *map(as_integer, bounds or (0,)), len(items)
    if items and not 0 <= start <= end <= len(items):
        raise IndexError
    return items[start:end] if items else None


def _unique(items: list[Any]) -> list[Any]:
    return list({(kind_of(item), formats.to_json(item)): item for item in items}.values())


def _texts(value: Any) -> list[str]:
    return [printed(item) for item in (value if isinstance(value, list) else [value]) if item is not None]


def _join(separator: str, items: Any) -> str:
    bounded(len(separator) * len(texts := _texts(items)))
    return separator.join(texts)


def _split(separator: str, text: str, most: int = -1) -> list[str]:
    return [] if not most else text.split(separator, max(most - 1, -1)) if separator else list(text)


def _numbered(parts: list[str]) -> StringMap:
    return StringMap({f"_{index}": part for index, part in enumerate(parts)})


def _replace(old: str, new: str, text: str) -> str:
    bounded(text.count(old) * len(new))
    return text.replace(old, new)


def _repeat(count: int, text: str) -> str:
    if bounded(count * len(text)) < 0 or count < 0:
        raise ValueError
    return text * count


def _indent(width: int, text: str) -> str:
    return _replace("\n", "\n" + _repeat(width, " "), f"\n{text}")


def _substring(start: int, end: int, text: str) -> str:
    if (start < 0 and not 0 <= end <= len(text)) or start > (len(text) if end < 0 else min(end, len(text))):
        raise IndexError
    return text[max(start, 0) : None if end < 0 else end]


def _separated(separator: str) -> Function:
    """Sprig's `snakecase` or `kebabcase`. Its rules for digits and signs are not followed, so those are unknown."""

    def call(text: str) -> Any:
        if not re.fullmatch(r"[A-Za-z _-]*", text):
            return NotImplemented
        return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[ _-]", separator, text).lower()

    return Function("s", call)


def _camel_case(text: str) -> Any:
    return re.sub("[ _-]", "", text.title()) if re.fullmatch(r"[a-z]++(?:[ _-][a-z]++)*+", text) else NotImplemented


def _reflected_kind(value: Any) -> str:
    return "int64" if isinstance(value, Int64) else kind_of(value)


def _has_type(name: str, value: Any) -> Any:
    """Whether a value has a Go type. That is known only for text and booleans, as others vary with their source."""
    return kind_of(value) == name if name in ("string", "bool") or isinstance(value, str | bool) else NotImplemented


def _clean(path: str) -> str:
    return posixpath.normpath(re.sub("^/+", "/", path))


def _pattern(pattern: str) -> re.Pattern[str]:
    try:
        return compile_pattern(pattern, Origin.at(Place("")))
    except InputError:
        raise TemplateError("a regular expression is not valid") from None


def _is_match(pattern: str, text: str) -> bool:
    with suppress(TemplateError):  # as Sprig does
        return _pattern(pattern).search(text) is not None
    return False


def _matches(pattern: str, text: str) -> list[re.Match[str]]:
    """The matches that Go finds: an empty one just after another does not count."""
    found: list[re.Match[str]] = []
    for match in _pattern(pattern).finditer(text):
        if match[0] or not found or found[-1].end() != match.start():
            found.append(match)
    return found


def _regex_replace(pattern: str, text: str, new: str, expands: bool = True) -> str:
    parts, position, size = [], 0, 0
    for match in _matches(pattern, text):
        groups = {str(index): group for index, group in enumerate((match[0], *match.groups()))} | match.groupdict()
        size = bounded(size + len(new) * (1 + len(match[0])))
        parts += [text[position : match.start()], _expanded(new, groups) if expands else new]
        position = match.end()
    return "".join(parts) + text[position:]


def _expanded(new: str, groups: dict[str, Any]) -> str:
    return re.sub(r"\$(?:(\$)|(\w+)|\{(\w+)\})", lambda use: use[1] or groups.get(use[2] or use[3]) or "", new)


def _regex_split(pattern: str, text: str, most: int) -> list[str]:
    cuts = [match.span() for match in _matches(pattern, text) if match.end() and match.start() < len(text)]
    cuts = cuts[: most - 1] if most > 0 else cuts
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)] if most else []


def _base64_decoded(text: str) -> Any:
    try:
        return base64.b64decode(text, validate=True).decode()
    except ValueError:
        return NotImplemented  # Sprig gives the words of Go's error


def _digest(name: str) -> Function:
    return Function("s", lambda text: hashlib.new(name, text.encode(), usedforsecurity=False).hexdigest())


def _integers(combine: Callable[[int, int], int], parameters: str = "aa*") -> Function:
    def wrapped(first: int, second: int) -> int:
        return (combine(first, second) + 2**63) % 2**64 - 2**63

    return Function(parameters, lambda *values: Int64(reduce(wrapped, map(as_integer, values))))


def _floats(combine: Callable[[Any, Any], Any]) -> Function:
    def call(*values: Any) -> float:
        result = float(round(reduce(combine, (Decimal(repr(as_float(value))) for value in values)), 16))
        if not math.isfinite(result):
            raise OverflowError
        return result or 0.0

    return Function("aa*", call)


def _divide(first: int, second: int) -> int:
    return abs(first) // abs(second) * (1 if (first < 0) == (second < 0) else -1)


def _round(value: Any, places: int) -> Any:
    if abs(places) > 100:
        return NotImplemented
    scaled = as_float(value) * 10.0**places
    return (math.ceil(scaled) if math.modf(scaled)[0] >= 0.5 else math.floor(scaled)) / 10.0**places


def _steps(start: int, stop: int, step: int) -> list[int]:
    numbers = range(start, stop, step) if step else range(0)
    bounded(len(numbers))
    return list(numbers)


def _fail(_: str) -> None:
    raise TemplateError("it calls `fail`")  # its message may hold a secret, and the line shows its words


_GO = {
    "and": Function("oo*", None),  # the engine evaluates these two, since they stop early
    "or": Function("oo*", None),
    "eq": Function("aa*", _equal),
    "ge": _ordered(operator.ge),
    "gt": _ordered(operator.gt),
    "index": Function("oa*", _index),
    "le": _ordered(operator.le),
    "len": Function("a", lambda value: len(value.encode() if isinstance(value, str) else value)),
    "lt": _ordered(operator.lt),
    "ne": Function("aa", _differ),
    "not": Function("c", operator.not_),
    "print": Function("v*", formats.sprint),
    "printf": Function("tv*", formats.sprintf),
    "println": Function("v*", lambda *values: " ".join(map(printed, values)) + "\n"),
}

_TEXT = {
    "adler32sum": Function("s", lambda text: str(zlib.adler32(text.encode()))),
    "b64dec": Function("s", _base64_decoded),
    "b64enc": Function("s", lambda text: base64.b64encode(text.encode()).decode()),
    "base": Function("s", lambda path: posixpath.basename(path.rstrip("/")) or path[:1] or "."),
    "camelcase": Function("s", _camel_case),
    "cat": Function("v*", lambda *values: " ".join(_texts(list(values)))),
    "clean": Function("s", _clean),
    "contains": Function("ss", lambda part, text: part in text),
    "dir": Function("s", lambda path: _clean(posixpath.dirname(path))),
    "ext": Function("s", lambda path: "".join(re.findall(r"\.[^./]*+\Z", path))),
    "hasPrefix": Function("ss", lambda part, text: text.startswith(part)),
    "hasSuffix": Function("ss", lambda part, text: text.endswith(part)),
    "indent": Function("it", lambda width, text: _indent(width, text)[1:]),
    "isAbs": Function("s", posixpath.isabs),
    "join": Function("tv", _join),
    "kebabcase": _separated("-"),
    "lower": Function("p", str.lower),
    "nindent": Function("it", _indent),
    "nospace": Function("p", lambda text: "".join(text.split())),
    "quote": Function("v*", lambda *values: " ".join(map(quoted, _texts(list(values))))),
    "regexFind": Function("ss", lambda pattern, text: found[0] if (found := _pattern(pattern).search(text)) else ""),
    "regexFindAll": Function(
        "ssi", lambda pattern, text, most: [each[0] for each in _matches(pattern, text)][: None if most < 0 else most]
    ),
    "regexMatch": Function("ss", _is_match),
    "regexQuoteMeta": Function("s", partial(re.sub, r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>")),
    "regexReplaceAll": Function("sss", _regex_replace),
    "regexReplaceAllLiteral": Function("sss", partial(_regex_replace, expands=False)),
    "regexSplit": Function("ssi", _regex_split),
    "repeat": Function("it", _repeat),
    "replace": Function("ssp", _replace),
    "semver": Function("s", versions.semver),
    "semverCompare": Function("ss", versions.satisfies),
    "sha1sum": _digest("sha1"),
    "sha256sum": _digest("sha256"),
    "sha512sum": _digest("sha512"),
    "snakecase": _separated("_"),
    "split": Function("ss", lambda separator, text: _numbered(_split(separator, text))),
    "splitList": Function("ss", _split),
    "splitn": Function("sis", lambda separator, most, text: _numbered(_split(separator, text, most))),
    "squote": Function("v*", lambda *values: " ".join(f"'{text}'" for text in _texts(list(values)))),
    "substr": Function("iis", _substring),
    "title": Function("s", partial(re.sub, r"\b\w", lambda letter: letter[0].upper())),
    "trim": Function("t", str.strip),
    "trimAll": Function("ss", lambda characters, text: text.strip(characters)),
    "trimPrefix": Function("ss", lambda part, text: text.removeprefix(part)),
    "trimSuffix": Function("ss", lambda part, text: text.removesuffix(part)),
    "trunc": Function("is", lambda length, text: text[:length] if length >= 0 else text[length:]),
    "upper": Function("p", str.upper),
}

_NUMBERS = {
    "add": _integers(operator.add),
    "add1": Function("a", lambda value: Int64(as_integer(value) + 1)),
    "addf": _floats(operator.add),
    "atoi": Function("s", lambda text: int(text) if re.fullmatch(r"[-+]?[0-9]{1,18}", text) else 0),
    "ceil": Function("a", lambda value: float(math.ceil(as_float(value)))),
    "div": _integers(_divide, "aa"),
    "divf": _floats(operator.truediv),
    "float64": Function("a", as_float),
    "floor": Function("a", lambda value: float(math.floor(as_float(value)))),
    "int": Function("a", as_integer),
    "int64": Function("a", lambda value: Int64(as_integer(value))),
    "max": _integers(max),
    "maxf": _floats(max),
    "min": _integers(min),
    "minf": _floats(min),
    "mod": _integers(lambda first, second: first - second * _divide(first, second), "aa"),
    "mul": _integers(operator.mul),
    "mulf": _floats(operator.mul),
    "round": Function("ai", _round),
    "sub": _integers(operator.sub, "aa"),
    "subf": _floats(operator.sub),
    "until": Function("i", lambda stop: _steps(0, stop, -1 if stop < 0 else 1)),
    "untilStep": Function("iii", _steps),
}

_COLLECTIONS = {
    "append": Function("lo", lambda items, item: [*items, item]),
    "compact": Function("L", lambda items: list(filter(None, items))),
    "concat": Function("l*", lambda *lists: [item for items in lists for item in items]),
    "deepCopy": Function("v", _deep_copy),
    "dict": Function("o*", _dict),
    "dig": Function("o*", _dig),
    "first": Function("l", lambda items: items[0] if items else None),
    "get": Function("os", lambda value, key: value if isinstance(value, Unknown) else value.get(key, "")),
    "has": Function("aa", _has),
    "hasKey": Function("os", _has_key),
    "initial": Function("l", lambda items: items[:-1]),
    "keys": Function("m*", lambda *maps: [key for each in maps for key in sorted(each)]),
    "last": Function("l", lambda items: items[-1] if items else None),
    "list": Function("o*", lambda *items: list(items)),
    "merge": Function("ov*", partial(_merge, False)),
    "mergeOverwrite": Function("ov*", partial(_merge, True)),
    "omit": Function("ms*", lambda value, *keys: {key: value[key] for key in value.keys() - keys}),
    "pick": Function("ms*", lambda value, *keys: {key: value[key] for key in keys if key in value}),
    "pluck": Function("sm*", lambda key, *maps: [each[key] for each in maps if key in each]),
    "prepend": Function("lo", lambda items, item: [item, *items]),
    "rest": Function("l", lambda items: items[1:]),
    "reverse": Function("l", lambda items: items[::-1]),
    "set": Function("mso", _set),
    "slice": Function("la*", _slice),
    "sortAlpha": Function("a", lambda items: sorted(_texts(items)) if items is not None else [printed(None)]),
    "toStrings": Function("a", _texts),
    "uniq": Function("L", _unique),
    "unset": Function("ms", _unset),
    "values": Function("m", lambda value: [value[key] for key in sorted(value)]),
    "without": Function(
        "La*", lambda items, *gone: [item for item in items if not any(_is_same(item, each) for each in gone)]
    ),
}

_ANY_VALUE = {
    "all": Function("c*", lambda *values: all(values)),
    "any": Function("c*", lambda *values: any(values)),
    "coalesce": Function("o*", lambda *values: next(filter(None, values), None)),
    "deepEqual": Function("aa", _is_same),
    "default": Function("oo*", lambda fallback, value=None, *_: value or fallback),
    "empty": Function("c", operator.not_),
    "fail": Function("t", _fail),
    "fromJson": Function("s", formats.from_json),
    "fromYaml": Function("s", formats.from_yaml),
    "fromYamlArray": Function("s", formats.from_yaml),
    "kindIs": Function("sa", lambda kind, value: _reflected_kind(value) == kind),
    "kindOf": Function("a", _reflected_kind),
    "ternary": Function("oob", lambda yes, no, condition: yes if condition else no),
    "toJson": Function("v", formats.to_json),
    "toPrettyJson": Function("v", partial(formats.to_json, indent=2)),
    "toRawJson": Function("v", partial(formats.to_json, escapes_html=False)),
    "toString": Function("v", printed),
    "toYaml": Function("v", formats.to_yaml),
    "typeIs": Function("sa", _has_type),
    "tpl": Function("so", None),  # the engine evaluates it
}

# Sprig has these too. They depend on the time, on chance or on the machine, or are too rare to be worth the code.
_NOT_EVALUATED = """
    abbrev abbrevboth add1f ago b32dec b32enc bcrypt buildCustomCert call chunk date dateInZone
    dateModify date_in_zone date_modify decryptAES derivePassword duration durationRound encryptAES genCA genCAWithKey
    genPrivateKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey getHostByName hello html
    htmlDate htmlDateInZone htpasswd initials js must_date_modify now plural randAlpha randAlphaNum randAscii randBytes
    randInt randNumeric seq shuffle swapcase toDate toDecimal typeIsLike typeOf unixEpoch untitle urlJoin
    urlParse urlquery uuidv4 wrap wrapWith
"""
_ALIASES = {"biggest": "max", "push": "append", "trimall": "trimAll", "tuple": "list"} | {
    f"os{name[0].upper()}{name[1:]}": name for name in ("base", "clean", "dir", "ext", "isAbs")
}
_WITH_MUST = """
    append chunk compact dateModify deepCopy first fromJson has initial last merge mergeOverwrite prepend push regexFind
    regexFindAll regexMatch regexReplaceAll regexReplaceAllLiteral regexSplit rest reverse slice toDate toJson
    toPrettyJson toRawJson uniq without
"""

FUNCTIONS = _GO | _TEXT | _NUMBERS | _COLLECTIONS | _ANY_VALUE
FUNCTIONS |= dict.fromkeys(_NOT_EVALUATED.split(), Function("o*", None))
FUNCTIONS |= {alias: FUNCTIONS[name] for alias, name in _ALIASES.items()}
FUNCTIONS |= {f"must{name[0].upper()}{name[1:]}": FUNCTIONS[name] for name in _WITH_MUST.split()}
