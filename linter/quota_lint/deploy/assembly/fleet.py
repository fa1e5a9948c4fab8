"""Puts the Fleet together: its clusters, and what belongs to none of them."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from posixpath import basename

from quota_lint.deploy.assembly.clusters import assemble_clusters
from quota_lint.deploy.assembly.files import file_roles, left_out_by_name
from quota_lint.deploy.assembly.outside import quota_templates, quotas_outside
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.kinds import LIBRARY_KINDS, QUOTA_AND_LIMIT_KINDS
from quota_lint.deploy.placement.inferred import STATE_FIX
from quota_lint.deploy.placement.placing import Placement
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import Cluster, Fleet
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Node
from quota_lint.model.objects import QUOTA_KINDS, GroupKind, Object
from quota_lint.model.origin import Origin, Place
from quota_lint.model.prose import respelling


def assemble(placement: Placement, context: DeployContext) -> Fleet:
    clusters = assemble_clusters(placement.candidates, context)
    for cluster, gap in quotas_outside(clusters, context):
        cluster.gaps.append(gap)
    placed = (one for each in placement.candidates for bundle in each.bundles for _, one in bundle.quotas_and_limits)
    read = {one.origin.path for one in (*placed, *placement.unpaired)}
    written = (one for one in context.inventory.written(QUOTA_AND_LIMIT_KINDS) if one.origin.path not in read)
    undeployed = [*placement.unpaired, *written]
    gaps = [
        *context.inventory.gaps(),
        *_idle_quotas(undeployed, placement, context),
        *_switched_off_quota(placement, context),
        *_unknown_clusters(clusters, context),
    ]
    files = partial(file_roles, clusters, placement, context)
    return Fleet(
        clusters,
        undeployed,
        _library(clusters, context),
        gaps,
        left_out_by_name(placement, context),
        files,
        context.helm.asked,
    )


def _idle_quotas(undeployed: list[Object], placement: Placement, context: DeployContext) -> Iterator[Gap]:
    """A note on each quota that nothing deploys. Only its owner knows if it is switched off or applied by hand."""
    quotas = [one for one in undeployed if one.group_kind in QUOTA_KINDS]
    loaded = context.loader.includes.beneath(placement.loaded) if quotas else {}
    for one in quotas:
        node = Node("file", one.origin.path)
        hint = context.inventory.left_out_by(node)
        if node not in loaded and not (hint and hint.is_example):
            message = f"nothing deploys {one} in {node.name}, so no workload is held against it"
            fix = f"deploy it, or if it is applied by hand, {STATE_FIX}"
            yield Gap(Cause.QUOTA_NOT_DEPLOYED, message, one.origin, fix, notable=True).within()


def _switched_off_quota(placement: Placement, context: DeployContext) -> Iterator[Gap]:
    """A note on a chart's optional quota, if the run would otherwise say only that it found none."""
    bundles = (bundle for each in placement.candidates for bundle in each.bundles)
    if not (context.config.externals or any(each.quota_namespaces or each.has_cluster_quota for each in bundles)):
        for file, _ in islice(quota_templates(context.inventory, context.loader.reader), 1):
            message = "this template can make a quota, but no values here turn it on"
            fix = "to check against it, give the values that do under `charts` in .quota-lint.yaml"
            yield Gap(Cause.QUOTA_NOT_DEPLOYED, message, Origin.at(Place(file)), fix, notable=True).within()


def _unknown_clusters(clusters: list[Cluster], context: DeployContext) -> Iterator[Gap]:
    """A note on each cluster in the config that was not found. That can be told only when all of it was read."""
    if not context.config.clusters or context.config.folder not in context.inventory.scan.paths:
        return
    used = {settings.name for cluster in clusters if (settings := context.settings(cluster.name))}
    used |= {external.cluster for external in context.config.externals}  # such a cluster is made when they are joined
    for settings in context.config.clusters:
        is_defined = settings.paths or settings.server or settings.labels or settings.annotations
        if settings.name not in used and not is_defined:
            names = {basename(cluster.name) for cluster in clusters}
            message = f"the config describes the cluster {settings.name}, which was not found"
            fix = respelling(settings.name, names) if names else ""
            yield Gap(Cause.UNKNOWN_CLUSTER, message, settings.origin, fix, notable=True).within()


def _library(clusters: list[Cluster], context: DeployContext) -> dict[tuple[GroupKind, str], list[Object]]:
    """Every class and cluster template. One that is deployed is taken as it lands, with its patches and values."""
    deployed = {one: None for cluster in clusters for one in cluster.cluster_scoped if one.group_kind in LIBRARY_KINDS}
    known = {(one.origin.path, one.group_kind, one.name) for one in deployed}
    written = (one for one in context.inventory.written(LIBRARY_KINDS))
    library: dict[tuple[GroupKind, str], list[Object]] = {}
    for one in (*deployed, *(one for one in written if (one.origin.path, one.group_kind, one.name) not in known)):
        library.setdefault((one.group_kind, one.name), []).append(one)
    return library
