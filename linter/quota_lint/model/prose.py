"""Small helpers for writing messages."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def plural(noun: str) -> str:
    if noun.endswith("y") and not noun.endswith(("ay", "ey", "oy")):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"


def listed(words: Iterable[str], conjunction: str = "and", most: int | None = None) -> str:
    """`a, b and c`; past `most` words, `a, b and 7 more`."""
    items = list(dict.fromkeys(words))
    if most is not None and len(items) > most + 1:
        items[most:] = [f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest choice, or else all of them."""
    options = sorted(choices)
    if close := nearest(word, options):
        return f"; did you mean `{close}`?"
    return f"; choose from {listed(options, 'or', most=24)}" if options else ""


def respelling(word: str, choices: Iterable[str]) -> str:
    """The same advice as a fix."""
    options = sorted(choices)
    return f"write {nearest(word, options) or listed(options, 'or', most=24)}"


def nearest(word: str, options: list[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, options, n=1)), None)
