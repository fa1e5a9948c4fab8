"""Brings one chart or repository into an empty scratch folder."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.render.fetch.freshness import is_chart
from quota_lint.render.fetch.programs import FetchError, Programs
from quota_lint.render.remotes import RemoteChart, RemoteRepository
from quota_lint.source.git import without_repository

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SHORT_COMMIT = regex(r"[\da-f]{7,39}")


def download_chart(chart: RemoteChart, origin: Origin, scratch: Path, programs: Programs) -> Path:
    """Pulls a chart. The user's logins and proxies apply; their plugins do not, as an index could name one."""
    destination = scratch / "chart"
    destination.mkdir()
    private = ("HELM_PLUGINS", "HELM_REPOSITORY_CONFIG", "HELM_REPOSITORY_CACHE", "HELM_CACHE_HOME")
    environment = os.environ | {name: str(scratch / name.lower()) for name in private}
    programs.run(["helm", "pull", f"--destination={destination}", *_pull_arguments(chart)], str(scratch), environment)
    for path in destination.iterdir():
        try:
            if is_chart(path, origin):
                return path
        except InputError as error:
            raise FetchError(error.message) from None
    raise FetchError("what the server sent is not a chart")


def _pull_arguments(chart: RemoteChart) -> list[str]:
    version = f"--version={chart.version}"
    if not chart.repository.startswith("oci://"):
        return [version, f"--repo={chart.repository}", "--", chart.name]
    address = f"{chart.repository.rstrip('/')}/{chart.name}"
    plain = ["--plain-http"] if urlsplit(address).hostname in _LOOPBACK else []  # as container tools do
    if chart.version.startswith("sha256:"):
        return [*plain, "--", f"{address}@{chart.version}"]
    return [*plain, version, "--", address]


def download_repository(repository: RemoteRepository, scratch: Path, programs: Programs) -> tuple[Path, bool]:
    """The files of one commit, with no history, submodule, hook or filter; and whether the ref is a branch."""
    files, database = scratch / "files", scratch / "git"
    environment = without_repository(os.environ)
    environment |= {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git", "GIT_TERMINAL_PROMPT": "0"}

    def git(*arguments: str) -> None:
        settings = ["-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false", "-c", "gc.auto=0"]
        command = ["git", *settings, f"--git-dir={database}", f"--work-tree={files}", *arguments]
        programs.run(command, str(files), environment)

    files.mkdir()
    git("init", "--template=")
    (database / "info").mkdir(exist_ok=True)
    (database / "info/attributes").write_text("* -filter -text -ident -working-tree-encoding\n")
    fetch = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
    commit = "FETCH_HEAD"
    if _SHORT_COMMIT.fullmatch(repository.ref):  # a server can only be asked for a commit by its whole name
        git(*fetch, "--", repository.url, "refs/heads/*:refs/remotes/*", "refs/tags/*:refs/tags/*")
        commit = repository.ref
    else:
        git(*fetch, "--depth=1", "--", repository.url, repository.ref or "HEAD")
    git("read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
    return files, commit == "FETCH_HEAD" and b"\t\tbranch '" in (database / commit).read_bytes()
