"""The runner scale sets of actions-runner-controller."""

from collections.abc import Iterator

from quota_lint.model.causes import Cause
from quota_lint.model.objects import GroupKind
from quota_lint.model.workload import Workload
from quota_lint.render.helm.runner_scale_set import KUBERNETES_MODE
from quota_lint.workloads.context import Context, WorkloadReader
from quota_lint.workloads.listeners import GROUP, place_listener
from quota_lint.workloads.scaling import between
from quota_lint.workloads.shapes import read_template

_HOOKS = "ACTIONS_RUNNER_CONTAINER_HOOKS"


def scale_set(context: Context) -> Iterator[Workload]:
    owner, spec = context.owner, context.owner.spec
    pod = read_template(context, spec.map("template"))
    yield Workload(owner, between(spec, ("minRunners", 0), ("maxRunners", None)), "runner", pods=(pod,))
    hooks = [
        each for container in pod.containers for each in container.written.maps("env") if each.get("name") == _HOOKS
    ]
    if hooks or KUBERNETES_MODE in owner.annotations:
        origin = hooks[0].origin("name") if hooks else owner.annotations.origin(KUBERNETES_MODE)
        message = f"the runners of {owner} start a pod for each job's containers, and those are not counted"
        context.gap(Cause.RUNNER_PODS, message, origin, "keep room for them under `reserved` in .quota-lint.yaml")
    place_listener(context)


READERS: dict[GroupKind, WorkloadReader] = {(GROUP, "AutoscalingRunnerSet"): scale_set}
