"""Keeps track of what git does not show, from where it enters a helmfile to the releases that it reaches."""

import re
from collections.abc import Iterator
from typing import Any

from quota_lint.deploy.deployers.releases import unread_values
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq
from quota_lint.render.gotemplate.values import Unknown
from quota_lint.render.helm.release import UNKNOWN, ListItem

PLACEHOLDER = re.compile(r"(__unknown_[0-9]{1,9}__)")  # plain text to YAML, wherever it stands

_SECRET_REFERENCE = re.compile(r"(?:secret)?ref\+\w+://")


class Unknowns:
    """The placeholders of one run, each with the gap that explains it."""

    def __init__(self) -> None:
        self._gaps: dict[str, Gap] = {}
        self._branches: dict[str, str] = {}

    def value(self, message: str, origin: Origin) -> Unknown:
        """A placeholder for one value. It goes to Helm as unknown, so it hides nothing else."""
        return self.standing_for(unread_values(message, origin)._replace(hides_defaults=False))

    def standing_for(self, gap: Gap) -> Unknown:
        self._gaps[name := Unknown(f"__unknown_{len(self._gaps)}__")] = gap
        return name

    def items(self, cause: str, branches: str) -> Unknown:
        """A placeholder for the list items that a template may or may not write. `branches` is their text."""
        gap = next(self.gaps_in(cause), None)
        if gap is None:  # the repository's own text looks like a placeholder
            return Unknown(cause)
        self._branches[name := self.standing_for(gap._replace(hides_defaults=True))] = branches
        return name

    def branches(self, item: object) -> str | None:
        """The text of the list items that this one stands for, if it stands for any."""
        return self._branches.get(item) if isinstance(item, str) else None

    def gaps_in(self, value: Any) -> Iterator[Gap]:
        if isinstance(value, str):
            yield from (self._gaps[name] for name in PLACEHOLDER.findall(value) if name in self._gaps)
        elif isinstance(value, dict | list):
            for part in (*value, *value.values()) if isinstance(value, dict) else value:
                yield from self.gaps_in(part)

    def known(self, value: Any) -> Any:
        """The value. Raises OutOfReachError if any of it is unknown."""
        for gap in self.gaps_in(value):
            raise OutOfReachError(gap._replace(hides_defaults=True))
        return value

    def for_helm(self, value: Any, origin: Origin, gaps: list[Gap]) -> Any:
        """Values with Helm's placeholder for ours. Unknown keys and list items are left out, and all go in `gaps`."""
        if isinstance(value, str):
            if _SECRET_REFERENCE.search(value):
                value = self.value("this value is a reference to a secret", origin)
            gaps += (own := list(self.gaps_in(value)))
            return PLACEHOLDER.sub(UNKNOWN, value) if own else value
        if isinstance(value, Seq):
            items = [(self.for_helm(item, at, gaps), at, item) for item, at in value.entries()]
            kept = value.holding((new, at) for new, at, old in items if self.branches(old) is None)
            return ListItem.of(value.origin(), kept) if isinstance(value, ListItem) else kept
        if not isinstance(value, Map):
            return value
        result = value.fork()
        for key, inner in value.items():
            if own := list(self.gaps_in(key)):
                gaps += [gap._replace(hides_defaults=True) for gap in own]
                del result[key]
            else:
                result[key] = self.for_helm(inner, value.origin(key), gaps)
        return result


def may_hold_unknowns(text: str) -> bool:
    return "__unknown_" in text or "ref+" in text
