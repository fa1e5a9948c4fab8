"""What runs inside a Shoot and is charged to its account: load balancers, claims and snapshots."""

from collections.abc import Iterator

from quota_lint.model.budget import Consumer, Part
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Node
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import CLAIM, SERVICE, STORAGE_CLASS, Object
from quota_lint.model.pods import Amount, Claim
from quota_lint.model.quantity import ONE
from quota_lint.model.regex import regex
from quota_lint.model.values import is_placeholder
from quota_lint.model.workload import Counts, Rollout
from quota_lint.quotas.osc.tiers import Tiers
from quota_lint.workloads.context import ClusterIndex, name_at

_SNAPSHOT = ("snapshot.storage.k8s.io", "VolumeSnapshot")
_INTERNAL = tuple(f"service.beta.kubernetes.io/{name}-load-balancer-internal" for name in ("onmetal", "ironcore"))
_ORDINAL = regex(r"-\d+$")


class ShootContents:
    """The consumers and gaps of one Shoot. `cluster` is the one that the config's folders for it make."""

    def __init__(self, cluster: ClusterIndex, tiers: Tiers) -> None:
        self._cluster = cluster
        self._tiers = tiers
        self.consumers: list[Consumer] = []
        self.charged: list[Node] = []
        self.gaps: list[Gap] = []  # those that only an account has
        self.unread = list(cluster.gaps)  # those that the other stages have met
        for namespace in cluster.namespaces.values():
            self.consumers += [*self._load_balancers(namespace), *self._claims(namespace), *self._snapshots(namespace)]
            self.unread += _bearing_on_infrastructure(namespace)

    def _consumer(
        self, owner: Object, name: str, namespace: Namespace, unit: str, parts: list[Part], counts: Counts | None = None
    ) -> Consumer:
        self.charged.append(namespace.node(owner.kind, owner.name))
        name = f"{namespace.name}/{name} in {self._cluster.name}".removeprefix("/")
        return Consumer.itemised(owner.kind, name, owner, counts or Counts.fixed(1, owner.origin), unit, parts)

    def _load_balancers(self, namespace: Namespace) -> Iterator[Consumer]:
        for service in namespace.of_kind(SERVICE):
            with namespace.reading(service):
                if _is_public_load_balancer(service):
                    part = Part("load balancer", {"publicLoadBalancers": Amount(ONE, service.spec.origin("type"))})
                    yield self._consumer(service, service.name, namespace, part.label, [part])

    def _claims(self, namespace: Namespace) -> Iterator[Consumer]:
        for workload in namespace.workloads:
            if parts := [part for claim in workload.all_claims for part in self._charge(claim, "storage")]:
                rollout = Rollout.PEAK if workload.counts.surge else Rollout.NONE
                counts = workload.counts._replace(rollout=rollout, rollout_fix="")
                yield self._consumer(workload.owner, workload.name, namespace, workload.unit, parts, counts)

    def _snapshots(self, namespace: Namespace) -> Iterator[Consumer]:
        snapshots = namespace.of_kind(_SNAPSHOT)
        claims = _claims_by_name(namespace) if snapshots else {}
        for snapshot in snapshots:
            with namespace.reading(snapshot):
                source = name_at(snapshot.spec.map("source"), "persistentVolumeClaimName")
                if not (claim := source and (claims.get(source.text) or claims.get(_ORDINAL.sub("-*", source.text)))):
                    message = f"the claim behind {snapshot} was not found, so its size is not counted"
                    fix = "add its size to the account's `usedElsewhere` in .quota-lint.yaml"
                    origin = source.origin if source else snapshot.origin
                    self.gaps.append(Gap(Cause.UNKNOWN_SNAPSHOT_SIZE, message, origin, fix))
                elif parts := self._charge(claim, "snapshotStorage"):
                    yield self._consumer(snapshot, snapshot.name, namespace, "snapshot", parts)

    def _charge(self, claim: Claim, resource: str) -> list[Part]:
        name, origin = claim.storage_class, claim.named_class.origin if claim.named_class else claim.origin
        deployed = self._cluster.named(None, STORAGE_CLASS).get(name)
        definition = deployed or next(iter(self._cluster.library.named(STORAGE_CLASS, name)), None)
        tier = self._tiers.of(name, origin, definition)
        size = claim.storage or Amount(0, claim.origin, known=False)
        return [Part(f"claim {claim.name}", {f"{resource}.{tier}": size})] if tier else []


def _is_public_load_balancer(service: Object) -> bool:
    spec = service.spec
    if is_placeholder(spec.get("type")):
        raise spec.wrong("type", "text")
    if spec.text("type") != "LoadBalancer" or spec.text("loadBalancerClass"):
        return False
    return "true" not in map(service.annotations.get, _INTERNAL)


def _claims_by_name(namespace: Namespace) -> dict[str, Claim]:
    """A namespace's claims by name. A `*` stands for the ordinal in those of a StatefulSet."""
    return {
        claim.name if workload.owner.group_kind == CLAIM else f"{claim.name}-{workload.owner.name}-*": claim
        for workload in namespace.workloads
        for claim in workload.claims
    }


def _bearing_on_infrastructure(namespace: Namespace) -> list[Gap]:
    """A namespace's gaps, less those about workloads with no claims, which cost an account nothing."""
    stateful = {workload.owner for workload in namespace.workloads if workload.all_claims}
    stateless = {workload.owner for workload in namespace.workloads} - stateful
    return [gap for gap in namespace.gaps if gap.owner not in stateless]
