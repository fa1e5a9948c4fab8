"""The dotted paths of replacements and vars: `spec.containers.[name=app].resources.requests.[nvidia.com/gpu]`."""

from collections.abc import Callable
from typing import Any

from quota_lint.model import limits
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.origin import Origin
from quota_lint.model.patterns import compile_pattern
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.render.kustomize.edits import ValueAndOrigin, ValueChange, changing_items, changing_key
from quota_lint.render.kustomize.spelling import text_of, unquoted

NEW = object()  # what a Change is given for a field that is being created

_DOT = regex(r"(?<!\\)\.")
_INDEX = regex(r"\+?[0-9]{1,18}")
_PLAIN = regex(r"[\w:/-]*")


def split_field_path(path: str) -> list[str]:
    """A path's steps. Brackets hold dots together: they stay on a list filter, and come off a key with a dot."""
    pieces = iter(piece.replace("\\.", ".") for piece in _DOT.split(path.removeprefix(".")))
    parts = []
    for piece in pieces:
        group = [piece]
        while piece.startswith("[") and not group[-1].endswith("]") and (following := next(pieces, None)) is not None:
            group.append(following)
        part = ".".join(group)
        parts.append(part.strip("[]") if len(group) > 1 and "=" not in part else part)
    return parts


def _is_filter(part: str) -> bool:
    return part.startswith("[") and part.endswith("]")


def _filter(part: str, origin: Origin) -> tuple[str, str]:
    field, equals, wanted = part[1:-1].partition("=")
    if not equals:
        raise InputError(f"{part} must be of the form [field=value], or a key with a dot in it", origin)
    return field, wanted


def _field_text(item: Any, at: Origin, field: str) -> str | None:
    if not field:
        return text_of(item, at)
    return text_of(item[field], item.origin(field)) if type(item) is Map and field in item else None


def read_field(body: Map, parts: list[str], origin: Origin) -> ValueAndOrigin:
    """The value at a path, and its origin. The value is None if the field is not there."""
    value: Any = body
    at = body.origin()
    for part in filter(None, map(str.strip, parts)):
        entries = value.entries() if type(value) is Seq else []
        if _INDEX.fullmatch(part):
            entries = entries[int(part) :]
        elif part == "-":
            entries = entries[-1:]
        elif _is_filter(part):
            field, wanted = _filter(part, origin)
            entries = [entry for entry in entries if _field_text(*entry, field) == wanted]
        else:
            entries = [(value.get(part), value.origin(part))] if type(value) is Map else []
        value, at = entries[0] if entries else (None, at)
    return value, at


class MissingFieldError(InputError):
    """A path leads to no field, and none may be created."""


class FieldWriter:
    """Changes every field that a path leads to. Unlike a source's, a target's filters are patterns."""

    def __init__(
        self, change: ValueChange, create: bool, origin: Origin, in_text: Callable[[str, list[str]], str] | None = None
    ) -> None:
        self._change = change
        self._create = create
        self._origin = origin
        self._in_text = in_text  # for a path that runs on into the JSON or YAML in a string
        self._written = 0

    def write(self, root: Any, parts: list[str]) -> Any:
        if len(parts) > limits.NESTING:
            raise LimitError(f"this path is longer than the limit of {limits.NESTING} levels", self._origin)
        before = self._written
        changed = self._follow(root, self._origin, parts)[0]
        if self._written == before:
            raise self._missing()
        return changed

    def _follow(self, node: Any, at: Origin, parts: list[str]) -> ValueAndOrigin:
        if not parts:
            self._written += 1
            return self._change(node, at)
        part, rest = parts[0], parts[1:]
        if isinstance(node, str) and self._in_text:
            self._written += 1
            return self._in_text(node, parts), at
        in_list = bool(_INDEX.fullmatch(part)) or _is_filter(part)
        if node is NEW:
            node, at = Seq.of(self._origin) if in_list else Map.of(self._origin), self._origin
        if node is None:
            return node, at
        if not part or type(node) is not (Seq if in_list or part == "*" else Map):
            raise self._missing()
        if isinstance(node, Seq):
            return self._in_list(node, part, rest), at
        if part in node:
            return changing_key(node, part, lambda child, origin: self._follow(child, origin, rest)), at
        return node.fork().put(part, *self._follow(NEW, self._origin, rest)) if self._create else node, at

    def _in_list(self, items: Seq, part: str, rest: list[str]) -> Seq:
        if part == "*":
            return changing_items(items, lambda item, at: self._follow(item, at, rest))
        if _is_filter(part):
            return self._filtered(items, *_filter(part, self._origin), rest)
        entries, index = items.entries(), int(part)
        if self._create and index == len(entries):
            entries.append((NEW, self._origin))
        if index >= len(entries):
            raise self._missing()
        entries[index] = self._follow(*entries[index], rest)
        return items.holding(entries)

    def _filtered(self, items: Seq, field: str, wanted: str, rest: list[str]) -> Seq:
        pattern = None if _PLAIN.fullmatch(wanted) else compile_pattern(wanted, self._origin)

        def change(item: Any, at: Origin) -> ValueAndOrigin:
            text = _field_text(item, at, field)
            matches = text is not None and (pattern.search(text) if pattern else wanted in text)
            return self._follow(item, at, rest) if matches else (item, at)

        before = self._written
        changed = changing_items(items, change)
        if self._written > before or not self._create:
            return changed
        added = Map.of(self._origin, {field: unquoted(wanted)}) if field else NEW
        return items.holding([*items.entries(), self._follow(added, self._origin, rest)])

    def _missing(self) -> InputError:
        return MissingFieldError("the target has no such field", self._origin)
