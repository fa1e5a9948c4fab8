"""Objects on their way to a cluster. Neither type is changed once it is made."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property

from quota_lint.deploy.kinds import LIBRARY_KINDS, QUOTA_AND_LIMIT_KINDS, Kinds
from quota_lint.deploy.quota_sources.sources import may_generate
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Node
from quota_lint.model.kyverno.rules import only_validates
from quota_lint.model.objects import CLAIM, NAMESPACE, QUOTA_KINDS, GroupKind, Object
from quota_lint.render.rendered import Rendered

ObjectKey = tuple[str, GroupKind, str]  # namespace, kind and name

_HELM_NAMESPACE = "default"


class Bundle:
    """The objects of one overlay, chart, folder or file, sorted by namespace, and the gaps in them."""

    def __init__(
        self,
        node: Node,
        kinds: Kinds,
        namespaces: dict[str, list[Object]],
        cluster_scoped: list[Object],
        gaps: list[Gap],
    ) -> None:
        self.node = node
        self.kinds = kinds
        self.namespaces = namespaces
        self.cluster_scoped = cluster_scoped
        self.gaps = gaps
        self.workloads: dict[str, list[Object]] = {}
        # One that may reach any namespace, or that generates them, is listed under the unnamed namespace.
        self.quotas_and_limits: list[tuple[str, Object]] = []
        self.has_cluster_quota = False  # it holds such a one
        self.quota_namespaces = {name for gap in gaps for name in gap.unread_quotas}  # with a quota, read or not
        for name, objects in (*namespaces.items(), (None, cluster_scoped)):
            for one in objects:
                if kinds.bears_on_placement(one.group_kind):
                    self._sort(one, name)

    def _sort(self, one: Object, namespace: str | None) -> None:
        kind = one.group_kind
        if namespace is not None and self.kinds.is_workload(kind):
            self.workloads.setdefault(namespace, []).append(one)
        if namespace is not None and kind in QUOTA_AND_LIMIT_KINDS:
            self.quotas_and_limits.append((namespace, one))
            self.quota_namespaces.update([namespace] if kind in QUOTA_KINDS else ())
        elif kind in QUOTA_KINDS or may_generate(one, self.kinds.definitions):
            self.quotas_and_limits.append((UNNAMED, one))
            self.has_cluster_quota = True

    @classmethod
    def of(cls, node: Node, kinds: Kinds, rendered: Rendered, default: str) -> Bundle:
        """A bundle in which the objects that state no namespace are in `default`."""
        namespaces: dict[str, list[Object]] = {}
        cluster_scoped = []
        for one in rendered.objects:
            if kinds.is_cluster_scoped(one.group_kind):
                cluster_scoped.append(one)
            else:
                namespaces.setdefault(one.namespace or default, []).append(one)
        return cls(node, kinds, namespaces, cluster_scoped, [gap.moved(UNNAMED, default) for gap in rendered.gaps])

    @classmethod
    def of_release(cls, node: Node, kinds: Kinds, rendered: Rendered, namespace: str) -> Bundle:
        """A release's bundle. Helm fills in `default` for a release with no namespace, and that is undone here."""
        bundle = cls.of(node, kinds, rendered, namespace or _HELM_NAMESPACE)
        return bundle if namespace else bundle.moved(_HELM_NAMESPACE, UNNAMED)

    @classmethod
    def merged(cls, node: Node, bundles: list[Bundle]) -> Bundle:
        namespaces: dict[str, list[Object]] = {}
        for bundle in bundles:
            for namespace, objects in bundle.namespaces.items():
                namespaces.setdefault(namespace, []).extend(objects)
        cluster_scoped = [one for bundle in bundles for one in bundle.cluster_scoped]
        return cls(node, bundles[0].kinds, namespaces, cluster_scoped, [gap for each in bundles for gap in each.gaps])

    def placed(self) -> Iterator[tuple[str, Object]]:
        """Each namespaced object, with the namespace that it lands in."""
        for namespace, objects in self.namespaces.items():
            for one in objects:
                yield namespace, one

    @property
    def is_empty(self) -> bool:
        return not self.namespaces and not self.cluster_scoped

    @property
    def is_built(self) -> bool:
        """True for an overlay or a chart, which is applied whole. Plain files may be applied one by one."""
        return self.node.kind not in ("file", "folder")

    @cached_property
    def deployers(self) -> list[tuple[str, Object]]:
        found = ((name, one) for name, objects in self.workloads.items() for one in objects)
        return [(name, one) for name, one in found if one.group_kind in self.kinds.deployers]

    @cached_property
    def constraints(self) -> dict[str | None, list[Object]]:
        """Its quotas and LimitRanges by namespace, and all of them together under None."""
        found: dict[str | None, list[Object]] = {None: [one for _, one in self.quotas_and_limits]}
        for name, one in self.quotas_and_limits:
            found.setdefault(name, []).append(one)
        return found

    @cached_property
    def mutators(self) -> Bundle:
        """A bundle of its cluster-scoped objects that may change the pods of any namespace."""
        found = [
            one for one in self.cluster_scoped if one.group_kind in self.kinds.mutators and not only_validates(one)
        ]
        return Bundle(self.node, self.kinds, {}, found, [])

    @cached_property
    def keys(self) -> frozenset[ObjectKey]:
        """What it defines: its workloads or else its claims, and its quotas and LimitRanges.

        Two bundles that share a key are alternatives.
        """
        workloads = [(name, one) for name, objects in self.workloads.items() for one in objects]
        if self.is_built and not workloads:
            workloads = [(name, one) for name, one in self.placed() if one.group_kind == CLAIM]
        return frozenset(
            (name, one.group_kind, one.name) for name, one in (*workloads, *self.quotas_and_limits) if one.name
        )

    @cached_property
    def touched(self) -> list[str]:
        """The namespaces that it declares, puts something in, or may put something in."""
        unread = [name for gap in self.gaps for name in sorted(gap.namespaces or ())]
        return list(dict.fromkeys((*self.namespaces, *self._declared, *unread)))

    @cached_property
    def _declared(self) -> dict[str, list[Object]]:
        return {one.name: [one] for one in self.cluster_scoped if one.group_kind == NAMESPACE}

    @cached_property
    def _classes(self) -> list[Object]:
        return [one for one in self.cluster_scoped if one.group_kind in LIBRARY_KINDS]

    def only(self, namespace: str) -> Bundle:
        """Its part in one namespace, with the cluster-scoped objects that bear on that."""
        gaps = [gap if gap.everywhere else gap.within(namespace) for gap in self.gaps if gap.reaches(namespace)]
        cluster_scoped = self._declared.get(namespace, []) + self._classes
        return Bundle(self.node, self.kinds, {namespace: self.namespaces.get(namespace, [])}, cluster_scoped, gaps)

    def without(self, namespaces: Collection[str]) -> Bundle:
        kept = {name: objects for name, objects in self.namespaces.items() if name not in namespaces}
        gaps = [
            gap.within(*left) if gap.namespaces else gap
            for gap in self.gaps
            if (left := [name for name in gap.namespaces or () if name not in namespaces]) or not gap.namespaces
        ]
        cluster_scoped = [
            one for one in self.cluster_scoped if one.group_kind != NAMESPACE or one.name not in namespaces
        ]
        return Bundle(self.node, self.kinds, kept, cluster_scoped, gaps)

    def moved(self, old: str, new: str) -> Bundle:
        """A copy with the contents of one namespace put in another."""
        namespaces = {name: objects for name, objects in self.namespaces.items() if name != old}
        if old in self.namespaces:
            namespaces[new] = [*namespaces.get(new, ()), *self.namespaces[old]]
        return Bundle(
            self.node, self.kinds, namespaces, self.cluster_scoped, [gap.moved(old, new) for gap in self.gaps]
        )

    def with_gaps(self, gaps: Iterable[Gap]) -> Bundle:
        return Bundle(self.node, self.kinds, self.namespaces, self.cluster_scoped, [*self.gaps, *gaps])


def gap_bundle(kinds: Kinds, gaps: list[Gap]) -> Bundle:
    """A bundle for gaps that belong to no one path."""
    return Bundle(Node("nothing", ""), kinds, {}, [], gaps)


class Candidate:
    """Bundles that certainly land together, and may be all or part of a cluster."""

    def __init__(
        self,
        name: str,
        bundles: list[Bundle],
        *,
        deployed: bool = False,
        explicit: bool = False,
        stated: bool = False,
        given: bool = False,
        everywhere: bool = False,
        variant: frozenset[str] | None = None,
        inferred: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.bundles = bundles
        self.deployed = deployed  # a deployer or the config says that it is applied
        self.explicit = explicit  # and names its cluster, so that it is never merged with another that does
        self.stated = stated  # the config lists its paths, so that no other workload is added to it
        self.given = given  # it is piped in or named as a PATH, and so meant to meet the other paths
        self.everywhere = everywhere  # an ApplicationSet sends it to every cluster
        self.variant = variant  # for a match of a deployer's unknown path: the words that fill the unknown part
        self.inferred = inferred or {}  # by namespace, what was assumed in filling it

    @cached_property
    def has_cluster_quota(self) -> bool:
        return any(bundle.has_cluster_quota for bundle in self.bundles)

    def holding(self, bundles: list[Bundle], inferred: Mapping[str, str] | None = None) -> Candidate:
        """A copy with other contents."""
        other = copy(self)
        other.bundles, other.inferred = bundles, {**self.inferred, **(inferred or {})}
        vars(other).pop("has_cluster_quota", None)
        return other

    def named(self, name: str) -> Candidate:
        """A copy under another name."""
        other = copy(self)
        other.name = name
        return other
