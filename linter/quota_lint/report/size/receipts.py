"""Who is counted in a budget, and what one unit of each is made of."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from quota_lint.model.budget import Budget, Charge, Consumer
from quota_lint.model.pods import COMPUTE
from quota_lint.model.prose import counted, listed
from quota_lint.model.quantity import ONE, show_quantity
from quota_lint.report.size.fit import by_size, units


class ReceiptLine(NamedTuple):
    units: str  # empty for a part of the line above
    label: str
    amounts: Mapping[str, str]  # per unit; a `*` marks a value that no manifest states


class Receipts(NamedTuple):
    keys: list[str]
    lines: list[ReceiptLine]
    defaults: str  # where the values marked `*` come from


def receipts(budget: Budget, most: int | None = None) -> Receipts:
    """A budget's receipts. Past `most` consumers, the smallest are only counted."""
    keys = sorted((key for key in budget.totals if _tells_apart(budget, key)), key=_column_order)
    objects: dict[str, list[str]] = {}
    itemised = []
    for consumer in by_size(budget):
        if consumer.unit.endswith("object") and consumer.each.keys().isdisjoint(keys):
            objects.setdefault(consumer.kind, []).append(consumer.name)
        else:
            itemised.append(consumer)
    lines = [line for consumer in itemised[:most] for line in _lines(consumer, keys)]
    parts = (part for consumer in itemised[:most] for part in consumer.receipt())
    sources = [part.amounts[key].source for part in parts for key in keys if key in part.amounts]
    if rest := itemised[len(itemised[:most]) :]:
        lines.append(ReceiptLine(f"{len(rest):,} more", "which --all lists", {}))
    lines += [
        ReceiptLine(counted(len(names), "object"), f"{kind} {listed(names, most=2)}", {})
        for kind, names in objects.items()
    ]
    shown = [key for key in keys if any(key in line.amounts for line in lines)]
    return Receipts(shown, lines, listed(filter(None, sources)))


def _tells_apart(budget: Budget, key: str) -> bool:
    """A key that only counts units would be a column of ones."""
    return key.lower().endswith("cpu") or any(each.at_ceiling.get(key, ONE) != ONE for each in budget.consumers)


def _column_order(key: str) -> tuple[bool, bool, bool]:
    return not key.endswith(COMPUTE), key.startswith("limits."), not key.endswith("cpu")


def _lines(consumer: Consumer, keys: Sequence[str]) -> Iterator[ReceiptLine]:
    total, parts = _shown(consumer.each, keys), []
    for part in consumer.receipt():
        amounts = {key: part.amounts[key] for key in keys if key in part.amounts}
        shown = {
            key: (show_quantity(amount.value, key) if amount.known else "?") + "*" * bool(amount.source)
            for key, amount in amounts.items()
        }
        parts.append(ReceiptLine("", part.label, shown))
    if len(parts) == 1 and {key: text.rstrip("*") for key, text in parts[0].amounts.items()} == total:
        total, parts = dict(parts[0].amounts), []  # a receipt of one line would only repeat its total
    yield from (ReceiptLine(units(consumer), str(consumer), total), *parts)
    if consumer.at_ceiling != consumer.each:
        label = "at its largest" if consumer.at_ceiling == consumer.at_most else "counted, as hooks run in turn"
        yield ReceiptLine("", label, _shown(consumer.at_ceiling, keys))


def _shown(charge: Charge, keys: Sequence[str]) -> dict[str, str]:
    return {key: show_quantity(charge[key], key) for key in keys if key in charge}
