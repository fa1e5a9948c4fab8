"""Whether each budget is big enough. Each rule fires at most once per budget, at its tightest cap."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from quota_lint.checks.evidence import Evidence, verdicts
from quota_lint.checks.pruning import unpruned
from quota_lint.config.policies import Policy
from quota_lint.model.budget import LIVE, Budget, Consumer
from quota_lint.model.finding import Fault
from quota_lint.model.origin import Origin, Place
from quota_lint.model.prose import counted, listed, plural
from quota_lint.model.quantity import Quantity, readable_above, show_quantity
from quota_lint.model.workload import Rollout
from quota_lint.quotas.kubernetes.keys import caps_claims
from quota_lint.quotas.proposals.sharing import Sharing, all_budgets, is_rendered, line_of, named_quotas

Needs = Mapping[str, Quantity]
Related = tuple[tuple[Origin, str], ...]

_LARGEST_SHOWN = 3


class Shortage(NamedTuple):
    needs: Needs  # the tightest first
    opening: str  # the message, up to the sums
    fix: str
    related: Related  # the parts of the tightest need
    rest: str = ""  # the part of it that `related` leaves out
    alternative: str = ""  # a fix that raises no cap


def quota_exceeded(evidence: Evidence, policy: Policy) -> Iterator[Fault]:
    yield from verdicts(evidence, policy)
    yield from _faults(evidence, policy, _exceeded)


def quota_pressure(evidence: Evidence, policy: Policy) -> Iterator[Fault]:
    yield from _faults(evidence, policy, _pressed)
    yield from unpruned(evidence, policy)


def rollout_blocked(evidence: Evidence, policy: Policy) -> Iterator[Fault]:
    return _faults(evidence, policy, _blocked)


def _exceeded(budget: Budget) -> Shortage | None:
    if not (needs := _short(budget, budget.floor)):
        return None
    key = next(iter(needs))
    related, rest = _largest(budget, key, at_ceiling=False)
    idle = {short: each for short in needs if (each := _largest_on_demand(budget, short))}
    if first := idle.get(key):
        related = ((first.origin, f"one {first.unit} of {first}: {show_quantity(first.each[key], key)}"), *related)
    if first and budget.totals[key].steady <= budget.caps[key].amount:
        beside = "with what must always run, " * any(budget.totals[short].steady for short in needs)
        opening = f"not one {first.unit} of {first} fits in {budget.title}: {beside}the first needs"
    else:
        units = listed((f"one {each.unit} of {each}" for each in idle.values()), "or")
        beside = units and f"with room for {units}, "
        opening = f"{budget.title} is too small for what must always run, so {_effect(budget, needs)}: {beside}it needs"
    fix = _raise(budget, needs)
    raised = {short: readable_above(amount, short) for short, amount in needs.items()}
    further = {
        short: amount for short, amount in _short(budget, budget.needed).items() if amount > raised.get(short, 0)
    }
    if further and not budget.fix_for:
        fix = f"{fix}; for full scale and rollouts too, {_raise(budget, further)}"
    return Shortage(needs, opening, fix, related, rest)


def _largest_on_demand(budget: Budget, key: str) -> Consumer | None:
    charged = _ranked(budget, lambda each: each.counts.on_demand and key in each.each)
    return max(charged, key=lambda each: each.each[key], default=None)


def _pressed(budget: Budget) -> Shortage | None:
    if not (needs := _short(budget, budget.ceiling)) or _short(budget, budget.floor):
        return None
    key, effect = next(iter(needs)), _effect(budget, needs)
    grower = max(_ranked(budget), key=lambda each: _growth(each, key))
    others_grow = any(_growth(each, short) for each in budget.consumers if each is not grower for short in needs)
    room, wanted = budget.room_for(grower) or 0, grower.counts.known_ceiling
    opening, alternative = f"{budget.title} is too small with everything at its maximum, so {effect}", ""
    if wanted and not room and not grower.counts.steady:
        opening = f"no {grower.unit} of {grower} fits in {budget.title} while everything else is at its maximum"
    elif grower.counts.steady <= room < wanted:
        condition = " with the others at their maximum" * others_grow
        opening = f"{grower}: {room} of {counted(wanted, grower.unit)} fit in {budget.title}{condition}, and {effect}"
        # A lower maximum must still leave room for a rollout, and helps only with the keys that it is charged.
        most = bisect_right(range(room + 1), room, key=lambda units: units + grower.counts.added_first(units)) - 1
        if most >= max(grower.counts.steady, 1) and needs.keys() <= grower.at_ceiling.keys():
            alternative = (
                f"{'keep' if grower.unit.startswith('finished') else 'run'} at most {counted(most, grower.unit)}"
            )
    fix = _raise(budget, {short: budget.needed(short) for short in needs})
    related, rest = _largest(budget, key, at_ceiling=True)
    return Shortage(needs, f"{opening}: at full scale the quota needs", fix, related, rest, alternative)


def _blocked(budget: Budget) -> Shortage | None:
    """The shortage that stalls a rollout. One that always stalls is preferred to one that stalls only under load."""
    rolling = _ranked(budget, lambda each: each.counts.rollout is not Rollout.NONE)
    for at_ceiling in (False, True):
        stalls = [(each, stall) for each in rolling if (stall := _stall(budget, each, at_ceiling=at_ceiling))]
        if stalls and not _short(budget, budget.floor):
            return _stalled(budget, stalls, at_ceiling=at_ceiling)
    return None


def _stall(budget: Budget, consumer: Consumer, *, at_ceiling: bool) -> Needs:
    """What a consumer's rollout needs on each key that is too low. A ceiling that is over is left to quota-pressure."""
    to_roll = budget.to_roll_at_ceiling if at_ceiling else budget.to_roll_at_steady
    return {
        key: needed
        for key, cap in budget.caps.items()
        if (needed := to_roll(consumer, key)) > cap.amount and not (at_ceiling and budget.ceiling(key) > cap.amount)
    }


def _stalled(budget: Budget, stalls: list[tuple[Consumer, Needs]], *, at_ceiling: bool) -> Shortage:
    stalled = [each for each, _ in stalls]
    needs = _short(budget, lambda key: max(stall.get(key, 0) for _, stall in stalls))
    key, names = next(iter(needs)), listed(map(str, stalled), most=2)
    neediest_first = sorted(stalls, key=lambda item: -item[1].get(key, 0))
    added = [(each, _added(each, at_ceiling=at_ceiling)) for each, _ in neediest_first]
    if all(each.counts.rollout is Rollout.PEAK for each in stalled):
        units = listed(plural(each.unit) for each in stalled)
        opening = f"an update of {names} can stall: {budget.title} has no room for the {units} that it adds first"
        opening = f"{opening}, and the peak needs"
    else:
        which, when = ("a", f" {_maximum(budget, stalled[0], key)}") if at_ceiling else ("every", "")
        subject = f"rollouts of {names} stall" if len(stalled) > 1 else f"{which} rollout of {names} stalls"
        new = "the new set" if any(number > 1 for _, number in added) else "a new one"
        units = listed((each.unit for each in stalled), "or")
        opening = f"{subject}{when}: no old {units} may go first, and {budget.title} has no room for {new}, which needs"
    related = tuple(_adds_first(each, number, key, at_ceiling=at_ceiling) for each, number in added)
    total = budget.totals[key]
    in_use = show_quantity(total.ceiling if at_ceiling else total.steady, key)
    rest = f"{in_use} {'at full scale' if at_ceiling else 'that must always run'}"
    fix = _raise(budget, _short(budget, lambda short: max(budget.to_roll(each, short) for each in stalled)))
    rollout_fixes = [each.counts.rollout_fix for each in stalled]
    return Shortage(needs, opening, fix, related, rest, listed(rollout_fixes) if all(rollout_fixes) else "")


def _maximum(budget: Budget, consumer: Consumer, key: str) -> str:
    if any(_growth(each, key) for each in budget.consumers if each is not consumer):
        return "with everything at its maximum"
    return f"at its maximum of {counted(consumer.counts.known_ceiling, consumer.unit)}"


def _added(consumer: Consumer, *, at_ceiling: bool) -> int:
    counts = consumer.counts
    if counts.rollout is Rollout.PEAK:
        return counts.surge
    return counts.added_first(counts.known_ceiling if at_ceiling else counts.steady)


def _adds_first(consumer: Consumer, number: int, key: str, *, at_ceiling: bool) -> tuple[Origin, str]:
    """The label for what a rollout adds first, at the field that stalls it: by default, the number of replicas."""
    counts, charge = consumer.counts, consumer.at_ceiling if at_ceiling else consumer.each
    origin = counts.rollout_origin or (counts.ceiling_origin if at_ceiling else counts.steady_origin)
    says_more = key in charge and key != "pods" and not key.startswith("count/")
    units = _product(number, consumer.unit, charge[key], key) if says_more else counted(number, consumer.unit)
    return origin, f"{consumer} first adds {units}"


def _effect(budget: Budget, needs: Needs) -> str:
    """What happens past these caps. A cap on claims refuses no pod."""
    claims = [caps_claims(key) for key in needs]
    if all(claims):
        return "the rest wait, since their claims are refused"
    return budget.system.refusal + " or wait for their claims" * any(claims)


def _short(budget: Budget, need: Callable[[str], Quantity]) -> Needs:
    """What is needed on each key whose cap is below it, the tightest first."""
    short = [(key, needed) for key, cap in budget.caps.items() if (needed := need(key)) > cap.amount]
    return dict(sorted(short, key=lambda item: (-_overrun(budget, *item), item[0])))


def _overrun(budget: Budget, key: str, needed: Quantity) -> Fraction:
    return Fraction(needed, budget.caps[key].amount or 1)


def _ranked(budget: Budget, wanted: Callable[[Consumer], bool] | None = None) -> list[Consumer]:
    """The consumers in order of name, so that no tie is settled by the order of files."""
    return sorted(filter(wanted, budget.consumers), key=str)


def _at(consumer: Consumer, key: str, *, at_ceiling: bool) -> Quantity:
    if at_ceiling:
        return consumer.counts.known_ceiling * consumer.at_ceiling.get(key, 0)
    return consumer.counts.steady * consumer.each.get(key, 0)


def _growth(consumer: Consumer, key: str) -> Quantity:
    return _at(consumer, key, at_ceiling=True) - _at(consumer, key, at_ceiling=False)


def _largest(budget: Budget, key: str, *, at_ceiling: bool) -> tuple[Related, str]:
    """A line for each of the largest consumers, and the sum of all the others."""
    charged = [(total, each) for each in _ranked(budget) if (total := _at(each, key, at_ceiling=at_ceiling))]
    charged.sort(key=lambda item: -item[0])
    related = []
    for total, consumer in charged[:_LARGEST_SHOWN]:
        counts = consumer.counts
        units, origin = (
            (counts.known_ceiling, counts.ceiling_origin) if at_ceiling else (counts.steady, counts.steady_origin)
        )
        is_live = consumer.kind == LIVE
        sums = _live_parts(consumer, key) if is_live else _product(units, consumer.unit, total // units, key)
        related.append((origin, f"{consumer}: {sums}"))
    if charged and (unwritten := charged[0][1].unwritten):
        related += unwritten(key, at_ceiling)
    if not (others := charged[_LARGEST_SHOWN:]):
        return tuple(related), ""
    who = others[0][1] if len(others) == 1 else counted(len(others), "smaller consumer")
    return tuple(related), f"{show_quantity(sum(total for total, _ in others), key)} for {who}"


def _live_parts(live: Consumer, key: str) -> str:
    parts = sorted((-part.amounts[key].value, part.label) for part in live.receipt() if key in part.amounts)
    named = listed(f"{show_quantity(-amount, key)} for {label}" for amount, label in parts[:_LARGEST_SHOWN])
    return show_quantity(live.each[key], key) + (named and f", with {named}")


def _product(number: int, unit: str, each: Quantity, key: str) -> str:
    return f"{counted(number, unit)} x {show_quantity(each, key)} = {show_quantity(number * each, key)}"


def _raise(budget: Budget, needs: Needs) -> str:
    if budget.fix_for:
        return budget.fix_for(needs)
    raised = (f"{key} to {show_quantity(readable_above(amount, key), key)}" for key, amount in needs.items())
    return f"raise {listed(raised)}"


def _faults(evidence: Evidence, policy: Policy, check: Callable[[Budget], Shortage | None]) -> Iterator[Fault]:
    charged = (budget for budget in evidence.analysis.budgets if budget.caps and budget.consumers)
    short = {budget: shortage for budget in charged if (shortage := check(budget))}
    editable = [(budget, key) for budget in short if not budget.fix_for for key in short[budget].needs]
    everyone = all_budgets(evidence.analysis, evidence.config.kubernetes_version)
    paths = {budget.caps[key].origin.path for budget, key in editable}
    sharing = Sharing(everyone, paths, Fraction(0))

    @cache
    def also_sets(place: Place, key: str) -> str:
        return named_quotas(sharing.high_enough(place, key))

    for budget, shortage in short.items():
        origins = {key: budget.caps[key].origin for key in shortage.needs}
        shared = {key: others for key, origin in origins.items() if (others := also_sets(line_of(origin), key))}
        if others := next(iter(shared.values()), ""):
            lines = "its line also sets" if len(shared) == 1 else "their lines also set"
            where = "this release's values" if any(map(is_rendered, origins.values())) else "a patch"
            patch = f"set {listed(shared)} in {where}, since {lines} {others}, where the cap is high enough"
            shortage = shortage._replace(fix=f"{shortage.fix}; {patch}")
        yield _fault(policy, budget, shortage)


def _fault(policy: Policy, budget: Budget, shortage: Shortage) -> Fault:
    needs, opening, fix, related, rest, alternative = shortage
    key, needed = next(iter(needs.items()))
    sums = (
        f"{key} {show_quantity(amount, key)} of {show_quantity(budget.caps[key].amount, key)}"
        for key, amount in needs.items()
    )
    return Fault(
        policy.id,
        f"{opening} {listed(sums)}",
        budget.caps[key].origin,
        f"{fix}; or {alternative}" if alternative else fix,
        label=f"needs {show_quantity(needed, key)}{rest and f', with {rest}'}",
        related=related,
        keys=tuple(needs),
        owner=budget.owner,
        topic=budget.title,
        weight=_overrun(budget, key, needed),
        budget=budget,
        cluster=budget.cluster,
        namespace=budget.namespace,
    )
