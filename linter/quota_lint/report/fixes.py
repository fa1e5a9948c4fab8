"""What `--fix` changed and what it left alone, and the diff of any edits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from quota_lint.config.project import Project
from quota_lint.model.prose import counted
from quota_lint.report.colour import Painter, Style
from quota_lint.report.escaping import printable
from quota_lint.report.size.wrapping import wrapped

if TYPE_CHECKING:
    from quota_lint.checks.fixing import Fix


def outcomes(fixes: Sequence[Fix], project: Project, *, colour: bool) -> list[str]:
    paint, lines = Painter(colour), []
    for place, (old, new), _, _, declined in fixes:
        outcome = paint("declined", Style.YELLOW) if declined else paint("fixed", Style.GREEN)
        lines.append(f"{outcome}: {printable(f'`{old}` to `{new}`')}")
        lines.append(f"  --> {printable(project.shown(place.path))}:{place.line}")
        lines += wrapped(declined, "  = why: ", "    ... ") if declined else ()
    return lines


def as_text(fixes: Sequence[Fix], project: Project, *, colour: bool) -> str:
    done = [each.place.path for each in fixes if not each.declined]
    made = f"Made {counted(len(done), 'fix')} in {counted(len(set(done)), 'file')}" if done else "Changed nothing"
    declined = f"; declined {len(fixes) - len(done):,}" if len(fixes) > len(done) else ""
    summary = f"{made}{declined if fixes else ': no finding has one right answer'}."
    return "\n".join([*outcomes(fixes, project, colour=colour), summary]) + "\n"
