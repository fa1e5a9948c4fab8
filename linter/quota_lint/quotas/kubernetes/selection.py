"""Which of a cluster's namespaces a label selector picks."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from quota_lint.model.namespace import Namespace
from quota_lint.model.pods import NOTHING
from quota_lint.model.selectors import NAME_LABEL, Selector


class NamespaceSelector(NamedTuple):
    labels: Selector
    annotations: Mapping[str, object] = NOTHING

    @property
    def needs_manifest(self) -> bool:
        return bool(self.annotations) or any(each.key != NAME_LABEL for each in self.labels.requirements)


class _Entry(NamedTuple):
    namespace: Namespace
    labels: Mapping[str, object]
    annotations: Mapping[str, object] | None  # None if the repository has no manifest for it


class NamespaceIndex:
    """A cluster's namespaces by label and annotation, since it may have as many tenants as namespaces."""

    def __init__(self, namespaces: Iterable[Namespace]) -> None:
        self._entries = list(map(_entry, namespaces))
        self._marked: dict[tuple[str, str], list[_Entry]] = {}
        for entry in self._entries:
            for key, value in (*entry.labels.items(), *(entry.annotations or {}).items()):
                if isinstance(value, str):
                    self._marked.setdefault((key, value), []).append(entry)
        self.unlabelled = [
            each.namespace for each in self._entries if each.annotations is None and each.namespace.workloads
        ]

    def select(self, selectors: Sequence[NamespaceSelector]) -> list[Namespace]:
        found = {
            entry.namespace for selector in selectors for entry in self._candidates(selector) if _picks(selector, entry)
        }
        return sorted(found, key=lambda namespace: namespace.name)

    def _candidates(self, selector: NamespaceSelector) -> Iterable[_Entry]:
        wanted = [(each.key, each.values) for each in selector.labels.requirements if each.operator == "In"]
        wanted += [(key, (str(value),)) for key, value in selector.annotations.items()]
        narrowed = (
            [entry for value in values for entry in self._marked.get((key, value), ())] for key, values in wanted
        )
        return min(narrowed, key=len, default=self._entries)


def _entry(namespace: Namespace) -> _Entry:
    name = {NAME_LABEL: namespace.name}
    if definition := namespace.definition:
        with namespace.reading(definition):
            return _Entry(namespace, {**definition.labels, **name}, definition.annotations)
    return _Entry(namespace, name, None)


def _picks(selector: NamespaceSelector, entry: _Entry) -> bool:
    if entry.annotations is None:
        return not selector.needs_manifest and selector.labels.matches(entry.labels)
    annotated = all(entry.annotations.get(key) == value for key, value in selector.annotations.items())
    return annotated and selector.labels.matches(entry.labels)
