"""Keeps what Helm printed from one run to the next. Whatever goes wrong with it only costs time."""

from __future__ import annotations

import json
import os
import sys
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import quota_lint
from quota_lint.model import limits


class CachedRender(NamedTuple):
    helm_version: str
    output: str
    error: str


class DiskCache:
    """One file for each job, written whole and then renamed, so that any number of runs can share the folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._has_grown = False

    @classmethod
    def of_user(cls, repository: str) -> DiskCache | None:
        """The user's cache. None unless its folder is theirs alone, and outside the repository that is being linted."""
        with suppress(OSError, RuntimeError):
            home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
            folder = home / "quota-lint-renders"
            # Each step is looked at, since a link in the repository could lead back out of it.
            if not any(step.resolve().is_relative_to(repository) for step in (folder, *folder.parents)):
                folder.mkdir(0o700, parents=True, exist_ok=True)
                status = folder.stat()
                if sys.platform == "win32" or (status.st_uid == os.getuid() and not status.st_mode & 0o077):
                    return cls(folder)
        return None

    def read(self, key: str) -> CachedRender | None:
        path = self._folder / key
        with suppress(OSError, ValueError, zlib.error):  # zlib's checksum finds any damage
            match json.loads(zlib.decompress(path.read_bytes())):
                case [[quota_lint.__version__, str(own_key)], str(helm), str(output), str(error)] if own_key == key:
                    with suppress(OSError):
                        os.utime(path)
                    return CachedRender(helm, output, error)
        return None

    def write(self, key: str, helm_version: str, output: str, error: str) -> None:
        data = zlib.compress(json.dumps([[quota_lint.__version__, key], helm_version, output, error]).encode(), 1)
        self._has_grown = True
        with suppress(OSError):
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(data)
            os.replace(file.name, self._folder / key)

    def trim(self) -> None:
        """Deletes the files that were used longest ago, down to the limit."""
        files, size = [], 0
        with suppress(OSError):
            for path in self._folder.iterdir() if self._has_grown else ():
                with suppress(OSError):  # another run has just removed it
                    files.append((path.stat(), path))
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
            size += max(status.st_size, 4096)  # a file takes at least one block
            if size > limits.HELM_CACHE_BYTES:
                with suppress(OSError):
                    path.unlink()
