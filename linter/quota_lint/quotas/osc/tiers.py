"""Which of OSC's two tiers a storage class is charged to."""

from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import Map

FAST = "fast"

_TIERS = (FAST, "slow")
_NO_TIER = "none"
_BY_NAME = {"": FAST, "default": FAST} | {tier: tier for tier in _TIERS}
# What these serve is carved out of disks that are already counted.
_SELF_HOSTED = regex(r"ceph|longhorn|nfs|smb|openebs|topolvm|linstor|local-path|hostpath|no-provisioner")


class Tiers:
    def __init__(self, stated: Map) -> None:
        self._stated = stated
        self.assumed: dict[Origin, Gap] = {}

    def of(self, name: str, origin: Origin, definition: Object | None = None) -> str | None:
        """The tier of a storage class. None for storage that is not OSC's."""
        tier = self._stated.get(name) or (definition and _defined(definition)) or _BY_NAME.get(name)
        if not tier:
            message = f"the tier of the storage class {name} is not known, so it is counted as {FAST}"
            fix = "give its tier (fast, slow or none) under `osc.storageClasses` in .quota-lint.yaml"
            self.assumed[origin] = Gap(Cause.ASSUMED_STORAGE_TIER, message, origin, fix, hides_objects=False)
        return None if tier == _NO_TIER else tier or FAST


def _defined(storage_class: Object) -> str | None:
    try:
        body = storage_class.body
        if _SELF_HOSTED.search(body.text("provisioner")):
            return _NO_TIER
        volume_class = body.map("parameters").text("type")
    except InputError:
        return None  # its tier is then assumed, and that is said
    return volume_class if volume_class in _TIERS else None
