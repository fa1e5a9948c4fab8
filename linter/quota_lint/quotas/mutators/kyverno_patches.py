"""Kyverno's `patchStrategicMerge`, with its anchors. Of lists, only those of containers are merged."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from quota_lint.model.errors import UndecidedError
from quota_lint.model.kyverno.variables import KyvernoVariables, as_text, loop_scopes, substituted
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.selectors import fits_wildcard
from quota_lint.model.values import Map, Seq
from quota_lint.quotas.mutators.manifests import CHARGED_FIELD, CONTAINER_LISTS

_ANCHOR = regex(r"([+<=^X]?)\((.+)\)")
_ADD, _CONDITION, _GLOBAL_CONDITION = "+", "", "<"
_CONTAINER_POINTER = regex(r"ontainers/(-|\d++)(?!/)")
_PATCH, _JSON_PATCH = "patchStrategicMerge", "patchesJson6902"


class _UnmetError(Exception):
    """A conditional anchor does not match, so the list item or the patch that holds it is skipped."""


def may_change_charge(mutate: Map) -> bool:
    """Whether a rule's `mutate` names resources or an injector's settings, or adds a container."""
    return (
        any(CHARGED_FIELD.search(key) or _adds_container(key, value) for key, value in _entries(mutate.get(_PATCH)))
        or any(pattern.search(mutate.text(_JSON_PATCH)) for pattern in (CHARGED_FIELD, _CONTAINER_POINTER))
        or any(map(may_change_charge, mutate.maps("foreach")))
    )


def mutated(body: Map, mutate: Map, scope: KyvernoVariables) -> Map:
    """`body` once a rule's `mutate` has been applied. Raises UndecidedError."""
    if mutate.get(_JSON_PATCH):
        raise UndecidedError("it is a JSON patch", mutate.origin(_JSON_PATCH))
    for loop in filter(may_change_charge, mutate.maps("foreach")):
        for inner in loop_scopes(loop, scope):
            body = mutated(body, loop, inner)
    try:
        return _merged(body, mutate.map(_PATCH), scope)
    except _UnmetError:
        return body


def _entries(value: Any) -> Iterator[tuple[str, Any]]:
    """Every key and value, at any depth."""
    if type(value) is Map:
        yield from value.items()
    for inner in value.values() if type(value) is Map else value if type(value) is Seq else ():
        yield from _entries(inner)


def _adds_container(key: str, value: Any) -> bool:
    entries = value if _split(key)[1] in CONTAINER_LISTS and type(value) is Seq else ()
    return any(type(each) is Map and "image" in each and "{{" not in str(each.get("name", "{{")) for each in entries)


def _split(key: str) -> tuple[str | None, str]:
    """A key's anchor, None if it has none, and its field."""
    found = _ANCHOR.fullmatch(key)
    return (found[1], found[2]) if found else (None, key)


def _has_condition(value: Any) -> bool:
    return any(_split(key)[0] not in (None, _ADD) for key, _ in _entries(value))


def _merged(target: Map, patch: Map, scope: KyvernoVariables) -> Map:
    result = target.fork()
    for key, value in patch.items():
        (anchor, field), origin = _split(key), patch.origin(key)
        if anchor in (_CONDITION, _GLOBAL_CONDITION):
            if not _matches(target.get(field), substituted(value, origin, scope), origin):
                raise _UnmetError
        elif anchor not in (None, _ADD):
            raise UndecidedError(f"it has the anchor `{anchor}()`", origin)
        elif anchor == _ADD and target.get(field) is not None:
            continue
        elif value is None:
            result.drop(field, origin)
        elif type(value) is Map:
            result.put(field, _merged(target.map(field), value, scope), origin)
        elif field in CONTAINER_LISTS:
            result.put(field, _merged_containers(target, field, patch.maps(key), scope), origin)
        elif type(value) is not Seq:
            result.put(field, substituted(value, origin, scope), origin)
        elif _has_condition(value):
            raise UndecidedError(f"it has a condition on `{field}`", origin)
    return result


def _merged_containers(spec: Map, field: str, patches: list[Map], scope: KyvernoVariables) -> Seq:
    containers = list(spec.maps(field))
    for patch in patches:
        if any(_split(key)[0] == _GLOBAL_CONDITION for key, _ in _entries(patch)):
            raise UndecidedError("it has a global anchor on a container", patch.origin())
        if "name" in patch:
            name = substituted(patch["name"], patch.origin("name"), scope)
            if not any(each.get("name") == name for each in containers):
                containers.append(Map.of(patch.origin("name"), {"name": name}))
        elif not _has_condition(patch):
            raise UndecidedError("its container has no name", patch.origin())
        for index, container in enumerate(containers):
            if "name" not in patch or container.get("name") == name:
                with suppress(_UnmetError):
                    containers[index] = _merged(container, patch, scope)
    return Seq.of(spec.origin(field), containers)


def _matches(value: Any, pattern: Any, origin: Origin) -> bool:
    if type(pattern) is Map:
        return type(value) is Map and all(
            _matches(value.get(_split(key)[1]), inner, pattern.origin(key)) for key, inner in pattern.items()
        )
    options = [each.strip() for each in as_text(pattern).split("|")]
    if type(pattern) is Seq or any(each.startswith(("<", ">")) or "&" in each for each in options):
        raise UndecidedError("its condition is not a plain pattern", origin)
    return value is not None and any(
        fits_wildcard(as_text(value), each.removeprefix("!")) != each.startswith("!") for each in options
    )
