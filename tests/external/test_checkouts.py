"""`--with PATH` for another checkout, from a tenant's side and from a platform's."""

import subprocess
from pathlib import Path

import pytest

import fleets
from manifests import container, levels, limit_range, manifest, quota, template, workload
from quota_lint.render.remotes import RemoteRepository
from quota_lint.render.store import Store
from quota_lint.report.objects import dump_yaml
from support import needs, write

ADDRESS = "https://git.example.com/acme"


def text(*objects):
    return "---\n".join(map(dump_yaml, objects))


def inside(namespace, one):
    return one | {"metadata": {"name": one["metadata"]["name"], **({"namespace": namespace} if namespace else {})}}


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def beside(cli, tmp_path, monkeypatch):
    """Writes repositories side by side, and lints the first with the others."""

    def run(*arguments, **repositories):
        for name, files in repositories.items():
            git(write(tmp_path / name, files), "init")
            git(tmp_path / name, "config", "remote.origin.url", f"{ADDRESS}/{name}.git")
        own, *others = repositories
        monkeypatch.chdir(tmp_path / own)
        ran = cli(*arguments, "--format", "json", *(f"--with=../{name}" for name in others))
        assert ran.code in (0, 1), ran.err
        return ran.json

    return run


def places(report):
    return [(each["rule"], each["path"], each["clusters"]) for each in report["findings"]]


def states(report):
    return {(row["cluster"], row["namespace"]): row["state"] for row in report["coverage"]}


WEB = {"web.yaml": text(workload(replicas=5))}


def test_the_neighbours_in_a_namespace_count_and_other_namespaces_are_left_alone(beside):
    platform = {
        "team.yaml": text(quota({"cpu": "6"}), workload(name="agent", replicas=2)),
        "other.yaml": text(inside("other", quota({"cpus": "1"}))) + "# quota-lint: ignore[quota-exceeded] unused\n",
    }
    report = beside(shop=WEB, platform=platform)
    assert (places(report), states(report)) == ([("quota-exceeded", "web.yaml", ["."])], {(".", "team"): "full"})
    assert {each["path"] for each in report["findings"][0]["related"]} == {"../platform/team.yaml"}


def test_a_namespace_is_met_once_in_each_cluster_that_has_it(beside):
    platform = {f"clusters/{name}/quota.yaml": text(quota({"cpu": cap})) for name, cap in (("eu", "4"), ("us", "9"))}
    report = beside(shop=WEB, platform=platform)
    assert places(report) == [("quota-exceeded", "web.yaml", ["platform/clusters/eu"])]
    assert list(states(report)) == [("platform/clusters/eu", "team"), ("platform/clusters/us", "team")]


def test_environments_meet_their_own(beside):
    shop = {f"envs/{name}/web.yaml": text(workload(replicas=number)) for name, number in (("dev", 5), ("prod", 8))}
    platform = {
        f"clusters/{name}/q.yaml": text(quota({"cpu": cap})) for name, cap in (("dev-1", "4"), ("production", "9"))
    }
    assert places(beside(shop=shop, platform=platform)) == [("quota-exceeded", "envs/dev/web.yaml", ["envs/dev"])]


def test_a_platform_learns_whom_a_cap_breaks(beside):
    platform = {
        "q.yaml": text(quota({"cpu": "6"}), inside("books", quota({"cpu": "6"})), inside("idle", quota({"cpu": "1"})))
    }
    books = {"web.yaml": text(inside("books", workload(replicas=4)), inside("theirs", workload(replicas="many")))}
    report = beside(
        platform=platform, shop=WEB, blog={"blog.yaml": text(workload(name="blog", replicas=2))}, books=books
    )
    assert places(report) == [("quota-exceeded", "q.yaml", ["."])]
    assert [each["path"] for each in report["findings"][0]["related"]] == ["../shop/web.yaml", "../blog/blog.yaml"]
    assert states(report) == {(".", "books"): "full", (".", "idle"): "empty", (".", "team"): "full"}


def test_a_tenants_refused_pod_is_told_on_the_platforms_line(beside):
    report = beside(platform={"q.yaml": text(quota({"limits.cpu": "6"}))}, shop=WEB)
    assert places(report) == [("undeclared-quota-key", "q.yaml", ["."])]


def test_limit_ranges_apply(beside):
    shop = {"web.yaml": text(workload(replicas=4, pod=template(container())))}
    platform = {"q.yaml": text(quota({"cpu": "6"}), limit_range(defaultRequest={"cpu": "2"}))}
    assert "cpu 8 of 6" in beside(shop=shop, platform=platform)["findings"][0]["message"]


def test_a_policy_generates_the_quota_of_a_namespace_that_the_tenant_declares(beside):
    generate = {
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "name": "q",
        "namespace": "{{request.object.metadata.name}}",
    }
    match = {"any": [{"resources": {"kinds": ["Namespace"], "selector": {"matchLabels": {"size": "small"}}}}]}
    rule = {"name": "q", "match": match, "generate": generate | {"data": {"spec": {"hard": {"cpu": "4"}}}}}
    policy = {"p.yaml": text(inside("", manifest("kyverno.io/v1", "ClusterPolicy", "quotas", spec={"rules": [rule]})))}
    shop = WEB | {
        "ns.yaml": text(
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "team", "labels": {"size": "small"}}}
        )
    }
    assert places(beside(shop=shop, platform=policy)) == [("quota-exceeded", "web.yaml", ["."])]
    assert places(beside(platform=policy, shop=shop)) == [("quota-exceeded", "p.yaml", ["."])]


def test_a_quota_that_spans_namespaces_counts_the_others_too(beside):
    selector = {"labels": {"matchLabels": {"tenant": "a"}}}
    span = manifest(
        "quota.openshift.io/v1",
        "ClusterResourceQuota",
        "a",
        spec={"selector": selector, "quota": {"hard": {"cpu": "6"}}},
    )
    namespaces = [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"tenant": "a"}}}
        for name in ("team", "b")
    ]
    platform = {"all.yaml": text(inside("", span), *namespaces, inside("b", workload(replicas=2)))}
    assert places(beside(shop=WEB, platform=platform)) == [("quota-exceeded", "web.yaml", ["."])]


def test_what_the_checkout_cannot_read_makes_the_namespace_partial(beside):
    overlay = {
        "kustomization.yaml": f"namespace: team\nresources: [q.yaml, {ADDRESS}/base]",
        "q.yaml": text(quota({"cpu": "9"})),
    }
    report = beside(shop=WEB, platform=overlay)
    assert (places(report), states(report)) == ([], {(".", "team"): "partial"})


def application(path):
    spec = {
        "source": {"repoURL": f"{ADDRESS}/shop.git", "path": path},
        "destination": {"name": "eu", "namespace": "team"},
    }
    return inside("argocd", manifest("argoproj.io/v1alpha1", "Application", "shop", spec=spec))


def flux(path):
    source = manifest(
        "source.toolkit.fluxcd.io/v1",
        "GitRepository",
        "shop",
        spec={"url": f"{ADDRESS}/shop", "ref": {"branch": "main"}},
    )
    spec = {"path": path, "targetNamespace": "team", "sourceRef": {"kind": "GitRepository", "name": "shop"}}
    return source, manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "shop", spec=spec)


OVERLAYS = {
    "base/kustomization.yaml": "resources: [web.yaml]",
    "base/web.yaml": text(inside("", workload())),
    "overlays/large/kustomization.yaml": "resources: [../../base]\nreplicas: [{name: web, count: 5}]",
}
CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0",
    "chart/values.yaml": "replicas: 5",
    "chart/templates/web.yaml": text(inside("", workload(replicas=0))).replace(": 0", ": {{ .Values.replicas }}"),
}
GUARDS = quota({"cpu": "4"}), inside("other", quota({"cpu": "4"}))


@pytest.mark.parametrize(
    ("shop", "deployers", "line"),
    [
        pytest.param(OVERLAYS, flux("./overlays/large"), "overlays/large/kustomization.yaml", id="flux"),
        pytest.param(OVERLAYS, [application("overlays/large")], "overlays/large/kustomization.yaml", id="argo"),
        pytest.param(CHART, [application("chart")], "chart/templates/web.yaml", id="chart", marks=needs("helm")),
    ],
)
def test_deployers_are_followed_from_either_side(beside, shop, deployers, line):
    platform = {"clusters/eu/quotas.yaml": text(*GUARDS), "clusters/eu/shop.yaml": text(*deployers)}
    report = beside(shop=shop, platform=platform)
    assert [each[:2] for each in places(report)] == [("quota-exceeded", line)]
    assert [(namespace, state) for (_, namespace), state in states(report).items()] == [("team", "full")]
    (finding,) = beside(platform=platform, shop=shop)["findings"]
    assert (finding["path"], finding["related"][0]["path"]) == ("clusters/eu/quotas.yaml", f"../shop/{line}")
    assert "cpu 5 of 4" in finding["message"]


def test_since_reports_what_the_change_adds(beside, tmp_path):
    platform = {"q.yaml": text(quota({"cpu": "4"}))}
    beside(shop=WEB, platform=platform)
    git(tmp_path / "shop", "add", ".")
    git(tmp_path / "shop", "commit", "-m", "Start")
    assert places(beside("--since=HEAD", shop=WEB, platform=platform)) == []
    more = {"web.yaml": text(workload(replicas=6))}
    assert places(beside("--since=HEAD", shop=more, platform=platform)) == [("quota-exceeded", "web.yaml", ["."])]


def test_a_checkout_inside_the_repository_is_context_and_is_never_written(cli, tmp_path):
    files = WEB | {"platform/q.yaml": text(quota({"cpu": "4", "limit.cpu": "1"}))}
    roles = cli("coverage", "--files", "--format=json", "--with=platform", files=files).json["files"]
    assert [(each["role"], each["reason"].startswith("context")) for each in roles] == [
        ("counted", True),
        ("counted", False),
    ]
    cli("size", "--write", "--with=platform")
    cli("--fix", "--with=platform")
    assert (tmp_path / "platform/q.yaml").read_text() == files["platform/q.yaml"]


def test_the_config_names_a_repository_that_fetch_stores(cli, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("QUOTA_LINT_STORE", str(tmp_path_factory.mktemp("store")))
    config = f"clusters: {{eu: {{with: [{{git: '{ADDRESS}/platform', ref: main, path: clusters/eu}}]}}}}"
    ran = cli("--format=json", files=WEB | {".quota-lint.yaml": config})
    assert (ran.code, [each["fix"] for each in ran.json["findings"]]) == (1, ["run `quota-lint fetch`"])
    stored = Path(Store().path(RemoteRepository(f"{ADDRESS}/platform", "main")))
    write(stored, {f"clusters/{name}/q.yaml": text(quota({"cpu": "4"})) for name in ("eu", "us")})
    assert places(cli("--format=json").json) == [("quota-exceeded", "web.yaml", ["eu"])]
    for path, said in (("../..", "leads outside the repository"), ("nowhere", "does not exist in that repository")):
        assert said in cli(files={".quota-lint.yaml": config.replace("clusters/eu", path)}).err


@pytest.mark.parametrize(
    ("path", "said"), [("empty", "this checkout deploys no Kubernetes object"), (".", "holds what is checked")]
)
def test_a_checkout_that_cannot_serve(cli, path, said):
    ran = cli("--with", path, files=WEB | {"empty/README.md": "Nothing"})
    assert (ran.code, said in ran.err) == (2, True)


def test_what_is_applied_by_hand_beside_a_deployer_is_summed_with_it(beside):
    shop = {"argocd/shop.yaml": text(application("deploy")), "deploy/web.yaml": text(workload(replicas=3))}
    shop["manual/job.yaml"] = text(workload(name="tool", replicas=2))
    shop["argocd/shop.yaml"] = shop["argocd/shop.yaml"].replace("name: eu", "server: https://kubernetes.default.svc")
    platform = {"q.yaml": text(quota({"cpu": "4"}))}
    for report in (beside(shop=shop, platform=platform), beside(platform=platform, shop=shop)):
        assert ["cpu 5 of 4" in each["message"] for each in report["findings"]] == [True]


def test_overlays_with_no_namespace_are_summed_under_the_only_quota(beside):
    shop = {f"{name}/kustomization.yaml": "resources: [app.yaml]" for name in ("web", "api")}
    shop |= {f"{name}/app.yaml": text(inside("", workload(name=name, replicas=3))) for name in ("web", "api")}
    report = beside(shop=shop, platform={"q.yaml": text(quota({"cpu": "4"}))})
    assert ["cpu 6 of 4" in each["message"] for each in report["findings"]] == [True]


def test_the_hooks_of_a_checkout_still_run_in_turn(beside):
    phases = {name: {"annotations": {"argocd.argoproj.io/hook": name}} for name in ("PreSync", "PostSync")}
    jobs = [
        manifest("batch/v1", "Job", name.lower(), marks, spec={"template": template()})
        for name, marks in phases.items()
    ]
    shop = {"argocd/shop.yaml": text(application("deploy")), "deploy/jobs.yaml": text(*jobs)}
    report = beside(platform={"q.yaml": text(quota({"cpu": "1"}))}, shop=shop)
    assert (places(report), list(states(report).values())) == ([], ["full"])


def apps(*folders, replicas=1):
    """A Deployment in each folder, in the namespace that the folder's first name gives."""
    return {f"{each}/web.yaml": text(inside(each.split("/")[0], workload(replicas=replicas))) for each in folders}


def quotas(*namespaces):
    return text(*(inside(name, quota({"cpu": "4"})) for name in namespaces))


def spanning(pods):
    """A quota on the pods of `cart` and `till` together."""
    labelled = [manifest("v1", "Namespace", name, {"labels": {"team": "shop"}}) for name in ("cart", "till")]
    spec = {"selector": {"labels": {"matchLabels": {"team": "shop"}}}, "quota": {"hard": {"pods": str(pods)}}}
    return text(*labelled, inside("", manifest("quota.openshift.io/v1", "ClusterResourceQuota", "shop", spec=spec)))


def test_folders_that_meet_one_cluster_are_summed_under_a_quota_that_spans_them(beside):
    report = beside(shop=apps("cart", "till"), platform={"all.yaml": spanning(1)})
    assert places(report) == [("quota-exceeded", "cart/web.yaml", ["platform"])]


def pods(report):
    return sorted(int(levels(each, "pods")[0]) for each in report["budgets"] if each["name"])


ENVIRONMENTS = apps("cart/dev") | apps("cart/prod", replicas=2)
SHARED = apps("till", replicas=10)


@pytest.mark.parametrize("own", ["shop", "platform"])
@pytest.mark.parametrize(
    ("shop", "folders", "expected"),
    [
        (ENVIRONMENTS | SHARED, ["."], [11, 12]),
        (ENVIRONMENTS | SHARED, ["clusters/dev", "clusters/prod"], [11, 12]),
        (ENVIRONMENTS | apps("till/prod", replicas=10) | apps("till/stage", replicas=20), ["."], [1, 12, 20]),
        (apps("cart/blue") | apps("cart/green", replicas=2) | SHARED, ["."], [11, 12]),
    ],
)
def test_a_quota_that_spans_namespaces_sums_all_that_are_not_alternatives(beside, own, shop, folders, expected):
    sides = {"shop": shop, "platform": {f"{folder}/all.yaml": spanning(99) for folder in folders}}
    assert pods(beside("size", **{own: sides[own]} | sides)) == expected


def test_such_folders_are_one_cluster_for_each_that_they_meet(beside):
    platform = {f"clusters/{name}/quotas.yaml": quotas("cart", "till") for name in ("eu", "us")}
    report = beside(shop=apps("cart", "till"), platform=platform)
    assert list(states(report)) == [
        (f"platform/clusters/{at}", name) for at in ("eu", "us") for name in ("cart", "till")
    ]


def test_such_folders_are_one_cluster_for_each_environment(beside):
    shop = apps("cart/dev", "till/dev") | apps("cart/prod", "till/prod", replicas=5)
    report = beside(shop=shop, platform={"quotas.yaml": quotas("cart", "till")})
    assert {cluster for cluster, _ in states(report)} == {"dev with platform", "prod with platform"}
    assert places(report) == [
        ("quota-exceeded", f"{name}/prod/web.yaml", ["prod with platform"]) for name in ("cart", "till")
    ]


def test_folders_with_rival_classes_stay_apart(beside):
    rival = text(inside("", manifest("scheduling.k8s.io/v1", "PriorityClass", "usual", value=1)))
    shop = apps("cart", "till") | {f"{name}/class.yaml": rival for name in ("cart", "till")}
    report = beside(shop=shop, platform={"quotas.yaml": quotas("cart", "till")})
    assert list(states(report)) == [("cart", "cart"), ("till", "till")]


def test_a_checkouts_folders_are_one_cluster_for_an_overlay_that_meets_them_all(beside):
    shop = apps("cart", "till") | {"kustomization.yaml": "resources: [cart/web.yaml, till/web.yaml]"}
    report = beside(shop=shop, platform={f"{name}/quota.yaml": quotas(name) for name in ("cart", "till")})
    assert states(report) == {(".", "cart"): "full", (".", "till"): "full"}


@pytest.mark.parametrize(
    ("names", "clusters"), [(("dev", "prod"), ["dev", "prod"]), (("blue", "green"), ["cart/blue", "cart/green"])]
)
def test_each_sum_under_a_quota_that_spans_namespaces_is_named_for_what_sets_it_apart(beside, names, clusters):
    report = beside(shop=apps("till", *(f"cart/{name}" for name in names)), platform={"all.yaml": spanning(2)})
    assert states(report) == {(f"{at} with platform", name): "full" for at in clusters for name in ("cart", "till")}


@pytest.mark.parametrize("own", ["shop", "platform"])
def test_a_capsule_tenant_sums_a_folder_with_each_environment(beside, own):
    spec = {"resourceQuotas": {"items": [{"hard": {"pods": "11"}}]}}
    tenant = inside("", manifest("capsule.clastix.io/v1beta2", "Tenant", "shop", spec=spec))
    marks = {"labels": {"capsule.clastix.io/tenant": "shop"}}
    platform = {"all.yaml": text(tenant, *(manifest("v1", "Namespace", name, marks) for name in ("cart", "till")))}
    sides = {"shop": ENVIRONMENTS | SHARED, "platform": platform}
    found = beside(**{own: sides[own]} | sides)["findings"]
    assert ["pods 12 of 11" in each["message"] for each in found if each["severity"] == "error"] == [True]


def test_a_folder_with_no_environment_meets_the_namesakes_of_its_neighbours(beside):
    platform = {f"clusters/{name}/quotas.yaml": quotas("cart", "till") for name in ("dev", "prod")}
    assert places(beside(shop=ENVIRONMENTS | SHARED, platform=platform)) == [
        ("quota-exceeded", "till/web.yaml", [f"till with platform/clusters/{name}" for name in ("dev", "prod")])
    ]


def test_a_folder_meets_the_quotas_that_lie_beside_its_namesake(beside):
    shop = {"envs/prod/all.yaml": "---\n".join((apps("cart") | SHARED).values())}
    platform = {"cart/prod/quota.yaml": quotas("cart"), "till/quota.yaml": quotas("till")}
    assert places(beside(shop=shop, platform=platform)) == [("quota-exceeded", "envs/prod/all.yaml", ["envs/prod"])]


@pytest.mark.parametrize(
    ("namesake", "other", "config"),
    [
        ("prod", "cart/big", ""),
        ("eu", "till", ""),
        ("prod", "till", "clusters: {prod: {nodes: 3}}"),
        ("prod", "till", "clusters: {till: {nodes: 3}}"),
    ],
)
def test_a_namesake_is_kept_from_an_alternative_and_from_another_cluster(beside, namesake, other, config):
    shop = apps(f"cart/{namesake}") | apps(other, replicas=10) | {".quota-lint.yaml": config}
    assert places(beside(shop=shop, platform={f"clusters/{namesake}/quotas.yaml": quotas("cart", "till")})) == []


def test_a_quota_that_spans_namespaces_does_not_sum_two_clusters_of_the_config(beside):
    config = {".quota-lint.yaml": "clusters: {eu: {paths: [cart]}, us: {paths: [till]}}"}
    assert pods(beside("size", shop=apps("cart") | SHARED | config, platform={"all.yaml": spanning(99)})) == [1, 10]


def test_what_one_folder_cannot_show_leaves_the_sum_partial(beside):
    shop = apps("cart", "till") | {"till/job.yaml.tpl": text(inside("till", workload(name="job")))}
    assert states(beside(shop=shop, platform={"all.yaml": spanning(9)}))["platform", "till"] == "partial"


def test_a_folder_meets_only_its_namesake_in_one_checkout_and_is_free_in_another(beside):
    platform = {f"clusters/{name}/quota.yaml": text(quota({"cpu": cap})) for name, cap in (("eu", "6"), ("us", "1"))}
    blog = {"blog.yaml": text(workload(name="blog", replicas=2))}
    [finding] = beside(shop={"eu/web.yaml": WEB["web.yaml"]}, platform=platform, blog=blog)["findings"]
    assert (finding["clusters"], "cpu 7 of 6" in finding["message"]) == (["eu"], True)


def test_quotas_for_one_namespace_each_meet_a_folder_once(beside):
    shop = ENVIRONMENTS | apps("till/prod", "till/stage", "desk")
    assert pods(beside("size", platform={"all.yaml": quotas("cart", "till", "desk")}, shop=shop)) == [1, 1, 1, 1, 2]


@pytest.mark.parametrize(("clusters", "expected"), [(["eu"], {"eu": 11}), (["eu", "us"], {"eu": 11, "us": 11})])
def test_a_spanning_quota_sums_a_folder_that_is_applied_by_hand_with_each_cluster_of_flux(beside, clusters, expected):
    shop = (
        apps("cart")
        | apps("till", replicas=10)
        | {f"{name}/apps.yaml": fleets.flux("apps", "./cart") for name in clusters}
    )
    budgets = beside("size", shop=shop, platform={"all.yaml": spanning(99)})["budgets"]
    assert {each["cluster"]: int(each["keys"]["pods"]["steady"]) for each in budgets} == expected
