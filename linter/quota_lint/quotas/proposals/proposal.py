"""What is proposed for one budget, in any system."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from quota_lint.config.settings import Reservation
from quota_lint.model.budget import Budget, Cap
from quota_lint.model.objects import LAST_APPLIED
from quota_lint.model.prose import listed
from quota_lint.model.quantity import ONE, parse_quantity, round_up, show_quantity
from quota_lint.quotas.kubernetes.keys import must_be_whole
from quota_lint.quotas.proposals.amounts import Headroom, rounded, spelled, wanted
from quota_lint.quotas.proposals.comments import KEPT_FOR_UNKNOWN, KEPT_UNUSED, ceiling_comment
from quota_lint.quotas.reservations import reserve

ProposedObject = Mapping[str, Any]

NEW_QUOTA = "quota"
LEFT_OUT, NOT_LOWERED = "Left out", "Kept, and may be too low"
NOTHING_TO_CAP = "No key is left to cap."


class Commented(NamedTuple):
    """A value in a manifest, and where it comes from."""

    value: str | int
    note: str


class Proposal(NamedTuple):
    manifest: ProposedObject | None  # None where there is nothing to apply
    notes: Sequence[str] = ()
    offer: str = ""  # what `optional` is good for
    optional: ProposedObject | None = None  # only a person can tell whether to apply it


class Terms(NamedTuple):
    headroom: Headroom
    reservations: Sequence[Reservation]
    is_partial: bool  # something that the budget covers was not read


def manifest_for(budget: Budget, api_version: str, kind: str, name: str, spec: ProposedObject) -> ProposedObject:
    """A manifest around `spec`. If it replaces the budget's own object, it keeps its labels and annotations."""
    metadata: dict[str, Any] = {"name": name, "namespace": budget.namespace} if budget.namespace else {"name": name}
    if (old := budget.owner) and old.kind == kind:
        for field, entries in (("labels", old.labels), ("annotations", old.annotations)):
            if kept := {key: text for key, text in entries.items() if isinstance(text, str) and key != LAST_APPLIED}:
                metadata[field] = kept
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}


def sized(
    budget: Budget, name: str, keys: Sequence[str], terms: Terms, unknown: Collection[str]
) -> dict[str, Commented]:
    """The caps for a quota of this name. None is lowered on the strength of a total that is `unknown` or partial.

    Reserved room counts only against a cap, so each new cap draws its share.
    """
    origin = budget.origin or budget.consumers[0].origin
    new_caps = {key: Cap(0, origin) for key in keys if key not in budget.caps}
    trial = Budget(budget.system, budget.cluster, budget.namespace, caps=new_caps)
    trial.name, trial.namespaces, trial.consumers = name, budget.namespaces, list(budget.consumers)
    reserve(terms.reservations, [trial])
    trial.caps = {**budget.caps, **new_caps}
    return {
        key: _sized(trial, key, terms.headroom, is_known=key not in unknown and not terms.is_partial)
        for key in keys
        if key in budget.caps or trial.needed(key)
    }


def without_bound(budget: Budget, key: str) -> str:
    """Why no cap on `key` is sure to be enough; empty if there is one."""
    open_ended = [
        str(each)
        for each in budget.consumers
        if key in each.unbounded or (each.counts.ceiling is None and each.at_ceiling.get(key))
    ]
    return f"there is no upper bound on {listed(open_ended, most=2)}" if open_ended else ""


def explained(budget: Budget, verdict: str, reasons: Mapping[str, str]) -> list[str]:
    """A note for each reason, naming the keys that it holds for."""
    keys: dict[str, list[str]] = {}
    for key, reason in reasons.items():
        cap = budget.caps.get(key) if verdict == LEFT_OUT else None
        keys.setdefault(reason, []).append(f"{key} (now {show_quantity(cap.amount, key)})" if cap else key)
    return [f"{verdict}: {listed(names)}, because {reason}." for reason, names in keys.items()]


def _sized(budget: Budget, key: str, headroom: Headroom, *, is_known: bool) -> Commented:
    if not (amount := wanted(budget, key, headroom)):
        return Commented(spelled(budget.caps[key].amount, key), KEPT_UNUSED if is_known else KEPT_FOR_UNKNOWN)
    proposed = Commented(spelled(rounded(amount, key), key), ceiling_comment(budget, key))
    return proposed if is_known else never_lowered(budget, key, proposed, KEPT_FOR_UNKNOWN)


def never_lowered(budget: Budget, key: str, proposed: Commented, note: str) -> Commented:
    """The old cap, with this note, if it is above the proposed one."""
    old = budget.caps[key].amount
    old = round_up(old, ONE) if must_be_whole(key) else old
    return Commented(spelled(old, key), note) if old > (parse_quantity(proposed.value) or 0) else proposed
