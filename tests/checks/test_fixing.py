"""`--fix` makes the edits that have one right answer, and only those that end their finding and do no more."""

import codecs
import json
import subprocess

import pytest

from charts import put_in_store
from fleets import IN_CLUSTER
from manifests import claim_spec, container, documents, limit_range, manifest, quota, template, workload
from pull_requests.scratch import Repository
from quota_lint.quotas.proposals.planner import Change, declined_changes
from quota_lint.render.remotes import RemoteChart
from quota_lint.render.store import Store
from support import needs, snapshot, write

GPU = workload("Job", pod=template(container(limits={"nvidia.com/gpu": 1, "cpu": 1, "memory": "1Gi"})))
CLASS = manifest("storage.k8s.io/v1", "StorageClass", "premium")
PER_CLASS = ".storageclass.storage.k8s.io/requests.storage"
HEAD = "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: quota, namespace: team}\n"
QUOTA = HEAD + "spec:\n  hard:\n    nvidia.com/gpu: 2  # é nvidia.com/gpu\n"
FIXED = QUOTA.replace("nvidia", "requests.nvidia", 1)


def machine_quota(**spec):
    return manifest("kairon.zyvor.dev/v1", "MachineQuota", "vms", spec=spec)


def claim(name):
    return manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec(storageClassName=name))


@pytest.mark.parametrize(
    ("broken", "old", "new"),
    [
        (quota({"nvidia.com/gpu": 2}), "nvidia.com/gpu", "requests.nvidia.com/gpu"),
        (quota({"limits.nvidia.com/gpu": 2}), "limits.nvidia", "requests.nvidia"),
        (quota({"requests.nvida.com/gpu": 2}), "nvida", "nvidia"),
        (quota({"request.cpu": 2}), "request.", "requests."),
        (quota({"requests/cpu": 2}), "requests/", "requests."),
        (quota({"count/deployments": 2}), "deployments", "deployments.apps"),
        (quota({"deployments": 2}), "deployments", "count/deployments.apps"),
        (quota({"memory": "8GiB"}), "8GiB", "8Gi"),
        (quota({"pods": 2}, scopes=["NotTerminatng"]), "Terminatng", "Terminating"),
        (quota({f"premuim{PER_CLASS}": "1Gi"}), "premuim", "premium"),
        (claim("premuim"), "premuim", "premium"),
        (limit_range(type="container", max={"cpu": 2}), "container", "Container"),
        (workload(pod=template(container(requests={"memroy": "1Gi"}))), "memroy", "memory"),
        (machine_quota(maxCPU="8"), "maxCPU", "maxTotalCpu"),
        (machine_quota(maxTotalCpu=8), "8", '"8"'),
    ],
)
def test_a_finding_with_one_right_answer_is_fixed(cli, tmp_path, broken, old, new):
    text = documents(broken)["repo.yaml"]
    files = documents(GPU, CLASS, quota({"pods": 9}, "other")) | {"broken.yaml": text}
    assert "1 finding with one right answer" in cli(files=files).out
    assert (cli("--fix").code, (tmp_path / "broken.yaml").read_text()) == (0, text.replace(old, new))
    assert cli("--fix").out.startswith("Changed nothing: no finding has one right answer.\n\nNo findings.")


@pytest.mark.parametrize(
    "broken",
    [
        quota({"pods": 0}),
        quota({"memory": "8GB"}),
        quota({"memory": "8000m"}),
        quota({"pods": "1.5"}),
        quota({"gpu": 2}),
        quota({"apps/deployments": 2}),
        quota({"request.cpu": 2, "requests.cpu": 3}),
        quota({f"premuim{PER_CLASS}": "1Gi", f"premium{PER_CLASS}": "2Gi"}),
        quota({"nvidia.com/gpu": 2, "limits.nvidia.com/gpu": 3}),
        machine_quota(maxCpuPerMachine="8"),
    ],
)
def test_a_size_is_never_invented_and_a_meaning_never_guessed(cli, tmp_path, broken):
    before = snapshot(write(tmp_path, documents(GPU, CLASS, broken)))
    assert (cli("--fix").code, snapshot(tmp_path)) == (1, before)


def test_a_typo_that_is_close_to_two_classes_stays(cli):
    other = manifest("storage.k8s.io/v1", "StorageClass", "premiums")
    assert cli("--fix", files=documents(CLASS, other, claim("premiumz"))).out.startswith("Changed nothing")


def test_a_fix_that_would_start_refusing_pods_is_declined_and_the_others_made(cli, tmp_path):
    files = documents(GPU) | {"quota.yaml": QUOTA.replace("2", "0") + "    count/jobs: 5\n"}
    ran = cli("--fix", files=files)
    assert "why: it would bring a new error[quota-exceeded]" in ran.out
    assert "Made 1 fix in 1 file; declined 1." in ran.out
    assert (tmp_path / "quota.yaml").read_text() == files["quota.yaml"].replace("jobs", "jobs.batch")


def test_the_others_are_still_tried_when_one_is_declined_at_once(cli, tmp_path):
    before = snapshot(write(tmp_path, documents(GPU) | {"quota.yaml": QUOTA.replace("2", "0")}))
    ran = cli("--fix", ".", "-", stdin=QUOTA.replace("team", "other"))
    assert (ran.out.count("declined: "), snapshot(tmp_path)) == (2, before)


def test_two_values_of_one_map_may_become_the_same(cli):
    files = documents(quota({"requests.memory": "8GiB", "limits.memory": "8gi"}))
    assert "Made 2 fixes" in cli("--fix", files=files).out


def test_a_namespace_that_an_edit_does_not_touch_has_no_say(cli):
    unnamed = manifest("v1", "PersistentVolumeClaim", "data", {"namespace": "other"}, spec=claim_spec())
    assert "Made 1 fix" in cli("--fix", files=documents(unnamed) | {"quota.yaml": QUOTA}).out


@needs("helm")
@pytest.mark.parametrize("key", ['{{ "nvidia.com/gpu" | trimPrefix "requests." }}', '{{ "nvidia.com" }}/gpu'])
def test_an_edit_that_does_not_end_its_finding_is_declined(cli, tmp_path, key):
    files = {"Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}"}
    before = snapshot(write(tmp_path, files | {"templates/quota.yaml": f"{HEAD}spec:\n  hard:\n    {key}: 2\n"}))
    assert ("the line does not spell it out" in cli("--fix").out, snapshot(tmp_path)) == (True, before)


def overlays(dev):
    base = {"base/quota.yaml": QUOTA, "base/kustomization.yaml": "resources: [quota.yaml]"}
    return base | {"prod/kustomization.yaml": "resources: [../base]", "dev/kustomization.yaml": dev}


@pytest.mark.parametrize("path", [".", "prod"])
def test_a_shared_line_is_fixed_once_for_all(cli, tmp_path, path):
    assert "Made 1 fix" in cli("--fix", path, files=overlays("resources: [../base]") | {".quota-lint.yaml": ""}).out
    assert (tmp_path / "base/quota.yaml").read_text() == FIXED


MOVES = """
patches:
  - target: {kind: ResourceQuota}
    patch: "- {op: move, from: /spec/hard/nvidia.com~1gpu, path: /spec/hard/pods}"
"""


@pytest.mark.parametrize("path", [".", "prod"])
@pytest.mark.parametrize(
    "more",
    [
        {"dev/kustomization.yaml": f"resources: [../base]{MOVES}"},
        {".quota-lint.yaml": "exclude: [dev/]"},
        {".quota-lint.yaml": "overrides: [{paths: [dev/], rules: {ineffective-quota-key: off}}]"},
    ],
    ids=["it would break", "it is not read", "it is not reported there"],
)
def test_a_shared_line_stays_if_another_cluster_would_suffer(cli, tmp_path, path, more):
    before = snapshot(write(tmp_path, overlays("resources: [../base]") | {".quota-lint.yaml": ""} | more))
    assert (cli("--fix", path).out.startswith("declined"), snapshot(tmp_path)) == (True, before)


def test_a_claim_that_another_cluster_may_mean_as_written_stays(cli):
    config = {".quota-lint.yaml": "overrides: [{cluster: dev, rules: {unknown-storage-class: off}}]"}
    files = overlays("resources: [../base]") | {"base/quota.yaml": documents(CLASS, claim("premuim"))["repo.yaml"]}
    assert "why: it would change dev too" in cli("--fix", files=files | config).out


def test_since_narrows_it_to_what_the_change_brought(cli, tmp_path):
    Repository(tmp_path).commit({"old.yaml": QUOTA.replace("name: quota", "name: old")})
    ran = cli("--fix", "--since", "main", files={"quota.yaml": QUOTA})
    assert (ran.code, "Made 1 fix" in ran.out, (tmp_path / "quota.yaml").read_text()) == (0, True, FIXED)


@pytest.mark.parametrize("command", [["--fix"], ["size", "--write"]])
@pytest.mark.parametrize("platform", ["platform", "mine/platform"])
def test_what_with_names_is_never_written(cli, tmp_path, command, platform):
    files = {
        f"{platform}/quota.yaml": QUOTA + "    pods: 0\n",
        f"{platform}/kustomization.yaml": "resources: [quota.yaml]",
    }
    before = snapshot(
        write(tmp_path, files | {"mine/job.yaml": documents(GPU)["repo.yaml"], "mine/.quota-lint.yaml": ""})
    )
    assert "Changed nothing" in cli(*command, "mine", "--with", platform).out
    assert snapshot(tmp_path) == before


@needs("helm")
def test_their_values_for_a_release_here_are_never_written(cli, tmp_path, monkeypatch):
    store, remote = str(tmp_path / "store"), RemoteChart("https://charts.example.invalid", "caps", "1.0.0")
    monkeypatch.setenv("QUOTA_LINT_STORE", store)
    put_in_store(Store(store), remote, {"templates/quota.yaml": HEAD + "spec:\n  hard: {{ toJson .Values.hard }}"})
    source = {"repoURL": remote.repository, "chart": "caps", "targetRevision": "1.0.0"}
    theirs = {"repoURL": "https://git.example.invalid/acme/platform.git", "ref": "theirs"}
    spec = {"sources": [source | {"helm": {"valueFiles": ["$theirs/caps.yaml"]}}, theirs]}
    spec["destination"] = {"server": IN_CLUSTER, "namespace": "team"}
    files = {"mine/app.yaml": json.dumps(manifest("argoproj.io/v1alpha1", "Application", "caps", spec=spec))}
    files |= {
        "platform/caps.yaml": "hard:\n  nvidia.com/gpu: 2\n",
        "platform/quota.yaml": HEAD.replace("quota", "b") + "spec: {hard: {pods: 9}}",
    }
    before = snapshot(write(tmp_path, files | {"mine/.quota-lint.yaml": ""}))
    ran = cli("--fix", "mine", "--with", "platform")
    assert (ran.out.startswith("declined"), snapshot(tmp_path)) == (True, before)


def test_what_is_here_is_still_fixed_beside_a_checkout(cli, tmp_path):
    files = {"mine/quota.yaml": QUOTA, "mine/.quota-lint.yaml": "", "platform/job.yaml": documents(GPU)["repo.yaml"]}
    cli("--fix", "mine", "--with", "platform", files=files)
    assert (tmp_path / "mine/quota.yaml").read_text() == FIXED


def test_what_is_suppressed_or_accepted_stays(cli, tmp_path):
    cli("baseline", files={"quota.yaml": QUOTA})
    assert cli("--fix").out.startswith("Changed nothing")
    assert "1 entry can go" in (cli("--fix", "--no-baseline"), cli())[1].out


def test_standard_input_is_declined(cli):
    ran = cli("--fix", "-", stdin=QUOTA)
    assert (ran.code, "standard input" in ran.out) == (1, True)


@needs("helm")
@pytest.mark.parametrize(
    ("hard", "values"), [("{{ toJson .Values.hard }}", "hard:\n  nvidia.com/gpu: 2\n"), ("\n    nvidia.com/gpu: 2", "")]
)
def test_a_chart_is_fixed_where_the_word_is_written(cli, tmp_path, hard, values):
    files = {"Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "values.yaml": values}
    before = snapshot(write(tmp_path, files | {"templates/quota.yaml": f"{HEAD}spec:\n  hard: {hard}\n"}))
    assert cli("--fix").code == 0
    assert snapshot(tmp_path) == {path: data.replace(b"nvidia", b"requests.nvidia") for path, data in before.items()}


@pytest.mark.parametrize(("mark", "codec"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_LE, "utf-16-le")])
def test_encoding_and_line_ends_survive(cli, tmp_path, mark, codec):
    before, after = (mark + each.replace("\n", "\r\n").encode(codec) for each in (QUOTA, FIXED))
    cli("--fix", files={"quota.yaml": before})
    assert (tmp_path / "quota.yaml").read_bytes() == after


@pytest.mark.parametrize("saved", [str, str.rstrip, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_the_diff_changes_nothing_and_git_applies_it(cli, tmp_path, saved):
    path = write(tmp_path, {"my app/quota.yaml": saved(QUOTA).encode()}) / "my app/quota.yaml"
    ran = cli("--diff")
    assert (ran.code, path.read_bytes()) == (1, saved(QUOTA).encode())
    subprocess.run(["git", "apply"], input=ran.out.encode(), cwd=tmp_path, check=True)
    assert path.read_bytes() == saved(FIXED).encode()


def test_another_format_stays_whole_and_holds_what_is_left(cli):
    ran = cli("--fix", "--format", "json", files={"quota.yaml": QUOTA})
    assert (ran.code, ran.json["findings"], ran.err.endswith("Made 1 fix in 1 file.\n")) == (0, [], True)


def test_nothing_is_fixed_if_a_report_has_nowhere_to_go(cli, tmp_path):
    ran = cli("--fix", "--also", "json=gone/report.json", files={"quota.yaml": QUOTA})
    assert (ran.code, (tmp_path / "quota.yaml").read_text()) == (2, QUOTA)


def test_sarif_has_the_edits_that_fix_would_make(cli):
    files = documents(GPU) | {
        "quota.yaml": QUOTA,
        "full.yaml": QUOTA.replace("name: quota", "name: b").replace("2", "0"),
    }
    declined, fixed = json.loads(cli("--format", "sarif", files=files).out)["runs"][0]["results"]
    region = {"startLine": 6, "startColumn": 5, "endLine": 6, "endColumn": 19}
    replacement = {"deletedRegion": region, "insertedContent": {"text": "requests.nvidia.com/gpu"}}
    changes = [{"artifactLocation": {"uri": "quota.yaml"}, "replacements": [replacement]}]
    assert ("fixes" in declined, [each["artifactChanges"] for each in fixed["fixes"]]) == (False, [changes])


def test_the_number_of_trials_does_not_grow_with_the_number_of_namespaces():
    changes = [Change((key,), frozenset({("prod", str(name))})) for name in range(200) for key in ("bad", "good")]
    trials = []

    def trial(chosen):
        trials.append(chosen)
        return {min(each.addresses): "no" for each in chosen if each.edits == ("bad",)}

    assert (sorted(declined_changes(changes, trial), key=changes.index), len(trials)) == (changes[::2], 3)


def test_changes_are_tried_together_with_those_already_accepted():
    one, other = (Change((key,), frozenset({("prod", "team")})) for key in "ab")
    assert list(declined_changes([one, other], lambda chosen: {("prod", "team"): "no"} if chosen[1:] else {})) == [
        other
    ]


def test_the_changes_that_are_left_once_one_is_declined_are_tried_again():
    changes = [Change((name,), frozenset({("prod", name)})) for name in "abc"]

    def objection_to_the_first_bad_one(chosen):
        return dict([(("prod", each.edits[0]), "no") for each in chosen if each != changes[2]][:1])

    assert list(declined_changes(changes, objection_to_the_first_bad_one)) == changes[:2]
