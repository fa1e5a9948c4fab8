"""A name, in the config or a policy, that stands for nothing in the repository."""

from collections.abc import Collection
from typing import NamedTuple

from quota_lint.model.origin import Origin
from quota_lint.model.prose import listed, nearest
from quota_lint.model.typos import closest

MOST_SUGGESTIONS = 25  # each looks at every name, so one for each of thousands of stale entries would be quadratic
_MOST_LISTED = 4


class Unmatched(NamedTuple):
    problem: str
    origin: Origin
    fix: str
    is_certain: bool = False  # a mistake, even if the run covered only part of the repository

    @classmethod
    def name(cls, noun: str, name: str, origin: Origin, names: Collection[str]) -> "Unmatched":
        forms = _forms(names)
        is_typo = name in forms or closest(name, forms) is not None
        return cls(f"no {noun} is called `{name}`", origin, nearest_fix(name, names), is_typo)


def nearest_fix(name: str, names: Collection[str]) -> str:
    """Offers the nearest of `names`, or else all if they are few."""
    forms = _forms(names)
    if close := nearest(name, list(forms)):
        return f"write `{forms[close]}`, or remove it"
    if 0 < len(names) <= _MOST_LISTED:
        return f"write {listed((f'`{each}`' for each in sorted(names)), 'or')}, or remove it"
    return "correct or remove it"


def _forms(names: Collection[str]) -> dict[str, str]:
    """Each name, under itself and under its last part: `prod` may have been written for `overlays/prod`."""
    compared = sorted(names, reverse=True)
    return {each.rstrip("/").rpartition("/")[2]: each for each in compared} | {each: each for each in compared}
