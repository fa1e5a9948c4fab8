"""Gives every file a role and a reason."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from posixpath import basename

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.discovery.includes import CHART_FILE
from quota_lint.deploy.discovery.scanning import has_input_name
from quota_lint.deploy.placement.placing import Placement
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import Cluster
from quota_lint.model.files import FileRole, Role
from quota_lint.model.graph import PARTS, Node, Relation
from quota_lint.model.prose import listed
from quota_lint.render.kustomize.kustomization import find_kustomization
from quota_lint.render.rendered import Rendered
from quota_lint.source.tree import parent

_Verdict = tuple[Role, str]


def file_roles(clusters: list[Cluster], placement: Placement, context: DeployContext) -> list[FileRole]:
    """Every file that was scanned or built from, in path order. It parses what the run had no need to."""
    return _FileRoles(clusters, placement, context).roles()


def left_out_by_name(placement: Placement, context: DeployContext) -> list[str]:
    """The folders and files whose names leave a manifest, an overlay or a chart out."""
    inventory, found = context.inventory, dict[str, None]()
    for node in placement.left_out:
        if (hint := inventory.left_out_by(node)) and hint.path not in found and inventory.is_input(node):
            found[hint.path] = None
    return sorted(found)


class _FileRoles:
    def __init__(self, clusters: list[Cluster], placement: Placement, context: DeployContext) -> None:
        self._context = context
        self._reader = context.loader.reader
        self._counted = self._clusters_by_path(clusters)
        # Of two that apply to one path, the later wins.
        self._verdicts: dict[str, _Verdict] = {}
        for node, why in placement.left_out.items():
            self._verdicts |= dict.fromkeys(self._paths([node]), (Role.LEFT_OUT, self._of(node, why.reason)))
        self._verdicts |= {node.name: (Role.LEFT_OUT, why.reason) for node, why in placement.left_out.items()}
        for cluster in clusters:  # an overlay is deployed even if all that it lists is remote
            deployed = (node for node, _ in cluster.objects_by_source if node.kind == "overlay")
            verdict = Role.COUNTED, f"it is part of {_named([cluster.name])}"
            self._verdicts |= dict.fromkeys(self._paths(deployed), verdict)
        self._unread: dict[str, str] = {}
        gaps = [*context.inventory.gaps(), *(gap for cluster in clusters for gap in cluster.gaps)]
        for gap in reversed(gaps):
            if gap.unread_path:
                node = context.loader.node(gap.unread_path)
                self._verdicts |= dict.fromkeys(self._paths([node]), (Role.UNREAD, gap.message))
                self._unread |= {node.name: gap.message} if node.kind == "file" else {}
            elif gap.cause is Cause.REMOTE_CHART and basename(gap.origin.path) == CHART_FILE:
                self._verdicts.setdefault(parent(gap.origin.path), (Role.UNREAD, gap.message))
            elif gap.cause is Cause.UNPAIRED_QUOTA:
                self._verdicts[gap.origin.path] = Role.LEFT_OUT, gap.message

    def roles(self) -> list[FileRole]:
        scan = self._context.inventory.scan
        built = [path for path in self._counted if self._reader.tree.is_file(path)]
        found = {path: self._verdict(path) for path in (*scan.files, *built)}
        found |= {gap.origin.path: (Role.UNREAD, gap.message) for gap in scan.gaps}
        excluded = (Role.LEFT_OUT, "the config excludes it")
        found |= {path: excluded if has_input_name(path) else _OTHER for path in scan.excluded if path not in found}
        return [FileRole(path, *found[path]) for path in sorted(found)]

    def _verdict(self, file: str) -> _Verdict:
        if file in self._unread:
            return Role.UNREAD, self._unread[file]
        if (real := self._context.inventory.scan.target(file)) != file and file not in self._verdicts:
            return (
                (Role.OTHER, f"it is a link to the folder {real}")
                if self._reader.tree.is_folder(real)
                else self._verdict(real)
            )
        chart = self._context.inventory.chart_of(file)
        if clusters := self._counted.get(file):
            return Role.COUNTED, f"it is part of {_named(clusters)}"
        if chart and _is_spare_values(file, chart):
            return Role.LEFT_OUT, f"no release gives these values to the chart {chart}"
        if chart in self._counted:
            return Role.COUNTED, f"its chart is part of {_named(self._counted[chart])}"
        return self._uncounted(file, chart or file)

    def _uncounted(self, file: str, path: str) -> _Verdict:
        """The verdict on a file that is in no cluster. `path` is its chart, or else the file itself."""
        inventory, graph = self._context.inventory, self._context.graph
        is_part = path != file or bool(graph.sources(Node("file", file), *PARTS))
        is_kustomization = (
            parent(file) in inventory.overlays and find_kustomization(self._reader.tree, parent(file)) == file
        )
        if not (is_part or is_kustomization):
            objects, gaps = self._contents(file)
            if not objects and not gaps:
                return _OTHER
            if not objects and not inventory.left_out_by(Node("file", file)):
                return Role.UNREAD, gaps[0].message
        if verdict := self._verdicts.get(path):
            return verdict
        if path != file:
            return Role.LEFT_OUT, f"the chart {path} makes no object, or only others use it"
        return (
            Role.LEFT_OUT,
            "nothing that is deployed includes it" if is_part or is_kustomization else "nothing deploys it",
        )

    def _contents(self, file: str) -> Rendered:
        is_input = has_input_name(file) and self._reader.tree.is_file(self._context.inventory.scan.target(file))
        return self._context.loader.files([file]) if is_input else Rendered([], [])

    def _clusters_by_path(self, clusters: list[Cluster]) -> dict[str, dict[str, None]]:
        """For each path, the clusters that are built from it, or whose deployers read it."""
        graph, found = self._context.graph, defaultdict[str, dict[str, None]](dict)
        # The files of a folder that no deployer takes may each have gone to another cluster.
        is_split = cache(lambda node: {each.kind for each in graph.sources(node, Relation.DEPLOYS)} == {"cluster"})
        for cluster in clusters:
            deployed = graph.targets(Node("cluster", cluster.name), Relation.DEPLOYS)
            split = {node for node in deployed if node.kind == "folder" and is_split(node)}
            own = (one.origin.path for node, objects in cluster.objects_by_source if node in split for one in objects)
            for path in (*own, *self._paths(node for node in deployed if node not in split)):
                found[path][cluster.name] = None
        for deployer, files in graph.edges(Relation.READS).items():
            for file in files:
                found[file.name][deployer.cluster] = None
        for entry in self._context.config.charts:
            for layer in entry.values:
                found[layer.document.path]["the config"] = None
        return found

    def _paths(self, nodes: Iterable[Node]) -> Iterator[str]:
        """The files and charts that these are built from, by the graph."""
        for node in self._context.loader.includes.beneath(nodes):
            if node.kind in ("file", "chart"):
                yield node.name
            elif node.kind == "overlay":
                yield find_kustomization(self._reader.tree, node.name) or node.name

    @staticmethod
    def _of(node: Node, reason: str) -> str:
        return reason if node.kind == "file" else f"{node.name} is left out, because {reason}"


_OTHER: _Verdict = (Role.OTHER, "it holds no Kubernetes object")


def _named(clusters: Iterable[str]) -> str:
    return listed(("the top folder" if name == "." else name for name in clusters), most=3)


def _is_spare_values(file: str, chart: str) -> bool:
    name = basename(file)
    return name != "values.yaml" and name.endswith((".yaml", ".yml")) and ("values" in name and parent(file) == chart)
