"""From the Shoots of every cluster to one budget for each account."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from quota_lint.config.osc import REQUEST_PATHS, OscSettings
from quota_lint.model.budget import Budget, Consumer, Part, System
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Graph, Node, Relation
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import OSC_QUOTA
from quota_lint.model.origin import Origin
from quota_lint.model.pods import Amount
from quota_lint.model.prose import listed
from quota_lint.model.quantity import ONE, show_quantity
from quota_lint.model.workload import Counts
from quota_lint.quotas.osc import requests
from quota_lint.quotas.osc.accounts import QUOTA_SUFFIX, Account, Garden, GardenObject
from quota_lint.quotas.osc.contents import ShootContents
from quota_lint.quotas.osc.limits import limits_of, smallest_shoot_limit
from quota_lint.quotas.osc.tiers import Tiers
from quota_lint.quotas.osc.workers import NODE, worker_pools
from quota_lint.workloads.context import ClusterIndex

OSC = System(
    "osc", "the rest are not created", negotiated=True, keys=tuple(REQUEST_PATHS), scope="OSC account", unit=NODE
)

_NAT_GATEWAY = "NAT gateway"


def account_budgets(
    clusters: Sequence[ClusterIndex], unplaced: Namespace, settings: OscSettings, graph: Graph
) -> list[Budget]:
    """A budget for each account. `unplaced` takes the gaps that belong to no namespace."""
    garden = Garden(clusters, settings)
    unplaced.gaps += garden.gaps
    for quota in garden.stray_quotas:
        if requests.read_request(quota, {}):
            message = (
                f"no account in sight has the binding that {quota.owner} is named after, so its limits are unknown"
            )
            fix = f"name it <binding>{QUOTA_SUFFIX}, and list that binding under `osc.accounts` in .quota-lint.yaml"
            unplaced.gaps.append(Gap(Cause.REQUEST_WITHOUT_ACCOUNT, message, quota.owner.origin, fix, holds_quota=True))
    by_name = {cluster.name: cluster for cluster in clusters}
    return [_AccountBudget(account, by_name, unplaced, settings).build(graph) for account in garden.accounts]


def note_unknown_limits(budget: Budget, unplaced: Namespace) -> None:
    """Adds a gap that says what would fit, if a limit is unknown. It reads the totals, so it follows reservations."""
    needs = {key: need for key in OSC.keys if key not in budget.caps and (need := budget.needed(key))}
    if needs and budget.origin:
        limit = smallest_shoot_limit(needs)
        fits = f"the smallest Shoot limit that fits is {limit}" if limit else "no Shoot limit is enough for that"
        usage = listed(f"{key} {show_quantity(need, key)}" for key, need in needs.items())
        budget.remarks.append(f"Where its limits are not known, {fits}")
        message = f"the limits of {budget.title} are not known: it needs {usage}, and {fits}"
        fix = "give its `bindings` and `shootLimit` under `osc.accounts` in .quota-lint.yaml"
        _record_gaps(budget, unplaced, Gap(Cause.UNKNOWN_OSC_LIMITS, message, budget.origin, fix, hides_objects=False))


def _record_gaps(budget: Budget, unplaced: Namespace, *gaps: Gap) -> None:
    """Records gaps that touch this account and no namespace."""
    for gap in gaps:
        budget.unread.append(gap.within())
        unplaced.gaps.append(gap.within())


class _AccountBudget:
    """Draws up the budget of one account."""

    def __init__(
        self, account: Account, clusters: Mapping[str, ClusterIndex], unplaced: Namespace, settings: OscSettings
    ) -> None:
        self._account = account
        self._clusters = clusters
        self._unplaced = unplaced
        self._settings = settings
        self._tiers = Tiers(settings.storage_classes)
        self._charged: list[Node] = []
        project, _, binding = account.bindings[0].partition("/")
        homes = [each.namespace.cluster.name for each in (*account.shoots, *account.quotas)]
        caps = limits_of(account.settings) if account.settings else {}
        self._budget = budget = Budget(OSC, homes[0] if homes else "", project, caps=caps)
        budget.name, budget.origin = f"{binding}{QUOTA_SUFFIX}", account.origin
        budget.title = f"{OSC.scope} {account.bindings[0].removeprefix('/')}"

    def build(self, graph: Graph) -> Budget:
        account, budget = self._account, self._budget
        for shoot, pools in self._largest_versions():
            self._add_shoot(shoot.name, shoot.owner.origin, shoot)
            budget.consumers += pools
            self._charged.append(shoot.namespace.node(shoot.owner.kind, shoot.owner.name))
        for name, origin in account.unseen:
            self._add_shoot(name, origin, None)
            message = f"Shoot {name} was not found, so the disks of its nodes are not counted"
            fix = "correct the name, add the Shoot's manifest, or put its disks in the account's `usedElsewhere`"
            _record_gaps(budget, self._unplaced, Gap(Cause.SHOOT_NOT_FOUND, message, origin, fix))
        if account.settings and (elsewhere := account.settings.used_elsewhere):
            counts = Counts.fixed(1, next(iter(elsewhere.values())).origin)
            parts = [Part("usedElsewhere", elsewhere)]
            budget.consumers.append(Consumer.itemised("Shoots", "elsewhere", None, counts, "reservation", parts))
        self._add_requests()
        self._add_gaps()
        quota = Node(OSC_QUOTA[1], budget.name or "", budget.cluster, budget.namespace)
        for node in self._charged:
            graph.add(quota, Relation.CONSTRAINS, node, budget.origin)
        return budget

    def _largest_versions(self) -> Iterator[tuple[GardenObject, list[Consumer]]]:
        """Each Shoot with its worker pools. Of the overlays that define one Shoot, only the largest counts."""
        versions: dict[str, list[tuple[GardenObject, list[Consumer]]]] = {}
        for shoot in self._account.shoots:
            versions.setdefault(shoot.name, []).append((shoot, list(worker_pools(shoot, self._tiers))))
        for name, found in sorted(versions.items(), key=lambda item: item[0]):
            largest = max(found, key=lambda version: _disks_at_peak(version[1]))
            if len({_disks_at_peak(pools) for _, pools in found}) > 1:
                where = largest[0].namespace.cluster.name
                self._budget.remarks.append(f"Shoot {name} is defined in several ways; the largest, in {where}, counts")
            yield largest

    def _add_shoot(self, name: str, origin: Origin, shoot: GardenObject | None) -> None:
        budget, parts = self._budget, [Part(_NAT_GATEWAY, {"natGateways": Amount(ONE, origin)})]
        owner = shoot.owner if shoot else None
        budget.consumers.append(Consumer.itemised("Shoot", name, owner, Counts.fixed(1, origin), _NAT_GATEWAY, parts))
        if name in self._settings.shoots and name in self._clusters:
            contents = ShootContents(self._clusters[name], self._tiers)
            budget.consumers += contents.consumers
            budget.unread += contents.unread
            self._charged += contents.charged
            _record_gaps(budget, self._unplaced, *contents.gaps)
            return
        fix = f"list the folders that are deployed to it under `osc.shoots` in .quota-lint.yaml, as {name}"
        if name in self._settings.shoots:
            fix = "check the whole repository; nothing was read from the Shoot's folders"
        message = f"no Services or claims are attributed to Shoot {name}, so only its NAT gateway and nodes are counted"
        _record_gaps(budget, self._unplaced, Gap(Cause.SHOOT_WITHOUT_FOLDERS, message, origin, fix))

    def _add_requests(self) -> None:
        budget, quotas = self._budget, self._account.quotas
        valid = [pending for quota in quotas if (pending := requests.read_request(quota, budget.caps))]
        pending = valid[0] if valid else None
        if quotas:  # any of the account's bindings has one, and that in the repository is the one in use
            chosen = next((each for each in quotas if pending and each.owner is pending.quota), quotas[0])
            budget.name, budget.namespace, budget.namespaces = chosen.owner.name, chosen.project, (chosen.project,)
        budget.request = partial(requests.manifest, budget, quotas[0].owner if quotas else None, pending)
        budget.fix_for = partial(requests.fix_for, budget, pending)
        if pending and pending.amounts:
            asked = listed(f"{key} {show_quantity(amount, key)}" for key, amount in pending.amounts.items())
            budget.remarks.append(f"A pending request asks for {asked}; it is no limit until OSC applies it")

    def _add_gaps(self) -> None:
        """Adds the gaps beside the account's Shoots, which may hide another Shoot or a part of one."""
        budget, found = self._budget, (*self._account.shoots, *self._account.quotas)
        owners = {each.owner for each in found}
        budget.unread += self._account.unread
        for namespace in dict.fromkeys(each.namespace for each in found):
            budget.unread += [gap for gap in namespace.cluster.gaps if gap.reaches(namespace.name)]
            budget.unread += [gap for gap in namespace.gaps if gap.owner in owners]
        _record_gaps(budget, self._unplaced, *self._tiers.assumed.values())
        budget.gaps += [
            f"the size of the {part.label} of {consumer} is not known"
            for consumer in budget.consumers
            for part in consumer.receipt()
            if not all(amount.known for amount in part.amounts.values())
        ]


def _disks_at_peak(pools: list[Consumer]) -> int:
    return sum((pool.counts.peak or 0) * amount for pool in pools for amount in pool.each.values())
