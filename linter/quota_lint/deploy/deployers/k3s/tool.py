"""The HelmChart of k3s, as the registry sees it. Its chart is not rendered, so its namespace is partial."""

from collections.abc import Iterable

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.interface import Deployer, Result, Tool
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap


class K3s(Tool):
    def expand(self, deployer: Deployer, destination: str) -> Iterable[Result]:
        one, fix = deployer.object, "pipe `helm template` for that chart to `quota-lint - .`"
        gap = Gap(Cause.K3S_CHART, f"the chart of {one} is not rendered", one.origin, fix, hides_defaults=False)
        return [gap.within(one.spec.text("targetNamespace") or deployer.namespace)]


def make(context: DeployContext) -> Tool:
    return K3s()
