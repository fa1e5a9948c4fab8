"""The objects of an export. It may hold 50,000 pods, so little of each is parsed."""

import json
from collections.abc import Callable
from typing import Any

from quota_lint.external.fields import CONTAINER, FINISHED_PHASES, POD_SPEC, kept
from quota_lint.model.errors import InputError
from quota_lint.model.objects import POD, GroupKind, Object
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map

OwnerReference = tuple[GroupKind, str]  # a kind and a name

# These read an item of a list as kubectl prints it: block style, sorted keys, and an indent of two.
_NAME = r"""["']?([\w.:@/-]+)["']?(?=\n|\Z)"""
_API_VERSION = regex(rf"- apiVersion: {_NAME}")
_KIND = regex(rf"\n  kind: {_NAME}")
_METADATA = regex(r"\n  metadata:(?=\n    \w)")
_NEXT_FIELD = regex(r"\n  \w")
_OWN_NAME = regex(rf"\n    name: {_NAME}(?:\n    namespace: {_NAME})?")
_CONTROLLER = regex(
    rf"\n    ownerReferences:\n    - apiVersion: {_NAME}(?:\n      blockOwnerDeletion: \w+)?"
    rf"\n      controller: true\n      kind: {_NAME}\n      name: {_NAME}"
)
_COPIES = regex(r"\n  copies: (\d{1,9})(?=\n|\Z)")
_SPEC_FIELDS = regex(rf"\n    (?:{'|'.join(POD_SPEC)}):.*+(?:\n(?:    [ -].*+|(?=\n)))*+")
_CONTAINER_EXTRAS = regex(
    rf"\n(?:(    -) |      )(?!(?:{'|'.join(CONTAINER)}):)\w++:.*+(?:\n(?:      [ -].*+|(?=\n)))*+"
)
_STATUS_FIELDS = ("used", "phase", "allocatable")  # that no manifest has
_STATUS = regex(rf"\n    (?:{'|'.join(_STATUS_FIELDS)}):")
_PHASE = regex(rf"\n    phase: {_NAME}")


class LiveObject(Object):
    """An object in a cluster."""

    __slots__ = ("controller", "copies", "has_status", "is_finished", "pod_spec")

    controller: OwnerReference | None
    copies: int  # a snapshot has one item for the like pods of a controller, and one for like nodes
    has_status: bool  # or any other sign that a server printed it
    pod_spec: str  # for a pod, the fields that decide its charge, as YAML. Like pods have the same text
    is_finished: bool


def item_of(
    value: Any, origin: Origin, body: Map | Callable[[], Map], listed: tuple[str, str] = ("", "")
) -> LiveObject:
    """One item of an export. `listed` are the API version and kind for those of a PodList, which have none."""
    metadata = value.get("metadata") if isinstance(value, dict) else None
    if not isinstance(metadata, dict):
        raise InputError("this is not a Kubernetes object, so the file is no export of a cluster", origin)
    identity = value.get("apiVersion", listed[0]), value.get("kind", listed[1]), metadata.get("name")
    namespace, copies = metadata.get("namespace") or "", value.get("copies", 1)
    if not all(isinstance(each, str) and each for each in identity) or not isinstance(namespace, str):
        raise InputError("this object lacks its apiVersion, kind or name", origin)
    if type(copies) is not int or copies < 1:
        raise InputError("copies must be a whole number above 0", origin)
    item = LiveObject(identity[0], identity[1], metadata["name"], namespace, origin, body)
    status = value.get("status") if isinstance(value.get("status"), dict) else {}
    item.controller, item.copies = controller_of(metadata), copies
    item.has_status = bool(status.keys() & _STATUS_FIELDS or metadata.get("uid"))
    item.pod_spec = json.dumps(kept(value.get("spec"), POD_SPEC)) if item.group_kind == POD else ""
    item.is_finished = status.get("phase") in FINISHED_PHASES
    return item


def controller_of(metadata: dict[str, Any]) -> OwnerReference | None:
    references = metadata.get("ownerReferences")
    for each in references if isinstance(references, list) else ():
        if isinstance(each, dict) and each.get("controller") is True:
            return (str(each.get("apiVersion")).rpartition("/")[0], str(each.get("kind"))), str(each.get("name"))
    return None


def printed_item(text: str, origin: Origin, body: Callable[[], Map]) -> LiveObject | None:
    """Reads an item from its YAML by a few searches. None if it is not laid out as kubectl prints it."""
    api_version, kind, metadata = _API_VERSION.match(text), _KIND.search(text), _METADATA.search(text)
    if not (api_version and kind and metadata):
        return None
    start, end = _field(text, metadata.end())
    name, controller = _OWN_NAME.search(text, start, end), _CONTROLLER.search(text, start, end)
    if not name or any(
        not found and text.find(key, start, end) >= 0
        for found, key in ((name[2], "\n    namespace:"), (controller, "\n    ownerReferences:"))
    ):
        return None
    copies = _COPIES.search(text, 0, start)
    if not copies and "\n  copies:" in text:
        return None
    item = LiveObject(api_version[1], kind[1], name[1], name[2] or "", origin, body)
    item.controller = controller and ((controller[1].rpartition("/")[0], controller[2]), controller[3])
    item.copies = int(copies[1]) if copies else 1
    item.has_status = text.find("\n    uid: ", start, end) >= 0 or _STATUS.search(text, end) is not None
    item.pod_spec, item.is_finished = "", False
    if item.group_kind == POD:
        if not text.startswith("\n  spec:\n    ", end):
            return None
        start, end = _field(text, end + 1)
        fields = _SPEC_FIELDS.findall(text, start, end)
        if not any(each.startswith("\n    containers:\n    - ") for each in fields):
            return None
        item.pod_spec = "".join(_without_extras(each) if "\n    - " in each else each for each in fields)
        phase = _PHASE.search(text, end)
        if not phase and text.find("phase", end) >= 0:
            return None
        item.is_finished = bool(phase and phase[1] in FINISHED_PHASES)
    return item


def _field(text: str, start: int) -> tuple[int, int]:
    """The span of an item's top-level field, from `start` to the next one."""
    following = _NEXT_FIELD.search(text, start)
    return start, following.start() if following else len(text)


def _without_extras(containers: str) -> str:
    return _CONTAINER_EXTRAS.sub(lambda found: "\n    -" if found[1] else "", containers)
