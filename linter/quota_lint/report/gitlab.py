"""A GitLab Code Quality report."""

from quota_lint.model.finding import Finding, Severity
from quota_lint.report import summary
from quota_lint.report.alerts import fingerprints, in_file
from quota_lint.report.escaping import printable
from quota_lint.report.json import dumps
from quota_lint.report.report import Report
from quota_lint.source.tree import Tree

_SEVERITIES = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.NOTE: "info"}


def render(report: Report) -> str:
    findings, tree = report.outcome.findings, report.project.reader.tree
    return dumps([_entry(*each, tree) for each in zip(findings, fingerprints(findings), strict=True)])


def _entry(finding: Finding, fingerprint: str, tree: Tree) -> dict[str, object]:
    place, scope = in_file(finding.place, tree), summary.scope(finding)
    return {
        "description": printable(f"{finding.full_message} In {scope}." if scope else finding.full_message),
        "check_name": finding.rule,
        "fingerprint": fingerprint,
        "severity": _SEVERITIES[finding.severity],
        "location": {"path": place.path, "lines": {"begin": place.line}},
    }
