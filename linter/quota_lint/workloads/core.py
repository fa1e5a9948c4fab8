"""The workload kinds that Kubernetes ships, but for the stateful ones."""

from collections.abc import Iterator

from quota_lint.model.objects import DAEMON_SET, DEPLOYMENT, POD, GroupKind
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Rollout, Workload
from quota_lint.workloads.context import Context, WorkloadReader
from quota_lint.workloads.scaling import IntOrPercent, replicas, rolling, updated_by
from quota_lint.workloads.shapes import read_template


def pod(context: Context) -> Iterator[Workload]:
    owner = context.owner
    counts, shape = Counts.fixed(1, owner.origin), read_template(context, owner.body)
    if owner.body.map("status").text("phase") in ("Succeeded", "Failed"):
        yield Workload(owner, counts, "finished pod", claims=shape.claims, objects={"count/pods": 1})
    else:
        yield Workload(owner, counts, pods=(shape,))


def replica_set(context: Context) -> Iterator[Workload]:
    spec = context.owner.spec
    yield Workload(context.owner, context.scaled(replicas(spec)), pods=(read_template(context, spec.map("template")),))


def deployment(context: Context) -> Iterator[Workload]:
    spec = context.owner.spec
    counts = updated_by(context.scaled(replicas(spec)), spec.map("strategy"))
    yield Workload(context.owner, counts, pods=(read_template(context, spec.map("template")),))
    yield revisions(context, spec)


def revisions(context: Context, spec: Map, part: str = "revisions") -> Workload:
    """A Deployment's ReplicaSets. An update makes its new one before the oldest is pruned."""
    kept, origin = spec.count("revisionHistoryLimit", 10), spec.origin("revisionHistoryLimit")
    counts = Counts(
        1, kept + 1, origin, origin, 1, Rollout.ONE_ABOVE_CEILING, "lower revisionHistoryLimit" if spec and kept else ""
    )
    return Workload(context.owner, counts, "ReplicaSet", objects={"count/replicasets.apps": 1}, part=part)


def daemon_set(context: Context) -> Iterator[Workload]:
    owner, strategy = context.owner, context.owner.spec.map("updateStrategy")
    # A manifest that a tool has printed says 0, so only more is taken for a cluster's word.
    counts = context.per_node(owner.body.map("status").count("desiredNumberScheduled") or None)
    if strategy.text("type") != "OnDelete":
        # The server allows a surge only where no pod may be unavailable.
        surge = IntOrPercent.read(strategy.map("rollingUpdate"), "maxSurge", IntOrPercent(0))
        rollout_fix = "use maxUnavailable in place of maxSurge"
        counts = rolling(counts, surge, IntOrPercent(0))._replace(rollout_origin=surge.origin, rollout_fix=rollout_fix)
    yield Workload(owner, counts, pods=(read_template(context, owner.spec.map("template")),))


def job(context: Context) -> Iterator[Workload]:
    spec, conditions = context.owner.spec, context.owner.body.map("status").maps("conditions")
    if any(each.text("type") in ("Complete", "Failed") and each.get("status") == "True" for each in conditions):
        return  # the pods that it has left are in the same export, and count for themselves
    running = job_pods(context, spec)
    yield running
    yield from _finished_pods(running, spec, 0, spec.origin("completions"))


def cron_job(context: Context) -> Iterator[Workload]:
    spec = context.owner.spec
    template = spec.map("jobTemplate", "spec")
    running = job_pods(context, template)
    if spec.flag("suspend"):
        yield running._replace(counts=Counts.fixed(0, spec.origin("suspend")))
        return
    yield running
    yield Workload(context.owner, Counts.up_to(1, spec.origin()), "Job", objects={"count/jobs.batch": 1}, part="Job")
    history, origin = 0, template.origin("completions")
    if template.get("ttlSecondsAfterFinished") is None:
        history = spec.count("successfulJobsHistoryLimit", 3) + spec.count("failedJobsHistoryLimit", 1)
    if history:
        origin, objects = spec.origin("successfulJobsHistoryLimit"), {"count/jobs.batch": 1}
        yield Workload(context.owner, Counts.up_to(history, origin), "finished Job", objects=objects, part="history")
    yield from _finished_pods(running, template, history, origin)


def job_pods(context: Context, spec: Map) -> Workload:
    parallelism = spec.count("parallelism", 1)
    at_once = 0 if spec.flag("suspend") else min(parallelism, spec.count("completions", parallelism))
    pods = (read_template(context, spec.map("template")),)
    return Workload(context.owner, Counts.up_to(at_once, spec.origin("parallelism")), pods=pods)


def _finished_pods(running: Workload, spec: Map, earlier_runs: int, origin: Origin) -> Iterator[Workload]:
    """A Job's finished pods. They leave the compute keys, but are objects and hold claims until it is deleted."""
    at_once = running.counts.known_ceiling
    completions = spec.count("completions", at_once)
    if at_once and (finished := completions * (earlier_runs + 1) - at_once):
        counts, claims = Counts.up_to(finished, origin), running.all_claims
        yield Workload(running.owner, counts, "finished pod", claims=claims, objects={"count/pods": 1}, part="finished")


READERS: dict[GroupKind, WorkloadReader] = {
    POD: pod,
    ("", "ReplicationController"): replica_set,
    DAEMON_SET: daemon_set,
    DEPLOYMENT: deployment,
    ("apps", "ReplicaSet"): replica_set,
    ("batch", "CronJob"): cron_job,
    ("batch", "Job"): job,
}
