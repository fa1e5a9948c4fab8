"""From a cluster's objects to the ResourceQuotas, LimitRanges and Namespaces that its controllers add. No I/O."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from quota_lint.config.definitions import QUOTA_SOURCES, Definitions, built_in_definitions, family_of, kinds_of
from quota_lint.deploy.quota_sources import defined, hnc, kyverno, rancher
from quota_lint.deploy.quota_sources.generation import GENERATED_KINDS, Generation
from quota_lint.model.errors import InputError, UndecidedError
from quota_lint.model.gaps import Gap
from quota_lint.model.objects import GroupKind, Object


class GeneratedObjects(NamedTuple):
    objects: list[Object]  # each states its namespace, or is a Namespace that replaces any other of its name
    gaps: list[Gap]


class _Reader(NamedTuple):
    """The code for a source that a definition cannot describe."""

    may_generate: Callable[[Object], bool]
    generate: Callable[[Generation], None]


# What a definition's `reader` can name. Those that add Namespaces come before those that select them.
_READERS = {
    "hnc": _Reader(hnc.may_generate, hnc.generate),
    "rancher": _Reader(rancher.may_generate, rancher.generate),
    "kyverno": _Reader(kyverno.may_generate, kyverno.generate),
}


def may_generate(source: Object, definitions: Definitions) -> bool:
    """Whether this object may generate a quota or a LimitRange. It is parsed only if its kind is a defined source."""
    if not (definition := definitions.quota_source(source.group_kind)):
        return False
    try:
        if "reader" in definition:
            return _READERS[definition["reader"]].may_generate(source)
        return any(each.kind in GENERATED_KINDS for each in defined.templates(definition, source))
    except InputError as error:
        return isinstance(error, UndecidedError)


def source_kinds(definitions: Definitions) -> frozenset[GroupKind]:
    own = (each for each in definitions.own if family_of(each) is QUOTA_SOURCES)
    return frozenset(
        kind for each in (*built_in_definitions().of_family(QUOTA_SOURCES), *own) for kind in kinds_of(each)
    )


def generate(
    namespaces: Mapping[str, Iterable[Object]], cluster_scoped: Iterable[Object], definitions: Definitions
) -> GeneratedObjects:
    """What a cluster's quota sources generate, and a gap for each that cannot be evaluated."""
    generation = Generation(namespaces, cluster_scoped)
    present = {kind: found for kind in generation.by_kind if (found := definitions.quota_source(kind))}
    sources = [
        (definition, home, source)
        for kind, definition in present.items()
        if definition["generates"]
        for home, source in generation.of_kind(kind)
    ]
    for definition, _, source in sources:
        with suppress(InputError):  # the same error is met again below
            defined.add_namespaces(generation, definition, source)
    wanted = {"rancher", *(each.get("reader") for each in present.values())}  # Rancher also reads annotations alone
    for name, reader in _READERS.items():
        if name in wanted:
            reader.generate(generation)
    for definition, home, source in sources:
        with generation.evaluating(str(source)):
            defined.add_quotas(generation, definition, source, home)
    return GeneratedObjects(list(generation.generated.values()), generation.gaps)
