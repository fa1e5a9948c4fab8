"""Findings that someone has chosen to live with: by a comment, an annotation or the config, always with a reason."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from quota_lint.checks.sources import DeployedPaths
from quota_lint.config.paths import PathIndex
from quota_lint.config.settings import Config, Ignore
from quota_lint.model.errors import InputError
from quota_lint.model.finding import Fault
from quota_lint.model.origin import Origin, Place
from quota_lint.model.prose import suggestion
from quota_lint.model.regex import regex
from quota_lint.model.unmatched import Unmatched

ANNOTATION = "ignore.quota-lint/"
UNUSED = "unused-suppression"

_COMMENT = regex(r"#\s*quota-lint:\s*ignore\b(?:\[(?P<rules>[^\]]*)\])?(?P<reason>.*)")
_ANNOTATION = regex(rf"""^[^#]*?{re.escape(ANNOTATION)}(?P<rules>[\w-]+)["']?\s*:(?P<reason>.*)""")


class _Written(NamedTuple):
    rule: str
    place: Place
    has_reason: bool
    lines: range  # those that a comment covers


class Suppressions:
    def __init__(self, texts: Mapping[str, str], config: Config, sources: DeployedPaths) -> None:
        self._ignores = config.ignores
        self._sources = sources
        self._by_scope: dict[tuple[str, str, str], list[Ignore]] = {}  # by rule, cluster and namespace
        for ignore in config.ignores:
            self._by_scope.setdefault((ignore.rule, ignore.cluster, ignore.namespace), []).append(ignore)
        self._paths = {
            scope: PathIndex(config.folder, [ignore.paths for ignore in ignores])
            for scope, ignores in self._by_scope.items()
        }
        self._written = [each for path, text in texts.items() if "quota-lint" in text for each in _scan(path, text)]
        self._comments: dict[tuple[str, str, int], list[Place]] = {}  # by the rule, file and line that they cover
        for each in (each for each in self._written if each.has_reason):
            for line in each.lines:
                self._comments.setdefault((each.rule, each.place.path, line), []).append(each.place)
        self._used: set[tuple[str, str, int]] = set()

    def cover(self, fault: Fault, place: Place) -> bool:
        """Whether a fault is suppressed. Each suppression that covers it is noted as used."""
        found = [*self._comments.get((fault.rule, place.path, place.line), ())]
        found += [ignore.origin.place for ignore in self._matching(fault, place)]
        found += _annotations(fault)
        self._used.update((fault.rule, each.path, each.line) for each in found)
        return bool(found)

    def _matching(self, fault: Fault, place: Place) -> Iterator[Ignore]:
        for scope in product([fault.rule], {"", fault.cluster}, {"", fault.namespace}):
            if ignores := self._by_scope.get(scope):
                index = self._paths[scope]
                yield from (ignores[number] for number in index.without_patterns)
                if len(index.without_patterns) < len(ignores):
                    yield from (ignores[number] for number in index.covering(self._sources.of(fault, place)))

    def unused(self, rules: Collection[str], explain: Callable[[Ignore], Unmatched | None]) -> Iterator[Fault]:
        """A fault for each suppression that `cover` has not used. `explain` finds a wrong name in a config entry."""
        for ignore in self._ignores:
            if (ignore.rule, *ignore.origin.place[:2]) not in self._used:
                cause = explain(ignore)
                message = f"this suppression matches no {ignore.rule} finding{f': {cause.problem}' if cause else ''}"
                yield Fault(UNUSED, message, ignore.origin, cause.fix if cause else "remove it", topic=ignore.rule)
        for rule, place, has_reason, _ in self._written:
            if (rule, place.path, place.line) in self._used:
                continue
            if not rule:
                problem, fix = "names no rule", "write `ignore[rule] reason`"
            elif rule not in rules:
                problem, fix = f"names `{rule}`, which is no rule{suggestion(rule, rules)}".removesuffix("?"), ""
            elif not has_reason:
                problem, fix = "gives no reason, so it is not honoured", "say why the finding is acceptable"
            else:
                problem, fix = f"matches no {rule} finding", "remove it"
            yield Fault(UNUSED, f"this suppression {problem}", Origin.at(place), fix, topic=rule)


def _annotations(fault: Fault) -> list[Place]:
    key = ANNOTATION + fault.rule
    try:
        annotations = fault.owner.annotations if fault.owner else None
        return [annotations.origin(key).place] if annotations and annotations.text(key).strip() else []
    except InputError:
        return []


def _scan(path: str, text: str) -> Iterator[_Written]:
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if "quota-lint" in line and (found := _COMMENT.search(line) or _ANNOTATION.search(line)):
            is_comment = found.re.pattern == _COMMENT.pattern
            place = Place(path, index + 1, (found.start() if is_comment else line.index(ANNOTATION)) + 1, len(line) + 1)
            covered = _covered(lines, index) if is_comment else range(0)
            for rule in (found["rules"] or "").split(","):
                yield _Written(rule.strip(), place, bool(found["reason"].strip(" \t\"'")), covered)


def _covered(lines: list[str], index: int) -> range:
    """The entry that a comment is on or above, with all that is nested in it. Above a document, all of that."""
    content = (at for at in range(index, len(lines)) if _is_content(lines[at]))
    first = next(content, index)
    above = next((lines[at] for at in range(index - 1, -1, -1) if _is_content(lines[at])), "---")
    whole = lines[first].startswith("---") or (first > index and above.startswith("---"))
    depth = -1 if whole else _depth(lines[first])
    end = next((at for at in content if lines[at].startswith("---") or _depth(lines[at]) <= depth), len(lines))
    return range(first + 1, end + 1)


def _is_content(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def _depth(line: str) -> int:
    """How deep a line is nested. A list item is deeper than a key at its indent, and shallower than its own keys."""
    content = line.lstrip(" ")
    return 2 * (len(line) - len(content)) + (content[:2].rstrip() == "-")
