"""Renders the charts that no deployer names: with their defaults, and with each environment's values file.

A chart with one of those files is a node of the kind `chart` that bears the file's name.
"""

from posixpath import basename

from quota_lint.config.settings import Config
from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.discovery.conventions import release_name, words
from quota_lint.deploy.discovery.includes import CHART_FILE
from quota_lint.deploy.loading import Loader
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Node, Relation
from quota_lint.model.origin import Origin, Place
from quota_lint.model.regex import regex
from quota_lint.render.helm.engine import Helm
from quota_lint.render.helm.hooks import with_hooks_in_turn
from quota_lint.render.helm.loader import readable_templates
from quota_lint.render.helm.release import LocalChart, Release
from quota_lint.render.helm.unrendered import unrendered
from quota_lint.render.rendered import Rendered
from quota_lint.source.tree import join, parent

_ENVIRONMENT_VALUES = regex(r"(?:values[-_.][^/]+|[^/]+[-_.]values)\.ya?ml")
# A file with one of these words in its name is a model for others, or goes with another.
_NO_ENVIRONMENT = frozenset(
    {"example", "examples", "sample", "template", "tpl", "dist", "bak", "backup", "orig", "old", "disabled"}
    | {"secret", "secrets", "enc", "sops", "schema", "base", "common", "default", "defaults", "global", "shared"}
)


def chart_folder(node: Node) -> str:
    return parent(node.name) if _ENVIRONMENT_VALUES.fullmatch(basename(node.name)) else node.name


def cluster_name(path: str) -> str:
    """`shop (values-prod.yaml)` for `shop/values-prod.yaml`. Any other path is its own name."""
    folder, _, name = path.rpartition("/")
    return f"{folder or 'chart'} ({name})" if _ENVIRONMENT_VALUES.fullmatch(name) else path


class LoneCharts:
    def __init__(self, loader: Loader, helm: Helm, config: Config) -> None:
        self._loader = loader
        self._helm = helm
        self._config = config

    def with_environments(self, nodes: list[Node]) -> list[Node]:
        """The charts among these nodes, each followed by its environments."""
        return [each for node in nodes if node.kind == "chart" for each in (node, *self._environments(node))]

    def start(self, charts: list[Node]) -> None:
        """Has Helm render these charts in the background, for a later `load`."""
        for node in charts:
            if isinstance(release := self._release(node, "", self._config.namespace), Release):
                self._helm.start(release)

    def load(self, charts: list[Node], cluster: str, namespace: str) -> dict[Node, Bundle]:
        """The bundles of these charts. Defaults that lack a value are left out if an environment completes them."""
        prepared = {node: self._release(node, cluster, namespace) for node in charts}
        releases = {node: each for node, each in prepared.items() if isinstance(each, Release)}
        rendered = dict(zip(releases, self._helm.render(list(releases.values())), strict=True))
        completed = {chart_folder(node) for node, each in rendered.items() if each.objects}
        bundles = {}
        for node, each in prepared.items():
            objects, gaps = with_hooks_in_turn(rendered[node], each) if isinstance(each, Release) else each
            if node.name != chart_folder(node):
                gaps = [gap._replace(unread_path=gap.unread_path and node.name) for gap in gaps]
            if objects or node.name not in completed or not any(gap.cause is Cause.CHART_VALUE_MISSING for gap in gaps):
                bundles[node] = Bundle.of_release(node, self._loader.kinds, Rendered(objects, gaps), namespace)
        return bundles

    def _environments(self, chart: Node) -> list[Node]:
        """A node for each environment's values file. Empty if the config already gives the chart one of them."""
        tree, graph = self._loader.reader.tree, self._loader.includes.graph
        names = filter(_ENVIRONMENT_VALUES.fullmatch, sorted(tree.entries(chart.name)))
        files = [join(chart.name, name) for name in names if words(name).isdisjoint(_NO_ENVIRONMENT)]
        if any(layer.document.path in files for entry in self._config.charts for layer in entry.values):
            return []
        excludes = self._config.excludes
        nodes = [Node("chart", file) for file in files if tree.is_file(file) and not (excludes and excludes(file))]
        for node in nodes:
            graph.add(node, Relation.INCLUDES, chart)
            graph.add(node, Relation.INCLUDES, Node("file", node.name))
        return nodes

    def _release(self, node: Node, cluster: str, namespace: str) -> Release | Rendered:
        folder, reader = chart_folder(node), self._loader.reader
        source, origin = LocalChart(reader, folder), Origin.at(Place(join(folder, CHART_FILE)))
        try:
            values = (reader.settings(node.name),) if node.name != folder else ()
        except InputError as error:
            gap = Gap.of(error)._replace(unread_path=node.name)
            return Rendered([], [unrendered(gap, readable_templates(source), namespace)])
        return Release(
            source, release_name(basename(folder)), namespace, values, origin, cluster or cluster_name(node.name)
        )
