import json

import pytest

from gardens import BINDING, accounts, garden, levels, one, pool, problems, request, shoot, stream


def binding(name, namespace, /, **target):
    return one("security.gardener.cloud/v1alpha1", "CredentialsBinding", name, namespace, credentialsRef=target)


def gateways(budgets):
    return sorted(each["keys"]["natGateways"]["steady"] for each in accounts(budgets))


OTHER = shoot("ml", "garden-lab", credentialsBindingName="lab")


def test_each_binding_is_an_account_of_its_own(budgets):
    assert gateways(budgets(garden(shoot(), shoot("test"), OTHER))) == ["1", "2"]


def test_the_config_joins_projects_across_clusters(budgets):
    files = garden(shoot(), bindings=[BINDING, "garden-lab/lab"]) | {"lab/shoots.yaml": stream(OTHER)}
    assert gateways(budgets(files)) == ["2"]


def test_the_same_credentials_join_bindings(budgets):
    old = shoot("old", "garden-old", credentialsBindingName=None, secretBindingName="legacy")
    secret = {"name": "account", "namespace": "garden-shop"}
    bindings = (
        binding("creds", "garden-shop", kind="Secret", name="account"),
        binding("lab", "garden-lab", kind="Secret", **secret),
        one("core.gardener.cloud/v1beta1", "SecretBinding", "legacy", "garden-old", secretRef=secret),
    )
    assert gateways(budgets(garden(shoot(), OTHER, old, *bindings))) == ["3"]


def test_secrets_of_one_name_in_two_projects_do_not(budgets):
    bindings = binding("creds", "garden-shop", name="account"), binding("lab", "garden-lab", name="account")
    assert gateways(budgets(garden(shoot(), OTHER, *bindings))) == ["1", "1"]


def test_what_names_no_credentials_or_seed_joins_nothing(budgets):
    bindings = binding("creds", "garden-shop"), binding("lab", "garden-shop"), binding("idle", "garden-shop", name="a")
    shoots = shoot(seedName="${SEED}"), shoot("ml", credentialsBindingName="lab", seedName="${SEED}")
    assert gateways(budgets(garden(*shoots, *bindings))) == ["1", "1"]


def test_accounts_that_are_joined_in_turn_are_one(budgets):
    shoots = [
        shoot(f"{name}{seed}", credentialsBindingName=name, seedName=seed) for name, seed in ("b1", "c1", "a2", "b2")
    ]
    assert gateways(budgets(garden(*shoots))) == ["4"]


def test_the_same_seed_joins_bindings_unless_the_config_parts_them(budgets):
    files = garden(shoot(seedName="ds0"), shoot("ml", "garden-lab", seedName="ds0"), shootLimit=2)
    [account] = accounts(budgets(files))
    assert (account["keys"]["natGateways"]["steady"], account["keys"]["natGateways"]["hard"]) == ("2", "5")
    apart = {"osc": {"accounts": [{"bindings": [BINDING]}, {"bindings": ["garden-lab/creds"]}]}}
    assert gateways(budgets(files | {".quota-lint.yaml": json.dumps(apart)})) == ["1", "1"]


@pytest.mark.parametrize("provider", ["aws", "gcp", "openstack", "ironcore"])
def test_other_clouds_make_no_noise(cli, provider):
    gardener_quota = one("core.gardener.cloud/v1beta1", "Quota", "creds-quota", "garden-shop", spec={"request": {}})
    files = garden(shoot(provider=provider, workers=[pool(volume=None)]), gardener_quota, inside=[])
    report = cli("--format", "json", files=files).json
    assert (report["findings"], report["coverage"], report["unread"]) == ([], [], {})


def test_the_config_can_claim_another_provider_type(budgets):
    assert gateways(budgets(garden(shoot(provider="ironcore"), shoot("us", provider="aws"), shootLimit=1))) == ["1"]


def test_a_hibernated_shoot_counts_and_one_with_no_workers_does_not(budgets):
    found = budgets(garden(shoot(hibernation={"enabled": True}), shoot("bare", workers=[])))
    assert (gateways(found), levels(found, "storage.fast")[0]) == (["1"], "50Gi")


@pytest.mark.parametrize(("namespace", "found"), [(None, ["1"]), ("garden-lab", ["0", "1"])])
def test_only_a_shoot_with_no_namespace_is_in_its_bindings_project(budgets, namespace, found):
    assert gateways(budgets(garden(shoot(namespace=namespace), bindings=[BINDING, "garden-old/legacy"]))) == found


def test_a_shoot_with_no_namespace_is_the_one_that_the_config_lists(findings):
    assert findings(garden(shoot(namespace=None), inside=[], shootLimit=1)) == []


def test_a_shoot_of_another_provider_needs_no_binding(findings):
    assert findings(garden(shoot(provider="ironcore", credentialsBindingName=None))) == []


OVERLAYS = {
    "garden/base/shoot.yaml": stream(shoot()),
    "garden/base/kustomization.yaml": "resources: [shoot.yaml]",
    "garden/small/kustomization.yaml": "resources: [../base]",
    "garden/big/kustomization.yaml": """
        resources: [../base]
        patches:
          - target: {kind: Shoot}
            patch: "- {op: replace, path: /spec/provider/workers/0/maximum, value: 4}"
        """,
}
FLUX = {
    "clusters/prod/flux-system/sync.yaml": """
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: flux-system, namespace: flux-system}
        spec: {path: ./clusters/prod, sourceRef: {kind: GitRepository, name: flux-system}}
        """
}


@pytest.mark.parametrize("deployers", [{}, FLUX], ids=["plain", "applied by hand beside Flux"])
def test_of_alternative_overlays_the_largest_counts_once(budgets, deployers):
    found = budgets(OVERLAYS | deployers)
    assert (gateways(found), levels(found, "storage.fast")) == (["1"], ("50Gi", "200Gi", "250Gi"))
    assert "defined in several ways; the largest, in garden/big, counts" in accounts(found)[0]["remarks"][0]


def test_the_largest_overlay_counts_wherever_it_is_listed(budgets):
    files = {path.replace("big", "vast"): text for path, text in OVERLAYS.items()}
    assert levels(budgets(files), "storage.fast")[1] == "200Gi"


def test_usage_elsewhere_counts(findings):
    [found] = problems(findings(garden(shoot(), shootLimit=1, usedElsewhere={"natGateways": 4})))
    assert (found["rule"], found["keys"]) == ("quota-exceeded", ["natGateways"])


def test_each_account_has_a_row_of_coverage(cli):
    files = garden(shoot(), shoot("far", credentialsBindingName="far"), inside=[], shootLimit=1)
    rows = cli("--format", "json", files=files).json["coverage"]
    assert [(row["account"], row["state"]) for row in rows] == [("creds-quota", "full"), ("far-quota", "partial")]
    assert "Checked 2 OSC accounts: 1 fully, 1 partly, 0 empty." in cli().out


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("apiVersion: core.gardener.cloud/v1beta1\nkind: Shoot\nmetadata:\n  namespace: garden-shop\nspec: [", "error"),
        (stream(shoot("new", credentialsBindingName=None)), "error"),
        (stream(shoot("new", credentialsBindingName="${BINDING}")), "note"),
    ],
)
def test_an_unreadable_shoot_elsewhere_in_the_project_leaves_the_account_partial(cli, text, finding):
    report = cli("--format", "json", files=garden(shoot(), inside=[], shootLimit=1) | {"more/new.yaml": text}).json
    assert [row["state"] for row in report["coverage"]] == ["partial"]
    assert [(each["severity"], each["path"]) for each in report["findings"]] == [(finding, "more/new.yaml")]


JOB = {"parallelism": "${JOBS}", "template": {"spec": {"containers": [{"name": "a"}]}}}
BROKEN = "apiVersion: core.gardener.cloud/v1beta1\nkind: Shoot\nmetadata:\n  %s\nspec: ["


@pytest.mark.parametrize(
    ("files", "state"),
    [
        ({"garden/shoots.yaml": stream(shoot(workers=[pool(maximum="${MOST}")]))}, "partial"),
        ({"garden/kustomization.yaml": "resources: [shoots.yaml, 'https://example.invalid/a/b//c']"}, "partial"),
        ({"garden/more.yaml": BROKEN % "namespace: other"}, "full"),
        ({"garden/more.yaml": stream(one("batch/v1", "Job", "a", "garden-shop", spec=JOB))}, "full"),
    ],
)
def test_which_gaps_beside_a_shoot_reach_its_account(cli, files, state):
    report = cli("--format", "json", files=garden(shoot(), inside=[], shootLimit=1) | files).json
    assert [row["state"] for row in report["coverage"]] == [state]


def test_an_unread_file_in_a_joined_project_may_hide_a_shoot(cli):
    files = garden(shoot(), inside=[], shootLimit=1, bindings=[BINDING, "garden-lab/lab"])
    report = cli("--format", "json", files=files | {"lab/new.yaml": BROKEN % "namespace: garden-lab"}).json
    assert [row["state"] for row in report["coverage"]] == ["partial"]


def test_a_shoots_folders_outside_the_path_are_not_read(findings):
    [note] = findings(garden(shoot(), inside=[], shootLimit=1), "garden")
    assert note["fix"].startswith("check the whole repository")


def test_the_account_is_named_after_the_quota_that_holds_its_request(budgets):
    idle = request("old-quota") | {"spec": {}}
    quotas = idle, request("lab-quota", reason="Growth", natGateways=9)
    bindings = [BINDING, "garden-shop/old", "garden-shop/lab"]
    [account] = accounts(budgets(garden(shoot(), *quotas, shootLimit=1, bindings=bindings)))
    assert account["name"] == "lab-quota"
    assert account["remarks"] == ["A pending request asks for natGateways 9; it is no limit until OSC applies it"]


def test_a_shoot_that_only_the_config_knows_is_in_its_own_projects_account(budgets):
    known = {
        "accounts": [{"bindings": [BINDING]}, {"bindings": ["garden-lab/lab"]}],
        "shoots": {"garden-shop/prod": ["clusters/prod"]},
    }
    assert gateways(budgets(garden(inside=[]) | {".quota-lint.yaml": json.dumps({"osc": known})})) == ["0", "1"]


def test_a_shoot_that_only_the_config_knows(budgets, findings):
    service = one("v1", "Service", "web", "shop", spec={"type": "LoadBalancer"})
    files = garden(inside=[service], shootLimit=1)
    assert (gateways(budgets(files)), levels(budgets(files), "publicLoadBalancers")[0]) == (["1"], "1")
    assert "the disks of its nodes are not counted" in findings(files)[0]["message"]
    assert "charged to no OSC account" in findings(garden(inside=[service]))[0]["message"]
