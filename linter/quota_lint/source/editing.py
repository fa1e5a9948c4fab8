"""Changes parts of lines in a file on disk, and no other byte of it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Place, Written
from quota_lint.model.regex import regex
from quota_lint.source.overwriting import rewrite
from quota_lint.source.parser import has_unicode_breaks
from quota_lint.source.reader import Reader, encoding_of

_LINE_END = regex(r"(\r\n|\r|\n)")
_NUMBER = regex(r"[-+]?[\d._]+(?:[eE][-+]?\d+)?")
_CODECS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
_CHANGED = "the file has changed since it was read"


class EditError(Exception):
    """The file was left as it is."""


class Edit(NamedTuple):
    """New characters for part of one line. Any line ends among them become those of the file."""

    place: Place
    old: str
    new: str

    @classmethod
    def of_scalar(cls, written: Written, new: str) -> Edit:
        """The edit of a scalar. Text must not turn into a number, which Kairon refuses, and JSON must stay JSON."""
        assert written.editable
        style = written.style
        quote = style or ("" if bool(_NUMBER.fullmatch(written.text)) == bool(_NUMBER.fullmatch(new)) else '"')
        return cls(written.editable, f"{style}{written.text}{style}", f"{quote}{new}{quote}")

    @classmethod
    def of_word(cls, reader: Reader, place: Place, old: str, new: str) -> Edit | None:
        """The edit of a key or value that stands whole, and just once, in `place`."""
        try:
            line = "".join(reader.parsed(lines_of, place.path)[place.line - 1 : place.line])
        except InputError:
            return None
        word = re.compile(rf"(?<![\w./~-]){re.escape(old)}(?![\w./~-])")
        if len(found := list(word.finditer(line, place.column - 1, place.end - 1))) != 1:
            return None
        return cls(place._replace(column=found[0].start() + 1, end=found[0].end() + 1), old, new)

    @classmethod
    def of_amount(cls, reader: Reader, place: Place, old: str, new: str) -> Edit | None:
        """The edit of a quantity that a template takes from `place`. The template may be what adds its unit."""
        unit = old.lstrip("0123456789.")
        edit = cls.of_word(reader, place, old, new)
        if not edit and unit and new.endswith(unit):
            edit = cls.of_word(reader, place, old.removesuffix(unit), new.removesuffix(unit))
        if not edit:
            return None
        before = reader.parsed(lines_of, place.path)[place.line - 1][place.column - 1 : edit.place.column - 1]
        if "&" in before:  # an anchor, which other values may share
            return None
        # A chart's schema may ask for text. A template's own line is no YAML yet, but gets the quotes just as well.
        turns_number = _NUMBER.fullmatch(edit.new) and not _NUMBER.fullmatch(edit.old) and before.endswith(" ")
        return edit._replace(new=f'"{edit.new}"') if turns_number else edit


def lines_of(reader: Reader, path: str) -> list[str]:
    """A file's lines, in the form that `Reader.parsed` takes."""
    return reader.text(path).split("\n")


def by_file(edits: Iterable[Edit]) -> dict[str, list[Edit]]:
    found: dict[str, list[Edit]] = {}
    for edit in edits:
        found.setdefault(edit.place.path, []).append(edit)
    return found


def decoded(data: bytes) -> tuple[bytes, str, str]:
    """The byte-order mark, the text and its codec. Raises UnicodeError."""
    text = data.decode(encoding_of(data))
    codec = next(codec for codec in _CODECS if data.endswith(text.encode(codec)))
    return data.removesuffix(text.encode(codec)), text, codec


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text with the edits made, which must not overlap. Raises EditError."""
    return "".join(new for _, new in edited_lines(text, edits))


def edited_lines(text: str, edits: Iterable[Edit]) -> Iterator[tuple[str, str]]:
    """Each line as git counts them, with the text that the edits put in its place. Raises EditError."""
    old, start = _pieces(text), 0
    new = list(old)
    for edit in sorted(edits, reverse=True):
        new[2 * (edit.place.line - 1)] = _edited_line(new, edit)
    for end, piece in enumerate(old, 1):
        if piece.endswith("\n") or (end == len(old) and any(new[start:])):
            yield "".join(old[start:end]), "".join(new[start:end])
            start = end


def check_edit(reader: Reader, edit: Edit) -> None:
    """Raises EditError if it cannot be made. A file is split once, however many of its edits are checked."""
    _edited_line(reader.parsed(_pieces_of, edit.place.path), edit)


def _pieces_of(reader: Reader, path: str) -> list[str]:
    return _pieces(reader.text(path))


def _pieces(text: str) -> list[str]:
    """Lines and their ends, by turns."""
    if has_unicode_breaks(text):
        raise EditError("the file holds a Unicode line separator, so its lines cannot be counted safely")
    return _LINE_END.split(text)


def _edited_line(pieces: list[str], edit: Edit) -> str:
    place, old, new = edit
    index, start, end = 2 * (place.line - 1), place.column - 1, place.end - 1
    line = "".join(pieces[index : index + 1])
    if line[start:end] != old or not (old or "\n" in new):
        raise EditError(f"the value on line {place.line} is not plain or simply quoted text")
    return line[:start] + new.replace("\n", "".join(pieces[1:2]) or "\n") + line[end:]


def edit_file(path: str, as_read: str, edits: Iterable[Edit]) -> None:
    """Makes all the edits or none. `as_read` is the file as the Reader gave it. Raises EditError."""

    def change(data: bytes) -> bytes:
        byte_order_mark, text, codec = decoded(data)
        if _LINE_END.sub("\n", text) != as_read:
            raise EditError(_CHANGED)
        return byte_order_mark + edited(text, edits).encode(codec)

    try:
        rewrite(path, change)
    except OSError as error:
        raise EditError(f"the file cannot be written: {error.strerror}") from None
    except UnicodeError:
        raise EditError(_CHANGED) from None
