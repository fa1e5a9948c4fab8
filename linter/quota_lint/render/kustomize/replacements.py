"""`replacements`: copies a field of one object into others."""

from functools import partial
from typing import Any, NamedTuple

from quota_lint.model import limits
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq, type_name
from quota_lint.render.kustomize.accumulator import Accumulator, Step
from quota_lint.render.kustomize.edits import ValueAndOrigin, check_extent, succeeding
from quota_lint.render.kustomize.field_paths import NEW, FieldWriter, MissingFieldError, read_field, split_field_path
from quota_lint.render.kustomize.fields import REPLACEMENT, conform
from quota_lint.render.kustomize.folder import Folder
from quota_lint.render.kustomize.older import older_gap
from quota_lint.render.kustomize.printing import go_json, reprint_yaml
from quota_lint.render.kustomize.resource import Resource
from quota_lint.render.kustomize.shared_labels import spread
from quota_lint.render.kustomize.spelling import Spelling, text_of, unquoted
from quota_lint.render.kustomize.targets import PatchTarget
from quota_lint.source.documents import Document, embedded_documents
from quota_lint.source.scalars import Dialect

_DEFAULT_PATH = "metadata.name"


class _Source(NamedTuple):
    value: Any
    text: str
    origin: Origin


def replacement_step(folder: Folder, entry: Map) -> Step:
    replacements = [entry]
    if path := entry.text("path"):
        if entry.get("source") or entry.get("targets"):
            raise InputError("a replacement has either a path, or a source and targets", entry.origin("path"))
        documents = folder.reader.documents(folder.file(path, entry.origin("path")), Dialect.KUBECTL)
        written: Any = next((document.value for document in documents if document.value is not None), None)
        replacements = written if type(written) is Seq else [written]
        if any(type(replacement) is not Map for replacement in replacements):
            raise InputError("this file must hold a replacement or a list of them", entry.origin("path"))
        replacements = [conform(replacement, REPLACEMENT, strict=False) for replacement in replacements]
    return partial(_apply, replacements)


def _apply(replacements: list[Map], gathered: Accumulator) -> None:
    for replacement in replacements:
        sources = sum(replacement.get(field) is not None for field in ("source", "sourceValue"))
        if sources != 1 or not replacement.get("targets"):
            raise InputError("a replacement needs one source and at least one target", replacement.origin())
        if source := _source(replacement, gathered):
            for target in replacement.maps("targets"):
                for slot, resource in _selected(target, gathered):
                    gathered.put(slot, _copy_into(resource, source, target, gathered))


def _source(replacement: Map, gathered: Accumulator) -> _Source | None:
    if (text := replacement.get("sourceValue")) is not None:
        return _Source(unquoted(text), text, replacement.origin("sourceValue"))
    source = replacement.map("source")
    found = PatchTarget(source, exact=True).selected(gathered)
    if len(found) > 1:
        raise InputError("more than one object matches this source", source.origin())
    if not found:
        gathered.miss("no object matches this source", source.origin())
        return None
    at = source.origin("fieldPath")
    [(_, holder)] = found
    value, origin = read_field(holder.body.get(), split_field_path(source.text("fieldPath") or _DEFAULT_PATH), at)
    if (value is None and not holder.spelling.is_untyped(origin)) or value in ({}, []):
        raise InputError(f"{holder.id} has no such field", at)
    options, text = source.map("options"), text_of(value, origin)
    if options.text("delimiter"):
        pieces, index = _pieces(value, origin, options), options.get("index") or 0
        if not 0 <= index < len(pieces):
            raise InputError("the source has no part with this index", options.origin("index"))
        value = text = pieces[index]
    # Otherwise a chain of replacements would make a chain of origins, as long as the stack.
    return _Source(value, text, origin if isinstance(origin.document, Document) else Origin.at(origin.place))


def _pieces(value: Any, origin: Origin, options: Map) -> list[str]:
    if isinstance(value, Map | Seq):
        raise InputError(f"a delimiter cannot split {type_name(value)}", options.origin("delimiter"))
    return ("" if value is NEW else text_of(value, origin)).split(options["delimiter"])


def _selected(target: Map, gathered: Accumulator) -> list[tuple[int, Resource]]:
    if target.get("select") is None:
        raise InputError("this target has no `select`", target.origin())
    rejects = [PatchTarget(reject) for reject in target.maps("reject")]
    return [
        (slot, resource)
        for slot, resource in PatchTarget(target.map("select")).selected(gathered)
        if not any(
            (reject.names_ids and reject.has_id(resource)) or (reject.selectors and reject.has_labels(resource))
            for reject in rejects
        )
    ]


def _copy_into(resource: Resource, source: _Source, target: Map, gathered: Accumulator) -> Resource:
    body, options = resource.body.get(), target.map("options")
    for path, line in target.seq("fieldPaths").entries() or [(_DEFAULT_PATH, target.origin("select"))]:
        origin = Map.of(line.through(source.origin, "copied from here")).origin()  # the line holds a path, not a value
        change = partial(_overwrite, source, options, origin, resource.spelling)
        in_text = partial(_overwrite_in_text, source, options.flag("create"), origin)
        try:
            body = FieldWriter(change, options.flag("create"), origin, in_text).write(body, split_field_path(path))
        except InputError as error:
            # By itself a missing field is far more likely a typo than a sign of Kustomize 4, which passes over it.
            if not (isinstance(error, MissingFieldError) and gathered.needs_kustomize_4):
                raise type(error)(f"cannot set {path} of {resource.id}: {error.message}", error.origin) from None
            gathered.lose(older_gap("a replacement whose target lacks the field", line, "narrow its `select`"))
        if isinstance(source.value, Map | Seq):
            check_extent(body, 0, origin)
    return resource.holding(spread(resource, resource.body.get(), body))


def _overwrite(
    source: _Source, options: Map, origin: Origin, spelling: Spelling, old: Any, old_origin: Origin
) -> ValueAndOrigin:
    text, is_collection = source.text, isinstance(source.value, Map | Seq)
    if options.text("delimiter"):
        pieces, index = (
            _pieces(source.value if old is NEW and is_collection else old, old_origin, options),
            options.get("index") or 0,
        )
        pieces[max(index, 0) : max(index + 1, 0)] = [text]
        if len(text := options["delimiter"].join(pieces)) > limits.FILE_BYTES:
            raise LimitError(f"the value grows past the limit of {limits.FILE_BYTES >> 20} MiB", origin)
    if isinstance(old, Map | Seq) or (old is NEW and is_collection):
        return succeeding(old, source.value, origin), origin
    value = unquoted(text)
    if old is NEW or spelling.is_untyped(old_origin):
        return value, spelling.untyped(origin)
    typed = spelling.before_quoting(old, old_origin)
    if not isinstance(typed, str) and not _fits(value, typed, old_origin):
        raise InputError(f"it is {type_name(typed)}, and the source is not; quote the target's value", origin)
    return spelling.overwrite(old, old_origin, text if isinstance(typed, str) else value, origin)


def _fits(value: Any, old: Any, old_origin: Origin) -> bool:
    """Whether a value can replace a scalar, which keeps its YAML type."""
    if {type(value), type(old)} == {int, float}:
        return type(old) is float or "." in text_of(old, old_origin)
    return type(value) is type(old)


def _overwrite_in_text(source: _Source, create: bool, origin: Origin, text: str, parts: list[str]) -> str:
    try:
        before = embedded_documents(text, origin, Dialect.KUSTOMIZE)[0].value
    except InputError:
        raise InputError("the text on this path is not JSON or YAML", origin) from None
    after = FieldWriter(partial(_overwrite, source, Map.of(origin), origin, Spelling()), create, origin).write(
        before, parts
    )
    if text.lstrip().startswith(("{", "[")):
        return go_json(after, indent=2 if "\n" in text and "  " in text else None)
    return reprint_yaml(text, before, after, origin)
