"""The template functions that write values as text, and read them back: printf, JSON and YAML."""

import json
import re
from collections.abc import Iterator
from typing import Any

from quota_lint.model.errors import InputError
from quota_lint.model.regex import regex
from quota_lint.render.gotemplate.errors import TemplateError, bounded
from quota_lint.render.gotemplate.values import Unknown, kind_of, printed, quoted
from quota_lint.source.documents import Document
from quota_lint.source.scalars import Dialect, resolve

_VERB = regex(r"%([-+0 #]*)(\d{0,6})(?:\.(\d{0,3}))?(.|$)", re.DOTALL)
_VERBS = {"string": "sqv", "int": "dxXov", "float64": "feEv", "bool": "tv"}
_PLAIN = regex(r"(?:[\w/$(]|-(?=[\w-]))(?:[\w/$().@=+*-]|:(?=\w|/)| (?=\w))*+", re.ASCII)
_DATE_OR_TIME = regex(r"\d{4}-\d\d?-\d|[-+]?[\d_]+:\d")
_NOT_FINITE = regex(r"[-+]?\.(?:inf|nan)", re.IGNORECASE)
_HTML = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}


def sprint(*values: Any) -> str:
    """Go's `print`, which puts a space between two values if neither is text."""
    spaces = (
        " " * (index > 0 and not isinstance(value, str) and not isinstance(values[index - 1], str))
        for index, value in enumerate(values)
    )
    return "".join(space + printed(value) for space, value in zip(spaces, values, strict=True))


def sprintf(form: str, *values: Any) -> Any:
    """Go's `printf`. The text with which Go marks a verb that does not fit its value is not worked out."""
    verbs = [found for found in _VERB.finditer(form) if found[4] != "%"]
    bounded(sum(int(found[2] or 0) for found in verbs))
    if len(verbs) != len(values) or not all(map(_fits, verbs, values)):
        return NotImplemented
    pending = iter(values)
    return _VERB.sub(lambda found: "%" if found[4] == "%" else _formatted(found, next(pending)), form)


def _fits(verb: re.Match[str], value: Any) -> bool:
    return isinstance(value, Unknown) or verb[0] == "%v" or verb[4] in set(_VERBS.get(kind_of(value), ""))


def _formatted(verb: re.Match[str], value: Any) -> str:
    if isinstance(value, Unknown):
        return value
    if verb[4] in "sqvt":
        return f"{verb[0][:-1]}s" % (quoted(value) if verb[4] == "q" else printed(value))
    return str(verb[0] % value)


def to_json(value: Any, indent: int | None = None, escapes_html: bool = True) -> str:
    separators = (",", ": " if indent else ":")
    text = json.dumps(_with_whole_numbers(value), ensure_ascii=False, indent=indent, separators=separators)
    return text.translate(_HTML) if escapes_html else text


def _with_whole_numbers(value: Any) -> Any:
    """A value with its keys in order, and 2.0 as 2."""
    if isinstance(value, dict):
        return {key: _with_whole_numbers(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return list(map(_with_whole_numbers, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def from_json(text: str) -> Any:
    try:
        return json.loads(text, parse_int=float, parse_constant=int)
    except ValueError:
        return None


def to_yaml(value: Any, indents_lists: bool = False) -> str:
    """Block YAML with no last newline. Go's two libraries differ in whether they indent a list within a map."""
    return "\n".join(_yaml_lines(_with_whole_numbers(value), "  " * indents_lists))


def _yaml_lines(value: Any, list_indent: str) -> Iterator[str]:
    if not (value and isinstance(value, dict | list)):
        yield _yaml_scalar(value)
    elif isinstance(value, list):
        for item in value:
            lines = _yaml_lines(item, list_indent)
            yield from (("  " if index else "- ") + line for index, line in enumerate(lines))
    else:
        for key, item in value.items():
            is_block = item and isinstance(item, dict | list)
            yield f"{_yaml_scalar(key)}:" + ("" if is_block else f" {_yaml_scalar(item)}")
            indent = list_indent if isinstance(item, list) else "  "
            yield from (indent + line for line in (_yaml_lines(item, list_indent) if is_block else ()))


def _yaml_scalar(value: Any) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    if _DATE_OR_TIME.match(value) or _NOT_FINITE.fullmatch(value) or resolve(value, Dialect.KUBECTL) != value:
        return quoted(value)
    if _PLAIN.fullmatch(value):
        return value
    return "'" + value.replace("'", "''") + "'" if value.isprintable() else quoted(value)


def from_yaml(text: str, dialect: Dialect = Dialect.KUBECTL) -> Any:
    """The first document in a text."""
    try:
        return _plain(Document("", text, 1, dialect).value)
    except InputError as error:
        raise TemplateError(f"`fromYaml` is given text that is {error.message}") from None


def _plain(value: Any) -> Any:
    """A copy that has no origins, since the text that it was read from is in no file."""
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value
