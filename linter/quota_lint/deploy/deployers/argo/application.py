"""What an Argo CD Application deploys."""

import posixpath
from collections.abc import Iterator
from functools import partial

from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.argo.build_variables import expand_variables
from quota_lint.deploy.deployers.argo.directory_source import read_directory
from quota_lint.deploy.deployers.argo.fields import APPLICATION_SPEC, SOURCE
from quota_lint.deploy.deployers.argo.helm_source import HelmSource, RepositoryPath, remote_chart
from quota_lint.deploy.deployers.argo.hooks import may_patch_in_skip, synced
from quota_lint.deploy.deployers.argo.kustomize_source import KustomizeEdits
from quota_lint.deploy.deployers.argo.placeholders import CLUSTERS_FIX, not_known
from quota_lint.deploy.deployers.argo.revisions import checkout_of
from quota_lint.deploy.deployers.argo.source_type import source_type
from quota_lint.deploy.deployers.interface import (
    PLACEHOLDER,
    Applied,
    Deployer,
    Result,
    SettingsFile,
    UnresolvedPath,
    errors_as_gaps,
)
from quota_lint.deploy.deployers.overlay_edits import build_edited, deep_merged, fingerprint
from quota_lint.deploy.deployers.releases import ChartSource, without_its_repository
from quota_lint.deploy.discovery.conventions import as_glob
from quota_lint.deploy.repositories import ANYWHERE, Checkout
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.graph import Node
from quota_lint.model.objects import GroupKind, Object
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, is_placeholder
from quota_lint.render.helm.release import LocalChart
from quota_lint.render.remotes import RemoteChart
from quota_lint.render.rendered import Rendered
from quota_lint.source.tree import join

APPLICATION: GroupKind = ("argoproj.io", "Application")

Builds = dict[object, Applied]  # a folder is built once for all the Applications that read it in the same way


class GeneratedApplication(Object):
    """An Application that an ApplicationSet makes. Its `gaps` are those of its generator and its templates."""

    __slots__ = ("gaps",)

    def __init__(self, name: str, spec: Map, origin: Origin, gaps: list[Gap]) -> None:
        group, kind = APPLICATION
        super().__init__(f"{group}/v1alpha1", kind, name, "", origin, Map.of(origin, {"spec": spec}))
        self.gaps = gaps


class Application:
    """One Application. `cluster` is the name by which the config knows its destination."""

    def __init__(self, deployer: Deployer, cluster: str, context: DeployContext, builds: Builds) -> None:
        self._deployer = deployer
        self._object = one = deployer.object
        self._cluster = cluster
        self._context = context
        self._builds = builds
        self._spec = spec = one.spec
        dry_source = "sourceHydrator" in spec and spec.map("sourceHydrator", "drySource")
        self._sources = [dry_source] if dry_source else spec.maps("sources") or [spec.map("source")]
        self._destination = spec.map("destination")
        self._namespace = self._destination.text("namespace") or context.config.namespace
        self._subject = str(
            deployer.parent.object if deployer.parent and isinstance(one, GeneratedApplication) else one
        )

    def expand(self) -> Iterator[Result]:
        gaps, namespaces = list(self._own_gaps()), {self._namespace}
        if "syncPolicy" in self._spec:
            yield from self._managed_namespace()
        for source in self._sources:
            for result in errors_as_gaps(self._source(source), self._subject, self._namespace):
                yield result
                if gaps and isinstance(result, Applied):
                    namespaces.update(result.bundle.namespaces)
        yield from (gap.within(*namespaces) if self._namespace else gap for gap in gaps)

    def _own_gaps(self) -> Iterator[Gap]:
        """The gaps that are in no one source, and so bear on all that the Application deploys."""
        inherited = self._object.gaps if isinstance(self._object, GeneratedApplication) else []
        yield from inherited
        yield from APPLICATION_SPEC.gaps(self._spec, self._subject)
        destination = self._destination
        if destination.text("name") and destination.text("server"):
            error = InputError("a destination has a name or a server, not both", destination.origin("name"))
            yield Gap.of(error, self._subject)._replace(hides_defaults=False)
        if PLACEHOLDER in self._namespace and not inherited:
            gap = not_known(f"the namespace of {self._subject}", destination.origin("namespace"))
            yield gap._replace(hides_defaults=False)

    def _managed_namespace(self) -> Iterator[Result]:
        """The Namespace that Argo CD labels. Labels can bring sidecars, or put it under a cluster-wide quota."""
        policy = self._spec.map("syncPolicy")
        metadata = policy.map("managedNamespaceMetadata")
        if metadata and self._namespace and "CreateNamespace=true" in policy.seq("syncOptions"):
            named = metadata.fork().put("name", self._namespace, metadata.origin())
            body = Map.of(metadata.origin(), {"apiVersion": "v1", "kind": "Namespace", "metadata": named})
            yield Applied(Bundle(Node("namespace", self._namespace), self._context.kinds, {}, [Object.of(body)], []))

    def _source(self, source: Map) -> Iterator[Result]:
        if chart := remote_chart(source):
            yield from self._release(source, self._checked(chart, source), None)
        elif source.text("path") or (source and not source.text("ref")):
            yield from self._path(source)

    def _checked(self, chart: RemoteChart, source: Map) -> RemoteChart:
        """The chart of a source, or the config's copy. Raises OutOfReachError if it is none that could be fetched."""
        if not source.text("chart") and (source.text("path").strip("./") or source.map("kustomize")):
            message = f"{self._subject} deploys manifests from an OCI artifact, which is never fetched"
            raise OutOfReachError(Gap(Cause.OCI_ARTIFACT, message, source.origin("repoURL")))
        if not any(map(is_placeholder, chart)):
            return chart
        if copy := without_its_repository(self._context.config, chart.name):
            return copy
        raise OutOfReachError(not_known(f"the chart of {self._subject}", source.origin("chart")))

    def _path(self, source: Map) -> Iterator[Result]:
        path, origin = source.text("path"), source.origin("path")
        is_known = as_glob(path) == path
        known_part = path if is_known else as_glob(path).partition("*")[0].rpartition("/")[0] or ANYWHERE
        try:
            checkout = checkout_of(self._context.repositories, source, known_part)
        except OutOfReachError:
            if not (chart := without_its_repository(self._context.config, path)):
                raise
            yield from self._release(source, chart, None)
            return
        folder, reader = checkout.resolve(path, origin), checkout.loader.reader
        if not is_known:
            yield UnresolvedPath(as_glob(folder), self._namespace)
            message = f"the path of {self._subject} is not known, so all that matches {as_glob(folder)} is checked"
            raise OutOfReachError(Gap(Cause.UNKNOWN_PATH, message, origin, CLUSTERS_FIX, hides_defaults=False))
        if not reader.tree.is_folder(folder):
            if self._deployer.stand_in:  # this shows that the guess was wrong: there is no such cluster
                return
            raise InputError(f"there is no folder {folder}", origin)
        for name in (".argocd-source.yaml", f".argocd-source-{self._object.name}.yaml"):
            if name in reader.tree.entries(folder):
                overrides = reader.settings(join(folder, name))
                source = deep_merged(source, overrides)
                yield from map(SettingsFile, checkout.own_paths(join(folder, name)))
                yield from map(self._in_destination, SOURCE.gaps(overrides, join(folder, name)))
        yield from self._folder(source, checkout, folder)

    def _folder(self, source: Map, checkout: Checkout, folder: str) -> Iterator[Result]:
        reader = checkout.loader.reader
        kind, refusal = source_type(source, reader.tree, folder)
        if refusal:
            yield self._in_destination(Gap.of(refusal, self._subject))
        if kind == "plugin":
            yield UnresolvedPath(folder, self._namespace)
            message = f"{self._subject} is rendered by a plugin, which is never run"
            raise OutOfReachError(Gap(Cause.ARGO_PLUGIN, message, source.origin("plugin")))
        if kind == "helm":
            relative = posixpath.relpath(f"/{folder}", f"/{checkout.root}")
            yield from self._release(source, LocalChart(reader, folder), RepositoryPath(checkout, relative))
            return
        options, gaps = source.map(kind), []
        if kind == "kustomize" and options:
            expand = partial(expand_variables, application=self._object, source=source)
            edits = KustomizeEdits(checkout.loader, folder, options, expand)
            options, gaps = edits.edits, edits.gaps
        applied = self._built(source, checkout, folder, kind, options)
        yield applied
        yield from (gap.within(*applied.bundle.namespaces or [self._namespace]) for gap in (*checkout.caveats, *gaps))

    def _built(self, source: Map, checkout: Checkout, folder: str, kind: str, options: Map) -> Applied:
        context, loader = self._context, checkout.loader
        cluster = self._cluster if context.config.clusters else ""  # only the config tells clusters apart here
        owner = self._object if len(self._sources) > 1 else None  # the hooks of all its sources take turns
        if (key := (loader, folder, kind, self._namespace, cluster, owner, fingerprint(options))) not in self._builds:
            is_overlay = kind == "kustomize"
            built, files = (
                (build_edited(loader, folder, options), []) if is_overlay else read_directory(loader, folder, options)
            )
            built = context.with_variables(Rendered(built.objects, list(self._narrowed(built))), cluster)
            is_patched = is_overlay and may_patch_in_skip(loader, folder, options)
            built = built._replace(objects=list(synced(built.objects, self._object, is_patched)))
            bundle = Bundle.of(checkout.node(folder, source.origin("repoURL")), context.kinds, built, self._namespace)
            self._builds[key] = Applied(bundle, checkout.own_paths(folder, *files))
        return self._builds[key]

    def _narrowed(self, rendered: Rendered) -> Iterator[Gap]:
        """The gaps of a build. What could land anywhere is taken to land with the rest of the Application."""
        for gap in rendered.gaps:
            is_loose = gap.namespaces is None and self._namespace
            yield gap.within(self._namespace, *(one.namespace for one in rendered.objects)) if is_loose else gap

    def _in_destination(self, gap: Gap) -> Gap:
        return gap.within(self._namespace) if self._namespace else gap

    def _release(self, source: Map, chart: ChartSource, folder: RepositoryPath | None) -> Iterator[Result]:
        helm = HelmSource(self._context, self._object, self._sources, source, chart, folder)
        return helm.release(self._namespace, self._cluster)
