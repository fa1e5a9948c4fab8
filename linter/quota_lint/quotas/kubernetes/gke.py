"""GKE admits a pod of a system PriorityClass only where a quota is scoped to that class."""

from collections.abc import Iterator, Sequence

from quota_lint.model.finding import Fault
from quota_lint.model.origin import Origin
from quota_lint.model.pods import SYSTEM_PRIORITY_CLASSES
from quota_lint.model.workload import Workload
from quota_lint.quotas.kubernetes.quota import Quota
from quota_lint.quotas.kubernetes.scopes import PRIORITY_SCOPE
from quota_lint.workloads.context import ClusterIndex, Context, per_cluster
from quota_lint.workloads.installs import everywhere

_OWN_NAMESPACES = ("kube-system", "gke-", "gmp-")  # prefixes; GKE keeps such a quota in each
_NODE_LABELS = ("cloud.google.com/gke-", "cloud.google.com/compute-class", "iam.gke.io/")
_WORKLOAD_IDENTITY = "iam.gke.io/gcp-service-account"


def uncovered_critical_pods(context: Context, workload: Workload, quotas: Sequence[Quota]) -> Iterator[Fault]:
    namespace, platform = context.namespace.name, context.cluster.config.platform
    pod = next((each for each in workload.pods if each.priority_class in SYSTEM_PRIORITY_CLASSES), None)
    # An unnamed namespace may be kube-system.
    if not pod or workload.counts.ceiling == 0 or not namespace or namespace.startswith(_OWN_NAMESPACES):
        return
    if any(scope.name == PRIORITY_SCOPE and scope.covers_pod(pod) for quota in quotas for scope in quota.scopes):
        return
    sign = None if platform else _sign_of_gke(context.cluster)
    if sign or platform == "gke":
        yield Fault(
            "quota-exceeded",
            f"{workload.refused(pod)}: GKE admits a {pod.priority_class} pod only under a quota for that "
            f"PriorityClass, and {context.namespace} has none",
            pod.written.origin("priorityClassName"),
            f"add a ResourceQuota whose scopeSelector is PriorityClass In [{pod.priority_class}]",
            related=((sign, "this shows that the cluster is GKE"),) if sign else (),
            owner=workload.owner,
            topic=pod.priority_class,
            unread_input_may_fix=True,
        )


@per_cluster
def _sign_of_gke(cluster: ClusterIndex) -> Origin | None:
    """Something that works only on GKE. Tolerations and affinities are none: charts list those for every cloud."""
    for namespace in cluster.namespaces.values():
        for (group, _), objects in namespace.by_kind.items():
            if group == "cloud.google.com" or group.endswith(".gke.io"):
                return objects[0].origin
        for pod in (pod for workload in namespace.workloads for pod in workload.pods):
            selector = pod.written.get("nodeSelector")
            for key in selector if isinstance(selector, dict) else ():
                if key.startswith(_NODE_LABELS):
                    return pod.written.map("nodeSelector").origin(key)
    accounts = everywhere(cluster, ("", "ServiceAccount"))
    bound = cluster.marked(accounts, lambda each: bool(each.annotations.get(_WORKLOAD_IDENTITY)))
    return bound[0].annotations.origin(_WORKLOAD_IDENTITY) if bound else None
