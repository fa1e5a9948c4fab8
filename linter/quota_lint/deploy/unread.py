"""The gaps that unread overlays and files leave: what they may hold, and where that may land."""

from collections.abc import Iterator
from contextlib import suppress

from quota_lint.deploy.discovery import unparsed
from quota_lint.deploy.discovery.includes import Includes
from quota_lint.deploy.discovery.index import is_lfs_pointer, read_applied, text_of
from quota_lint.deploy.kinds import QUOTA_AND_LIMIT_KINDS, Kinds
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import EXCLUDE_FIX, Gap
from quota_lint.model.graph import Node
from quota_lint.model.objects import CLUSTER_SCOPED_KINDS, QUOTA_KINDS, GroupKind
from quota_lint.model.origin import Origin, Place
from quota_lint.render.kustomize.kustomization import pinned_namespace
from quota_lint.render.kustomize.secrets import harmless, is_secret_name
from quota_lint.source.reader import GIT_CRYPT, Reader
from quota_lint.source.scalars import Dialect
from quota_lint.source.tree import NO_SUCH_FILE

_PIPE_FIX = f"pipe the rendered manifests to `quota-lint - .`, and {EXCLUDE_FIX}"
_BRACES_FIX = "put `{{ }}` in quotes; an ApplicationSet that sets a field on a condition needs `templatePatch`"
_FLUX_GROUP = "kustomize.toolkit.fluxcd.io"


def failed_overlay(includes: Includes, folder: str, tops: list[Node], namespace: str, gap: Gap) -> Gap:
    """Narrows the gap of an overlay that cannot be built, by the files that the graph has beneath it."""
    reader = includes.reader
    if len(tops) == 1 and tops[0].kind == "overlay":
        namespace = namespace or pinned_namespace(reader, tops[0].name)
    landing = list(landing_places(includes, tops, namespace))
    names, quotas = {name for name, _ in landing}, {name for name, is_quota in landing if is_quota}
    gap = gap._replace(
        holds_quota=bool(quotas),
        unread_path=folder,
        quota_namespaces=frozenset(name or "" for name in quotas),
        notable=gap.notable or gap.cause is Cause.PAST_A_LIMIT,
    )
    if namespace:
        return gap.within(namespace)
    return gap.within(*map(str, names)) if names and None not in names else gap


def landing_places(includes: Includes, tops: list[Node], namespace: str = "") -> Iterator[tuple[str | None, bool]]:
    """Without a build: each namespace that these put something in (None if unknown), and whether that is a quota."""
    reader = includes.reader
    for file, pinned in includes.resource_files(tops, namespace):
        try:
            objects = read_applied(reader, file).objects
        except InputError:
            if unparsed.looks_like_manifest(text := text_of(reader, file)) or not text:
                is_quota = not QUOTA_KINDS.isdisjoint(unparsed.guess_kinds(text))
                names = [pinned] if pinned else unparsed.guess_namespaces(text) or [None]
                yield from ((name, is_quota) for name in names)
            continue
        for one in objects:
            if one.group_kind in QUOTA_KINDS or one.group_kind not in CLUSTER_SCOPED_KINDS:
                yield pinned or one.namespace, one.group_kind in QUOTA_KINDS


def broken_file(reader: Reader, kinds: Kinds, path: str, error: InputError) -> Gap:
    text = text_of(reader, path)
    if not text and reader.tree.head(path).startswith(GIT_CRYPT):
        return _absent(Cause.ENCRYPTED_FILE, f"{path} is encrypted", path, "unlock it")
    if not text and error.message == NO_SUCH_FILE:
        return _absent(Cause.DANGLING_LINK, f"{path} is a link to a file that is not there", path, "repair it")
    gap = Gap.of(error)._replace(unread_path=path)
    if error.message.startswith("not valid YAML") and "{{" in "".join(text.split("\n")[: error.origin.place.line][-1:]):
        gap = gap._replace(fix=_BRACES_FIX)
    return _holding(gap, text, unparsed.guess_kinds(text), kinds)


def piped_without_objects(reader: Reader, path: str) -> list[Gap]:
    """The gap that a generator leaves when it prints something, such as an error, that is no manifest."""
    _, strays = reader.manifest(path, Dialect.KUBECTL)
    message, fix = f"{path} holds no Kubernetes object", "check that the command which feeds it has not failed"
    return [
        Gap(Cause.LOST_INPUT, message, stray.origin, fix, everywhere=True, lost=True, notable=True)
        for stray in strays[:1]
    ]


def _absent(cause: Cause, message: str, path: str, fix: str) -> Gap:
    """The gap for a file whose content is elsewhere. Its name may show that it is a Secret."""
    gap = Gap(cause, message, Origin.at(Place(path)), f"{fix}, or {EXCLUDE_FIX}", unread_path=path)
    return harmless(gap) if is_secret_name(path) else gap._replace(hides_defaults=False).within(UNNAMED)


def unparsed_file(reader: Reader, kinds: Kinds, path: str, error: InputError, deployed: bool) -> list[Gap]:
    """The gap that a file leaves when it is not valid YAML. Unless it is `deployed`, it may be a template or data."""
    text = text_of(reader, path)
    if deployed or not text or not kinds.entries.isdisjoint(unparsed.guess_kinds(text)):
        return [broken_file(reader, kinds, path, error)]
    if not unparsed.looks_like_manifest(text):
        return foreign_file(reader, kinds, path)
    if unparsed.is_template(text):
        return [_foreign(Cause.TEMPLATE, path, error.origin, text, unparsed.guess_kinds(text), kinds)]
    return [broken_file(reader, kinds, path, error)]


def foreign_file(reader: Reader, kinds: Kinds, path: str) -> list[Gap]:
    """The gap that a template or another tool's file leaves, if it seems to hold objects."""
    text, language = text_of(reader, path), unparsed.other_format(path)
    origin = Origin.at(Place(path))
    if is_lfs_pointer(text, path):
        return [_absent(Cause.LFS_POINTER, f"the content of {path} is in Git LFS", path, "run `git lfs pull`")]
    if language:
        found = unparsed.guess_constructed_kinds(text) | (unparsed.guess_kinds(text) if "apiVersion" in text else set())
    else:
        found = set(_embedded_kinds(reader, path)) if "apiVersion" in text and "containers" in text else set()
    return [_foreign(language or Cause.OTHER_TOOL, path, origin, text, found, kinds)] if found else []


def _embedded_kinds(reader: Reader, path: str) -> Iterator[GroupKind]:
    """The kinds of the objects that lie deep in a file, as they do in an Ansible playbook."""
    with suppress(InputError):
        pending = [document.value for document in reader.documents(path, Dialect.KUBECTL) if not document.identity]
        for value in pending:
            if isinstance(value, dict) and str(value.get("apiVersion")).startswith("quota-lint/"):
                continue  # a snapshot, which shows a cluster and deploys nothing
            if isinstance(value, dict) and value.keys() >= {"apiVersion", "kind", "spec"}:
                yield str(value["apiVersion"]).rpartition("/")[0], str(value["kind"])
            elif isinstance(value, dict | list):
                pending += value.values() if isinstance(value, dict) else value


def _foreign(language: Cause, path: str, origin: Origin, text: str, found: set[GroupKind], kinds: Kinds) -> Gap:
    what = "a template" if language is Cause.TEMPLATE else language
    gap = Gap(
        language,
        f"{path} is {what}, and the objects that it makes are not counted",
        origin,
        _PIPE_FIX,
        unread_path=path,
    )
    if found and not any(map(kinds.is_sized, found)):
        gap = gap._replace(only_kinds=frozenset(kind for _, kind in found))
    return _holding(gap, text, found, kinds)


def _holding(gap: Gap, text: str, found: set[GroupKind], kinds: Kinds) -> Gap:
    """A gap for text that seems to hold the kinds `found`. What a Flux Kustomization deploys may land anywhere."""
    return gap._replace(
        namespaces=None if any(group == _FLUX_GROUP for group, _ in found) else unparsed.guess_namespaces(text),
        holds_quota=not QUOTA_KINDS.isdisjoint(found),
        notable=gap.notable or ("generate" in text and "kind: ResourceQuota" in text),  # a policy may make one
        hides_defaults=not text or not (QUOTA_AND_LIMIT_KINDS | kinds.entries).isdisjoint(found),
    )
