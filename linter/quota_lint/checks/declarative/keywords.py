"""The JSON Schema keywords that policies add or refine."""

from collections.abc import Callable, Iterator
from typing import Any

from jsonschema import ValidationError

from quota_lint.checks.declarative.values import number, same, shown, spellings, stored_key
from quota_lint.model.patterns import compile_pattern
from quota_lint.model.values import Map

Errors = Iterator[ValidationError]
Keyword = Callable[[Any, Any, Any, Any], Errors | None]


def _minimum(validator: Any, bound: Any, instance: Any, schema: Map) -> Errors:
    if instance is not None and number(instance) < number(bound):
        yield ValidationError(f"is {shown(instance)}, below the minimum of {bound}")


def _maximum(validator: Any, bound: Any, instance: Any, schema: Map) -> Errors:
    if instance is not None and number(instance) > number(bound):
        yield ValidationError(f"is {shown(instance)}, above the maximum of {bound}")


def _enum(validator: Any, choices: list[Any], instance: Any, schema: Map) -> Errors:
    if not any(same(instance, choice) for choice in choices):
        yield ValidationError(f"is `{shown(instance)}`, but must be one of: {shown(choices)}")


def _const(validator: Any, wanted: Any, instance: Any, schema: Map) -> Errors:
    if not same(instance, wanted):
        yield ValidationError(f"is `{shown(instance)}`, but must be `{shown(wanted)}`")


def _required(validator: Any, names: list[str], instance: Any, schema: Map) -> Errors:
    for name in names if isinstance(instance, dict) else ():
        if stored_key(instance, name) not in instance:
            yield ValidationError("is not set", path=[name])


def _finds(pattern: str, text: str, schema: Map) -> bool:
    return any(map(compile_pattern(pattern, schema.origin()).search, spellings(text)))


def _pattern(validator: Any, pattern: Any, instance: Any, schema: Map) -> Errors:
    if isinstance(instance, str) and not _finds(str(pattern), instance, schema):
        yield ValidationError(f"is `{instance}`, which does not match {pattern}")


def _pattern_properties(validator: Any, patterns: Map, instance: Any, schema: Map) -> Errors:
    for key in instance if isinstance(instance, dict) else ():
        for pattern, each in patterns.items():
            if _finds(pattern, key, schema):
                yield from _descend(validator, instance, key, each)


def _additional_properties(validator: Any, other: Any, instance: Any, schema: Map) -> Errors:
    if not isinstance(instance, dict):
        return
    named, patterns = {stored_key(instance, name) for name in schema.map("properties")}, schema.map("patternProperties")
    for key in instance:
        if key not in named and not any(_finds(pattern, key, schema) for pattern in patterns):
            yield from _descend(validator, instance, key, other)


def _properties(validator: Any, properties: Map, instance: Any, schema: Map) -> Errors:
    for name, each in properties.items() if isinstance(instance, dict) else ():
        if (key := stored_key(instance, name)) in instance:
            yield from _descend(validator, instance, key, each)


def _descend(validator: Any, instance: dict[str, Any], key: str, schema: Any) -> Errors:
    """Validates one field. jsonschema would leave the key out of the path where the schema is `false`."""
    if schema is False:
        yield ValidationError("is not allowed", path=[key])
    else:
        yield from validator.descend(instance[key], schema, path=key)


# The quantity keywords; those that jsonschema would run with Python's `re`; and those that need our values.
KEYWORDS: dict[str, Keyword] = {
    "quantityMinimum": _minimum,
    "quantityMaximum": _maximum,
    "pattern": _pattern,
    "patternProperties": _pattern_properties,
    "additionalProperties": _additional_properties,
    "properties": _properties,
    "required": _required,
    "enum": _enum,
    "const": _const,
}
