"""Whether claims and per-class quota keys meet, as they must for such a key to cap anything."""

from collections.abc import Iterator
from typing import NamedTuple

from quota_lint.checks.evidence import Evidence
from quota_lint.config.policies import Policy
from quota_lint.model.finding import Correction, Fault
from quota_lint.model.graph import Node, Relation
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import CLAIM, STORAGE_CLASS, Object
from quota_lint.model.pods import Claim, Name
from quota_lint.model.prose import listed, respelling
from quota_lint.model.typos import closest, closest_of_each
from quota_lint.model.values import is_placeholder
from quota_lint.model.workload import Workload
from quota_lint.quotas.kubernetes.keys import class_named_by
from quota_lint.source.tree import lineage, parent

# Managed platforms come with these, so of two spellings theirs is the right one.
_COMMON_CLASSES = frozenset(
    {"default", "standard", "standard-rwo", "premium-rwo", "managed-csi", "managed-premium", "local-path", "longhorn"}
)


class Mention(NamedTuple):
    """A claim, or a quota key, that names a class."""

    name: Name
    owner: Object
    namespace: Namespace
    key: str = ""


def mentions(evidence: Evidence) -> Iterator[Mention]:
    for namespace in evidence.namespaces:
        for workload in namespace.workloads:
            for claim in workload.all_claims:
                name = claim.named_class
                if (
                    name
                    and name.text
                    and not (is_placeholder(name.text) or _is_unused_default(evidence, namespace, name))
                ):
                    yield Mention(name, workload.owner, namespace)
        yield from _keys(evidence, namespace)


def _is_unused_default(evidence: Evidence, namespace: Namespace, name: Name) -> bool:
    """Whether a class is only the default of a chart that no deployer names, with no quota near. It may be a dummy."""
    charts = (Node("chart", folder) for folder in lineage(parent(name.origin.path)))
    sources = [source for chart in charts for source in evidence.analysis.graph.sources(chart, Relation.DEPLOYS)]
    is_default = bool(sources) and all(source.kind == "cluster" for source in sources)
    has_quota = (namespace.cluster.name, namespace.name) in evidence.analysis.quotas
    return is_default and not has_quota and name.origin.written.via is not None


def unnamed_storage_class(evidence: Evidence, policy: Policy) -> Iterator[Fault]:
    for namespace in evidence.namespaces:
        if keys := list(_keys(evidence, namespace)):
            for workload in namespace.workloads:
                unnamed = (claim for claim in workload.all_claims if not claim.named_class)
                yield from (namespace.placed(_unnamed(policy, workload, claim, keys)) for claim in unnamed)


def _unnamed(policy: Policy, workload: Workload, claim: Claim, keys: list[Mention]) -> Fault:
    owner, default, capped = workload.owner, claim.storage_class, [each.name.text for each in keys]
    subject = owner if owner.group_kind == CLAIM else f"claim {claim.name} of {workload}"
    charged = f"the default class, now {default}" if default else "whichever class is the default"
    risk = "will escape its caps if the default changes"
    if default not in capped:
        risk = f"may escape the caps on {listed(capped)}"
    message = f"{subject} names no storage class, so it is charged to {charged}, and {risk}"
    related = tuple((each.name.origin, "capped by class here") for each in keys)
    fix, spelled = f"set storageClassName: {default or capped[0]}", tuple(each.key for each in keys)
    origin = claim.written.origin("storageClassName")
    return Fault(policy.id, message, origin, fix, "no storageClassName", related, spelled, owner, claim.name)


def unknown_storage_class(evidence: Evidence, policy: Policy) -> Iterator[Fault]:
    """Classes that are not allowed, or are a typo for a known one. Any other may be the platform's own."""
    settings, found = evidence.config.storage_classes, list(mentions(evidence))
    allowed = settings.texts("allowed")
    known = {name for kind, name in evidence.analysis.fleet.library if kind == STORAGE_CLASS}
    known |= {*allowed, *settings.texts("provided"), settings.text("default")}
    typos = closest_of_each({each.name.text for each in found} - known, known)
    beside = _typos_within_namespaces(found, known)
    capped = {(each.namespace, each.key) for each in found}
    for each in found:
        name = each.name.text
        effect = "so this key caps nothing" if each.key else "so this claim is never bound"
        if meant := typos.get(name) or beside.get((each.namespace, name)):
            reason, fix = f"which is not known, {effect}", f"write {meant}"
        elif allowed and name not in allowed:
            reason, fix = "which the config does not allow", respelling(name, allowed)
        else:
            continue
        message, keys = f"{each.owner} names the storage class {name}, {reason}", (each.key,) if each.key else ()
        fault = Fault(policy.id, message, each.name.origin, fix, keys=keys, owner=each.owner, topic=name)
        if meant and not closest(name, known - {meant}):
            old = each.key or name
            correction = Correction(old, meant + old.removeprefix(name))
            fault = fault._replace(correction=None if (each.namespace, correction.new) in capped else correction)
        yield each.namespace.placed(fault)


def _typos_within_namespaces(found: list[Mention], known: set[str]) -> dict[tuple[Namespace, str], str | None]:
    """The class that is meant, where a key and a claim of one namespace nearly meet.

    The key is blamed, unless another claim names its class or the class is a common one.
    """
    names: dict[Namespace, tuple[set[str], set[str]]] = {}
    for each in found:
        claimed, capped = names.setdefault(each.namespace, (set(), set()))
        (capped if each.key else claimed).add(each.name.text)
    typos: dict[tuple[Namespace, str], str | None] = {}
    for namespace, (claimed, capped) in names.items():
        sound = capped & (claimed | _COMMON_CLASSES)
        typos |= {(namespace, name): closest(name, sound) for name in claimed - capped - known - _COMMON_CLASSES}
        typos |= {(namespace, name): closest(name, claimed) for name in capped - sound - known}
    return typos


def _keys(evidence: Evidence, namespace: Namespace) -> Iterator[Mention]:
    for budget in evidence.analysis.quotas.get((namespace.cluster.name, namespace.name), ()):
        for key, cap in budget.caps.items():
            if budget.owner and (name := class_named_by(key)):
                yield Mention(Name(name, cap.origin), budget.owner, namespace, key)
