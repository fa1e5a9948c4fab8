"""A Rancher Project's own limit, which caps the sum of its namespaces' quotas and not of what they use."""

from collections.abc import Mapping, Sequence

from quota_lint.deploy.quota_sources.rancher import PROJECT, PROJECT_ID, QUOTA_NAME, quota_keys
from quota_lint.model.budget import Budget, Cap
from quota_lint.model.finding import Fault
from quota_lint.model.objects import Object
from quota_lint.model.pods import Amount
from quota_lint.model.prose import counted
from quota_lint.model.quantity import show_quantity
from quota_lint.workloads.context import ClusterIndex, Context


def check_projects(cluster: ClusterIndex, budgets: Sequence[Budget]) -> None:
    """Reports, to the namespace that holds it, each Project that has given out more than its limit."""
    members: dict[str, list[Budget]] = {}
    for budget in budgets:
        if budget.name == QUOTA_NAME and (manifest := cluster.namespaces[budget.namespace].definition):
            members.setdefault(manifest.annotations.text(PROJECT_ID), []).append(budget)
    for identity, quotas in members.items():
        home, _, name = identity.partition(":")
        if project := cluster.named(home, PROJECT).get(name):
            context = Context(project, cluster.namespaces[home], cluster)
            with context.namespace.reading(project):
                for key, limit in context.amounts(quota_keys(project.spec.map("resourceQuota", "limit"))).items():
                    caps = {each.namespace: each.caps[key] for each in quotas if key in each.caps}
                    if limit.known and sum(cap.amount for cap in caps.values()) > limit.value:
                        context.report(_overcommitted(project, key, limit, caps))


def _overcommitted(project: Object, key: str, limit: Amount, caps: Mapping[str, Cap]) -> Fault:
    total = show_quantity(sum(cap.amount for cap in caps.values()), key)
    message = (
        f"{project} is too small for the quotas of its {counted(len(caps), 'namespace')}, so Rancher gives the last to "
        f"join a cap of 0: they need {key} {total} of {show_quantity(limit.value, key)}"
    )
    fix = f"raise the Project's limit to {total}, or lower its namespaces' quotas"
    return Fault("quota-exceeded", message, limit.origin, fix, f"needs {total}", keys=(key,), topic=key)
