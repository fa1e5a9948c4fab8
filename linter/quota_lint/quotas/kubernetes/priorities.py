"""The PriorityClasses that pair quotas with workloads, since a namespace may have a quota for each of many classes."""

from quota_lint.model.indexed import Names
from quota_lint.model.workload import Workload
from quota_lint.quotas.kubernetes.quota import Quota
from quota_lint.quotas.kubernetes.scopes import PRIORITY_SCOPE


def quota_classes(quota: Quota) -> Names:
    """The classes outside which the quota covers nothing."""
    terms = (scope.term for scope in quota.scopes if scope.name == PRIORITY_SCOPE)
    return next((term.values for term in terms if term.operator == "In"), None)


def workload_classes(workload: Workload) -> Names:
    return [pod.priority_class for pod in workload.pods]
