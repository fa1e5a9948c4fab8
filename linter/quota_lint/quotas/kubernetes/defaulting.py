"""The values that the API server fills in, in its order."""

from quota_lint.model.pods import COMPUTE, Amount, Container, Pod, Resources
from quota_lint.quotas.kubernetes.footprint import aggregate
from quota_lint.quotas.kubernetes.resources import HUGEPAGES, is_pod_level_resource

ITS_LIMIT = "its limit"  # the source of a request that a limit stands in for


def with_defaults(pod: Pod, default_requests: Resources, default_limits: Resources) -> Pod:
    """A pod with its defaults. A limit stands in for its request before any LimitRange applies, and not after."""
    containers = tuple(map(_limits_as_requests, pod.containers))
    if pod.requests or pod.limits:
        pod = _with_pod_level_defaults(pod, containers)
    if default_requests:  # a default limit implies one
        containers = tuple(
            each._replace(requests={**default_requests, **each.requests}, limits={**default_limits, **each.limits})
            for each in containers
        )
    return pod._replace(containers=containers)


def with_implied_requests(pod: Pod) -> Pod:
    """A pod in which each limit stands in for a missing request, as it does after every webhook too."""
    return pod._replace(containers=tuple(map(_limits_as_requests, pod.containers)))


def _limits_as_requests(container: Container) -> Container:
    if container.limits.keys() <= container.requests.keys():
        return container
    implied = {name: limit._replace(source=ITS_LIMIT) for name, limit in container.limits.items()}
    return container._replace(requests={**implied, **container.requests})


def _with_pod_level_defaults(pod: Pod, containers: tuple[Container, ...]) -> Pod:
    origin = pod.written.origin("resources")

    def summed(side: str) -> dict[str, Amount]:
        return {
            name: Amount(total, origin, "the containers' sum") for name, total in aggregate(containers, side).items()
        }

    pages = {
        name: each for name, each in summed("limits").items() if name.startswith(HUGEPAGES) and name not in pod.requests
    }
    limits = {**pages, **pod.limits}
    if not limits:
        return pod
    from_limits = {
        name: each._replace(source=ITS_LIMIT) for name, each in limits.items() if is_pod_level_resource(name)
    }
    from_containers = {name: each for name, each in summed("requests").items() if name in COMPUTE}
    return pod._replace(requests={**from_limits, **from_containers, **pod.requests}, limits=limits)
