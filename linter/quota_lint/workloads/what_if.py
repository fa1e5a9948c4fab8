"""Gives workloads other counts than their manifests do, for `size --scale`."""

from collections.abc import Iterable, Mapping

from quota_lint.model.errors import UsageError
from quota_lint.model.namespace import Namespace
from quota_lint.model.prose import listed, nearest
from quota_lint.model.workload import Workload


def rescale(namespaces: Iterable[Namespace], counts: Mapping[str, int]) -> None:
    """Sets counts by NAME or KIND/NAME. Raises UsageError for a name that means no workload, or several kinds."""
    names: dict[str, set[str]] = {}
    for namespace in namespaces:
        for workload in namespace.workloads:
            for name in _names(workload) if workload.unit != "claim" else ():
                names.setdefault(name, set()).add(f"{workload.owner.kind}/{workload.name}")
        chosen = [(each, counts[name]) for each in namespace.workloads for name in _names(each) if name in counts]
        for workload, count in chosen:
            if workload.unit != "claim":
                namespace.workloads = [_scaled(each, workload, count) for each in namespace.workloads]
    for name in counts:
        if name not in names:
            close = nearest(name, list(names))
            raise UsageError(f"found no workload `{name}`{f'; did you mean `{close}`?' if close else ''}")
        if len(names[name]) > 1:
            raise UsageError(f"`{name}` may mean several workloads; write {listed(sorted(names[name]), 'or')}")


def is_named(kind: str, name: str, counts: Mapping[str, int]) -> bool:
    return not counts.keys().isdisjoint(_spellings(kind, name))


def _names(workload: Workload) -> set[str]:
    return _spellings(workload.owner.kind, workload.name)


def _spellings(kind: str, name: str) -> set[str]:
    return {name, f"{kind}/{name}", f"{kind.lower()}/{name}"}


def _scaled(workload: Workload, chosen: Workload, count: int) -> Workload:
    """What takes its count from the same field, as a StatefulSet's claims do, moves with the chosen workload."""
    counts, was = workload.counts, chosen.counts.known_ceiling
    follows = workload.owner is chosen.owner and workload.unit == "claim"
    if workload is not chosen and not (follows and counts.ceiling_origin == chosen.counts.ceiling_origin):
        return workload
    ceiling = max(counts.known_ceiling + count - was, 0)
    steady = ceiling if counts.steady == counts.ceiling else min(counts.steady, ceiling)
    # The last priority tier holds all the rest.
    pods = tuple(pod._replace(most=count) if pod.most == was else pod for pod in workload.pods)
    return workload._replace(counts=counts._replace(steady=steady, ceiling=ceiling), pods=pods)
