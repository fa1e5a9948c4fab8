"""Rules and parameters for each cluster and namespace, and the rule that fails on less than full coverage."""

import pytest

from gardens import garden, shoot
from manifests import documents, quota, workload


def fleet(config, cap=10):
    text = documents(quota({"pods": cap}), workload("Job", parallelism=8))["repo.yaml"]
    files = {"base/repo.yaml": text + "---\n" + text.replace("team", "other"), ".quota-lint.yaml": config}
    files["base/kustomization.yaml"] = "resources: [repo.yaml]"
    return files | {f"{name}/kustomization.yaml": "resources: [../base]" for name in ("dev", "prod-eu", "prod-us")}


def where(findings, rule):
    found = (each for each in findings if each["rule"] == rule)
    return {name: each["clusters"] for each in found for name in each["namespaces"]}


PROD = ["prod-eu", "prod-us"]


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("cluster: dev", {"team": ["dev"], "other": ["dev"]}),
        ("cluster: 'prod-*', namespace: team", {"team": PROD}),
        ("cluster: [dev, prod-us], namespace: [oth*]", {"other": ["dev", "prod-us"]}),
        ("paths: [prod-eu/], namespace: team", {"team": ["prod-eu"]}),
        ("paths: [prod-eu/], cluster: dev", {}),
    ],
)
def test_an_override_covers_what_matches_all_of_it(findings, selector, expected):
    config = f"rules: {{quota-pressure: off}}\noverrides: [{{{selector}, rules: {{quota-pressure: on}}}}]"
    assert where(findings(fleet(config, cap=5)), "quota-pressure") == expected
    config = f"rules: {{thin-headroom: on}}\noverrides: [{{{selector}, parameters: {{thin-headroom: {{share: 0.7}}}}}}]"
    assert where(findings(fleet(config)), "thin-headroom") == expected


def test_later_entries_win(findings):
    config = """
        rules: {thin-headroom: on}
        parameters: {thin-headroom: {share: 0.5}}
        overrides:
          - {namespace: team, parameters: {thin-headroom: {share: 0.9}}}
          - {namespace: team, rules: {quota-pressure: error}}
          - {paths: [dev/], rules: {quota-pressure: note}}
          - {cluster: prod-*, parameters: {thin-headroom: {share: 0.7}}}
    """
    assert where(findings(fleet(config)), "thin-headroom") == {"team": PROD, "other": ["dev", *PROD]}


@pytest.mark.parametrize(
    ("entry", "error"),
    [
        ("rules: {}", "needs `paths`, `cluster` or `namespace`"),
        ("cluster: dev", "needs `rules` or `parameters`"),
        ("cluster: 5, rules: {}", "`cluster` must be text or a list"),
        ("cluster: dev, parameters: {thin-hedroom: {}}", "did you mean `thin-headroom`"),
        ("cluster: dev, parameters: {thin-headroom: {shar: 1}}", "did you mean `share`"),
        ("cluster: dev, parameters: {thin-headroom: {share: 80}}", "`share` must be from"),
        ("cluster: dev, parameters: {unguarded-namespace: {exempt: '('}}", "pattern"),
    ],
)
def test_a_mistake_stops_the_run(cli, entry, error):
    ran = cli(files=fleet(f"overrides: [{{{entry}}}]"))
    assert (ran.code, ran.err.startswith("quota-lint: .quota-lint.yaml:1:"), error in ran.err) == (2, True, True)


def test_an_override_that_does_nothing_is_told(findings):
    found = findings(fleet("overrides: [{cluster: dve, namespace: 'x*', parameters: {thin-headroom: {share: 0.7}}}]"))
    assert [each["message"].partition(".")[0] for each in found] == [
        "no cluster is called `dve`",
        "no namespace is called `x*`",
        "thin-headroom is off, so its parameters do nothing",
    ]


ON = {".quota-lint.yaml": "rules: {incomplete-coverage: on}"}


@pytest.mark.parametrize(
    ("objects", "message"),
    [
        ([quota({"pods": 9}), workload("DaemonSet")], "namespace team is checked only partly ("),
        ([quota({"pods": 9})], "namespace team is empty"),
        ([workload()], "no quota was found"),
    ],
)
def test_incomplete_coverage_fails_only_when_it_is_on(cli, objects, message):
    assert cli(files=documents(*objects)).code == 0
    ran = cli(files=ON)
    assert (ran.code, f"warning[incomplete-coverage]: {message}" in ran.out) == (1, True)


def test_incomplete_coverage_of_an_account_points_at_it(findings):
    beside = quota({"count/shoots.core.gardener.cloud": 9}) | {"metadata": {"name": "a", "namespace": "garden-shop"}}
    files = garden(shoot(), beside, shootLimit=1)
    files[".quota-lint.yaml"] = '{"rules": {"incomplete-coverage": "on"},' + files[".quota-lint.yaml"][1:]
    (found,) = (each for each in findings(files) if each["rule"] == "incomplete-coverage")
    assert (found["message"].startswith("OSC account garden-shop/creds is"), found["line"] > 1) == (True, True)
    assert found["path"] == ".quota-lint.yaml"


def test_incomplete_coverage_of_an_unread_quota_points_at_the_setting(findings):
    files = documents(quota({"pods": 9})) | {"kustomization.yaml": "resources: [repo.yaml]\nnamespace: [a"}
    config = "rules: {quota-pressure: off}\noverrides: [{cluster: '*', rules: {incomplete-coverage: on}}]"
    (found,) = (each for each in findings(files | {".quota-lint.yaml": config}) if each["severity"] == "warning")
    assert (found["rule"], found["path"], found["line"]) == ("incomplete-coverage", ".quota-lint.yaml", 2)


def test_a_quota_that_is_meant_to_be_empty_can_say_so(findings):
    empty = quota({"pods": 9})
    empty["metadata"]["annotations"] = {"ignore.quota-lint/incomplete-coverage": "for ad hoc jobs"}
    assert findings(ON | documents(empty)) == []


def test_with_a_baseline_only_a_namespace_that_is_no_longer_full_fails(cli, findings):
    old = {"old.yaml": documents(quota({"pods": 9}), workload("DaemonSet"))["repo.yaml"].replace("team", "old")}
    cli("baseline", files=ON | old | documents(quota({"pods": 9}), workload()))
    assert cli().code == 0
    assert list(where(findings(documents(quota({"pods": 9}), workload("DaemonSet"))), "incomplete-coverage")) == [
        "team"
    ]
