"""Reads the files that one kustomization names."""

from typing import NamedTuple

from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from quota_lint.model.gaps import Gap, OutOfReachError
from quota_lint.model.origin import Origin, Place
from quota_lint.model.values import Map
from quota_lint.render.kustomize.secrets import AbsentInputError
from quota_lint.render.remotes import without_credentials
from quota_lint.render.store import StoredReader
from quota_lint.source.ignoring import is_ignored
from quota_lint.source.reader import GIT_CRYPT, Reader


class Folder(NamedTuple):
    reader: Reader
    path: str

    def resolve(self, reference: str, origin: Origin) -> str:
        return self.reader.tree.resolve(self.path, reference, origin)

    def file(self, reference: str, origin: Origin) -> str:
        """The path of a file that the kustomization names. Raises OutOfReachError for one that git does not hold."""
        if reference.startswith(("http://", "https://")):
            message = f"{shown(reference)} is not in this repository"
            gap = Gap(Cause.REMOTE_FILE, message, origin, "commit a copy of the file", source=reference)
            raise OutOfReachError(gap)
        path = self.resolve(reference, origin)
        if not self.reader.tree.is_file(path):
            if shown(reference) == reference and "=" not in reference and is_ignored(self.reader.tree, path):
                raise AbsentInputError(path, "is ignored by git, and is not here", origin)
            raise InputError(f"there is no file or folder {shown(reference)}", origin)
        return path

    def require_decrypted(self, path: str, origin: Origin) -> None:
        """Raises OutOfReachError for a file that cannot be read because git-crypt has it locked."""
        if self.reader.tree.head(path).startswith(GIT_CRYPT):
            raise AbsentInputError(path, "is encrypted", origin)

    def settings(self, reference: str, origin: Origin) -> Map:
        return self.reader.settings(self.file(reference, origin))

    def line(self, place: Place) -> Origin:
        """The origin of a line in a file that is not YAML."""
        return self.reader.origin if isinstance(self.reader, StoredReader) else Origin.at(place)


def shown(reference: str) -> str:
    """A reference as a message may show it. What was meant as an inline patch may hold a Secret's values."""
    return "with this name" if "\n" in reference or ": " in reference else without_credentials(reference)
