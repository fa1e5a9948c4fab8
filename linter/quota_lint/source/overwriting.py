"""Gives a file new content, whole or not at all.

A finished draft takes the file's place, so not even a killed run leaves it half written.
"""

import os
import shutil
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_INTERRUPTS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds back Ctrl-C and a job's cancellation until the block ends."""
    held: list[int] = []
    handlers = {number: signal.signal(number, lambda caught, _: held.append(caught)) for number in _INTERRUPTS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])


def rewrite(path: str, change: Callable[[bytes], bytes]) -> None:
    """Replaces the content with what `change` makes of it, while other runs wait. Raises OSError."""
    with open(path, "r+b") as file:  # a file that may not be written is not replaced either
        if sys.platform == "win32":
            file.close()  # Windows replaces no open file
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
            if not os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                return rewrite(path, change)  # the run that held the lock replaced it, and a third may hold the new one
        return _replace(path, change(Path(path).read_bytes()))


def write_file(path: str, data: bytes) -> None:
    """What cannot be replaced, such as a pipe or a mounted file, is simply written to. Raises OSError."""
    if not os.path.exists(path):
        _replace(path, data)
    elif _is_replaceable(path):
        rewrite(path, lambda _: data)
    else:
        Path(path).write_bytes(data)


def _is_replaceable(path: str) -> bool:
    """`/dev/stdout` may lead to a plain file, which the shell holds open."""
    file = Path(os.path.realpath(path))
    is_plain = file.is_file() and not path.startswith(("/dev/", "/proc/"))
    return is_plain and not os.path.ismount(file) and os.access(file.parent, os.W_OK)


def _replace(path: str, data: bytes) -> None:
    """A symbolic link stays one. The file keeps its mode and attributes, and its owner if this user may set that."""
    file = Path(os.path.realpath(path))
    draft = file.with_name(f".quota-lint-{os.urandom(8).hex()}")
    old = file.stat() if file.exists() else None
    with uninterrupted():
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else 0o666)) as out:
                if old:
                    if sys.platform != "win32":
                        with suppress(OSError):
                            os.chown(draft, -1, old.st_gid)
                            os.chown(draft, old.st_uid, -1)
                    shutil.copystat(file, draft)
                out.write(data)
                out.flush()
                os.fsync(out)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
