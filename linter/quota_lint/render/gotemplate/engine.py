"""Evaluates a Go template. What is not known stays a placeholder, and decides nothing."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from quota_lint.render.gotemplate.calls import Calls
from quota_lint.render.gotemplate.errors import (
    TemplateError,
    TemplateLimitError,
    UndecidedTemplateError,
    bounded,
    check_depth,
)
from quota_lint.render.gotemplate.functions import CHANGE_THEIR_ARGUMENT
from quota_lint.render.gotemplate.language import Language
from quota_lint.render.gotemplate.syntax import Action, Nodes, Pipeline, Term, Text, parse
from quota_lint.render.gotemplate.values import NO_VALUE, Partial, Unknown, copied, kind_of, printed

_Scopes = list[dict[str, Any]]  # the variables of each open block, outermost first
_RUN_TEMPLATES = frozenset({"tpl", "include"})


class Piece(NamedTuple):
    """A stretch of output."""

    text: str
    line: int  # of the template, where it starts
    is_literal: bool = False  # it is the template's own text, so it goes on line by line
    field: tuple[dict[str, Any], str] | None = None  # the map and key of the value that it prints


class Output(NamedTuple):
    pieces: list[Piece]

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


def render(text: str, data: Any, language: Language) -> Output:
    """A template's output. `data` is left as it is. Raises TemplateError."""
    run = _Run(language)
    try:
        nodes = run.load(text)
        may_change = language.definitions or not parse(text).functions.keys().isdisjoint(
            CHANGE_THEIR_ARGUMENT | _RUN_TEMPLATES
        )
        data = copied(data) if may_change else data
        run.block(nodes, [{"$": data}], data)
    except RecursionError:
        raise TemplateLimitError("its values or its calls are nested too deeply", language.line) from None
    except TemplateError as error:
        error.line = error.line or language.line
        raise
    return Output(run.pieces)


class _Run:
    def __init__(self, language: Language) -> None:
        self.pieces: list[Piece] = []
        self._language = language
        self._calls = Calls(language)
        self._definitions = dict(language.definitions)
        self._depth = 0  # of named templates and `tpl`, whose lines are put down to the outermost call
        self._doubt: tuple[str, int] | None = None  # in a branch that may not run: why, and the scopes outside it
        self._field: tuple[dict[str, Any], str] | None = None  # the last one that was read

    def load(self, text: str) -> Nodes:
        template = self._language.parse(text)
        self._definitions |= template.definitions
        return template.nodes

    def block(self, nodes: Nodes, scopes: _Scopes, dot: Any) -> str:
        """Writes the nodes. Gives `break` or `continue` if one of those stopped it."""
        self._calls.spend()
        for node in nodes:
            if not self._depth:
                self._language.line = node.line
            if isinstance(node, Text):
                self._write(node.text, is_literal=not self._depth)
            elif node.keyword in ("break", "continue"):
                return node.keyword
            elif node.keyword == "template":
                self._write(self._named(node.name, self._commands(node.pipeline.commands, scopes, dot)))
            elif not node.keyword:
                self._print(node.pipeline, scopes, dot)
            elif stop := self._control(node, [*scopes, {}], dot):
                return stop
        return ""

    def _write(self, text: str, is_literal: bool = False, field: tuple[dict[str, Any], str] | None = None) -> None:
        self._calls.spend(len(text))
        self.pieces.append(Piece(text, self._language.line, is_literal, field))

    def _print(self, pipeline: Pipeline, scopes: _Scopes, dot: Any) -> None:
        self._field = None
        value = self._commands(pipeline.commands, scopes, dot)
        if pipeline.variables:
            self._assign(pipeline, scopes, [value])
            return
        placeholder = self._calls.placeholder_in(value)
        text = NO_VALUE if value is None else placeholder if isinstance(value, Partial) else printed(value)
        field = self._field
        is_field = field and text.strip("\"'") == (
            printed(field[0][field[1]]) if isinstance(field[0].get(field[1]), str | int | float) else None
        )
        self._write(text, field=field if is_field else None)

    def _assign(self, pipeline: Pipeline, scopes: _Scopes, values: list[Any]) -> None:
        for name, value in zip(reversed(pipeline.variables), values, strict=False):
            index = len(scopes) - 1 if pipeline.declares else _scope_of(name, scopes)
            is_in_doubt = self._doubt and index < self._doubt[1]
            scopes[index][name] = Unknown(self._doubt[0]) if self._doubt and is_in_doubt else value

    def _control(self, node: Action, scopes: _Scopes, dot: Any) -> str:
        value = self._commands(node.pipeline.commands, scopes, dot)
        self._assign(node.pipeline, scopes, [value, value])
        if cause := self._calls.doubt(value):
            return self._undecided(node, cause, scopes, dot)
        if node.keyword == "range":
            return self._range(node, value, scopes, dot)
        if not value:
            return self.block(node.otherwise, scopes, dot)
        return self.block(node.body, scopes, value if node.keyword == "with" else dot)

    def _range(self, node: Action, value: Any, scopes: _Scopes, dot: Any) -> str:
        entries = _entries(value)
        if isinstance(value, int) and len(node.pipeline.variables) > 1:
            raise TemplateError("`range` over a number sets only one variable")
        if not value or (isinstance(value, int) and value < 0):
            return self.block(node.otherwise, scopes, dot)
        for key, item in entries:
            self._assign(node.pipeline, scopes, [item, key])
            if self.block(node.body, [*scopes, {}], item) == "break":
                return ""
        if isinstance(value, Partial):
            self._assign(node.pipeline, scopes, [rest := self._calls.rest_of(value), rest])
            self._undecided(node._replace(otherwise=()), rest, scopes, dot)
        return ""

    def _undecided(self, node: Action, cause: str, scopes: _Scopes, dot: Any) -> str:
        """Tries both branches, and has the language write what stands for either."""
        line, outer, branches = self._language.line, self._doubt, []
        self._doubt = cause, len(scopes)
        for nodes, inner_dot in ((node.body, dot if node.keyword == "if" else Unknown(cause)), (node.otherwise, dot)):
            with self._captured() as pieces:
                try:
                    stop = self.block(nodes, [*scopes, {}], inner_dot)
                except (TemplateLimitError, UndecidedTemplateError):
                    raise
                except TemplateError:  # so this is not the branch that runs
                    continue
            if stop and node.keyword != "range":
                raise UndecidedTemplateError(f"`{stop}` depends on a value that is not in git")
            branches.append(Output(pieces).text)
        self._doubt, self._language.line = outer, line
        self._write(self._language.undecided(cause, branches, self._line_so_far()))
        return ""

    def _line_so_far(self) -> str:
        parts = []
        for piece in reversed(self.pieces):
            self._calls.spend()
            _, newline, last = piece.text.rpartition("\n")
            parts.append(last)
            if newline:
                break
        return "".join(reversed(parts))

    @contextmanager
    def _captured(self) -> Iterator[list[Piece]]:
        outer, self.pieces = self.pieces, []
        try:
            yield self.pieces
        finally:
            self.pieces = outer

    def _named(self, name: str, dot: Any) -> str:
        if name not in self._definitions:
            raise TemplateError("it calls a template that is not defined")
        return self._inner(self._definitions[name], dot)

    def _inner(self, nodes: Nodes, dot: Any) -> str:
        """The text of a template that another calls."""
        check_depth(self._depth + 1)
        doubt = self._doubt
        self._depth, self._doubt = self._depth + 1, doubt and (doubt[0], 0)
        try:
            with self._captured() as pieces:
                self.block(nodes, [{"$": dot}], dot)
        finally:
            self._depth, self._doubt = self._depth - 1, doubt
        return Output(pieces).text

    def _commands(self, commands: list[list[Term]], scopes: _Scopes, dot: Any) -> Any:
        piped: list[Any] = []
        for first, *rest in commands:
            if first.kind == "function" and not first.fields:
                piped = [self._call(first.value, rest, piped, scopes, dot)]
            elif rest or piped or first == ("literal", None, ()):
                raise TemplateError("this is not a function, so it can take no argument")
            else:
                piped = [self._term(first, scopes, dot)]
        return piped[0] if piped else None

    def _call(self, name: str, terms: list[Term], piped: list[Any], scopes: _Scopes, dot: Any) -> Any:
        if name in ("and", "or"):
            self._calls.letters(name, len(terms) + len(piped))
            for term in (*terms, *(Term("literal", value) for value in piped)):
                value = self._term(term, scopes, dot)
                if self._calls.doubt(value) or bool(value) == (name == "or"):
                    break
            return value
        arguments = [*(self._term(term, scopes, dot) for term in terms), *piped]
        if name in CHANGE_THEIR_ARGUMENT and self._doubt and not self._calls.is_unknown(next(iter(arguments), "")):
            raise UndecidedTemplateError(f"whether `{name}` is called depends on a value that is not in git")
        if name not in _RUN_TEMPLATES:
            return self._calls.call(name, arguments)
        if cause := self._calls.cause(name, arguments):
            return self._calls.unknown_result(name, arguments, cause)
        return (
            self._named(*arguments) if name == "include" else self._inner(self._load_inner(arguments[0]), arguments[1])
        )

    def _load_inner(self, text: str) -> Nodes:
        try:
            return self.load(text)
        except TemplateError as error:
            error.line = 0  # it is a line of the text, and not of the template
            raise

    def _term(self, term: Term, scopes: _Scopes, dot: Any) -> Any:
        self._calls.spend()
        if term.kind == "variable":
            value = scopes[_scope_of(term.value, scopes)][term.value] if term.value else dot
        elif term.kind == "group":
            value = self._commands(term.value, scopes, dot)
        else:
            value = self._call(term.value, [], [], scopes, dot) if term.kind == "function" else term.value
        is_nil = False  # a map holds null, which unlike an absent value has no fields
        for key in term.fields:
            if self._calls.is_unknown(value):
                value = self._language.unknown(key, value)
            elif is_nil or not (value is None or isinstance(value, dict)):
                raise TemplateError(f"`{key}` is sought in something that is not a map")
            elif value is not None and (key in value or isinstance(value, Partial)):
                self._field, value = (value, key) if key in value else None, value.get(key)
                is_nil = value is None
            else:
                is_nil = value is not None and self._language.missing_key == "zero"
                value = self._language.missing(value, key)
        return value


def _scope_of(name: str, scopes: _Scopes) -> int:
    with suppress(StopIteration):
        return next(index for index in reversed(range(len(scopes))) if name in scopes[index])
    raise TemplateError(f"the variable {name} is not defined")


def _entries(value: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, dict):
        return [(key, value[key]) for key in sorted(value)]
    if isinstance(value, list) or value is None:
        return enumerate(value or ())
    if kind_of(value) == "int":
        return enumerate(range(bounded(value)))
    raise TemplateError("`range` needs a list, a map or a whole number")
