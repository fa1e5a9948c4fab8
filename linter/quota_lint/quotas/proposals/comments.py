"""The comment that `size --emit` writes beside a cap, and `size --write` keeps true."""

from collections.abc import Sequence

from quota_lint.model.budget import Budget
from quota_lint.model.quantity import show_quantity
from quota_lint.model.regex import regex
from quota_lint.source.editing import Edit

KEPT_UNUSED = "as it was: nothing in sight is charged"
KEPT_FOR_OBJECTS = "as it was: objects made at run time count too"
KEPT_FOR_UNKNOWN = "as it was: not all that it covers is known"

_AMOUNT = r"[\d.]+[A-Za-z]{0,2}"
# Repositories also hold `# ceiling N`, which says the same.
_EMITTED = regex(
    rf"( +)# (?:(?:{_AMOUNT} at full scale|ceiling {_AMOUNT})(?:; {_AMOUNT} with room for a rollout)?"
    rf"|({KEPT_UNUSED}|{KEPT_FOR_OBJECTS}|{KEPT_FOR_UNKNOWN}))"
)


def ceiling_comment(budget: Budget, key: str) -> str:
    ceiling, needed = budget.ceiling(key), budget.needed(key)
    rollout = f"; {show_quantity(needed, key)} with room for a rollout" if needed > ceiling else ""
    return f"{show_quantity(ceiling, key)} at full scale{rollout}"


def refreshed_comment(budget: Budget, key: str, lines: Sequence[str], raised: Edit | None) -> Edit | None:
    """The edit that a cap's emitted comment needs, if any. A comment that a person has touched is left alone."""
    if not (value := budget.caps[key].origin.written.editable):
        return None
    old = lines[value.line - 1][value.end - 1 :].rstrip()
    if not (found := _EMITTED.fullmatch(old)) or (found[2] and not raised):
        return None
    spaces = len(found[1]) - (len(raised.new) - len(raised.old) if raised else 0)  # so that it keeps its column
    new = f"{' ' * max(spaces, 1)}# {ceiling_comment(budget, key)}"
    return Edit(value._replace(column=value.end, end=value.end + len(old)), old, new) if new != old else None
