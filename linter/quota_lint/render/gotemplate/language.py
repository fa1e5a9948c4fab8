"""What differs between the programs that evaluate Go templates."""

import re
from collections.abc import Mapping
from typing import Any

from quota_lint.render.gotemplate.errors import TemplateError, UndecidedTemplateError
from quota_lint.render.gotemplate.syntax import Nodes, Template, parse
from quota_lint.render.gotemplate.values import Function, StringMap, Unknown


class Language:
    """A program's functions and options, and how it writes what is unknown: here as `{{name}}`."""

    placeholder = re.compile(r"(\{\{[^{}]*\}\})")

    def __init__(self, functions: Mapping[str, Function], missing_key: str = "default") -> None:
        self.functions = functions
        self.missing_key = missing_key  # Go's option: `default`, `zero` or `error`
        self.definitions: dict[str, Nodes] = {}  # the named templates that every template may call
        self.line = 1  # of the action that is being evaluated

    def parse(self, text: str) -> Template:
        """A parsed template. Raises TemplateError, also for a function that this language lacks."""
        template = parse(text)
        for name, line in template.functions.items():
            if name not in self.functions:
                raise TemplateError(f"there is no function `{name}`", line)
        return template

    def unknown(self, name: str, cause: str = "") -> Unknown:
        """The result of a function or field. `cause` is the placeholder that made it unknown, if one did."""
        return Unknown(f"{{{{{re.sub('[{}]', '', name)}}}}}")

    def missing(self, holder: Mapping[str, Any] | None, key: str) -> Any:
        """The value of a field that a map lacks."""
        if self.missing_key == "error":
            raise TemplateError(f"there is no value `{key}`")
        return "" if self.missing_key == "zero" and isinstance(holder, StringMap) else None

    def undecided(self, cause: str, branches: list[str], before: str) -> str:
        """The text for an `if`, `with` or `range` on an unknown. `before` is what its line holds so far."""
        raise UndecidedTemplateError("it decides on a value that is not in git")
