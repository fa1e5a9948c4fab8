"""Which objects Argo CD applies, and in which step of a sync it runs each hook."""

import re
from collections.abc import Hashable, Iterable, Iterator

from quota_lint.deploy.discovery.index import text_of
from quota_lint.deploy.loading import Loader
from quota_lint.model.errors import InputError
from quota_lint.model.graph import Node, Relation
from quota_lint.model.hooks import HOOK_KINDS, Hook
from quota_lint.model.objects import Object
from quota_lint.model.values import Map
from quota_lint.render.kustomize.kustomization import find_kustomization
from quota_lint.source.documents import Document
from quota_lint.source.reader import Reader

_HOOK = "argocd.argoproj.io/hook"
_HELM_HOOK = "helm.sh/hook"
_WAVES = ("argocd.argoproj.io/sync-wave", "helm.sh/hook-weight")
_SKIP = "Skip"
_PHASES = frozenset({"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete", _SKIP})
_HELM_PHASES = {  # Argo CD has no phase for a rollback or a test
    "pre-install": "PreSync",
    "pre-upgrade": "PreSync",
    "post-install": "PostSync",
    "post-upgrade": "PostSync",
    "pre-delete": "PreDelete",
    "post-delete": "PostDelete",
}


def synced(objects: Iterable[Object], sequence: Hashable, is_patched: bool = False) -> Iterator[Object]:
    """The objects that a sync applies. The hooks among them take turns with the others of the same `sequence`.

    Building a body is slow. Unless a `Skip` may have been patched in, only Jobs, Pods and the objects whose own text
    names one or a Helm hook are looked at.
    """
    for one in objects:
        document = one.origin.document
        is_named = not isinstance(document, Document) or _HELM_HOOK in document.text or _names_skip(document.text)
        annotations = _annotations(one) if is_named or is_patched or one.group_kind in HOOK_KINDS else None
        if not annotations or (_HOOK not in annotations and annotations.get(_HELM_HOOK) in (None, "crd-install")):
            yield one
        elif phases := _phases(annotations):
            steps = [(phase, _wave(annotations)) for phase in phases]
            yield Hook(one, sequence, steps) if one.group_kind in HOOK_KINDS else one


def may_patch_in_skip(loader: Loader, folder: str, edits: Map) -> bool:
    """Whether `Skip` is named by the edits to an overlay, or by a kustomization or a patch that it is built from."""
    reader, patches = loader.reader, loader.includes.graph.edges(Relation.PATCHES)
    overlays = [node for node in loader.includes.beneath([Node("overlay", folder)]) if node.kind == "overlay"]
    paths = (node.name for overlay in overlays for node in (overlay, *patches.get(overlay, ())))
    return _names_skip(repr(edits)) or any(reader.parsed(_path_names_skip, path) for path in paths)


def _path_names_skip(reader: Reader, path: str) -> bool:
    file = find_kustomization(reader.tree, path) if reader.tree.is_folder(path) else path
    return _names_skip(text_of(reader, file)) if file else False


def _names_skip(text: str) -> bool:
    return _SKIP in text and (_HOOK in text or "argoproj.io~1hook" in text) and re.search(r"Skip\b", text) is not None


def _annotations(one: Object) -> Map | None:
    try:
        return one.annotations
    except InputError:  # the stage that reads it reports that
        return None


def _phases(annotations: Map) -> list[str]:
    """The phases in which a hook runs. Argo CD's own annotation wins over Helm's."""
    own, helms = ({word.strip() for word in str(annotations.get(key, "")).split(",")} for key in (_HOOK, _HELM_HOOK))
    return sorted((own & _PHASES or {_HELM_PHASES[event] for event in helms & _HELM_PHASES.keys()}) - {_SKIP})


def _wave(annotations: Map) -> int:
    texts = (str(annotations.get(key)) for key in _WAVES)
    return next((int(text) for text in texts if re.fullmatch(r"[-+]?[0-9]{1,18}", text)), 0)
