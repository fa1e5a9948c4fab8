"""One line on a terminal that says what a slow run is doing."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

QUIET_SECONDS = 1.0
_TICK_SECONDS = 0.1
_ERASE = "\r\x1b[K"

_started = time.monotonic()
_stages: list[str] = []  # the outermost first


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Shows a stage's name while it runs. Print nothing inside it. The line is gone when the outermost one ends."""
    done, ticker = Event(), None
    if not _stages and sys.stderr and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        ticker = Thread(target=_tick, args=(done,), daemon=True)
        ticker.start()
    _stages.append(name)
    try:
        yield
    finally:
        done.set()
        if ticker:
            ticker.join()
        _stages.pop()


def _tick(done: Event) -> None:
    line = ""
    with suppress(OSError):  # the terminal has gone
        while not done.wait(_TICK_SECONDS):
            if (seconds := time.monotonic() - _started) >= QUIET_SECONDS:
                line = f"quota-lint: {': '.join(_stages)} ({seconds:.0f} s)"
                width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                _draw(line[: width - 1])  # a line that wraps cannot be erased
        if line:
            _draw("")


def _draw(line: str) -> None:
    print(_ERASE + line, end="", file=sys.stderr, flush=True)
