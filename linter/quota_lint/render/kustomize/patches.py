"""`patches`, `patchesStrategicMerge` and `patchesJson6902`: reads them, and finds what they apply to."""

import json
from functools import partial

from quota_lint.model.errors import InputError
from quota_lint.model.gaps import OutOfReachError
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.render.kustomize.accumulator import Accumulator, Step
from quota_lint.render.kustomize.edits import as_texts, with_metadata, with_value
from quota_lint.render.kustomize.folder import Folder
from quota_lint.render.kustomize.json_patch import apply_json_patch
from quota_lint.render.kustomize.kustomization import is_inline
from quota_lint.render.kustomize.merge import Merger
from quota_lint.render.kustomize.resource import Id, Resource, objects_of
from quota_lint.render.kustomize.shared_labels import spread
from quota_lint.render.kustomize.targets import PatchTarget
from quota_lint.source.documents import Document, embedded_documents
from quota_lint.source.manifests import read_manifest
from quota_lint.source.scalars import Dialect

_STARTS_AS_LIST = regex(r"(?:\s++|#.*+|---(?=\s))*+(?:-\s|\[)")


def patch_step(folder: Folder, entry: Map) -> Step:
    """One entry of `patches`, which may be of either sort."""
    if text := entry.text("patch"):
        entry = with_value(entry, "patch", _trimmed(text))
    documents, origin = _documents(folder, entry, "patch")
    target = None if entry.get("target") is None else PatchTarget(entry.map("target"))
    if documents and documents[0].dialect is Dialect.KUBECTL:
        if target is None:
            raise InputError("a JSON patch needs a target", origin)
        return partial(_apply_operations, target, _operations(documents, origin), True)
    patches = _merge_patches(documents)
    if target and len(patches) > 1:
        raise InputError("an entry with a target can hold only one patch", origin)
    options = entry.map("options")
    return partial(_apply_merges, target, patches, options.flag("allowNameChange"), options.flag("allowKindChange"))


def _trimmed(text: str) -> str:
    """A patch trimmed as by Kustomize, so a block of text at its end loses its newline. Line numbers stay."""
    lines_before = text[: len(text) - len(text.lstrip())].count("\n")
    return "\n" * lines_before + text.strip()


def json_patch_step(folder: Folder, entry: Map, inline: str = "patch") -> Step:
    if not entry.map("target").text("name"):
        raise InputError("this patch needs a target with a name", entry.origin("target"))
    operations = _operations(*_documents(folder, entry, inline))
    if not operations:
        raise InputError("this patch is empty", entry.origin())
    return partial(_apply_operations, PatchTarget(entry.map("target")), operations, False)


def merge_patch_steps(folder: Folder, entries: list[tuple[str, Origin]]) -> list[Step]:
    """The steps of `patchesStrategicMerge`. Each entry is a path, or the patch itself."""
    steps: list[Step] = []
    for entry, origin in entries:
        try:
            if is_inline(entry):
                documents = embedded_documents(entry, origin, Dialect.KUSTOMIZE)
            else:
                documents = folder.reader.documents(folder.file(entry, origin), Dialect.KUSTOMIZE)
            steps += [partial(_apply_by_id, patch) for patch in _merge_patches(documents)]
        except OutOfReachError as error:
            steps.append(partial(Accumulator.lose, gap=error.gap))
    if entries and not steps:
        raise InputError("these patches are all empty", entries[0][1])
    return steps


def _documents(folder: Folder, entry: Map, inline: str) -> tuple[list[Document], Origin]:
    """A patch's documents. A JSON patch is read as kubectl would read it, and a merge patch as an object is."""
    text, path = entry.text(inline), entry.text("path")
    if bool(text.strip()) == bool(path):
        raise InputError(f"this entry needs either `{inline}` or `path`", entry.origin())
    origin = entry.origin("path" if path else inline)
    if path:
        path = folder.file(path, origin)
        text = folder.reader.text(path)
    if (text if path else text.lstrip()).startswith("["):
        _require_json(text, origin)
    dialect = Dialect.KUBECTL if _STARTS_AS_LIST.match(text) else Dialect.KUSTOMIZE
    return folder.reader.documents(path, dialect) if path else embedded_documents(text, origin, dialect), origin


def _require_json(text: str, origin: Origin) -> None:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        raise InputError("a patch that starts with `[` must be strict JSON", origin) from None


def _operations(documents: list[Document], origin: Origin) -> list[Map]:
    operations = next((document.value for document in documents if document.value is not None), None)
    if type(operations) is not Seq or any(type(operation) is not Map for operation in operations):
        raise InputError("a JSON patch must be a list of operations", origin)
    return operations


def _merge_patches(documents: list[Document]) -> list[Resource]:
    return [Resource(found) for found in objects_of(read_manifest(documents))]


def _apply_operations(target: PatchTarget, operations: list[Map], remember: bool, gathered: Accumulator) -> None:
    for slot, resource in target.patched(gathered):
        resource = resource.remembering() if remember else resource
        body = resource.body.get()
        # Kustomize keeps its own records in annotations, so a patch can add one where the file has none.
        if (resource.previous or resource.hashed) and body.map("metadata").get("annotations") is None:
            body = with_metadata(body, "annotations", body.map("metadata", "annotations"))
        try:
            patched = resource.holding(
                _with_text_annotations(apply_json_patch(_with_text_annotations(body), operations))
            )
        except InputError as error:
            raise type(error)(f"cannot patch {resource.id}: {error.message}", error.origin) from None
        patched.spelling = resource.spelling.after_json_patch()
        gathered.put(slot, patched)


def _with_text_annotations(body: Map) -> Map:
    annotations = body.map("metadata", "annotations")
    return with_metadata(body, "annotations", as_texts(annotations)) if annotations else body


def _apply_merges(
    target: PatchTarget | None, patches: list[Resource], rename: bool, rekind: bool, gathered: Accumulator
) -> None:
    for patch in patches:
        body = _read_back(patch.body.get()) if target else patch.body.get()
        for slot, resource in target.patched(gathered) if target else _by_id(patch.id, patch.origin, gathered):
            resource = resource.remembering() if rename or rekind else resource
            gathered.put(slot, _merge(resource, _less_identity(body, rename, rekind), gathered))


def _apply_by_id(patch: Resource, gathered: Accumulator) -> None:
    body = _less_identity(_read_back(patch.body.get()), False, False)
    for slot, resource in _by_id(patch.id, patch.origin, gathered):
        gathered.put(slot, _merge(resource, body, gathered))


def _by_id(wanted: Id, origin: Origin, gathered: Accumulator) -> list[tuple[int, Resource]]:
    if found := gathered.find(wanted, origin):
        return [found]
    gathered.miss(_no_target(wanted, gathered), origin)
    return []


def _no_target(wanted: Id, gathered: Accumulator) -> str:
    """Says how a patch misses the object of its kind and name, if there is one."""
    ids = (each for resource in gathered.resources.values() for each in resource.ids)
    near = next((each for each in ids if (each.gvk.kind, each.name) == (wanted.gvk.kind, wanted.name)), None)
    if near and near.gvk != wanted.gvk:
        return f"there is no {wanted} of this apiVersion to patch"
    if near and near.namespace != wanted.namespace:
        return f"this patch for {wanted.gvk.kind} {wanted.name} must name its namespace, {near.namespace}"
    return f"there is no {wanted} to patch"


def _read_back(patch: Map) -> Map:
    """A patch whose labels and annotations are text, as Kustomize has them on some routes, so `null` removes none."""
    metadata = patch.map("metadata").fork()
    for section in ("labels", "annotations"):
        if values := metadata.map(section):
            metadata[section] = as_texts(values)
        else:
            metadata.pop(section, None)
    return with_value(patch, "metadata", metadata)


def _less_identity(patch: Map, rename: bool, rekind: bool) -> Map:
    patch = with_value(patch, "metadata", metadata := patch.map("metadata").fork())
    patch.pop("apiVersion", None)
    metadata.pop("namespace", None)
    if not rename:
        metadata.pop("name", None)
    if not rekind:
        patch.pop("kind", None)
    return patch


def _merge(resource: Resource, patch: Map, gathered: Accumulator) -> Resource | None:
    if patch.get("$patch") == "replace":
        return resource  # Kustomize works out the replacement of a whole object, and never uses it
    before = resource.body.get()
    after = Merger(resource.spelling).merge(before, patch, gathered.schema.shapes.get(resource.id.gvk))
    if after is None:
        return None
    patched = resource.holding(_with_identity(spread(resource, before, after), before))
    patched.spelling = resource.spelling.after_merging(patch.document)
    return patched


def _with_identity(after: Map, before: Map) -> Map:
    """Puts back what a `$patch: replace` on the metadata has taken away."""
    metadata = before.map("metadata")
    for key in ("name", "namespace"):
        if metadata.get(key) and key not in after.map("metadata"):
            after = with_metadata(after, key, metadata[key], metadata.origin(key))
    return after
