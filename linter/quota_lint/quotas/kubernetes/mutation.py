"""Takes a namespace's pods through the API server's mutating steps: defaults, LimitRanges and webhooks."""

from collections.abc import Iterable, Sequence

from quota_lint.model.limit_range import Limit
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import Object
from quota_lint.model.pods import Amount, Pod
from quota_lint.model.requests import Request
from quota_lint.model.workload import Workload
from quota_lint.quotas.kubernetes.defaulting import with_defaults, with_implied_requests
from quota_lint.quotas.kubernetes.limit_ranges import CLAIM, container_defaults
from quota_lint.quotas.mutators.order import PodMutation, steps_in
from quota_lint.quotas.mutators.vertical_autoscaler import autoscalers_by_target, is_resizable, resized_shapes
from quota_lint.workloads.context import ClusterIndex, Context


class Mutation:
    """The mutating steps of one namespace."""

    def __init__(self, namespace: Namespace, cluster: ClusterIndex, limits: Sequence[Limit]) -> None:
        self._namespace, self._cluster = namespace, cluster
        self._defaults = container_defaults(limits, namespace)
        self._maximum = _lowest_maximum(limits)
        self._autoscalers = autoscalers_by_target(namespace, cluster)
        first = next((each.owner for each in namespace.workloads if each.pods), None)
        self._request = _namespace_request(Context(first, namespace, cluster)) if first else None

    def autoscaler_of(self, workload: Workload) -> Object | None:
        """The VerticalPodAutoscaler that targets it."""
        return found.owner if (found := self._autoscalers.get(workload.owner)) else None

    def stored(self, workload: Workload) -> Workload:
        """The workload with its templates as the server stores them."""
        templates = (
            self._run(steps_in(self._cluster).on_template, workload, pod, is_pod=False) for pod in workload.pods
        )
        return workload._replace(pods=tuple(templates))

    def created(self, stored: Workload) -> Workload:
        """The workload with the pods that are made from those templates."""
        pods = [self._created(stored, pod) for pod in stored.pods]
        if (autoscaler := self._autoscalers.get(stored.owner)) and is_resizable(stored):
            with self._namespace.reading(autoscaler.owner):
                pods = [shape for pod in pods for shape in resized_shapes(autoscaler, pod, self._maximum)]
        return stored._replace(pods=tuple(pods))

    def _created(self, workload: Workload, template: Pod) -> Pod:
        steps, pod = steps_in(self._cluster), with_defaults(template, *self._defaults)
        changed = self._run(steps.on_pod, workload, pod)
        if changed is pod:
            return pod
        return self._run(steps.again, workload, with_defaults(changed, *self._defaults))

    def _run(self, steps: Iterable[PodMutation], workload: Workload, pod: Pod, *, is_pod: bool = True) -> Pod:
        assert self._request  # there is one wherever there is a pod
        context = Context(workload.owner, self._namespace, self._cluster)
        with self._namespace.reading(workload.owner):
            for step in steps:
                if (changed := step(context, self._request, pod)) is not pod:
                    pod = with_implied_requests(changed) if is_pod else changed
        return pod


def _namespace_request(context: Context) -> Request:
    """The Namespace as the server stores it. Where it has no manifest, the context's owner is blamed."""
    owner, namespace, cluster = context
    request = Request.for_namespace(namespace.name, None, owner.origin)
    if manifest := namespace.definition:
        with namespace.reading(manifest):
            request = Request.for_namespace(namespace.name, manifest, owner.origin)
    for step in steps_in(cluster).on_namespace:
        request = step(context, request)
    return request


def _lowest_maximum(limits: Iterable[Limit]) -> dict[str, Amount]:
    bounds = [each for limit in limits if limit.type != CLAIM for each in limit.maximum.items() if each[1].known]
    return dict(sorted(bounds, key=lambda each: -each[1].value))
