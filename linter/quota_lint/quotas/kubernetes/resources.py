"""The families of resource names."""

from quota_lint.model.pods import COMPUTE, STANDARD_RESOURCES
from quota_lint.model.regex import regex

HUGEPAGES = "hugepages-"

_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_DOMAIN = rf"(?=[^/]{{1,253}}/){_LABEL}(?:\.{_LABEL})*"
_QUALIFIED = regex(rf"(?:{_DOMAIN}/)?[A-Za-z0-9](?:[-A-Za-z0-9_.]{{0,61}}[A-Za-z0-9])?")


def is_qualified(name: str) -> bool:
    return _QUALIFIED.fullmatch(name) is not None


def is_native(name: str) -> bool:
    return "/" not in name or "kubernetes.io/" in name


def is_extended(name: str) -> bool:
    """A vendor's resource, such as nvidia.com/gpu. It comes only in whole units."""
    return not is_native(name) and not name.startswith("requests.")


def can_overcommit(name: str) -> bool:
    """Whether its request may be below its limit."""
    return is_native(name) and not name.startswith(HUGEPAGES)


def is_container_resource(name: str) -> bool:
    if "/" not in name:
        return name in STANDARD_RESOURCES or name.startswith(HUGEPAGES)
    return is_qualified(name) and (is_native(name) or is_extended(name))


def is_pod_level_resource(name: str) -> bool:
    return name in COMPUTE or name.startswith(HUGEPAGES)
