"""`helmCharts` and HelmChartInflationGenerator."""

from contextlib import suppress

from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.values import Map
from quota_lint.render.helm.engine import Helm
from quota_lint.render.helm.release import DEFAULT_NAME, LIFECYCLE_HOOKS, LocalChart, Release
from quota_lint.render.kustomize.accumulator import Accumulator
from quota_lint.render.kustomize.folder import Folder
from quota_lint.render.kustomize.generators import add_generated
from quota_lint.render.kustomize.kustomization import chart_folder, read_kustomization
from quota_lint.render.kustomize.resource import Resource
from quota_lint.render.remotes import RemoteChart
from quota_lint.source.tree import join


def release_of(folder: Folder, chart: Map, settings: Map) -> Release:
    """The release for an entry of `helmCharts`. `settings` holds `chartHome`."""
    origin = chart.origin("name")
    if not chart.text("name"):
        raise InputError("this chart has no name", origin)
    name = chart.text("releaseName") or chart.text("nameTemplate") or DEFAULT_NAME
    if "{{" in name:
        raise OutOfReachError(_unhandled("a nameTemplate with template actions", chart, "nameTemplate"))
    path = folder.resolve(chart_folder(chart, settings), origin)
    source: LocalChart | RemoteChart
    if folder.reader.tree.is_folder(path):
        source = LocalChart(folder.reader, path)
    elif chart.text("repo"):
        source = RemoteChart(chart["repo"].rstrip("/"), chart["name"], chart.text("version"))
    else:
        raise InputError(f"there is no chart in {path}, and no repo to pull it from", origin)
    return Release(
        source,
        name,
        chart.text("namespace"),
        _values(folder, chart, source),
        origin,
        installed=False,
        kubernetes_version=chart.text("kubeVersion"),
        api_versions=tuple(chart.texts("apiVersions")),
        sees_cluster_apis=False,
        hooks=frozenset() if chart.flag("skipHooks") else LIFECYCLE_HOOKS,
        includes_crds=chart.flag("includeCRDs"),
    )


def _values(folder: Folder, chart: Map, source: LocalChart | RemoteChart) -> tuple[Map, ...]:
    how, inline = chart.text("valuesMerge") or "override", chart.map("valuesInline")
    if how not in ("override", "merge", "replace"):
        raise chart.wrong("valuesMerge", "override, merge or replace")
    layers = [folder.settings(chart["valuesFile"], chart.origin("valuesFile"))] if chart.text("valuesFile") else []
    if inline and how == "merge" and not layers:  # the chart's own values win
        if isinstance(source, RemoteChart):
            raise OutOfReachError(_unhandled("`valuesMerge: merge` on a remote chart", chart, "valuesMerge"))
        layers = [folder.reader.settings(join(source.folder, "values.yaml"))]
    if inline:
        layers = {"override": [*layers, inline], "merge": [inline, *layers], "replace": [inline]}[how]
    return (*layers, *(folder.settings(*entry) for entry in chart.seq("additionalValuesFiles").entries()))


def _unhandled(what: str, chart: Map, field: str) -> Gap:
    return Gap(Cause.UNSUPPORTED_FIELD, f"{what} is not supported", chart.origin(field))


def start_releases(folder: Folder, helm: Helm) -> None:
    """Starts Helm on an overlay's charts. Overlays are built in turn, so only this lets them render side by side."""
    with suppress(InputError, OutOfReachError):  # building the overlay reports these
        kustomization = read_kustomization(folder.reader, folder.path)
        for chart in kustomization.maps("helmCharts"):
            release = release_of(folder, chart, kustomization.map("helmGlobals"))
            if isinstance(release.chart, LocalChart):
                helm.start(release._replace(namespace=release.namespace or kustomization.text("namespace")))


def add_releases(charts: list[tuple[Map, Release]], inherits_namespace: bool, gathered: Accumulator) -> None:
    """Adds the charts' objects. Kustomize hands its namespace to Helm, and leaves them where the chart puts them."""
    namespace = gathered.chart_namespace if inherits_namespace else ""
    releases = [release._replace(namespace=release.namespace or namespace) for _, release in charts]
    for objects, gaps in gathered.helm.render(releases):
        for found in objects:
            resource = Resource(found)
            resource.released = True
            add_generated(resource, "", gathered)
        for gap in gaps:
            gathered.lose(gap, follows_namespace=False)
