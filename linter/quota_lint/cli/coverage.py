"""quota-lint coverage"""

from argparse import ArgumentParser, Namespace

from quota_lint.cli import options

FORMATS = ("text", "json")


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_output(parser, FORMATS)
    options.add_colour(parser)
    parser.add_argument("--files", action="store_true", help="list every file, with its role and the reason")


def run(arguments: Namespace) -> int:
    from quota_lint.cli.output import write_reports
    from quota_lint.pipeline import survey
    from quota_lint.report import coverage

    with options.opened_project(arguments) as project:
        report = survey(project)._replace(colour=options.wants_colour(arguments))
        render = coverage.as_json if arguments.format == "json" else coverage.as_text
        write_reports(project, [(render(report, arguments.files), arguments.output)])
    return 0
