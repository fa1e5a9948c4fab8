"""Runs helm and git with no terminal to prompt on, and for no longer than allowed."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress

from quota_lint.render.remotes import without_credentials

_LONGEST_REASON = 300


class FetchError(Exception):
    """A remote could not be fetched. The message holds no credentials."""


class Programs:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopped = False

    def run(self, command: list[str], folder: str, environment: Mapping[str, str]) -> None:
        if self._stopped:
            raise FetchError("interrupted")
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise FetchError(f"cannot run {command[0]}: {error.strerror}") from None
        self._running.add(process)
        if self._stopped:  # while it was starting
            _kill(process)
        with process:
            try:
                _, errors = process.communicate(timeout=self._seconds)
            except subprocess.TimeoutExpired:
                _kill(process)
                raise FetchError(f"{command[0]} did not finish in {self._seconds:g} seconds") from None
            finally:
                self._running.discard(process)
        if process.returncode:
            raise FetchError(_reason(errors.decode(errors="replace")) or f"{command[0]} failed")

    def stop(self) -> None:
        """Ends the programs that are running. Each has a session of its own, which Ctrl-C does not reach."""
        self._stopped = True
        for process in list(self._running):
            _kill(process)


def _kill(process: subprocess.Popen[bytes]) -> None:
    """Ends the program and, where there are process groups, the helpers that it started."""
    with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group that has just ended
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _reason(errors: str) -> str:
    lines = errors.strip().splitlines() or [""]
    line = next((line for line in lines if line.startswith(("Error: ", "fatal: "))), lines[-1])
    return without_credentials(line.removeprefix("Error: ").removeprefix("fatal: "))[:_LONGEST_REASON]
