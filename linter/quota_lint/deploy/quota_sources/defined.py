"""Generates what the `generates` of a definition says."""

from collections.abc import Iterator
from typing import NamedTuple

from quota_lint.config.fields import Cursor
from quota_lint.deploy.quota_sources.generation import GENERATED_KINDS, Generation
from quota_lint.model.errors import UndecidedError
from quota_lint.model.objects import NAMESPACE, Object
from quota_lint.model.origin import Origin
from quota_lint.model.selectors import Selector, fits_wildcard
from quota_lint.model.values import Map


class ObjectTemplate(NamedTuple):
    """One object that a source generates, in one namespace or in several."""

    kind: str
    name: str
    manifest: Map
    origin: Origin
    namespace: str
    selector: Map | None  # picks the namespaces, if it names none


def templates(definition: Map, source: Object) -> list[ObjectTemplate]:
    """The objects that a source generates. Raises UndecidedError where its definition says `uncounted`."""
    return list(_templates(definition.maps("generates"), Cursor(source.body), None))


def add_namespaces(generation: Generation, definition: Map, source: Object) -> None:
    for template in templates(definition, source):
        if template.kind == NAMESPACE[1]:
            generation.add_namespace(template.name, template.manifest.map("metadata"), template.origin)


def add_quotas(generation: Generation, definition: Map, source: Object, home: str) -> None:
    """Adds a source's quotas and LimitRanges. One that names and selects no namespace goes to `home`, its own."""
    for kind, name, manifest, origin, namespace, selector in templates(definition, source):
        if kind in GENERATED_KINDS:
            is_selected = not namespace and selector is not None
            for target in generation.manifests if is_selected else [namespace or home]:
                with generation.evaluating(str(source), [kind], target if is_selected else None):
                    if namespace or selector is None or _selects(selector, generation, target, source):
                        generation.add(source, kind, target, name, manifest.map("spec"), origin)


def _templates(entries: list[Map], parent: Cursor, selector: Map | None) -> Iterator[ObjectTemplate]:
    for entry in entries:
        cursors = map(parent.at, parent.items(entry["each"])) if "each" in entry else [parent]
        for cursor in cursors:
            if not cursor.applies(entry):
                continue
            if "uncounted" in entry:
                raise UndecidedError(entry["uncounted"], cursor.item.origin("kind"))
            own = cursor.map(entry["selector"]) if "selector" in entry else selector
            if "generates" in entry:
                yield from _templates(entry.maps("generates"), cursor, own)
            else:
                yield _template(entry, cursor, own)


def _template(entry: Map, cursor: Cursor, selector: Map | None) -> ObjectTemplate:
    if "manifest" in entry:
        manifest = cursor.map(entry["manifest"])
    else:
        metadata = {key: cursor.text(entry[key]) for key in ("name", "namespace") if key in entry}
        labels = {"labels": cursor.map(entry["labels"])} if "labels" in entry else {}
        spec = {"spec": cursor.map(entry["spec"])} if "spec" in entry else {}
        manifest = Map.of(cursor.item.origin("kind"), {"kind": entry["kind"], "metadata": metadata | labels, **spec})
    name, namespace = map(manifest.map("metadata").text, ("name", "namespace"))
    return ObjectTemplate(manifest.text("kind"), name, manifest, manifest.origin("kind"), namespace, selector)


def _selects(selector: Map, generation: Generation, name: str, source: Object) -> bool:
    """Whether a selector picks a namespace. `include` and `exclude` are patterns; labels alone include any name."""
    by_label = "matchLabels" in selector or "matchExpressions" in selector
    return (
        any(fits_wildcard(name, each) for each in selector.texts("include") or ["*"] * by_label)
        and not any(fits_wildcard(name, each) for each in selector.texts("exclude"))
        and generation.namespace(name, source).matches(Selector.of(selector))
    )
