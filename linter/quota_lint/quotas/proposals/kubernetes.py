"""A ResourceQuota that its whole namespace fits. It keeps the old keys, and adds none that would refuse a pod."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from quota_lint.model.analysis import Analysis
from quota_lint.model.budget import Budget
from quota_lint.model.objects import RESOURCE_QUOTA
from quota_lint.model.pods import Container
from quota_lint.model.prose import listed
from quota_lint.model.values import is_placeholder
from quota_lint.model.workload import Workload
from quota_lint.quotas.kubernetes import keys
from quota_lint.quotas.kubernetes.mandatory import DOCKER_FIX, omissions, runs_unlimited_docker
from quota_lint.quotas.kubernetes.quota import NO_QUOTA
from quota_lint.quotas.kubernetes.scopes import Scope, read_scopes
from quota_lint.quotas.proposals.comments import KEPT_FOR_OBJECTS
from quota_lint.quotas.proposals.limit_range import needed_defaults
from quota_lint.quotas.proposals.proposal import (
    LEFT_OUT,
    NEW_QUOTA,
    NOT_LOWERED,
    NOTHING_TO_CAP,
    Commented,
    Proposal,
    ProposedObject,
    Terms,
    explained,
    manifest_for,
    never_lowered,
    sized,
    without_bound,
)

Lacking = Sequence[tuple[Workload, Container]]  # the containers that set no value for a key

_NEW_LIMIT_RANGE = "quota-defaults"
_FIRST = ("pods", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory")


def resource_quota(budget: Budget, analysis: Analysis, terms: Terms) -> Proposal:
    """The quota that replaces the budget's own, so it has that one's name, scopes, keys and spellings."""
    scopes, workloads = _scopes(budget), list(_covered(budget, analysis))
    unread = _unread_caps(budget)
    dropped = {key: reason for key in (*budget.caps, *unread) if (reason := _inapplicable(budget, key, scopes))}
    kept = [key for key in (*budget.caps, *unread) if key not in dropped]
    new = [key for key in _new_keys(budget, analysis) if key not in unread]
    lacking = {key: found for key in (*kept, *new) if (found := list(_lacking(budget, workloads, key)))}
    dropped |= {key: reason for key in new if (reason := _unsafe_to_add(budget, key, workloads, lacking.get(key, ())))}
    refusing = {key: _undeclared(lacking[key]) for key in kept if key in lacking}
    unbounded = {key: reason for key in kept if (reason := without_bound(budget, key))}

    name = budget.name or NEW_QUOTA
    hard = sized(budget, name, [key for key in (*kept, *new) if key not in dropped], terms, refusing | unbounded)
    hard |= {
        key: never_lowered(budget, key, hard[key], KEPT_FOR_OBJECTS) for key in filter(_counts_unseen_objects, hard)
    }
    hard |= {key: Commented(unread[key], "as it was: it is filled in elsewhere") for key in kept if unread.get(key)}
    dropped |= {key: "its value cannot be read" for key in kept if key not in hard}
    notes = [
        *explained(budget, "Kept, but pods are refused", refusing),
        *explained(budget, NOT_LOWERED, unbounded),
        *explained(budget, LEFT_OUT, dropped),
    ]
    if not hard:
        proposal = Proposal(None, [*notes, NOTHING_TO_CAP])
    elif _is_resource_quota(budget) or not budget.owner:
        spec = {"hard": hard, **_scope_fields(scopes)}
        proposal = Proposal(manifest_for(budget, "v1", "ResourceQuota", name, spec), notes)
    else:
        return Proposal(None, notes, f"These caps go in {budget.title}:", {"hard": hard})
    return _offering_defaults(proposal, budget, lacking, refusing)


def _offering_defaults(
    proposal: Proposal, budget: Budget, lacking: Mapping[str, Lacking], refusing: Collection[str]
) -> Proposal:
    """Adds the LimitRange that supplies what containers leave out. `refusing` are the keys that are capped anyway."""
    to_default = {keys.canonical(key): [container for _, container in found] for key, found in lacking.items()}
    # A default CPU limit throttles, so it is offered only to those who have chosen to cap CPU limits.
    if "limits.cpu" not in refusing:
        to_default.pop("limits.cpu", None)
    elif any(runs_unlimited_docker(pod) for workload, _ in lacking["limits.cpu"] for pod in workload.pods):
        del to_default["limits.cpu"]
        proposal = proposal._replace(notes=[*proposal.notes, f"Before you apply it, {DOCKER_FIX}."])
    if not to_default:
        return proposal
    opening = "Set those values in the containers, or" if refusing else f"To cap {listed(to_default)} too,"
    offer = (
        f"{opening} check these defaults against what the containers use, "
        "add this LimitRange, and run `quota-lint size --emit` again:"
    )
    spec = {"limits": [needed_defaults(to_default)]}
    return proposal._replace(offer=offer, optional=manifest_for(budget, "v1", "LimitRange", _NEW_LIMIT_RANGE, spec))


def _is_resource_quota(budget: Budget) -> bool:
    return budget.owner is not None and budget.owner.group_kind == RESOURCE_QUOTA


def _scopes(budget: Budget) -> tuple[Scope, ...]:
    return read_scopes(budget.owner.spec) if budget.owner and _is_resource_quota(budget) else ()


def _scope_fields(scopes: Sequence[Scope]) -> ProposedObject:
    names = [scope.name for scope in scopes if scope.field == "scopes"]
    terms = [
        {"scopeName": name, "operator": operator, **({"values": list(values)} if values else {})}
        for name, operator, values in (scope.term for scope in scopes if scope.field != "scopes")
    ]
    return ({"scopes": names} if names else {}) | ({"scopeSelector": {"matchExpressions": terms}} if terms else {})


def _unread_caps(budget: Budget) -> dict[str, str]:
    """The keys whose values are not quantities, each with its variable if it is written as one."""
    if not (budget.owner and _is_resource_quota(budget)):
        return {}
    hard = budget.owner.spec.map("hard")
    written = {key: hard.origin(key).written.text for key in hard if key not in budget.caps}
    return {key: text if is_placeholder(text) and text == hard[key] else "" for key, text in written.items()}


def _covered(budget: Budget, analysis: Analysis) -> Iterator[Workload]:
    counted = {each.owner for each in budget.consumers}
    for name in budget.namespaces:
        yield from (each for each in analysis.admitted.get((budget.cluster, name), ()) if each.owner in counted)


def _new_keys(budget: Budget, analysis: Analysis) -> list[str]:
    """What is charged and not capped. Of a namespace's unscoped quotas, only the first takes these on."""
    quotas = analysis.quotas.get((budget.cluster, budget.namespace), ())
    general = [each for each in quotas if _is_resource_quota(each) and not _scopes(each)]
    if budget in general[1:] or (budget.owner and not _is_resource_quota(budget)):
        return []
    capped = {keys.canonical(key) for each in (general if budget in general else [budget]) for key in each.caps}
    expected = _FIRST[:3] if "pods" in budget.totals else ()
    charged = dict.fromkeys((*(key for key in _FIRST if key in budget.totals or key in expected), *budget.totals))
    scopes = _scopes(budget)
    return [key for key in charged if keys.canonical(key) not in capped and not _inapplicable(budget, key, scopes)]


def _inapplicable(budget: Budget, key: str, scopes: Sequence[Scope]) -> str:
    names = tuple(scope.name for scope in scopes)
    if refusal := keys.refusal(key, names):
        return f"{refusal[0]}; {refusal[1]}"
    if ignored := keys.ignored(key, names):
        return f"it caps nothing: {ignored.reason}"
    return "this version of Kubernetes ignores it" if key in budget.caps and not budget.caps[key].enforced else ""


def _lacking(budget: Budget, workloads: Sequence[Workload], key: str) -> Iterator[tuple[Workload, Container]]:
    """The containers for which a cap on `key` would have pods refused."""
    if keys.canonical(key) in keys.MANDATORY:
        for workload in workloads:
            trial = NO_QUOTA._replace(scopes=_scopes(budget), mandatory={key: workload.owner.origin})
            yield from ((workload, each.container) for pod in workload.pods for each in omissions(pod, [trial]))


def _undeclared(lacking: Lacking) -> str:
    containers: dict[str, list[str]] = {}
    for workload, container in lacking:
        containers.setdefault(str(workload), []).append(str(container))
    names = listed((f"{listed(found, most=2)} of {workload}" for workload, found in containers.items()), most=2)
    return f"no value is set by {names}"


def _unsafe_to_add(budget: Budget, key: str, workloads: Sequence[Workload], lacking: Lacking) -> str:
    if lacking:
        return f"a cap would refuse pods: {_undeclared(lacking)}"
    if reason := without_bound(budget, key):
        return reason
    if keys.class_named_by(key):
        unnamed = [str(each) for each in workloads if any(claim.named_class is None for claim in each.all_claims)]
        return f"a claim of {listed(unnamed, most=2)} names no storage class" if unnamed else ""
    if key.endswith(".ephemeral-storage"):
        silent = [str(each) for each in budget.consumers if "pods" in each.each and key not in each.each]
        return f"no value is set by {listed(silent, most=2)}" if silent else ""
    return ""


def _counts_unseen_objects(key: str) -> bool:
    """Controllers make ReplicaSets, Secrets and the like that no manifest shows."""
    return key != "count/pods" and keys.canonical(key).startswith(("count/", "services."))
