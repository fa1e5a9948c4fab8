"""quota-lint explain"""

from argparse import ArgumentParser, Namespace

from quota_lint.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a rule's id (default: list them all)")
    parser.set_defaults(paths=["."])
    options.add_config(parser)
    options.add_colour(parser)


def run(arguments: Namespace) -> int:
    from quota_lint.checks.declarative.rules import compile_rules
    from quota_lint.config.policies import load_policies
    from quota_lint.model.errors import UsageError
    from quota_lint.model.prose import suggestion
    from quota_lint.report.colour import Painter
    from quota_lint.report.rules import explanation, listing

    rule, paint = arguments.rule, Painter(options.wants_colour(arguments))
    with options.opened_project(arguments) as project:
        policies = load_policies(project.reader, project.config)
        compile_rules(policies, project.config)
        if rule and rule not in policies:
            raise UsageError(f"there is no rule `{rule}`{suggestion(rule, policies)}")
        lines = explanation(policies[rule], project, paint) if rule else listing(policies.values(), project, paint)
        options.write_output("".join(f"{line}\n" for line in lines))
    return 0
