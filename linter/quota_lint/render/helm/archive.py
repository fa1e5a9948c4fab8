"""A packaged chart as a Tree. It is unpacked in memory, so no name in it can choose a place on disk."""

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import IO

from quota_lint.model import limits
from quota_lint.model.errors import InputError, LimitError
from quota_lint.model.origin import Origin
from quota_lint.source.memory import MemoryTree

_GZIP = 31  # zlib's name for that format
_NOT_AN_ARCHIVE = "the chart's archive is not a gzipped tar file"


def check_chart_size(files: int, size: int, origin: Origin) -> None:
    if files > limits.CHART_FILES:
        raise LimitError(f"the chart has more than the limit of {limits.CHART_FILES:,} files", origin)
    if size > limits.CHART_BYTES:
        raise LimitError(f"the chart is larger than the limit of {limits.CHART_BYTES >> 20} MiB", origin)


class ArchiveTree(MemoryTree):
    """The files of a packaged chart. Its root is the chart's folder."""

    def __init__(self, archive: IO[bytes], origin: Origin) -> None:
        tar = _unzip(archive, origin)
        self.size = len(tar)
        super().__init__(_files(tar, origin))


def _unzip(archive: IO[bytes], origin: Origin) -> bytes:
    """A step of its own, so that the limit also holds for the headers, which tarfile reads whole."""
    import zlib

    stream = zlib.decompressobj(_GZIP)
    with suppress(zlib.error):
        tar = stream.decompress(archive.read(), limits.CHART_BYTES + 1)
        check_chart_size(0, len(tar), origin)
        if stream.eof:
            return tar
    raise InputError(_NOT_AN_ARCHIVE, origin)


def _files(tar: bytes, origin: Origin) -> Iterator[tuple[list[str], bytes]]:
    import tarfile

    size = 0
    try:
        with tarfile.open(fileobj=BytesIO(tar), mode="r:") as members:
            for count, member in enumerate(members, 1):
                size += member.size
                check_chart_size(count, size, origin)
                path = member.name.replace("\\", "/")  # as Helm reads an archive that was made on Windows
                names = [name for name in path.split("/")[1:] if name not in ("", ".")]
                if ".." in names or "\0" in member.name or len(names) > limits.NESTING:
                    raise InputError("the chart's archive names a path outside the chart", origin)
                if names and member.isfile() and (file := members.extractfile(member)):
                    yield names, file.read()
    except (tarfile.TarError, ValueError):
        raise InputError(_NOT_AN_ARCHIVE, origin) from None
