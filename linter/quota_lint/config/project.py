"""From the paths on the command line to a boundary, a reader and a config."""

import os
import posixpath
import weakref
from contextlib import ExitStack
from typing import NamedTuple

from quota_lint.config.boundaries import find_boundaries
from quota_lint.config.loading import find_config, load_config
from quota_lint.config.pipes import is_pipe, read_pipes
from quota_lint.config.settings import Config
from quota_lint.model import limits
from quota_lint.model.errors import InputError, UsageError
from quota_lint.source.git import succeeds
from quota_lint.source.hook import GitHook
from quota_lint.source.reader import Reader, is_piped
from quota_lint.source.tracked import TrackedTree
from quota_lint.source.tree import Tree, is_inside, parent, relative_path
from quota_lint.source.worktree import WorkTree


class Project(NamedTuple):
    root: str  # the boundary on disk; every other path is relative to it
    paths: list[str]
    reader: Reader
    config: Config
    caches_renders: bool = False  # Helm's renders are kept in the user's cache folder

    def shown(self, path: str) -> str:
        return shown_path(path, self.root)


def open_project(arguments: list[str], config_file: str | None = None) -> Project:
    """The project that holds the PATHs of the command line. Raises UsageError."""
    if missing := [path for path in arguments if path != "-" and not os.path.exists(path)]:
        raise UsageError(f"{missing[0]} does not exist")
    pipes = list(dict.fromkeys(filter(is_pipe, arguments)))
    real = list(dict.fromkeys(os.path.realpath(path) for path in arguments if path not in pipes))
    if len({os.path.splitdrive(path)[0].lower() for path in real}) > 1:
        raise UsageError("the paths are on several drives; check those of each drive in a run of its own")
    root, outside = find_boundaries(real or [os.getcwd()])
    paths = [relative_path(path, root) for path in real]
    reader = Reader(_tree(root, [relative_path(path, root) for path in outside], paths))
    start = posixpath.commonpath([*filter(is_inside, paths)] or [relative_path(".", root)]) or "."
    try:
        config = _config(reader, root, start, config_file)
        paths += read_pipes(reader, pipes)
    except InputError as error:
        raise usage_error(error, root) from None
    return Project(root, paths, reader, config)


def usage_error(error: InputError, root: str) -> UsageError:
    place = error.origin.place
    return UsageError(f"{shown_path(place.path, root)}:{place.line}:{place.column}: {error.message}")


def shown_path(path: str, root: str) -> str:
    """A path from the boundary, as seen from the current folder."""
    here = os.getcwd()
    return path if is_piped(path) or here == root else relative_path(os.path.join(root, path), here)


def _tree(root: str, outside: list[str], paths: list[str]) -> Tree:
    """The files on disk; under pre-commit, those that are being committed or pushed."""
    if not (hook := GitHook.running()):
        return WorkTree(root, outside)
    tree = TrackedTree(root, outside, paths)
    # The disk is preferred where it agrees, as git's filters have been applied there.
    if not (hook.pushed and tree.is_repository) or succeeds(root, "diff-index", "--quiet", hook.pushed, "--"):
        return tree
    from quota_lint.source.downloads import lend_downloads
    from quota_lint.source.gittree import GitTree, commit_of

    if not (commit := commit_of(root, hook.pushed)):
        raise UsageError(f"git knows no commit `{hook.pushed}`, which pre-commit asks about")
    pushed = GitTree(root, commit, tree.remotes, processes := ExitStack())
    weakref.finalize(pushed, processes.close)
    lend_downloads(pushed, tree)
    return pushed


def _config(reader: Reader, root: str, start: str, config_file: str | None) -> Config:
    if config_file is None:
        path = find_config(reader.tree, start)
        return load_config(reader, path, parent(path)) if path else Config()
    path = relative_path(os.path.realpath(config_file), root)
    try:
        with open(config_file, "rb") as file:
            reader.provide(path, file.read(limits.FILE_BYTES + 1))
    except OSError as error:
        raise UsageError(f"cannot read {config_file}: {error.strerror}") from None
    return load_config(reader, path, parent(path) if is_inside(path) and not os.path.isabs(path) else ".")
