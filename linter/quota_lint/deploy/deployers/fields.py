"""Accounts for every field of a deployer, so that none is passed over unsaid."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.typos import closest
from quota_lint.model.values import Map

_UNKNOWN_FIX = "correct the name, or upgrade quota-lint if the field is newer than it"


class Fields:
    """The fields that one map of a deployer may have. A field that is not listed is a gap.

    `followed` and `harmless` hold names, separated by spaces: the fields that are evaluated, and those that have no
    bearing on a quota. Neither is looked into. `unfollowed` gives, for each field that bears on a quota and is not
    evaluated, the end of the sentence "X sets FIELD, ...". Any other keyword is a followed field that holds a map,
    or a list of maps, with Fields of its own.
    """

    def __init__(
        self, followed: str = "", harmless: str = "", unfollowed: Mapping[str, str] | None = None, **nested: Fields
    ) -> None:
        self.followed = frozenset(followed.split())
        self.harmless = frozenset(harmless.split())
        self.unfollowed = unfollowed or {}
        self.nested = nested

    @property
    def names(self) -> set[str]:
        return {*self.followed, *self.harmless, *self.unfollowed, *self.nested}

    def gaps(self, values: Map, subject: object, prefix: str = "") -> Iterator[Gap]:
        """A gap for each field that is set and is unfollowed or unknown. The caller says in which namespaces."""
        for name, value in values.items():
            if name in self.followed or name in self.harmless or value in (None, "", [], {}):
                continue
            if name in self.nested:
                for item in value if isinstance(value, list) else [value]:
                    if isinstance(item, Map):  # whoever reads the field reports any other type
                        yield from self.nested[name].gaps(item, subject, f"{prefix}{name}.")
            elif name in self.unfollowed:
                if value is False:
                    continue
                message = f"{subject} sets {prefix}{name}, {self.unfollowed[name]}"
                yield Gap(Cause.UNSUPPORTED_FIELD, message, values.origin(name), hides_defaults=False)
            else:
                message = f"{subject} sets {prefix}{name}, which is not a known field"
                if meant := closest(name, self.names):
                    message += f"; did you mean `{meant}`?"
                yield Gap(Cause.UNKNOWN_FIELD, message, values.origin(name), _UNKNOWN_FIX, hides_defaults=False)
