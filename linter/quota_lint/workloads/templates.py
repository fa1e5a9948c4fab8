"""OpenShift Templates. `oc process` makes their objects, with parameters that are not in git."""

from collections.abc import Iterable

from quota_lint.model.causes import Cause
from quota_lint.model.gaps import EXCLUDE_FIX, Gap
from quota_lint.model.objects import CLAIM, GroupKind, Object
from quota_lint.model.values import is_placeholder
from quota_lint.model.workload import Workload
from quota_lint.workloads.context import Context, WorkloadReader

_FIX = f"pipe the output of `oc process` to `quota-lint - .`, and {EXCLUDE_FIX}"


def template(context: Context) -> Iterable[Workload]:
    """A gap in each namespace that a Template's objects go to: their own, else its. A parameter may name any."""
    owner, cluster = context.owner, context.cluster
    for held in map(Object.of, owner.body.maps("objects")):
        if held.group_kind == CLAIM or cluster.definitions.may_run_pods(held.group_kind):
            message = f"{owner} holds {held}, which is not counted"
            gap = Gap(Cause.OPENSHIFT_TEMPLATE, message, held.origin, _FIX, hides_defaults=False)
            if is_placeholder(held.namespace):
                context.namespace.gaps.append(gap)
            else:
                context.namespace.gaps.append(gap.within(held.namespace or context.namespace.name))
    return ()


READERS: dict[GroupKind, WorkloadReader] = {("template.openshift.io", "Template"): template, ("", "Template"): template}
