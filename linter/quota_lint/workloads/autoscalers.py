"""Autoscalers: their range replaces their target's replica count."""

from collections.abc import Iterator

from quota_lint.model.errors import InputError
from quota_lint.model.objects import AUTOSCALER, GroupKind
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts
from quota_lint.workloads.context import Context, Scaler, ScalerReader, name_at
from quota_lint.workloads.scaling import between, quoted_count

_PAUSED = "autoscaling.keda.sh/paused-replicas"


def horizontal_pod_autoscaler(context: Context) -> Iterator[Scaler]:
    spec = context.owner.spec
    yield scaler(context, spec.map("scaleTargetRef"), _range(spec))


def scaled_object(context: Context) -> Iterator[Scaler]:
    spec, annotations = context.owner.spec, context.owner.annotations
    fewest = "minReplicaCount" if spec.get("idleReplicaCount") is None else "idleReplicaCount"
    counts = between(spec, (fewest, 0), ("maxReplicaCount", 100))
    if (paused := quoted_count(annotations, _PAUSED)) is not None:
        counts = Counts.fixed(paused, annotations.origin(_PAUSED))
    found = scaler(context, spec.map("scaleTargetRef"), counts, wakes=True)
    kinds = {kind.lower(): kind for _, kind in context.namespace.by_kind}  # KEDA takes `deployment` too
    yield found._replace(target_kind=kinds.get(found.target_kind.lower(), found.target_kind))


def horizontal_runner_autoscaler(context: Context) -> Iterator[Scaler]:
    spec = context.owner.spec
    yield scaler(context, spec.map("scaleTargetRef"), _range(spec), "RunnerDeployment", wakes=True)


def _range(spec: Map) -> Counts:
    counts = between(spec, ("minReplicas", 1), ("maxReplicas", None))
    if counts.ceiling is None:
        raise InputError("maxReplicas is required", spec.origin())
    return counts


def scaler(context: Context, target: Map, counts: Counts, kind: str = "Deployment", *, wakes: bool = False) -> Scaler:
    """An autoscaler's range for its `target`, which has a `name`, and a `kind` unless that is the default."""
    name = name_at(target)
    if name is None:
        raise InputError("the scale target has no name", target.origin())
    return Scaler(context.owner, target.text("kind", kind), name, counts, wakes)


SCALERS: dict[GroupKind, ScalerReader] = {
    ("keda.sh", "ScaledObject"): scaled_object,
    ("actions.summerwind.dev", "HorizontalRunnerAutoscaler"): horizontal_runner_autoscaler,
    AUTOSCALER: horizontal_pod_autoscaler,
}
