"""Findings and coverage for programs."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from quota_lint.checks.coverage import Coverage
from quota_lint.config.project import Project
from quota_lint.model.finding import Finding
from quota_lint.model.origin import Place
from quota_lint.model.quantity import format_quantity
from quota_lint.report.externals import external_fields
from quota_lint.report.report import Report

if TYPE_CHECKING:
    from quota_lint.checks.baseline import Standing
    from quota_lint.checks.since.comparison import Comparison
    from quota_lint.checks.since.delta import Delta, Level


def render(report: Report) -> str:
    outcome = report.outcome
    return dumps(
        {
            "findings": [_finding(finding, report.project) for finding in outcome.findings],
            "coverage": list(map(coverage_row, outcome.coverage)),
            "left_out": list(map(report.project.shown, report.analysis.fleet.left_out_by_name)),
            "suppressed": outcome.suppressed,
            "unread": outcome.unread,
            **external_fields(report.analysis.externals, report.project),
            **({"since": _comparison(report.comparison)} if report.comparison else {}),
            **({"baseline": _standing(report.standing)} if report.standing else {}),
        }
    )


def coverage_row(row: Coverage) -> dict[str, object]:
    return {
        "cluster": row.cluster,
        "namespace": row.namespace,
        "account": row.budget.name if row.budget else None,
        "state": row.state,
        "gaps": list(row.gaps.values()),
        "fixes": row.fixes,
        "inferred": row.inferred or None,
    }


def dumps(document: object) -> str:
    """A document as JSON, with no indent: one would take the encoder off its C path, which is five times as fast."""
    return json.dumps(document) + "\n"


def _finding(finding: Finding, project: Project) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": str(finding.severity),
        "message": finding.full_message,
        "fix": finding.fix or None,
        **place_fields(finding.place, project),
        "keys": finding.keys,
        "clusters": finding.clusters,
        "namespaces": finding.namespaces,
        "related": [{**place_fields(place, project), "message": message} for place, message in finding.related],
    }


def place_fields(place: Place, project: Project) -> dict[str, object]:
    return {"path": project.shown(place.path), "line": place.line, "column": place.column}


def _standing(standing: Standing) -> dict[str, object]:
    gone, eased = ([each.subject._asdict() for each in entries] for entries in (standing.gone, standing.eased))
    return {"accepted": standing.accepted, "gone": gone, "eased": eased}


def _comparison(comparison: Comparison) -> dict[str, object]:
    ref, commit, known, fixed, deltas, removals = comparison
    removed = {"removed": [each._asdict() for each in removals]} if removals else {}
    return {"ref": ref, "commit": commit, "known": known, "fixed": fixed, "delta": list(map(_delta, deltas)), **removed}


def _delta(delta: Delta) -> dict[str, object]:
    budget = delta.budget
    return {
        "system": budget.system.name,
        "cluster": budget.cluster,
        "namespace": budget.namespace,
        "name": budget.name,
        "keys": {key: {"before": _level(old, key), "after": _level(new, key)} for key, old, new in delta.shifts},
    }


def _level(level: Level, key: str) -> dict[str, str | None]:
    amounts = {"hard": level.hard, "steady": level.steady, "ceiling": None if level.unbounded else level.ceiling}
    return {name: None if amount is None else format_quantity(amount, key) for name, amount in amounts.items()}
