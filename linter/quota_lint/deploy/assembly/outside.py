"""Finds the quotas that the repository has outside the given paths, for namespaces that have none inside them."""

from collections.abc import Iterator
from typing import NamedTuple

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.discovery.conventions import Environments, environments_differ
from quota_lint.deploy.discovery.includes import Includes
from quota_lint.deploy.discovery.index import objects_in, text_of
from quota_lint.deploy.discovery.inventory import Inventory
from quota_lint.deploy.discovery.scanning import Scan
from quota_lint.deploy.discovery.unparsed import guess_kinds
from quota_lint.model.causes import Cause
from quota_lint.model.cluster import Cluster
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Graph, Node
from quota_lint.model.objects import QUOTA_KINDS
from quota_lint.model.prose import listed
from quota_lint.source.reader import Reader, is_piped


class _Quota(NamedTuple):
    file: str
    path: str  # the overlay, chart or file that applies it
    namespace: str  # as far as that shows without a build


def quotas_outside(clusters: list[Cluster], context: DeployContext) -> Iterator[tuple[Cluster, Gap]]:
    """A gap for each namespace whose quota is outside. If the paths have no quota at all, any outside is named."""
    scan = context.inventory.scan
    if "." in scan.paths or all(map(is_piped, scan.paths)) or not context.loader.reader.tree.is_repository:
        return
    namespaces = [(cluster, name, objects) for cluster in clusters for name, objects in cluster.namespaces.items()]
    unguarded = [each for each in namespaces if not any(one.group_kind in QUOTA_KINDS for one in each[2])]
    lacking = [
        (cluster, name, workload.origin)
        for cluster, name, objects in unguarded
        if (workload := next((one for one in objects if context.kinds.is_workload(one.group_kind)), None))
    ]
    inside = {*scan.files, *context.inventory.overlays, *context.inventory.charts}
    quotas = [quota for quota in _quotas(context) if quota.path not in inside] if lacking else []
    environments = Environments([*scan.paths, *(quota.path for quota in quotas)])
    by_namespace: dict[str, list[_Quota]] = {}
    for quota in quotas:
        by_namespace.setdefault(quota.namespace, []).append(quota)
    is_named = False
    for cluster, name, origin in lacking:
        envs, found = environments.of(cluster.name), by_namespace.get(name, []) if name else []
        if match := next((one for one in found if not environments_differ(envs, environments.of(one.path))), None):
            message = f"namespace {name} has a quota in {match.file}, which is outside the paths given"
            fix, is_named = f"add {match.path} as a PATH, or check the whole repository", True
            gap = Gap(Cause.QUOTA_OUTSIDE_PATH, message, origin, fix, holds_quota=True, hides_defaults=False)
            yield cluster, gap.within(name)
    if quotas and not is_named and len(unguarded) == len(namespaces):
        message = f"the paths given have no quota, but {listed((quota.file for quota in quotas), most=3)} may apply"
        cluster, _, origin = lacking[0]
        gap = Gap(Cause.QUOTA_OUTSIDE_PATH, message, origin, "check the whole repository", notable=True)
        yield cluster, gap.within()


def _quotas(context: DeployContext) -> Iterator[_Quota]:
    """Each quota in the repository. Nothing is built."""
    reader = Reader(context.loader.reader.tree)  # a reader of its own, so that these files do not count as checked
    includes = Includes(reader, Graph())
    inventory = Inventory(Scan(reader, ["."], context.config.excludes, context.loader.listing), includes, context.kinds)
    holders = inventory.holders(QUOTA_KINDS)
    for node in inventory.not_left_out(filter(holders.__contains__, inventory.standalone)):
        for file, pinned in includes.resource_files([node]):
            objects = objects_in(reader, file) if Node("file", file) in holders else ()
            yield from (
                _Quota(file, node.name, pinned or one.namespace) for one in objects if one.group_kind in QUOTA_KINDS
            )
    yield from (_Quota(file, chart, "") for file, chart in quota_templates(inventory, reader))


def quota_templates(inventory: Inventory, reader: Reader) -> Iterator[tuple[str, str]]:
    """Each template that seems to make a quota, with its chart."""
    for file in inventory.scan.files if inventory.charts else ():
        chart = inventory.chart_of(file) if "templates/" in file else None
        if chart and not inventory.left_out_by(Node("chart", chart)):
            text = text_of(reader, file)
            if any(kind in text for _, kind in QUOTA_KINDS) and not QUOTA_KINDS.isdisjoint(guess_kinds(text)):
                yield file, chart
