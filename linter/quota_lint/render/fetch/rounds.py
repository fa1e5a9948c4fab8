"""Fetches what a repository names, then what that names, until nothing new turns up."""

import os
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from quota_lint.model import limits
from quota_lint.model.origin import Origin
from quota_lint.render.fetch.addresses import objection
from quota_lint.render.fetch.download import download_chart, download_repository
from quota_lint.render.fetch.freshness import is_current, write_receipt
from quota_lint.render.fetch.programs import FetchError, Programs
from quota_lint.render.remotes import Remote, RemoteChart
from quota_lint.render.store import Store

_AT_ONCE = 8


class Attempt(NamedTuple):
    remote: Remote
    origin: Origin
    failure: str = ""


def fetch(resolve: Callable[[Store], object], refresh: bool, seconds: float) -> Generator[Attempt, None, None]:
    """Each attempt to fetch a remote. `resolve` reads the repository with a store that notes what is wanted."""
    tried: set[Remote] = set()
    is_kept = cache(lambda remote: not refresh and is_current(remote, Path(Store().path(remote))))
    for depth in range(limits.INCLUDE_DEPTH + 1):
        store = Store(is_usable=lambda remote: remote in tried or is_kept(remote))
        resolve(store)
        new = [Attempt(remote, origin) for remote, origin in store.wanted.items() if remote not in tried]
        if not new:
            return
        tried.update(store.wanted)
        if depth < limits.INCLUDE_DEPTH:
            yield from _round(new, store, Programs(seconds))
        else:
            reason = f"remotes are nested deeper than the limit of {limits.INCLUDE_DEPTH}"
            yield from (attempt._replace(failure=reason) for attempt in new)


def _round(attempts: list[Attempt], store: Store, programs: Programs) -> Iterator[Attempt]:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        try:
            for done in as_completed([pool.submit(_try, attempt, store, programs) for attempt in attempts]):
                yield done.result()
        finally:
            programs.stop()


def _try(attempt: Attempt, store: Store, programs: Programs) -> Attempt:
    if reason := objection(attempt.remote):
        return attempt._replace(failure=f"refused: {reason}")
    try:
        _bring(attempt.remote, attempt.origin, Path(store.path(attempt.remote)), programs)
    except FetchError as error:
        return attempt._replace(failure=str(error))
    except OSError as error:
        return attempt._replace(failure=f"cannot write to {store.folder}: {error.strerror}")
    return attempt


def _bring(remote: Remote, origin: Origin, target: Path, programs: Programs) -> None:
    """Fetches a remote into a scratch folder beside the target, so that an entry only ever changes by a rename."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # what is fetched may be private
    with TemporaryDirectory(prefix=".", dir=target.parent) as folder:
        scratch = Path(folder)
        if isinstance(remote, RemoteChart):
            _replace(target, download_chart(remote, origin, scratch, programs), scratch)
        else:
            files, is_branch = download_repository(remote, scratch, programs)
            _replace(target, files, scratch)
            write_receipt(target, is_branch)


def _replace(target: Path, brought: Path, scratch: Path) -> None:
    if os.path.lexists(target) and not (target.is_file() and brought.is_file()):  # only a file can replace a file
        os.rename(target, scratch / "replaced")
    os.replace(brought, target)
