"""Reads a kustomization and all that it includes, and refuses a cycle or a blow-up before anything is built."""

from __future__ import annotations

from functools import partial

from quota_lint.model import limits
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, LimitError, SubmoduleError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.render.helm.engine import Helm
from quota_lint.render.kustomize.accumulator import Accumulator, check_size
from quota_lint.render.kustomize.folder import Folder, shown
from quota_lint.render.kustomize.kustomization import (
    CHART_PLUGIN,
    bare_patches,
    entries_of,
    find_kustomization,
    is_inline,
    read_kustomization,
)
from quota_lint.render.kustomize.older import older_gap
from quota_lint.render.kustomize.plugins import plugin_steps
from quota_lint.render.kustomize.resource import Id, Resource, SourceFile, objects_of
from quota_lint.render.kustomize.schema import BUILT_IN, VERSION, Schema
from quota_lint.render.kustomize.secrets import AbsentInputError, stand_in_secret
from quota_lint.render.kustomize.steps import Steps, add_configuration, add_generators, add_transformers
from quota_lint.render.kustomize.variables import declare_variable
from quota_lint.render.remotes import is_remote_file, parse_remote_base
from quota_lint.render.store import FETCH_FIX, Store
from quota_lint.source.documents import embedded_documents
from quota_lint.source.manifests import read_manifest
from quota_lint.source.scalars import Dialect
from quota_lint.source.tree import parent


class Overlay:
    """A kustomization that is ready to be evaluated."""

    def __init__(self, folder: Folder, kustomization: Map) -> None:
        self.folder = folder
        self.kustomization = kustomization
        self.steps = Steps()
        self.schema: Schema | None = None  # the first that it or its bases name holds for the whole build
        self.included: list[Overlay] = []
        self.objects = sum(len(kustomization.maps(field)) for field in ("configMapGenerator", "secretGenerator"))
        self.component_uses = 0
        self.depth = 1
        # Whether the files that `references` lists decide the result. With a chart, the config has a hand in it too.
        self.is_reusable = not kustomization.get("helmCharts")
        self._awaits_namespace = bool(kustomization.get("helmCharts"))
        self._evaluated: dict[tuple[Schema, str, Folder | None], Accumulator | InputError] = {}

    @property
    def is_component(self) -> bool:
        return self.kustomization.get("kind") == "Component"

    def include(self, other: Overlay, origin: Origin) -> None:
        self.included.append(other)
        self.schema = self.schema or other.schema
        self._awaits_namespace |= other._awaits_namespace
        self.is_reusable &= other.is_reusable
        self.objects += other.objects
        self.component_uses += other.component_uses + 1 if other.is_component else 0
        self.depth = max(self.depth, other.depth + 1)
        check_size(self.objects, origin)
        _check_depth(self.depth, origin)
        if self.component_uses > limits.COMPONENT_USES:
            raise LimitError(f"components are applied more than the limit of {limits.COMPONENT_USES:,} times", origin)
        self.steps.append(other.run if other.is_component else partial(other.add_to, origin))

    def run(self, gathered: Accumulator) -> None:
        outer = gathered.chart_namespace
        gathered.chart_namespace = self.kustomization.text("namespace") or outer
        for step in self.steps:
            step(gathered)
        gathered.chart_namespace = outer

    def evaluate(
        self, helm: Helm, schema: Schema, chart_namespace: str = "", origin_root: Folder | None = None
    ) -> Accumulator:
        """The overlay's resources. They are shared with every other overlay of this base, so are not to be changed."""
        key = schema, chart_namespace if self._awaits_namespace else "", origin_root
        if key not in self._evaluated:
            gathered = Accumulator(helm, *key)
            try:
                self.run(gathered)
                self._evaluated[key] = gathered
            except InputError as error:
                self._evaluated[key] = error
        if isinstance(result := self._evaluated[key], InputError):
            raise result.with_traceback(None)
        return result

    def add_to(self, origin: Origin, gathered: Accumulator) -> None:
        base = self.evaluate(gathered.helm, gathered.schema, gathered.chart_namespace, gathered.origin_root)
        gathered.absorb(base, origin)

    def reaches(self, other: Overlay) -> bool:
        seen, pending = {self}, [self]
        while pending and other not in seen:
            fresh = set(pending.pop().included) - seen
            seen |= fresh
            pending += fresh
        return other in seen


class OverlayLoader:
    def __init__(self, helm: Helm, store: Store) -> None:
        self._helm = helm
        self._store = store
        self._overlays: dict[Folder, Overlay | InputError] = {}
        self._files: dict[tuple[object, str], list[Resource]] = {}
        self._open: list[Folder] = []

    def load(self, folder: Folder) -> Overlay:
        if folder not in self._overlays:
            try:
                kustomization = read_kustomization(folder.reader, folder.path)
                self._overlays[folder] = loaded = self.read(folder, kustomization)
                if all(kustomization[key] in (None, "") for key in kustomization.keys() - {"apiVersion", "kind"}):
                    loaded.steps.lose(
                        older_gap("an empty kustomization", kustomization.origin(), "add `resources: []`")
                    )
            except LimitError:
                raise  # it may be within the limit from another root
            except InputError as error:
                self._overlays[folder] = error
        if isinstance(overlay := self._overlays[folder], InputError):
            raise overlay.with_traceback(None)
        return overlay

    def read(self, folder: Folder, kustomization: Map) -> Overlay:
        overlay = Overlay(folder, kustomization)
        self._open.append(folder)
        try:
            self._add_steps(overlay)
        finally:
            self._open.pop()
        self._check_ancestors(overlay)
        return overlay

    def _add_steps(self, overlay: Overlay) -> None:
        steps, folder, kustomization = overlay.steps, overlay.folder, overlay.kustomization
        for gap in bare_patches(folder.reader, folder.path) if kustomization.get("patchesStrategicMerge") else ():
            steps.lose(gap)
        if kustomization.get("openapi"):
            with steps.entry():
                overlay.schema = _schema(folder, kustomization.map("openapi"))
        self._add_includes(overlay, "resources")
        self._add_includes(overlay, "bases")
        add_configuration(steps, folder, kustomization)
        add_generators(steps, folder, kustomization)
        self._add_plugins(overlay, "generators")
        self._add_includes(overlay, "components")
        add_transformers(steps, folder, kustomization)
        self._add_plugins(overlay, "transformers")
        self._add_plugins(overlay, "validators")
        steps += [partial(declare_variable, variable) for variable in kustomization.maps("vars")]

    def _add_includes(self, overlay: Overlay, field: str) -> None:
        for reference, origin in entries_of(overlay.kustomization, field):
            try:
                self._add_include(overlay, field, reference, origin)
            except SubmoduleError as error:
                overlay.steps.lose(Gap.of(error))
            except OutOfReachError as error:
                overlay.steps.lose(error.gap)
                if isinstance(error, AbsentInputError) and error.is_secret:
                    secret = Resource(stand_in_secret(error.path, origin))
                    overlay.steps.append(partial(Accumulator.add, resources=[secret], origin=origin))

    def _add_include(self, overlay: Overlay, field: str, reference: str, origin: Origin) -> None:
        found = self._find(overlay.folder, reference, origin)
        if (isinstance(found, Overlay) and found.is_component) != (field == "components"):
            wanted = "is not a Component" if field == "components" else "is a Component; list it under components"
            raise InputError(f"{shown(reference)} {wanted}", origin)
        if isinstance(found, Overlay):
            overlay.include(found, origin)
        else:
            resources = self._resources(overlay.folder, found, origin)
            overlay.objects += len(resources)
            overlay.steps.append(partial(Accumulator.add, resources=resources, origin=origin))

    def _resources(self, folder: Folder, path: str, origin: Origin) -> list[Resource]:
        if (key := (folder.reader, path)) not in self._files:
            try:
                objects = objects_of(folder.reader.manifest(path, Dialect.KUSTOMIZE))
                self._files[key] = [Resource(one, SourceFile(*key)) for one in objects]
            except InputError:
                folder.require_decrypted(path, origin)
                raise
        return self._files[key]

    def _add_plugins(self, overlay: Overlay, field: str) -> None:
        if field not in overlay.kustomization:
            return
        steps = overlay.steps
        entries = entries_of(overlay.kustomization, field)
        seen: set[Id] = set()
        for entry, origin in sorted(entries, key=lambda entry: not is_inline(entry[0])):  # inline ones come first
            with steps.entry():
                for config in self._plugin_configs(overlay, entry, origin):
                    if (identity := Resource(config).id) in seen:
                        raise InputError(f"the plugin config {identity} is included twice", origin)
                    seen.add(identity)
                    overlay.is_reusable &= config.kind != CHART_PLUGIN
                    with steps.entry():
                        steps += plugin_steps(overlay.folder, field, config)

    def _plugin_configs(self, overlay: Overlay, entry: str, origin: Origin) -> list[Object]:
        if is_inline(entry):
            return objects_of(read_manifest(embedded_documents(entry, origin, Dialect.KUSTOMIZE)))
        found = self._find(overlay.folder, entry, origin)
        if not isinstance(found, Overlay):
            return objects_of(overlay.folder.reader.manifest(found, Dialect.KUSTOMIZE))
        overlay.is_reusable = False  # which files these plugins name is known only once they are built
        configs = found.evaluate(self._helm, BUILT_IN)
        for gap in configs.gaps:
            overlay.steps.lose(gap)
        return [Object.of(resource.body.get()) for resource in configs.resources.values()]

    def _find(self, folder: Folder, reference: str, origin: Origin) -> Overlay | str:
        """An overlay, or the path of a file."""
        path = folder.resolve(reference, origin)
        if folder.reader.tree.is_file(path):
            return path
        if folder.reader.tree.is_folder(path):
            return self._base(Folder(folder.reader, path), origin)
        if is_remote_file(reference) or not (remote := parse_remote_base(reference)):
            return folder.file(reference, origin)
        repository, inside = remote
        if not (reader := self._store.repository(repository, origin)):
            message = f"{repository} has not been fetched"
            raise OutOfReachError(Gap(Cause.REMOTE_BASE, message, origin, FETCH_FIX, source=reference))
        return self._base(Folder(reader, reader.tree.resolve(".", inside, origin)), origin)

    def _base(self, folder: Folder, origin: Origin) -> Overlay:
        if folder in self._open:
            raise InputError(f"this is a cycle: {folder.path} includes itself", origin)
        if not find_kustomization(folder.reader.tree, folder.path):
            raise InputError(f"{folder.path} has no kustomization.yaml", origin)
        _check_depth(len(self._open) + 1, origin)
        return self.load(folder)

    def _check_ancestors(self, overlay: Overlay) -> None:
        """Raises InputError if an overlay includes a folder that it is in, which Kustomize takes for a cycle."""
        reader, path = overlay.folder
        while overlay.included and path != ".":
            ancestor = self._overlays.get(Folder(reader, path := parent(path)))
            if isinstance(ancestor, Overlay) and overlay.reaches(ancestor):
                message = f"this is a cycle to Kustomize: {overlay.folder.path} includes {path}, which holds it"
                raise InputError(message, overlay.kustomization.origin("resources"))


def _check_depth(depth: int, origin: Origin) -> None:
    if depth > limits.INCLUDE_DEPTH:
        raise LimitError(f"overlays are nested deeper than the limit of {limits.INCLUDE_DEPTH}", origin)


def _schema(folder: Folder, openapi: Map) -> Schema:
    if openapi.text("version") not in ("", VERSION) or (openapi.text("version") and openapi.text("path")):
        raise InputError(f"openapi takes a path, or the version {VERSION}", openapi.origin("version"))
    return Schema.of(folder.settings(openapi["path"], openapi.origin("path"))) if openapi.text("path") else BUILT_IN
