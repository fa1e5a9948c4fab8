"""quota-lint baseline"""

from argparse import ArgumentParser, Namespace

from quota_lint.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    about = "accept nothing new: only drop the entries that can go, and lower those that have eased"
    parser.add_argument("--prune", action="store_true", help=about)


def run(arguments: Namespace) -> int:
    from quota_lint.checks.baseline import entries_for, lost_input
    from quota_lint.cli.output import write_in_repository
    from quota_lint.config.baseline import Baseline, baseline_path, dump_baseline, load_baseline
    from quota_lint.model.errors import InputError, UsageError
    from quota_lint.pipeline import lint
    from quota_lint.report.baseline import written

    with options.opened_project(arguments) as project:
        path, old = baseline_path(project), load_baseline(project)
        if arguments.prune and not old:
            raise UsageError(f"there is no {project.shown(path)} to prune; `quota-lint baseline` writes one")
        report = lint(project)
        judged, standing = report.outcome.judged, report.standing
        for fault, *_ in lost_input(judged, report.analysis):
            raise InputError(f"no baseline is written while input is lost: {fault.message}; {fault.fix}", fault.origin)
        entries = [*(standing.remaining if standing and arguments.prune else entries_for(judged))]
        entries += standing.unjudged if standing else ()
        paths = old.paths if old and standing and (arguments.prune or standing.unjudged) else []
        new = Baseline(paths if arguments.prune else list({*paths, *project.paths}), entries)
        write_in_repository(project, path, dump_baseline(new))
        options.write_output(written(report, new, is_pruned=arguments.prune))
    return 0
