"""Moves a finding to the changed line that caused it, since a review shows only what is on the lines of its diff."""

import posixpath
from bisect import bisect
from collections.abc import Iterator

from quota_lint.checks.since.pairing import Counterparts
from quota_lint.checks.since.suspects import Suspect, suspects_for
from quota_lint.checks.worsening import deepened, shortages
from quota_lint.model.finding import Fault, Finding
from quota_lint.model.graph import Graph, Node, Relation
from quota_lint.model.origin import Label, Place
from quota_lint.source.changes import Changes
from quota_lint.source.reader import MANIFEST_SUFFIXES
from quota_lint.source.tree import is_within, parent

_INDIRECT = "this change brings it about"


class Anchors:
    def __init__(self, changes: Changes, pairing: Counterparts, graph: Graph) -> None:
        self._changes = changes
        self._pairing = pairing
        self._graph = graph
        self._feeding: dict[str, list[str]] = {}
        self._edits: dict[str, list[int]] = {}

    def anchored(self, finding: Finding) -> Finding:
        """The finding, moved to the changed line behind it. It stays if there is none, as when a file was deleted."""
        fault = finding.faults[0]
        suspects = list(self._suspects(fault))
        own = [Suspect(fault.origin, finding.label), *(Suspect(*each) for each in fault.related)]
        if fault.budget and suspects:
            own = []  # a cap that was raised, but not by enough, is not to blame
        elif fault.owner:
            own.append(Suspect(fault.owner.origin, _INDIRECT, fault.owner.name))
        if direct := next(self._written([*suspects, *own]), None):
            return _moved(finding, direct)
        if indirect := self._nearby([*suspects, *own]) or self._upstream(fault.cluster, [*suspects, *own]):
            # Nothing is known about that line, so its excerpt gets the care given to text that did not parse.
            finding = finding._replace(faults=(fault._replace(unparsed=True), *finding.faults[1:]))
            return _moved(finding, Label(indirect, _INDIRECT))
        return finding

    def _suspects(self, fault: Fault) -> Iterator[Suspect]:
        if budget := fault.budget:
            earlier = self._pairing.earlier(budget)
            # Every consumer's rollout has the same causes, so one of each kind of shortage is enough.
            grown = deepened(fault, shortages(earlier))
            for shortage in {(each.key, each.is_steady): each for each in grown}.values():
                yield from suspects_for(budget, earlier, shortage)

    def _written(self, suspects: list[Suspect]) -> Iterator[Label]:
        for origin, label, _ in suspects:
            written = origin.written
            places = (written.place, written.editable, written.via and written.via.place)
            yield from (Label(place, label) for place in places if place and self._changes.wrote(place))

    def _nearby(self, suspects: list[Suspect]) -> Place | None:
        """The closest edit within a suspect's own document, such as a line that was removed."""
        for suspect in suspects:
            path, line, *_ = suspect.origin.place
            lines = self._changes.current.of(path)
            edits = self._edited(path)
            after = bisect(edits, line)
            for edited in sorted(edits[max(after - 1, 0) : after + 1], key=lambda number: abs(number - line)):
                if not any(text.startswith("---") for text in lines[min(line, edited) : max(line, edited)]):
                    return self._changes.current.whole(path, edited)
        return None

    def _upstream(self, cluster: str, suspects: list[Suspect]) -> Place | None:
        """An edit to what the cluster is built from: one that names a suspect, or else the only file that changed."""
        paths = self._changed_sources(cluster)
        edits = [self._changes.current.whole(path, number) for path in paths for number in self._edited(path)]
        for origin, _, subject in suspects:
            for word in filter(None, (posixpath.basename(origin.path), subject, *_folders(origin.path))):
                if found := next((place for place in edits if word in self._changes.current.at(place)), None):
                    return found
        return edits[0] if len({place.path for place in edits}) == 1 else None

    def _edited(self, path: str) -> list[int]:
        """The numbers of a file's changed lines, without comments and blank lines."""
        if path not in self._edits and path.endswith((*MANIFEST_SUFFIXES, "Kustomization")):
            written, cut = self._changes.edits(path)
            lines = self._changes.current.of(path)
            self._edits[path] = sorted(cut.union(at for at in written if lines[at - 1].strip()[:1] not in ("", "#")))
        return self._edits.get(path, [])

    def _changed_sources(self, cluster: str) -> list[str]:
        if cluster not in self._feeding:
            nodes = self._graph.beneath([Node("cluster", cluster)], *Relation)
            files = {node.name for node in nodes if node.kind == "file"}
            origins = (origin for node in nodes for origin in self._graph.targets(node, *Relation).values())
            files |= {origin.path for origin in origins if origin}
            charts = [node.name for node in nodes if node.kind == "chart"]
            self._feeding[cluster] = [
                path for path in self._changes.paths if path in files or any(is_within(path, each) for each in charts)
            ]
        return self._feeding[cluster]


def _folders(path: str) -> list[str]:
    return parent(path).split("/")[::-1] if "/" in path else []


def _moved(finding: Finding, anchor: Label) -> Finding:
    if anchor.place == finding.place:
        return finding
    related = (Label(finding.place, finding.label or "it shows here"), *finding.related)
    kept = tuple(label for label in related if label.place != anchor.place)
    return finding._replace(place=anchor.place, label=anchor.message, related=kept)
