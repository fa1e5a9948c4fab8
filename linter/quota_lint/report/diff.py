"""Edits as a unified diff. They say which lines change, whereas difflib would take quadratic time to find out."""

from collections.abc import Iterable, Iterator

from quota_lint.config.project import Project
from quota_lint.report.escaping import printable
from quota_lint.source.editing import Edit, by_file, decoded, edited_lines

_CONTEXT = 3  # lines


def as_diff(edits: Iterable[Edit], project: Project) -> str:
    """The edits as a patch for `git apply` or `patch -p1` in the current folder, with each file's own line ends."""
    lines: list[str] = []
    for path, changes in sorted(by_file(edits).items()):
        mark, text, _ = decoded(project.reader.tree.read(path))
        pairs = list(edited_lines(text, changes))
        pairs[0] = ("\ufeff" + pairs[0][0], "\ufeff" + pairs[0][1]) if mark else pairs[0]
        name = printable(project.shown(path)) + "\t" * (" " in path)
        lines += [f"--- a/{name}\n", f"+++ b/{name}\n", *_hunks([_rows(*pair) for pair in pairs])]
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _rows(old: str, new: str) -> list[str]:
    """What the diff shows for one line."""
    *whole, last = new.split("\n")
    rows = [f"+{line}\n" for line in whole] + [f"+{last}"] * bool(last)
    if f"+{old}" not in rows:
        return [f"-{old}"] * bool(old) + rows
    rows[rows.index(f"+{old}")] = f" {old}"
    return rows


def _hunks(lines: list[list[str]]) -> Iterator[str]:
    spans: list[tuple[int, int]] = []
    for index in (index for index, rows in enumerate(lines) if any(row[0] != " " for row in rows)):
        start = max(index - _CONTEXT, 0)
        start = spans.pop()[0] if spans and start <= spans[-1][1] else start
        spans.append((start, min(index + _CONTEXT + 1, len(lines))))
    added = 0
    for start, end in spans:
        rows = [row for each in lines[start:end] for row in each]
        before, after = (sum(row[0] != sign for row in rows) for sign in "+-")
        yield f"@@ -{start + 1},{before} +{start + added + 1},{after} @@\n"
        yield from rows
        added += after - before
