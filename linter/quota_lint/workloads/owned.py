"""A cluster's export holds each controller beside what it has made. Only the controller is counted."""

from contextlib import suppress

from quota_lint.model.errors import InputError
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import CLAIM, STATEFUL_SET, GroupKind, Object
from quota_lint.model.workload import Workload

# The kinds of object that a controller's own workloads may count, each with its quota key.
_COUNT_KEYS = {("apps", "ReplicaSet"): "count/replicasets.apps", ("batch", "Job"): "count/jobs.batch"}
_DEEPEST = 8  # owners of owners; this also ends a cycle


def drop_owned(namespace: Namespace) -> None:
    """Takes out the workloads that a controller's workloads stand for. What an unknown kind controls still counts."""
    workloads: dict[Object, list[Workload]] = {}
    for each in namespace.workloads:
        workloads.setdefault(each.owner, []).append(each)
    candidates = [*workloads, *(each for kind in _COUNT_KEYS for each in namespace.of_kind(kind))]
    if not any(map(_controller_reference, candidates)):
        return
    by_name = {(each.group_kind, each.name): each for each in namespace.objects}
    above = {
        each: [workload for owner in _controllers(each, by_name) for workload in workloads.get(owner, ())]
        for each in candidates
    }
    dropped = {each for each in workloads if any(_stands_for(workload, each) for workload in above[each])}
    namespace.workloads = [each for each in namespace.workloads if each.owner not in dropped]
    namespace.faults = [each for each in namespace.faults if each.owner not in dropped]
    namespace.gaps = [each for each in namespace.gaps if each.owner not in dropped]
    for kind in _COUNT_KEYS.keys() & namespace.by_kind.keys():
        key, objects = _COUNT_KEYS[kind], namespace.by_kind[kind]
        namespace.by_kind[kind] = [each for each in objects if not any(key in other.objects for other in above[each])]


def _stands_for(workload: Workload, owned: Object) -> bool:
    if owned.group_kind == CLAIM:
        adopts = workload.owner.group_kind == STATEFUL_SET  # its templates count only the claims that are missing
        return any(pod.claims for pod in workload.pods) or (bool(workload.claims) and not adopts)
    return bool(workload.pods)


def _controllers(owned: Object, by_name: dict[tuple[GroupKind, str], Object]) -> list[Object]:
    """Its controller, that one's controller and so on, as far as they are in sight. None, if they form a cycle."""
    chain: list[Object] = []
    while (reference := _controller_reference(chain[-1] if chain else owned)) and (found := by_name.get(reference)):
        if len(chain) == _DEEPEST:
            return []
        chain.append(found)
    return chain


def _controller_reference(owned: Object) -> tuple[GroupKind, str] | None:
    with suppress(InputError):  # a broken object is reported by its reader
        for reference in owned.body.map("metadata").maps("ownerReferences"):
            if reference.flag("controller"):
                return (reference.text("apiVersion").rpartition("/")[0], reference.text("kind")), reference.text("name")
    return None
