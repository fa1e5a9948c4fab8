"""What a LimitRange allows and supplies."""

from typing import NamedTuple

from quota_lint.model.objects import Object
from quota_lint.model.pods import Resources


class Limit(NamedTuple):
    """One entry of a LimitRange, with the defaults that its bounds imply."""

    owner: Object
    type: str
    minimum: Resources
    default_requests: Resources
    default_limits: Resources
    maximum: Resources
    ratio: Resources

    @property
    def ordered(self) -> tuple[Resources, ...]:
        return self.minimum, self.default_requests, self.default_limits, self.maximum
