"""Runs the policies, and weighs what they find."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from quota_lint.checks import gaps, incomplete, profiles, sizing, storage_classes, unusable
from quota_lint.checks.coverage import Coverage, measure_coverage
from quota_lint.checks.declarative.rules import Rule
from quota_lint.checks.evidence import Check, Evidence, verdicts
from quota_lint.checks.externals import in_this_repository
from quota_lint.checks.merging import Judged, merge
from quota_lint.checks.settings import UnusedSettings
from quota_lint.checks.severities import Severities
from quota_lint.checks.suppressions import Suppressions
from quota_lint.config.policies import Policy
from quota_lint.config.project import Project
from quota_lint.config.settings import Config
from quota_lint.model.analysis import Analysis
from quota_lint.model.finding import Fault, Finding, Severity

# What a policy's `check` can name. `settings` and `suppressions` are not among them: they are about the others.
CHECKS: dict[str, Check] = {
    check.__name__: check
    for check in (
        verdicts,
        gaps.not_analysed,
        gaps.unreadable_input,
        incomplete.incomplete_coverage,
        profiles.unbounded_sizing,
        sizing.quota_exceeded,
        sizing.quota_pressure,
        sizing.rollout_blocked,
        storage_classes.unknown_storage_class,
        storage_classes.unnamed_storage_class,
        unusable.unusable_quota,
    )
}


class Outcome(NamedTuple):
    findings: list[Finding]
    suppressed: int
    coverage: list[Coverage]
    unread: dict[str, int]  # by cause: what was out of reach where it can touch no quota in sight
    policies: Mapping[str, Policy]
    judged: list[Judged]  # every fault that is not suppressed, even if a baseline or `--since` leaves it out


def run_policies(
    analysis: Analysis, policies: Mapping[str, Policy], rules: Mapping[str, Rule], project: Project
) -> Outcome:
    """Runs every policy that is on, and applies suppressions. `rules` are the declarative policies, compiled."""
    config, evidence = project.config, Evidence(analysis, project.config)
    suppressions = Suppressions(project.reader.texts, config, evidence.sources)
    severities, settings = Severities(config, evidence.overrides), UnusedSettings(project, evidence)
    running = {name: policy for name, policy in policies.items() if severities.may_be_on(policy)}
    faults = chain(
        *(faults_of(policy, rules, evidence) for policy in running.values()), settings.faults(running, rules)
    )
    kept: list[Judged] = []
    suppressed: list[Judged] = []
    for each in _unsilenced(list(_judge(faults, policies, severities, evidence)), policies):
        (suppressed if suppressions.cover(each.fault, each.place) else kept).append(each)
    unused = _judge(suppressions.unused(policies, settings.in_ignore), policies, severities, evidence)
    kept += [each for each in unused if not suppressions.cover(each.fault, each.place)]
    return Outcome(merge(kept), len(merge(suppressed)), measure_coverage(evidence), _unread(evidence), policies, kept)


def unjudged(analysis: Analysis, config: Config) -> Outcome:
    """The outcome of running no policy: only the coverage."""
    evidence = Evidence(analysis, config)
    return Outcome([], 0, measure_coverage(evidence), _unread(evidence), {}, [])


def faults_of(policy: Policy, rules: Mapping[str, Rule], evidence: Evidence) -> Iterable[Fault]:
    if policy.id in rules:
        return rules[policy.id].faults(evidence)
    check = CHECKS.get(policy.written.text("check"))
    return check(evidence, policy) if check else ()


def _judge(
    faults: Iterable[Fault], policies: Mapping[str, Policy], severities: Severities, evidence: Evidence
) -> Iterator[Judged]:
    externals = evidence.analysis.externals
    for fault in in_this_repository(faults, externals) if externals.inputs else faults:
        policy, place = policies[fault.rule], fault.origin.place
        if (severity := severities.of(policy, fault)) is None:
            continue
        if fault.unread_input_may_fix and (gap := evidence.reach.hiding_defaults(fault.address)):
            related = (*fault.related, (gap.origin, "not read"))
            message = f"{fault.message}, unless something unread ({gap.cause}) puts that right"
            fault = fault._replace(message=message, related=related, at_most=Severity(policy.severity - 1))
        if not fault.unparsed and (gap := evidence.reach.guess(fault.address)):
            fault = fault._replace(related=(*fault.related, (gap.origin, gap.message)), at_most=Severity.NOTE)
        yield Judged.of(fault, severity, place)


def _unsilenced(judged: list[Judged], policies: Mapping[str, Policy]) -> list[Judged]:
    silenced = {(rule, each.place) for each in judged for rule in policies[each.fault.rule].written.texts("silences")}
    return [each for each in judged if (each.fault.rule, each.place) not in silenced]


def _unread(evidence: Evidence) -> dict[str, int]:
    placed = evidence.reach.placed
    reported = {each.gap for each in placed if each.matters or each.gap.broken}
    quiet = {
        (each.gap.cause, each.gap.origin) for each in placed if each.gap.hides_objects and each.gap not in reported
    }
    return dict(sorted(Counter(cause for cause, _ in quiet).items()))
