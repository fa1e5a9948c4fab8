"""Config and policies that can match nothing are reported, with the nearest name."""

import pytest

from fleets import application, chart, overlay
from manifests import claim_spec, documents, manifest, quota, workload
from support import write

WEB = workload() | {"metadata": {"name": "website", "labels": {"tier": "frontend"}}}
OTHERS = (
    manifest("v1", "Namespace", "shop", {"labels": {"tier": "tenant"}}),
    manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec(storageClassName="premium")),
    manifest("v1", "ConfigMap", "settings"),
)
REPO = {
    "base/kustomization.yaml": overlay("all.yaml"),
    "base/all.yaml": documents(quota({"pods": 9}), WEB, *OTHERS)["repo.yaml"],
    "overlays/dev/kustomization.yaml": overlay("../../base", namespace="sandbox"),
    "overlays/prod/kustomization.yaml": overlay("../../base", namespace="shop"),
}


@pytest.fixture
def notes(findings):
    def run(files, *arguments):
        return [each["message"] for each in findings(REPO | files, *arguments) if each["severity"] == "note"]

    return run


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (
            "overrides: [{paths: [overlay/dev/], rules: {quota-pressure: off}}]",
            "`overlay/dev/` matches no file. Fix: write `overlays/dev/`",
        ),
        (
            "overrides: [{paths: [base/, prd/], rules: {quota-pressure: off}}]",
            "`prd/` matches no file. Fix: write `overlays/prod/`",
        ),
        ("parameters: {thin-headroom: {share: 0.8}}", "thin-headroom is off, so its parameters do nothing"),
        (
            "{rules: {unguarded-namespace: on}, parameters: {unguarded-namespace: {exempt: 'sand*'}}}",
            "the RE2 pattern `sand*` matches no namespace's whole name. Fix: write `.*` for any text",
        ),
        (
            "{rules: {unguarded-namespace: on}, parameters: {unguarded-namespace: {exempt: 'kube-.*|shop|sandbx'}}}",
            "the RE2 pattern `sandbx` matches no namespace's whole name. Fix: write `sandbox`",
        ),
        (
            "ignore: [{rule: quota-pressure, cluster: prod, reason: known}]",
            "finding: no cluster is called `prod`. Fix: write `overlays/prod`",
        ),
        (
            "ignore: [{rule: quota-pressure, paths: [base/al.yaml], reason: known}]",
            "finding: `base/al.yaml` matches no file. Fix: write `base/all.yaml`",
        ),
        ("ignore: [{rule: quota-pressure, namespace: shop, reason: known}]", "quota-pressure finding. Fix: remove it"),
        ("overrides: [{namespace: shpo, rules: {quota-pressure: off}}]", "Fix: write `shop`"),
        ("ignore: [{rule: quota-pressure, namespace: billing, reason: known}]", "no namespace is called `billing`"),
        ("reserved: [{cluster: prod, amounts: {pods: 1}}]", "cluster, `prod`. Fix: write `overlays/prod`"),
        ("reserved: [{namespace: shop, amounts: {pod: 1}}]", "key, `pod`. Fix: write `pods`"),
    ],
)
def test_config(notes, config, said):
    [note] = notes({".quota-lint.yaml": config})
    assert said in note


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("target: pod\nwhen: cluster == 'prod'", "no cluster is called `prod`. Fix: write `overlays/prod`"),
        ("target: pod\nwhen: \"'prod' == cluster\"", "no cluster is called `prod`"),
        ("target: pod\nmatch: {kinds: [Deployment], labels: tier=tenant}", "has labels that match `tier=tenant`"),
        ("target: object\nmatch: {kinds: [Deployment], labels: tier=tenant}", "has labels that match `tier=tenant`"),
        ("target: pod\nwhen: cluster != 'dev'", "no cluster is called `dev`. Fix: write `overlays/dev`"),
        ("target: pod\nwhen: cluster is matching('prod')", "`prod` matches no cluster's whole name"),
        ("target: pod\nwhen: namespace in ['shop', 'billing']", "no namespace is called `billing`"),
        ("target: pod\nwhen: name != 'websites'", "no pod is called `websites`. Fix: write `website`"),
        (
            "target: claim\nparameters: {dear: [premum]}\nwhen: storage_class in parameters.dear",
            "no storage class is called `premum`. Fix: write `premium`",
        ),
        ("target: pod\nmatch: {namespaces: [shop, shops-*]}", "no namespace is called `shops-*`. Fix: write `shop`"),
        ("target: pod\nmatch: {labels: tier=front}", "match `tier=front`. Fix: write `tier=frontend`"),
        ("target: pod\nmatch: {namespace-labels: tier=tenants}", "Fix: write `tier=tenant`"),
        ("target: pod\nmatch: {kinds: [ConfigMap]}", "no ConfigMap here has a pod"),
    ],
)
def test_policy(notes, policy, rule, said):
    [note] = notes(policy(f"{rule}\nassert: 'true'"))
    assert said in note


@pytest.mark.parametrize(
    "rule",
    [
        "target: pod\nassert: namespace != 'default' and name not in ['admin']",
        "target: pod\nassert: namespace in ['shop', 'sandbox', 'billing']",
        "target: pod\nassert: 'true'\nwhen: not (namespace == 'kube-system') and 'prod' in cluster",
        "target: pod\nassert: 'true'\nwhen: namespace == 'shop' or namespace is matching('(shop|sandbox)')",
        "target: pod\nassert: 'true'\nwhen: namespace == '' or namespace == 5 or name == 'admin' or unit == 'pods-x'",
        "target: pod\nassert: 'true'\nmatch: {kinds: [Deployment], namespaces: [sh*]}",
        "target: object\nassert: 'true'\nmatch: {labels: tier=frontend}",
        "target: claim\nassert: 'true'\nmatch: {kinds: [Deployment]}",
        "target: pod\nassert: true or cluster > '1'",
        "target: container\nassert: 'true'\nwhen: image != 'examples'",
        "target: pod\nassert: 'true'\nmatch: {kinds: [CronJob], namespaces: [s*], labels: tier=frontend}",
    ],
)
def test_policy_may_name_what_is_rightly_absent(notes, policy, rule):
    assert notes(policy(rule)) == []


def test_a_namespace_exists_though_the_rule_has_nothing_to_look_at_there(notes, policy):
    empty = {"empty.yaml": documents(manifest("v1", "Namespace", "billing"))["repo.yaml"]}
    assert notes(policy("target: pod\nassert: 'true'\nwhen: namespace == 'billing'") | empty) == []


@pytest.mark.parametrize("selector", ["match: {namespaces: ['*']}", "when: namespace is matching('.*')"])
def test_with_no_named_namespace_a_star_serves_a_policy_but_no_override(findings, policy, selector):
    rule = f"target: pod\nassert: 'false'\n{selector}"
    found = findings(policy(rule, "overrides: [{namespace: '*', rules: {mine: off}}]") | documents(WEB))
    assert [(each["rule"], each["path"]) for each in found] == [
        ("mine", "repo.yaml"),
        ("unused-setting", ".quota-lint.yaml"),
    ]


def test_a_name_that_looks_like_a_glob_is_found_as_it_is(notes):
    files = {"eu[1]/kustomization.yaml": overlay("../base", namespace="shop")}
    assert notes(files | {".quota-lint.yaml": "overrides: [{cluster: 'eu[1]', rules: {quota-pressure: off}}]"}) == []


def test_a_glob_for_a_pattern_is_a_mistake_on_a_part_too(notes, policy):
    [note] = notes(policy("target: pod\nassert: 'true'\nwhen: namespace is matching('sand*')"), "overlays/dev")
    assert "write `.*` for any text" in note


def test_run_on_a_part_reports_only_what_must_be_a_mistake(notes, policy):
    config = "overrides: [{paths: [overlays/prod/], rules: {mine: off}}]"
    files = policy("target: pod\nassert: 'true'\nwhen: cluster in ['overlays/prod', 'dev']", config)
    assert notes(files, "overlays/dev") == ["no cluster is called `dev`. Fix: write `overlays/dev`, or remove it."]


@pytest.mark.parametrize(
    "config",
    [
        "{rules: {thin-headroom: off}, parameters: {thin-headroom: {share: 0.8}}}",
        "parameters: {quota-exceeded: {}}",
        "overrides: [{namespace: 'sh*', rules: {quota-pressure: off}}]",
        "overrides: [{paths: [base/, '!later/'], rules: {quota-pressure: off}}]",
    ],
)
def test_config_that_is_meant_gets_no_note(notes, config):
    assert notes({".quota-lint.yaml": config}) == []


@pytest.mark.parametrize(
    ("config", "paths", "said"),
    [
        ("overrides: [{namespace: billing, rules: {quota-pressure: off}}]", [".", "base"], "called `billing`"),
        ("overrides: [{paths: [gone/], rules: {quota-pressure: off}}]", ["overlays/dev"], "matches no file"),
        ("ignore: [{rule: quota-pressure, paths: [gone/], reason: known}]", ["overlays/dev"], "matches no file"),
        ("", ["overlays"], "this config is not read"),
    ],
)
def test_config_under_other_paths(notes, config, paths, said):
    files = {".quota-lint.yaml": config} | ({} if config else {"overlays/dev/.quota-lint.yaml": "fail-on: error"})
    [note] = notes(files, *paths)
    assert said in note


def test_config_from_outside_the_repository_is_read(notes, tmp_path_factory):
    outside = write(tmp_path_factory.mktemp("outside"), {".quota-lint.yaml": "fail-on: error"})
    assert notes({}, "--config", outside / ".quota-lint.yaml") == []


def test_the_config_at_the_top_is_not_said_to_be_in_a_subfolder(notes):
    assert notes({".quota-lint.yaml": "fail-on: error", "base/ci.yaml": "{}"}, "--config", "base/ci.yaml") == []


def test_config_in_a_subfolder_is_not_passed_over_in_silence(notes):
    files = {"overlays/dev/.quota-lint.yaml": "fail-on: error"}
    [note] = notes(files)
    assert note.startswith("this config is not read")
    assert notes(files, "overlays/dev") == []


@pytest.mark.parametrize("share", ["90", "'90'", "0"])
def test_share_is_no_percentage(cli, share):
    ran = cli(files={".quota-lint.yaml": f"parameters:\n  thin-headroom:\n    share: {share}"})
    assert ran.err == "quota-lint: .quota-lint.yaml:3:5: `share` must be from 0.01 to 5; its default is 0.9\n"


def test_nearest_name_is_found_among_many(notes):
    many = documents(*(manifest("v1", "ConfigMap", "a", {"namespace": f"team-{n}-apps"}) for n in range(1000)))
    config = "ignore: [{rule: quota-pressure, namespace: team-999-app, reason: known}]"
    [note] = notes(many | {".quota-lint.yaml": config})
    assert "write `team-999-apps`" in note


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("chart: charts/web, release: shop", None),
        ("chart: ./charts/web/", None),
        ("chart: demo, cluster: .", None),
        ("chart: charts/broken", None),
        ("chart: charts/wbe, path: charts/web", "no deployed chart is called `charts/wbe`"),
        ("chart: demo", None),
        ("chart: postgresql, path: charts/web", None),
        ("chart: dem0", "no deployed chart is called `dem0`. Fix: write `demo`, or remove it."),
        (
            "chart: charts/web, release: shops",
            "no release of charts/web is called `shops`. Fix: write `shop`, or remove it.",
        ),
        ("chart: demo, cluster: moon", "no cluster that has demo is called `moon`."),
    ],
)
def test_charts(findings, entry, said):
    files = chart("charts/web") | {
        "charts/broken/Chart.yaml": "name: [",
        "apps.yaml": application("shop", "charts/web"),
    }
    found = findings(files | {".quota-lint.yaml": f"charts: [{{{entry}, values: {{replicas: 2}}}}]"})
    notes = [each["message"] for each in found if each["rule"] == "unused-setting"]
    assert [note.startswith(said or "-") for note in notes] == [True] * bool(said)
