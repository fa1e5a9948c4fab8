"""quota-lint graph"""

import sys
from argparse import ArgumentParser, Namespace
from importlib import import_module

from quota_lint.cli import options

FORMATS = ("mermaid", "dot", "json")  # each is a module of quota_lint.report.graph with `render(diagram)`


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_output(parser, FORMATS)
    options.add_filters(parser)
    parser.add_argument("--all", action="store_true", help="also show the objects that have no bearing on a quota")


def run(arguments: Namespace) -> int:
    from quota_lint.cli.output import write_reports
    from quota_lint.pipeline import analyse
    from quota_lint.report.graph import mermaid
    from quota_lint.report.graph.diagram import Diagram
    from quota_lint.report.graph.meetings import Meetings

    with options.opened_project(arguments) as project:
        meetings = Meetings(analyse(project), everything=arguments.all)
        addresses = meetings.addresses()
        clusters = options.chosen_names("cluster", arguments.only_cluster, {cluster for cluster, _ in addresses})
        addresses = [address for address in addresses if address[0] in clusters]
        namespaces = options.chosen_names(
            "namespace", arguments.only_namespace, {namespace for _, namespace in addresses}
        )
        shown = [meetings.at(address) for address in addresses if address[1] in namespaces]
        if not arguments.only_cluster and not arguments.only_namespace:
            shown.append(meetings.undeployed())
        diagram = Diagram.of(shown, project)
        text = import_module(f"quota_lint.report.graph.{arguments.format}").render(diagram)
        write_reports(project, [(text, arguments.output)])
    if not diagram.links:
        print("quota-lint: found no quota or workload to show", file=sys.stderr)
    elif arguments.format == "mermaid" and mermaid.is_too_big(diagram, text):
        advice = "narrow it with --only-cluster or --only-namespace, or use --format dot"
        print(f"quota-lint: this graph is bigger than Mermaid draws by default; {advice}", file=sys.stderr)
    return 0
