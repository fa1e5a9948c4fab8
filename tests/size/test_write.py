"""`size --write` changes the characters of a short cap, or adds a patch for it, and does nothing else."""

import codecs
import fcntl
import json
import os
import re
import signal
import sys
import threading
from contextlib import suppress
from textwrap import indent

import pytest

from charts import when
from fleets import application
from gardens import garden, pool, shoot
from layouts import git
from manifests import container, documents, manifest, quota, template, workload
from quota_lint import pipeline
from quota_lint.render.remotes import RemoteRepository
from quota_lint.render.store import Store
from support import ROOT, copy_repo, needs, snapshot, write

JOB = documents(workload("Job", parallelism=12))
HEAD = "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: quota, namespace: team}\n"
QUOTA = HEAD + "spec:\n  hard:\n    pods: 5\n"


@pytest.fixture
def declined(cli, tmp_path):
    """The one reason for which nothing was written."""

    def run(files, *arguments, stdin="", code=0):
        before = snapshot(write(tmp_path, files))
        ran = cli("size", "--write", "--format", "json", *arguments, stdin=stdin)
        assert (ran.code, snapshot(tmp_path)) == (code, before)
        [change] = ran.json["changes"]
        return change["declined"]

    return run


@pytest.fixture
def changed(cli, tmp_path):
    """The files that a write changes. No cap is short afterwards."""

    def run(files, *arguments):
        before = snapshot(write(tmp_path, files))
        assert cli("size", "--write", *arguments).code == 0
        assert cli("size", "--write", *arguments).out.startswith("Changed nothing: no cap is short")
        return {path: data.decode() for path, data in snapshot(tmp_path).items() if data != before[path]}

    return run


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{pods: 5}  # é 5", "{pods: 12}  # é 5"),
        ("{'pods': '5', cpu: \"5\", memory: 0}", "{'pods': '12', cpu: \"12\", memory: 0}"),
        ("{a.io/é😀: 1, cpu: 500m, pods: 99}", '{a.io/é😀: 1, cpu: "12", pods: 99}'),
        ("\n    # five\n    pods:\n      5   \n\n", "\n    # five\n    pods:\n      12   \n\n"),
    ],
)
def test_only_the_value_changes(cli, tmp_path, before, after):
    text = f"# first\n---\n{HEAD}spec:\n  hard: "
    assert cli("size", "--write", files=JOB | {"quota.yaml": (text + before).encode()}).code == 0
    assert (tmp_path / "quota.yaml").read_text() == text + after


@pytest.mark.parametrize(
    ("mark", "codec"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_LE, "utf-16-le"), (codecs.BOM_BE, "utf-16-be")],
)
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_encoding_and_line_ends_survive(cli, tmp_path, mark, codec, end):
    text = "# é\n" + QUOTA.replace("\n", end)
    cli("size", "--write", files=JOB | {"quota.yaml": mark + text.encode(codec)})
    assert (tmp_path / "quota.yaml").read_bytes() == mark + text.replace("5", "12").encode(codec)


def test_json_stays_valid(cli, tmp_path):
    job = workload("Job", pod={"spec": {"containers": [{"name": "a", "resources": {"requests": {"memory": "2Gi"}}}]}})
    cli("size", "--write", files=documents(job) | {"quota.json": json.dumps(quota({"pods": 0, "memory": 2**30}))})
    assert (tmp_path / "quota.json").read_text() == json.dumps(quota({"pods": 1, "memory": "2Gi"}))


def test_kairon_strings_stay_strings(cli, tmp_path):
    machines = {"replicas": 3, "template": {"spec": {"resources": {"cpu": "1", "memory": "1Gi"}}}}
    text = HEAD.replace("v1", "kairon.zyvor.dev/v1").replace("Resource", "Machine")
    files = documents(manifest("kairon.zyvor.dev/v1", "MachineSet", "vms", spec=machines))
    files["quota.yaml"] = text + "spec: {maxMachines: 1, maxTotalCpu: 1500m, maxTotalMemory: 1 Gi}"
    cli("size", "--write", "--headroom", "10", files=files)
    assert (tmp_path / "quota.yaml").read_text().endswith('{maxMachines: 4, maxTotalCpu: "4", maxTotalMemory: 3584Mi}')
    assert cli().code == 0


@pytest.mark.parametrize(("key", "amount", "written"), [("memory", "1Pi", "1048576Gi"), ("cpu", "2P", f"2{'0' * 15}")])
def test_a_cap_is_written_in_no_unit_above_those_that_kairon_reads(changed, key, amount, written):
    job = workload("Job", pod=template(container(requests={key: amount})))
    files = documents(job) | {"quota.yaml": QUOTA.replace("pods: 5", f"{key}: '5'")}
    assert changed(files)["quota.yaml"].endswith(f"{key}: '{written}'\n")


def test_the_lint_passes_afterwards_and_a_second_run_changes_nothing(cli, tmp_path):
    copy_repo(ROOT / "fixtures/guides/gateway-overlay-raises-workers", tmp_path)
    before = snapshot(tmp_path)
    assert cli().code == 1
    assert cli("size", "--write").out.endswith("Raised 4 caps in 1 file.\n")
    after = snapshot(tmp_path)
    assert [path for path in after if after[path] != before.get(path)] == ["overlays/team/quota.yaml"]
    assert cli().code == 0
    assert cli("size", "--write").out == "Changed nothing: no cap is short.\n"
    assert snapshot(tmp_path) == after


@pytest.mark.parametrize("overlay", [{}, {"kustomization.yaml": "resources: [repo.yaml, quota.yaml]"}], ids=len)
def test_the_mode_the_owner_and_a_link_survive(cli, tmp_path, overlay):
    path = write(tmp_path, JOB | {"quota.txt": QUOTA} | overlay) / "quota.txt"
    (tmp_path / "quota.yaml").symlink_to("quota.txt")
    path.chmod(0o640)
    with suppress(PermissionError):
        os.chown(path, 1234, 5678)
    before = path.stat()
    cli("size", "--write")
    assert ((tmp_path / "quota.yaml").is_symlink(), path.read_text()) == (True, QUOTA.replace("5", "12"))
    after = path.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)


PATCHES = {
    "file": {"patch.yaml": QUOTA.replace("5", "7"), "kustomization.yaml": "patches: [{path: patch.yaml}]\n"},
    "inline": {
        "kustomization.yaml": "patches:\n  - target: {kind: ResourceQuota}\n    patch: |-\n"
        '      - {op: replace, path: /spec/hard/pods, value: "7"}\n'
    },
}


def overlays(patch):
    files = {f"prod/{name}": text for name, text in patch.items()}
    files["prod/kustomization.yaml"] = files.get("prod/kustomization.yaml", "") + "resources: [../base, repo.yaml]"
    base = {"base/quota.yaml": QUOTA, "base/kustomization.yaml": "resources: [quota.yaml]"}
    return files | base | {"prod/repo.yaml": JOB["repo.yaml"], "dev/kustomization.yaml": "resources: [../base]"}


@pytest.mark.parametrize("patch", PATCHES.values(), ids=PATCHES)
def test_a_cap_is_raised_in_the_patch_that_set_it(cli, tmp_path, patch):
    before = snapshot(write(tmp_path, overlays(patch)))
    cli("size", "--write")
    assert snapshot(tmp_path) == {path: data.replace(b"7", b"12") for path, data in before.items()}
    assert cli().code == 0


PATCH = """
  - target:
      kind: ResourceQuota
      name: quota
    patch: |-
      - op: replace
        path: /spec/hard/pods
        value: "12\""""


def dev_with(pods):
    job = JOB["repo.yaml"].replace("12", str(pods))
    return {"dev/kustomization.yaml": "resources: [../base, job.yaml]", "dev/job.yaml": job}


@pytest.mark.parametrize("path", [".", "prod"])
def test_a_line_that_another_cluster_is_content_with_stays(changed, path):
    patched = {"prod/kustomization.yaml": f"resources: [../base, repo.yaml]\npatches:{PATCH}"}
    assert changed(overlays({}) | dev_with(5), path) == patched


@pytest.mark.parametrize("path", [".", "prod"])
def test_a_line_that_an_overlay_without_workloads_uses_stays(changed, path):
    assert list(changed(overlays({}), path)) == ["prod/kustomization.yaml"]


@pytest.mark.parametrize(("path", "cap"), [(".", 20), ("prod", 12)])
def test_a_line_that_all_its_users_need_is_raised(cli, tmp_path, path, cap):
    cli("size", "--write", path, files=overlays({}) | dev_with(20))
    assert (tmp_path / "base/quota.yaml").read_text().endswith(f"pods: {cap}\n")


@pytest.mark.parametrize("path", [".", "prod"])
def test_a_cap_that_the_patch_leaves_alone_is_raised_in_a_base_with_one_user(cli, tmp_path, path):
    files = overlays(PATCHES["file"] | {"patch.yaml": QUOTA.replace("pods", "secrets")})
    del files["dev/kustomization.yaml"]
    cli("size", "--write", path, files=files)
    assert (tmp_path / "base/quota.yaml").read_text().endswith("pods: 12\n")


UNCOUNTED = {
    "broken": ({"dev/kustomization.yaml": "resources: [../base]\npatches: [{path: gone.yaml}]"}, "not read"),
    "unparsed": ({"dev/kustomization.yaml": "namespace: a\n\tresources:\n- ../base\n"}, "not read"),
    "not text": ({"dev/kustomization.yaml": b"# \xff\nresources: [../base]"}, "not read"),
    "excluded": ({".quota-lint.yaml": "exclude: [dev/]"}, "excluded"),
}


@pytest.mark.parametrize("path", [".", "prod"])
@pytest.mark.parametrize("case", ["broken", "unparsed", "excluded"])
def test_a_line_that_an_uncounted_overlay_may_share_stays(changed, path, case):
    assert list(changed(overlays({}) | UNCOUNTED[case][0], path)) == ["prod/kustomization.yaml"]


@pytest.mark.parametrize("path", [".", "prod"])
def test_no_overlay_is_patched_that_an_uncounted_one_may_include(declined, path):
    assert "dev/kustomization.yaml (not read)" in declined(overlays({}) | UNCOUNTED["not text"][0], path)


@pytest.mark.parametrize("case", ["broken", "unparsed", "excluded"])
def test_an_uncounted_overlay_does_not_hold_back_another_overlays_patch(cli, case):
    files = overlays(PATCHES["file"]) | UNCOUNTED[case][0]
    assert cli("size", "--write", files=files).out.startswith("raised: pods from 7 to 12")


def test_an_excluded_base_is_no_other_user_of_its_own_line(changed):
    files = overlays({}) | dev_with(20) | {".quota-lint.yaml": "exclude: [base/kustomization.yaml]"}
    assert list(changed(files)) == ["base/quota.yaml"]


def flux_clusters(dev_path="./app", **dev):
    files = {"app/quota.yaml": QUOTA, "app/job.yaml": JOB["repo.yaml"]}
    for name, spec in (("prod", {"path": "./app"}), ("dev", {"path": dev_path, **dev})):
        spec["sourceRef"] = {"kind": "GitRepository", "name": "flux-system"}
        deployer = manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "app", spec=spec)
        files[f"clusters/{name}/app.yaml"] = documents(deployer)["repo.yaml"]
    return files


@pytest.mark.parametrize(
    "files",
    [flux_clusters(patches=[{"patch": "{"}]), flux_clusters() | {".quota-lint.yaml": "exclude: [clusters/dev/]"}],
    ids=["broken", "excluded"],
)
def test_a_flux_kustomization_is_patched_where_an_uncounted_one_may_share_the_line(changed, files):
    path, patch = "clusters/prod/app.yaml", PATCH.replace("\n", "\n  ")
    assert changed(files) == {path: f"{files[path]}  patches:{patch}\n"}


def test_a_flux_kustomization_is_patched_where_an_overlay_without_workloads_shares_its_path(changed):
    files = overlays({}) | {"clusters/prod/job.yaml": JOB["repo.yaml"]}
    files["clusters/prod/app.yaml"] = flux_clusters("./base")["clusters/dev/app.yaml"]
    del files["prod/kustomization.yaml"], files["prod/repo.yaml"]
    assert list(changed(files)) == ["clusters/prod/app.yaml"]


def test_an_overlay_is_patched_though_flux_gives_the_quota_its_namespace(changed):
    files = overlays({}) | dev_with(5)
    for name in ("prod", "dev"):
        files[f"clusters/{name}/app.yaml"] = flux_clusters(f"./{name}", targetNamespace="a")["clusters/dev/app.yaml"]
    assert list(changed(files)) == ["prod/kustomization.yaml"]


def test_an_uncounted_deployer_of_another_path_holds_nothing_back(changed):
    files = flux_clusters("./application") | {".quota-lint.yaml": "exclude: [clusters/dev/]"}
    assert list(changed(files)) == ["app/quota.yaml"]


@pytest.mark.parametrize(
    "more",
    [
        {"notes/a.yaml": "apiVersion: batch/v1\nkind: Job\npath: ./app\n\t{"},
        {"examples/app.yaml": flux_clusters()["clusters/dev/app.yaml"], ".quota-lint.yaml": "exclude: [other/]"},
    ],
    ids=["no deployer", "an example"],
)
def test_a_file_that_deploys_nothing_holds_nothing_back(changed, more):
    assert list(changed(flux_clusters() | more)) == ["app/quota.yaml"]


def test_an_unread_overlay_holds_back_no_file_that_is_applied_as_it_is(changed):
    assert list(changed(JOB | {"quota.yaml": QUOTA} | UNCOUNTED["not text"][0])) == ["quota.yaml"]


def test_an_unread_file_beside_an_overlay_does_not_stand_for_it(changed):
    files = overlays({}) | dev_with(20) | {"dev/notes.yaml": "kind: Job\n\t{", "dev/data.yaml": b"\xff"}
    assert list(changed(files)) == ["base/quota.yaml"]


OTHER = "- path: other.yaml"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("patches:\n", f"patches:{PATCH}\n"),
        ("labels:\n- pairs: {a: b}\n# end\n", "labels:\n- pairs: {a: b}\npatches:%s\n# end\n"),
        (f"patches:\n{OTHER}\n\n# why\nnamePrefix: a-\n", f"patches:\n{OTHER}%s\n\n# why\nnamePrefix: a-\n"),
        (f"patches:\n# a\n  {OTHER}\n#- b\n  {OTHER}\n", f"patches:\n# a\n  {OTHER}\n#- b\n  {OTHER}{PATCH}\n"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_patch_is_added_in_the_style_of_its_file(changed, before, after, end):
    after = after.replace("%s", PATCH.replace("\n  ", "\n"))
    before, after = (f"resources: [../base, repo.yaml]\n{each}".replace("\n", end) for each in (before, after))
    own = {"prod/kustomization.yaml": before.encode(), "prod/other.yaml": QUOTA.replace("pods", "secrets")}
    assert changed(overlays({}) | dev_with(5) | own) == {"prod/kustomization.yaml": after}


@pytest.mark.parametrize(
    "text",
    [
        "{<KEY>resources: [../base, repo.yaml]}",
        '{\n  <KEY>"resources": ["../base", "repo.yaml"]\n}',
        '{"resources": ["../base", "repo.yaml"], "patches": [<ITEM>]}',
        "resources: [../base, repo.yaml]\npatches: [<ITEM>]  # none yet\n",
        "resources: [../base, repo.yaml]\npatches: [  # é [\n  {path: other.yaml}<MORE>,  # ]\n]\n",
    ],
)
def test_a_patch_is_added_in_flow_style_and_json(changed, text):
    patch = '- op: replace\n  path: /spec/hard/pods\n  value: "12"'
    item = json.dumps({"target": {"kind": "ResourceQuota", "name": "quota"}, "patch": patch})
    after = text.replace("<KEY>", '"patches": [<ITEM>], ').replace("<MORE>", ", <ITEM>").replace("<ITEM>", item)
    own = {"prod/kustomization.yaml": re.sub("<.*>", "", text), "prod/other.yaml": QUOTA.replace("pods", "secrets")}
    assert changed(overlays({}) | dev_with(5) | own) == {"prod/kustomization.yaml": after}


def test_a_patch_quotes_a_name_that_is_no_text_to_yaml(changed):
    files = overlays({}) | dev_with(5) | {"base/quota.yaml": QUOTA.replace("name: quota", "name: '2024'")}
    assert 'name: "2024"' in changed(files)["prod/kustomization.yaml"]


def test_a_patch_gives_kairon_a_number_and_text(changed):
    machines = {"replicas": 3, "template": {"spec": {"resources": {"cpu": "1"}}}}
    caps = manifest("kairon.zyvor.dev/v1", "MachineQuota", "vms", spec={"maxMachines": 1, "maxTotalCpu": "1"})
    files = overlays({}) | {"base/quota.yaml": documents(caps)["repo.yaml"]}
    files["prod/repo.yaml"] = documents(manifest("kairon.zyvor.dev/v1", "MachineSet", "vms", spec=machines))[
        "repo.yaml"
    ]
    assert re.findall("value: (.*)", changed(files)["prod/kustomization.yaml"]) == ["3", '"3"']


def test_a_patch_names_the_item_of_a_tenant_that_is_short(changed):
    caps = tenant("team").replace("items:\n", "items:\n    - hard: {pods: 99}\n")
    patched = changed(overlays({}) | dev_with(5) | {"base/quota.yaml": caps})["prod/kustomization.yaml"]
    assert re.findall("path: (.*)", patched) == ["/spec/resourceQuotas/items/1/hard/pods"]


def test_a_patch_is_reported_on_the_line_where_it_starts(cli):
    [change] = cli("size", "--write", "--format", "json", files=overlays({})).json["changes"]
    assert [change[key] for key in ("path", "line", "patch", "from")] == ["prod/kustomization.yaml", 2, True, "5"]


def test_patches_that_are_an_alias_are_left_alone(declined):
    own = {"prod/kustomization.yaml": "resources: [../base, repo.yaml]\nimages: &none []\npatches: *none\n"}
    assert "unusual layout" in declined(overlays({}) | dev_with(5) | own)


def test_one_patch_serves_all_the_short_clusters_of_an_overlay(changed):
    files = overlays({}) | dev_with(5) | {"large/kustomization.yaml": "resources: [../base]"}
    for name in ("prod", "staging"):
        files |= {
            f"{name}/kustomization.yaml": "resources: [../large, repo.yaml]",
            f"{name}/repo.yaml": JOB["repo.yaml"],
        }
    assert list(changed(files)) == ["large/kustomization.yaml"]


def test_a_quota_in_a_list_is_patched(changed):
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": [quota({"pods": 5})]})
    assert changed(overlays({}) | dev_with(5) | {"base/quota.yaml": listed})["prod/kustomization.yaml"].endswith(PATCH)


def test_a_cap_that_flux_patches_is_not_patched_in_the_overlay_beneath(changed):
    patch = {"target": {"kind": "ResourceQuota"}, "patch": "- {op: add, path: /spec/hard/pods, value: 7}"}
    files = flux_clusters(patches=[patch]) | {"app/kustomization.yaml": "resources: [quota.yaml, job.yaml]"}
    del files["clusters/prod/app.yaml"]
    assert list(changed(files)) == ["clusters/dev/app.yaml"]


def test_no_patch_goes_in_a_checkout(changed):
    files = {"platform/quota.yaml": QUOTA, "platform/kustomization.yaml": "resources: [quota.yaml]"}
    files |= {"prod/kustomization.yaml": "resources: [../platform, repo.yaml]", "prod/repo.yaml": JOB["repo.yaml"]}
    assert list(changed(files, "--with=platform")) == ["prod/kustomization.yaml"]


def test_each_tenant_of_one_base_is_patched_in_its_own_overlay(changed):
    files = {"base/quota.yaml": QUOTA, "base/kustomization.yaml": "resources: [quota.yaml]"}
    files["kustomization.yaml"] = "resources: [a, b, c]"
    for name, pods in (("a", 12), ("b", 5), ("c", 20)):
        files[f"{name}/kustomization.yaml"] = f"namespace: {name}\nresources: [../base, job.yaml]"
        files[f"{name}/job.yaml"] = JOB["repo.yaml"].replace("12", str(pods))
    ends = {path: text[-4:] for path, text in changed(files).items()}
    assert ends == {"a/kustomization.yaml": '"12"', "c/kustomization.yaml": '"20"'}


def test_a_tenant_is_patched_in_its_own_overlay_and_not_in_one_that_only_brings_its_workloads(changed):
    files = {"base/quota.yaml": QUOTA, "base/kustomization.yaml": "resources: [quota.yaml]"}
    files |= {"jobs/job.yaml": JOB["repo.yaml"], "jobs/kustomization.yaml": "resources: [job.yaml]"}
    files["kustomization.yaml"] = "resources: [a, b, c]"
    for name, more in (("a", ", ../jobs"), ("b", ""), ("c", ", ../jobs")):
        files[f"{name}/kustomization.yaml"] = f"namespace: {name}\nresources: [../base{more}]"
    assert sorted(changed(files)) == ["a/kustomization.yaml", "c/kustomization.yaml"]


def test_a_quota_in_a_folder_beneath_its_base_is_patched(changed):
    files = overlays({}) | {"base/kustomization.yaml": "resources: [caps/quota.yaml]"}
    files["base/caps/quota.yaml"] = files.pop("base/quota.yaml")
    assert list(changed(files)) == ["prod/kustomization.yaml"]


def test_no_patch_goes_in_another_clusters_overlay(changed):
    files = overlays({}) | dev_with(5) | {"base/kustomization.yaml": "namespace: team\nresources: [quota.yaml]"}
    for name in ("prod", "staging"):  # each has more parts than the base has users
        files |= {f"{name}/{part}.yaml": SETTINGS.replace("name: a", f"name: {part}") for part in "bcd"}
        files[f"{name}/kustomization.yaml"] = "resources: [../base, repo.yaml, b.yaml, c.yaml, d.yaml]"
        files[f"{name}/repo.yaml"] = JOB["repo.yaml"]
    assert sorted(changed(files)) == ["prod/kustomization.yaml", "staging/kustomization.yaml"]


def test_no_patch_is_added_that_would_reach_a_tenant_by_the_namespace_of_its_base(declined):
    files = {"base/quota.yaml": QUOTA, "base/kustomization.yaml": "resources: [quota.yaml]"}
    files["other/kustomization.yaml"] = "namespace: other\nresources: [../base]"
    assert "other/quota" in declined(JOB | files | {"kustomization.yaml": "resources: [base, other, repo.yaml]"})


def test_a_tenant_that_is_also_the_base_of_another_is_patched_above_them_both(changed):
    files = {"base/quota.yaml": QUOTA.replace(", namespace: team", "")}
    files["base/kustomization.yaml"] = "namespace: team\nresources: [quota.yaml]"
    files["other/kustomization.yaml"] = "namespace: other\nresources: [../base]"
    files["kustomization.yaml"] = "resources: [base, other, repo.yaml]"
    assert list(changed(JOB | files)) == ["kustomization.yaml"]


def test_no_patch_is_added_whose_target_would_match_a_renamed_copy(declined):
    files = {"base/quota.yaml": QUOTA, "base/kustomization.yaml": "resources: [quota.yaml]"}
    scope = "{target: {kind: ResourceQuota}, patch: '- {op: add, path: /spec/scopes, value: [Terminating]}'}"
    files["other/kustomization.yaml"] = f"namePrefix: other-\nresources: [../base]\npatches: [{scope}]"
    assert "where it is high enough" in declined(
        JOB | files | {"kustomization.yaml": "resources: [base, other, repo.yaml]"}
    )


def test_a_cap_stays_if_a_replacement_copies_it_to_a_workload(declined):
    source = "{kind: ResourceQuota, fieldPath: spec.hard.pods}"
    targets = "[{select: {kind: Job}, fieldPaths: [spec.backoffLimit], options: {create: true}}]"
    own = f"resources: [repo.yaml, quota.yaml]\nreplacements: [{{source: {source}, targets: {targets}}}]"
    assert "also used for Job web" in declined(JOB | {"quota.yaml": QUOTA, "kustomization.yaml": own})


@needs("helm")
def test_a_charts_value_stays_if_a_replacement_copies_its_cap_to_a_workload(declined):
    source = "{kind: ResourceQuota, fieldPath: spec.hard.pods}"
    targets = "[{select: {kind: Job}, fieldPaths: [spec.backoffLimit], options: {create: true}}]"
    own = f"resources: [repo.yaml]\nreplacements: [{{source: {source}, targets: {targets}}}]"
    files = {f"charts/{path}": text for path, text in chart("pods: {{ .Values.pods }}", "pods: 5", job="").items()}
    files["kustomization.yaml"] = f"{own}\nhelmCharts: [{{name: app, releaseName: app}}]"
    assert "also used for Job web" in declined(JOB | files)


def test_no_overlay_is_edited_that_a_missing_submodule_may_include(declined, tmp_path):
    git("init")
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},team")
    (tmp_path / "team").mkdir()
    files = overlays({}) | dev_with(12) | {".gitmodules": '[submodule "team"]\n  path = team\n'}
    assert "team (not read)" in declined(files)


def test_no_patch_goes_beneath_the_one_that_sets_the_cap(changed):
    patch = "patches: [{target: {kind: ResourceQuota}, patch: '- {op: add, path: /spec/hard/pods, value: 7}'}]"
    files = overlays({"kustomization.yaml": f"{patch}\n"})
    del files["dev/kustomization.yaml"]
    assert list(changed(files)) == ["prod/kustomization.yaml"]


def test_a_cap_that_an_application_deploys_has_no_overlay_to_hold_a_patch(declined):
    files = {"quotas/quota.yaml": QUOTA, "jobs/job.yaml": JOB["repo.yaml"]}
    for path, cluster in (("quotas", "dev"), ("quotas", "prod"), ("jobs", "prod")):
        files[f"argocd/{path}-{cluster}.yaml"] = application(f"{path}-{cluster}", path, "team", to={"name": cluster})
    assert "where it is high enough" in declined(files)


def test_a_patch_gives_kairon_text_where_a_number_no_longer_does(changed):
    machines = {"replicas": 3, "template": {"spec": {"resources": {"memory": "1Gi"}}}}
    caps = manifest("kairon.zyvor.dev/v1", "MachineQuota", "vms", spec={"maxTotalMemory": 1024})
    vms = manifest("kairon.zyvor.dev/v1", "MachineSet", "vms", spec=machines)
    files = overlays({}) | {"base/quota.yaml": documents(caps)["repo.yaml"]}
    files["prod/repo.yaml"] = documents(vms)["repo.yaml"]
    assert re.findall("value: (.*)", changed(files)["prod/kustomization.yaml"]) == ['"3Gi"']


def test_a_cap_that_a_controller_copies_is_raised_for_all_its_namespaces(changed):
    data = {"kind": "ResourceQuota", "name": "q", "namespace": "{{request.object.metadata.name}}"}
    rule = {"name": "r", "match": {"any": [{"resources": {"kinds": ["Namespace"]}}]}}
    rule["generate"] = data | {"data": {"spec": {"hard": {"pods": 5}}}}
    namespaces = [manifest("v1", "Namespace", name) for name in ("team", "idle")]
    policy = documents(manifest("kyverno.io/v1", "ClusterPolicy", "p", spec={"rules": [rule]}), *namespaces)
    files = JOB | {"policy.yaml": policy["repo.yaml"]}
    assert changed(files) == {"policy.yaml": files["policy.yaml"].replace("pods: 5", "pods: 12")}


def tenant(*names):
    labels = {"labels": {"capsule.clastix.io/tenant": "a"}}
    spec = {"resourceQuotas": {"scope": "Namespace", "items": [{"hard": {"pods": 5}}]}}
    owner = manifest("capsule.clastix.io/v1beta2", "Tenant", "a", spec=spec)
    return documents(owner, *(manifest("v1", "Namespace", name, labels) for name in names))["repo.yaml"]


def test_a_tenants_cap_is_raised_for_all_its_namespaces(changed):
    files = JOB | {"tenant.yaml": tenant("team", "idle")}
    assert changed(files) == {"tenant.yaml": files["tenant.yaml"].replace("pods: 5", "pods: 12")}


def test_a_tenants_cap_that_another_cluster_is_content_with_stays(cli, tmp_path):
    files = overlays({}) | dev_with(5) | {"base/quota.yaml": tenant("team", "idle")}
    cli("size", "--write", files=files)
    assert (tmp_path / "base/quota.yaml").read_text() == files["base/quota.yaml"]


def test_diff_prints_the_edits_and_makes_none(cli, tmp_path):
    ran = cli("size", "--diff", files=JOB | {"quota.yaml": QUOTA})
    assert (ran.out.endswith("-    pods: 5\n+    pods: 12\n"), (tmp_path / "quota.yaml").read_text()) == (True, QUOTA)


def test_files_that_meet_only_on_the_command_line(cli, tmp_path):
    cli("size", "--write", "a/quota.yaml", "b/job.yaml", files={"a/quota.yaml": QUOTA, "b/job.yaml": JOB["repo.yaml"]})
    assert (tmp_path / "a/quota.yaml").read_text().endswith("pods: 12\n")


def test_an_overlay_that_has_no_workloads_but_those_on_the_command_line(changed):
    files = {"base/quota.yaml": QUOTA, "base/kustomization.yaml": "resources: [quota.yaml]"}
    files |= {"dev/kustomization.yaml": "resources: [../base]", "examples/job.yaml": JOB["repo.yaml"]}
    assert list(changed(files, "dev", "examples")) == ["base/quota.yaml"]


def test_an_example_quota_is_raised_for_the_workloads_on_the_command_line(changed):
    assert list(changed(JOB | {"examples/quota.yaml": QUOTA}, "examples", "repo.yaml")) == ["examples/quota.yaml"]


@pytest.mark.parametrize("path", ["quotas", "quotas/quota.yaml"])
def test_a_quota_with_no_workloads_is_raised_whether_its_folder_or_its_file_is_named(changed, path):
    files = {"quotas/quota.yaml": QUOTA, "examples/job.yaml": JOB["repo.yaml"]}
    assert list(changed(files, path, "examples")) == ["quotas/quota.yaml"]


def test_a_quota_on_the_command_line_that_its_own_workloads_are_content_with_stays(declined):
    files = {
        "quotas/quota.yaml": QUOTA,
        "apps/job.yaml": dev_with(5)["dev/job.yaml"],
        "examples/job.yaml": JOB["repo.yaml"],
    }
    assert "where it is high enough" in declined(files, "quotas", "examples")


def test_a_patch_that_another_namespace_shares_is_followed_by_one_that_names_the_namespace(changed):
    patch = PATCHES["inline"]["kustomization.yaml"] + "resources: [quota.yaml, other.yaml, repo.yaml]"
    files = JOB | {"quota.yaml": QUOTA, "other.yaml": QUOTA.replace("team", "other"), "kustomization.yaml": patch}
    added = PATCH.replace("name: quota", "name: quota\n      namespace: team")
    assert changed(files) == {"kustomization.yaml": patch.replace("\nresources", f"{added}\nresources")}


@pytest.mark.parametrize(
    ("dev_path", "host"), [("./app", "clusters/prod/app.yaml"), ("./dev", "app/kustomization.yaml")]
)
def test_one_of_two_namespaces_is_patched_in_their_overlay_unless_another_cluster_uses_it(changed, dev_path, host):
    fewer = {"target": {"kind": "Job"}, "patch": "- {op: add, path: /spec/parallelism, value: 1}"}
    files = flux_clusters(dev_path, patches=[fewer]) | {"app/other.yaml": QUOTA.replace("team", "other")}
    patch = PATCHES["inline"]["kustomization.yaml"] + "resources: [quota.yaml, other.yaml, job.yaml]"
    assert list(changed(files | {"app/kustomization.yaml": patch, "dev/job.yaml": JOB["repo.yaml"]})) == [host]


def test_a_patch_names_no_namespace_to_spare_a_copy_that_is_moved_later(changed):
    files = overlays({}) | dev_with(5) | {"base/quota.yaml": QUOTA.replace(", namespace: team", "")}
    files["dev/kustomization.yaml"] += "\nnamespace: team"
    files["prod/kustomization.yaml"] += "\nnamespace: team"
    files["other/kustomization.yaml"] = "namespace: other\nresources: [../prod]"
    files["all/kustomization.yaml"] = "resources: [../prod, ../other]"
    assert "namespace: team" not in changed(files)["prod/kustomization.yaml"].partition("patches")[2]


def test_a_flux_kustomization_for_another_cluster_is_patched(changed):
    files = flux_clusters(kubeConfig={"secretRef": {"name": "far"}})
    assert list(changed(files | {".quota-lint.yaml": "exclude: [clusters/prod/]"})) == ["clusters/dev/app.yaml"]


def test_a_tenants_number_of_namespaces_is_not_patched(declined):
    most = tenant().replace("spec:\n", "spec:\n  namespaceOptions: {quota: 1}\n")
    files = overlays({}) | {"base/quota.yaml": most}
    files["prod/repo.yaml"] = tenant("a", "b").partition("---\n")[2]
    files |= {"dev/kustomization.yaml": "resources: [../base, a.yaml]", "dev/a.yaml": tenant("a").partition("---\n")[2]}
    assert "where it is high enough" in declined(files)


def test_a_flux_kustomization_in_a_list_is_not_patched(declined):
    files = flux_clusters() | {".quota-lint.yaml": "exclude: [clusters/dev/]"}
    item = files["clusters/prod/app.yaml"].replace("\n", "\n  ")
    files["clusters/prod/app.yaml"] = f"apiVersion: v1\nkind: List\nitems:\n- {item}"
    assert "(excluded)" in declined(files)


def test_a_patch_is_added_beside_a_quota_from_another_checkout(changed, tmp_path_factory):
    other = write(
        tmp_path_factory.mktemp("platform"),
        {"quota.yaml": QUOTA.replace("name: quota", "name: all").replace("5", "99")},
    )
    assert list(changed(overlays({}) | dev_with(5), f"--with={other}")) == ["prod/kustomization.yaml"]


def test_each_short_limit_that_follows_from_one_line_is_declined(cli):
    files = garden(shoot(workers=[pool(maximum=40)]), shootLimit=1, usedElsewhere={"natGateways": 9})
    changes = cli("size", "--write", "--format", "json", files=files).json["changes"]
    assert [each["key"] for each in changes] == ["natGateways", "storage.fast"]


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("spec: {hard: {secrets: &n 5, pods: *n}}", "anchor"),
        ("spec: {hard: {pods: &n 5, secrets: *n}}", "anchor"),
        ("x: &caps {pods: 5}\nspec: {hard: {<<: *caps}}", "anchor"),
        ("spec:\n  hard:\n    pods:\n", "not plain"),
        ('spec: {hard: {pods: "\\x35"}}', "not plain"),
        ("# \u2028\nspec: {hard: {pods: 5}}", "line separator"),
        ("# \u2028\u2028\u2028\nspec: {hard: {pods: 5}}", "line separator"),
    ],
)
def test_values_that_cannot_be_edited_safely(declined, spec, reason):
    assert reason in declined(JOB | {"quota.yaml": HEAD + spec}, code=0 if "anchor" in reason else 2)


def test_a_patch_in_a_quoted_string_is_followed_by_another(changed):
    patch = 'patches: [{target: {kind: ResourceQuota}, patch: "- {op: add, path: /spec/hard/pods, value: 7}"}]\n'
    [text] = changed(overlays({"kustomization.yaml": patch})).values()
    assert text.startswith(patch[:-2] + ', {"target": {"kind": "ResourceQuota", "name": "quota"}, "patch": "- op')


def test_standard_input(declined):
    assert "standard input" in declined({}, "-", stdin=f"{QUOTA}---\n{JOB['repo.yaml']}")


def test_a_cap_in_a_file_is_raised_for_workloads_on_standard_input(cli, tmp_path):
    cli("size", "--write", "quota.yaml", "-", files={"quota.yaml": QUOTA}, stdin=JOB["repo.yaml"])
    assert (tmp_path / "quota.yaml").read_text() == QUOTA.replace("5", "12")


def test_osc(declined, tmp_path):
    copy_repo(ROOT / "fixtures/guides/osc-no-room-for-node-update", tmp_path)
    limits = "osc: {accounts: [{bindings: [garden-shop/region-creds], limits: {storagePerVolumeClass: {fast: 1Ti}}}]}"
    assert "only OSC" in declined({".quota-lint.yaml": limits})


@pytest.mark.parametrize(("value", "path"), [("${PODS}", "prod/app.yaml"), ("${OTHER:=5}", "app/quota.yaml")])
def test_a_flux_variable(declined, cli, value, path):
    spec = {"path": "./app", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
    spec["postBuild"] = {"substitute": {"PODS": "5"}}
    deployer = documents(manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "app", spec=spec))["repo.yaml"]
    files = {"app/quota.yaml": QUOTA.replace("5", value), "app/job.yaml": JOB["repo.yaml"], "prod/app.yaml": deployer}
    assert "variable" in declined(files)
    [change] = cli("size", "--write", "--format", "json").json["changes"]
    assert (change["path"], change["from"]) == (path, "5")


def chart(hard, values, **templates):
    files = {"Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n", "values.yaml": values}
    templates = {"quota": f"{HEAD}spec:\n  hard:\n    {hard}\n", "job": JOB["repo.yaml"]} | templates
    return {f"app/{path}": text for path, text in files.items()} | {
        f"app/templates/{name}.yaml": text for name, text in templates.items()
    }


RANDOM = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: a{{ randAlphaNum 9 }}}\n"
CHECKSUM = "apiVersion: v1\nkind: Service\nmetadata: {name: a, annotations: {sum: a{{ randAlphaNum 9 }}}}\n"
SETTINGS = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"


@needs("helm")
def test_a_chart_that_renders_at_random_does_not_hold_back_a_cap_outside_it(changed):
    files = chart("pods: 99", "", more=SETTINGS + "data: {a: a{{ randAlphaNum 9 }}}")
    del files["app/templates/quota.yaml"]
    assert list(changed(files | {"quota.yaml": QUOTA}, "--no-cache")) == ["quota.yaml"]


@needs("helm")
@pytest.mark.parametrize(
    ("hard", "path", "old", "new"),
    [
        ("pods: {{ .Values.pods }}", "values.yaml", "pods: 5", "pods: 12"),
        ("cpu: {{ .Values.cpu | quote }}", "values.yaml", "500m", '"12"'),
        ("{{- toYaml .Values.hard | nindent 4 }}", "values.yaml", "'7'", "'12'"),
        ("pods: 6", "templates/quota.yaml", "6", "12"),
    ],
)
def test_a_charts_cap_is_raised_on_the_line_that_feeds_it(changed, hard, path, old, new):
    files = chart(hard, "pods: 5  # five\ncpu: 500m\nhard: {pods: '7'}\n", secret=RANDOM, service=CHECKSUM)
    assert changed(files) == {f"app/{path}": files[f"app/{path}"].replace(old, new)}


@needs("helm")
@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (chart("pods: {{ mul .Values.half 2 }}", "half: 2"), "computes it"),
        (chart("pods: {{ .Values.pods }}\n    secrets: {{ .Values.pods }}", "pods: 5"), "also change secrets"),
        (
            chart("pods: {{ .Values.pods }}", "pods: 5", job=JOB["repo.yaml"] + "  backoffLimit: {{ .Values.pods }}"),
            "also used for Job web",
        ),
        (chart("pods: {{ .Values.pods }}\n    secrets: {{ sub 20 .Values.pods }}", "pods: 5"), "also change secrets"),
        (
            chart("pods: {{ if lt (int .Values.pods) 9 }}{{ .Values.pods }}{{ else }}9{{ end }}", "pods: 5"),
            "still set it to 9",
        ),
        (chart("{{ if lt (int .Values.pods) 9 }}pods: {{ .Values.pods }}{{ end }}", "pods: 5"), "would break"),
        (
            chart("pods: {{ .Values.pods }}", "pods: 5", more=SETTINGS + "data: {a: a{{ .Values.pods }}}"),
            "for ConfigMap a",
        ),
        *(
            (
                chart("pods: {{ .Values.pods }}", "pods: 5", more=when(f"{test} (int .Values.pods) 9", SETTINGS)),
                "for ConfigMap a",
            )
            for test in ("lt", "gt")
        ),
    ],
)
def test_a_value_that_feeds_more_than_its_cap_stays(declined, files, reason):
    assert reason in declined(files)


@needs("helm")
def test_a_cap_that_a_chart_computes_is_patched_in_the_overlay_that_renders_it(changed):
    files = {f"prod/charts/{path}": text for path, text in chart("pods: {{ mul .Values.half 2 }}", "half: 2").items()}
    own = "helmCharts: [{name: app, releaseName: app}]"
    assert changed(files | {"prod/kustomization.yaml": own}) == {"prod/kustomization.yaml": f"{own}\npatches:{PATCH}"}


@needs("helm")
def test_a_charts_value_that_two_overlays_share_is_patched_in_the_short_one(changed):
    files = chart("pods: {{ .Values.pods }}", "pods: 5", job="")
    files = {f"base/charts/{path}": text for path, text in files.items()}
    files = (
        overlays({}) | dev_with(5) | files | {"base/kustomization.yaml": "helmCharts: [{name: app, releaseName: a}]"}
    )
    del files["base/quota.yaml"]
    assert list(changed(files)) == ["prod/kustomization.yaml"]


@needs("helm")
def test_a_value_that_feeds_two_short_caps_is_raised_to_the_higher(changed):
    job = JOB["repo.yaml"] + "  completions: 20\n"
    files = chart("pods: {{ .Values.pods }}\n    count/pods: {{ .Values.pods }}", "pods: 5", job=job)
    assert changed(files) == {"app/values.yaml": "pods: 20"}


@needs("helm")
def test_a_charts_value_is_checked_for_other_uses_beside_a_plain_raise(cli, tmp_path):
    files = chart("pods: {{ .Values.pods }}", "pods: 5", more=SETTINGS + "data: {a: a{{ .Values.pods }}}")
    plain = f"{QUOTA}---\n{JOB['repo.yaml']}".replace("team", "other")
    cli("size", "--write", files=files | {"other/all.yaml": plain})
    assert (tmp_path / "app/values.yaml").read_text() == "pods: 5"
    assert (tmp_path / "other/all.yaml").read_text() == plain.replace("pods: 5", "pods: 12")


def test_no_patch_goes_in_a_base_that_another_tenant_also_builds_on(changed):
    files = {"base/quota.yaml": QUOTA, "base/kustomization.yaml": "resources: [quota.yaml]"}
    files["kustomization.yaml"] = "resources: [team, other]"
    files["team/kustomization.yaml"] = "resources: [../base, job.yaml]"
    files["other/kustomization.yaml"] = "namespace: other\nresources: [../base]"
    assert list(changed(files | {"team/job.yaml": JOB["repo.yaml"]})) == ["team/kustomization.yaml"]


def test_a_value_that_a_replacement_copies_stays(declined):
    source = "{kind: ConfigMap, fieldPath: data.pods}"
    targets = "[{select: {kind: ResourceQuota}, fieldPaths: [spec.hard.pods]}]"
    own = f"resources: [repo.yaml, quota.yaml, settings.yaml]\nreplacements: [{{source: {source}, targets: {targets}}}]"
    files = JOB | {"quota.yaml": QUOTA, "settings.yaml": SETTINGS + "data: {pods: '6'}", "kustomization.yaml": own}
    assert "a variable or a replacement" in declined(files)


def releases(**values):
    source = {"chart": "./app", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
    files = chart(
        "pods: {{ .Values.pods }}", "pods: 5\njobs: 1", job=JOB["repo.yaml"].replace("12", "{{ .Values.jobs }}")
    )
    for name, own in values.items():
        spec = {"chart": {"spec": source}, "values": own}
        release = manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "app", spec=spec)
        files[f"clusters/{name}/app.yaml"] = documents(release)["repo.yaml"]
    return files


@needs("helm")
def test_a_release_is_raised_in_its_own_values(changed):
    assert list(changed(releases(dev={}, prod={"jobs": 12, "pods": 6}))) == ["clusters/prod/app.yaml"]


@needs("helm")
def test_a_release_of_a_chart_in_a_checkout_is_raised_in_its_own_values(changed):
    files = releases(prod={"jobs": 12, "pods": 6})
    files = {
        re.sub("^app/", "platform/app/", path): text.replace("./app", "./platform/app") for path, text in files.items()
    }
    assert list(changed(files, "--with=platform")) == ["clusters/prod/app.yaml"]


@needs("helm")
def test_a_charts_default_that_another_release_is_content_with_stays(declined, cli):
    assert "team/quota in clusters/dev" in declined(releases(dev={}, prod={"jobs": 12}))
    assert "set pods in this release's values" in cli().out


def test_a_cap_in_a_checkout_stays(declined):
    assert "only read as context" in declined(JOB | {"platform/quota.yaml": QUOTA}, "--with=platform")


def test_a_fetched_base_is_patched(changed, monkeypatch, tmp_path):
    monkeypatch.setenv("QUOTA_LINT_STORE", str(tmp_path / "store"))
    folder = type(tmp_path)(Store().path(RemoteRepository("https://git.example.invalid/org/base.git", "v1")))
    write(folder, {"quota.yaml": QUOTA, "kustomization.yaml": "resources: [quota.yaml]"})
    remote = "resources: [repo.yaml, 'https://git.example.invalid/org/base.git?ref=v1']"
    files = {"app/kustomization.yaml": remote, "app/repo.yaml": JOB["repo.yaml"]}
    assert changed(files, "app") == {"app/kustomization.yaml": f"{remote}\npatches:{PATCH}"}


def test_a_file_that_changed_since_it_was_read_is_left(cli, tmp_path, monkeypatch):
    analyse = pipeline.analyse

    def analyse_while_someone_edits(project, **options):
        analysis = analyse(project, **options)
        write(tmp_path, {"quota.yaml": QUOTA + "# new\n"})
        return analysis

    monkeypatch.setattr(pipeline, "analyse", analyse_while_someone_edits)
    ran = cli("size", "--write", files=JOB | {"quota.yaml": QUOTA})
    assert (ran.code, "has changed since it was read" in ran.out) == (2, True)
    assert (tmp_path / "quota.yaml").read_text() == QUOTA + "# new\n"


def test_a_failed_write_leaves_the_file_whole_and_no_draft(cli, tmp_path, monkeypatch):
    def full_disk(handle):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    files = JOB | {"quota.yaml": QUOTA}
    ran = cli("size", "--write", files=files)
    assert (ran.code, ran.err) == (2, "quota-lint: could not edit quota.yaml\n")
    assert "No space left" in ran.out
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_markdown_lists_each_change(cli):
    out = cli("size", "--write", "--format", "markdown", files=JOB | {"quota.yaml": QUOTA}).out
    assert out == "- **Raised** pods from 5 to 12, for team, at quota.yaml:6\n\nRaised 1 cap in 1 file.\n"


def test_a_second_run_waits_and_then_overwrites_nothing(cli, tmp_path, monkeypatch):
    path, lock, waiting = write(tmp_path, JOB | {"quota.yaml": QUOTA}) / "quota.yaml", fcntl.flock, threading.Event()
    other = path.open("a")
    lock(other, fcntl.LOCK_EX)

    def finish_the_other_run():
        with other:
            waiting.wait(30)
            (write(tmp_path, {"draft": QUOTA + "    secrets: 9\n"}) / "draft").replace(path)

    monkeypatch.setattr(fcntl, "flock", lambda *arguments: (waiting.set(), lock(*arguments)))
    threading.Thread(target=finish_the_other_run).start()
    assert cli("size", "--write").code == 2
    assert path.read_text() == QUOTA + "    secrets: 9\n"


def test_a_run_that_waited_locks_the_file_that_took_the_old_ones_place(cli, tmp_path, monkeypatch):
    path, locked = write(tmp_path, JOB | {"quota.yaml": QUOTA}) / "quota.yaml", []

    def lock(file, _):
        if not locked:
            (write(tmp_path, {"draft": QUOTA}) / "draft").replace(path)
        locked.append(os.path.samestat(os.fstat(file.fileno()), path.stat()))

    monkeypatch.setattr(fcntl, "flock", lock)
    assert (cli("size", "--write").code, locked) == (0, [False, True])


def test_an_interrupt_waits_for_the_edits_and_their_report(cli, monkeypatch, capsys):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        cli("size", "--write", files=JOB | {"a.yaml": QUOTA, "b.yaml": QUOTA.replace("name: quota", "name: b")})
    assert capsys.readouterr().out.endswith("Raised 2 caps in 2 files.\n")


def test_nothing_is_edited_if_the_report_has_nowhere_to_go(cli, tmp_path):
    ran = cli("size", "--write", "--output", "gone/report.txt", files=JOB | {"quota.yaml": QUOTA})
    assert (ran.code, (tmp_path / "quota.yaml").read_text()) == (2, QUOTA)


def test_a_report_that_fails_after_the_edits_goes_to_standard_error(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    ran = cli("size", "--write", files=JOB | {"quota.yaml": QUOTA})
    assert (ran.code, "raised: pods from 5 to 12" in ran.err) == (2, True)


def test_the_comments_from_emit_are_brought_up_to_date(cli, tmp_path):
    emitted = cli("size", "--emit", files=documents(workload("Job", parallelism=4))).out
    emitted = (
        emitted.partition("# Left out")[0].replace('cpu: "4" ', 'cpu: "40"') + "    secrets: 9  # ceiling 1, says Ann\n"
    )
    ran = cli("size", "--write", files=JOB | {"quota.yaml": emitted})
    assert "brought 2 comments from `size --emit` up to date" in ran.out
    assert (tmp_path / "quota.yaml").read_text().splitlines()[-3:] == [
        '    pods: "12"         # 12 at full scale',
        '    requests.cpu: "40" # 12 at full scale',
        "    secrets: 9  # ceiling 1, says Ann",
    ]


@pytest.mark.parametrize("end", ["\n", ""])
def test_a_comment_that_says_ceiling_is_brought_up_to_date_too(cli, tmp_path, end):
    cli("size", "--write", files=JOB | {"quota.yaml": QUOTA.replace("5\n", f"5   # ceiling 4{end}")})
    assert (tmp_path / "quota.yaml").read_text().endswith(f"12  # 12 at full scale{end}")


def test_a_comment_that_is_still_true_stays(cli, tmp_path):
    true = "    cpu: 99  # 12 at full scale\n    secrets: 9  # as it was: objects made at run time count too\n"
    ran = cli("size", "--write", files=JOB | {"quota.yaml": QUOTA + true})
    assert ((tmp_path / "quota.yaml").read_text(), "brought" in ran.out) == (QUOTA.replace("5", "12") + true, False)


def test_the_comments_of_a_shared_quota_are_those_of_its_neediest_user(changed):
    comments = "    cpu: 99  # 1 at full scale\n"
    caps = QUOTA.replace("5", "5  # as it was: nothing in sight is charged") + comments
    text = changed(overlays({}) | dev_with(20) | {"base/quota.yaml": caps})["base/quota.yaml"]
    assert text.endswith("pods: 20 # 20 at full scale\n    cpu: 99  # 20 at full scale\n")


def test_no_comment_is_touched_in_a_base_that_only_a_patch_raises(changed):
    base = {"base/quota.yaml": QUOTA + "    cpu: 99  # 1 at full scale\n"}
    assert list(changed(overlays({}) | dev_with(5) | base)) == ["prod/kustomization.yaml"]
    assert list(changed(overlays(PATCHES["file"]) | dev_with(5) | base)) == ["prod/patch.yaml"]


def test_no_comment_is_touched_beside_a_new_patch(changed):
    inline = indent(QUOTA.replace("pods: 5", "cpu: 99  # 1 at full scale"), "      ")
    files = overlays({"kustomization.yaml": f"patches:\n  - patch: |-\n{inline}"}) | dev_with(5)
    assert "cpu: 99  # 1 at full scale" in changed(files)["prod/kustomization.yaml"]


def test_no_comment_is_touched_beside_a_cap_that_is_declined(declined):
    caps = QUOTA.replace("5", "&n 5") + "    cpu: 99  # 1 at full scale\n"
    assert "anchor" in declined(JOB | {"quota.yaml": caps})


def test_a_comment_beside_two_raised_caps_is_rewritten_once(cli):
    caps = QUOTA + "    cpu: 5\n    count/pods: 99  # 1 at full scale\n"
    changes = cli("size", "--write", "--format", "json", files=JOB | {"quota.yaml": caps}).json["changes"]
    assert [each["comments"] for each in changes] == [[8], []]
