"""Runs the policies, and weighs what they find."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from quota_lint.checks import gaps, profiles, sizing, storage_classes
from quota_lint.checks.coverage import Coverage, measure_coverage
from quota_lint.checks.declarative.rules import Rule
from quota_lint.checks.evidence import Check, Evidence, verdicts
from quota_lint.checks.merging import Judged, merge
from quota_lint.checks.suppressions import Suppressions
from quota_lint.config.policies import Policy
from quota_lint.config.settings import Config
from quota_lint.model.analysis import Analysis
from quota_lint.model.finding import Fault, Finding, Severity

# What a policy's `check` can name. `suppressions` is not among them: it has to run after all the others.
CHECKS: dict[str, Check] = {
    check.__name__: check
    for check in (
        verdicts,
        gaps.not_analysed,
        gaps.unreadable_input,
        profiles.unbounded_sizing,
        sizing.quota_exceeded,
        sizing.quota_pressure,
        sizing.rollout_blocked,
        storage_classes.unknown_storage_class,
        storage_classes.unnamed_storage_class,
    )
}


class Outcome(NamedTuple):
    findings: list[Finding]
    suppressed: int
    coverage: list[Coverage]
    unread: dict[str, int]  # by cause: what was out of reach where it can touch no quota in sight
    policies: Mapping[str, Policy]


def run_policies(
    analysis: Analysis,
    policies: Mapping[str, Policy],
    rules: Mapping[str, Rule],
    config: Config,
    texts: Mapping[str, str],
) -> Outcome:
    """`rules` are the declarative policies, compiled. Suppressions are looked for in `texts`, the files read."""
    evidence, suppressions = Evidence(analysis, config), Suppressions(texts, config.ignores)
    running = [policy for policy in policies.values() if _may_be_on(policy, config)]
    faults = (fault for policy in running for fault in _faults(policy, rules, evidence))
    kept: list[Judged] = []
    suppressed: list[Judged] = []
    for each in _unsilenced(list(_judge(faults, policies, evidence)), policies):
        (suppressed if suppressions.cover(each.fault, each.place) else kept).append(each)
    unused = _judge(suppressions.unused(policies), policies, evidence)
    kept += [each for each in unused if not suppressions.cover(each.fault, each.place)]
    return Outcome(merge(kept), len(merge(suppressed)), measure_coverage(evidence), _unread(evidence), policies)


def _faults(policy: Policy, rules: Mapping[str, Rule], evidence: Evidence) -> Iterable[Fault]:
    if policy.id in rules:
        return rules[policy.id].faults(evidence)
    check = CHECKS.get(policy.written.text("check"))
    return check(evidence, policy) if check else ()


def _may_be_on(policy: Policy, config: Config) -> bool:
    settings = (
        policy.setting(config),
        *(each.rules.get(policy.id, "off") for each in config.overrides),
    )
    return any(setting != "off" for setting in settings)


def _severity(policy: Policy, config: Config, path: str) -> Severity | None:
    setting = policy.setting(config)
    for override in config.overrides:
        if policy.id in override.rules and override.covers(path):
            setting = override.rules[policy.id]
    return None if setting == "off" else policy.severity if setting == "on" else Severity.named(setting)


def _judge(faults: Iterable[Fault], policies: Mapping[str, Policy], evidence: Evidence) -> Iterator[Judged]:
    for fault in faults:
        policy, place = policies[fault.rule], fault.origin.place
        if (severity := _severity(policy, evidence.config, place.path)) is None:
            continue
        if fault.curable_unseen and (gap := evidence.reach.hiding_defaults((fault.cluster, fault.namespace))):
            related = (*fault.related, (gap.origin, "not read"))
            message = f"{fault.message}, unless something unread ({gap.cause}) puts that right"
            fault = fault._replace(message=message, related=related, at_most=Severity(policy.severity - 1))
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
