"""The classes and cluster templates of the whole tree, for a cluster that refers to one and does not deploy it."""

from collections.abc import Mapping, Sequence

from quota_lint.model.objects import GroupKind, Object


class Library:
    def __init__(self, definitions: Mapping[tuple[GroupKind, str], Sequence[Object]]) -> None:
        self._definitions = definitions
        self._agreed: dict[tuple[GroupKind, str], Object | None] = {}

    def named(self, kind: GroupKind, name: str) -> Sequence[Object]:
        return self._definitions.get((kind, name), ())

    def of_kind(self, kind: GroupKind) -> list[Object]:
        return [each for (other, _), found in self._definitions.items() if other == kind for each in found]

    def agreed(self, kind: GroupKind, name: str) -> Object | None:
        """The first definition of that name, if all of them say the same."""
        if (kind, name) not in self._agreed:
            found = self.named(kind, name)
            alike = found and all(_substance(other) == _substance(found[0]) for other in found[1:])
            self._agreed[kind, name] = found[0] if alike else None
        return self._agreed[kind, name]


def _substance(definition: Object) -> dict[str, object]:
    return {
        key: value for key, value in definition.body.items() if key not in ("apiVersion", "metadata", "description")
    }
