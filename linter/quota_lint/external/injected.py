"""Finds the containers that a cluster adds to git's pods, and that nothing in git accounts for."""

from collections.abc import Iterator, Mapping, Sequence

from quota_lint.external.items import LiveObject, OwnerReference
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import Object
from quota_lint.model.pods import Pod
from quota_lint.model.prose import listed
from quota_lint.model.workload import Workload

_FIX = "give --with the checkout that installs its injector, or keep room under `reserved` in .quota-lint.yaml"


def injected_gaps(
    live_pods: Mapping[Object, Sequence[Pod]], items: Mapping[OwnerReference, LiveObject], admitted: Sequence[Workload]
) -> Iterator[Gap]:
    """A gap for each live container that git does not explain. `live_pods` are by their owner in git.

    A container that git has dropped is no gap.
    """
    counted: dict[Object, set[str]] = {}
    for workload in admitted:
        counted.setdefault(workload.owner, set()).update(each.name for pod in workload.pods for each in pod.containers)
    for owner, pods in live_pods.items():
        running = {each.name for pod in pods for each in pod.containers if each.requests or each.limits}
        if not (unknown := running - counted.get(owner, set())) or not (
            twin := items.get((owner.group_kind, owner.name))
        ):
            continue
        spec = twin.spec.map("template", "spec")
        written = {each.text("name") for key in ("containers", "initContainers") for each in spec.maps(key)}
        if written and (added := sorted(unknown - written)):
            message = f"the cluster adds {listed(added)} to the pods of {owner}, which is not counted"
            yield Gap(Cause.INJECTED_CONTAINER, message, owner.origin, _FIX, hides_defaults=False, hides_objects=False)
