"""Gathers a chart's files and dependencies, as `helm dependency build` would, from the tree and the store."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase, translate

from quota_lint.config.settings import ChartSettings
from quota_lint.model import limits
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.gaps import Gap
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, is_placeholder
from quota_lint.render.helm.archive import ArchiveTree, check_chart_size
from quota_lint.render.helm.chart import Chart, ChartFile, Missing
from quota_lint.render.helm.release import LocalChart
from quota_lint.render.remotes import RemoteChart
from quota_lint.render.store import FETCH_FIX, Store, StoredReader
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import as_text
from quota_lint.source.tree import join

# Helm follows a schema's `$ref` to any address or file, and no schema changes what is rendered.
_LEFT_OUT = ("values.schema.json", ".helmignore")


def not_fetched(remote: RemoteChart, origin: Origin) -> Gap:
    if _has_address(remote):
        message = f"chart {remote} has not been fetched"
        return Gap(Cause.REMOTE_CHART, message, origin, FETCH_FIX, hides_defaults=False, source=remote.name)
    message = f"the address of the repository of chart {remote.name} is kept outside git"
    fix = "give the chart's folder as `path` under `charts` in .quota-lint.yaml"
    return Gap(Cause.CHART_WITHOUT_ADDRESS, message, origin, fix, hides_defaults=False, source=remote.name)


def _has_address(remote: RemoteChart) -> bool:
    """Whether a chart's repository is an address, and not an alias that only its owner's helm knows."""
    repository = remote.repository
    return bool(repository) and not (repository.startswith(("@", "alias:")) or is_placeholder(repository))


def readable_templates(source: LocalChart) -> Iterator[bytes]:
    """What can still be seen of a chart that cannot be loaded."""
    with suppress(InputError):
        yield from map(source.reader.tree.read, source.reader.tree.walk(join(source.folder, "templates")))


class ChartLoader:
    """Loads charts. Its methods raise InputError for one that cannot be read."""

    def __init__(self, reader: Reader, settings: tuple[ChartSettings, ...], store: Store) -> None:
        self._stand_ins = {
            entry.chart: LocalChart(reader, entry.path)
            for entry in settings
            if entry.path and not (entry.release or entry.cluster)
        }
        self._store = store
        self._charts: dict[LocalChart | RemoteChart, Chart] = {}
        self._loading: list[LocalChart] = []
        self._unpacked = 0  # bytes, for the outermost of those: archives within archives are all held at once

    def remote(self, remote: RemoteChart, origin: Origin) -> Chart | None:
        """A chart from the store. None if it has not been fetched."""
        return self._stored(remote, origin) if _has_address(remote) and self._store.find(remote, origin) else None

    def want_dependencies(self, chart: Chart) -> None:
        """Tells the store of them. Loading does not, since a chart may be loaded ahead and never deployed."""
        for member in chart.family():
            for remote, origin in member.remotes.items():
                self._store.find(remote, origin)

    def _stored(self, remote: RemoteChart, origin: Origin) -> Chart | None:
        if remote not in self._charts:
            if not self._store.holds(remote):
                return None
            try:
                with open(self._store.path(remote), "rb") as archive:
                    tree = ArchiveTree(archive, origin)
            except LimitError:
                raise
            except InputError:
                raise InputError(f"the stored copy of chart {remote} is damaged; {FETCH_FIX}", origin) from None
            except OSError as error:
                raise InputError(f"cannot read the stored chart: {error.strerror}", origin) from None
            self._charts[remote] = self.local(LocalChart(StoredReader(tree, origin), "."), origin)
        return self._charts[remote]

    def local(self, source: LocalChart, origin: Origin) -> Chart:
        if source not in self._charts:
            if source in self._loading:
                raise InputError(f"the chart in {source.folder} depends on itself", origin)
            if len(self._loading) >= limits.INCLUDE_DEPTH:
                raise LimitError(f"charts are nested deeper than the limit of {limits.INCLUDE_DEPTH}", origin)
            self._unpacked = self._unpacked if self._loading else 0
            self._loading.append(source)
            try:
                self._charts[source] = self._load(source, origin)
            finally:
                self._loading.pop()
        return self._charts[source]

    def _load(self, source: LocalChart, origin: Origin) -> Chart:
        listing = _Listing(source, origin)
        chart = Chart(source.reader, listing.files(), origin)
        for subchart in listing.vendored():
            if subchart.reader is not source.reader and isinstance(archive := subchart.reader.tree, ArchiveTree):
                self._unpacked += archive.size
                check_chart_size(0, self._unpacked, origin)
            chart.add(self.local(subchart, origin))
            check_chart_size(chart.file_count, chart.size, origin)
        vendored = {subchart.name for subchart in chart.subcharts}
        for entry in chart.dependencies:
            if entry.text("name") not in vendored:
                found = self._dependency(entry, chart, source)
                if isinstance(found, Gap):
                    chart.missing.append(Missing(entry, found))
                else:
                    chart.add(found)
                    check_chart_size(chart.file_count, chart.size, origin)
        return chart

    def _dependency(self, entry: Map, chart: Chart, source: LocalChart) -> Chart | Gap:
        name, repository, origin = entry.text("name"), entry.text("repository"), entry.origin("name")
        try:
            if name in self._stand_ins:
                return self.local(self._stand_ins[name], origin)
            if repository.startswith("file://"):
                origin = entry.origin("repository")
                folder = source.reader.tree.resolve(source.folder, repository.removeprefix("file://"), origin)
                return self.local(LocalChart(source.reader, folder), origin)
            if not repository:
                raise InputError("it names no repository and is not in charts/", origin)
            remote = RemoteChart(repository, name, _locked_version(entry, chart))
            if _has_address(remote):
                chart.remotes.setdefault(remote, origin)
            return self._stored(remote, origin) or not_fetched(remote, origin)
        except InputError as error:
            return Gap.of(error, f"dependency {name}")


def _locked_version(entry: Map, chart: Chart) -> str:
    locks = (chart.settings("Chart.lock") or chart.settings("requirements.lock")).maps("dependencies")
    pins = [lock for lock in locks if all(lock.get(key) == entry.get(key) for key in ("name", "repository"))]
    return as_text((pins[0] if len(pins) == 1 else entry).get("version") or "")


class _Listing:
    """One chart's folder, with links followed inside the tree and .helmignore applied."""

    def __init__(self, source: LocalChart, origin: Origin) -> None:
        self._reader, self._folder, has_defaults = source
        self._left_out = _LEFT_OUT if has_defaults else (*_LEFT_OUT, "values.yaml")
        self._tree = self._reader.tree
        self._origin = origin
        self._seen = 0
        ignore = self._resolve(self._folder, ".helmignore")
        self._ignored = _Ignored(self._reader.text(ignore) if self._tree.is_file(ignore) else "")

    def files(self) -> dict[str, ChartFile]:
        if not self._tree.is_file(self._resolve(self._folder, "Chart.yaml")):
            raise InputError(f"{self._folder} is not a chart: it has no Chart.yaml", self._origin)
        files, size = {}, 0
        for name, path in self._walk(".", (self._folder,)):
            files[name] = ChartFile(path, self._read(path))
            size += len(files[name].data)
            check_chart_size(len(files), size, self._origin)
        if "Chart.yaml" not in files:
            raise InputError(".helmignore hides Chart.yaml", self._origin)
        return files

    def vendored(self) -> Iterator[LocalChart]:
        for name, path in self._entries("charts", self._resolve(self._folder, "charts")):
            if name.startswith(("charts/.", "charts/_")):
                continue
            if self._tree.is_folder(path):
                yield LocalChart(self._reader, path)
            elif name.endswith(".tgz"):
                tree = ArchiveTree(io.BytesIO(self._read(path)), self._origin)
                yield LocalChart(StoredReader(tree, self._origin), ".")

    def _walk(self, prefix: str, folders: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        for name, path in self._entries(prefix, folders[-1]):
            if path in folders or len(folders) > limits.NESTING:
                raise LimitError(f"{name} is a cycle of links, or past the limit of {limits.NESTING}", self._origin)
            if name == "charts" or name in self._left_out:
                continue
            if self._tree.is_file(path):
                yield name, path
            else:
                yield from self._walk(name, (*folders, path))

    def _entries(self, prefix: str, folder: str) -> Iterator[tuple[str, str]]:
        """Each entry's name in the chart, and its path in the tree."""
        for entry in self._tree.entries(folder):
            self._seen += 1
            check_chart_size(self._seen, 0, self._origin)
            name, is_file = join(prefix, entry), self._tree.is_file(join(folder, entry))
            if not self._ignored.matches(name, is_file):
                yield name, self._resolve(folder, entry)

    def _resolve(self, folder: str, name: str) -> str:
        return self._tree.resolve(folder, name, self._origin)

    def _read(self, path: str) -> bytes:
        try:
            return self._tree.read(path)
        except InputError as error:
            raise type(error)(f"{path}: {error.message}", self._origin) from None


class _Ignored:
    """The rules of a .helmignore. One with a slash is matched against a whole name, and any other against its end."""

    def __init__(self, text: str) -> None:
        rules = [rule for line in text.split("\n") if (rule := line.strip()) and not rule.startswith(("#", "!"))]
        self._paths = [(rule.strip("/").split("/"), rule.endswith("/")) for rule in rules if "/" in rule.rstrip("/")]
        names = [rule for rule in rules if "/" not in rule.rstrip("/")]
        self._files = _any_of(rule for rule in names if not rule.endswith("/"))
        self._folders = _any_of(rule.rstrip("/") for rule in names)

    def matches(self, name: str, is_file: bool) -> bool:
        parts = name.split("/")
        return bool((self._files if is_file else self._folders).match(parts[-1])) or any(
            len(parts) == len(patterns) and not (is_file and only_folders) and all(map(fnmatchcase, parts, patterns))
            for patterns, only_folders in self._paths
        )


def _any_of(globs: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, globs)) or "(?!)")
