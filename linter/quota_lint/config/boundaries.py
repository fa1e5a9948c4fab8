"""The folders that no read may leave."""

import os
from pathlib import Path
from typing import NamedTuple

from quota_lint.config.settings import CONFIG_NAMES


class Boundaries(NamedTuple):
    root: str  # that of the repository, which has the config
    outside: list[str]  # those of the PATHs that lie elsewhere


def find_boundaries(real_paths: list[str]) -> Boundaries:
    """The boundaries of these paths. One outside the repository gets its own, so that it widens nothing."""
    paths = [Path(path) for path in real_paths]
    root = _repository(paths)
    if any(root != path and root.is_relative_to(path) for path in paths):  # the user named what holds it
        root = _enclosing(paths)
    own = {path: _enclosing([path]) for path in paths if not path.is_relative_to(root)}
    outside = {path if root.is_relative_to(folder) else folder for path, folder in own.items()}
    return Boundaries(str(root), sorted(map(str, outside)))


def _repository(paths: list[Path]) -> Path:
    here, enclosing = Path.cwd(), _enclosing(paths)
    if work_tree(enclosing) or (enclosing == here and _has_config(here)):
        return enclosing
    home = work_tree(here) or here
    if trees := [tree for path in paths if (tree := work_tree(path))]:
        return home if home in trees else trees[0]
    # Rendered files in a temporary folder are read as if they had been piped.
    are_rendered = all(path.is_file() for path in paths) and _has_config(home) and not _has_config(enclosing)
    return home if are_rendered or any(path.is_relative_to(here) for path in paths) else enclosing


def _enclosing(paths: list[Path]) -> Path:
    """The git work tree, else the current folder if it holds the paths, else the folder that does."""
    common = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
    return work_tree(common) or (Path.cwd() if common.is_relative_to(Path.cwd()) else common)


def work_tree(path: Path) -> Path | None:
    """The top of the git work tree that holds a path."""
    return next((folder for folder in (path, *path.parents) if os.path.exists(folder / ".git")), None)


def _has_config(folder: Path) -> bool:
    return any(os.path.exists(folder / name) for name in CONFIG_NAMES)
