"""Reads a template, without running it, as a tree of its YAML keys and the actions that write beneath each."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from quota_lint.model.regex import regex

ITEM = "-"  # the key of a list item
HOLE = "\0"  # stands for an action in a line's text
EACH = "*"  # the step that `range` takes

ValuePath = tuple[str, ...]  # fields, from the argument of the template or helper

_TOKEN = regex(r"\{\{-?\s*(/\*.*?\*/ ?-?|.*?)(?:\}\}|\Z)|\n", re.DOTALL)
STRING = regex(r'"(?:\\.|[^"\\\n])*"|`[^`]*`')
_KEYWORD = regex(r"(?:else\s+)?(\w*)")
_ASSIGNMENT = regex(r"(?:\$\w+\s*,\s*)?(\$\w+)\s*:?=")
_FIELDS = regex(r"(?<![\w)])(?=[$.])(\$\w*)?((?:\.\w+)*)")
_HELPER = regex(r'\b(?:define|block|include|template)\s+"([^"]+)"')
_INDENT = regex(r"\bn?indent\s+(\d{1,3})")
_KEY = regex(r"""["']?([^\s"':#{\[][^\s"':]*)["']?:(?=\s|\0|$)""")
_FAIL = regex(r"(?<![\w.$])fail\b")
_MOST_REFERENCES = 8


class OutputAction(NamedTuple):
    """A `{{ }}` that writes something."""

    references: list[ValuePath]
    helper: str  # the one that it includes, if any
    indent: int | None


class TemplateLine:
    """A key, a list item, or, with no key, a line of actions alone. Columns count from 0."""

    __slots__ = ("actions", "children", "column", "depth", "end", "key", "number", "text")

    def __init__(self, number: int, column: int, end: int, key: str = "") -> None:
        self.number, self.column, self.end, self.key = number, column, end, key
        self.depth = column + 0.5 if key == ITEM else column  # a list may be indented no further than its key
        self.text = ""  # what follows the key
        self.actions: list[OutputAction] = []
        self.children: list[TemplateLine] = []


class Outline(NamedTuple):
    documents: list[TemplateLine]
    helpers: dict[str, TemplateLine]
    reads: dict[int, list[ValuePath]]  # by line: what its actions refer to, and for a `fail`, its condition


class _Block(NamedTuple):
    dot: list[ValuePath]
    outer: list[TemplateLine] | None = None  # for a helper, the open lines to go back to
    condition: Sequence[ValuePath] = ()


def read_outline(text: str) -> Outline:
    return _OutlineReader(text).read()


class _OutlineReader:
    def __init__(self, text: str) -> None:
        self._text = text + "\n"
        self._number = 1
        self._open = [self._root()]
        self._outline = Outline([self._open[0]], {}, {})
        self._blocks = [_Block([()])]
        self._variables: dict[str, list[ValuePath]] = {"$": [()]}

    def _root(self) -> TemplateLine:
        return TemplateLine(self._number, -1, 0)

    def read(self) -> Outline:
        widths = [len(line.rstrip()) for line in self._text.split("\n")]
        actions: list[OutputAction] = []
        text, position, start = "", 0, 1
        for token in _TOKEN.finditer(self._text):
            text += self._text[position : token.start()]
            position = token.end()
            self._number += token[0].count("\n")
            if token[1] is None:
                self._line(start, widths[start - 1], text, actions)
                text, actions, start = "", [], self._number
            elif action := self._action(token[1]):
                text += HOLE
                actions.append(action)
            elif text.strip():
                text += HOLE
        return self._outline

    def _action(self, code: str) -> OutputAction | None:
        if code.startswith("/*"):
            return None
        bare = STRING.sub('""', code)
        keyword, assignment = _first(_KEYWORD, bare), _ASSIGNMENT.search(bare)
        references = self._references(bare[assignment.end() :] if assignment else bare)
        guard = self._blocks[-1].condition if _FAIL.search(bare) else ()
        self._outline.reads.setdefault(self._number - code.count("\n"), []).extend((*references, *guard))
        if keyword == "range":
            references = [(*reference, EACH) for reference in references]
        if assignment:
            self._variables[assignment[1]] = references
        if keyword in ("if", "else", "with", "range", "end", "define", "block"):
            self._control(keyword, code, references)
        elif not assignment:
            indent = _first(_INDENT, bare)
            return OutputAction(references, _first(_HELPER, code), int(indent) if indent else None)
        return None

    def _control(self, keyword: str, code: str, references: list[ValuePath]) -> None:
        is_closing = (keyword == "end" or code.startswith("else")) and len(self._blocks) > 1
        closed = self._blocks.pop() if is_closing else _Block([])
        self._open = closed.outer or self._open
        if keyword in ("define", "block"):
            self._blocks.append(_Block([()], self._open))
            self._open = [self._root()]
            self._outline.helpers[_first(_HELPER, code)] = self._open[0]
        elif keyword != "end":
            dot = references if keyword in ("with", "range") else self._blocks[-1].dot
            self._blocks.append(_Block(dot, condition=references or closed.condition))

    def _references(self, code: str) -> list[ValuePath]:
        found: list[ValuePath] = []
        for variable, fields in _FIELDS.findall(code):
            starts = self._variables.get(variable, []) if variable else self._blocks[-1].dot
            found += [(*start, *fields.split(".")[1:]) for start in starts or [("",)]]
        return found[:_MOST_REFERENCES]

    def _line(self, number: int, end: int, text: str, actions: list[OutputAction]) -> None:
        rest = text.strip()
        column = len(text) - len(text.lstrip())
        if rest.startswith("---"):
            self._open = [self._root()]
            self._outline.documents.append(self._open[0])
        if not rest or rest.startswith(("#", "---")):
            return
        line = None
        if rest == ITEM or rest.startswith("- "):
            line = self._opened(TemplateLine(number, column, end, ITEM))
            inner = rest[1:].lstrip()
            rest, column = inner, column + len(rest) - len(inner)
        if key := _KEY.match(rest):
            line = self._opened(TemplateLine(number, column, end, key[1]))
            rest = rest[key.end() :].strip()
        if not line:
            line = TemplateLine(number, column, end)
            line.depth = next((action.indent for action in actions if action.indent is not None), column)
            next(parent for parent in reversed(self._open) if _is_beneath(line, parent)).children.append(line)
        line.text, line.actions = f" {rest}".partition(" #")[0].strip(), actions

    def _opened(self, line: TemplateLine) -> TemplateLine:
        while self._open[-1].depth >= line.depth:
            self._open.pop()
        self._open[-1].children.append(line)
        self._open.append(line)
        return line


def _is_beneath(actions: TemplateLine, parent: TemplateLine) -> bool:
    """Whether actions write a key's value. At its own depth they write its list, unless it has another value."""
    if parent.depth != actions.depth:
        return parent.depth < actions.depth
    return not parent.text and all(child.depth < parent.depth + 1 for child in parent.children[:1])


def _first(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text)
    return found[1] if found else ""
