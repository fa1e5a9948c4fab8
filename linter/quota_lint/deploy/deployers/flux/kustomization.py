"""What a Flux Kustomization deploys."""

import re
from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename

from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.flux.artifacts import Artifact, Copies
from quota_lint.deploy.deployers.flux.building import Build
from quota_lint.deploy.deployers.flux.controllers import Controllers
from quota_lint.deploy.deployers.flux.edits import patches_and_images, with_common_metadata
from quota_lint.deploy.deployers.flux.post_build import post_built
from quota_lint.deploy.deployers.flux.sources import FluxSources, field_gaps
from quota_lint.deploy.deployers.interface import Applied, Deployer, Result, UnresolvedPath, errors_as_gaps
from quota_lint.deploy.deployers.overlay_edits import deep_merged, fingerprint, picked
from quota_lint.deploy.discovery.conventions import as_glob
from quota_lint.deploy.splitting import common_folder
from quota_lint.model.errors import InputError, UnknownValueError
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Node, Relation
from quota_lint.model.objects import Object
from quota_lint.model.values import Map
from quota_lint.render.kustomize.kustomization import FILE_NAMES
from quota_lint.render.rendered import Rendered
from quota_lint.source.tree import Tree, parent

_NAMES = {"targetNamespace": "namespace", "namePrefix": "namePrefix", "nameSuffix": "nameSuffix"}
_NEVER_APPLIED = {"kustomize.toolkit.fluxcd.io/ssa": "ignore", "kustomize.toolkit.fluxcd.io/reconcile": "disabled"}
_NOT_RELATIVE = re.compile(r"/|file:///|git::|gh:|ssh://|https?://|git@|github\.com[:/]", re.IGNORECASE)


class Kustomizations:
    """Expands Kustomizations. A folder is built once for all that edit it in the same way."""

    def __init__(self, context: DeployContext, sources: FluxSources, controllers: Controllers) -> None:
        self._context = context
        self._sources = sources
        self._controllers = controllers
        self._builds: dict[object, Build] = {}

    def expand(self, deployer: Deployer, cluster: str) -> Iterator[Result]:
        namespace = deployer.object.spec.text("targetNamespace")
        certain = "" if "${" in namespace else namespace
        return errors_as_gaps(self._results(deployer, cluster, namespace), deployer.object, certain)

    def _results(self, deployer: Deployer, cluster: str, namespace: str) -> Iterator[Result]:
        context, spec = self._context, deployer.object.spec
        path, origin = spec.text("path"), spec.origin("path")
        known_part = path.partition("${")[0].rpartition("/")[0] if "${" in path else path
        artifact = self._sources.artifact(deployer, spec.map("sourceRef"), known_part)
        checkout = artifact.checkout
        folder = checkout.resolve(path, origin)
        if "${" in path:
            yield UnresolvedPath(as_glob(folder), namespace)
            raise UnknownValueError("path is filled in outside this repository", origin)
        if not checkout.loader.reader.tree.is_folder(folder):
            raise InputError(f"there is no folder {folder}", origin)
        edits, unknown = _edits(spec, checkout.loader.reader.tree, folder)
        key = checkout.loader, artifact.excluded, artifact.has_submodules, folder, fingerprint(edits)
        build = self._builds.get(key) or self._builds.setdefault(key, Build(artifact, folder, edits, origin))
        rendered, refusals = post_built(build, deployer, context.variables(cluster), self._controllers)
        objects = with_common_metadata(_applied(rendered.objects, build), spec.map("commonMetadata"))
        node, paths = self._place(artifact, build, spec)
        bundle = Bundle.of(node, context.kinds, Rendered(objects, rendered.gaps), namespace or context.config.namespace)
        yield Applied(bundle, paths)
        doubts = (*build.refusals, *refusals, *checkout.caveats, *field_gaps(deployer.object))
        yield from (gap.within(*bundle.namespaces) if gap.namespaces is None else gap for gap in doubts)
        yield from (gap.within(namespace) if namespace else gap for gap in unknown)

    def _place(self, artifact: Artifact, build: Build, spec: Map) -> tuple[Node, tuple[str, ...]]:
        """A build's node in the graph, and the paths of this repository that it deploys."""
        if artifact.copies and (placed := self._place_copies(artifact.copies, build)):
            return placed
        checkout = artifact.checkout
        return checkout.node(build.folder, spec.origin("path")), checkout.own_paths(build.folder, *build.parts)

    def _place_copies(self, copies: Copies, build: Build) -> tuple[Node, tuple[str, ...]] | None:
        """`_place` for copied files, which stand for their originals beneath the folder that holds them all."""
        originals = (copies.originals[file] for file in build.files)
        if not (files := [path for checkout, path in originals if checkout.is_own]):
            return None
        overlays = [parent(file) for file in files if basename(file) in FILE_NAMES]
        node = Node("folder", common_folder([parent(file) for file in files]))
        for file in files:
            self._context.graph.add(node, Relation.INCLUDES, Node("file", file))
        return node, (*overlays, *files)


def _edits(spec: Map, tree: Tree, folder: str) -> tuple[Map, list[Gap]]:
    """What a Kustomization adds to the kustomization of its folder, and a gap for each component that is not known."""
    edits, components, gaps = deep_merged(picked(spec, _NAMES), patches_and_images(spec)), [], []
    for path, origin in spec.seq("components").entries() if spec.texts("components") else ():
        if _NOT_RELATIVE.match(path):
            raise InputError("a component must be a relative path in the same source", origin)
        if "${" in path:
            gaps.append(Gap.of(UnknownValueError("this component is filled in outside this repository", origin)))
        elif not spec.flag("ignoreMissingComponents") or tree.type_of(tree.resolve(folder, path, origin)):
            components.append((path, origin))
    if components:
        edits.put("components", spec.seq("components").holding(components), spec.origin("components"))
    return edits, gaps


def _applied(objects: list[Object], build: Build) -> list[Object]:
    """The objects, less those that tell Flux to leave them alone."""
    suspects = {one.origin for key in _NEVER_APPLIED for one in build.mentioning(key)}
    return [one for one in objects if one.origin not in suspects or not _is_skipped(one)] if suspects else objects


def _is_skipped(one: Object) -> bool:
    with suppress(InputError):  # whatever reads the object reports that
        return any(
            str(values.get(key)).lower() == value
            for values in (one.labels, one.annotations)
            for key, value in _NEVER_APPLIED.items()
        )
    return False
