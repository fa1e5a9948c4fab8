"""What `--fix` changed and what it left alone, and the diff of any edits."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from quota_lint.config.project import Project
from quota_lint.model.prose import counted
from quota_lint.report.colour import Painter, Style
from quota_lint.report.escaping import printable
from quota_lint.report.size.wrapping import wrapped
from quota_lint.source.editing import Edit, by_file, decoded, edited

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


def as_diff(edits: Iterable[Edit], project: Project) -> str:
    """The edits as a patch for `git apply` or `patch -p1` in the current folder, with each file's own line ends."""
    from difflib import unified_diff

    lines: list[str] = []
    for path, changes in sorted(by_file(edits).items()):
        mark, text, _ = decoded(project.reader.tree.read(path))
        old, new = (_lines("\ufeff" * bool(mark) + each) for each in (text, edited(text, changes)))
        name = printable(project.shown(path)) + "\t" * (" " in path)
        lines += unified_diff(old, new, f"a/{name}", f"b/{name}")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)
