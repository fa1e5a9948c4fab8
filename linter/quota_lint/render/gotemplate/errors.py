"""The ways in which a template can stop."""

from quota_lint.model import limits


class TemplateError(ValueError):
    """Go would refuse the template too. The message never quotes a value."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line  # counted from 1 in the template; 0 until the engine fills it in


class UndecidedTemplateError(TemplateError):
    """Nothing is broken, but what the template gives depends on an unknown value."""


class TemplateLimitError(TemplateError):
    """The template is past one of the limits in `limits`."""


def bounded(work: int) -> int:
    """`work`, if one template may take that much."""
    if work > limits.TEMPLATE_WORK:
        raise TemplateLimitError(f"it takes more than the limit of {limits.TEMPLATE_WORK:,} steps and characters")
    return work


def check_depth(depth: int) -> None:
    if depth > limits.NESTING // 2:
        raise TemplateLimitError(f"it is nested deeper than the limit of {limits.NESTING // 2} levels")
