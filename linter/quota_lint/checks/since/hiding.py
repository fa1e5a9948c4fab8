"""Tells an object that a change deleted from one that it only put out of the linter's sight."""

from functools import cached_property
from posixpath import basename

from quota_lint.checks.since.pairing import Counterparts
from quota_lint.checks.since.run import Run
from quota_lint.model.objects import Object
from quota_lint.render.kustomize.kustomization import FILE_NAMES
from quota_lint.source.changes import Changes
from quota_lint.source.tree import join, parent


class HiddenObjects:
    def __init__(self, earlier: Run, current: Run, pairing: Counterparts, changes: Changes) -> None:
        self._earlier = earlier
        self._current = current
        self._pairing = pairing
        self._changes = changes

    def is_absent(self, cluster: str, one: Object) -> bool:
        """Whether an object of the earlier run is missing from today's."""
        return (self._pairing.name_today(cluster), one.namespace, str(one)) not in self._current.objects

    def hidden_path(self, cluster: str, one: Object) -> str:
        """The file, overlay or chart that deployed an absent object, if it is still there but no longer counted."""
        top = self._earlier.object_sources.get((cluster, one))
        if not (top and self.is_absent(cluster, one)):
            return ""
        is_folder = top.kind in ("overlay", "chart")
        for file in [join(top.name, name) for name in (*FILE_NAMES, "Chart.yaml")] if is_folder else [one.origin.path]:
            for successor in self._successors(file):
                path, text = (
                    parent(successor) if is_folder else successor,
                    "\n".join(self._changes.current.of(successor)),
                )
                if path not in self._current.deployed_paths and (is_folder or (one.name in text and one.kind in text)):
                    return path
        return ""

    def _successors(self, file: str) -> list[str]:
        """The file itself, or else the new files that are copies of it."""
        if not (lines := self._changes.earlier.of(file)):
            return []
        if self._changes.current.of(file):
            return [file]
        return self._added.get((basename(file).partition(".")[0], tuple(filter(_is_fixed, lines))), [])

    @cached_property
    def _added(self) -> dict[tuple[str, tuple[str, ...]], list[str]]:
        """The new files, by their name and their lines."""
        before = set(self._earlier.project.reader.tree.scan("."))
        stems = {basename(path).partition(".")[0] for path in self._earlier.project.reader.texts}
        added: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        for path in self._current.project.reader.tree.scan("."):
            if path not in before and (stem := basename(path).partition(".")[0]) in stems:
                added.setdefault((stem, tuple(filter(_is_fixed, self._changes.current.of(path)))), []).append(path)
        return added


def _is_fixed(line: str) -> bool:
    """False for a line with a relative path, which moving its file changes."""
    return "../" not in line
