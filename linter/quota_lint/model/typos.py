"""Tells a mistyped name from one that is merely similar."""

from collections.abc import Iterable
from posixpath import commonprefix

from quota_lint.model.regex import regex

_SEPARATORS = regex(r"[-_./]")
# In a word shorter than this, another letter is another product: `rwo` and `rwx`, `ebs` and `efs`.
_SHORT_WORD = 5
_INDEXED = 64


def closest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is one typo away from."""
    return min((other for other in known if other != name and _is_typo(name.lower(), other.lower())), default=None)


def closest_of_each(names: Iterable[str], known: Iterable[str]) -> dict[str, str | None]:
    """The `closest` known name for each of `names`, found without comparing every pair."""
    index: dict[str, list[str]] = {}
    for other in known:
        for stub in _stubs(other):
            index.setdefault(stub, []).append(other)
    return {name: closest(name, {other for stub in _stubs(name) for other in index.get(stub, ())}) for name in names}


def _stubs(name: str) -> set[str]:
    """The name's start, less at most one letter. Names that are one typo apart share one of these."""
    start = _SEPARATORS.sub("", name.lower())[:_INDEXED]
    return {start[:at] + start[at + 1 :] for at in range(len(start) + 1)}


def _is_typo(one: str, other: str) -> bool:
    if _SEPARATORS.sub("", one) == _SEPARATORS.sub("", other):
        return True
    start = len(commonprefix([one, other]))
    end = len(commonprefix([one[start:][::-1], other[start:][::-1]]))
    written, wanted = one[start : len(one) - end], other[start : len(other) - end]
    if not (written + wanted).isalpha():  # gp2 is no typo for gp3
        return False
    word = _SEPARATORS.split(other[:start])[-1] + _SEPARATORS.split(other[start:])[0]
    if len(written) == len(wanted) == 1:
        return len(word) >= _SHORT_WORD
    return len(word) >= 3 and (len(written + wanted) == 1 or (len(written) == 2 and written == wanted[::-1]))
