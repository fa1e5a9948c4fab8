"""Builds a folder as Flux does: with its kustomization rewritten, or with one made for it."""

import posixpath
from collections.abc import Iterator
from functools import cached_property

from quota_lint.deploy.deployers.flux.artifacts import Artifact
from quota_lint.deploy.deployers.overlay_edits import edited
from quota_lint.deploy.discovery.index import is_manifest, text_of
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, SubmoduleError
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import PARTS, Node
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq
from quota_lint.render.kustomize.build_metadata import ORIGIN_OPTION
from quota_lint.render.kustomize.kustomization import find_kustomization, read_leniently
from quota_lint.render.kustomize.resource import objects_of
from quota_lint.render.rendered import Rendered
from quota_lint.source.documents import Document
from quota_lint.source.scalars import Dialect
from quota_lint.source.tree import join, parent

_STRAY_FIX = "move it, list it in a .sourceignore, or give the folder a kustomization.yaml"


def refusal(error: InputError, subject: str, fix: str = "") -> Gap:
    """The gap for what makes Flux refuse a whole build, of which the rest can still be checked."""
    return Gap.of(error, subject)._replace(fix=fix, hides_defaults=False)


class Build:
    """One folder of a source, built with one set of edits."""

    def __init__(self, artifact: Artifact, folder: str, edits: Map, origin: Origin) -> None:
        self.folder = folder
        self.parts: list[str] = []  # what Flux finds in a folder that has no kustomization
        self.refusals: list[Gap] = []
        self._artifact = artifact
        self._loader = artifact.checkout.loader
        self._edits = edits
        self._origin = origin
        self._subject = f"Flux cannot build {folder}"
        self._mentioning: dict[str, list[Object]] = {}
        is_overlay = self._loader.node(folder).kind == "overlay"
        objects, gaps = self._overlay() if is_overlay else self._plain_folder()
        self.refusals += [self._refused(gap) for gap in gaps if gap.cause is Cause.OLDER_SYNTAX]
        self.refusals += self._excluded_files()
        gaps = [gap for gap in gaps if gap.cause is not Cause.OLDER_SYNTAX]
        self.rendered = Rendered(objects, [*dict.fromkeys((*gaps, *artifact.unknown_in(folder, not is_overlay)))])

    @cached_property
    def files(self) -> list[str]:
        """All the files that it is built from."""
        tree, top = self._loader.reader.tree, self._loader.node(self.folder)
        nodes = self._loader.includes.beneath([top] if top.kind == "overlay" else map(self._loader.node, self.parts))
        found = (node.name if node.kind == "file" else find_kustomization(tree, node.name) for node in nodes)
        return list(filter(None, found))

    def mentioning(self, word: str) -> list[Object]:
        """The objects that may hold a word: it is in their own text, or in a patch or anything else that is shared."""
        if word not in self._mentioning:
            objects, reader = self.rendered.objects, self._loader.reader
            own = {one.origin.path for one in objects if one.kind not in ("ConfigMap", "Secret")}
            shared = [text_of(reader, file) for file in self.files if file not in own]
            if not any(word in text for text in (repr(self._edits), *shared)):
                documents = ((one, one.origin.document) for one in objects)
                objects = [one for one, at in documents if not isinstance(at, Document) or word in at.text]
            self._mentioning[word] = objects
        return self._mentioning[word]

    def _overlay(self) -> Rendered:
        try:
            kustomization, is_as_written = read_leniently(self._loader.reader, self.folder)
        except InputError as error:
            return Rendered([], [self._loader.failed(self.folder, self._edits, error)])
        if not kustomization.get("resources"):  # Flux adds an option, so that Kustomize does not take it for empty
            options = Seq.of(self._origin, [ORIGIN_OPTION])
            kustomization, is_as_written = kustomization.fork().put("buildMetadata", options, self._origin), False
        is_plain = is_as_written and not self._edits
        return self._loader.overlay(self.folder, None if is_plain else edited(kustomization, self._edits))

    def _plain_folder(self) -> Rendered:
        loader, listed, gaps = self._loader, [], []
        for path in self._contents():
            try:
                if self._is_resource(path):
                    listed.append(path)
            except SubmoduleError as error:
                gaps.append(Gap.of(error))
            except InputError as error:
                if is_manifest(loader.reader, path, Dialect.KUSTOMIZE):
                    gaps.append(loader.broken_file(path, error))
                    self.parts.append(path)
                else:
                    subject = f"{self._subject}, where it takes every YAML file for a manifest"
                    self.refusals.append(refusal(error, subject, _STRAY_FIX))
        self.parts += listed
        loader.includes.record_folder(self.folder, listed)
        resources = Seq.of(self._origin, [posixpath.relpath(f"/{path}", f"/{self.folder}") for path in listed])
        kustomization = edited(Map.of(self._origin, {"resources": resources}), self._edits)
        objects, missing = loader.overlay(self.folder, kustomization) if listed or self._edits else ([], [])
        if namespace := self._edits.text("namespace"):
            gaps = [gap.within(namespace) for gap in gaps]
        return Rendered(objects, [*gaps, *missing])

    def _contents(self) -> Iterator[str]:
        """The YAML files, overlays and empty folders beneath the folder. An overlay stands for all that is in it."""
        loader, tree, pending = self._loader, self._loader.reader.tree, [self.folder]
        while pending:
            path = pending.pop()
            if not tree.is_folder(path):
                if path.endswith((".yaml", ".yml")) and self._is_in_source(path):
                    yield tree.resolve(".", path, self._origin)
            elif loader.node(path).kind == "overlay" and self._is_in_source(find_kustomization(tree, path) or ""):
                yield path
            elif names := tree.entries(path):
                pending += [join(path, name) for name in reversed(names)]
            elif self._artifact.has_submodules:
                yield path

    def _is_in_source(self, file: str) -> bool:
        is_carried = not self._loader.reader.tree.is_repository or self._loader.is_carried(file)
        return is_carried and file not in self._artifact.excluded

    def _is_resource(self, path: str) -> bool:
        """Whether to list a path in the kustomization. Raises InputError for a file that Flux cannot decode."""
        reader = self._loader.reader
        if reader.tree.is_folder(path):
            reader.tree.require_checked_out(path, self._origin)
            return bool(reader.tree.entries(path))
        for one in objects_of(reader.manifest(path, Dialect.KUSTOMIZE)):
            if not one.name:
                raise InputError("this object has no name", one.origin)
        return is_manifest(reader, path, Dialect.KUSTOMIZE)

    def _refused(self, older: Gap) -> Gap:
        return refusal(InputError(older.message, older.origin), self._subject, older.fix)

    def _excluded_files(self) -> Iterator[Gap]:
        """A refusal for the first file that a kustomization names and that the source leaves out."""
        graph, tree = self._loader.includes.graph, self._loader.reader.tree
        for file in filter(self._artifact.excluded.__contains__, self.files):
            is_kustomization = find_kustomization(tree, parent(file)) == file
            node = Node("overlay", parent(file)) if is_kustomization else Node("file", file)
            origin = next(filter(None, graph.sources(node, *PARTS).values()), self._origin)
            yield refusal(InputError(f"its source leaves out {file}", origin), self._subject)
            return
