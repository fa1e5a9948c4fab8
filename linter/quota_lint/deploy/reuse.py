"""When two revisions of a repository are linted, what has the same inputs in both is rendered once."""

from quota_lint.deploy.discovery.includes import Includes
from quota_lint.model.errors import InputError
from quota_lint.model.graph import PARTS, Node
from quota_lint.render.helm.engine import HelmJobs
from quota_lint.render.kustomize.kustomization import FILE_NAMES
from quota_lint.render.rendered import Rendered
from quota_lint.source.tree import join


class RenderCache:
    """What the runs of one command share."""

    def __init__(self) -> None:
        self.builds = SharedBuilds()
        self.helm_jobs: HelmJobs = {}


class SharedBuilds:
    """The builds that the first revision offers and the second borrows. Each revision is known by its `Includes`."""

    def __init__(self) -> None:
        self._offered: dict[str, tuple[Includes, Rendered]] = {}
        self._same: dict[tuple[Node, Includes], bool] = {}

    def offer(self, folder: str, revision: Includes, built: Rendered) -> None:
        self._offered.setdefault(folder, (revision, built))

    def borrowed(self, folder: str, revision: Includes) -> Rendered | None:
        if folder not in self._offered:
            return None
        other, built = self._offered[folder]
        try:
            return built if other is revision or self._is_same(Node("overlay", folder), revision, other) else None
        except InputError:
            return None

    def _is_same(self, node: Node, revision: Includes, other: Includes) -> bool:
        if (node, revision) not in self._same:
            self._same[node, revision] = False  # until shown otherwise, which also ends a cycle
            self._same[node, revision] = (
                revision.reader.text(node.name) == other.reader.texts.get(node.name)
                if node.kind == "file"
                else self._is_same_overlay(node, revision, other)
            )
        return self._same[node, revision]

    def _is_same_overlay(self, node: Node, revision: Includes, other: Includes) -> bool:
        names, others = (each.reader.tree.entries(node.name).keys() & FILE_NAMES for each in (revision, other))
        parts = revision.graph.targets(node, *PARTS)
        if len(names) != 1 or names != others or parts != other.graph.targets(node, *PARTS):
            return False
        return all(self._is_same(part, revision, other) for part in (Node("file", join(node.name, *names)), *parts))
