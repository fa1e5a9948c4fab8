"""Moves each fault to a line of this repository, and drops those that lie wholly in a checkout or export beside it."""

from collections.abc import Iterable, Iterator
from itertools import chain

from quota_lint.model.budget import Budget, Consumer
from quota_lint.model.external import Externals
from quota_lint.model.finding import Fault
from quota_lint.model.origin import Origin
from quota_lint.model.prose import counted


def in_this_repository(faults: Iterable[Fault], externals: Externals) -> Iterator[Fault]:
    for fault in faults:
        if not externals.holds(fault.origin.path):
            yield fault
        elif value := _set_here(fault.origin, externals):
            yield _moved(fault, value, fault.label, "it shows here")
        elif moved := _short_budget(fault, fault.budget, externals) if fault.budget else _other(fault, externals):
            yield moved


def _set_here(origin: Origin, externals: Externals) -> Origin | None:
    """The line of this repository that sets a value, if any does: their chart may take it from values that are here."""
    if not externals.holds(origin.path):
        return origin
    written = origin.written
    places = (written.place, *([written.via.place] if written.via else ()))
    return next((Origin.at(place) for place in places if not externals.holds(place.path)), None)


def _first_here(places: Iterable[tuple[Origin, str]], externals: Externals) -> tuple[Origin, str] | None:
    return next(((own, label) for origin, label in places if (own := _set_here(origin, externals))), None)


def _share(consumer: Consumer, keys: Iterable[str], externals: Externals) -> tuple[Origin, str] | None:
    """A line of this repository that defines a consumer, or sets its count or one of its amounts."""
    amounts = (part.amounts[key].origin for part in consumer.receipt() for key in keys if key in part.amounts)
    origins = chain((consumer.counts.steady_origin, consumer.origin, consumer.counts.ceiling_origin), amounts)
    return _first_here(((origin, f"{consumer} is counted too") for origin in origins), externals)


def _other(fault: Fault, externals: Externals) -> Fault | None:
    places = (*fault.related, *([(fault.owner.origin, "")] if fault.owner else []))
    own = _first_here(places, externals)
    return own and _moved(fault, *own, fault.label or "it shows here")


def _short_budget(fault: Fault, budget: Budget, externals: Externals) -> Fault | None:
    """A sizing fault whose quota is elsewhere, moved to the largest consumer that is here."""
    own = [each for each in budget.consumers if each.owner and _share(each, fault.keys, externals)]
    charged = ((key, [each for each in own if each.at_ceiling.get(key)]) for key in fault.keys)
    key, consumers = next((each for each in charged if each[1]), ("", []))
    related = _first_here(fault.related, externals)
    if not consumers or (fault.rule == "rollout-blocked" and not related):
        return None
    named = [each for each in consumers if related and f"{each}" in related[1]]
    largest = max(named or consumers, key=lambda each: (each.counts.known_ceiling * each.at_ceiling[key], str(each)))
    related = related or _share(largest, fault.keys, externals)
    assert related
    fix = f"have the quota's owner {fault.fix}" if fault.fix.startswith("raise ") else fault.fix
    if fault.rule == "quota-exceeded" and (fewer := _fewer(budget, largest, fault.keys)):
        fix = f"{fewer}, or {fix}"
    return _moved(fault._replace(fix=fix, owner=largest.owner), *related, f"the cap, which {fault.label}")


def _fewer(budget: Budget, consumer: Consumer, keys: Iterable[str]) -> str:
    """The fix that takes no change to the quota, if there is one."""
    most = consumer.counts.steady
    for key in keys:
        if not (each := consumer.each.get(key)):
            return ""
        most = min(most, consumer.counts.steady + (budget.caps[key].amount - budget.floor(key)) // each)
    return f"run at most {counted(most, consumer.unit)} of {consumer}" if most > 0 else ""


def _moved(fault: Fault, origin: Origin, label: str, former_label: str) -> Fault:
    related = ((fault.origin, former_label), *(each for each in fault.related if each != (origin, label)))
    return fault._replace(origin=origin, label=label, related=related, correction=None)
