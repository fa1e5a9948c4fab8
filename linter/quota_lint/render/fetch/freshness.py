"""Which entries of the store need no fetching: those that are intact, and pinned to something that cannot move."""

import json
import os
from hashlib import file_digest, sha256
from pathlib import Path

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin, Place
from quota_lint.model.regex import regex
from quota_lint.render.helm.archive import ArchiveTree
from quota_lint.render.remotes import Remote, RemoteChart

_EXACT_VERSION = r"v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?"
_PINNED_CHART = regex(rf"=?{_EXACT_VERSION}|sha256:\w+")
_PINNED_REF = regex(rf"(?:[\w./-]*[/-])?{_EXACT_VERSION}|[\da-f]{{7,64}}")  # unlike `v1` or `stable`


def is_current(remote: Remote, entry: Path) -> bool:
    try:
        if isinstance(remote, RemoteChart):
            return bool(_PINNED_CHART.fullmatch(remote.version)) and is_chart(entry, Origin.at(Place(entry.name)))
        if not _PINNED_REF.fullmatch(remote.ref):
            return False
        if not _receipt(entry).exists():  # only `fetch` needs one, so an entry is valid without it
            return any(entry.iterdir())
        return bool(json.loads(_receipt(entry).read_bytes()) == _facts(entry, is_branch=False))
    except (OSError, ValueError, InputError):
        return False


def is_chart(archive: Path, origin: Origin) -> bool:
    """Whether an archive holds a chart. Raises InputError if it does not unpack, or fails gzip's checksum."""
    with archive.open("rb") as file:
        return ArchiveTree(file, origin).is_file("Chart.yaml")


def write_receipt(entry: Path, is_branch: bool) -> None:
    """Notes what a repository's folder holds, so that damage to it can be told later."""
    _receipt(entry).write_text(json.dumps(_facts(entry, is_branch)))


def _receipt(entry: Path) -> Path:
    return entry.with_suffix(".json")


def _facts(entry: Path, is_branch: bool) -> dict[str, object]:
    digest = sha256()
    for path in sorted(Path(folder, name) for folder, _, names in os.walk(entry) for name in names):
        digest.update(os.fsencode(path.relative_to(entry)))
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                digest.update(file_digest(file, "sha256").digest())
    return {"version": 1, "branch": is_branch, "sha256": digest.hexdigest()}
