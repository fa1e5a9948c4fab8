"""Reads a ResourceQuota's spec. One that the server would refuse is reported, and then sized as its author meant."""

from collections.abc import Iterator
from typing import NamedTuple

from quota_lint.config.settings import Version
from quota_lint.model.budget import Cap
from quota_lint.model.finding import Correction, Fault
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.pods import Amount, Claim, Pod
from quota_lint.model.quantity import ONE, round_up, show_quantity
from quota_lint.model.values import Map
from quota_lint.quotas.kubernetes import keys
from quota_lint.quotas.kubernetes.refusals import refused_by_server
from quota_lint.quotas.kubernetes.scopes import CLAIM_SCOPE, CLAIM_SCOPE_ENFORCED, Scope, read_scopes, scope_refusals
from quota_lint.workloads.amounts import read_amounts

_DEVICES_COUNTED = (1, 34)
_LARGEST_WHOLE = 2**63 - 1  # the server tests for a whole number in 64-bit thousandths


class Quota(NamedTuple):
    owner: Object | None  # None sizes a namespace as if it had a quota with no caps
    caps: dict[str, Cap]
    scopes: tuple[Scope, ...]
    spellings: dict[str, list[str]]  # canonical key -> the enforced keys that mean it
    mandatory: dict[str, Origin]  # the keys that every container must declare

    def covers_pod(self, pod: Pod) -> bool:
        return all(scope.covers_pod(pod) for scope in self.scopes)

    def covers_claim(self, claim: Claim) -> bool:
        return all(scope.covers_claim(claim) for scope in self.scopes)


NO_QUOTA = Quota(None, {}, (), {}, {})


def read_quota(owner: Object, spec: Map, namespace: Namespace, version: Version) -> Quota:
    """A quota, from its spec. Faults are reported to `namespace`."""
    quota = Quota(owner, {}, read_scopes(spec), {}, {})
    hard = read_amounts(spec.map("hard"), namespace, owner)
    refusals = list(scope_refusals(quota.scopes, version))
    corrections = {scope.origin: scope.correction for scope in quota.scopes}
    names = () if refusals else tuple(scope.name for scope in quota.scopes)
    for key, amount in hard.items():
        refusals += _key_refusals(key, amount, names)
        refused = keys.refusal(key, names)
        if refused and (correction := keys.correction(key)) and correction.new not in hard:
            corrections[amount.origin] = correction
        ignored = None if refused else keys.ignored(key, names) or _too_new(key, names, version)
        if ignored and ignored.meant not in hard:
            namespace.report(ignored_key(owner, key, amount.origin, ignored))
        if amount.known:
            quota.caps[key] = Cap(amount.value, amount.origin, enforced=not ignored)
        if not ignored:
            quota.spellings.setdefault(keys.canonical(key), []).append(key)
        if keys.canonical(key) in keys.MANDATORY and not refused:
            quota.mandatory[key] = amount.origin
    for reason, origin, fix in refusals:
        namespace.report(refused_by_server(owner, reason, origin, fix)._replace(correction=corrections.get(origin)))
    if not hard:
        namespace.report(no_caps(owner, spec.origin("hard"), "list its caps under spec.hard"))
    return quota


def ignored_key(owner: Object, key: str, origin: Origin, ignored: keys.Ignored) -> Fault:
    message = f"{owner} is accepted, but {key} caps nothing: {ignored.reason}"
    fix = f"write {ignored.meant}" if ignored.meant else "remove the key, or move it to a quota where it applies"
    correction = Correction(key, ignored.meant) if ignored.meant and not ignored.is_guess else None
    return Fault(
        "ineffective-quota-key", message, origin, fix, keys=(key,), owner=owner, topic=key, correction=correction
    )


def no_caps(owner: Object, origin: Origin, fix: str) -> Fault:
    return Fault("ineffective-quota-key", f"{owner} has no caps, so it limits nothing", origin, fix, owner=owner)


def _key_refusals(key: str, amount: Amount, scopes: tuple[str, ...]) -> Iterator[tuple[str, Origin, str]]:
    if refusal := keys.refusal(key, scopes):
        yield refusal[0], amount.origin, refusal[1]
    elif amount.value % ONE and keys.must_be_whole(key):
        yield f"{key} must be a whole number", amount.origin, f"write {show_quantity(round_up(amount.value, ONE), key)}"
    elif amount.value > _LARGEST_WHOLE and keys.must_be_whole(key):
        yield f"{key} is too large for the server to check", amount.origin, "stay under 8Pi, or remove the key"


def _too_new(key: str, scopes: tuple[str, ...], version: Version) -> keys.Ignored | None:
    if CLAIM_SCOPE in scopes and version < CLAIM_SCOPE_ENFORCED:
        return keys.Ignored(f"on Kubernetes 1.{version[1]} the scope {CLAIM_SCOPE} matches nothing")
    if key.endswith(keys.DEVICES) and version < _DEVICES_COUNTED:
        return keys.Ignored(f"Kubernetes 1.{version[1]} does not count device claims")
    if key.startswith(prefix := f"requests.{keys.CLASS_RESOURCE}") and version < keys.EXTENDED_DEVICES_FROM:
        reason = f"Kubernetes 1.{version[1]} does not count devices under that key"
        return keys.Ignored(reason, key.removeprefix(prefix) + keys.DEVICES, is_guess=True)
    return None
