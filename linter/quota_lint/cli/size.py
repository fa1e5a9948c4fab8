"""quota-lint size"""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from quota_lint.cli import options

if TYPE_CHECKING:
    from quota_lint.quotas.proposals.raises import Raise
    from quota_lint.report.size.sizes import Sizes

FORMATS = ("text", "json", "markdown")  # each is a module of quota_lint.report.size with `render(sizes)`


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_output(parser, FORMATS)
    options.add_colour(parser)
    parser.add_argument(
        "--all", action="store_true", help="show every quota and all that it counts in full, however many"
    )
    options.add_filters(parser)
    about = "show only the quotas with a cap that is far larger than its use"
    parser.add_argument("--oversized", action="store_true", help=about)
    about = "size as if this workload, NAME or KIND/NAME, had this count at most; may be repeated"
    parser.add_argument("--scale", action="append", default=[], type=_count, metavar="NAME=COUNT", help=about)
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--emit", action="store_true", help="print a quota that fits for each namespace, as YAML")
    action.add_argument("--write", action="store_true", help="raise the caps that are short, where they are set")
    action.add_argument("--diff", action="store_true", help="print the edits that --write would make, and make none")
    about = "how much to keep free in proposed caps, above the use at full scale (default: 0)"
    parser.add_argument("--headroom", type=_percentage, default="0", metavar="PERCENT", help=about)


def run(arguments: Namespace) -> int:
    from fractions import Fraction
    from functools import partial

    from quota_lint.cli.output import write_reports
    from quota_lint.deploy.reuse import RenderCache
    from quota_lint.model.errors import UsageError
    from quota_lint.pipeline import analyse
    from quota_lint.report.progress import stage
    from quota_lint.report.size.sizes import Sizes

    if (arguments.emit or arguments.diff) and arguments.format != FORMATS[0]:
        prints = "--emit prints YAML" if arguments.emit else "--diff prints a patch"
        raise UsageError(f"{prints}, so it cannot be used with --format {arguments.format}")
    with options.opened_project(arguments) as project:
        analysed = partial(analyse, cache=RenderCache(), counts=dict(arguments.scale))
        sizes = Sizes.of(project, analysed(project), Fraction(arguments.headroom) / 100)
        sizes = _narrowed(sizes, arguments)._replace(colour=options.wants_colour(arguments), in_full=arguments.all)
        if arguments.write or arguments.diff:
            from quota_lint.quotas.proposals.raises import plan_raises

            with stage("trying the edits"):
                planned = plan_raises(project, sizes.analysis, sizes.budgets, sizes.headroom, analysed)
            _raise_caps(planned, sizes, arguments)
        else:
            module = "manifests" if arguments.emit else arguments.format
            with stage("writing the report"):
                text = import_module(f"quota_lint.report.size.{module}").render(sizes)
            write_reports(project, [(text, arguments.output)])
    return 0


def _narrowed(sizes: Sizes, arguments: Namespace) -> Sizes:
    """The sizes, narrowed to the budgets that the options ask about. Raises UsageError."""
    from quota_lint.model.errors import UsageError
    from quota_lint.model.prose import listed
    from quota_lint.quotas.proposals.amounts import surpluses
    from quota_lint.workloads.what_if import is_named

    budgets = sizes.budgets
    clusters = options.chosen_names("cluster", arguments.only_cluster, {each.cluster for each in budgets})
    budgets = [each for each in budgets if each.cluster in clusters]
    names = options.chosen_names(
        "namespace", arguments.only_namespace, {name for each in budgets for name in each.namespaces}
    )
    budgets = [each for each in budgets if not arguments.only_namespace or names.intersection(each.namespaces)]
    if counts := dict(arguments.scale):
        # A quota that spans namespaces puts the namespace before each consumer's name.
        budgets = [
            each
            for each in budgets
            if any(is_named(one.kind, one.name.rpartition("/")[2], counts) for one in each.consumers)
        ]
        if not budgets:
            raise UsageError(f"none of the quotas asked about counts {listed(counts, 'or')}")
        stated = listed(f"{count:,} for {name}" for name, count in counts.items())
        sizes = sizes._replace(assumption=f"Sized with a count of {stated}, not that of the manifests.")
    if arguments.oversized:
        budgets = [each for each in budgets if not sizes.gaps[each] and surpluses(each, sizes.headroom)]
    return sizes._replace(budgets=budgets, only_oversized=arguments.oversized)


def _count(text: str) -> tuple[str, int]:
    if not (found := re.fullmatch(r"(.+)=([1-9]\d{0,8}|0)", text, re.ASCII)):
        raise ArgumentTypeError("write NAME=COUNT, such as linux=40 or Deployment/web=12")
    return found[1], int(found[2])


def _percentage(text: str) -> str:
    if not re.fullmatch(r"\d{1,4}(\.\d{1,4})?%?", text, re.ASCII):
        raise ArgumentTypeError("must be a percentage from 0 to 9999, such as 20 or 12.5")
    if not text.endswith("%") and 0 < float(text) < 1:
        raise ArgumentTypeError(f"is a percentage; write {float(text) * 100:g}, or {text}% if you mean so little")
    return text.removesuffix("%")


def _raise_caps(planned: list[Raise], sizes: Sizes, arguments: Namespace) -> None:
    """Writes the raises, or their diff. Raises UsageError, after the report, if a file could not be edited."""
    from quota_lint.cli.output import edit_and_report, write_reports
    from quota_lint.quotas.proposals.planner import unworkable
    from quota_lint.report.diff import as_diff
    from quota_lint.report.size import raises

    project = sizes.project
    if arguments.diff:
        planned = [each.declining(unworkable(project, each.edits)) for each in planned]
    edits = dict.fromkeys(edit for each in planned for edit in (*each.edits, *each.comments))

    def report(failures: Mapping[str, str]) -> str:
        done = [each.declining(failures.get(each.place.path, "")) for each in planned]
        return str(getattr(raises, f"as_{arguments.format}")(done, sizes))

    if arguments.diff:
        for line in raises.outcomes([each for each in planned if each.declined], sizes._replace(colour=False)):
            print(line, file=sys.stderr)
        write_reports(project, [(as_diff(edits, project), arguments.output)])
    else:
        edit_and_report(project, edits, report, arguments.output)
