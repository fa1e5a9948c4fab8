"""Finds Flux's sources, and the files that they stand for."""

from functools import cached_property, partial
from posixpath import basename

from quota_lint.deploy.context import DeployContext
from quota_lint.deploy.deployers.flux.artifacts import Artifact, Copies
from quota_lint.deploy.deployers.flux.copying import artifacts_of, generated, with_includes
from quota_lint.deploy.deployers.flux.fields import SPECS
from quota_lint.deploy.deployers.flux.kinds import ARTIFACT_GENERATOR, BOOTSTRAP, SOURCE_KINDS
from quota_lint.deploy.deployers.flux.patterns import IGNORE_FILE, Exclusions
from quota_lint.deploy.deployers.flux.references import referent
from quota_lint.deploy.deployers.interface import Deployer
from quota_lint.deploy.repositories import Checkout, repository_name
from quota_lint.model import limits
from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.objects import Object
from quota_lint.model.values import Map, is_placeholder
from quota_lint.render.remotes import RemoteRepository
from quota_lint.source.tree import lineage, parent


def field_gaps(one: Object | None) -> list[Gap]:
    """A gap for each field of a Flux object that is not followed and may bear on a quota."""
    return list(SPECS[one.kind].gaps(one.spec, one)) if one and one.kind in SPECS else []


class FluxSources:
    """One run's sources. Those that are put together from others are made once for each cluster."""

    def __init__(self, context: DeployContext) -> None:
        self._context = context
        self._exclusions: dict[object, Exclusions] = {}
        self._definitions: dict[object, dict[str, Map]] = {}
        self._assembled: dict[object, Artifact] = {}
        self._open: list[object] = []

    @cached_property
    def _written(self) -> dict[tuple[str, str, str], Object]:
        """Each source by its kind, its name, and each folder above its file."""
        found = self._context.inventory.written(SOURCE_KINDS)
        return {(one.kind, one.name, folder): one for one in found for folder in lineage(parent(one.origin.path))}

    @cached_property
    def _written_generators(self) -> list[Object]:
        return list(self._context.inventory.written(frozenset({ARTIFACT_GENERATOR})))

    def find(self, deployer: Deployer, reference: Map) -> Object | None:
        """The source that a reference names. One may be applied by hand, so else it is the nearest in the tree."""
        kind, name, folders = reference.text("kind"), reference.text("name"), lineage(deployer.object.origin.path)
        written = (self._written.get((kind, name, folder)) for folder in folders)
        return referent(deployer, reference) or next(filter(None, written), None)

    def artifact(self, deployer: Deployer, reference: Map, path: str) -> Artifact:
        """The files of a source, in which `path` is sought. Raises OutOfReachError and InputError."""
        key = deployer.cluster, reference.text("kind"), reference.text("namespace") or deployer.namespace
        name, origin = reference.text("name"), reference.origin("name")
        if assembled := self._assembled.get((key, name)):
            return assembled
        if (key, name) in self._open:
            raise InputError(f"{reference.text('kind')} {name} is made from its own files", origin)
        if len(self._open) > limits.INCLUDE_DEPTH:
            raise LimitError(f"sources are nested deeper than the limit of {limits.INCLUDE_DEPTH}", origin)
        self._open.append((key, name))
        try:
            read = self._generated if reference.text("kind") == "ExternalArtifact" else self._repository
            artifact = read(deployer, reference, path)
        finally:
            self._open.pop()
        return self._assembled.setdefault((key, name), artifact) if artifact.copies else artifact

    def _repository(self, deployer: Deployer, reference: Map, path: str) -> Artifact:
        found = self.find(deployer, reference)
        spec = found.spec if found else Map.of(reference.origin("name"))
        checkout, copies = self._checkout(deployer, reference, spec, path), None
        checkout = checkout._replace(caveats=(*checkout.caveats, *field_gaps(found)))
        if found and spec.get("include"):
            open_source = partial(self.artifact, beside(found, deployer))
            copies = with_includes(Artifact(checkout), spec.maps("include"), open_source)
            checkout = self._checkout_of(copies)
        return Artifact(checkout, self._excluded(checkout, spec), spec.flag("recurseSubmodules"), copies)

    def _generated(self, deployer: Deployer, reference: Map, path: str) -> Artifact:
        reasons: list[Exception] = []
        generators = [*deployer.cluster.of_kind(ARTIFACT_GENERATOR)]
        deployed = {one.origin.path for one in generators}
        for one in (*generators, *(one for one in self._written_generators if one.origin.path not in deployed)):
            open_source = partial(self.artifact, beside(one, deployer))
            try:
                if (key := (deployer.cluster, one)) not in self._definitions:
                    self._definitions[key] = dict(artifacts_of(one.spec, open_source))
            except (InputError, OutOfReachError) as error:  # it may be the one that makes this artifact
                reasons.append(error)
                continue
            if definition := self._definitions[key].get(reference.text("name")):
                copies = generated(one.spec, definition, open_source)
                copies.caveats += field_gaps(one)
                return Artifact(self._checkout_of(copies), copies=copies)
        raise reasons[0] if reasons else _elsewhere(deployer, reference)

    def _checkout_of(self, copies: Copies) -> Checkout:
        loader = self._context.loader.for_repository(copies.reader)
        return Checkout(loader, ".", is_own=False, caveats=tuple(dict.fromkeys(copies.caveats)))

    def _checkout(self, deployer: Deployer, reference: Map, spec: Map, path: str) -> Checkout:
        origin, url, repositories = reference.origin("name"), spec.text("url"), self._context.repositories
        is_own = _is_own(deployer, reference, url)
        if reference.text("kind") != "GitRepository" or not url or is_placeholder(url):
            if is_own is not False and (own := repositories.own(reference.text("name"), path, origin, bool(is_own))):
                return own
            raise _elsewhere(deployer, reference)
        ref = spec.map("ref")
        field = next(filter(ref.text, ("commit", "name", "semver", "tag")), "branch")
        if field != "semver":
            return repositories.checkout(RemoteRepository(url, ref.text(field)), path, origin, is_own)
        return repositories.checkout_range(url, ref.text(field), path, origin, is_own)

    def _excluded(self, checkout: Checkout, spec: Map) -> Exclusions:
        loader, root, ignore, sparse = checkout.loader, checkout.root, spec.text("ignore"), spec.texts("sparseCheckout")
        if (key := (loader, root, ignore, *sparse)) not in self._exclusions:
            files = [file for file in loader.listing(root) if basename(file) == IGNORE_FILE]
            self._exclusions[key] = Exclusions(loader.reader, root, files, ignore, sparse)
        return self._exclusions[key]


def beside(source: Object, deployer: Deployer) -> Deployer:
    """The deployer as if it were in a source's namespace, from which that source's own references start."""
    return Deployer(deployer.object, source.namespace or deployer.namespace, deployer.cluster)


def _elsewhere(deployer: Deployer, reference: Map) -> OutOfReachError:
    message = f"{deployer.object} deploys from {reference.text('kind')} {reference.text('name')}, which is not here"
    return OutOfReachError(Gap(Cause.OTHER_SOURCE, message, reference.origin("name")))


def _is_own(deployer: Deployer, reference: Map, url: str) -> bool | None:
    """Whether a source is this repository, or None if Flux's own does not show. That one is, however it is shipped."""
    if reference.text("name") == BOOTSTRAP:
        return True
    bootstrap = deployer.cluster.find("GitRepository", BOOTSTRAP, BOOTSTRAP)
    ours, theirs = repository_name(bootstrap.spec.text("url")) if bootstrap else "", repository_name(url)
    return ours == theirs if ours and theirs and not is_placeholder(url) and not url.startswith("oci:") else None
