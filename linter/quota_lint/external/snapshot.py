"""Takes a snapshot: an export that keeps only what a verdict needs, in an order that does not change."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import Any

from quota_lint.external import fields
from quota_lint.external.exports import SNAPSHOT_KIND, SNAPSHOT_VERSION
from quota_lint.external.items import controller_of
from quota_lint.external.kubectl import ForbiddenError, Kubectl, NotFoundError
from quota_lint.model.errors import UsageError
from quota_lint.model.objects import CLUSTER_QUOTA, NAMESPACE, NODE, POD, GroupKind
from quota_lint.model.regex import regex
from quota_lint.quotas.kubernetes.keys import canonical

Live = dict[str, Any]
Progress = Callable[[str], AbstractContextManager[None]]

_QUOTAS = "resourcequotas"
_NAMESPACED = (
    *("limitranges", "pods", "persistentvolumeclaims", "services"),
    *("deployments.apps", "replicasets.apps", "statefulsets.apps", "daemonsets.apps"),
    *("jobs.batch", "cronjobs.batch", "horizontalpodautoscalers.autoscaling"),
)
_CLUSTER_SCOPED = (
    *("nodes", "priorityclasses.scheduling.k8s.io", "runtimeclasses.node.k8s.io", "storageclasses.storage.k8s.io"),
    "clusterresourcequotas.quota.openshift.io",
)
_COUNTED = regex(r"count/((?!secrets$)[a-z][a-z\d-]*(?:\.[a-z\d.-]+)?)")


def take_snapshot(kubectl: Kubectl, namespaces: Sequence[str], progress: Progress) -> dict[str, Any]:
    """A snapshot of `namespaces`; with none, of all, or if that is forbidden of the context's. Raises UsageError."""
    with progress(f"reading {_QUOTAS}"):
        namespaces, items = _quotas(kubectl, namespaces)
    keys = {canonical(key) for each in items for key in each.get("spec", {}).get("hard", {})}
    counted = sorted(found[1] for key in keys if (found := _COUNTED.fullmatch(key)) and found[1] != _QUOTAS)
    selections = {resource: _selections(namespaces) for resource in (*_NAMESPACED, *counted)}
    selections["namespaces"] = [(name,) for name in namespaces] if namespaces else [()]
    selections |= {resource: [()] for resource in _CLUSTER_SCOPED}
    read, denied = [_QUOTAS], []
    for number, (resource, wanted) in enumerate(selections.items(), 2):
        with progress(f"reading {resource}, {number} of {len(selections) + 1}"):
            for selection in wanted:
                try:
                    items += map(_trimmed, kubectl.get(resource, *selection))
                except ForbiddenError:
                    denied.append(resource)
                except NotFoundError:
                    if resource == "namespaces":
                        raise UsageError(f"the cluster has no namespace {selection[0]}") from None
        read += [resource] * (resource not in denied)
    return {
        "apiVersion": SNAPSHOT_VERSION,
        "cluster": kubectl.context_name(),
        "taken": datetime.now(UTC).date().isoformat(),
        "resources": sorted(read),
        "denied": sorted(set(denied)),
        "items": _in_order(_without_stray_annotations(items)),
        "kind": SNAPSHOT_KIND,  # last, so that a file that is cut off lacks it
    }


def _quotas(kubectl: Kubectl, namespaces: Sequence[str]) -> tuple[Sequence[str], list[Live]]:
    try:
        return namespaces, [_trimmed(each) for at in _selections(namespaces) for each in kubectl.get(_QUOTAS, *at)]
    except (ForbiddenError, NotFoundError):
        if not namespaces and (own := kubectl.default_namespace()):
            return _quotas(kubectl, [own])
    where = f"in {', '.join(namespaces)}" if namespaces else "in all namespaces; name yours with --namespace"
    raise UsageError(f"you are not allowed to list ResourceQuotas {where}")


def _selections(namespaces: Sequence[str]) -> list[tuple[str, ...]]:
    return [(f"--namespace={name}",) for name in namespaces] or [("--all-namespaces",)]


def _kind(live: Live) -> GroupKind:
    return live["apiVersion"].rpartition("/")[0], live["kind"]


def _trimmed(live: Live) -> Live:
    kind, metadata = _kind(live), live["metadata"]
    kept = {key: metadata[key] for key in ("name", "namespace") if key in metadata}
    kept |= {"labels": metadata.get("labels", {})} if kind == NAMESPACE else {}
    kept |= {"annotations": metadata.get("annotations", {})} if kind in fields.ANNOTATIONS else {}
    for owner in metadata.get("ownerReferences", ()):
        if owner.get("controller"):
            kept["ownerReferences"] = [{key: owner[key] for key in ("apiVersion", "controller", "kind", "name")}]
    trimmed = {"apiVersion": live["apiVersion"], "kind": live["kind"], "metadata": kept}
    if kind == POD and (phase := live.get("status", {}).get("phase")) in fields.FINISHED_PHASES:
        trimmed["status"] = {"phase": phase}
    return trimmed | dict(fields.kept(live, fields.BY_KIND.get(kind, {})))


def _without_stray_annotations(items: list[Live]) -> list[Live]:
    """The items, less the annotations that no verdict needs. Those that a ClusterResourceQuota selects by stay."""
    quotas = (each for each in items if _kind(each) == CLUSTER_QUOTA)
    selecting = {key for each in quotas for key in each["spec"]["selector"].get("annotations") or ()}
    for each in items:
        starts, annotations = fields.ANNOTATIONS.get(_kind(each), ()), each["metadata"].pop("annotations", {})
        if kept := {key: value for key, value in annotations.items() if key.startswith(starts) or key in selecting}:
            each["metadata"]["annotations"] = kept
    return items


def _in_order(items: list[Live]) -> list[Live]:
    """The items, sorted at every depth. Like nodes, and a controller's like pods, are one item with `copies`."""
    controllers = {(each["metadata"].get("namespace"), controller_of(each["metadata"])) for each in items}
    alike: dict[tuple[str, str, str, str], int] = {}
    for each in items:
        metadata, kind = each["metadata"], _kind(each)
        namespace, controller = metadata.get("namespace", ""), controller_of(metadata)
        if kind == NODE:
            each["metadata"] = metadata = {"name": "node"}
        elif kind == POD and controller and (namespace, (kind, metadata["name"])) not in controllers:
            metadata["name"] = controller[1]
        key = namespace, each["kind"], metadata["name"], json.dumps(each, sort_keys=True)
        alike[key] = alike.get(key, 0) + 1
    return list(_numbered(alike))


def _numbered(alike: dict[tuple[str, str, str, str], int]) -> Iterator[Live]:
    """An item that stands for several has a number for a name, after a `:`, which no real name holds."""
    numbers: dict[tuple[str, str, str], int] = {}
    for key in sorted(alike):
        item = json.loads(key[3])
        metadata = item["metadata"]
        controller = controller_of(metadata)
        if _kind(item) == NODE or (_kind(item) == POD and controller and controller[1] == key[2]):
            numbers[key[:3]] = numbers.get(key[:3], 0) + 1
            metadata["name"] += f":{numbers[key[:3]]}"
        yield {"apiVersion": item["apiVersion"], **({"copies": alike[key]} if alike[key] > 1 else {}), **item}
