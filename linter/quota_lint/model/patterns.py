"""Regular expressions that come from the repository."""

from functools import lru_cache
from re import Pattern
from typing import cast

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin


def compile_pattern(pattern: str, origin: Origin) -> Pattern[str]:
    """Compiles with RE2: it is Go's syntax, which Kubernetes tools use, and no pattern can make it hang."""
    compiled = _compile(pattern)
    if isinstance(compiled, str):
        raise InputError(f"not a valid RE2 pattern: {compiled}", origin)
    return compiled


@lru_cache(maxsize=1024)
def _compile(pattern: str) -> Pattern[str] | str:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return cast("Pattern[str]", re2.compile(pattern, options))
    except re2.error as error:
        return str(error.args[0].decode(errors="replace"))
