"""Shares out the deployers that start from a file between the clusters that the config states, and their own."""

from collections import defaultdict
from typing import NamedTuple

from quota_lint.config.settings import ClusterSettings
from quota_lint.deploy.deployers.interface import HOME, EntryPoint
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import Object
from quota_lint.model.prose import listed
from quota_lint.source.tree import is_within


class StatedFiles(NamedTuple):
    """What one stated cluster takes of the files under its paths."""

    deployers: tuple[tuple[str, Object], ...]
    gaps: list[Gap]  # one for each file of which it takes nothing
    files: set[str]


def share_of(settings: ClusterSettings, entry_points: list[EntryPoint]) -> StatedFiles:
    """What a stated cluster takes of each file: what is sent to its name; else to no name, or to the only one."""
    by_file: dict[str, dict[str, Object]] = defaultdict(dict)
    for cluster, one in (each for entry_point in entry_points for each in entry_point.deployers):
        if any(is_within(one.origin.path, path) for path in settings.paths):
            by_file[one.origin.path][cluster] = one
    deployers, gaps = [], []
    for file, own in by_file.items():
        first = next(iter(own.values()))
        if taken := own.get(settings.name) or own.get(HOME) or (first if len(own) == 1 else None):
            deployers.append((HOME, taken))
        else:
            message = f"{file} deploys to {listed(own, most=4)}, and none of those is the cluster {settings.name}"
            fix = "name the cluster after one of them under `clusters` in .quota-lint.yaml"
            gaps.append(Gap(Cause.NO_ENVIRONMENT, message, first.origin, fix, notable=True))
    return StatedFiles(tuple(deployers), gaps, set(by_file))


def not_shared(entry_points: list[EntryPoint], shares: list[StatedFiles]) -> list[EntryPoint]:
    """The entry points, less the deployers that stated clusters take."""
    taken = {one for share in shares for _, one in share.deployers}
    left = (
        entry_point._replace(deployers=tuple(each for each in entry_point.deployers if each[1] not in taken))
        for entry_point in entry_points
    )
    return [entry_point for entry_point in left if entry_point.deployers]
