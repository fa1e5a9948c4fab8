"""Decides whether a deployer's source is this repository, and finds it in the store if it is not."""

import posixpath
from collections.abc import Iterator
from functools import cached_property, lru_cache
from posixpath import basename
from typing import NamedTuple

from quota_lint.deploy.loading import Loader
from quota_lint.model.causes import Cause
from quota_lint.model.errors import UnknownValueError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.graph import Node
from quota_lint.model.origin import Origin
from quota_lint.model.regex import regex
from quota_lint.model.values import is_placeholder
from quota_lint.render.remotes import RemoteRepository
from quota_lint.render.store import FETCH_FIX, Store
from quota_lint.source.reader import is_piped
from quota_lint.source.tree import lineage, parent

ANYWHERE = "//"  # in place of a path, for a pattern that starts at the top

_MAIN_LINE = ("", "main", "master")
_PINNED = regex(r"refs/tags/.+|.*\d\.[\dx*].*|[\da-f]{7,40}")  # a version or a commit, rather than a branch
_ADDRESS = regex(r"(?:[a-z+]+://)?(?:[^/@]*@)?([^/:]+)(?::\d+)?[/:]+(.+?)(?:\.git)?/*")


class Checkout(NamedTuple):
    """The files of one source: this repository, or a fetched one."""

    loader: Loader
    root: str  # the repository's top folder in the loader's tree
    is_own: bool = True
    caveats: tuple[Gap, ...] = ()  # for all that is deployed from it

    def resolve(self, path: str, origin: Origin) -> str:
        return self.loader.reader.tree.resolve(self.root, from_top(path), origin)

    def node(self, path: str, origin: Origin) -> Node:
        """The graph's node for a resolved path. Those of other repositories are kept apart from this one's."""
        return self.loader.node(path) if self.is_own else Node("remote", f"{path} ({origin.place})")

    def own_paths(self, *paths: str) -> tuple[str, ...]:
        """These resolved paths, if they are in this repository."""
        return paths if self.is_own else ()

    def has(self, path: str, origin: Origin) -> bool:
        return self.loader.reader.tree.type_of(self.resolve(path, origin)) is not None


@lru_cache(maxsize=4096)
def from_top(path: str) -> str:
    """A deployer's path, normalised. It starts at the top of its source, and `..` cannot climb above that."""
    return posixpath.normpath(f"/{path}").lstrip("/") or "."


@lru_cache(maxsize=4096)
def repository_name(url: str) -> str:
    """The last part of a repository's address, which stays the same across protocols, mirrors and forks."""
    found = _ADDRESS.fullmatch(url.strip().lower())
    return basename(found[2]) if found else ""


def _standing_in(checkout: Checkout, revision: str, origin: Origin) -> Checkout:
    checked = "the work tree" if checkout.is_own else "the default branch"
    message = f"this deploys {revision}, and {checked} is checked in its place"
    return checkout._replace(caveats=(Gap(Cause.PINNED_REVISION, message, origin, hides_defaults=False),))


class Repositories:
    """Finds the checkout for each source that a deployer names."""

    def __init__(self, loader: Loader, paths: list[str], store: Store) -> None:
        self._loader = loader
        self._store = store
        self._starts = [folder for path in paths if not is_piped(path) for folder in self._folders(path)]
        self._roots: dict[str, str] = {}
        self._loaders: dict[tuple[RemoteRepository, Origin], Loader] = {}

    def _folders(self, path: str) -> Iterator[str]:
        return lineage(path if self._loader.reader.tree.is_folder(path) else parent(path))

    @cached_property
    def own_names(self) -> set[str]:
        return {repository_name(url) for url in self._loader.reader.tree.remotes if not url.startswith("file:")} - {""}

    def checkout(self, remote: RemoteRepository, path: str, origin: Origin, is_own: bool | None = None) -> Checkout:
        """The repository that `origin` names, and in which `path` is sought. Raises OutOfReachError."""
        if is_own is None and self._is_renamed(remote, path):
            is_own = True
        own = None if is_own is False else self.own(remote.url, path, origin, bool(is_own))
        if own is None:
            return self._stored(remote, origin)
        if remote.ref in _MAIN_LINE:
            return own
        if _PINNED.fullmatch(remote.ref):
            own = _standing_in(own, f"revision {remote.ref}", origin)
        may_be_elsewhere = own.caveats or not is_own  # Flux starts from the branch that it is in
        return self._stored(remote, origin) if may_be_elsewhere and not own.has(path, origin) else own

    def _is_renamed(self, remote: RemoteRepository, path: str) -> bool:
        """Whether an address seems to be an earlier name of this repository, or that of the one it was copied from.

        No source names this one's remote, and this one has an overlay or chart at that very path, two or more deep.
        """
        if "/" not in (folder := from_top(path)) or self._is_named_by_a_source or self._store.holds(remote):
            return False
        return self._loader.node(folder).kind in ("overlay", "chart")

    @cached_property
    def _is_named_by_a_source(self) -> bool:
        """True as well where there is no remote, since the path alone then decides."""
        texts = (
            text.lower() for text in self._loader.reader.texts.values() if "repoURL" in text or "GitRepository" in text
        )
        return not self.own_names or any(f"/{name}" in text for text in texts for name in self.own_names)

    def checkout_range(
        self, url: str, versions: str, path: str, origin: Origin, is_own: bool | None = None
    ) -> Checkout:
        """As `checkout`, for a source that takes the newest tag in a range. The default branch stands in for that."""
        found = self.checkout(RemoteRepository(url, ""), path, origin, is_own)
        found = _standing_in(found, f"the newest tag in {versions}", origin)
        if not found.has(path, origin):
            raise OutOfReachError(found.caveats[0]._replace(hides_defaults=True))
        return found

    def own(self, url: str, path: str, origin: Origin, is_own: bool) -> Checkout | None:
        """This repository, if `url` names it or it has `path`. With `is_own`, it is known to be this one."""
        key = url.lower().rstrip("/").removesuffix(".git")
        known = self._roots.get(key)
        if known is not None and (checkout := Checkout(self._loader, known)).has(path, origin):
            return checkout
        is_named = repository_name(url) in self.own_names
        is_own = is_own or is_named or known is not None
        near = dict.fromkeys((*(["."] if is_named else []), *self._starts, *self._folders(origin.path)))
        # A tree of fixtures is a repository of its own, whatever the remote of the one that holds it.
        roots = [root for root in near if is_own or root != "." or not self.own_names]
        if from_top(path) == ".":
            return self._whole(roots, is_own, path)
        for root in roots:
            if root != known and (checkout := Checkout(self._loader, root)).has(path, origin):
                self._roots[key] = root
                return checkout
        return Checkout(self._loader, known or roots[0]) if is_own else None

    def _whole(self, roots: list[str], is_own: bool, path: str) -> Checkout | None:
        """The checkout for `path: .`, which any repository has. An overlay or chart there shows that it is this one."""
        first = Checkout(self._loader, roots[0]) if roots else None
        is_likely = first and not self._roots and (path == ANYWHERE or self._loader.node(first.root).kind != "folder")
        return first if is_own or is_likely else None

    def _stored(self, remote: RemoteRepository, origin: Origin) -> Checkout:
        if is_placeholder(remote.url) or is_placeholder(remote.ref):
            raise UnknownValueError("the repository is filled in outside this one", origin)
        if (remote, origin) not in self._loaders:
            reader = self._store.repository(remote, origin)
            if reader is None:
                message = f"{remote} has not been fetched"
                raise OutOfReachError(Gap(Cause.OTHER_REPOSITORY, message, origin, FETCH_FIX, source=remote.url))
            self._loaders[remote, origin] = self._loader.for_repository(reader)
        return Checkout(self._loaders[remote, origin], ".", is_own=False)
