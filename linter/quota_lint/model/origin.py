"""Where a value was written.

Almost no value is ever blamed, so an Origin is only a handle. Lines and columns are worked out when asked for.
"""

from typing import NamedTuple, Protocol

Key = str | int


class Place(NamedTuple):
    """Part of one line. The path is relative to the boundary; columns count from 1, and `end` is one past the last."""

    path: str
    line: int = 1
    column: int = 1
    end: int = 2

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Label(NamedTuple):
    """A place, and what it has to do with a finding."""

    place: Place
    message: str


class Written(NamedTuple):
    """One entry of a map or list, as it stands in its file."""

    place: Place  # the key, and its value too when that is a scalar on the same line
    text: str = ""  # a scalar's text before it is given a type
    style: str = ""  # a scalar's quote or block indicator
    editable: Place | None = None  # the characters of a scalar that can be rewritten to change it
    via: Label | None = None  # a second place that had a hand in the value: a template, a variable's use
    block: Place | None = None  # for a `|` scalar, where its first line starts


class Locator(Protocol):
    """Knows the layout of one document, whose maps and lists are numbered in the order in which they open."""

    @property
    def path(self) -> str: ...

    def locate(self, node: int, key: Key | None) -> Written:
        """The entry `key` of collection `node`; with no key, the entry that holds that collection."""


class Origin(NamedTuple):
    document: Locator
    node: int = 0
    key: Key | None = None

    @classmethod
    def at(cls, place: Place) -> "Origin":
        return cls(_Fixed(place))

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def written(self) -> Written:
        return self.document.locate(self.node, self.key)

    @property
    def place(self) -> Place:
        return self.written.place

    def through(self, use: "Origin", message: str) -> "Origin":
        """This origin, for a value that reaches its field by way of `use`: a variable or a template."""
        return Origin(_Indirect(self, use, message))


class _Fixed(NamedTuple):
    place: Place

    @property
    def path(self) -> str:
        return self.place.path

    def locate(self, node: int, key: Key | None) -> Written:
        return Written(self.place)


class _Indirect(NamedTuple):
    source: Origin
    use: Origin
    message: str

    @property
    def path(self) -> str:
        return self.source.path

    def locate(self, node: int, key: Key | None) -> Written:
        return self.source.written._replace(editable=None, block=None, via=Label(self.use.place, self.message))
