"""Splits things that would share a cluster, along their paths, until no two define the same workload or quota."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from quota_lint.deploy.bundles import Bundle, ObjectKey

T = TypeVar("T")
BundlesOf = Callable[[T], tuple[str, list[Bundle]]]  # an item's path, and its bundles


def split_conflicting(items: list[T], contents: BundlesOf[T], depth: int = 0) -> list[list[T]]:
    """Groups of items. If `ci/a/x` and `ci/b/x` conflict, all of `ci/a` is one group and all of `ci/b` another."""
    if len(items) < 2 or not conflict(contents(item)[1] for item in items):
        return [items]
    paths = [contents(item)[0].split("/") for item in items]
    depth = max(depth, len(posixpath.commonprefix(paths)))
    if all(len(path) <= depth for path in paths):
        return [[item] for item in items]
    groups: dict[tuple[str, ...], list[T]] = defaultdict(list)
    for item, path in zip(items, paths, strict=True):
        groups[tuple(path[: depth + 1])].append(item)
    return [part for group in groups.values() for part in split_conflicting(group, contents, depth + 1)]


def conflict(items: Iterable[list[Bundle]]) -> bool:
    """Whether two of these lists define the same workload or quota, other than by sharing a bundle."""
    seen: set[Bundle] = set()
    defined: set[ObjectKey] = set()
    for bundles in items:
        fresh = [bundle for bundle in bundles if bundle not in seen]
        if any(not defined.isdisjoint(bundle.keys) for bundle in fresh):
            return True
        seen.update(fresh)
        defined.update(*(bundle.keys for bundle in fresh))
    return False


def common_folder(paths: list[str]) -> str:
    return posixpath.commonpath(paths) or "."
