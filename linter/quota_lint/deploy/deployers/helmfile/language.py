"""Go templates as helmfile has them: its own functions, and YAML that stands for what cannot be decided."""

import posixpath
import re
from collections.abc import Callable, Mapping
from typing import Any

from quota_lint.deploy.deployers.helmfile.files import Files
from quota_lint.deploy.deployers.helmfile.unknowns import PLACEHOLDER
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.origin import Origin
from quota_lint.render.gotemplate import formats
from quota_lint.render.gotemplate.errors import TemplateError
from quota_lint.render.gotemplate.functions import FUNCTIONS
from quota_lint.render.gotemplate.language import Language
from quota_lint.render.gotemplate.values import Function, Partial, Struct, Unknown
from quota_lint.source.scalars import Dialect
from quota_lint.source.tree import EntryType, join

YAML = Dialect.KUSTOMIZE  # helmfile and kustomize read YAML with the same library

_KEY = re.compile(r"""("[^"]*+"|'[^']*+'|[\w./<-]++):(?:\s|$)""")
_ABSENT = object()
_OUTSIDE_GIT = {
    "env": "an environment variable",
    "requiredEnv": "an environment variable",
    "expandenv": "environment variables",
    "exec": "the output of a program",
    "envExec": "the output of a program",
    "fetchSecretValue": "a secret",
    "expandSecretRefs": "secrets",
}


class HelmfileLanguage(Language):
    """For one template. `unread` is a gap in the values that it sees, which may hold any that seem to be missing."""

    placeholder = PLACEHOLDER

    def __init__(self, files: Files, folder: str, origin_of: Callable[[int], Origin], unread: Gap | None) -> None:
        self._files = files
        self._folder = folder
        self._origin_of = origin_of
        self._unread = unread
        tree = files.reader.tree
        own = {
            "isDir": self._on_path(lambda path, _: tree.is_folder(path)),
            "isFile": self._on_path(lambda path, _: tree.is_file(path)),
            "readDir": self._on_path(self._read_folder),
            "readFile": self._on_path(self._read_file),
            "get": Function("so*", self._get),
        }
        super().__init__(_FUNCTIONS | own, "error")

    def unknown(self, name: str, cause: str = "") -> Unknown:
        if cause:
            return Unknown(cause)
        what = f"gives {_OUTSIDE_GIT[name]}, which git does not show" if name in _OUTSIDE_GIT else "is not evaluated"
        return self._files.unknowns.value(f"`{name}` {what}", self._origin_of(self.line))

    def missing(self, holder: Mapping[str, Any] | None, key: str) -> Any:
        if self._unread and not isinstance(holder, Struct):
            return self._files.unknowns.standing_for(self._unread)
        return super().missing(holder, key)

    def undecided(self, cause: str, branches: list[str], before: str) -> str:
        """An unknown value for each key that a branch may set, and one unknown item for those that it may list."""
        written = [branch for branch in branches if branch.strip()]
        if not written or branches == [written[0]] * 2:
            return "".join(branches[:1])
        if before.strip() and not all(branch.lstrip(" ").startswith("\n") for branch in written):
            return cause
        entries: dict[str, None] = {}
        items = self._files.unknowns.items(cause, "\n".join(written))
        for branch in written:
            lines = (before * before.isspace() + branch).split("\n")
            lines = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
            indent = min(map(_indent, lines), default=0)
            if lines and (_indent(lines[0]) > indent or "---" in lines):
                return super().undecided(cause, branches, before)
            has_key = False
            for line in (line.lstrip() for line in lines if _indent(line) == indent):
                if key := _KEY.match(line):
                    entries[f"\n{' ' * indent}{cause if key[1] == '<<' else key[1]}: {cause}"] = None
                    has_key = True
                elif not has_key:
                    entries[f"\n{' ' * indent}{f'- {items}' if line.startswith('-') else cause}"] = None
        return "".join(entries) + written[0][len(written[0].rstrip()) :]

    def _get(self, path: str, *arguments: Any) -> Any:
        *default, holder = arguments
        if len(default) > 1:
            raise TypeError
        value = _at_path(path, holder)
        if value is _ABSENT:
            return default[0] if default else self.missing(None, path)
        if value is NotImplemented:
            raise TypeError
        return value

    def _on_path(self, function: Callable[[str, str], Any]) -> Function:
        def call(reference: str) -> Any:
            try:
                return function(self._files.path(self._folder, reference, self._origin_of(self.line)), reference)
            except OutOfReachError as error:
                return self._files.unknowns.standing_for(error.gap)

        return Function("s", call)

    def _read_file(self, path: str, _: str) -> str:
        if not self._files.reader.tree.is_file(path):
            raise TemplateError(f"there is no file {path}")
        return self._files.text(path)

    def _read_folder(self, path: str, reference: str) -> list[str]:
        tree = self._files.reader.tree
        if not tree.is_folder(path):
            raise TemplateError(f"there is no folder {path}")
        folder = posixpath.normpath(reference)
        return [join(folder, name) for name, found in tree.entries(path).items() if found is not EntryType.FOLDER]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _at_path(path: str, value: Any) -> Any:
    """The value at `a.b.c`. It is `_ABSENT` if a map lacks a key, and NotImplemented if there is no map."""
    for key in path.split(".") if path else ():
        if isinstance(value, str) and PLACEHOLDER.fullmatch(value):
            break
        if not isinstance(value, dict):
            return NotImplemented
        if key not in value and not isinstance(value, Partial):
            return _ABSENT
        value = value.get(key)
    return value


def _get_or_nil(path: str, holder: Any) -> Any:
    value = _at_path(path, holder)
    return None if value is _ABSENT or value is NotImplemented else value


def _set_at_path(path: str, value: Any, values: dict[str, Any]) -> dict[str, Any]:
    above, _, key = path.rpartition(".")
    _at_path(above, values)[key] = value
    return values


def _from_yaml(text: str) -> Any:
    try:
        return text if isinstance(text, Unknown) else formats.from_yaml(text, YAML)
    except TemplateError:
        if unknown := PLACEHOLDER.search(text):  # which may be what would have made it YAML
            return Unknown(unknown[0])
        raise


def _required(_: str, value: Any) -> Any:
    if value is None or value == "":
        raise TemplateError("a `required` value is not set")
    return value


_FUNCTIONS = {name: function for name, function in FUNCTIONS.items() if name != "fromYamlArray"} | {
    **dict.fromkeys((*_OUTSIDE_GIT, "readDirEntries"), Function("o*", None)),
    "fromYaml": Function("t", _from_yaml),
    "getOrNil": Function("so", _get_or_nil),
    "include": Function("so", None),  # the engine evaluates these two
    "tpl": Function("to", None),
    "required": Function("to", _required),
    "setValueAtPath": Function("som", _set_at_path),
    "sprigGet": FUNCTIONS["get"],
    "toYaml": Function("v", lambda value: formats.to_yaml(value, indents_lists=True) + "\n"),
}
