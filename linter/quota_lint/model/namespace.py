"""One namespace of one cluster: its objects, the workloads that they make, and what was reported about them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from quota_lint.model.cluster import Cluster
from quota_lint.model.errors import InputError
from quota_lint.model.finding import Fault
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Node
from quota_lint.model.objects import LIMIT_RANGE, QUOTA_KINDS, GroupKind, Object
from quota_lint.model.workload import Workload


class Namespace:
    __slots__ = ("by_kind", "cluster", "definition", "faults", "gaps", "name", "objects", "workloads")

    def __init__(self, cluster: Cluster, name: str, objects: list[Object], definition: Object | None = None) -> None:
        self.cluster = cluster
        self.name = name
        self.objects = objects
        self.definition = definition  # the Namespace object, if the repository has it
        self.by_kind: dict[GroupKind, list[Object]] = {}
        for each in objects:
            self.by_kind.setdefault(each.group_kind, []).append(each)
        self.workloads: list[Workload] = []  # as written
        self.faults: list[Fault] = []
        self.gaps: list[Gap] = []

    @classmethod
    def in_no_cluster(cls, objects: list[Object], name: str = "") -> Namespace:
        """A namespace for objects that land nowhere, and for what is reported about them."""
        return cls(Cluster(""), name, objects)

    def of_kind(self, kind: GroupKind) -> Sequence[Object]:
        return self.by_kind.get(kind, ())

    def node(self, kind: str, name: str) -> Node:
        return Node(kind, name, self.cluster.name, self.name)

    def placed(self, fault: Fault) -> Fault:
        return fault._replace(cluster=self.cluster.name, namespace=self.name)

    def report(self, fault: Fault) -> None:
        self.faults.append(self.placed(fault))

    def record_unreadable(self, owner: Object, error: InputError) -> None:
        """Records that part of `owner` could not be read."""
        gap = Gap.of(error, str(owner)).within(self.name)
        quota, limits = owner.group_kind in QUOTA_KINDS, owner.group_kind == LIMIT_RANGE
        self.gaps.append(gap._replace(holds_quota=quota, hides_defaults=limits, hides_objects=False, owner=owner))

    @contextmanager
    def reading(self, owner: Object) -> Iterator[None]:
        """Turns an InputError about `owner` into a gap, so that the rest of the namespace is still checked."""
        try:
            yield
        except InputError as error:
            self.record_unreadable(owner, error)

    def __str__(self) -> str:
        return f"namespace {self.name}" if self.name else "the unnamed namespace"
