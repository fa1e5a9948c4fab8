"""`reserved` in the config: which quotas keep the room, and what is said if none does."""

import pytest

from manifests import documents, manifest, quota, workload


def repository(*reservations):
    """The clusters dev and prod, each with two quotas in the namespace team and one in other."""
    other = quota({"requests.cpu": 9}) | {"metadata": {"name": "quota", "namespace": "other"}}
    objects = documents(quota({"cpu": 9, "pods": 9}), quota({"secrets": 9}, "counts"), other, workload("Job"))
    files = {f"clusters/{name}/all.yaml": objects["repo.yaml"] for name in ("dev", "prod")}
    return files | {".quota-lint.yaml": f"reserved: [{', '.join(reservations)}]"}


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("namespace: team", ["dev/team/counts", "dev/team/quota", "prod/team/counts", "prod/team/quota"]),
        ("cluster: clusters/dev", ["dev/other/quota", "dev/team/counts", "dev/team/quota"]),
        ("quota: counts", ["dev/team/counts", "prod/team/counts"]),
    ],
)
def test_which_quotas_keep_the_room(budgets, findings, where, kept):
    files = repository(f"{{{where}, reason: debugging, amounts: {{cpu: 1, secrets: 1}}}}")
    assert kept == sorted(
        f"{each['cluster'].removeprefix('clusters/')}/{each['namespace']}/{each['name']}"
        for each in budgets(files)
        if any(consumer["name"] == "debugging" for consumer in each["consumers"])
    )
    assert findings(files) == []


@pytest.mark.parametrize(
    ("reservation", "said", "fix"),
    [
        ("namespace: taem, amounts: {cpu: 1}", "namespace, `taem`", "team"),
        ("quota: cuonts, amounts: {secrets: 1}", "quota, `cuonts`", "counts"),
        ("namespace: other, amounts: {pods: 1}", "and caps one of its keys", "remove it"),
        ("quota: counts, amounts: {pods: 1}", "and caps one of its keys", "remove it"),
    ],
)
def test_room_that_no_quota_keeps_is_reported(findings, reservation, said, fix):
    (found,) = findings(repository(f"{{{reservation}}}"))
    assert (said in found["message"], fix in found["fix"]) == (True, True)


def test_a_quota_that_caps_none_of_its_keys_keeps_no_room(budgets):
    found = budgets(repository("{namespace: team, amounts: {secrets: 1}}"))
    assert {each["name"] for each in found if any(one["kind"] == "Reserved" for one in each["consumers"])} == {"counts"}


def shared(*names):
    term = {"key": "kubernetes.io/metadata.name", "operator": "In", "values": list(names)}
    spec = {"selector": {"labels": {"matchExpressions": [term]}}, "quota": {"hard": {"cpu": 9}}}
    return manifest("quota.openshift.io/v1", "ClusterResourceQuota", "-".join(names), {"namespace": None}, spec=spec)


@pytest.mark.parametrize(
    "objects",
    [
        [quota({"cpu": 9}), quota({"cpu": 9}, "scoped", scopes=["NotTerminating"])],
        [
            quota({"cpu": 9}, scopes=["Terminating"]),
            manifest("kairon.zyvor.dev/v1", "MachineQuota", "vms", spec={"maxMachines": 3}),
        ],
        [shared("a", "team"), shared("b", "team"), *(manifest("v1", "Namespace", name) for name in "ab")],
    ],
    ids=["a scope", "another system", "overlapping quotas"],
)
def test_a_clusters_demand_has_each_pod_and_the_reserved_room_once(findings, objects):
    policy = "id: mine\nseverity: error\nsummary: Too much.\ntarget: cluster\nassert: steady['requests.cpu'] == 3"
    config = "{policies: [mine.yaml], reserved: [{namespace: team, amounts: {cpu: 2}}]}"
    assert findings(documents(workload(), *objects) | {"mine.yaml": policy, ".quota-lint.yaml": config}) == []
