"""The values that helmfile gives Helm for one release."""

from collections.abc import Iterator
from typing import Any

from quota_lint.deploy.deployers.helmfile.environment import reference, secret_values
from quota_lint.deploy.deployers.helmfile.files import must_exist
from quota_lint.deploy.deployers.helmfile.specs import text_of
from quota_lint.deploy.deployers.helmfile.state import StateFile, entries_of
from quota_lint.deploy.deployers.helmfile.templates import StateTemplates
from quota_lint.deploy.deployers.helmfile.unknowns import may_hold_unknowns
from quota_lint.deploy.deployers.releases import Values, typed_parameter
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.render.helm.release import set_value
from quota_lint.source.scalars import Dialect, as_text


class ReleaseValues:
    """Reads the entries of one release that give values. Its methods raise InputError."""

    def __init__(self, spec: Map, state: StateFile, templates: StateTemplates) -> None:
        self.gaps: list[Gap] = []
        self._set_from_files: list[Map] = []
        self._spec = spec
        self._folder = state.folder
        self._templates = templates
        self._files = templates.files
        self._required = must_exist(spec, state.spec)

    def read(self) -> Values:
        """The release's values, in Helm's order: files and maps, secrets, and then what is set one at a time."""
        keys = ("values", "secrets", "set", "env", "setString")
        layers = [layer for key in keys for layer in self.maps(key)]
        return Values([*layers, *self._set_from_files], self.gaps)

    def maps(self, key: str) -> list[Map]:
        """The maps that the entries of one field give. Those that are out of reach go in `gaps`."""
        found: list[Map] = []
        for entry, origin in entries_of(self._spec, key):
            try:
                if isinstance(entry, str):
                    self._files.unknowns.known(entry)
                found += self._entry(key, entry, origin)
            except OutOfReachError as error:
                self.gaps.append(error.gap)
        return found

    def _entry(self, key: str, entry: Any, origin: Origin) -> Iterator[Map]:
        if key in ("set", "env", "setString"):
            if not isinstance(entry, Map):
                raise InputError(f"each entry of {key} must be a map", origin)
            yield from self._parameter(key, entry)
            return
        if isinstance(entry, str) and key in ("values", "secrets"):
            entry = self._spec.text("valuesPathPrefix") + entry
        if key == "secrets":
            layers = secret_values(entry, origin, self._folder, self._files, self._required)
            yield from (self._for_helm(layer, origin) for layer in layers)
        elif isinstance(entry, Map):
            yield self._for_helm(entry, origin)
        else:
            yield from self._file(reference(entry, origin), origin)

    def _file(self, pattern: str, origin: Origin) -> Iterator[Map]:
        paths = self._files.matching(self._folder, pattern, origin, self._required)
        if len(paths) > 1:
            raise InputError("a release's values must name one file, and this names several", origin)
        for path in paths:
            values = self._templates.values(path, Dialect.KUBECTL)
            is_plain = not (path.endswith(".gotmpl") or may_hold_unknowns(self._files.text(path)))
            yield values if is_plain else self._for_helm(values, origin)

    def _parameter(self, key: str, entry: Map) -> Iterator[Map]:
        unknowns = self._files.unknowns
        value: object
        given = next((name for name in ("value", "file", "values") if entry.get(name) not in (None, "", [])), None)
        if given is None or (key, given) == ("setString", "file"):
            return
        name, origin = unknowns.known(text_of(entry, "name")), entry.origin(given)
        if key == "env":
            value = unknowns.value("`env` gives an environment variable, which git does not show", origin)
        elif given == "file":
            value = self._file_text(entry.text("file"), origin)
        elif given == "values":
            value = [self._typed(key, as_text(item)) for item in entry.seq("values")]
        else:
            value = self._typed(key, text_of(entry, "value"))
        layer = set_value(name, value, origin)
        layer = self._for_helm(layer, origin) if may_hold_unknowns(str(value)) else layer
        if given == "file":
            self._set_from_files.append(layer)
        else:
            yield layer

    def _file_text(self, name: str, origin: Origin) -> str:
        try:
            return self._files.text(self._files.matching(self._folder, name, origin)[0])
        except OutOfReachError as error:
            return self._files.unknowns.standing_for(error.gap._replace(hides_defaults=False))

    @staticmethod
    def _typed(key: str, text: str) -> object:
        """The value of a `set` entry. helmfile escapes braces, so they make no list."""
        return text if key == "setString" else typed_parameter(text)

    def _for_helm(self, values: Map, origin: Origin) -> Map:
        result: Map = self._files.unknowns.for_helm(values, origin, self.gaps)
        return result
