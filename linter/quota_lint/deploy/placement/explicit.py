"""Turns finished traversals into candidates, names their clusters, and records their deployers in the graph."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from quota_lint.deploy.bundles import Bundle, Candidate, ObjectKey, gap_bundle
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.following import Followed
from quota_lint.deploy.deployers.interface import ANY_CLUSTER, PLACEHOLDER, Deployer
from quota_lint.deploy.deployers.traversal import Destination, Traversal
from quota_lint.deploy.discovery.conventions import ENVIRONMENTS, Environments, Words, words
from quota_lint.deploy.placement.folders import with_namespaces
from quota_lint.deploy.splitting import common_folder, conflict, split_conflicting
from quota_lint.model.graph import Delivery, Node, Relation
from quota_lint.source.tree import lineage


class _Sent(NamedTuple):
    """What one traversal sends to one cluster."""

    traversal: Traversal
    destination: Destination
    bundles: list[Bundle]

    def contents(self) -> tuple[str, list[Bundle]]:
        return next(iter(self.traversal.started), self.traversal.name), self.bundles


class _ClusterKey(NamedTuple):
    """A key that is equal for all that goes to one cluster, unless it conflicts."""

    parts: tuple[object, ...]
    explicit: bool
    stated: str = ""  # the name that the config gives the cluster


def deployed_candidates(followed: Followed, context: DeployContext) -> list[Candidate]:
    stated = {traversal.name for traversal in followed.stated}
    stated_paths = {path for settings in context.config.clusters for path in settings.paths}
    groups: dict[_ClusterKey, list[_Sent]] = defaultdict(list)
    for traversal in followed.all:
        for sent in _all_sent(traversal, context):
            key = _cluster_key(sent, traversal in followed.stated, stated)
            is_whole = key.stated or not stated_paths or traversal.entry_point.deployers
            groups[key].append(sent if is_whole else _less_stated(sent, key, stated_paths))
    candidates = []
    names: dict[Destination, str] = {}
    for key, members in groups.items():
        parts = [members] if key.stated else split_conflicting(members, _Sent.contents)
        folders = Counter(map(_folder, parts))
        for part in parts:
            name = key.stated or _name(part, len(parts) == 1, folders)
            name = context.repository_name if name == "." and not context.settings(name) else name
            bundles = [bundle for sent in part for bundle in sent.bundles]
            bundles = with_namespaces(bundles) if key.stated else bundles
            everywhere = len(parts) == 1 and all(map(_goes_everywhere, part))
            candidates += _by_environment(
                Candidate(
                    name, bundles, deployed=True, explicit=key.explicit, stated=bool(key.stated), everywhere=everywhere
                )
            )
            names |= {sent.destination: name for sent in part}
    for traversal in followed.all:
        _record(traversal, names, context)
    return candidates


def released_candidates(traversals: list[Traversal], context: DeployContext) -> Iterator[Candidate]:
    """The candidates of bundles that no deployer reaches, once their own HelmReleases have been followed."""
    for traversal in traversals:
        names = {each: each.config_name(each.name) for each in traversal.destinations.values()}
        _record(traversal, names, context)
        for _, destination, bundles in _all_sent(traversal, context):
            yield Candidate(names[destination], bundles, explicit=destination is not traversal.home)


def _all_sent(traversal: Traversal, context: DeployContext) -> Iterator[_Sent]:
    for destination in traversal.destinations.values():
        # If Flux deploys its own entry folder, that patched copy is used, and the raw one dropped.
        bundles = [bundle for by, bundle in destination.deliveries if by or bundle.node.name not in traversal.reached]
        if traversal.entry_point.first and destination is traversal.home:
            bundles = _less_replaced(bundles, traversal)
        bundles += _inherited(traversal, destination)
        if gaps := [*destination.gaps, *(traversal.cycles() if destination is traversal.home else ())]:
            bundles.append(gap_bundle(context.kinds, gaps))
        if bundles:
            yield _Sent(traversal, destination, bundles)


def _less_replaced(bundles: list[Bundle], traversal: Traversal) -> list[Bundle]:
    """The bundles, less each object of the bootstrap that Flux replaces with one of the same name."""
    deployed = {bundle: None for by, bundle in traversal.home.deliveries if by}
    keys = frozenset[ObjectKey]().union(*(bundle.keys for bundle in deployed))
    return [bundle if bundle in deployed or keys.isdisjoint(bundle.keys) else _less(bundle, keys) for bundle in bundles]


def _less(bundle: Bundle, keys: frozenset[ObjectKey]) -> Bundle:
    kept = {
        name: [one for one in objects if (name, one.group_kind, one.name) not in keys]
        for name, objects in bundle.namespaces.items()
    }
    return Bundle(bundle.node, bundle.kinds, kept, bundle.cluster_scoped, bundle.gaps)


def _by_environment(candidate: Candidate) -> list[Candidate]:
    """Splits a cluster that no deployer names, if `overlays/dev` and `overlays/prod` conflict in it."""
    environments = Environments(bundle.node.name for bundle in candidate.bundles if bundle.node.name)
    envs = {bundle: environments.of(bundle.node.name or ".") for bundle in candidate.bundles}
    parts: dict[Words, list[Bundle]] = defaultdict(list)
    for bundle in filter(envs.__getitem__, candidate.bundles):
        parts[envs[bundle]].append(bundle)
    if candidate.explicit or not conflict(parts.values()):
        return [candidate]
    return [
        Candidate(
            f"{candidate.name} ({'-'.join(sorted(env))})",
            [bundle for bundle in candidate.bundles if envs[bundle] in (env, frozenset())],
            deployed=True,
        )
        for env in parts
    ]


def _inherited(traversal: Traversal, destination: Destination) -> list[Bundle]:
    """For a cluster that some ApplicationSets list as an exception: what the others send to every cluster."""
    if not destination.exception_to:
        return []
    listing = {by.parent for by, _ in destination.deliveries if by}
    namespaces = {namespace for _, bundle in destination.deliveries for namespace in bundle.namespaces}
    return [
        bundle
        for stand_in in sorted(destination.exception_to & traversal.destinations.keys())
        for by, bundle in traversal.destinations[stand_in].deliveries
        if by and by.parent not in listing and not namespaces.isdisjoint(bundle.namespaces)
    ]


def _cluster_key(sent: _Sent, is_stated: bool, stated: set[str]) -> _ClusterKey:
    traversal, name = sent.traversal, sent.destination.name
    if name in stated or (is_stated and not name):
        return _ClusterKey((), explicit=True, stated=name or traversal.name)
    if name and PLACEHOLDER not in name:
        return _ClusterKey((name,), explicit=True)
    if not name and not traversal.entry_point.shares_cluster:
        return _ClusterKey((name, traversal), traversal.entry_point.explicit)
    if name and any(bundle.node.kind == "overlay" for bundle in traversal.started.values()):
        return _ClusterKey((name, traversal), explicit=False)
    # `argocd/a.yaml` and `argocd/more/b.yaml` share a cluster; `argocd/dev` and `argocd/prod` do not.
    return _ClusterKey((name, traversal.name.partition("/")[0], words(traversal.name) & ENVIRONMENTS), explicit=False)


def _less_stated(sent: _Sent, key: _ClusterKey, stated_paths: set[str]) -> _Sent:
    """Drops the paths that the config gives to a cluster. A named cluster keeps them if it has more of its own."""
    others = [bundle for bundle in sent.bundles if stated_paths.isdisjoint(lineage(bundle.node.name or "."))]
    has_its_own = any(kind not in bundle.kinds.entries for bundle in others for _, kind, _ in bundle.keys)
    return sent if key.explicit and has_its_own else sent._replace(bundles=others)


def _goes_everywhere(sent: _Sent) -> bool:
    """Whether an ApplicationSet sends this to every cluster, and lists none as an exception."""
    destinations = sent.traversal.destinations.values()
    return sent.destination.name == ANY_CLUSTER and not any(ANY_CLUSTER in each.exception_to for each in destinations)


def _name(part: list[_Sent], is_only: bool, folders: Counter[str]) -> str:
    destination, folder = part[0].destination.name, _folder(part)
    if folders[folder] > 1:
        folder = common_folder([sent.contents()[0] for sent in part])
    if PLACEHOLDER in destination:
        return destination.strip("{} ") if folder == "." else f"{folder} ({destination.strip('{} ')})"
    if destination:
        return destination if is_only or folder == "." else f"{destination} (from {folder})"
    return folder


def _folder(part: list[_Sent]) -> str:
    return common_folder([sent.traversal.name for sent in part])


def _record(traversal: Traversal, names: dict[Destination, str], context: DeployContext) -> None:
    graph = context.graph

    def node(deployer: Deployer) -> Node:
        cluster = names.get(traversal.destinations[deployer.cluster.name], traversal.name)
        return Node(deployer.object.kind, deployer.object.name, cluster, deployer.namespace)

    for deployer in traversal.deployers.values():
        if holder := deployer.source or (deployer.parent and node(deployer.parent)):
            graph.add(holder, Relation.DEPLOYS, node(deployer), deployer.object.origin)
    for deployer, path in traversal.settings_files:
        graph.add(node(deployer), Relation.READS, Node("file", path))
    for destination in traversal.destinations.values():
        cluster = names.get(destination, traversal.name)
        for by, bundle in destination.deliveries:
            if by:
                graph.add(node(by), Relation.DEPLOYS, bundle.node, by.object.origin)
                graph.deliveries.append(Delivery(node(by), cluster, bundle.namespaces, bundle.cluster_scoped))
