"""`kustomize build`."""

from collections.abc import Sequence

from quota_lint.model.objects import Object
from quota_lint.model.values import Map
from quota_lint.render.helm.engine import Helm
from quota_lint.render.kustomize.accumulator import Accumulator
from quota_lint.render.kustomize.build_metadata import asks_for_origins
from quota_lint.render.kustomize.charts import start_releases
from quota_lint.render.kustomize.fields import KUSTOMIZATION, conform
from quota_lint.render.kustomize.finish import finish
from quota_lint.render.kustomize.folder import Folder
from quota_lint.render.kustomize.kustomization import read_kustomization
from quota_lint.render.kustomize.overlays import Overlay, OverlayLoader
from quota_lint.render.kustomize.resource import Resource
from quota_lint.render.kustomize.schema import BUILT_IN
from quota_lint.render.rendered import Rendered
from quota_lint.render.store import Store
from quota_lint.source.reader import Reader


class Kustomizer:
    def __init__(self, reader: Reader, helm: Helm, store: Store) -> None:
        self._reader = reader
        self._helm = helm
        self._loader = OverlayLoader(helm, store)
        self._builds: dict[str, Rendered] = {}

    def build(self, folder: str, kustomization: Map | None = None, objects: Sequence[Object] = ()) -> Rendered:
        """The objects of an overlay. Raises InputError where Kustomize refuses."""
        if kustomization is not None or objects:
            return self._build_edited(folder, kustomization, objects)
        if folder not in self._builds:
            self._builds[folder] = self._build_plain(folder)
        return self._builds[folder]

    def is_reusable(self, folder: str) -> bool:
        """Whether the build of an overlay depends only on the files that its kustomizations list."""
        return self._loader.load(Folder(self._reader, folder)).is_reusable and not self._builds[folder].gaps

    def expect(self, folder: str) -> None:
        """Gets the slow part of an overlay under way, some time before it is built."""
        start_releases(Folder(self._reader, folder), self._helm)

    def _accumulator(self, root: Overlay) -> Accumulator:
        origin_root = root.folder if asks_for_origins(root.kustomization) else None
        return Accumulator(self._helm, root.schema or BUILT_IN, origin_root=origin_root)

    def _build_plain(self, folder: str) -> Rendered:
        overlay = self._loader.load(Folder(self._reader, folder))
        gathered = self._accumulator(overlay)
        overlay.add_to(overlay.kustomization.origin(), gathered)
        return finish(gathered, overlay.kustomization)

    def _build_edited(self, folder: str, kustomization: Map | None, objects: Sequence[Object]) -> Rendered:
        if kustomization is None:
            kustomization = read_kustomization(self._reader, folder)
        overlay = self._loader.read(Folder(self._reader, folder), conform(kustomization, KUSTOMIZATION))
        gathered = self._accumulator(overlay)
        gathered.add(map(Resource, objects), kustomization.origin())
        overlay.run(gathered)
        return finish(gathered, overlay.kustomization)
