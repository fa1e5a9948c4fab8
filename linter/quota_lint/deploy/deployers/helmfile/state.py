"""Loads one state file for one environment: its parts, its bases, and the environment's values."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from quota_lint.deploy.deployers.helmfile.environment import Environment, environment_values, secret_values
from quota_lint.deploy.deployers.helmfile.files import Files, must_exist
from quota_lint.deploy.deployers.helmfile.language import YAML
from quota_lint.deploy.deployers.helmfile.templates import Source
from quota_lint.deploy.deployers.helmfile.unknowns import PLACEHOLDER
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq
from quota_lint.render.helm.values import merge
from quota_lint.source.documents import Document, first_map, split_documents
from quota_lint.source.tree import parent

_SEPARATOR = "\n---\n"
_DEFINES_VALUES = re.compile(r"^(?:environments|values):", re.MULTILINE)
_BEARS_ON_ENVIRONMENTS = re.compile(
    r"""\b(?:environments|bases)["']?:|^["']?values|^ *\{\{.*(?:tpl|include|readFile)""", re.MULTILINE
)
_ESCAPED_TEMPLATE = re.compile(r"\{\{ *`[^`]*\{\{[^`]*\.(?:Release|Environment|Values)\b")
_FILLED_LATER = ("releases", "templates", "hooks")  # their templates are filled in for each release


class StateFile(NamedTuple):
    path: str
    spec: Map  # its parts and bases, merged
    environment: Environment
    unread: list[Gap]  # its bases that are out of reach
    changed_templates: dict[str, Map]  # the release templates that its releases have changed so far

    @property
    def folder(self) -> str:
        return parent(self.path)


class StateLoader:
    """Loads the state file at `path`. `overrides` are the values that the helmfile above it gives."""

    def __init__(self, files: Files, path: str, overrides: Environment | None = None) -> None:
        self.environments: dict[str, Origin] = {}  # those that it has been seen to declare, even if it fails
        self._files = files
        self._path = path
        self._folder = parent(path)
        self._overrides = overrides
        self._unread: list[Gap] = []
        self._is_before_v1 = False
        self._skips_releases = False
        self._first_declared: set[str] = set()  # the environments of the first part that has any

    def passes_over(self, name: str, has_failed: bool) -> bool:
        """Whether helmfile leaves this file out of an environment, as far as `load` has seen."""
        return name not in self._first_declared if self._first_declared else not (self._overrides or has_failed)

    def load(self, name: str) -> StateFile:
        """The state file in the environment `name`. Raises InputError or OutOfReachError."""
        spec, environment = self._file(self._path, Environment(name), is_base=False)
        return StateFile(self._path, spec, environment, list(dict.fromkeys(self._unread)), {})

    def find_environments(self, name: str) -> None:
        """Fills `environments`, from only those files that may bear on them. Loading one of them reports any error."""
        self._skips_releases = True
        with suppress(InputError, OutOfReachError):
            self.load(name)

    def _file(self, path: str, environment: Environment, is_base: bool) -> tuple[Map, Environment]:
        """A file's spec and environment. Each part sees the values of those before it, and replaces their lists."""
        text, line = self._files.text(path), 1
        self._is_before_v1 = self._is_before_v1 or self._needs_helmfile_0(path, text)
        spec = Map.of(Source(path, text).origin())
        for part in text.split(_SEPARATOR):
            first_line, line = line, line + part.count("\n") + 2
            if self._skips_releases and not _BEARS_ON_ENVIRONMENTS.search(part):
                continue
            source, seen = Source(path, part, first_line), environment.under(self._overrides)
            own, environment = self._part(source, self._first_pass(source, seen, is_base), seen, is_base)
            spec = combined(spec, own, appends=False)
        return spec, environment

    def _needs_helmfile_0(self, path: str, text: str) -> bool:
        """Whether a file needs helmfile 0, in which every state file is a template, and a part sees its own values."""
        if path.endswith(".gotmpl"):
            parts = text.split(_SEPARATOR)
            return any("\nenvironments:" in f"\n{part}" and "\nreleases:" in f"\n{part}" for part in parts)
        if "{{" not in text:
            return False
        try:
            specs = [first_map([each], "", Origin(each)) for each in self._files.reader.documents(path, YAML)]
        except InputError:
            return True
        early = [value for spec in specs for key, value in spec.items() if key not in _FILLED_LATER]
        return "{{" in str(early) or _ESCAPED_TEMPLATE.search(text) is not None

    def _first_pass(self, source: Source, seen: Environment, is_base: bool) -> Environment:
        """The environment that a part's template sees."""
        if self._is_before_v1 and "Values" in source.text and _DEFINES_VALUES.search(source.text):
            unread = list(self._unread)
            stand_in = Gap(Cause.UNREAD_VALUES, "", source.origin())  # for the values that the part has yet to define
            lenient = seen._replace(unread=(stand_in,))
            with suppress(InputError, OutOfReachError):
                found = self._part(source, lenient, seen, is_base)[1]
                seen = found._replace(unread=tuple(gap for gap in found.unread if gap.message))
            self._unread = unread
        return seen

    def _part(self, source: Source, shown: Environment, seen: Environment, is_base: bool) -> tuple[Map, Environment]:
        if source.path.endswith(".gotmpl") or (self._is_before_v1 and "{{" in source.text):
            documents = shown.templates(self._files).documents(source, self._folder, YAML)
        else:
            parts = split_documents(source.text)
            documents = [Document(source.path, text, source.first_line + line - 1, YAML) for text, line in parts]
        spec = Map.of(source.origin())
        for document in documents:
            spec = combined(spec, first_map([document], "a state file", source.origin()))
        if is_base and spec.get("bases"):
            raise InputError("a base cannot have bases of its own", spec.origin("bases"))
        unread = len(self._unread)
        layers = [*self._bases(spec, seen), spec]
        seen = seen._replace(unread=(*seen.unread, *self._unread[unread:]))
        spec = layers[0]
        for layer in layers[1:]:
            spec = combined(spec, layer)
        environments = map_of(spec, "environments", self._files)
        self.environments |= {name: environments.origin(name) for name in environments}
        if not (is_base or self._first_declared):
            self._first_declared = set(environments)
        return spec, self._with_values(spec, seen)

    def _bases(self, spec: Map, seen: Environment) -> Iterator[Map]:
        for entry, origin in entries_of(spec, "bases"):
            try:
                if not isinstance(entry, str):
                    raise InputError("each entry of bases must be the name of a file", origin)
                self._files.mention(self._folder, entry, origin)
                if not self._files.reader.tree.is_file(path := self._files.path(self._folder, entry, origin)):
                    raise InputError(f"there is no file {path}", origin)
                yield self._file(path, seen, is_base=True)[0]
            except OutOfReachError as error:
                self._unread.append(error.gap)

    def _with_values(self, spec: Map, seen: Environment) -> Environment:
        """The environment once a part's own values and secrets are added."""
        files, templates = self._files, seen.templates(self._files)
        if seen.name not in spec.map("environments") and not spec.get("values"):
            return seen
        own = map_of(spec.map("environments"), seen.name, files)
        if (strategy := files.unknowns.known(own.text("mergeStrategy"))) not in ("", "override", "fallback"):
            raise InputError("mergeStrategy must be override or fallback", own.origin("mergeStrategy"))
        first_wins = strategy == "fallback"
        values, gaps = environment_values(list_of(own, "values"), self._folder, templates, must_exist(own), first_wins)
        for entry, origin in entries_of(own, "secrets"):
            try:
                values = merge(values, *secret_values(entry, origin, self._folder, files, must_exist(own, spec)))
            except OutOfReachError as error:
                gaps.append(error.gap)
        defaults, more_gaps = environment_values(list_of(spec, "values"), self._folder, templates)
        result = seen.under(Environment(seen.name, values=values, unread=(*gaps, *more_gaps)))
        return result._replace(
            kube_context=seen.kube_context or own.text("kubeContext"), defaults=merge(seen.defaults, defaults)
        )


def map_of(holder: Map, key: str, files: Files) -> Map:
    """A map. Raises OutOfReachError if it is unknown as a whole."""
    if isinstance(holder.get(key), str):
        files.unknowns.known(holder[key])
    return holder.map(key)


def list_of(holder: Map, key: str) -> Seq:
    """A list. One that is unknown as a whole has one unknown entry."""
    value = holder.get(key)
    return (
        Seq.of(holder.origin(key), [value]) if isinstance(value, str) and PLACEHOLDER.search(value) else holder.seq(key)
    )


def entries_of(holder: Map, key: str) -> list[tuple[object, Origin]]:
    return list_of(holder, key).entries()


def combined(base: Map, top: Map, appends: bool = True) -> Map:
    """Two specs merged. What is empty in `top` changes nothing; a template or a label replaces one of its name."""
    result = base.fork()
    for key, value in top.items():
        old = base.get(key)
        if old is not None and not value:  # so a release's `installed: false` does not undo its template's `true`
            continue
        if isinstance(old, Seq) and isinstance(value, Seq) and appends:
            value = value.holding([*old.entries(), *value.entries()])
        elif isinstance(old, Map) and isinstance(value, Map):
            value = _combined_maps(key, old, value, appends)
        result.put(key, value, top.origin(key))
    return result


def _combined_maps(key: str, old: Map, new: Map, appends: bool) -> Map:
    if key == "helmDefaults":
        return combined(old, new, appends)
    result = old.fork()
    for name, value in new.items():
        if key == "environments" and isinstance(old.get(name), Map) and isinstance(value, Map | None):
            value = _combined_environments(old[name], new.map(name))
        result.put(name, value, new.origin(name))
    return result


def _combined_environments(old: Map, new: Map) -> Map:
    result = combined(old, new)
    if result.text("mergeStrategy") == "fallback":
        result.put("values", list_of(combined(new, old), "values"), result.origin("values"))
    return result
