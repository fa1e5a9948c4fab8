"""Which of several quotas each folder's workloads are held against."""

import pytest

from fleets import app, config_map, gaps, landed, limit_range, manifest, quota, resolve

WEB = app("web")
CPU = manifest("v1", "ResourceQuota", "cpu", "shop", spec={"hard": {"cpu": 1}})
STAGES = dict.fromkeys(("envs/dev", "envs/prod"), quota() + WEB)
SIZES = {"small": quota("s"), "large": quota("l")}


@pytest.fixture
def folders(repo):
    return lambda contents: resolve(repo, {f"{name}/all.yaml": text for name, text in contents.items()})


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ({"apps": WEB, "small": quota("s"), "very-large": quota("l")}, {"apps": "web"}),
        (
            {"envs/prod/apps": WEB, "envs/prod/small": quota("s"), "envs/prod/very-large": quota("l")},
            {"envs/prod/apps": "web"},
        ),
        ({"apps": WEB, "quotas/prod": quota(), "defaults/dev": limit_range()}, {"apps": "limits quota web"}),
        ({"apps": WEB, "quotas/prod": quota(), "platform": CPU}, {"apps": "cpu quota web"}),
        ({"apps": WEB, "a": limit_range("a"), "b": limit_range("b")}, {"apps": "a b web"}),
        (
            {"apps/dev": WEB, "apps/prod": WEB, "quotas": quota("any"), "quotas/prod": quota("big")},
            {"apps/dev": "any web", "apps/prod": "big web"},
        ),
        (
            dict.fromkeys(("apps/east", "apps/west-blue", "apps/west-green"), WEB)
            | {"quotas/east-blue": quota(), "quotas/west-green": quota("wg")},
            {"apps/east": "quota web", "apps/west-blue": "web", "apps/west-green": "web wg"},
        ),
        (
            dict.fromkeys(("apps/east-blue", "apps/east-green", "apps/west-green"), WEB)
            | {"quotas/east-blue": quota("eb"), "quotas/west-green": quota("wg")},
            {"apps/east-blue": "eb web", "apps/east-green": "web", "apps/west-green": "web wg"},
        ),
        (
            dict.fromkeys(("apps/a-b-c-d-one", "apps/a-b-c-d-two", "apps/other"), WEB) | {"quotas/a-b-c-d": quota()},
            {"apps/a-b-c-d-one": "quota web", "apps/a-b-c-d-two": "quota web", "apps/other": "web"},
        ),
        (
            {"blue": WEB, "green": WEB, "cache": app("cache"), "platform": quota()},
            {"blue": "cache quota web", "green": "cache quota web"},
        ),
        (
            {"blue": WEB + quota(), "green": WEB, "cache": app("cache")},
            {"blue": "cache quota web", "green": "cache quota web"},
        ),
        (
            {"apps": WEB, "quotas/dev": quota(), "quotas/prod": CPU, "defaults/qa": limit_range()},
            {"apps": "limits web"},
        ),
        (
            dict.fromkeys(("apps/a-b-c-d-e-one", "apps/other"), WEB) | {"a-b-c-d-e": quota(), "other": quota("o")},
            {"apps/a-b-c-d-e-one": "quota web", "apps/other": "o web"},
        ),
        (
            dict.fromkeys(("web/east-blue", "web/west"), WEB)
            | dict.fromkeys(("db/east-blue", "db/east", "db/west"), app("db")),
            {"db/east-blue": "db web", "db/east": "db", "db/west": "db web"},
        ),
        (STAGES | {"cache": app("cache"), "db": app("db")}, dict.fromkeys(STAGES, "quota web") | {"cache": "cache db"}),
        (
            {"envs/prod": quota() + WEB, "envs/dev": config_map("a", "shop")},
            {"envs/prod": "quota web", "envs/dev": "a"},
        ),
    ],
)
def test_pairing(folders, contents, expected):
    assert landed(folders(contents)) == expected


def test_folders_with_quotas_that_do_not_conflict_are_summed(folders):
    assert list(landed(folders({"a": quota() + app("a"), "b": CPU + app("b")})).values()) == ["a b cpu quota"]


def test_any_two_quotas_with_no_namespace_are_alternatives(folders):
    contents = {"apps": app("web", ""), "a": quota(namespace=""), "b": CPU.replace("  namespace: shop\n", "")}
    assert landed(folders(contents), "") == {"apps": "web"}


def test_nothing_joins_in_the_unnamed_namespace_where_nothing_runs(folders):
    assert landed(folders({"a": quota(namespace=""), "b": config_map("b", "")}), "") == {"a": "quota", "b": "b"}


def test_cluster_wide_quotas_of_different_names_both_apply(folders):
    contents = {name: manifest("quota.openshift.io/v1", "ClusterResourceQuota", name) for name in "ab"}
    [cluster] = folders(contents | {"apps": WEB}).clusters
    assert [one.name for one in cluster.cluster_scoped] == ["a", "b"]
    assert cluster.inferred["shop"].endswith("they share a namespace and do not collide")


@pytest.mark.parametrize(("defaults", "expected"), [("", []), (limit_range(), [(True, False)])])
def test_quotas_that_pair_with_nothing_leave_another_partial_only_by_their_defaults(folders, defaults, expected):
    fleet = folders({"apps": WEB + quota()} | {name: defaults + text for name, text in SIZES.items()})
    assert [(gap.hides_defaults, gap.holds_quota) for gap in fleet.clusters[0].gaps] == expected
    assert all(gap.message.startswith("ResourceQuota") for gap in gaps(fleet))


def test_limit_ranges_that_pair_with_nothing_get_a_note_where_there_is_no_quota(findings):
    files = {"apps/all.yaml": WEB, "small/all.yaml": limit_range(), "large/all.yaml": limit_range()}
    assert any("not applied to anything" in each["message"] for each in findings(files))


def test_the_report_says_why_folders_were_joined(folders):
    fleet = folders({"apps/east": WEB, "apps/west": WEB, "apps/north": WEB + quota(), "quotas/east": quota()})
    assert {each.name: each.inferred for each in fleet.clusters if each.inferred} == {
        "apps/east": {"shop": "apps/east and quotas/east are deployed together: their paths share a name"}
    }


def test_cluster_wide_quotas_of_one_name_are_alternatives(folders):
    wide = manifest("quota.openshift.io/v1", "ClusterResourceQuota", "wide")
    fleet = folders({"apps": WEB, "small": wide, "large": wide})
    assert [(gap.cause, gap.holds_quota) for gap in gaps(fleet)] == [("unpaired quota", True)] * 2


def test_limit_ranges_that_pair_with_nothing_leave_no_gap_in_a_cluster_with_no_quota(folders):
    fleet = folders({"apps": WEB, "small": limit_range(), "large": limit_range()})
    assert [each.gaps for each in fleet.clusters if each.name == "apps"] == [[]]
