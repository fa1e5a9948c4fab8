"""The values of an environment, and the files that hold values."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from quota_lint.deploy.deployers.helmfile.files import Files
from quota_lint.deploy.deployers.helmfile.language import YAML
from quota_lint.deploy.deployers.helmfile.templates import StateTemplates
from quota_lint.deploy.deployers.releases import unread_values
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.origin import Origin, Place
from quota_lint.model.values import Map, Seq
from quota_lint.render.gotemplate.values import Struct
from quota_lint.render.helm.values import merge

DEFAULT = "default"

_EMPTY = Map.of(Origin.at(Place(".")))


class Environment(NamedTuple):
    """An environment, as far as the parts of a state file have filled it."""

    name: str
    kube_context: str = ""
    values: Map = _EMPTY
    defaults: Map = _EMPTY  # from a state file's own `values`
    unread: tuple[Gap, ...] = ()  # one for each source of values that is out of reach

    def under(self, top: Environment | None) -> Environment:
        if top is None:
            return self
        values, defaults = merged_parts(self.values, top.values), merged_parts(self.defaults, top.defaults)
        unread = tuple(dict.fromkeys((*self.unread, *top.unread)))
        return Environment(self.name, top.kube_context or self.kube_context, values, defaults, unread)

    def templates(self, files: Files) -> StateTemplates:
        """The means to render templates that see this environment."""
        own = Struct(Name=self.name, KubeContext=self.kube_context, Values=self.values, Defaults=self.defaults)
        values = merged_parts(self.defaults, self.values)
        data = Struct(Environment=own, Namespace="", Values=values, StateValues=values)
        return StateTemplates(files, data, next(iter(self.unread), None))


def merged_parts(base: Any, top: Any) -> Any:
    """How helmfile merges what two parts give. Null changes nothing, and a list that holds one merges by index."""
    if isinstance(base, Map) and isinstance(top, Map):
        if not (base and top):
            return base or top
        result = base.fork()
        for key, value in top.items():
            if value is not None or key not in base:
                result.put(key, merged_parts(base.get(key), value), top.origin(key))
        return result
    if isinstance(base, Seq) and isinstance(top, Seq) and None in top:
        entries = base.entries() + top.entries()[len(base) :]
        for index, (item, origin) in enumerate(top.entries()[: len(base)]):
            if item is not None:
                entries[index] = merged_parts(base[index], item) if isinstance(item, Map) else item, origin
        return top.holding(entries)
    return top


def environment_values(
    entries: Seq, folder: str, templates: StateTemplates, required: bool = True, first_wins: bool = False
) -> tuple[Map, list[Gap]]:
    """A list of maps and of patterns for values files, merged, and a gap for each entry that is out of reach."""
    result, gaps = _EMPTY, list[Gap]()
    for entry, origin in entries.entries():
        try:
            for source in _sources(entry, origin, folder, templates.files, required):
                seeing = templates
                if first_wins and isinstance(source, str):
                    result, seeing = _with_earlier_values(result, templates)
                layer = seeing.values(source, YAML) if isinstance(source, str) else source
                result = merged_parts(layer, result) if first_wins else merge(result, layer)
                gaps += templates.files.unknowns.gaps_in(list(layer))
        except OutOfReachError as error:
            gaps.append(error.gap)
    return result, gaps


def _with_earlier_values(earlier: Map, templates: StateTemplates) -> tuple[Map, StateTemplates]:
    """Under `mergeStrategy: fallback` a file sees those before it. helmfile changes their maps to show it."""
    seen, changed = merge(earlier, templates.data["Values"]), earlier.fork()
    changed.update({key: seen[key] for key in earlier if type(earlier[key]) is type(seen[key]) is Map})
    return changed, templates._replace(data=Struct(templates.data, Values=seen, StateValues=seen))


def _sources(entry: Any, origin: Origin, folder: str, files: Files, required: bool) -> Iterator[Map | str]:
    """An entry that is a map, or else each file that it names."""
    if isinstance(entry, Map):
        yield entry
        return
    for file in files.matching(folder, reference(entry, origin), origin, required):
        if file.endswith(".hcl"):
            raise OutOfReachError(unread_values(f"{file} is HCL, which is not evaluated", origin))
        yield file


def reference(entry: Any, origin: Origin) -> str:
    if not isinstance(entry, str):
        raise InputError("this entry must be a map, or the name of a file", origin)
    return entry


def secret_values(entry: Any, origin: Origin, folder: str, files: Files, required: bool) -> Iterator[Map]:
    """The keys of an entry of `secrets`, each with an unknown value. Raises OutOfReachError if they are hidden too."""
    if isinstance(entry, Map):
        yield _hidden(entry, files.unknowns.value("these values are secrets", origin), origin)
        return
    for file in files.matching(folder, reference(entry, origin), origin, required):
        files.read[file] = None
        try:
            values = files.reader.settings(file)
        except InputError:
            values = _EMPTY
        if "sops" not in values or values.keys() == {"data", "sops"}:  # SOPS keeps what is not YAML under `data`
            raise OutOfReachError(unread_values(f"the values in {file} are secrets", origin))
        unknown = files.unknowns.value(f"the values in {file} are secrets", origin)
        yield _hidden({key: value for key, value in values.items() if key != "sops"}, unknown, origin)


def _hidden(value: Any, unknown: str, origin: Origin) -> Any:
    """A value's shape. It is blamed on `origin`, so that no report shows a line of a secrets file."""
    if isinstance(value, dict):
        return Map.of(origin, {key: _hidden(inner, unknown, origin) for key, inner in value.items()})
    return Seq.of(origin, (_hidden(item, unknown, origin) for item in value)) if isinstance(value, list) else unknown
