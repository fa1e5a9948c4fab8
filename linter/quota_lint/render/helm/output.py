"""Helm's output as objects, whose fields point back at the chart and its values."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.origin import Key, Label, Origin, Place, Written
from quota_lint.model.regex import regex
from quota_lint.model.values import Map, Seq
from quota_lint.render.helm.chart import ChartValues
from quota_lint.render.helm.hooks import events_of
from quota_lint.render.helm.tracing import ChartOutlines, RouteStep
from quota_lint.render.rendered import Rendered
from quota_lint.render.store import StoredDocument
from quota_lint.source.documents import Document, split_documents
from quota_lint.source.layout import Entry
from quota_lint.source.manifests import read_manifest
from quota_lint.source.scalars import Dialect

_SOURCE = regex(r"---\n# Source: (.*)")


class Installation:
    """One release of a chart that is at hand."""

    def __init__(self, templates: ChartOutlines, values: Map, origin: Origin) -> None:
        self.chart = templates.root
        self.templates = templates
        self.values = values
        self.origin = origin

    @cached_property
    def scope(self) -> ChartValues:
        """The chart with this release's values. Raises InputError."""
        return ChartValues.of(self.chart, self.values)

    def template_line(self, source: str, line: int = 1) -> Origin:
        """A line of the template that Helm calls `source`; the release, if that is not in the repository."""
        chart, name = self.chart.template(source) or (None, "")
        if not chart or chart.is_stored:
            return self.origin
        return Origin.at(Place(chart.reader.placed(chart.files[name].path), line))

    def documents(self, output: str) -> Iterator[RenderedDocument]:
        source = ""
        for text, _ in split_documents(output):
            source = found[1] if (found := _SOURCE.match(text)) else source
            yield RenderedDocument(text, self, source)

    def read(self, output: str, events: frozenset[str]) -> Rendered:
        """The objects in Helm's output, less the hooks for none of these events."""
        rendered = Rendered([], [])
        for document in self.documents(output):
            try:
                objects, errors = read_manifest([document], is_checked=True)
            except InputError as error:
                objects, errors = [], [error]
            rendered.objects.extend(one for one in objects if not (own := events_of(one)) or own & events)
            rendered.gaps.extend(Gap.of(error, f"what {document.source} renders") for error in errors)
        return rendered


class RenderedDocument(Document):
    __slots__ = ("_installation", "_template", "source")

    is_rendered = True

    def __init__(self, text: str, installation: Installation, source: str) -> None:
        self._template = installation.template_line(source)
        super().__init__(self._template.path, text, 1, Dialect.KUBECTL)
        self._installation = installation
        self.source = source

    def written(self, entry: Entry) -> Written:
        return Written(self._template.place, entry.text, entry.style)

    def locate(self, node: int, key: Key | None) -> Written:
        written, installation = super().locate(node, key), self._installation
        try:
            steps = _steps_to(self.value, node, key)
            scope, name = installation.scope.template(self.source) or (None, "")
        except InputError:
            return written
        if not scope or steps is None:
            return written
        template, value = installation.templates.trace(scope, name, self.value, steps)
        if not value or isinstance(value.document, StoredDocument):
            return written._replace(place=template or written.place)
        if template:
            return written._replace(place=template, via=Label(value.place, "the template takes it from here"))
        return written._replace(place=value.place, via=value.written.via)


def _steps_to(value: Any, node: int, key: Key | None) -> list[RouteStep] | None:
    if not isinstance(value, Map | Seq):
        return None
    entries: dict[Any, Any] = value if isinstance(value, Map) else dict(enumerate(value))
    if value.node == node:
        return [RouteStep(key, entries[key])] if key is not None and key in entries else []
    for inner_key, inner in entries.items():
        if (steps := _steps_to(inner, node, key)) is not None:
            return [RouteStep(inner_key, inner), *steps]
    return None
