"""Requests for higher limits: checks those in the repository, and words the one that a shortfall needs."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from quota_lint.config.osc import REQUEST_PATHS, osc_amounts
from quota_lint.model.budget import Budget, Cap, Charge
from quota_lint.model.finding import Correction, Fault
from quota_lint.model.objects import OSC_QUOTA, Object
from quota_lint.model.origin import Origin
from quota_lint.model.pods import Amount
from quota_lint.model.quantity import ONE, counts_bytes, format_quantity, show_quantity
from quota_lint.model.typos import closest
from quota_lint.model.values import Map
from quota_lint.quotas.osc.accounts import GardenObject
from quota_lint.quotas.osc.limits import whole
from quota_lint.workloads.amounts import read_amount

# OSC does not publish the version. That of a Quota in the repository is preferred.
_API_VERSION = f"{OSC_QUOTA[0]}/v1alpha1"
_REASON = "Room for planned workloads and node updates"


class Pending(NamedTuple):
    """A valid request. It is no limit until OSC applies it."""

    quota: Object
    reason: str
    amounts: Charge


def read_request(quota: GardenObject, caps: Mapping[str, Cap]) -> Pending | None:
    """The valid request in a Quota, if it has one. Faults are reported to the Quota's namespace."""
    owner, namespace = quota.owner, quota.namespace
    with namespace.reading(owner):
        if owner.spec.get("request") is None:
            return None
        request = owner.spec.map("request")
        amounts = {
            key: read_amount(
                Map.of(holder.origin()).put(key, holder[field], holder.origin(field)), key, namespace, owner
            )
            for key, holder, field in osc_amounts(request)
        }
        refusals = list(_refusals(owner, request, amounts, caps))
        for fault in (*refusals, *_typos(owner, request)):
            namespace.report(fault._replace(owner=owner))
        if not refusals:
            return Pending(owner, request["reason"], {key: each.value for key, each in amounts.items() if each.known})
    return None


def manifest(budget: Budget, existing: Object | None, pending: Pending | None, needs: Charge) -> dict[str, object]:
    """The Quota that asks for `needs`. Its request is absent if the limits already hold them."""
    request = _request(budget, pending, needs)
    return {
        "apiVersion": existing.api_version if existing else _API_VERSION,
        "kind": OSC_QUOTA[1],
        "metadata": {"name": budget.name} | ({"namespace": budget.namespace} if budget.namespace else {}),
        "spec": {"request": request} if request else {},
    }


def fix_for(budget: Budget, pending: Pending | None, needs: Charge) -> str:
    """The fix for an account that is short. A request takes time, so it asks at once for all that is lacking."""
    if pending and all(pending.amounts.get(key, 0) >= need for key, need in needs.items()):
        return (
            f"the pending request in {pending.quota} would cover this; "
            "once OSC applies it, put the new limits under the account's `limits` in .quota-lint.yaml"
        )
    request = _request(budget, pending, {key: budget.needed(key) for key in budget.caps})
    return f"ask OSC for more, in Quota {budget.name}: spec: {_flow({'request': request})}"


def _request(budget: Budget, pending: Pending | None, needs: Charge) -> dict[str, Any]:
    """A request for `needs`, as new totals. It replaces a pending one, so it keeps what that asks for."""
    request: dict[str, Any] = {}
    for key, (*parents, field) in REQUEST_PATHS.items():
        wanted = max(needs.get(key, 0), pending.amounts.get(key, 0) if pending else 0)
        if wanted > (budget.caps[key].amount if key in budget.caps else 0):
            holder, amount = request.setdefault(parents[0], {}) if parents else request, whole(wanted, key)
            holder[field] = format_quantity(amount, key) if counts_bytes(key) else amount // ONE
    return request and {"reason": pending.reason if pending else _REASON} | request


def _flow(entries: Mapping[str, Any]) -> str:
    """A map as one line of YAML."""

    def shown(key: str, value: Any) -> str:
        return _flow(value) if isinstance(value, dict) else json.dumps(value) if key == "reason" else str(value)

    return "{" + ", ".join(f"{key}: {shown(key, value)}" for key, value in entries.items()) + "}"


def _refusals(owner: Object, request: Map, amounts: Mapping[str, Amount], caps: Mapping[str, Cap]) -> Iterator[Fault]:
    def refusal(reason: str, origin: Origin, fix: str, topic: str) -> Fault:
        return Fault("invalid-quota", f"the request in {owner} is refused: {reason}", origin, fix, topic=topic)

    if not request.text("reason").strip():
        yield refusal("it gives no reason", request.origin("reason"), "say why under spec.request.reason", "reason")
    for key, amount in amounts.items():
        cap, asked = caps.get(key), show_quantity(amount.value, key)
        if amount.value % ONE and not counts_bytes(key):
            fix = f"write {whole(amount.value, key) // ONE}"
            yield refusal(f"{key} must be a whole number", amount.origin, fix, key)._replace(keys=(key,))
        elif amount.known and cap and amount.value <= cap.amount:
            limit = show_quantity(cap.amount, key)
            reason = f"{key} is {asked}, which is not above the current limit of {limit}"
            fix = f"ask for a new total above {limit}, not an increment; remove a request that has been applied"
            related = ((cap.origin, "the limit comes from here"),)
            yield refusal(reason, amount.origin, fix, key)._replace(keys=(key,), related=related)


def _typos(owner: Object, request: Map) -> Iterator[Fault]:
    """A fault for each field that is a typo for a known one. Others pass, since not every field is published."""
    known: dict[tuple[str, ...], set[str]] = {}
    for path in REQUEST_PATHS.values():
        for depth, field in enumerate(path):
            known.setdefault(path[:depth], set()).add(field)
    for parents, fields in known.items():
        for field in (holder := request.map(*parents)):
            if field not in fields and (meant := closest(field, fields)) and meant not in holder:
                message = f"the request in {owner} raises nothing with {field}, which OSC does not know"
                fault = Fault("ineffective-quota-key", message, holder.origin(field), f"write {meant}", topic=field)
                yield fault._replace(correction=Correction.of_typo(field, fields))
