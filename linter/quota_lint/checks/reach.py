"""Which gaps can touch which quotas."""

from collections.abc import Iterator
from typing import NamedTuple

from quota_lint.model.analysis import Address, Analysis
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import Object
from quota_lint.model.prose import plural
from quota_lint.model.workload import Workload

_EVERY_CLUSTER = None


class PlacedGap(NamedTuple):
    gap: Gap
    cluster: str
    namespaces: list[str]  # those with a quota that it names
    matters: bool  # it could change a verdict


class Reach:
    """Every gap of an analysis, by the namespaces that it may land in."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._bystanders: dict[Address, set[Object]] = {}
        self._anywhere: dict[str | None, list[Gap]] = {}  # by cluster
        self._within: dict[Address, list[Gap]] = {}
        self._hiding: dict[Address | str, Gap] = {}  # by namespace or cluster, the first that may hide defaults
        self._missed = {gap for budget in analysis.budgets for gap in budget.unread}
        gaps = list(_all_gaps(analysis))
        # A namespace has a quota even if that could not be read.
        self.guarded = {*analysis.quotas, *((at, name) for at, gap in gaps if at for name in gap.unread_quotas)}
        names: dict[str, set[str]] = {"": {name for _, name in self.guarded}}
        for cluster, name in self.guarded:
            names.setdefault(cluster, set()).add(name)
        self.placed = [self._place(gap, cluster, names.get(cluster, set())) for cluster, gap in gaps]

    def anywhere_in(self, cluster: str) -> list[Gap]:
        """The gaps that may land in any namespace of a cluster."""
        return [*self._anywhere.get(cluster, ()), *self._anywhere.get(_EVERY_CLUSTER, ())]

    def within(self, address: Address) -> list[Gap]:
        """The gaps that name this namespace."""
        return self._within.get(address, [])

    def concerns(self, address: Address, owner: Object | None) -> bool:
        """False for a workload that no quota in its namespace charges, such as a pod beside a quota on Machines."""
        if owner is not None and address not in self._bystanders:
            units = {budget.system.unit for budget in self._analysis.quotas.get(address, ())}
            namespace = self._analysis.namespaces.get(address)
            workloads = namespace.workloads if namespace and units else ()
            self._bystanders[address] = {each.owner for each in workloads if not _is_charged(each, units)}
        return owner is None or owner not in self._bystanders[address]

    def hiding_defaults(self, address: Address) -> Gap | None:
        """A gap that may hold a LimitRange or a patch for this namespace."""
        return self._hiding.get(address) or self._hiding.get(address[0])

    def guess(self, address: Address) -> Gap | None:
        """A gap in this namespace for which something else was read."""
        return next((gap for gap in self.within(address) if gap.is_guess), None)

    def _place(self, gap: Gap, cluster: str, guarded: set[str]) -> PlacedGap:
        matters = gap.holds_quota or gap.notable or gap in self._missed
        if gap.everywhere:
            self._anywhere.setdefault(_EVERY_CLUSTER, []).append(gap)
            matters |= bool(self.guarded)
        if gap.namespaces is None and not gap.only_kinds:
            self._anywhere.setdefault(cluster, []).append(gap)
            if gap.hides_defaults:
                self._hiding.setdefault(cluster, gap)
            return PlacedGap(gap, cluster, [], matters or bool(cluster and guarded))
        named = guarded if gap.namespaces is None else gap.namespaces
        names = {name for name in named if self._bears_on((cluster, name), gap)}
        for name in names:
            self._within.setdefault((cluster, name), []).append(gap)
            if gap.hides_defaults:
                self._hiding.setdefault((cluster, name), gap)
        touched = sorted(names & guarded)
        return PlacedGap(gap, cluster, touched, matters or bool(touched))

    def _bears_on(self, address: Address, gap: Gap) -> bool:
        """Whether a gap can change a verdict on the keys in force: a Secret can, but only if Secrets are capped."""
        if not gap.only_kinds:
            return self.concerns(address, gap.owner)
        keys = (key for budget in self._analysis.quotas.get(address, ()) for key in budget.caps)
        counted = {key.removeprefix("count/").partition(".")[0] for key in keys}
        return any(plural(kind.lower()) in counted for kind in gap.only_kinds)


def _is_charged(workload: Workload, units: set[str]) -> bool:
    """Whether a quota counts a workload. `units` are those of the namespace's quota systems; Kubernetes names none."""
    return workload.unit in units or ("" in units and bool(workload.pods or workload.claims or workload.objects))


def _all_gaps(analysis: Analysis) -> Iterator[tuple[str, Gap]]:
    for cluster in analysis.fleet.clusters:
        yield from ((cluster.name, gap) for gap in cluster.gaps)
    for (name, _), namespace in analysis.namespaces.items():
        yield from ((name, gap) for gap in namespace.gaps)
    yield from (("", gap) for gap in analysis.fleet.gaps)
    yield from (("", gap) for gap in analysis.unplaced.gaps)
