"""A budget as the page draws it. The arithmetic is done here, exactly; the page gets text and lengths."""

from quota_lint.config.project import Project
from quota_lint.model.budget import Budget, Consumer, Total
from quota_lint.model.origin import Origin
from quota_lint.model.prose import plural
from quota_lint.model.quantity import Quantity
from quota_lint.report.size import fit
from quota_lint.report.size.fit import Verdict
from quota_lint.report.units import in_unit

_COLOURS = 6  # the other consumers share one part of each bar
_TONES = {
    Verdict.TOO_SMALL: "error",
    Verdict.UNDER_LOAD: "warning",
    Verdict.NO_ROLLOUT: "warning",
    Verdict.FITS: "fits",
}


def budget_data(budget: Budget, project: Project) -> dict[str, object]:
    keys = [*budget.caps, *budget.unknown_caps] or list(budget.totals)
    consumers = sorted(budget.consumers, key=lambda each: -_weight(budget, each))
    verdict = fit.verdict(budget)
    return {
        "title": budget.title if budget.name is not None else f"No quota ({budget.system.name})",
        "shortage": verdict if verdict in _TONES and verdict is not Verdict.FITS else None,
        "tone": _TONES.get(verdict, "uncapped"),
        "binding": fit.binding_key(budget),
        "remarks": budget.remarks,
        "place": budget.origin and place(budget.origin, project),
        "spans": len(budget.namespaces),
        "keys": [_key(budget, key, consumers) for key in keys],
        "uncapped": [f"{key} {fit.levels(budget, key)[1]}" for key in budget.totals if key not in keys],
        "consumers": [_consumer(budget, each, keys, project) for each in consumers],
    }


def place(origin: Origin, project: Project) -> str:
    return f"{project.shown(origin.path)}:{origin.place.line}"


def _scale(budget: Budget, key: str) -> Quantity:
    cap = budget.caps.get(key)
    return cap.amount if cap else budget.totals.get(key, Total()).ceiling


def _length(amount: Quantity, scale: Quantity) -> float:
    """A bar's length, as a multiple of the cap. Amounts can be too big for a float, so they are cut first."""
    scale = max(scale, 1)
    return round(min(max(amount, 0), 10 * scale) / scale, 4)


def _amounts(consumer: Consumer, key: str) -> tuple[Quantity, Quantity]:
    counts = consumer.counts
    return counts.steady * consumer.each.get(key, 0), counts.known_ceiling * consumer.at_ceiling.get(key, 0)


def _weight(budget: Budget, consumer: Consumer) -> float:
    keys = (key for key in consumer.at_ceiling if key in budget.caps or not budget.caps)
    return max((_length(_amounts(consumer, key)[1], _scale(budget, key)) for key in keys), default=0)


def _key(budget: Budget, key: str, consumers: list[Consumer]) -> dict[str, object]:
    """One row of bars. All its figures are in one unit, which is the one that `size` uses."""
    total, cap, scale = budget.totals.get(key, Total()), budget.caps.get(key), _scale(budget, key)
    largest, is_enforced = max(scale, total.ceiling), bool(cap and cap.enforced)
    parts = [_amounts(each, key) for each in consumers[:_COLOURS]]
    if len(consumers) > _COLOURS:
        parts.append((total.steady - sum(part[0] for part in parts), total.ceiling - sum(part[1] for part in parts)))
    levels = {
        level: {
            "text": in_unit(amount, key, largest),
            "length": _length(amount, scale),
            "over": is_enforced and amount > scale,
            "parts": [_length(part[index], scale) for part in parts],
            "amounts": [in_unit(part[index], key, largest) for part in parts],
        }
        for index, (level, amount) in enumerate((("steady", total.steady), ("ceiling", total.ceiling)))
    }
    if cap:
        stated = f"cap {in_unit(cap.amount, key, largest)}{'' if cap.enforced else ', not enforced'}"
    else:
        stated = "cap not known" if fit.is_cap_unknown(budget, key) else "no cap"
    return {
        "key": key,
        "cap": stated,
        "percent": fit.percent(budget, key) if is_enforced else None,
        "tone": _TONES[fit.key_verdict(budget, key)] if is_enforced else "uncapped",
        "margin": _margin(budget, key, largest) if is_enforced else None,
        "unbounded": total.unbounded,
        **levels,
    }


def _margin(budget: Budget, key: str, largest: Quantity) -> str:
    """What the cap lacks or has to spare at full scale, or else what it lacks for a rollout."""
    total, cap = budget.totals[key], budget.caps[key].amount
    if total.ceiling > cap:
        return f"{'at least ' * total.unbounded}{in_unit(total.ceiling - cap, key, largest)} short"
    if (lack := budget.needed(key) - cap) > 0:
        purpose = " for a rollout" * (fit.key_verdict(budget, key) is Verdict.NO_ROLLOUT)
        return f"{in_unit(lack, key, largest)} short{purpose}"
    return f"{'at most ' * total.unbounded}{in_unit(cap - total.ceiling, key, largest, upward=False)} free"


def _consumer(budget: Budget, consumer: Consumer, keys: list[str], project: Project) -> dict[str, object]:
    counts, charge = consumer.counts, consumer.at_most
    most = "any number of" if counts.ceiling is None else f"{counts.ceiling:,}"
    number = most if counts.steady == counts.ceiling else f"{counts.steady:,} to {most}"
    return {
        "kind": consumer.kind,
        "name": consumer.name,
        "place": place(counts.ceiling_origin, project),
        "count": f"{number} {consumer.unit if counts.ceiling == 1 else plural(consumer.unit)}",
        "room": budget.room_for(consumer) if counts.steady != counts.ceiling else None,
        "each": [in_unit(charge[key], key, charge[key]) if charge.get(key) else "" for key in keys],
    }
