"""Checks a base by itself when none of its overlays can be built."""

from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.context import DeployContext
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.graph import Node, Relation
from quota_lint.render.kustomize.kustomization import is_component


def bases_of_failed(bundles: list[Bundle], context: DeployContext) -> list[Bundle]:
    failed = {bundle.node.name: bundle for bundle in bundles if _has_failed(bundle)}
    tried, bases = set(failed), []
    pending = list(failed)
    for overlay in pending:
        for base in context.graph.targets(Node("overlay", overlay), Relation.INCLUDES):
            if base.kind != "overlay" or base.name in tried or is_component(context.loader.reader, base.name):
                continue
            if all(includer in failed for includer in context.inventory.includers(base)):
                tried.add(base.name)
                [bundle] = context.load([base])
                if _has_failed(bundle):
                    failed[base.name] = bundle
                    pending.append(base.name)
                else:
                    message = f"{base.name} is checked by itself, since no overlay that includes it can be built"
                    gap = Gap(Cause.BASE_ALONE, message, failed[overlay].gaps[0].origin, "repair the overlays")
                    bases.append(bundle.with_gaps([gap]))
    return bases


def _has_failed(bundle: Bundle) -> bool:
    # The bases of an overlay that is past a limit would be as costly.
    is_broken = any(gap.broken and gap.cause is not Cause.PAST_A_LIMIT for gap in bundle.gaps)
    return bundle.node.kind == "overlay" and bundle.is_empty and is_broken
