"""The file patterns of Argo CD, which has a different syntax for each of their uses."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from quota_lint.deploy.repositories import Checkout
from quota_lint.model.origin import Origin
from quota_lint.model.patterns import compile_pattern
from quota_lint.source.tree import join

_PART = re.compile(r"(?P<double>(?<![^/])\*\*(?:/|$))|\*+|\[[^\]]+\]|\\.|.", re.DOTALL)
_WILD = re.compile(r"[*?\[{\\]")


class Syntax(NamedTuple):
    crosses_folders: bool  # `*` and `?` match a `/`
    has_braces: bool  # `{a,b}` is either
    has_double_star: bool = False  # `**/` is any number of folders, or none


FILTER = Syntax(crosses_folders=True, has_braces=True)  # `directory.include` and `exclude`
PATHSPEC = Syntax(crosses_folders=True, has_braces=False)  # a git generator's `files`, as for `git ls-files`
FOLDERS = Syntax(crosses_folders=False, has_braces=False)  # its `directories`
DOUBLE_STAR = Syntax(crosses_folders=False, has_braces=True, has_double_star=True)  # `valueFiles`


def glob(pattern: str, origin: Origin, syntax: Syntax) -> Callable[[str], bool]:
    """A test of whole paths. Raises InputError."""
    if syntax == PATHSPEC and not _WILD.search(pattern):
        return lambda path: pattern in (path, ".") or path.startswith(f"{pattern}/")
    any_character = "." if syntax.crosses_folders else "[^/]"
    translated, braces = [], 0
    for found in _PART.finditer(pattern):
        if (part := found[0])[0] == "*":
            is_double = syntax.has_double_star and found["double"]
            slash = "/" * part.endswith("/")
            translated.append(f"(?:.*{slash})?" if is_double else f"{any_character}*{slash}")
        elif part[0] == "[" and len(part) > 1:
            translated.append(f"[^{part[2:]}" if part[1] == "!" else part)
        elif syntax.has_braces and (part == "{" or (braces and part in ",}")):
            braces += (part == "{") - (part == "}")
            translated.append({"{": "(?:", ",": "|", "}": ")"}[part])
        else:
            translated.append(any_character if part == "?" else re.escape(part[-1]))
    compiled = compile_pattern("".join(translated), origin)
    return lambda path: compiled.fullmatch(path) is not None


def fixed_folder(pattern: str) -> str:
    """The folder that all matches are beneath; empty for the top."""
    return _WILD.split(pattern, maxsplit=1)[0].rpartition("/")[0]


def matching(checkout: Checkout, pattern: str, origin: Origin, syntax: Syntax) -> Iterator[str]:
    """The folders (for FOLDERS) or files that git carries and that match, as paths from the top of a checkout.

    They come in name order, with the files of a folder before those of the folders in it.
    """
    loader, matches = checkout.loader, glob(pattern, origin, syntax)
    tree, start = loader.reader.tree, fixed_folder(pattern) or "."
    any_depth = syntax.crosses_folders or (syntax.has_double_star and "**" in pattern)
    # What the names at the start must begin with. Each of many generators may pick one from the same folder.
    stem = "" if pattern == "." else _WILD.split(pattern, maxsplit=1)[0].rpartition("/")[2]
    pending = [(checkout.resolve(start, origin), start)]
    while pending:
        real, path = pending.pop()
        folders = []
        for name in (each for each in tree.entries(real) if path != start or each.startswith(stem)):
            inner, named = join(real, name), join(path, name)
            if not tree.is_folder(inner):
                if syntax != FOLDERS and matches(named) and loader.is_carried(inner):
                    yield named
            elif not (syntax == FOLDERS and name.startswith(".")):
                if syntax == FOLDERS and matches(named) and not _is_ignored(checkout, inner):
                    yield named
                if any_depth or named.count("/") < pattern.count("/"):
                    folders.append((inner, named))
        pending += reversed(folders)


def _is_ignored(checkout: Checkout, folder: str) -> bool:
    """Whether a folder has only what git ignores. An empty one may be a submodule that is not checked out."""
    loader = checkout.loader
    return bool(loader.reader.tree.entries(folder)) and not any(map(loader.is_carried, loader.reader.tree.walk(folder)))
