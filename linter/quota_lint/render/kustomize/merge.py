"""Strategic merge, as Kustomize does it."""

from typing import Any

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq, type_name
from quota_lint.render.kustomize.edits import changing_values, succeeding
from quota_lint.render.kustomize.keyed_lists import KeyedItem, join, key_of
from quota_lint.render.kustomize.schema import KEYS, MergeShape
from quota_lint.render.kustomize.spelling import Spelling
from quota_lint.source.scalars import WORDS, Dialect, as_text

_DIRECTIVE = "$patch"
_UNKNOWN: dict[str, Any] = {}
_YAML_1_1_WORDS = WORDS[Dialect.KUBECTL].keys() - WORDS[Dialect.KUSTOMIZE].keys()


class Merger:
    """Merges one patch. What it adds is merged with itself, which strips it of nulls and directives."""

    def __init__(self, spelling: Spelling) -> None:
        self._spelling = spelling

    def merge(self, base: Map | None, patch: Map, shape: MergeShape | None, keys: tuple[str, ...] = ()) -> Map | None:
        """A map merged with its patch; None if that deletes it. The `keys` that identify it are not changed."""
        directive = _directive(patch)
        if directive == "delete":
            return None
        if directive:
            patch, is_own = _less_directive(patch), patch is base
            base = patch if is_own else base
        shape = shape or _UNKNOWN
        if base is None or directive == "replace":
            replaced: Map = succeeding(base, self._fields(patch, patch, shape, keys), patch.origin())
            return replaced
        return self._fields(base, patch, shape, keys)

    def _fields(self, base: Map, patch: Map, shape: MergeShape, keys: tuple[str, ...]) -> Map:
        result = base if patch is base else self._tidy(base, shape, patch)
        for key, new in patch.items():
            if (key in keys and new is not None) or (patch is base and isinstance(new, str | int)):
                continue
            old = base.get(key)
            value, origin = self._field(base, patch, key, shape.get(key) or _UNKNOWN)
            if value is old and origin is None and value is not None:
                continue
            result = base.fork() if result is base else result
            if value is None:
                if key in result:
                    result.drop(key, patch.origin(key))
            elif origin is None:
                result[key] = value
            else:
                result.put(key, value, origin)
        return result

    def _field(self, base: Map, patch: Map, key: str, shape: MergeShape) -> tuple[Any, Origin | None]:
        """The new value, or None to remove it, and whom to blame if that is no longer the base."""
        old, new, origin = base.get(key), patch[key], patch.origin(key)
        if new is None:
            return None, None
        if old is not None and type(old) is not type(new) and {type(old), type(new)} & {Map, Seq}:
            raise InputError(f"cannot merge {type_name(new)} into {key}, which is {type_name(old)}", origin)
        blamed = origin if old is None else None
        if type(new) is Map:
            return self.merge(old, new, shape), origin if new.get(_DIRECTIVE) == "replace" else blamed
        if type(new) is Seq and (keys := shape.get(KEYS)) is not None:
            return self._keyed_list(old, new, shape, keys), blamed
        if old is new and base is patch:
            return new, None
        if old is None or type(new) is Seq:
            return new, origin
        return self._spelling.overwrite(old, base.origin(key), new, origin)

    def _keyed_list(self, base: Seq | None, patch: Seq | None, shape: MergeShape, keys: tuple[str, ...]) -> Seq | None:
        marker = next((item for item in patch or () if type(item) is Map and _DIRECTIVE in item), None)
        if base is not None and patch and marker and len(marker) == 1:
            directive, is_own = _directive(marker), patch is base
            if directive == "delete":
                return None
            patch = patch.holding(
                (item, at)
                for item, at in patch.entries()
                if item and (type(item) is not Map or item.get(_DIRECTIVE) != directive)
            )
            base = None if is_own or directive == "replace" else base
        base = patch if base is None else base
        return base if base is None else join(base, patch, keys, lambda old, new: self._item(old, new, shape, keys))

    def _item(self, old: KeyedItem | None, new: KeyedItem | None, shape: MergeShape, keys: tuple[str, ...]) -> Any:
        if not keys:
            return (source := old or new) and source.value
        if new is None:
            merged = old and self._tidy(old.value, shape)
        else:
            merged = self.merge(old.value if old else None, new.value, shape, keys)
        # Kustomize works out the replacement of an entry, then writes the old entry back over it.
        if old and merged is not None and (new is None or new is old or new.value.get(_DIRECTIVE) != "replace"):
            old.value = merged
        if new and _DIRECTIVE in new.value:
            new.value = _less_directive(new.value)  # a port can be visited twice, or outlive its deletion
        return merged

    def _tidy(self, base: Map, shape: MergeShape, patch: Map | dict[str, Any] = _UNKNOWN) -> Map:
        """What any patch does to the fields that it does not name: blank values and repeated entries go."""
        result = base
        for key, old in base.items():
            if key in patch:
                continue
            if type(old) is str:
                may_lack_quotes = old in _YAML_1_1_WORDS or (base.edits and key in base.edits)
                if may_lack_quotes and (origin := self._spelling.requoted(old, base.origin(key))):
                    result = (base.fork() if result is base else result).put(key, old, origin)
                continue
            new = old
            if type(old) is Map:
                new = self._tidy(old, shape.get(key) or _UNKNOWN)
            elif type(old) is Seq and (inner := shape.get(key)) and (keys := inner.get(KEYS)) is not None:
                new = self._tidy_list(old, inner, keys)
            elif base.edits and key in base.edits and self._spelling.is_untyped(base.edits[key]):
                new = as_text(old)
            is_blank = old is None and self._spelling.is_blank(base.origin(key))
            if new is not old or is_blank:
                result = base.fork() if result is base else result
                result[key] = new
                if is_blank:
                    del result[key]
        return result

    def _tidy_list(self, items: Seq, shape: MergeShape, keys: tuple[str, ...]) -> Seq | None:
        if keys and len({key_of(item, keys[:1])[0] for item in items} - {None, ""}) == len(items):
            return changing_values(items, lambda item: self._tidy(item, shape))
        return self._keyed_list(items, None, shape, keys)


def _less_directive(patch: Map) -> Map:
    patch = patch.fork()
    del patch[_DIRECTIVE]
    return patch


def _directive(patch: Map) -> str:
    directive = patch.get(_DIRECTIVE, "")
    if _DIRECTIVE in patch and directive not in ("delete", "replace", "merge"):
        raise InputError("$patch must be delete, replace or merge", patch.origin(_DIRECTIVE))
    return str(directive)
