"""Runs a definition's examples."""

import json
from collections.abc import Iterator

from quota_lint.checks.coverage import State
from quota_lint.config.loading import config_quantity
from quota_lint.config.policies import Example
from quota_lint.config.project import Project
from quota_lint.examples.trials import ExampleResult, lint_example, surprises, title_of, unread
from quota_lint.model.finding import Severity
from quota_lint.model.origin import Label
from quota_lint.model.quantity import show_quantity
from quota_lint.model.values import Map
from quota_lint.report.report import Report


def try_definition(definition: Map, project: Project) -> Iterator[ExampleResult]:
    """The result of each of a definition's examples. Raises InputError."""
    for written in definition.maps("examples"):
        example = Example.of(written)
        report = lint_example(example, project, {}, _quota(written))
        findings = [each for each in report.outcome.findings if each.severity > Severity.NOTE]
        strays = [each for each in findings if each.rule != written.get("rule", each.rule)]
        problems = unread(example, report) or [*surprises(example, findings, strays), *_unmet(written, report)]
        yield ExampleResult(title_of(example), problems, findings)


def _quota(written: Map) -> str:
    """The ResourceQuota that the example's `quota` or `needs` stands for, as one more YAML document."""
    if not (caps := written.map("quota") or written.map("needs")):
        return ""
    metadata = {"name": "example"} | ({"namespace": written["namespace"]} if "namespace" in written else {})
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": caps}}
    return f"\n---\n{json.dumps(quota)}\n"


def _unmet(written: Map, report: Report) -> Iterator[Label]:
    budgets, needs = [each for each in report.analysis.budgets if each.caps], written.map("needs")
    for key in needs:
        needed = max((each.needed(key) for each in budgets if key in each.totals), default=0)
        if needed != config_quantity(needs, key):
            yield Label(needs.origin(key).place, f"the example needs {key} {show_quantity(needed, key)}")
    if (text := written.text("says")) and all(text not in each.full_message for each in report.outcome.findings):
        yield Label(written.origin("says").place, "no finding says this")
    gaps = [gap for row in report.outcome.coverage if row.state is State.PARTIAL for gap in row.gaps.values()]
    if "passes" in written and bool(gaps) != written.flag("partial"):
        message = f"the namespace is partial: {gaps[0]}" if gaps else "the namespace is not partial"
        yield Label(written.origin("partial" if "partial" in written else "passes").place, message)
