"""Which overlays and deployers may take a line from a file, though no budget shows it."""

from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename, normpath

from quota_lint.config.project import Project
from quota_lint.deploy.discovery.includes import Includes, path_node
from quota_lint.deploy.discovery.index import text_of
from quota_lint.model.analysis import Analysis
from quota_lint.model.errors import InputError
from quota_lint.model.files import Role
from quota_lint.model.graph import PARTS, Node
from quota_lint.model.regex import regex
from quota_lint.render.kustomize.kustomization import FILE_NAMES
from quota_lint.source.tree import lineage, parent

_DEPLOYER = regex(r"(?:fluxcd|argoproj)\.io/")
# A deployer's path, up to any pattern or template in it.
_PATH = regex(r"""\b(?:path|chart)"?: *["']?((?:[\w.-]*/)*(?:[\w.-]+(?=[\s"',}]|$))?)""")


class UncountedUsers:
    """What is broken, unread or excluded in a repository, by the paths that it would deploy."""

    def __init__(self, project: Project, analysis: Analysis) -> None:
        self._reader, self._graph = project.reader, analysis.graph
        self._users: dict[Node, list[str]] = {}
        self._hidden: list[str] = []  # overlays of which nothing can be seen
        for path, role, _ in analysis.fleet.files():
            if role is Role.UNREAD:
                self._add_file(path, f"{project.shown(path)} (not read)")
            elif role is Role.LEFT_OUT and project.config.excludes and project.config.excludes(path):
                self._add_file(path, f"{project.shown(path)} (excluded)")
        for cluster in analysis.fleet.clusters:  # a deployer may fail to build a path that another one builds
            for path in filter(None, (gap.unread_path for gap in cluster.gaps)):
                with suppress(InputError):
                    self._users.setdefault(path_node(self._reader.tree, path), [f"{cluster.name} (not read)"])
        Includes(self._reader, self._graph).record(self._users)

    def of(self, file: str) -> list[str]:
        """The names of those that may deploy this file."""
        own = Node("overlay", parent(file)) if basename(file) in FILE_NAMES else Node("file", file)
        above = self._graph.above([own, *(Node("chart", folder) for folder in lineage(parent(file)))], *PARTS)
        folders = {Node("folder", folder) for node in above for folder in lineage(parent(node.name))}
        named = {name for node in (*above, *folders) for name in self._users.get(node, ())}
        return sorted(named.union(self._hidden if any(node.kind == "overlay" for node in above) else ()))

    def _add_file(self, path: str, name: str) -> None:
        text, is_kustomization = text_of(self._reader, path), basename(path) in FILE_NAMES
        if not text and (is_kustomization or self._reader.tree.is_folder(path)):
            self._hidden.append(name)
        overlays = [Node("overlay", parent(path))] if is_kustomization else []
        for node in (*overlays, *self._deployed(text)):
            self._users.setdefault(node, []).append(name)

    def _deployed(self, text: str) -> Iterator[Node]:
        """The paths that a file's deployers name. They are found by a search, since the file may not parse."""
        for written in filter(None, _PATH.findall(text) if _DEPLOYER.search(text) else ()):
            with suppress(InputError):
                yield path_node(self._reader.tree, self._reader.tree.real(normpath(written)))
