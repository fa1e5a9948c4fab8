"""An object on its way through a build. Its identity is kept outside its body, so that the body can stay unbuilt."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from quota_lint.model.errors import InputError
from quota_lint.model.objects import Object
from quota_lint.model.values import Map
from quota_lint.render.kustomize.kinds import CLUSTER_SCOPED, Gvk
from quota_lint.render.kustomize.spelling import Spelling
from quota_lint.source.documents import Document
from quota_lint.source.manifests import Manifest
from quota_lint.source.reader import Reader

LOCAL_CONFIG = "config.kubernetes.io/local-config"
NO_NAMESPACE = "_non_namespaceable_"

BodyChange = Callable[[Map], Map]


class Id(NamedTuple):
    gvk: Gvk
    name: str
    namespace: str  # the effective one: `default` for none, NO_NAMESPACE for a cluster-scoped kind

    @classmethod
    def of(cls, api_version: str, kind: str, name: str, namespace: str) -> Id:
        gvk, cluster_scoped = _kind(api_version, kind)
        return cls(gvk, name, NO_NAMESPACE if cluster_scoped else namespace or "default")

    def __str__(self) -> str:
        where = "" if self.namespace in (NO_NAMESPACE, "default") else f" in namespace {self.namespace}"
        return f"{self.gvk.kind} {self.name}{where}"


@lru_cache(maxsize=4096)
def _kind(api_version: str, kind: str) -> tuple[Gvk, bool]:
    return Gvk.of(api_version, kind), (api_version, kind) in CLUSTER_SCOPED


class SourceFile(NamedTuple):
    """The file that holds a resource, or the kustomization whose generator makes it."""

    reader: Reader
    path: str
    generator: str = ""


class Body:
    """A map, or the edit that will make it from an earlier body."""

    __slots__ = ("_edit", "_source")

    def __init__(self, source: Map | Object | Body, edit: BodyChange | None = None) -> None:
        self._source = source
        self._edit = edit

    def get(self) -> Map:
        pending, source = [self], self._source
        while isinstance(source, Body):  # a loop, since the chain can be longer than Python's stack
            pending.append(source)
            source = source._source
        value = source.body if isinstance(source, Object) else source
        for body in reversed(pending):
            if body._edit:
                value = body._edit(value)
            body._source, body._edit = value, None
        return value


class Resource:
    """An object in a build. It is shared between the overlays of a base, so is changed only as a fresh `copy()`."""

    previous: tuple[Id, ...] = ()  # the first is the original
    prefixes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()  # the names of the `vars` that read from it
    hashed = False  # its name is to end in a hash of its content
    released = False  # it came from a Helm chart
    shares_labels = False
    spelling = Spelling()

    def __init__(self, source: Object, file: SourceFile | None = None) -> None:
        self._identify(source)
        self.file = file  # until an origin annotation names it
        self.origin = source.origin
        self.body = Body(source)
        document = source.origin.document
        self.may_be_local = not isinstance(document, Document) or LOCAL_CONFIG in document.text

    def _identify(self, source: Object) -> None:
        if not source.name:
            raise InputError(f"this {source.kind} has no metadata.name", source.origin)
        self.api_version = source.api_version
        self.namespace = source.namespace  # as the body states it
        self.id = Id.of(source.api_version, source.kind, source.name, source.namespace)

    def copy(self) -> Resource:
        copy = object.__new__(Resource)
        copy.__dict__ = self.__dict__.copy()
        return copy

    @property
    def ids(self) -> tuple[Id, ...]:
        return (*self.previous, self.id)

    @property
    def original(self) -> Id:
        return self.previous[0] if self.previous else self.id

    def remembering(self) -> Resource:
        """A copy that will still answer to its present id after that changes."""
        copy = self.copy()
        if self.id not in self.previous:
            copy.previous = self.ids
        return copy

    def deferring(self, edit: BodyChange) -> Resource:
        """A copy whose body gets an edit when it is built. The edit must leave the identity alone."""
        copy = self.copy()
        copy.body = Body(self.body, edit)
        return copy

    def holding(self, body: Map) -> Resource:
        """A copy with a new body, which may state another identity."""
        copy = self.copy()
        copy._identify(Object.of(body))
        if copy.api_version != self.api_version:
            copy.previous = tuple(old._replace(gvk=Gvk.of(copy.api_version, old.gvk.kind)) for old in self.previous)
        copy.body, copy.may_be_local = Body(body), LOCAL_CONFIG in body.map("metadata", "annotations")
        return copy


def objects_of(manifest: Manifest) -> list[Object]:
    if manifest.strays:
        raise manifest.strays[0]
    return manifest.objects
