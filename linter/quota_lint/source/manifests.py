"""Finds the objects in documents."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from quota_lint.model.errors import InputError
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq
from quota_lint.source.documents import Document
from quota_lint.source.scalars import Dialect


class Manifest(NamedTuple):
    objects: list[Object]
    strays: list[InputError]  # one for each document that is neither empty nor an object


def read_manifest(documents: Iterable[Document], is_checked: bool = False) -> Manifest:
    """The objects in documents. Raises InputError for invalid YAML, unless another program has checked that."""
    manifest = Manifest([], [])
    for document in documents:
        if not is_checked:
            document.check_syntax()
        if identity := document.identity:
            origin = Origin(document, 0, "kind")
            manifest.objects.append(Object(*identity, origin, partial(_body, document), document.text))
            continue
        for value, origin in _flatten(document.value, Origin(document), document.dialect):
            try:
                if type(value) is not Map:
                    raise InputError("this document is not a Kubernetes object", origin)
                manifest.objects.append(Object.of(value))
            except InputError as error:
                manifest.strays.append(error)
    return manifest


def _flatten(value: Any, origin: Origin, dialect: Dialect) -> Iterator[tuple[Any, Origin]]:
    if type(value) is Map and str(value.get("kind")).endswith("List") and "items" in value:
        if type(items := value["items"]) is Seq:
            for item, item_origin in items.entries():
                yield from _flatten(
                    _with_kind(item, value) if dialect is Dialect.KUBECTL else item, item_origin, dialect
                )
            return
        if items is None:
            return
    if value is not None:
        yield value, origin


def _with_kind(item: Any, holder: Map) -> Any:
    """An item of a PodList or the like, with the kind that the API server leaves off and kubectl puts back."""
    if type(item) is not Map or "kind" in item or "apiVersion" in item or holder["kind"] == "List":
        return item
    item = item.fork().put("apiVersion", holder.get("apiVersion"), item.origin())
    return item.put("kind", holder["kind"].removesuffix("List"), item.origin())


def _body(document: Document) -> Map:
    if type(body := document.value) is not Map:
        raise InputError("this document is not a Kubernetes object", Origin(document))
    return body
