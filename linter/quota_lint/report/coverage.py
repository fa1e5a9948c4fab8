"""What `quota-lint coverage` prints: each quota namespace with its gaps and their fixes, and the role of each file."""

from collections import Counter
from collections.abc import Iterator

from quota_lint.checks.coverage import Coverage, State, Unchecked
from quota_lint.model.files import FileRole, Role
from quota_lint.model.prose import counted
from quota_lint.report import summary
from quota_lint.report.colour import Painter, Style
from quota_lint.report.escaping import printable
from quota_lint.report.json import coverage_row, dumps, place_fields
from quota_lint.report.report import Report

_STYLES = {State.FULL: Style.GREEN, State.PARTIAL: Style.YELLOW, State.EMPTY: Style.CYAN}
_ROLE_STYLES = {Role.COUNTED: Style.GREEN, Role.LEFT_OUT: Style.CYAN, Role.UNREAD: Style.YELLOW, Role.OTHER: Style.DIM}
_SHOWN = 5  # gaps with one cause and fix, in one namespace


def as_text(report: Report, every_file: bool) -> str:
    """The report for a terminal. Without `every_file`, only the files that could not be read are listed."""
    paint, files = Painter(report.colour), report.analysis.fleet.files()
    rows = [line for row in report.outcome.coverage for line in _row(row, report, paint)]
    listed = [_file(each, report, paint) for each in files if every_file or each.role is Role.UNREAD]
    roles = Counter(each.role for each in files)
    tally = f"{counted(len(files), 'file')}: {', '.join(f'{roles[role]:,} {role}' for role in Role)}."
    closing = [
        *(paint(printable(line), Style.DIM) for line in summary.omissions(report)),
        tally if every_file else f"{tally} `--files` lists them.",
        printable(summary.coverage_line(report)),
    ]
    return "\n\n".join("\n".join(part) for part in (rows, listed, closing) if part) + "\n"


def _row(row: Coverage, report: Report, paint: Painter) -> Iterator[str]:
    title = row.budget.title if row.budget else summary.where(row.cluster, row.namespace)
    yield f"{paint(f'{row.state:9}', _STYLES[row.state])}{paint(printable(title), Style.BOLD)}"
    groups: dict[tuple[str, str], list[Unchecked]] = {}
    for each in row.unchecked:
        groups.setdefault((each.cause, each.fix), []).append(each)
    details = [("assumed", row.inferred)] if row.inferred else []
    for (cause, fix), group in groups.items():
        details += [(cause, f"{each.message}{_place(each, report)}") for each in group[:_SHOWN]]
        details += [("and", f"{len(group) - _SHOWN:,} more, which --format json lists")] * (len(group) > _SHOWN)
        details.append(("  fix", fix))
    details += [("next", fix) for fix in row.fixes if not groups]
    yield from (f"{'':9}{paint(printable(name), Style.BLUE)}: {printable(text)}" for name, text in details)


def _place(unchecked: Unchecked, report: Report) -> str:
    place = unchecked.origin.place if unchecked.origin else None
    return f" ({report.project.shown(place.path)}:{place.line})" if place else ""


def _file(file: FileRole, report: Report, paint: Painter) -> str:
    path = printable(report.project.shown(file.path))
    return f"{paint(f'{file.role:9}', _ROLE_STYLES[file.role])}{path}: {paint(printable(file.reason), Style.DIM)}"


def as_json(report: Report, every_file: bool) -> str:
    project, files = report.project, report.analysis.fleet.files()
    roles = Counter(each.role for each in files)
    rows = [
        coverage_row(row) | {"unchecked": [_entry(each, report) for each in row.unchecked]}
        for row in report.outcome.coverage
    ]
    return dumps(
        {
            "coverage": rows,
            "roles": {role: roles[role] for role in Role},
            "files": [
                {"path": project.shown(path), "role": role, "reason": reason}
                for path, role, reason in files
                if every_file or role is Role.UNREAD
            ],
        }
    )


def _entry(unchecked: Unchecked, report: Report) -> dict[str, object]:
    place = place_fields(unchecked.origin.place, report.project) if unchecked.origin else {}
    return {"cause": unchecked.cause, "message": unchecked.message, "fix": unchecked.fix, **place}
