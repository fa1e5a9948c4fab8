"""Manifests that a generator pipes in: standard input, and `<(generator)`."""

import os
import sys
from itertools import count

from quota_lint.model import limits
from quota_lint.model.errors import UsageError
from quota_lint.source.reader import STDIN, Reader


def is_pipe(argument: str) -> bool:
    """Whether a PATH can be read only once, and has no folder around it."""
    if argument == "-":
        return True
    is_special = not (os.path.isfile(argument) or os.path.isdir(argument))
    return os.path.exists(argument) and (is_special or argument.startswith(("/dev/stdin", "/dev/fd/")))


def read_pipes(reader: Reader, arguments: list[str]) -> list[str]:
    """Gives the pipes' content to `reader`, and returns its paths there. Raises UsageError and InputError."""
    numbers, paths = count(1), []
    for argument in arguments:
        is_stdin = argument == "-" or (argument == "/dev/stdin" and "-" not in arguments)
        path, title = (STDIN, "standard input") if is_stdin else (f"<pipe {next(numbers)}>", argument)
        try:
            reader.provide(path, _read(argument))
        except OSError as error:
            raise UsageError(f"cannot read {title}: {error.strerror}") from None
        if not reader.text(path).strip():
            raise UsageError(f"{title} is empty; check that the command which feeds it has not failed")
        paths.append(path)
    return paths


def _read(argument: str) -> bytes:
    if argument == "-":
        return sys.stdin.buffer.read(limits.FILE_BYTES + 1) if sys.stdin else b""
    with open(argument, "rb") as pipe:
        return pipe.read(limits.FILE_BYTES + 1)
