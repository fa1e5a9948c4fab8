"""Which lines of the repository may hold a Secret's value. It goes by the text, since a broken file holds them too."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin, Place
from quota_lint.model.regex import regex
from quota_lint.render.kustomize.kustomization import find_kustomization
from quota_lint.source.documents import split_documents
from quota_lint.source.reader import Reader

_SECRET_OBJECT = regex(r"""^kind: *["']?Secret\b|"kind" *: *"Secret"|\bstringData\b""", re.MULTILINE)
# A key, and the lines beneath it: those that are indented further, list entries, comments and blanks.
_GENERATOR = regex(r"^( *+).*secretGenerator.*(?:\n(?:\1[ -].*| *#.*| *$))*", re.MULTILINE | re.IGNORECASE)
_BETWEEN_VALUES = regex(r"""[\n,\[\]{}"'=]|- |: | #|&\S+""")


def secret_lines(text: str) -> Iterator[int]:
    """The lines of Secrets and of secretGenerators."""
    for document, first in split_documents(text):
        if ("Secret" in document or "stringData" in document) and _SECRET_OBJECT.search(document):
            yield from range(first, first + document.removesuffix("\n").count("\n") + 1)
        elif "secretgenerator" in document.lower():
            line, position = first, 0
            for block in _GENERATOR.finditer(document):
                line, position = line + document.count("\n", position, block.start()), block.start()
                yield from range(line, line + block[0].count("\n") + 1)


class GeneratorInputs:
    """The files that secretGenerators read, whether or not their overlay was built."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._by_file: dict[str, set[str]] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._of_files_read or any(path in self._of_folder(folder) for folder in _folders_above(path))

    @cached_property
    def _of_files_read(self) -> set[str]:
        mentioning = [path for path, text in self._reader.texts.items() if "enerator" in text]
        return {each for path in mentioning for each in self._named_in(path)}

    def _of_folder(self, folder: str) -> set[str]:
        with suppress(InputError):
            if path := find_kustomization(self._reader.tree, folder):
                return self._named_in(path)
        return set()

    def _named_in(self, path: str) -> set[str]:
        if path not in self._by_file:
            tree, text = self._reader.tree, self._reader.texts.get(path)
            found = self._by_file[path] = set()
            for word in _possible_paths(self._reader.text(tree.real(path)) if text is None else text):
                for folder in _folders_above(path):  # a plugin's paths start at the kustomization that lists it
                    with suppress(InputError):
                        found.add(tree.resolve(folder, word, Origin.at(Place(path))))
        return self._by_file[path]


def _possible_paths(text: str) -> set[str]:
    """Every value under `secretGenerator`. With an alias there, or in the plugin's form, every value of the text."""
    blocks = [block[0] for block in _GENERATOR.finditer(text)] if "secretgenerator" in text.lower() else []
    if any("*" in block or "kind" in block.partition("\n")[0] for block in blocks):
        blocks = [text]
    return {word.strip() for block in blocks for word in _BETWEEN_VALUES.split(block)} - {""}


def _folders_above(path: str) -> list[str]:
    return [] if path.startswith(("/", "../")) else [folder.as_posix() for folder in PurePosixPath(path).parents]
