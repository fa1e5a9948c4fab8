"""Times quota-lint on generated repositories, through its command line.

    run.py [scaling] [commands] [exports] [start]   the tables of docs/performance.md; all by default
    run.py --write SHAPE SIZE FOLDER                only write a repository, for compare.py or a profiler

Each figure is the fastest of --runs whole runs, with the most memory that any of them took.
"""

import argparse
import itertools
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import features
import repos
from exports import write_export
from repos import Repo

PROGRAM = str(Path(sys.executable).with_name("quota-lint"))
SHAPES = repos.SHAPES | features.SHAPES
# Each is a shape, its smaller size, and any arguments.
SCALING = [
    *(("namespaces", 150), ("workloads", 500), ("findings", 500), ("overlays", 100), ("patches", 100)),
    *(("flux", 100), ("argo", 100), ("loose", 100), ("runners", 500), ("charts", 4), ("releases", 10)),
    *(("components", 100), ("repeats", 100), ("scopes", 100), ("alternatives", 20), ("policies", 100)),
    *(("validations", 100), ("operators", 50), ("helmfile", 10), ("ignores", 200), ("overrides", 200)),
    ("edited", 200, "--since", "HEAD"),
    ("renamed", 200, "--since", "HEAD"),
    ("gaps", 100),
    ("gaps", 100, "coverage"),
    ("mistakes", 100, "--fix"),
    ("monolith", 100, "--fix"),
    ("monolith", 100, "--diff"),
    ("mistakes", 100, "size", "--write"),
    ("monolith", 100, "size", "--write"),
    ("tenant", 50, "apps", "--with", "platform"),
    ("platform", 100, "apps", "--with", "platform"),
    ("platform", 100, "platform", "--with", "apps"),
    ("cluster", 1000, "snapshot"),
]
POLICY = """\
id: small-containers
severity: warning
summary: A container asks for more than 8 CPUs.
help: Split the work instead.
target: container
assert: requests.cpu is not defined or requests.cpu <= 8
examples:
  - passes: no request
    manifests: "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a}]}}"
  - fails: nine CPUs
    manifests: |
      {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{resources: {limits: {cpu: 9}}}]}}
"""
HOOK = f"""\
repos:
  - repo: local
    hooks: [{{id: quota-lint, name: quota-lint, language: system, entry: '{PROGRAM}', pass_filenames: false}}]
"""
COMMANDS = [
    *(f"--format {form}" for form in ("text", "json", "sarif", "github", "gitlab", "markdown", "html")),
    "--since HEAD",
    "--config with-policy.yaml",
    *(f"size {option}" for option in ("--format text", "--format json", "--format markdown", "--emit", "--write")),
    *(f"graph --format {form}" for form in ("mermaid", "dot", "json")),
    "render overlays/team-0",
    "fetch",
    "coverage --files",
    "--diff",
]


def measure(command, folder, runs):
    """Seconds and megabytes. What a run has edited is put back."""
    results = []
    for _ in range(runs):
        started = time.perf_counter()
        with tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            results.append((time.perf_counter() - started, usage.ru_maxrss / 1024))
            errors.seek(0)
            if b"Traceback" in (said := errors.read()) or process.returncode not in (0, 1):
                sys.exit(f"{command} failed: {said.decode()}")
        if {"--fix", "--write"}.intersection(command):
            Repo(folder).git("checkout", "-q", ".")
    return min(seconds for seconds, _ in results), max(memory for _, memory in results)


def written(folder, write, *arguments):
    """In a process of its own, since a child is charged the memory that its parent has when it starts."""
    if not folder.exists():
        writer = multiprocessing.Process(target=write, args=(Repo(folder), *arguments))
        writer.start()
        writer.join()
        if writer.exitcode:
            sys.exit(f"could not write {folder.name}")
    return folder


def generated(scratch, shape, size):
    return written(Path(scratch, f"{shape}-{size}"), SHAPES[shape], size)


def scaling(scratch, runs):
    print("| Shape | Size | Time | Memory | Ten times that | Memory | Time ratio |\n|---|--:|--:|--:|--:|--:|--:|")
    for shape, size, *arguments in SCALING:
        # With nothing else on PATH, `snapshot` can find no kubectl but the stand-in.
        command = [*(("env", "PATH=bin") if shape == "cluster" else ()), PROGRAM, *arguments]
        name = f"{shape}, `{' '.join(arguments)}`" if arguments else shape
        small, large = (measure(command, generated(scratch, shape, each), runs) for each in (size, 10 * size))
        cells = "".join(f" {seconds:.2f} s | {memory:.0f} MB |" for seconds, memory in (small, large))
        print(f"| {name} | {size} |{cells} {large[0] / small[0]:.1f} |", flush=True)
    seconds, memory = measure([PROGRAM], generated(scratch, "workloads", 50_000), 1)
    print(f"\n100,000 objects: {seconds:.1f} s, {memory:.0f} MB")


def commands(scratch, runs):
    folders = [committed(generated(scratch, "flux", size)) for size in (10, 1000)]
    print("| Command | 10 overlays | 1,000 overlays |\n|---|--:|--:|")
    rows = {f"`{command}`": [PROGRAM, *command.split()] for command in COMMANDS}
    rows |= {"`explain`": [PROGRAM, "explain"], "`test policies`": [PROGRAM, "test", "policies"]}
    rows["the hook, under `pre-commit run`"] = [sys.executable, "-m", "pre_commit", "run"]
    rows["`baseline`"] = [PROGRAM, "baseline"]  # last, since the other commands would read the file that it writes
    for name, command in rows.items():
        print(f"| {name} |", *(f"{measure(command, folder, runs)[0]:.2f} s |" for folder in folders), flush=True)


def committed(folder):
    """As a git repository with one staged change, a policy and a hook."""
    repo = Repo(folder)
    repo.write("policies/small-containers.yaml", POLICY)
    repo.write("with-policy.yaml", "policies: [policies]\n")
    repo.write(".pre-commit-config.yaml", HOOK)
    repo.commit()
    with (folder / "overlays/team-0/kustomization.yaml").open("a") as file:
        file.write("replicas:\n  - name: app-0\n    count: 5\n")
    repo.git("add", ".")
    return folder


def exports(scratch, runs):
    print("| Export | File | Time | Memory |\n|---|--:|--:|--:|")
    for pods, form in itertools.product((5_000, 50_000), ("yaml", "json")):
        folder = written(Path(scratch, f"export-{pods}-{form}"), write_export, pods, form)
        seconds, memory = measure([PROGRAM, "platform", f"--with=export.{form}"], folder, runs)
        size = (folder / f"export.{form}").stat().st_size >> 20
        print(f"| {pods:,} pods, {form.upper()} | {size} MB | {seconds:.1f} s | {memory:.0f} MB |", flush=True)


def start(scratch, runs):
    rows = {
        "Importing ruamel.yaml, networkx, jsonschema and Jinja2": [
            sys.executable,
            "-c",
            "import ruamel.yaml, networkx, jsonschema, jinja2",
        ],
        "`--version`": [PROGRAM, "--version"],
        "`--help`": [PROGRAM, "--help"],
        "A repository of 3 overlays": [PROGRAM, generated(scratch, "overlays", 3)],
    }
    print("| Run | Time |\n|---|--:|")
    for name, command in rows.items():
        print(f"| {name} | {measure(command, scratch, 3 * runs)[0]:.3f} s |", flush=True)


def main():
    tables = {table.__name__: table for table in (scaling, commands, exports, start)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", default=list(tables), metavar="TABLE")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--write", nargs=3, metavar=("SHAPE", "SIZE", "FOLDER"))
    arguments = parser.parse_args()
    if arguments.write:
        shape, size, folder = arguments.write
        SHAPES[shape](Repo(folder), int(size))
        return
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.tables:
            tables[name](scratch, arguments.runs)
            print()


if __name__ == "__main__":
    main()
