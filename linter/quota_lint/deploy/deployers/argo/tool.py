"""Argo CD, as the registry sees it."""

from collections.abc import Iterable

from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.argo.application import APPLICATION, Application, Builds
from quota_lint.deploy.deployers.argo.clusters import KnownClusters
from quota_lint.deploy.deployers.interface import Deployer, EntryPoint, Result, Tool, folder_of


class Argo:
    def __init__(self, context: DeployContext) -> None:
        self._context = context
        self._clusters = KnownClusters(context)
        self._builds: Builds = {}

    def entry_points(self, bundles: list[Bundle]) -> Iterable[EntryPoint]:
        return [EntryPoint(folder_of(bundle.node), [[bundle]], shares_cluster=True) for bundle in bundles]

    def waits_for(self, deployer: Deployer) -> tuple[int, ...]:
        """An ApplicationSet waits for the Applications, which may bring the Secrets of clusters."""
        return () if deployer.object.group_kind == APPLICATION else (1,)

    def destination(self, deployer: Deployer) -> str:
        if deployer.object.group_kind != APPLICATION:
            return deployer.cluster.name
        return self._clusters.named_by(deployer.object.spec.map("destination"), deployer.cluster)

    def expand(self, deployer: Deployer, destination: str) -> Iterable[Result]:
        if deployer.object.group_kind == APPLICATION:
            return Application(
                deployer, deployer.cluster.config_name(destination), self._context, self._builds
            ).expand()
        from quota_lint.deploy.deployers.argo.application_set import ApplicationSet  # with its template engine

        return ApplicationSet(deployer, self._context, self._clusters).expand()


def make(context: DeployContext) -> Tool:
    return Argo(context)
