"""Reads the folders of YAML that the config names."""

from collections.abc import Iterable, Iterator

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin, Place
from quota_lint.model.values import Map, type_name
from quota_lint.source.reader import Reader
from quota_lint.source.scalars import Dialect


def read_maps(reader: Reader, paths: Iterable[str], noun: str) -> Iterator[Map]:
    """Every document of these files, and of the YAML files beneath these folders. Raises InputError."""
    tree = reader.tree
    files: dict[str, None] = {}
    for path in paths:
        found = [file for file in tree.walk(path) if file == path or _is_yaml(file.rpartition("/")[2])]
        if not found:
            raise InputError(f"this folder holds no {noun}", Origin.at(Place(path)))
        files |= dict.fromkeys(map(tree.real, found))
    for document in (each for file in files for each in reader.documents(file, Dialect.KUSTOMIZE)):
        if type(document.value) is Map:
            yield document.value
        elif document.value is not None:
            raise InputError(f"a {noun} must be a map, not {type_name(document.value)}", Origin(document))


def _is_yaml(name: str) -> bool:
    return name.endswith((".yaml", ".yml")) and not name.startswith(".")
