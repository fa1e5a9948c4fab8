"""Which entries of the config's `overrides` cover a fault."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache

from quota_lint.checks.sources import DeployedPaths
from quota_lint.config.paths import PathIndex
from quota_lint.config.settings import Config, Override
from quota_lint.model.finding import Fault
from quota_lint.model.pods import Name


class Overrides:
    def __init__(self, config: Config, sources: DeployedPaths) -> None:
        self._overrides = overrides = config.overrides
        self._sources = sources
        self._paths = PathIndex(config.folder, [each.paths for each in overrides])
        clusters, namespaces = (
            _NameIndex(each.clusters for each in overrides),
            _NameIndex(each.namespaces for each in overrides),
        )
        self._at = cache(lambda cluster, namespace: sorted(clusters.covering(cluster) & namespaces.covering(namespace)))

    def covering(self, fault: Fault) -> list[Override]:
        """The entries that cover a fault, in the order of the config, where later ones win."""
        numbers = self._at(fault.cluster, fault.namespace)
        if any(self._overrides[number].paths for number in numbers):
            by_path = set(self._paths.covering(self._sources.of(fault, fault.origin.place)))
            numbers = [number for number in numbers if number in by_path or not self._overrides[number].paths]
        return [self._overrides[number] for number in numbers]


class _NameIndex:
    """Finds which lists of names and globs cover a name. An empty list covers all, and no glob covers ""."""

    def __init__(self, lists: Iterable[Sequence[Name]]) -> None:
        self._always: set[int] = set()
        self._written: dict[str, set[int]] = {}
        for number, names in enumerate(lists):
            for numbers in [self._written.setdefault(name.text, set()) for name in names] or [self._always]:
                numbers.add(number)
        self._globs = [text for text in self._written if not set(text).isdisjoint("*?[")]

    def covering(self, name: str) -> set[int]:
        texts = [name, *(glob for glob in self._globs if name and fnmatchcase(name, glob))]
        return self._always.union(*(self._written.get(text, ()) for text in texts))
