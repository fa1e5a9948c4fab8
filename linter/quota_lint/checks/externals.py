"""Moves each fault to a line of this repository, and drops those that lie wholly in a checkout or export beside it."""

from collections.abc import Iterable, Iterator

from quota_lint.model.budget import Budget, Consumer
from quota_lint.model.external import Externals
from quota_lint.model.finding import Fault
from quota_lint.model.origin import Origin
from quota_lint.model.prose import counted


def in_this_repository(faults: Iterable[Fault], externals: Externals) -> Iterator[Fault]:
    for fault in faults:
        if not externals.holds(fault.origin.path):
            yield fault
        elif moved := _short_budget(fault, fault.budget, externals) if fault.budget else _other(fault, externals):
            yield moved


def _other(fault: Fault, externals: Externals) -> Fault | None:
    places = (*fault.related, *([(fault.owner.origin, "")] if fault.owner else []))
    own = next((each for each in places if not externals.holds(each[0].path)), None)
    return own and _moved(fault, *own, fault.label or "it shows here")


def _short_budget(fault: Fault, budget: Budget, externals: Externals) -> Fault | None:
    """A sizing fault whose quota is elsewhere, moved to the largest consumer that is here."""
    own = [each for each in budget.consumers if each.owner and not externals.holds(each.owner.origin.path)]
    charged = ((key, [each for each in own if each.at_ceiling.get(key)]) for key in fault.keys)
    key, consumers = next((each for each in charged if each[1]), ("", []))
    related = next((each for each in fault.related if not externals.holds(each[0].path)), None)
    if not consumers or (fault.rule == "rollout-blocked" and not related):
        return None
    named = [each for each in consumers if related and f"{each}" in related[1]]
    largest = max(named or consumers, key=lambda each: (each.counts.known_ceiling * each.at_ceiling[key], str(each)))
    if not related:
        is_own = not externals.holds(largest.counts.steady_origin.path)
        related = largest.counts.steady_origin if is_own else largest.origin, f"{largest} is counted too"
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
