"""Records in the graph what each overlay includes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from quota_lint.model.errors import InputError
from quota_lint.model.graph import PARTS, Graph, Node, Relation
from quota_lint.render.kustomize.kustomization import find_kustomization, pinned_namespace, references
from quota_lint.source.reader import Reader
from quota_lint.source.tree import Tree, join

CHART_FILE = "Chart.yaml"


def path_node(tree: Tree, path: str) -> Node:
    """The graph's node for a path: an overlay, a chart, a plain folder or a file."""
    if not tree.is_folder(path):
        return Node("file", path)
    if find_kustomization(tree, path):
        return Node("overlay", path)
    return Node("chart" if tree.is_file(join(path, CHART_FILE)) else "folder", path)


class Includes:
    """Reads each overlay's kustomization into the graph, once."""

    def __init__(self, reader: Reader, graph: Graph) -> None:
        self.reader = reader
        self.graph = graph
        self._recorded: set[Node] = set()

    def record(self, nodes: Iterable[Node]) -> None:
        """Adds the edges of the overlays among these nodes, and of all overlays beneath them."""
        pending = list(nodes)
        while pending:
            if (node := pending.pop()).kind == "overlay" and node not in self._recorded:
                self._recorded.add(node)
                for path, relation, origin in references(self.reader, node.name):
                    with suppress(InputError):  # the build reports it
                        pending.append(path_node(self.reader.tree, path))
                        self.graph.add(node, relation, pending[-1], origin)

    def record_folder(self, folder: str, paths: Iterable[str]) -> None:
        """Adds the edges from a plain folder to the files and overlays that a deployer takes from it."""
        for path in paths:
            self.graph.add(Node("folder", folder), Relation.INCLUDES, path_node(self.reader.tree, path))

    def beneath(self, nodes: Iterable[Node]) -> dict[Node, None]:
        """These nodes, and all that they are built from."""
        self.record(nodes := list(nodes))
        return self.graph.beneath(nodes, *PARTS)

    def resource_files(self, tops: Iterable[Node], namespace: str = "") -> Iterator[tuple[str, str]]:
        """Each file that these include, with the namespace that the outermost overlay above it sets, if any does."""
        self.record(tops := list(tops))
        found = dict.fromkeys((node, namespace) for node in tops)
        pending = list(found)
        for node, outer in pending:
            if node.kind == "file":
                yield node.name, outer
                continue
            inner = outer or (pinned_namespace(self.reader, node.name) if node.kind == "overlay" else "")
            fresh = [
                (part, inner) for part in self.graph.targets(node, Relation.INCLUDES) if (part, inner) not in found
            ]
            found |= dict.fromkeys(fresh)
            pending += fresh
