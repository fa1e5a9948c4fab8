"""The rules by which a path that no deployer reaches is left out. Each gives its reason."""

import posixpath
import re
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from quota_lint.deploy.bundles import Bundle
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.interface import folder_of
from quota_lint.deploy.discovery.conventions import is_base
from quota_lint.deploy.discovery.index import text_of
from quota_lint.deploy.discovery.unparsed import named_namespaces, other_format
from quota_lint.deploy.kinds import QUOTA_AND_LIMIT_KINDS
from quota_lint.deploy.patch_files import unlisted_patches
from quota_lint.deploy.quota_sources.sources import may_generate, source_kinds
from quota_lint.model.cluster import UNNAMED
from quota_lint.model.graph import PARTS, Node
from quota_lint.model.objects import GARDEN_KINDS
from quota_lint.model.regex import regex
from quota_lint.render.kustomize.kustomization import find_kustomization
from quota_lint.source.tree import is_within, join, lineage, parent

_COMMENTED_ENTRY = regex(r"""^\s*#+\s*-\s*(?:path:\s*)?["']?([\w./-]+)""", re.MULTILINE)


class LeftOut(NamedTuple):
    """Why a path is not counted."""

    reason: str  # a clause that follows "because"
    may_be_applied: bool  # nothing shows that it is not applied by hand, so a namespace that it names is partial


_UNUSED_BASE = LeftOut("it is a base that no overlay includes", False)


class LeftOutRules:
    """`reached` holds the paths that deployers deploy or search."""

    def __init__(self, context: DeployContext, reached: set[str]) -> None:
        self._context = context
        self._inventory = context.inventory
        self._reader = context.loader.reader
        self._reached = reached

    def by_path(self, node: Node) -> LeftOut | None:
        """Why a path is left out for its name or place, if it is. Nothing is loaded."""
        if hint := self._inventory.left_out_by(node):
            what = "an example or a copy" if hint.is_example else "something that is not deployed"
            return LeftOut(f"the name of {hint.path} marks it as {what}", not hint.is_example)
        if node.kind == "chart" or node.name in self._inventory.scan.given:
            return None
        if other_format(node.name) and (made := self._made_from(node.name)):
            return LeftOut(f"{made}, which is made from it, is read in its place", False)
        if (reason := self._passed_over(node)) and (overlay := self._commented_out_in(node)):
            return LeftOut(f"it is commented out in the kustomization in {overlay}", False)
        if reason and (self._is_beside_deployed(node) or not self.holds_quota(node)):
            return LeftOut(reason, not is_base(node.name))
        if self._reached and is_base(node.name) and not self.holds_quota(node):
            return _UNUSED_BASE
        return None

    def by_contents(self, bundles: list[Bundle], deployed: list[Bundle]) -> dict[Node, LeftOut]:
        """The bundles that are left out for what they hold. A path that was asked for by name always counts."""
        given = self._inventory.scan.given - {"."}
        own = [each for each in bundles if given.isdisjoint((each.node.name, folder_of(each.node)))]
        has_workloads = any(each.is_built and each.workloads for each in (*deployed, *bundles))
        bases = [
            each.node
            for each in own
            if each.node.kind == "overlay" and is_base(each.node.name)
            if (self._reached if each.workloads else has_workloads and each.quota_namespaces == {UNNAMED})
        ]
        patches = unlisted_patches(own, (*deployed, *bundles))
        patch = LeftOut("it is a patch for a workload that is counted, and no kustomization lists it", False)
        return dict.fromkeys(bases, _UNUSED_BASE) | {each.node: patch for each in patches}

    def holds_quota(self, node: Node) -> bool:
        """Whether an overlay, or the folder of a file, has a quota, a LimitRange, their source or a Gardener object."""
        return node in self._quota_holders or (node.kind == "file" and parent(node.name) in self._quota_folders)

    def may_name(self, node: Node, namespaces: Collection[str]) -> bool:
        """Whether a path is worth loading to see if it puts something in one of these namespaces."""
        if self._context.config.namespace in namespaces:
            return True
        for part in self._context.loader.includes.beneath([node]):
            file = find_kustomization(self._reader.tree, part.name) if part.kind == "overlay" else part.name
            text = text_of(self._reader, file or "") if part.kind in ("overlay", "file") else ""
            if not text or (names := named_namespaces(text)) is None or any(name in namespaces for name in names):
                return True
        return False

    @cached_property
    def _quota_holders(self) -> dict[Node, None]:
        written = self._inventory.holders(QUOTA_AND_LIMIT_KINDS) | self._inventory.holders(GARDEN_KINDS)
        definitions = self._context.kinds.definitions
        sources = (one for one in self._inventory.written(source_kinds(definitions)) if may_generate(one, definitions))
        return written | self._context.graph.above((Node("file", one.origin.path) for one in sources), *PARTS)

    @cached_property
    def _quota_folders(self) -> set[str]:
        return {parent(node.name) for node in self._quota_holders if node.kind == "file"}

    @cached_property
    def _deployed_folders(self) -> set[str]:
        return {parent(path) for path in self._reached if self._reader.tree.is_file(path)}

    def _made_from(self, template: str) -> str:
        """The file that a template makes, such as `web.yaml` for `web.yaml.tpl`, if it has as many objects."""
        made = template.rpartition(".")[0]
        if made not in self._inventory.scan.files:
            return ""
        return (
            made if text_of(self._reader, made).count("kind") >= text_of(self._reader, template).count("kind") else ""
        )

    def _passed_over(self, node: Node) -> str:
        """Why a path is left out, if it is beneath an overlay or a deployed folder that does not take it."""
        if node.kind == "file" and (overlay := self._inventory.unlisted.get(node.name)):
            return f"the kustomization in {overlay} does not list it"
        folder = next((above for above in lineage(parent(node.name)) if above in self._reached), ".")
        return f"Flux or Argo CD deploys {folder} without it" if folder != "." or self._is_beside_deployed(node) else ""

    def _is_beside_deployed(self, node: Node) -> bool:
        """Whether a file shares its folder with one that a deployer or a kustomization takes."""
        is_listed = node.name in self._inventory.unlisted and self._inventory.is_beside_listed(node.name)
        return node.kind == "file" and (is_listed or parent(node.name) in self._deployed_folders)

    def _commented_out_in(self, node: Node) -> str:
        """The overlay above a path whose kustomization has it, or its folder, on a line such as `# - web.yaml`."""
        for folder in lineage(parent(node.name)):
            if folder in self._inventory.overlays:
                text = text_of(self._reader, find_kustomization(self._reader.tree, folder) or "")
                entries = (posixpath.normpath(join(folder, entry)) for entry in _COMMENTED_ENTRY.findall(text))
                if any(self._switches_off(entry, folder, node.name) for entry in entries):
                    return folder
        return ""

    def _switches_off(self, entry: str, overlay: str, path: str) -> bool:
        """Whether a commented entry covers a path. `# - web/ks.yaml` covers all of `web`, which it would deploy."""
        is_deployer = entry in self._inventory.index.holding(self._context.kinds.entries)
        off = parent(entry) if is_deployer and parent(entry) != overlay else entry
        return off != overlay and is_within(off, overlay) and is_within(path, off)
