"""How faults become findings: one per cause, on the line that set the value, no louder than is known."""

import pytest

from manifests import claim_spec, container, documents, limit_range, manifest, quota, rules, template, workload

BASE = {
    "base/repo.yaml": documents(quota({"limits.cpu": "9"}), workload(pod=template(container(limits={"cpu": "1"}))))[
        "repo.yaml"
    ],
    "base/kustomization.yaml": "resources: [repo.yaml]",
}
BARE = documents(quota({"cpu": "9"}), workload(pod=template(container())))


@pytest.mark.parametrize(
    "patch",
    [
        "- {op: remove, path: /spec/template/spec/containers/0/resources/limits/cpu}",
        "- {op: replace, path: /spec/template/spec/containers/0/resources, value: {requests: {cpu: 1}}}",
        "{kind: X, metadata: {name: x}, spec: {template: {spec: {containers: [{name: app, resources: null}]}}}}",
    ],
)
def test_removed_value_is_blamed_on_the_patch(findings, patch):
    overlay = f"resources: [../base]\npatches:\n- target: {{kind: Deployment}}\n  patch: |\n    {patch}\n"
    (found,) = findings(BASE | {"prod/kustomization.yaml": overlay})
    assert (found["rule"], found["path"], found["line"]) == ("undeclared-quota-key", "prod/kustomization.yaml", 5)


def test_one_cause_in_several_clusters_is_one_finding_told_by_the_worst(findings):
    overlays = {
        f"{name}/kustomization.yaml": f"resources: [../base]\nreplicas: [{{name: web, count: {count}}}]"
        for name, count in (("dev", 1), ("prod", 30), ("staging", 10))
    }
    (found,) = findings(BASE | overlays)
    assert (found["clusters"], found["keys"]) == (["prod", "staging"], ["limits.cpu"])
    assert "limits.cpu 30 of 9" in found["message"]


def test_unread_base_lowers_a_missing_key_to_a_warning(findings):
    found = findings(BARE | {"kustomization.yaml": "resources: [repo.yaml, 'https://example.invalid/a/b//c?ref=v1']"})
    assert [(each["rule"], each["severity"]) for each in found] == [
        ("undeclared-quota-key", "warning"),
        ("not-analysed", "note"),
    ]
    assert "unless something unread" in found[0]["message"]


@pytest.mark.parametrize(
    "unread",
    [manifest("helm.cattle.io/v1", "HelmChart", "a"), manifest("fluxcd.controlplane.io/v1", "ResourceSet", "a")],
)
def test_what_holds_no_defaults_leaves_a_missing_key_an_error(findings, unread):
    found = findings({"repo.yaml": BARE["repo.yaml"] + "---\n" + documents(unread)["repo.yaml"]})
    assert (rules(found, "error"), rules(found, "note")) == (["undeclared-quota-key"], ["not-analysed"])
    assert found[1]["namespaces"] == ["team"] * (unread["kind"] == "HelmChart")


def test_unknown_priority_class_is_told_only_beside_a_quota(findings):
    web = workload(pod=template(priorityClassName="high"))
    assert findings(documents(web)) == []
    assert rules(findings(documents(web, quota({"pods": 9}))), "note") == ["unresolved-reference"]


def test_claim_of_an_unknown_size_leaves_its_namespace_partial(cli):
    claim = manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec("${SIZE}"))
    (row,) = cli("--format", "json", files=documents(quota({"requests.storage": "1Gi"}), claim)).json["coverage"]
    assert row["state"] == "partial"


def test_unread_counts_only_what_hides_objects_and_is_not_reported(cli):
    chart = manifest("helm.cattle.io/v1", "HelmChart", "a")
    files = documents(chart, workload("DaemonSet")) | {"broken.yaml": "apiVersion: v1\nkind: Pod\nmetadata: [a"}
    assert list(cli("--format", "json", files=files).json["unread"].values()) == [1]


def test_two_objections_to_one_object_with_no_common_lead_are_two_findings(findings):
    assert len(findings(documents(quota({"nvidia.com/gpu": 1, "amd.com/gpu": 1})))) == 2


def test_broken_object_is_an_error_only_beside_a_quota(findings):
    broken = workload(replicas="many")
    assert rules(findings(documents(broken)), "note") == ["unreadable-input"]
    (found,) = findings(documents(quota({"pods": "9"}), broken))
    assert (found["severity"], found["message"]) == (
        "error",
        "Deployment web: replicas must be a whole number, not text.",
    )


def test_reserved_room_is_counted(findings):
    config = "reserved: [{namespace: team, reason: debugging, amounts: {limits.cpu: 8.5}}]"
    (found,) = findings(BASE | {".quota-lint.yaml": config})
    assert (found["rule"], found["related"][0]["path"]) == ("quota-exceeded", ".quota-lint.yaml")
    assert rules(findings({".quota-lint.yaml": config.replace("team", "other")}), "note") == ["not-analysed"]


@pytest.mark.parametrize(
    ("config", "severities", "code"),
    [
        ("rules: {undeclared-quota-key: off}", [], 0),
        ("rules: {undeclared-quota-key: note}", ["note"], 0),
        ("{rules: {undeclared-quota-key: note}, fail-on: note}", ["note"], 1),
        ("{rules: {undeclared-quota-key: warning}, fail-on: error}", ["warning"], 0),
        ("overrides: [{paths: ['*.yaml'], rules: {undeclared-quota-key: warning}}]", ["warning"], 1),
        ("overrides: [{paths: [other/], rules: {undeclared-quota-key: off}}]", ["error", "note"], 1),
    ],
)
def test_config_sets_severity_and_threshold(cli, config, severities, code):
    ran = cli("--format", "json", files=BARE | {".quota-lint.yaml": config})
    assert ([each["severity"] for each in ran.json["findings"]], ran.code) == (severities, code)


def test_overlay_that_does_not_parse_is_an_error_if_its_base_holds_a_quota(findings):
    found = findings(BASE | {"prod/kustomization.yaml": "namespace: a\n\tresources:\n- ../base\n"})
    assert [(each["rule"], each["severity"], each["path"]) for each in found][:1] == [
        ("unreadable-input", "error", "prod/kustomization.yaml")
    ]


def test_refused_quota_leaves_its_namespace_partial(cli):
    report = cli("--format", "json", files=documents(quota({"request.cpu": "1"}), workload())).json
    assert (rules(report["findings"]), report["coverage"][0]["state"]) == (["invalid-quota"], "partial")


def test_cluster_in_the_config_that_is_not_found_is_a_note(findings):
    (found,) = findings(
        BASE | {"prod/kustomization.yaml": "resources: [../base]", ".quota-lint.yaml": "clusters: {prd: {nodes: 3}}"}
    )
    assert (found["severity"], found["path"], found["fix"]) == ("note", ".quota-lint.yaml", "write prod")


def test_sample_file_is_not_counted(findings):
    sample = documents(workload(name="demo", replicas=99))["repo.yaml"]
    assert findings(documents(quota({"pods": "9"}), workload()) | {"web.example.yaml": sample}) == []


def test_fix_names_a_key_again_only_if_load_needs_more(findings):
    pod = template(container(requests={"cpu": "1", "memory": "8200Mi"}))
    job = workload("Job", "batch", template(container(requests={"cpu": "1", "memory": "1Mi"})), parallelism=4)
    web = workload(pod=pod, strategy={"type": "Recreate"})
    (found,) = findings(documents(quota({"cpu": "3", "memory": "8Gi"}), web, job))
    assert found["fix"] == "raise memory to 9Gi; for full scale and rollouts too, raise cpu to 5"


def test_object_with_a_generated_name_is_called_by_its_prefix(findings):
    job = workload("Job") | {"metadata": {"generateName": "migrate-", "namespace": "team"}}
    (found,) = findings(documents(quota({"cpu": "0"}), job))
    assert "Job migrate-* fits" in found["message"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "deployment"}, "apps/v1 has no kind deployment; write Deployment, in the API group apps."),
        ({"apiVersion": "v1"}, "v1 has no kind Deployment; write Deployment, in the API group apps."),
        ({"kind": None}, "this object has no kind."),
        ({"kind": "Deploymnet"}, "apps/v1 has no kind Deploymnet; write Deployment, in the API group apps."),
        ({"apiVersion": None}, "Deployment web has no apiVersion."),
        (
            {"kind": "StatefulSet", "apiVersion": "v1"},
            "v1 has no kind StatefulSet; write StatefulSet, in the API group apps.",
        ),
    ],
)
def test_workload_that_the_server_would_not_recognise_is_not_passed_over(findings, change, message):
    written = {key: value for key, value in (workload() | change).items() if value}
    (found,) = findings(documents(quota({"pods": "9"})) | {"web.yaml": documents(written)["repo.yaml"]})
    assert (found["rule"], found["severity"], found["message"]) == ("unreadable-input", "error", message)


def test_a_quota_with_no_api_version_is_reported(findings):
    written = {key: value for key, value in quota({"pods": "9"}).items() if key != "apiVersion"}
    (found,) = findings(documents(written, workload()))
    assert (found["severity"], found["message"]) == ("error", "ResourceQuota quota has no apiVersion.")


def test_values_that_only_name_a_kind_are_no_manifest(findings):
    values = "kind: Deployment\nmetadata:\n  labels: {}\nspec: {}\n"
    assert findings(documents(quota({"pods": "9"}), workload()) | {"values.yaml": values}) == []


@pytest.mark.parametrize("kind", ["ResourceQouta", "ResourceQuotas", "Resource-Quota"])
def test_a_misspelt_quota_is_an_error_though_no_quota_is_in_sight(findings, kind):
    (found,) = findings(documents(quota({"pods": "9"}) | {"kind": kind}, workload()))
    assert found["severity"] == "error"
    assert found["message"] == f"v1 has no kind {kind}; write ResourceQuota, in apiVersion v1."


@pytest.mark.parametrize("kind", ["Node", "PodTemplate", "PersistentVolume", "Config", "Binding", "Event"])
def test_other_core_kinds_are_no_slips(findings, kind):
    other = {"apiVersion": "v1", "kind": kind, "metadata": {"name": "other", "namespace": "team"}}
    assert findings(documents(quota({"pods": "9"}), workload(), other)) == []


@pytest.mark.parametrize(
    ("image", "limits", "fix"),
    [
        ("docker:27-dind", {"memory": "1Gi"}, "drop limits.cpu from the quota, since a CPU limit on Docker-in-Docker"),
        ("docker:27-dind", None, "runs inside it; and set limits.memory under its resources"),
        ("nginx", {"memory": "1Gi"}, "set limits.cpu under its resources"),
    ],
)
def test_docker_in_docker_is_given_no_cpu_limit(findings, image, limits, fix):
    pod = template(container(limits=limits, image=image))
    (found,) = findings(documents(quota({"limits.cpu": 9, "limits.memory": "9Gi"}), workload(pod=pod)))
    assert fix in found["fix"]


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        ("deployments.apps", "count/deployments.apps"),
        ("deployments", "count/deployments.apps"),
        ("cronjob", "count/cronjobs.batch"),
        ("serviceaccounts", "count/serviceaccounts"),
        ("certificates.cert-manager.io", "count/certificates.cert-manager.io"),
        ("secret", "secrets"),
        ("services.loadbalancer", "services.loadbalancers"),
        ("request.cpu", "requests.cpu"),
    ],
)
def test_the_key_that_was_meant(findings, key, meant):
    (found,) = findings(documents(quota({key: 1})))
    assert found["fix"] == f"write {meant}"


def test_one_error_for_each_quota(findings):
    one, other = findings(documents(quota({"jobs.batch": 1, "deployments.apps": 1}), quota({"jobs.batch": 1}, "other")))
    assert one["message"] == (
        "ResourceQuota quota is refused: `jobs.batch` is no quota key; and `deployments.apps` is no quota key. "
        "Fix: write count/jobs.batch; and write count/deployments.apps."
    )
    assert ([each["line"] for each in one["related"]], other["related"]) == ([one["line"] + 1], [])


def test_one_error_for_each_container(findings):
    small = {"cpu": "10m", "memory": "1Mi"}
    pod = template(container("a", small), container("b", small))
    found = findings(documents(limit_range(min={"cpu": "50m", "memory": "64Mi"}), workload(pod=pod)))
    assert [each["keys"] for each in found] == [["requests.cpu", "requests.memory"]] * 2
    assert found[0]["fix"] == "set requests.cpu to 50m or more; and set requests.memory to 64Mi or more"


@pytest.mark.parametrize(("pods", "counted"), [(8, False), (9, True)])
def test_a_long_report_ends_with_a_count_by_rule(cli, pods, counted):
    bare = [manifest("v1", "Pod", f"p{number}", **template(container())) for number in range(pods)]
    out = cli(files=documents(quota({"cpu": 9, "pods": 1}), *bare)).out
    assert ("By rule:\n  9 undeclared-quota-key (error)\n  1 quota-exceeded (error)\n\n10 errors." in out) is counted
    assert ("By rule" in out) is counted
