"""Sentences that hold the repository's text, within 100 columns."""

from textwrap import wrap

from quota_lint.report.escaping import printable

WIDTH = 100


def wrapped(text: str, first: str, others: str) -> list[str]:
    """Text in lines that open with `first` or `others`, so that none starts with the repository's own text."""
    return wrap(printable(text), WIDTH, initial_indent=first, subsequent_indent=others, break_on_hyphens=False)
