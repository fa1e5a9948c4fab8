"""Stand-ins for the quotas that `--with` may bring, since what is placed together depends on where quotas are."""

from quota_lint.deploy.bundles import Bundle, Candidate
from quota_lint.deploy.context import DeployContext
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.graph import Node
from quota_lint.model.objects import RESOURCE_QUOTA, Object
from quota_lint.model.origin import Origin, Place
from quota_lint.model.values import Map

_NODE = Node("file", "<context>/<quotas>/<expected>")  # near no folder of the repository
_ORIGIN = Origin.at(Place(_NODE.name))


def expected_quotas(candidates: list[Candidate], context: DeployContext) -> list[Candidate]:
    """In a run with context, one candidate with a quota for each namespace that has none."""
    if not context.config.externals or any(each.has_cluster_quota for each in candidates if not each.explicit):
        return []
    bundles = [bundle for each in candidates for bundle in each.bundles]
    guarded = {UNNAMED, *(name for bundle in bundles for name in bundle.quota_namespaces)}
    quotas = {
        name: [Object("v1", RESOURCE_QUOTA[1], "expected", name, _ORIGIN, Map.of(_ORIGIN))]
        for bundle in bundles
        for name in bundle.touched
        if name not in guarded
    }
    return [Candidate(".", [Bundle(_NODE, context.kinds, quotas, [], [])])] if quotas else []


def is_expected(candidate: Candidate) -> bool:
    return any(bundle.node == _NODE for bundle in candidate.bundles[:1])  # until it is joined, it has no other


def without_expected(candidates: list[Candidate]) -> list[Candidate]:
    return [each.holding([bundle for bundle in each.bundles if bundle.node != _NODE]) for each in candidates]
