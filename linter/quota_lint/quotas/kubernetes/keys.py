"""The keys of a ResourceQuota: which the server refuses, which it enforces, and which it accepts and ignores."""

from functools import lru_cache
from typing import NamedTuple

from quota_lint.model.finding import Correction
from quota_lint.model.pods import STANDARD_RESOURCES
from quota_lint.model.prose import respelling
from quota_lint.model.quantity import parse_quantity
from quota_lint.model.typos import closest
from quota_lint.quotas.kubernetes import resources
from quota_lint.quotas.kubernetes.api_resources import ignored_count
from quota_lint.quotas.kubernetes.footprint import CLAIM_KEYS, PER_CLASS
from quota_lint.quotas.kubernetes.scopes import CLAIM_SCOPE

DEVICES = ".deviceclass.resource.k8s.io/devices"
CLASS_RESOURCE = "deviceclass.resource.kubernetes.io/"  # before a DeviceClass's name, an extended resource
EXTENDED_DEVICES_FROM = (1, 36)  # DRAExtendedResource is on, so devices are also charged as extended resources
MANDATORY = frozenset({"requests.cpu", "requests.memory", "limits.cpu", "limits.memory"})

_COUNTED = ("configmaps", "replicationcontrollers", "resourcequotas", "secrets", "services")
_WHOLE = frozenset({*_COUNTED, "pods", "persistentvolumeclaims", "services.loadbalancers", "services.nodeports"})
_PLAIN = _WHOLE | {
    "requests.storage",
    *(f"{side}{name}" for side in ("", "requests.", "limits.") for name in STANDARD_RESOURCES),
}
_ALIASES = {
    **{name: f"requests.{name}" for name in STANDARD_RESOURCES},
    **{name: f"count/{name}" for name in _COUNTED},
    "count/persistentvolumeclaims": "persistentvolumeclaims",
    "openshift.io/imagestreams": "count/imagestreams.image.openshift.io",
}


class Ignored(NamedTuple):
    reason: str
    meant: str = ""  # the key that would work
    is_guess: bool = False  # the author may have meant something else than `meant`


def canonical(key: str) -> str:
    """The one spelling under which charges are kept."""
    return _ALIASES.get(key) or (f"requests.{key}" if key.startswith(resources.HUGEPAGES) else key)


def must_be_whole(key: str) -> bool:
    return key in _WHOLE or resources.is_extended(key)


@lru_cache(maxsize=1024)
def refusal(key: str, scopes: tuple[str, ...]) -> tuple[str, str] | None:
    """Why the server refuses a key, and the fix. None if it accepts the key."""
    if not resources.is_qualified(key):
        return (
            f"`{key}` is not a valid key",
            "use letters, digits, `-`, `_` and `.`, after an optional lower-case `domain/`",
        )
    if "/" in key:
        return None
    if key not in _PLAIN and not _is_hugepages(key):
        return f"`{key}` is no quota key", _respelling(key)
    for scope in scopes:
        allowed = (
            key in CLAIM_KEYS
            if scope == CLAIM_SCOPE
            else key == "pods" or (scope != "BestEffort" and canonical(key) in MANDATORY)
        )
        if not allowed:
            return f"the scope {scope} cannot cap {key}", "move the key to a quota without that scope"
    return None


@lru_cache(maxsize=1024)
def ignored(key: str, scopes: tuple[str, ...]) -> Ignored | None:
    """Why a key that the server accepts caps nothing. None if it is enforced."""
    key = canonical(key)
    if found := _misspelt(key):
        return found
    for_claims = caps_claims(key)
    for_pods = not for_claims and (key in ("pods", "count/pods") or key.startswith(("requests.", "limits.")))
    for scope in scopes:
        if not (for_claims if scope == CLAIM_SCOPE else for_pods):
            return Ignored(f"the scope {scope} matches only {'claims' if scope == CLAIM_SCOPE else 'pods'}")
    return None


def correction(key: str) -> Correction | None:
    """The one right spelling, if there is one, of a key that the server refuses."""
    if "/" in key:
        return None
    if typo := Correction.of_typo(key, _PLAIN):
        return typo
    counted = _respelling(key).removeprefix("write ")
    return Correction(key, counted) if counted.startswith("count/") and "." in counted else None


def caps_claims(key: str) -> bool:
    return canonical(key) in CLAIM_KEYS or PER_CLASS in key


def class_named_by(key: str) -> str | None:
    return key.partition(PER_CLASS)[0] if PER_CLASS in key else None


def _respelling(key: str) -> str:
    """The fix for a key with no `/` that is none of the standard ones."""
    mistake = ignored_count(key)
    resource = mistake[1] if mistake else key  # the name under which objects are counted, if it looks like one
    is_standard = resource in _PLAIN or closest(key, _PLAIN) or key.startswith(("requests.", "limits."))
    if resource and not is_standard:
        return f"write count/{resource}"
    return respelling(key, _PLAIN)


def _is_hugepages(key: str) -> bool:
    return key.removeprefix("requests.").startswith(resources.HUGEPAGES)


def _misspelt(key: str) -> Ignored | None:
    if _is_hugepages(key):
        size = key.partition(resources.HUGEPAGES)[2]
        return (
            None if parse_quantity(size) else Ignored(f"{size} is no page size", key.removesuffix(size) + size.title())
        )
    if key.startswith("count/"):
        found = ignored_count(key.removeprefix("count/"))
        return found and Ignored(found[0], found[1] and f"count/{found[1]}")
    if "/" not in key or key.endswith(DEVICES):
        return None
    if ".storageclass" in key:
        name, last = key.partition(".storageclass")[0], key.partition("/")[2]
        meant = f"{name}{PER_CLASS}{CLAIM_KEYS[0] if 'claim' in last or 'pvc' in last else CLAIM_KEYS[1]}"
        return (
            None
            if key == meant
            else Ignored(f"a class has only the keys {' and '.join(CLAIM_KEYS)}, after `{PER_CLASS}`", meant)
        )
    if key.startswith("requests."):
        return None
    if plain := closest(key, _PLAIN):
        return Ignored("it has a `/` where a `.` belongs", plain)
    name = key.removeprefix("limits.").removeprefix("limit.").removeprefix("request.")
    is_vendors = "." in name.partition("/")[0] and resources.is_extended(name) and "openshift.io/" not in name
    return Ignored("a vendor's resource is counted only under `requests.`", f"requests.{name}", not is_vendors)
