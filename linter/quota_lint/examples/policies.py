"""Runs a policy's examples."""

from collections.abc import Iterator

from quota_lint.checks.declarative.rules import UNDECIDED
from quota_lint.config.policies import Policy
from quota_lint.config.project import Project
from quota_lint.examples.trials import (
    UNREADABLE,
    ExampleResult,
    lint_example,
    missing_examples,
    surprises,
    title_of,
    unread,
)


def try_policy(policy: Policy, project: Project) -> Iterator[ExampleResult]:
    """The result of each of a policy's examples. Raises InputError."""
    for example in policy.examples:
        report = lint_example(example, project, {policy.id: policy})
        findings = [each for each in report.outcome.findings if each.rule == policy.id]
        undecided = [each for each in findings if any(fault.topic.endswith(UNDECIDED) for fault in each.faults)]
        broken = [] if policy.id == UNREADABLE else unread(example, report)
        yield ExampleResult(title_of(example), broken or surprises(example, findings, undecided), findings)
    yield from missing_examples(policy.examples, policy.written.origin("examples"))
