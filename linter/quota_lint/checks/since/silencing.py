"""How a change weakens the rules, and which earlier faults only that has hidden."""

from collections.abc import Iterator

from quota_lint.checks.declarative.rules import compile_rules
from quota_lint.checks.engine import faults_of
from quota_lint.checks.evidence import Evidence
from quota_lint.checks.merging import Judged
from quota_lint.checks.since.novelty import match_faults
from quota_lint.checks.since.pairing import Counterparts
from quota_lint.checks.since.run import Run
from quota_lint.model.finding import Severity
from quota_lint.source.changes import Changes


def weakened_settings(earlier: Run, current: Run) -> Iterator[str]:
    """A clause for each rule whose severity has gone down, and for a higher `fail-on`."""
    yield from filter(None, (_weakening(rule, earlier, current) for rule in earlier.outcome.policies))
    if Severity.named(fail_on := current.project.config.fail_on) > Severity.named(earlier.project.config.fail_on):
        yield f"fail-on is raised to {fail_on}"


def silenced(gone: list[Judged], earlier: Run, current: Run, pairing: Counterparts, changes: Changes) -> dict[int, str]:
    """By id, those of the faults that the earlier rules still find in today's repository, with what hides each."""
    policies = {each.fault.rule: earlier.outcome.policies[each.fault.rule] for each in gone}
    if not policies:
        return {}
    rules, evidence = (
        compile_rules(policies, earlier.project.config),
        Evidence(current.analysis, current.project.config),
    )
    found = (fault for policy in policies.values() for fault in faults_of(policy, rules, evidence))
    today = [Judged.of(fault, Severity.NOTE, fault.origin.place) for fault in found]
    before = [each for each in earlier.faults if each.fault.rule in policies]
    absent = {id(each.fault) for each in match_faults(before, today, pairing, changes).gone}
    clauses = {rule: _silencer(rule, earlier, current) for rule in policies}
    return {id(each.fault): clauses[each.fault.rule] for each in gone if id(each.fault) not in absent}


def _weakening(rule: str, earlier: Run, current: Run) -> str:
    severity = _severity(rule, current)
    if severity >= _severity(rule, earlier):
        return ""
    if severity:
        return f"{rule} is lowered to {Severity(severity)}"
    return f"{rule} is {'turned off' if rule in current.outcome.policies else 'deleted'}"


def _silencer(rule: str, earlier: Run, current: Run) -> str:
    before, now = earlier.outcome.policies[rule], current.outcome.policies.get(rule)
    if not now or _severity(rule, earlier) > _severity(rule, current) == 0:
        return _weakening(rule, earlier, current) or f"{rule} is deleted"
    if now.written != before.written or now.parameters(current.project.config) != before.parameters(
        earlier.project.config
    ):
        return f"{rule} is changed"
    if _accepted(rule, current) > _accepted(rule, earlier):
        return f"{rule} is newly accepted in the baseline"
    return f"{rule} is newly suppressed or overridden"


def _accepted(rule: str, run: Run) -> int:
    """How many of a rule's faults the baseline hides."""
    found, reported = (sum(each.fault.rule == rule for each in faults) for faults in (run.outcome.judged, run.faults))
    return found - reported


def _severity(rule: str, run: Run) -> int:
    """A rule's severity before any override; 0 for one that is off or absent."""
    policy = run.outcome.policies.get(rule)
    return (policy and policy.severity_under(policy.setting(run.project.config))) or 0
