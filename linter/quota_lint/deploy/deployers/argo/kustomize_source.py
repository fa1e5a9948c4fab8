"""The edits that Argo CD makes to a kustomization before it builds it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from quota_lint.deploy.deployers.argo.build_variables import optional_text
from quota_lint.deploy.deployers.argo.placeholders import not_known
from quota_lint.deploy.deployers.overlay_edits import deep_merged, picked
from quota_lint.deploy.discovery.index import text_of
from quota_lint.deploy.loading import Loader
from quota_lint.deploy.rewriting import rewritten
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap
from quota_lint.model.values import Map, Seq
from quota_lint.render.helm.release import UNKNOWN
from quota_lint.render.kustomize.kustomization import find_kustomization, read_kustomization
from quota_lint.source.documents import embedded_documents
from quota_lint.source.scalars import Dialect


class KustomizeEdits:
    """The `edits` that a source's options make to the overlay in `folder`, and the `gaps` that they leave."""

    def __init__(self, loader: Loader, folder: str, options: Map, expand: Callable[[str], str]) -> None:
        self._loader = loader
        self._folder = folder
        self._options = options
        self._expand = expand
        self.edits = picked(options, {name: name for name in ("namespace", "namePrefix", "nameSuffix")})
        self.gaps: list[Gap] = []
        self._written = Map.of(options.origin())
        with suppress(InputError):  # the build reports it
            self._written = read_kustomization(loader.reader, folder)
        self._add("images", self._image, options.texts)
        self._add("replicas", self._replicas, options.maps)
        self._add("patches", self._patch, options.maps)
        self._add("components", self._component, options.texts)
        self._add_labels()
        self._add_annotations()
        self._set_capabilities()

    def _add(self, key: str, convert: Callable[[Any], Iterator[Any]], read: Callable[[str], list[Any]]) -> None:
        """Adds to one of the kustomization's lists. `convert` gives nothing for an entry that is left out."""
        if read(key):
            written = self._options.seq(key)
            entries = [(made, origin) for entry, origin in written.entries() for made in convert(entry)]
            self.edits.put(key, written.holding(entries), self._options.origin(key))

    def _image(self, text: str) -> Iterator[Map]:
        """The entry for `old=new:tag@digest`, of which one name is needed. A `*` keeps what the kustomization has."""
        old, _, new = self._expand(text).rpartition("=")
        tagged, _, digest = new.partition("@")
        name, tag = tagged.rsplit(":", 1) if ":" in tagged.rpartition("/")[2] else (tagged, "")
        parts = {"name": old or name, "newName": name, "newTag": tag, "digest": digest}
        before: dict[str, Any] = next(
            (entry for entry in self._written.maps("images") if entry.get("name") == parts["name"]), {}
        )
        kept = {key: before.get(key) if part == "*" else part for key, part in parts.items()}
        yield Map.of(self._options.origin("images"), {key: part for key, part in kept.items() if part})

    def _replicas(self, entry: Map) -> Iterator[Map]:
        """The entry for a replica count. Argo CD takes it as text too, which is all that a template can give."""
        count = optional_text(entry, "count")
        if UNKNOWN in count + entry.text("name"):
            self.gaps.append(not_known("this replica count", entry.origin("count"))._replace(hides_defaults=False))
        elif re.fullmatch(r"[0-9]{1,9}", count):
            yield entry.fork().put("count", int(count), entry.origin("count"))
        else:
            raise entry.wrong("count", "a whole number")

    def _patch(self, entry: Map) -> Iterator[Map]:
        text, origin = entry.text("patch"), entry.origin("patch")
        is_usable = UNKNOWN not in f"{entry.text('path')}{entry.map('target')}"
        if UNKNOWN in text:
            try:
                documents = embedded_documents(text, origin, Dialect.KUBECTL)
                is_usable &= all(isinstance(document.value, Map | Seq) for document in documents)
            except InputError:
                is_usable = False
        if is_usable:
            yield entry
        else:
            self.gaps.append(not_known("this patch", origin))

    def _component(self, path: str) -> Iterator[str]:
        tree, origin = self._loader.reader.tree, self._options.origin("components")
        if UNKNOWN in path:
            self.gaps.append(not_known("the path of this component", origin))
        elif path not in self._written.seq("components") and not (
            self._options.flag("ignoreMissingComponents") and not tree.type_of(tree.resolve(self._folder, path, origin))
        ):
            yield path

    def _add_labels(self) -> None:
        options, origin = self._options, self._options.origin("commonLabels")
        if not (labels := self._expanded(options.map("commonLabels"))):
            return
        in_templates = options.flag("labelIncludeTemplates")
        if options.flag("labelWithoutSelector"):
            self.edits.put("labels", Seq.of(origin, [{"pairs": labels, "includeTemplates": in_templates}]), origin)
            for entry in self._written.maps("labels"):
                if not entry.flag("includeSelectors") and entry.flag("includeTemplates") == in_templates:
                    self._refuse_repeats(labels, entry.map("pairs"), "forceCommonLabels")
            return
        if in_templates:
            self._refuse("labelIncludeTemplates needs labelWithoutSelector", options, "labelIncludeTemplates")
        self.edits.put("commonLabels", labels, origin)
        self._refuse_repeats(labels, self._written.map("commonLabels"), "forceCommonLabels")

    def _add_annotations(self) -> None:
        if annotations := self._options.map("commonAnnotations"):
            added = self._expanded(annotations) if self._options.flag("commonAnnotationsEnvsubst") else annotations
            self.edits.put("commonAnnotations", added, self._options.origin("commonAnnotations"))
            self._refuse_repeats(annotations, self._written.map("commonAnnotations"), "forceCommonAnnotations")

    def _expanded(self, pairs: Map) -> Map:
        expanded: Map = rewritten(pairs, "$", lambda text, origin: (self._expand(text), origin))
        return expanded

    def _refuse_repeats(self, added: Map, written: Map, force: str) -> None:
        for key in added:
            if key in written and not self._options.flag(force):
                self._refuse(f"{self._folder} already sets {key}, which Argo CD refuses without {force}", added, key)

    def _refuse(self, message: str, holder: Map, key: str) -> None:
        self.gaps.append(Gap.of(InputError(message, holder.origin(key)))._replace(hides_defaults=False))

    def _set_capabilities(self) -> None:
        """Gives `kubeVersion` and `apiVersions` to the overlay's own charts. Those of its bases are out of reach."""
        if not (given := picked(self._options, {name: name for name in ("kubeVersion", "apiVersions")})):
            return
        if charts := self._written.maps("helmCharts"):
            entries = self._written.seq("helmCharts").holding((deep_merged(one, given), one.origin()) for one in charts)
            self.edits.put("helmCharts", entries, self._written.origin("helmCharts"))
        reader, name = self._loader.reader, next(iter(given))
        for node in self._loader.includes.beneath([self._loader.node(self._folder)]):
            file = find_kustomization(reader.tree, node.name) if node.kind == "overlay" else None
            if file and node.name != self._folder and "helmCharts" in text_of(reader, file):
                message = f"the charts of {node.name} are rendered without this {name}"
                self.gaps.append(Gap(Cause.UNSUPPORTED_FIELD, message, given.origin(name), hides_defaults=False))
