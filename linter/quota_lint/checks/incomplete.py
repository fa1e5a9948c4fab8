"""The rule that makes a finding of anything short of full coverage."""

from collections.abc import Iterator

from quota_lint.checks.coverage import Coverage, State, measure_coverage
from quota_lint.checks.evidence import Evidence
from quota_lint.config.policies import Policy
from quota_lint.model.finding import Fault
from quota_lint.model.origin import Origin, Place
from quota_lint.model.prose import listed


def incomplete_coverage(evidence: Evidence, policy: Policy) -> Iterator[Fault]:
    rows = measure_coverage(evidence)
    yield from (_fault(policy, row, evidence) for row in rows if row.state is not State.FULL)
    if not rows:
        fix = "add the quotas as a PATH, or write one with `quota-lint size --emit`"
        yield Fault(
            policy.id, "no quota was found, so nothing was checked against one", _setting(policy, evidence), fix
        )


def _fault(policy: Policy, row: Coverage, evidence: Evidence) -> Fault:
    """The fault for a row that is not full. It points at the quota, since each cause has a finding of its own."""
    budgets = [row.budget] if row.budget else evidence.analysis.quotas.get((row.cluster, row.namespace), [])
    subject = (
        row.budget.title if row.budget else f"namespace {row.namespace}" if row.namespace else "the unnamed namespace"
    )
    if row.state is State.EMPTY:
        message = f"{subject} is empty: nothing uses its quota"
    else:
        message = f"{subject} is checked only partly ({listed(sorted(row.gaps))})"
    origin = next(filter(None, (each.origin for each in budgets)), None) or _setting(policy, evidence)
    return Fault(
        policy.id,
        message,
        origin,
        row.fixes[0] if len(row.fixes) == 1 else "`quota-lint coverage` gives the fix for each cause",
        owner=budgets[0].owner if budgets else None,
        topic=row.state,
        cluster=row.cluster,
        namespace=row.namespace,
    )


def _setting(policy: Policy, evidence: Evidence) -> Origin:
    """With no quota to point at, the line that turns the rule on."""
    config = evidence.config
    settings = (config.rules, *(each.rules for each in config.overrides))
    return next((each.origin(policy.id) for each in settings if policy.id in each), Origin.at(Place(config.folder)))
