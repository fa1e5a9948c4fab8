"""Shortens long names by the words that do not tell them apart. With their ends cut off, many look alike."""

import re
from collections import Counter
from collections.abc import Iterable

_SEPARATORS = "-/"
_LONGEST = 253  # Kubernetes allows no longer name, and the work grows with the square of the length


def short_names(names: Iterable[str], width: int) -> dict[str, str]:
    """Each name, in at most `width` characters if the words that it shares with others allow that."""
    split = {name: _words(name) for name in names}
    uses = Counter(word for words in split.values() for word in {each.rstrip(_SEPARATORS) for each in words})
    following: dict[str, set[str]] = {}
    for words in split.values():
        for index, word in enumerate([*words, ""]):
            following.setdefault("".join(words[:index]), set()).add(word)

    def shorten(words: list[str]) -> str:
        shared = [uses[word.rstrip(_SEPARATORS)] for word in words]
        # A word is needed if another name starts the same way and goes on with a different one.
        spare = (i for i in range(len(words)) if shared[i] > 1 and len(following["".join(words[:i])]) == 1)
        kept = list(words)
        for index in sorted(spare, key=lambda index: -shared[index]):
            if len(_joined(kept)) <= width:
                break
            kept[index] = ""
        return _joined(kept)

    short = {name: shorten(words) for name, words in split.items()}
    clashes = Counter(short.values())
    return {name: each if clashes[each] == 1 else name for name, each in short.items()}


def _words(name: str) -> list[str]:
    """Each with its separator. The words of a path are its folders."""
    return (
        re.findall(".+?(?:/|$)" if "/" in name else ".+?(?:-|$)", name, re.DOTALL) if len(name) <= _LONGEST else [name]
    )


def _joined(words: list[str]) -> str:
    return re.sub(r"[-/]?\0+", "…", "".join(word or "\0" for word in words))
