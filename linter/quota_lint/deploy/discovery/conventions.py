"""What the names in a path say about it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from posixpath import basename
from typing import NamedTuple

from quota_lint.model.regex import regex
from quota_lint.source.tree import lineage, parent

Words = frozenset[str]

ENVIRONMENTS = frozenset({"dev", "test", "qa", "uat", "stage", "preprod", "prod", "sandbox", "local"})
_SYNONYMS = {"production": "prod", "prd": "prod", "staging": "stage", "stg": "stage", "development": "dev"}

# Folders that hold one folder for each environment, and for each application.
_ENVIRONMENT_LISTS = frozenset({"clusters", "env", "envs", "environments", "overlays", "stages"})
_APPLICATION_LISTS = frozenset({"apps", "namespaces", "services", "teams", "tenants"})

# No application or environment has one of these names.
_EXAMPLE_FOLDERS = frozenset(
    {".github", "example", "examples", "sample", "samples", "tutorial", "tutorials"}
    | {"fixture", "fixtures", "testdata", "test-data"}
)
_EXAMPLE_ENDING = regex(r"\.(?:(?:example|sample)(?:\.\w+)?|dist|bak|backup|orig|old|disabled)$")
# These usually hold what is not deployed, but an application or an environment may be called so.
_SPARE_FOLDERS = frozenset(
    {"doc", "docs", "documentation", "test", "testing", "tests", "e2e", "hack", "scratch"}
    | {"old", "archive", "archived", "deprecated"}
)
_PLACEHOLDER = regex(r"\{\{[^{}]*\}\}|\$\{[^{}]*\}")


class NameHint(NamedTuple):
    """A folder or file whose name says that it is not deployed."""

    path: str
    is_example: bool  # the name can mean nothing else


@lru_cache(maxsize=4096)
def words(path: str) -> Words:
    """The words of a path: `apps/production-eu.yaml` gives `apps`, `prod` and `eu`."""
    parts = re.split(r"[\W_]+", re.sub(r"\.(?:ya?ml|json)$", "", path.lower()))
    return frozenset(_SYNONYMS.get(part, part) for part in parts if part)


def is_base(path: str) -> bool:
    """Whether a path is, or is in, a folder of bases."""
    return any(name.strip("_") in ("base", "bases") for name in path.lower().split("/"))


def environments_differ(one: Words, other: Words) -> bool:
    return bool(one and other) and one.isdisjoint(other)


class Environments:
    """Tells the environments that paths name: `envs/dev`, or `web-dev` beside `web-prod`, but not `dev-portal`."""

    def __init__(self, paths: Iterable[str]) -> None:
        # By folder, and by the other words of a name there: the environment words that complete such names.
        self._variants: dict[tuple[str, Words], set[Words]] = defaultdict(set)
        for step in {step for path in paths for step in lineage(path)}:
            if named := (name := words(basename(step))) & ENVIRONMENTS:
                self._variants[parent(step), name - named].add(named)

    def of(self, path: str) -> Words:
        if words(path).isdisjoint(ENVIRONMENTS):
            return frozenset()
        return frozenset[str]().union(*map(self._of_last_name, lineage(path)))

    def _of_last_name(self, path: str) -> Words:
        folder, name = parent(path), words(basename(path))
        leads = words(re.split(r"[\W_]", basename(path))[0]) <= ENVIRONMENTS  # as in `prod-eu`, beside `dev`
        is_listed = basename(folder) in _ENVIRONMENT_LISTS or (leads and (folder, frozenset()) in self._variants)
        has_variants = len(self._variants.get((folder, name - ENVIRONMENTS), ())) > 1
        return name & ENVIRONMENTS if is_listed or has_variants else frozenset()


def folder_hint(folder: str, siblings: Iterable[str]) -> NameHint | None:
    """What a folder's name says: `docs` is left out, but not `apps/docs`, nor `test` beside `prod`."""
    name, above = basename(folder).lower(), basename(parent(folder))
    name = name if name in _EXAMPLE_FOLDERS else name.strip("._")
    if (above in _APPLICATION_LISTS or above in _ENVIRONMENT_LISTS) and name not in ("example", "examples", "old"):
        return None
    if name in ("test", "testing") and any(words(sibling) & ENVIRONMENTS - {"test"} for sibling in siblings):
        return None
    return NameHint(folder, name in _EXAMPLE_FOLDERS) if name in _EXAMPLE_FOLDERS | _SPARE_FOLDERS else None


def file_hint(file: str) -> NameHint | None:
    """What a file's name says: `web.example.yaml` and `web.yaml.bak` are left out."""
    return NameHint(file, True) if _EXAMPLE_ENDING.search(file) else None


def as_glob(name: str) -> str:
    """A name with `*` for each placeholder that was left in it."""
    return _PLACEHOLDER.sub("*", name)


def release_name(name: str) -> str:
    """The nearest name that Helm accepts for a release."""
    return re.sub(r"[^a-z\d.]+", "-", _PLACEHOLDER.sub("x", name).lower())[:53].strip("-.") or "release"
