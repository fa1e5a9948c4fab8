"""quota-lint fetch"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing

from quota_lint.cli import options

_LONGEST_TIMEOUT = 86_400


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument("--refresh", action="store_true", help="fetch even exact versions and commits again")
    about = "for each run of helm or git (default: 120)"
    parser.add_argument("--timeout", type=int, default=120, metavar="SECONDS", help=about)


def run(arguments: Namespace) -> int:
    from quota_lint.config.definitions import load_definitions
    from quota_lint.config.project import usage_error
    from quota_lint.external.stage import resolve_with_externals
    from quota_lint.model.errors import InputError, UsageError
    from quota_lint.render.fetch.rounds import fetch
    from quota_lint.render.store import Store

    if not 0 < arguments.timeout <= _LONGEST_TIMEOUT:
        raise UsageError(f"--timeout must be from 1 to {_LONGEST_TIMEOUT} seconds")
    with options.opened_project(arguments) as project:

        def resolve(store: Store) -> None:
            resolve_with_externals(project, load_definitions(project.reader, project.config), store)

        fetched, failed = 0, []
        with closing(fetch(resolve, arguments.refresh, arguments.timeout)) as attempts:
            for attempt in attempts:
                _say(f"{'failed ' if attempt.failure else 'fetched'} {attempt.remote}")
                if attempt.failure:
                    failed.append(attempt)
                else:
                    fetched += 1
    _say(f"{fetched:,} fetched, {len(failed):,} failed; the store is {Store().folder}")
    for remote, origin, failure in sorted(failed, key=lambda attempt: (attempt.origin.place, str(attempt.remote))):
        kept = "; the stored copy is kept, and may be stale" if Store().holds(remote) else ""
        _say(str(usage_error(InputError(f"{remote}: {failure}{kept}", origin), project.root)))
    return 1 if failed else 0


def _say(line: str) -> None:
    from quota_lint.report.escaping import printable

    print(printable(line), file=sys.stderr, flush=True)
