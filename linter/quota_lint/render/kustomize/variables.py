"""`vars`: fills `$(NAME)` with a field of another object."""

import re
from typing import Any

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.render.kustomize.accumulator import Accumulator
from quota_lint.render.kustomize.edits import ValueAndOrigin, changing_items, changing_key
from quota_lint.render.kustomize.field_paths import read_field, split_field_path
from quota_lint.render.kustomize.fieldspecs import gvk_of
from quota_lint.render.kustomize.kinds import Gvk
from quota_lint.render.kustomize.resource import NO_NAMESPACE, Resource
from quota_lint.render.kustomize.targets import PatchTarget
from quota_lint.source.scalars import as_text

_USE = regex(r"\$(?:\$|\(([^)]*+)\))")
_INDEXED = regex(r"(.*)\[(\d+)\]")


def declare_variable(variable: Map, gathered: Accumulator) -> None:
    """Ties the var to its object now, since the object may be renamed before the var is read."""
    reference = variable.map("objref")
    gvk, namespace = gvk_of(reference), reference.text("namespace")
    if reference.text("apiVersion"):
        gvk = Gvk.of(reference["apiVersion"], gvk.kind)
    named = PatchTarget(Map.of(reference.origin(), {"kind": gvk.kind, "name": reference.text("name")}), exact=True)
    found = [
        (slot, resource)
        for slot, resource in named.selected(gathered)
        if any(
            (old.gvk, old.name) == (gvk, reference.get("name"))
            and (not namespace or old.namespace in (namespace, NO_NAMESPACE))
            for old in resource.ids
        )
    ]
    if len(found) > 1:
        raise InputError("more than one object matches this var", variable.origin("objref"))
    for slot, resource in found:
        tied = resource.copy()
        tied.variables += (variable.text("name"),)
        gathered.put(slot, tied)
    gathered.declare(variable)


class KustomizeVars:
    def __init__(self, gathered: Accumulator) -> None:
        holders = {name: resource for resource in gathered.resources.values() for name in resource.variables}
        self._values: dict[str, ValueAndOrigin] = {}
        for name, variable in gathered.variables.items():
            if name in holders:
                self._values[name] = _read(holders[name], variable)
            else:
                gathered.miss(f"no object matches the var {name}", variable.origin("objref"))

    def expand(self, value: Any, origin: Origin) -> ValueAndOrigin:
        if type(value) is Seq:
            if not all(isinstance(item, str) for item in value):
                raise InputError("where vars are filled in, a list must hold only text", origin)
            return changing_items(value, self._expand_text), origin
        if type(value) is Map:
            for key in value:
                value = changing_key(value, key, self._expand_text)
        return self._expand_text(value, origin)

    def _expand_text(self, text: Any, origin: Origin) -> ValueAndOrigin:
        if not isinstance(text, str) or "$" not in text:
            return text, origin
        if text.startswith("$(") and text.endswith(")") and (whole := self._scalar(text[2:-1])):
            return whole[0], whole[1].through(origin, "used here")
        uses, rest = text[: text.rfind(")") + 1], text[text.rfind(")") + 1 :]
        return _USE.sub(self._substitute, uses) + rest.replace("$$", "$"), origin

    def _substitute(self, use: re.Match[str]) -> str:
        if use[1] is None:
            return "$"
        found = self._scalar(use[1])
        return as_text(found[0]) if found else use[0]

    def _scalar(self, name: str) -> ValueAndOrigin | None:
        found = self._values.get(name)
        return None if found is None or isinstance(found[0], Map | Seq) else found


def _read(holder: Resource, variable: Map) -> ValueAndOrigin:
    path = variable.map("fieldref").text("fieldPath") or "metadata.name"
    parts: list[str] = []
    for part in split_field_path(path):
        parts += indexed.groups() if (indexed := _INDEXED.fullmatch(part)) else [part]
    found = read_field(holder.body.get(), parts, variable.origin("fieldref"))
    if found[0] is None:
        raise InputError(f"{holder.id} has no field {path}", variable.origin("fieldref"))
    return found
