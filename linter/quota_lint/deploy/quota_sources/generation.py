"""One cluster's objects, while its quota sources add to them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from quota_lint.model.causes import Cause
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.errors import InputError, UndecidedError, UnknownValueError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import LIMIT_RANGE, NAMESPACE, POD_KINDS, RESOURCE_QUOTA, GroupKind, Object
from quota_lint.model.origin import Origin
from quota_lint.model.requests import Request
from quota_lint.model.values import Map, is_placeholder

GENERATED_KINDS = (RESOURCE_QUOTA[1], LIMIT_RANGE[1])
_FIX = "generate it from plain values, and keep the manifest of each Namespace in this repository"

Placed = tuple[str, Object]  # an object and its namespace, which is empty for a cluster-scoped one


class GeneratedObject(Object):
    """A ResourceQuota or LimitRange that a controller writes. No patch can change it in one namespace alone."""

    __slots__ = ()


class Generation:
    def __init__(self, namespaces: Mapping[str, Iterable[Object]], cluster_scoped: Iterable[Object]) -> None:
        self.by_kind: dict[GroupKind, list[Placed]] = {}
        for name, objects in (*namespaces.items(), (UNNAMED, cluster_scoped)):
            for each in objects:
                self.by_kind.setdefault(each.group_kind, []).append((name, each))
        self.manifests: dict[str, Object | None] = dict.fromkeys(namespaces)  # each namespace's, if it has one
        self.manifests |= {each.name: each for _, each in self.of_kind(NAMESPACE)}
        if not any(each.group_kind in POD_KINDS for each in namespaces.get(UNNAMED, ())):
            self.manifests.pop(UNNAMED, None)  # what is there may be cluster-scoped
        self.generated: dict[tuple[str, str, str], Object] = {}  # by namespace, kind and name
        self.gaps: list[Gap] = []
        self._written = {(at, kind, each.name) for kind in GENERATED_KINDS for at, each in self.of_kind(("", kind))}

    def of_kind(self, kind: GroupKind) -> list[Placed]:
        return self.by_kind.get(kind, [])

    def namespace(self, name: str, source: Object) -> Request:
        return Request.for_namespace(name, self.manifests.get(name), source.origin)

    def add(self, source: Object, kind: str, namespace: str, name: str, spec: Map, origin: Origin) -> None:
        """Adds a ResourceQuota or LimitRange, unless the repository has its own of that name."""
        if is_placeholder(namespace):
            raise UndecidedError("its namespace is a template", origin)
        if (namespace, kind, name) not in self._written:
            metadata = {"name": name, "namespace": namespace, **_suppressions(source)}
            body = Map.of(origin, {"apiVersion": "v1", "kind": kind, "metadata": metadata, "spec": spec})
            self.generated[namespace, kind, name] = GeneratedObject("v1", kind, name, namespace, origin, body)

    def add_namespace(self, name: str, metadata: Map, origin: Origin) -> None:
        """Adds a Namespace. If it has a manifest already, that gains the labels and annotations which it lacks."""
        if is_placeholder(name):
            return
        existing = self.manifests.get(name)
        origin = existing.origin if existing else origin
        fields: dict[str, object] = {"name": name}
        for field in ("labels", "annotations"):
            merged = fields[field] = metadata.map(field).fork()
            for key, value in (own := existing.body.map("metadata", field) if existing else Map.of(origin)).items():
                merged.put(key, value, own.origin(key))
        body = Map.of(origin, {"apiVersion": "v1", "kind": NAMESPACE[1], "metadata": fields})
        self.manifests[name] = self.generated[UNNAMED, NAMESPACE[1], name] = Object.of(body)

    @contextmanager
    def evaluating(
        self, what: str, kinds: Iterable[str] = GENERATED_KINDS, namespace: str | None = None
    ) -> Iterator[None]:
        """Turns what cannot be evaluated into a gap, in one namespace or in all. `kinds` are those that it may hide."""
        try:
            yield
        except InputError as error:
            gap = Gap.of(error, what)
            if isinstance(error, UndecidedError | UnknownValueError):
                message = f"what {what} generates is not counted: {error.message}"
                gap = Gap(Cause.UNEVALUATED_QUOTA, message, error.origin, _FIX)
            kinds = set(kinds)
            gap = gap._replace(holds_quota=RESOURCE_QUOTA[1] in kinds, hides_defaults=LIMIT_RANGE[1] in kinds)
            if namespace is None:
                self.gaps.append(gap._replace(quota_namespaces=frozenset(self.manifests)))
            else:
                self.gaps.append(gap.within(namespace))

    def report_unused(self, what: str, origin: Origin, kinds: Iterable[str]) -> None:
        if RESOURCE_QUOTA[1] in kinds:
            message = f"{what} selects no namespace that is deployed with it, so nothing is held against its quota"
            fix = "deploy its Namespace objects, with their labels, from this repository"
            self.gaps.append(Gap(Cause.QUOTA_SELECTS_NOTHING, message, origin, fix, holds_quota=True).within())


def _suppressions(source: Object) -> dict[str, Map]:
    """The source's annotations that suppress findings, which then cover what it generates."""
    kept = source.annotations.fork()
    for key in source.annotations:
        if "quota-lint" not in key:
            del kept[key]
    return {"annotations": kept} if kept else {}
