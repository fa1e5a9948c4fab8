"""Reads an object's identity straight from its text, where that states it in the plainest way.

Most bytes of a repository are CRDs, RBAC and the like, of which only the identity matters.
"""

from ruamel.yaml.error import YAMLError

from quota_lint.model.regex import regex
from quota_lint.source.parser import has_unicode_breaks, parse
from quota_lint.source.scalars import WORDS, Dialect

Identity = tuple[str, str, str, str]  # apiVersion, kind, name and namespace

_WORD = r""" +(["']?)(?P<word>[A-Za-z][\w./:-]*+)\1 *(?: #.*)?(?=\n(?!{indent} |\s*\n\s)|\Z)"""
_API_VERSION = regex(r"\napiVersion:" + _WORD.format(indent=""))
_KIND = regex(r"\nkind:" + _WORD.format(indent=""))
_METADATA = regex(r"\nmetadata: *(\n  [a-z].*(?:\n(?:[ #].*|(?=\n)))*+)")
_NAME = regex(r"\n  name:" + _WORD.format(indent="  "))
_NAMESPACE = regex(r"\n  namespace:" + _WORD.format(indent="  "))
_TOP_LEVEL_KEY = regex(r"\n([^\s#-][^:\n]*+)")
_UNUSUAL = regex(r"""\n  (?:["'?&*!<]|name(?:space)? )""")
_OPENS = regex(r"""[{\["']""")
_NOT_TEXT = frozenset(WORDS[Dialect.KUBECTL]) - {""}


def plain_identity(text: str) -> Identity | None:
    text = "\n" + text
    api_version, kind, metadata = _API_VERSION.search(text), _KIND.search(text), _METADATA.search(text)
    if not (api_version and kind and metadata) or kind["word"].endswith("List") or has_unicode_breaks(text):
        return None
    block = metadata[1]
    name, namespace = _NAME.search(block), _NAMESPACE.search(block)
    if (
        not name
        or block.count("\n  name") != (2 if namespace else 1)
        or _UNUSUAL.search(block)
        or len(keys := _TOP_LEVEL_KEY.findall(text)) != len(set(keys))
        or not "".join(keys).isalnum()
    ):
        return None
    before = block[: max(name.start(), namespace.start() if namespace else 0)]
    if _OPENS.search(before) and not _is_complete(before):  # the line may be inside `labels: {` or a long string
        return None
    identity = api_version["word"], kind["word"], name["word"], namespace["word"] if namespace else ""
    return identity if _NOT_TEXT.isdisjoint(identity) else None


def _is_complete(text: str) -> bool:
    """Whether the parser finds no bracket or quote left open."""
    try:
        parse(text, lambda parser: parser.raw_parse())
    except YAMLError:
        return False
    return True
