"""Reads every branch of an expression for names that cannot be right, and for what a policy may not do."""

from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any

from jinja2 import nodes

from quota_lint.checks.declarative.names import NameTest
from quota_lint.checks.declarative.sandbox import PUBLIC_FILTERS, PUBLIC_TESTS
from quota_lint.checks.declarative.shapes import ANY, SCALAR, FactShape, Vocabulary, check_quantity, list_of
from quota_lint.model.errors import InputError
from quota_lint.model.origin import Key, Origin
from quota_lint.model.patterns import compile_pattern
from quota_lint.model.values import Map, Seq

TEST_OF_OPERATOR = {"lteq": "le", "gteq": "ge"}

_ORDERINGS = ("lt", "le", "gt", "ge")
_PLAIN = (
    *(nodes.Template, nodes.Output, nodes.TemplateData, nodes.If, nodes.Const, nodes.Keyword),
    *(nodes.List, nodes.Tuple, nodes.Concat, nodes.And),
)
_ARITHMETIC = (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Mod, nodes.Neg, nodes.Pos)
_REFUSALS: dict[type[nodes.Node], str] = {
    nodes.For: "a policy has no loops; use `map`, `select` and `join`",
    nodes.Pow: "a policy cannot use `**`",
    nodes.Call: "a policy cannot call functions or methods; use a filter such as `| length`, or `is matching`",
}
_FILTERS, _TESTS = Vocabulary("filter", PUBLIC_FILTERS), Vocabulary("test", PUBLIC_TESTS)


def path_of(node: nodes.Node) -> list[Key] | None:
    """The keys of `a.b["c"][0]`. None for any other expression."""
    if isinstance(node, nodes.Name):
        return [node.name]
    if isinstance(node, nodes.Getattr | nodes.Getitem) and (key := _key(node)) is not None:
        above = path_of(node.node)
        return [*above, key] if above else None
    return None


def attribute_of(node: nodes.Filter) -> nodes.Expr | None:
    """The argument that names which field of each item a filter looks at."""
    if node.args and node.name in ("selectattr", "rejectattr", "sum", "min", "max"):
        return node.args[0]
    return next((each.value for each in node.kwargs if each.key == "attribute"), None)


def _key(node: nodes.Getattr | nodes.Getitem) -> Key | None:
    key = node.attr if isinstance(node, nodes.Getattr) else _constant(node.arg)
    return key if isinstance(key, str | int) else None


def _constant(node: nodes.Node) -> Any:
    return node.value if isinstance(node, nodes.Const) else None


def _items(node: nodes.Node) -> Sequence[nodes.Node]:
    return node.items if isinstance(node, nodes.List | nodes.Tuple) else [node]


class Inspector:
    """Works out the shape of each part of an expression. Raises InputError for a part that cannot be right."""

    def __init__(self, facts: FactShape, parameters: Map, origin_of: Callable[[int], Origin]) -> None:
        self._facts = facts
        self._parameters = parameters
        self._origin_of = origin_of
        self._is_negated = False
        self.names: list[NameTest] = []  # those met so far

    def shape(self, node: nodes.Node) -> FactShape:
        origin = self._origin_of(node.lineno or 1)
        match node:
            case nodes.Name():
                return self._facts.child(node.name, origin)
            case nodes.Getattr() | nodes.Getitem():
                holder, *_ = map(self.shape, node.iter_child_nodes())
                return ANY if (key := _key(node)) is None else holder.child(key, origin)
            case nodes.Filter():
                return self._filter(node, origin)
            case nodes.Test():
                self._test(node.name, self._operands(node, origin), node.args, origin)
                self._note_names(node.name, node.node, node.args, origin)
            case nodes.Compare():
                self._comparison(node, origin)
            case nodes.Not():
                self._is_negated = not self._is_negated
                self.shape(node.node)
                self._is_negated = not self._is_negated
            case nodes.Or() | nodes.CondExpr():
                parts = list(map(self.shape, node.iter_child_nodes()))
                return parts[isinstance(node, nodes.CondExpr)]
            case _:
                self._other(node, origin)
        return ANY

    def _other(self, node: nodes.Node, origin: Origin) -> None:
        if not isinstance(node, (*_PLAIN, *_ARITHMETIC)):
            raise InputError(_REFUSALS.get(type(node), f"a policy cannot use Jinja's {type(node).__name__}"), origin)
        for child in node.iter_child_nodes():
            self.shape(child)
            if isinstance(node, _ARITHMETIC):
                self._quantity(child, origin)

    def _operands(self, node: nodes.Filter | nodes.Test, origin: Origin) -> FactShape:
        if node.dyn_args or node.dyn_kwargs:
            raise InputError("a policy cannot unpack arguments with `*`", origin)
        first, *_ = map(self.shape, node.iter_child_nodes())
        return first

    def _comparison(self, node: nodes.Compare, origin: Origin) -> None:
        left, left_shape = node.expr, self.shape(node.expr)
        for operand in node.ops:
            name, right = TEST_OF_OPERATOR.get(operand.op, operand.op.replace("notin", "in")), operand.expr
            right_shape = self.shape(right)
            self._test(name, left_shape, [right], origin)
            self._values(name, right_shape.each if name == "in" else right_shape, left, origin)
            self._note_names(operand.op, left, [right], origin)
            self._note_names(operand.op, right, [left] * (name != "in"), origin)
            left, left_shape = right, right_shape

    def _note_names(self, test: str, tested: nodes.Node, arguments: list[nodes.Expr], origin: Origin) -> None:
        if not (isinstance(tested, nodes.Name) and test in ("eq", "ne", "in", "notin", "matching")):
            return
        is_negated = self._is_negated != (test in ("ne", "notin"))
        for argument in arguments:
            is_list = isinstance(argument, nodes.List | nodes.Tuple)
            for value, at in filter(None, (self._known(each, origin) for each in _items(argument))):
                if isinstance(value, str) and test in ("in", "notin") and not is_list:
                    continue  # a test for part of a text
                entries = value.entries() if isinstance(value, Seq) else [(value, at)]
                self.names += [
                    NameTest(tested.name, text, place, test == "matching", is_negated)
                    for text, place in entries
                    if text and isinstance(text, str)
                ]

    def _test(self, name: str, tested: FactShape, arguments: list[nodes.Expr], origin: Origin) -> None:
        if name == "none":
            raise InputError("a null field is absent, so test it with `is undefined`", origin)
        _TESTS.check(name, origin)
        _check_arguments(name, PUBLIC_TESTS[name], len(arguments), [], origin)
        for argument in arguments:
            self._values(name, tested, argument, origin)
            if name == "matching" and isinstance(pattern := self._known(argument, origin), tuple):
                compile_pattern(str(pattern[0]), pattern[1])

    def _values(self, test: str, shape: FactShape, node: nodes.Node, origin: Origin) -> None:
        if test in _ORDERINGS:
            self._quantity(node, origin)
        elif test != "matching":
            for each in _items(node):
                shape.check_value(_constant(each), origin)

    def _quantity(self, node: nodes.Node, origin: Origin) -> None:
        if isinstance(node, nodes.List | nodes.Tuple):
            raise InputError("a list is not a quantity", origin)
        if known := self._known(node, origin):
            check_quantity(*known)

    def _known(self, node: nodes.Node, origin: Origin) -> tuple[Any, Origin] | None:
        """A constant or a parameter, and where it was written."""
        match path_of(node):
            case ["parameters", str(name)]:
                return self._parameters[name], self._parameters.origin(name)
        return (node.value, origin) if isinstance(node, nodes.Const) else None

    def _filter(self, node: nodes.Filter, origin: Origin) -> FactShape:
        name, given = node.name, self._operands(node, origin)
        _FILTERS.check(name, origin)
        _check_arguments(name, PUBLIC_FILTERS[name], len(node.args), [str(each.key) for each in node.kwargs], origin)
        item, arguments = given.each, list(node.args)
        attribute = attribute_of(node)
        if arguments and attribute is arguments[0]:
            del arguments[0]
        if isinstance(attribute, nodes.Const):
            item = item.at(str(attribute.value), origin)
        if name == "map":
            if arguments:
                _FILTERS.check(str(_constant(arguments[0])), origin)
            elif not attribute:
                raise InputError("`map` needs a filter's name, or `attribute=`", origin)
            return list_of(ANY if arguments else item)
        if name.startswith(("select", "reject")) and arguments:
            self._test(str(_constant(arguments[0])), item, arguments[1:], origin)
        if name.startswith(("select", "reject")) or name in ("list", "sort", "unique"):
            return list_of(given.each)
        return given if name == "default" else item if name in ("first", "last") else SCALAR


def _check_arguments(name: str, function: Callable[..., Any], count: int, named: list[str], origin: Origin) -> None:
    takes = signature(function)
    passed = next(iter(takes.parameters)) in ("context", "environment", "eval_ctx")  # by Jinja itself
    try:
        takes.bind(*range(1 + passed + count), **dict.fromkeys(named))
    except TypeError as error:
        raise InputError(f"`{name}`: {error}", origin) from None
