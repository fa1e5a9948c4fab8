"""What two versions of a repository share, and the lines on which they differ."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Place
from quota_lint.source.documents import Document
from quota_lint.source.manifests import Manifest
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import Dialect
from quota_lint.source.tree import Tree

_LONG = 200  # lines
_MOST_SPLITS = 8
_RENAMED_SHARE = 0.5


class EarlierReader(Reader):
    """A file that has not changed is not parsed a second time."""

    def __init__(self, tree: Tree, current: Reader) -> None:
        super().__init__(tree)
        self._current = current
        self._by_text = current._by_text

    def documents(self, path: str, dialect: Dialect) -> list[Document]:
        return self._current.documents(path, dialect) if self._is_same(path) else super().documents(path, dialect)

    def manifest(self, path: str, dialect: Dialect) -> Manifest:
        return self._current.manifest(path, dialect) if self._is_same(path) else super().manifest(path, dialect)

    def _is_same(self, path: str) -> bool:
        if self.text(path) != self._current.texts.get(path):
            return False
        self.texts[path] = self._current.texts[path]  # one copy is enough, and is quick to compare again
        return True


class Edits(NamedTuple):
    """The lines that a change touched, by their numbers in the current version."""

    written: frozenset[int] = frozenset()
    cut: frozenset[int] = frozenset()  # each stands just above lines that were removed


class Changes:
    def __init__(self, earlier: Reader, current: Reader) -> None:
        self.earlier = Lines(earlier)
        self.current = Lines(current)
        self._before, self._now = earlier, current
        self._edits: dict[str, Edits] = {}

    @cached_property
    def paths(self) -> list[str]:
        """Of the files that were read, those that are new or different."""
        return sorted(path for path, text in self._now.texts.items() if text != self._before.texts.get(path))

    def wrote(self, place: Place) -> bool:
        return place.line in self.edits(place.path).written

    def edits(self, path: str) -> Edits:
        if path not in self._edits:
            lines = self.current.of(path)
            self._edits[path] = _compare(self.earlier.of(path) or self._renamed_from(lines), lines)
        return self._edits[path]

    def _renamed_from(self, lines: list[str]) -> list[str]:
        """The lines of the file that this one was renamed from: as for git, one that is gone and had half of them."""
        own = set(lines)
        best, compared = (_RENAMED_SHARE, ""), set()
        for tried, line in enumerate(sorted(own, key=lambda line: len(self._gone_with.get(line, ())))):
            if (len(own) - tried) / len(own) < best[0]:
                break  # a file that has none of the rarer lines cannot do better
            for path in self._gone_with.get(line, ()):
                if path not in compared:
                    compared.add(path)
                    gone = self._gone[path]
                    best = max(best, (len(own & gone) / max(len(own), len(gone)), path))
        return self.earlier.of(best[1]) if best[1] else []

    @cached_property
    def _gone_with(self) -> dict[str, list[str]]:
        """For each line, the files that are gone and had it."""
        paths: dict[str, list[str]] = {}
        for path, lines in self._gone.items():
            for line in lines:
                paths.setdefault(line, []).append(path)
        return paths

    @cached_property
    def _gone(self) -> dict[str, set[str]]:
        unread = self._before.texts.keys() - self._now.texts.keys()
        return {path: set(lines) for path in unread if (lines := self.earlier.of(path)) and not self.current.of(path)}


class Lines:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._files: dict[str, list[str]] = {}

    def of(self, path: str) -> list[str]:
        """A file's lines. Empty for one that is missing or cannot be read."""
        if path not in self._files:
            self._files[path] = []
            with suppress(InputError):
                self._files[path] = self._reader.text(path).removesuffix("\n").split("\n")
        return self._files[path]

    def at(self, place: Place) -> str:
        return "".join(self.of(place.path)[place.line - 1 : place.line]).strip()

    def whole(self, path: str, number: int) -> Place:
        line = self.of(path)[number - 1].rstrip()
        indent = len(line) - len(line.lstrip())
        return Place(path, number, indent + 1, max(len(line), 1) + 1)


def _shared_start(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (was, now) in pairs if was != now), min(len(old), len(new)))


def _compare(old: list[str], new: list[str]) -> Edits:
    spans = list(_spans(old, new, 0, _MOST_SPLITS))
    return Edits(
        frozenset(index + 1 for _, first, last in spans for index in range(first, last)),
        frozenset(max(first, 1) for step, first, _ in spans if step == "delete" and new),
    )


def _spans(old: list[str], new: list[str], offset: int, splits: int) -> Iterator[tuple[str, int, int]]:
    """Each edit, with the lines of `new` that it gives.

    SequenceMatcher is quadratic at worst, so it is spared the common start and end, and a long text is split first.
    """
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    old, new, offset = old[start : len(old) - end], new[start : len(new) - end], offset + start
    if splits and len(new) > _LONG and (marks := _landmarks(old, new)):
        for (was_first, first), (was_last, last) in pairwise([(-1, -1), *marks, (len(old), len(new))]):
            yield from _spans(old[was_first + 1 : was_last], new[first + 1 : last], offset + first + 1, splits - 1)
    elif old or new:
        steps = SequenceMatcher(None, old, new).get_opcodes()
        yield from ((step, offset + first, offset + last) for step, _, _, first, last in steps if step != "equal")


def _landmarks(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Where the rarest lines stand in each version, as far as they keep their order. This is a patience diff."""
    positions: dict[str, list[int]] = {}
    for index in reversed(range(len(old))):
        positions.setdefault(old[index], []).append(index)
    counts = {line: count for line, count in Counter(new).items() if count == len(positions.get(line, ()))}
    most = _rare_count(counts.values(), len(new) // _LONG)
    rare = {line for line, count in counts.items() if count <= most}
    ends: list[tuple[int, int]] = []  # for each length, the last pair of the ordered run that ends soonest
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((positions[line].pop(), index) for index, line in enumerate(new) if line in rare):
        length = bisect(ends, pair)
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run = ends[-1:]
    while run and (earlier := previous[run[-1]]):
        run.append(earlier)
    return run[::-1]


def _rare_count(counts: Iterable[int], wanted: int) -> int:
    """How often a line may occur and be a landmark. Too few of them would leave a long text as long as it was."""
    most = 0
    for count in sorted(counts):
        most, wanted = count, wanted - count
        if wanted <= 0:
            break
    return most
