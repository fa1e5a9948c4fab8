import pytest

DEVICES, CLAIMS = "gpu.deviceclass.resource.k8s.io/devices", "count/resourceclaims.resource.k8s.io"
IMPLICIT, EXTENDED = "requests.deviceclass.resource.kubernetes.io/gpu", "requests.example.com/gpu"
EVERY_KEY = f"{DEVICES}: 99, {CLAIMS}: 99, {IMPLICIT}: 99, {EXTENDED}: 99"
TWO = "devices: {requests: [{name: g, exactly: {deviceClassName: gpu, count: 2}}]}"
CLASS = ("resource.k8s.io/DeviceClass gpu", "extendedResourceName: example.com/gpu", "")
TEMPLATE = ("resource.k8s.io/ResourceClaimTemplate gpu", f"spec: {{{TWO}}}")
FROM_TEMPLATE = "resourceClaims: [{name: g, resourceClaimTemplateName: gpu}],"


def pod(limits, fields=""):
    return ("/Pod p", f"{{{fields} containers: [{{name: app, resources: {{limits: {{{limits}}}}}}}]}}")


def on(team, version):
    team.files[".quota-lint.yaml"] = f"kubernetes-version: '{version}'"
    return team


def test_each_pod_is_charged_a_claim_from_its_template(team):
    team(CLASS, TEMPLATE, team.web(pod=FROM_TEMPLATE), hard=EVERY_KEY)
    assert team.each("Deployment web") == {"requests.cpu": "1", DEVICES: "2", CLAIMS: "1"}


def test_devices_that_no_quota_caps_are_not_listed(team):
    team(TEMPLATE, team.web(pod=FROM_TEMPLATE), hard=f"{CLAIMS}: 9")
    assert team.each("Deployment web") == {"requests.cpu": "1", CLAIMS: "1"}


def test_a_shared_claim_is_charged_once_and_not_to_its_pods(team):
    web = team.web(pod="resourceClaims: [{name: g, resourceClaimName: gpu}],")
    team(("resource.k8s.io/ResourceClaim gpu", TWO), web, hard=f"{DEVICES}: 9")
    assert (team.each("ResourceClaim gpu"), team.each("Deployment web")) == ({DEVICES: "2"}, {"requests.cpu": "1"})


@pytest.mark.parametrize(
    ("version", "key", "is_told"),
    [("1.35", DEVICES, True), ("1.35", EXTENDED, False), ("1.36", "cpu", False), ("1.36", "count/pods", False)],
)
def test_a_missing_template_matters_only_to_a_quota_on_devices(team, version, key, is_told):
    on(team, version)(team.web(pod=FROM_TEMPLATE), hard=f"{key}: 9")
    assert ("its devices are not counted" in team.notes) is is_told


def test_from_1_36_a_claim_adds_to_its_pods_extended_resource(team):
    on(team, "1.36")(CLASS, TEMPLATE, pod("example.com/gpu: 1", FROM_TEMPLATE), hard=EVERY_KEY)
    assert team.each("Pod p") == {DEVICES: "3", IMPLICIT: "3", EXTENDED: "3", CLAIMS: "2"}


def test_from_1_36_a_pod_may_ask_for_a_class_by_name(team):
    on(team, "1.36")(CLASS, pod("deviceclass.resource.kubernetes.io/gpu: 2"), hard=EVERY_KEY)
    assert (team.each("Pod p"), team.rules) == ({DEVICES: "2", IMPLICIT: "2", EXTENDED: "2", CLAIMS: "1"}, [])


def test_before_1_36_the_key_of_a_class_caps_nothing(team):
    [finding] = on(team, "1.35")(CLASS, TEMPLATE, team.web(pod=FROM_TEMPLATE), hard=f"{IMPLICIT}: 1").findings
    assert (finding["rule"], finding["fix"]) == ("ineffective-quota-key", f"write {DEVICES}")


@pytest.mark.parametrize(
    ("request_", "devices"),
    [
        ("deviceClassName: gpu, count: 3", "3"),
        ("exactly: {deviceClassName: gpu, allocationMode: All}", "32"),
        ("firstAvailable: [{deviceClassName: gpu, count: 4}, {deviceClassName: gpu}]", "4"),
    ],
)
def test_the_forms_of_a_request_for_devices(team, request_, devices):
    team(("resource.k8s.io/ResourceClaim gpu", f"devices: {{requests: [{{{request_}}}]}}"), hard=f"{DEVICES}: 99")
    assert team.each("ResourceClaim gpu") == {DEVICES: devices}


@pytest.mark.parametrize(("key", "amount"), [(CLAIMS, "1"), (EXTENDED, "2")])
def test_a_quota_with_only_one_of_the_keys_is_charged(team, key, amount):
    on(team, "1.36")(CLASS, TEMPLATE, team.web(pod=FROM_TEMPLATE), hard=f"{key}: 9")
    assert team.each("Deployment web")[key] == amount


def test_before_1_36_an_extended_resource_brings_no_claim(team):
    assert on(team, "1.35")(CLASS, pod("example.com/gpu: 1"), hard=EVERY_KEY).each("Pod p") == {EXTENDED: "1"}


def test_a_class_with_no_extended_resource_is_charged_under_its_own_keys(team):
    on(team, "1.36")(TEMPLATE, team.web(pod=FROM_TEMPLATE), hard=EVERY_KEY)
    assert team.each("Deployment web") == {"requests.cpu": "1", DEVICES: "2", IMPLICIT: "2", CLAIMS: "1"}


def test_a_worker_keeps_its_secret_beside_its_claims(team):
    spec = f"{{maxWorkers: 2, podTemplate: {{spec: {{{FROM_TEMPLATE} containers: [{{name: runner}}]}}}}}}"
    team(TEMPLATE, ("actions-gateway.github.com/RunnerGroup ci", spec), hard=f"{CLAIMS}: 9, count/secrets: 99")
    assert [team.each("RunnerGroup ci")[key] for key in (CLAIMS, "count/secrets")] == ["1", "1"]


def test_a_scoped_quota_is_charged_no_claims(team):
    scoped = ("/ResourceQuota q", f"{{hard: {{{EXTENDED}: 1}}, scopes: [NotTerminating]}}")
    claim = ("resource.k8s.io/ResourceClaim shared", TWO)
    on(team, "1.36")(scoped, CLASS, TEMPLATE, claim, pod("example.com/gpu: 1", FROM_TEMPLATE), hard="")
    assert team.findings == []


def test_before_1_34_no_device_is_counted(team):
    on(team, "1.33")(("resource.k8s.io/ResourceClaim gpu", TWO), hard=f"{DEVICES}: 1")
    assert team.rules == ["ineffective-quota-key"]
