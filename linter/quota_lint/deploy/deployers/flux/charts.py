"""Finds the chart of a HelmRelease."""

from typing import NamedTuple

from quota_lint.config.settings import Config
from quota_lint.deploy.deployers.flux.artifacts import Artifact
from quota_lint.deploy.deployers.flux.references import known
from quota_lint.deploy.deployers.flux.sources import FluxSources, beside, field_gaps
from quota_lint.deploy.deployers.interface import Deployer
from quota_lint.deploy.deployers.releases import ChartSource, Values, unread_values, values_file, without_its_repository
from quota_lint.deploy.discovery.includes import CHART_FILE
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.render.helm.release import LocalChart
from quota_lint.render.remotes import RemoteChart
from quota_lint.source.scalars import as_text
from quota_lint.source.tree import join, parent


class FoundChart(NamedTuple):
    source: ChartSource
    values: Values  # its `valuesFiles`, and the gaps of its source
    origin: Origin  # the line that names it


def find_chart(deployer: Deployer, sources: FluxSources, config: Config) -> FoundChart:
    """The chart that `chart` or `chartRef` names. Raises InputError and OutOfReachError."""
    spec = deployer.object.spec
    if not (reference := spec.map("chartRef")):
        return _from_template(spec.map("chart", "spec"), deployer, sources, config)
    origin = reference.origin("name")
    if reference.text("kind") == "ExternalArtifact":
        artifact = sources.artifact(deployer, reference, ".")
        folders = [parent(file) for file, _ in artifact.files(".") if file.rpartition("/")[2] == CHART_FILE]
        return _in_artifact(artifact, min(folders, key=len, default="."), Map.of(origin), origin)
    found = sources.find(deployer, reference)
    if found and found.kind == "HelmChart":
        chart = _from_template(found.spec, beside(found, deployer), sources, config)
        chart.values.gaps.extend(field_gaps(found))
        return chart
    oci = _oci_chart(found.spec if found else Map.of(origin), reference)
    return FoundChart(oci, Values([], field_gaps(found)), origin)


def _from_template(template: Map, deployer: Deployer, sources: FluxSources, config: Config) -> FoundChart:
    origin, reference = template.origin("chart"), template.map("sourceRef")
    if not (name := template.text("chart")):
        raise OutOfReachError(Gap(Cause.REMOTE_CHART, f"{deployer.object} names no chart", deployer.object.origin))
    if reference.text("kind", "HelmRepository") == "HelmRepository":
        repository = sources.find(deployer, reference)
        version = "" if template.get("version") in (None, "*") else as_text(template["version"])
        remote = RemoteChart(repository.spec.text("url") if repository else "", name, version)
        return FoundChart(remote, Values([], [*field_gaps(repository), *_unread_files(template, deployer)]), origin)
    try:
        artifact = sources.artifact(deployer, reference, known(name, "chart", origin))
    except OutOfReachError:
        if copied := without_its_repository(config, name):
            return FoundChart(copied, Values([], _unread_files(template, deployer)), origin)
        raise
    return _in_artifact(artifact, name, template, origin)


def _values_files(template: Map) -> list[tuple[str, Origin]]:
    """`valuesFiles`, after the one `valuesFile` of older API versions."""
    first = [(template["valuesFile"], template.origin("valuesFile"))] if template.text("valuesFile") else []
    return first + (template.seq("valuesFiles").entries() if template.texts("valuesFiles") else [])


def _unread_files(template: Map, deployer: Deployer) -> list[Gap]:
    message = f"{deployer.object} takes values from files inside a remote chart"
    return [unread_values(message, origin) for file, origin in _values_files(template) if file != "values.yaml"][:1]


def _in_artifact(artifact: Artifact, path: str, template: Map, origin: Origin) -> FoundChart:
    checkout = artifact.checkout
    folder = checkout.resolve(path, origin)
    if unknown := artifact.unknown_in(folder):
        raise OutOfReachError(unknown[0])
    files = [(known(file, "this values file", at), at) for file, at in _values_files(template)]
    if template.flag("ignoreMissingValuesFiles"):
        files = [(file, at) for file, at in files if checkout.has(file, at)]
    values = Values([values_file(checkout, file, at) for file, at in files], list(checkout.caveats))
    # Flux packs these files in place of the chart's own values.
    return FoundChart(_original(artifact, folder)._replace(has_defaults=not files), values, origin)


def _original(artifact: Artifact, folder: str) -> LocalChart:
    """The chart in a folder. One that was copied whole is read where it was written."""
    if artifact.copies and (top := artifact.copies.originals.get(join(folder, CHART_FILE))):
        home, loader = parent(top.path), top.checkout.loader
        copied = {file.removeprefix(f"{folder}/"): each.path for file, each in artifact.files(folder)}
        if copied == {file.removeprefix(f"{home}/"): file for file in loader.listing(home)}:
            return LocalChart(loader.reader, home)
    return LocalChart(artifact.checkout.loader.reader, folder)


def _oci_chart(spec: Map, reference: Map) -> RemoteChart:
    repository, _, name = spec.text("url").rstrip("/").rpartition("/")
    ref = spec.map("ref")
    version = next((as_text(ref[key]) for key in ("digest", "semver", "tag") if ref.get(key)), "")
    return RemoteChart(repository, name or reference.text("name"), version)
