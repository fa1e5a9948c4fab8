"""What --since reports, and what it leaves alone."""

import shutil

import pytest

from manifests import rules
from pull_requests.scratch import autoscaler, deployment, overlay, quota
from support import copy_repo, fixture_repos

OLD_TROUBLE = {
    "base/kustomization.yaml": overlay("web.yaml", "bare.yaml"),
    "base/web.yaml": deployment(replicas=6),
    "base/bare.yaml": deployment("bare", cpu=None),
    "overlays/prod/kustomization.yaml": overlay("../../base", "quota.yaml"),
    "overlays/prod/quota.yaml": quota(4),
    "overlays/test/kustomization.yaml": overlay("../../base", "quota.yaml"),
    "overlays/test/quota.yaml": quota(3),
}


@pytest.mark.parametrize("fixture", fixture_repos())
def test_shifting_every_line_changes_nothing(fixture, repo, since):
    copy_repo(fixture, repo.folder)
    repo.commit()
    for path in repo.folder.rglob("*.yaml"):
        path.write_bytes(b"\n\n" + path.read_bytes())
    report = since()
    assert (report["findings"], report["since"]["delta"], report["since"]["fixed"]) == ([], [], 0)


def test_old_findings_are_counted_but_do_not_fail(repo, cli):
    commit = repo.commit(OLD_TROUBLE)
    ran = cli("--since", "main")
    assert ran.code == 0
    assert f"Since main ({commit[:7]}): no quota affected, 3 older findings not shown." in ran.out


def test_renamed_files_and_overlays_are_not_new(repo, since):
    repo.commit(OLD_TROUBLE)
    repo.git("mv", "overlays", "envs")
    repo.git("mv", "base/bare.yaml", "base/plain.yaml")
    repo.edit("base/kustomization.yaml", "bare", "plain")
    assert since()["findings"] == since("envs/prod")["findings"] == []
    assert since()["since"]["delta"] == []


def test_a_broken_file_that_is_renamed_is_not_new(repo, since):
    repo.commit({"app/quota.yaml": quota(4), "app/web.yaml": deployment() + "  oops: [\n"})
    repo.git("mv", "app/web.yaml", "app/site.yaml")
    repo.git("mv", "app", "service")
    report = since()
    assert (report["findings"], report["since"]["known"]) == ([], 1)


def test_a_copy_of_a_troubled_overlay_is_new(repo, since):
    repo.commit(OLD_TROUBLE)
    shutil.copytree(repo.folder / "overlays/prod", repo.folder / "overlays/eu")
    for report in (since(), since("overlays/eu")):
        assert sorted(rules(report["findings"])) == ["quota-exceeded", "undeclared-quota-key"]
        assert all(each["clusters"] == ["overlays/eu"] for each in report["findings"])
        assert all(each["path"].startswith("overlays/eu/") for each in report["findings"])


@pytest.mark.parametrize(
    ("replicas", "cap", "reported"), [(7, 4, True), (6, 3, True), (5, 4, False), (6, 5, False), (7, 5, False)]
)
def test_a_shortage_is_reported_only_if_it_grows(replicas, cap, reported, repo, since):
    repo.commit({"quota.yaml": quota(4), "web.yaml": deployment(replicas=6)})
    report = since(files={"quota.yaml": quota(cap), "web.yaml": deployment(replicas=replicas)})
    assert rules(report["findings"]) == ["quota-exceeded"] * reported


def test_a_second_key_that_runs_short_is_not_hidden_by_the_first(repo, since):
    repo.commit({"quota.yaml": quota(1) + "    pods: 7\n", "web.yaml": deployment(replicas=6)})
    repo.edit("quota.yaml", "pods: 7", "pods: 5")
    [finding] = since()["findings"]
    assert repo.line(finding) == ("quota.yaml", "pods: 5")


def test_an_error_that_eases_into_a_warning_is_not_new(repo, since):
    repo.commit({"quota.yaml": quota(1), "web.yaml": deployment(), "scale.yaml": autoscaler(9)})
    report = since(files={"quota.yaml": quota(4)})
    assert (report["findings"], report["since"]["known"], report["since"]["fixed"]) == ([], 1, 0)


def test_a_higher_ceiling_counts_where_the_steady_state_was_already_over(repo, since):
    repo.commit({"quota.yaml": quota(1), "web.yaml": deployment(), "scale.yaml": autoscaler(9)})
    [finding] = since(files={"scale.yaml": autoscaler(20)})["findings"]
    assert repo.line(finding) == ("scale.yaml", "maxReplicas: 20")


def test_one_more_fault_of_an_old_kind_is_new(repo, since):
    repo.commit({"quota.yaml": quota(4), "apps.yaml": deployment("old", cpu=None)})
    both = f"{deployment('new', cpu=None)}---\n{deployment('old', cpu=None)}"
    [finding] = since(files={"apps.yaml": both})["findings"]
    assert "Deployment new" in finding["message"]


def test_fixes_are_counted(repo, since):
    repo.commit(OLD_TROUBLE)
    report = since(files={"base/bare.yaml": deployment("bare", replicas=0), "overlays/prod/quota.yaml": quota(9)})
    assert (report["findings"], report["since"]["known"], report["since"]["fixed"]) == ([], 1, 2)


def test_a_change_to_the_config_is_a_change(repo, since):
    config = "reserved:\n  - reason: agents\n    amounts:\n      requests.cpu: 1\n"
    repo.commit({"quota.yaml": quota(4), "web.yaml": deployment(), ".quota-lint.yaml": config})
    repo.edit(".quota-lint.yaml", "cpu: 1", "cpu: 3")
    [finding] = since()["findings"]
    assert repo.line(finding) == (".quota-lint.yaml", "requests.cpu: 3")


@pytest.mark.parametrize(
    "earlier", [{}, {".quota-lint.yaml": "no-such-key: 1"}, {".quota-lint.yaml": "rules: {x: on}"}]
)
def test_a_first_working_config_is_not_blamed_for_what_it_brings_to_light(earlier, repo, since):
    repo.commit({"quota.yaml": quota(1), "web.yaml": deployment(namespace="")} | earlier)
    report = since(files={".quota-lint.yaml": "namespace: ci\n"})
    assert (report["findings"], report["since"]["known"]) == ([], 1)


def test_options_apply_to_both_versions(repo, since):
    repo.commit({"quota.yaml": quota(1), "web.yaml": deployment(namespace=""), ".quota-lint.yaml": "fail-on: error"})
    report = since("--namespace", "ci")
    assert (report["findings"], report["since"]["known"]) == ([], 1)


def test_removing_a_suppression_brings_its_finding_back(repo, since):
    repo.commit({"quota.yaml": quota("1 # quota-lint: ignore[quota-exceeded] known"), "web.yaml": deployment()})
    assert rules(since(files={"quota.yaml": quota(1)})["findings"]) == ["quota-exceeded"]


def test_what_a_broken_overlay_hides_is_neither_fixed_nor_deleted(repo, since):
    repo.commit(OLD_TROUBLE)
    repo.git("rm", "base/bare.yaml")
    report = since()
    assert rules(report["findings"]) == ["unreadable-input"]
    assert (report["since"]["fixed"], report["since"]["delta"]) == (0, [])


def cluster(folder, *names):
    """An overlay with a short quota, and idle workloads that tell it from others."""
    parts = (quota(1), deployment(), *(deployment(name, 0) for name in names))
    return {f"{folder}/kustomization.yaml": overlay("all.yaml"), f"{folder}/all.yaml": "---\n".join(parts)}


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        ("", {"x": "abcdef"}, []),
        ("ab", {"x": "cd"}, []),
        ("abc", {"x": "def"}, ["x"]),
        ("", {"x": "", "y": "abc"}, ["y"]),
    ],
    ids=["it grew", "half is the same", "less is", "the closer of two"],
)
def test_a_cluster_is_renamed_only_if_it_holds_much_the_same(before, after, new, repo, since):
    repo.commit(cluster("old", *before))
    repo.git("rm", "-r", "old")
    files = {path: text for folder, names in after.items() for path, text in cluster(folder, *names).items()}
    assert [name for each in since(files=files)["findings"] for name in each["clusters"]] == new


def test_clusters_that_keep_their_names_are_not_taken_for_each_other(repo, since):
    repo.commit(cluster("a", *"abc") | cluster("b", *"def"))
    repo.edit("a/all.yaml", "requests.cpu: 1", "requests.cpu: 2")
    repo.commit()
    found = since(files=cluster("a", *"def") | cluster("b", *"abc"))["findings"]
    assert [each["clusters"] for each in found] == [["a"]]


def test_a_broken_overlay_that_is_renamed_is_not_new(repo, since):
    repo.commit({"old/kustomization.yaml": overlay("quota.yaml") + "namespace: [", "old/quota.yaml": quota(4)})
    repo.git("mv", "old", "new")
    assert since()["findings"] == []


def test_removing_one_quota_makes_no_shortage_of_another_new(repo, since):
    repo.commit(
        {"a.yaml": quota(1), "b.yaml": quota(9).replace("name: quota", "name: loose"), "web.yaml": deployment()}
    )
    repo.git("rm", "b.yaml")
    assert since()["findings"] == []


def test_an_old_fault_is_new_if_it_is_graver_or_its_workload_is_renamed(repo, since):
    config = {".quota-lint.yaml": "rules: {undeclared-quota-key: warning}"}
    repo.commit({"quota.yaml": quota(4), "web.yaml": deployment(cpu=None)} | config)
    assert rules(since(files={".quota-lint.yaml": "{}"})["findings"]) == ["undeclared-quota-key"]
    assert rules(since(files=config | {"web.yaml": deployment("site", cpu=None)})["findings"]) == [
        "undeclared-quota-key"
    ]


def test_a_cluster_that_keeps_its_name_is_compared_with_itself(repo, since):
    def both(short, other):
        return cluster(short, *"abc") | {
            path: text.replace("requests.cpu: 1", "requests.cpu: 9") for path, text in cluster(other, *"def").items()
        }

    repo.commit(both("x", "y"))
    assert [each["clusters"] for each in since(files=both("y", "x"))["findings"]] == [["y"]]
