import json

import pytest

SMALL = {"cpu": "2", "memory": "4Gi"}
KEYS = ["maxMachines", "maxTotalCpu", "maxTotalMemory"]


def one(kind, name, api="kairon.zyvor.dev/v1", namespace="vms", **spec):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec}


def quota(name="team", **spec):
    return one("MachineQuota", name, **spec)


def machine(name="db", resources=SMALL, **spec):
    return one("Machine", name, resources=resources, **spec)


def group(kind="MachineSet", template=None, **spec):
    return one(kind, "web", template={"spec": template or {"resources": SMALL}}, **spec)


def repo(*objects):
    return {"vms.yaml": "\n---\n".join(json.dumps(each, indent=1) for each in objects)}


def rules(found):
    return [(each["rule"], each["severity"]) for each in found]


@pytest.fixture
def usage(budgets):
    def run(*objects, level="steady"):
        [budget] = [each for each in budgets(repo(*objects)) if each["system"] == "kairon"]
        assert list(budget["keys"]) == KEYS
        return tuple(row[level] for row in budget["keys"].values())

    return run


@pytest.mark.parametrize("version", ["v1", "v1beta1", "v1alpha1"])
def test_every_version_counts(usage, version):
    assert usage(machine(api=f"kairon.zyvor.dev/{version}")) == ("1", "2", "4Gi")


def test_the_same_kinds_of_other_projects_do_not(budgets):
    assert budgets(repo(group(api="cluster.x-k8s.io/v1beta1", replicas=3))) == []


def test_each_machine_is_rounded_before_the_sum(usage):
    assert usage(group(replicas=4, template={"resources": {"cpu": "500m", "memory": "1G"}})) == ("4", "4", "3816Mi")


@pytest.mark.parametrize(
    ("state", "machines"), [("Running", "1"), ("Paused", "1"), ("Stopped", "0"), ("Halted", "0"), ("Hibernated", "0")]
)
def test_power_states(usage, state, machines):
    assert usage(quota(maxMachines=5), machine(powerState=state))[0] == machines
    assert usage(quota(maxMachines=5), group(replicas=1, template={"powerState": state}))[0] == machines


def test_only_cpu_and_memory_are_charged(usage):
    resources = SMALL | {"maxCpu": "8", "maxMemory": "32Gi", "limits": {"cpu": "9"}}
    assert usage(machine(resources=resources, nodeName="a", tenant="other", priority=9)) == ("1", "2", "4Gi")


def test_all_keys_are_listed_with_no_cap_and_no_machine(usage):
    assert usage(quota(maxMachines=3, maxTotalCpu=""), level="hard") == ("3", None, None)


def test_usage_equal_to_the_cap_fits(findings):
    assert findings(repo(quota(maxMachines=1, maxTotalCpu="1.5", maxTotalMemory="4Gi"), machine())) == []


def test_zero_machines_is_a_real_cap(findings):
    assert rules(findings(repo(quota(maxMachines=0), machine()))) == [("quota-exceeded", "error")]


def test_each_quota_applies_on_its_own(findings):
    quotas = quota("a", maxTotalCpu="1"), quota("b", maxTotalMemory="1Gi"), quota("c", maxMachines=1)
    assert [each["keys"] for each in findings(repo(*quotas, machine()))] == [["maxTotalCpu"], ["maxTotalMemory"]]


@pytest.mark.parametrize("cap", [{"maxTotalCpu": "0"}, {"maxTotalMemory": "0"}, {"maxTotalMemory": "8GB"}])
def test_a_malformed_cap_stops_the_cluster(findings, cap):
    [found] = findings(repo(quota(**cap), machine()))
    assert found["rule"] == "invalid-quantity"
    assert "stops scheduling Machines in the whole cluster" in found["message"]


def test_an_unquoted_cap_is_refused_and_still_applied(findings):
    unquoted, exceeded = sorted(findings(repo(quota(maxTotalCpu=1), machine())), key=lambda each: each["rule"])
    assert "the API server refuses it" in unquoted["message"]
    assert (unquoted["fix"], exceeded["rule"]) == ('write "1"', "quota-exceeded")


@pytest.mark.parametrize("value", [-1, "20", 1.5, True, [1]])
def test_max_machines_is_a_whole_number(findings, value):
    assert rules(findings(repo(quota(maxMachines=value)))) == [("invalid-quantity", "error")]


@pytest.mark.parametrize(("spec", "fix"), [({}, "set maxMachines"), ({"maxCPU": "4"}, "write maxTotalCpu")])
def test_a_quota_that_caps_nothing(findings, spec, fix):
    [found] = findings(repo(quota(**spec), machine()))
    assert found["rule"] == "ineffective-quota-key"
    assert found["fix"].startswith(fix)


def test_an_undeployed_quota_is_still_read(findings):
    files = repo(machine()) | {"examples/quota.yaml": json.dumps(quota(maxTotalCpu="0"))}
    assert [(each["rule"], each["path"]) for each in findings(files)] == [("invalid-quantity", "examples/quota.yaml")]


def test_a_malformed_machine_counts_as_one_with_no_cpu(usage):
    assert usage(machine(resources=SMALL | {"cpu": "4x"})) == ("1", "0", "4Gi")


@pytest.mark.parametrize(
    ("written", "effect"),
    [
        (machine(resources=SMALL | {"cpu": 2}), "the API server refuses it"),
        (group(replicas=1, template={"resources": {"cpu": 2}}), "can stop scheduling in the whole cluster"),
        (machine(resources=SMALL | {"maxMemory": "8GB"}), "webhook refuses"),
        (machine(resources=SMALL | {"memory": "8gi"}, powerState="Stopped"), "never created"),
        (one("MachineInstanceType", "unused", resources={"cpu": "0"}), "never created"),
    ],
)
def test_what_a_bad_value_does(findings, written, effect):
    [found] = findings(repo(written))
    assert found["rule"] == "invalid-quantity"
    assert effect in found["message"]


@pytest.mark.parametrize(
    ("memory", "fixes"), [("4096", ["write 4096Mi"]), ("8", ["write 8Gi"]), ("4294967296", []), ("2000K", [])]
)
def test_memory_in_bytes(findings, memory, fixes):
    found = findings(repo(machine(resources={"memory": memory})))
    assert [(each["rule"], each["fix"]) for each in found] == [("suspicious-quantity", fix) for fix in fixes]


LOCAL_TYPE = one("MachineInstanceType", "big", resources={"cpu": "8", "memory": "32Gi"})
CLUSTER_TYPE = one("MachineClusterInstanceType", "big", namespace=None, resources={"cpu": "16", "memory": "64Gi"})


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({}, ("1", "8", "32Gi")),
        ({"instanceTypeKind": "MachineInstanceType"}, ("1", "8", "32Gi")),
        ({"instanceTypeKind": "MachineClusterInstanceType"}, ("1", "16", "64Gi")),
        ({"resources": {"cpu": "", "maxCpu": "32"}}, ("1", "8", "32Gi")),
        ({"resources": {"cpu": "1"}}, ("1", "1", "0")),
    ],
)
def test_instance_types(usage, spec, expected):
    spec = spec | {"instanceTypeName": "big"}
    assert usage(LOCAL_TYPE, CLUSTER_TYPE, one("Machine", "db", **spec)) == expected
    assert usage(LOCAL_TYPE, CLUSTER_TYPE, group(replicas=1, template=spec)) == expected


@pytest.mark.parametrize(("defined", "kind"), [(CLUSTER_TYPE, ""), (LOCAL_TYPE, "MachineClusterInstanceType")])
def test_neither_kind_of_type_falls_back_to_the_other(usage, findings, defined, kind):
    objects = defined, one("Machine", "db", instanceTypeName="big", instanceTypeKind=kind)
    assert usage(*objects) == ("1", "0", "0")
    assert rules(findings(repo(*objects))) == [("unresolved-reference", "warning")]


@pytest.mark.parametrize(
    ("spec", "peak"),
    [
        ({}, "5"),
        ({"maxSurge": "2"}, "7"),
        ({"maxSurge": 2}, "7"),
        ({"maxSurge": "25%"}, "7"),
        ({"maxSurge": "2", "strategy": "Recreate"}, "5"),
        ({"maxSurge": "2", "kind": "MachinePool"}, "5"),
    ],
)
def test_surge_shows_at_the_peak_and_blocks_nothing(usage, findings, spec, peak):
    objects = quota(maxMachines=5), group(replicas=5, **spec)
    assert usage(*objects, level="peak")[0] == peak
    assert findings(repo(*objects)) == []


@pytest.mark.parametrize("spec", [{}, {"replicas": 1, "maxSurge": "101%"}, {"replicas": "two"}])
def test_a_broken_set_is_unreadable(findings, spec):
    assert rules(findings(repo(quota(maxMachines=5), group(**spec)))) == [("unreadable-input", "error")]


def test_each_claim_adds_to_its_pool(usage):
    claims = [one("MachineClaim", name, poolName="web") for name in "ab"]
    assert usage(group("MachinePool", replicas=4, warmPowerState="Paused"), *claims) == ("6", "12", "24Gi")


def test_a_claim_without_its_pool(usage, findings):
    claim = one("MachineClaim", "a", poolName="web")
    assert usage(claim) == ("1", "0", "0")
    assert rules(findings(repo(claim))) == [("unresolved-reference", "warning")]


@pytest.mark.parametrize("kind", ["MachineSet", "MachinePool"])
@pytest.mark.parametrize("scaler", ["HorizontalPodAutoscaler", "MachineAutoscaler", "ScaledObject"])
def test_autoscalers_replace_replicas(usage, findings, kind, scaler):
    target, bounds = {"kind": kind, "name": "web"}, {"minReplicas": 2, "maxReplicas": 9}
    api, spec = {
        "HorizontalPodAutoscaler": ("autoscaling/v2", {"scaleTargetRef": target} | bounds),
        "MachineAutoscaler": ("fleet.kairon.zyvor.dev/v1alpha1", {"targetKind": kind, "targetName": "web"} | bounds),
        "ScaledObject": ("keda.sh/v1alpha1", {"scaleTargetRef": target, "minReplicaCount": 2, "maxReplicaCount": 9}),
    }[scaler]
    objects = quota(maxMachines=5), group(kind, replicas=3), one(scaler, "web", api, **spec)
    assert (usage(*objects)[0], usage(*objects, level="ceiling")[0]) == ("2", "9")
    [found] = findings(repo(*objects))
    assert found["rule"] == "quota-pressure"
    assert "5 of 9 Machines fit" in found["message"]


def test_a_resource_quota_counts_the_machines_of_a_set(findings):
    counting = one("ResourceQuota", "objects", "v1", hard={"count/machines.kairon.zyvor.dev": "2"})
    assert rules(findings(repo(counting, machine(), group(replicas=2)))) == [("quota-exceeded", "error")]


def test_room_can_be_reserved(findings):
    config = {".quota-lint.yaml": "reserved: [{namespace: vms, amounts: {maxMachines: 2}}]"}
    assert rules(findings(repo(quota(maxMachines=2), machine()) | config)) == [("quota-exceeded", "error")]


DAEMONS = one("DaemonSet", "agent", "apps/v1", template={"spec": {"runtimeClassName": "kata", "containers": [{}]}})


@pytest.mark.parametrize(
    ("objects", "state", "notes"),
    [
        ([], "empty", 0),
        ([machine()], "full", 0),
        ([machine(), DAEMONS], "full", 0),
        ([machine(resources={"cpu": "${CPU}"})], "partial", 1),
        ([machine(powerState="${POWER}")], "partial", 1),
        ([one("MachineTemplateClaim", "a", "fleet.kairon.zyvor.dev/v1alpha1")], "partial", 1),
        ([one("MachineImportPlan", "a", "fleet.kairon.zyvor.dev/v1alpha1")], "partial", 1),
    ],
)
def test_coverage(cli, objects, state, notes):
    report = cli("--format", "json", files=repo(quota(maxMachines=5), *objects)).json
    assert [row["state"] for row in report["coverage"]] == [state]
    assert rules(report["findings"]) == [("not-analysed", "note")] * notes


@pytest.mark.parametrize(
    ("cap", "resources", "state"),
    [
        (quota(maxMachines=9), SMALL | {"maxCpu": "4x"}, "full"),
        (quota(maxMachines=9), SMALL | {"cpu": "4x"}, "partial"),
        (one("ResourceQuota", "pods", "v1", hard={"pods": 9}), SMALL | {"cpu": "4x"}, "empty"),
    ],
)
def test_a_malformed_value_leaves_a_gap_only_where_it_is_charged(cli, cap, resources, state):
    report = cli("--format", "json", files=repo(cap, machine(resources=resources))).json
    assert rules(report["findings"]) == [("invalid-quantity", "error")]
    assert [each["state"] for each in report["coverage"]] == [state]


def test_a_cap_on_machines_that_is_not_known_refuses_none(cli):
    report = cli("--format", "json", files=repo(quota(maxMachines="${MOST}"), machine())).json
    assert (rules(report["findings"]), report["coverage"][0]["state"]) == ([("not-analysed", "note")], "partial")


def test_a_malformed_cap_on_machines_is_the_only_finding(cli):
    report = cli("--format", "json", files=repo(quota(maxMachines=-1), machine())).json
    assert (rules(report["findings"]), report["coverage"][0]["state"]) == ([("invalid-quantity", "error")], "partial")
    assert "is -1, so" in report["findings"][0]["message"]


def test_a_stray_key_beside_the_right_one_is_left_alone(findings):
    assert findings(repo(quota(maxCPU="4", maxTotalCpu="4"), machine())) == []


def test_a_typo_in_a_cap_is_fixed(cli, tmp_path):
    cli("--fix", files=repo(quota(maxTotalMemroy="8Gi", maxMachine=4), machine()))
    assert (tmp_path / "vms.yaml").read_text() == repo(quota(maxTotalMemory="8Gi", maxMachines=4), machine())[
        "vms.yaml"
    ]


REMARKS = ("No Machine is deployed", "Switched off, and not counted", "Each MachineClaim", "an update stalls")


@pytest.mark.parametrize(
    ("objects", "remarks"),
    [
        ([DAEMONS], REMARKS[:1]),
        ([machine(powerState="Stopped"), group(replicas=2, template={"powerState": "Halted"})], REMARKS[1:2]),
        ([group("MachinePool", replicas=1)], REMARKS[2:3]),
        ([machine(), group(replicas=1, maxSurge="1")], REMARKS[3:]),
    ],
)
def test_what_size_says_besides_the_numbers(cli, objects, remarks):
    said = cli("size", files=repo(quota(maxMachines=5), *objects)).out
    assert tuple(each for each in REMARKS if each in said) == remarks
    assert "Switched off" not in said or "not counted: 3 Machines" in said


def test_an_empty_cap_is_no_cap_and_no_mistake(findings):
    assert findings(repo(quota(maxMachines=1, maxTotalCpu=""), machine())) == []
