"""The fault of a quota or LimitRange that the server does not accept."""

from quota_lint.model.finding import Fault
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin


def refused_by_server(owner: Object, reason: str, origin: Origin, fix: str) -> Fault:
    """The fault for such an object. It leaves a gap, since what is enforced in its place is not known."""
    lead = f"{owner} is refused:"
    return Fault(
        "invalid-quota", f"{lead} {reason}", origin, fix, owner=owner, topic=reason, leaves_gap=True, lead=lead
    )
