"""The rules of a quota source's definition that its JSON Schema does not state."""

from quota_lint.config.fields import check_paths
from quota_lint.model.errors import InputError
from quota_lint.model.prose import listed
from quota_lint.model.values import Map

_FORMS = ("kind", "manifest", "generates", "uncounted")


def check_quota_source(definition: Map) -> None:
    for entry in definition["generates"]:
        if sum(key in entry for key in _FORMS) != 1:
            raise InputError(f"an entry needs one of {listed((f'`{key}`' for key in _FORMS), 'or')}", entry.origin())
        if entry.text("kind", "Namespace") != "Namespace" and "spec" not in entry:
            raise InputError(f"a {entry['kind']} needs `spec`", entry.origin("kind"))
        check_paths(entry, [key for key in entry if key not in ("kind", "generates", "uncounted")])
        if "generates" in entry:
            check_quota_source(entry)
