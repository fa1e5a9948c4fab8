import pytest

from manifests import container, documents, limit_range, manifest, quota, rules, template, workload

FAST = "fast.storageclass.storage.k8s.io/requests.storage"
DISK = "ephemeral-storage"


@pytest.mark.parametrize(
    ("hard", "limits", "said"),
    [
        (
            {"cpu": "1"},
            {"min": {"cpu": "2"}},
            "no pod fits: LimitRange limits makes each container take at least cpu 2",
        ),
        ({"limits.cpu": "1"}, {"min": {"cpu": "2"}}, "no pod fits"),
        ({"requests.cpu": "1"}, {"type": "Pod", "min": {"cpu": "2"}}, "makes each pod take"),
        ({"limits.cpu": "1"}, {"max": {"cpu": "2"}}, "no pod that relies on the defaults fits"),
        ({"requests.cpu": "1"}, {"default": {"cpu": "2"}}, "gives each container requests.cpu 2"),
        ({"requests.storage": "1Gi"}, {"type": "PersistentVolumeClaim", "min": {"storage": "2Gi"}}, "no claim fits"),
        ({FAST: "1Gi"}, {"type": "PersistentVolumeClaim", "min": {"storage": "2Gi"}}, "no claim fits"),
        ({"requests.cpu": "1"}, {"default": {"cpu": "2"}, "defaultRequest": {"cpu": "1"}}, None),
        ({"limits.cpu": "1"}, {"type": "Pod", "max": {"cpu": "2"}}, None),
        ({f"limits.{DISK}": "1Gi"}, {"min": {DISK: "2Gi"}}, None),
        ({f"limits.{DISK}": "1Gi"}, {"min": {DISK: "2Gi"}, "default": {DISK: "2Gi"}}, "no pod fits"),
        ({f"requests.{DISK}": "1Gi"}, {"type": "Pod", "min": {DISK: "2Gi"}}, "no pod fits"),
        ({"limits.nvidia.com/gpu": "1"}, {"default": {"nvidia.com/gpu": "2"}}, None),
        ({"requests.storage": "1Gi"}, {"type": "example.com/disk", "min": {"storage": "2Gi"}}, None),
        ({"cpu": "1"}, {"type": "example.com/vm", "min": {"cpu": "2"}, "defaultRequest": {"cpu": "2"}}, None),
        ({"cpu": "1"}, {"min": {"cpu": "3"}, "max": {"cpu": "2"}}, None),
        ({"cpu": "0"}, {"min": {"cpu": "2"}}, None),
    ],
)
def test_a_limit_range_that_lets_nothing_in(findings, hard, limits, said):
    found = findings(documents(quota(hard), limit_range(**limits)))
    assert [said in each["message"] for each in found if each["rule"] == "unusable-quota"] == [True] * bool(said)


def test_a_cap_that_is_exceeded_is_reported_once(findings):
    objects = quota({"cpu": "1"}), limit_range(default={"cpu": "2"}), workload(pod=template(container()))
    assert rules(findings(documents(*objects))) == ["quota-exceeded"]


def test_a_cap_that_a_tenant_shares_is_held_against_each_limit_range(findings):
    tenant = manifest(
        "capsule.clastix.io/v1beta2", "Tenant", "oil", spec={"resourceQuotas": {"items": [{"hard": {"cpu": 1}}]}}
    )
    namespace = manifest("v1", "Namespace", "team", {"labels": {"capsule.clastix.io/tenant": "oil"}})
    assert rules(findings(documents(tenant, namespace, limit_range(min={"cpu": "2"})))) == ["unusable-quota"]
