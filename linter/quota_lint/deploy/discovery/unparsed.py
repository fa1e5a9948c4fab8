"""Guesses about text that no parser here can read. They say where a gap may matter, and never what is counted."""

import re

from quota_lint.deploy.kinds import UNVERSIONED_KINDS
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.objects import GroupKind
from quota_lint.model.regex import regex

_VALUE = r"""["']?[ \t]*[:=][ \t]*["']?"""
_KIND = regex(rf"kind{_VALUE}([A-Za-z]\w*)")
_GROUP = regex(rf"apiVersion{_VALUE}(?:([\w.-]+)/)?v")
_TOP_LEVEL = regex(r"""^["']?(?:kind|apiVersion)\b.*""", re.MULTILINE)
_HOLDS_OBJECTS = regex(r"^(?:items|objects):", re.MULTILINE)
_TOP_KIND = regex(r"""^(?:["']?kind|[ \t]{1,4}"kind)["']?[ \t]*:|\A\s*\{[^{]*"kind"\s*:""", re.MULTILINE)
_METADATA = regex(r"""^["']?metadata["']?[ \t]*:""", re.MULTILINE)
_NAMESPACE = regex(r"""amespace["']?[ \t]*[:=]\s*["']?([^\s"',]+?)\}*(?![^\s"',])""")
_LABEL = regex(r"[a-z\d][a-z\d-]*")
_TEMPLATE = regex(r"\{\{|\{%|^\s*%\{|^#@", re.MULTILINE)

_TEMPLATE_ENDINGS = (".tpl", ".tmpl", ".template", ".gotmpl", ".j2", ".jinja", ".jinja2", ".erb", ".tftpl", ".envsubst")
_LANGUAGES = {
    ".jsonnet": Cause.JSONNET,
    ".libsonnet": Cause.JSONNET,
    ".cue": Cause.CUE,
    ".tf": Cause.TERRAFORM,
    ".nix": Cause.NIX,
}
# How Terraform and the Jsonnet libraries name a kind: `"kubernetes_stateful_set_v1"`, `statefulSet.new(`.
_RESOURCE = regex(r'resource\s+"(?:kubernetes_)?(\w+?)(?:_v\d\w*)?"')
_CONSTRUCTOR = regex(r"\b(\w++)\.new\(")
_RELEASE: GroupKind = ("helm.toolkit.fluxcd.io", "HelmRelease")  # stands for a release by any tool
_BY_LOWER_NAME = {kind[1].lower(): kind for kind in (*UNVERSIONED_KINDS, _RELEASE)}


def other_format(path: str) -> Cause | None:
    """The format of a file that may hold objects and is not plain YAML or JSON; for any other file, nothing."""
    name = path.rpartition("/")[2].lower()
    if name.endswith(_TEMPLATE_ENDINGS) or ".yaml." in name or ".yml." in name:
        return None if name.endswith((".yaml", ".yml", ".json", ".md")) else Cause.TEMPLATE
    return _LANGUAGES.get(name[name.rfind(".") :])


def is_template(text: str) -> bool:
    """Whether text has the marks of a template. A Kyverno policy has `{{ }}` of its own, which show nothing."""
    return _TEMPLATE.search(text.replace("{{", "") if "kyverno.io/" in text and "{{-" not in text else text) is not None


def looks_like_manifest(text: str) -> bool:
    """Whether broken YAML was meant to be a manifest. One with no `apiVersion` must be of a built-in kind."""
    if not _TOP_KIND.search(text):
        return False
    return "apiVersion" in text or (
        bool(_METADATA.search(text)) and not UNVERSIONED_KINDS.isdisjoint(guess_kinds(text))
    )


def guess_kinds(text: str) -> set[GroupKind]:
    """The kinds that a text may define. Where a document has a kind of its own, those named inside it do not count."""
    found: set[GroupKind] = set()
    for document in text.split("\n---"):
        top = " ".join(_TOP_LEVEL.findall(document))
        part = top if "kind" in top and not _HOLDS_OBJECTS.search(document) else document
        groups = set(_GROUP.findall(part)) or {""}
        found.update((group, kind) for kind in _KIND.findall(part) for group in groups)
    return found


def guess_constructed_kinds(text: str) -> set[GroupKind]:
    """The kinds that a program in another language may make."""
    found = _RESOURCE.findall(text) + (_CONSTRUCTOR.findall(text) if ".new(" in text else [])
    names = (name.replace("_", "").lower() for name in found)
    return {_BY_LOWER_NAME[name] for name in names if name in _BY_LOWER_NAME}


def named_namespaces(text: str) -> set[str] | None:
    """Every namespace that a text names. None if it may name others, through a placeholder, an alias or a patch."""
    names = {name for name in _NAMESPACE.findall(text) if not name.endswith(":")}
    return names if all(map(_LABEL.fullmatch, names)) and "/metadata/namespace" not in text else None


def guess_namespaces(text: str) -> frozenset[str] | None:
    """Where the objects in a text may land. None is anywhere."""
    if not text or (names := named_namespaces(text)) is None:
        return None
    has_unnamed = not names or len(_NAMESPACE.findall(text)) < len(_METADATA.findall(text))
    return frozenset({*names, UNNAMED} if has_unnamed else names)
