"""Compares quota-lint with the real kustomize on every kustomization of some repositories.

    python tests/differential/kustomize_corpus.py REPOSITORY...

An overlay that names anything remote is left out, so that kustomize stays offline.
"""

import argparse
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from kustomize_compare import difference, kustomizer, ours, theirs

from quota_lint.model.errors import InputError
from quota_lint.render.kustomize.kustomization import FILE_NAMES, find_kustomization, references
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import Dialect
from quota_lint.source.worktree import WorkTree

REMOTE = re.compile(r"://|github\.com[/:]|git@")
NEVER_FETCHED = {"annotations", "commonAnnotations", "images", "literals", "patch", "valuesInline"}


def names_remote(value):
    """Asked of the YAML itself, so that it also holds for an overlay that quota-lint refuses."""
    if isinstance(value, dict):
        return any(key == "repo" or names_remote(value[key]) for key in value.keys() - NEVER_FETCHED)
    return any(map(names_remote, value)) if isinstance(value, list) else bool(REMOTE.search(str(value)))


def offline_roots(repository):
    reader = Reader(WorkTree(repository))
    tree = reader.tree

    @cache
    def is_offline(folder, within=()):
        if folder in within or not (path := find_kustomization(tree, folder)):
            return True
        named = [reference.path for reference in references(reader, folder)]
        try:
            plugins = [path for path in named if tree.is_file(path) and b"apiVersion: builtin" in tree.read(path)]
            files = [tree.real(path), *plugins]
            if names_remote([document.value for file in files for document in reader.documents(file, Dialect.KUBECTL)]):
                return False
        except InputError:
            return False
        return all(is_offline(path, (*within, folder)) for path in named if tree.is_folder(path))

    folders = sorted({str(Path(path).parent) for path in tree.walk(".") if Path(path).name in FILE_NAMES})
    offline = [folder for folder in folders if is_offline(folder)]
    return offline, len(folders) - len(offline)


def compare(repository):
    roots, remote = offline_roots(repository)
    engine, counts = kustomizer(repository), Counter(remote=remote)
    with ThreadPoolExecutor() as pool:
        for root, real in zip(roots, pool.map(lambda root: theirs(Path(repository, root)), roots), strict=True):
            if found := difference(real, ours(engine, root)):
                print(f"{Path(repository, root)}: {found}")
            counts["differ" if found else "both refuse" if isinstance(real, str) else "same objects"] += 1
    print(f"{repository}: {', '.join(f'{count} {name}' for name, count in counts.most_common())}")
    return counts["differ"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="+", metavar="REPOSITORY")
    sys.exit(sum(map(compare, parser.parse_args().repositories)) > 0)
