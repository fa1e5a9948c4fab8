"""What a change removes or loosens. A finding that goes away for such a reason has not been fixed."""

from functools import cached_property
from typing import NamedTuple

from quota_lint.checks.merging import Judged
from quota_lint.checks.since.hiding import HiddenObjects
from quota_lint.checks.since.pairing import Counterparts
from quota_lint.checks.since.run import Run
from quota_lint.checks.since.silencing import silenced, weakened_settings
from quota_lint.model.budget import Budget
from quota_lint.model.finding import Fault
from quota_lint.model.objects import LIMIT_RANGE, Object
from quota_lint.model.origin import Place
from quota_lint.model.prose import listed
from quota_lint.quotas.kubernetes.keys import canonical
from quota_lint.source.changes import Changes

_RULES_ABOUT_KEYS = ("ineffective-quota-key", "invalid-quota")


class Removal(NamedTuple):
    what: str  # a clause: "ResourceQuota compute in shop is removed"
    findings: int  # how many earlier findings went away with it


class Removals:
    def __init__(self, earlier: Run, current: Run, pairing: Counterparts, changes: Changes, unread: set[str]) -> None:
        """`unread` are today's clusters in which something has newly broken, so that what they lack says nothing."""
        self._earlier = earlier
        self._current = current
        self._pairing = pairing
        self._changes = changes
        self._unread = unread
        self._hidden = HiddenObjects(earlier, current, pairing, changes)

    def split(self, gone: list[Judged]) -> tuple[list[Judged], list[Removal]]:
        """Of the earlier faults that have no successor, those that were fixed; and all that was removed."""
        gone = [each for each in gone if self._pairing.name_today(each.fault.cluster) not in self._unread]
        hidden = silenced(gone, self._earlier, self._current, self._pairing, self._changes)
        causes = {id(each.fault): hidden.get(id(each.fault)) or self._cause(each.fault) for each in gone}
        limits = (clause for found in self.limit_ranges.values() for _, clause in found)
        counts = dict.fromkeys((*self._caps.values(), *limits, *weakened_settings(self._earlier, self._current)), 0)
        for finding in self._earlier.outcome.findings:
            for cause in dict.fromkeys(filter(None, (causes.get(id(fault)) for fault in finding.faults))):
                counts[cause] = counts.get(cause, 0) + 1
        removals = sorted((Removal(*each) for each in counts.items()), key=lambda removal: -removal.findings)
        return [each for each in gone if not causes[id(each.fault)]], removals

    def _cause(self, fault: Fault) -> str:
        """What was removed or hidden that an earlier fault depended on; empty if it was really fixed."""
        if budget := fault.budget:
            return self._lost_cap(budget, fault) or self._lost_demand(budget) or self._new_gap(fault)
        owner = fault.owner
        if owner and (path := self._hidden.hidden_path(fault.cluster, owner)):
            return f"{path} is no longer checked"
        # A gap that names no namespace is reported for as long as its cluster has any quota.
        is_anywhere = fault.unparsed and not fault.namespace
        quotas = self._unguarded.get(fault.cluster) if is_anywhere else self._earlier.analysis.quotas.get(fault.address)
        for budget in quotas or ():
            needs_quota = fault.keys or fault.needs_quota or fault.unparsed or owner is budget.owner
            if needs_quota and (cause := self._lost_cap(budget, fault)):
                return cause
        cited = {origin.document for origin in (fault.origin, *(origin for origin, _ in fault.related))}
        for limits, cause in self.limit_ranges.get((self._pairing.name_today(fault.cluster), fault.namespace), ()):
            if limits.origin.document in cited and not (owner and owner.group_kind == LIMIT_RANGE):
                return cause
        return self._new_gap(fault) if owner and self._hidden.is_absent(fault.cluster, owner) else ""

    def _lost_cap(self, budget: Budget, fault: Fault) -> str:
        today = self._pairing.current(budget)
        is_kept = today and today.name is not None and self._dropped_keys(budget, today).isdisjoint(fault.keys)
        return "" if is_kept else self._caps.get(budget, "")

    def _lost_demand(self, budget: Budget) -> str:
        today = self._pairing.current(budget)
        counted = {str(each) for each in today.consumers} if today else set()
        for consumer in (each for each in budget.consumers if str(each) not in counted):
            if not consumer.owner:
                if consumer.unit == "reservation":
                    return f"the room reserved in {_title(budget)} is removed"
            elif path := self._hidden.hidden_path(budget.cluster, consumer.owner):
                return f"{path} is no longer checked"
            elif (
                today
                and not self._hidden.is_absent(budget.cluster, consumer.owner)
                and _scopes(today) != _scopes(budget)
            ):
                return f"{_title(budget)} no longer covers {consumer}"
        return ""

    def _new_gap(self, fault: Fault) -> str:
        today = self._current.gaps.get((self._pairing.name_today(fault.cluster), fault.namespace), set())
        new = today - self._earlier.gaps.get(fault.address, set())
        return f"{fault.namespace or 'the namespace'} is now checked partly ({listed(sorted(new))})" if new else ""

    @cached_property
    def _caps(self) -> dict[Budget, str]:
        """The earlier quotas that are gone, or have lost a key."""
        found = {}
        for budget in self._earlier.analysis.budgets:
            today = self._pairing.current(budget)
            if budget.name is None or self._pairing.name_today(budget.cluster) in self._unread:
                continue
            if not today or today.name is None:
                found[budget] = self._loss(budget.cluster, budget.owner, _title(budget))
            elif keys := self._dropped_keys(budget, today):
                found[budget] = f"{_title(budget)} no longer caps {listed(sorted(keys))}"
        return found

    @cached_property
    def _unguarded(self) -> dict[str, list[Budget]]:
        """For each earlier cluster that has no quota left, one that it had."""
        guarded = {cluster for cluster, _ in self._current.analysis.quotas}
        return {each.cluster: [each] for each in self._caps if self._pairing.name_today(each.cluster) not in guarded}

    @cached_property
    def limit_ranges(self) -> dict[tuple[str, str], list[tuple[Object, str]]]:
        """By today's cluster and namespace, each LimitRange that is gone and not renamed, with a clause for it."""
        found: dict[tuple[str, str], list[tuple[Object, str]]] = {}
        for cluster, namespace in self._earlier.analysis.namespaces:
            address = self._pairing.name_today(cluster), namespace
            before, now = (
                self._earlier.named((cluster, namespace), LIMIT_RANGE),
                self._current.named(address, LIMIT_RANGE),
            )
            if len(now) < len(before) and address[0] not in self._unread:
                lost = [one for name, one in before.items() if name not in now]
                found[address] = [(one, self._loss(cluster, one, _within(str(one), namespace))) for one in lost]
        return found

    def _dropped_keys(self, earlier: Budget, today: Budget) -> set[str]:
        """The keys that a quota has lost, less those that capped nothing, since to remove one of those is a fix."""
        kept = set(map(canonical, today.caps))
        dropped = {key: cap for key, cap in earlier.caps.items() if canonical(key) not in kept}
        return {key for key, cap in dropped.items() if cap.origin.place not in self._bad_keys}

    @cached_property
    def _bad_keys(self) -> set[Place]:
        return {each.place for each in self._earlier.faults if each.fault.rule in _RULES_ABOUT_KEYS}

    def _loss(self, cluster: str, one: Object | None, title: str) -> str:
        path = self._hidden.hidden_path(cluster, one) if one else ""
        return f"{path} is no longer checked" if path else f"{title} is removed"


def _scopes(budget: Budget) -> dict[str, object]:
    return {key: value for key, value in budget.owner.spec.items() if key != "hard"} if budget.owner else {}


def _title(budget: Budget) -> str:
    return _within(budget.title, budget.namespace)


def _within(title: str, namespace: str) -> str:
    return f"{title} in {namespace}" if namespace else title
