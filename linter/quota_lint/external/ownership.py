"""Tells whose each live object of a namespace is: git's, or a stranger's."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from quota_lint.external.items import LiveObject, OwnerReference
from quota_lint.external.live import claim_stem
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import CLAIM, DEPLOYMENT, POD, SECRET, STATEFUL_SET, GroupKind, Object
from quota_lint.model.regex import regex

_DEEPEST = 8  # owners of owners; this also ends a cycle
_SUFFIX = regex(r"-[a-z\d]{1,10}$")
# The kinds that name what they make after themselves, so that an export of pods alone still shows whose they are.
_MAKERS: dict[GroupKind, tuple[GroupKind, ...]] = {
    ("apps", "ReplicaSet"): (DEPLOYMENT, ("argoproj.io", "Rollout")),
    ("batch", "Job"): (("batch", "CronJob"),),
}


class Owner(NamedTuple):
    title: str  # of the topmost controller in sight
    in_git: Object | None = None  # the object whose own count takes the place of the live use
    is_open: bool = False  # the export shows no end to its controllers, so it may be a custom resource's in git


class Ownership:
    def __init__(self, namespace: Namespace, items: Mapping[OwnerReference, LiveObject]) -> None:
        self._items = items
        self._held = {(one.group_kind, one.name): one for one in namespace.objects}
        # An object of git's stands for the live pods or claims beneath it only if its own are counted.
        self._makers = {
            POD: {each.owner for each in namespace.workloads if each.pods},
            CLAIM: {each.owner for each in namespace.workloads if each.all_claims},
        }
        self._counted = {each.owner for each in namespace.workloads}
        references = (*items, *(item.controller for item in items.values() if item.controller))
        self._stateful_sets = {name for kind, name in references if kind == STATEFUL_SET}
        self._known: dict[tuple[GroupKind, OwnerReference], Owner] = {}

    def of(self, item: LiveObject) -> Owner:
        if twin := self._held.get((item.group_kind, item.name)):
            return Owner(str(item), twin)
        if not (controller := self._controller(item)):
            return Owner(str(item), is_open=item.group_kind == SECRET)  # Helm and cert-manager name no owner
        if (item.group_kind, controller) not in self._known:
            self._known[item.group_kind, controller] = self._above(item.group_kind, controller)
        return self._known[item.group_kind, controller]

    def _above(self, kind: GroupKind, reference: OwnerReference) -> Owner:
        for _ in range(_DEEPEST):
            title, twin = f"{reference[0][1]} {reference[1]}", self._held.get(reference)
            if twin in self._makers.get(kind, self._counted):
                return Owner(title, twin)
            item = self._items.get(reference)
            if not (controller := self._controller(item) if item else self._maker(reference)):
                return Owner(title, is_open=not (item or twin))
            reference = controller
        return Owner(title)

    def _controller(self, item: LiveObject) -> OwnerReference | None:
        """What controls an object. A StatefulSet's claims name no owner, but end in its name and a number."""
        if item.controller or item.group_kind != CLAIM:
            return item.controller
        stem = claim_stem(item)
        names = (stem[found.end() :] for found in re.finditer("-", stem))
        return next(((STATEFUL_SET, name) for name in names if name in self._stateful_sets), None)

    def _maker(self, made: OwnerReference) -> OwnerReference | None:
        name = _SUFFIX.sub("", made[1])
        return next(((kind, name) for kind in _MAKERS.get(made[0], ()) if (kind, name) in self._held), None)
