import os
import tempfile
import time
from contextlib import closing

import pytest

from charts import config_map
from quota_lint.model.values import Map
from quota_lint.render.remotes import RemoteChart
from support import needs


@pytest.fixture
def stuck_helm(tmp_path, monkeypatch):
    """A helm that never answers. Gives a function that waits for it to start, and returns its process id."""
    program, note = tmp_path / "bin/helm", tmp_path / "pid"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\necho $$ > '{note}.new'\nmv '{note}.new' '{note}'\nexec sleep 60\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))

    def started():
        for _ in range(1000):
            if note.exists():
                break
            time.sleep(0.01)
        return int(note.read_text())

    return started


def assert_nothing_is_left(pid):
    assert not os.listdir(tempfile.tempdir)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_closing_ends_a_job_and_keeps_no_answer_from_it(repo, stuck_helm):
    helm = repo.helm()
    helm.start(repo.release())
    pid = stuck_helm()
    helm.close()
    assert_nothing_is_left(pid)
    assert not any(repo.reader.derived.values())


def test_an_interrupted_job_takes_helm_with_it(repo, stuck_helm, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt(stuck_helm())

    monkeypatch.setattr("subprocess.Popen.communicate", interrupt)
    with pytest.raises(KeyboardInterrupt) as raised, closing(repo.helm()) as helm:
        helm.render([repo.release()])
    assert_nothing_is_left(*raised.value.args)


def test_a_dependency_is_wanted_only_once_its_chart_is_deployed(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    dependency = "{name: db, version: 1.0.0, repository: https://charts.example.invalid}"
    repo.write({"app/Chart.yaml": f"{{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{dependency}]}}"})
    helm = repo.helm()
    helm.start(repo.release())
    assert not repo.store.wanted
    helm.render([repo.release()])
    assert list(repo.store.wanted) == [RemoteChart("https://charts.example.invalid", "db", "1.0.0")]


@needs("helm")
def test_releases_of_one_chart_share_a_copy_and_keep_their_own_values(repo, tmp_path, monkeypatch):
    (temp := tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temp))
    repo.write({"app/templates/own.yaml": config_map("{{ .Values.name }}")})
    with closing(repo.helm()) as helm:
        results = helm.render([repo.release(Map.of(repo.origin, {"name": name})) for name in "abc"])
        assert len(os.listdir(temp)) == 1
    assert [found.name for rendered in results for found in rendered.objects] == list("abc")
    assert not os.listdir(temp)
