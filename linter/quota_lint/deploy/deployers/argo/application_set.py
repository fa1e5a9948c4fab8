"""Turns an ApplicationSet into Applications."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.argo.application import GeneratedApplication
from quota_lint.deploy.deployers.argo.clusters import SERVER_OF, KnownClusters
from quota_lint.deploy.deployers.argo.fields import APPLICATION_SET_SPEC, APPLICATION_SPEC
from quota_lint.deploy.deployers.argo.generators import Generators, kinds_of
from quota_lint.deploy.deployers.argo.placeholders import (
    CLUSTERS_FIX,
    NOT_EVALUATED,
    PLACEHOLDER_PATTERN,
    as_unknown,
    not_known,
)
from quota_lint.deploy.deployers.argo.rows import Row
from quota_lint.deploy.deployers.argo.templates import SetTemplates
from quota_lint.deploy.deployers.interface import PLACEHOLDER, Child, Deployer, Result, gap_for
from quota_lint.deploy.deployers.overlay_edits import deep_merged, picked
from quota_lint.deploy.deployers.releases import values_in
from quota_lint.deploy.rewriting import rewritten
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq
from quota_lint.render.gotemplate.values import NO_VALUE

_OPENING, _CLOSING = "\u27e6", "\u27e7"  # brackets that mean nothing to YAML
_IDLE_POLICY = {"automated", "retry", "syncOptions"}  # a syncPolicy of only these changes nothing that is deployed
_HOLDERS = ("source", "sourceHydrator", "drySource")
_OPTIONS = ("helm", "kustomize", "directory")


class _Template(NamedTuple):
    name: str
    name_origin: Origin
    spec: Map  # the fields that decide what is deployed
    rest: Seq  # the other fields, which matter only if their templates fail
    has_options: bool  # for Helm, Kustomize or a directory


class ApplicationSet:
    """One ApplicationSet. Where Argo CD would refuse it, the Applications that can be made are still checked."""

    def __init__(self, deployer: Deployer, context: DeployContext, clusters: KnownClusters) -> None:
        self._object = deployer.object
        self._spec = deployer.object.spec
        self._templates = SetTemplates(deployer.object)
        self._generators = Generators(deployer, context, clusters, self._templates)
        self._names: set[str] = set()

    def expand(self) -> Iterator[Result]:
        own = [*APPLICATION_SET_SPEC.gaps(self._spec, self._object), *self._templates.take_gaps()]
        generators = [(generator, kind) for generator in self._spec.maps("generators") for kind in kinds_of(generator)]
        for generator, kind in generators:
            yield from self._applications(generator, kind, own)
        if not generators:
            yield from _in_namespace(own, self._spec.map("template", "spec"))
        yield from self._generators.paths

    def _applications(self, generator: Map, kind: str, own: list[Gap]) -> Iterator[Result]:
        """One generator's Applications. Each takes its gaps along; if its cluster is unknown, they stay here too."""
        template, rows = self._spec.map("template"), []
        try:
            template = _overridden(template, generator.map(kind, "template"))
            rows = self._generators.rows(generator, kind, {})
        except InputError as error:
            self._templates.note(gap_for(error, self._object))
        shared = [*own, *self._templates.take_gaps()]
        if not rows:
            yield from _in_namespace(shared, template.map("spec"))
        parts = _split(template, "templatePatch" in self._spec)
        for row in rows:
            try:
                application = self._application(parts, row, shared)
            except InputError as error:
                gaps = [*shared, *self._templates.take_gaps(), gap_for(error, self._object)]
                yield from _in_namespace(gaps, template.map("spec"))
                continue
            yield Child(application, row.stand_in)
            destination = application.spec.map("destination")
            if PLACEHOLDER in destination.text("name") + destination.text("server"):
                yield from _in_namespace(application.gaps, application.spec)

    def _application(self, template: _Template, row: Row, shared: list[Gap]) -> GeneratedApplication:
        templates, origin = self._templates, template.name_origin
        name = templates.text(template.name, row.parameters, origin)
        if templates.is_go:  # a plain template cannot fail
            templates.fill(template.rest, row.parameters)
        gaps = [gap for gap in templates.take_gaps() if gap.broken]  # an unknown name or label hides nothing
        spec = templates.fill(template.spec, row.parameters)
        if patch := self._patch(row):
            name = patch.map("metadata").text("name") or name
            spec = deep_merged(spec, patch.map("spec").fork().drop("project", origin))  # Argo CD keeps the project
        if name in self._names and PLACEHOLDER not in name and not row.is_guess:
            templates.refuse(f"more than one Application is called {name}", origin)
            spec = picked(spec, {"destination": "destination"})  # this one deploys nothing
        elif not name and not self._spec.text("templatePatch"):
            templates.refuse("the template gives no metadata.name", origin)
        gaps += templates.take_gaps()
        gaps = gaps or list(self._destination_gaps(spec.map("destination"), row))
        if gaps and row.is_fallback:
            gaps = [Gap(Cause.SET_TEMPLATE, gap.message, gap.origin, CLUSTERS_FIX) for gap in gaps]
        if (patch or template.has_options) and (gaps or shared or self._has_placeholders(row)):
            spec = _with_unknowns_marked(spec)
        return GeneratedApplication(self._unique(name, row), spec, self._spec.origin("template"), [*shared, *gaps])

    def _has_placeholders(self, row: Row) -> bool:
        """If not, any `{{` that is left is text, such as a template for Helm or Prometheus."""
        return row.has_placeholders or self._templates.made_placeholders

    def _destination_gaps(self, destination: Map, row: Row) -> Iterator[Gap]:
        for key, text in destination.items():
            if NO_VALUE in str(text):
                message = f"the destination's {key} uses a parameter that the generator does not give"
                yield gap_for(InputError(message, destination.origin(key)), self._object)
            elif not row.stand_in and key != "namespace" and PLACEHOLDER in str(text) and SERVER_OF not in text:
                yield not_known(f"the cluster of {self._object}", destination.origin(key))

    def _patch(self, row: Row) -> Map | None:
        """What `templatePatch` gives for a row."""
        if not (patch := self._spec.text("templatePatch")):
            return None
        origin = self._spec.origin("templatePatch")
        text = self._templates.text(patch, row.parameters, origin)
        is_unknown = self._has_placeholders(row) and as_unknown(text) != text
        try:
            return None if text.endswith(NOT_EVALUATED) else _parsed(text, origin, is_unknown)
        except InputError as error:
            self._templates.note(not_known("templatePatch", origin) if is_unknown else gap_for(error, self._object))
            return None

    def _unique(self, name: str, row: Row) -> str:
        """An Application's name, with a number if it is not known or is taken. A guess may repeat a known row."""
        is_repeat = name in self._names and (PLACEHOLDER in name or not row.is_guess)
        if is_repeat or not name or (PLACEHOLDER in name and (not row.stand_in or NOT_EVALUATED in name)):
            name = f"{name or NOT_EVALUATED}-{self._object.name}-{len(self._names)}"
        self._names.add(name)
        return name


def _in_namespace(gaps: list[Gap], spec: Map) -> Iterator[Gap]:
    namespace = spec.map("destination").text("namespace").replace(NO_VALUE, NOT_EVALUATED)
    return (gap.within(namespace) if namespace else gap for gap in gaps)


def _overridden(template: Map, own: Map) -> Map:
    """A template with the fields that a generator's own sets. Those that it leaves empty are not set."""
    result = template.fork()
    for key, value in own.items():
        if type(value) is Map and key != "valuesObject":
            value = _overridden(template.map(key), value)
        if value:
            result.put(key, value, own.origin(key))
    return result


def _split(template: Map, is_patched: bool) -> _Template:
    metadata, spec = template.map("metadata"), template.map("spec")
    deciding, harmless = spec.fork(), picked(spec, {key: key for key in spec if key in APPLICATION_SPEC.harmless})
    for key in harmless:
        del deciding[key]
    policy = spec.map("syncPolicy")
    if not is_patched and policy.keys() <= _IDLE_POLICY:
        deciding.pop("syncPolicy", None)
    name, origin = metadata.text("name"), metadata.origin("name")
    rest = Seq.of(template.origin(), [metadata, harmless, policy])
    return _Template(name, origin, _without_nulls(deciding), rest, any(map(repr(deciding).__contains__, _OPTIONS)))


def _without_nulls(value: Any) -> Any:
    """A value less its nulls. Argo CD drops them from a template, so none deletes a default of the chart."""
    if not isinstance(value, Map | Seq) or "None" not in repr(value):
        return value
    if isinstance(value, Seq):
        return value.holding((_without_nulls(item), origin) for item, origin in value.entries())
    kept = value.fork()
    kept.clear()
    kept |= {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return kept


def _parsed(patch: str, origin: Origin, has_placeholders: bool) -> Map:
    """A template patch. YAML would take a placeholder at the start of a value for a map, so it is hidden meanwhile."""
    if has_placeholders:
        patch = PLACEHOLDER_PATTERN.sub(lambda found: _OPENING + found[0][2:-2] + _CLOSING, patch)
    parsed = values_in(Map.of(origin, {"templatePatch": patch}), "templatePatch")
    shown: Map = rewritten(
        parsed, _OPENING, lambda text, at: (text.replace(_OPENING, "{{").replace(_CLOSING, "}}"), at)
    )
    return shown


def _with_unknowns_marked(holder: Map) -> Map:
    """A spec, or a source in it, with each placeholder in a source's options marked as an unknown value."""
    marked = {key: _with_unknowns_marked(holder.map(key)) for key in _HOLDERS if key in holder}
    if sources := holder.maps("sources"):
        marked_sources = ((_with_unknowns_marked(source), source.origin()) for source in sources)
        holder = holder.fork().put("sources", holder.seq("sources").holding(marked_sources), holder.origin("sources"))
    for key in filter(holder.get, _OPTIONS):
        options = holder.map(key)
        marked[key] = rewritten(options, PLACEHOLDER, lambda text, origin: (as_unknown(text), origin)).fork()
        marked[key] |= {name: options[name] for name in ("namespace", "releaseName") if name in options}
    result = holder.fork()
    result |= marked
    return result
