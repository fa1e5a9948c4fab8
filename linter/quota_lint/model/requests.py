"""An object on its way into a cluster, as a policy or a webhook sees it."""

from typing import NamedTuple

from quota_lint.model.errors import UndecidedError
from quota_lint.model.objects import NAMESPACE, GroupKind, Object
from quota_lint.model.origin import Origin
from quota_lint.model.selectors import NAME_LABEL, Selector
from quota_lint.model.values import Map


class Request(NamedTuple):
    kind: GroupKind
    name: str
    body: Map
    namespace: "Request | None" = None  # None for a Namespace itself
    metadata_unknown: bool = False  # it may have labels and annotations that git does not show

    @classmethod
    def for_namespace(cls, name: str, manifest: Object | None, origin: Origin) -> "Request":
        """The request for a Namespace. `origin` is blamed where it has no manifest. Raises InputError."""
        body = manifest.body if manifest else Map.of(origin, {"kind": NAMESPACE[1], "metadata": {"name": name}})
        metadata, at = body.map("metadata"), body.origin("metadata")
        metadata.map("annotations")  # so that a wrong type is told here, and once
        labels = metadata.map("labels").fork().put(NAME_LABEL, name, at)
        body = body.fork().put("metadata", metadata.fork().put("labels", labels, at), at)
        return cls(NAMESPACE, name, body, metadata_unknown=manifest is None)

    @property
    def namespace_name(self) -> str:
        return (self.namespace or self).name

    @property
    def labels(self) -> Map:
        """The labels that git shows."""
        return self.body.map("metadata", "labels")

    @property
    def annotations(self) -> Map:
        return self.body.map("metadata", "annotations")

    def marks(self, field: str) -> Map:
        """All of its `labels` or `annotations`. Raises UndecidedError if git does not show them."""
        if self.metadata_unknown:
            raise self.unknown(field)
        return self.body.map("metadata", field)

    def labels_for(self, selector: Selector) -> Map:
        """The labels to test with `selector`. Raises UndecidedError if it needs some that git does not show."""
        shown = all(each.key in self.labels for each in selector.requirements)
        return self.labels if shown else self.marks("labels")

    def matches(self, selector: Selector) -> bool:
        return selector.matches(self.labels_for(selector))

    def unknown(self, field: str) -> UndecidedError:
        return UndecidedError(f"no manifest shows the {field} of the {self.kind[1]}", self.body.origin())
