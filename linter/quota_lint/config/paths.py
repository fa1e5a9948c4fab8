"""The config's path patterns, which are those of .gitignore."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map
from quota_lint.source.tree import is_within

if TYPE_CHECKING:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

_LITERAL = regex(r"[^*?\[\]\\ ]+")


class PathPattern(NamedTuple):
    text: str
    origin: Origin
    compiled: GitIgnoreSpecPattern

    @property
    def is_inclusion(self) -> bool:
        """Whether this pattern includes paths, and is no `!` pattern or comment."""
        return bool(self.compiled.include)

    @property
    def literal_names(self) -> list[str]:
        """Names that are part of every path that the pattern matches."""
        return [name for name in self.text.removeprefix("!").split("/") if _LITERAL.fullmatch(name)]


def read_patterns(entry: Map, key: str) -> list[PathPattern]:
    """The patterns under a key of the config. Raises InputError."""
    patterns = []
    for written, origin in entry.seq(key).entries():
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        text = re.sub(r"^(!?)\./", r"\1", written)
        try:
            patterns.append(PathPattern(text, origin, GitIgnoreSpecPattern(text)))
        except (ValueError, re.error) as error:
            raise InputError(f"not a valid path pattern: {error}", origin) from None
    return patterns


class PathIndex:
    """Tells which of many lists of patterns cover a path, without trying every pattern."""

    def __init__(self, folder: str, lists: Sequence[Sequence[PathPattern]]) -> None:
        """The patterns are relative to `folder`."""
        self.without_patterns = [number for number, patterns in enumerate(lists) if not patterns]
        self._folder = folder
        self._lists = lists
        self._verdicts: dict[str, dict[int, bool]] = {}
        # Each pattern is filed under its rarest literal name, or under "" if it has none.
        self._filed: dict[str, list[tuple[int, int]]] = {}
        uses = Counter(name for patterns in lists for pattern in patterns for name in pattern.literal_names)
        for number, patterns in enumerate(lists):
            for position, pattern in enumerate(patterns):
                name = min(pattern.literal_names, key=uses.__getitem__, default="")
                self._filed.setdefault(name, []).append((number, position))

    def covers(self, path: str) -> bool:
        return bool(self.covering([path]))

    def covering(self, paths: Iterable[str]) -> list[int]:
        """In order, the positions of the lists that match one of the paths and take none back with `!`."""
        found: dict[int, bool] = {}
        for path in paths:
            if path not in self._verdicts:
                self._verdicts[path] = dict(self._match(path)) if is_within(path, self._folder) else {}
            for number, included in self._verdicts[path].items():
                found[number] = included and found.get(number, True)
        return sorted(number for number, included in found.items() if included)

    def _match(self, path: str) -> Iterator[tuple[int, bool]]:
        from pathspec import GitIgnoreSpec

        relative = path.removeprefix(f"{self._folder}/")
        filed = (each for name in {"", *relative.split("/")} for each in self._filed.get(name, ()))
        for number, candidates in groupby(sorted(filed), key=itemgetter(0)):
            patterns = [self._lists[number][position].compiled for _, position in candidates]
            if (included := GitIgnoreSpec(patterns, backend="simple").check_file(relative).include) is not None:
                yield number, included
