"""Reads the objects that put one quota on several namespaces: OpenShift's, Capsule's and HNC's."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

from quota_lint.config.settings import Version
from quota_lint.deploy.quota_sources import hnc
from quota_lint.model.budget import Cap
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.limit_range import Limit
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import CLUSTER_QUOTA, GroupKind, Object
from quota_lint.model.origin import Origin
from quota_lint.model.prose import respelling
from quota_lint.model.quantity import ONE
from quota_lint.model.selectors import NAME_LABEL, Requirement, Selector
from quota_lint.model.values import Map
from quota_lint.quotas.kubernetes.limit_ranges import read_limits
from quota_lint.quotas.kubernetes.quota import Quota, read_quota
from quota_lint.quotas.kubernetes.refusals import refused_by_server
from quota_lint.quotas.kubernetes.selection import NamespaceSelector

_CAPSULE_GROUP = "capsule.clastix.io"
RESOURCE_POOL = (_CAPSULE_GROUP, "ResourcePool")

_SCOPES = ("Tenant", "Namespace")


class SpanningQuota(NamedTuple):
    owner: Object
    selectors: list[NamespaceSelector]  # a namespace is covered if any of them picks it
    origin: Origin  # of what picks the namespaces
    quota_specs: list[Map]
    limit_specs: tuple[Map, ...] = ()
    summed: bool = True  # if not, each namespace has the quotas to itself
    namespace_cap: Cap | None = None
    needs_manifests: bool = True  # a namespace with no manifest may have the labels that it selects

    def read(self, namespace: Namespace, version: Version) -> tuple[list[Quota], list[Limit]]:
        """Its quotas and LimitRange entries. Faults are reported to `namespace`."""
        quotas: list[Quota] = []
        limits: list[Limit] = []
        with namespace.reading(self.owner):
            quotas += (read_quota(self.owner, spec, namespace, version) for spec in self.quota_specs)
            limits += (limit for spec in self.limit_specs for limit in read_limits(self.owner, spec, namespace))
        return quotas, limits


def read_spans(objects: list[Object], unplaced: Namespace) -> Iterator[SpanningQuota]:
    """The spanning quotas among `objects`. Their faults belong to no namespace, and are reported to `unplaced`."""
    for owner in sorted((each for each in objects if each.group_kind in _READERS), key=attrgetter("kind", "name")):
        with unplaced.reading(owner):
            span = _READERS[owner.group_kind](owner, unplaced)
            if span.quota_specs or span.limit_specs or span.namespace_cap:
                yield span


def hierarchical_quota(owner: Object, home: str) -> SpanningQuota:
    """HNC's quota on the namespace `home` and its descendants."""
    terms = Requirement(NAME_LABEL, "In", (home,)), Requirement(hnc.depth_label(home), "In", hnc.DEPTHS)
    selectors = [NamespaceSelector(Selector((each,))) for each in terms]
    return SpanningQuota(owner, selectors, owner.origin, [owner.spec], needs_manifests=False)


def unread_quota(what: str, origin: Origin) -> Gap:
    message = f"{what} is not checked"
    return Gap(Cause.UNSUPPORTED_QUOTA, message, origin, holds_quota=True, hides_defaults=False).within()


def _cluster_resource_quota(owner: Object, unplaced: Namespace) -> SpanningQuota:
    selector = owner.spec.map("selector")
    selectors = [NamespaceSelector(Selector.of(selector.map("labels")), selector.map("annotations"))]
    if selector.get("labels") is None and not selector.map("annotations"):
        selectors = []
        unplaced.report(
            refused_by_server(
                owner, "it has no selector", selector.origin(), "set selector.labels or selector.annotations"
            )
        )
    return SpanningQuota(owner, selectors, selector.origin(), [owner.spec.map("quota")])


def _global_resource_quota(owner: Object, unplaced: Namespace) -> SpanningQuota:
    spec = owner.spec
    selectors = [NamespaceSelector(Selector.of(each)) for each in spec.maps("namespaceSelectors")]
    return SpanningQuota(owner, selectors, spec.origin("namespaceSelectors"), [spec.map("quota")])


def _tenant(owner: Object, unplaced: Namespace) -> SpanningQuota:
    spec = owner.spec
    quotas, options = spec.map("resourceQuotas"), spec.map("namespaceOptions")
    if (scope := quotas.text("scope", "Tenant")) not in _SCOPES:
        unplaced.report(
            refused_by_server(owner, f"`{scope}` is no scope", quotas.origin("scope"), respelling(scope, _SCOPES))
        )
    for rule in spec.maps("rules"):
        if rule.get("quota"):
            unplaced.gaps.append(unread_quota(f"the quota in a rule of {owner}", rule.origin("quota")))
    members = NamespaceSelector(Selector((Requirement(f"{_CAPSULE_GROUP}/tenant", "In", (owner.name,)),)))
    limits, most = tuple(spec.map("limitRanges").maps("items")), options.count("quota")
    cap = None if most is None else Cap(most * ONE, options.origin("quota"))
    return SpanningQuota(owner, [members], owner.origin, quotas.maps("items"), limits, scope != "Namespace", cap)


_READERS: dict[GroupKind, Callable[[Object, Namespace], SpanningQuota]] = {
    CLUSTER_QUOTA: _cluster_resource_quota,
    (_CAPSULE_GROUP, "GlobalResourceQuota"): _global_resource_quota,
    (_CAPSULE_GROUP, "Tenant"): _tenant,
}
