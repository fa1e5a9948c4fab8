"""Each target, and the facts that it offers. A fact is computed only for a rule that names it."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from quota_lint.checks.declarative import clusters, shapes, subjects, views
from quota_lint.checks.declarative.kinds import KIND
from quota_lint.checks.declarative.shapes import ANY, SCALAR, FactShape, Vocabulary, list_of, record, text_of
from quota_lint.checks.declarative.subjects import KindTest, Subject
from quota_lint.checks.declarative.values import QuotaKey, Record, ResourceAmount, Withheld
from quota_lint.checks.evidence import Evidence
from quota_lint.model.budget import Budget
from quota_lint.model.objects import LIMIT_RANGE
from quota_lint.model.origin import Origin
from quota_lint.model.pods import SIDES, ContainerRole
from quota_lint.model.values import Map, is_placeholder
from quota_lint.model.workload import Workload
from quota_lint.quotas.stage import SYSTEMS


class Fact(NamedTuple):
    shape: FactShape
    read: Callable[[Subject], Any]
    origin: Callable[[Subject], Origin] | None = None  # if neither the subject's line nor, for a map, its own


class Target(NamedTuple):
    subjects: Callable[[Evidence, KindTest], Iterable[Subject]]
    facts: Mapping[str, Fact]


def _own_workloads(subject: Subject) -> list[Workload]:
    return subject.evidence.admitted.get((subject.cluster, subject.namespace, subject.owner), [])


def _written(subject: Subject) -> Map:
    return views.without_secrets(subject.owner) if subject.owner else Record.at(subject.origin)


def _body(subject: Subject) -> Map:
    return views.with_defaults(_written(subject), _own_workloads(subject))


def _workload(subject: Subject) -> Workload:
    """The subject's workload. For a pod, it is as if all the workload's pods had that shape."""
    assert subject.workload
    is_pod = any(subject.thing is pod for pod in subject.workload.pods)
    return subject.workload._replace(pods=(subject.thing,)) if is_pod else subject.workload


def _workload_records(workloads: Iterable[Workload]) -> list[Record]:
    return [views.workload_record(each) for each in workloads if each.pods or each.claims]


def _charged_to(subject: Subject) -> list[Budget]:
    return subject.evidence.charged.get((subject.cluster, subject.owner), [])


def _quotas(subject: Subject) -> list[Budget]:
    return subject.evidence.analysis.quotas.get((subject.cluster, subject.namespace), [])


def _budget_facts(find: Callable[[Subject], list[Budget]]) -> dict[str, Fact]:
    budget = record(name=SCALAR, system=_SYSTEM, **dict.fromkeys(views.LEVELS, shapes.CAPS))
    return {
        "budgets": Fact(list_of(budget), lambda it: [views.budget_record(each, it.origin) for each in find(it)]),
        "hard": Fact(shapes.CAPS, lambda it: views.tightest_caps(find(it), it.origin)),
    }


def _side_facts(view: Callable[[Any, str], Record]) -> dict[str, Fact]:
    def read(side: str, subject: Subject) -> Record:
        return view(subject.thing, side)

    return {side: Fact(shapes.RESOURCES, partial(read, side)) for side in SIDES}


def _level(name: str, subject: Subject) -> ResourceAmount | float:
    return views.level(subject.thing, subject.key, name)


def _storage_class(subject: Subject) -> str | Withheld:
    name: str = subject.thing.storage_class
    return Withheld("the storage class is filled in outside this repository") if is_placeholder(name) else name


def _namespace_labels(subject: Subject) -> Map:
    definition = subject.home.definition if subject.home else None
    return definition.labels if definition else Record.at(subject.origin)


def _class_name_origin(subject: Subject) -> Origin:
    defined = subject.owner and subject.owner.kind == "StorageClass"
    return _written(subject).map("metadata").origin("name") if defined else subject.origin


_SYSTEM = text_of(Vocabulary("system", tuple(system.name for system in SYSTEMS)))
_UNIT = text_of(shapes.unless_typo("unit", ("pod", "worker", "runner", "claim")))
_COUNTS = record(steady=SCALAR, ceiling=SCALAR, peak=SCALAR)
_WORKLOADS = list_of(record(kind=KIND, name=SCALAR, unit=_UNIT, counts=_COUNTS, footprint=shapes.FOOTPRINT))
_CLASS_SETTINGS = record(allowed=list_of(SCALAR), provided=list_of(SCALAR), default=SCALAR, pattern=SCALAR)

_EVERYWHERE = {
    "subject": Fact(SCALAR, lambda it: it.title),
    "cluster": Fact(SCALAR, lambda it: it.cluster),
    "namespace": Fact(SCALAR, lambda it: it.namespace),
    "namespace_labels": Fact(ANY, _namespace_labels),
    "storage_classes": Fact(_CLASS_SETTINGS, lambda it: it.evidence.config.storage_classes),
}
_OWNED = _EVERYWHERE | {
    "kind": Fact(KIND, lambda it: it.owner.kind if it.owner else ""),
    "group": Fact(SCALAR, lambda it: it.owner.group_kind[0] if it.owner else ""),
    "object": Fact(FactShape(shapes.unless_typo("field", ("metadata", "spec")), {"metadata": shapes.METADATA}), _body),
}
_RUNNING = _OWNED | {
    "unit": Fact(_UNIT, lambda it: _workload(it).unit),
    "counts": Fact(_COUNTS, lambda it: views.counts(_workload(it))),
    "footprint": Fact(shapes.FOOTPRINT, lambda it: views.footprint(_workload(it))),
    **_budget_facts(_charged_to),
}
_NAME = Fact(SCALAR, lambda it: it.thing.name)

_OBJECT = _OWNED | {
    "name": _NAME._replace(origin=lambda it: _written(it).map("metadata").origin("name")),
    "apiVersion": Fact(SCALAR, lambda it: it.thing.api_version, lambda it: _written(it).origin("apiVersion")),
    "metadata": Fact(shapes.METADATA, lambda it: _written(it).map("metadata")),
    "spec": Fact(ANY, lambda it: _body(it).map("spec")),
    "data": Fact(ANY, lambda it: _written(it).map("data")),
    "workloads": Fact(_WORKLOADS, lambda it: _workload_records(_own_workloads(it))),
    **_budget_facts(_charged_to),
}
_POD = _RUNNING | {
    "name": Fact(SCALAR, lambda it: _workload(it).name),
    "metadata": Fact(shapes.METADATA, lambda it: it.thing.metadata),
    "spec": Fact(shapes.POD_SPEC, lambda it: views.pod_spec(it.thing)),
    **_side_facts(views.pod_side),
}
_CONTAINER = _RUNNING | {
    "name": _NAME,
    "role": Fact(text_of(Vocabulary("role", tuple(map(str, ContainerRole)))), lambda it: str(it.thing.role)),
    "image": Fact(SCALAR, lambda it: it.thing.written.text("image"), lambda it: it.thing.written.origin("image")),
    "spec": Fact(shapes.CONTAINER, lambda it: views.container_spec(it.thing)),
    "resources": Fact(shapes.REQUIREMENTS, lambda it: views.requirements(it.thing)),
    **_side_facts(views.container_side),
}
_CLAIM = _RUNNING | {
    "name": _NAME,
    "spec": Fact(shapes.CLAIM_SPEC, lambda it: it.thing.written),
    "storage": Fact(
        SCALAR,
        lambda it: views.amount(it.thing.storage, "storage") if it.thing.storage else 0,
        lambda it: (it.thing.storage or it).origin,
    ),
    "storage_class": Fact(
        SCALAR,
        _storage_class,
        lambda it: it.thing.named_class.origin if it.thing.named_class else it.thing.written.origin("storageClassName"),
    ),
}
_NAMESPACE = _EVERYWHERE | {
    "name": _NAME,
    "metadata": Fact(shapes.METADATA, lambda it: _written(it).map("metadata")),
    "quotas": Fact(list_of(SCALAR), lambda it: [budget.name for budget in _quotas(it)]),
    "limit_ranges": Fact(list_of(SCALAR), lambda it: [each.name for each in it.thing.of_kind(LIMIT_RANGE)]),
    "kinds": Fact(list_of(KIND), lambda it: sorted({kind for _, kind in it.thing.by_kind})),
    "workloads": Fact(
        _WORKLOADS, lambda it: _workload_records(it.evidence.analysis.admitted[it.cluster, it.namespace])
    ),
    **_budget_facts(_quotas),
}
_CLUSTER = {
    **{name: fact for name, fact in _EVERYWHERE.items() if not name.startswith("namespace")},
    "name": _EVERYWHERE["cluster"],
    "namespaces": Fact(list_of(SCALAR), lambda it: it.thing.namespaces),
    "capacity": Fact(shapes.CAPACITY, clusters.capacity),
    **{name: Fact(shapes.FOOTPRINT, partial(clusters.summed, name)) for name in views.LEVELS},
}
_CAP = _OWNED | {
    "name": _NAME,
    "system": Fact(_SYSTEM, lambda it: it.thing.system.name),
    "key": Fact(text_of(shapes.CAP_KEYS), lambda it: QuotaKey(it.key)),
    **{name: Fact(SCALAR, partial(_level, name)) for name in views.LEVELS},
}
_STORAGE_CLASS = _OWNED | {"name": Fact(SCALAR, lambda it: it.thing.text, _class_name_origin)}

TARGETS = {
    "object": Target(subjects.objects, _OBJECT),
    "pod": Target(subjects.pods, _POD),
    "container": Target(subjects.containers, _CONTAINER),
    "claim": Target(subjects.claims, _CLAIM),
    "namespace": Target(subjects.namespaces, _NAMESPACE),
    "cluster": Target(clusters.clusters, _CLUSTER),
    "cap": Target(subjects.caps, _CAP),
    "storage-class": Target(subjects.storage_classes, _STORAGE_CLASS),
}
