"""Adds to each budget what is already in the cluster, and is not replaced by what git defines."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from quota_lint.config.definitions import Definitions
from quota_lint.config.settings import Config
from quota_lint.external.injected import injected_gaps
from quota_lint.external.items import LiveObject
from quota_lint.external.live import LiveCluster
from quota_lint.external.ownership import Owner, Ownership
from quota_lint.model.analysis import Analysis
from quota_lint.model.budget import LIVE, Budget, Consumer, Part
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import Cluster
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Graph
from quota_lint.model.namespace import Namespace
from quota_lint.model.objects import CLAIM, CLUSTER_QUOTA, POD, POD_KINDS, RESOURCE_QUOTA, Object
from quota_lint.model.origin import Origin
from quota_lint.model.pods import Amount, Pod
from quota_lint.model.prose import listed
from quota_lint.model.quantity import Quantity, parse_quantity, show_quantity
from quota_lint.model.values import Map
from quota_lint.model.workload import Counts, Workload
from quota_lint.quotas.kubernetes.consumers import consumers
from quota_lint.quotas.kubernetes.counted import AUTOMATIC
from quota_lint.quotas.kubernetes.defaulting import with_implied_requests
from quota_lint.quotas.kubernetes.keys import DEVICES, canonical, caps_claims
from quota_lint.quotas.kubernetes.quota import NO_QUOTA, Quota, read_quota
from quota_lint.quotas.kubernetes.scopes import read_scopes
from quota_lint.quotas.kubernetes.tenancy import read_spans
from quota_lint.source.documents import Document
from quota_lint.source.scalars import Dialect
from quota_lint.workloads.context import ClusterIndex, Context
from quota_lint.workloads.library import Library
from quota_lint.workloads.shapes import read_claim, read_pod

_PARTS_NAMED = 5
_UNNAMED = "what the export does not list"
_AUTOMATIC = {(("", kind), name) for kind, name, _ in AUTOMATIC}


class _Running(NamedTuple):
    """What one namespace of an export holds, in the terms in which git's is counted."""

    namespace: Namespace
    workloads: list[Workload]
    owners: dict[Object, Owner]


class _Use(NamedTuple):
    """The live use of a budget's keys, by whose it is."""

    gits: Counter[str]
    strangers: dict[str, tuple[Origin, Counter[str]]]  # by title
    open: Counter[str]  # the part of the strangers' that a custom resource of git's may control
    seen: set[tuple[Object, str]]  # each object of git's that has live use, with the key


class LiveUse:
    def __init__(self, analysis: Analysis, config: Config, definitions: Definitions) -> None:
        self._analysis = analysis
        self._version = config.kubernetes_version
        # Live objects have been admitted already, so they are read apart from any cluster's classes and faults.
        self._nowhere = ClusterIndex(Cluster(""), Library({}), config, definitions, Graph())
        self._pods: dict[str, Pod] = {}
        self._running: dict[tuple[str, str], _Running] = {}

    def add_to(self, budget: Budget, live: LiveCluster) -> None:
        """Adds the live use to a budget. Raises InputError for a broken object in the export."""
        names = [name for name in budget.namespaces if name in live.namespaces]
        if not (names and (quota := self._quota(budget, budget.owner) if budget.owner else NO_QUOTA)):
            return
        use, reported = self._use(budget, quota, names, live), _reported(budget, quota, live)
        strangers = sum((amounts for _, amounts in use.strangers.values()), Counter[str]())
        rest = {key: amount for key, amount in strangers.items() if key not in budget.caps}  # for `size`
        unclear, unseen = [], []
        for key in (key for keys in quota.spellings.values() for key in keys if key in budget.caps):
            total = reported[key].value if key in reported else use.gits[key] + strangers[key]
            if key in reported:
                budget.used[key] = total
            elif not live.lists(_resource(key)):
                unseen.append(key)
            # What git asks for and the export does not show may be running already. It is not counted twice.
            unmatched, of_operators = _unmatched(budget, key, use)
            unlisted = max(total - use.gits[key] - strangers[key], 0)
            if overlap := min(unmatched, unlisted + min(use.open[key], of_operators)):
                unclear.append(key)
            if (amount := total - use.gits[key] - overlap) > 0:
                rest[key] = amount
        origins = [
            *(reported[key].origin for key in rest if key in reported),
            *(at for at, _ in use.strangers.values()),
        ]
        parts = _parts(use, rest, origins[0]) if rest else []
        if rest:
            counts = Counts.fixed(1, origins[0])
            budget.consumers.append(
                Consumer(LIVE, "already in the cluster", origins[0], counts, rest, "total", receipt=parts.copy)
            )
        budget.remarks += _remarks(budget, use, parts)
        gaps = list(_gaps(budget, names, unclear, unseen))
        budget.unread += gaps
        self._analysis.namespaces[budget.cluster, names[0]].gaps += gaps

    def _quota(self, budget: Budget, owner: Object) -> Quota | None:
        """Reads the budget's quota again, for its scopes."""
        scratch = Namespace(self._nowhere.deployed, "", [])
        spans = (spec for span in read_spans([owner], scratch) for spec in span.quota_specs)
        specs = [owner.spec] if owner.group_kind == RESOURCE_QUOTA else spans
        quotas = (read_quota(owner, spec, scratch, self._version) for spec in specs)
        return next((quota for quota in quotas if quota.caps == budget.caps), None)

    def _use(self, budget: Budget, quota: Quota, names: list[str], live: LiveCluster) -> _Use:
        use = _Use(Counter(), {}, Counter(), set())
        for name in names:
            if (budget.cluster, name) not in self._running:
                self._running[budget.cluster, name] = self._read(self._analysis.namespaces[budget.cluster, name], live)
            namespace, workloads, owners = self._running[budget.cluster, name]
            for consumer in consumers(workloads, namespace, self._nowhere, quota, {}):
                owner = owners[consumer.owner] if consumer.owner else None  # None for what every namespace starts with
                for key, each in consumer.each.items():
                    amount = consumer.counts.steady * each
                    if owner is None or owner.in_git:
                        use.gits[key] += amount
                        use.seen.update([(owner.in_git, key)] if owner and owner.in_git else ())
                    else:
                        title = owner.title if len(budget.namespaces) == 1 else f"{owner.title} in {name}"
                        use.strangers.setdefault(title, (consumer.origin, Counter()))[1][key] += amount
                        use.open[key] += amount * owner.is_open
        return use

    def _read(self, namespace: Namespace, live: LiveCluster) -> _Running:
        items = live.namespaces[namespace.name]
        ownership = Ownership(namespace, items)
        others = [item for reference, item in items.items() if item.group_kind != POD and reference not in _AUTOMATIC]
        scratch = Namespace(self._nowhere.deployed, namespace.name, list(others))
        running = _Running(scratch, [], {item: ownership.of(item) for item in others})
        for item in scratch.of_kind(CLAIM):
            claim = read_claim(Context(item, scratch, self._nowhere), item.body)
            claim = claim._replace(storage_class=claim.named_class.text if claim.named_class else "")
            running.workloads.append(Workload(item, Counts.fixed(1, item.origin), "claim", claims=(claim,)))
        alike: dict[tuple[Owner, str, bool], list[LiveObject]] = {}
        for item in items.values():
            if item.group_kind == POD:
                alike.setdefault((ownership.of(item), item.pod_spec, item.is_finished), []).append(item)
        for (owner, _, is_finished), (first, *more) in alike.items():
            counts = Counts.fixed(first.copies + sum(each.copies for each in more), first.origin)
            running.owners[first] = owner
            running.workloads.append(
                Workload(first, counts, objects={"count/pods": 1})
                if is_finished
                else Workload(first, counts, pods=(self._pod(first, scratch),))
            )
        replaced: dict[Object, list[Pod]] = {}
        for workload in running.workloads:
            if in_git := running.owners[workload.owner].in_git:
                replaced.setdefault(in_git, []).extend(workload.pods)
        admitted = self._analysis.admitted[namespace.cluster.name, namespace.name]
        namespace.gaps += (gap.within(namespace.name) for gap in injected_gaps(replaced, items, admitted))
        return running

    def _pod(self, item: LiveObject, scratch: Namespace) -> Pod:
        if item.pod_spec not in self._pods:
            try:
                spec = Document(item.origin.path, item.pod_spec, 1, Dialect.KUBECTL).value
                if type(spec) is not Map:
                    raise InputError("it has no spec", item.origin)
                pod = read_pod(Context(item, scratch, self._nowhere), spec, Map.of(item.origin))
            except InputError as error:
                raise InputError(f"{item}: {error.message}", item.origin) from None
            self._pods[item.pod_spec] = with_implied_requests(pod)
        return self._pods[item.pod_spec]


def _reported(budget: Budget, quota: Quota, live: LiveCluster) -> dict[str, Amount]:
    """By the budget's keys, the `status.used` of the live quotas that cover the same pods."""
    statuses = []
    if budget.owner and budget.owner.group_kind == CLUSTER_QUOTA:
        twin = live.cluster_items.get((CLUSTER_QUOTA, budget.owner.name))
        if twin and twin.spec.get("selector") == budget.owner.spec.get("selector"):
            statuses.append((twin.spec.map("quota"), twin.body.map("status", "total", "used")))
    elif len(budget.namespaces) == 1:
        found = (item for item in live.namespaces[budget.namespace].values() if item.group_kind == RESOURCE_QUOTA)
        twin_last = sorted(found, key=lambda item: item.name == budget.name)
        statuses += [(item.spec, item.body.map("status", "used")) for item in twin_last]
    reported: dict[str, Amount] = {}
    for spec, used in statuses:
        if {scope.term for scope in read_scopes(spec)} == {scope.term for scope in quota.scopes}:
            for key, written in used.items():
                if (amount := parse_quantity(written)) is None:
                    raise InputError(f"the use of {key} must be a quantity", used.origin(key))
                reported |= dict.fromkeys(quota.spellings.get(canonical(key), ()), Amount(amount, used.origin(key)))
    return reported


def _resource(key: str) -> str:
    """The objects that are charged on a key, as kubectl names them."""
    key = canonical(key)
    if caps_claims(key):
        return "persistentvolumeclaims"
    if key.endswith(DEVICES):
        return "resourceclaims.resource.k8s.io"
    return (
        key.removeprefix("count/")
        if key.startswith("count/")
        else "services"
        if key.startswith("services.")
        else "pods"
    )


def _unmatched(budget: Budget, key: str, use: _Use) -> tuple[Quantity, Quantity]:
    """The most that git asks for objects of which the export shows nothing; and the part for custom resources."""
    total = of_operators = 0
    for consumer in budget.consumers:
        if consumer.owner and (consumer.owner, key) not in use.seen:
            amount = consumer.counts.known_ceiling * consumer.at_ceiling.get(key, 0)
            total += amount
            of_operators += amount * (consumer.owner.group_kind not in POD_KINDS and consumer.owner.group_kind[0] != "")
    return total, of_operators


def _parts(use: _Use, rest: dict[str, Quantity], origin: Origin) -> list[Part]:
    """The largest strangers on each key, then the others together."""
    named: dict[str, None] = {}
    for key in rest:
        by_size = sorted((-amounts[key], title) for title, (_, amounts) in use.strangers.items() if amounts[key])
        named |= dict.fromkeys(title for _, title in by_size[:_PARTS_NAMED])
    parts, left = [], Counter(rest)
    for title in named:
        at, amounts = use.strangers[title]
        parts.append(Part(title, {key: Amount(amounts[key], at) for key in rest if amounts[key]}))
        left -= amounts
    if left:
        others = len(use.strangers) - len(named)
        parts.append(Part("the others" if others else _UNNAMED, {key: Amount(left[key], origin) for key in left}))
    return parts


def _remarks(budget: Budget, use: _Use, parts: list[Part]) -> Iterator[str]:
    if budget.used:
        now = (
            f"{key} {show_quantity(amount, key)}"
            + f" ({show_quantity(use.gits[key], key)} for what git defines)" * bool(use.gits[key])
            for key, amount in budget.used.items()
        )
        yield f"in use in the cluster: {listed(now)}"
    if use.strangers:
        largest_first = [*(part.label for part in parts if part.label in use.strangers), *sorted(use.strangers)]
        yield f"in the cluster, and not in git: {listed(largest_first, most=_PARTS_NAMED)}"


def _gaps(budget: Budget, names: list[str], unclear: list[str], unseen: list[str]) -> Iterator[Gap]:
    for keys, cause, problem in (
        (unclear, Cause.USE_OF_UNKNOWN_OWNER, "how much of the use of {} is by what git defines"),
        (unseen, Cause.USE_NOT_EXPORTED, "how much of {} is in use"),
    ):
        if keys and budget.owner:
            resources = sorted(set(map(_resource, keys)))
            message = f"the export does not show {problem.format(listed(keys))}, so {budget.title} may be fuller"
            fix = f"export {listed(resources)} too, with their controllers, or use `quota-lint snapshot`"
            fix = "leave room for them, since no snapshot lists Secrets" if resources == ["secrets"] else fix
            counted = (each for each in budget.consumers if each.owner and keys[0] in each.at_ceiling)
            origin = next(
                (each.origin for each in counted if not isinstance(each.owner, LiveObject)), budget.owner.origin
            )
            yield Gap(cause, message, origin, fix, hides_defaults=False, hides_objects=False).within(*names)
