"""What a renderer returns."""

from typing import NamedTuple

from quota_lint.model.gaps import Gap
from quota_lint.model.objects import Object


class Rendered(NamedTuple):
    """Objects and gaps. One is shared between all who ask for the same overlay or release, so is never changed."""

    objects: list[Object]
    gaps: list[Gap]  # the entries that were left out; with none, this is all that the real tool would give
