"""What the phases after discovery work with."""

from posixpath import basename

from quota_lint.config.settings import ClusterSettings, Config
from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.discovery.inventory import Inventory
from quota_lint.deploy.loading import Loader
from quota_lint.deploy.lone_charts import LoneCharts
from quota_lint.deploy.repositories import Repositories
from quota_lint.deploy.variables import Variable, Variables, substitute, variables_in
from quota_lint.model.graph import Node
from quota_lint.render.helm.engine import Helm
from quota_lint.render.rendered import Rendered
from quota_lint.render.store import Store


class DeployContext:
    """One run's inventory and settings, and the means to load any path."""

    def __init__(
        self, inventory: Inventory, config: Config, loader: Loader, helm: Helm, store: Store, top_folder: str
    ) -> None:
        self.inventory = inventory
        self.config = config
        self.loader = loader
        self.helm = helm
        self.kinds = loader.kinds
        self.graph = loader.includes.graph
        self.repositories = Repositories(loader, inventory.scan.paths, store)
        self.lone_charts = LoneCharts(loader, helm, config)
        self._top_folder = top_folder
        self._settings = {cluster.name: cluster for cluster in config.clusters}

    @property
    def repository_name(self) -> str:
        """What the cluster of the top folder is called. The remote's name is the same in every clone."""
        return min(self.repositories.own_names, default=self._top_folder)

    def settings(self, cluster: str) -> ClusterSettings | None:
        """The config's entry for a cluster. `production` there is also the cluster `clusters/production`."""
        return self._settings.get(cluster) or self._settings.get(basename(cluster))

    def variables(self, cluster: str) -> dict[str, Variable | None]:
        own = self.settings(cluster)
        return variables_in(self.config.variables) | (variables_in(own.variables) if own else {})

    def with_variables(self, rendered: Rendered, cluster: str) -> Rendered:
        """Objects with the config's variables filled in, as `envsubst` may without Flux. Other variables stay."""
        known = self.variables(cluster) if self.config.variables or self._settings else None
        return substitute(rendered, Variables(known, complete=False)) if known else rendered

    def load(self, nodes: list[Node], cluster: str = "", namespace: str = "") -> list[Bundle]:
        """One bundle for each overlay, chart and file, as it is with no deployer."""
        namespace = namespace or self.config.namespace
        charts = self.lone_charts.load([node for node in nodes if node.kind == "chart"], cluster, namespace)
        bundles = []
        for node in nodes:
            if node in charts:
                bundles.append(charts[node])
            elif node.kind != "chart":
                found = self.loader.overlay(node.name) if node.kind == "overlay" else self.loader.files([node.name])
                bundles.append(Bundle.of(node, self.kinds, self.with_variables(found, cluster), namespace))
        return bundles
