"""Keeps an inline patch readable when a variable in it is not known. Flux fills that in before it parses the patch."""

import json
import re
from collections.abc import Collection

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.source.documents import embedded_documents
from quota_lint.source.scalars import Dialect

EXPRESSION = regex(r"\$\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}")  # with at most one level of others in it
_NAME = regex(r"\$\{#?(\w+)")


def readable_patch(patch: str, unknown: Collection[str], origin: Origin) -> str:
    """The patch with its unknown values in quotes, since `{replicas: ${N}}` is no YAML.

    If a variable stands for whole lines, nothing can be said of the patch, and the result is that variable alone.
    """
    if _parses(patch, origin):
        return patch

    def masked(found: re.Match[str]) -> str:
        return "x" * len(found[0]) if any(name in unknown for name in _NAME.findall(found[0])) else found[0]

    if _parses(plain := EXPRESSION.sub(masked, patch), origin):
        return _quoted(patch, plain)
    lines = zip(patch.split("\n"), plain.split("\n"), strict=True)
    alone = [line.strip() for line, mask in lines if line != mask and EXPRESSION.fullmatch(line.strip())]
    return alone[0] if alone else patch


def _parses(text: str, origin: Origin) -> bool:
    try:
        for document in embedded_documents(text, origin, Dialect.KUBECTL):
            _ = document.value
    except InputError:
        return False
    return True


def _quoted(patch: str, plain: str) -> str:
    """Quotes each unquoted scalar that differs from `plain`, which is the patch with words in place of variables."""
    parts: list[str] = []
    position = 0
    try:
        for token in YAML(typ="safe", pure=True).scan(plain):
            start, end = token.start_mark.index, token.end_mark.index
            if getattr(token, "plain", False) and patch[start:end] != plain[start:end]:
                parts += patch[position:start], json.dumps(patch[start:end], ensure_ascii=False)
                position = end
    except YAMLError:
        return patch
    return "".join(parts) + patch[position:]
