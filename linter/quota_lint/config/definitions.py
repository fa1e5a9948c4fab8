"""Loads definitions: YAML that says what a custom kind makes, what an injector adds, or what generates a quota."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from importlib import import_module
from itertools import product
from typing import NamedTuple

from quota_lint.config.fields import as_list
from quota_lint.config.folders import read_maps
from quota_lint.config.injector_format import check_injector
from quota_lint.config.quota_source_format import check_quota_source
from quota_lint.config.settings import Config
from quota_lint.config.validation import validate
from quota_lint.config.workload_format import check_workload, may_make_pods
from quota_lint.model.errors import InputError
from quota_lint.model.objects import CLUSTER_SCOPED_KINDS, POD_KINDS, GroupKind
from quota_lint.model.values import Map
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import Dialect
from quota_lint.source.worktree import WorkTree


class Family(NamedTuple):
    """One sort of definition."""

    folder: str  # of the built-in ones, under policies/
    key: str  # the top-level key that marks a definition as one of these
    schema: str
    check: Callable[[Map], None] = lambda definition: None  # raises InputError for what a schema cannot see


WORKLOADS = Family("workloads", "makes", "workload", check_workload)
INJECTORS = Family("injectors", "injects", "injector", check_injector)
QUOTA_SOURCES = Family("quota-sources", "generates", "quota-source", check_quota_source)
FAMILIES = (WORKLOADS, INJECTORS, QUOTA_SOURCES)

_HARMLESS = "workloads/no-pods.yaml"
_ONLY_BUILT_IN = "reader"
# OpenShift still takes these under `apiVersion: v1`.
_UNGROUPED = {"BuildConfig": "openshift.io", "DeploymentConfig": "openshift.io", "Template": "openshift.io"}


class BuiltIn:
    """The definitions that ship with quota-lint. A file is named after its API group, and is read only when needed.

    They are validated by the tests rather than on every run.
    """

    def __init__(self) -> None:
        self._reader = Reader(WorkTree(import_module("quota_lint.policies").__path__[0]))
        self._kinds_in = cache(lambda document: KindSet(kinds_of(document.value)))
        present = self._reader.tree.entries(".")
        self._files = {
            family.folder: sorted(self._reader.tree.entries(family.folder)) if family.folder in present else []
            for family in FAMILIES
        }

    def of_kind(self, family: Family, kind: GroupKind) -> Map | None:
        group = kind[0] or _UNGROUPED.get(kind[1], "")
        return next((each for each in self.of_group(family, group, kind[1]) if kind in kinds_of(each)), None)

    def of_group(self, family: Family, group: str, word: str = "") -> Iterator[Map]:
        """The definitions in the files for that group. Only those that have `word` near their top are parsed."""
        labels = group.split(".")
        names = {f"{'.'.join(labels[start:])}.yaml" for start in range(len(labels))}
        for name in sorted(names.intersection(self._files[family.folder])):
            for document in self._reader.documents(f"{family.folder}/{name}", Dialect.KUSTOMIZE):
                if word in document.text.partition(f"\n{family.key}:")[0] and type(document.value) is Map:
                    yield document.value

    def of_family(self, family: Family) -> list[Map]:
        return list(read_maps(self._reader, [family.folder], "definition")) if self._files[family.folder] else []

    @cached_property
    def all(self) -> list[Map]:
        return [each for family in FAMILIES for each in self.of_family(family)]

    def is_harmless(self, kind: GroupKind) -> bool:
        """Whether a custom kind is listed as running no pod. The list is parsed only as far as its entry."""
        return any(kind in self._kinds_in(each) for each in self._reader.documents(_HARMLESS, Dialect.KUSTOMIZE))


class KindSet:
    """Kinds, of which either the group or the name may start with `*`."""

    def __init__(self, kinds: Iterable[GroupKind]) -> None:
        self._exact = set(kinds)
        self._patterns = [kind for kind in self._exact if "*" in kind[0] + kind[1]]

    def __contains__(self, kind: GroupKind) -> bool:
        return kind in self._exact or any(all(map(_fits, kind, pattern)) for pattern in self._patterns)


class Definitions:
    """The built-in definitions, with the user's in their place. Each is a Map in the shape of its family's schema."""

    def __init__(self, own: Iterable[Map] = ()) -> None:
        self.own = list(own)
        self._by_kind: dict[tuple[str, GroupKind], Map | None] = {}
        self._is_unknown: dict[GroupKind, bool] = {}
        for definition in self.own:
            for kind in kinds_of(definition):
                first = self._by_kind.setdefault((family_of(definition).key, kind), definition)
                if first and first is not definition and "*" not in kind[0] + kind[1]:
                    message = f"{kind[1]} of {kind[0]} is also defined at {first.origin('kind').place}"
                    raise InputError(message, definition.origin("kind"))
        self._own_kinds = KindSet(kind for _, kind in self._by_kind)

    def workload(self, kind: GroupKind) -> Map | None:
        return self._of_kind(WORKLOADS, kind)

    def quota_source(self, kind: GroupKind) -> Map | None:
        return self._of_kind(QUOTA_SOURCES, kind)

    @cached_property
    def injectors(self) -> list[Map]:
        own = [each for each in self.own if family_of(each) is INJECTORS]
        return list({each["name"]: each for each in (*built_in_definitions().of_family(INJECTORS), *own)}.values())

    def is_unknown(self, kind: GroupKind) -> bool:
        """Whether this is a custom kind that is neither defined nor listed as harmless."""
        if kind not in self._is_unknown:
            self._is_unknown[kind] = not (
                "." not in kind[0]
                or kind in CLUSTER_SCOPED_KINDS
                or kind in self._own_kinds
                or self.workload(kind)
                or self.quota_source(kind)
                or built_in_definitions().is_harmless(kind)
            )
        return self._is_unknown[kind]

    def may_run_pods(self, kind: GroupKind) -> bool:
        """Whether a kind may run pods: not if it is known only to configure or support a workload."""
        if definition := self.workload(kind):
            return may_make_pods(definition)
        return kind in POD_KINDS or self.is_unknown(kind)

    def is_cluster_scoped(self, kind: GroupKind) -> bool:
        definition = self.workload(kind) or self.quota_source(kind)
        return kind in CLUSTER_SCOPED_KINDS or (definition is not None and definition.get("scope") == "cluster")

    def kinds_near(self, kind: GroupKind) -> list[GroupKind]:
        """The defined kinds that this one could be a typo for: the user's, and the built-in ones of its group."""
        definitions = (*self.own, *built_in_definitions().of_group(WORKLOADS, kind[0]))
        return [each for definition in definitions for each in kinds_of(definition)]

    def _of_kind(self, family: Family, kind: GroupKind) -> Map | None:
        if (family.key, kind) not in self._by_kind:
            self._by_kind[family.key, kind] = built_in_definitions().of_kind(family, kind)
        return self._by_kind[family.key, kind]


@cache
def built_in_definitions() -> BuiltIn:
    return BuiltIn()


def load_definitions(reader: Reader, config: Config) -> Definitions:
    """The built-in definitions and the user's. Raises InputError for a mistake in one of the user's."""
    return Definitions(map(own_definition, read_maps(reader, config.workload_paths, "definition")))


def own_definition(definition: Map) -> Map:
    """Checks a definition that the user wrote. Raises InputError."""
    if _ONLY_BUILT_IN in definition and definition not in built_in_definitions().all:
        message = f"only built-in definitions have `{_ONLY_BUILT_IN}`; say what the kind makes under `makes`"
        raise InputError(message, definition.origin(_ONLY_BUILT_IN))
    return check_definition(definition)


def check_definition(definition: Map) -> Map:
    family = family_of(definition)
    validate(definition, family.schema)
    for key, example in (("group", "example.com, with no version"), ("kind", "Worker")):
        for name in as_list(definition.get(key, [])):
            if not re.fullmatch(r"\*?[a-z0-9.-]*" if key == "group" else r"\*|\*?[A-Za-z][A-Za-z0-9]*", name):
                raise InputError(f"`{name}` is not a {key}; write it like {example}", definition.origin(key))
            if name.startswith("*") and (definition[family.key] or "uncounted" in definition):
                raise InputError("`*` is only for kinds that make nothing, with `makes: []`", definition.origin(key))
    for each in definition.maps("examples"):
        if ("passes" in each) == ("fails" in each):
            raise InputError("an example needs either `passes` or `fails`", each.origin("fails"))
    family.check(definition)
    return definition


def is_definition(written: Map) -> bool:
    """Whether a document is a definition and not a policy, which may be in the same folder."""
    return "id" not in written and any(family.key in written for family in FAMILIES)


def family_of(definition: Map) -> Family:
    return next((family for family in FAMILIES if family.key in definition), WORKLOADS)


def kinds_of(definition: Map) -> Iterator[GroupKind]:
    return product(as_list(definition.get("group", [])), as_list(definition.get("kind", [])))


def title_of(definition: Map) -> str:
    return definition.text("name") or ", ".join(as_list(definition["kind"]))


def _fits(name: str, pattern: str) -> bool:
    return name.endswith(pattern[1:]) if pattern.startswith("*") else name == pattern
