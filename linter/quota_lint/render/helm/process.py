"""Runs `helm template` on a copy of a chart, with nothing of the user's in reach."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from threading import Timer
from typing import IO, NamedTuple

from quota_lint.config.settings import Version
from quota_lint.model import limits
from quota_lint.render.helm.chart import Chart

# With --debug, output that is not valid YAML is printed all the same, so its fault can be traced.
_OPTIONS = ("--debug", "--skip-tests", "--values=-")
_ERROR_BYTES = 1 << 16
_NICENESS = 10
_KILLED, _CRASHED = -9, 2
_ENVIRONMENT = {
    # Releases run side by side, so each needs one thread, and most end before collecting garbage would pay.
    "GOMAXPROCS": "1",
    "GOGC": "off",
    "GOMEMLIMIT": "256MiB",
    # A third of Helm's start-up goes on loading kubectl's help texts, which it never shows. The French catalogue
    # is nearly empty, and Helm's own messages are not translated.
    "LANG": "fr_FR.UTF-8",
    "KUBECONFIG": os.devnull,
}


class Job(NamedTuple):
    """All that decides what Helm prints."""

    chart: Chart
    name: str
    namespace: str
    values: bytes


class Outcome(NamedTuple):
    output: str = ""
    error: str = ""  # Helm's own words, which may quote any value
    obstacle: str = ""  # why Helm gave no answer, in ours

    @property
    def failed(self) -> bool:
        return bool(self.error or self.obstacle)


class Runner:
    """Any number of threads may run jobs at once."""

    def __init__(self, helm: str, version: Version) -> None:
        self._command = [helm, "template", *_OPTIONS, f"--kube-version={version[0]}.{version[1]}.0"]
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopped = False

    def run(self, job: Job) -> Outcome:
        try:
            with (
                tempfile.TemporaryDirectory(prefix="quota-lint-") as home,
                tempfile.TemporaryFile(dir=home) as output,
                tempfile.TemporaryFile(dir=home) as errors,
            ):
                _export(job.chart, Path(home, "chart"))
                return _outcome(self._call(job, home, output, errors), output, errors)
        except OSError as error:
            return Outcome(obstacle=f"helm could not be run: {error.strerror}")

    def stop(self) -> None:
        """Helm catches Ctrl-C, and goes on rendering."""
        self._stopped = True
        for process in list(self._running):
            process.kill()

    def _call(self, job: Job, home: str, output: IO[bytes], errors: IO[bytes]) -> int:
        command = [*self._command, f"--namespace={job.namespace or 'default'}", "--", job.name, f"{home}/chart"]
        environment = _ENVIRONMENT | {"PATH": os.environ.get("PATH", ""), "HOME": home}
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=errors, cwd=home, env=environment
        ) as process:
            # With a timeout, `communicate` would poll, and notice the end a third of a run late.
            deadline = Timer(limits.HELM_SECONDS, process.kill)
            try:
                self._running.add(process)
                _restrain(process.pid)
                deadline.start()
                if not self._stopped:
                    process.communicate(job.values)
            finally:
                process.kill()
                deadline.cancel()
                self._running.discard(process)
        return process.returncode


def _export(chart: Chart, folder: Path) -> None:
    for name, file in chart.files.items():
        _write(folder / name, file.data)
    for number, subchart in enumerate(chart.subcharts):
        _export(subchart, folder / f"charts/{number}")
    # Helm refuses a chart that lacks a dependency, so an empty one takes its place.
    for number, missing in enumerate(chart.missing, len(chart.subcharts)):
        metadata = {"apiVersion": "v2", "name": missing.entry.text("name"), "version": "0.0.0"}
        _write(folder / f"charts/{number}/Chart.yaml", json.dumps(metadata).encode())


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _outcome(code: int, output: IO[bytes], errors: IO[bytes]) -> Outcome:
    if code == _KILLED:
        return Outcome(obstacle=f"helm ran past the limit of {limits.HELM_SECONDS} seconds")
    if output.tell() > limits.HELM_OUTPUT_BYTES:
        return Outcome(obstacle=f"helm printed more than the limit of {limits.HELM_OUTPUT_BYTES >> 20} MiB")
    output.seek(0)
    errors.seek(0)
    text, error = output.read().decode(errors="replace"), errors.read(_ERROR_BYTES).decode(errors="replace")
    if not code:
        return Outcome(text.replace("\r\n", "\n"))
    if code == _CRASHED and "panic: " not in error:  # Go dies in several ways when it is refused memory
        return Outcome(obstacle=f"helm needed more than the limit of {limits.HELM_MEMORY_BYTES >> 20} MiB of memory")
    return Outcome(text, error or "helm gave no reason")


def _restrain(pid: int) -> None:
    """Helm waits for its values, so no template has run yet. It gives way to this process, which sets the pace."""
    if sys.platform == "linux":
        import resource

        with suppress(OSError):  # it has already ended, or has a lower limit
            os.setpriority(os.PRIO_PROCESS, pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
            resource.prlimit(pid, resource.RLIMIT_DATA, (limits.HELM_MEMORY_BYTES, limits.HELM_MEMORY_BYTES))
