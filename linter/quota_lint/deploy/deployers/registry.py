"""The deployers that are followed. A package is imported only once one of its kinds or files is met."""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple, cast

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.interface import EntryPoint, FileTool, Tool
from quota_lint.model.graph import Node
from quota_lint.model.objects import GroupKind


class DeployerType(NamedTuple):
    package: str  # beside this module; its `tool` module has `make(context) -> Tool`
    entry_kinds: tuple[str, ...]  # as `Kind.group`: those that say what else in the repository is deployed
    other_kinds: tuple[str, ...] = ()
    entry_files: str = ""  # a pattern for the paths that it starts from; its Tool is then a FileTool


# A bundle with the entry kinds of several belongs to the first.
DEPLOYERS = (
    DeployerType(
        "flux",
        ("Kustomization.kustomize.toolkit.fluxcd.io",),
        ("HelmRelease.helm.toolkit.fluxcd.io", "ResourceSet.fluxcd.controlplane.io"),
    ),
    DeployerType("argo", ("Application.argoproj.io", "ApplicationSet.argoproj.io")),
    DeployerType("helmfile", (), ("Helmfile.helmfile",), r"helmfile(?:s?/|\.d/)?[^/]*\.ya?ml(?:\.gotmpl)?$"),
    DeployerType("k3s", (), ("HelmChart.helm.cattle.io",)),
)


def _kind(name: str) -> GroupKind:
    kind, _, group = name.partition(".")
    return group, kind


_TYPES = {_kind(name): each for each in DEPLOYERS for name in (*each.entry_kinds, *each.other_kinds)}
DEPLOYER_KINDS = frozenset(_TYPES)
ENTRY_KINDS = tuple(_kind(name) for each in DEPLOYERS for name in each.entry_kinds)
ENTRY_FILES = "|".join(each.entry_files for each in DEPLOYERS if each.entry_files)


class Tools:
    """One run's Tool for each kind of deployer."""

    def __init__(self, context: DeployContext) -> None:
        self._context = context
        self._made: dict[str, Tool] = {}

    def of(self, kind: GroupKind) -> Tool:
        return self._of(_TYPES[kind].package)

    def _of(self, package: str) -> Tool:
        if package not in self._made:
            self._made[package] = import_module(f"{__package__}.{package}.tool").make(self._context)
        return self._made[package]

    def file_entry_points(self) -> Iterator[EntryPoint]:
        """The entry points of the deployers that start from a file's name."""
        inventory = self._context.inventory
        for each in DEPLOYERS:
            named = filter(re.compile(each.entry_files).search, inventory.scan.files) if each.entry_files else ()
            if own := [
                file for file in named if not (inventory.left_out_by(Node("file", file)) or inventory.chart_of(file))
            ]:
                yield from cast(FileTool, self._of(each.package)).file_entry_points(own)
