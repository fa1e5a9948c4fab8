"""Sorts the files under the given paths into overlays, charts and plain files."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from posixpath import basename

from quota_lint.deploy.discovery.conventions import NameHint, file_hint, folder_hint
from quota_lint.deploy.discovery.includes import CHART_FILE, Includes
from quota_lint.deploy.discovery.index import KindIndex, is_manifest, kinds_in, text_of
from quota_lint.deploy.discovery.scanning import Scan
from quota_lint.deploy.kinds import Kinds
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, LostInputError
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import PARTS, Node, Relation
from quota_lint.model.objects import GroupKind, Object
from quota_lint.model.origin import Origin, Place
from quota_lint.render.kustomize.kustomization import FILE_NAMES, is_component
from quota_lint.source.tree import EntryType, join, lineage, parent

_CHART_FOLDERS = ("templates", "charts", "crds", "ci", "files", "tests")


class Inventory:
    """The overlays, charts and files that were scanned, and which of them could be applied by themselves."""

    def __init__(self, scan: Scan, includes: Includes, kinds: Kinds) -> None:
        self.scan = scan
        self._includes = includes
        self._graph = includes.graph
        self._reader = includes.reader
        self._kinds = kinds
        self._folder_hint = cache(self._find_folder_hint)
        self.left_out_by = cache(self._left_out_by)
        chart_folders = {parent(file): None for file in scan.files if basename(file) == CHART_FILE}
        inner = {join(chart, name) for chart in chart_folders for name in _CHART_FOLDERS}
        self._is_in_chart = cache(lambda folder: not inner.isdisjoint(lineage(folder)))
        self.charts = {chart: None for chart in chart_folders if not self._is_in_chart(chart)}
        self._kustomizations = {file: None for file in scan.files if self._is_kustomization(file)}
        self.overlays = {parent(file): None for file in self._kustomizations}

    def _is_kustomization(self, file: str) -> bool:
        """Whether a file is Kustomize's. A Flux Kustomization, often in a file named after its kind, is not."""
        if basename(file) not in FILE_NAMES or self._is_in_chart(parent(file)):
            return False
        text = text_of(self._reader, file)
        named = {kind for kind in self._kinds.entries if kind[0] in text}
        return not named or named.isdisjoint(kinds_in(self._reader, file))

    def chart_of(self, file: str) -> str | None:
        """The chart that a file is part of, as a template, as values or as its Chart.yaml."""
        folder, name = parent(file), basename(file)
        if self._is_in_chart(folder) or (folder in self.charts and ("values" in name or name == CHART_FILE)):
            return next((above for above in lineage(folder) if above in self.charts), None)
        return None

    @cached_property
    def _readable(self) -> list[str]:
        """The files that may hold objects."""
        return self.scan.worth_reading(file for file in self.scan.files if file not in self._kustomizations)

    @cached_property
    def files(self) -> list[str]:
        """The files that may hold objects and are no part of a chart."""
        return [file for file in self._readable if not (self.charts and self.chart_of(file))]

    @cached_property
    def index(self) -> KindIndex:
        return KindIndex(self._reader, self.files)

    @cached_property
    def _listed(self) -> set[str]:
        """The paths that some kustomization names, and the links to those."""
        listed = {node.name for node in self._includes.beneath(Node("overlay", folder) for folder in self.overlays)}
        links = (file for file in self.files if listed and self._reader.tree.type_of(file) is EntryType.LINK)
        return listed | {link for link in links if self.scan.target(link) in listed}

    @cached_property
    def unlisted(self) -> dict[str, str]:
        """The files beneath an overlay that no kustomization lists, each with the nearest such overlay."""
        above = cache(lambda folder: next((each for each in lineage(folder) if each in self.overlays), None))
        files = (file for file in self.files if file not in self._listed and file not in self.scan.given)
        return {file: overlay for file in files if (overlay := above(parent(file)))} if self.overlays else {}

    def is_beside_listed(self, file: str) -> bool:
        """Whether a file shares its folder with a kustomization, or with a file that one lists."""
        return parent(file) in self._managed_folders

    @cached_property
    def _managed_folders(self) -> set[str]:
        return {*self.overlays, *(parent(path) for path in self._listed if self._reader.tree.is_file(path))}

    @cached_property
    def roots(self) -> list[Node]:
        """The overlays and charts that nothing includes, and one overlay of each ring that includes itself."""
        charts = [Node("chart", chart) for chart in self.charts if not self._is_library(chart)]
        self._includes.record(overlays := [Node("overlay", folder) for folder in self.overlays])
        tops = [node for node in (*overlays, *charts) if node.name in self.scan.given or not self.includers(node)]
        reached = self._graph.beneath(tops, *PARTS)
        if unreached := [node for node in overlays if node not in reached]:
            tops += self._rings(unreached)
        return [node for node in tops if node.kind == "chart" or not is_component(self._reader, node.name)]

    def _is_library(self, chart: str) -> bool:
        with suppress(InputError):
            return self._reader.settings(join(chart, CHART_FILE)).text("type") == "library"
        return False

    def _rings(self, unreached: list[Node]) -> list[Node]:
        import networkx

        rings = networkx.condensation(self._graph.network(*PARTS).subgraph(unreached))
        return sorted(min(rings.nodes[ring]["members"]) for ring in rings if not rings.in_degree(ring))

    def includers(self, node: Node) -> list[str]:
        """The overlays that include a node. An example does not make a base out of what it includes."""
        overlays = (other for other in self._graph.sources(node, *PARTS) if other.kind == "overlay")
        return [other.name for other in overlays if self.name_hint(node) or not self.name_hint(other)]

    @cached_property
    def standalone(self) -> list[Node]:
        """What could be applied by itself: the roots, and the files away from any overlay, whatever their names."""
        loose = (file for file in self.files if file not in self._listed and file not in self.unlisted)
        return [*self.roots, *(Node("file", file) for file in loose)]

    def _left_out_by(self, node: Node) -> NameHint | None:
        """The name that leaves a path out. Where there is nothing else, examples and tests count too."""
        hint = self.name_hint(node)
        return hint if hint and self._has_other_input else None

    def not_left_out(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes if not self.left_out_by(node)]

    @cached_property
    def _has_other_input(self) -> bool:
        return any(self.is_input(node) for node in self.standalone if not self.name_hint(node))

    def is_input(self, node: Node) -> bool:
        """Whether a node is an overlay, a chart or a manifest."""
        return node.kind != "file" or is_manifest(self._reader, node.name)

    def name_hint(self, node: Node) -> NameHint | None:
        """The folder or file whose name would leave a path out. Names above a given path do not count."""
        if node.kind != "file":
            return self._folder_hint(node.name)
        return None if node.name in self.scan.given else self._folder_hint(parent(node.name)) or file_hint(node.name)

    def _find_folder_hint(self, folder: str) -> NameHint | None:
        if folder in self.scan.given or folder in (".", ".."):
            return None
        above = self._folder_hint(parent(folder))
        if above and above.is_example:
            return above
        own = folder_hint(folder, self._reader.tree.entries(parent(folder)))
        return own if own and (own.is_example or not above) else above

    def holders(self, kinds: frozenset[GroupKind]) -> dict[Node, None]:
        """The files that hold one of these kinds, and the overlays that include those files."""
        self._includes.record(Node("overlay", folder) for folder in self.overlays)
        files = (path for file in self.index.holding(kinds) for path in (file, self.scan.target(file)))
        return self._graph.above((Node("file", file) for file in files), *PARTS)

    def written(self, kinds: frozenset[GroupKind]) -> Iterator[Object]:
        """The objects of these kinds as they are written, in any file that can be read and is not a patch."""
        for one in self.index.objects(kinds):
            if not self._graph.sources(Node("file", one.origin.path), Relation.PATCHES):
                yield one

    @cached_property
    def entry_nodes(self) -> list[Node]:
        """The roots and files that may hold a Flux Kustomization or an Argo CD Application."""
        holders, groups = self.holders(self._kinds.entries), {group for group, _ in self._kinds.entries}
        templates = (file for file in self._readable if self.charts and self._is_in_chart(parent(file)))
        charts = {
            self.chart_of(file) for file in templates if any(map(text_of(self._reader, file).__contains__, groups))
        }
        nodes = [node for node in self.standalone if node in holders or (node.kind == "chart" and node.name in charts)]
        # An Application often sits beside the overlay that it deploys. Beside a list of others, it is switched off.
        beside = (
            Node("file", file) for file, overlay in self.unlisted.items() if Node("overlay", overlay) not in holders
        )
        return self.not_left_out([*nodes, *filter(holders.__contains__, beside)])

    def gaps(self) -> list[Gap]:
        """A gap for all that this machine hides, deployed or not; or else one for there being no input at all."""
        hidden = (*self.scan.gaps, *self._lost((*self._kustomizations, *self.files)))
        gaps = [gap for gap in hidden if not self._is_example(gap.origin.path)]
        files = (Node("file", file) for file in self.files)
        if gaps or self.overlays or self.charts or not self.scan.paths or any(map(self.is_input, files)):
            return gaps
        if any(map(self._kinds.is_entry_file, self.scan.files)):
            return gaps
        message = "there are no manifests, overlays or charts here"
        return [Gap(Cause.NO_MANIFESTS, message, Origin.at(Place(self.scan.paths[0])), notable=True).within()]

    def _lost(self, files: Iterable[str]) -> Iterator[Gap]:
        for file in files:
            try:
                self._reader.text(file)
            except InputError as error:
                if isinstance(error, LostInputError):
                    yield Gap.of(error)._replace(unread_path=file)

    def _is_example(self, path: str) -> bool:
        hint = self.name_hint(Node("folder" if self._reader.tree.is_folder(path) else "file", path))
        return bool(hint and hint.is_example)
