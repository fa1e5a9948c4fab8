"""Our own regular expressions. Compiling them all on import would take a tenth of a small run, which uses few."""

import re
from typing import AnyStr, cast


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Like `re.compile`, but done on first use."""
    return cast("re.Pattern[AnyStr]", _Deferred(pattern, flags))


class _Deferred:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        setattr(self, name, method := getattr(re.compile(self.pattern, self._flags), name))
        return method
