"""Where reports and edits go. No report replaces an input or another report, and no edit goes unreported."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, TextIO

from quota_lint.cli.options import write_output
from quota_lint.config.project import Project
from quota_lint.model.errors import UsageError
from quota_lint.model.prose import listed
from quota_lint.model.regex import regex
from quota_lint.source.reader import STDIN
from quota_lint.source.tree import relative_path

if TYPE_CHECKING:
    from quota_lint.source.editing import Edit

OutputPath = str | None  # a path; None and `-` are standard output
ERROR_STREAM = "\0"  # a destination that no path can be

# How each JSON report starts. The next run reads it, in search of manifests.
_JSON_REPORT = regex(
    rb'\{"(?:findings|budgets|changes|nodes|namespaces|coverage)": \['
    rb'|\{"\$schema": "[^"]*sarif'
    rb'|\[(?:\]|\{"description": )'  # GitLab's
)
_REPORT_SUFFIXES = (".txt", ".log", ".md", ".html", ".sarif", ".mmd", ".dot")


def write_reports(project: Project, reports: Sequence[tuple[str, OutputPath]]) -> None:
    """Writes each text, once every destination is known to be safe. Raises UsageError."""
    check_destinations(project, [destination for _, destination in reports])
    for text, destination in reports:
        _write(text, destination)


def write_in_repository(project: Project, path: str, text: str) -> None:
    """Writes a file of quota-lint's own. A link is refused, as the repository could aim it anywhere."""
    if os.path.islink(target := os.path.join(project.root, path)):
        raise UsageError(f"cannot write {project.shown(path)}: it is a link")
    _write(text, relative_path(target, "."))


def edit_and_report(
    project: Project, edits: Iterable[Edit], report: Callable[[Mapping[str, str]], str], destination: OutputPath
) -> None:
    """`report` is given why each file that was not edited was not. Raises UsageError, after it, if there is one."""
    from quota_lint.source.editing import EditError, by_file, edit_file
    from quota_lint.source.overwriting import uninterrupted

    check_destinations(project, [destination])
    failures = {}
    with uninterrupted():
        for path, changes in by_file(edits).items():
            try:
                edit_file(os.path.join(project.root, path), project.reader.text(path), changes)
            except EditError as error:
                failures[path] = str(error)
        text = report(failures)
        try:
            _write(text, destination)
        except (UsageError, BrokenPipeError):
            print(text, end="", file=sys.stderr, flush=True)
            raise
    if failures:
        raise UsageError(f"could not edit {listed(map(project.shown, failures), most=3)}")


def check_destinations(project: Project, destinations: Sequence[OutputPath]) -> None:
    """Raises UsageError for one that cannot be written, that takes two reports, or that the run has read."""
    paths = [each for each in destinations if each is not None and each not in ("-", ERROR_STREAM)]
    taken: set[object] = {_stream_id(sys.stdout)} if len(paths) < len(destinations) else set()
    for path in paths:
        if obstacle := _obstacle(path):
            raise UsageError(f"cannot write {path}: {obstacle}")
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device loses nothing
            continue
        if (file := _file_id(path) or os.path.realpath(path)) in taken:
            raise UsageError(f"two reports would go to {path}; give each a file of its own")
        taken.add(file)
        if _is_input(path, project):
            raise UsageError(f"{path} is an input of this run, so it is not overwritten; write to another file")


def _write(text: str, path: OutputPath) -> None:
    if path is None or path == "-":
        write_output(text)
        return
    if path == ERROR_STREAM:
        print(text, end="", file=sys.stderr, flush=True)
        return
    from quota_lint.source.overwriting import write_file

    try:
        write_file(path, text.encode(errors="backslashreplace"))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _obstacle(path: str) -> str:
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path):
        return "it is a folder"
    if not os.path.exists(target := path if os.path.exists(path) else folder):
        return "its folder does not exist"
    return "" if os.access(target, os.W_OK) else "permission denied"


def _is_input(path: str, project: Project) -> bool:
    """Whether the run has read this file. It goes by the file and not its name, so that no link hides it."""
    if not (file := _file_id(path)) or not os.path.getsize(path):
        return False
    reader = project.reader
    names = [name for name in {*reader.texts, *reader.tree.files_read} if _file_id(f"{project.root}/{name}") == file]
    if STDIN in project.paths and _stream_id(sys.stdin) == file:
        return True
    if all(_only_lies_in_chart(name, project) for name in names):
        return False
    with suppress(OSError), open(path, "rb") as content:
        return not _JSON_REPORT.match(content.read(200))
    return True


def _only_lies_in_chart(name: str, project: Project) -> bool:
    """Whether a file was read only because Helm gets all of a chart's folder, as the last run's report may be."""
    path = PurePosixPath(name)
    if name in project.reader.texts or path.suffix not in _REPORT_SUFFIXES or "templates" in path.parts:
        return False
    return any((folder / "Chart.yaml").as_posix() in project.reader.tree.files_read for folder in path.parents)


def _file_id(path: str | int) -> tuple[int, int] | None:
    """The same for every name of one regular file; None for anything else."""
    with suppress(OSError):
        if stat.S_ISREG((found := os.stat(path)).st_mode):
            return found.st_dev, found.st_ino
    return None


def _stream_id(stream: TextIO | None) -> tuple[int, int] | None:
    with suppress(OSError):  # it is no file of the system's
        return _file_id(stream.fileno()) if stream else None
    return None
