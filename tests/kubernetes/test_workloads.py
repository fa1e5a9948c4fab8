import pytest

from manifests import (
    autoscaler,
    claim_spec,
    container,
    documents,
    levels,
    limit_range,
    manifest,
    quota,
    rules,
    template,
    workload,
)


def cron_job(**spec):
    return manifest("batch/v1", "CronJob", "nightly", spec={"jobTemplate": {"spec": {"template": template()}}, **spec})


@pytest.mark.parametrize(
    ("objects", "wanted"),
    [
        ([workload()], ("1", "1", "2")),
        ([workload(replicas=10)], ("10", "10", "13")),
        ([workload(replicas=3, strategy={"type": "Recreate"})], ("3", "3", "3")),
        ([workload(replicas=5), autoscaler(2, 8)], ("2", "8", "10")),
        ([workload(replicas=0), autoscaler(2, 8)], ("0", "0", "0")),
        ([workload("StatefulSet", replicas=3)], ("3", "3", "3")),
        ([workload("ReplicaSet", replicas=2)], ("2", "2", "2")),
        ([workload("Job")], ("0", "1", "1")),
        ([workload("Job", parallelism=5, completions=3)], ("0", "3", "3")),
        ([workload("Job", parallelism=5, suspend=True)], ("0", "0", "0")),
        ([cron_job()], ("0", "1", "1")),
        ([cron_job(suspend=True)], ("0", "0", "0")),
    ],
)
def test_counts(budgets, objects, wanted):
    (budget,) = budgets(documents(quota({"pods": "99"}), *objects))
    assert levels(budget, "pods") == wanted


@pytest.mark.parametrize(
    ("replicas", "update", "cap", "stalls"),
    [
        (1, {}, 1, True),
        (3, {}, 3, True),
        (3, {}, 4, False),
        (4, {}, 4, False),
        (4, {"maxSurge": 2, "maxUnavailable": 0}, 4, True),
        (4, {"maxSurge": 2, "maxUnavailable": 0}, 5, False),
        (4, {"maxSurge": "100%", "maxUnavailable": 1}, 4, False),
        (3, {"maxSurge": 0, "maxUnavailable": "10%"}, 3, False),
    ],
)
def test_rollout_stalls_only_when_one_more_pod_must_fit_and_does_not(findings, replicas, update, cap, stalls):
    found = findings(documents(quota({"cpu": cap}), workload(replicas=replicas, strategy={"rollingUpdate": update})))
    assert rules(found) == ["rollout-blocked"] * stalls


@pytest.mark.parametrize(("cap", "wanted"), [(2, ["quota-pressure"]), (3, ["rollout-blocked"]), (4, [])])
def test_rollout_needs_two_replica_sets_more_than_the_history(findings, cap, wanted):
    found = findings(documents(quota({"count/replicasets.apps": cap}), workload(revisionHistoryLimit=2)))
    assert rules(found) == wanted


def test_finished_pods_and_jobs_stay_counted(budgets):
    hard = {"pods": "9", "count/pods": "99", "count/jobs.batch": "9"}
    (budget,) = budgets(documents(quota(hard), workload("Job", completions=4), cron_job(failedJobsHistoryLimit=0)))
    assert [budget["keys"][key]["ceiling"] for key in hard] == ["2", "8", "5"]


def test_a_cron_job_keeps_three_successes_and_one_failure_by_default(budgets):
    (budget,) = budgets(documents(quota({"count/jobs.batch": "9"}), cron_job()))
    assert levels(budget, "count/jobs.batch") == ("0", "5", "5")


def test_finished_pods_hold_their_claims(findings, budgets):
    """On Kubernetes 1.34.3, this Job stops after two completions."""
    pod = template(volumes=[{"name": "tmp", "ephemeral": {"volumeClaimTemplate": {"spec": claim_spec()}}}])
    caps = quota({"persistentvolumeclaims": "2"})
    assert rules(findings(documents(caps, workload("Job", pod=pod, completions=4)))) == ["quota-pressure"]
    (budget,) = budgets(documents(caps, cron_job(jobTemplate={"spec": {"template": pod, "completions": 2}})))
    assert levels(budget, "persistentvolumeclaims") == ("0", "10", "10")


def test_stateful_set_claims_follow_its_replicas(budgets):
    claims = [{"metadata": {"name": name}, "spec": claim_spec("10Gi", storageClassName="fast")} for name in "ab"]
    (budget,) = budgets(documents(workload("StatefulSet", replicas=3, volumeClaimTemplates=claims)))
    assert budget["name"] is None
    assert levels(budget, "fast.storageclass.storage.k8s.io/requests.storage") == ("60Gi",) * 3
    assert levels(budget, "persistentvolumeclaims") == ("6",) * 3


def test_daemon_set_is_partial_until_the_config_counts_the_nodes(cli):
    files = {"prod/repo.yaml": documents(quota({"pods": "4"}), workload("DaemonSet"))["repo.yaml"]}
    report = cli("--format", "json", files=files).json
    assert (rules(report["findings"], "note"), report["coverage"][0]["state"]) == (["not-analysed"], "partial")
    report = cli("--format", "json", files={".quota-lint.yaml": "clusters: {prod: {nodes: 5}}"}).json
    assert (rules(report["findings"]), report["coverage"][0]["state"]) == (["quota-exceeded"], "full")


def test_job_with_no_room_for_one_pod_is_an_error(findings):
    (found,) = findings(documents(quota({"cpu": "4"}), workload(replicas=4), workload("Job", "migrate")))
    assert found["rule"] == "quota-exceeded"
    assert "not one pod of Job migrate fits" in found["message"]


def test_the_largest_job_must_fit_though_a_smaller_one_does(findings):
    jobs = [workload("Job", f"cpu-{cpus}", template(container(requests={"cpu": cpus}))) for cpus in (1, 8)]
    (found,) = findings(documents(quota({"cpu": "4"}), *jobs))
    assert (found["rule"], found["severity"]) == ("quota-exceeded", "error")
    assert "not one pod of Job cpu-8 fits" in found["message"]


def test_autoscaler_without_its_target_leaves_the_namespace_partial(cli):
    report = cli("--format", "json", files=documents(quota({"pods": "4"}), workload(), autoscaler(1, 9, "other"))).json
    assert report["coverage"][0]["gaps"] == [
        "HorizontalPodAutoscaler other scales Deployment other, which was not found"
    ]


def test_template_is_validated_before_a_limit_range_can_complete_it(findings):
    pod = template(container(limits={"hugepages-2Mi": "2Mi"}))
    defaults = limit_range(default={"cpu": "1"})
    assert rules(findings(documents(defaults, workload(pod=pod)))) == ["invalid-resources"]
    assert rules(findings(documents(defaults, manifest("v1", "Pod", "bare", **pod)))) == []


@pytest.mark.parametrize(
    ("version", "wanted"),
    [("1.31", ["invalid-resources", "undeclared-quota-key"]), ("1.33", ["undeclared-quota-key"]), ("1.34", [])],
)
def test_pod_level_resources_depend_on_the_version(findings, version, wanted):
    pod = template(container(), resources={"requests": {"cpu": "1"}})
    found = findings(documents(quota({"cpu": "4"}), workload(pod=pod)), "--kubernetes-version", version)
    assert sorted(rules(found)) == wanted


@pytest.mark.parametrize(
    ("version", "wanted"), [("1.32", ["invalid-quota"]), ("1.33", ["ineffective-quota-key"]), ("1.34", [])]
)
def test_claim_scope_depends_on_the_version(findings, version, wanted):
    files = documents(quota({"requests.storage": "1Gi"}, scopes=["VolumeAttributesClass"]))
    assert rules(findings(files, "--kubernetes-version", version)) == wanted


@pytest.mark.parametrize("cap", ["1Gi", "99Gi"])
def test_a_cap_that_the_version_ignores_is_neither_short_nor_oversized(findings, budgets, cap):
    claim = manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec("2Gi", volumeAttributesClassName="gold"))
    files = documents(quota({"requests.storage": cap}, scopes=["VolumeAttributesClass"]), claim)
    assert rules(findings(files, "--kubernetes-version", "1.33")) == ["ineffective-quota-key"]
    row = budgets(files, "--kubernetes-version", "1.33")[0]["keys"]["requests.storage"]
    assert (row["raiseTo"], row["lowerTo"]) == (None, None)


def test_other_scopes_work_on_older_versions(findings):
    assert findings(documents(quota({"pods": 1}, scopes=["Terminating"])), "--kubernetes-version", "1.30") == []


@pytest.mark.parametrize(
    ("names", "settings", "wanted"),
    [
        (["data-web-0"], {}, ("6Gi", "8Gi")),
        (["data-web-0", "data-web-1", "data-web-2", "data-web-3"], {}, ("20Gi", "20Gi")),
        (["data-web-3"], {}, ("7Gi", "8Gi")),
        (["data-web-4", "data-web-00", "data-db-0"], {}, ("17Gi", "19Gi")),
        (["data-web-0"], {"ordinals": {"start": 1}}, ("7Gi", "9Gi")),
    ],
)
def test_a_stateful_set_adopts_the_claims_that_exist(budgets, names, settings, wanted):
    templates = [{"metadata": {"name": "data"}, "spec": claim_spec("1Gi")}]
    scaler = autoscaler(2, 4)
    scaler["spec"]["scaleTargetRef"]["kind"] = "StatefulSet"
    claims = [manifest("v1", "PersistentVolumeClaim", name, spec=claim_spec("5Gi")) for name in names]
    (budget,) = budgets(documents(workload("StatefulSet", volumeClaimTemplates=templates, **settings), scaler, *claims))
    assert levels(budget, "requests.storage")[:2] == wanted


def test_the_parts_of_a_pod_include_its_own_resources_and_its_overhead(budgets):
    runtime = manifest("node.k8s.io/v1", "RuntimeClass", "kata", overhead={"podFixed": {"cpu": 1, "memory": "1Gi"}})
    pod = template(container(), resources={"limits": {"cpu": 2}}, runtimeClassName="kata")
    (budget,) = budgets(documents(runtime, workload(pod=pod)))
    assert {part["name"]: part["each"] for part in budget["consumers"][0]["parts"]} == {
        "pod level": {"requests.cpu": "2", "limits.cpu": "2"},
        "overhead": {"requests.cpu": "1", "requests.memory": "1Gi", "limits.cpu": "1"},
    }


def test_a_policy_on_a_workloads_storage_blames_the_size_of_its_claim(findings):
    policy = "id: mine\nseverity: error\nsummary: Large.\ntarget: pod\nassert: footprint['requests.storage'] < 1"
    files = documents(workload("StatefulSet", volumeClaimTemplates=[{"metadata": {"name": "a"}, "spec": claim_spec()}]))
    (found,) = findings(files | {"mine.yaml": policy, ".quota-lint.yaml": "policies: [mine.yaml]"})
    assert files["repo.yaml"].splitlines()[found["line"] - 1].strip() == "storage: 1Gi"
