"""The line that a finding points at, unless showing it could show a secret."""

import re
from functools import cached_property
from typing import NamedTuple

from quota_lint.model.finding import Finding
from quota_lint.model.origin import Place
from quota_lint.model.regex import regex
from quota_lint.report.escaping import printable
from quota_lint.report.secrets import GeneratorInputs, secret_lines
from quota_lint.source.reader import Reader

_WIDTH = 100
_LARGEST_FILE = 2_000_000  # past this, looking for secrets would take longer than an excerpt is worth
_SENSITIVE = regex(r"secret(?!s\b)|passw|token|credential|api_?key|private.key|stringdata|://[^/\s]*@", re.IGNORECASE)


class Excerpt(NamedTuple):
    """Printable parts of one line."""

    before: str
    marked: str
    after: str


class _File:
    def __init__(self, text: str) -> None:
        self._text = text
        self.lines = text.split("\n")
        self.secret_lines = set(secret_lines(text))

    @cached_property
    def is_sensitive(self) -> bool:
        return _SENSITIVE.search(self._text) is not None


class Excerpts:
    def __init__(self, reader: Reader) -> None:
        self._texts = reader.texts
        self._generator_inputs = GeneratorInputs(reader)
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
            is_shown = len(text) <= _LARGEST_FILE and path not in self._generator_inputs
            self._files[path] = _File(text if is_shown else "")
        return self._files[path]
