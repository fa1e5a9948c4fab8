"""Reads `.gitignore` files, for paths that are not on disk and that git cannot be asked about."""

import re
from contextlib import suppress

from quota_lint.model.errors import InputError
from quota_lint.source.tree import Tree, join, lineage, parent


def is_ignored(tree: Tree, path: str) -> bool:
    """Whether a `.gitignore` above a path keeps it out of git. The nearest one that mentions it decides."""
    for folder in lineage(parent(path)):
        if tree.is_file(file := join(folder, ".gitignore")):
            from pathspec import GitIgnoreSpec

            with suppress(InputError, ValueError, re.error):
                rules = GitIgnoreSpec.from_lines(tree.read(file).decode("utf-8-sig", "replace").splitlines())
                if (verdict := rules.check_file(path.removeprefix(f"{folder}/")).include) is not None:
                    return verdict
    return False
