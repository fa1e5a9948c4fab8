import pytest

from gardens import garden, levels, pool, problems, shoot
from quota_lint.quotas.osc.workers import surge_by_zone
from quota_lint.workloads.scaling import IntOrPercent


@pytest.mark.parametrize(
    ("maximum", "zones", "surge", "by_zone", "peak"),
    [
        (3, 3, 1, [1, 0, 0], 4),
        (3, 3, None, [1, 0, 0], 4),
        (60, 3, 3, [1, 1, 1], 63),
        (6, 3, "10%", [1, 1, 1], 9),
        (10, 3, "25%", [2, 1, 1], 14),
        (1, 1, 3, [1], 2),
        (2, 3, "50%", [1, 1, 0], 4),
        (0, 2, "50%", [0, 0], 0),
    ],
)
def test_surge_table(budgets, maximum, zones, surge, by_zone, peak):
    share = IntOrPercent(int(str(surge or 1).rstrip("%")), isinstance(surge, str))
    assert surge_by_zone(maximum, zones, share) == by_zone
    workers = [pool(maximum=maximum, zones=list("abc"[:zones]), maxSurge=surge)]
    [account] = budgets(garden(shoot(workers=workers)))
    assert account["consumers"][1]["peak"] == peak


@pytest.mark.parametrize(
    ("fields", "peak"),
    [
        ({"updateStrategy": "AutoRollingUpdate"}, "200Gi"),
        ({"zones": None}, "200Gi"),
        ({"updateStrategy": "AutoInPlaceUpdate"}, "150Gi"),
        ({"updateStrategy": "AutoInPlaceUpdate", "maxSurge": 2}, "250Gi"),
        ({"updateStrategy": "ManualInPlaceUpdate"}, "150Gi"),
        ({"maxSurge": 0, "maxUnavailable": 1}, "150Gi"),
    ],
)
def test_update_strategies(budgets, fields, peak):
    found = budgets(garden(shoot(workers=[pool(maximum=3, **fields)])))
    assert levels(found, "storage.fast") == ("50Gi", "150Gi", peak)


def test_every_pool_surges_at_once(budgets):
    workers = [*(pool(name=name) for name in "abc"), pool(minimum=3, maximum=3, zones=list("abc"))]
    found = budgets(garden(shoot(workers=workers)))
    assert levels(found, "storage.fast") == ("300Gi", "300Gi", "500Gi")
    assert levels(found, "natGateways") == ("1", "1", "1")


def test_a_data_volume_with_no_type_has_that_of_the_root_disk(budgets):
    workers = [pool(volume={"type": "slow", "size": "50Gi"}, dataVolumes=[{"name": "cache", "size": "10Gi"}])]
    assert levels(budgets(garden(shoot(workers=workers))), "storage.slow")[0] == "60Gi"


def test_a_pool_with_one_disk_of_unknown_size_says_so(budgets):
    workers = [pool(dataVolumes=[{"name": "cache", "size": "${SIZE}"}])]
    [account] = budgets(garden(shoot(workers=workers), shootLimit=1))
    assert any("the size of the data volume cache" in gap for gap in account["gaps"])


def test_data_volumes_count_per_node_in_their_tier(budgets):
    volumes = [{"name": "cache", "size": "10Gi"}, {"name": "logs", "type": "slow", "size": "20Gi"}]
    found = budgets(garden(shoot(workers=[pool(maximum=2, dataVolumes=volumes)])))
    assert (levels(found, "storage.fast")[1], levels(found, "storage.slow")[1]) == ("120Gi", "40Gi")


@pytest.mark.parametrize(
    ("fields", "rules"),
    [
        ({"maximum": 19}, []),
        ({"maximum": 20}, ["rollout-blocked"]),
        ({"maximum": 21}, ["quota-pressure"]),
        ({"minimum": 21, "maximum": 21}, ["quota-exceeded"]),
        ({"volume": {"type": "fast", "size": "50GB"}}, ["invalid-quantity"]),
        ({"volume": {"type": "fast", "size": 50}}, ["suspicious-quantity"]),
        ({"volume": None}, ["unreadable-input"]),
        ({"maximum": None}, ["unreadable-input"]),
        ({"zones": "a"}, ["unreadable-input"]),
    ],
)
def test_verdicts(findings, fields, rules):
    found = problems(findings(garden(shoot(workers=[pool(**fields)]), shootLimit=1)))
    assert [each["rule"] for each in found] == rules


def test_pools_may_share_settings_through_merge_keys(budgets):
    text = """
        apiVersion: core.gardener.cloud/v1beta1
        kind: Shoot
        metadata: {name: prod, namespace: garden-shop}
        spec:
          credentialsBindingName: creds
          provider:
            type: onmetal
            workers:
              - &pool {name: a, minimum: 1, maximum: 1, zones: [a], volume: {type: fast, size: 50Gi}}
              - {<<: *pool, name: b, maximum: 3}
        """
    assert levels(budgets({"shoot.yaml": text}), "storage.fast") == ("100Gi", "200Gi", "300Gi")
