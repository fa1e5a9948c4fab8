"""Entries of `generators` and `transformers`. Built-in plugins are applied; no other is ever run."""

from collections.abc import Callable
from functools import partial

from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.objects import Object
from quota_lint.model.values import Map
from quota_lint.render.kustomize.accumulator import Accumulator, Step
from quota_lint.render.kustomize.charts import add_releases, release_of
from quota_lint.render.kustomize.fields import BUILT_IN_PLUGIN, GENERATOR_PLUGIN, conform
from quota_lint.render.kustomize.fieldspecs import FieldSpecs
from quota_lint.render.kustomize.folder import Folder
from quota_lint.render.kustomize.generators import add_generated, add_hashes, generator_step
from quota_lint.render.kustomize.images import set_images
from quota_lint.render.kustomize.kustomization import CHART_PLUGIN, KSOPS
from quota_lint.render.kustomize.patches import json_patch_step, merge_patch_steps, patch_step
from quota_lint.render.kustomize.replacements import replacement_step
from quota_lint.render.kustomize.resource import Resource
from quota_lint.render.kustomize.secrets import harmless, ksops_secrets
from quota_lint.render.kustomize.transformers import Namespacer, add_affixes, add_pairs, set_replicas

_Maker = Callable[[Folder, Map], list[Step]]


def plugin_steps(folder: Folder, field: str, config: Object) -> list[Step]:
    """The steps of a plugin's config, which the kustomization lists under `field`."""
    if config.api_version != "builtin":
        gap = Gap(Cause.KUSTOMIZE_PLUGIN, f"the plugin {config.kind} is a program, and is never run", config.origin)
        if config.kind.lower() == KSOPS and field == "generators":
            paths = [folder.file(*entry) for entry in config.body.seq("files").entries() if config.body.texts("files")]
            secrets = ksops_secrets(folder.reader, config, paths)
            return [
                partial(Accumulator.lose, gap=harmless(gap)),
                *(partial(_add_secret, Resource(one)) for one in secrets),
            ]
        raise OutOfReachError(gap.within() if field == "validators" else gap)  # a validator changes nothing
    makers, shape = (_GENERATORS, GENERATOR_PLUGIN) if field == "generators" else (_TRANSFORMERS, BUILT_IN_PLUGIN)
    if config.kind == "ValueAddTransformer":
        raise OutOfReachError(Gap(Cause.UNSUPPORTED_FIELD, f"{config.kind} is not supported", config.origin))
    if config.kind not in makers:
        raise InputError(f"{config.kind} is not one of the built-in {field}", config.origin)
    steps = makers[config.kind](folder, conform(config.body, shape, strict=False))
    return [] if field == "validators" else steps


def _add_secret(secret: Resource, gathered: Accumulator) -> None:
    """Adds a Secret of KSOPS, which may merge into one that is there, by an annotation that can be encrypted."""
    if not gathered.find(secret.id, secret.origin):
        gathered.add([secret], secret.origin)


def _with_metadata(config: Map) -> Map:
    """A plugin's config, with its own name and namespace as the defaults of its fields."""
    metadata, config = config.map("metadata"), config.fork()
    for key in ("name", "namespace"):
        if not config.text(key):
            config.put(key, metadata.text(key), metadata.origin(key))
    return config


def _data(kind: str, folder: Folder, config: Map) -> list[Step]:
    return [generator_step(folder, kind, _with_metadata(config), Map.of(config.origin()))]


def _service_account(_: Folder, config: Map) -> list[Step]:
    if config.text("cloud") != "gke":
        raise config.wrong("cloud", "gke")
    account, google = config.map("kubernetesService"), config.map("serviceAccount")
    address = f"{google.text('name')}@{google.text('projectId')}.iam.gserviceaccount.com"
    metadata = {key: account[key] for key in ("name", "namespace") if account.text(key)}
    metadata["annotations"] = {"iam.gke.io/gcp-service-account": address}
    body = Map.of(config.origin("kind"), {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})
    return [partial(add_generated, Resource(Object.of(body)), "")]


def _specs(config: Map) -> FieldSpecs:
    return FieldSpecs.of(config, "fieldSpecs")


def _namespace(_: Folder, config: Map) -> list[Step]:
    metadata = config.map("metadata")
    namespacer = Namespacer(metadata.text("namespace"), metadata.origin("namespace"), config)
    return [partial(namespacer.apply, _specs(config))] if metadata.text("namespace") else []


def _affixes(fields: tuple[str, ...], _: Folder, config: Map) -> list[Step]:
    if config.get("fieldSpecs") is None:
        raise InputError("this transformer needs fieldSpecs", config.origin("kind"))
    affixes = {"prefix": (config.text("prefix"), ""), "suffix": ("", config.text("suffix"))}
    return [partial(add_affixes, *affixes[field], _specs(config)) for field in fields]


def _merge_patches(folder: Folder, config: Map) -> list[Step]:
    entries = config.seq("paths").entries()
    if config.text("patches"):
        entries.append((config["patches"] + "\n", config.origin("patches")))
    if not entries:
        raise InputError("this transformer needs paths or patches", config.origin("kind"))
    return merge_patch_steps(folder, entries)


_GENERATORS: dict[str, _Maker] = {
    "ConfigMapGenerator": partial(_data, "ConfigMap"),
    "SecretGenerator": partial(_data, "Secret"),
    "IAMPolicyGenerator": _service_account,
    CHART_PLUGIN: lambda folder, config: [partial(add_releases, [(config, release_of(folder, config, config))], False)],
}
_TRANSFORMERS: dict[str, _Maker] = {
    "AnnotationsTransformer": lambda _, config: [partial(add_pairs, config.map("annotations"), _specs(config))],
    "HashTransformer": lambda *_: [add_hashes],
    "ImageTagTransformer": lambda _, config: [partial(set_images, [config.map("imageTag")], _specs(config))],
    "LabelTransformer": lambda _, config: [partial(add_pairs, config.map("labels"), _specs(config))],
    "NamespaceTransformer": _namespace,
    "PatchJson6902Transformer": lambda folder, config: [json_patch_step(folder, config, "jsonOp")],
    "PatchStrategicMergeTransformer": _merge_patches,
    "PatchTransformer": lambda folder, config: [patch_step(folder, config)],
    "PrefixSuffixTransformer": partial(_affixes, ("prefix", "suffix")),
    "PrefixTransformer": partial(_affixes, ("prefix",)),
    "SuffixTransformer": partial(_affixes, ("suffix",)),
    "ReplacementTransformer": lambda folder, config: [
        replacement_step(folder, entry) for entry in config.maps("replacements")
    ],
    "ReplicaCountTransformer": lambda _, config: [partial(set_replicas, config.map("replica"), _specs(config))],
}
