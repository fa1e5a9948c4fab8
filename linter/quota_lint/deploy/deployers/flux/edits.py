"""What Flux changes: in a kustomization before it builds, and in the objects afterwards."""

import json
from functools import partial

from quota_lint.deploy.deployers.overlay_edits import deep_merged, picked
from quota_lint.deploy.patch_variables import EXPRESSION
from quota_lint.model.errors import UnknownValueError
from quota_lint.model.objects import Object
from quota_lint.model.values import Map


def patches_and_images(spec: Map) -> Map:
    """These fields as a kustomization has them. Older API versions write patches as maps and lists, not as text."""
    for entry in spec.maps("patches"):
        if EXPRESSION.fullmatch(entry.text("patch").strip()):
            raise UnknownValueError("this patch is filled in outside this repository", entry.origin("patch"))
    edits = picked(spec, {"patches": "patches", "images": "images"})
    merges = [(json.dumps(patch), patch.origin()) for patch in spec.maps("patchesStrategicMerge")]
    operations = [
        (entry.fork().put("patch", json.dumps(entry.seq("patch")), entry.origin("patch")), entry.origin())
        for entry in spec.maps("patchesJson6902")
    ]
    for field, entries in (("patchesStrategicMerge", merges), ("patchesJson6902", operations)):
        if entries:
            edits.put(field, spec.seq(field).holding(entries), spec.origin(field))
    return edits


def with_common_metadata(objects: list[Object], common: Map) -> list[Object]:
    """The objects with `commonMetadata`, which wins over their own and does not reach their pod templates."""
    added = picked(common, {field: field for field in ("labels", "annotations") if common.map(field)})
    if not added:
        return objects
    return [
        Object(one.api_version, one.kind, one.name, one.namespace, one.origin, partial(_with_metadata, one, added))
        for one in objects
    ]


def _with_metadata(one: Object, added: Map) -> Map:
    body = one.body.fork()
    body["metadata"] = deep_merged(body.map("metadata"), added)
    return body
