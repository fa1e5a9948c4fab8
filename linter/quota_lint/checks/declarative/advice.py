"""Advice for the mistakes that people make in their first policies."""

import re
from collections.abc import Mapping

from quota_lint.checks.declarative.shapes import FactShape
from quota_lint.checks.declarative.targets import TARGETS
from quota_lint.model.prose import listed

_OTHER_WORDS = {
    **dict.fromkeys(("cap", "caps"), "the caps are in `hard`"),
    "totals": "use the target `cap`, which has `steady`, `ceiling`, `peak` and `hard`",
}
_HABITS = {
    r"^\s*\{\{": "write the expression without `{{ }}`",
    r"^\s*[/.$]": "a path starts with a fact and has dots, as in `spec.replicas`",
    r"&&|\|\||!(?!=)": "write `and`, `or` and `not`",
    r"(?<![\w.])[\d.]+(?:[KMGTPE]i|[mkMGTPE])\b": 'put a quantity in quotes, as in `"4Gi"`',
}


def misplaced_facts(target: str, facts: Mapping[str, FactShape]) -> dict[str, str]:
    """For each name that is right somewhere else, where that is."""
    owners: dict[str, list[str]] = {}
    for name, other in TARGETS.items():
        for fact in other.facts:
            owners.setdefault(fact, []).append(f"`{name}`")
    elsewhere = {fact: f"it belongs to the target {listed(names, 'or')}" for fact, names in owners.items()}
    deeper = {
        field: f"it is a field of `{name}`"
        for name in ("counts", "metadata", "spec")
        if name in facts and (fields := facts[name].keys)
        for field in fields.words
    }
    prefix = {target: f"leave it out, and start with one of {listed(sorted(facts), 'or')}"}
    return elsewhere | deeper | prefix | _OTHER_WORDS


def syntax_advice(expression: str) -> str:
    """Advice for an expression that does not parse. Empty if no habit from another language is to blame."""
    unquoted = re.sub(r""""[^"]*"|'[^']*'""", '""', expression)
    return next((advice for habit, advice in _HABITS.items() if re.search(habit, unquoted)), "")
