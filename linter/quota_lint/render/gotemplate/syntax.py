"""Parses Go's text/template."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from quota_lint.model.regex import regex
from quota_lint.render.gotemplate.errors import TemplateError, check_depth

_SPACE = " \t\r\n"
_TOKEN = regex(
    r"""(?P<trim>[ \t\r\n]++-\}\})|[ \t\r\n]*+(?:(?P<close>\}\})"""
    r"""|(?P<text>"(?:[^"\\\n]|\\.)*+"|`[^`]*+`)|(?P<character>'(?:[^'\\\n]|\\.)++')"""
    r"""|(?P<number>[-+]?\.?[0-9](?:[eE][-+]|[\w.])*+)|(?P<path>\$\w*+(?:\.\w++)*+|(?:\.[^\W\d]\w*+)++|\.)"""
    r"""|(?P<word>\w++(?:\.\w++)*+)|(?P<sign>:=|[=|(,]|\)(?:\.\w++)*+))"""
)
_OPEN = regex(r"\{\{(-[ \t\r\n])?")
_COMMENT = regex(r"/\*(?>.*?\*/)(?:(?P<trim>[ \t\r\n]-\}\})|\}\})", re.DOTALL)
_ESCAPE = regex(r"\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|([0-3][0-7]{2})|(.))")
_ESCAPED = dict(zip("abfnrtv\\\"'", "\a\b\f\n\r\t\v\\\"'", strict=True))
_CONSTANTS = {"true": True, "false": False, "nil": None}
_BLOCKS = ("if", "range", "with")

Token = tuple[str, str]


class Term(NamedTuple):
    kind: str  # `literal`, `variable`, `function` or `group`; the dot is the variable with no name
    value: Any
    fields: tuple[str, ...] = ()


class Pipeline(NamedTuple):
    commands: list[list[Term]]
    variables: tuple[str, ...] = ()
    declares: bool = True  # `:=`, and not `=`


class Text(NamedTuple):
    text: str
    line: int


class Action(NamedTuple):
    keyword: str  # `if`, `range`, `with`, `template`, `break` or `continue`; empty to print or assign
    line: int
    pipeline: Pipeline
    body: tuple[Text | Action, ...] = ()
    otherwise: tuple[Text | Action, ...] = ()
    name: str = ""  # of the template that it calls


Nodes = tuple[Text | Action, ...]


class Template(NamedTuple):
    nodes: Nodes
    definitions: dict[str, Nodes]
    functions: dict[str, int]  # each one that it names, with the first line that does


@lru_cache(maxsize=1024)
def parse(text: str) -> Template:
    """A parsed template. Raises TemplateError."""
    parser = _Parser(text)
    try:
        nodes, ending = parser.block(0, in_range=False)
        if ending:
            raise TemplateError(f"`{ending[0][1]}` has nothing to close")
    except TemplateError as error:
        error.line = error.line or parser.line
        raise
    return Template(nodes, parser.definitions, parser.functions)


class _Parser:
    def __init__(self, text: str) -> None:
        self.line = 1
        self.definitions: dict[str, Nodes] = {}
        self.functions: dict[str, int] = {}
        self._text = text
        self._counted = 0  # the offset up to which `line` has counted
        self._pieces = self._split()

    def _split(self) -> Iterator[Text | list[Token]]:
        """Each stretch of text, and the tokens of each action."""
        source, position, trim = self._text, 0, False
        while True:
            opening = _OPEN.search(source, position)
            text = source[position : opening.start() if opening else len(source)]
            kept = text.lstrip(_SPACE) if trim else text
            self._move_to(position + len(text) - len(kept))
            if kept := kept.rstrip(_SPACE) if opening and opening[1] else kept:
                yield Text(kept, self.line)
            if not opening:
                return
            self._move_to(opening.start())
            if not (closing := _COMMENT.match(source, opening.end())):
                tokens, closing = self._tokens(opening.end())
                yield tokens
            position, trim = closing.end(), bool(closing["trim"])

    def _move_to(self, offset: int) -> None:
        self.line += self._text.count("\n", self._counted, offset)
        self._counted = offset

    def _tokens(self, position: int) -> tuple[list[Token], re.Match[str]]:
        tokens: list[Token] = []
        while found := _TOKEN.match(self._text, position):
            if (kind := str(found.lastgroup)) in ("close", "trim"):
                return tokens, found
            if tokens and found.start(kind) == position and _must_be_apart(tokens[-1][1], found[kind]):
                break
            tokens.append((kind, found[kind]))
            position = found.end()
        raise TemplateError("an action is not closed, or holds a character that it cannot")

    def block(self, depth: int, in_range: bool) -> tuple[Nodes, list[Token]]:
        """The nodes up to an `else` or `end`, and that action."""
        nodes: list[Text | Action] = []
        for piece in self._pieces:
            if isinstance(piece, Text):
                nodes.append(piece)
            elif piece[:1] in ([("word", "else")], [("word", "end")]):
                return tuple(nodes), piece
            elif piece[:1] == [("word", "define")] and len(piece) == 2 and not depth:
                self._define(_name(piece), depth)
            else:
                nodes.append(self._action(piece, depth, in_range))
        return tuple(nodes), []

    def _define(self, name: str, depth: int) -> None:
        line = self.line
        body, ending = self.block(depth + 1, in_range=False)
        if ending != [("word", "end")]:
            raise TemplateError("a definition has no `end`", line)
        self.definitions[name] = body

    def _action(self, tokens: list[Token], depth: int, in_range: bool) -> Action:
        check_depth(depth)
        keyword, line = tokens[0][1] if tokens else "", self.line
        if keyword in _BLOCKS:
            return self._control(tokens, depth, in_range)
        if keyword in ("break", "continue"):
            if len(tokens) > 1 or not in_range:
                raise TemplateError(f"`{keyword}` must stand alone, inside a `range`")
            return Action(keyword, line, Pipeline([]))
        if keyword not in ("template", "block"):
            return Action("", line, self._pipeline(tokens))
        name, argument = _name(tokens), self._pipeline(tokens[2:]) if tokens[2:] else Pipeline([])
        if keyword == "block":
            self._define(name, depth)
        return Action("template", line, argument, name=name)

    def _control(self, tokens: list[Token], depth: int, in_range: bool) -> Action:
        keyword, line = tokens[0][1], self.line
        pipeline = self._pipeline(tokens[1:], most_variables=2 if keyword == "range" else 1)
        body, ending = self.block(depth + 1, in_range or keyword == "range")
        if keyword != "range" and ending[:2] == [("word", "else"), ("word", keyword)]:
            return Action(keyword, line, pipeline, body, (self._action(ending[1:], depth + 1, in_range),))
        otherwise, ending = self.block(depth + 1, in_range) if ending == [("word", "else")] else ((), ending)
        if ending != [("word", "end")]:
            raise TemplateError(f"`{keyword}` has no `end`", line)
        return Action(keyword, line, pipeline, body, otherwise)

    def _pipeline(self, tokens: list[Token], most_variables: int = 1) -> Pipeline:
        start = " ".join(text for _, text in tokens[:4])
        found = re.match(r"(\$\w*)(?: , (\$\w*))? (:?=)", start) if start[:1] == "$" else None
        variables = tuple(filter(None, found.groups()[:2])) if found else ()
        if len(variables) > most_variables:
            raise TemplateError("only `range` sets two variables")
        commands, closing = self._commands(iter(tokens[2 * len(variables) :]), 0)
        if closing:
            raise TemplateError("`)` has nothing to close")
        return Pipeline(commands, variables, not found or found[3] == ":=")

    def _commands(self, tokens: Iterator[Token], depth: int) -> tuple[list[list[Term]], str]:
        """The commands up to a `)`, and that token."""
        check_depth(depth)
        commands: list[list[Term]] = [[]]
        closing = ""
        for kind, text in tokens:
            if text[0] == ")":
                closing = text
                break
            if text == "|":
                commands.append([])
            else:
                commands[-1].append(self._term(kind, text, tokens, depth))
        commands = commands[:-1] if len(commands) > 1 and not commands[-1] else commands  # Go takes a last `|`
        if not all(commands) or (depth and not closing):
            raise TemplateError("an expression is not complete")
        return commands, closing

    def _term(self, kind: str, text: str, tokens: Iterator[Token], depth: int) -> Term:
        if text == "(":
            inner, closing = self._commands(tokens, depth + 1)
            return Term("group", inner, tuple(closing.split(".")[1:]))
        if text in _CONSTANTS:
            return Term("literal", _CONSTANTS[text])
        if kind in ("path", "word"):
            name, *fields = text.rstrip(".").split(".")
            if kind == "word":
                self.functions.setdefault(name, self.line)
            return Term("function" if kind == "word" else "variable", name, tuple(fields))
        return Term("literal", _literal(kind, text))


def _must_be_apart(before: str, after: str) -> bool:
    """Whether Go wants a space between two tokens."""
    is_sign = before in ("(", "|", ",", "=", ":=") or after[0] in "|,=:)"
    return not is_sign and before not in (*_BLOCKS, "template", "define", "block")


def _name(tokens: list[Token]) -> str:
    if len(tokens) < 2 or tokens[1][0] != "text":
        raise TemplateError(f"`{tokens[0][1]}` needs a name in quotes")
    return str(_literal(*tokens[1]))


def _literal(kind: str, text: str) -> Any:
    try:
        if kind == "number":
            return _number(text)
        if kind != "sign":
            inner = text[1:-1] if text[0] == "`" else _ESCAPE.sub(_unescaped, text[1:-1])
            return ord(inner) if kind == "character" else inner
    except (KeyError, OverflowError, TypeError, ValueError):
        pass
    raise TemplateError(f"an expression holds a {kind} that is not valid there")


def _unescaped(found: re.Match[str]) -> str:
    if found[5]:
        return _ESCAPED[found[5]]
    character = chr(int(found[4], 8) if found[4] else int(found[1] or found[2] or found[3], 16))
    return character.encode().decode()  # which refuses half of a surrogate pair


def _number(text: str) -> int | float:
    if re.fullmatch(r"[-+]?[\d_]*[.eE][-+\d.eE_]*", text):
        number: int | float = float(text)
        limit = float("inf")
    else:
        number, limit = int(text, 8 if re.fullmatch(r"[-+]?0[\d_]+", text) else 0), 2**63
    if abs(number) >= limit:
        raise OverflowError
    return number
