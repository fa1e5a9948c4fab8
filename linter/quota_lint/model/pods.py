"""The shapes of pods and claims: the parts of them that a quota sees."""

from collections.abc import Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import Any, NamedTuple

from quota_lint.model.origin import Origin
from quota_lint.model.quantity import Quantity
from quota_lint.model.values import Map

NOTHING: Mapping[str, Any] = MappingProxyType({})
SIDES = ("requests", "limits")
COMPUTE = ("cpu", "memory")
STANDARD_RESOURCES = (*COMPUTE, "ephemeral-storage")
SYSTEM_PRIORITY_CLASSES = ("system-cluster-critical", "system-node-critical")


class Amount(NamedTuple):
    value: Quantity
    origin: Origin
    source: str = ""  # what supplies it, if the pod does not state it: "LimitRange default"
    known: bool = True  # if not, it is declared, but `value` is only a lower bound
    forced: bool = False  # its source sets it whatever the manifest says


Resources = Mapping[str, Amount]


class Name(NamedTuple):
    text: str
    origin: Origin


class ContainerRole(StrEnum):
    REGULAR = "container"
    SIDECAR = "sidecar"
    INIT = "init container"


class Container(NamedTuple):
    name: str
    role: ContainerRole
    requests: Resources
    limits: Resources
    origin: Origin
    written: Map
    advice: str = ""  # for an injected container, how to give it resources
    withheld: frozenset[str] = frozenset()  # quota keys that the pod's sizing profile takes away

    def __str__(self) -> str:
        return f"{self.role} {self.name}"


class Claim(NamedTuple):
    name: str
    storage: Amount | None
    named_class: Name | None  # its text is empty for "no class"
    storage_class: str  # the class that it is charged to, the cluster's default included
    attributes_class: str
    origin: Origin
    written: Map  # the spec


class RuntimeClass(NamedTuple):
    name: Name
    found: bool
    overhead: Resources


class Pod(NamedTuple):
    containers: tuple[Container, ...]  # init containers in order, then the regular ones
    written: Map  # the spec
    metadata: Map
    requests: Resources = NOTHING  # pod-level
    limits: Resources = NOTHING
    has_pod_level: bool = False  # even `resources: {}`
    declared_overhead: Resources = NOTHING
    runtime_class: RuntimeClass | None = None
    priority_class: str = ""
    has_deadline: bool = False
    crosses_namespaces: bool = False
    claims: tuple[Claim, ...] = ()  # its ephemeral volumes
    when: str = ""  # for a shape that pods take only at times: "once Binpack has its samples"
    most: int | None = None  # how many of a workload's pods can take this shape
    unbounded: frozenset[str] = frozenset()  # quota keys that may come to be any size

    @property
    def overhead(self) -> Resources:
        """The pod's overhead. A declared one must equal its class's, so it stands in for a class out of sight."""
        return (
            self.runtime_class.overhead if self.runtime_class and self.runtime_class.found else self.declared_overhead
        )
