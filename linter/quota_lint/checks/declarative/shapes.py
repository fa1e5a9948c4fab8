"""What is known of a fact before any repository is read: enough to tell a misspelt name."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Key, Origin
from quota_lint.model.pods import NOTHING, STANDARD_RESOURCES
from quota_lint.model.prose import suggestion
from quota_lint.model.quantity import parse_quantity
from quota_lint.model.typos import closest
from quota_lint.quotas.kairon import KAIRON


class Vocabulary(NamedTuple):
    noun: str
    words: Collection[str]
    admits: Callable[[str], bool] = lambda word: False  # whether a word outside the list can be right
    advice: Mapping[str, str] = NOTHING  # for words that people try, and that no spelling would put right

    def check(self, word: str, origin: Origin) -> None:
        if word not in self.words and word in self.advice:
            raise InputError(f"unknown {self.noun} `{word}`; {self.advice[word]}", origin)
        if word not in self.words and not self.admits(word):
            raise InputError(f"unknown {self.noun} `{word}`{suggestion(word, self.words)}", origin)


def unless_typo(noun: str, words: Collection[str]) -> Vocabulary:
    """A vocabulary for an open set of words, in which only a near miss is surely wrong."""
    return Vocabulary(noun, words, lambda word: closest(word, words) is None)


def check_quantity(value: object, origin: Origin) -> None:
    if value is None or parse_quantity(value) is None:
        raise InputError(f"`{value}` is not a quantity, such as 8, 500m or 4Gi", origin)


class FactShape(NamedTuple):
    keys: Vocabulary | None = None  # for a map; None if it may hold any
    fields: Mapping[str, FactShape] = NOTHING
    item: FactShape | None = None  # for a list
    values: Vocabulary | None = None  # for text
    is_scalar: bool = False
    holds_amounts: bool = False  # a map whose keys may have dots, and whose values have no fields

    def child(self, key: Key, origin: Origin) -> FactShape:
        if self.is_scalar:
            raise InputError(f"`{key}` is looked up in a value that has no fields", origin)
        if isinstance(key, int):
            return self.each
        if self.item:
            raise InputError(f"`{key}` is looked up in a list, which has no fields; pick its items first", origin)
        if self.keys:
            self.keys.check(key, origin)
        return self.fields.get(key, ANY)

    def at(self, attribute: str, origin: Origin) -> FactShape:
        """The shape at a filter's dotted `attribute`."""
        shape, parts = self, attribute.split(".")
        for index, part in enumerate(parts):
            if shape.holds_amounts:
                return shape.child(".".join(parts[index:]), origin)
            shape = shape.child(part, origin)
        return shape

    @property
    def each(self) -> FactShape:
        """The shape of one item of this list, or of one key of this map."""
        return self.item or (FactShape(values=self.keys, is_scalar=True) if self.keys else ANY)

    def check_value(self, value: object, origin: Origin) -> None:
        if self.values and isinstance(value, str):
            self.values.check(value, origin)


ANY = FactShape()
SCALAR = FactShape(is_scalar=True)


def record(noun: str = "field", /, **fields: FactShape) -> FactShape:
    return FactShape(Vocabulary(noun, fields), fields)


def list_of(item: FactShape) -> FactShape:
    return FactShape(item=item)


def text_of(values: Vocabulary) -> FactShape:
    return FactShape(values=values, is_scalar=True)


def _written(names: str, **fields: FactShape) -> FactShape:
    """Part of a Kubernetes object. New versions add fields, so the list is not closed."""
    return FactShape(unless_typo("field", (*names.split(), *fields)), fields)


def _is_qualified(name: str) -> bool:
    return "/" in name or "hugepages-" in name


_CHARGED = ("pods", "persistentvolumeclaims", "requests.storage", "services.loadbalancers", "services.nodeports")
_CHARGED_KEYS = (*_CHARGED, *(f"{side}.{name}" for side in ("requests", "limits") for name in STANDARD_RESOURCES))
_DOTTED = {side: f'a key with a dot is one name, as in `["{side}.cpu"]`' for side in ("requests", "limits")}
_SIDELESS = {name: f'write `["requests.{name}"]` or `["limits.{name}"]`' for name in STANDARD_RESOURCES}

RESOURCES = FactShape(Vocabulary("resource", STANDARD_RESOURCES, _is_qualified), holds_amounts=True)
CAPACITY = FactShape(Vocabulary("resource", (*STANDARD_RESOURCES, "pods"), _is_qualified), holds_amounts=True)
FOOTPRINT = FactShape(Vocabulary("quota key", _CHARGED_KEYS, _is_qualified, _DOTTED | _SIDELESS), holds_amounts=True)
CAP_KEYS = unless_typo("quota key", (*_CHARGED_KEYS, *STANDARD_RESOURCES, *KAIRON.keys))._replace(advice=_DOTTED)
CAPS = FactShape(CAP_KEYS, holds_amounts=True)
REQUIREMENTS = record(requests=RESOURCES, limits=RESOURCES, claims=ANY)
METADATA = _written("name generateName namespace labels annotations finalizers ownerReferences")
CONTAINER = _written(
    "name image imagePullPolicy command args env envFrom ports volumeMounts volumeDevices workingDir restartPolicy "
    "resizePolicy lifecycle livenessProbe readinessProbe startupProbe securityContext",
    resources=REQUIREMENTS,
)
POD_SPEC = _written(
    "activeDeadlineSeconds affinity automountServiceAccountToken hostIPC hostPID hostNetwork hostUsers nodeName "
    "imagePullSecrets nodeSelector overhead priority priorityClassName resourceClaims restartPolicy runtimeClassName "
    "schedulerName securityContext serviceAccountName terminationGracePeriodSeconds tolerations volumes "
    "topologySpreadConstraints",
    containers=list_of(CONTAINER),
    initContainers=list_of(CONTAINER),
    resources=REQUIREMENTS,
)
CLAIM_SPEC = _written(
    "accessModes dataSource dataSourceRef selector storageClassName volumeAttributesClassName volumeMode volumeName",
    resources=record(requests=record(storage=SCALAR), limits=record(storage=SCALAR)),
)
_TEMPLATE = _written("", metadata=METADATA, spec=POD_SPEC)
# The specs of all the well-known kinds in one, for the fields that house rules are about.
KNOWN_SPEC = _written(
    "hard limits scopes scopeSelector replicas minReplicas maxReplicas maxWorkers minRunners maxRunners priorityTiers "
    "runnerGroups sizing strategy updateStrategy revisionHistoryLimit parallelism completions schedule jobTemplate "
    "concurrencyPolicy ttlSecondsAfterFinished volumeClaimTemplates volumeClaimTemplate storageClassName containers "
    "initContainers resources priorityClassName",
    template=_TEMPLATE,
    podTemplate=_TEMPLATE,
)
