"""A list whose items are looked up by the names that they concern."""

from collections.abc import Callable, Collection, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")

Names = Collection[str] | None  # None stands for every name


class Indexed(Generic[T]):
    def __init__(self, items: Sequence[T], names_of: Callable[[T], Names]) -> None:
        self.items = items
        self._positions: dict[str | None, list[int]] = {}
        for position, names in enumerate(map(names_of, items)):
            for name in [None] if names is None else names:
                self._positions.setdefault(name, []).append(position)

    def sharing(self, names: Names) -> Sequence[T]:
        """The items that have one of the names, in their order."""
        if names is None:
            return self.items
        positions = {position for name in (None, *names) for position in self._positions.get(name, ())}
        return [self.items[position] for position in sorted(positions)]
