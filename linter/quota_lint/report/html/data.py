"""What the page's script is given. Namespaces name budgets, findings and nodes by number, so each is there once."""

from collections import defaultdict
from collections.abc import Iterable

from quota_lint.checks.coverage import Coverage, State, Unchecked
from quota_lint.config.project import Project
from quota_lint.model.analysis import Address
from quota_lint.model.budget import Budget
from quota_lint.model.finding import Finding, Severity
from quota_lint.model.graph import Node
from quota_lint.model.origin import Label
from quota_lint.report import summary
from quota_lint.report.baseline import slack
from quota_lint.report.excerpts import Excerpts
from quota_lint.report.graph.diagram import shown_name
from quota_lint.report.graph.meetings import Meetings
from quota_lint.report.html.budgets import budget_data, place
from quota_lint.report.html.deltas import delta_data
from quota_lint.report.html.names import short_names
from quota_lint.report.report import Report
from quota_lint.report.size import fit

_STATES = (State.PARTIAL, State.FULL, State.EMPTY)  # of several at one address, the list shows the first
_NAME_WIDTH = 22  # the characters that fit one line of the list


def page_data(report: Report) -> dict[str, object]:
    project, analysis, outcome = report.project, report.analysis, report.outcome
    excerpts, meetings = Excerpts(project.reader), Meetings(analysis)
    deltas = report.comparison.deltas if report.comparison else []
    ranked = sorted(analysis.budgets, key=fit.rank)
    budgets = _by_address(map(_addresses, ranked))
    moved = _by_address(_addresses(delta.budget) for delta in deltas)
    findings = _by_address({(each.cluster, each.namespace) for each in found.faults} for found in outcome.findings)
    rows_at = _by_address([(row.cluster, row.namespace)] for row in outcome.coverage)
    own_rows = {row.budget: row for row in outcome.coverage if row.budget}
    nodes: dict[Node, int] = {}
    unchecked: dict[Unchecked, int] = {}

    # A fault that names no namespace is its whole cluster's, and stays in the overview.
    faulty = (address for address in findings if address[1] and address in analysis.namespaces)
    addresses = [*budgets, *sorted({*faulty, *moved, *rows_at} - budgets.keys())]
    names = short_names((name for _, name in addresses), _NAME_WIDTH)

    def number(node: Node) -> int:
        return nodes.setdefault(node, len(nodes))

    def coverage(row: Coverage | None) -> dict[str, object] | None:
        return row and {
            "state": row.state,
            "unchecked": [unchecked.setdefault(each, len(unchecked)) for each in row.unchecked],
            "fix": row.fixes[0] if row.state is State.EMPTY else None,
        }

    def namespace(address: Address) -> dict[str, object]:
        rows, meeting = [outcome.coverage[row] for row in rows_at[address]], meetings.at(address)
        return {
            "cluster": address[0],
            "name": address[1],
            "short": names[address[1]],
            "state": min((row.state for row in rows), key=_STATES.index, default=None),
            "coverage": coverage(next((row for row in rows if not row.budget), None)),
            "inferred": meeting.inferred,
            "budgets": budgets[address],
            "findings": findings[address],
            "deltas": moved[address],
            "links": [(number(source), relation, number(target)) for source, relation, target in meeting.links],
        }

    return {
        "namespaces": [namespace(address) for address in addresses],
        "clusters": sorted(short_names((cluster for cluster, _ in addresses), _NAME_WIDTH).items()),
        "budgets": [budget_data(each, project) | {"coverage": coverage(own_rows.get(each))} for each in ranked],
        "findings": [_finding(finding, excerpts, project) for finding in outcome.findings],
        "deltas": [delta_data(delta) for delta in deltas],
        "nodes": [(node.kind, shown_name(node, project), bool(node.cluster)) for node in nodes],
        "unchecked": [
            {"cause": each.cause, "message": each.message, "fix": each.fix}
            | {"place": each.origin and place(each.origin, project)}
            for each in unchecked
        ],
        "checked": summary.coverage_line(report),
        "hasQuota": bool(outcome.coverage),
        "omissions": summary.omissions(report) + (slack(report.standing) if report.standing else []),
    }


def _addresses(budget: Budget) -> list[Address]:
    return [(budget.cluster, namespace) for namespace in budget.namespaces]


def _by_address(places: Iterable[Iterable[Address]]) -> dict[Address, list[int]]:
    """From where each thing is, to the numbers of the things at each address."""
    found: dict[Address, list[int]] = defaultdict(list)
    for number, addresses in enumerate(places):
        for address in addresses:
            found[address].append(number)
    return found


def _finding(finding: Finding, excerpts: Excerpts, project: Project) -> dict[str, object]:
    labels = [Label(finding.place, finding.label), *finding.related]
    return {
        "rule": finding.rule,
        "severity": str(finding.severity),
        "message": finding.message,
        "fix": finding.fix,
        "worst": (finding.faults[0].cluster, finding.faults[0].namespace),
        "labels": [
            {
                "path": project.shown(place.path),
                "line": place.line,
                "message": message,
                "excerpt": None if finding.severity is Severity.NOTE else excerpts.at(place, finding),
            }
            for place, message in labels
        ],
    }
