"""Lends the cluster-wide objects that change pods, such as Kyverno policies, to the workloads of other folders."""

from quota_lint.deploy.bundles import Candidate
from quota_lint.deploy.discovery.conventions import Environments, environments_differ
from quota_lint.deploy.placement.members import environments_of


def with_mutators(candidates: list[Candidate], environments: Environments) -> list[Candidate]:
    """Adds the mutators of `policies/` to `apps/shop`, if both are applied by hand or it goes to every cluster."""
    lenders = [
        (each, bundles, environments_of(each, each.bundles, environments))
        for each in candidates
        if each.everywhere or not each.deployed
        if (bundles := [bundle.mutators for bundle in each.bundles if not bundle.mutators.is_empty])
    ]

    def borrowing(candidate: Candidate) -> Candidate:
        if not any(bundle.workloads for bundle in candidate.bundles):
            return candidate
        own = environments_of(candidate, candidate.bundles, environments)
        keys = {key for bundle in candidate.bundles for key in bundle.keys}
        borrowed = [
            bundle
            for lender, bundles, envs in lenders
            if lender is not candidate and (lender.everywhere or not candidate.deployed)
            if not environments_differ(own, envs) and all(keys.isdisjoint(each.keys) for each in lender.bundles)
            for bundle in bundles
        ]
        # Its own come last, so that they replace any of the same name.
        return candidate.holding([*borrowed, *candidate.bundles]) if borrowed else candidate

    return list(map(borrowing, candidates)) if lenders else candidates
