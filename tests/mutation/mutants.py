"""Compiles every mutant of a module into it at once, each behind a switch.

With no switch on, a mutant only records whether it would have changed the value. A test in which it never would cannot
kill it, so that test need not be run against it.
"""

import ast
import importlib.machinery
import operator
from collections import Counter
from pathlib import Path
from typing import NamedTuple

OPERATORS = {
    ast.Lt: ("<=", operator.lt, operator.le),
    ast.LtE: ("<", operator.le, operator.lt),
    ast.Gt: (">=", operator.gt, operator.ge),
    ast.GtE: (">", operator.ge, operator.gt),
    ast.Add: ("-", operator.add, operator.sub),
    ast.Sub: ("+", operator.sub, operator.add),
    ast.Mult: ("//", operator.mul, operator.floordiv),
    ast.FloorDiv: ("*", operator.floordiv, operator.mul),
}
FUNCTIONS = {"min": (min, max), "max": (max, min), "any": (any, all), "all": (all, any), "sum": (sum, max)}


class Mutant(NamedTuple):
    path: Path
    line: int
    function: str
    change: str
    swap: tuple  # the function that the source calls and the mutant's, if that is the change


class Switches:
    """What the rewritten modules call."""

    def __init__(self):
        self.mutants = []
        self.active = None
        self.felt = set()  # the mutants that would have changed a value

    def force(self, number, value, forced):
        if bool(value) != forced:
            self.felt.add(number)
            if number == self.active:
                return forced
        return value

    def call(self, number, /, *arguments, **options):
        original, mutated = self.mutants[number].swap
        if number == self.active:
            return mutated(*arguments, **options)
        if self.active is not None:
            return original(*arguments, **options)
        if len(arguments) == 1:
            arguments = (list(arguments[0]),)
        value = original(*arguments, **options)
        try:
            same = mutated(*arguments, **options) == value
        except (TypeError, ValueError, ZeroDivisionError):
            same = False
        if not same:
            self.felt.add(number)
        return value


class Rewriter(ast.NodeTransformer):
    """Mutates the bodies of functions. What runs on import is left alone, since tests share one import."""

    def __init__(self, path, switches):
        self.path = path
        self.switches = switches
        self.function = ""
        self.seen = Counter()

    def switch(self, method, node, change, arguments, keywords=(), swap=()):
        self.seen[self.function, change] += 1
        if (count := self.seen[self.function, change]) > 1:
            change += f" ({count})"
        number = ast.Constant(len(self.switches.mutants))
        self.switches.mutants.append(Mutant(self.path, node.lineno, self.function, change, swap))
        function = ast.Attribute(ast.Name("_switches", ast.Load()), method, ast.Load())
        return ast.copy_location(ast.Call(function, [number, *arguments], list(keywords)), node)

    def forced(self, node, *values):
        text = shown(node)
        mutated = self.visit(node)
        for value in values:
            mutated = self.switch("force", node, f"{text} -> {value}", [mutated, ast.Constant(value)])
        return mutated

    def condition(self, node):
        is_mutated_within = isinstance(node, ast.BoolOp | ast.Constant)
        return self.visit(node) if is_mutated_within else self.forced(node, True, False)

    def visit(self, node):
        if isinstance(node, ast.FunctionDef):
            outer, self.function = self.function, self.function or node.name
            node.body = [self.visit(statement) for statement in node.body]
            self.function = outer
            return node
        return super().visit(node) if self.function else self.generic_visit(node)

    def visit_If(self, node):
        test, node.test = self.condition(node.test), None
        self.generic_visit(node).test = test
        return node

    def visit_IfExp(self, node):
        return self.visit_If(node)

    def visit_comprehension(self, node):
        node.iter = self.visit(node.iter)
        node.ifs = [self.condition(test) for test in node.ifs]
        return node

    def visit_BoolOp(self, node):
        """Drops each operand."""
        node.values = [self.forced(operand, isinstance(node.op, ast.And)) for operand in node.values]
        return node

    def visit_Constant(self, node):
        if not isinstance(node.value, bool):
            return node
        return self.switch("force", node, f"{node.value} -> {not node.value}", [node, ast.Constant(not node.value)])

    def visit_Expr(self, node):
        """Drops a statement that is there for its effect."""
        if isinstance(node.value, ast.Constant):
            return node
        runs = self.switch("force", node, f"{shown(node)} -> pass", [ast.Constant(True), ast.Constant(False)])
        return ast.copy_location(ast.If(runs, [self.generic_visit(node)], []), node)

    def visit_AugAssign(self, node):
        runs = self.switch("force", node, f"{shown(node)} -> pass", [ast.Constant(True), ast.Constant(False)])
        return ast.copy_location(ast.If(runs, [self.generic_visit(node)], []), node)

    def visit_Compare(self, node):
        if len(node.ops) > 1:
            return self.generic_visit(node)
        return self.swapped(node, OPERATORS.get(type(node.ops[0])), [node.left, *node.comparators])

    def visit_BinOp(self, node):
        return self.swapped(node, OPERATORS.get(type(node.op)), [node.left, node.right])

    def visit_Call(self, node):
        pair = FUNCTIONS.get(getattr(node.func, "id", None))
        return self.swapped(node, pair and (pair[1].__name__, *pair), node.args, node.keywords)

    def swapped(self, node, swap, arguments, keywords=()):
        if not swap:
            return self.generic_visit(node)
        change = f"{shown(node)} -> with {swap[0]}"
        return self.switch("call", node, change, map(self.visit, arguments), map(self.visit, keywords), swap[1:])


def shown(node):
    text = " ".join(ast.unparse(node).split())
    return text if len(text) <= 100 else f"{text[:100]}..."


class Importer:
    """For `sys.meta_path`: imports the modules at or beneath `paths` with their mutants."""

    def __init__(self, paths, switches):
        self.paths = paths
        self.switches = switches

    def find_spec(self, name, path, target=None):
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if not spec or not spec.origin or not any(map(Path(spec.origin).is_relative_to, self.paths)):
            return None
        spec.loader = self
        return spec

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        path = Path(module.__file__)
        tree = Rewriter(path, self.switches).visit(ast.parse(path.read_bytes()))
        module._switches = self.switches
        exec(compile(ast.fix_missing_locations(tree), path, "exec"), vars(module))
