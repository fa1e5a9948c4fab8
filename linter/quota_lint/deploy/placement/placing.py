"""The steps of placement, in order."""

from typing import NamedTuple

from quota_lint.deploy.bundles import Candidate
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.following import Followed
from quota_lint.deploy.discovery.conventions import Environments
from quota_lint.deploy.placement.doubts import with_doubts
from quota_lint.deploy.placement.expected import expected_quotas, without_expected
from quota_lint.deploy.placement.explicit import deployed_candidates
from quota_lint.deploy.placement.inferred import infer_clusters
from quota_lint.deploy.placement.left_out import LeftOut
from quota_lint.deploy.placement.naming import named_clusters
from quota_lint.deploy.placement.unreferenced import Unreferenced
from quota_lint.model.graph import Node
from quota_lint.model.objects import Object


class Placement(NamedTuple):
    candidates: list[Candidate]  # one for each cluster
    left_out: dict[Node, LeftOut]
    loaded: list[Node]  # the overlays, charts, folders and files that were read to be placed
    unpaired: list[Object]  # the quotas and LimitRanges among them that went to no cluster


def place(followed: Followed, context: DeployContext) -> Placement:
    deployed = deployed_candidates(followed, context)
    unreferenced = Unreferenced(followed, deployed, context)
    candidates = _with_neighbours(deployed, unreferenced.candidates)
    loaded = list({bundle.node: None for each in candidates for bundle in each.bundles if bundle.node.name})
    environments = Environments(node.name for node in (*loaded, *unreferenced.left_out))
    expected = expected_quotas(candidates, context)
    inferred = infer_clusters([*candidates, *expected], environments)
    placed = _quotas_and_limits(inferred)
    unpaired = [one for one in _quotas_and_limits(candidates) if one not in placed]
    doubted = with_doubts(inferred, unreferenced, environments, context)
    clusters = named_clusters(without_expected(doubted) if expected else doubted, context)
    return Placement(clusters, unreferenced.left_out, loaded, unpaired)


def _quotas_and_limits(candidates: list[Candidate]) -> dict[Object, None]:
    return {one: None for each in candidates for bundle in each.bundles for _, one in bundle.quotas_and_limits}


def _with_neighbours(deployed: list[Candidate], others: list[Candidate]) -> list[Candidate]:
    """Joins a folder's other files to its Applications, unless they hold a quota, which may be for a destination."""
    beside = {each.name: each for each in others if not any(bundle.quotas_and_limits for bundle in each.bundles)}
    joined = {each: beside.pop(each.name) for each in deployed if not each.explicit and each.name in beside}
    taken = set(joined.values())
    hosts = [each.holding([*each.bundles, *joined[each].bundles]) if each in joined else each for each in deployed]
    return hosts + [each for each in others if each not in taken]
