"""What an unquoted YAML scalar means. That depends on the tool that carries the file to the cluster."""

import math
import re
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any

from quota_lint.model.regex import regex


class Dialect(StrEnum):
    KUBECTL = "kubectl"  # YAML 1.1, as in Helm, Argo CD directories and kustomization files: `yes` is true
    KUSTOMIZE = "kustomize"  # `yes` is text, dates are normalised, and a repeated key is an error


def _spellings(meaning: Any, *words: str) -> dict[str, Any]:
    return {spelling: meaning for word in words for spelling in (word, word.title(), word.upper())}


_CORE = _spellings(None, "", "~", "null") | _spellings(True, "true") | _spellings(False, "false")
WORDS = {
    Dialect.KUSTOMIZE: _CORE,
    Dialect.KUBECTL: _CORE | _spellings(True, "y", "yes", "on") | _spellings(False, "n", "no", "off"),
}
NUMBER_STARTS = frozenset("0123456789+-.")

_INTEGER = regex(r"[-+]?(?:0[xX][\da-fA-F]{1,16}|0[bB][01]{1,64}|0[oO]?(?P<octal>[0-7]{1,22})|[1-9]\d{0,18}|0)")
_FLOAT = regex(r"[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?", re.ASCII)
_NOT_FINITE = regex(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_TIMESTAMP = regex(r"(\d{4})-(\d\d?)-(\d\d?)(?:[Tt ](\d\d?):(\d\d?):(\d\d?)(?:\.(\d+))?(Z|[-+]\d\d:\d\d)?)?", re.ASCII)


@lru_cache(maxsize=4096)
def resolve(text: str, dialect: Dialect) -> Any:
    """The value of an unquoted scalar. Raises ValueError for a number that JSON cannot carry."""
    if text[:1] not in NUMBER_STARTS:
        return WORDS[dialect].get(text, text)
    digits = text.replace("_", "")
    if found := digits.isascii() and _INTEGER.fullmatch(digits):
        return int(digits, 8 if found["octal"] else 0)
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return int(number) if number.is_integer() and abs(number) < 1e21 else number
    if _NOT_FINITE.fullmatch(text):
        raise ValueError("infinity and NaN cannot be sent to Kubernetes; quote the value")
    if dialect is Dialect.KUSTOMIZE and (found := _TIMESTAMP.fullmatch(text)):
        return _timestamp(found)
    return text


def _timestamp(found: re.Match[str]) -> str:
    text, zone = found[0], found[8]
    if found[4] and (" " in text) == bool(zone):  # Go reads a zone after `T`, and none after a space
        return text
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    try:
        moment = datetime(year, month, day, hour, minute, second)
    except ValueError:
        return text
    fraction = f".{found[7] or ''}".rstrip("0").rstrip(".")
    return f"{moment.isoformat()}{fraction}{zone if zone and zone[1:] != '00:00' else 'Z'}"


def as_text(value: Any) -> str:
    """A scalar as Go's YAML and JSON libraries print it."""
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return str(value)
