"""Finds and reads a kustomization file, and lists the paths that it names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.graph import Relation
from quota_lint.model.origin import Origin, Place
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.render.kustomize.fields import KUSTOMIZATION, conform, known_fields
from quota_lint.render.kustomize.older import has_bare_patches, older_gap, with_patches_renamed
from quota_lint.source.documents import embedded_documents
from quota_lint.source.manifests import read_manifest
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import Dialect
from quota_lint.source.tree import Tree, join

FILE_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
CHART_HOME = "charts"
KSOPS = "ksops"
CHART_PLUGIN = "HelmChartInflationGenerator"

_API_VERSIONS = {"Kustomization": "kustomize.config.k8s.io/v1beta1", "Component": "kustomize.config.k8s.io/v1alpha1"}
_PLUGIN_FIELDS = ("generators", "transformers", "validators")
_PATCH_FIELDS = frozenset({"patches", "patchesstrategicmerge", "patchesjson6902", "replacements", "transformers"})
# In lower case, the fields at any depth of a kustomization or a built-in plugin that hold paths or lead to some.
_PATH_FIELDS = _PATCH_FIELDS | {
    *("resources", "bases", "components", "crds", "configurations", "openapi", "path", "paths", *_PLUGIN_FIELDS),
    *("configmapgenerator", "secretgenerator", "files", "envs", "env"),
    *("helmcharts", "valuesfile", "additionalvaluesfiles"),
}
_LISTED_WORD = regex(r"""(?:- |[\[,]) *["']?([\w./-]*\w)""")
_NAMESPACE = regex(r"""^namespace: *["']?([a-z\d-]+)""", re.MULTILINE)
_GUESSED_FROM = 100_000  # characters


class NamedPath(NamedTuple):
    path: str
    relation: Relation
    origin: Origin


def find_kustomization(tree: Tree, folder: str) -> str | None:
    entries = tree.entries(folder)
    for name in FILE_NAMES:
        if name in entries:
            return join(folder, name)
    return None


def read_kustomization(reader: Reader, folder: str) -> Map:
    """A folder's kustomization, with field names in canonical case. Raises InputError."""
    return reader.parsed(_conformed, folder)


def _conformed(reader: Reader, folder: str) -> Map:
    written = _settings(reader, folder)
    written = with_patches_renamed(written) if has_bare_patches(written) else written
    return _checked(reader, folder, conform(written, KUSTOMIZATION))


def bare_patches(reader: Reader, folder: str) -> Iterator[Gap]:
    """The gap for a kustomization that lists its `patches` as only Kustomize 4 allows."""
    with suppress(InputError):
        if has_bare_patches(written := _settings(reader, folder)):
            origin = written.seq("patches").origin(0)
            yield older_gap("a bare entry under `patches`", origin, "write each entry as `path: FILE`")


def read_leniently(reader: Reader, folder: str) -> tuple[Map, bool]:
    """A kustomization less its unknown fields, as Flux reads it; and whether it had none. Raises InputError."""
    with suppress(InputError):
        return read_kustomization(reader, folder), True
    conformed = conform(_settings(reader, folder), KUSTOMIZATION, strict=False)
    return _checked(reader, folder, known_fields(conformed, KUSTOMIZATION)), False


def _checked(reader: Reader, folder: str, kustomization: Map) -> Map:
    if len(reader.tree.entries(folder).keys() & FILE_NAMES) > 1:
        raise InputError("this folder has more than one kustomization file", kustomization.origin())
    _check_header(kustomization)
    return kustomization


def is_component(reader: Reader, folder: str) -> bool:
    with suppress(InputError):
        return read_kustomization(reader, folder).text("kind") == "Component"
    return False


def pinned_namespace(reader: Reader, folder: str) -> str:
    """The `namespace` of a kustomization. For one that does not parse, what it seems to be."""
    try:
        return _settings(reader, folder).text("namespace")
    except InputError as error:
        found = _NAMESPACE.search(reader.texts.get(error.origin.path, ""))
        return found[1] if found else ""


def _settings(reader: Reader, folder: str) -> Map:
    path = find_kustomization(reader.tree, folder)
    if path is None:
        raise InputError(f"{folder} has no kustomization.yaml", Origin.at(Place(folder)))
    return reader.settings(reader.tree.real(path))


def _check_header(kustomization: Map) -> None:
    kind = kustomization.text("kind") or "Kustomization"
    if kind not in _API_VERSIONS:
        raise InputError("kind must be Kustomization or Component", kustomization.origin("kind"))
    if kustomization.text("apiVersion") not in ("", _API_VERSIONS[kind]):
        raise InputError(f"a {kind} must have apiVersion {_API_VERSIONS[kind]}", kustomization.origin("apiVersion"))


def references(reader: Reader, folder: str) -> list[NamedPath]:
    """Every local path that the kustomization names, even one that Kustomize would refuse. Never raises."""
    found: list[NamedPath] = []
    try:
        found += _named(reader, folder, _settings(reader, folder))
        kustomization = read_kustomization(reader, folder)
    except InputError as error:
        named = {each.path for each in found}
        return found + [each for each in _guessed(reader, folder, error.origin) if each.path not in named]
    with suppress(InputError):
        for field in _PLUGIN_FIELDS:
            for entry, origin in entries_of(kustomization, field):
                with suppress(InputError, OutOfReachError):
                    found += _named_by_plugins(reader, folder, entry, origin)
        for chart in kustomization.maps("helmCharts"):
            found += _chart(reader.tree, folder, chart, kustomization.map("helmGlobals"))
    return found


def _guessed(reader: Reader, folder: str, origin: Origin) -> Iterator[NamedPath]:
    """The paths that a broken kustomization seems to list, which show whether it holds a quota."""
    for word in dict.fromkeys(_LISTED_WORD.findall(reader.texts.get(origin.path, "")[:_GUESSED_FROM])):
        yield from _existing(reader.tree, folder, word, Relation.INCLUDES, origin)


def entries_of(kustomization: Map, field: str) -> list[tuple[str, Origin]]:
    return kustomization.seq(field).entries() if field in kustomization else []


def is_inline(entry: str) -> bool:
    """Whether an entry is YAML, in a field that takes either that or a path."""
    return "\n" in entry or entry.startswith("{")


def chart_folder(chart: Map, settings: Map) -> str:
    """Where Kustomize looks for a chart before it pulls one, from the kustomization's folder."""
    home, name = settings.text("chartHome") or CHART_HOME, chart.text("name")
    if chart.text("repo") and chart.text("version"):
        return f"{home}/{name}-{chart['version']}/{name}"
    return f"{home}/{name}"


def _chart(tree: Tree, folder: str, chart: Map, settings: Map) -> Iterator[NamedPath]:
    return _existing(tree, folder, chart_folder(chart, settings), Relation.INCLUDES, chart.origin("name"))


def _named_by_plugins(reader: Reader, folder: str, entry: str, origin: Origin) -> Iterator[NamedPath]:
    if is_inline(entry):
        documents = embedded_documents(entry, origin, Dialect.KUSTOMIZE)
    else:
        documents = reader.documents(reader.tree.resolve(folder, entry, origin), Dialect.KUSTOMIZE)
    for plugin in read_manifest(
        document for document in documents if "builtin" in document.text or KSOPS in document.text
    ).objects:
        relation = Relation.PATCHES if "Transformer" in plugin.kind else Relation.INCLUDES
        yield from _named(reader, folder, plugin.body, relation)
        if plugin.kind == CHART_PLUGIN:
            yield from _chart(reader.tree, folder, plugin.body, plugin.body)


def _named(reader: Reader, folder: str, record: Map, relation: Relation = Relation.INCLUDES) -> Iterator[NamedPath]:
    for key, value in record.items():
        if (field := key.lower()) not in _PATH_FIELDS:
            continue
        how = Relation.PATCHES if field in _PATCH_FIELDS else relation
        entries: list[tuple[Any, Origin]] = value.entries() if type(value) is Seq else [(value, record.origin(key))]
        for entry, origin in entries:
            if type(entry) is Map:
                yield from _named(reader, folder, entry, how)
            elif isinstance(entry, str) and entry and not is_inline(entry):
                path = entry.rpartition("=")[2] if field == "files" else entry
                yield from _existing(reader.tree, folder, path, how, origin)


def _existing(tree: Tree, folder: str, written: str, relation: Relation, origin: Origin) -> Iterator[NamedPath]:
    try:
        path = tree.resolve(folder, written, origin)
    except (InputError, OutOfReachError):
        return
    if tree.type_of(path):
        yield NamedPath(path, relation, origin)
