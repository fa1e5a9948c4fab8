"""The kinds of object that decide what lands where."""

import re
from functools import cache, cached_property

from quota_lint.config.definitions import Definitions
from quota_lint.model.objects import (
    AUTOSCALER,
    BUILT_IN_KINDS,
    CLAIM,
    DEVICE_CLASS,
    LIMIT_RANGE,
    PRIORITY_CLASS,
    QUOTA_KINDS,
    RUNTIME_CLASS,
    SHOOT,
    STORAGE_CLASS,
    GroupKind,
)

QUOTA_AND_LIMIT_KINDS = QUOTA_KINDS | {LIMIT_RANGE}
UNVERSIONED_KINDS = frozenset(("", kind) for _, kind in BUILT_IN_KINDS)  # as they read with no apiVersion

# Cluster-scoped objects that workloads refer to by name.
LIBRARY_KINDS = frozenset(
    {
        ("actions-gateway.com", "ClusterRunnerTemplate"),
        ("kairon.zyvor.dev", "MachineClusterInstanceType"),
        RUNTIME_CLASS,
        PRIORITY_CLASS,
        STORAGE_CLASS,
    }
)

AUTOSCALER_KINDS = frozenset({AUTOSCALER, ("keda.sh", "ScaledObject")})

# These run no pod themselves, and yet say how much is used.
_SCALING_KINDS = frozenset(
    {
        *AUTOSCALER_KINDS,
        SHOOT,
        *(("kairon.zyvor.dev", kind) for kind in ("Machine", "MachineSet", "MachinePool")),
    }
)


class Kinds:
    """What this run's definitions and deployers say about each kind."""

    def __init__(
        self,
        definitions: Definitions,
        deployers: frozenset[GroupKind],
        entries: frozenset[GroupKind],
        entry_files: str = "(?!)",
    ) -> None:
        self.is_entry_file = re.compile(entry_files).search  # a deployer starts from a file with such a path
        self.deployers = deployers
        self.entries = entries  # the deployers that say what else in the repository is deployed
        self.is_cluster_scoped = cache(definitions.is_cluster_scoped)
        self.is_workload = cache(self._is_workload)
        self.bears_on_placement = cache(lambda kind: self.is_sized(kind) or bool(definitions.quota_source(kind)))
        self.definitions = definitions

    def _is_workload(self, kind: GroupKind) -> bool:
        """Whether objects of this kind may run, scale or deploy pods or machines."""
        if kind in QUOTA_AND_LIMIT_KINDS or kind == CLAIM:
            return False
        is_listed = kind in self.deployers or kind in _SCALING_KINDS or kind in UNVERSIONED_KINDS
        return is_listed or self.definitions.may_run_pods(kind)

    @cached_property
    def mutators(self) -> frozenset[GroupKind]:
        """The kinds whose objects may change what the pods of any namespace are charged."""
        settings = (each for injector in self.definitions.injectors for each in injector.map("settings").values())
        return frozenset({DEVICE_CLASS, *((each.text("group"), each["kind"]) for each in settings)})

    def is_sized(self, kind: GroupKind) -> bool:
        """Whether what an object of this kind says can change a verdict, beyond its being counted as one object."""
        return kind in QUOTA_AND_LIMIT_KINDS or kind == CLAIM or self.is_workload(kind)
