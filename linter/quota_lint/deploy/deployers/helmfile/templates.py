"""Renders a helmfile's templates, and reads the result as YAML whose values know the template's lines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from quota_lint.deploy.deployers.helmfile.files import Files
from quota_lint.deploy.deployers.helmfile.language import HelmfileLanguage
from quota_lint.deploy.deployers.releases import unread_values
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.origin import Origin, Place, Written
from quota_lint.model.values import Map
from quota_lint.render.gotemplate.engine import Output, Piece, render
from quota_lint.render.gotemplate.errors import TemplateError, TemplateLimitError, UndecidedTemplateError
from quota_lint.source.documents import Document, first_map, split_documents
from quota_lint.source.layout import Entry
from quota_lint.source.scalars import Dialect
from quota_lint.source.tree import parent


@dataclass(frozen=True)
class Source:
    """A file's text, or one part of it."""

    path: str
    text: str
    first_line: int = 1

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def origin(self, line: int = 1) -> Origin:
        return Origin(_Line(self, line))


class _Line(NamedTuple):
    """Locates one whole line of a source, counted from the source's start."""

    source: Source
    line: int

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def text(self) -> str:
        return "".join(self.source.lines[self.line - 1 : self.line])

    def locate(self, node: int, key: object) -> Written:
        start = len(self.text) - len(self.text.lstrip())
        end = max(len(self.text.rstrip()), start + 1)
        return Written(Place(self.path, self.source.first_line + self.line - 1, start + 1, end + 1))


class StateTemplates(NamedTuple):
    """Renders templates with one set of data. Its methods raise InputError or OutOfReachError."""

    files: Files
    data: dict[str, Any]
    unread: Gap | None = None  # values that the data may lack

    def text(self, template: str, folder: str, origin: Origin) -> str:
        """A template that is one string in a state file."""
        return self._render(template, folder, lambda _: origin).text if "{{" in template else template

    def documents(self, source: Source, folder: str, dialect: Dialect) -> list[Document]:
        output = self._render(source.text, folder, source.origin)
        lines = _Lines(source, output)
        documents: list[Document] = [_Rendered(lines, *part, dialect) for part in split_documents(output.text)]
        try:
            for document in documents:
                if isinstance(document.value, str):
                    self.files.unknowns.known(document.value)
        except InputError:
            self.files.unknowns.known(output.text)  # an unknown value may be what would have made it YAML
            raise
        return documents

    def values(self, file: str, dialect: Dialect) -> Map:
        """A values file, which is a template if its name says so."""
        text = self.files.text(file)
        if not file.endswith(".gotmpl"):
            return self.files.reader.settings(file, dialect)
        source = Source(file, text)
        return first_map(self.documents(source, parent(file), dialect), "this file", source.origin())

    def _render(self, template: str, folder: str, origin_of: Callable[[int], Origin]) -> Output:
        language = HelmfileLanguage(self.files, folder, origin_of, self.unread)
        for file in self.files.helpers(folder, origin_of(1)):
            helpers = Source(file, self.files.text(file))
            with _located(helpers.origin):
                language.definitions |= language.parse(helpers.text).definitions
        with _located(origin_of):
            return render(template, self.data, language)


@contextmanager
def _located(origin_of: Callable[[int], Origin]) -> Iterator[None]:
    """Turns a template's error into the run's own, at its line."""
    try:
        yield
    except UndecidedTemplateError as error:
        raise OutOfReachError(unread_values(f"a template is not evaluated: {error}", origin_of(error.line))) from None
    except TemplateError as error:
        kind = LimitError if isinstance(error, TemplateLimitError) else InputError
        raise kind(f"a template fails: {error}", origin_of(error.line)) from None


class _Lines:
    """Traces each line of a template's output to the template."""

    def __init__(self, source: Source, output: Output) -> None:
        self.source = source
        self._output = output

    @cached_property
    def traced(self) -> list[tuple[int, str, Piece]]:
        """For each line of output: the template's line that began it, its text, and the last piece in it."""
        lines = [(1, "", Piece("", 1))]
        for piece in self._output.pieces:
            for offset, text in enumerate(piece.text.split("\n")):
                number = piece.line + offset * piece.is_literal
                first, before, last = (number, "", piece) if offset else lines.pop()
                lines.append((first if before.strip() else number, before + text, piece if piece.field else last))
        return lines


class _Rendered(Document):
    """One document of a template's output."""

    __slots__ = ("_lines",)

    def __init__(self, lines: _Lines, text: str, first_line: int, dialect: Dialect) -> None:
        super().__init__(lines.source.path, text, first_line, dialect)
        self._lines = lines

    def written(self, entry: Entry) -> Written:
        inner, traced = super().written(entry), self._lines.traced
        number, text, piece = traced[min(inner.place.line, len(traced)) - 1]
        line = _Line(self._lines.source, number)
        place = Origin(line).place
        if text.rstrip() == line.text.rstrip():
            return inner._replace(place=inner.place._replace(line=place.line), editable=None, block=None)
        if piece.field and isinstance(holder := piece.field[0], Map) and entry.text == piece.text.strip("\"'"):
            return holder.origin(piece.field[1]).through(Origin(line), "used here").written
        return inner._replace(place=place, editable=None, block=None)
