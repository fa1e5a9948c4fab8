"""The manifest that each quota system takes."""

from collections.abc import Callable

from quota_lint.model.analysis import Analysis
from quota_lint.model.budget import Budget, Charge
from quota_lint.model.prose import listed
from quota_lint.quotas.kairon import KAIRON, MACHINE_QUOTA
from quota_lint.quotas.kubernetes.spanning import CAPSULE
from quota_lint.quotas.proposals.amounts import rounded, shortfalls
from quota_lint.quotas.proposals.comments import KEPT_FOR_OBJECTS
from quota_lint.quotas.proposals.kubernetes import resource_quota
from quota_lint.quotas.proposals.proposal import (
    NEW_QUOTA,
    NOTHING_TO_CAP,
    Proposal,
    ProposedObject,
    Terms,
    manifest_for,
    never_lowered,
    sized,
)


def propose(budget: Budget, analysis: Analysis, terms: Terms) -> Proposal:
    if budget.request:
        return _request(budget, budget.request, terms)
    if budget.system is CAPSULE:
        return _namespace_quota(budget, terms)
    return _machine_quota(budget, terms) if budget.system is KAIRON else resource_quota(budget, analysis, terms)


def _namespace_quota(budget: Budget, terms: Terms) -> Proposal:
    """The field of a Capsule Tenant that caps the number of its namespaces. Its owners make some by hand."""
    [(key, cap)] = sized(budget, budget.title, list(budget.caps), terms, ()).items()
    cap = never_lowered(budget, key, cap, KEPT_FOR_OBJECTS)
    options = {"quota": cap._replace(value=int(cap.value))}
    return Proposal(None, (), f"This cap goes in {budget.owner}:", {"namespaceOptions": options})


def _machine_quota(budget: Budget, terms: Terms) -> Proposal:
    name, machines = budget.name or NEW_QUOTA, KAIRON.keys[0]
    spec = sized(budget, name, KAIRON.keys, terms, ())
    notes = [f"{remark}." for remark in budget.remarks]
    if not spec:
        return Proposal(None, [*notes, NOTHING_TO_CAP])
    if machines in spec:  # the only cap that is a number; the others must be text
        spec[machines] = spec[machines]._replace(value=int(spec[machines].value))
    group, kind = MACHINE_QUOTA
    api_version = budget.owner.api_version if budget.owner else f"{group}/v1"
    return Proposal(manifest_for(budget, api_version, kind, name, spec), notes)


def _request(budget: Budget, ask: Callable[[Charge], ProposedObject], terms: Terms) -> Proposal:
    """A request for higher limits. Each value must be above the current one, so only known, short limits are in it."""
    manifest = ask({key: rounded(amount, key) for key, amount in shortfalls(budget, terms.headroom).items()})
    notes = [f"{remark}." for remark in budget.remarks]
    if unknown := [key for key in budget.totals if key not in budget.caps and budget.needed(key)]:
        notes.append(f"Left out: {listed(unknown)}, because a request must be above a limit that is not known.")
    if manifest["spec"]:
        return Proposal(manifest, notes)
    return Proposal(None, [*notes, "No known limit is short, so there is nothing to ask for."])
