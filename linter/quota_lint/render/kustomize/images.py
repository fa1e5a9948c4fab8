"""`images`: changes the name, tag or digest of container images."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any, NamedTuple

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin
from quota_lint.model.patterns import compile_pattern
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.render.kustomize.accumulator import Accumulator
from quota_lint.render.kustomize.edits import ValueAndOrigin, ValueChange, changing_key, changing_values, with_value
from quota_lint.render.kustomize.fieldspecs import FieldSpec, FieldSpecs, rewrite
from quota_lint.render.kustomize.resource import Resource
from quota_lint.render.kustomize.transformers import require_scalar

_LONGEST_PLAIN = 255
_PLAIN = regex(rf"[\w./:-]{{1,{_LONGEST_PLAIN}}}")
_TAG_AND_DIGEST = r"(:[a-zA-Z0-9_.{}-]*)?(@sha256:[a-zA-Z0-9_.{}-]*)?$"
_FEW_STEPS = 8  # up to which an index, which builds every body, would not pay
_ALWAYS = None  # the key of the resources that every step visits


def set_images(entries: list[Map], specs: FieldSpecs, gathered: Accumulator) -> None:
    changes = _ImageChanges(entries)

    def deferred(resource: Resource) -> Resource:
        if resource.id.gvk.kind == "CustomResourceDefinition":
            return resource
        return resource.deferring(partial(changes.apply, specs.selecting(resource.id.gvk)))

    gathered.image_steps += 1
    names = [entry.text("name") for entry in entries]
    if gathered.image_steps <= _FEW_STEPS or not all(map(_PLAIN.fullmatch, names)):
        gathered.transform(deferred)
        return
    keys = _ALWAYS, *map(_name_key, names)
    for slot in sorted({slot for key in keys for slot in gathered.lookup(_ImageKeys(specs), key)}):
        if resource := gathered.resources.get(slot):
            gathered.put(slot, deferred(resource))


def _name_key(name: str) -> tuple[int, str]:
    """A plain name is a pattern whose only wildcards are dots, so it fixes the length and what follows the last."""
    return len(name), name.rpartition(".")[2]


def _image_keys(image: str) -> Iterator[tuple[int, str]]:
    """The keys of all the plain names that could match."""
    for end in (index for index, character in enumerate(f"{image}:"[: _LONGEST_PLAIN + 1]) if character in ":@"):
        yield from ((end, image[start:end]) for start in range(end + 1))


class _ImageKeys(NamedTuple):
    """Indexes resources by their images, since each of many components may set one."""

    specs: FieldSpecs

    def __call__(self, resource: Resource) -> list[Hashable]:
        keys: list[Hashable] = []

        def note(image: Any, origin: Origin) -> ValueAndOrigin:
            require_scalar(image, origin)
            keys.extend(_image_keys(str(image)))
            return image, origin

        try:
            body = resource.body.get()
            visited = rewrite(_in_containers(note, body), self.specs.selecting(resource.id.gvk), note)
        except InputError:
            return [_ALWAYS]  # the error is raised if the body is ever needed
        return keys if visited is body else [_ALWAYS]  # a visit turns a null list into an empty one


class _ImageChanges:
    """One list of `images`. Each name is a pattern, and the plain ones are indexed."""

    def __init__(self, entries: list[Map]) -> None:
        self._entries = entries
        self._patterns: list[int] = []
        self._plain: dict[tuple[int, str], list[int]] = {}
        for number, entry in enumerate(entries):
            if _PLAIN.fullmatch(name := entry.text("name")):
                self._plain.setdefault(_name_key(name), []).append(number)
            else:
                self._patterns.append(number)

    def apply(self, specs: list[FieldSpec], body: Map) -> Map:
        pending = set(self._patterns)

        def change(entry: Map | None, image: Any, origin: Origin) -> ValueAndOrigin:
            require_scalar(image, origin)
            image, origin = _replace(entry, image, origin) if entry else (image, origin)
            pending.update(self._candidates(str(image)))
            return image, origin

        number: int | None = -1  # the first pass only looks
        while number is not None:
            visit = partial(change, self._entries[number] if number >= 0 else None)
            body = rewrite(_in_containers(visit, body), specs, visit)  # a field that both reach is changed twice
            number = min((later for later in pending if later > number), default=None)
        return body

    def _candidates(self, image: str) -> Iterator[int]:
        return (number for key in _image_keys(image) for number in self._plain.get(key, ()))


def _in_containers(change: ValueChange, node: Any) -> Any:
    """Changes `image` in each list of containers, at any depth."""
    if type(node) is Seq:
        return changing_values(node, partial(_in_containers, change))
    for key, value in node.items() if type(node) is Map else ():
        if type(value) is Map or type(value) is Seq:
            value = _in_containers(change, value)
            if key in ("containers", "initContainers") and type(value) is Seq:
                value = changing_values(value, partial(_in_container, change))
            node = with_value(node, key, value)
    return node


def _in_container(change: ValueChange, item: Any) -> Any:
    return changing_key(item, "image", change) if type(item) is Map and "image" in item else item


def _replace(entry: Map, image: Any, origin: Origin) -> ValueAndOrigin:
    pattern = compile_pattern(f"^{entry.text('name')}{_TAG_AND_DIGEST}", entry.origin("name"))
    if not isinstance(image, str) or not pattern.search(image):
        return image, origin
    host, slash, path = image.partition("/") if "/" in image else ("", "", image)
    path, _, digest = path.partition("@")
    path, _, tag = path.partition(":")
    if entry.text("newTag") or entry.text("digest"):
        tag, digest = entry.text("newTag"), entry.text("digest")
    elif entry.text("tagSuffix"):
        tag, digest = tag + entry["tagSuffix"], ""
    name = entry.text("newName") or f"{host}{slash}{path}"
    return f"{name}{tag and ':'}{tag}{digest and '@'}{digest}", Map.of(entry.origin()).origin()
