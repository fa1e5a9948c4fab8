"""Gives each cluster a name that its owner would recognise, and that no other has."""

from collections import Counter

from quota_lint.deploy.bundles import Candidate
from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.interface import folder_of
from quota_lint.deploy.lone_charts import cluster_name
from quota_lint.deploy.splitting import common_folder
from quota_lint.model.graph import Node


def named_clusters(candidates: list[Candidate], context: DeployContext) -> list[Candidate]:
    """The candidates that still hold something, under their final names. A name that the config uses stays."""
    filled = [each for each in candidates if any(not bundle.is_empty or bundle.gaps for bundle in each.bundles)]
    wanted = {each: each.name if context.settings(each.name) else _wanted_name(each) for each in filled}
    uses = Counter((*wanted.values(), *(each.name for each in filled if wanted[each] != each.name)))
    named: dict[str, Candidate] = {}
    for candidate in filled:
        name = wanted[candidate] if uses[wanted[candidate]] == 1 else candidate.name
        if name == "." and len(filled) > 1 and not context.settings(name):
            name = context.repository_name
        choices = (name, *([] if candidate.deployed else [f"{name} (by hand)"]), f"{name} ({len(named)})")
        named[next(choice for choice in choices if choice not in named)] = candidate
    return [each.named(name) for name, each in named.items()]


def _wanted_name(candidate: Candidate) -> str:
    """A name for what inference has joined: `k8s` for `k8s/web`, `k8s/db` and `k8s/quotas`. Others keep theirs."""
    if any(bundle.node == Node("chart", candidate.name) for bundle in candidate.bundles):
        return cluster_name(candidate.name)
    bundles = [bundle for bundle in candidate.bundles if bundle.namespaces]
    running = {bundle.node for bundle in bundles if bundle.workloads}
    if candidate.deployed or len(running) < 2 or any(bundle.is_built for bundle in bundles):
        return candidate.name
    folder = common_folder([folder_of(bundle.node) for bundle in bundles])
    return candidate.name if folder in (".", "..") else folder
