"""What a draft with raised caps does besides raising them."""

from collections.abc import Container, Iterable, Iterator, Mapping

from quota_lint.model.analysis import Address, Analysis
from quota_lint.model.budget import Budget
from quota_lint.model.errors import InputError
from quota_lint.model.objects import POD_KINDS, QUOTA_KINDS, Object
from quota_lint.model.quantity import Quantity, show_quantity
from quota_lint.quotas.proposals.sharing import is_rendered, named

CapName = tuple[str, str, str, str]  # cluster, namespace, the quota's title, key


def cap_name(budget: Budget, key: str) -> CapName:
    return budget.cluster, budget.namespace, budget.title, key


def wrong_caps(
    before: Iterable[Budget], after: Iterable[Budget], wanted: Mapping[CapName, Quantity], free: Container[CapName]
) -> Iterator[tuple[Address, str]]:
    """What is wrong with a draft's caps. Each `wanted` one must be met, `free` ones may rise, and no other move."""
    drafts: dict[CapName, list[Quantity]] = {}
    for budget in after:
        for key, cap in budget.caps.items():
            drafts.setdefault(cap_name(budget, key), []).append(cap.amount)
    for budget in before:
        address = budget.cluster, budget.namespace
        for key, cap in budget.caps.items():
            name = cap_name(budget, key)
            amount = drafts[name].pop(0) if drafts.get(name) else None  # unpaired quotas can have one name
            if amount is None:
                yield address, f"the edit would break what deploys {named(budget)}"
            elif amount < wanted.get(name, 0):
                yield address, f"something else would still set it to {show_quantity(amount, key)}"
            elif amount < cap.amount or (amount > cap.amount and name not in free):
                yield address, f"the edit would also change {key} of {named(budget)}"


def changed_objects(before: Analysis, after: Analysis) -> Iterator[tuple[Address, str]]:
    """The workloads, and what charts render, that differ. A chart or a replacement may put a cap to more use."""
    old, new = _compared(before), _compared(after)
    for key in sorted(old.keys() | new.keys()):
        if key not in old or key not in new or (old[key] is not new[key] and _content(old[key]) != _content(new[key])):
            yield key[:2], f"the value is also used for {key[2]}"


def _compared(analysis: Analysis) -> dict[tuple[str, str, str], Object]:
    """The workloads and what charts render, by address. Secrets are left out, since charts fill them at random."""
    return {
        (cluster.name, namespace, str(one)): one
        for cluster in analysis.fleet.clusters
        for namespace, objects in (*cluster.namespaces.items(), ("", cluster.cluster_scoped))
        for one in objects
        if (one.group_kind in POD_KINDS or is_rendered(one.origin))
        and not (one.group_kind in QUOTA_KINDS or one.kind == "Secret")
    }


def _content(one: Object) -> object:
    try:
        return _without_annotations(one.body)
    except InputError:
        return None


def _without_annotations(value: object) -> object:
    """A value with no annotations at any depth, since they hold the checksums of random Secrets."""
    if not isinstance(value, dict):
        return value
    return {key: _without_annotations(inner) for key, inner in value.items() if key != "annotations"}
