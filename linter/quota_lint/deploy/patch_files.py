"""Tells the patches that nothing lists, such as those for `kubectl patch`, from whole workloads."""

from collections.abc import Iterable
from contextlib import suppress

from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.discovery.conventions import words
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.errors import InputError
from quota_lint.model.objects import GroupKind, Object

# By API group, a key that every whole object has somewhere in its spec.
_REQUIRED = {"apps": "image", "batch": "image", "autoscaling": "scaleTargetRef", "helm.toolkit.fluxcd.io": "chart"}


def unlisted_patches(bundles: list[Bundle], others: Iterable[Bundle]) -> list[Bundle]:
    """The files in which each workload looks like a patch and has a whole namesake in some bundle."""
    suspects = [each for each in bundles if looks_like_patch(each)]
    whole: dict[tuple[GroupKind, str], set[str]] = {}
    for bundle in {*bundles, *others}.difference(suspects) if suspects else ():
        for namespace, one in _workloads(bundle):
            whole.setdefault((one.group_kind, one.name), set()).add(namespace)

    def has_target(namespace: str, one: Object) -> bool:
        found = whole.get((one.group_kind, one.name), set())
        return bool(found) and (not namespace or not found.isdisjoint((namespace, UNNAMED)))

    return [file for file in suspects if all(has_target(*each) for each in _workloads(file))]


def looks_like_patch(file: Bundle) -> bool:
    return not file.is_built and bool(file.workloads) and all(_is_patch(one) for _, one in _workloads(file))


def _workloads(bundle: Bundle) -> Iterable[tuple[str, Object]]:
    return ((namespace, one) for namespace, objects in bundle.workloads.items() for one in objects)


def _is_patch(one: Object) -> bool:
    """Whether a workload's path has the word `patch`, or it lacks what the API server requires."""
    if not words(one.origin.path).isdisjoint(("patch", "patches")):
        return True
    with suppress(InputError):
        return one.group_kind[0] in _REQUIRED and not _has_key(one.spec, _REQUIRED[one.group_kind[0]])
    return False


def _has_key(value: object, start: str) -> bool:
    """Whether a key at any depth starts so: `chart` stands for `chartRef` too."""
    if isinstance(value, dict):
        return any(key.startswith(start) or _has_key(inner, start) for key, inner in value.items())
    return isinstance(value, list) and any(_has_key(inner, start) for inner in value)
