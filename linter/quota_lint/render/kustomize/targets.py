"""Picks out the objects that a patch or a replacement is aimed at."""

from collections.abc import Callable, Collection, Hashable, Iterator
from itertools import product
from operator import attrgetter
from typing import NamedTuple

from quota_lint.model.patterns import compile_pattern
from quota_lint.model.regex import regex
from quota_lint.model.selectors import Selector
from quota_lint.model.values import Map
from quota_lint.render.kustomize.accumulator import Accumulator
from quota_lint.render.kustomize.edits import as_texts
from quota_lint.render.kustomize.resource import Id, Resource

_PARTS: dict[str, Callable[[Id], str]] = {
    path.removeprefix("gvk."): attrgetter(path)
    for path in ("gvk.group", "gvk.version", "gvk.kind", "name", "namespace")
}
_SELECTORS = {"labelSelector": "labels", "annotationSelector": "annotations"}
_LITERAL = regex(r"[\w:/-]*")
_LITERAL_START = regex(r"\^?((?:[\w:/-](?![*?{]))*)")
_CHOICES = regex(r"\^?\(([^()\[\\]*)\)\$?|([^()\[\\]*)")
_FEW = 8  # candidates, among which a further index would not pay


class PatchTarget:
    """What a `target` picks. Each field is a pattern for the whole value, or with `exact` the value; "" is any."""

    def __init__(self, selector: Map, exact: bool = False) -> None:
        self._exact = exact
        self._patterns = {field: text for field in _PARTS if (text := selector.text(field))}
        self._literals = {field: text for field, text in self._patterns.items() if exact or _LITERAL.fullmatch(text)}
        self._tests: dict[str, Callable[[str], object]] = {field: text.__eq__ for field, text in self._literals.items()}
        for field in (field for field in self._patterns if field not in self._literals):
            self._tests[field] = compile_pattern(f"^(?:{self._patterns[field]})$", selector.origin(field)).search
        self.selectors = {
            section: Selector.parse(text, selector.origin(field))
            for field, section in _SELECTORS.items()
            if (text := selector.text(field))
        }

    @property
    def names_ids(self) -> bool:
        return bool(self._patterns)

    def patched(self, gathered: Accumulator) -> list[tuple[int, Resource]]:
        """The resources that a patch reaches: by their present kind, and original or present name and namespace."""

        def is_patched(resource: Resource) -> bool:
            for field, test in self._tests.items():
                part = _PARTS[field]
                if not (test(part(resource.id)) or (field in ("name", "namespace") and test(part(resource.original)))):
                    return False
            return self.has_labels(resource)

        return gathered.among(self._candidates(gathered), is_patched)

    def selected(self, gathered: Accumulator) -> list[tuple[int, Resource]]:
        """The resources that anything but a patch reaches: by any id that they have had."""
        return gathered.among(self._candidates(gathered), lambda found: self.has_id(found) and self.has_labels(found))

    def has_id(self, resource: Resource) -> bool:
        ids = *resource.previous, _as_stated(resource, "default" if self._exact else "")
        return any(all(test(_PARTS[field](found)) for field, test in self._tests.items()) for found in ids)

    def has_labels(self, resource: Resource) -> bool:
        return all(selector.matches(_labels(resource, section)) for section, selector in self.selectors.items())

    def _candidates(self, gathered: Accumulator) -> Collection[int]:
        best: Collection[int] = gathered.resources
        lookups = self._lookups(gathered)
        while len(best) > _FEW and (found := next(lookups, None)) is not None:
            best = min(best, found, key=len)
        return best

    def _lookups(self, gathered: Accumulator) -> Iterator[Collection[int]]:
        """Sets of slots that each hold every match, the cheapest first."""
        fields = tuple(field for field in ("kind", "name", "namespace") if field in self._literals)
        if fields:
            yield gathered.lookup(_Fields(fields), tuple(self._literals[field] for field in fields))
        for field, pattern in self._patterns.items():
            if field not in self._literals and all(starts := _starts(pattern)):
                yield {slot for start in starts for slot in gathered.lookup(_Start(field, len(start)), start)}
        for section, selector in self.selectors.items():
            index = _Labels(section, self._literals.get("kind", ""))
            for key, operator, values in selector.requirements:
                if operator in ("In", "Exists"):
                    yield {slot for value in values or [None] for slot in gathered.lookup(index, (key, value))}


def _as_stated(resource: Resource, no_namespace: str = "default") -> Id:
    """The present id, with the namespace that the object states, whether or not its kind has one."""
    found, stated = resource.id, resource.namespace or no_namespace
    return found if found.namespace == stated else Id(found.gvk, found.name, stated)


def _labels(resource: Resource, section: str) -> Map:
    return as_texts(resource.body.get().map("metadata", section))


def _starts(pattern: str) -> list[str]:
    """Texts, with one of which every match begins."""
    choices = [pattern]
    if "|" in pattern:
        found = _CHOICES.fullmatch(pattern)
        choices = (found[1] or found[2]).split("|") if found else [""]
    return [start[1] if (start := _LITERAL_START.match(choice)) else "" for choice in choices]


class _Fields(NamedTuple):
    fields: tuple[str, ...]

    def __call__(self, resource: Resource) -> Iterator[Hashable]:
        """Every mix of old and new values, since a patch may pair an old name with a new namespace."""
        ids = *resource.ids, _as_stated(resource)
        return product(*[set(map(_PARTS[field], ids)) for field in self.fields])


class _Start(NamedTuple):
    field: str
    length: int

    def __call__(self, resource: Resource) -> Iterator[Hashable]:
        return (_PARTS[self.field](found)[: self.length] for found in (*resource.ids, _as_stated(resource)))


class _Labels(NamedTuple):
    section: str
    kind: str  # so that no other kind's body is built

    def __call__(self, resource: Resource) -> Iterator[Hashable]:
        if not self.kind or any(found.gvk.kind == self.kind for found in resource.ids):
            for key, value in _labels(resource, self.section).items():
                yield from ((key, value), (key, None))
