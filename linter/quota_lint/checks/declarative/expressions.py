"""A policy's Jinja, inspected and compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any

from jinja2 import TemplateSyntaxError, UndefinedError, nodes
from jinja2.environment import TemplateExpression
from jinja2.exceptions import TemplateRuntimeError
from jinja2.parser import Parser
from jinja2.visitor import NodeTransformer

from quota_lint.checks.declarative.advice import syntax_advice
from quota_lint.checks.declarative.inspection import TEST_OF_OPERATOR, Inspector, attribute_of, path_of
from quota_lint.checks.declarative.sandbox import METER, SANDBOX
from quota_lint.checks.declarative.shapes import FactShape
from quota_lint.checks.declarative.values import NoAnswerError
from quota_lint.model.errors import InputError
from quota_lint.model.origin import Key, Origin, Place
from quota_lint.model.values import Map

_TEMPLATES = ("message", "fix")
_SETTINGS = ("parameters", "storage_classes")


class Expression:
    """The field `key` of a policy. Raises InputError for a mistake in it."""

    def __init__(self, policy: Map, key: str, facts: FactShape, parameters: Map) -> None:
        self.origin = policy.origin(key)
        origin_of = partial(_line, self.origin)
        try:
            tree = SANDBOX.parse(policy[key]) if key in _TEMPLATES else _parse_expression(policy[key])
            inspector = Inspector(facts, parameters, origin_of)
            inspector.shape(tree)
            self.names = inspector.names
            self.path = path_of(tree)
            self.reads = frozenset(each.name for each in (tree, *tree.find_all(nodes.Name)) if type(each) is nodes.Name)
            self._tree: nodes.Node = _Exact().visit(tree)
            self._compiled = {id(self._tree): _compile(self._tree)}  # and its clauses, once one is blamed
        except TemplateSyntaxError as error:
            reason = (key not in _TEMPLATES and syntax_advice(policy[key])) or error.message
            raise InputError(f"`{key}` is not valid Jinja: {reason}", origin_of(error.lineno)) from None
        except (RecursionError, SyntaxError, MemoryError):  # Python's own compiler gives the last two
            raise InputError(f"`{key}` is nested too deeply", self.origin) from None

    def evaluate(self, facts: Map) -> Any:
        """Text for a template, and true or false for a condition. Raises NoAnswerError and RunawayError."""
        return self._evaluate(self._tree, facts)

    def blamed_path(self, facts: Map) -> list[Key]:
        """For a condition that is false, the first field in the clause that makes it so."""
        return self._blamed_path(self._tree, facts, False)

    def _blamed_path(self, node: nodes.Node, facts: Map, result: bool) -> list[Key]:
        clause: nodes.Node | None = None
        match node:
            case nodes.Not():
                clause, result = node.node, not result
            case nodes.CondExpr():
                clause = node.expr1 if self._evaluate(node.test, facts) else node.expr2
            case nodes.And() | nodes.Or() if isinstance(node, nodes.Or) == result:  # one side decides
                clause = node.left if self._evaluate(node.left, facts) == result else node.right
            case nodes.And() | nodes.Or():  # both sides do; in `guard or (a and b)`, the guard is not the point
                clause = node.right if isinstance(node.right, nodes.And | nodes.Or) else node.left
        return (self._blamed_path(clause, facts, result) if clause else []) or _first_path(node)

    def _evaluate(self, node: nodes.Node, facts: Map) -> Any:
        if id(node) not in self._compiled:
            self._compiled[id(node)] = _compile(node)
        METER.spent = 0
        try:
            return self._compiled[id(node)](facts)
        except UndefinedError as error:
            raise NoAnswerError(f"{error.message}; allow for that with `is defined` or `| default(...)`") from None
        except InputError as error:
            raise NoAnswerError(error.message) from None
        except (TemplateRuntimeError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
            raise NoAnswerError(f"a value is of the wrong type: {error}") from None


def _parse_expression(source: str) -> nodes.Node:
    parser = Parser(SANDBOX, source, state="variable")
    tree = parser.parse_expression()
    if not parser.stream.eos:
        raise TemplateSyntaxError(f"unexpected `{parser.stream.current.value}`", parser.stream.current.lineno)
    return tree


def _compile(tree: nodes.Node) -> Callable[[Map], Any]:
    if isinstance(tree, nodes.Template):
        return SANDBOX.from_string(tree.set_environment(SANDBOX)).render  # type: ignore[arg-type]
    module = nodes.Template([nodes.Assign(nodes.Name("result", "store"), tree, lineno=1)], lineno=1)
    module.set_environment(SANDBOX)
    run = TemplateExpression(SANDBOX.from_string(module), undefined_to_none=False)
    return lambda facts: bool(run(facts))


def _first_path(node: nodes.Node) -> list[Key]:
    if path := path_of(node):
        return [] if path[0] in _SETTINGS else path
    return next(filter(None, map(_first_path, node.iter_child_nodes())), [])


def _line(field: Origin, number: int) -> Origin:
    """The origin of a line of an expression. Only within a `|` block do its lines match the file's."""
    block = field.written.block if number > 1 else None
    return Origin.at(Place(block.path, block.line + number - 1, block.column, block.end)) if block else field


class _Exact(NodeTransformer):
    """Rewrites comparisons and `~` as filters, since Jinja has no hook through which to make them exact."""

    def visit_Filter(self, node: nodes.Filter) -> nodes.Node:  # noqa: N802
        """Jinja would split an `attribute` at every dot. Given its parts, the sandbox decides where a key ends."""
        self.generic_visit(node)
        if isinstance(attribute := attribute_of(node), nodes.Const) and "." in str(attribute.value):
            attribute.value = tuple(str(attribute.value).split("."))
        return node

    def visit_Compare(self, node: nodes.Compare) -> nodes.Node:  # noqa: N802
        self.generic_visit(node)
        chain = [part for each in node.ops for part in (nodes.Const(TEST_OF_OPERATOR.get(each.op, each.op)), each.expr)]
        return nodes.Filter(node.expr, "compare", chain, [], None, None, lineno=node.lineno)

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:  # noqa: N802
        self.generic_visit(node)
        return nodes.Filter(nodes.List(node.nodes), "join", [], [], None, None, lineno=node.lineno)
