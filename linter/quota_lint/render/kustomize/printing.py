"""Prints values as the Go libraries in Kustomize do, where the text itself ends up in an object."""

import json
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin


def go_json(value: Any, indent: int | None = None) -> str:
    separators = (",", ": " if indent else ":")
    text = json.dumps(value, ensure_ascii=False, sort_keys=True, indent=indent, separators=separators)
    for character in "<>&\u2028\u2029":
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text


def reprint_yaml(text: str, before: Any, after: Any, origin: Origin) -> str:
    """`text`, which holds `before`, changed to hold `after`. Its comments and quotes are kept."""
    yaml, output = YAML(), StringIO()
    yaml.preserve_quotes, yaml.width = True, 1 << 30
    try:
        yaml.dump(_updated(next(yaml.load_all(text)), before, after), output)
    except (YAMLError, ValueError):
        raise InputError("the YAML on this path cannot be rewritten", origin) from None
    return output.getvalue().strip()


def _updated(written: Any, before: Any, after: Any) -> Any:
    if before is after:
        return written
    if isinstance(after, dict):
        if isinstance(before, dict) and before.keys() <= after.keys():
            for key, value in after.items():
                if key not in before or before[key] is not value:
                    written[key] = _updated(written.get(key), before.get(key), value)
            return written
        return {key: _updated(None, None, value) for key, value in after.items()}
    if isinstance(after, list):
        if isinstance(before, list) and len(before) == len(after):
            for index, value in enumerate(after):
                written[index] = _updated(written[index], before[index], value)
            return written
        return [_updated(None, None, value) for value in after]
    return after
