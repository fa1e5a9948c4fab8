"""What Kustomize 4 builds and Kustomize 5 refuses. It is built as 4 does, and leaves a gap that hides nothing."""

from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq

_MERGES = "patchesStrategicMerge"


def older_gap(what: str, origin: Origin, fix: str) -> Gap:
    message = f"Kustomize 5 refuses {what}; it is checked as Kustomize 4 builds it"
    gap = Gap(Cause.OLDER_SYNTAX, message, origin, fix, notable=True, hides_defaults=False, hides_objects=False)
    return gap.within()


def has_bare_patches(written: Map) -> bool:
    patches = written.get("patches")
    return type(patches) is Seq and bool(patches) and all(isinstance(entry, str) for entry in patches)


def with_patches_renamed(written: Map) -> Map:
    """A kustomization whose `patches` of text are `patchesStrategicMerge`, as in Kustomize 4. The later field wins."""
    last, origin = [field for field in written if field in ("patches", _MERGES)][-1], written.origin("patches")
    return written.fork().drop("patches", origin).put(_MERGES, written[last], written.origin(last))
