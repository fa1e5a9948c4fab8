"""Runs `helm template` on a copy of a chart, with none of the user's Helm settings or credentials in reach."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from textwrap import shorten
from threading import Event, Timer
from typing import IO, NamedTuple

from quota_lint.model import limits
from quota_lint.model.regex import regex
from quota_lint.render.helm.actions import ActionRewrite
from quota_lint.render.helm.chart import Chart

# With --debug, output that is not valid YAML is printed all the same, so its fault can be traced.
_OPTIONS = ("--debug", "--values=-")
_ERROR_BYTES = 1 << 16
_NICENESS = 10
_CRASHED = 2
_GO_CRASH = regex(r"^(?:fatal error|runtime|SIG[A-Z]+)\b", re.MULTILINE)  # its ways to die when refused memory
_CHARTS_OWN_ERROR = regex(
    r"^Error: (?:(?:execution|parse|YAML parse) error|template: |\S+/templates/|chart requires|library charts)",
    re.MULTILINE,
)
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
_PRIVATE_FOLDERS = ("HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "DOCKER_CONFIG")
# The `helm` on PATH may be a version manager's launcher, which needs these to find the real one. Those from
# PATHEXT on are what any program needs on Windows.
_INHERITED = regex(
    r"PATH|HOME|(?:XDG|ASDF|MISE|AQUA)_\w+|PATHEXT|SYSTEMROOT|COMSPEC|USERPROFILE|(?:LOCAL)?APPDATA|TE?MP"
)
_TRIVIAL_CHART = {
    "Chart.yaml": b"{apiVersion: v2, name: trivial, version: 1.0.0}",
    "templates/a.yaml": b"kind: ConfigMap",
}
_LONGEST_COMPLAINT = 200


class Job(NamedTuple):
    """All that decides what Helm prints."""

    chart: Chart
    name: str
    namespace: str
    values: bytes
    options: tuple[str, ...] = ()
    edits: tuple[ActionRewrite, ...] = ()

    @property
    def digest(self) -> str:
        return sha256(ascii((self.chart.digest, *self[1:])).encode()).hexdigest()


class JobResult(NamedTuple):
    output: str = ""
    error: str = ""  # Helm's own words, which may quote any value
    obstacle: str = ""  # why Helm gave no answer, in ours
    helm_is_broken: bool = False  # the obstacle stops every chart

    @property
    def failed(self) -> bool:
        return bool(self.error or self.obstacle)

    @property
    def is_repeatable(self) -> bool:
        """Whether it comes of the job alone, and not of a full disk or a busy machine."""
        return not self.failed or bool(_CHARTS_OWN_ERROR.search(self.error))


class Runner:
    """Runs Helm's jobs. Any number of threads may use it at once."""

    def __init__(self, helm: str) -> None:
        self._helm = helm
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopped = False

    def run(self, job: Job) -> JobResult:
        options = [*job.options, f"--namespace={job.namespace or 'default'}"]
        outcome = self._template(_files(job.chart, job.edits), job.name, options, job.values)
        if (outcome.failed or not outcome.output.strip()) and not self._stopped and self._defect:
            return JobResult(obstacle=self._defect, helm_is_broken=True)
        return outcome

    def version(self) -> str:
        """Helm's own account of its build; empty if it gives none."""
        outcome = self._run(["version"], (), b"")
        return "" if outcome.failed else outcome.output

    @cached_property
    def _defect(self) -> str:
        """Why helm cannot render even a trivial chart; empty if it can. No value goes in, so it may be quoted."""
        outcome = self._template(_TRIVIAL_CHART.items(), "trivial", [], b"{}")
        if "kind: ConfigMap" in outcome.output and not outcome.failed:
            return ""
        complaint = outcome.obstacle or shorten(outcome.error, _LONGEST_COMPLAINT) or "it prints nothing"
        return f"{self._helm} fails on any chart: {complaint.removesuffix('.')}"

    def _template(self, files: Iterable[tuple[str, bytes]], name: str, options: list[str], values: bytes) -> JobResult:
        return self._run(["template", *_OPTIONS, *options, "--", name, "./chart"], files, values)

    def _run(self, arguments: list[str], files: Iterable[tuple[str, bytes]], values: bytes) -> JobResult:
        try:
            with (
                tempfile.TemporaryDirectory(prefix="quota-lint-") as folder,
                tempfile.TemporaryFile(dir=folder) as output,
                tempfile.TemporaryFile(dir=folder) as errors,
            ):
                for path, data in files:
                    _write(Path(f"{folder}/chart/{path}"), data)
                return _outcome(self._call(arguments, values, folder, output, errors), output, errors)
        except OSError as error:
            return JobResult(obstacle=f"helm could not be run: {error.strerror}")

    def stop(self) -> None:
        """Kills each Helm that is running, since it catches Ctrl-C and goes on rendering."""
        self._stopped = True
        for process in list(self._running):
            process.kill()

    def _call(
        self, arguments: list[str], values: bytes, folder: str, output: IO[bytes], errors: IO[bytes]
    ) -> int | None:
        """Helm's exit code; None if it ran out of time."""
        inherited = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
        environment = inherited | _ENVIRONMENT | dict.fromkeys(_PRIVATE_FOLDERS, folder)
        command, is_late = [self._helm, *arguments], Event()
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=errors, cwd=folder, env=environment
        ) as process:
            # With a timeout, `communicate` would poll, and notice the end a third of a run late.
            deadline = Timer(limits.HELM_SECONDS, _end_late, (process, is_late))
            try:
                self._running.add(process)
                _restrain(process.pid)
                deadline.start()
                if not self._stopped:
                    process.communicate(values)
            finally:
                process.kill()
                deadline.cancel()
                self._running.discard(process)
        return None if is_late.is_set() else process.returncode


def _end_late(process: subprocess.Popen[bytes], is_late: Event) -> None:
    is_late.set()
    process.kill()


def _files(chart: Chart, edits: tuple[ActionRewrite, ...], prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for name, (path, data) in chart.files.items():
        for edit in edits if name.startswith("templates/") else ():
            data = edit.apply(data) if edit.file in ("", path) else data
        yield prefix + name, data
    for number, subchart in enumerate(chart.subcharts):
        yield from _files(subchart, edits, f"{prefix}charts/{number}/")
    # Helm refuses a chart that lacks a dependency, so an empty one takes its place.
    for number, missing in enumerate(chart.missing, len(chart.subcharts)):
        metadata = {"apiVersion": "v2", "name": missing.entry.text("name"), "version": "0.0.0"}
        yield f"{prefix}charts/{number}/Chart.yaml", json.dumps(metadata).encode()


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _outcome(code: int | None, output: IO[bytes], errors: IO[bytes]) -> JobResult:
    if code is None:
        return JobResult(obstacle=f"helm ran past the limit of {limits.HELM_SECONDS} seconds")
    if code < 0:
        return JobResult(obstacle=f"helm was ended by signal {-code}, perhaps for want of memory")
    if output.tell() > limits.HELM_OUTPUT_BYTES:
        return JobResult(obstacle=f"helm printed more than the limit of {limits.HELM_OUTPUT_BYTES >> 20} MiB")
    output.seek(0)
    errors.seek(0)
    text, error = output.read().decode(errors="replace"), errors.read(_ERROR_BYTES).decode(errors="replace")
    if not code:
        return JobResult(text.replace("\r\n", "\n"))
    if code == _CRASHED and _GO_CRASH.search(error) and "panic: " not in error:
        return JobResult(obstacle=f"helm needed more than the limit of {limits.HELM_MEMORY_BYTES >> 20} MiB of memory")
    return JobResult(text, error or "helm gave no reason")


def _restrain(pid: int) -> None:
    """Lowers Helm's priority and caps its memory, while it waits for its values and no template has run."""
    if sys.platform == "linux":
        import resource

        with suppress(OSError):  # it has already ended, or has a lower limit
            os.setpriority(os.PRIO_PROCESS, pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
            resource.prlimit(pid, resource.RLIMIT_DATA, (limits.HELM_MEMORY_BYTES, limits.HELM_MEMORY_BYTES))
