"""A report replaces no input and no other report, and is written whole or not at all."""

import os
import resource
import signal
import subprocess
import sys
from importlib import import_module

import pytest

from manifests import documents, quota, workload
from quota_lint.cli.main import COMMANDS
from support import needs, write

PROGRAM = [sys.executable, "-m", "quota_lint"]
FILES = documents(quota({"pods": 4}), workload(replicas=9)) | {
    "kustomization.yaml": "resources: [repo.yaml]\nconfigMapGenerator: [{name: page, files: [index.html]}]\n",
    "index.html": "<p>",
    ".quota-lint.yaml": "fail-on: error\n",
}
FORMATS = {name: getattr(import_module(f"quota_lint.cli.{name}"), "FORMATS", ()) for name in COMMANDS}
REPORTING = [[name] for name in COMMANDS if FORMATS[name]] + [["size", "--emit"], ["size", "--write"], ["render", "."]]


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("command", REPORTING, ids=" ".join)
@pytest.mark.parametrize("path", FILES)
def test_no_input_is_overwritten(cli, tmp_path, command, path):
    ran = cli(*command, "--output", path, files=FILES)
    assert (ran.code, contents(tmp_path)) == (2, FILES)
    assert f"{path} is an input of this run" in ran.err


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_does_not_hide_an_input(cli, tmp_path, link):
    link(write(tmp_path, FILES) / "repo.yaml", tmp_path / "report.txt")
    assert cli("--also", "text=report.txt").code == 2
    assert (tmp_path / "repo.yaml").read_text() == FILES["repo.yaml"]


def test_the_file_behind_standard_input_is_an_input(tmp_path):
    with (write(tmp_path, FILES) / "repo.yaml").open() as file:
        done = subprocess.run([*PROGRAM, "size", "--emit", "-", "--output", "repo.yaml"], cwd=tmp_path, stdin=file)
    assert (done.returncode, contents(tmp_path)) == (2, FILES)


@pytest.mark.parametrize(("command", "form"), [(name, form) for name in COMMANDS for form in FORMATS[name]])
def test_the_last_runs_report_is_replaced(cli, command, form):
    path = "report.json" if form in ("json", "sarif", "gitlab") else "report.txt"
    files = documents(quota({"pods": 4}), workload(replicas=9))
    assert [cli(command, "--format", form, "--output", path, files=files).err for _ in range(2)] == ["", ""]


@needs("helm")
def test_a_report_may_lie_in_a_charts_folder(cli):
    chart = {"Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n", "templates/all.yaml": FILES["repo.yaml"]}
    chart |= {"templates/NOTES.txt": "hello", "report.txt": "old"}
    assert [cli("--output", path, files=chart).code for path in ("report.txt", "templates/NOTES.txt")] == [1, 2]


@pytest.mark.parametrize(
    ("last", "message"), [("./out.txt", "two reports would go to"), ("gone/out.txt", "its folder does not exist")]
)
def test_nothing_is_written_unless_every_report_can_be(cli, tmp_path, last, message):
    ran = cli("--also", "json=out.txt", "--output", last, files=FILES)
    assert (ran.code, contents(tmp_path)) == (2, FILES)
    assert message in ran.err


def test_a_device_takes_any_number_of_reports(cli):
    assert cli("--also", f"json={os.devnull}", "--output", os.devnull, files=FILES) == (1, "", "")


@pytest.mark.parametrize("earlier", [{}, {"report.txt": "short"}, {"report.txt": "long " * 999}], ids=len)
def test_a_report_that_does_not_fit_leaves_no_half(tmp_path, earlier):
    done = subprocess.run(
        [*PROGRAM, "--output", "report.txt"],
        cwd=write(tmp_path, FILES | earlier),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (2, "quota-lint: cannot write report.txt: File too large\n")
    assert contents(tmp_path) == FILES | earlier


@pytest.mark.parametrize("command", [["--fix"], ["size", "--write"], ["baseline"]], ids=" ".join)
def test_a_run_that_is_killed_as_it_writes_changes_no_file(cli, tmp_path, command):
    cli("baseline", files=documents(quota({"pods": 4}), workload(replicas=5)))
    write(tmp_path, documents(quota({"pods": 4, "requests/cpu": 99}), workload(replicas=19)))
    before = contents(tmp_path)
    # The system ends the run at the hundredth byte, once Python no longer ignores the signal for that.
    program = "import runpy, signal; signal.signal(signal.SIGXFSZ, signal.SIG_DFL); runpy.run_module('quota_lint')"
    done = subprocess.run(
        [sys.executable, "-Bc", program, *command],
        cwd=tmp_path,
        preexec_fn=lambda: [
            resource.setrlimit(*limit)
            for limit in [(resource.RLIMIT_FSIZE, (100, 100)), (resource.RLIMIT_CORE, (0, 0))]
        ],
        capture_output=True,
    )
    after = contents(tmp_path)
    [draft] = after.keys() - before.keys()
    assert (done.returncode, len(after.pop(draft)), after) == (-signal.SIGXFSZ, 100, before)


def test_standard_output_by_name_stays_the_file_that_the_shell_opened(tmp_path):
    with (write(tmp_path, FILES) / "log.txt").open("w+") as log:
        subprocess.run([*PROGRAM, "--output", "/dev/stdout"], cwd=tmp_path, stdout=log)
        assert "error[quota-exceeded]" in log.read()


@pytest.mark.parametrize(
    ("arguments", "code", "error"),
    [(["--output", "report.txt"], 1, ""), ([], 2, "quota-lint: cannot write to standard output: it is closed\n")],
)
def test_closed_standard_output(tmp_path, arguments, code, error):
    folder = write(tmp_path, FILES)
    done = subprocess.run([*PROGRAM, *arguments], cwd=folder, preexec_fn=lambda: os.close(1), stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.decode()) == (code, error)
    assert (folder / "report.txt").exists() is bool(arguments)
