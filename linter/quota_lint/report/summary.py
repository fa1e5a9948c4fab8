"""The closing lines: what was found, and how much was checked. A clean run says this too."""

from collections import Counter
from collections.abc import Sequence
from posixpath import basename

from quota_lint.checks.coverage import Coverage, State
from quota_lint.model.finding import Finding, Severity
from quota_lint.model.prose import counted, listed
from quota_lint.report.baseline import slack
from quota_lint.report.externals import external_lines
from quota_lint.report.report import Report

_NAMED = 3
_NO_QUOTA_FIX = (
    "if the quotas are elsewhere, give their checkout or a snapshot to --with; "
    "to write one that fits, run `quota-lint size --emit`"
)


def tally(report: Report) -> str:
    found = Counter(finding.severity for finding in report.outcome.findings)
    numbers = ", ".join(counted(found[severity], str(severity)) for severity in reversed(Severity) if found[severity])
    hidden = {"suppressed": report.outcome.suppressed, "in the baseline": report.standing and report.standing.accepted}
    asides = "".join(f"; {number:,} {how}" for how, number in hidden.items() if number)
    return f"{numbers or 'No findings'}{asides}."


def coverage_line(report: Report) -> str:
    rows = report.outcome.coverage
    if not rows:
        analysis = report.analysis
        workloads = sum(len({each.owner for each in namespace.workloads}) for namespace in analysis.namespaces.values())
        return f"Found no quota to check against; read {counted(workloads, 'workload')}."
    scopes = Counter(row.budget.system.scope for row in rows if row.budget)
    checked = [counted(number, noun) for noun, number in scopes.items()]
    if namespaces := [row for row in rows if not row.budget]:
        clusters = list(dict.fromkeys(row.cluster for row in namespaces))
        # Clusters are named but not counted, since a plain folder stands for one too.
        named = listed(clusters) if len(clusters) <= _NAMED else ""
        checked.append(where(named, f"{counted(len(namespaces), 'namespace')} with a quota"))
    states = Counter(row.state for row in rows)
    return (
        f"Checked {listed(checked)}: "
        f"{states[State.FULL]:,} fully, {states[State.PARTIAL]:,} partly, {states[State.EMPTY]:,} empty."
    )


def caveats(report: Report) -> list[str]:
    """Why any namespace was not checked in full and what to do about it, what was assumed, and what was left out."""
    reasons: dict[str, list[Coverage]] = {}
    for row in report.outcome.coverage:
        if row.state is State.PARTIAL:
            reasons.setdefault(f"Checked partly ({listed(sorted(row.gaps))})", []).append(row)
        elif row.state is State.EMPTY:
            reasons.setdefault("Empty (nothing uses the quota)", []).append(row)
    lines = [f"{reason}: {_addresses(rows)}. Next: {_next_step(rows)}." for reason, rows in sorted(reasons.items())]
    if joined := [row for row in report.outcome.coverage if row.inferred]:
        lines.append(f"Assumed to be deployed together (see `quota-lint graph`): {_addresses(joined)}.")
    return lines + omissions(report) + (slack(report.standing) if report.standing else [])


def omissions(report: Report) -> list[str]:
    """What was read as context, what was not read and bears on no namespace, and what to do with no quota."""
    lines = external_lines(report.analysis.externals, report.project)
    if left_out := report.analysis.fleet.left_out_by_name:
        names = listed(map(report.project.shown, left_out), most=5)
        lines.append(f"Left out because of their names: {names}. To check one, give it as a PATH.")
    if report.outcome.unread:
        causes = listed(f"{cause} ({number:,})" for cause, number in report.outcome.unread.items())
        lines.append(f"Not read, but outside the namespaces that have a quota: {causes}.")
    if not report.outcome.coverage:
        lines.append(f"Next: {_NO_QUOTA_FIX}.")
    return lines


def _next_step(rows: list[Coverage]) -> str:
    fixes = {fix for row in rows for fix in row.fixes}
    return fixes.pop() if len(fixes) == 1 else "`quota-lint coverage` gives the fix for each"


def _addresses(rows: list[Coverage]) -> str:
    """The rows' namespaces in words. Each is named once, with all its clusters."""
    clusters: dict[str, list[str]] = {}
    for row in rows:
        name, cluster = (row.budget.title, "") if row.budget else (row.namespace, row.cluster)
        clusters.setdefault(name, []).append(cluster)
    places = [
        name if len(clusters) > _NAMED and _adds_nothing(names, [name]) else where(listed(names, most=2), name)
        for name, names in clusters.items()
    ]
    if len(places) > _NAMED + 1:
        places[_NAMED:] = [f"{sum(map(len, list(clusters.values())[_NAMED:])):,} more"]
    return listed(places) if len(clusters) == len(rows) else "; ".join(places)


def _adds_nothing(clusters: Sequence[str], namespaces: Sequence[str]) -> bool:
    """Whether the clusters are just one folder for each namespace, named after it."""
    return sorted(map(basename, clusters)) == sorted(namespaces)


def where(cluster: str, namespace: str) -> str:
    name = namespace or "(no namespace)"
    return name if cluster in ("", ".", name) else f"{name} in {cluster}"


def scope(finding: Finding) -> str:
    named = {"namespace": finding.namespaces, "cluster": [name for name in finding.clusters if name != "."]}
    if len(finding.clusters) > _NAMED and _adds_nothing(finding.clusters, finding.namespaces):
        del named["cluster"]
    return "; ".join(
        f"{noun}{'s' * (len(names) > 1)} {listed(names, most=3)}" for noun, names in named.items() if names
    )
