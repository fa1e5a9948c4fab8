"""The steps that change a pod, in the order in which a cluster takes them."""

from collections.abc import Callable
from typing import NamedTuple

from quota_lint.model.pods import Pod
from quota_lint.model.requests import Request
from quota_lint.quotas.mutators import istio, linkerd
from quota_lint.quotas.mutators.defined import DefinedInjector
from quota_lint.workloads.context import ClusterIndex, Context, per_cluster

PodMutation = Callable[
    [Context, Request, Pod], Pod
]  # is given the pod's Namespace; returns the same pod if it does nothing


class Mutations(NamedTuple):
    on_namespace: tuple[Callable[[Context, Request], Request], ...] = ()  # whose labels then call for injectors
    on_template: tuple[PodMutation, ...] = ()  # on the object that holds the pod's template, so before any LimitRange
    on_pod: tuple[PodMutation, ...] = ()  # webhooks on the Pod, after the LimitRanges
    again: tuple[PodMutation, ...] = ()  # if one of those changed it, after the LimitRanges have been applied again


def _gatekeeper() -> Mutations:
    from quota_lint.quotas.mutators.gatekeeper import mutate_namespace, mutate_pod, mutate_template

    return Mutations((mutate_namespace,), (mutate_template,), (mutate_pod,))


def _kyverno() -> Mutations:
    from quota_lint.quotas.mutators.kyverno import mutate_namespace, mutate_pod, mutate_template

    return Mutations((mutate_namespace,), (mutate_template,), (mutate_pod,), again=(mutate_pod,))


# What a definition's `reader` can name. The policy engines are imported only where a policy is deployed.
_READERS: dict[str, Callable[[], Mutations]] = {
    "gatekeeper": _gatekeeper,
    "istio": lambda: Mutations(on_pod=(istio.inject,)),
    "kyverno": _kyverno,
    "linkerd": lambda: Mutations(on_pod=(linkerd.inject,)),
    "vertical_autoscaler": Mutations,  # it gives a pod several shapes, so it is applied apart, after all the steps
}


@per_cluster
def steps_in(cluster: ClusterIndex) -> Mutations:
    """A cluster's mutations, in order of the injectors' names. For the built-in ones, that is their webhooks' order."""
    found = []
    for definition in sorted(cluster.definitions.injectors, key=lambda each: each["name"].lower()):
        if (injector := DefinedInjector(definition, cluster)).may_run:
            reader = definition.get("reader")
            found.append(_READERS[reader]() if reader else Mutations(on_pod=(injector.inject,)))
    return Mutations(*(sum(phase, ()) for phase in zip(*found, strict=True)))
