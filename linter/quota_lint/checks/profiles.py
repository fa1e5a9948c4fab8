"""Whether a sizing profile that follows measured use can outgrow a quota."""

from collections.abc import Iterator, Mapping

from quota_lint.checks.evidence import Evidence
from quota_lint.config.policies import Policy
from quota_lint.model.budget import Budget
from quota_lint.model.finding import Fault
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.prose import listed, plural
from quota_lint.model.workload import Profile, Workload


def unbounded_sizing(evidence: Evidence, policy: Policy) -> Iterator[Fault]:
    by_budget = {budget: _open_caps(budget) for budget in evidence.analysis.budgets}
    for address, namespace in evidence.analysis.namespaces.items():
        for workload in evidence.analysis.admitted[address]:
            if (profile := workload.profile) and profile.unclamped:
                caps = {
                    key: origin
                    for budget in evidence.analysis.quotas.get(address, ())
                    for key, origin in by_budget[budget].get(workload.owner, {}).items()
                    if key.rpartition(".")[2] in profile.unclamped
                }
                if caps:
                    yield namespace.placed(_fault(policy, workload, profile, caps))


def _open_caps(budget: Budget) -> dict[Object | None, dict[str, Origin]]:
    """By owner, the caps on keys where its units can grow to any size."""
    return {
        each.owner: {key: budget.caps[key].origin for key in sorted(each.unbounded & budget.caps.keys())}
        for each in budget.consumers
        if each.unbounded
    }


def _fault(policy: Policy, workload: Workload, profile: Profile, caps: Mapping[str, Origin]) -> Fault:
    message = (
        f"the profile {profile.name.text} sizes the {plural(workload.unit)} of {workload} by their use, "
        f"with no upper clamp, so they can outgrow the quota on {listed(caps)}"
    )
    fix = f"set sizing.maxRequests for {listed(sorted(profile.unclamped))}"
    related = tuple((origin, "capped here") for origin in caps.values())
    return Fault(policy.id, message, profile.name.origin, fix, "", related, tuple(caps), workload.owner)
