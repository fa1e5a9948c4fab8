"""The values that may have made a budget shorter than it was."""

from collections.abc import Iterator
from typing import NamedTuple

from quota_lint.checks.worsening import ShortKey
from quota_lint.model.budget import Budget, Consumer
from quota_lint.model.origin import Origin
from quota_lint.model.prose import counted
from quota_lint.model.quantity import Quantity, show_quantity


class Suspect(NamedTuple):
    origin: Origin
    label: str
    subject: str = ""  # the name of the object that it belongs to


def suspects_for(budget: Budget, earlier: Budget | None, shortage: ShortKey) -> Iterator[Suspect]:
    """The caps, counts and amounts that have made a shortage worse. Whatever took the most room comes first."""
    key = shortage.key
    before = {str(consumer): consumer for consumer in (earlier.consumers if earlier else ())}
    moves = [_cap_move(budget, earlier, key)]
    for consumer in budget.consumers:
        old = before.get(str(consumer))
        growth = _use(consumer, shortage) - (_use(old, shortage) if old else 0)
        moves.append((growth, _grown(consumer, old, shortage) if old else _added(consumer, key, growth)))
    for growth, found in sorted(moves, key=lambda move: -move[0]):
        if growth > 0:
            yield from found


def _cap_move(budget: Budget, earlier: Budget | None, key: str) -> tuple[Quantity, Iterator[Suspect]]:
    cap, old = budget.caps[key], earlier.caps.get(key) if earlier else None
    if old is None:
        return budget.needed(key), iter([Suspect(cap.origin, "this cap is new", budget.name or "")])
    return old.amount - cap.amount, iter([Suspect(cap.origin, f"lowered from {show_quantity(old.amount, key)}")])


def _units(consumer: Consumer, shortage: ShortKey) -> int:
    counts = consumer.counts
    return counts.steady if shortage.is_steady else counts.known_ceiling


def _use(consumer: Consumer, shortage: ShortKey) -> Quantity:
    """What a consumer takes of a short key. One that runs on demand needs one unit even in the steady state."""
    each = consumer.each if shortage.is_steady else consumer.at_ceiling
    return (_units(consumer, shortage) or consumer.counts.on_demand) * each.get(shortage.key, 0)


def _added(consumer: Consumer, key: str, growth: Quantity) -> Iterator[Suspect]:
    label = f"{consumer} is new here, and takes {key} {show_quantity(growth, key)}"
    for origin in (consumer.origin, consumer.counts.ceiling_origin):
        yield Suspect(origin, label, consumer.name)


def _grown(consumer: Consumer, old: Consumer, shortage: ShortKey) -> Iterator[Suspect]:
    key, counts = shortage.key, consumer.counts
    units, were = _units(consumer, shortage), _units(old, shortage)
    if units > were:
        label = f"{consumer}: {were:,} -> {counted(units, consumer.unit)}"
        yield Suspect(counts.steady_origin if shortage.is_steady else counts.ceiling_origin, label, consumer.name)
    each, was = consumer.at_ceiling.get(key, 0), old.at_ceiling.get(key, 0)
    if each > was:
        label = f"{consumer}: {key} {show_quantity(was, key)} -> {show_quantity(each, key)} for each {consumer.unit}"
        before = {part.label: part.amounts[key].value for part in old.receipt() if key in part.amounts}
        parts = [(part.amounts[key], before.get(part.label, 0)) for part in consumer.receipt() if key in part.amounts]
        for amount, value in sorted(parts, key=lambda part: part[1] - part[0].value):
            if amount.value > value:
                yield Suspect(amount.origin, label, consumer.name)
