"""Which pods and claims a quota covers. Every one of its scopes must match."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from quota_lint.config.settings import Version
from quota_lint.model.finding import Correction
from quota_lint.model.origin import Origin
from quota_lint.model.pods import COMPUTE, Claim, Pod
from quota_lint.model.prose import listed, respelling
from quota_lint.model.selectors import OPERATORS, Requirement
from quota_lint.model.values import Map

PRIORITY_SCOPE, CLAIM_SCOPE = _CLASS_SCOPES = ("PriorityClass", "VolumeAttributesClass")
CLAIM_SCOPE_ACCEPTED, CLAIM_SCOPE_ENFORCED = (1, 33), (1, 34)


def is_best_effort(pod: Pod) -> bool:
    """Whether a pod's QoS class is BestEffort. Its own `resources` field, even an empty one, decides that alone."""
    holders = (pod,) if pod.has_pod_level else pod.containers
    amounts = (side.get(name) for holder in holders for side in (holder.requests, holder.limits) for name in COMPUTE)
    return not any(amount.value or not amount.known for amount in amounts if amount)


_POD_TESTS: dict[str, Callable[[Pod], bool]] = {
    "BestEffort": is_best_effort,
    "NotBestEffort": lambda pod: not is_best_effort(pod),
    "Terminating": lambda pod: pod.has_deadline,
    "NotTerminating": lambda pod: not pod.has_deadline,
    "CrossNamespacePodAffinity": lambda pod: pod.crosses_namespaces,
}
_NAMES = (*_POD_TESTS, *_CLASS_SCOPES)


class Scope(NamedTuple):
    term: Requirement  # its key is the scope's name
    origin: Origin
    field: str

    @property
    def name(self) -> str:
        return self.term.key

    @property
    def correction(self) -> Correction | None:
        return None if self.name in _NAMES else Correction.of_typo(self.name, _NAMES)

    def covers_pod(self, pod: Pod) -> bool:
        if self.name == PRIORITY_SCOPE:
            return self.term.accepts(pod.priority_class or None)
        return self.name in _POD_TESTS and _POD_TESTS[self.name](pod)

    def covers_claim(self, claim: Claim) -> bool:
        return self.name == CLAIM_SCOPE and self.term.accepts(claim.attributes_class or None)


def read_scopes(spec: Map) -> tuple[Scope, ...]:
    scopes = [
        Scope(Requirement(name, "Exists"), spec.seq("scopes").origin(index), "scopes")
        for index, name in enumerate(spec.texts("scopes"))
    ]
    for written in spec.map("scopeSelector").maps("matchExpressions"):
        term = Requirement(written.text("scopeName"), written.text("operator"), tuple(written.texts("values")))
        scopes.append(Scope(term, written.origin("scopeName"), "scopeSelector"))
    return tuple(scopes)


def scope_refusals(scopes: tuple[Scope, ...], version: Version) -> Iterator[tuple[str, Origin, str]]:
    """The reason, origin and fix for each scope that the server refuses."""
    for scope in scopes:
        name, operator, values = scope.term
        if name not in _NAMES:
            yield f"`{name}` is no scope", scope.origin, respelling(name, _NAMES)
        elif name == CLAIM_SCOPE and version < CLAIM_SCOPE_ACCEPTED:
            yield f"Kubernetes 1.{version[1]} has no scope {name}", scope.origin, "remove the scope"
        elif operator not in (allowed := OPERATORS if name in _CLASS_SCOPES else ("Exists",)):
            yield (
                f"the scope {name} cannot take the operator `{operator}`",
                scope.origin,
                f"use {listed(allowed, 'or')}",
            )
        elif bool(values) != (operator in ("In", "NotIn")):
            reason = f"the operator {operator} {'takes no' if values else 'needs'} values"
            yield reason, scope.origin, f"{'remove' if values else 'list'} the values"
        elif any(name == f"Not{other.name}" and other.field == scope.field for other in scopes):
            yield f"no pod is both {name} and {name.removeprefix('Not')}", scope.origin, "write one quota for each"
