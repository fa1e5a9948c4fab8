"""Finds what reads each kind: code for Kubernetes' own kinds, and for the others whatever their definition names."""

from __future__ import annotations

from importlib import import_module
from typing import NamedTuple

from quota_lint.config.definitions import Definitions
from quota_lint.model.objects import GroupKind
from quota_lint.model.values import Map
from quota_lint.workloads import autoscalers, core, stateful
from quota_lint.workloads.context import Context, ScalerReader, WorkloadReader

READERS = core.READERS | stateful.READERS
SCALERS = autoscalers.SCALERS


class KindReader(NamedTuple):
    definition: Map | None
    workloads: WorkloadReader | None
    scalers: ScalerReader | None

    @classmethod
    def of(cls, kind: GroupKind, definitions: Definitions) -> KindReader:
        """The reader of a kind. A definition's `reader` is a module here with `READERS` or `SCALERS`, imported now."""
        definition = definitions.workload(kind)
        if definition is None:
            return cls(None, READERS.get(kind), SCALERS.get(kind))
        module = vars(import_module(f"{__package__}.{definition['reader']}")) if "reader" in definition else {}
        return cls(definition, module.get("READERS", {}).get(kind), module.get("SCALERS", SCALERS).get(kind))

    def read(self, context: Context) -> None:
        """Adds the object's workloads to their namespaces."""
        with context.namespace.reading(context.owner):
            if self.workloads:
                context.namespace.workloads += self.workloads(context)
            if self.definition and (self.definition["makes"] or "uncounted" in self.definition):
                from quota_lint.workloads.defined.entries import read_defined

                read_defined(self.definition, context)
