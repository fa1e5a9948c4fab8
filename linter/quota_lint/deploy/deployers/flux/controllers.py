"""The defaults of a cluster's Flux controllers, where git shows their versions or feature gates."""

import re
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from quota_lint.deploy.deployers.flux.kinds import BOOTSTRAP, FLUX_INSTANCE, HELM_RELEASE
from quota_lint.deploy.deployers.interface import ClusterView
from quota_lint.deploy.discovery.inventory import Inventory
from quota_lint.model.errors import InputError
from quota_lint.model.objects import Object

_FLUX_2_9 = {"kustomize-controller": (1, 9), "helm-controller": (1, 6)}
_VERSION = r"(\d{1,4})\.(\d{1,4})"
_INSTANCE_RELEASE = "flux-instance"  # the Flux Operator's chart, whose `instance` value is a FluxInstance's spec


class _Settings(NamedTuple):
    text: str = ""  # holds the feature gates
    is_older: bool | None = None  # it is from before Flux 2.9; None if that is not known

    def gate(self, name: str, default: bool | None) -> bool | None:
        found = re.search(rf"{name}=(true|false)", self.text)
        return found[1] == "true" if found else default


class Controllers:
    """Finds the settings of the controllers in each cluster."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory

    def require_set_variables(self, cluster: ClusterView) -> bool | None:
        """Whether a variable with no value and no default fails the build. None if git does not show."""
        settings = self._settings(cluster, "kustomize-controller")
        return settings.gate(
            "StrictPostBuildSubstitutions", default=None if settings.is_older is None else not settings.is_older
        )

    def post_render_hooks(self, cluster: ClusterView) -> bool:
        """Whether hooks go through the post-renderers of a release that does not say. By default, as in 2.9."""
        settings = self._settings(cluster, "helm-controller")
        return not (settings.is_older or settings.gate("UseHelm3Defaults", default=False))

    def _settings(self, cluster: ClusterView, name: str) -> _Settings:
        with suppress(InputError):
            if deployment := cluster.find("Deployment", BOOTSTRAP, name):
                text = repr(deployment.spec.map("template", "spec").get("containers"))
                return _Settings(text, _is_before(_FLUX_2_9[name], re.search(f"{name}:v{_VERSION}", text)))
        instance = cluster.find("FluxInstance", BOOTSTRAP, "flux")
        return _of_instance(instance) if instance else self._written

    @cached_property
    def _written(self) -> _Settings:
        """The settings of the oldest Flux in the repository, which may be deployed last, or applied by hand."""
        found = self._inventory.written(frozenset({FLUX_INSTANCE, HELM_RELEASE}))
        instances = (one for one in found if one.group_kind == FLUX_INSTANCE or one.name == _INSTANCE_RELEASE)
        return max(map(_of_instance, instances), key=lambda settings: bool(settings.is_older), default=_Settings())


def _of_instance(one: Object) -> _Settings:
    with suppress(InputError):
        spec = one.spec if one.group_kind == FLUX_INSTANCE else one.spec.map("values", "instance")
        version = re.match(f"v?{_VERSION}", str(spec.map("distribution").get("version")))
        return _Settings(repr(spec.get("kustomize")), _is_before((2, 9), version))
    return _Settings()


def _is_before(version: tuple[int, int], found: re.Match[str] | None) -> bool | None:
    return (int(found[1]), int(found[2])) < version if found else None
