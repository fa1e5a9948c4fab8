"""A chart with its dependencies, wherever each of them is kept."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from quota_lint.model.gaps import Gap
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.render.helm.values import merge, value_at
from quota_lint.render.remotes import RemoteChart
from quota_lint.render.store import StoredReader
from quota_lint.source.reader import Reader


class ChartFile(NamedTuple):
    path: str  # in the chart's tree, with links followed
    data: bytes


class Missing(NamedTuple):
    """A dependency that could not be had."""

    entry: Map
    gap: Gap


class Chart:
    def __init__(self, reader: Reader, files: dict[str, ChartFile], origin: Origin) -> None:
        self.reader = reader
        self.files = files  # by their names in the chart, less those of its subcharts
        self.metadata = reader.settings(files["Chart.yaml"].path)
        self.name = self.metadata.text("name")
        self.origin = origin
        self.subcharts: list[Chart] = []
        self.missing: list[Missing] = []
        self.remotes: dict[RemoteChart, Origin] = {}  # its remote dependencies, fetched or not
        self.file_count = len(files)  # this and the size include the subcharts
        self.size = sum(len(file.data) for file in files.values())

    def __str__(self) -> str:
        return f"chart {self.name}".rstrip()

    def add(self, subchart: Chart) -> None:
        if subchart not in self.subcharts:
            self.subcharts.append(subchart)
            self.file_count += subchart.file_count
            self.size += subchart.size

    @property
    def is_stored(self) -> bool:
        """Whether its text is out of the repository's sight, so that nothing can point into it."""
        return isinstance(self.reader, StoredReader)

    def settings(self, name: str) -> Map:
        """One of its YAML files, which need not exist. Raises InputError."""
        return self.reader.settings(self.files[name].path) if name in self.files else Map.of(self.origin)

    def text(self, name: str) -> str:
        return self.files[name].data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    @cached_property
    def dependencies(self) -> list[Map]:
        return self.settings("requirements.yaml").maps("dependencies") or self.metadata.maps("dependencies")

    @cached_property
    def digest(self) -> str:
        """A hash that is equal for charts which Helm could not tell apart. Ask only once it is loaded in full."""
        from hashlib import sha256

        files = sorted((name, sha256(file.data).hexdigest()) for name, file in self.files.items())
        missing = [each.entry.text("name") for each in self.missing]
        return sha256(ascii((files, [subchart.digest for subchart in self.subcharts], missing)).encode()).hexdigest()

    def family(self) -> Iterator[Chart]:
        yield self
        for subchart in self.subcharts:
            yield from subchart.family()

    def subchart(self, alias: str) -> Chart | None:
        name = next((entry.get("name") for entry in self.dependencies if entry.get("alias") == alias), alias)
        return next((chart for chart in self.subcharts if chart.name == name), None)

    def template(self, source: str) -> tuple[Chart, str] | None:
        aliases, name = split_source(source)
        chart: Chart | None = self
        for alias in aliases:
            chart = chart and chart.subchart(alias)
        return (chart, name) if chart and name in chart.files else None

    def templates(self) -> list[str]:
        return [name for name in self.files if name.startswith("templates/")]

    def template_texts(self) -> list[bytes]:
        """The text of every template, its subcharts' too."""
        return [chart.files[name].data for chart in self.family() for name in chart.templates()]


def alias_of(dependency: Map) -> str:
    return dependency.text("alias") or dependency.text("name")


class ChartValues(NamedTuple):
    """A chart, and the `.Values` that its templates see."""

    chart: Chart
    values: Map

    @classmethod
    def of(cls, chart: Chart, *layers: Map) -> ChartValues:
        """A chart with its own values. Raises InputError if they cannot be read."""
        return cls(chart, merge(chart.settings("values.yaml"), *layers))

    def values_for(self, alias: str) -> Map:
        own = self.values.get(alias)
        shared = Map.of(self.values.origin("global"), {"global": self.values.get("global") or {}})
        return merge(own, shared) if type(own) is Map else shared

    def subchart(self, alias: str) -> ChartValues | None:
        chart = self.chart.subchart(alias)
        return ChartValues.of(chart, self.values_for(alias)) if chart else None

    def enables(self, dependency: Map) -> bool:
        """Whether a dependency is on: by its first boolean condition; else any true tag; else no false one."""
        for condition in dependency.text("condition").split(","):
            if isinstance(found := value_at(self.values, *condition.strip().split(".")), bool):
                return found
        tags = [value_at(self.values, "tags", tag) for tag in dependency.texts("tags")]
        return True in tags or False not in tags

    def missing(self) -> Iterator[tuple[Missing, Map]]:
        """Each absent dependency that these values turn on, with the values that it would get."""
        for missing in self.chart.missing:
            if self.enables(missing.entry):
                yield missing, self.values_for(alias_of(missing.entry))
        for entry in self.chart.dependencies:
            if self.enables(entry) and (inner := self.subchart(alias_of(entry))):
                yield from inner.missing()

    def template(self, source: str) -> tuple[ChartValues, str] | None:
        aliases, name = split_source(source)
        scope: ChartValues | None = self
        for alias in aliases:
            scope = scope and scope.subchart(alias)
        return (scope, name) if scope and name in scope.chart.files else None


def split_source(source: str) -> tuple[list[str], str]:
    """The subcharts and the file of a template that Helm calls `app/charts/db/templates/pod.yaml`."""
    aliases, parts = [], source.split("/")[1:]
    while len(parts) > 2 and parts[0] == "charts":
        aliases.append(parts[1])
        del parts[:2]
    return aliases, "/".join(parts)
