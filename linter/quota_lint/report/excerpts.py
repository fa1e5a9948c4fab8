"""The line that a finding points at, unless showing it could show a secret."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from quota_lint.model.finding import Finding
from quota_lint.model.origin import Place
from quota_lint.report.escaping import printable
from quota_lint.source.documents import split_documents

_WIDTH = 100
_LARGEST_FILE = 2_000_000  # past this, looking for secrets would take longer than an excerpt is worth
_SENSITIVE = re.compile(
    r"secret(?!s\b)|passw|token|credential|api_?key|private.key|stringdata|://[^/\s]*@", re.IGNORECASE
)
_SECRET_OBJECT = re.compile(r"""^kind: *["']?Secret\b|"kind" *: *"Secret"|\bstringData\b""", re.MULTILINE)
# A key, and the lines beneath it: those that are indented further, list entries, comments and blanks.
_GENERATOR = re.compile(r"^( *+).*secretGenerator.*(?:\n(?:\1[ -].*| *#.*| *$))*", re.MULTILINE | re.IGNORECASE)


class Excerpt(NamedTuple):
    """Printable parts of one line."""

    before: str
    marked: str
    after: str


class _File:
    def __init__(self, text: str) -> None:
        self._text = text
        self.lines = text.split("\n")
        self.secret_lines = set(_secret_lines(text))

    @cached_property
    def is_sensitive(self) -> bool:
        return _SENSITIVE.search(self._text) is not None


class Excerpts:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts
        self._files: dict[str, _File] = {}

    def at(self, place: Place, finding: Finding) -> Excerpt | None:
        file, fault = self._file(place.path), finding.faults[0]
        if place.line > len(file.lines) or place.line in file.secret_lines:
            return None
        line = file.lines[place.line - 1].rstrip()
        # In a file that does not parse, there is no telling what a line belongs to.
        if (fault.unparsed and file.is_sensitive) or (fault.owner and fault.owner.kind == "Secret") or not line:
            return None
        if _SENSITIVE.search(line):
            return None
        start = place.column - 1
        end = min(place.end - 1, start + _WIDTH)
        before, after = line[:start], line[end:]
        if len(before) > _WIDTH:
            before = f"...{before[-_WIDTH // 4 :]}"
        if len(after) > _WIDTH:
            after = f"{after[: _WIDTH // 4]}..."
        return Excerpt(*(printable(part.replace("\t", " ")) for part in (before, line[start:end], after)))

    def _file(self, path: str) -> _File:
        if path not in self._files:
            text = self._texts.get(path, "")
            self._files[path] = _File(text if len(text) <= _LARGEST_FILE else "")
        return self._files[path]


def _secret_lines(text: str) -> Iterator[int]:
    for document, first in split_documents(text):
        if ("Secret" in document or "stringData" in document) and _SECRET_OBJECT.search(document):
            yield from range(first, first + document.removesuffix("\n").count("\n") + 1)
        elif "secretgenerator" in document.lower():
            line, position = first, 0
            for block in _GENERATOR.finditer(document):
                line, position = line + document.count("\n", position, block.start()), block.start()
                yield from range(line, line + block[0].count("\n") + 1)
