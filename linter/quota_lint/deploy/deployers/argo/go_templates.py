"""Go templates as an ApplicationSet has them: Sprig, less what reads the environment, and two functions of its own."""

import re
from typing import Any

from quota_lint.deploy.deployers.argo.placeholders import PLACEHOLDER_PATTERN
from quota_lint.deploy.deployers.argo.templates import Parameters, normalized
from quota_lint.render.gotemplate.engine import render
from quota_lint.render.gotemplate.functions import FUNCTIONS
from quota_lint.render.gotemplate.language import Language
from quota_lint.render.gotemplate.values import Function, Unknown

_WITHHELD = ("env", "expandenv", "getHostByName")
_SLUG_LENGTH = 50


def _slugify(*arguments: Any) -> str:
    """`slugify [LENGTH [AT_A_WORD]] NAME`."""
    *options, name = arguments
    length, at_a_word = [*options, *(_SLUG_LENGTH, True)[len(options) :]][:2]
    slug = re.sub(r"[-.]+", "-", normalized(name))
    if not 0 < length < len(slug):
        return slug
    whole_words = slug[: length + 1].rpartition("-")[0] if at_a_word else ""
    return whole_words or slug[:length]


_FUNCTIONS = {name: function for name, function in FUNCTIONS.items() if name not in _WITHHELD} | {
    "normalize": Function("t", normalized),
    "slugify": Function("a*", _slugify),
}


class GoTemplates(Language):
    """The language of one ApplicationSet."""

    placeholder = PLACEHOLDER_PATTERN

    def __init__(self, missing_key: str) -> None:
        super().__init__(_FUNCTIONS, missing_key)
        self.made_placeholders = False

    def unknown(self, name: str, cause: str = "") -> Unknown:
        self.made_placeholders = True
        return super().unknown(re.sub(r'^[\W_]+|"', "", name), cause)

    def fill(self, template: str, parameters: Parameters) -> str:
        """Raises TemplateError."""
        return render(template, parameters, self).text
