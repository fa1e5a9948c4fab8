"""Budgets for programs."""

from quota_lint.config.project import Project
from quota_lint.model.budget import Budget, Consumer, Part
from quota_lint.model.origin import Origin
from quota_lint.model.quantity import Quantity, format_quantity
from quota_lint.quotas.proposals.amounts import shortfalls, surpluses
from quota_lint.report.externals import external_fields
from quota_lint.report.json import dumps
from quota_lint.report.size import fit
from quota_lint.report.size.capacity import capacity_rows
from quota_lint.report.size.sizes import Sizes


def render(sizes: Sizes) -> str:
    budgets = [_budget(budget, sizes) for budget in sizes.budgets]
    clusters = {"clusters": rows} if (rows := capacity_rows(sizes)) else {}
    externals = external_fields(sizes.analysis.externals, sizes.project)
    return dumps({"budgets": budgets, "unread": sizes.unread or None, **clusters, **externals})


def _budget(budget: Budget, sizes: Sizes) -> dict[str, object]:
    short, spare = shortfalls(budget, sizes.headroom), {} if sizes.gaps[budget] else surpluses(budget, sizes.headroom)
    return {
        "system": budget.system.name,
        "cluster": budget.cluster,
        "namespace": budget.namespace,
        "namespaces": list(budget.namespaces),
        "name": budget.name,
        **_place(budget.origin, sizes.project),
        "verdict": fit.verdict(budget),
        "binding": fit.binding_key(budget),
        "gaps": list(sizes.gaps[budget].values()),
        "remarks": budget.remarks,
        "keys": {key: _key(budget, key, short.get(key), spare.get(key)) for key in budget.totals},
        "consumers": [_consumer(budget, consumer, sizes.project) for consumer in budget.consumers],
    }


def _key(budget: Budget, key: str, raised: Quantity | None, lowered: Quantity | None) -> dict[str, str | None]:
    cap, total = budget.caps.get(key), budget.totals[key]
    levels = {
        "hard": cap and cap.amount,
        "steady": total.steady,
        "ceiling": None if total.unbounded else total.ceiling,
        "peak": None if total.unbounded else total.peak,
        "headroom": None if total.unbounded or cap is None else cap.amount - total.ceiling,
        "needed": None if total.unbounded else budget.needed(key),
        "raiseTo": raised,
        "lowerTo": lowered,
        **({"live": budget.used.get(key)} if budget.used else {}),
    }
    return {level: None if amount is None else format_quantity(amount, key) for level, amount in levels.items()}


def _consumer(budget: Budget, consumer: Consumer, project: Project) -> dict[str, object]:
    counts = consumer.counts
    return {
        "kind": consumer.kind,
        "name": consumer.name,
        **_place(consumer.origin, project),
        "unit": consumer.unit,
        "steady": counts.steady,
        "ceiling": counts.ceiling,
        "peak": counts.peak,
        "fits": budget.room_for(consumer),
        "each": {key: format_quantity(amount, key) for key, amount in consumer.at_most.items()},
        "parts": [_part(part) for part in consumer.receipt()],
    }


def _part(part: Part) -> dict[str, object]:
    amounts = part.amounts.items()
    return {
        "name": part.label,
        "each": {key: format_quantity(amount.value, key) if amount.known else None for key, amount in amounts},
        "defaults": {key: amount.source for key, amount in amounts if amount.source},
    }


def _place(origin: Origin | None, project: Project) -> dict[str, object]:
    place = origin and origin.place
    return {"path": place and project.shown(place.path), "line": place and place.line}
