"""Container defaults under which a quota can cap the keys that some containers leave out."""

from collections.abc import Mapping, Sequence

from quota_lint.model.pods import Container
from quota_lint.model.quantity import MEBI, ONE, format_quantity
from quota_lint.quotas.kubernetes.limit_ranges import CONTAINER
from quota_lint.quotas.proposals.proposal import ProposedObject

# Starting points for a person to check: no manifest says what these containers use.
_REQUESTS = {"cpu": 100, "memory": 128 * MEBI}
_LIMITS = {"cpu": ONE, "memory": 512 * MEBI}


def needed_defaults(lacking: Mapping[str, Sequence[Container]]) -> ProposedObject:
    """One entry of a LimitRange. `lacking` holds the containers that leave out each canonical key."""
    requests, limits = {}, {}
    for name in _REQUESTS:
        unlimited = lacking.get(f"limits.{name}", ())
        asked = [each.requests[name] for each in unlimited if name in each.requests]
        if unlimited:  # a default limit below a container's request makes its pod invalid
            limits[name] = max([_LIMITS[name], *(amount.value for amount in asked)])
        if unlimited or f"requests.{name}" in lacking:
            # Unstated, the default request would be the default limit. It must agree with any other LimitRange's.
            requests[name] = next((amount.value for amount in asked if amount.source), _REQUESTS[name])
    fields = {"defaultRequest": requests, "default": limits}
    return {"type": CONTAINER} | {
        field: {name: format_quantity(amount, name) for name, amount in amounts.items()}
        for field, amounts in fields.items()
        if amounts
    }
