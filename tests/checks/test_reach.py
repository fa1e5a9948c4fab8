"""Which namespaces a gap leaves partial, and when it is worth a finding."""

import pytest

from fleets import chart, config_map, flux, manifest, overlay
from gardens import accounts, garden, request, shoot
from manifests import documents, quota, rules, template, workload
from quota_lint.model import limits
from support import needs


def text(*objects):
    return documents(*objects)["repo.yaml"]


@pytest.fixture
def states(cli):
    def run(files):
        return [(row["namespace"], row["state"]) for row in cli("--format", "json", files=files).json["coverage"]]

    return run


def released(key, **spec):
    source = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
    spec["chart"] = {"spec": {"chart": "charts/web", "sourceRef": source}}
    release = manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", "team", spec=spec)
    outside = {"substituteFrom": [{"kind": "Secret", "name": "variables"}]}
    return {
        "clusters/a/apps.yaml": flux("apps", "apps", postBuild=outside),
        "apps/kustomization.yaml": overlay("all.yaml"),
        "apps/all.yaml": release + text(quota({key: 9}), workload()),
    }


@needs("helm")
@pytest.mark.parametrize(("key", "state"), [("pods", "full"), ("secrets", "partial")])
def test_secrets_that_may_land_anywhere_matter_only_where_they_are_capped(states, key, state):
    assert states(released(key, storageNamespace="${STORAGE}") | chart("charts/web")) == [("team", state)]


@needs("helm")
@pytest.mark.parametrize(("key", "state"), [("pods", "full"), ("configmaps", "partial")])
def test_objects_that_an_unknown_value_may_add_matter_if_any_is_capped(states, key, state):
    extra = config_map("a", "team") + manifest("v1", "ServiceAccount", "a", "team")
    files = chart("charts/web", extra=f'{{{{ if eq .Values.mode "on" }}}}\n{extra}{{{{ end }}}}')
    assert states(released(key, values={"mode": "${MODE}"}) | files) == [("team", state)]


def test_a_broken_quota_that_lands_nowhere_has_no_row(states):
    assert states(documents(quota({"pods": 9}), workload()) | {"examples/a.yaml": text(quota("many"))}) == [
        ("team", "full")
    ]


def test_a_broken_example_is_no_error_because_of_a_quota_elsewhere(findings):
    broken = {"examples/a.yaml": "apiVersion: v1\nkind: Pod\nmetadata: [a"}
    assert rules(findings(documents(quota({"pods": 9}), workload()) | broken)) == []


@needs("helm")
def test_broken_input_is_still_an_error_beside_a_chart_that_was_guessed(findings):
    files = chart("charts/web", all=text(quota({"pods": 9}), workload(replicas="many")))
    found = findings(files | {"helmfile.yaml": "releases: [{name: web, namespace: team, chart: private/web}]"})
    assert (rules(found), rules(found, "note")) == (["unreadable-input"], ["not-analysed"])


REMOTE = "https://git.example.invalid/team/apps//web?ref=main"


@pytest.mark.parametrize(("kind", "bases"), [("DaemonSet", []), ("Deployment", [REMOTE])])
def test_size_gives_the_gaps_of_a_namespace_and_of_its_cluster(budgets, kind, bases):
    files = documents(quota({"pods": 9}), workload(kind)) | {"kustomization.yaml": overlay("repo.yaml", *bases)}
    assert [len(each["gaps"]) for each in budgets(files)] == [1]


def test_the_gaps_of_its_project_are_nothing_to_an_account(budgets):
    agent = workload("DaemonSet") | {"metadata": {"name": "agent", "namespace": "garden-shop"}}
    files = garden(shoot(), request(natGateways=20), agent, inside=[], shootLimit=9)
    assert [each["gaps"] for each in accounts(budgets(files))] == [[]]


@pytest.mark.parametrize("shoots", [[shoot()], []])
def test_a_request_for_another_account_leaves_no_gap_in_this_one(budgets, cli, shoots):
    stray = request("other-quota", natGateways=20, reason="Growth")
    files = garden(*shoots, stray, inside=[] if shoots else None, shootLimit=9)
    assert [each["gaps"] for each in accounts(budgets(files))] == [[]]
    assert [row["state"] for row in cli("--format", "json").json["coverage"] if row["namespace"]] == [
        "full" if shoots else "empty"
    ]


def test_what_may_run_in_its_project_is_nothing_to_an_account(budgets):
    agent = workload(replicas="${COUNT}") | {"metadata": {"name": "agent", "namespace": "garden-shop"}}
    pods = quota({"pods": 9}) | {"metadata": {"name": "quota", "namespace": "garden-shop"}}
    files = garden(
        shoot(),
        request(natGateways=20),
        request("other-quota", natGateways=20, reason="Growth"),
        agent,
        pods,
        inside=[],
        shootLimit=9,
    )
    assert [each["gaps"] for each in accounts(budgets(files))] == [[]]


def test_a_pool_with_no_maximum_is_where_coverage_points(cli):
    pool = manifest("actions.github.com/v1alpha1", "AutoscalingRunnerSet", "ci", "team", spec={"template": template()})
    files = documents(quota({"pods": 9})) | {"pool.yaml": pool}
    (row,) = cli("coverage", "--format", "json", files=files).json["coverage"]
    assert {(each["path"], each["line"]) for each in row["unchecked"]} == {("pool.yaml", 2)}


def test_lost_input_leaves_an_account_partial_in_size_as_in_coverage(budgets, cli, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2000)
    files = garden(shoot(), inside=[], shootLimit=9) | {"large.yaml": text(*[workload()] * 20)}
    (account,) = accounts(budgets(files))
    (row,) = cli("--format", "json").json["coverage"]
    assert (row["state"], len(account["gaps"])) == ("partial", 1)
