"""Sprig's `semver` and `semverCompare`."""

import re

from quota_lint.model.regex import regex
from quota_lint.render.gotemplate.values import Struct

_PART = r"(\d{1,18}|[xX*])"
_VERSION = rf"v?{_PART}(?:\.{_PART})?(?:\.{_PART})?(?:-([\w.-]+))?(?:\+([\w.-]+))?"
_TERM = regex(rf"[\s,]*+(!=|>=|=>|<=|=<|~>|[=<>~^]?)\s*+{_VERSION}[\s,]*+")
_RANGE = regex(r"(?<!\S)(\S++)\s++-\s++(\S++)")

_Order = tuple[object, ...]


def semver(text: str) -> Struct:
    """A version's parts. Raises ValueError."""
    if not (found := re.fullmatch(_VERSION, text)):
        raise ValueError
    major, minor, patch = (int(part or 0) for part in found.groups()[:3])
    version = Struct(Major=major, Minor=minor, Patch=patch, Prerelease=found[4] or "", Metadata=found[5] or "")
    version.text = f"{major}.{minor}.{patch}{text[max(found.end(1), found.end(2), found.end(3)) :]}"
    return version


def satisfies(constraint: str, text: str) -> bool:
    """Whether a version meets a constraint. Raises ValueError."""
    *numbers, prerelease, _ = semver(text).values()
    verdicts = []
    for alternative in _RANGE.sub(r">=\1 <=\2", constraint).split("||"):
        terms: list[re.Match[str]] = []
        position = 0
        while position < len(alternative) or not terms:
            if not (term := _TERM.match(alternative, position)):
                raise ValueError
            terms.append(term)
            position = term.end()
        admits_it = not prerelease or any(term[5] for term in terms)
        verdicts.append(admits_it and all(_holds(term, numbers, prerelease) for term in terms))
    return any(verdicts)


def _holds(term: re.Match[str], numbers: list[int], prerelease: str) -> bool:
    given: list[int] = []
    for part in term.groups()[1:4]:
        if not (part and part.isdigit()):
            break
        given.append(int(part))
    version, lowest = _order(numbers, prerelease), _order([*given, 0, 0, 0][:3], term[5] or "")
    # `1.2` stands for every `1.2.x`.
    is_same = version == lowest if len(given) == 3 else numbers[: len(given)] == given
    sign = term[1]
    if sign in ("~", "~>", "^"):
        first_nonzero = next((index for index, number in enumerate(given) if number), 2)
        fixed = given[: first_nonzero + 1 if sign == "^" else 2]
        return version >= lowest and numbers[: len(fixed)] == fixed
    if sign in ("", "=", "!="):
        return is_same != (sign == "!=")
    if ">" in sign:
        return version >= lowest if "=" in sign else version > lowest and not is_same
    return version < lowest or ("=" in sign and is_same)


def _order(numbers: list[int], prerelease: str) -> _Order:
    parts = [(0, len(part), part) if part.isdigit() else (1, 0, part) for part in prerelease.split(".")]
    return numbers, not prerelease, parts
