"""The fields of a kustomization and of the files that it names, and a check against them.

A shape is a type, `[shape]` for a list, `{field: shape}` for a record, or TEXTS for a map of text.
"""

from typing import Any

from quota_lint.model.errors import InputError
from quota_lint.model.prose import suggestion
from quota_lint.model.values import Map, Seq
from quota_lint.source.scalars import as_text

FieldTypes = dict[str, Any]

TEXTS = object()


def _record(texts: str = "", flags: str = "", lists: str = "", **others: Any) -> FieldTypes:
    simple = ((texts, str), (flags, bool), (lists, [str]))
    return {name: shape for names, shape in simple for name in names.split()} | others


_ID = "group version kind name namespace"
_SELECTOR = _record(f"{_ID} labelSelector annotationSelector")
_FIELD_SPECS = [_record("group version kind path", "create")]
_PATCH = _record("path patch", target=_SELECTOR, options=Map)
_IMAGE = _record("name newName newTag tagSuffix digest")
_REPLICA = _record("name", count=int)
_GENERATOR_OPTIONS = _record(flags="disableNameSuffixHash immutable", labels=TEXTS, annotations=TEXTS)
_CONFIG_MAP = _record("name namespace behavior env", lists="literals files envs", options=_GENERATOR_OPTIONS)
_SECRET = _CONFIG_MAP | _record("type")
_FIELD_OPTIONS = _record("delimiter encoding", "create", index=int)
_HELM_GLOBALS = _record("chartHome configHome")
_HELM_CHART = _record(
    "name version repo releaseName namespace valuesFile valuesMerge nameTemplate kubeVersion",
    "includeCRDs skipHooks skipTests debug devel",
    "additionalValuesFiles apiVersions",
    valuesInline=Map,
)

REPLACEMENT = _record(
    "sourceValue",
    source=_record(f"{_ID} fieldPath", options=_FIELD_OPTIONS),
    targets=[_record(lists="fieldPaths", select=_SELECTOR, reject=[_SELECTOR], options=_FIELD_OPTIONS)],
)
_REPLACEMENTS = [REPLACEMENT | _record("path")]

KUSTOMIZATION = _record(
    "apiVersion kind namespace namePrefix nameSuffix",
    lists="resources bases components crds configurations generators transformers validators "
    "patchesStrategicMerge buildMetadata",
    metadata=_record("name namespace", labels=TEXTS, annotations=TEXTS),
    openapi=TEXTS,
    commonLabels=TEXTS,
    commonAnnotations=TEXTS,
    labels=[_record(flags="includeSelectors includeTemplates", pairs=TEXTS, fields=_FIELD_SPECS)],
    patches=[_PATCH],
    patchesJson6902=[_PATCH],
    images=[_IMAGE],
    imageTags=[_IMAGE],
    replicas=[_REPLICA],
    replacements=_REPLACEMENTS,
    vars=[_record("name", objref=_record(f"{_ID} apiVersion"), fieldref=_record("fieldPath"))],
    sortOptions=_record("order", legacySortOptions=_record(lists="orderFirst orderLast")),
    configMapGenerator=[_CONFIG_MAP],
    secretGenerator=[_SECRET],
    generatorOptions=_GENERATOR_OPTIONS,
    helmGlobals=_HELM_GLOBALS,
    helmCharts=[_HELM_CHART],
    helmChartInflationGenerator=[Map],
)

_SECTIONS = "namespace namePrefix nameSuffix commonLabels labels templateLabels commonAnnotations images replicas"
CONFIGURATION = dict.fromkeys([*_SECTIONS.split(), "varReference"], _FIELD_SPECS) | {
    "nameReference": [_record("group version kind", fieldSpecs=_FIELD_SPECS)]
}

# The fields of all the built-in plugins together. No name has two meanings.
BUILT_IN_PLUGIN = (
    _SECRET
    | _PATCH
    | _HELM_GLOBALS
    | _HELM_CHART
    | _record(
        "prefix suffix setRoleBindingSubjects jsonOp patches cloud",
        "unsetOnly",
        "paths",
        labels=TEXTS,
        annotations=TEXTS,
        fieldSpecs=_FIELD_SPECS,
        imageTag=_IMAGE,
        replica=_REPLICA,
        replacements=_REPLACEMENTS,
        kubernetesService=_record("name namespace"),
        serviceAccount=_record("name projectId"),
    )
)
GENERATOR_PLUGIN = BUILT_IN_PLUGIN | {"options": _GENERATOR_OPTIONS}

_WANTED = {str: "text", bool: "true or false", int: "a whole number", Map: "a map"}


def conform(record: Map, shape: FieldTypes, strict: bool = True) -> Map:
    """`record` with its fields in canonical case, as Go reads it into a struct.

    Unless `strict`, unknown fields are let through and any scalar will do for text.
    """
    result = record
    for key, value in record.items():
        name = key if key in shape else next((known for known in shape if known.lower() == key.lower()), None)
        if name is None and strict:
            raise InputError(f"unknown field `{key}`{suggestion(key, shape)}", record.origin(key))
        if name is None or (name == key and (value is None or type(value) is shape[name])):
            continue
        conformed = _field(record, key, shape[name], strict)
        if name != key or conformed is not value:
            result = record.fork() if result is record else result
            del result[key]
            result.put(name, conformed, record.origin(key))
    return result


def known_fields(value: Any, shape: Any) -> Any:
    """A conformed value, less the fields at any depth that its shape does not have."""
    if type(shape) is list and type(value) is Seq:
        return value.holding((known_fields(item, shape[0]), origin) for item, origin in value.entries())
    if type(shape) is not dict or type(value) is not Map:
        return value
    result = value.fork()
    result.clear()
    result.update((key, known_fields(inner, shape[key])) for key, inner in value.items() if key in shape)
    return result


def _field(record: Map, key: str, shape: Any, strict: bool) -> Any:
    value = record[key]
    if value is None or type(value) is shape:
        return value
    if type(shape) is list:
        return _list(record, key, shape[0], strict)
    if type(shape) is dict:
        return conform(record.map(key), shape, strict)
    if shape is TEXTS:
        return conform(record.map(key), dict.fromkeys(record.map(key), str), strict)
    if shape is str and not strict and not isinstance(value, Map | Seq):
        return as_text(value)
    raise record.wrong(key, _WANTED[shape])


def _list(record: Map, key: str, shape: Any, strict: bool) -> Seq:
    items = record.seq(key)
    if shape is str:
        record.texts(key)
        return items
    if None in items:
        items = items.holding((Map.of(at) if item is None else item, at) for item, at in items.entries())
        record = record.fork().put(key, items, record.origin(key))
    maps = record.maps(key)
    conformed = maps if shape is Map else [conform(item, shape, strict) for item in maps]
    if all(new is old for new, old in zip(conformed, items, strict=True)):
        return items
    return items.holding((item, items.origin(index)) for index, item in enumerate(conformed))
