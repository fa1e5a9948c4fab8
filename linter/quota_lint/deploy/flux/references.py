"""The objects that a Flux object refers to."""

from __future__ import annotations

from quota_lint.deploy.kinds import FLUX_BOOTSTRAP, FLUX_SOURCE_KINDS
from quota_lint.deploy.repositories import Checkout, repository_name
from quota_lint.deploy.walk import Deployer, Site, Walk
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.objects import Object
from quota_lint.model.values import Map, is_placeholder
from quota_lint.render.remotes import RemoteRepository


def referent(deployer: Deployer, reference: Map) -> Object | None:
    namespace = reference.text("namespace") or deployer.namespace
    return deployer.site.referable.get((reference.text("kind"), namespace, reference.text("name")))


def count_missing(deployer: Deployer) -> int:
    try:
        spec = deployer.object.spec
        sources = (spec.map("sourceRef"), spec.map("chartRef"), spec.map("chart", "spec", "sourceRef"))
        references = (*sources, *spec.map("postBuild").maps("substituteFrom"), *spec.maps("valuesFrom"))
        return sum(referent(deployer, reference) is None for reference in references if reference)
    except InputError:  # following it reports that
        return 0


def source(walk: Walk, deployer: Deployer, reference: Map) -> Object | None:
    """Sources are often applied by hand, so one that the cluster is not seen to have is sought in the whole tree."""

    def written() -> dict[tuple[str, str], Object]:
        return {(one.kind, one.name): one for one in walk.shop.inventory.defined(FLUX_SOURCE_KINDS)}

    key = reference.text("kind"), reference.text("name")
    return referent(deployer, reference) or walk.shop.once("Flux sources", written).get(key)


def checkout(walk: Walk, deployer: Deployer, reference: Map, path: str) -> Checkout:
    """Raises OutOfReachError. The source that bootstraps Flux is this repository, in whatever form it is shipped."""
    found, origin = source(walk, deployer, reference), reference.origin("name")
    spec = found.spec if found else Map.of(origin)
    url, is_own = spec.text("url"), _is_own(deployer, reference, spec.text("url"))
    is_git = reference.text("kind") == "GitRepository" and url and not is_placeholder(url)
    repositories = walk.shop.repositories
    if is_git:
        ref = next((text for key in ("commit", "name", "tag", "branch") if (text := spec.map("ref").text(key))), "")
        return repositories.checkout(RemoteRepository(url, ref), path, origin, is_own)
    if is_own is not False and (own := repositories.own(reference.text("name"), path, origin, bool(is_own))):
        return own
    message = f"{deployer.object} deploys from {reference.text('kind')} {reference.text('name')}, which is not here"
    raise OutOfReachError(Gap("other source", message, origin))


def _is_own(deployer: Deployer, reference: Map, url: str) -> bool | None:
    if reference.text("name") == FLUX_BOOTSTRAP:
        return True
    bootstrap = deployer.site.referable.get(("GitRepository", FLUX_BOOTSTRAP, FLUX_BOOTSTRAP))
    ours, theirs = repository_name(bootstrap.spec.text("url")) if bootstrap else "", repository_name(url)
    return ours == theirs if ours and theirs and not is_placeholder(url) and not url.startswith("oci:") else None


def destination(walk: Walk, deployer: Deployer) -> Site:
    """With a `kubeConfig`, another cluster, which is known only by the name of what holds that."""
    config = deployer.object.spec.map("kubeConfig")
    name = config.map("secretRef").text("name") or config.map("configMapRef").text("name")
    return walk.site(name.removesuffix("-kubeconfig")) if name else deployer.site
