"""Traces a rendered field back to the template line that wrote it and the value that filled it in."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from quota_lint.model.origin import Key, Origin, Place
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.render.helm.actions import Actions
from quota_lint.render.helm.chart import Chart, ChartValues
from quota_lint.render.helm.outline import EACH, HOLE, ITEM, Outline, TemplateLine, ValuePath, read_outline
from quota_lint.source.scalars import as_text

_DEFINES = regex(rb'define\s+"')
_IDENTITY = ("kind", "name")
_OTHER = -1000  # the likeness of a line that cannot have written the value


class RouteStep(NamedTuple):
    """One entry on the way from a document's root to a field."""

    key: Key
    value: Any


class Trace(NamedTuple):
    template: Place | None  # None where no line in the repository wrote it
    value: Origin | None


class _Spot(NamedTuple):
    """A line, as it is reached from one template."""

    line: TemplateLine
    path: str | None  # None in a stored chart
    argument: ValuePath = ()  # what `.` stands for in the helper that holds the line
    caller: Place | None = None

    @property
    def place(self) -> Place | None:
        line = self.line
        return (
            Place(self.path, line.number, max(line.column, 0) + 1, max(line.end, 1) + 1) if self.path else self.caller
        )


class ChartOutlines:
    """The outlines of a chart and its subcharts, which all share one set of helpers."""

    def __init__(self, root: Chart) -> None:
        self.root = root
        self.actions = Actions(root)
        self._outlines: dict[tuple[Chart, str], Outline] = {}

    def outline(self, chart: Chart, name: str) -> Outline:
        if (chart, name) not in self._outlines:
            self._outlines[chart, name] = read_outline(chart.text(name))
        return self._outlines[chart, name]

    @cached_property
    def _helpers(self) -> dict[str, _Spot]:
        return {
            helper: _Spot(line, _path(chart, name))
            for chart in reversed(list(self.root.family()))  # a parent's definition wins
            for name in chart.templates()
            if _DEFINES.search(chart.files[name].data)
            for helper, line in self.outline(chart, name).helpers.items()
        }

    def trace(self, scope: ChartValues, name: str, document: Any, steps: list[RouteStep]) -> Trace:
        """Follows the steps down the template `name` for as long as it spells their keys out."""
        roots = [_Spot(line, _path(scope.chart, name)) for line in self.outline(scope.chart, name).documents]
        spots = self._likeliest(roots, document) or roots
        for index, step in enumerate(steps):
            beneath = self._beneath(spots)
            spelled = self._likeliest([spot for spot in beneath if _spells(spot.line.key, step.key)], step.value)
            if not spelled or isinstance(step.key, int):
                writers = [spot for spot in beneath if not spot.line.key] + spots
                if found := _copied(writers, scope.values, steps[index:]):
                    return found
                if not spelled:
                    own = [spot._replace(line=line) for spot in spots for line in spot.line.children if not line.key]
                    return Trace((own if len(own) == 1 else spots)[0].place, _same_block(scope.values, steps))
            spots = spelled
        writers = spots + [spot for spot in self._beneath(spots) if not spot.line.key]
        found = _filled_in(writers, scope.values, steps[-1]) if steps else None
        return Trace(found.template if found and len(spots) > 1 else spots[0].place, found and found.value)

    def _beneath(self, spots: list[_Spot]) -> list[_Spot]:
        """The lines one level down, with those of every helper that is included there."""
        found: list[_Spot] = []
        pending, included = spots[::-1], set()
        while pending:
            spot = pending.pop()
            children = [spot._replace(line=child) for child in spot.line.children]
            found += children
            pending += [child for child in reversed(children) if not child.line.key]
            for action in spot.line.actions:
                argument = (*spot.argument, *(action.references[0] if action.references else ("",)))
                if action.helper and action.helper not in included and (helper := self._helpers.get(action.helper)):
                    included.add(action.helper)
                    pending.append(helper._replace(argument=argument, caller=spot.place))
        return found

    def _likeliest(self, spots: list[_Spot], value: Any) -> list[_Spot]:
        """Of the branches, documents or list items that could have written a value, those most like it."""
        scores = [self._likeness(spot, value, 2) for spot in spots]
        best = max([0, *scores])
        return [spot for spot, score in zip(spots, scores, strict=True) if score == best]

    def _likeness(self, spot: _Spot, value: Any, depth: int) -> int:
        if not isinstance(value, Map):
            return _scalar_likeness(spot.line.text, value)
        scores: dict[str, int] = {}
        for child in self._beneath([spot]) if depth else ():
            if (key := child.line.key) in value:
                score = self._likeness(child, value[key], depth - 1)
                score = score + 1 if score >= 0 or key in _IDENTITY else 0
                scores[key] = max(score, scores.get(key, _OTHER))
        return sum(scores.values())


def _path(chart: Chart, name: str) -> str | None:
    return None if chart.is_stored else chart.reader.placed(chart.files[name].path)


def _spells(written: str, key: Key) -> bool:
    return written == ITEM if isinstance(key, int) else written not in ("", ITEM) and _fits(written, key)


def _fits(written: str, text: str) -> bool:
    first, *others = written.split(HOLE)
    return text.startswith(first) and text.endswith(others[-1]) if others else first == text


def _scalar_likeness(written: str, value: Any) -> int:
    if not written or written[0] in "|>&*!" or not isinstance(value, str | int):
        return 0
    bare = written.strip("\"'")
    return _OTHER if not _fits(bare, as_text(value)) else int(bool(bare.strip(HOLE))) + int(HOLE not in bare)


def _entries(value: Any) -> list[tuple[Key, Any, Origin]]:
    if isinstance(value, Map):
        return [(key, inner, value.origin(key)) for key, inner in value.items()]
    return [(index, *entry) for index, entry in enumerate(value.entries())] if isinstance(value, Seq) else []


def _referred(spot: _Spot, values: Map) -> Iterator[list[tuple[Key, Any, Origin]]]:
    """For each `.Values` reference on a line, the entries that it may stand for: several, inside a `range`."""
    for action in spot.line.actions:
        for reference in action.references:
            fields = (*spot.argument, *reference)
            if "Values" in fields:
                found: list[tuple[Key, Any, Origin]] = [("", values, values.origin())]
                for field in fields[len(fields) - fields[::-1].index("Values") :]:
                    found = [entry for _, value, _ in found for entry in _entries(value) if field in (EACH, entry[0])]
                yield found


def _filled_in(spots: list[_Spot], values: Map, step: RouteStep) -> Trace | None:
    """The value that a line such as `replicas: {{ .Values.count }}` or `memory: {{ .Values.size }}Mi` wrote."""
    for spot in spots:
        unit = spot.line.text.strip("\"'").rpartition(HOLE)[2]
        for entries in _referred(spot, values):
            equal = [(key, origin) for key, value, origin in entries if _same(value, step.value, unit)]
            equal = [entry for entry in equal if entry[0] == step.key] or equal
            if len(equal) == 1:
                return Trace(spot.place, equal[0][1])
    return None


def _same(value: Any, rendered: Any, unit: str) -> bool:
    if isinstance(value, Map | Seq) or isinstance(rendered, Map | Seq):
        return bool(value == rendered)
    return as_text(value) + unit == as_text(rendered)


def _copied(spots: list[_Spot], values: Map, steps: list[RouteStep]) -> Trace | None:
    """The value at these steps within one that a line such as `{{ toYaml .Values.resources }}` wrote whole."""
    for spot in spots:
        for entries in _referred(spot, values):
            origins = [origin for _, value, _ in entries if (origin := _follow(value, steps))]
            if len(origins) == 1:
                return Trace(spot.place, origins[0])
    return None


def _follow(value: Any, steps: list[RouteStep]) -> Origin | None:
    origin = None
    for step in steps:
        # An item may have another index in the output, where the template's own come first.
        equal = [entry for entry in _entries(value) if entry[1] == step.value]
        same = [entry for entry in equal if entry[0] == step.key] or (equal if isinstance(step.key, int) else [])
        if not same:
            return None
        _, value, origin = same[0]
    return origin


def _same_block(values: Map, steps: list[RouteStep]) -> Origin | None:
    """Where a template computes its way to a value: the one place that has the same block under the same key."""
    for index, step in enumerate(steps):
        if isinstance(step.key, str) and any(_entries(inner) for _, inner, _ in _entries(step.value)):
            origins = [origin for block in _blocks(values) if (origin := _follow(block, steps[index:]))]
            if origins:
                return origins[0] if len(origins) == 1 else None
    return None


def _blocks(value: Any) -> Iterator[Map]:
    if isinstance(value, Map):
        yield value
    for _, inner, _ in _entries(value):
        yield from _blocks(inner)
