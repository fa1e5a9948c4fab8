"""An ApplicationSet's generators, each of which gives rows of parameters."""

from collections.abc import Iterable, Iterator
from typing import Any

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.argo.cluster_generator import cluster_rows, is_unnamed, picked_out
from quota_lint.deploy.deployers.argo.clusters import KnownClusters
from quota_lint.deploy.deployers.argo.fields import EXTERNAL_GENERATORS, GENERATOR
from quota_lint.deploy.deployers.argo.git_generator import git_parameters
from quota_lint.deploy.deployers.argo.placeholders import NOT_EVALUATED, not_known
from quota_lint.deploy.deployers.argo.rows import Row, flattened, merged
from quota_lint.deploy.deployers.argo.templates import Parameters, SetTemplates
from quota_lint.deploy.deployers.interface import PLACEHOLDER, Deployer, Result
from quota_lint.model import limits
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.origin import Origin
from quota_lint.model.selectors import Selector
from quota_lint.model.values import Map
from quota_lint.render.gotemplate.values import Partial, StringMap, printed
from quota_lint.source.documents import embedded_documents
from quota_lint.source.scalars import Dialect

_LEVELS = 4  # rows that a selector drops cost time too, and each is counted again at every level of nesting
_COMBINING = ("matrix", "merge")
_FIX = "state the clusters and their paths under `clusters` in .quota-lint.yaml, and list this file under `exclude`"


def kinds_of(generator: Map) -> list[str]:
    """The generators that one entry of `generators` names."""
    return [key for key, value in generator.items() if key != "selector" and value is not None]


class Generators:
    """Runs the generators of one ApplicationSet, and keeps the `paths` that they look at.

    Gaps go to `templates`. Where Argo CD would refuse a generator whose meaning is plain, its rows are still given.
    """

    def __init__(
        self, deployer: Deployer, context: DeployContext, clusters: KnownClusters, templates: SetTemplates
    ) -> None:
        self._deployer = deployer
        self._context = context
        self._clusters = clusters
        self._templates = templates
        self._made = 0
        self.paths: list[Result] = []

    def rows(self, generator: Map, kind: str, outer: Parameters) -> list[Row]:
        """The rows of one generator. `outer` is the row of a matrix's first generator, which its second may use."""
        for gap in GENERATOR.gaps(generator, self._deployer.object):
            self._templates.note(gap)
        own = {
            "list": self._list,
            "clusters": self._cluster,
            "git": self._git,
            "matrix": self._matrix,
            "merge": self._merge,
        }
        try:
            found = own[kind](generator.map(kind), outer) if kind in own else self._external(generator, kind, outer)
            rows = self._bounded(found, generator.origin(kind))
        except OutOfReachError as error:
            self._templates.note(error.gap)
            return [Row(Partial())]
        if "selector" not in generator:
            return rows
        selector = Selector.of(generator.map("selector"))
        return [row for row in rows if row.may_match(selector)]

    def _bounded(self, rows: Iterable[Row], origin: Origin) -> list[Row]:
        found = []
        for row in rows:
            found.append(row)
            self._made += 1
            if max(len(found), self._made // _LEVELS) > limits.GENERATED_APPLICATIONS:
                message = f"generates more than the limit of {limits.GENERATED_APPLICATIONS:,} Applications"
                raise LimitError(message, origin)
        return found

    def _with_values(self, row: Row, spec: Map, outer: Parameters) -> Row:
        """Adds a generator's own `values`, which may use its other parameters."""
        parameters = self._shaped(row.parameters)
        if values := spec.map("values"):
            filled = self._shaped({"values": StringMap(self._templates.fill(values, merged(parameters, outer)))})
            parameters = type(parameters)(parameters | filled)
        return row._replace(parameters=parameters)

    def _shaped(self, parameters: dict[str, Any]) -> dict[str, Any]:
        is_flat = self._templates.is_go or all(type(value) is str for value in parameters.values())
        return parameters if is_flat else type(parameters)(flattened(parameters))

    def _filled(self, spec: Map, outer: Parameters) -> Map:
        """A generator with the first row of its matrix filled in, apart from the fields that need its own rows."""
        if not outer and not isinstance(outer, Partial):
            return spec
        filled: Map = self._templates.fill(
            spec.fork().drop("values", spec.origin()).drop("template", spec.origin()), outer
        )
        return filled

    def _external(self, generator: Map, kind: str, outer: Parameters) -> Iterator[Row]:
        """One row for all that a service would give. A generator that is not known is taken to be such a one."""
        if kind not in EXTERNAL_GENERATORS:
            yield Row(Partial())
            return
        message = f"the {kind} generator of {self._deployer.object} needs something outside git"
        self._templates.note(Gap(Cause.SET_GENERATOR, message, generator.origin(kind), _FIX))
        yield self._with_values(Row(Partial()), generator.map(kind), outer)

    def _list(self, spec: Map, outer: Parameters) -> Iterator[Row]:
        spec = self._filled(spec, outer)
        if not self._templates.is_go:
            self._require_text(spec.maps("elements"))
        yield from (Row(self._shaped(dict(element))) for element in spec.maps("elements"))
        text, origin = spec.text("elementsYaml"), spec.origin("elementsYaml")
        if text.lstrip().startswith(PLACEHOLDER) or text.endswith(NOT_EVALUATED):
            self._templates.note(not_known("elementsYaml", origin))
            yield Row(Partial())
        elif documents := embedded_documents(text, origin, Dialect.KUBECTL):
            elements = Map.of(origin, {"elementsYaml": documents[0].value}).maps("elementsYaml")
            yield from (Row(self._shaped(dict(element))) for element in elements)

    def _require_text(self, elements: list[Map]) -> None:
        """Refuses a list whose elements hold anything but text. One error does for the whole list."""
        for element in elements:
            for holder in (element, element.map("values")) if "values" in element else (element,):
                for key, value in holder.items():
                    if not isinstance(value, str) and not (holder is element and key == "values"):
                        message = f"without goTemplate, Argo CD takes only text in a list's elements, and {key} is not"
                        self._templates.refuse(message, holder.origin(key))
                        return

    def _git(self, spec: Map, outer: Parameters) -> Iterator[Row]:
        for found in git_parameters(self._context, self._deployer, self._filled(spec, outer), self._templates.is_go):
            if isinstance(found, dict):
                yield self._with_values(Row(found), spec, outer)
            elif isinstance(found, Gap):
                self._templates.note(found)
            else:
                self.paths.append(found)

    def _cluster(self, spec: Map, outer: Parameters) -> list[Row]:
        selector = Selector.of(self._filled(spec, outer).map("selector"))
        known = self._clusters.registered(self._deployer)
        if known and any(PLACEHOLDER in value for term in selector.requirements for value in term.values):
            self._templates.note(not_known("this selector", spec.origin("selector")))
        rows = [self._with_values(row, spec, outer) for row in cluster_rows(self._context, known, selector)]
        if not spec.flag("flatList"):
            return rows
        is_guess = any(row.is_guess for row in rows)
        return [Row(Partial() if is_guess else {"clusters": [row.parameters for row in rows]})]

    def _nested(self, generator: Map, outer: Parameters) -> list[Row]:
        if len(kinds := kinds_of(generator)) != 1:
            raise InputError("each entry of a matrix or a merge is exactly one generator", generator.origin())
        for inner in generator.map(kinds[0]).maps("generators") if kinds[0] in _COMBINING else ():
            for kind in filter(inner.get, _COMBINING):
                raise InputError("a matrix or a merge can be nested only once", inner.origin(kind))
        return self.rows(generator, kinds[0], outer)

    def _matrix(self, spec: Map, outer: Parameters) -> Iterator[Row]:
        if len(children := spec.maps("generators")) != 2:
            raise InputError("a matrix takes exactly two generators", spec.origin("generators"))
        for first in self._nested(children[0], outer):
            for second in self._nested(children[1], merged(outer, first.parameters)):
                if not self._templates.is_go:
                    self._require_agreement(first, second, spec.origin("generators"))
                parameters = merged(second.parameters, first.parameters)
                yield Row(parameters, first.stand_in or second.stand_in, first.is_fallback or second.is_fallback)

    def _require_agreement(self, first: Row, second: Row, origin: Origin) -> None:
        for key in sorted(first.parameters.keys() & second.parameters.keys()):
            values = {printed(row.parameters[key]) for row in (first, second)}
            if len(values) > 1 and PLACEHOLDER not in "".join(values):
                self._templates.refuse(f"both generators of this matrix set {key}, to different values", origin)
                return

    def _merge(self, spec: Map, outer: Parameters) -> Iterable[Row]:
        keys, children = spec.texts("mergeKeys"), spec.maps("generators")
        if not keys or len(children) < 2:
            raise InputError("a merge takes mergeKeys and at least two generators", spec.origin())
        rows = self._keyed(children[0], keys, outer)
        for child in children[1:]:
            overrides, matched = dict(self._keyed(child, keys, outer)), {key for key, _ in rows}
            spare = [(dict(zip(keys, key, strict=True)), each) for key, each in overrides.items() if key not in matched]
            unnamed = [row for key, row in rows if is_unnamed(row) and PLACEHOLDER in "".join(key)]
            named = self._bounded((picked_out(row, *override) for row in unnamed for override in spare), spec.origin())
            rows = [(key, _overridden(row, overrides.get(key))) for key, row in rows]
            rows += [(_key(row, keys), row) for row in named]
        return [row._replace(is_fallback=True) if is_unnamed(row) else row for _, row in rows]

    def _keyed(self, generator: Map, keys: list[str], outer: Parameters) -> list[tuple[tuple[str, ...], Row]]:
        """The rows of one generator of a merge, each with its values for the keys."""
        rows = [(_key(row, keys), row) for row in self._nested(generator, outer)]
        certain = [key for key, row in rows if not row.is_guess]
        if len(set(certain)) < len(certain):
            self._templates.refuse(f"two rows of this generator have the same {' and '.join(keys)}", generator.origin())
        return rows


def _key(row: Row, keys: list[str]) -> tuple[str, ...]:
    """A row's values for the keys of a merge. With Go templates, a dotted key does not reach into a map."""
    return tuple(printed(row.parameters[key]) if key in row.parameters else PLACEHOLDER for key in keys)


def _overridden(row: Row, override: Row | None) -> Row:
    return row._replace(parameters=merged(row.parameters, override.parameters)) if override else row
