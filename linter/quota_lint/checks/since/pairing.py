"""Which cluster and budget of the earlier run each of today's used to be."""

from collections import Counter

from quota_lint.model.analysis import Analysis
from quota_lint.model.budget import Budget
from quota_lint.model.cluster import Cluster
from quota_lint.model.regex import regex

_WORD = regex(r"[^\W_]+")
_Key = tuple[str, str, str, str]  # system, cluster, namespace, title


class Counterparts:
    def __init__(self, earlier: Analysis, current: Analysis) -> None:
        self._renamed = _renamed(earlier.fleet.clusters, current.fleet.clusters)
        self._earlier: dict[Budget, Budget] = {}
        left = {_key(budget, self.name_today(budget.cluster)): budget for budget in earlier.budgets}
        for budget in current.budgets:
            if same := left.pop(_key(budget, budget.cluster), None):
                self._earlier[budget] = same
        # What is left in one namespace is a quota that was renamed, added or removed: its consumers carry on.
        vacant = {key[:-1]: key for key in left}
        for budget in current.budgets:
            if budget not in self._earlier and (key := vacant.pop(_key(budget, budget.cluster)[:-1], None)):
                self._earlier[budget] = left.pop(key)
        self.gone = list(left.values())
        self._current = {before: now for now, before in self._earlier.items()}

    def name_today(self, cluster: str) -> str:
        return self._renamed.get(cluster, cluster)

    def earlier(self, budget: Budget) -> Budget | None:
        return self._earlier.get(budget)

    def current(self, budget: Budget) -> Budget | None:
        return self._current.get(budget)


def _key(budget: Budget, cluster: str) -> _Key:
    return budget.system.name, cluster, budget.namespace, budget.title


def _renamed(earlier: list[Cluster], current: list[Cluster]) -> dict[str, str]:
    """Today's name for each cluster that was renamed: that of a new one which holds most of the same objects."""
    kept = {cluster.name for cluster in earlier} & {cluster.name for cluster in current}
    gone, new = ({each.name: _contents(each) for each in run if each.name not in kept} for run in (earlier, current))
    holders: dict[tuple[str, str], list[str]] = {}
    for name, contents in gone.items():
        for item in contents:
            holders.setdefault(item, []).append(name)
    likeness = [
        (shared / max(len(contents), len(gone[old])), _alike(old, name), old, name)
        for name, contents in new.items()
        for old, shared in Counter(old for item in contents for old in holders.get(item, ())).items()
        if 2 * shared >= min(len(contents), len(gone[old]))
    ]
    renamed: dict[str, str] = {}
    for *_, old, name in sorted(likeness, reverse=True):
        if old not in renamed and name in new:
            renamed[old] = name
            del new[name]
    return renamed


def _contents(cluster: Cluster) -> set[tuple[str, str]]:
    objects = {(namespace, str(one)) for namespace, held in cluster.namespaces.items() for one in held}
    return objects or {("", gap.cause) for gap in cluster.gaps}


def _alike(first: str, second: str) -> int:
    """How many words two names share. That decides between overlays of one base, which hold the same objects."""
    return len(set(_WORD.findall(first)) & set(_WORD.findall(second)))
