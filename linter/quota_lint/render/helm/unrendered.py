"""Guesses what a chart that cannot be rendered may hold, and where that may land, from the text of its templates."""

import re
from collections.abc import Iterable, Iterator

from quota_lint.model.gaps import Gap
from quota_lint.model.objects import QUOTA_KINDS, GroupKind
from quota_lint.model.regex import regex
from quota_lint.model.values import Map

_KIND = regex(rb"""kind["']? *: *["']?(\w+)""")
_NAMESPACE = regex(rb"""^ {1,4}["']?namespace["']? *: *["']?(.*?)["']?\s*(?:#.*)?$""", re.MULTILINE)
_LABEL = regex(r"[a-z\d][a-z\d-]*")
_DEPLOYERS = frozenset({"Application", "ApplicationSet", "HelmRelease", "Kustomization"})


def kinds_in(template: bytes) -> set[GroupKind] | None:
    """The kinds of the objects that a template spells out. None if it computes one."""
    text = template.decode(errors="replace")
    versions, kinds = (re.findall(rf"""(?m)^{key}: *["']?([^\s"']*)""", text) for key in ("apiVersion", "kind"))
    if any("{" in each for each in (*versions, *kinds)):
        return None
    return {(version.rpartition("/")[0], kind) for version in versions for kind in kinds}


def unrendered(gap: Gap, templates: Iterable[bytes], namespace: str, values: Iterable[Map] = ()) -> Gap:
    """The gap that a release in `namespace` leaves. One that this machine hides is taken as widely as it may be."""
    from_values = {name for layer in values for name in _namespaces_in(layer)}
    kinds, named, quotas, is_computed = set[str](), {namespace}, set[str](), False
    for text in templates:
        own_kinds = {kind.decode() for kind in _KIND.findall(text)}
        written = {name.decode(errors="replace") for name in _NAMESPACE.findall(text)}
        computed = {name for name in written if not _LABEL.fullmatch(name) and ".Release.Namespace" not in name}
        own = {name if _LABEL.fullmatch(name) else namespace for name in written - computed}
        own |= from_values if computed else set()
        kinds, named, is_computed = kinds | own_kinds, named | own, is_computed or bool(computed)
        quotas |= own or {namespace} if any(kind in own_kinds for _, kind in QUOTA_KINDS) else set()
    return gap._replace(
        namespaces=frozenset(named),
        everywhere=gap.everywhere or (gap.lost and (is_computed or not _DEPLOYERS.isdisjoint(kinds))),
        notable=gap.notable or (gap.lost and not _DEPLOYERS.isdisjoint(kinds)),
        holds_quota=bool(quotas),
        quota_namespaces=frozenset(quotas),
        hides_defaults="LimitRange" in kinds,
    )


def _namespaces_in(values: Map, is_namespace: bool = False) -> Iterator[str]:
    """The values such as `namespace`, `global.namespaceOverride` and `namespace.name`."""
    for key, value in values.items():
        if type(value) is Map:
            yield from _namespaces_in(value, key.lower() == "namespace")
        elif "namespace" in key.lower() or (is_namespace and key == "name"):
            yield from [value] if isinstance(value, str) and _LABEL.fullmatch(value) else ()
