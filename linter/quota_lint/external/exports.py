"""Reads a cluster's export: what `kubectl get -o yaml` or `-o json` prints, or a snapshot."""

import json
import re
from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import Any, BinaryIO, NamedTuple

from quota_lint.external.items import LiveObject, item_of, printed_item
from quota_lint.external.origins import ReadOnlyDocument
from quota_lint.model import limits
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.origin import Origin, Place
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.source.documents import split_stream
from quota_lint.source.reader import encoding_of
from quota_lint.source.scalars import Dialect

SNAPSHOT_KIND = "Snapshot"
SNAPSHOT_VERSION = "quota-lint/v1"

_CUT_OFF = "this export is cut off: the list has no `kind` after its items; write it again"
_YAML_ITEMS = regex(r"(?<![^\n])items:\n(?=- )")
_YAML_BOUNDARY = regex(r"\n(?=[^ \t\n])")
_HAND_WRITTEN = regex(r"[:-] &\w|(?<![^\n]) {0,6}#|\S #")  # an anchor or a comment
_JSON_ITEMS = regex(r'\s*\{(?:\s*"\w+"\s*:\s*(?:"[^"]*"|\{[^{}]*\})\s*,)*\s*"items"\s*:\s*\[\s*')
_JSON_COMMA = regex(r"\s*(,?)\s*")
_SMALL = 1 << 20


class Snapshot(NamedTuple):
    """What a snapshot says of itself."""

    cluster: str
    taken: date
    resources: list[str]  # those of which it has every object, as kubectl names them
    denied: list[str]


class Export(NamedTuple):
    path: str
    items: list[LiveObject]
    snapshot: Snapshot | None

    @property
    def is_live(self) -> bool:
        """Whether a server printed it. A file of manifests says what is to run, and not what does."""
        return bool(self.snapshot) or any(each.has_status for each in self.items)


def read_export(file: BinaryIO, path: str) -> Export:
    """The export in a file. Raises InputError and OSError."""
    text, start = _text(file, path), Origin.at(Place(path))
    if not text or text.isspace():
        raise InputError("this file is empty; check that the command which wrote it has not failed", start)
    reading = _Reading(path, text)
    rest = reading.take_json_items() if _JSON_ITEMS.match(text) else reading.take_yaml_items()
    if len(rest) > limits.FILE_BYTES:
        message = f"an export above {limits.FILE_BYTES >> 20} MiB must be a list, laid out as kubectl prints it"
        raise LimitError(message, start)
    for part, line in split_stream(rest):
        document = ReadOnlyDocument(path, part, line, Dialect.KUBECTL)
        if document.value is not None:
            reading.add(document.value, Origin(document))
    if not reading.items:
        raise InputError("this export holds no object; check the namespace and the context that it is from", start)
    return Export(path, reading.items, reading.snapshot)


def _text(file: BinaryIO, path: str) -> str:
    data = file.read(limits.EXPORT_BYTES + 1)
    if len(data) > limits.EXPORT_BYTES:
        message = f"this export is larger than the limit of {limits.EXPORT_BYTES >> 20} MiB; use `quota-lint snapshot`"
        raise LimitError(message, Origin.at(Place(path)))
    encoding = encoding_of(data)
    try:
        # One emoji would make every character take four bytes, and no verdict depends on any but ASCII.
        is_large = len(data) > limits.FILE_BYTES and encoding.startswith("utf-8")
        text = data.decode("ascii", "ignore") if is_large else data.decode(encoding)
    except UnicodeDecodeError:
        raise InputError("this file is not UTF-8 or UTF-16 text", Origin.at(Place(path))) from None
    del data
    return text.replace("\r\n", "\n") if "\r" in text else text


class _Reading:
    """Takes the items out of a list one by one, so that the list is never built. What is left is parsed as usual."""

    def __init__(self, path: str, text: str) -> None:
        self.items: list[LiveObject] = []
        self.snapshot: Snapshot | None = None
        self._path = path
        self._text = text
        self._line, self._counted = 1, 0

    def take_yaml_items(self) -> str:
        text, rest, position = self._text, [], 0
        if len(text) < _SMALL and _HAND_WRITTEN.search(text, text.find("items:") + 1):
            return text
        while found := _YAML_ITEMS.search(text, position):
            first_line, end = self._line_at(found.end()), found.end()
            for start, end in self._yaml_items(found.end()):
                origin, body = self._located(start, end)
                self.items.append(
                    printed_item(text[start:end], origin, body) or item_of(built := body(), origin, built)
                )
            rest += [text[position : found.end()], "\n" * (self._line_at(end) - first_line)]
            position = end
        return "".join(rest) + text[position:]

    def _yaml_items(self, start: int) -> Iterator[tuple[int, int]]:
        text = self._text
        while text.startswith("- ", start):
            if not (boundary := _YAML_BOUNDARY.search(text, start)):
                if "\nkind: " not in text and not text.startswith("kind: "):
                    raise InputError(_CUT_OFF, Origin.at(Place(self._path, self._line_at(len(text.rstrip())))))
                yield start, len(text)
                return
            yield start, boundary.start()
            start = boundary.end()

    def take_json_items(self) -> str:
        text, decoder, rest, position = self._text, json.JSONDecoder(), [], 0
        while found := _JSON_ITEMS.match(text, position):
            head = dict(re.findall(r'"(apiVersion|kind)"\s*:\s*"([^"]*)"', found[0]))
            listed = head.get("apiVersion", ""), head.get("kind", "").removesuffix("List")
            first_line, start, more = self._line_at(found.end()), found.end(), not text.startswith("]", found.end())
            while more:
                value, end = self._decoded(decoder, start)
                self.items.append(item_of(value, *self._located(start, end), listed))
                comma = _JSON_COMMA.match(text, end)
                assert comma
                start, more = comma.end(), bool(comma[1])
            # The list's own end, and then the next list, as `cat` joins them.
            following = text.find("}\n{", start) + 2
            end = following if following > 1 else len(text)
            rest += [found[0], "\n" * (self._line_at(start) - first_line), text[start:end]]
            position = end
        return "".join(rest) + text[position:]

    def _decoded(self, decoder: json.JSONDecoder, start: int) -> tuple[Any, int]:
        try:
            return decoder.raw_decode(self._text, start)
        except json.JSONDecodeError as error:
            problem, line = error.msg.removesuffix(" at").removesuffix(" starting").lower(), error.lineno
        except (RecursionError, ValueError):
            problem, line = "a value is too deep or too long", self._line_at(start)
        raise InputError(f"this export is cut off or not valid JSON: {problem}", Origin.at(Place(self._path, line)))

    def _located(self, start: int, end: int) -> tuple[Origin, partial[Map]]:
        line = self._line_at(start)
        return Origin.at(Place(self._path, line)), partial(_body, self._path, self._text, start, end, line)

    def _line_at(self, offset: int) -> int:
        """The number of the line at an offset, which must be at or after the last one asked for."""
        self._line += self._text.count("\n", self._counted, offset)
        self._counted = offset
        return self._line

    def add(self, value: Any, origin: Origin, listed: tuple[str, str] = ("", "")) -> None:
        if type(value) is not Map or "items" not in value:
            self.items.append(item_of(value, origin, value, listed))
            return
        if not (kind := value.text("kind")).endswith(("List", SNAPSHOT_KIND)):
            raise InputError(_CUT_OFF, value.origin("items"))
        if kind == SNAPSHOT_KIND:
            self.snapshot = _snapshot(value)
        for item, item_origin in value.seq("items").entries():
            self.add(item, item_origin, (value.text("apiVersion"), kind.removesuffix("List")))


def _body(path: str, text: str, start: int, end: int, line: int) -> Map:
    document = ReadOnlyDocument(path, text[start:end], line, Dialect.KUBECTL)
    value = document.value[0] if type(document.value) is Seq else document.value
    if type(value) is not Map:
        raise InputError("this is not a Kubernetes object, so the file is no export of a cluster", Origin(document))
    return value


def _snapshot(header: Map) -> Snapshot:
    if header.text("apiVersion") != SNAPSHOT_VERSION:
        message = f"this version of quota-lint reads snapshots of the format {SNAPSHOT_VERSION}; upgrade it"
        raise InputError(message, header.origin("apiVersion"))
    try:
        taken = date.fromisoformat(header.text("taken"))
    except ValueError:
        raise InputError("`taken` must be a day, such as 2026-01-31", header.origin("taken")) from None
    return Snapshot(header.text("cluster"), taken, header.texts("resources"), header.texts("denied"))
