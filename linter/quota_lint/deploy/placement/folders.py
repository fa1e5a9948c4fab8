"""Groups plain files as `kubectl apply -f FOLDER` would apply them."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator
from itertools import chain, islice
from posixpath import basename

from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.discovery.conventions import ENVIRONMENTS, words
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.graph import Graph, Node, Relation
from quota_lint.source.reader import is_piped
from quota_lint.source.tree import parent


def by_folder(bundles: list[Bundle], deployed: list[Bundle], graph: Graph, given: Container[str]) -> list[Bundle]:
    """One bundle for the files of each folder, but for those that are alternatives to each other."""
    folders: dict[str, list[Bundle]] = defaultdict(list)
    grouped, piped = [], []
    for bundle in bundles:
        if bundle.is_built:
            grouped += _in_one_namespace([bundle], [bundle])
        elif is_piped(bundle.node.name):
            piped.append(bundle)
        elif not bundle.is_empty or bundle.gaps:
            folders[parent(bundle.node.name)].append(bundle)
    folders = {folder: _in_one_namespace(files, files) for folder, files in folders.items()}
    with_quota = {name: each for each in chain(deployed, grouped, *folders.values()) for name in each.quota_namespaces}
    quotas = [bundle.only(name) for name, bundle in islice(with_quota.items(), 3)]  # enough to show several names
    for folder, files in folders.items():
        named = [file for file in files if file.node.name in given]  # these go with the other paths, as a pipe does
        moved = dict(zip(named, _in_one_namespace(named, [*named, *quotas]), strict=True))
        files = [moved.get(file, file) for file in files]
        apart = _alternatives(files)
        if UNNAMED in with_quota and len(named) < len(files) and not any(each.quota_namespaces for each in files):
            # These go with a quota that names no namespace, and the rest of their folder may not.
            apart |= {file: None for file in moved.values() if UNNAMED in file.touched}
        grouped += apart
        if together := [file for file in files if file not in apart]:
            grouped.append(Bundle.merged(Node("folder", folder), together))
            for file in together:
                graph.add(grouped[-1].node, Relation.INCLUDES, file.node)
    return grouped + _in_one_namespace(piped, [*piped, *quotas])


def with_namespaces(bundles: list[Bundle]) -> list[Bundle]:
    """The bundles of a stated cluster, with what names no namespace put in the only one there, or in its folder's."""
    folders: dict[str, list[Bundle]] = defaultdict(list)
    for bundle in _in_one_namespace(bundles, bundles):
        folders[bundle.node.name if bundle.is_built else parent(bundle.node.name)].append(bundle)
    return [bundle for group in folders.values() for bundle in _in_one_namespace(group, group)]


def _in_one_namespace(bundles: list[Bundle], neighbours: list[Bundle]) -> list[Bundle]:
    """Puts what states no namespace in the only one that its neighbours name, if that brings it under a quota.

    `kubectl -n shop apply -f k8s` needs no namespace in `web.yaml`, and accepts one in `quota.yaml`.
    """
    named = {name for bundle in neighbours for name in bundle.namespaces} - {UNNAMED}
    if len(named) != 1 or not any(UNNAMED in bundle.touched for bundle in bundles):
        return bundles
    [name], quotas = named, {name for bundle in neighbours for name in bundle.quota_namespaces}
    is_plain_app = not name.startswith("kube-") and any(
        name in each.workloads and not each.is_built for each in bundles
    )
    if name in quotas or (quotas and is_plain_app):
        return [bundle.moved(UNNAMED, name) for bundle in bundles]
    return bundles


def _alternatives(files: list[Bundle]) -> dict[Bundle, None]:
    """The files that conflict. If `all.yaml` repeats `a.yaml` and `b.yaml`, it alone stands apart."""
    conflicting = _shared({file: set(_conflict_keys(file)) for file in files})
    if len(conflicting) > 2:
        widest = max(conflicting, key=lambda file: len(conflicting[file]))
        if not _shared({file: keys for file, keys in conflicting.items() if file is not widest}):
            return {widest: None}
    return dict.fromkeys(conflicting)


def _shared(keys: dict[Bundle, set[Hashable]]) -> dict[Bundle, set[Hashable]]:
    counts = Counter(key for found in keys.values() for key in found)
    return {file: shared for file, found in keys.items() if (shared := {one for one in found if counts[one] > 1})}


def _conflict_keys(file: Bundle) -> Iterator[Hashable]:
    """What makes two files alternatives: the same workload or quota, or names like `web-dev` and `web-prod`."""
    yield from file.keys
    name = words(basename(file.node.name))
    if not name.isdisjoint(ENVIRONMENTS):
        yield name - ENVIRONMENTS
