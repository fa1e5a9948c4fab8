"""Kustomize's YAML printer adds an empty line before each indented line of a folded (`>`) scalar."""

import re
from typing import Any

from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.render.kustomize.edits import ValueAndOrigin, changing_items, changing_key
from quota_lint.source.documents import Document

_FOLDED_HEADER = regex(r" >[-+\d]*+ *+(?:#.*+)?\n")
_BEFORE_INDENTED = regex(r"^[^ \t\n].*+\n++(?=[ \t])", re.MULTILINE)


def as_printed(body: Map) -> Map:
    if not isinstance(body.document, Document) or not _FOLDED_HEADER.search(body.document.text):
        return body
    for key in body.keys() - {"metadata"}:  # annotations are written afresh
        body = changing_key(body, key, _reprint)
    return body


def _reprint(value: Any, origin: Origin) -> ValueAndOrigin:
    if type(value) is Seq:
        return changing_items(value, _reprint), origin
    if type(value) is Map:
        for key in value:
            value = changing_key(value, key, _reprint)
    elif isinstance(value, str) and _BEFORE_INDENTED.search(value) and _is_printed_folded(value, origin):
        value = _BEFORE_INDENTED.sub(r"\g<0>\n", value)
    return value, origin


def _is_printed_folded(text: str, origin: Origin) -> bool:
    return " \n" not in text and not text.endswith(" ") and origin.written.style == ">"
