"""Targets that no deployer names: root overlays, charts with their default values, and folders of manifests."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from quota_lint.deploy.kinds import SUPPORT_KINDS
from quota_lint.deploy.loader import CHART_FILE
from quota_lint.deploy.names import ENVIRONMENTS, basename, release_name, words
from quota_lint.deploy.parcels import Parcel
from quota_lint.deploy.workshop import Workshop
from quota_lint.model.gaps import PAST_A_LIMIT, Gap
from quota_lint.model.graph import Node, Relation
from quota_lint.model.objects import QUOTA_KINDS
from quota_lint.model.origin import Origin, Place
from quota_lint.render.helm.release import LocalChart, Release
from quota_lint.source.reader import STDIN
from quota_lint.source.tree import join, parent


def load(shop: Workshop, nodes: list[Node], cluster: str = "", namespace: str = "") -> list[Parcel]:
    """One parcel for each overlay, chart and file. `namespace` is for the objects that state none."""
    namespace = namespace or shop.config.namespace
    charts = [node for node in nodes if node.kind == "chart"]
    releases = [_default_release(shop, chart.name, cluster, namespace) for chart in charts]
    rendered = dict(zip(charts, shop.helm.render(releases), strict=True)) if charts else {}
    parcels = []
    for node in nodes:
        if node.kind == "chart":
            parcels.append(Parcel.of_release(node, rendered[node], namespace))
        else:
            found = shop.loader.overlay(node.name) if node.kind == "overlay" else shop.loader.files([node.name])
            parcels.append(Parcel.of(node, shop.with_variables(found, cluster), namespace))
    return parcels


def start_charts(shop: Workshop, nodes: list[Node]) -> None:
    """Has Helm render the charts among them in the background, for a later `load`."""
    for node in nodes:
        if node.kind == "chart":
            shop.helm.start(_default_release(shop, node.name, "", shop.config.namespace))


def _default_release(shop: Workshop, chart: str, cluster: str, namespace: str) -> Release:
    name = release_name(basename(chart))
    chart_file = Origin.at(Place(join(chart, CHART_FILE)))
    return Release(LocalChart(shop.loader.reader, chart), name, namespace, (), chart_file, cluster or chart)


def by_folder(shop: Workshop, parcels: list[Parcel]) -> list[Parcel]:
    """Makes one parcel of the files in each folder, but for those that are alternatives to each other."""
    folders: dict[str, list[Parcel]] = defaultdict(list)
    others = []
    for parcel in parcels:
        if parcel.node.kind != "file" or parcel.node.name == STDIN:
            others.append(parcel)
        elif parcel.namespaces or parcel.shared or parcel.gaps:
            folders[parent(parcel.node.name)].append(parcel)
    for folder, files in folders.items():
        apart = _alternatives(files)
        others += apart
        if together := [file for file in files if file not in apart]:
            others.append(_merged(shop, Node("folder", folder), together))
    return others


def _alternatives(files: list[Parcel]) -> dict[Parcel, None]:
    """A bundle that repeats several of its neighbours is an alternative to them all, and they stay together."""
    rivals = _contested({file: set(_claims(file)) for file in files})
    if len(rivals) > 2:
        bundle = max(rivals, key=lambda file: len(rivals[file]))
        if not _contested({file: claims for file, claims in rivals.items() if file is not bundle}):
            return {bundle: None}
    return dict.fromkeys(rivals)


def _contested(claims: dict[Parcel, set[Hashable]]) -> dict[Parcel, set[Hashable]]:
    counts = Counter(claim for found in claims.values() for claim in found)
    return {file: shared for file, found in claims.items() if (shared := {one for one in found if counts[one] > 1})}


def _claims(file: Parcel) -> Iterator[Hashable]:
    """Files that only repeat a ConfigMap or a Role are not alternatives. `web-dev` and `web-prod` are."""
    for namespace, objects in file.namespaces.items():
        for one in objects:
            if one.name and one.group_kind not in SUPPORT_KINDS:
                yield namespace, one.group_kind, one.name
    yield from ((one.group_kind, one.name) for one in file.shared if one.group_kind in QUOTA_KINDS)
    name = words(basename(file.node.name))
    if not name.isdisjoint(ENVIRONMENTS):
        yield name - ENVIRONMENTS


def _merged(shop: Workshop, node: Node, files: list[Parcel]) -> Parcel:
    merged = Parcel(node, {}, [], [])
    for file in files:
        shop.graph.add(node, Relation.INCLUDES, file.node)
        merged.shared += file.shared
        merged.gaps += file.gaps
        for namespace, objects in file.namespaces.items():
            merged.namespaces.setdefault(namespace, []).extend(objects)
    return merged


def bases_of_failed(shop: Workshop, parcels: list[Parcel]) -> list[Parcel]:
    """The bases all of whose overlays cannot be built."""
    failed = {parcel.node.name: parcel for parcel in parcels if _has_failed(parcel)}
    tried, bases = set(failed), []
    pending = list(failed)
    for overlay in pending:
        for base in shop.loader.parts(overlay):
            if base.kind != "overlay" or base.name in tried or shop.loader.is_component(base.name):
                continue
            if all(includer in failed for includer in shop.inventory.includers(base)):
                tried.add(base.name)
                [parcel] = load(shop, [base])
                if _has_failed(parcel):
                    failed[base.name] = parcel
                    pending.append(base.name)
                else:
                    parcel.gaps.append(_checked_alone(base.name, failed[overlay].gaps[0]))
                    bases.append(parcel)
    return bases


def _has_failed(parcel: Parcel) -> bool:
    is_empty = not parcel.namespaces and not parcel.shared
    is_broken = any(gap.broken and gap.cause != PAST_A_LIMIT for gap in parcel.gaps)  # its bases would be as costly
    return parcel.node.kind == "overlay" and is_empty and is_broken


def _checked_alone(base: str, failure: Gap) -> Gap:
    message = f"{base} is checked by itself, since no overlay that includes it can be built"
    return Gap("base checked alone", message, failure.origin, "repair the overlays")
