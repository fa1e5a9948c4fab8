"""Tells which candidates cannot be in one cluster at the same time."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from quota_lint.deploy.bundles import Candidate
from quota_lint.deploy.discovery.conventions import words
from quota_lint.deploy.kinds import AUTOSCALER_KINDS
from quota_lint.deploy.lone_charts import chart_folder
from quota_lint.deploy.placement.members import only_caps_and_scales
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.errors import InputError
from quota_lint.model.objects import QUOTA_KINDS, Object


class Conflicts:
    """Candidates conflict when they define the same workload or quota, or each cap one thing in one namespace."""

    def __init__(self, candidates: Iterable[Candidate]) -> None:
        owners: dict[Hashable, list[Candidate]] = defaultdict(list)
        self.ids: dict[Candidate, set[int]] = defaultdict(set)  # two that share a number conflict
        self.labels: dict[Candidate, set[str]] = {}  # the words of its name that those it conflicts with lack
        for candidate in candidates:
            self.labels[candidate] = set(candidate.variant or ())
            for key in _conflict_keys(candidate):
                owners[key].append(candidate)
        for number, sharing in enumerate({tuple(sharing) for sharing in owners.values() if len(sharing) > 1}):
            names = [words(candidate.name) for candidate in sharing]
            common = frozenset.intersection(*names)
            for candidate, name in zip(sharing, names, strict=True):
                self.ids[candidate].add(number)
                self.labels[candidate] |= name - common

    def among(self, candidates: Iterable[Candidate]) -> bool:
        """Whether any two of these conflict."""
        counts = Counter(number for candidate in candidates for number in self.ids[candidate])
        return any(count > 1 for count in counts.values())


def _conflict_keys(candidate: Candidate) -> set[Hashable]:
    found: set[Hashable] = {"a cluster of its own"} if candidate.explicit else set()
    for bundle in candidate.bundles:
        shared = AUTOSCALER_KINDS if only_caps_and_scales(bundle) else ()  # these alone make no alternative
        found.update(key for key in bundle.keys if key[1] not in shared)
        if bundle.node.kind == "chart" and not candidate.deployed:  # its environments are alternatives
            found.add(chart_folder(bundle.node))
        for namespace, one in bundle.quotas_and_limits:
            if one.group_kind in QUOTA_KINDS and not bundle.kinds.is_cluster_scoped(one.group_kind):
                found.update((namespace, one.kind, cap) for cap in _caps(one, namespace))
    return found


def _caps(quota: Object, namespace: str) -> list[Hashable]:
    """What a quota caps, so that one for compute and one for counts both apply. Any two with no namespace conflict."""
    try:
        spec = quota.spec
        keys = spec.map("hard") if namespace != UNNAMED else ()
    except InputError:  # the quota's own stage reports that
        return [None]
    scope = repr((spec.get("scopes"), spec.get("scopeSelector")))
    return [(scope, key.removeprefix("requests.")) for key in keys] or [None]
