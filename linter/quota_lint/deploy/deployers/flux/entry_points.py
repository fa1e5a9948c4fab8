"""Finds the folders from which Flux starts, one for each cluster."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from posixpath import basename

from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.flux.kinds import BOOTSTRAP
from quota_lint.deploy.deployers.interface import EntryPoint, folder_of
from quota_lint.deploy.patch_files import looks_like_patch
from quota_lint.deploy.splitting import common_folder, split_conflicting
from quota_lint.model.graph import Node
from quota_lint.model.objects import Object
from quota_lint.source.tree import is_within, lineage, parent


def entry_points(context: DeployContext, bundles: list[Bundle]) -> Iterator[EntryPoint]:
    bootstrapped = {parent(folder_of(bundle.node)) for bundle in bundles if _is_bootstrap_folder(bundle)}
    groups: dict[tuple[str, bool], list[Bundle]] = defaultdict(list)
    for bundle in bundles:
        folder = folder_of(bundle.node)
        top = None if bundle.node.name in context.inventory.unlisted else _cluster_folder(folder, bootstrapped)
        groups[top or folder, bool(top or _bootstraps(bundle))].append(bundle)
    neighbours = _neighbours(context, dict(groups.keys()), {bundle.node for bundle in bundles})
    for (folder, explicit), group in groups.items():
        first = frozenset(one for bundle in group for one in _bootstraps(bundle))
        if bootstraps := list(filter(_is_bootstrap_folder, group)):  # these say what else in the folder is applied
            yield EntryPoint(folder, [bootstraps], explicit, first=first)
            continue
        parts = split_conflicting(group, lambda bundle: (bundle.node.name, [bundle]))
        for part in parts:
            name = folder if len(parts) == 1 else common_folder([bundle.node.name for bundle in part])
            others = context.load([node for node in neighbours[folder] if is_within(node.name, name)], name)
            others = [each for each in others if explicit or not looks_like_patch(each)]  # placement judges those
            yield EntryPoint(name, _in_batches(part, others), explicit, first=first)


def _bootstraps(bundle: Bundle) -> list[Object]:
    """The Kustomizations in a bundle with which Flux deploys its own entry folder."""
    return [one for _, one in bundle.deployers if one.name == BOOTSTRAP]


def _is_bootstrap_folder(bundle: Bundle) -> bool:
    """Whether Flux starts from this folder. Not `apps/flux-system`, where each namespace has a folder."""
    return basename(folder_of(bundle.node)) == BOOTSTRAP and bool(_bootstraps(bundle))


def _cluster_folder(folder: str, bootstrapped: set[str]) -> str | None:
    """The nearest folder above that holds `flux-system`, else the outermost `clusters/NAME`.

    The top of the repository counts only for itself and the folders directly in it.
    """
    above = list(lineage(folder))
    named = (one for one in reversed(above) if basename(parent(one)) == "clusters")
    return next((one for one in above if one in bootstrapped and (one != "." or len(above) < 3)), next(named, None))


def _neighbours(context: DeployContext, explicit: dict[str, bool], own: set[Node]) -> dict[str, list[Node]]:
    """What else is applied with each entry folder: all beneath a cluster's folder, or else the files in it."""
    found: dict[str, list[Node]] = defaultdict(list)
    for node in context.inventory.not_left_out(context.inventory.standalone):
        if node not in own and node.kind != "chart":
            for holder in filter(explicit.__contains__, lineage(folder_of(node))):
                if (explicit[holder] and holder != ".") or (node.kind, folder_of(node)) == ("file", holder):
                    found[holder].append(node)
                    break
    return found


def _in_batches(kustomizations: list[Bundle], others: list[Bundle]) -> list[list[Bundle]]:
    """The bundles in the order to follow them: outer Kustomizations first, with what they may refer to."""

    def depth(bundle: Bundle) -> int:
        return folder_of(bundle.node).count("/")

    batches = [list(batch) for _, batch in groupby(sorted(kustomizations, key=depth), key=depth)]
    batches[0] += [bundle for bundle in others if not bundle.deployers]
    return [*batches, [bundle for bundle in others if bundle.deployers]]
