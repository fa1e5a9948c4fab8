"""The clusters that an Argo CD knows, as far as the config and the repository name them."""

import base64
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.interface import ClusterView, Deployer
from quota_lint.deploy.discovery.conventions import ENVIRONMENTS, environments_differ, words
from quota_lint.deploy.discovery.index import objects_in, text_of
from quota_lint.model.errors import InputError
from quota_lint.model.graph import Node
from quota_lint.model.objects import SECRET, Object
from quota_lint.model.values import Map, is_placeholder

SECRET_TYPE = "argocd.argoproj.io/secret-type"
LOCAL_NAME = "in-cluster"
LOCAL_SERVER = "https://kubernetes.default.svc"
SERVER_OF = "{{server of "  # starts the placeholder for an address that git does not show


class Registered(NamedTuple):
    name: str
    server: str
    labels: dict[str, object]
    annotations: dict[str, object]
    project: str = ""

    @property
    def is_local(self) -> bool:
        return _is_local(self.server)


class _Registry(NamedTuple):
    clusters: list[Registered]
    by_address: dict[str, Registered]  # under each one's name, and under its server


class KnownClusters:
    """The clusters that the config describes, and those that have a Secret in git."""

    def __init__(self, context: DeployContext) -> None:
        self._context = context
        self._stated = [one for one in context.config.clusters if one.server or one.labels or one.annotations]
        self._registries: dict[object, _Registry] = {}

    def registered(self, application_set: Deployer) -> list[Registered]:
        """The clusters that a generator sees.

        Where no Secret is deployed beside it, those in plain files count, unless they are for another environment.
        """
        if found := self._deployed(application_set.cluster):
            return found.clusters
        own = words(application_set.object.origin.path) & ENVIRONMENTS
        if own not in self._registries:
            plain = set(self._context.inventory.standalone) if self._written else ()
            self._registries[own] = self._registry(
                cluster
                for file, cluster in self._written
                if Node("file", file) in plain and not environments_differ(own, words(file) & ENVIRONMENTS)
            )
        return self._registries[own].clusters

    def named_by(self, destination: Map, home: ClusterView) -> str:
        """The cluster that an Application in `home` sends to. The in-cluster address means `home` itself."""
        name, server = destination.text("name"), destination.text("server").rstrip("/")
        if name == LOCAL_NAME or _is_local(server) or not (name or server):
            return home.name
        for registry in filter(None, (self._deployed(home), self._anywhere)):
            if cluster := registry.by_address.get(name or server):
                return home.name if cluster.is_local else cluster.name
        if server.startswith(SERVER_OF):
            return server.removeprefix(SERVER_OF).removesuffix("}}")
        return name or server.rpartition("@")[2].removeprefix("https://")

    def _deployed(self, home: ClusterView) -> _Registry | None:
        """The clusters of the Argo CD in `home`, if any has its Secret there."""
        secrets = home.of_kind(SECRET)
        if (key := (home, len(secrets))) not in self._registries:
            found = [cluster for cluster in map(_from_secret, secrets) if cluster] if secrets else []
            self._registries[key] = self._registry(found) if found else _Registry([], {})
        return self._registries[key] if self._registries[key].clusters else None

    @cached_property
    def _anywhere(self) -> _Registry:
        """Pairs names with addresses, wherever their Secrets are, unless two Secrets disagree."""
        pairs = {(cluster.name, cluster.server): cluster for _, cluster in self._written}
        uses = Counter(part for pair in pairs for part in pair)
        return self._registry(one for one in pairs.values() if uses[one.name] == uses[one.server] == 1)

    @cached_property
    def _written(self) -> list[tuple[str, Registered]]:
        """Each cluster Secret as it is written, with its file."""
        inventory, reader = self._context.inventory, self._context.loader.reader
        files = [file for file in inventory.files if SECRET_TYPE in text_of(reader, file)]
        return [
            (file, cluster)
            for file in files
            if not inventory.left_out_by(Node("file", file))
            for one in objects_in(reader, file)
            if one.group_kind == SECRET and (cluster := _from_secret(one)) and not is_placeholder(cluster.name)
        ]

    def _registry(self, from_secrets: Iterable[Registered]) -> _Registry:
        """These clusters and those of the config, which adds to what a Secret says."""
        clusters = {cluster.name: cluster for cluster in from_secrets}
        for stated in self._stated:
            known = clusters.pop(stated.name, None) or Registered(stated.name, _server_of(stated.name), {}, {})
            clusters[stated.name] = known._replace(
                server=stated.server or known.server,
                labels={SECRET_TYPE: "cluster", **known.labels, **stated.labels},
                annotations={**known.annotations, **stated.annotations},
            )
        by_server = {one.server.rstrip("/"): one for one in clusters.values()}  # the config's name for one wins
        by_name = {name: by_server[one.server.rstrip("/")] for name, one in clusters.items()}
        return _Registry(list(clusters.values()), by_server | by_name)


def _from_secret(one: Object) -> Registered | None:
    """The cluster that a Secret registers. Its credentials are never read."""
    try:
        if one.labels.get(SECRET_TYPE) != "cluster":
            return None
        name = _entry(one.body, "name") or one.name
        server = _entry(one.body, "server") or _server_of(name)
        return Registered(name, server, dict(one.labels), dict(one.annotations), _entry(one.body, "project"))
    except InputError:
        return None


def _entry(secret: Map, key: str) -> str:
    """One entry of a Secret. Empty if it is encrypted, or filled in elsewhere."""
    try:
        text = (
            secret.map("stringData").text(key)
            or base64.b64decode(secret.map("data").text(key).strip(), validate=True).decode()
        )
    except ValueError:
        return ""
    return "" if is_placeholder(text) else text.strip()


def _server_of(name: str) -> str:
    return LOCAL_SERVER if name == LOCAL_NAME else f"{SERVER_OF}{name}}}}}"


def _is_local(server: str) -> bool:
    return server.rstrip("/").removesuffix(":443").removesuffix(".cluster.local") == LOCAL_SERVER
