"""The names that a policy compares a fact with, as in `cluster == "prod"`."""

import fnmatch
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from quota_lint.model.origin import Origin
from quota_lint.model.patterns import compile_pattern
from quota_lint.model.typos import closest
from quota_lint.model.unmatched import Unmatched, nearest_fix

# The facts whose values are names that the repository chooses.
NAMED_FACTS = ("cluster", "namespace", "name", "storage_class")


class NameTest(NamedTuple):
    fact: str
    text: str
    origin: Origin
    is_pattern: bool
    is_negated: bool

    def unmatched(self, noun: str, names: Collection[str], must_exist: bool) -> Iterator[Unmatched]:
        """The names or patterns in this test that match none of `names`.

        Unless the name `must_exist`, only a typo for another is reported, since a rule may forbid what is absent.
        """
        if not self.is_pattern:
            if self.text not in names and (must_exist or closest(self.text, names)):
                yield Unmatched.name(noun, self.text, self.origin, names)
            return
        for pattern in [self.text] if re.search(r"[(\[\\]", self.text) else filter(None, self.text.split("|")):
            if any(map(compile_pattern(pattern, self.origin).fullmatch, names)):
                continue
            problem = f"the RE2 pattern `{pattern}` matches no {noun}'s whole name"
            if fnmatch.filter(names, pattern):
                yield Unmatched(problem, self.origin, "write `.*` for any text, and `.` for one character", True)
            elif must_exist or closest(pattern, names):
                yield Unmatched(problem, self.origin, nearest_fix(pattern, names))
