"""The options that several commands share."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quota_lint.config.project import Project


def add_paths(parser: ArgumentParser) -> None:
    about = "folders or files, read together; - is standard input (default: .)"
    parser.add_argument("paths", nargs="*", default=["."], metavar="PATH", help=about)
    add_settings(parser)
    parser.add_argument("--namespace", metavar="NAME", help="the namespace of objects that are given none")
    about = "another checkout, or a cluster's export, to read as context and never write; may be repeated"
    parser.add_argument("--with", action="append", default=[], dest="externals", metavar="PATH", help=about)


def add_config(parser: ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="the settings (default: the nearest .quota-lint.yaml)")


def add_settings(parser: ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument("--kubernetes-version", metavar="1.NN", help="the clusters' version (default: 1.34)")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache of Helm's renders")


def add_output(parser: ArgumentParser, formats: Sequence[str]) -> None:
    parser.add_argument("--format", choices=formats, default=formats[0], help=f"(default: {formats[0]})")
    parser.add_argument("--output", metavar="FILE", help="write here rather than to standard output")


def add_filters(parser: ArgumentParser) -> None:
    for noun in ("cluster", "namespace"):
        about = f"show only this {noun}; may be a glob, and may be repeated"
        parser.add_argument(f"--only-{noun}", action="append", default=[], metavar="NAME", help=about)


def add_colour(parser: ArgumentParser) -> None:
    parser.add_argument("--color", choices=("auto", "always", "never"), default="auto", help="(default: auto)")


@contextmanager
def opened_project(arguments: Namespace) -> Iterator[Project]:
    """The project that the arguments name. An InputError that ends the command is worded with its file and line."""
    from quota_lint.config.externals import named_externals
    from quota_lint.config.loading import parse_version
    from quota_lint.config.project import open_project, usage_error
    from quota_lint.model.errors import InputError, UsageError

    project = open_project(arguments.paths, arguments.config)
    config = project.config
    if given := getattr(arguments, "externals", None):
        config = config._replace(externals=(*config.externals, *named_externals(given, project.root, config.externals)))
    if namespace := getattr(arguments, "namespace", None):
        config = config._replace(namespace=namespace)
    if getattr(arguments, "kubernetes_version", None):
        try:
            config = config._replace(kubernetes_version=parse_version(arguments.kubernetes_version))
        except ValueError as error:
            raise UsageError(str(error)) from None
    try:
        yield project._replace(config=config, caches_renders=not getattr(arguments, "no_cache", False))
    except InputError as error:
        raise usage_error(error, project.root) from None


def chosen_names(noun: str, patterns: list[str], names: set[str]) -> set[str]:
    """The names that a filter picks; all, if it is not given. Raises UsageError."""
    from fnmatch import fnmatchcase

    from quota_lint.model.errors import UsageError
    from quota_lint.model.prose import suggestion

    chosen = set()
    for pattern in patterns:
        if not (matching := {name for name in names if name == pattern or fnmatchcase(name, pattern)}):
            raise UsageError(f"found no {noun} `{pattern}`{suggestion(pattern, names - {''})}")
        chosen |= matching
    return chosen or names


def wants_colour(arguments: Namespace) -> bool:
    if arguments.color != "auto":
        return bool(arguments.color == "always")
    if os.environ.get("NO_COLOR") or getattr(arguments, "output", None):
        return False
    is_terminal = sys.stdout is not None and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return is_terminal or bool(os.environ.get("FORCE_COLOR"))


def write_output(text: str) -> None:
    """Writes to standard output. A report that `--output` may send elsewhere goes through `write_reports`."""
    from quota_lint.model.errors import UsageError

    if sys.stdout is None:
        raise UsageError("cannot write to standard output: it is closed")
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write to standard output: {error.strerror}") from None
