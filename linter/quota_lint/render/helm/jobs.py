"""Has Helm do each distinct job once, in the background."""

import math
import os
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from quota_lint.render.helm.cache import DiskCache
from quota_lint.render.helm.process import Job, JobResult, Runner

_CPU_LIMIT = Path("/sys/fs/cgroup/cpu.max")


class Jobs:
    def __init__(self, helm: str, outcomes: dict[str, Future[JobResult]], cache: DiskCache | None) -> None:
        self._runner = Runner(helm)
        self._outcomes = outcomes
        self._cache = cache
        self._pool = ThreadPoolExecutor(usable_cpus())
        if cache:
            self._helm_version = self._pool.submit(self._runner.version)

    def start(self, job: Job) -> None:
        if (key := job.digest) not in self._outcomes:
            self._outcomes[key] = self._pool.submit(self._run, job, key)

    def outcome(self, job: Job) -> JobResult:
        """Waits for it. One that is still in the queue, behind others that are not needed yet, is run at once."""
        if (key := job.digest) not in self._outcomes or self._outcomes[key].cancel():
            outcome = self._run(job, key)
            self._outcomes[key] = Future()
            self._outcomes[key].set_result(outcome)
        return self._outcomes[key].result()

    def close(self) -> None:
        """Ends every job, and returns once their folders are gone."""
        for key in [key for key, outcome in self._outcomes.items() if outcome.cancel() or not outcome.done()]:
            del self._outcomes[key]
        self._runner.stop()
        self._pool.shutdown()
        if self._cache:
            self._cache.trim()

    def _run(self, job: Job, key: str) -> JobResult:
        if not self._cache:
            return self._runner.run(job)
        entry = self._cache.read(key)
        if entry and entry.helm_version == self._helm_version.result():
            return JobResult(entry.output, entry.error)
        outcome = self._runner.run(job)
        if outcome.is_repeatable and (version := self._helm_version.result()):
            self._cache.write(key, version, outcome.output, outcome.error)
        return outcome


def usable_cpus() -> int:
    """The CPUs that this process may run on, or its container's limit if that is lower."""
    count = os.cpu_count() or 1
    if sys.platform == "linux":
        count = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):  # there is no such file, or it says `max`
        quota, period = map(int, _CPU_LIMIT.read_text().split())
        count = min(count, math.ceil(quota / period))
    return count
