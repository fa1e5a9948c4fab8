"""The C parser, made to read what Kubernetes tools read and to count lines as an editor does."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from _ruamel_yaml import CParser
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import ScalarEvent

from quota_lint.model.regex import regex

T = TypeVar("T")

# It refuses `{image: nginx:1.27}`, `"it\'s"`, and the two escapes with which JSON writes an emoji. Such a document is
# read again with the offending characters masked, one for one, by code points that Unicode keeps for internal use.
_TOO_STRICT = ("found unexpected ':'", "found unknown escape character", "found invalid Unicode character escape code")
_COLON, _BACKSLASH = "\ufdd0", "\ufdd1"
_PAIR = r"(?i:ud[89ab][\da-f]{2}.ud[c-f][\da-f]{2})"
_INNER_COLON = regex(r"""["'{}\[\],]\s*+:|(:)(?=\S)""")
_YAML_ESCAPE = regex(r"\\(?:\\|('))")
_JSON_ESCAPE = regex(rf"\\(?:\\|('|{_PAIR}))")
_MASKED_ESCAPE = regex(rf"{_BACKSLASH}(?:'|({_PAIR}))")


def parse(text: str, use: Callable[[CParser], T]) -> T:
    """Calls `use` with a parser of `text`, and may start it over with another. Raises YAMLError."""
    try:
        return use(CParser(text))
    except MarkedYAMLError as error:
        if error.problem not in _TOO_STRICT:
            raise
    return use(_MaskingParser(text))


class _MaskingParser:
    def __init__(self, text: str) -> None:
        escape = _JSON_ESCAPE if text.lstrip().startswith(("{", "[")) else _YAML_ESCAPE
        text = escape.sub(lambda found: found[0].replace("\\", _BACKSLASH) if found[1] else found[0], text)
        self._parser = CParser(_INNER_COLON.sub(lambda found: _COLON if found[1] else found[0], text))
        self.raw_parse = self._parser.raw_parse

    def get_event(self) -> Any:
        event = self._parser.get_event()
        if type(event) is ScalarEvent and not event.value.isascii():
            value = _MASKED_ESCAPE.sub(_unescaped, event.value) if event.style == '"' else event.value
            event.value = value.replace(_COLON, ":").replace(_BACKSLASH, "\\")
        return event


def _unescaped(found: re.Match[str]) -> str:
    return str(json.loads(f'"\\{found[1][:5]}\\{found[1][6:]}"')) if found[1] else "'"


def has_unicode_breaks(text: str) -> bool:
    """Whether text has one of the characters at which the parser, and nothing else, ends a line."""
    return not text.isascii() and ("\x85" in text or "\u2028" in text or "\u2029" in text)


class Position(NamedTuple):
    """A line and column, counted from 0."""

    line: int
    column: int


class Positions:
    """Turns an offset in a text into a line and a column."""

    def __init__(self, text: str) -> None:
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]

    def at(self, offset: int) -> Position:
        line = bisect_right(self._starts, offset) - 1
        return Position(line, offset - self._starts[line])
