"""A baseline accepts today's findings with their amounts, and nothing more."""

import json

import pytest

from manifests import autoscaler, claim_spec, container, documents, manifest, quota, rules, template, workload
from pull_requests.scratch import Repository
from support import HOSTILE_NAMES, copy_repo, fixture_repos, write

NAME = ".quota-lint-baseline.json"
BARE = workload(name="bare", pod=template(container()))


def team(pods=12, cap=5, *more, **hard):
    return documents(quota({"pods": cap, **hard}), workload("Job", parallelism=pods), *more)


def overlays(**pods):
    files = {"base/repo.yaml": documents(quota({"pods": 5}))["repo.yaml"]}
    files["base/kustomization.yaml"] = "resources: [repo.yaml]"
    for name, number in pods.items():
        files[f"{name}/kustomization.yaml"] = "resources: [../base, job.yaml]"
        files[f"{name}/job.yaml"] = documents(workload("Job", parallelism=number))["repo.yaml"]
    return files


@pytest.fixture
def entries(tmp_path):
    return lambda: json.loads((tmp_path / NAME).read_text())["findings"]


@pytest.mark.parametrize("fixture", fixture_repos())
def test_any_repository_is_green_after_it_and_the_file_is_stable(fixture, cli, tmp_path):
    copy_repo(fixture, tmp_path)
    before = cli("--format", "json").json
    if (ran := cli("baseline")).code == 2:
        assert "input is lost" in ran.err
        return
    text, after = (tmp_path / NAME).read_text(), cli("--format", "json").json
    assert (after["findings"], after["coverage"]) == ([], before["coverage"])
    assert after["baseline"] == {"accepted": len(before["findings"]), "gone": [], "eased": []}
    cli("baseline", "--prune")
    assert (tmp_path / NAME).read_text() == text


def test_the_file_has_an_entry_on_each_line(cli, tmp_path):
    ran = cli("baseline", files=team(12, 5, BARE, cpu=99))
    assert ran.out.startswith("accepted: 1 undeclared-quota-key (error)\naccepted: 1 quota-pressure (warning)\nWrote")
    lines = (tmp_path / NAME).read_text().splitlines()
    assert lines[:4] == ["{", '  "version": 1,', '  "paths": ["."],', '  "findings": [']
    assert json.loads(lines[4].rstrip(",")) == {
        "cluster": ".",
        "namespace": "team",
        "rule": "quota-pressure",
        "object": "ResourceQuota quota",
        "severity": "warning",
        "short": {"pods": {"ceiling": "8"}},
    }
    assert (json.loads(lines[5])["keys"], lines[6:]) == (["cpu"], ["  ]", "}"])


@pytest.mark.parametrize(
    ("later", "reported"),
    [
        (team(13), ["quota-pressure"]),
        (team(12, 4), ["quota-pressure"]),
        (team(12, cpu=11), ["quota-pressure"]),
        (team(6, 5, workload(replicas=6)), ["quota-exceeded"]),
        (team(12, 6, BARE, cpu=99), ["undeclared-quota-key"]),
        (team(13, 6), []),
        (team(11), []),
        ({"repo.yaml": "", "moved.yaml": "# moved\n" + team()["repo.yaml"]}, []),
    ],
)
def test_only_what_is_new_or_worse_is_reported(cli, findings, later, reported):
    cli("baseline", files=team())
    assert rules(findings(later)) == reported


def test_a_worse_finding_says_what_was_accepted(cli):
    cli("baseline", files=team())
    assert "pods is short by 1195, and the baseline accepts 7" in cli(files=team(1200)).out


def test_an_error_that_eases_into_a_warning_is_not_new(cli, entries):
    cli("baseline", files=documents(quota({"pods": 5}), workload(), autoscaler(8, 9)))
    assert cli(files=documents(quota({"pods": 5}), workload(), autoscaler(2, 9))).code == 0
    cli("baseline", "--prune")
    assert [(each["rule"], each["short"]) for each in entries()] == [("quota-pressure", {"pods": {"ceiling": "4"}})]


def test_a_second_stalled_rollout_is_new(cli):
    stalled = documents(quota({"pods": 4}), workload(replicas=2), workload("StatefulSet", "b", replicas=2))
    cli("baseline", files=stalled)
    assert cli(files=documents(quota({"pods": 4}), workload(replicas=2), workload(name="b", replicas=2))).code == 1


def test_a_further_key_or_a_higher_severity_is_worse(cli):
    cli("baseline", files=team(1, 5, BARE, cpu=9) | {".quota-lint.yaml": "rules: {undeclared-quota-key: warning}"})
    assert [cli().code, cli(files=team(1, 5, BARE, cpu=9, **{"limits.cpu": 9})).code] == [0, 1]
    assert cli(files=team(1, 5, BARE, cpu=9) | {".quota-lint.yaml": ""}).code == 1


def test_it_says_when_entries_can_go_and_pruning_accepts_nothing(cli, entries):
    cli("baseline", files=overlays(a=9, b=9, c=9))
    ran = cli(files=overlays(a=5, b=7, c=20, d=6))
    assert "1 entry can go (quota-pressure for ResourceQuota quota) and 1 entry can be lowered" in ran.out
    cli("baseline", "--prune")
    assert {each["cluster"]: each["short"]["pods"]["ceiling"] for each in entries()} == {"b": "2", "c": "4"}
    assert cli("--format", "json").json["findings"][0]["clusters"] == ["c", "d"]


def test_a_part_of_the_repository_loses_no_entry_of_the_rest(cli, entries):
    cli("baseline", files=overlays(a=9, b=9) | {".quota-lint.yaml": ""})
    assert "can go" not in cli("a").out
    cli("baseline", "a", files=overlays(a=10))
    assert ([each["cluster"] for each in entries()], cli().code) == (["a", "b"], 0)
    assert cli("c", files=overlays(c=9)).code == 1


def test_a_renamed_overlay_keeps_its_entry_and_a_copy_does_not(cli, tmp_path):
    cli("baseline", files=overlays(a=9, b=1))
    (tmp_path / "a").rename(tmp_path / "c")
    assert [cli().code, cli(files=overlays(d=9)).code] == [0, 1]


def test_what_broke_has_not_gone(cli, entries):
    cli("baseline", files=overlays(a=9, b=1))
    ran = cli(files={"a/job.yaml": "kind: [Job"})
    assert (ran.code, "can go" in ran.out) == (1, False)
    cli("baseline", "--prune")
    assert len(entries()) == 1


def test_lost_input_is_never_accepted(cli, monkeypatch, tmp_path):
    chart = {"Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "templates/a.yaml": team()["repo.yaml"]}
    monkeypatch.setenv("PATH", "")
    ran = cli("baseline", files=chart)
    assert (ran.code, "input is lost" in ran.err, (tmp_path / NAME).exists()) == (2, True, False)


def test_an_entry_that_is_written_for_lost_input_accepts_nothing(cli, findings, monkeypatch):
    chart = {"Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "templates/a.yaml": team()["repo.yaml"]}
    monkeypatch.setenv("PATH", "")
    (lost,) = findings(chart)
    entry = {key: lost[key] for key in ("rule", "severity", "path")}
    entry |= {"cluster": ".", "namespace": "team", "topic": lost["message"].partition(". ")[0]}
    report = cli("--format", "json", files={NAME: json.dumps({"version": 1, "findings": [entry]})}).json
    assert (report["findings"], report["baseline"]["accepted"]) == ([lost], 0)


def test_a_run_that_loses_input_lets_no_entry_go(cli, monkeypatch):
    cli("baseline", files=team())
    monkeypatch.setenv("PATH", "")
    chart = {"a/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "a/templates/a.yaml": team()["repo.yaml"]}
    report = cli("--format", "json", files=chart | {"repo.yaml": ""}).json
    assert (rules(report["findings"]), report["baseline"]["gone"]) == (["unreadable-input"], [])


@pytest.mark.parametrize(
    ("before", "after", "gone"),
    [
        (["a", "b"], ["a"], 0),
        (["a", "b"], ["."], 1),
        (["b"], ["a", "."], 1),
        ([".", "-"], ["."], 0),
        ([".", "-"], [".", "-"], 1),
    ],
)
def test_an_entry_goes_only_if_the_run_covers_every_path_of_the_baseline(cli, before, after, gone):
    piped = team(1)["repo.yaml"].replace("team", "piped")
    cli("baseline", *before, files=overlays(a=1, b=9) | {".quota-lint.yaml": ""}, stdin=piped)
    assert len(cli("--format", "json", *after, files=overlays(b=1), stdin=piped).json["baseline"]["gone"]) == gone


@pytest.mark.parametrize(
    ("other", "path", "can"),
    [
        (documents(workload("DaemonSet", "agent", template(container())))["repo.yaml"], ".", 1),
        (documents(workload(replicas="many"))["repo.yaml"], ".", 0),
        (documents(quota({"nvidia.com/gpu": 1}, "new"))["repo.yaml"], ".", 1),
        ("", "a", 0),
    ],
    ids=["a note", "broken input", "a new finding", "a part"],
)
@pytest.mark.parametrize(("pods", "change"), [(1, "gone"), (10, "eased")])
def test_only_what_is_not_read_keeps_an_entry_as_it_is(cli, other, path, can, pods, change):
    files = overlays(a=12) | {"a/kustomization.yaml": "resources: [../base, job.yaml, b.yaml]", "a/b.yaml": ""}
    cli("baseline", files=files | {".quota-lint.yaml": ""})
    files |= {"a/job.yaml": overlays(a=pods)["a/job.yaml"], "a/b.yaml": other}
    assert len(cli("--format", "json", path, files=files).json["baseline"][change]) == can


def test_an_entry_for_a_path_outside_the_repository_stays_in_a_run_without_it(cli, tmp_path_factory):
    outside = write(tmp_path_factory.mktemp("outside"), team())
    cli("baseline", ".", outside, files={".quota-lint.yaml": ""})
    assert cli("--format", "json").json["baseline"] == {"accepted": 0, "gone": [], "eased": []}


def test_room_for_a_rollout_is_no_room_for_the_steady_state(cli, tmp_path):
    cli("baseline", files=documents(quota({"pods": 1}), workload(replicas=2)))
    written = json.loads((tmp_path / NAME).read_text())
    del written["findings"][0]["short"]["pods"]["steady"]
    assert cli(files={NAME: json.dumps(written)}).code == 1


def test_a_renamed_overlay_is_still_held_to_its_amount(cli, tmp_path):
    cli("baseline", files=overlays(a=9, b=1))
    (tmp_path / "a").rename(tmp_path / "c")
    report = cli("--format", "json", files=overlays(c=10)).json
    assert (rules(report["findings"]), report["baseline"]["accepted"]) == (["quota-pressure"], 0)


def test_an_entry_follows_its_object_to_another_file_and_accepts_no_other(cli):
    cli("baseline", files=team(1, 5, BARE, cpu=9))
    assert cli(files=team(1, 5, cpu=9) | {"moved.yaml": documents(BARE)["repo.yaml"]}).code == 0
    other = workload(name="other", pod=template(container()))
    assert cli(files=team(1, 5, other, cpu=9) | {"moved.yaml": ""}).code == 1


def test_an_entry_with_no_object_is_for_its_file_and_its_rule(cli, tmp_path):
    comment = "# quota-lint: ignore[quota-exceeded] why\n"
    cli("baseline", files={"a.yaml": comment + team(1)["repo.yaml"], "b.yaml": "{}"})
    assert cli("--fail-on", "note").code == 0
    assert cli("--fail-on", "note", files={"a.yaml": team(1)["repo.yaml"], "b.yaml": comment}).code == 1
    cli("baseline")
    (tmp_path / NAME).write_text((tmp_path / NAME).read_text().replace("unused-suppression", "unused-setting"))
    assert cli("--fail-on", "note").code == 1


def test_pruning_accepts_no_further_key(cli):
    def capped(*classes):
        hard = {f"{name}.storageclass.storage.k8s.io/requests.storage": "9Gi" for name in classes}
        return documents(quota(hard), manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec()))

    cli("baseline", files=capped("gold"))
    assert [cli().code, cli(files=capped("gold", "silver")).code] == [0, 1]
    assert (cli("baseline", "--prune").code, cli().code) == (0, 1)


@pytest.mark.parametrize(
    ("rule", "files"), [("quota-pressure", team()), ("undeclared-quota-key", team(1, 5, BARE, cpu=9))]
)
def test_pruning_lowers_a_severity_and_never_raises_it(cli, entries, rule, files):
    cli("baseline", files=files | {".quota-lint.yaml": f"rules: {{{rule}: warning}}"})
    cli("baseline", "--prune", files={".quota-lint.yaml": f"rules: {{{rule}: error}}"})
    assert cli().code == 1
    cli("baseline", "--prune", files={".quota-lint.yaml": f"rules: {{{rule}: note}}"})
    assert [each["severity"] for each in entries()] == ["note"]


def test_the_findings_of_one_quota_share_an_entry_and_each_is_held_to_its_own_amount(cli, findings, entries):
    def capped(jobs):
        pod = template(container(requests={"cpu": 0, "memory": "1Gi"}))
        return documents(
            quota({"cpu": 2, "pods": 3}), workload(replicas=2), workload("Job", "a", pod, parallelism=jobs)
        )

    cli("baseline", files=capped(2))
    assert [each["short"] for each in entries()] == [{"cpu": {"Deployment web": "1"}, "pods": {"ceiling": "1"}}]
    assert rules(findings(capped(3))) == ["quota-pressure"]


def test_pruning_a_shortage_that_has_become_an_error_keeps_what_was_accepted(cli, entries):
    def capped(replicas):
        return documents(quota({"pods": 2}), workload(), autoscaler(replicas, 9))

    cli("baseline", files=capped(2))
    (accepted,) = entries()
    assert accepted["short"] == {"pods": {"ceiling": "7", "Deployment web": "1"}}
    cli("baseline", "--prune", files=capped(3))
    assert (entries(), cli().code) == ([accepted], 1)


def test_no_baseline_shows_everything(cli):
    cli("baseline", files=team())
    assert (cli().out.startswith("No findings; 1 in the baseline."), cli("--no-baseline").code) == (True, 1)


def test_it_lies_beside_the_config(cli, tmp_path):
    Repository(tmp_path)
    cli("baseline", "k8s", files={"k8s/.quota-lint.yaml": "", "k8s/repo.yaml": team()["repo.yaml"]})
    assert ((tmp_path / "k8s" / NAME).exists(), cli("k8s").code) == (True, 0)


def test_since_tells_of_a_change_that_accepts_a_finding(cli, tmp_path):
    repo = Repository(tmp_path)
    repo.commit(team() | {NAME: "<<<<<<<"})
    (tmp_path / NAME).unlink()
    cli("baseline")
    assert "accepted in the baseline, which hides 1 finding" in cli("--since", "main").out
    repo.commit()
    assert ("Loosened" in cli("--since", "main").out, cli("--since", "main", files=team(13)).code) == (False, 1)


@pytest.mark.parametrize("name", [*HOSTILE_NAMES, "é😀\x7f\u2028"])
def test_any_name_survives(cli, name):
    files = team(1, 5, cpu=9) | {"bare.json": json.dumps(workload(name=name, pod=template(container())))}
    files["bare.json"] = files["bare.json"].replace("\\ud83d\\ude00", "😀")
    assert [cli(files=files).code, cli("baseline").code, cli().code] == [1, 0, 0]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "no `version`"),
        ('{"version": 2}', "it has version 2"),
        ('{"version": 1,\n<<<<<<< HEAD\n"a": ]', "not valid YAML"),
        ('{"version": 1, "finding": []}', "did you mean `findings`"),
        ('{"version": 1, "findings": [{"severity": "bad"}]}', "`severity` must be"),
        ('{"version": 1, "findings": [{"severity": "note", "short": {"pods": {"steady": "x"}}}]}', "a quantity"),
    ],
)
def test_a_damaged_file_stops_the_run(cli, text, problem):
    ran = cli(files=team() | {NAME: text})
    assert (ran.code, ran.err.startswith(f"quota-lint: {NAME}:"), problem in ran.err) == (2, True, True)


def test_a_file_saved_on_windows_is_read(cli, tmp_path):
    cli("baseline", files=team())
    (tmp_path / NAME).write_text((tmp_path / NAME).read_text(), encoding="utf-8-sig", newline="\r\n")
    assert cli().code == 0


def test_it_is_not_written_through_a_link(cli, tmp_path):
    write(tmp_path, team() | {"other.txt": '{"version": 1}'})
    (tmp_path / NAME).symlink_to("other.txt")
    assert (cli("baseline").code, (tmp_path / "other.txt").read_text()) == (2, '{"version": 1}')
