"""The generator that gives a row for each matching folder, or for each entry of each matching file."""

from collections.abc import Iterator
from posixpath import basename, normpath
from typing import Any

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.argo.globs import DOUBLE_STAR, FOLDERS, PATHSPEC, Syntax, fixed_folder, glob, matching
from quota_lint.deploy.deployers.argo.placeholders import not_known
from quota_lint.deploy.deployers.argo.revisions import checkout_of
from quota_lint.deploy.deployers.argo.templates import normalized
from quota_lint.deploy.deployers.interface import PLACEHOLDER, Deployer, Result, Searched, SettingsFile, gap_for
from quota_lint.deploy.repositories import ANYWHERE, Checkout
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import OutOfReachError
from quota_lint.model.objects import CONFIG_MAP
from quota_lint.model.origin import Origin, Place
from quota_lint.model.values import Map
from quota_lint.source.scalars import Dialect
from quota_lint.source.tree import join, parent

_SETTINGS = "argocd-cmd-params-cm"
_NEW_GLOBBING = "applicationsetcontroller.enable.new.git.file.globbing"


def git_parameters(
    context: DeployContext, application_set: Deployer, spec: Map, is_go: bool
) -> Iterator[dict[str, Any] | Result]:
    """Each row, the paths that were searched and read for them, and any gaps. Raises OutOfReachError."""
    of_folders = bool(spec.maps("directories"))
    if not (entries := spec.maps("directories" if of_folders else "files")):
        raise InputError("a git generator needs directories or files", spec.origin())
    syntax = FOLDERS if of_folders else _file_syntax(application_set)
    found: dict[str, Checkout] = {}
    excluded = []
    for entry in entries:
        pattern, origin = normpath(entry.text("path")), entry.origin("path")
        if PLACEHOLDER in pattern:
            raise OutOfReachError(not_known("this path", origin))
        if entry.flag("exclude"):
            excluded.append(glob(pattern, origin, syntax))
            continue
        start = fixed_folder(pattern)
        checkout = checkout_of(context.repositories, spec, start or ANYWHERE, "revision")
        found |= dict.fromkeys(matching(checkout, pattern, origin, syntax), checkout)
        yield from map(Searched, checkout.own_paths(checkout.resolve(start or ".", origin)))
        yield from checkout.caveats
    for path, checkout in sorted(found.items()):
        if any(matches(path) for matches in excluded):
            continue
        about = _about(path if of_folders else parent(path), "" if of_folders else basename(path), is_go)
        about = {prefix: about} if (prefix := spec.text("pathParamPrefix")) else about
        if of_folders:
            yield about
            continue
        yield from map(SettingsFile, checkout.own_paths(join(checkout.root, path)))
        try:
            yield from [dict(entry) | about for entry in _entries(checkout, path)]
        except InputError as error:
            yield gap_for(error, application_set.object)


def _file_syntax(application_set: Deployer) -> Syntax:
    """The syntax that Argo CD's settings choose, if they are deployed beside the ApplicationSet."""
    settings = (one for one in application_set.cluster.of_kind(CONFIG_MAP) if one.name == _SETTINGS)
    return DOUBLE_STAR if any(one.body.map("data").get(_NEW_GLOBBING) == "true" for one in settings) else PATHSPEC


def _entries(checkout: Checkout, path: str) -> list[Map]:
    file = checkout.resolve(path, Origin.at(Place(join(checkout.root, path))))
    documents = [one for one in checkout.loader.reader.documents(file, Dialect.KUBECTL) if one.value is not None]
    if not documents:
        return [Map.of(Origin.at(Place(file)))]
    value = documents[0].value
    return [value] if type(value) is Map else Map.of(Origin(documents[0]), {"this file": value}).maps("this file")


def _about(folder: str, file: str, is_go: bool) -> dict[str, Any]:
    """The parameters that describe a path."""
    names = {"basename": basename(folder)} | ({"filename": file} if file else {})
    names |= {f"{key}Normalized": normalized(name) for key, name in names.items()}
    segments = folder.split("/")
    if is_go:
        return {"path": {"path": folder, "segments": segments, **names}}
    indexed = {f"path[{index}]": segment for index, segment in enumerate(segments)}
    return {"path": folder} | indexed | {f"path.{key}": name for key, name in names.items()}
