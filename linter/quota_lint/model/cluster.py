"""What lands together."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from quota_lint.model.files import FileRole
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Node
from quota_lint.model.objects import GroupKind, Object

UNNAMED = ""  # where the objects that nothing gives a namespace meet


class Cluster:
    """The objects that land in one cluster. No two of one namespace have the same group, kind and name."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.namespaces: dict[str, list[Object]] = {}
        self.cluster_scoped: list[Object] = []
        self.gaps: list[Gap] = []
        self.inferred: dict[str, str] = {}  # namespace -> why its parts are taken to meet
        self.is_by_hand = False  # neither a deployer nor the config says that it is a cluster
        self.nodes: int | None = None
        self.objects_by_source: list[tuple[Node, list[Object]]] = []  # by overlay, chart, folder or file

    def object_sources(self) -> dict[Object, Node]:
        """For each object, the graph's node for the overlay, chart, folder or file that it comes from."""
        return {one: node for node, objects in self.objects_by_source for one in objects}


class Fleet(NamedTuple):
    """Everything that a repository deploys."""

    clusters: list[Cluster]
    undeployed: list[Object]  # quotas and LimitRanges that land nowhere: their keys are checked, nothing is summed
    library: dict[tuple[GroupKind, str], list[Object]]  # every class and cluster template in the tree, by kind and name
    gaps: list[Gap]  # those that belong to no cluster
    left_out_by_name: list[str]  # the folders and files that are taken for examples, tests or copies
    files: Callable[[], list[FileRole]]  # works out the role of every file, which most commands do not need
    releases: Collection[tuple[str, str, str, str]]  # each Helm release's chart, local folder if any, name and cluster

    def object_sources(self) -> dict[tuple[str, Object | None], Node]:
        """By cluster and object, the overlay, chart, folder or file that deploys it. No key has None."""
        return {(each.name, one): node for each in self.clusters for one, node in each.object_sources().items()}
