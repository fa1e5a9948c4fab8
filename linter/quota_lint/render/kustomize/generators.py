"""ConfigMap and Secret generators, and the hash that ends their names. No message here quotes a value."""

import posixpath
from binascii import b2a_base64
from collections.abc import Iterator
from functools import lru_cache, partial

from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin, Place
from quota_lint.model.values import Map
from quota_lint.render.kustomize.accumulator import Accumulator, Step
from quota_lint.render.kustomize.build_metadata import with_origin_annotation
from quota_lint.render.kustomize.edits import as_texts, overlaid, with_metadata, with_value
from quota_lint.render.kustomize.folder import Folder
from quota_lint.render.kustomize.printing import go_json
from quota_lint.render.kustomize.resource import Resource, SourceFile
from quota_lint.render.kustomize.secrets import AbsentInputError, harmless
from quota_lint.render.kustomize.spelling import text_of

_BASE64_LINE = 70
_HASH_LETTERS = str.maketrans("013ae", "ghkmt")

_Pair = tuple[str, bytes, Origin]


def generator_step(folder: Folder, kind: str, entry: Map, shared_options: Map, file: SourceFile | None = None) -> Step:
    origin, options = entry.origin("name"), entry.map("options")
    metadata = Map.of(origin)
    for key in ("name", "namespace"):
        if entry.text(key):
            metadata.put(key, entry[key], entry.origin(key))
    for key in ("labels", "annotations"):
        if pairs := overlaid(shared_options.map(key), options.map(key)):
            metadata[key] = as_texts(pairs)
    body = Map.of(origin, {"apiVersion": "v1", "kind": kind, "metadata": metadata})
    if kind == "Secret":
        body |= {"type": entry.text("type") or "Opaque", "data": Map.of(origin)}
    if options.flag("immutable") or shared_options.flag("immutable"):
        body["immutable"] = True
    missing = None
    try:
        _fill(body, _pairs(folder, entry))
    except AbsentInputError as error:  # a ConfigMap's values may be copied into a workload, and a Secret's are not
        missing = harmless(error.gap) if kind == "Secret" else error.gap._replace(hides_defaults=False)
    except InputError as error:  # a report would show the line, and with it the Secret's value
        raise type(error)(error.message, origin if kind == "Secret" else error.origin) from None
    resource = Resource(Object.of(body), file)
    resource.hashed = not (options.flag("disableNameSuffixHash") or shared_options.flag("disableNameSuffixHash"))
    return partial(add_generated, resource, entry.text("behavior"), missing=missing)


def _fill(body: Map, pairs: Iterator[_Pair]) -> None:
    seen = set()
    for key, value, origin in pairs:
        if key in seen:
            raise InputError("this generator is given one key twice", origin)
        seen.add(key)
        try:
            section, text = "data", _base64(value) if body["kind"] == "Secret" else value.decode()
        except UnicodeDecodeError:
            section, text = "binaryData", _base64(value)
        body.setdefault(section, Map.of(body.origin())).put(key, text, origin)


def _base64(value: bytes) -> str:
    text = b2a_base64(value, newline=False).decode()
    if len(text) < _BASE64_LINE:
        return text
    return "".join(f"{text[start : start + _BASE64_LINE]}\n" for start in range(0, len(text), _BASE64_LINE))


def _pairs(folder: Folder, entry: Map) -> Iterator[_Pair]:
    old_style = [(entry["env"], entry.origin("env"))] if entry.text("env") else []
    for reference, origin in (*entry.seq("envs").entries(), *old_style):
        folder.require_decrypted(path := folder.file(reference, origin), origin)
        yield from _env_file(folder, path)
    for literal, origin in entry.seq("literals").entries():
        key, equals, value = literal.partition("=")
        if not (key and equals):
            raise InputError("a literal must be of the form key=value", origin)
        is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
        yield key, (value[1:-1] if is_quoted else value).encode(errors="replace"), Map.of(origin).origin()
    for source, origin in entry.seq("files").entries():
        key, equals, reference = source.rpartition("=")
        if equals and (not key or not reference or "=" in key):
            raise InputError("a file must be given as path or key=path", origin)
        try:
            content = folder.reader.tree.read(folder.file(reference, origin))
        except InputError as error:  # it may be a literal, put under `files` by mistake
            raise type(error)("a file of this generator is not there, or cannot be read", origin) from None
        yield key or posixpath.basename(reference), content, Map.of(origin).origin()


def _env_file(folder: Folder, path: str) -> Iterator[_Pair]:
    for number, line in enumerate(folder.reader.text(path).split("\n"), 1):
        key, _, value = line.lstrip().partition("=")
        if key and not key.startswith("#"):
            yield key, value.encode(), folder.line(Place(path, number, 1, len(line) + 1))


def add_generated(resource: Resource, behavior: str, gathered: Accumulator, missing: Gap | None = None) -> None:
    if missing:
        gathered.lose(missing)
    found = gathered.find(resource.id, resource.origin)
    if found is None:
        if behavior in ("merge", "replace"):
            gathered.miss(f"there is no {resource.id} to {behavior}", resource.origin)
        gathered.add([resource], resource.origin)
    elif behavior in ("merge", "replace"):
        if behavior == "replace" and gathered.origin_root:
            resource = with_origin_annotation(resource, gathered.origin_root)
        gathered.put(found[0], _combined(found[1], resource, behavior == "merge"))
    else:
        raise InputError(f"{resource.id} exists already, so behavior must be merge or replace", resource.origin)


def _combined(old: Resource, new: Resource, keep_data: bool) -> Resource:
    before, body = old.body.get(), new.body.get()
    for key in ("labels", "annotations"):
        if pairs := overlaid(as_texts(before.map("metadata", key)), body.map("metadata", key)):
            body = with_metadata(body, key, pairs)
    body = with_metadata(body, "name", old.id.name)
    body = with_value(body, "metadata", metadata := body.map("metadata").fork())
    metadata.pop("namespace", None)
    if old.namespace:
        metadata.put("namespace", old.namespace, before.map("metadata").origin("namespace"))
    for key in ("data", "binaryData") if keep_data else ():
        body[key] = overlaid(as_texts(before.map(key)), body.map(key))
        if not body[key]:
            del body[key]
    combined = old.holding(body)
    combined.hashed = old.hashed and new.hashed
    return combined


def add_hashes(gathered: Accumulator) -> None:
    if any(resource.hashed for resource in gathered.resources.values()):
        gathered.transform(_with_hash)


def _with_hash(resource: Resource) -> Resource:
    if not resource.hashed:
        return resource
    body, kind = resource.body.get(), resource.id.gvk.kind
    content: dict[str, object] = {"kind": kind, "name": ""}
    for key in ("data", "type") if kind == "Secret" else ("data",):
        value = body.get(key, "")
        content[key] = value if type(value) is Map else text_of(value, body.origin(key))
    extra = "stringData" if kind == "Secret" else "binaryData"
    if type(body.get(extra)) is Map:
        content[extra] = body[extra]
    data = content["data"]
    if kind != "Secret" and extra not in content and type(data) is Map and set(map(type, data.values())) == {str}:
        digest = _digest_of_texts(kind, tuple(data.items()))
    else:
        digest = _digest(content)
    return resource.remembering().holding(with_metadata(body, "name", f"{resource.id.name}-{digest}"))


@lru_cache(maxsize=1024)
def _digest_of_texts(kind: str, data: tuple[tuple[str, str], ...]) -> str:
    """The hash of some texts. It is cached, since every overlay of a base hashes the same files again."""
    return _digest({"kind": kind, "name": "", "data": dict(data)})


def _digest(content: dict[str, object]) -> str:
    from hashlib import sha256

    return sha256(go_json(content).encode(errors="replace")).hexdigest()[:10].translate(_HASH_LETTERS)
