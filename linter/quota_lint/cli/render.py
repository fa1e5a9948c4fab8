"""quota-lint render"""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from quota_lint.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs=1, metavar="PATH", help="a folder with a kustomization file")
    options.add_settings(parser)
    options.add_output(parser, ("yaml", "json"))
    parser.add_argument("--origins", action="store_true", help="give the file and line that set each value")


def run(arguments: Namespace) -> int:
    from quota_lint.cli.output import write_reports
    from quota_lint.model.errors import InputError, UsageError
    from quota_lint.render.helm.engine import Helm
    from quota_lint.render.kustomize.engine import Kustomizer
    from quota_lint.render.kustomize.kustomization import find_kustomization
    from quota_lint.render.store import Store
    from quota_lint.report import objects

    with options.opened_project(arguments) as project:
        reader, store, (folder,) = project.reader, Store(), project.paths
        if not find_kustomization(reader.tree, folder):
            raise UsageError(f"{arguments.paths[0]} is not a folder with a kustomization file")
        root = project.root if project.caches_renders else None
        with closing(Helm(reader, project.config, store, cache_outside=root)) as helm:
            rendered = Kustomizer(reader, helm, store).build(folder)
        if gap := next(iter(rendered.gaps), None):
            raise InputError(f"cannot be rendered whole: {gap.message}; {gap.fix}".removesuffix("; "), gap.origin)
        write = objects.as_json if arguments.format == "json" else objects.as_yaml
        text = write(rendered.objects, project.root if arguments.origins else None)
        write_reports(project, [(text, arguments.output)])
    return 0
