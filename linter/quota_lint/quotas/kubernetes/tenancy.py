"""Reads the objects that put one quota on several namespaces: OpenShift's, Capsule's and HNC's."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

from quota_lint.config.settings import Version
from quota_lint.deploy.quota_sources import hnc
from quota_lint.model.budget import Cap
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import CLUSTER_QUOTA, GroupKind, Object
from quota_lint.model.origin import Origin
from quota_lint.model.prose import respelling
from quota_lint.model.quantity import ONE
from quota_lint.model.selectors import NAME_LABEL, Requirement, Selector
from quota_lint.model.values import Map
from quota_lint.quotas.kubernetes.limit_ranges import Limit, read_limits
from quota_lint.quotas.kubernetes.quota import Quota, read_quota
from quota_lint.quotas.kubernetes.refusals import refused_policy
from quota_lint.quotas.kubernetes.selection import Choice

CAPSULE = "capsule.clastix.io"
RESOURCE_POOL = (CAPSULE, "ResourcePool")

_SCOPES = ("Tenant", "Namespace")


class SpanningQuota(NamedTuple):
    owner: Object
    choices: list[Choice]  # a namespace is covered if any of them picks it
    origin: Origin  # of what picks the namespaces
    quota_specs: list[Map]
    limit_specs: tuple[Map, ...] = ()
    summed: bool = True  # if not, each namespace has the quotas to itself
    namespace_cap: Cap | None = None
    needs_manifests: bool = True  # a namespace with no manifest may have the labels that it selects

    def read(self, namespace: Namespace, version: Version) -> tuple[list[Quota], list[Limit]]:
        """Faults are reported to `namespace`."""
        quotas: list[Quota] = []
        limits: list[Limit] = []
        with namespace.reading(self.owner):
            quotas += (read_quota(self.owner, spec, namespace, version) for spec in self.quota_specs)
            limits += (limit for spec in self.limit_specs for limit in read_limits(self.owner, spec, namespace))
        return quotas, limits


def read_spans(objects: list[Object], unplaced: Namespace) -> Iterator[SpanningQuota]:
    """What is wrong with one belongs to no namespace, and is reported to `unplaced`."""
    for owner in sorted((each for each in objects if each.group_kind in _READERS), key=attrgetter("kind", "name")):
        with unplaced.reading(owner):
            span = _READERS[owner.group_kind](owner, unplaced)
            if span.quota_specs or span.limit_specs or span.namespace_cap:
                yield span


def hierarchical_quota(owner: Object, home: str) -> SpanningQuota:
    """HNC's quota on the namespace `home` and its descendants."""
    terms = Requirement(NAME_LABEL, "In", (home,)), Requirement(hnc.depth_label(home), "In", hnc.DEPTHS)
    choices = [Choice(Selector((each,))) for each in terms]
    return SpanningQuota(owner, choices, owner.origin, [owner.spec], needs_manifests=False)


def unread_quota(what: str, origin: Origin) -> Gap:
    message = f"{what} is not checked"
    return Gap(Cause.UNSUPPORTED_QUOTA, message, origin, holds_quota=True, hides_defaults=False).within()


def _cluster_resource_quota(owner: Object, unplaced: Namespace) -> SpanningQuota:
    selector = owner.spec.map("selector")
    choices = [Choice(Selector.of(selector.map("labels")), selector.map("annotations"))]
    if selector.get("labels") is None and not selector.map("annotations"):
        choices = []
        unplaced.report(
            refused_policy(
                owner, "it has no selector", selector.origin(), "set selector.labels or selector.annotations"
            )
        )
    return SpanningQuota(owner, choices, selector.origin(), [owner.spec.map("quota")])


def _global_resource_quota(owner: Object, unplaced: Namespace) -> SpanningQuota:
    spec = owner.spec
    choices = [Choice(Selector.of(each)) for each in spec.maps("namespaceSelectors")]
    return SpanningQuota(owner, choices, spec.origin("namespaceSelectors"), [spec.map("quota")])


def _tenant(owner: Object, unplaced: Namespace) -> SpanningQuota:
    spec = owner.spec
    quotas, options = spec.map("resourceQuotas"), spec.map("namespaceOptions")
    if (scope := quotas.text("scope", "Tenant")) not in _SCOPES:
        unplaced.report(
            refused_policy(owner, f"`{scope}` is no scope", quotas.origin("scope"), respelling(scope, _SCOPES))
        )
    for rule in spec.maps("rules"):
        if rule.get("quota"):
            unplaced.gaps.append(unread_quota(f"the quota in a rule of {owner}", rule.origin("quota")))
    choice = Choice(Selector((Requirement(f"{CAPSULE}/tenant", "In", (owner.name,)),)))
    limits, most = tuple(spec.map("limitRanges").maps("items")), options.count("quota")
    cap = None if most is None else Cap(most * ONE, options.origin("quota"))
    return SpanningQuota(owner, [choice], owner.origin, quotas.maps("items"), limits, scope != "Namespace", cap)


_READERS: dict[GroupKind, Callable[[Object, Namespace], SpanningQuota]] = {
    CLUSTER_QUOTA: _cluster_resource_quota,
    (CAPSULE, "GlobalResourceQuota"): _global_resource_quota,
    (CAPSULE, "Tenant"): _tenant,
}
