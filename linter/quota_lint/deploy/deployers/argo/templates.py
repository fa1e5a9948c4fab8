"""Fills in the templates of an ApplicationSet, in either syntax. What is not known stays a `{{placeholder}}`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from quota_lint.deploy.deployers.argo.placeholders import CLUSTERS_FIX, NOT_EVALUATED
from quota_lint.deploy.deployers.interface import PLACEHOLDER, gap_for
from quota_lint.deploy.rewriting import rewritten
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin, Place
from quota_lint.model.values import Map
from quota_lint.render.gotemplate.errors import TemplateError, TemplateLimitError, UndecidedTemplateError, bounded
from quota_lint.render.gotemplate.values import printed

if TYPE_CHECKING:
    from quota_lint.deploy.deployers.argo.go_templates import GoTemplates

Parameters = Mapping[str, Any]

_TAG = re.compile(r"\{\{([^{}]*)\}\}")
_MISSING_KEY = {
    "missingkey=default": "default",
    "missingkey=invalid": "default",
    "missingkey=zero": "zero",
    "missingkey=error": "error",
}


def normalized(name: str) -> str:
    """A name as a DNS name."""
    return name if PLACEHOLDER in name else re.sub(r"[^-a-z0-9.]", "-", name.lower())[:253].strip("-.")


def fill_plain(template: str, parameters: Parameters) -> str:
    """A tag that names no parameter stays as it is. Raises TemplateLimitError."""
    parts, size = _TAG.split(template), 0
    for index in range(1, len(parts), 2):
        key = parts[index].strip()
        if key in parameters:
            parts[index] = printed(parameters[key])
        else:  # a Partial gives a placeholder
            parts[index] = (re.fullmatch(r"\w\S*", key) and parameters.get(key)) or f"{{{{{parts[index]}}}}}"
        size = bounded(size + len(parts[index]))
    return "".join(parts)


class SetTemplates:
    """Fills in the templates of one ApplicationSet, and keeps the gaps that are met on the way."""

    def __init__(self, application_set: Object) -> None:
        self._subject = application_set
        self.is_go = application_set.spec.flag("goTemplate")
        self._gaps: dict[Gap, None] = {}
        self._missing_key = "default"
        for option, origin in application_set.spec.seq("goTemplateOptions").entries() if self.is_go else ():
            if str(option) not in _MISSING_KEY:
                self.refuse(f"each of goTemplateOptions is one of {', '.join(_MISSING_KEY)}", origin)
            self._missing_key = _MISSING_KEY.get(str(option), self._missing_key)

    @cached_property
    def _go(self) -> GoTemplates:
        from quota_lint.deploy.deployers.argo.go_templates import GoTemplates

        return GoTemplates(self._missing_key)

    @property
    def made_placeholders(self) -> bool:
        """Whether a function has given a result that is not known, as `now` does."""
        return self.is_go and self._go.made_placeholders

    def note(self, gap: Gap) -> None:
        self._gaps[gap] = None

    def refuse(self, message: str, origin: Origin) -> None:
        """Notes something that Argo CD refuses, and that does not stop the rest from being read."""
        self.note(gap_for(InputError(message, origin), self._subject)._replace(hides_defaults=False))

    def take_gaps(self) -> list[Gap]:
        """The gaps since the last call."""
        gaps, self._gaps = list(self._gaps), {}
        return gaps

    def fill(self, value: Any, parameters: Parameters) -> Any:
        """A map or list with its templates filled in."""

        def filled(template: str, origin: Origin) -> tuple[str, Origin]:
            text = self.text(template, parameters, origin)
            keeps_lines = text.count("\n") == template.count("\n")  # or else none of them can be pointed at
            return text, origin if keeps_lines else Map.of(origin).origin()

        return rewritten(value, PLACEHOLDER, filled)

    def text(self, template: str, parameters: Parameters, origin: Origin) -> str:
        """A template, filled in. If that fails: a placeholder, after the fixed start of a one-line template."""
        try:
            return self._go.fill(template, parameters) if self.is_go else fill_plain(template, parameters)
        except UndecidedTemplateError as error:
            message = f"a template of {self._subject} is not evaluated: {error}"
            self.note(Gap(Cause.SET_TEMPLATE, message, _line_of(origin, error.line), CLUSTERS_FIX))
        except TemplateError as error:
            kind = LimitError if isinstance(error, TemplateLimitError) else InputError
            self.note(gap_for(kind(f"this template fails: {error}", _line_of(origin, error.line)), self._subject))
        return ("" if "\n" in template else template.partition(PLACEHOLDER)[0]) + NOT_EVALUATED


def _line_of(origin: Origin, line: int) -> Origin:
    """One line of a `|` scalar. Of any other, the whole."""
    block = origin.written.block
    if not block or not line:
        return origin
    return Origin.at(Place(block.path, block.line + line - 1, block.column, block.column + 1))
