"""The rules of a workload definition that its JSON Schema does not state."""

from collections.abc import Iterator

from quota_lint.config.fields import check_paths
from quota_lint.config.loading import config_quantity
from quota_lint.model.errors import InputError
from quota_lint.model.pods import SIDES
from quota_lint.model.prose import listed
from quota_lint.model.values import Map

_POD_KEYS = ("template", "spec", "pod-fields", "resources", "containers")
_OTHER_PRODUCTS = ("claims", "objects", "services", "uncounted")
_LISTS = ("containers", "claims", "services")
_NOT_FIELDS = ("name", "unit", "objects", "uncounted", "advice", "init-copies", "group", "kind", *_LISTS)
_RIVALS = (
    ("template", "spec"),
    ("template", "resources"),
    ("template", "pod-fields"),
    ("spec", "resources"),
    ("spec", "pod-fields"),
    ("replicas", "min"),
    ("replicas", "max"),
    ("strategy", "surge"),
    *((mode, count) for mode in ("per-node", "per-run") for count in ("replicas", "max")),
    ("per-node", "per-run"),
)
_NEEDS = {"min": "max", "unavailable": "surge"}


def has_pod(part: Map) -> bool:
    return any(part.get(key) for key in _POD_KEYS)


def may_make_pods(definition: Map) -> bool:
    if definition.flag("supporting"):
        return False
    is_open = "reader" in definition or "uncounted" in definition
    return is_open or any(has_pod(part) or "uncounted" in part for part in definition["makes"])


def check_workload(definition: Map) -> None:
    for part in definition["makes"]:
        _check_part(part)
        if definition.get("scope") == "cluster" and "namespace" not in part:
            raise InputError("an entry of a cluster-scoped kind needs `namespace`", part.origin())
    for reference in definition.map("refers").values():
        if "kind" not in reference and "at" not in reference:
            raise InputError("a reference needs `kind`, or `at` for a part of the object itself", reference.origin())
    names = [*definition.map("refers"), *definition.map("settings")]
    for holder, keys in fields_of(definition):
        check_paths(holder, keys, names)


def fields_of(definition: Map) -> Iterator[tuple[Map, list[str]]]:
    """Each map of the definition that holds fields or conditions, and the keys of those."""
    uncounted = definition.map("uncounted")
    for path in uncounted:
        yield Map.of(uncounted.origin(path), {"path": path}), ["path"]
    yield from ((each, ["name", "namespace", "where", "at"]) for each in definition.map("refers").values())
    yield from ((each, ["where", "at"]) for each in definition.map("settings").values())
    for part in definition["makes"]:
        yield part.map("objects"), list(part.map("objects"))
        for holder in (part, *(entry for key in _LISTS for entry in part.maps(key))):
            yield holder, [key for key in holder if key not in _NOT_FIELDS]
            if type(holder.get("resources")) is Map:
                yield holder.map("resources", "default"), ["when", "unless"]
            for amounts in _default_amounts(holder):
                yield amounts, [name for name in amounts if isinstance(amounts[name], dict | list)]


def _check_part(part: Map) -> None:
    if not (has_pod(part) or any(map(part.get, _OTHER_PRODUCTS))):
        choices = listed((f"`{key}`" for key in (*_POD_KEYS, *_OTHER_PRODUCTS)), "or")
        raise InputError(f"this entry makes nothing; give it {choices}", part.origin())
    for one, other in _RIVALS:
        if one in part and other in part:
            raise InputError(f"give `{one}` or `{other}`, not both", part.origin(other))
    for key, needed in _NEEDS.items():
        if key in part and needed not in part:
            raise InputError(f"`{key}` needs `{needed}`", part.origin(key))
    for claim in part.maps("claims"):
        if sum(key in claim for key in ("template", "spec", "size")) != 1 or ("class" in claim and "size" not in claim):
            message = "a claim needs either `template`, `spec`, or `size` with an optional `class`"
            raise InputError(message, claim.origin())
    for key in (objects := part.map("objects")):
        if not key.startswith("count/"):
            advice = "list Services under `services`" if key.startswith("services.") else f"did you mean `count/{key}`?"
            raise InputError(f"`{key}` is no object count; {advice}", objects.origin(key))
    _check_containers(part)


def _check_containers(part: Map) -> None:
    for container in part.maps("containers"):
        if ("name" in container) == ("from" in container):
            raise InputError("a container needs either `name` or `from`", container.origin())
    for holder in (part, *part.maps("containers")):
        for amounts in _default_amounts(holder):
            for name in amounts:
                if not isinstance(amounts[name], dict | list):
                    config_quantity(amounts, name)


def _default_amounts(holder: Map) -> list[Map]:
    resources = holder.get("resources")
    if type(resources) is not Map:
        return []
    return [*(resources.map("default", side) for side in SIDES), resources.map("lowest-limits")]
