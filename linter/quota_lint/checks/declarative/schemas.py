"""A policy's JSON Schema, inspected and run. policy.schema.json lists the keywords that it may use."""

from typing import Any, NamedTuple

from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from quota_lint.checks.declarative.keywords import KEYWORDS, Errors, Keyword
from quota_lint.checks.declarative.shapes import ANY, FactShape, check_quantity
from quota_lint.checks.declarative.values import Meter, RunawayError, Withheld, follow, shown
from quota_lint.model.errors import InputError
from quota_lint.model.origin import Key, Origin
from quota_lint.model.patterns import compile_pattern
from quota_lint.model.prose import suggestion
from quota_lint.model.values import Map

_DEFINITIONS = "#/$defs/"
_PARAMETER = "$parameter"
_BOUNDS = ("quantityMinimum", "quantityMaximum")
_FROM_PARAMETERS = ("enum", "pattern", *_BOUNDS)
_KEYWORD_COST = 5
_COMPLAINTS = {
    "anyOf": "fits none of the allowed forms",
    "oneOf": "must fit exactly one of the allowed forms",
    "not": "is not allowed",
    "contains": "lacks a required entry",
    None: "is not allowed",
}


class Breach(NamedTuple):
    path: list[Key]
    value: Any
    reason: str


class PolicySchema:
    """The `schema` of a policy, ready to run. Raises InputError for a mistake in it."""

    def __init__(self, root: Map, facts: FactShape, parameters: Map) -> None:
        self.origin = root.origin()
        self.reads: set[str] = set()
        self._root, self._facts, self._parameters = root, facts, parameters
        self._meter = Meter()
        self._seen: set[tuple[int, int]] = set()
        try:
            self._inspect(root, facts, ())
            for definition in root.map("$defs").values():
                self._inspect(definition, ANY, ())
        except RecursionError:
            raise InputError("`schema` is nested too deeply", self.origin) from None
        keywords = {
            name: self._metered(name, run) for name, run in (Draft202012Validator.VALIDATORS | KEYWORDS).items()
        }
        self._validator = validators.extend(Draft202012Validator, keywords)(root, registry=Registry())  # type: ignore[no-untyped-call]

    def breaches(self, facts: Map) -> list[Breach]:
        """Each way in which the facts break the schema. Raises NoAnswerError and RunawayError."""
        self._meter.spent = 0
        try:
            return [_breach(error, facts) for error in self._validator.iter_errors(facts)]
        except RecursionError:
            raise RunawayError from None

    def _metered(self, name: str, keyword: Keyword) -> Keyword:
        def run(validator: Any, value: Any, instance: Any, schema: Any) -> Errors:
            if isinstance(instance, Withheld):
                instance.refuse()
            if isinstance(instance, dict) and any(each is None for each in instance.values()):
                instance = {key: each for key, each in instance.items() if each is not None}  # null is absent
            self._meter.charge(len(instance) ** 2 if name == "uniqueItems" and isinstance(instance, list) else 0)
            self._meter.charge(_KEYWORD_COST)
            value = self._setting(schema, name)[0] if name in _FROM_PARAMETERS else value
            for error in keyword(validator, value, instance, schema) or ():
                self._meter.charge(len(error.message) // 100)
                yield error

        return run

    def _setting(self, schema: Map, keyword: str) -> tuple[Any, Origin]:
        """A keyword's value, or that of the parameter which it names."""
        value = schema[keyword]
        if not isinstance(value, Map):
            return value, schema.origin(keyword)
        name = value[_PARAMETER]
        self._facts.fields["parameters"].child(name, value.origin(_PARAMETER))
        return self._parameters[name], self._parameters.origin(name)

    def _inspect(self, schema: Any, shape: FactShape, trail: tuple[str, ...]) -> None:
        """Checks a schema against the shape of its value. `trail` is the references followed at this depth."""
        if not isinstance(schema, Map) or (id(schema), id(shape)) in self._seen:
            return
        self._inspect_values(schema, shape)
        if "$ref" in schema:
            self._inspect(self._definition(schema, trail), shape, (*trail, schema["$ref"]))
        self._seen.add((id(schema), id(shape)))
        alternatives = [each for key in ("allOf", "anyOf", "oneOf") for each in schema.seq(key)]
        for each in (*alternatives, *map(schema.get, ("not", "if", "then", "else"))):
            self._inspect(each, shape, trail)
        for name, origin in schema.seq("required").entries():
            self._field(shape, name, origin)
        for name, each in schema.map("properties").items():
            self._inspect(each, self._field(shape, name, schema["properties"].origin(name)), ())
        for pattern, each in schema.map("patternProperties").items():
            compile_pattern(pattern, schema["patternProperties"].origin(pattern))
            self._inspect(each, ANY, ())
        for each in (*map(schema.get, ("items", "contains")), *schema.seq("prefixItems")):
            self._inspect(each, shape.item or ANY, ())
        for key in ("additionalProperties", "propertyNames"):
            self._inspect(schema.get(key), ANY, ())

    def _field(self, shape: FactShape, name: str, origin: Origin) -> FactShape:
        if shape is self._facts:
            self.reads.add(name)
        return shape.child(name, origin)

    def _inspect_values(self, schema: Map, shape: FactShape) -> None:
        shape.check_value(schema.get("const"), schema.origin("const"))
        for keyword in filter(schema.__contains__, _FROM_PARAMETERS):
            value, origin = self._setting(schema, keyword)
            if keyword in _BOUNDS:
                check_quantity(value, origin)
            elif keyword == "pattern":
                compile_pattern(str(value), origin)
            elif not isinstance(value, list):
                raise InputError("`enum` needs a list", origin)
            else:
                for each in value:
                    shape.check_value(each, origin)
        for keyword in (*_FROM_PARAMETERS, "const", "patternProperties", "additionalProperties", "propertyNames"):
            if keyword in schema and shape is self._facts:
                raise InputError(f"`{keyword}` belongs under a fact's name, in `properties`", schema.origin(keyword))

    def _definition(self, schema: Map, trail: tuple[str, ...]) -> Any:
        reference, origin, known = schema["$ref"], schema.origin("$ref"), self._root.map("$defs")
        name = reference.removeprefix(_DEFINITIONS)
        if name == reference:
            raise InputError(f"`$ref` can only name a definition of this schema, as `{_DEFINITIONS}NAME`", origin)
        if name not in known:
            raise InputError(f"unknown definition `{name}`{suggestion(name, known)}", origin)
        if reference in trail:
            raise InputError(f"`{name}` refers to itself without end", origin)
        return known[name]


def _breach(error: ValidationError, facts: Map) -> Breach:
    """The breach for an error. Of failed alternatives, the one that got furthest into the value is blamed."""
    path = list(error.absolute_path)
    inner = [_breach(each, facts) for each in error.context or ()]
    deepest = max(inner, key=lambda each: follow(facts, each.path).depth, default=None)
    if deepest and follow(facts, deepest.path).depth > len(path):
        return deepest._replace(value=error.instance)
    keyword: Any = error.validator
    complaint = error.message if keyword in KEYWORDS else _COMPLAINTS.get(keyword)
    complaint = complaint or f"breaks `{keyword}: {shown(error.validator_value)}`"
    return Breach(path, follow(facts, path).value, f"{'.'.join(map(str, path)) or 'it'} {complaint}")
