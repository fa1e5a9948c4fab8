"""Decides how each release is rendered: by Helm, from its values alone, or not at all."""

from __future__ import annotations

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from quota_lint.config.settings import ChartSettings, Config
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, UnknownValueError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import BUILT_IN_KINDS, CRD, QUOTA_KINDS, GroupKind, Object
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, is_placeholder
from quota_lint.render.helm.chart import Chart, ChartValues
from quota_lint.render.helm.known_charts import KNOWN_CHARTS
from quota_lint.render.helm.loader import ChartLoader, not_fetched, readable_templates
from quota_lint.render.helm.release import LocalChart, Release
from quota_lint.render.helm.unrendered import unrendered
from quota_lint.render.helm.values import merge
from quota_lint.render.remotes import RemoteChart
from quota_lint.render.rendered import Rendered
from quota_lint.render.store import Store
from quota_lint.source.reader import Reader

if TYPE_CHECKING:
    from concurrent.futures import Future

    from quota_lint.render.helm.differences import IsSized
    from quota_lint.render.helm.jobs import Jobs
    from quota_lint.render.helm.process import JobResult
    from quota_lint.render.helm.rendering import Rendering
    from quota_lint.render.helm.tracing import ChartOutlines

HelmJobs = dict[str, "Future[JobResult]"]  # by all that goes into one, so that two revisions can share them

_PRINTABLE = regex(r"[ -~]{0,253}")
_KUBERNETES_VERSION = regex(r"v?\d+\.\d+[\w.+-]*", re.ASCII)


def _is_built_in_sized(kind: GroupKind) -> bool:
    return kind in BUILT_IN_KINDS or kind in QUOTA_KINDS


class _Started(NamedTuple):
    chart: Chart
    release: Release  # with its values in one layer
    rendering: Rendering | Gap

    def asks_about(self, crds: Sequence[Object]) -> bool:
        return not isinstance(self.rendering, Gap) and bool(self.rendering.trials.asks_about(crds))


class Helm:
    """Renders releases. With `cache_outside`, the repository's folder, renders are kept in the user's cache."""

    def __init__(
        self,
        reader: Reader,
        config: Config,
        store: Store,
        jobs: HelmJobs | None = None,
        is_sized: IsSized = _is_built_in_sized,
        cache_outside: str | None = None,
    ) -> None:
        self.asked: set[tuple[str, str, str, str]] = set()  # each release's chart, local folder, name and cluster
        self._outcomes = {} if jobs is None else jobs
        self._reader = reader
        self._config = config
        self._is_sized = is_sized
        self._cache_outside = cache_outside
        self._loader = ChartLoader(reader, config.charts, store)
        self._templates: dict[Chart, ChartOutlines] = {}

    @cached_property
    def _jobs(self) -> Jobs | None:
        """None if there is no `helm`. Most runs never need it, so what runs it is imported late."""
        import shutil

        from quota_lint.render.helm.cache import DiskCache
        from quota_lint.render.helm.jobs import Jobs

        if not (helm := shutil.which("helm")):
            return None
        cache = DiskCache.of_user(self._cache_outside) if self._cache_outside else None
        return Jobs(os.path.abspath(helm), self._outcomes, cache)

    def render(self, releases: Sequence[Release]) -> list[Rendered]:
        """The objects of each release. It never raises: what fails is a Gap within the release's namespace."""
        started = [self.start(release) for release in releases]
        results = [self._finish(each) for each in started]
        # A chart also sees the CRDs that it brings itself, and those of the other releases in its cluster.
        brought: dict[str, list[Object]] = defaultdict(list)
        for release, result in zip(releases, results, strict=True):
            brought[release.cluster] += [one for one in result.objects if one.group_kind == CRD]
        again = {
            index: self.start(release._replace(crds=(*release.crds, *brought[release.cluster])))
            for index, (release, each) in enumerate(zip(releases, started, strict=True))
            if not isinstance(each, Rendered) and each.asks_about(brought[release.cluster])
        }
        results = [self._finish(again[index]) if index in again else each for index, each in enumerate(results)]
        return [
            Rendered(objects, [gap.within(release.namespace, *gap.namespaces or ()) for gap in gaps])
            for release, (objects, gaps) in zip(releases, results, strict=True)
        ]

    def start(self, release: Release) -> _Started | Rendered:
        """Sets Helm to work in the background, so that a later `render` of this release need not wait."""
        source, origin = release.chart, release.origin
        try:
            if isinstance(source, LocalChart):
                chart = self._loader.local(source, origin)
                return self._start(chart, _with_values(release, self._settings(release, chart.name)))
            settings = self._settings(release, posixpath.basename(source.name))
            copies = [LocalChart(self._reader, entry.path) for entry in settings if entry.path]
            found = self._loader.local(copies[-1], origin) if copies else self._loader.remote(source, origin)
            if found:
                return self._start(found, _with_values(release, settings))
            return self._without_chart(source, release, settings)
        except InputError as error:
            templates = readable_templates(source) if isinstance(source, LocalChart) else ()
            gap = unrendered(Gap.of(error, f"release {release.name}"), templates, release.namespace, release.values)
            return Rendered([], [gap._replace(unread_path=self._own_folder(release))])

    def at_hand(self, remote: RemoteChart, origin: Origin) -> LocalChart | None:
        """Where the files of a remote chart are: in the config's copy, or else in the store. Raises InputError."""
        name = posixpath.basename(remote.name)
        if copies := [entry.path for entry in self._config.charts if entry.path and entry.chart == name]:
            return LocalChart(self._reader, copies[-1])
        chart = self._loader.remote(remote, origin)
        return LocalChart(chart.reader, ".") if chart else None

    def close(self) -> None:
        """Drops what was started and never asked for."""
        if jobs := vars(self).get("_jobs"):
            jobs.close()

    def _start(self, chart: Chart, release: Release) -> _Started:
        if not self._jobs:
            gap = Gap(Cause.HELM_NOT_INSTALLED, f"{chart} needs helm", release.origin, "put `helm` on PATH", lost=True)
            return _Started(chart, release, gap)
        from quota_lint.render.helm.rendering import Rendering
        from quota_lint.render.helm.tracing import ChartOutlines
        from quota_lint.render.helm.trials import Trials

        templates = self._templates.get(chart) or self._templates.setdefault(chart, ChartOutlines(chart))
        trials = Trials(templates, release, self._config.kubernetes_version, self._jobs, self._is_sized)
        return _Started(chart, release, _refused(release) or Rendering(trials))

    def _own_folder(self, release: Release) -> str:
        """The folder of a release's chart, if that is in this repository."""
        chart = release.chart
        return chart.folder if isinstance(chart, LocalChart) and chart.reader is self._reader else ""

    def _settings(self, release: Release, name: str) -> list[ChartSettings]:
        folder = self._own_folder(release)
        self.asked.add((name, folder, release.name, release.cluster))
        return [
            entry
            for entry in self._config.charts
            if (entry.chart == name or entry.folder == folder)
            and entry.release in ("", release.name)
            and entry.cluster in ("", release.cluster)
        ]

    def _without_chart(self, remote: RemoteChart, release: Release, settings: list[ChartSettings]) -> Rendered:
        release = _with_values(release, settings)
        hides_defaults = "limitrange" in str(release.values).lower()
        gap = not_fetched(remote, release.origin)._replace(hides_defaults=hides_defaults)
        return self._from_values(posixpath.basename(remote.name), release, release.values[0], gap)

    def _from_values(self, name: str, release: Release, values: Map, gap: Gap) -> Rendered:
        """What a chart that Helm cannot render is known to make of its values; else the gap that it leaves."""
        if name not in KNOWN_CHARTS:
            return Rendered([], [gap])
        return Rendered([KNOWN_CHARTS[name](release, values, self._config.kubernetes_version)], [])

    def _finish(self, started: _Started | Rendered) -> Rendered:
        if isinstance(started, Rendered):
            return started
        chart, release, rendering = started
        self._loader.want_dependencies(chart)
        try:
            result = rendering if isinstance(rendering, Gap) else rendering.result()
            if isinstance(result, Gap) and chart.name in KNOWN_CHARTS:
                return self._from_values(chart.name, release, ChartValues.of(chart, *release.values).values, result)
            absent = self._absent_dependencies(chart, release)
        except InputError as error:
            return Rendered([], [self._unrendered(Gap.of(error, str(chart)), chart, release)])
        if isinstance(result, Rendered):
            return Rendered(result.objects + absent.objects, result.gaps + absent.gaps)
        if absent.gaps and result.broken:  # an absent library takes its helpers with it
            result = result._replace(cause=Cause.CHART_NOT_RENDERED, fix=absent.gaps[0].fix, broken=False)
        return Rendered(absent.objects, [self._unrendered(result, chart, release), *absent.gaps])

    def _unrendered(self, gap: Gap, chart: Chart, release: Release) -> Gap:
        values = list(release.values)
        with suppress(InputError):
            values = [ChartValues.of(chart, *release.values).values]
        gap = gap._replace(source=chart.name, unread_path=self._own_folder(release))
        return unrendered(gap, chart.template_texts(), release.namespace, values)

    def _absent_dependencies(self, chart: Chart, release: Release) -> Rendered:
        absent = Rendered([], [])
        if any(member.missing for member in chart.family()):
            for (entry, gap), values in ChartValues.of(chart, *release.values).missing():
                objects, gaps = self._from_values(entry.text("name"), release, values, gap)
                absent.objects.extend(objects)
                absent.gaps.extend(gaps)
        return absent


def _with_values(release: Release, settings: list[ChartSettings]) -> Release:
    """The release with all of its values, and then the config's, in one layer."""
    layers = (*release.values, *(layer for entry in settings for layer in entry.values))
    return release._replace(values=(merge(Map.of(release.origin), *layers),))


def _refused(release: Release) -> Gap | None:
    """Why a release cannot be put on Helm's command line, if it cannot."""
    version, origin = release.kubernetes_version, release.origin
    for what, text in (("name", release.name), ("Kubernetes version", version)):
        if is_placeholder(text):
            return Gap.of(UnknownValueError(f"the release's {what} is filled in outside this repository", origin))
    if not (_PRINTABLE.fullmatch(release.name) and _PRINTABLE.fullmatch(release.namespace)):
        return Gap.of(InputError("the release's name or namespace is not valid", origin))
    if version and not _KUBERNETES_VERSION.fullmatch(version):
        return Gap.of(InputError("the release's Kubernetes version is not written like 1.34 or v1.34.2", origin))
    if not all(_PRINTABLE.fullmatch(api) and '"' not in api for api in release.api_versions):
        return Gap.of(InputError("one of the release's API versions is not valid", origin))
    return None
