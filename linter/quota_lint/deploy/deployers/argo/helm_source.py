"""The Helm release that an Application's source describes."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.argo.build_variables import expand_variables, optional_text
from quota_lint.deploy.deployers.argo.globs import DOUBLE_STAR, matching
from quota_lint.deploy.deployers.argo.hooks import synced
from quota_lint.deploy.deployers.argo.placeholders import as_unknown, not_known
from quota_lint.deploy.deployers.argo.revisions import checkout_of
from quota_lint.deploy.deployers.interface import PendingRelease, Result
from quota_lint.deploy.deployers.releases import ChartSource, parameter_value, unread_values, values_file, values_in
from quota_lint.deploy.discovery.conventions import release_name
from quota_lint.deploy.repositories import Checkout
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.render.helm.release import LIFECYCLE_HOOKS, TEST_HOOKS, UNKNOWN, Release, set_value
from quota_lint.render.remotes import RemoteChart
from quota_lint.render.rendered import Rendered
from quota_lint.source.tree import is_inside


class RepositoryPath(NamedTuple):
    """A path from the top of a repository."""

    checkout: Checkout
    path: str


def remote_chart(source: Map) -> RemoteChart | None:
    """The chart that a source takes from a Helm repository or an OCI registry, if it does."""
    url, name = source.text("repoURL").rstrip("/"), source.text("chart")
    if not name and url.startswith("oci://"):
        url, _, name = url.rpartition("/")
    if not name:
        return None
    version = optional_text(source, "targetRevision")
    return RemoteChart(url if "://" in url else f"oci://{url}", name, "" if version == "*" else version)


class HelmSource:
    """One source that is a chart. `folder` is where the chart is, unless it is a remote one."""

    def __init__(
        self,
        context: DeployContext,
        application: Object,
        sources: list[Map],
        source: Map,
        chart: ChartSource,
        folder: RepositoryPath | None,
    ) -> None:
        self._context = context
        self._application = application
        self._refs = {f"${each.text('ref')}": each for each in sources if each.text("ref")}
        self._origin = source.origin("chart" if "chart" in source else "path")
        self._helm = source.map("helm")
        self._chart = chart
        self._folder = folder
        self._expand: Callable[[str], str] = partial(expand_variables, application=application, source=source)
        self._gaps: list[Gap] = []
        self._caveats = dict.fromkeys(folder.checkout.caveats if folder else ())

    def release(self, destination: str, cluster: str) -> Iterator[Result]:
        """The release, as `helm template` renders it for the namespace `destination`, and the gaps in its values."""
        helm, told = self._helm, self._helm.text("namespace") or destination
        layers = (*self._values_files(), self._inline_values(), *self._parameters(), *self._file_parameters())
        version, apis = optional_text(helm, "kubeVersion"), helm.texts("apiVersions")
        if UNKNOWN in "".join((version, *apis)):
            self._gaps.append(not_known("what the chart is told about its cluster", helm.origin()))
            version, apis = "", []
        release = Release(
            self._chart,
            release_name(helm.text("releaseName") or self._application.name),
            as_unknown(told),
            layers,
            self._origin,
            cluster,
            installed=False,
            kubernetes_version=version,
            api_versions=tuple(apis),
            sees_cluster_apis=not apis,
            hooks=LIFECYCLE_HOOKS if helm.flag("skipTests") else LIFECYCLE_HOOKS | TEST_HOOKS,
            includes_crds=not helm.flag("skipCrds"),
        )
        unread = tuple(gap for gap in self._gaps if gap.cause is Cause.UNREAD_VALUES)
        yield from (gap.within(destination, told) for gap in (*self._caveats, *self._gaps) if gap not in unread)
        # An object that states no namespace goes to the destination, whatever the chart is told.
        moves = {old: new for old, new in ((release.namespace, told), ("", destination)) if new != release.namespace}
        yield PendingRelease(release, partial(self._as_applied, moves), unread)

    def _as_applied(self, moves: dict[str, str], rendered: Rendered) -> Rendered:
        """What Argo CD applies of Helm's output, and in which namespaces."""
        placed = (_moved(one, moves[one.namespace]) if one.namespace in moves else one for one in rendered.objects)
        gaps = [gap.within(*gap.namespaces or (), *moves.values()) for gap in rendered.gaps]
        if self._gaps:  # the chart may only be missing what could not be read
            gaps = [gap._replace(cause=Cause.CHART_NOT_RENDERED, broken=False) if gap.broken else gap for gap in gaps]
        return Rendered(list(synced(placed, self._application)), gaps)

    def _values_files(self) -> Iterator[Map]:
        """The values of each file, once. One that is named outright keeps that place, even if a pattern matches it."""
        entries = self._helm.seq("valueFiles").entries() if self._helm.texts("valueFiles") else []
        # Where a chart is not at hand, the gap for it stands for its own values.yaml too.
        wanted = [(text, origin) for text, origin in entries if text != "values.yaml" or self._chart_folder]
        located = [(found, origin) for text, origin in wanted if (found := self._locate(text, origin))]
        named = {found for found, _ in located}
        files: dict[RepositoryPath, Origin] = {}
        for (checkout, path), origin in located:
            may_be_missing = self._helm.flag("ignoreMissingValueFiles")
            if re.search(r"[*?\[]", path):
                matches = [RepositoryPath(checkout, each) for each in matching(checkout, path, origin, DOUBLE_STAR)]
                if not (matches or may_be_missing):
                    raise InputError(f"no values file matches {path}", origin)
                files |= {each: origin for each in matches if each not in named}
            elif checkout.has(path, origin) or not may_be_missing:
                files.setdefault(RepositoryPath(checkout, path), origin)
        return (values_file(*file, origin) for file, origin in files.items())

    def _locate(self, reference: str, origin: Origin) -> RepositoryPath | None:
        """The file that a path names, from the chart or another source. None, with a gap, if it is out of reach."""
        first, _, rest = reference.partition("/")
        other = self._refs.get(first)
        if other is None and re.fullmatch(r"\$(?!ARGOCD_APP_)[\w-]+", first):
            raise InputError(f"no source has `ref: {first[1:]}`", origin)
        path = self._expand(reference if other is None else f"/{rest}")
        try:
            if UNKNOWN in path or "{{" in path or "://" in path:
                raise OutOfReachError(unread_values("which file this names is not known from git", origin))
            start = self._chart_folder if other is None else RepositoryPath(self._checkout_of(other, path), ".")
            if start is None:
                raise OutOfReachError(unread_values(f"{reference} is inside a chart that has not been fetched", origin))
        except OutOfReachError as error:
            self._gaps.append(error.gap)
            return None
        path = posixpath.normpath(posixpath.join(start.path, path).lstrip("/"))
        if not is_inside(path):
            raise InputError("this path leads outside the repository", origin)
        return RepositoryPath(start.checkout._replace(caveats=()), path)

    @cached_property
    def _chart_folder(self) -> RepositoryPath | None:
        """Where the chart's files are. None for a remote chart that is neither fetched nor copied."""
        if not isinstance(self._chart, RemoteChart):
            return self._folder
        if not (found := self._context.helm.at_hand(self._chart, self._origin)):
            return None
        own = self._context.loader
        loader = own if found.reader is own.reader else own.for_repository(found.reader)
        return RepositoryPath(Checkout(loader, found.folder, is_own=loader is own), ".")

    def _checkout_of(self, other: Map, path: str) -> Checkout:
        if other.text("chart"):
            raise InputError("a source that has a `ref` cannot also have a `chart`", other.origin("chart"))
        # The file may be an optional one, so its top folder is what tells this repository from another.
        top = re.split(r"[/*?\[]", path.lstrip("./"))[0]
        checkout = checkout_of(self._context.repositories, other, top)
        self._caveats |= dict.fromkeys(checkout.caveats)
        return checkout

    def _inline_values(self) -> Map:
        helm = self._helm
        if helm.get("valuesObject") is not None:
            return helm.map("valuesObject")
        try:
            return values_in(helm, "values")
        except InputError:
            if UNKNOWN not in str(helm.get("values")):
                raise
        self._gaps.append(not_known("helm.values", helm.origin("values")))
        return Map.of(helm.origin("values"))

    def _parameters(self) -> Iterator[Map]:
        """The values of `parameters`, in Helm's order: each `--set-string` after every `--set`."""
        for parameter in sorted(self._named("parameters"), key=lambda each: each.flag("forceString")):
            text = self._expand(optional_text(parameter, "value"))
            value = parameter_value(text, parameter.origin("value"), parameter.flag("forceString"))
            yield set_value(parameter.text("name"), value, parameter.origin("value"))

    def _file_parameters(self) -> Iterator[Map]:
        for parameter in self._named("fileParameters"):
            text, origin = UNKNOWN, parameter.origin("path")
            if found := self._locate(parameter.text("path"), origin):
                reader, file = found.checkout.loader.reader, found.checkout.resolve(found.path, origin)
                if not reader.tree.is_file(file):
                    raise InputError(f"there is no file {file}", origin)
                text = reader.tree.read(file).decode(errors="replace")
            yield set_value(parameter.text("name"), text, origin)

    def _named(self, key: str) -> Iterator[Map]:
        for parameter in self._helm.maps(key):
            if UNKNOWN in parameter.text("name"):
                self._gaps.append(not_known("the name of this parameter", parameter.origin("name")))
            else:
                yield parameter


def _moved(one: Object, namespace: str) -> Object:
    return Object(one.api_version, one.kind, one.name, namespace, one.origin, lambda: one.body)
