import json

import pytest
from ruamel.yaml import YAML

from gardens import BINDING, accounts, garden, pool, problems, request, shoot

DEFAULTS_AT_TEN = {
    "natGateways": "13",
    "publicLoadBalancers": "13",
    "virtualIPs": "5",
    "storage.fast": "10Ti",
    "storage.slow": "1000Gi",
    "snapshotStorage.fast": "500Gi",
    "snapshotStorage.slow": "500Gi",
}
BIG = shoot(workers=[pool(minimum=30, maximum=40)])  # 1500Gi, 2000Gi and 2050Gi at the peak


def hard(budgets):
    [account] = accounts(budgets)
    return {key: row["hard"] for key, row in account["keys"].items()}


def line_of(files, found):
    return files[found["path"]].splitlines()[found["line"] - 1]


@pytest.mark.parametrize(
    ("account", "changed"),
    [
        ({}, {}),
        ({"limits": {"virtualIPs": 9, "storagePerVolumeClass": {"slow": 0}}}, {"virtualIPs": "9", "storage.slow": "0"}),
        ({"usageAtCreation": {"publicLoadBalancers": 12}}, {"publicLoadBalancers": "15"}),
        ({"usageAtCreation": {"publicLoadBalancers": 10}}, {}),
        ({"usageAtCreation": {"natGateways": 15}}, {"natGateways": "18"}),
        ({"usageAtCreation": {"storagePerVolumeClass": {"fast": "9001Gi"}}}, {"storage.fast": "10802Gi"}),
        ({"usageAtCreation": {"natGateways": 20}, "limits": {"natGateways": 30}}, {"natGateways": "30"}),
    ],
)
def test_limits(budgets, account, changed):
    assert hard(budgets(garden(shoot(), shootLimit=10, **account))) == DEFAULTS_AT_TEN | changed


@pytest.mark.parametrize(
    ("account", "blamed"),
    [
        ({}, "shootLimit"),
        ({"limits": {"storagePerVolumeClass": {"fast": "1100Gi"}}}, "1100Gi"),
        ({"usageAtCreation": {"storagePerVolumeClass": {"fast": "1000Gi"}}}, "1000Gi"),
        ({"usageAtCreation": {"storagePerVolumeClass": {"fast": "853Gi"}}}, "shootLimit"),
    ],
)
def test_a_shortfall_points_at_the_line_behind_the_limit(findings, account, blamed):
    files = garden(BIG, shootLimit=1, **account)
    [found] = problems(findings(files))
    assert blamed in line_of(files, found)


def test_with_no_limits_the_smallest_shoot_limit_is_given(budgets, findings):
    assert hard(budgets(garden(BIG))) == dict.fromkeys(DEFAULTS_AT_TEN)
    [note] = findings(garden(BIG, inside=[]))
    assert "storage.fast 2050Gi, and the smallest Shoot limit that fits is 3" in note["message"]
    assert findings(garden(BIG, inside=[], shootLimit=3)) == []
    assert problems(findings(garden(BIG, shootLimit=2)))


def test_no_shoot_limit_raises_virtual_ips(findings):
    [note] = findings(garden(shoot(), inside=[], usedElsewhere={"virtualIPs": 6}))
    assert "no Shoot limit is enough" in note["message"]


@pytest.mark.parametrize(
    ("needs", "limit"),
    [({"natGateways": 3}, 1), ({"virtualIPs": 5}, 1), ({"natGateways": 9, "publicLoadBalancers": 4}, 6)],
)
def test_the_smallest_shoot_limit_holds_every_need(findings, needs, limit):
    assert f"the smallest Shoot limit that fits is {limit}." in str(findings(garden(usedElsewhere=needs)))


def test_a_request_that_covers_only_part_of_the_gap_is_asked_again(findings):
    pending = request(reason="Growth", natGateways=5)
    [found] = problems(findings(garden(BIG, pending, shootLimit=1, usedElsewhere={"natGateways": 4})))
    assert found["fix"].endswith("natGateways: 5, storagePerVolumeClass: {fast: 2050Gi}}}")


def test_the_emitted_request_keeps_a_pending_one_and_adds_only_what_is_known_to_be_short(cli):
    pending = request(reason="Growth", virtualIPs=2) | {"apiVersion": "gardener.osc.t-systems.com/v1"}
    ran = cli("size", "--emit", files=garden(BIG, pending, limits={"natGateways": 1}))
    assert YAML(typ="safe").load(ran.out) == pending
    assert "Left out: storage.fast, because" in ran.out


def test_the_request_for_a_shoot_with_no_namespace_names_none(cli):
    pending = request(reason="Growth", virtualIPs=9) | {"metadata": {"name": "creds-quota"}}
    files = garden(BIG | {"metadata": {"name": "prod"}}, pending)
    assert YAML(typ="safe").load(cli("size", "--emit", files=files).out)["metadata"] == {"name": "creds-quota"}


def test_a_limit_that_only_osc_can_change_is_never_called_oversized(budgets):
    assert budgets(garden(shoot(), inside=[], shootLimit=99), "--oversized") == []


def test_the_fix_is_a_valid_request_that_covers_the_gap(findings):
    [found] = problems(findings(garden(BIG, shootLimit=1, usedElsewhere={"natGateways": 4})))
    asked = YAML(typ="safe").load(found["fix"].partition("spec: ")[2])["request"]
    assert (asked["natGateways"], asked["storagePerVolumeClass"]) == (5, {"fast": "2050Gi"})
    [found] = problems(findings(garden(BIG, request(**asked), shootLimit=1, usedElsewhere={"natGateways": 4})))
    assert found["rule"] == "quota-exceeded"
    assert found["fix"].startswith("the pending request in Quota creds-quota would cover this")


def test_the_fix_keeps_what_a_pending_request_asks_for(findings):
    pending = request(reason="New shop", virtualIPs=8, storagePerVolumeClass={"fast": "1200Gi"})
    [found] = problems(findings(garden(BIG, pending, shootLimit=1)))
    assert found["fix"].endswith('{reason: "New shop", virtualIPs: 8, storagePerVolumeClass: {fast: 2050Gi}}}')


@pytest.mark.parametrize(
    ("fields", "rules"),
    [
        ({"natGateways": 14, "snapshotStoragePerVolumeClass": {"fast": "501Gi"}}, []),
        ({"somethingNew": 1}, []),
        ({"natGateways": 14, "reason": " "}, ["invalid-quota"]),
        ({"natGateways": 13}, ["invalid-quota"]),
        ({"natGateways": 14.5}, ["invalid-quota"]),
        ({"storagePerVolumeClass": {"fast": "10240Gi"}}, ["invalid-quota"]),
        ({"storagePerVolumeClass": {"fast": "15TB"}}, ["invalid-quantity"]),
        ({"storagePerVolumeClass": "15Ti"}, ["unreadable-input"]),
        ({"natGateway": 20}, ["ineffective-quota-key"]),
        ({"natGateway": 20, "natGateways": 20}, []),
        ({"storagePerVolumeClass": {"fast": "15000.1Gi"}}, []),
    ],
)
def test_requests(findings, fields, rules):
    found = findings(garden(shoot(), request(**{"reason": "Growth"} | fields), inside=[], shootLimit=10))
    assert [each["rule"] for each in found] == rules


def test_a_quota_with_no_request_is_left_alone(findings):
    assert findings(garden(shoot(), request() | {"spec": {}}, inside=[], shootLimit=1)) == []


def test_a_request_with_no_account(findings):
    assert [each["rule"] for each in findings(garden(request(natGateways=1)))] == ["invalid-quota"]
    assert [each["rule"] for each in findings(garden(request(reason="Growth", natGateways=1)))] == ["not-analysed"]


@pytest.mark.parametrize(
    ("osc", "message"),
    [
        ({"accounts": [{"bindings": [BINDING]}, {"bindings": [BINDING]}]}, "listed twice"),
        ({"accounts": [{"bindings": [BINDING], "usageAtCreation": {}}]}, "needs `shootLimit`"),
        ({"accounts": [{"bindings": [BINDING], "limits": {"storagePerVolumeClass": {"fast": "1TB"}}}]}, "a quantity"),
        ({"shoots": {"prod": ["."]}}, "namespace/name"),
    ],
)
def test_mistakes_in_the_config(cli, osc, message):
    ran = cli(files={".quota-lint.yaml": json.dumps({"osc": osc})})
    assert ran.code == 2
    assert message in ran.err


def test_size_does_not_call_an_unknown_limit_no_limit(cli):
    shown = cli("size", files=garden(BIG, inside=[])).out
    assert "the smallest Shoot limit that fits is 3" in shown
    assert "limit not known" in shown
    assert "no limit" not in shown
