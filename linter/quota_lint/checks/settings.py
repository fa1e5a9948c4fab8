"""Finds the parts of the config, and of the policies, that do nothing."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import count

from quota_lint.checks.declarative.rules import Rule
from quota_lint.checks.evidence import Evidence
from quota_lint.config.paths import PathIndex, PathPattern
from quota_lint.config.policies import Policy
from quota_lint.config.project import Project
from quota_lint.config.settings import CONFIG_NAMES, Ignore
from quota_lint.model.finding import Fault
from quota_lint.model.origin import Origin, Place
from quota_lint.model.prose import nearest
from quota_lint.model.unmatched import MOST_SUGGESTIONS, Unmatched, nearest_fix
from quota_lint.source.tree import is_within, join, lineage, parent

UNUSED_SETTING = "unused-setting"


class UnusedSettings:
    def __init__(self, project: Project, evidence: Evidence) -> None:
        self._project = project
        self._config = project.config
        self._evidence = evidence
        self._suggestions = count()
        # A name that is missing from a part of the repository may be in the rest.
        self._is_whole = any(is_within(project.config.folder, path) for path in project.paths)

    def faults(self, running: Mapping[str, Policy], rules: Mapping[str, Rule]) -> Iterator[Fault]:
        """A fault for each setting that does nothing. `running` are the policies that are on anywhere."""
        for problem, origin, fix, is_certain in self._unmatched(running, rules):
            if is_certain or self._is_whole:
                yield Fault(UNUSED_SETTING, problem, origin, fix, topic=problem)

    def in_ignore(self, ignore: Ignore) -> Unmatched | None:
        """The cluster, namespace or path in an entry of `ignore` that does not exist."""
        found = [
            Unmatched.name(noun, name, ignore.origin, self._evidence.names[noun] if self._may_suggest() else ())
            for noun, name in (("cluster", ignore.cluster), ("namespace", ignore.namespace))
            if name and name not in self._evidence.names[noun]
        ]
        found += self._in_patterns(ignore.paths)
        return next((each for each in found if each.is_certain or self._is_whole), None)

    def _unmatched(self, running: Mapping[str, Policy], rules: Mapping[str, Rule]) -> Iterator[Unmatched]:
        config = self._config
        yield from self._in_patterns([pattern for override in config.overrides for pattern in override.paths])
        yield from self._in_overrides()
        yield from self._in_charts()
        given = (config.parameters, *(override.parameters for override in config.overrides))
        for rule, origin in ((rule, each.origin(rule)) for each in given for rule in each):
            if rule not in running and rule not in config.rules:
                problem = f"{rule} is off, so its parameters do nothing"
                yield Unmatched(problem, origin, "turn it on under `rules`", is_certain=True)
        for rule, policy in running.items():
            if rule in rules and (rule in config.parameters or not policy.built_in):
                yield from rules[rule].unmatched(self._evidence)
        for path in self._project.reader.texts:
            folder, _, name = path.rpartition("/")
            if name in CONFIG_NAMES and folder not in ("", config.folder) and path != config.path:
                problem = "this config is not read, as a run takes only the one at or above all its paths"
                fix = f"move its settings up, or lint {folder} by itself"
                yield Unmatched(problem, Origin.at(Place(path)), fix, is_certain=True)

    def _in_overrides(self) -> Iterator[Unmatched]:
        for override in self._config.overrides:
            for noun, patterns in (("cluster", override.clusters), ("namespace", override.namespaces)):
                names = self._evidence.names[noun]
                for text, origin in patterns:
                    if text not in names and not any(fnmatchcase(name, text) for name in names):
                        yield Unmatched.name(noun, text, origin, names if self._may_suggest() else ())

    def _in_charts(self) -> Iterator[Unmatched]:
        releases: dict[str, list[tuple[str, str]]] = {}  # by the chart's name and by its folder
        for name, folder, release, cluster in sorted(self._evidence.analysis.fleet.releases):
            for key in filter(None, (name, folder)):
                releases.setdefault(key, []).append((release, cluster))
        for entry in self._config.charts:
            found = [*releases.get(entry.chart, ()), *releases.get(entry.folder or "", ())]
            if not found:
                unmatched = Unmatched.name(
                    "deployed chart", entry.chart, entry.origin, releases if self._may_suggest() else ()
                )
                # A folder may hold a chart that is broken, and a copy may stand in for a dependency.
                if unmatched.is_certain or not (entry.folder or entry.path):
                    yield unmatched
            elif not (clusters := {cluster for release, cluster in found if entry.release in ("", release)}):
                yield Unmatched.name(f"release of {entry.chart}", entry.release, entry.origin, dict(found))
            elif entry.cluster and entry.cluster not in clusters:
                yield Unmatched.name(f"cluster that has {entry.chart}", entry.cluster, entry.origin, clusters - {""})

    def _may_suggest(self) -> bool:
        return next(self._suggestions) < MOST_SUGGESTIONS

    def _in_patterns(self, patterns: list[PathPattern]) -> Iterator[Unmatched]:
        for pattern in patterns:
            if pattern.is_inclusion and pattern.text not in self._matched_patterns:
                fix = nearest_fix(pattern.text, self._similar_paths(pattern.text) if self._may_suggest() else ())
                yield Unmatched(f"`{pattern.text}` matches no file", pattern.origin, fix, is_certain=True)

    @cached_property
    def _matched_patterns(self) -> set[str]:
        config = self._config
        lists = [each.paths for each in config.overrides] + [each.paths for each in config.ignores]
        written = {pattern.text: pattern for each in lists for pattern in each if pattern.is_inclusion}
        matched: set[str] = set()
        for files in (lambda: self._project.reader.texts, lambda: self._files):  # the first nearly always does
            if patterns := [written[text] for text in written.keys() - matched]:
                index = PathIndex(config.folder, [[pattern] for pattern in patterns])
                matched.update(patterns[number].text for number in index.covering(files()))
        return matched

    @cached_property
    def _files(self) -> list[str]:
        return self._project.reader.tree.scan(self._config.folder)

    @cached_property
    def _folders(self) -> dict[str, None]:
        return {folder: None for file in self._files for folder in lineage(parent(file))}

    @cached_property
    def _folders_as_patterns(self) -> list[str]:
        top = self._config.folder
        return [folder.removeprefix(f"{top}/") + "/" for folder in self._folders if not is_within(top, folder)]

    def _similar_paths(self, pattern: str) -> list[str]:
        """The path that results from correcting each name in a pattern, or failing that all the folders."""
        tree, top = self._project.reader.tree, self._config.folder
        path = top
        for name in pattern.strip("/").split("/"):
            names = tree.entries(path) if path in self._folders else {}
            if not (close := name if name in names else nearest(name, list(names))):
                return self._folders_as_patterns
            path = join(path, close)
        return [path.removeprefix(f"{top}/") + "/" * (path in self._folders)]
