"""The target `cluster`, and the labels of a cap's namespace."""

import json

import pytest

from manifests import autoscaler, documents, manifest, quota, workload

CAPACITY = "clusters: {.: {capacity: {cpu: 10, memory: 64Gi}}}"


def inside(namespace, one):
    return one | {"metadata": one["metadata"] | {"namespace": namespace}}


@pytest.fixture
def judged(findings):
    def run(condition, *objects, config=CAPACITY, target="cluster", message="{{ value }}"):
        policy = f"id: mine\nseverity: error\nsummary: No.\ntarget: {target}\nassert: {condition}\nmessage: '{message}'"
        files = documents(*objects) | {"mine.yaml": policy, ".quota-lint.yaml": f"policies: [mine.yaml]\n{config}"}
        return [each for each in findings(files) if each["rule"] == "mine"]

    return run


@pytest.mark.parametrize(("second", "messages"), [("5", []), ("6", ["16."])])
def test_quotas_are_held_against_the_capacity(judged, second, messages):
    quotas = inside("a", quota({"cpu": "10"})), inside("b", quota({"requests.cpu": second}))
    found = judged('hard["requests.cpu"] <= capacity.cpu * 1.5', *quotas)
    assert [(each["message"], each["line"]) for each in found] == [(message, 8) for message in messages]


def test_a_namespace_counts_with_its_tightest_cap_or_else_the_sum_of_its_scopes(judged):
    scoped = [quota({"cpu": "2"}, scope.lower(), scopes=[scope]) for scope in ("Terminating", "NotTerminating")]
    whole = [inside("b", each) for each in (quota({"cpu": "30"}, "loose"), quota({"cpu": "20"}, "tight"), *scoped)]
    assert [each["message"] for each in judged('hard["requests.cpu"] < 0', *scoped, *whole)] == ["24."]


def test_demand_includes_namespaces_with_no_quota_and_counts_each_once(judged):
    objects = (
        quota({"cpu": "9"}),
        quota({"pods": "9"}, "other"),
        workload(replicas=2),
        inside("b", workload(replicas=4)),
    )
    found = judged('steady["requests.cpu"] < 0', *objects, message="{{ value }} in {{ namespaces }}")
    assert [each["message"] for each in found] == ["6 in b, team."]


def spanning(names, **spec):
    """A ClusterResourceQuota on the namespaces whose names are the letters of `names`."""
    term = {"key": "kubernetes.io/metadata.name", "operator": "In", "values": list(names)}
    spec = {"selector": {"labels": {"matchExpressions": [term]}}, "quota": {"hard": {"cpu": "50"}, **spec}}
    return manifest("quota.openshift.io/v1", "ClusterResourceQuota", names, {"namespace": None}, spec=spec)


TERMINATING = {"scopeSelector": {"matchExpressions": [{"scopeName": "Terminating", "operator": "Exists"}]}}
IN_A = inside("a", quota({"cpu": "20"}))


@pytest.mark.parametrize(
    ("quotas", "hard"),
    [
        ([inside("a", quota({"cpu": "20"}, **TERMINATING))], 20),
        ([IN_A, inside("a", quota({"cpu": "5"}, "other", scopes=["NotTerminating"]))], 20),
        ([IN_A, inside("a", quota({"cpu": "5"}, "other", scopes=["VolumeAttributesClass"]))], 20),
        ([IN_A, spanning("ab")], 50),
        ([IN_A, spanning("ab", **TERMINATING), inside("b", quota({"cpu": "10"}))], 30),
        ([spanning("ab"), spanning("bc")], 100),
        ([spanning("ac"), spanning("bc")], 100),
    ],
)
def test_each_pod_is_in_the_demand_once_whatever_quotas_cover_it(judged, quotas, hard):
    pods = [inside(name, workload(replicas=number)) for name, number in zip("abc", (1, 2, 4), strict=True)]
    message = '{{ value }} of {{ hard["requests.cpu"] }}'
    (found,) = judged('steady["requests.cpu"] < 0', *quotas, *pods, message=message)
    assert found["message"] == f"7 of {hard}."


def test_room_that_is_reserved_in_a_scoped_quota_is_in_the_demand(judged):
    objects = quota({"cpu": "9"}, scopes=["NotTerminating"]), workload()
    (found,) = judged('steady["requests.cpu"] < 0', *objects, config="reserved: [{amounts: {cpu: 2}}]")
    assert found["message"] == "3."


def test_the_live_use_of_another_namespaces_scopes_adds_up(judged, tmp_path):
    status = {"status": {"hard": {"cpu": "9"}, "used": {"cpu": "2"}}}
    live = [
        inside("b", quota({"cpu": "9"}, each.lower(), scopes=[each])) | status
        for each in ("Terminating", "NotTerminating")
    ]
    (tmp_path / "export.json").write_text(json.dumps({"apiVersion": "v1", "items": live, "kind": "List"}))
    (found,) = judged('steady["requests.cpu"] < 0', quota({"cpu": "9"}), workload(), config="with: [export.json]")
    assert found["message"] == "5."


def test_ceilings_and_peaks_add_up(judged):
    objects = [inside(name, each) for name in "ab" for each in (workload(), autoscaler(1, 4))]
    (found,) = judged("steady.pods < 0", *objects, message="{{ ceiling.pods }} and {{ peak.pods }}")
    assert found["message"] == "8 and 10."


@pytest.mark.parametrize("namespace", "ab")
def test_one_namespace_with_no_ceiling_leaves_the_cluster_with_none(judged, namespace):
    target = {"targetRef": {"kind": "Deployment", "name": "web"}}
    resizing = inside(namespace, manifest("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web", spec=target))
    assert judged('ceiling["requests.cpu"] < 1000', inside("a", workload()), inside("b", workload()), resizing)


@pytest.mark.parametrize("name", ["prod", "clusters/prod"])
def test_a_cluster_with_no_capacity_stands_beside_one_that_has_it(findings, name):
    policy = "{id: mine, severity: error, summary: Small., target: cluster, assert: capacity.cpu > 10}"
    files = {f"clusters/{each}/all.yaml": documents(workload())["repo.yaml"] for each in ("prod", "test")}
    config = f"{{policies: [mine.yaml], clusters: {{{name}: {{capacity: {{cpu: 10}}}}}}}}"
    found = findings(files | {"mine.yaml": policy, ".quota-lint.yaml": config})
    assert sorted((each["severity"], each["clusters"]) for each in found if each["rule"] == "mine") == [
        ("error", ["clusters/prod"]),
        ("note", ["clusters/test"]),
    ]


def test_only_enforced_kubernetes_caps_are_summed(judged):
    machines = manifest("kairon.zyvor.dev/v1", "MachineQuota", "vms", spec={"maxMachines": 3})
    others = inside("b", manifest("v1", "ConfigMap", "settings"))
    objects = quota({"pods": 1, "nvidia.com/gpu": 1}), machines, others
    (found,) = judged("hard.pods < 0", *objects, message="{{ hard | list }} in {{ namespaces }}")
    assert found["message"] == "pods in b, team."


def test_unknown_capacity_is_a_note(judged):
    (found,) = judged('hard["requests.cpu"] <= capacity.cpu', quota({"cpu": "1"}), config="")
    assert found["severity"] == "note"
    assert "its capacity is not known" in found["message"]


@pytest.mark.parametrize(("labels", "number"), [({"tier": "gold"}, 0), ({"tier": "free"}, 1), ({}, 1)])
def test_a_cap_rule_reads_the_labels_of_its_namespace(judged, labels, number):
    objects = manifest("v1", "Namespace", "team", {"labels": labels}), quota({"cpu": "20"})
    assert len(judged('hard <= 8 or namespace_labels.tier | default("") == "gold"', *objects, target="cap")) == number
