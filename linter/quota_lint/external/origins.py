"""Origins for what is read as context. Their paths start at this repository's boundary, and none can be edited."""

import os
from typing import Any, NamedTuple

from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import Object
from quota_lint.model.origin import Key, Label, Locator, Origin, Place, Written
from quota_lint.model.values import Map, Seq
from quota_lint.source.documents import Document
from quota_lint.source.layout import Entry
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import Dialect
from quota_lint.source.tree import Tree, relative_path


class ReadOnlyDocument(Document):
    __slots__ = ()

    def written(self, entry: Entry) -> Written:
        return super().written(entry)._replace(editable=None)


class Rebase:
    """Turns paths from one folder into paths from another."""

    def __init__(self, old_root: str, new_root: str) -> None:
        self._old_root, self._new_root = old_root, new_root
        self._paths: dict[str, str] = {}
        self._objects: dict[Object, Object] = {}

    def path(self, path: str) -> str:
        if path not in self._paths:
            self._paths[path] = relative_path(os.path.join(self._old_root, path), self._new_root)
        return self._paths[path]

    def place(self, place: Place) -> Place:
        return place._replace(path=self.path(place.path))

    def origin(self, origin: Origin) -> Origin:
        return origin._replace(document=_Rebased(origin.document, self))

    def error(self, error: InputError) -> InputError:
        return type(error)(error.message, self.origin(error.origin))

    def gap(self, gap: Gap) -> Gap:
        return gap._replace(origin=self.origin(gap.origin), owner=gap.owner and self.object(gap.owner), unread_path="")

    def object(self, one: Object) -> Object:
        def body() -> Map:
            try:
                rebased: Map = self._value(one.body)
            except InputError as error:
                raise self.error(error) from None
            return rebased

        if one not in self._objects:
            self._objects[one] = one.with_body(body, self.origin(one.origin))
        return self._objects[one]

    def _value(self, value: Any) -> Any:
        copy: Map | Seq
        if isinstance(value, Map):
            copy = Map({key: self._value(each) for key, each in value.items()})
            copy.edits = value.edits and {key: self.origin(origin) for key, origin in value.edits.items()}
        elif isinstance(value, Seq):
            copy = Seq(map(self._value, value))
            copy.origins = value.origins and list(map(self.origin, value.origins))
        else:
            return value
        copy.document, copy.node = _Rebased(value.document, self), value.node
        return copy


class _Rebased(NamedTuple):
    document: Locator
    rebase: Rebase

    @property
    def path(self) -> str:
        return self.rebase.path(self.document.path)

    def locate(self, node: int, key: Key | None) -> Written:
        written, place = self.document.locate(node, key), self.rebase.place
        via = written.via and Label(place(written.via.place), written.via.message)
        return Written(place(written.place), written.text, written.style, via=via)


class CheckoutReader(Reader):
    """Reads one checkout for the deployers of another, whose paths its origins have."""

    def __init__(self, tree: Tree, rebase: Rebase) -> None:
        super().__init__(tree)
        self._rebase = rebase

    def placed(self, path: str) -> str:
        return self._rebase.path(path)

    def text(self, path: str) -> str:
        try:
            return super().text(path)
        except InputError as error:
            raise self._rebase.error(error) from None

    def _document(self, path: str, text: str, first_line: int, dialect: Dialect) -> Document:
        return ReadOnlyDocument(self.placed(path), text, first_line, dialect)
