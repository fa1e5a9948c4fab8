"""The quota and container defaults that Rancher gives each namespace of a Project."""

from quota_lint.deploy.quota_sources.generation import Generation
from quota_lint.model.causes import Cause
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import LIMIT_RANGE, RESOURCE_QUOTA, Object
from quota_lint.model.values import Map
from quota_lint.source.documents import embedded_documents, first_map
from quota_lint.source.scalars import Dialect

PROJECT = ("management.cattle.io", "Project")
PROJECT_ID = "field.cattle.io/projectId"
QUOTA_NAME = "default-*"  # Rancher ends it at random

_QUOTA, _DEFAULTS = "field.cattle.io/resourceQuota", "field.cattle.io/containerDefaultResourceLimit"
_QUOTA_KEYS = {
    "configMaps": "configmaps",
    "limitsCpu": "limits.cpu",
    "limitsMemory": "limits.memory",
    "persistentVolumeClaims": "persistentvolumeclaims",
    "pods": "pods",
    "replicationControllers": "replicationcontrollers",
    "requestsCpu": "requests.cpu",
    "requestsMemory": "requests.memory",
    "requestsStorage": "requests.storage",
    "secrets": "secrets",
    "services": "services",
    "servicesLoadBalancers": "services.loadbalancers",
    "servicesNodePorts": "services.nodeports",
}
_DEFAULT_KEYS = {
    "defaultRequest": {"requestsCpu": "cpu", "requestsMemory": "memory"},
    "default": {"limitsCpu": "cpu", "limitsMemory": "memory"},
}


def may_generate(project: Object) -> bool:
    return any(map(project.spec.get, ("resourceQuota", "containerDefaultResourceLimit")))


def generate(generation: Generation) -> None:
    projects = {f"{home}:{each.name}": each for home, each in generation.of_kind(PROJECT)}
    for name, manifest in generation.manifests.items():
        if not manifest or not manifest.may_mention("field.cattle.io"):
            continue
        with generation.evaluating(f"Namespace {name}", (), name):
            if any(key in manifest.annotations for key in (PROJECT_ID, _QUOTA, _DEFAULTS)):
                project = projects.get(identity := manifest.annotations.text(PROJECT_ID))
                with generation.evaluating(str(manifest), namespace=name):
                    _add_quota(generation, manifest, project)
                    _add_defaults(generation, manifest, project)
                if identity and not project:
                    generation.gaps.append(_unknown_project(manifest))


def quota_keys(limit: Map) -> Map:
    """One of Rancher's `limit` maps, with the keys of a ResourceQuota."""
    extended = limit.map("extended")
    return _renamed(_QUOTA_KEYS, limit, into=_renamed(dict(zip(extended, extended, strict=True)), extended))


def _add_quota(generation: Generation, manifest: Object, project: Object | None) -> None:
    """Adds a namespace's quota. Its annotation changes only the keys that the project's default has."""
    hard = own = quota_keys(_annotation(manifest, _QUOTA).map("limit"))
    origin = manifest.annotations.origin(_QUOTA)
    if project:
        origin = project.spec.origin("namespaceDefaultResourceQuota")
        hard = quota_keys(project.spec.map("namespaceDefaultResourceQuota", "limit"))
        hard = _renamed({key: key for key in hard}, own, into=hard)
    if hard and (project.spec.get("resourceQuota") is not None if project else PROJECT_ID in manifest.annotations):
        generation.add(manifest, RESOURCE_QUOTA[1], manifest.name, QUOTA_NAME, Map.of(origin, {"hard": hard}), origin)


def _add_defaults(generation: Generation, manifest: Object, project: Object | None) -> None:
    own = _annotation(manifest, _DEFAULTS)
    inherited = project.spec.map("containerDefaultResourceLimit") if project else own
    fields = {field: _renamed(keys, own, into=_renamed(keys, inherited)) for field, keys in _DEFAULT_KEYS.items()}
    if any(fields.values()):
        origin = manifest.annotations.origin(_DEFAULTS) if own else inherited.origin()
        spec = Map.of(origin, {"limits": [{"type": "Container", **fields}]})
        generation.add(manifest, LIMIT_RANGE[1], manifest.name, QUOTA_NAME, spec, origin)


def _annotation(manifest: Object, key: str) -> Map:
    """The map that an annotation holds as JSON."""
    origin = manifest.annotations.origin(key)
    return first_map(embedded_documents(manifest.annotations.text(key), origin, Dialect.KUBECTL), key, origin)


def _renamed(names: dict[str, str], written: Map, into: Map | None = None) -> Map:
    """The entries of `written` that `names` has, under their new names, laid over `into`."""
    result = Map.of(written.origin()) if into is None else into
    for old, new in names.items():
        if written.get(old) not in (None, ""):
            result.put(new, written[old], written.origin(old))
    return result


def _unknown_project(manifest: Object) -> Gap:
    message = f"the Rancher Project of {manifest} was not found, and may give it more caps or container defaults"
    gap = Gap(Cause.UNREAD_RANCHER_PROJECT, message, manifest.annotations.origin(PROJECT_ID), hides_objects=False)
    return gap.within(manifest.name)
