"""A chart that no deployer names, with a values file for each environment."""

import pytest

from charts import deployment
from manifests import levels
from support import needs

pytestmark = needs("helm")

QUOTA = "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: q, namespace: shop}\nspec: {hard: {pods: %s}}\n"
WEB = deployment("{{ .Values.name }}\n  namespace: shop", '{{ required "give the count" .Values.count }}')
CHART = {
    "shop/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
    "shop/templates/web.yaml": WEB,
    "shop/values.yaml": "{name: web, count: 1}",
    "shop/values-dev.yaml": "count: 2",
    "shop/values-prod.yaml": "count: 9",
}
WITH_QUOTA = CHART | {"shop/templates/quota.yaml": QUOTA % 20}
PODS = {"shop": "1", "shop (values-dev.yaml)": "2", "shop (values-prod.yaml)": "9"}


@pytest.fixture
def pods(budgets):
    return lambda files: {each["cluster"]: levels(each, "pods")[0] for each in budgets(files) if each["name"]}


def test_each_file_is_a_cluster_and_is_counted(pods, cli):
    assert pods(WITH_QUOTA) == PODS
    roles = {each["path"]: each["role"] for each in cli("coverage", "--files", "--format", "json").json["files"]}
    assert set(roles.values()) == {"counted"}


@pytest.mark.parametrize(
    ("name", "is_taken"),
    [
        *((name, True) for name in ("values.eu.yml", "values_eu.yaml", "eu-values.yaml")),
        *((name, False) for name in ("values-example.yaml", "values-secrets.yaml", "values.schema.yaml", "eu.yaml")),
    ],
)
def test_names(pods, name, is_taken):
    assert pods(WITH_QUOTA | {f"shop/{name}": "count: 5"}) == PODS | ({f"shop ({name})": "5"} if is_taken else {})


def test_they_are_never_summed(pods):
    renamed = {"shop/values-dev.yaml": "{count: 2, name: a}", "shop/values-prod.yaml": "{count: 9, name: b}"}
    assert pods(CHART | renamed | {"quota.yaml": QUOTA % 20}) == PODS


def test_each_meets_the_quota_of_its_environment(findings):
    [finding] = findings(CHART | {"quotas/dev/q.yaml": QUOTA % 3, "quotas/prod/q.yaml": QUOTA % 8})
    assert (finding["rule"], "needs pods 9 of 8" in finding["message"]) == ("quota-exceeded", True)


def not_counted(cli, files):
    listed = cli("coverage", "--files", "--format", "json", files=files).json["files"]
    return {each["path"]: each["role"] for each in listed if each["role"] != "counted"}


def test_defaults_that_only_an_environment_completes_are_no_gap(findings, cli):
    assert findings(WITH_QUOTA | {"shop/values.yaml": "name: web"}) == []
    assert (not_counted(cli, {}), "Not read" in cli().out) == ({}, False)


def test_defaults_that_lack_a_value_only_on_an_upgrade_are_still_checked(pods):
    upgrade = '{{ if .Release.IsUpgrade }}{{ $_ := required "give the password" .Values.password }}{{ end }}'
    assert pods(WITH_QUOTA | {"shop/templates/upgrade.yaml": upgrade}) == PODS


def test_a_file_is_counted_though_the_chart_asks_the_cluster_for_something(cli):
    asking = WEB.replace(".Values.count", '(add .Values.count (len (lookup "v1" "Node" "" "")))')
    assert not_counted(cli, WITH_QUOTA | {"shop/templates/web.yaml": asking}) == {}


def test_the_configs_choice_of_file_wins(pods):
    config = "charts: [{chart: shop, value-files: [shop/values-dev.yaml]}]"
    assert pods(WITH_QUOTA | {".quota-lint.yaml": config}) == {"shop": "2"}


def test_the_config_knows_an_environment_by_the_name_of_its_cluster(pods):
    config = "charts: [{chart: shop, cluster: shop (values-dev.yaml), values: {count: 3}}]"
    assert pods(WITH_QUOTA | {".quota-lint.yaml": config}) == PODS | {"shop (values-dev.yaml)": "3"}


def test_an_excluded_file_is_left_out(pods):
    assert "shop (values-dev.yaml)" not in pods(WITH_QUOTA | {".quota-lint.yaml": "exclude: [shop/values-dev.yaml]"})


def test_a_broken_file_is_an_error_and_the_others_are_checked(cli):
    ran = cli(files=WITH_QUOTA | {"shop/values-dev.yaml": "a: 1\n b: 2", "shop/values-prod.yaml": "count: 21"})
    assert "error[unreadable-input]" in ran.out
    assert "shop/values-dev.yaml:2" in ran.out
    assert "needs pods 21 of 20" in ran.out


def test_defaults_that_no_environment_completes_are_a_gap(cli):
    files = {path: "name: web" if "values" in path else text for path, text in WITH_QUOTA.items()}
    rows = cli("--format", "json", files=files).json["coverage"]
    assert {row["cluster"]: row["state"] for row in rows} == dict.fromkeys(PODS, "partial")


def test_defaults_that_are_broken_are_reported_though_each_environment_renders(cli):
    files = WITH_QUOTA | {"shop/values.yaml": "{name: web, count: '['}"}
    assert "error[unreadable-input]" in cli(files=files).out


def test_an_exclusion_of_something_else_and_a_folder_change_nothing(pods, findings):
    assert pods(WITH_QUOTA | {".quota-lint.yaml": "exclude: [vendor]", "shop/values-eu.yaml/notes.md": ""}) == PODS
    assert findings({}) == []


def test_a_file_that_the_chart_cannot_be_rendered_with_is_unread(cli):
    assert not_counted(cli, WITH_QUOTA | {"shop/values-dev.yaml": "count: '['"}) == {"shop/values-dev.yaml": "unread"}


def test_the_config_knows_a_chart_of_a_stated_cluster_by_that_cluster(pods):
    config = "clusters: {live: {paths: [shop]}}\ncharts: [{chart: shop, cluster: live, values: {count: 3}}]"
    assert pods(WITH_QUOTA | {".quota-lint.yaml": config})["live"] == "3"
