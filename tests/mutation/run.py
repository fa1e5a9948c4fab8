"""Mutates the source, and prints each mutant that the tests let survive.

    run.py linter/quota_lint/quotas > survivors.txt
    run.py linter/quota_lint/quotas --again survivors.txt --tests tests/kubernetes/test_scopes.py

The tests run once, to learn in which of them each mutant changes a value. Each mutant then meets only those, the most
likely first, for --seconds. "0 of 0 tests" means that no test has an input on which the mutant differs.
"""

import argparse
import gc
import importlib
import multiprocessing
import os
import pickle
import pkgutil
import signal
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol
from mutants import Importer, Switches

import quota_lint

# These start other programs, in which no mutant is active.
LEFT_OUT = ("delivery", "differential", "fetch", "html")
SWITCHES = Switches()


def in_child(work, *arguments):
    """What `work` returns in a copy of this process, so that no cache outlives it. None if it died."""
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch, "result")
        if not (child := os.fork()):
            try:
                os.environ["PYTEST_DEBUG_TEMPROOT"] = scratch
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # standard output is for the survivors
                result.write_bytes(pickle.dumps(work(*arguments)))
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        return pickle.loads(result.read_bytes()) if result.exists() else None


class Run:
    """A pytest plugin that takes the place of its loop over the tests."""

    current = None  # forked workers find it here

    def __init__(self, options):
        self.options = options
        self.items = []
        self.seconds = {}  # of each test that passes
        self.tests = defaultdict(list)  # of each mutant, the tests in which it changes a value

    def pytest_runtestloop(self, session):
        Run.current, self.items = self, session.items
        gc.freeze()
        numbers = range(len(self.items))
        with multiprocessing.get_context("fork").Pool(self.options.jobs) as pool:
            for recorded in pool.imap(record, (numbers[start : start + 100] for start in numbers[::100])):
                for test, seconds, felt in recorded:
                    self.seconds[test] = seconds
                    for mutant in felt:
                        self.tests[mutant].append(test)
        print(f"{len(self.seconds)} of {len(self.items)} tests pass", file=sys.stderr)
        wanted = [number for number in range(len(SWITCHES.mutants)) if self.wants(number)]
        modules = [list(group) for _, group in groupby(wanted, lambda number: SWITCHES.mutants[number].path)]
        survived = 0
        with multiprocessing.get_context("fork").Pool(self.options.jobs) as pool:
            for survivors in pool.imap_unordered(try_module, modules):
                survived += len(survivors)
                print(*survivors, sep="", end="", flush=True)
        print(f"{survived} of {len(wanted)} mutants survived", file=sys.stderr)
        return True

    def wants(self, number):
        mutant = SWITCHES.mutants[number]
        return self.options.again is None or f"{os.path.relpath(mutant.path)}: {title(mutant)}" in self.options.again

    def passes(self, test):
        return not any(report.failed for report in runtestprotocol(self.items[test], log=False))

    def record(self, tests):
        recorded = []
        for test in tests:
            SWITCHES.felt.clear()
            started = time.process_time()
            if self.passes(test):
                recorded.append((test, time.process_time() - started, list(SWITCHES.felt)))
        return recorded

    def meet(self, mutant, tests):
        """The test that kills the mutant, if any, and how many were run."""
        SWITCHES.active = mutant
        for count, test in enumerate(tests, 1):
            signal.setitimer(signal.ITIMER_PROF, 2 + 5 * self.seconds[test])  # it may never end
            if not self.passes(test):
                return test, count
            if time.process_time() > self.options.seconds:
                break
        return None, count

    def try_module(self, mutants):
        # A test is likely to be about a function if it reaches branches there that few other tests reach.
        near = defaultdict(Counter)
        for mutant in mutants:
            for test in self.tests[mutant]:
                near[SWITCHES.mutants[mutant].function][test] += 1 / len(self.tests[mutant])
        in_module = sum(near.values(), Counter())
        survivors = []
        for number in mutants:
            mutant = SWITCHES.mutants[number]
            here = near[mutant.function]
            ranked = sorted((-(5 * here[t] + in_module[t]) / (self.seconds[t] + 0.02), t) for t in self.tests[number])
            met = in_child(self.meet, number, [test for _, test in ranked]) if ranked else (None, 0)
            if met and met[0] is None:
                place = f"{os.path.relpath(mutant.path)}: {title(mutant)}"
                survivors.append(f"{place}\tline {mutant.line}, {met[1]} of {len(ranked)} tests\n")
            elif met:
                here[met[0]] += 1
                in_module[met[0]] += 1
        return survivors


def title(mutant):
    return f"{mutant.function}: {mutant.change}"


def record(tests):
    return in_child(Run.current.record, tests)


def try_module(mutants):
    return Run.current.try_module(mutants)


def earlier_survivors(path):
    return {line.partition("\t")[0] for line in Path(path).read_text().splitlines()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", nargs="+", type=Path, help="the packages or modules to mutate")
    parser.add_argument("--tests", nargs="+", default=[f"--ignore=tests/{name}" for name in LEFT_OUT])
    parser.add_argument("--again", type=earlier_survivors, metavar="FILE", help="try only the survivors in this output")
    parser.add_argument("--seconds", type=float, default=5, help="of CPU for each mutant")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    sys.meta_path.insert(0, Importer([path.resolve() for path in options.source], SWITCHES))
    for module in pkgutil.walk_packages(quota_lint.__path__, "quota_lint."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    quiet = ["--capture=no", "--tb=no", "--assert=plain", "--no-summary", "-qq", "-p", "no:cacheprovider"]
    sys.exit(pytest.main([*quiet, *options.tests], plugins=[Run(options)]))


if __name__ == "__main__":
    main()
