"""Compares two renders of a release by what a quota can see of them."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import LIMIT_RANGE, QUOTA_KINDS, SERVICE, GroupKind, Object
from quota_lint.model.origin import Key
from quota_lint.model.regex import regex

IsSized = Callable[[GroupKind], bool]  # whether an object's fields matter, beyond its being counted

_UNSEEN = regex(
    r"apiVersion|args|command|description|dnsConfig|env|envFrom|hostAliases|image|imagePull\w+|lifecycle|\w+Probe"
    r"|affinity|nodeSelector|ports|securityContext|selector|serviceAccountName|serviceName|tolerations"
    r"|topologySpreadConstraints|volumeMounts"
)
_SIZES_A_SIDECAR = regex(r"inject|cpu|memory", re.IGNORECASE)  # of the labels and annotations

_Fields = dict[tuple[Key, ...], Any]


class Difference(NamedTuple):
    removed: list[Object]  # only in the first render
    changed: list[Object]  # as the first render has them
    added: list[Object]  # only in the second

    @property
    def objects(self) -> list[Object]:
        return [*self.removed, *self.changed, *self.added]


def compare(first: list[Object], second: list[Object], is_sized: IsSized, unknown: str = "") -> Difference:
    """A field that holds the text `unknown` in the first render is passed over: later stages see that it is unknown."""
    partners: dict[Object, Object] = {}
    for identify in (_by_name, _by_position):  # a name may be random, or hold the value that differs
        taken = set(partners.values())
        others = dict(identify([one for one in second if one not in taken]))
        unpaired = identify([one for one in first if one not in partners])
        partners |= {one: others[key] for key, one in unpaired if key in others}
    changed = [one for one, other in partners.items() if _differ(one, other, is_sized, unknown)]
    taken = set(partners.values())
    return Difference([one for one in first if one not in partners], changed, [o for o in second if o not in taken])


def shows(one: Object, text: str, is_sized: IsSized) -> bool:
    """Whether a text is in an object's name, or in a field of it that a quota can see."""
    is_named = is_sized(one.group_kind) and text in one.name
    return is_named or any(text in str(value) for value in _fields(one, is_sized).values())


def gap_for(objects: list[Object], gap: Gap, is_sized: IsSized) -> Gap:
    """A gap that hides no more than these objects could."""
    kinds = {one.group_kind for one in objects}
    return gap._replace(
        namespaces=frozenset(one.namespace for one in objects if one.namespace),
        holds_quota=not QUOTA_KINDS.isdisjoint(kinds),
        hides_defaults=LIMIT_RANGE in kinds,
        only_kinds=frozenset(() if any(map(is_sized, kinds)) else (kind for _, kind in kinds)),
    )


def _by_name(objects: list[Object]) -> Iterator[tuple[Hashable, Object]]:
    return _numbered(objects, lambda one: (one.group_kind, one.name))


def _by_position(objects: list[Object]) -> Iterator[tuple[Hashable, Object]]:
    return _numbered(objects, lambda one: (one.group_kind, getattr(one.origin.document, "source", "")))


def _numbered(objects: list[Object], key: Callable[[Object], Hashable]) -> Iterator[tuple[Hashable, Object]]:
    seen = Counter[Hashable]()
    for one in objects:
        seen[key(one)] += 1
        yield (key(one), seen[key(one)]), one


def _differ(one: Object, other: Object, is_sized: IsSized, unknown: str) -> bool:
    if one.text and one.text == other.text:
        return False
    fields, others = _fields(one, is_sized), _fields(other, is_sized)
    passed_over = [path for path, value in fields.items() if unknown and unknown in str(value)]
    paths = (path for path in fields.keys() | others.keys() if fields.get(path) != others.get(path))
    return any(all(path[: len(start)] != start for start in passed_over) for path in paths)


def _fields(one: Object, is_sized: IsSized) -> _Fields:
    fields: _Fields = {("metadata", "namespace"): one.namespace}
    try:
        if one.group_kind == SERVICE and one.spec.get("type") not in (None, "ClusterIP", "ExternalName"):
            fields |= {("spec", "type"): one.spec["type"], ("spec", "ports"): len(one.spec.seq("ports"))}
        elif is_sized(one.group_kind):
            fields |= _leaves({key: value for key, value in one.body.items() if key != "metadata"}, ())
    except InputError as error:
        fields[()] = error.message
    return fields


def _leaves(value: Any, path: tuple[Key, ...]) -> Iterator[tuple[tuple[Key, ...], Any]]:
    holder = path[-1] if path else ""
    if isinstance(value, dict):
        for key, inner in value.items():
            if _SIZES_A_SIDECAR.search(key) if holder in ("labels", "annotations") else not _UNSEEN.fullmatch(key):
                yield from _leaves(inner, (*path, key))
    elif isinstance(value, list):
        items = [item for item in value if holder != "volumes" or (isinstance(item, dict) and "ephemeral" in item)]
        for index, item in enumerate(items):
            yield from _leaves(item, (*path, index))
    elif value not in (None, ""):
        yield path, value
