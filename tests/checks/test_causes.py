"""Each cause is told once, none is lost in another, and its fix is one that works."""

import pytest

from fleets import application, chart
from manifests import claim_spec, container, documents, limit_range, manifest, quota, rules, template, workload
from support import needs

GATEWAY = "actions-gateway.github.com/v1alpha1"


def web(**resources):
    return workload(pod=template(container(**resources)))


@pytest.mark.parametrize(
    "objects",
    [
        [limit_range(default={"cpu": "3"}, max={"cpu": "2"}), web()],
        [limit_range(default={"cpu": "1"}, defaultRequest={"cpu": "2"}), web()],
        [quota({"cpu": "1"}, scopes=["BestEffort"]), web()],
    ],
)
def test_what_the_server_refuses_is_not_also_held_against_pods(findings, objects):
    assert rules(findings(documents(*objects))) == ["invalid-quota"]


def test_two_limit_ranges_that_differ_on_several_defaults_are_one_finding(findings):
    ranges = [limit_range(f"size-{size}", default={"cpu": size, "memory": f"{size}Gi"}) for size in "12"]
    (found,) = findings(documents(*ranges))
    assert found["keys"] == ["limits.cpu", "limits.memory", "requests.cpu", "requests.memory"]


def test_a_line_that_several_workloads_share_says_how_many(findings):
    ranges = limit_range("defaults", default={"cpu": "3"}), limit_range("bounds", "Pod", max={"cpu": "2"})
    (found,) = findings(documents(*ranges, *(workload(name=name, pod=template(container())) for name in "abc")))
    assert "this line affects 2 more objects: Deployment b and Deployment c" in found["message"]


def test_two_causes_on_one_line_are_both_told(findings):
    gateway = manifest(GATEWAY, "ActionsGateway", "ci", spec={"runnerGroups": [{"maxWorkers": 1, "podTemplate": {}}]})
    (found,) = findings(documents(gateway, quota({"cpu": "9"})), "--kubernetes-version", "1.32")
    assert "container agc sets no" in found["message"]
    assert "gag-wrapper-install sets no" in found["message"]


@pytest.mark.parametrize(
    ("bounds", "written", "fix"),
    [
        ({"max": {"cpu": "1"}}, {"requests": {"cpu": "2"}}, "request 1 cpu or less"),
        ({"default": {"cpu": "1"}}, {"requests": {"cpu": "2"}}, "set limits.cpu to 2 or more, or request less"),
        ({"max": {"cpu": "1"}}, {"limits": {"cpu": "3"}}, "set limits.cpu to 1 or less"),
        (
            {"max": {"cpu": "1"}},
            {"requests": {"cpu": "2"}, "limits": {"cpu": "3"}},
            "set limits.cpu and requests.cpu to 1 or less",
        ),
        ({"min": {"cpu": "2"}}, {"limits": {"cpu": "1"}}, "set requests.cpu and limits.cpu to 2 or more"),
    ],
)
def test_a_fix_stays_within_the_limit_range(findings, bounds, written, fix):
    (found,) = findings(documents(limit_range(**bounds), web(**written)))
    assert found["fix"] == fix


@pytest.mark.parametrize(
    ("patch", "rule"),
    [
        ("limits: {cpu: 500m}", "invalid-resources"),
        ("requests: {cpu: 3}", "invalid-resources"),
        ("limits: {cpu: 9}", "limit-range-violation"),
        ("requests: {cpu: 1m}", "limit-range-violation"),
    ],
)
def test_of_two_values_that_clash_the_patched_one_is_blamed(findings, patch, rule):
    base = documents(limit_range(maxLimitRequestRatio={"cpu": "4"}), web(requests={"cpu": "1"}, limits={"cpu": "2"}))
    spec = f"{{template: {{spec: {{containers: [{{name: app, resources: {{{patch}}}}}]}}}}}}"
    overlay = {
        "kustomization.yaml": "{resources: [repo.yaml], patches: [{path: patch.yaml, target: {kind: Deployment}}]}",
        "patch.yaml": f"{{kind: Deployment, metadata: {{name: web}}, spec: {spec}}}",
    }
    (found,) = findings(base | overlay)
    assert (found["rule"], found["path"]) == (rule, "patch.yaml")


def test_a_removed_storage_class_is_blamed_on_the_patch(findings):
    claim = manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec(storageClassName="gold"))
    patch = "{target: {name: data}, patch: '- {op: remove, path: /spec/storageClassName}'}"
    overlay = {"kustomization.yaml": f"{{resources: [repo.yaml], patches: [{patch}]}}"}
    (found,) = findings(documents(quota({"gold.storageclass.storage.k8s.io/requests.storage": "9Gi"}), claim) | overlay)
    assert (found["rule"], found["path"]) == ("unnamed-storage-class", "kustomization.yaml")


def test_jobs_that_fit_only_one_at_a_time(findings):
    (found,) = findings(documents(quota({"cpu": "1"}), workload("Job", "a"), workload("Job", "b")))
    assert "no pod of Job a fits in ResourceQuota quota while everything else is at its maximum" in found["message"]


@pytest.mark.parametrize(
    ("capped", "claimed", "blamed", "fix"),
    [
        ("glod", ["gold"], "ResourceQuota quota", "write gold"),
        ("gold", ["gold", "glod"], "PersistentVolumeClaim glod", "write gold"),
        ("standard-rwo", ["standrad-rwo"], "PersistentVolumeClaim standrad-rwo", "write standard-rwo"),
    ],
)
def test_of_a_key_and_a_claim_that_nearly_meet_the_odd_one_is_blamed(findings, capped, claimed, blamed, fix):
    claims = [manifest("v1", "PersistentVolumeClaim", name, spec=claim_spec(storageClassName=name)) for name in claimed]
    (found,) = findings(documents(quota({f"{capped}.storageclass.storage.k8s.io/requests.storage": "9Gi"}), *claims))
    assert (found["message"].partition(" names")[0], found["fix"]) == (blamed, fix)
    assert len(found["keys"]) == blamed.startswith("ResourceQuota")


@pytest.mark.parametrize(
    ("claimed", "config", "reported"),
    [
        ("gold", "allowed: [gold, silver]", []),
        ("", "allowed: [gold]", []),
        ("${CLASS}", "allowed: [gold]", []),
        ("glod", "provided: [gold]", ["unknown-storage-class"]),
        ("glod", "default: gold", ["unknown-storage-class"]),
        ("hihg", "", []),
    ],
)
def test_the_classes_that_are_known(findings, claimed, config, reported):
    claim = manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec(storageClassName=claimed))
    files = documents(claim, manifest("scheduling.k8s.io/v1", "PriorityClass", "high", value=1))
    found = findings(files | {".quota-lint.yaml": f"storage-classes: {{{config}}}"})
    assert [(each["rule"], each["keys"]) for each in found] == [(rule, []) for rule in reported]


@needs("helm")
@pytest.mark.parametrize(
    ("written", "others", "is_reported"),
    [
        ("{{ .Values.class }}", {}, False),
        ("glod", {}, True),
        ("{{ .Values.class }}", {"db/templates/quota.yaml": documents(quota({"pods": 1}))["repo.yaml"]}, True),
        ("{{ .Values.class }}", {"apps.yaml": application("db", "db", "team")}, True),
        (
            "{{ .Values.class }}",
            {"kustomization.yaml": "{helmGlobals: {chartHome: .}, helmCharts: [{name: db}]}"},
            True,
        ),
    ],
    ids=["a default", "in the template", "beside a quota", "deployed", "in an overlay"],
)
def test_the_default_class_of_a_chart_that_nothing_deploys_may_be_a_dummy(findings, written, others, is_reported):
    claim = documents(manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec(storageClassName="NAME")))
    files = chart("db", claim=claim["repo.yaml"].replace("NAME", written)) | {"db/values.yaml": "class: glod"}
    found = findings(files | others | {".quota-lint.yaml": "storage-classes: {provided: [gold]}"})
    assert rules(found) == ["unknown-storage-class"] * is_reported


@needs("helm")
def test_a_value_that_two_templates_take_is_fixed_once(cli, tmp_path):
    text = documents(manifest("v1", "PersistentVolumeClaim", "NAME", spec=claim_spec(storageClassName="CLASS")))
    claims = {name: text["repo.yaml"].replace("NAME", name).replace("CLASS", "{{ .Values.class }}") for name in "ab"}
    files = chart("db", **claims) | {"db/values.yaml": "class: glod", "apps.yaml": application("db", "db", "team")}
    ran = cli("--fix", files=files | {".quota-lint.yaml": "storage-classes: {provided: [gold]}"})
    assert ("Made 1 fix in" in ran.out, (tmp_path / "db/values.yaml").read_text()) == (True, "class: gold")
