"""Deployers edit an overlay's kustomization before they build it."""

from typing import Any

from quota_lint.deploy.loading import Loader
from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.render.kustomize.kustomization import read_kustomization
from quota_lint.render.rendered import Rendered


def edited(kustomization: Map, edits: Map) -> Map:
    """An edited kustomization. Lists grow and maps merge; an image or a replica count replaces one of that name."""
    result = kustomization.fork()
    for key, value in edits.items():
        if isinstance(value, list):
            names = [_name(item) for item in value if _name(item)]
            kept = [entry for entry in kustomization.seq(key).entries() if _name(entry[0]) not in names]
            value = edits.seq(key).holding([*kept, *edits.seq(key).entries()])
        elif isinstance(value, Map):
            value = deep_merged(kustomization.map(key), value)
        result.put(key, value, edits.origin(key))
    return result


def _name(item: Any) -> object:
    return item.get("name") if isinstance(item, Map) else None


def deep_merged(base: Map, top: Map) -> Map:
    """Two maps merged at every depth. Anything else in `top` wins."""
    result = base.fork()
    for key, value in top.items():
        beneath = base.get(key)
        result.put(key, deep_merged(beneath, value) if type(value) is type(beneath) is Map else value, top.origin(key))
    return result


def picked(source: Map, names: dict[str, str]) -> Map:
    """The fields of a deployer that are set, under the names that a kustomization has for them."""
    edits = Map.of(source.origin())
    for theirs, ours in names.items():
        if source.get(theirs):
            edits.put(ours, source[theirs], source.origin(theirs))
    return edits


def fingerprint(edits: Map) -> tuple[tuple[str, str, Origin], ...]:
    """A key that is equal for edits that say the same on the same lines."""
    return tuple((key, repr(value), edits.origin(key)) for key, value in edits.items())


def build_edited(loader: Loader, folder: str, edits: Map) -> Rendered:
    try:
        return loader.overlay(folder, edited(read_kustomization(loader.reader, folder), edits) if edits else None)
    except InputError as error:
        return Rendered([], [loader.failed(folder, edits, error)])
