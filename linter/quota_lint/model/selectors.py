"""Kubernetes label selectors, in their written and their structured form."""

import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from quota_lint.model.errors import InputError
from quota_lint.model.indexed import Names
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map

OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist")
NAME_LABEL = "kubernetes.io/metadata.name"  # the server puts it on every namespace

_KEY = r"[A-Za-z0-9][\w./-]*+"
_TERM = regex(
    rf"\s*+(?:!\s*+(?P<absent>{_KEY})"
    rf"|(?P<key>{_KEY})(?:\s*+(?P<sign>==|!=|=)\s*+(?P<value>[\w.-]*+)|\s++(?P<word>in|notin)\s*+\((?P<set>[\w.,\s-]*+)\))?)"
    r"\s*+(?:,(?!\s*$)|$)",
    re.ASCII,
)


class Requirement(NamedTuple):
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def accepts(self, value: object) -> bool:
        """Whether a label's value meets this requirement. `value` is None where the label is absent."""
        if self.operator in ("In", "NotIn"):
            return (value in self.values) == (self.operator == "In")
        return (value is not None) == (self.operator == "Exists")


class Selector(NamedTuple):
    requirements: tuple[Requirement, ...] = ()

    @classmethod
    def parse(cls, text: str, origin: Origin) -> "Selector":
        """The selector for text such as `tier in (web, api), !canary`."""
        requirements, position, text = [], 0, text.strip()
        while position < len(text):
            term = _TERM.match(text, position)
            if not term:
                raise InputError("not a valid label selector", origin)
            requirements.append(_requirement(term))
            position = term.end()
        return cls(tuple(requirements))

    @classmethod
    def of(cls, selector: Map) -> "Selector":
        """The selector for a map of `matchLabels` and `matchExpressions`."""
        labels = selector.map("matchLabels")
        requirements = [Requirement(key, "In", (labels.text(key),)) for key in labels]
        for term in selector.maps("matchExpressions"):
            if term.text("operator") not in OPERATORS:
                raise InputError(f"operator must be one of {', '.join(OPERATORS)}", term.origin("operator"))
            requirements.append(Requirement(term.text("key"), term["operator"], tuple(term.texts("values"))))
        return cls(tuple(requirements))

    def matches(self, labels: Mapping[str, object]) -> bool:
        return all(requirement.accepts(labels.get(requirement.key)) for requirement in self.requirements)


def fits_wildcard(text: str, pattern: str) -> bool:
    """Whether `text` matches a pattern in which only `*` and `?` are special."""
    return fnmatchcase(text, pattern.replace("[", "[[]")) if "*" in pattern or "?" in pattern else text == pattern


def exact_names(patterns: Collection[str]) -> Names:
    """The only texts that fit these patterns. None if there is no pattern, or one with a wildcard."""
    return patterns if patterns and not any("*" in each or "?" in each for each in patterns) else None


def _requirement(term: re.Match[str]) -> Requirement:
    if term["absent"]:
        return Requirement(term["absent"], "DoesNotExist")
    if term["sign"]:
        return Requirement(term["key"], "NotIn" if term["sign"] == "!=" else "In", (term["value"],))
    if term["word"]:
        values = tuple(value.strip() for value in term["set"].split(","))
        return Requirement(term["key"], "In" if term["word"] == "in" else "NotIn", values)
    return Requirement(term["key"], "Exists")
