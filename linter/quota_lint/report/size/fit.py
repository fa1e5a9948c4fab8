"""How well one budget fits, in the words and figures that text and Markdown share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from fractions import Fraction
from math import floor
from typing import NamedTuple

from quota_lint.model.budget import Budget, Consumer, Total
from quota_lint.model.prose import counted, listed, plural
from quota_lint.model.quantity import (
    counts_bytes,
)
from quota_lint.quotas.proposals.amounts import OVERSIZED, shortfalls, spelled, surpluses
from quota_lint.report.size.sizes import Sizes, located
from quota_lint.report.units import in_unit

LEVELS = ("steady", "full scale", "peak", "cap", "headroom")

_GROWERS_SHOWN = 3
_SHOWN_IN_FULL = 6
_LISTED = 40
_REFUSALS = ("undeclared-quota-key", "limit-range-violation", "invalid-resources", "overhead-mismatch")


class Verdict(StrEnum):
    """How well a budget fits, the worst first."""

    TOO_SMALL = "too small"
    UNDER_LOAD = "short under load"
    NO_ROLLOUT = "no room to roll"
    FITS = "fits"
    NO_CAPS = "no limit"
    UNKNOWN = "unknown limits"


class Arrangement(NamedTuple):
    listed: list[list[Budget]]  # one line each
    in_full: list[list[Budget]]
    hint: str = ""


def arranged(sizes: Sizes) -> Arrangement:
    """Of many budgets, only the worst are shown in full. Each that is short has at least its line."""
    groups = sorted(sizes.distinct(), key=lambda alike: rank(alike[0]), reverse=sizes.only_oversized)
    if sizes.in_full or len(groups) <= _SHOWN_IN_FULL:
        return Arrangement([], groups)
    short = [alike for alike in groups if verdict(alike[0]) not in (Verdict.FITS, Verdict.NO_CAPS, Verdict.UNKNOWN)]
    short = groups if sizes.only_oversized else short
    shown = groups[: max(len(short), _LISTED)]
    hidden = sum(map(len, groups[len(shown) :]))
    hint = f"Not listed: {hidden:,} more, none of them short. " * bool(hidden)
    capped = [alike for alike in groups if alike[0].caps]
    in_full = capped if len(capped) <= _SHOWN_IN_FULL else short[:_SHOWN_IN_FULL]
    return Arrangement(shown, in_full, f"{hint}To see more, name a folder or add --all.")


def verdict(budget: Budget) -> Verdict:
    if not budget.caps:
        return Verdict.UNKNOWN if budget.system.negotiated or budget.unknown_caps else Verdict.NO_CAPS
    return min((key_verdict(budget, key) for key in budget.caps), key=list(Verdict).index)


def is_cap_unknown(budget: Budget, key: str) -> bool:
    """Whether a key has a cap that is out of sight. A negotiated one has a limit even if the config omits it."""
    return budget.system.negotiated or key in budget.unknown_caps


def uncapped(budget: Budget, key: str = "") -> str:
    """The words for a key with no cap in sight, or for a whole budget with none."""
    is_unknown = is_cap_unknown(budget, key) if key else verdict(budget) is Verdict.UNKNOWN
    return "limit not known" if is_unknown else Verdict.NO_CAPS


def label(budget: Budget, sizes: Sizes) -> str:
    return str(verdict(budget)) + ", partly known" * bool(sizes.gaps[budget])


def title(alike: Sequence[Budget]) -> str:
    budget = alike[0]
    return f"{budget.title} for {located(alike)}" if budget.name and not budget.system.scope else located(alike)


def key_verdict(budget: Budget, key: str) -> Verdict:
    cap = budget.caps[key].amount
    if budget.needed(key) <= cap:
        return Verdict.FITS
    if budget.floor(key) > cap:
        return Verdict.TOO_SMALL
    return Verdict.UNDER_LOAD if budget.totals[key].ceiling > cap else Verdict.NO_ROLLOUT


def fullness(budget: Budget, key: str) -> Fraction:
    return Fraction(budget.totals[key].ceiling, budget.caps[key].amount or 1)


def binding_key(budget: Budget) -> str | None:
    """The cap that the ceiling comes closest to, or is furthest past."""
    charged = (key for key in budget.caps if budget.totals[key].ceiling)
    return max(charged, key=lambda key: fullness(budget, key), default=None)


def percent(budget: Budget, key: str) -> str:
    """How full a cap is. Only one that is exactly full shows as 100%."""
    share = fullness(budget, key) * 100
    return ">999%" if share > 999 else f"{max(floor(share), 101 * (share > 100))}%"


def gist(budget: Budget) -> str:
    """The binding key; with none, the ceiling in CPU and memory."""
    used = (key for key in ("requests.cpu", "maxTotalCpu", "requests.memory", "maxTotalMemory") if key in budget.totals)
    ceilings = (levels(budget, key)[1] + ("" if counts_bytes(key) else " CPU") for key in used)
    return binding_key(budget) or ("" if budget.caps else ", ".join(ceilings))


def levels(budget: Budget, key: str) -> list[str]:
    """The LEVELS of one key, all in one unit. A `+` marks a lower bound."""
    total, cap = budget.totals[key], budget.caps.get(key)
    scale, more = max(total.ceiling, cap.amount if cap else 0), "+" * total.unbounded
    used = [in_unit(amount, key, scale) for amount in (total.steady, total.ceiling, total.peak)]
    figures = [used[0], used[1] + more, used[2] + more]
    if cap is None:
        return [*figures, "", ""]
    headroom = "?" if total.unbounded else in_unit(cap.amount - total.ceiling, key, scale, upward=False)
    return [*figures, in_unit(cap.amount, key, scale), headroom]


def units(consumer: Consumer) -> str:
    """A consumer's count, such as `2-10 pods`."""
    steady, ceiling = consumer.counts.steady, consumer.counts.ceiling
    if ceiling == steady:
        return counted(steady, consumer.unit)
    return f"{steady:,}{'+' if ceiling is None else f'-{ceiling:,}'} {plural(consumer.unit)}"


def by_size(budget: Budget) -> list[Consumer]:
    """The consumers, with the largest share of the binding key first."""
    key = binding_key(budget) or next((key for key in budget.totals if key != "pods"), "pods")
    return sorted(
        budget.consumers, key=lambda each: (-each.counts.known_ceiling * each.at_ceiling.get(key, 0), str(each))
    )


def remarks(budget: Budget, sizes: Sizes) -> Iterator[tuple[str, str]]:
    """What is said beneath a budget: each a one-word label and a sentence with no full stop."""
    if key := binding_key(budget):
        yield "binding", f"{key}, {percent(budget, key)} at full scale"
    growers = [each for each in by_size(budget) if each.owner and each.counts.ceiling != each.counts.steady]
    fixed = [each for each in by_size(budget) if each.owner and not each.unit.endswith("object")]
    rooms = [room for each in growers[:_GROWERS_SHOWN] or fixed[:1] if (room := _room(budget, each))]
    # In a budget that is too small, the largest would crowd out all the others.
    yield from (("room", room) for room in (rooms[:1] if key and fullness(budget, key) > 1 else rooms))
    if short := shortfalls(budget, sizes.headroom):
        raised = listed(f"{key} to {spelled(amount, key)}" for key, amount in short.items())
        yield "fix", budget.fix_for(short) if budget.fix_for else f"raise {raised}"
    if sizes.only_oversized:
        spare = surpluses(budget, sizes.headroom).items()
        yield "oversized", f"{listed(f'{key} could be {spelled(amount, key)}' for key, amount in spare)}"
    if refused := _refused(budget, sizes):
        yield "refused", f"{listed(refused, most=2)}, however high the caps; `quota-lint check` says why"
    if idle := [key for key, cap in budget.caps.items() if not cap.enforced]:
        yield "ignored", f"the server accepts {listed(idle)}, but enforces nothing"
    yield from (("note", remark) for remark in budget.remarks)
    if not budget.consumers and not budget.remarks:
        yield "empty", "nothing that was read uses it; check the namespace, and that PATH covers its workloads"
    yield from (("partial", message) for message in sizes.gaps[budget].values())


def summary(sizes: Sizes) -> str:
    budgets = sizes.budgets
    if sizes.only_oversized:
        quotas = [each for each in sizes.analysis.budgets if each.caps]
        unknown = sum(1 for each in quotas if sizes.gaps[each])
        opening = f"Found {counted(len(budgets), 'quota')} with a cap of at least {OVERSIZED} times what it needs"
        return f"{opening}{f'; left out {unknown:,} only partly known' * bool(unknown)}."
    if not budgets:
        return "Found no quota, and nothing that a quota would count."
    found = Counter(map(verdict, budgets))
    words = {Verdict.FITS: "fit" + "s" * (found[Verdict.FITS] == 1), Verdict.NO_CAPS: "with no limit"}
    words |= {each: f"with {each}" for each in (Verdict.NO_ROLLOUT, Verdict.UNKNOWN)}
    tally = ", ".join(f"{found[each]:,} {words.get(each, each)}" for each in Verdict if found[each])
    partial = sum(1 for budget in budgets if sizes.gaps[budget])
    return f"Sized {counted(len(budgets), 'budget')}: {tally}{f'; {partial:,} only partly known' * bool(partial)}."


def rank(budget: Budget) -> tuple[int, Fraction, int]:
    key, cpu = binding_key(budget), budget.totals.get("requests.cpu", Total())
    return list(Verdict).index(verdict(budget)), -fullness(budget, key) if key else Fraction(0), -cpu.ceiling


def _refused(budget: Budget, sizes: Sizes) -> list[str]:
    owners = {each.owner for each in budget.consumers}
    namespaces = filter(None, (sizes.analysis.namespaces.get((budget.cluster, name)) for name in budget.namespaces))
    faults = (fault for namespace in namespaces for fault in namespace.faults)
    return sorted({str(fault.owner) for fault in faults if fault.rule in _REFUSALS and fault.owner in owners})


def _room(budget: Budget, consumer: Consumer) -> str:
    fits, wanted = budget.room_for(consumer), consumer.counts.known_ceiling
    if fits is None:
        return ""
    if fits < wanted:
        return f"{fits:,} of {counted(wanted, consumer.unit)} of {consumer} {'fits' if fits == 1 else 'fit'}"
    more = fits - wanted
    number = f"{more:,} more {consumer.unit} of" if more == 1 else f"{more or 'no'} more {plural(consumer.unit)} of"
    return f"{number} {consumer} {'fits' if more == 1 else 'fit'} ({fits:,} in all)"
