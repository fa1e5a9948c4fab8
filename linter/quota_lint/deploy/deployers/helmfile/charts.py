"""Finds the chart of a release: a folder, or a chart in a repository."""

from collections import defaultdict
from functools import cached_property
from posixpath import basename

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.helmfile.files import Files
from quota_lint.deploy.deployers.helmfile.specs import text_of
from quota_lint.deploy.deployers.helmfile.state import StateFile, list_of
from quota_lint.deploy.discovery.includes import CHART_FILE
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.render.remotes import RemoteChart, without_credentials
from quota_lint.source.tree import join

_COPY_FIX = "give the chart's folder as `path` under `charts` in .quota-lint.yaml"


class Charts:
    def __init__(self, context: DeployContext) -> None:
        self._context = context
        self._reader = context.loader.reader

    def find(self, spec: Map, state: StateFile, files: Files, gaps: list[Gap]) -> str | RemoteChart:
        """A folder of this repository, or a remote chart. A doubt about it goes in `gaps`."""
        key = "directory" if spec.get("directory") and not spec.get("chart") else "chart"
        chart, origin = files.unknowns.known(text_of(spec, key)), spec.origin(key)
        if not chart:
            raise InputError("it names no chart", origin)
        if chart.startswith("oci://"):
            repository, _, name = chart.rpartition("/")
            name, _, digest = name.partition("@")
            name, _, tag = name.partition(":")
            return RemoteChart(repository, name, digest or tag or files.unknowns.known(text_of(spec, "version")))
        is_path = chart.startswith(("./", "../", "/")) or chart.count("/") not in (1, 2)
        if "://" in chart or "::" in chart or chart.endswith(".tgz"):
            message = f"the chart {without_credentials(chart)} is named by an address or an archive, which is not read"
            raise OutOfReachError(Gap(Cause.CHART_WITHOUT_ADDRESS, message, origin, hides_defaults=False))
        tree, (alias, _, name) = self._reader.tree, chart.partition("/")
        repositories = (each for each in list_of(state.spec, "repositories") if isinstance(each, Map))
        repository = {text_of(each, "name"): each for each in repositories}.get(alias)
        if is_path or tree.is_folder(tree.resolve(state.folder, chart, origin)):
            if not tree.is_folder(folder := files.matching(state.folder, chart, origin)[0]):
                raise InputError(f"{folder} is not a folder", origin)
            return folder
        if repository is None:
            return self._without_repository(name, text_of(spec, "version"), origin, gaps)
        url = files.unknowns.known(repository.text("url")).rstrip("/")
        url = f"oci://{url}" if repository.get("oci") and "://" not in url else url
        version = files.unknowns.known(text_of(spec, "version"))
        if url.startswith("oci://"):
            url, _, name = f"{url}/{name}".rpartition("/")
        return RemoteChart(url, name, self._locked(state, files, name, repository.text("url"), version) or version)

    def _locked(self, state: StateFile, files: Files, name: str, url: str, version: str) -> str:
        """The version that `helmfile deps` chose for a chart, if it chose just one."""
        stem = basename(state.path).removesuffix(".gotmpl").removesuffix(".yaml").removesuffix(".yml")
        origin = state.spec.origin("lockFilePath")
        if not self._reader.tree.is_file(
            file := self._reader.tree.resolve(state.folder, state.spec.text("lockFilePath") or f"{stem}.lock", origin)
        ):
            return ""
        files.read[file] = None
        entries = self._reader.settings(file).maps("dependencies")
        versions = {
            text_of(each, "version") for each in entries if each.text("name") == name and url in each.text("repository")
        }
        is_exact = version.count(".") > 1 and version.lstrip("v")[:1].isdigit() and not set(version) & set("xX* ")
        return versions.pop() if len(versions) == 1 and not is_exact else ""

    def _without_repository(self, name: str, version: str, origin: Origin, gaps: list[Gap]) -> str | RemoteChart:
        """The chart for an alias that only its owner's Helm knows. A repository often publishes the charts it holds."""
        folders = self._folders.get(name, [])
        if len(folders) != 1 or any(entry.path and entry.chart == name for entry in self._context.config.charts):
            return RemoteChart("", name, "")
        if version and version != text_of(self._reader.settings(join(folders[0], CHART_FILE)), "version"):
            return RemoteChart("", name, "")
        message = f"the repository of chart {name} is kept outside git, and {folders[0]} is checked in its place"
        gaps.append(Gap(Cause.CHART_BY_NAME, message, origin, _COPY_FIX, hides_defaults=False, is_guess=True))
        return folders[0]

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for folder in self._context.inventory.charts:
            found[basename(folder)].append(folder)
        return found
