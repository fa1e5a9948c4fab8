"""Turns the overlays and files of one repository into objects, and whatever stops that into gaps."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from quota_lint.deploy import unread
from quota_lint.deploy.discovery.includes import Includes, path_node
from quota_lint.deploy.discovery.index import read_applied
from quota_lint.deploy.discovery.unparsed import other_format
from quota_lint.deploy.kinds import Kinds
from quota_lint.deploy.reuse import SharedBuilds
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Graph, Node
from quota_lint.model.values import Map
from quota_lint.render.helm.engine import Helm
from quota_lint.render.rendered import Rendered
from quota_lint.render.store import Store
from quota_lint.source.reader import Reader, is_piped
from quota_lint.source.tree import join, lineage

if TYPE_CHECKING:
    from quota_lint.render.kustomize.engine import Kustomizer


class Loader:
    """Builds overlays and reads files. It never raises InputError: what is broken comes back as a gap."""

    def __init__(
        self, reader: Reader, graph: Graph, kinds: Kinds, helm: Helm, store: Store, shared: SharedBuilds | None = None
    ) -> None:
        self.reader = reader
        self.kinds = kinds
        self.includes = Includes(reader, graph)
        self._helm = helm
        self._store = store
        self._shared = shared
        self._listings: dict[str, dict[str, None]] = {}

    @cached_property
    def kustomizer(self) -> Kustomizer:
        from quota_lint.render.kustomize.engine import Kustomizer

        return Kustomizer(self.reader, self._helm, self._store)

    def for_repository(self, reader: Reader) -> Loader:
        """A loader for another tree, whose paths stay out of this one's graph."""
        return Loader(reader, Graph(), self.kinds, self._helm, self._store)

    def listing(self, folder: str) -> dict[str, None]:
        """The files beneath a folder that git carries."""
        if folder not in self._listings:
            self._listings[folder] = dict.fromkeys(self.reader.tree.scan(folder))
        return self._listings[folder]

    def is_carried(self, file: str) -> bool:
        """False for a file that git ignores: a deployer reads a commit, and never sees it."""
        return file in self.listing(next((folder for folder in lineage(file) if folder in self._listings), "."))

    def node(self, path: str) -> Node:
        return path_node(self.reader.tree, path)

    def overlay(self, folder: str, kustomization: Map | None = None) -> Rendered:
        """Builds an overlay. `kustomization` stands in for the folder's own file."""
        self.includes.record([self.node(folder)])
        shared = self._shared if kustomization is None else None
        if shared and (built := shared.borrowed(folder, self.includes)):
            return built
        try:
            built = self.kustomizer.build(folder, kustomization)
        except InputError as error:
            return Rendered([], [self.failed(folder, kustomization, error)])
        if shared and self.kustomizer.is_reusable(folder):
            shared.offer(folder, self.includes, built)
        return built

    def failed(self, folder: str, kustomization: Map | None, error: InputError) -> Gap:
        """The gap that an overlay leaves when it cannot be built."""
        tops = [self.node(folder)]
        if kustomization and tops[0].kind != "overlay":
            tops = [self.node(posixpath.normpath(join(folder, name))) for name in kustomization.seq("resources")]
        namespace = str(kustomization.get("namespace") or "") if kustomization else ""
        return unread.failed_overlay(self.includes, folder, tops, namespace, Gap.of(error, f"{folder} cannot be built"))

    def files(self, paths: Iterable[str], deployed: bool = False) -> Rendered:
        """Reads files as kubectl does. Unless they are known to be `deployed`, what is no manifest is passed over."""
        rendered = Rendered([], [])
        for path in paths:
            if not deployed and other_format(path):
                rendered.gaps.extend(unread.foreign_file(self.reader, self.kinds, path))
                continue
            try:
                objects, strays = read_applied(self.reader, path)
            except InputError as error:
                rendered.gaps.extend(
                    unread.unparsed_file(self.reader, self.kinds, path, error, deployed or is_piped(path))
                )
                continue
            rendered.objects.extend(objects)
            if strays:
                rendered.gaps.append(
                    self.broken_file(path, strays[0])._replace(holds_quota=False, unread_path="" if objects else path)
                )
            elif not objects and is_piped(path):
                rendered.gaps.extend(unread.piped_without_objects(self.reader, path))
            elif not objects:
                rendered.gaps.extend(unread.foreign_file(self.reader, self.kinds, path))
        return rendered

    def broken_file(self, path: str, error: InputError) -> Gap:
        return unread.broken_file(self.reader, self.kinds, path, error)
