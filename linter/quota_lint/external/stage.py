"""Resolves the fleet together with what `with` names, and afterwards narrows the analysis to this repository's part."""

import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from itertools import count
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from quota_lint.config.definitions import Definitions
from quota_lint.config.externals import External
from quota_lint.config.project import Project
from quota_lint.deploy.discovery.conventions import ENVIRONMENTS, Environments, words
from quota_lint.deploy.kinds import Kinds
from quota_lint.deploy.reuse import RenderCache
from quota_lint.deploy.stage import known_kinds, resolve_fleet
from quota_lint.external.checkouts import CheckoutStore, OtherCheckout
from quota_lint.external.exports import Export, read_export
from quota_lint.external.joining import join
from quota_lint.external.live import LiveCluster
from quota_lint.external.matching import MatchedClusters, Matcher, Side
from quota_lint.external.narrowing import Joined, JoinedCluster
from quota_lint.external.parts import mark_parts, with_parts_combined
from quota_lint.external.sides import (
    checkout_side,
    homeless_gaps,
    likely_namespace,
    live_side,
    manifests_side,
    own_side,
    without_objects,
)
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import Cluster, Fleet
from quota_lint.model.errors import InputError, UsageError
from quota_lint.model.external import ExternalInput
from quota_lint.model.files import FileRole, Role
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Graph, Node, Relation
from quota_lint.model.origin import Origin, Place
from quota_lint.model.prose import listed
from quota_lint.render.remotes import RemoteRepository
from quota_lint.render.store import FETCH_FIX, Store
from quota_lint.source.tree import is_within


def resolve_with_externals(
    project: Project, definitions: Definitions, store: Store, cache: RenderCache | None = None
) -> Joined:
    """The fleet, joined with what `with` names. Raises InputError and UsageError if that cannot be read."""
    kinds, graph = known_kinds(definitions), Graph()
    checkouts, exports, gaps = _open(project, store, kinds)
    readers = {name: checkout.reader for checkout in checkouts for name in checkout.names}
    fleet = resolve_fleet(_without_externals(project), definitions, graph, CheckoutStore(store, readers), cache)
    resolved = {checkout: checkout.resolve(definitions, store) for checkout in checkouts}
    own, external = _sides(fleet, resolved, exports, project, kinds)
    if not project.config.namespace and (namespace := likely_namespace(own, external, kinds)):
        project = project._replace(config=project.config._replace(namespace=namespace))
        return resolve_with_externals(project, definitions, store, cache)
    gaps += homeless_gaps(own, external, kinds)
    mark_parts((*own, *external))
    matcher, joined = Matcher(own, external), dict[str, JoinedCluster]()
    for side, meetings in with_parts_combined({side: matcher.meetings(side) for side in own}).items():
        for meeting in meetings:
            name = _name(side, meeting, meetings, len(own) == 1)
            name = next(each for n in count(1) if (each := f"{name} ({n})" if n > 1 else name) not in joined)
            joined[name] = _joined(name, side, meeting, project, kinds)
            for node in dict.fromkeys(node for node, objects in joined[name].cluster.objects_by_source if objects):
                graph.add(Node("cluster", name), Relation.DEPLOYS, node)
    library = {key: list(objects) for key, objects in fleet.library.items()}
    for checkout, other in resolved.items():
        library = {key: list(map(checkout.rebase.object, found)) for key, found in other.library.items()} | library
    fleet = fleet._replace(
        clusters=[joined[name].cluster for name in sorted(joined)],
        library=library,
        gaps=[*fleet.gaps, *gaps, *(gap for checkout, other in resolved.items() for gap in checkout.lost(other))],
        files=partial(_file_roles, fleet, resolved, [export for _, export in exports]),
    )
    return Joined(fleet, graph, joined, list(_inputs(checkouts, exports, own, list(joined.values()))))


class _Opened(NamedTuple):
    checkouts: list[OtherCheckout]
    exports: list[tuple[External, Export]]
    unfetched: list[Gap]


def _open(project: Project, store: Store, kinds: Kinds) -> _Opened:
    opened = _Opened([], [], [])
    for external in project.config.externals:
        root, stored = project.root, None
        if external.git:
            remote = RemoteRepository(external.git, external.ref)
            if not (stored := store.find(remote, external.origin)):
                gap = Gap(Cause.LOST_INPUT, f"{remote} has not been fetched", external.origin, FETCH_FIX)
                opened.unfetched.append(gap._replace(everywhere=True, lost=True, notable=True))
                continue
            root = stored
        elif any(is_within(path, external.path) for path in project.paths) or _holds(external.path, root):
            raise UsageError(f"{project.shown(external.path)} holds what is checked, so it cannot be context too")
        if external.pipe or not (stored or os.path.isdir(os.path.join(root, external.path))):
            opened.exports.append((external, _export(external, external.path, project, kinds)))
            continue
        checkout = OtherCheckout(external, project, stored)
        if checkout.file:
            opened.exports.append((external, _export(external, checkout.file, project, kinds)))
        else:
            opened.checkouts.append(checkout)
    return opened


def _holds(path: str, root: str) -> bool:
    return Path(root).is_relative_to(os.path.normpath(os.path.join(root, path)))


def _export(external: External, path: str, project: Project, kinds: Kinds) -> Export:
    if not isinstance(external.content, Export):
        name = external.pipe or os.path.join(project.root, path)
        try:
            with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
                external.content = read_export(file, path)
        except OSError as error:
            raise UsageError(f"cannot read {project.shown(path)}: {error.strerror}") from None
    export = external.content
    found = {item.group_kind for item in export.items}
    if not any(kinds.is_sized(kind) or kinds.is_cluster_scoped(kind) for kind in found):
        names = listed(sorted(kind for _, kind in found), most=3)
        message = f"this file holds no quota, LimitRange, class or workload, only {names}"
        raise InputError(message, Origin.at(Place(path)))
    project.reader.tree.files_read.add(path)  # so that no report is written over it
    return export


def _without_externals(project: Project) -> Project:
    """The project, with any checkout or export inside it left out of its scan."""
    config = project.config

    def excludes(path: str) -> bool:
        return config.is_external(path) or bool(config.excludes and config.excludes(path))

    return project._replace(config=config._replace(excludes=excludes))


def _sides(
    fleet: Fleet,
    resolved: dict[OtherCheckout, Fleet],
    exports: list[tuple[External, Export]],
    project: Project,
    kinds: Kinds,
) -> tuple[list[Side], list[Side]]:
    """This repository's clusters, with those that a checkout deploys it to; and the external ones."""
    clusters, followed, external = fleet.clusters, [], []
    for checkout, other in resolved.items():
        environments, stated = Environments(cluster.name for cluster in other.clusters), checkout.external.cluster
        for cluster in other.clusters:
            title = checkout.title if cluster.name in (".", checkout.title) else f"{checkout.title}/{cluster.name}"
            theirs, ours = checkout.split(cluster, stated if stated and len(other.clusters) == 1 else title)
            external.append(checkout_side(theirs, checkout.path, environments.of(cluster.name), stated, kinds))
            if ours.namespaces or ours.gaps:
                followed.append(own_side(ours, external[-1].environment, (), kinds))
                followed[-1].deployed_by = external[-1]
        clusters = list(filter(None, (without_objects(cluster, checkout.deploys) for cluster in clusters)))
    lives: list[LiveCluster] = []
    for setting, export in exports:
        if not export.is_live:
            external.append(manifests_side(export, project.config.namespace, setting.cluster, kinds))
        elif live := next((each for each in lives if _belongs(each, setting, export)), None):
            live.add(export)
        else:
            lives.append(LiveCluster(export, setting.cluster))
    external += [live_side(live, words(live.name) & ENVIRONMENTS) for live in lives]
    environments, paths = Environments(cluster.name for cluster in fleet.clusters), [each.path for each in resolved]
    return [*(own_side(each, environments.of(each.name), paths, kinds) for each in clusters), *followed], external


def _belongs(live: LiveCluster, setting: External, export: Export) -> bool:
    return live.stated == setting.cluster and (bool(live.stated) or live.may_include(export))


def _name(own: Side, meeting: MatchedClusters, meetings: list[MatchedClusters], is_only: bool) -> str:
    """A cluster keeps its name unless it meets several, or the config says which cluster it meets."""
    stated = next((side.stated for side in meeting.sides if side.stated and not own.is_called(side.stated)), "")
    if not stated and (len(meetings) == 1 or (own.has_quotas and meeting is meetings[0])):
        return own.name
    distinct = (side.name for side in meeting.sides if not all(side in each.sides for each in meetings))
    other = stated or listed(distinct, most=2)
    return own.name if not other else other if is_only and not own.has_quotas else f"{own.name} with {other}"


def _joined(name: str, own: Side, meeting: MatchedClusters, project: Project, kinds: Kinds) -> JoinedCluster:
    assert isinstance(own.content, Cluster)
    checkouts = [side.content for side in meeting.sides if isinstance(side.content, Cluster)]
    live = next((side.content for side in meeting.sides if isinstance(side.content, LiveCluster)), None)
    cluster = join(name, own.content, checkouts, live, kinds) if meeting.sides or name != own.name else own.content
    for settings in project.config.clusters:
        if settings.name in (name, basename(name)) and settings.nodes is not None:
            cluster.nodes = settings.nodes
    return JoinedCluster(cluster, own, meeting, live)


def _inputs(
    checkouts: list[OtherCheckout], exports: list[tuple[External, Export]], own: list[Side], joined: list[JoinedCluster]
) -> Iterator[ExternalInput]:
    met: dict[str, set[str]] = {}
    for source, name in (each for side in own for each in side.deploys):
        met.setdefault(source, set()).add(name)
    for _, _, meeting, _ in joined:
        for side in meeting.sides:
            live = side.content if isinstance(side.content, LiveCluster) else None
            is_any = side.is_cluster_wide and not live
            for path in [export.path for export in live.exports] if live else [side.source]:
                met.setdefault(path, set()).update(
                    meeting.namespaces if is_any else meeting.namespaces & side.namespaces.keys()
                )
    for checkout in checkouts:
        setting = checkout.external
        address = str(RemoteRepository(setting.git, setting.ref)) if setting.git else ""
        yield ExternalInput("checkout", checkout.path, address, namespaces=sorted(met.get(checkout.path, ())))
    for path, _, snapshot in (export for _, export in exports):
        made = ExternalInput("export", path, namespaces=sorted(met.get(path, ())))
        yield made._replace(kind="snapshot", taken=snapshot.taken, denied=snapshot.denied) if snapshot else made


def _file_roles(fleet: Fleet, resolved: dict[OtherCheckout, Fleet], exports: list[Export]) -> list[FileRole]:
    roles = {each.path: each for each in fleet.files()}
    for checkout, other in resolved.items():
        for path, role, reason in other.files():
            rebased = checkout.rebase.path(path)
            roles[rebased] = FileRole(rebased, role, f"context, from the checkout {checkout.title}: {reason}")
    for export in exports:
        what = "a snapshot of a cluster" if export.snapshot else "a cluster's export" if export.is_live else "manifests"
        roles[export.path] = FileRole(export.path, Role.COUNTED, f"context: it is read as {what}")
    return [roles[path] for path in sorted(roles)]
