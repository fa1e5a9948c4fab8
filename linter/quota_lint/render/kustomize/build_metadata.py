"""`buildMetadata: [originAnnotations]`, which notes on each object the file that it came from."""

import posixpath
from functools import partial

from quota_lint.model.values import Map
from quota_lint.render.kustomize.edits import with_metadata
from quota_lint.render.kustomize.folder import Folder
from quota_lint.render.kustomize.resource import Resource

ORIGIN_ANNOTATION = "config.kubernetes.io/origin"
ORIGIN_OPTION = "originAnnotations"


def asks_for_origins(kustomization: Map) -> bool:
    return ORIGIN_OPTION in kustomization.texts("buildMetadata")


def with_origin_annotation(resource: Resource, root: Folder) -> Resource:
    """Annotates a resource once, and only if its file is in the same repository as the root of the build."""
    if not (file := resource.file) or file.reader is not root.reader:
        return resource
    path = posixpath.relpath(f"/{file.path}", f"/{root.path}")
    text = f"path: {path}\n"
    if file.generator:
        text = f"configuredIn: {path}\nconfiguredBy:\n  apiVersion: builtin\n  kind: {file.generator}\n"
    annotated = resource.deferring(partial(_annotated, text))
    annotated.file = None
    return annotated


def _annotated(text: str, body: Map) -> Map:
    annotations = body.map("metadata", "annotations").fork().put(ORIGIN_ANNOTATION, text, body.origin())
    return with_metadata(body, "annotations", annotations)
