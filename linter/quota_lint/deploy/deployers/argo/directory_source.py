"""An Application's source that is a folder of plain manifests."""

from quota_lint.deploy.deployers.argo.globs import FILTER, glob
from quota_lint.deploy.deployers.argo.placeholders import not_known
from quota_lint.deploy.discovery.index import is_manifest, text_of
from quota_lint.deploy.loading import Loader
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.values import Map
from quota_lint.render.helm.release import UNKNOWN
from quota_lint.render.rendered import Rendered
from quota_lint.source.reader import MANIFEST_SUFFIXES
from quota_lint.source.tree import join

_SKIP = "+argocd:skip-file-rendering"


def read_directory(loader: Loader, folder: str, options: Map) -> tuple[Rendered, list[str]]:
    """The objects of a directory source, and the files that they are read from."""
    filters = {}
    for key in filter(options.text, ("include", "exclude")):
        if UNKNOWN in options[key]:
            raise OutOfReachError(not_known(f"directory.{key}", options.origin(key)))
        filters[key] = glob(options[key], options.origin(key), FILTER)
    tree, takes_any_name = loader.reader.tree, options.flag("disableExtensionFilter")
    files, gaps = [], []
    for path in tree.walk(folder) if options.flag("recurse") else (join(folder, name) for name in tree.entries(folder)):
        name = path.removeprefix(f"{folder}/")
        if any(matches(name) == (key == "exclude") for key, matches in filters.items()):
            continue
        if path.endswith(".jsonnet"):
            gaps.append(Gap(Cause.JSONNET, f"{path} is Jsonnet, which is never run", options.origin()))
        elif (takes_any_name or path.endswith(MANIFEST_SUFFIXES)) and loader.is_carried(path):
            real = tree.resolve(".", path, options.origin())
            if tree.is_file(real) and _SKIP not in text_of(loader.reader, real) and is_manifest(loader.reader, real):
                files.append(real)
    loader.includes.record_folder(folder, files)
    rendered = loader.files(files, deployed=True)
    return Rendered(rendered.objects, rendered.gaps + gaps), files
