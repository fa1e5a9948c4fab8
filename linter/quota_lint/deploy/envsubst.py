"""The part of bash's parameter expansion that Flux has: `${name}`, `${name:=default}` and the string functions.

Where Flux differs from bash, this follows Flux.
"""

import re
from collections.abc import Callable

from quota_lint.model import limits
from quota_lint.model.regex import regex

# Takes a name, and whether the expression has a default. Empty for a variable that is not set; None if not known.
Lookup = Callable[[str, bool], str | None]

_START = regex(r"\$[${]")
_HEAD = regex(r"(#)(\w+)|(\w+)(:[-=?+]|[=:]|[,^]{1,2}|##?|%%?|/[/#%]?|)")
_DEFAULTS = (":=", ":-", "=", ":?", ":+")  # Flux treats them all alike
_CASES: dict[str, Callable[[str], str]] = {
    "^": lambda value: value[:1].upper() + value[1:],
    "^^": str.upper,
    ",": lambda value: value[:1].lower() + value[1:],
    ",,": str.lower,
}

# The text of an argument ends at its delimiter, or where another expression starts.
_TEXT = regex(r"(?:(?!\$\{)[^}])++")
_OFFSET = regex(r"(?:(?!\$\{)[^:}])++")
_ESCAPE = regex(r"\$\$|\\[/\\]")
_OLD = regex(rf"(?:{_ESCAPE.pattern}|(?!\$\{{)[^/])++")
_NEW = regex(rf"(?:{_ESCAPE.pattern}|(?!\$\{{)[^}}])++")
_COLONS, _SLASHES, _CLOSE = regex(":+"), regex("/+"), regex("}")

_HALF_CHARACTER = "\ufffd"
_NUMBER = regex(r"[-+]?[0-9]{1,18}")
_IN_CLASS = r"(\\.|[^\\\]-])"
_RANGE = regex(rf"{_IN_CLASS}(?:-{_IN_CLASS})?", re.DOTALL)
_WILDCARD = regex(rf"\[\^?+(?:{_RANGE.pattern})++\]|\\.|.", re.DOTALL)


class ExpansionError(ValueError):
    """Flux refuses the text. The message quotes nothing but a variable's name."""


def expand(text: str, lookup: Lookup) -> str:
    """The text, with what needs an unknown variable left as it is written. Raises ExpansionError."""
    try:
        return expand_to_bytes(text, lookup).decode()
    except UnicodeError:
        raise ExpansionError("this expression cuts a character in half, since Flux counts in bytes") from None


def expand_to_bytes(text: str, lookup: Lookup) -> bytes:
    """What `flux envsubst` prints, which need not be UTF-8."""
    parser, parts, size = _Parser(text, lookup), [], 0
    while found := _START.search(text, parser.position):
        parts.append(text[parser.position : found.start()])
        parser.position = found.end()
        value = "$" if found[0] == "$$" else parser.expression(0)
        parts.append(text[found.start() : parser.position] if value is None else value)
        size = _bounded(size + len(parts[-1]))
    return _bytes("".join(parts) + text[parser.position :])


def _bounded(size: int) -> int:
    if size > limits.FILE_BYTES:
        raise ExpansionError(f"variables expand to more than the limit of {limits.FILE_BYTES >> 20} MiB")
    return size


class _Parser:
    """Evaluates expressions as it reads them. None stands for a value that is not known."""

    def __init__(self, text: str, lookup: Lookup) -> None:
        self.position = 0
        self._text = text
        self._lookup = lookup

    def expression(self, depth: int) -> str | None:
        """The value of what follows a `${`."""
        if not (head := _HEAD.match(self._text, self.position)):
            raise ExpansionError("`${` is not followed by a variable; write `$${` to keep it")
        if depth > limits.NESTING:
            raise ExpansionError(f"variables are nested deeper than the limit of {limits.NESTING} levels")
        self.position = head.end()
        name, operator = head[2] or head[3], head[4] or ""
        value = self._lookup(name, operator in _DEFAULTS)
        arguments = self._arguments(name, operator, depth)
        self._take(_CLOSE, name)
        if value and operator in _DEFAULTS:
            return value
        known = [argument for argument in arguments if argument is not None]
        if value is None or len(known) < len(arguments):
            return None
        return str(len(_bytes(value))) if head[1] else _apply(operator, value, known)

    def _arguments(self, name: str, operator: str, depth: int) -> list[str | None]:
        arguments: list[str | None] = []
        if operator in _DEFAULTS:
            size = 0
            while not self._is_at("}"):
                arguments.append(self._argument(_TEXT, name, depth))
                size = _bounded(size + len(arguments[-1] or ""))
        elif operator == ":":
            arguments.append(self._argument(_OFFSET, name, depth))
            if not self._is_at("}"):
                self._take(_COLONS, name)
                arguments.append(self._argument(_TEXT, name, depth))
        elif operator.startswith("/"):
            arguments.append(self._argument(_OLD, name, depth))
            self._take(_SLASHES, name)
            if not self._is_at("}"):
                arguments.append(self._argument(_NEW, name, depth))
        elif operator.startswith(("#", "%")):
            arguments.append(self._argument(_TEXT, name, depth))
        return arguments

    def _argument(self, form: re.Pattern[str], name: str, depth: int) -> str | None:
        """One expression or one piece of text. Only a default may be a mixture."""
        if self._is_at("${"):
            self.position += 2
            return self.expression(depth + 1)
        text = self._take(form, name)
        return _ESCAPE.sub(lambda found: found[0][1], text) if form in (_OLD, _NEW) else text

    def _is_at(self, mark: str) -> bool:
        return self._text.startswith(mark, self.position)

    def _take(self, form: re.Pattern[str], name: str) -> str:
        if not (found := form.match(self._text, self.position)):
            raise ExpansionError(f"Flux cannot parse the expression that starts `${{{name}`; write `$${{` to keep it")
        self.position = found.end()
        return found[0]


def _bytes(value: str) -> bytes:
    return value.encode(errors="surrogateescape")


def _text(data: bytes) -> str:
    """Keeps the bytes of half a character, since another expression may bring the rest."""
    return data.decode(errors="surrogateescape")


def _apply(operator: str, value: str, arguments: list[str]) -> str:
    if operator in _DEFAULTS:
        return "".join(arguments)
    if not arguments:
        return _CASES.get(operator, str)(value)
    if operator == ":":
        return _substring(value, arguments)
    if operator[0] == "/":
        return _replace(operator, value, *arguments)
    if operator[0] == "#":
        return _trim(value, arguments[0], longest=len(operator) == 2)
    rest = _trim(value[::-1], arguments[0][::-1], longest=len(operator) == 2)  # Flux reverses the pattern too
    return _bytes(rest).decode(errors="replace")[::-1]  # and in turning the rest back, it replaces half a character


def _substring(value: str, arguments: list[str]) -> str:
    if not all(map(_NUMBER.fullmatch, arguments)):
        return value
    data = _bytes(value)
    start, length, *_ = (*map(int, arguments), len(data))
    start = max(start + len(data), 0) if start < 0 else start
    if length < 0 and start + length < len(data):
        raise ExpansionError("Flux takes no negative length for part of a variable")
    return _text(data[start : start + max(length, 0)])


def _replace(operator: str, value: str, old: str, new: str | None = None) -> str:
    if operator == "/#":
        return new + value[len(old) :] if new is not None and value.startswith(old) else value
    if operator == "/%":
        return value.removesuffix(old) + new if new is not None and value.endswith(old) else value
    _bounded(value.count(old) * len(new or ""))
    return value.replace(old, new or "", 1 if operator == "/" else -1)


def _trim(value: str, pattern: str, longest: bool) -> str:
    """The value less a start that matches the pattern. An empty start does not count."""
    _bounded(len(value) * len(pattern))
    ends, wildcard = {0}, ""
    for wildcard in (found[0] for found in _WILDCARD.finditer(pattern)):
        if wildcard == "*":
            ends = set(range(min(ends, default=len(value) + 1), len(value) + 1))
        else:
            ends = {end + 1 for end in ends if end < len(value) and _accepts(wildcard, value[end])}
    end = (max if longest else min)(ends - {0}, default=0)
    if end and not longest and (wildcard == "*" or _accepts(wildcard, _HALF_CHARACTER)):
        return _text(_bytes(value[end - 1 :])[1:])  # Flux stops after the first byte of a character
    return value[end:]


def _accepts(wildcard: str, character: str) -> bool:
    if len(wildcard) < 3:
        return wildcard == "?" or (wildcard not in "[\\" and wildcard[-1] == character)  # alone, those are malformed
    is_negated = wildcard[1] == "^"
    ranges = _RANGE.findall(wildcard[1 + is_negated : -1])
    return any(low[-1] <= character <= (high or low)[-1] for low, high in ranges) != is_negated
