"""The objects that a Flux object refers to."""

from quota_lint.deploy.deployers.interface import Deployer
from quota_lint.model.errors import InputError, UnknownValueError
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map


def referent(deployer: Deployer, reference: Map) -> Object | None:
    """The object in a deployer's own cluster that one of its references names."""
    namespace = reference.text("namespace") or deployer.namespace
    return deployer.cluster.find(reference.text("kind"), namespace, reference.text("name"))


def count_missing(deployer: Deployer) -> int:
    """How many of a deployer's references name nothing so far."""
    try:
        spec = deployer.object.spec
        sources = (spec.map("sourceRef"), spec.map("chartRef"), spec.map("chart", "spec", "sourceRef"))
        references = (*sources, *spec.map("postBuild").maps("substituteFrom"), *spec.maps("valuesFrom"))
        return sum(referent(deployer, reference) is None for reference in references if reference)
    except InputError:  # following it reports that
        return 0


def known(text: str, what: str, origin: Origin) -> str:
    """A name or path. Raises UnknownValueError if it still holds a variable, so that it is not reported as missing."""
    if "${" in text:
        raise UnknownValueError(f"{what} is filled in outside this repository", origin)
    return text
