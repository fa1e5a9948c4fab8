"""Annotations for GitHub Actions, then the text report for the job's log."""

from collections.abc import Iterator

from quota_lint.model.finding import Finding, Severity
from quota_lint.report import summary, text
from quota_lint.report.alerts import in_file, shortened
from quota_lint.report.escaping import printable
from quota_lint.report.report import Report
from quota_lint.source.reader import is_piped
from quota_lint.source.tree import Tree

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_PER_SEVERITY = 10  # GitHub drops any more from one step
_MESSAGE = 4096
_RELATED = 4
_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    findings, tree = report.outcome.findings, report.project.reader.tree
    lines = [_annotation(finding, tree) for finding in _worst(findings)]
    if len(lines) < len(findings):
        lines.append(
            f"GitHub shows {_PER_SEVERITY} annotations of each severity. All {len(findings):,} findings follow."
        )
    return "".join(f"{line}\n" for line in lines) + text.render(report)


def _worst(findings: list[Finding]) -> Iterator[Finding]:
    for severity in reversed(Severity):
        alike = (finding for finding in findings if finding.severity is severity)
        yield from sorted(alike, key=lambda finding: -finding.faults[0].weight)[:_PER_SEVERITY]


def _annotation(finding: Finding, tree: Tree) -> str:
    path, line, column, end = in_file(finding.place, tree)
    where = {"file": printable(path), "line": line, "endLine": line, "col": column, "endColumn": end}
    named = {**({} if is_piped(finding.place.path) else where), "title": printable(f"quota-lint: {finding.rule}")}
    properties = ",".join(f"{name}={str(value).translate(_PROPERTY)}" for name, value in named.items())
    lines = [finding.full_message]
    if finding.label:
        lines.append(f"Here: {finding.label}")
    if scope := summary.scope(finding):
        lines.append(f"In {scope}.")
    lines += [f"See {place}: {message}" for place, message in finding.related[:_RELATED]]
    message = shortened("\n".join(map(printable, lines)), _MESSAGE)
    return f"::{_COMMANDS[finding.severity]} {properties}::{message.translate(_DATA)}"
