"""The project as it stood before a change."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import filterfalse
from typing import Any, NamedTuple

from quota_lint.config.loading import find_config, load_config
from quota_lint.config.project import Project
from quota_lint.config.settings import Config
from quota_lint.model.errors import InputError, UsageError
from quota_lint.model.values import Map
from quota_lint.source.changes import EarlierReader
from quota_lint.source.downloads import lend_downloads
from quota_lint.source.git import GitError, succeeds
from quota_lint.source.gittree import GitTree, merge_base
from quota_lint.source.hook import GitHook
from quota_lint.source.reader import Reader, is_piped
from quota_lint.source.tree import Tree, is_inside, join, parent, relative_path


class Revision(NamedTuple):
    ref: str
    commit: str
    project: Project  # with today's config, less the files that it names
    config: Config | None  # its own, if it had one that still loads


@contextmanager
def opened_revision(
    current: Project, ref: str, config_file: str | None, overrides: dict[str, Any]
) -> Iterator[Revision | None]:
    """The project as of `ref`, or None if it is new. `overrides` are from the command line. Raises UsageError."""
    if any(map(is_piped, current.paths)):
        raise UsageError("piped input has no history; give --since the files, or leave it out")
    for path in filterfalse(is_inside, current.paths):
        raise UsageError(f"{current.shown(path)} is outside the repository, so --since has no history for it")
    with ExitStack() as processes:
        try:
            ref, commit = _start(current.root, ref)
            tree = GitTree(current.root, commit, current.reader.tree.remotes, processes) if commit else None
        except GitError as error:
            raise UsageError(f"cannot read `{ref}`: {' '.join(str(error).split())}") from None
        if tree is None:
            yield None
            return
        lend_downloads(tree, current.reader.tree)
        reader = EarlierReader(tree, current.reader)
        paths = [earlier for path in current.paths for earlier in _earlier_paths(path, tree, current.reader.tree)]
        lent = current.config._replace(policy_paths=(), workload_paths=())
        if lent.path and is_inside(lent.path) and not tree.type_of(lent.path):
            lent = _without_silencing(lent)
        project = current._replace(paths=list(dict.fromkeys(paths)), reader=reader, config=lent)
        own = _own_config(reader, current, config_file)
        yield Revision(ref, commit, project, own and own._replace(externals=current.config.externals, **overrides))


def _start(root: str, ref: str) -> tuple[str, str]:
    """The ref as the report names it, and the commit to compare with, if there is one."""
    hook = GitHook.running()
    head = (hook and hook.pushed) or "HEAD"
    if hook and ref == "HEAD":
        ref = hook.start(root)
        if not ref or (hook.pushed and not succeeds(root, "merge-base", "--end-of-options", ref, head)):
            return ref, ""
    return ref, merge_base(root, ref, head)


def _without_silencing(config: Config) -> Config:
    """A new config as it applies to the earlier version: its facts held then too, but what it turns off was on."""

    def still_on(rules: Map) -> Map:
        return Map.of(rules.origin(), {rule: setting for rule, setting in rules.items() if setting != "off"})

    overrides = tuple(each._replace(rules=still_on(each.rules)) for each in config.overrides)
    return config._replace(excludes=None, ignores=(), rules=still_on(config.rules), overrides=overrides)


def _own_config(reader: Reader, current: Project, config_file: str | None) -> Config | None:
    with suppress(InputError):
        if config_file is None:
            path = find_config(reader.tree, posixpath.commonpath(current.paths) or ".")
        else:
            path = relative_path(os.path.realpath(config_file), current.root)
        if path:
            return load_config(reader, path, parent(path))
    return None


def _earlier_paths(path: str, earlier: Tree, current: Tree) -> list[str]:
    """A path that is new may have been renamed from any of its neighbours that are gone."""
    if earlier.is_folder(path) or earlier.is_file(path):
        return [path]
    while not earlier.is_folder(path):
        path = parent(path)
    gone = [join(path, name) for name in earlier.entries(path) if name not in current.entries(path)]
    return [each for each in gone if earlier.is_folder(each) or earlier.is_file(each)]
