"""Kustomize edits YAML text rather than values, so now and then it matters how a scalar was spelled.

Spelling is looked up through the origin, which is slow, so only at the moment when it decides a result.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from quota_lint.model.origin import Key, Locator, Origin, Written
from quota_lint.source.scalars import Dialect, as_text, resolve

_UNTYPED, _QUOTED = "untyped", "quoted"


class Respelled(NamedTuple):
    """Stands for `source`, whose value is not quoted as it is there, but as the one that it replaced."""

    source: Origin
    quotes: bool | Origin
    node: object = None  # marks a YAML node that is untyped, newly quoted, or shared by several fields

    @property
    def path(self) -> str:
        return self.source.path

    def locate(self, node: int, key: Key | None) -> Written:
        return self.source.written


class Spelling(NamedTuple):
    """A JSON patch prints the whole object afresh. Only what is merged in after that is still as it was written."""

    reprints: int = 0
    merged_since: frozenset[Locator] = frozenset()

    def after_json_patch(self) -> Spelling:
        return Spelling(self.reprints + 1)

    def after_merging(self, patch: Locator) -> Spelling:
        return Spelling(self.reprints, self.merged_since | {patch}) if self.reprints else self

    def is_blank(self, origin: Origin) -> bool:
        """Whether a null was written as nothing at all."""
        return self._is_as_written(origin) and not origin.written.text

    def untyped(self, origin: Origin) -> Origin:
        """The origin of a scalar that a replacement creates. It takes any type, until a merge patch makes it text."""
        return Origin(Respelled(origin, False, (_UNTYPED, self.reprints)))

    def is_untyped(self, origin: Origin) -> bool:
        return node_of(origin) == (_UNTYPED, self.reprints)

    def before_quoting(self, value: Any, origin: Origin) -> Any:
        """A number that `overwrite` has put in quotes is still a number to a replacement."""
        return unquoted(value) if node_of(origin) == (_QUOTED, self.reprints) else value

    def overwrite(self, old: Any, old_origin: Origin, new: Any, origin: Origin) -> tuple[Any, Origin]:
        """A scalar that replaces another, and keeps its quotes: `8` over `"4"` is `"8"`."""
        quotes = self._quotes(old, old_origin)
        if not isinstance(new, str):
            if not (quotes if isinstance(quotes, bool) else quotes.written.style):
                return new, origin
            return text_of(new, origin), Origin(Respelled(origin, True, (_QUOTED, self.reprints)))
        return new, Origin(Respelled(origin, quotes))

    def requoted(self, text: str, origin: Origin) -> Origin | None:
        """The origin of text that a merge patch quotes in passing, as YAML 1.1 would read another type; else None."""
        if isinstance(unquoted(text, Dialect.KUBECTL), str) or self._quotes(text, origin) is True:
            return None
        spelled = origin.document
        return Origin(spelled._replace(quotes=True) if isinstance(spelled, Respelled) else Respelled(origin, True))

    def _quotes(self, value: Any, origin: Origin) -> bool | Origin:
        if not isinstance(value, str):
            return False
        if not self._is_as_written(origin):
            return not isinstance(unquoted(value), str) or "\n" in value
        if isinstance(origin.document, Respelled):
            return origin.document.quotes
        return origin if isinstance(unquoted(value), str) else True

    def _is_as_written(self, origin: Origin) -> bool:
        document = origin.document.source.document if isinstance(origin.document, Respelled) else origin.document
        return not self.reprints or document in self.merged_since


def node_of(origin: Origin) -> object:
    return origin.document.node if isinstance(origin.document, Respelled) else None


def unquoted(text: str, dialect: Dialect = Dialect.KUSTOMIZE) -> Any:
    """What `text` means when it is written without quotes."""
    try:
        return resolve(text, dialect)
    except ValueError:
        return text


def text_of(value: Any, origin: Origin) -> str:
    """A scalar as it was written, such as `1.50`. Maps and lists have no text."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        return ""
    written = origin.written.text
    return written if unquoted(written) == value else as_text(value)
