"""quota-lint check"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from quota_lint.cli import options

if TYPE_CHECKING:
    from quota_lint.config.project import Project
    from quota_lint.report.report import Report

# Each is a module of quota_lint.report with `render(report)`.
FORMATS = ("text", "json", "sarif", "github", "gitlab", "markdown", "html")


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_output(parser, FORMATS)
    about = "write a further report from the same run; may be repeated"
    parser.add_argument("--also", action="append", default=[], type=_destination, metavar="FORMAT=FILE", help=about)
    options.add_colour(parser)
    about = "report only what is new or worse since this branch left REF, and how each quota's use has moved"
    parser.add_argument("--since", metavar="REF", help=about)
    action = parser.add_mutually_exclusive_group()
    about = "correct the findings that have one right answer, such as a misspelt key, and report the rest"
    action.add_argument("--fix", action="store_true", help=about)
    action.add_argument("--diff", action="store_true", help="print the edits that --fix would make, and make none")
    parser.add_argument("--no-baseline", action="store_true", help="report what the baseline accepts too")
    parser.add_argument(
        "--fail-on", choices=("error", "warning", "note"), help="the lowest severity that fails (default: warning)"
    )


def run(arguments: Namespace) -> int:
    from quota_lint.cli.output import write_reports
    from quota_lint.model.errors import UsageError
    from quota_lint.model.finding import Severity
    from quota_lint.pipeline import with_fixes

    if arguments.diff and arguments.format != FORMATS[0]:
        raise UsageError(f"--diff prints a patch, so it cannot be used with --format {arguments.format}")
    with options.opened_project(arguments) as opened:
        project = opened._replace(config=opened.config._replace(reads_baseline=not arguments.no_baseline))
        report = _lint(project, arguments)
        if arguments.fix:
            report = _fix(with_fixes(report), arguments)
        elif arguments.diff or "sarif" in (arguments.format, *dict(arguments.also)):
            report = with_fixes(report)
        reports = [(_rendered(report, name), path) for name, path in arguments.also]
        coloured = report._replace(colour=options.wants_colour(arguments))
        main = _diff(report) if arguments.diff else _rendered(coloured, arguments.format)
        write_reports(report.project, [*reports, (main, arguments.output)])
    threshold = Severity.named(arguments.fail_on or project.config.fail_on)
    return int(any(finding.severity >= threshold for finding in report.outcome.findings))


def _fix(report: Report, arguments: Namespace) -> Report:
    """Makes the edits, tells of them, and gives the report on what is left. Raises UsageError."""
    from quota_lint.cli.output import ERROR_STREAM, check_destinations, edit_and_report
    from quota_lint.quotas.proposals.planner import drafted
    from quota_lint.report.fixes import as_text

    project, fixes = report.project, report.fixes or []
    edits = [edit for each in fixes for edit in each.edits]
    check_destinations(project, [arguments.output, *(path for _, path in arguments.also)])
    is_for_people = arguments.format == FORMATS[0] and arguments.output is None
    draft = drafted(project, edits)

    def told(failures: Mapping[str, str]) -> str:
        done = [each.declining(failures.get(each.place.path, "")) for each in fixes]
        return as_text(done, project, colour=is_for_people and options.wants_colour(arguments)) + "\n" * is_for_people

    edit_and_report(project, edits, told, None if is_for_people else ERROR_STREAM)
    return _lint(draft, arguments)._replace(fixes=[]) if edits else report


def _diff(report: Report) -> str:
    """The patch for `--diff`. What is declined goes to standard error, so that the output is nothing else."""
    from quota_lint.report.diff import as_diff
    from quota_lint.report.fixes import outcomes

    fixes = report.fixes or []
    for line in outcomes([each for each in fixes if each.declined], report.project, colour=False):
        print(line, file=sys.stderr)
    return as_diff((edit for each in fixes for edit in each.edits), report.project)


def _lint(project: Project, arguments: Namespace) -> Report:
    from quota_lint.pipeline import lint, lint_since

    if arguments.since is None:
        return lint(project)

    from quota_lint.config.revision import opened_revision

    given = [name for name in ("namespace", "kubernetes_version") if getattr(arguments, name)]
    overrides = {name: getattr(project.config, name) for name in (*given, "reads_baseline")}
    with opened_revision(project, arguments.since, arguments.config, overrides) as revision:
        return lint_since(project, revision) if revision else lint(project)


def _rendered(report: Report, name: str) -> str:
    from quota_lint.report.progress import stage

    with stage(f"writing the {name} report"):
        text: str = import_module(f"quota_lint.report.{name}").render(report)
    return text


def _destination(argument: str) -> tuple[str, str]:
    name, _, path = argument.partition("=")
    if name not in FORMATS or not path:
        raise ArgumentTypeError(f"write FORMAT=FILE, where FORMAT is one of {', '.join(FORMATS)}")
    return name, path
