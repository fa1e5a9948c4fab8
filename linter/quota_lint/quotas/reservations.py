"""Room that the config keeps in a budget for what git does not show."""

from collections.abc import Collection, Mapping, Sequence

from quota_lint.config.settings import Reservation
from quota_lint.model.budget import Budget, Consumer
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.unmatched import MOST_SUGGESTIONS, Unmatched, nearest_fix
from quota_lint.model.workload import Counts
from quota_lint.quotas.kubernetes.keys import canonical


def reserve(reservations: Sequence[Reservation], budgets: Sequence[Budget]) -> list[Gap]:
    """Adds each reservation to the budgets that it matches. Returns a gap for each that matches none."""
    if not reservations:
        return []
    by_namespace: dict[str, list[Budget]] = {}
    for budget in budgets:
        for namespace in budget.namespaces:
            by_namespace.setdefault(namespace, []).append(budget)
    names: dict[str, Collection[str]] = {
        "cluster": {budget.cluster: None for budget in budgets},
        "namespace": by_namespace,
        "quota": {budget.name: None for budget in budgets if budget.name},
        "key": {canonical(key): None for budget in budgets for key in budget.caps},
    }
    gaps: list[Gap] = []
    for reservation in reservations:
        candidates = by_namespace.get(reservation.namespace, []) if reservation.namespace else budgets
        if not sum(_reserve_in(budget, reservation) for budget in candidates):
            problem, origin, fix, _ = _why_unused(reservation, names, suggest=len(gaps) < MOST_SUGGESTIONS)
            gaps.append(Gap(Cause.UNUSED_RESERVATION, problem, origin, fix, notable=True))
    return gaps


def _why_unused(reservation: Reservation, names: Mapping[str, Collection[str]], suggest: bool) -> Unmatched:
    written = [(noun, getattr(reservation, noun)) for noun in ("cluster", "namespace", "quota")]
    for noun, name in (*written, *(("key", canonical(key)) for key in reservation.amounts)):
        if name and name not in names[noun]:
            problem = f"no quota in sight matches this reservation's {noun}, `{name}`"
            return Unmatched(problem, reservation.origin, nearest_fix(name, names[noun] if suggest else ()))
    problem = "no quota in sight matches this reservation and caps one of its keys"
    return Unmatched(problem, reservation.origin, "correct or remove it")


def _reserve_in(budget: Budget, reservation: Reservation) -> bool:
    if reservation.cluster not in ("", budget.cluster) or reservation.quota not in ("", budget.name):
        return False
    amounts = {canonical(key): amount for key, amount in reservation.amounts.items()}
    if each := {key: amounts[canonical(key)] for key in budget.caps if canonical(key) in amounts}:
        origin, name = reservation.origin, reservation.reason or "in the config"
        budget.consumers.append(Consumer("Reserved", name, origin, Counts.fixed(1, origin), each, "reservation"))
    return bool(each)
