"""The repository's text stays text, wherever it is shown."""

import re

from quota_lint.model.regex import regex

# Control characters and those that reorder or break a line; and `##[`, a CI runner's command anywhere in a line.
_ACTIVE = regex(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]|(?<=##)\[")
_MARKUP = regex(r"[\\`*_~\[\]<|&$]|(?<!-)>")
# GitHub finds mentions, issues, emoji and addresses after it has undone escapes, so an invisible joiner breaks them up.
_LINKED = regex(r"(?<=[@#])(?=\w)|(?<=:)(?=[a-z/:+-])|(?<=www)(?=\.)", re.IGNORECASE)


def printable(text: str) -> str:
    """One line that neither a terminal nor a CI log will act on, provided that it does not start the line."""
    return _ACTIVE.sub(lambda found: r"\[" if found[0] == "[" else ascii(found[0])[1:-1], text)


def markdown(text: str) -> str:
    """Text for a sentence or a table cell, with no markup, link or mention. It too must not start the line."""
    return printable(_LINKED.sub("&#8288;", _MARKUP.sub(r"\\\g<0>", text)))
