"""The values that are kept outside git, and what to try in their place to learn whether they matter."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from quota_lint.model.errors import UnknownValueError
from quota_lint.model.gaps import Gap
from quota_lint.model.origin import Key, Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.render.helm.actions import Actions, ChartAction
from quota_lint.render.helm.chart import Chart
from quota_lint.render.helm.release import UNKNOWN

# A variable or a ciphertext. Text with spaces around a variable is more often a script, which the pod expands.
_UNKNOWN = regex(r"[^\s$]*\$\{[^{}]+\}\S*|ENC\[.*\]")
_PRINTS = regex(
    r"(?:(?:s?quote|toYaml|toJson|tpl|(?:include|template) \"\")\s+)?[$.][\w.]*(?: [$.])?"
    r"(?:\s*\|\s*(?:s?quote|toString|toYaml|toJson|b64enc|trim|n?indent \d+|default \"\"))*"
)
_ASSIGNS = regex(r"(\$\w+)\s*:?=")
_WRITES_NOTHING = regex(r"(?:if|else|with|range)\b|\$\w+\s*:?=")
_INCLUDES = regex(r'\b(?:include|template)\s+"([^"]+)"')
_COMPARES = regex(r"\b(?:eq|ne|has|contains|hasPrefix|hasSuffix)\b")
_COMPUTES = regex(r"\b(?:int|int64|float64|atoi|add1?f?|subf?|mulf?|divf?|mod|maxf?|minf?|until\w*|[gl][te])\b")
_NUMBER = regex(r"(?<![\w.$])\d{1,9}\b")
_BOOLEAN = regex(r"\b(?:true|false|ternary)\b")
_SWITCH = regex(r"enabled?|create", re.IGNORECASE)
_CREDENTIAL = regex(r"(?!create|use[A-Z]|enable|auto)\w*(?i:password|secret|token|key)")
_SMALL_AND_LARGE = (1, 64)
_HOPS = 3


class UnknownValue(NamedTuple):
    path: tuple[Key, ...]
    text: str
    origin: Origin

    @property
    def key(self) -> str:
        return next(step for step in reversed(self.path) if isinstance(step, str))

    @property
    def gap(self) -> Gap:
        return Gap.of(UnknownValueError(f"the value {self.key} is filled in outside this repository", self.origin))


def unknown_values(value: Any, path: tuple[Key, ...] = ()) -> Iterator[UnknownValue]:
    entries: list[tuple[Key, Any, Origin]] = []
    if isinstance(value, Map):
        entries = [(key, inner, value.origin(key)) for key, inner in value.items()]
    elif isinstance(value, Seq):
        entries = [(index, *entry) for index, entry in enumerate(value.entries())]
    for key, inner, origin in entries:
        if not isinstance(inner, str):
            yield from unknown_values(inner, (*path, key))
        elif UNKNOWN in inner or _UNKNOWN.fullmatch(inner):
            yield UnknownValue((*path, key), inner, origin)


def stand_ins(unknown: UnknownValue, chart: Chart, actions: Actions) -> list[object]:
    """Values that between them take each branch that depends on this one. None are needed if it is only printed.

    It is known by its last key alone, since a template may reach it through any variable.
    """
    key = unknown.key
    if _switches_a_dependency(key, chart):
        return [True, False]
    if _CREDENTIAL.fullmatch(key):  # it is some text, which the placeholder is too
        return []
    mention = re.compile(rf'[."]{re.escape(key)}(?![\w.-])')
    mentions = [each for each in actions.containing(key) if mention.search(each.code)]
    uses = [each for each in _reached(mentions, actions) if not _PRINTS.fullmatch(each.bare)]
    if not uses or _SWITCH.fullmatch(key):
        return [True, False] if uses else []
    numbers = _SMALL_AND_LARGE if any(_COMPUTES.search(each.bare) for each in uses) else ()
    compared = [value for each in uses for value in _compared_with(each)]
    return list({repr(value): value for value in (*numbers, *compared, "")}.values())


def _reached(mentions: list[ChartAction], actions: Actions) -> list[ChartAction]:
    """These actions, the helpers that they pass a value to, and those that get it from a variable or a helper."""
    passed = (
        name for each in mentions for name in _INCLUDES.findall(each.code) if not each.code.endswith((" .", " $"))
    )
    found, latest = dict.fromkeys(mentions), mentions
    for _ in range(_HOPS):
        latest = list({each: None for source in latest for each in _readers(source, actions) if each not in found})
        found |= dict.fromkeys(latest)
    return [*found, *(each for name in dict.fromkeys(passed) for each in actions.of_helper(name))]


def _readers(source: ChartAction, actions: Actions) -> Iterator[ChartAction]:
    if variable := _ASSIGNS.search(source.bare):
        reads = re.compile(rf"\{variable[1]}\b")
        own = actions.of_file(source.chart, source.file)
        yield from (each for each in own if each.helper == source.helper and reads.search(each.bare))
    if source.helper and not _WRITES_NOTHING.match(source.code):
        yield from (each for each in actions.containing(f'"{source.helper}"') if _INCLUDES.search(each.code))


def _switches_a_dependency(key: str, chart: Chart) -> bool:
    entries = (entry for member in chart.family() for entry in member.dependencies)
    return any(key in (*re.split(r"[.,\s]+", entry.text("condition")), *entry.texts("tags")) for entry in entries)


def _compared_with(action: ChartAction) -> Iterator[object]:
    if _BOOLEAN.search(action.bare):
        yield from (True, False)
    if _COMPARES.search(action.bare):
        yield from (text for text in action.strings if text not in _INCLUDES.findall(action.code))
        yield from map(int, _NUMBER.findall(action.bare))
