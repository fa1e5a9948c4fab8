"""Namespaces, name affixes, labels, annotations and replicas. None of them builds a body."""

from functools import partial
from typing import Any

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map, Seq, type_name
from quota_lint.render.kustomize.accumulator import Accumulator
from quota_lint.render.kustomize.edits import ValueAndOrigin, changing_items, changing_key, with_metadata
from quota_lint.render.kustomize.fieldspecs import NAME, NAMESPACE, FieldSpec, FieldSpecs, rewrite
from quota_lint.render.kustomize.kinds import Gvk
from quota_lint.render.kustomize.resource import LOCAL_CONFIG, NO_NAMESPACE, Body, Id, Resource
from quota_lint.render.kustomize.shared_labels import shared, spread
from quota_lint.render.kustomize.spelling import text_of
from quota_lint.render.kustomize.targets import PatchTarget

_BINDINGS = ("RoleBinding", "ClusterRoleBinding")
_SUBJECTS = FieldSpec(Gvk(), ("subjects",))
_SUBJECT_MODES = {"defaultOnly": ("name", "default"), "allServiceAccounts": ("kind", "ServiceAccount"), "none": None}
_NEVER_RENAMED = (
    Gvk(kind="CustomResourceDefinition"),
    Gvk("apiregistration.k8s.io", "", "APIService"),
    Gvk(kind="Namespace"),
)
_OWN_LABELS = FieldSpecs([FieldSpec(Gvk(), ("metadata", "labels"), create=True)])


class Namespacer:
    """Sets namespaces. `settings` are those of a NamespaceTransformer; a kustomization has none of them."""

    def __init__(self, namespace: str, origin: Origin, settings: Map) -> None:
        self._namespace = namespace
        self._origin = origin
        self._unset_only = settings.flag("unsetOnly")
        mode = settings.text("setRoleBindingSubjects") or "defaultOnly"
        if mode not in _SUBJECT_MODES:
            raise settings.wrong("setRoleBindingSubjects", f"one of {', '.join(_SUBJECT_MODES)}")
        self._subjects = _SUBJECT_MODES[mode]

    def apply(self, specs: FieldSpecs, gathered: Accumulator) -> None:
        fields = {"namespace", *(spec.path[-1] for spec in specs.specs)}
        step = self._namespace, self._unset_only, self._subjects, specs
        gathered.set_everywhere(fields, step, partial(self._moved, specs, gathered.schema.cluster_scoped))
        gathered.check_ids(self._origin)
        if not self._unset_only:
            gathered.gaps = {
                gap.within(self._namespace) if moves else gap: moves for gap, moves in gathered.gaps.items()
            }

    def _moved(self, specs: FieldSpecs, cluster_scoped: frozenset[Gvk], resource: Resource) -> Resource:
        if resource.released:
            return resource
        moved, (gvk, name, namespace) = resource.remembering(), resource.id
        chosen = specs.selecting(gvk)
        has_namespace = namespace != NO_NAMESPACE and gvk not in cluster_scoped
        if has_namespace and not (self._unset_only and resource.namespace):
            moved.namespace = namespace = self._namespace
        if chosen:
            by_hand = {NAMESPACE, ("subjects", "namespace") if gvk.kind in _BINDINGS else NAMESPACE}
            chosen = [
                spec for spec in chosen if spec.path not in by_hand and (spec.path != NAME or gvk[:2] == ("", "v1"))
            ]
            if not self._unset_only and any(spec.path == NAME for spec in chosen):
                name = self._namespace
        moved.id = Id(gvk, name, namespace)
        moved.body = Body(resource.body, partial(self._edit, chosen, has_namespace, gvk.kind in _BINDINGS))
        return moved

    def _edit(self, specs: list[FieldSpec], has_namespace: bool, is_binding: bool, body: Map) -> Map:
        if has_namespace:
            metadata = body.map("metadata")
            body = with_metadata(body, "namespace", *self._set(metadata.get("namespace"), metadata.origin("namespace")))
        if is_binding and body.seq("subjects"):
            body = rewrite(body, [_SUBJECTS], lambda subjects, at: (changing_items(subjects, self._subject), at))
        return rewrite(body, specs, self._set, self._origin)

    def _subject(self, subject: Any, origin: Origin) -> ValueAndOrigin:
        if self._subjects and type(subject) is Map and subject.get(self._subjects[0]) == self._subjects[1]:
            return changing_key(subject, "namespace", self._set), origin
        return subject, origin

    def _set(self, old: Any, origin: Origin) -> ValueAndOrigin:
        require_scalar(old, origin)
        return (old, origin) if self._unset_only and old else (self._namespace, self._origin)


def add_affixes(prefix: str, suffix: str, specs: FieldSpecs, gathered: Accumulator) -> None:
    def change(old: Any, origin: Origin) -> ValueAndOrigin:
        require_scalar(old, origin)
        return f"{prefix}{'' if old is None else text_of(old, origin)}{suffix}", origin

    def renamed(resource: Resource) -> Resource:
        gvk = resource.original.gvk
        if any(exempt.selects(gvk) for exempt in _NEVER_RENAMED):
            return resource
        chosen = [spec for spec in specs.selecting(gvk) if spec.gvk.selects(resource.id.gvk)]
        for spec in chosen:
            if spec.path == NAME:
                resource = resource.remembering()
                resource.id = Id(resource.id.gvk, f"{prefix}{resource.id.name}{suffix}", resource.id.namespace)
                resource.prefixes += (prefix,) if prefix else ()
                resource.suffixes += (suffix,) if suffix else ()
        origin = resource.origin
        return resource.deferring(lambda body: rewrite(body, chosen, change, origin))

    if prefix or suffix:
        gathered.transform(renamed)


def add_labels(entry: Map, own_specs: FieldSpecs, gathered: Accumulator) -> None:
    """Applies one entry of `labels`."""
    specs = own_specs.merged(gathered.specs("labels"), entry.origin())
    if entry.flag("includeSelectors"):
        specs = specs.merged(gathered.specs("commonLabels"), entry.origin())
    else:
        if entry.flag("includeTemplates"):
            specs = specs.merged(gathered.specs("templateLabels"), entry.origin())
        specs = specs.merged(_OWN_LABELS, entry.origin())
    add_pairs(entry.map("pairs"), specs, gathered)


def add_pairs(pairs: Map, specs: FieldSpecs, gathered: Accumulator) -> None:
    """Adds labels or annotations."""

    def marked(resource: Resource) -> Resource:
        chosen = specs.selecting(resource.id.gvk)
        result = resource.deferring(partial(_with_pairs, resource, pairs, chosen))
        result.may_be_local |= LOCAL_CONFIG in pairs
        result.shares_labels |= len(chosen) > 1
        return result

    if pairs:
        gathered.set_everywhere(pairs.keys(), (repr(pairs), specs), marked)


def _with_pairs(resource: Resource, pairs: Map, specs: list[FieldSpec], body: Map) -> Map:
    replaced: list[str] = []

    def change(old: Any, origin: Origin) -> ValueAndOrigin:
        if old is not None and type(old) is not Map:
            raise InputError(f"this must be a map, not {type_name(old)}", origin)
        result = Map.of(pairs.origin()) if old is None else old.fork()
        for key in pairs:
            if key in result:
                replaced.append(key)
                result.put(
                    key,
                    *resource.spelling.overwrite(result[key], result.origin(key), pairs.text(key), pairs.origin(key)),
                )
            else:
                result.put(key, pairs.text(key), shared(resource, pairs.origin(key)))
        return result, pairs.origin() if old is None else origin

    changed = rewrite(body, specs, change, pairs.origin())
    return spread(resource, body, changed) if replaced else changed


def set_replicas(entry: Map, specs: FieldSpecs, gathered: Accumulator) -> None:
    name, count, origin = entry.text("name"), entry.get("count") or 0, entry.origin("count")

    def edit(resource: Resource, body: Map) -> Map:
        def change(old: Any, old_origin: Origin) -> ValueAndOrigin:
            require_scalar(old, old_origin)
            return resource.spelling.overwrite(old, old_origin, count, origin)

        return rewrite(body, specs.selecting(resource.id.gvk), change, origin)

    named = PatchTarget(Map.of(origin, {"name": name}), exact=True).selected(gathered) if name else []
    scalable = [(slot, resource) for slot, resource in named if any(specs.selecting(old.gvk) for old in resource.ids)]
    if not scalable:
        gathered.miss(f"there is no workload named {name} whose replicas can be set", entry.origin("name"))
    for slot, resource in scalable:
        gathered.put(slot, resource.deferring(partial(edit, resource)))


def require_scalar(value: Any, origin: Origin) -> None:
    if isinstance(value, Map | Seq):
        raise InputError(f"this must be a single value, not {type_name(value)}", origin)
