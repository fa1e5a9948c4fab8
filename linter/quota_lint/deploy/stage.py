"""From paths to clusters, in four phases: discover, follow deployers, place, assemble."""

import os
from contextlib import closing

from quota_lint.config.definitions import Definitions
from quota_lint.config.project import Project
from quota_lint.deploy.assembly.fleet import assemble
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.following import follow_deployers
from quota_lint.deploy.deployers.registry import DEPLOYER_KINDS, ENTRY_FILES, ENTRY_KINDS
from quota_lint.deploy.discovery.index import text_of
from quota_lint.deploy.discovery.inventory import Inventory
from quota_lint.deploy.discovery.scanning import Scan
from quota_lint.deploy.kinds import Kinds
from quota_lint.deploy.loading import Loader
from quota_lint.deploy.placement.placing import place
from quota_lint.deploy.reuse import RenderCache
from quota_lint.model.cluster import Fleet
from quota_lint.model.graph import Graph, Node
from quota_lint.render.helm.engine import Helm
from quota_lint.render.kustomize.kustomization import find_kustomization
from quota_lint.render.store import Store


def resolve_fleet(
    project: Project, definitions: Definitions, graph: Graph, store: Store, cache: RenderCache | None = None
) -> Fleet:
    """Works out what lands where, and records why in `graph`. What cannot be read is a gap, never an error."""
    reader, config, cache = project.reader, project.config, cache or RenderCache()
    kinds = known_kinds(definitions)
    root = project.root if project.caches_renders else None
    with closing(Helm(reader, config, store, cache.helm_jobs, kinds.is_sized, cache_outside=root)) as helm:
        loader = Loader(reader, graph, kinds, helm, store, cache.builds)
        inventory = Inventory(Scan(reader, project.paths, config.excludes, loader.listing), loader.includes, kinds)
        context = DeployContext(inventory, config, loader, helm, store, os.path.basename(project.root))
        _start_charts_of_overlays(context)
        followed = follow_deployers(context)
        placement = place(followed, context)
    return assemble(placement, context)


def known_kinds(definitions: Definitions) -> Kinds:
    return Kinds(definitions, DEPLOYER_KINDS, frozenset(ENTRY_KINDS), ENTRY_FILES)


def _start_charts_of_overlays(context: DeployContext) -> None:
    """Has Helm render the local charts that overlays name, while the other files are read."""
    inventory, reader = context.inventory, context.loader.reader
    for folder in inventory.overlays if inventory.charts else ():
        has_charts = "helmCharts" in text_of(reader, find_kustomization(reader.tree, folder) or "")
        if has_charts and not inventory.name_hint(Node("overlay", folder)):
            context.loader.kustomizer.expect(folder)
