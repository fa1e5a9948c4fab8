"""Makes a namespace partial when something that is not counted there may land there all the same."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from quota_lint.deploy.bundles import Bundle, Candidate, ObjectKey, gap_bundle
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.interface import folder_of
from quota_lint.deploy.discovery.conventions import Environments, environments_differ
from quota_lint.deploy.lone_charts import chart_folder
from quota_lint.deploy.placement.members import environments_of
from quota_lint.deploy.placement.unreferenced import Unreferenced
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.gaps import EXCLUDE_FIX, Gap
from quota_lint.model.graph import Node
from quota_lint.model.objects import CLAIM, NAMESPACE, SERVICE, Object
from quota_lint.source.reader import is_piped
from quota_lint.source.tree import lineage, parent

_COUNT_FIX = f"if it is applied by hand, add it as a PATH, as in `quota-lint . PATH`; if not, {EXCLUDE_FIX}"
_NAMESPACE_FIX = f"give it a namespace, or pass --namespace; if it is not applied there, {EXCLUDE_FIX}"

_Doubt = tuple[Candidate, Gap]


def with_doubts(
    candidates: list[Candidate], unreferenced: Unreferenced, environments: Environments, context: DeployContext
) -> list[Candidate]:
    doubts = _Doubts(candidates, environments)
    gaps: dict[Candidate, list[Gap]] = defaultdict(list)
    for candidate, gap in (*doubts.left_out(unreferenced, context), *doubts.without_namespace()):
        gaps[candidate].append(gap)
    return [
        each.holding([*each.bundles, gap_bundle(context.kinds, gaps[each])]) if each in gaps else each
        for each in candidates
    ]


class _Doubts:
    def __init__(self, candidates: list[Candidate], environments: Environments) -> None:
        self._candidates = candidates
        self._environments = environments
        self._guarded: dict[str, dict[Candidate, None]] = defaultdict(dict)  # by namespace, those with a quota there
        for candidate in candidates:
            for bundle in candidate.bundles:
                names = bundle.touched if candidate.has_cluster_quota else sorted(bundle.quota_namespaces)
                for namespace in filter(None, names):
                    self._guarded[namespace][candidate] = None
        self._envs = cache(lambda each: environments_of(each, each.bundles, environments))
        self._objects = cache(_object_keys)

    def left_out(self, unreferenced: Unreferenced, context: DeployContext) -> Iterator[_Doubt]:
        """Gaps for what is left out on a guess, if it names a namespace with a quota or lies under a quota's folder."""
        guessed = [node for node, why in unreferenced.left_out.items() if why.may_be_applied]
        near = {
            node: [place for at in self._above(node) for place in self._quota_folders.get(at, ())] for node in guessed
        }
        named = (node for node in guessed if self._guarded and unreferenced.rules.may_name(node, self._guarded))
        for bundle in context.load(list(dict.fromkeys((*named, *filter(near.__getitem__, guessed))))):
            path, reason = bundle.node.name, unreferenced.left_out[bundle.node].reason
            for own in bundle.touched:
                where = f"names namespace {own}" if own else "lies beside the quota"
                message = f"{path} {where}, and is not counted because {reason}"
                places = [(holder, own) for holder in self._guarded.get(own, ())] if own else near[bundle.node]
                yield from self._doubts(bundle, own, places, Cause.LEFT_OUT, message, _COUNT_FIX)

    def without_namespace(self) -> Iterator[_Doubt]:
        """Gaps for workloads with no namespace and no quota, in each quota's namespace that may receive them."""
        for candidate in self._candidates if self._guarded else ():
            is_open = candidate.stated or not candidate.deployed
            if is_open and not any(UNNAMED in each.quota_namespaces for each in candidate.bundles):
                for bundle in (each for each in candidate.bundles if UNNAMED in each.touched):
                    message = f"{bundle.node.name} has objects with no namespace, which may be applied to this one"
                    places = self._may_receive(candidate, bundle.node)
                    yield from self._doubts(bundle, UNNAMED, places, Cause.NO_NAMESPACE, message, _NAMESPACE_FIX)

    def _may_receive(self, candidate: Candidate, node: Node) -> list[tuple[Candidate, str]]:
        """Where a path with no namespace may go: `default`, the quotas near it, or the only quota.

        That one must be idle, or else the path a chart beside its folder, as `k8s/redis` is beside `k8s/prod`.
        """
        if candidate.stated:
            return [(candidate, name) for each in candidate.bundles for name in sorted(each.quota_namespaces)]
        names = list(self._guarded) if is_piped(node.name) else [] if node.kind == "chart" else ["default"]
        if len(self._guarded) == 1:
            [(name, holders)] = self._guarded.items()
            bundles = [each for holder in holders for each in holder.bundles]
            folders = {parent(folder_of(each.node)) for each in bundles if name in each.quota_namespaces} - {"."}
            is_sibling = node.kind == "chart" and parent(chart_folder(node)) in folders
            names += [name] if is_sibling or not any(name in each.workloads for each in bundles) else []
        near, own = [], set[str]()
        for folder in self._above(node):  # beneath a folder with namespaces of its own, the quotas of others are far
            near += [(holder, name) for holder, name in self._wider_folders.get(folder, ()) if name in (own or {name})]
            own = own or self._own_namespaces.get(folder, own)
        return [place for place in near if place[1]] + [
            (holder, name) for name in names for holder in self._guarded.get(name, ())
        ]

    @staticmethod
    def _above(node: Node) -> Iterator[str]:
        """The folders above a path. A chart gets its namespace on install, so the top is not near it."""
        return (folder for folder in lineage(node.name) if folder != "." or node.kind != "chart")

    @cached_property
    def _quota_folders(self) -> dict[str, list[tuple[Candidate, str]]]:
        """By folder, each cluster and namespace that gets a quota from it."""
        found: dict[str, list[tuple[Candidate, str]]] = defaultdict(list)
        for candidate in self._candidates:
            for bundle in (each for each in candidate.bundles if each.node.name):
                found[folder_of(bundle.node)] += [(candidate, name) for name in sorted(bundle.quota_namespaces)]
        return found

    @cached_property
    def _wider_folders(self) -> dict[str, list[tuple[Candidate, str]]]:
        """`_quota_folders` for those applied by hand. One in `k8s/quotas`, with no workload, is for all of `k8s`."""
        found = defaultdict(list)
        for candidate in (each for each in self._candidates if not each.deployed):
            for bundle in (each for each in candidate.bundles if each.node.name):
                folder = folder_of(bundle.node)
                for name in sorted(bundle.quota_namespaces):
                    is_apart = name in bundle.workloads or parent(folder) == "."
                    found[folder if is_apart else parent(folder)].append((candidate, name))
        return found

    @cached_property
    def _own_namespaces(self) -> dict[str, set[str]]:
        """By folder, the namespaces that it declares or caps."""
        found: dict[str, set[str]] = defaultdict(set)
        for bundle in (each for candidate in self._candidates for each in candidate.bundles if each.node.name):
            declared = {one.name for one in bundle.cluster_scoped if one.group_kind == NAMESPACE}
            found[folder_of(bundle.node)] |= (declared | bundle.quota_namespaces) - {UNNAMED}
        return found

    def _doubts(
        self, bundle: Bundle, own: str, places: list[tuple[Candidate, str]], cause: Cause, message: str, fix: str
    ) -> Iterator[_Doubt]:
        """A gap in each place for what a bundle has in the namespace `own`, unless that is all counted there already.

        An overlay or chart that shares any workload with the place is an alternative to it, and leaves no gap.
        """
        objects = [one for one in bundle.namespaces.get(own, ()) if _is_charged(one, bundle)]
        unread = [
            gap for gap in bundle.gaps if own in (gap.namespaces or ()) and not (gap.only_kinds or gap.holds_quota)
        ]
        envs = self._environments.of(bundle.node.name)
        for candidate, namespace in dict.fromkeys(places if objects or unread else ()):
            new = [one for one in objects if (namespace, one.group_kind, one.name) not in self._objects(candidate)]
            is_alternative = len(new) < len(objects) if bundle.is_built else own in bundle.quota_namespaces
            if (new or unread) and not is_alternative and not environments_differ(envs, self._envs(candidate)):
                sized = [one.origin for one in new if one.group_kind != SERVICE] + [gap.origin for gap in unread]
                gap = Gap(cause, message, (sized or [new[0].origin])[0], fix, hides_defaults=False)
                yield candidate, gap._replace(only_kinds=frozenset(() if sized else [SERVICE[1]])).within(namespace)


def _object_keys(candidate: Candidate) -> frozenset[ObjectKey]:
    return frozenset((name, one.group_kind, one.name) for each in candidate.bundles for name, one in each.placed())


def _is_charged(one: Object, bundle: Bundle) -> bool:
    """Whether an object that is left out would use a quota. A Flux or Argo CD object is taken to be switched off."""
    kind, kinds = one.group_kind, bundle.kinds
    return kind in (CLAIM, SERVICE) or (kinds.is_workload(kind) and kind not in kinds.deployers)
