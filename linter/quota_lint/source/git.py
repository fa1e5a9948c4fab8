"""Runs git on a repository that is not trusted."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from quota_lint.model.errors import UsageError

if TYPE_CHECKING:
    from subprocess import Popen

_REPOSITORY_VARIABLES = ("GIT_COMMON_DIR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE")


class GitError(Exception):
    """git is missing, or refused."""


def git(root: str, *arguments: str, stdin: bytes = b"") -> bytes:
    """What git prints. Raises GitError; or UsageError if git distrusts the repository, as no answer would hold."""
    with start_git(root, *arguments) as process:
        output, complaint = process.communicate(stdin)
    if process.returncode and b"safe.directory" in complaint:  # the one word of that complaint that is never translated
        from shlex import quote

        raise UsageError(
            f"git refuses to read {root}, which another user owns (dubious ownership); if you trust it, run "
            f"`git config --global --add safe.directory {quote(root.replace(os.sep, '/'))}`"
        )
    if process.returncode:
        raise GitError(complaint.decode(errors="replace").strip())
    return output


def succeeds(root: str, *arguments: str) -> bool:
    try:
        git(root, *arguments)
    except GitError:
        return False
    return True


def without_repository(environment: Mapping[str, str]) -> dict[str, str]:
    """An environment less the variables by which a hook points git at the user's own repository."""
    return {name: value for name, value in environment.items() if name not in _REPOSITORY_VARIABLES}


def start_git(root: str, *arguments: str) -> Popen[bytes]:
    from subprocess import PIPE, Popen

    # A repository's own config can name a program for git to run, and a partial clone would fetch what it lacks.
    command = ["git", "-c", "core.fsmonitor=false", "--no-optional-locks", "--literal-pathspecs", "-C", root]
    inherited = dict(os.environ) if os.path.realpath(root) == os.getcwd() else without_repository(os.environ)
    environment = inherited | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        return Popen([*command, *arguments], stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment)
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}") from None
