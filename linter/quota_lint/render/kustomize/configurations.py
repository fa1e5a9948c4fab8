"""The field specs that a kustomization adds, through `configurations` and `crds`."""

from collections.abc import Iterator

from quota_lint.model import limits
from quota_lint.model.errors import LimitError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map
from quota_lint.render.kustomize.default_specs import default_specs
from quota_lint.render.kustomize.fields import CONFIGURATION, conform
from quota_lint.render.kustomize.fieldspecs import NO_SPECS, FieldSpec, FieldSpecs, Path, gvk_of, in_order
from quota_lint.render.kustomize.kinds import Gvk

Configuration = dict[str, FieldSpecs]  # by section; one that is absent has the default specs

_MARKERS = {
    "x-kubernetes-annotation": "commonAnnotations",
    "x-kubernetes-label-selector": "commonLabels",
    "x-kubernetes-identity": "namePrefix",
}


def read_configuration(file: Map) -> Configuration:
    file = conform(file, CONFIGURATION)
    configuration = {section: FieldSpecs.of(file, section) for section in file}
    if "nameReference" in file:
        configuration["nameReference"] = FieldSpecs(
            FieldSpec.of(spec)._replace(refers_to=gvk_of(referred))
            for referred in file.maps("nameReference")
            for spec in referred.maps("fieldSpecs")
        )
    return configuration


def read_crd(file: Map) -> Configuration:
    """The field specs in a file of `crds`, which maps Go type names to OpenAPI definitions."""
    sections: dict[str, list[FieldSpec]] = {}
    for name in file:
        if {"apiVersion", "kind", "metadata"} <= _properties(file, name).keys():
            gvk = Gvk(kind=name.rpartition(".")[2])
            for path, field in _fields(file, name):
                for section, spec in _marked(field, FieldSpec(gvk, path)):
                    sections.setdefault(section, []).append(spec)
    return {section: FieldSpecs(specs) for section, specs in sections.items()}


def _properties(file: Map, name: str) -> Map:
    return conform(file.map(name), {"Schema": Map}, strict=False).map("Schema", "properties")


def _fields(file: Map, root: str) -> Iterator[tuple[Path, Map]]:
    pending: list[tuple[Path, tuple[str, ...]]] = [((), (root,))]
    for path, types in pending:
        if len(pending) > limits.ALIASED_VALUES or len(path) > limits.NESTING:
            message = f"this type is past the limit of {limits.ALIASED_VALUES:,} fields or {limits.NESTING} levels"
            raise LimitError(message, file.origin(root))
        properties = _properties(file, types[-1])
        for key in properties:
            field = properties.map(key)
            yield (*path, key), field
            if (inner := field.text("$ref")) in file and inner not in types:
                pending.append(((*path, key), (*types, inner)))


def _marked(field: Map, spec: FieldSpec) -> Iterator[tuple[str, FieldSpec]]:
    yield from ((section, spec) for marker, section in _MARKERS.items() if marker in field)
    version, kind, key = (f"x-kubernetes-object-ref-{part}" for part in ("api-version", "kind", "name-key"))
    if version in field and kind in field:
        refers_to = Gvk("", field.text(version), field.text(kind))
        yield "nameReference", spec._replace(path=(*spec.path, field.text(key, "name")), refers_to=refers_to)


def with_defaults(added: list[Configuration], origin: Origin) -> Configuration:
    whole: Configuration = {}
    for configuration in added:
        for section, specs in configuration.items():
            whole[section] = whole.get(section, default_specs(section)).merged(
                FieldSpecs(in_order(specs.specs)), origin
            )
    return whole


def combine(present: Configuration | None, incoming: Configuration, origin: Origin) -> Configuration:
    """Two configurations merged. `present` is None where nothing has been gathered yet, not even the defaults."""
    if present is None:
        return {section: NO_SPECS.merged(specs, origin) for section, specs in incoming.items()}
    return {
        section: specs_of(present, section).merged(specs_of(incoming, section), origin)
        for section in present | incoming
    }


def specs_of(configuration: Configuration | None, section: str) -> FieldSpecs:
    return (configuration or {}).get(section) or default_specs(section)
