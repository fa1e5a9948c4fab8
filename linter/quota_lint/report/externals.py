"""What reports say of the checkouts and exports that were read as context."""

from datetime import UTC, date, datetime

from quota_lint.config.project import Project
from quota_lint.model.external import ExternalInput, Externals
from quota_lint.model.prose import counted, listed


def external_lines(externals: Externals, project: Project) -> list[str]:
    return [_line(each, project) for each in externals.inputs]


def external_fields(externals: Externals, project: Project) -> dict[str, object]:
    """The key `with` of a JSON report, if there is anything to put under it."""
    rows = [
        {
            "kind": each.kind,
            "path": project.shown(each.path),
            "address": each.address or None,
            "namespaces": list(each.namespaces),
            "taken": each.taken and each.taken.isoformat(),
            "age_days": each.taken and _age(each.taken),
            "denied": list(each.denied),
        }
        for each in externals.inputs
    ]
    return {"with": rows} if rows else {}


def _line(external: ExternalInput, project: Project) -> str:
    line = f"With the {external.kind} {external.address or project.shown(external.path)}"
    if external.taken:
        days = _age(external.taken)
        line += f", {counted(days, 'day')} old" if days else ", taken today"
    names = listed((name or "(no namespace)" for name in external.namespaces), most=3)
    line += f": it meets {names}" if names else ": it meets no namespace of this repository"
    return f"{line}; it could not read {listed(external.denied, most=3)}." if external.denied else f"{line}."


def _age(taken: date) -> int:
    return max((datetime.now(UTC).date() - taken).days, 0)
