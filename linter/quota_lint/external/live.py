"""One cluster as its exports show it, and what it adds to the cluster that git describes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from posixpath import basename, splitext

from quota_lint.external.exports import Export
from quota_lint.external.items import LiveObject, OwnerReference
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import Cluster
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import (
    AUTOSCALER,
    CLAIM,
    CLUSTER_QUOTA,
    DAEMON_SET,
    LIMIT_RANGE,
    NAMESPACE,
    NODE,
    PRIORITY_CLASS,
    RESOURCE_QUOTA,
    RUNTIME_CLASS,
    STATEFUL_SET,
    STORAGE_CLASS,
    GroupKind,
    Object,
)
from quota_lint.model.origin import Origin, Place
from quota_lint.model.pods import Amount, Resources
from quota_lint.model.quantity import parse_quantity
from quota_lint.model.regex import regex
from quota_lint.model.values import Map
from quota_lint.quotas.kubernetes.api_resources import count_key

_SUPPLIED = (NAMESPACE, PRIORITY_CLASS, RUNTIME_CLASS, STORAGE_CLASS, CLUSTER_QUOTA)
_ORDINAL = regex(r"-\d+$")


class LiveCluster:
    """One export, or several that each show a part of one cluster."""

    def __init__(self, export: Export, stated: str) -> None:
        self.stated = stated  # the cluster that the config gives it to, if any
        self.name = stated or (export.snapshot and export.snapshot.cluster) or splitext(basename(export.path))[0]
        self.exports: list[Export] = []
        self.namespaces: dict[str, dict[OwnerReference, LiveObject]] = {}
        self.cluster_items: dict[OwnerReference, LiveObject] = {}
        self._resources: set[str] = set()
        self.add(export)

    def add(self, export: Export) -> None:
        self.exports.append(export)
        for item in export.items:
            home = self.namespaces.setdefault(item.namespace, {}) if item.namespace else self.cluster_items
            home[item.group_kind, item.name] = item
            if item.group_kind == NAMESPACE:
                self.namespaces.setdefault(item.name, {})
        kinds = {item.group_kind for item in export.items}
        self._resources.update(export.snapshot.resources if export.snapshot else map(resource_of, kinds))

    def may_include(self, export: Export) -> bool:
        """Whether an export may be of this cluster: not under another name, nor with a quota or node that it has."""
        if export.snapshot and (names := {each.snapshot.cluster for each in self.exports if each.snapshot}):
            return export.snapshot.cluster in names
        return not any(
            (item.group_kind, item.name)
            in (self.namespaces.get(item.namespace, ()) if item.namespace else self.cluster_items)
            for item in export.items
            if item.group_kind in (RESOURCE_QUOTA, NODE)
        )

    def lists(self, resource: str) -> bool:
        """Whether objects such as `pods` or `deployments.apps` were exported at all."""
        return resource in self._resources

    @cached_property
    def nodes(self) -> list[LiveObject]:
        return [item for item in self.cluster_items.values() if item.group_kind == NODE]

    @cached_property
    def capacity(self) -> Resources:
        totals = Counter[str]()
        for node in self.nodes:
            allocatable = node.body.map("status", "allocatable")
            for name, written in allocatable.items():
                if (amount := parse_quantity(written)) is None:
                    raise InputError(f"{name} must be a quantity", allocatable.origin(name))
                totals[name] += amount * node.copies
        return {name: Amount(total, self.nodes[0].origin) for name, total in totals.items()}

    def cluster_scoped(self) -> list[Object]:
        return [item for item in self.cluster_items.values() if item.group_kind in _SUPPLIED]

    def additions(self, cluster: Cluster) -> Iterator[tuple[str, Object]]:
        """The live objects that git lacks, and that decide how its own are admitted or how many there are."""
        generators = {(one.group_kind, one.name) for one in cluster.cluster_scoped}
        for namespace, items in self.namespaces.items():
            held = {(one.group_kind, one.name): one for one in cluster.namespaces.get(namespace, ())}
            claims = set(_claim_stems(held.values()))
            targets = {(kind, name) for (_, kind), name in held}
            for reference, item in items.items():
                kind = item.group_kind
                if reference not in held and (
                    (kind in (RESOURCE_QUOTA, LIMIT_RANGE) and item.controller not in generators)
                    or (kind == CLAIM and claim_stem(item) in claims)
                    or (kind == AUTOSCALER and item.controller not in held and _scaled_by(item) in targets)
                ):
                    yield namespace, item

    def as_applied(self, namespace: str, one: Object) -> Object:
        """An object of git's, with the counts that it leaves to the cluster: replicas, and a DaemonSet's nodes."""
        twin = self.namespaces.get(namespace, {}).get((one.group_kind, one.name))
        if one.group_kind[0] != "apps" or not (twin or one.group_kind == DAEMON_SET):
            return one
        with suppress(InputError):  # reading the workload reports it
            if one.group_kind == DAEMON_SET:
                status = twin.body.map("status") if twin else None
                if status and status.get("desiredNumberScheduled"):
                    return _with(one, "status", status)
                if self.nodes:
                    return _with(one, "status", Map.of(one.origin, {"desiredNumberScheduled": self.node_count}))
            elif twin and one.spec.get("replicas") is None and twin.spec.get("replicas") is not None:
                return _with(
                    one, "spec", one.spec.fork().put("replicas", twin.spec["replicas"], twin.spec.origin("replicas"))
                )
        return one

    @property
    def node_count(self) -> int:
        return sum(node.copies for node in self.nodes)

    def gaps(self) -> Iterator[Gap]:
        """What a snapshot's maker could not read, and that no quota's `status.used` makes up for."""
        for export in self.exports:
            if export.snapshot and resource_of(LIMIT_RANGE) in export.snapshot.denied:
                message = "the snapshot was taken without the right to list LimitRanges"
                fix = "take it again with that right"
                gap = Gap(Cause.LIMIT_RANGES_NOT_EXPORTED, message, Origin.at(Place(export.path)), fix)
                yield gap.within(*{item.namespace for item in export.items})


def resource_of(kind: GroupKind) -> str:
    """The name by which kubectl lists a kind, such as `deployments.apps`."""
    return count_key(kind).removeprefix("count/")


def claim_stem(claim: Object) -> str:
    """A claim's name less its ordinal: `data-db` for `data-db-0`. Empty if no StatefulSet gives such a name."""
    stem, found = _ORDINAL.subn("", claim.name)
    return stem if found else ""


def _claim_stems(objects: Iterable[Object]) -> Iterator[str]:
    for one in objects:
        if one.group_kind == STATEFUL_SET:
            with suppress(InputError):
                for template in one.spec.maps("volumeClaimTemplates"):
                    yield f"{template.map('metadata').text('name')}-{one.name}"


def _scaled_by(autoscaler: LiveObject) -> tuple[str, str]:
    target = autoscaler.spec.map("scaleTargetRef")
    return target.text("kind"), target.text("name")


def _with(one: Object, key: str, value: object) -> Object:
    body = one.body.fork()
    body[key] = value
    return one.with_body(body)
