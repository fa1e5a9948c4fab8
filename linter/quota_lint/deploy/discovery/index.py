"""Which files are manifests, and what kinds they hold. A text search picks the files, and the parser decides."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from quota_lint.deploy.discovery import unparsed
from quota_lint.deploy.kinds import UNVERSIONED_KINDS
from quota_lint.model.errors import InputError
from quota_lint.model.objects import GroupKind, Object
from quota_lint.model.regex import regex
from quota_lint.source.documents import Document
from quota_lint.source.manifests import Manifest
from quota_lint.source.reader import GIT_CRYPT, Reader
from quota_lint.source.scalars import Dialect

# Other tools borrow `apiVersion` and `kind` for their own settings.
_NOT_APPLIED = ("kustomize.config.k8s.io", "skaffold", "kind.x-k8s.io", "backstage.io", "kubeadm.k8s.io", "viaduct.ai")
_AFTER_KIND = regex(r"""kind["']?\s*+[:=]\s*+["']?(\w*)""")


def real_path(reader: Reader, path: str) -> str:
    """The file that a link stands for, or else the path itself. Raises InputError."""
    return path if path in reader.texts else reader.tree.real(path)


def is_lfs_pointer(text: str, path: str) -> bool:
    """Whether Git LFS holds a YAML file's content. JSON there is nearly always data."""
    return text.startswith("version https://git-lfs.") and not path.endswith(".json")


def text_of(reader: Reader, path: str) -> str:
    """A file's text, or nothing if it cannot be read."""
    try:
        return reader.text(real_path(reader, path))
    except InputError:
        return ""


def may_hold_objects(reader: Reader, path: str) -> bool:
    """Whether a file is worth parsing. True for one that cannot be opened, so that it is reported."""
    try:
        text = reader.text(real_path(reader, path))
    except InputError:
        head = reader.tree.head(path)
        return not head or head.startswith(GIT_CRYPT) or b"apiVersion" in head
    return "apiVersion" in text or "kind" in text or is_lfs_pointer(text, path)


def is_manifest(reader: Reader, path: str, dialect: Dialect = Dialect.KUBECTL) -> bool:
    """Whether a file holds Kubernetes objects, or was meant to and is broken."""
    if not may_hold_objects(reader, path):
        return False
    try:
        return any(read_applied(reader, path, dialect))
    except InputError:
        return not (text := text_of(reader, path)) or unparsed.looks_like_manifest(text)


def read_applied(reader: Reader, path: str, dialect: Dialect = Dialect.KUBECTL) -> Manifest:
    """The objects in a file that are meant for a cluster, and the documents that the cluster would refuse."""
    objects, strays = reader.manifest(path := real_path(reader, path), dialect)
    objects = [one for one in objects if _is_applied(one)]
    if strays and not objects and not any(map(_lacks_only_its_kind, reader.documents(path, dialect))):
        strays = []
    return Manifest(objects, strays)


def _is_applied(one: Object) -> bool:
    if not one.api_version:
        return one.group_kind in UNVERSIONED_KINDS and bool(one.name) and "spec" in one.body
    is_foreign = one.group_kind[0] in _NOT_APPLIED or one.kind.startswith("ENC[")  # or wholly encrypted by SOPS
    # With no name, the body is already built.
    return not is_foreign and bool(one.name or "metadata" in one.body)


def _lacks_only_its_kind(document: Document) -> bool:
    value = None if document.identity else document.value
    return isinstance(value, dict) and "apiVersion" in value and "metadata" in value and not value.get("kind")


def objects_in(reader: Reader, path: str) -> list[Object]:
    """The objects in a file as they are written. A broken file has none."""
    with suppress(InputError):
        return read_applied(reader, path).objects
    return []


def kinds_in(reader: Reader, path: str) -> set[GroupKind]:
    """The kinds in a file. For a broken one, those that it seems to have."""
    try:
        return {one.group_kind for one in read_applied(reader, path).objects}
    except InputError:
        return unparsed.guess_kinds(text_of(reader, path))


class KindIndex:
    """Finds the files that hold a kind, and parses only those in which its name and group occur."""

    def __init__(self, reader: Reader, files: list[str]) -> None:
        self._reader = reader
        self._texts = {file: text_of(reader, file) for file in files}
        self._naming: dict[str, set[str]] = defaultdict(set)  # the files, by each word that follows `kind:` in them
        for file, text in self._texts.items():
            for word in set(_AFTER_KIND.findall(text)):
                self._naming[word.removesuffix("List")].add(file)
        self._holding: dict[frozenset[GroupKind], dict[str, None]] = {}

    def holding(self, kinds: frozenset[GroupKind]) -> dict[str, None]:
        """The files that hold an object of one of these kinds, in path order."""
        if kinds not in self._holding:
            likely = {file for kind in kinds for file in self._likely(*kind)}
            files = filter(likely.__contains__, self._texts)
            self._holding[kinds] = {file: None for file in files if not kinds.isdisjoint(kinds_in(self._reader, file))}
        return self._holding[kinds]

    def _likely(self, group: str, kind: str) -> Iterator[str]:
        """No word follows `kind:` where an alias, a tag or a comment does, and such a file may hold any kind."""
        files = (*self._naming[kind.removesuffix("List")], *self._naming[""])
        return (file for file in files if kind in self._texts[file] and group in self._texts[file])

    def objects(self, kinds: frozenset[GroupKind]) -> Iterator[Object]:
        """The objects of these kinds, as they are written."""
        for file in self.holding(kinds):
            yield from (one for one in objects_in(self._reader, file) if one.group_kind in kinds)
