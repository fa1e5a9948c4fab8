"""Checks a file of ours against its JSON Schema, and words the first mistake for the person who made it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Key, Origin
from quota_lint.model.prose import listed, suggestion
from quota_lint.model.values import Map, type_name

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

SCHEMAS = os.path.join(os.path.dirname(__file__), "schemas")

_TYPES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "object": "a map",
    "string": "text",
}


def validate(value: Map, schema: str) -> None:
    """Raises InputError for a value that breaks a schema. A misspelt key is told first, as it may explain others."""
    errors = _validator(schema).iter_errors(value)
    if error := min(errors, key=lambda error: error.validator != "additionalProperties", default=None):
        raise explain(error, value)


def origin_at(value: Map, path: Iterable[Key]) -> Origin:
    origin = value.origin()
    node: Any = value
    for key in path:
        origin, node = node.origin(key), node[key]
    return origin


def explain(error: ValidationError, root: Map) -> InputError:
    origin = origin_at(root, error.absolute_path)
    name = next((f"`{key}`" for key in reversed(error.absolute_path) if isinstance(key, str)), "this file")
    if error.absolute_path and isinstance(error.absolute_path[-1], int):
        name = f"an entry of {name}"
    instance: Any = error.instance
    wanted: Any = error.validator_value
    schema: Any = error.schema
    match error.validator:
        case "additionalProperties":
            known = schema.get("properties", {})
            key = next(key for key in instance if key not in known)
            return InputError(f"unknown key `{key}`{suggestion(key, known)}", instance.origin(key))
        case "required":
            return InputError(f"{name} needs {listed(f'`{key}`' for key in wanted if key not in instance)}", origin)
        case "enum":
            text = type_name(instance) if isinstance(instance, Map | list) else f"`{origin.written.text}`"
            return InputError(f"{name} cannot be {text}{suggestion(text.strip('`'), map(str, wanted))}", origin)
        case "type":
            types = listed((_TYPES.get(kind, kind) for kind in ([wanted] if isinstance(wanted, str) else wanted)), "or")
            return InputError(f"{name} must be {types}, not {type_name(instance)}{_way_out(schema, instance)}", origin)
    return InputError(f"{name}: {error.message}", origin)


def _way_out(schema: Any, instance: object) -> str:
    if "examples" in schema:
        return f"; write it like `{schema['examples'][0]}`"
    if schema["type"] == "array" and isinstance(instance, str):
        return "; put it in `[ ]`"
    keys = schema.get("properties") or schema.get("items", {}).get("properties")
    return f"; the keys are {listed(keys)}" if keys else ""


@cache
def _validator(name: str) -> Validator:
    """The validator for one of our schemas, which may refer to another by its file's name."""
    from jsonschema import Draft202012Validator
    from referencing import Registry, Resource

    registry: Registry[Any] = Registry(retrieve=lambda file: Resource.from_contents(_schema(file)))  # type: ignore[call-arg]
    return Draft202012Validator(_schema(f"{name}.schema.json"), registry=registry)


@cache
def _schema(file_name: str) -> Any:
    with open(os.path.join(SCHEMAS, file_name), encoding="utf-8") as file:
        return json.load(file)
