"""Which other quotas a cap's line also sets, so that raising it for one does not raise it for them unasked."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from quota_lint.config.settings import Version
from quota_lint.deploy.quota_sources.generation import GeneratedObject
from quota_lint.model.analysis import Analysis
from quota_lint.model.budget import Budget
from quota_lint.model.namespace import Namespace
from quota_lint.model.origin import Origin, Place
from quota_lint.model.prose import listed
from quota_lint.quotas.kairon import read_quotas
from quota_lint.quotas.kubernetes.budgets import KUBERNETES
from quota_lint.quotas.kubernetes.reading import read_quotas_and_limits
from quota_lint.quotas.proposals.amounts import Headroom, wanted
from quota_lint.source.documents import Document
from quota_lint.source.tree import is_within


def all_budgets(analysis: Analysis, version: Version, paths: Sequence[str] = ()) -> Iterator[Budget]:
    """Every budget, and one for each quota that was paired with no workloads.

    A quota in `paths` that meets nothing here is left out: it is the one being raised, which meets its workloads only
    when those paths are read alone.
    """
    idle = Namespace.in_no_cluster(analysis.fleet.undeployed)
    unpaired = [Budget(KUBERNETES, "", "", each.owner, each.caps) for each in read_quotas_and_limits(idle, version)[0]]
    object_sources = {cluster.name: cluster.object_sources() for cluster in analysis.fleet.clusters if paths}
    in_use = {budget.origin.path for budget in analysis.budgets if budget.origin and budget.consumers}
    for budget in (*analysis.budgets, *unpaired, *read_quotas(idle)):
        if owner := budget.owner:
            node = object_sources.get(budget.cluster, {}).get(owner)
            sources = [node.name] if node else []
            if not node or node.kind == "folder":  # unlike an overlay's, a folder's files can be named one by one
                sources.append(owner.origin.path)
            if owner.origin.path in in_use or not any(is_within(source, path) for source in sources for path in paths):
                yield budget


class Sharing:
    """For each cap that is written in some files, the budgets that take it from there."""

    def __init__(self, budgets: Iterable[Budget], paths: Collection[str], headroom: Headroom) -> None:
        self._headroom = headroom
        self._lines: dict[tuple[Place, str], list[Budget]] = {}
        for budget in budgets if paths else ():
            for key, cap in budget.caps.items():
                if cap.origin.path in paths:
                    self._lines.setdefault((line_of(cap.origin), key), []).append(budget)

    def of(self, line: Place, key: str) -> Sequence[Budget]:
        return self._lines.get((line, key), ())

    def high_enough(self, line: Place, key: str) -> list[Budget]:
        """The budgets on a line that need no raise, and could keep their cap while the others get one."""
        joined = self._joined(line, key)
        return [each for each in self.of(line, key) if each.cluster not in joined and not self._is_short(each, key)]

    def inseparable(self) -> Iterator[tuple[Budget, str]]:
        """The caps that can only rise together with a short one."""
        for (line, key), budgets in self._lines.items():
            joined = self._joined(line, key)
            yield from ((each, key) for each in budgets if each.cluster in joined)

    def _is_short(self, budget: Budget, key: str) -> bool:
        return wanted(budget, key, self._headroom) > budget.caps[key].amount

    def _joined(self, line: Place, key: str) -> set[str]:
        """The clusters where the cap is short, and where a controller copies it to several namespaces."""
        budgets = self.of(line, key)
        if len(budgets) < 2:
            return set()
        owners = Counter((each.cluster, each.owner) for each in budgets)
        copying = {at for (at, owner), number in owners.items() if number > 1 or isinstance(owner, GeneratedObject)}
        return copying & {each.cluster for each in budgets if self._is_short(each, key)}


def is_rendered(origin: Origin) -> bool:
    return isinstance(origin.document, Document) and origin.document.is_rendered


def line_of(origin: Origin) -> Place:
    """Where a value is set. For a chart, that is the line of the values which its template takes."""
    written = origin.written
    return written.via.place if written.via and is_rendered(origin) else written.place


def named_quotas(budgets: Iterable[Budget]) -> str:
    return listed(map(named, budgets), most=2)


def named(budget: Budget) -> str:
    name = f"{budget.namespace}/{budget.name}".removeprefix("/")
    return name if budget.cluster == "." else f"{name} in {budget.cluster or 'an overlay with no workloads'}"
