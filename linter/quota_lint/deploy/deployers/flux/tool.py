"""Flux, as the registry sees it."""

from collections.abc import Iterable

from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.flux.controllers import Controllers
from quota_lint.deploy.deployers.flux.entry_points import entry_points
from quota_lint.deploy.deployers.flux.helm_release import HelmReleases
from quota_lint.deploy.deployers.flux.kinds import HELM_RELEASE, KUSTOMIZATION
from quota_lint.deploy.deployers.flux.kustomization import Kustomizations
from quota_lint.deploy.deployers.flux.references import count_missing
from quota_lint.deploy.deployers.flux.sources import FluxSources
from quota_lint.deploy.deployers.interface import Deployer, EntryPoint, Result, Tool
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap


class Flux:
    def __init__(self, context: DeployContext) -> None:
        self._context = context
        sources, controllers = FluxSources(context), Controllers(context.inventory)
        self._expanders = {
            KUSTOMIZATION: Kustomizations(context, sources, controllers).expand,
            HELM_RELEASE: HelmReleases(context, sources, controllers).expand,
        }

    def entry_points(self, bundles: list[Bundle]) -> Iterable[EntryPoint]:
        return entry_points(self._context, bundles)

    def waits_for(self, deployer: Deployer) -> tuple[int, ...]:
        """A release that lacks something waits for every Kustomization, since only those can bring it."""
        missing = count_missing(deployer)
        return (deployer.object.group_kind == HELM_RELEASE, missing) if missing else ()

    def destination(self, deployer: Deployer) -> str:
        """The cluster that an object deploys to. With a `kubeConfig`, it is named after what holds that."""
        config = deployer.object.spec.map("kubeConfig")
        name = config.map("secretRef").text("name") or config.map("configMapRef").text("name")
        return name.removesuffix("-kubeconfig") or deployer.cluster.name

    def expand(self, deployer: Deployer, destination: str) -> Iterable[Result]:
        one = deployer.object
        if expand := self._expanders.get(one.group_kind):
            return expand(deployer, deployer.cluster.config_name(destination))
        return [Gap(Cause.RESOURCE_SET, f"the templates of {one} are not evaluated", one.origin, hides_defaults=False)]


def make(context: DeployContext) -> Tool:
    return Flux(context)
