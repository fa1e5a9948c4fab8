"""Takes each pod and claim of a namespace through the API server's admission steps."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from quota_lint.model.finding import Fault
from quota_lint.model.indexed import Indexed
from quota_lint.model.limit_range import Limit
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import CLAIM
from quota_lint.model.workload import Workload
from quota_lint.quotas.kubernetes.bounds import claim_out_of_bounds, pod_out_of_bounds
from quota_lint.quotas.kubernetes.devices import caps_devices, pod_devices
from quota_lint.quotas.kubernetes.gke import uncovered_critical_pods
from quota_lint.quotas.kubernetes.mandatory import undeclared_keys
from quota_lint.quotas.kubernetes.mutation import Mutation
from quota_lint.quotas.kubernetes.priorities import quota_classes, workload_classes
from quota_lint.quotas.kubernetes.quota import Quota
from quota_lint.quotas.kubernetes.validation import Objection, invalid_claim, invalid_resources, mismatched_overhead
from quota_lint.workloads.context import ClusterIndex, Context
from quota_lint.workloads.reuse import Reuse

# The server validates these groups' pod templates as they are written, before any default could put them right.
_VALIDATE_TEMPLATES = ("", "apps", "batch")


def admit(
    namespace: Namespace, cluster: ClusterIndex, limits: Sequence[Limit], quotas: Sequence[Quota], reuse: Reuse
) -> list[Workload]:
    """The namespace's workloads as the server creates them. A refused pod is reported, and still sized."""
    mutation, admitted = Mutation(namespace, cluster, limits), list[Workload]()
    counts_devices = caps_devices((key for quota in quotas for key in quota.spellings), cluster)
    by_class = Indexed(quotas, quota_classes)

    def admit_one(context: Context, workload: Workload) -> None:
        stored = workload
        if workload.pods:
            stored = mutation.stored(workload)
            workload = mutation.created(stored)
            if counts_devices:
                with namespace.reading(workload.owner):
                    devices = pod_devices(context, workload.pods[0])
                    workload = workload._replace(objects=devices + Counter(workload.objects))
        admitted.append(workload)
        for fault in (
            *_pod_refusals(workload, stored, limits),
            *_claim_refusals(workload, limits),
            *undeclared_keys(workload, by_class.sharing(workload_classes(workload))),
        ):
            namespace.report(fault)

    in_force = frozenset((namespace.definition, *(each.owner for each in limits), *(each.owner for each in quotas)))
    for workload in namespace.workloads:
        context = Context(workload.owner, namespace, cluster)
        key = id(workload), in_force, mutation.autoscaler_of(workload)
        reuse.run(key, context, admitted, partial(admit_one, context, workload))
        namespace.faults += map(namespace.placed, uncovered_critical_pods(context, admitted[-1], quotas))
    return admitted


def _pod_refusals(workload: Workload, stored: Workload, limits: Sequence[Limit]) -> Iterable[Fault]:
    """Why the server refuses a workload's pods. It stops at the first step; this goes on where more is to be said."""
    templates = (
        stored.pods if workload.owner.kind != "Pod" and workload.owner.group_kind[0] in _VALIDATE_TEMPLATES else ()
    )
    faults: dict[tuple[object, ...], Fault] = {}  # what is wrong with several shapes is told of the first
    for pod in workload.pods:
        invalid = list(invalid_resources(pod, limits)) or [
            each for template in templates for each in invalid_resources(template, limits)
        ]
        beyond = [] if invalid else [each for limit in limits for each in pod_out_of_bounds(pod, limit)]
        outcome = workload.refused(pod)
        for fault in (
            *_faults("invalid-resources", workload, outcome, invalid),
            *_faults("limit-range-violation", workload, outcome, beyond),
            *_faults("overhead-mismatch", workload, outcome, mismatched_overhead(pod)),
        ):
            faults.setdefault((fault.rule, fault.topic, fault.origin, fault.related), fault)
    return faults.values()


def _claim_refusals(workload: Workload, limits: Sequence[Limit]) -> Iterator[Fault]:
    for claim in workload.all_claims:
        invalid = list(invalid_claim(claim))
        beyond = [] if invalid else [each for limit in limits for each in claim_out_of_bounds(claim, limit)]
        outcome = f"{workload if workload.owner.group_kind == CLAIM else f'the storage of {workload}'} is refused"
        yield from _faults("invalid-resources", workload, outcome, invalid)
        yield from _faults("limit-range-violation", workload, outcome, beyond)


def _faults(rule: str, workload: Workload, outcome: str, objections: Iterable[Objection]) -> Iterator[Fault]:
    for subject, reason, origin, fix, keys, related, correction in objections:
        lead, topic = f"{outcome}: {subject}", " ".join((subject, *keys))
        fault = Fault(rule, f"{lead} {reason}", origin, fix, "", related, keys, workload.owner, topic, lead=lead)
        yield fault._replace(correction=correction)
