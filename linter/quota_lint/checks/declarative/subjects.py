"""The things that each target names."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from quota_lint.checks.evidence import Evidence
from quota_lint.checks.storage_classes import mentions
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import STORAGE_CLASS, GroupKind, Object
from quota_lint.model.origin import Origin
from quota_lint.model.pods import Name
from quota_lint.model.workload import Workload

KindTest = Callable[[GroupKind], bool]


class Subject(NamedTuple):
    evidence: Evidence
    cluster: str
    namespace: str
    owner: Object | None
    origin: Origin
    title: str  # "container app of Deployment web"
    thing: Any  # the Object, Pod, Container, Claim, Namespace, Budget or Name
    workload: Workload | None = None
    key: str = ""  # the quota key that it is about

    @property
    def home(self) -> Namespace | None:
        return self.evidence.analysis.namespaces.get((self.cluster, self.namespace))


def objects(evidence: Evidence, wanted: KindTest) -> Iterator[Subject]:
    for namespace in evidence.namespaces:
        for kind in filter(wanted, namespace.by_kind):
            for each in namespace.by_kind[kind]:
                yield Subject(evidence, namespace.cluster.name, namespace.name, each, each.origin, str(each), each)
    for cluster in evidence.analysis.fleet.clusters:
        for each in cluster.cluster_scoped:
            if wanted(each.group_kind):
                yield Subject(evidence, cluster.name, "", each, each.origin, str(each), each)


def pods(evidence: Evidence, wanted: KindTest) -> Iterator[Subject]:
    for subject, workload in _workloads(evidence, wanted):
        yield from (subject._replace(thing=pod) for pod in workload.pods)


def containers(evidence: Evidence, wanted: KindTest) -> Iterator[Subject]:
    for subject in pods(evidence, wanted):
        for each in subject.thing.containers:
            yield subject._replace(origin=each.origin, title=f"{each} of {subject.title}", thing=each)


def claims(evidence: Evidence, wanted: KindTest) -> Iterator[Subject]:
    for subject, workload in _workloads(evidence, wanted):
        for each in workload.all_claims:
            is_own = workload.owner.kind == "PersistentVolumeClaim"
            title = subject.title if is_own else f"claim {each.name} of {subject.title}"
            yield subject._replace(origin=each.origin, title=title, thing=each)


def namespaces(evidence: Evidence, wanted: KindTest) -> Iterator[Subject]:
    """A subject for each namespace. Without a Namespace object, findings point at its first workload or object."""
    for (cluster, name), each in evidence.analysis.namespaces.items():
        first = each.definition or next((one.owner for one in each.workloads), None) or next(iter(each.objects), None)
        if first:
            yield Subject(evidence, cluster, name, each.definition, first.origin, str(each), each)


def caps(evidence: Evidence, wanted: KindTest) -> Iterator[Subject]:
    for budget in evidence.analysis.budgets:
        owner = budget.owner
        for key, cap in budget.caps.items() if wanted(owner.group_kind if owner else ("", "")) else ():
            if cap.enforced:
                title = f"{key} of {budget.title}"
                yield Subject(evidence, budget.cluster, budget.namespace, owner, cap.origin, title, budget, key=key)


def storage_classes(evidence: Evidence, wanted: KindTest) -> Iterator[Subject]:
    for name, owner, home, key in mentions(evidence):
        if wanted(owner.group_kind):
            yield Subject(evidence, home.cluster.name, home.name, owner, name.origin, str(owner), name, key=key)
    for subject in objects(evidence, lambda kind: kind == STORAGE_CLASS and wanted(kind)):
        yield subject._replace(thing=Name(subject.thing.name, subject.origin))


def _workloads(evidence: Evidence, wanted: KindTest) -> Iterator[tuple[Subject, Workload]]:
    for (cluster, name), admitted in evidence.analysis.admitted.items():
        for each in admitted:
            if wanted(each.owner.group_kind):
                yield Subject(evidence, cluster, name, each.owner, each.owner.origin, str(each), each, each), each
