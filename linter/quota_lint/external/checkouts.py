"""Another repository on disk. It is resolved as it would be by itself, and each side may deploy the other."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from quota_lint.config.boundaries import work_tree
from quota_lint.config.definitions import Definitions
from quota_lint.config.externals import External
from quota_lint.config.loading import find_config, load_config
from quota_lint.config.project import Project
from quota_lint.config.settings import Config
from quota_lint.deploy.repositories import repository_name
from quota_lint.deploy.stage import resolve_fleet
from quota_lint.external.origins import CheckoutReader, Rebase
from quota_lint.model.cluster import Cluster, Fleet
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Graph, Node
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin, Place
from quota_lint.render.kustomize.kustomization import find_kustomization
from quota_lint.render.remotes import RemoteRepository
from quota_lint.render.store import Store
from quota_lint.source.reader import Reader
from quota_lint.source.tree import is_within, parent
from quota_lint.source.worktree import WorkTree


class CheckoutStore(Store):
    """A store in which some repositories, known by name, are checkouts on disk, whatever revision is asked for."""

    def __init__(self, store: Store, checkouts: Mapping[str, Reader]) -> None:
        vars(self).update(vars(store))  # so that `store` is still told what is wanted
        self._checkouts = checkouts

    def repository(self, remote: RemoteRepository, origin: Origin) -> Reader | None:
        return self._checkouts.get(repository_name(remote.url)) or super().repository(remote, origin)


class OtherCheckout:
    def __init__(self, external: External, own: Project, stored: str | None = None) -> None:
        """`stored` is its folder in the store, if `fetch` brought it. Raises InputError."""
        self.external = external
        self._own = own
        folder = os.path.normpath(os.path.join(own.root, external.path))
        root = stored or str(work_tree(Path(folder)) or folder)
        self.rebase = Rebase(root, own.root)
        reader = Reader(WorkTree(root))
        if stored:
            start = reader.tree.resolve(".", external.path, external.origin)
            if not reader.tree.type_of(start):
                raise InputError(f"{external.path} does not exist in that repository", external.origin)
        else:
            start = Rebase(own.root, root).path(external.path)
        self.file = self.rebase.path(start) if reader.tree.is_file(start) else ""  # an export in a fetched repository
        # A folder of this repository's own work tree stands for itself, and any other for its whole repository.
        is_own_tree = Path(own.root).is_relative_to(root)
        self.path = external.path if is_own_tree else self.rebase.path(".")
        if external.git:
            self.names = {repository_name(external.git)}
        else:
            self.names = set() if is_own_tree else _names(reader, [root])
        self.title = repository_name(external.git) or os.path.basename(root if self.names else folder)
        try:
            found = find_config(reader.tree, start if reader.tree.is_folder(start) else parent(start))
            config = load_config(reader, found, parent(found)) if found else Config()
        except InputError as error:
            raise self.rebase.error(error) from None
        config = config._replace(externals=own.config.externals)  # so that it too expects quotas from elsewhere
        self._project = own._replace(root=root, paths=[start], reader=reader, config=config)
        self.reader = CheckoutReader(reader.tree, self.rebase)  # for this repository's deployers
        self._own_reader = CheckoutReader(own.reader.tree, Rebase(own.root, root))  # for the checkout's deployers
        self._followed: set[str] = set()

    def resolve(self, definitions: Definitions, store: Store) -> Fleet:
        own = self._own
        folders = [own.root, *(os.path.join(own.root, path) for path in own.paths)]
        names = _names(own.reader, folders[:1] if own.reader.tree.is_repository else folders)
        store = CheckoutStore(store, dict.fromkeys(names, self._own_reader))
        fleet = resolve_fleet(self._project, definitions, Graph(), store)
        if not any(cluster.namespaces or cluster.cluster_scoped or cluster.gaps for cluster in fleet.clusters):
            origin = self.external.origin if self.external.git else Origin.at(Place(self.external.path))
            raise InputError("this checkout deploys no Kubernetes object", origin)
        for reader in (self._project.reader, self.reader):
            self._lend_texts(reader, self.rebase.path)
        self._lend_texts(self._own_reader, str)
        return fleet

    def _lend_texts(self, reader: Reader, rebased: Callable[[str], str]) -> None:
        """Reports quote these files, and are never written over them."""
        for path, text in reader.texts.items():
            self._own.reader.texts.setdefault(rebased(path), text)

    def split(self, cluster: Cluster, name: str) -> tuple[Cluster, Cluster]:
        """One of its clusters, with this repository's paths: what is its own, and what it deploys from here."""
        theirs, ours = Cluster(name), Cluster(name)

        def side(origin: Origin) -> Cluster:
            return ours if self._own_reader.texts and not is_within(origin.path, self.path) else theirs

        for namespace, objects in cluster.namespaces.items():
            for one in map(self.rebase.object, objects):
                side(one.origin).namespaces.setdefault(namespace, []).append(one)
        for one in map(self.rebase.object, cluster.cluster_scoped):
            side(one.origin).cluster_scoped.append(one)
        for gap in map(self.rebase.gap, cluster.gaps):
            side(gap.origin).gaps.append(gap)
        for node, objects in cluster.objects_by_source:
            for one in map(self.rebase.object, objects):
                is_ours = side(one.origin) is ours
                bringer = Node("file", one.origin.path) if is_ours else node._replace(name=self.rebase.path(node.name))
                side(one.origin).objects_by_source.append((bringer, [one]))
        self._followed.update(node.name for node, _ in ours.objects_by_source)
        theirs.nodes, theirs.is_by_hand = cluster.nodes, cluster.is_by_hand
        return theirs, ours

    def deploys(self, node: Node, one: Object) -> bool:
        """Whether its deployers apply an object that an overlay, chart or file of this repository brings."""
        if node.kind == "overlay":
            return find_kustomization(self._own.reader.tree, node.name) in self._own_reader.texts
        return one.origin.path in self._followed

    def lost(self, fleet: Fleet) -> list[Gap]:
        """The gaps that belong to none of its clusters, and may hide something in any."""
        return [self.rebase.gap(gap) for gap in fleet.gaps if gap.everywhere]


def _names(reader: Reader, folders: Iterable[str]) -> set[str]:
    """What deployers may call a repository: the names of its remotes, or with none those of its folders."""
    named = {repository_name(url) for url in reader.tree.remotes} - {""}
    return named or {os.path.basename(os.path.normpath(folder)).lower() for folder in folders}
