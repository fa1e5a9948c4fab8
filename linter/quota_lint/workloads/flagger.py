"""Flagger's canaries. The target is copied to a primary, and runs beside that copy only during a release."""

from collections.abc import Iterator

from quota_lint.model.finding import Severity
from quota_lint.model.objects import GroupKind
from quota_lint.model.workload import Counts, Rollout, Workload
from quota_lint.workloads import autoscalers
from quota_lint.workloads.context import Context, Scaler, ScalerReader, WorkloadReader, name_at
from quota_lint.workloads.shapes import read_template

_CANARY = ("flagger.app", "Canary")


def canary(context: Context) -> Iterator[Workload]:
    """What a Canary adds to its target, whose own workload stands for the primary."""
    owner, reference = context.owner, context.owner.spec.map("targetRef")
    kind, name = reference.text("kind", "Deployment"), name_at(reference)
    if kind not in ("DaemonSet", "Deployment") or name is None:  # a Service's release starts no pod
        return
    if (target := context.find(("apps", kind), name)) is None:
        context.unresolved(kind, name, "its pods are not counted", Severity.NOTE)
        return
    if kind == "DaemonSet":
        number = context.per_node().steady
    else:
        fewest = [each.counts.steady for each in _autoscaler(context)]
        number = target.spec.count("replicas") or max([*fewest, 1])
    counts = Counts(0, 0, name.origin, name.origin, number, Rollout.WHOLE_SURGE, rollout_origin=name.origin)
    yield Workload(owner, counts, pods=(read_template(context, target.spec.map("template")),))


def primary_scaler(context: Context) -> Iterator[Scaler]:
    if bounds := context.owner.spec.map("autoscalerRef", "primaryScalerReplicas"):
        for scaler in _autoscaler(context):
            counts = scaler.counts
            if (fewest := bounds.count("minReplicas")) is not None:
                counts = counts._replace(steady=fewest, steady_origin=bounds.origin("minReplicas"))
            if (most := bounds.count("maxReplicas")) is not None:
                counts = counts._replace(ceiling=most, ceiling_origin=bounds.origin("maxReplicas"))
            yield scaler._replace(owner=context.owner, counts=counts, overrides=True)


def _autoscaler(context: Context) -> Iterator[Scaler]:
    reference = context.owner.spec.map("autoscalerRef")
    for kind, read in autoscalers.SCALERS.items():
        if kind[1] == reference.text("kind") and (name := name_at(reference)) and (found := context.find(kind, name)):
            yield from read(context._replace(owner=found))


READERS: dict[GroupKind, WorkloadReader] = {_CANARY: canary}
SCALERS: dict[GroupKind, ScalerReader] = {_CANARY: primary_scaler}
