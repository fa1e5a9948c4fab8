"""What happens only at the root: hashes, name references, vars, local config and sorting."""

from functools import partial

from quota_lint.model.errors import InputError
from quota_lint.model.objects import Object
from quota_lint.model.values import Map
from quota_lint.render.kustomize.accumulator import Accumulator
from quota_lint.render.kustomize.build_metadata import ORIGIN_ANNOTATION
from quota_lint.render.kustomize.edits import as_texts, with_value
from quota_lint.render.kustomize.fieldspecs import FieldSpecs, rewrite
from quota_lint.render.kustomize.folded import as_printed
from quota_lint.render.kustomize.generators import add_hashes
from quota_lint.render.kustomize.kinds import USUAL_RANKS, ranks
from quota_lint.render.kustomize.name_references import NameReferences
from quota_lint.render.kustomize.resource import LOCAL_CONFIG, Body, BodyChange, Resource
from quota_lint.render.kustomize.shared_labels import spread
from quota_lint.render.kustomize.variables import KustomizeVars
from quota_lint.render.rendered import Rendered

_BOOKKEEPING = frozenset(
    {
        *(f"config.kubernetes.io/{name}" for name in ("path", "index")),
        *(f"internal.config.kubernetes.io/{name}" for name in ("path", "index", "id", "seqindent")),
        "config.k8s.io/id",
        "alpha.config.kubernetes.io/transformations",
    }
)


def finish(gathered: Accumulator, kustomization: Map) -> Rendered:
    add_hashes(gathered)
    _follow_references(gathered)
    if gathered.variables:
        _expand_variables(gathered)
    gathered.check_ids()
    resources = [resource for resource in gathered.resources.values() if not _is_local(resource)]
    if (kind_ranks := _ranks(kustomization)) is not None:
        orders = {gvk: gvk.order(kind_ranks) for gvk in {resource.id.gvk for resource in resources}}
        resources.sort(key=lambda each: (orders[each.id.gvk], f"{each.namespace or '~X'}|{each.id.name}"))
    dropped = _BOOKKEEPING if gathered.origin_root else _BOOKKEEPING | {ORIGIN_ANNOTATION}
    return Rendered([_object(resource, dropped) for resource in resources], list(gathered.gaps))


def _follow_references(gathered: Accumulator) -> None:
    specs = gathered.specs("nameReference")
    references = NameReferences(gathered.resources.values(), specs)

    def following(resource: Resource) -> Resource:
        if not specs.selecting(resource.id.gvk):
            return resource
        resource = _edited(resource, specs, partial(references.follow, resource))
        if references.may_be_ambiguous(resource):
            resource.body.get()
        return resource

    gathered.transform(following)


def _expand_variables(gathered: Accumulator) -> None:
    specs, variables = gathered.specs("varReference"), KustomizeVars(gathered)

    def expanding(resource: Resource) -> Resource:
        def edit(body: Map) -> Map:
            return spread(resource, body, rewrite(body, specs.present(resource.id.gvk, body), variables.expand))

        return _edited(resource, specs, edit)

    gathered.transform(expanding)


def _edited(resource: Resource, specs: FieldSpecs, edit: BodyChange) -> Resource:
    if specs.of_identity.selecting(resource.id.gvk):
        return resource.holding(edit(resource.body.get()))
    return resource.deferring(edit)


def _is_local(resource: Resource) -> bool:
    if not resource.may_be_local:
        return False
    return resource.body.get().map("metadata", "annotations").get(LOCAL_CONFIG, False) not in (False, "false")


def _ranks(kustomization: Map) -> dict[str, int] | None:
    """The rank of each kind in the output. None for the order of arrival."""
    if kustomization.get("sortOptions") is None:
        return USUAL_RANKS
    options = kustomization.map("sortOptions")
    order, custom = options.text("order"), options.get("legacySortOptions")
    if order == "legacy":
        return USUAL_RANKS if custom is None else ranks(custom.texts("orderFirst"), custom.texts("orderLast"))
    if order != "fifo" or custom is not None:
        raise InputError("order must be legacy, or fifo with no legacySortOptions", options.origin("order"))
    return None


def _object(resource: Resource, dropped: frozenset[str]) -> Object:
    gvk, name, _ = resource.id
    body = Body(resource.body, lambda built: as_printed(_with_clean_annotations(built, dropped)))
    return Object(resource.api_version, gvk.kind, name, resource.namespace, resource.origin, body.get)


def _with_clean_annotations(body: Map, dropped: frozenset[str]) -> Map:
    metadata = body.map("metadata")
    if "annotations" not in metadata:
        return body
    annotations = as_texts(metadata.map("annotations"))
    if not dropped.isdisjoint(annotations):
        annotations = annotations.fork()
        for key in dropped:
            annotations.pop(key, None)
    if annotations:
        return with_value(body, "metadata", with_value(metadata, "annotations", annotations))
    metadata = metadata.fork()
    del metadata["annotations"]
    return with_value(body, "metadata", metadata)
