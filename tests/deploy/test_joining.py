import pytest

from fleets import (
    app,
    application,
    application_set,
    application_spec,
    causes,
    chart,
    config_map,
    flux,
    gaps,
    landed,
    limit_range,
    manifest,
    overlay,
    quota,
    resolve,
)
from support import needs


def kustomized(files):
    return files | {f"{path.rpartition('/')[0]}/kustomization.yaml": overlay("all.yaml") for path in files}


@pytest.fixture(params=[dict, kustomized])
def folders(request, repo):
    """Resolves {folder: manifests}, as plain folders and as overlays."""
    return lambda contents: resolve(repo, request.param({f"{name}/all.yaml": text for name, text in contents.items()}))


@pytest.mark.parametrize("namespace", ["shop", ""])
def test_one_quota_gathers_the_workloads_of_its_namespace(folders, namespace):
    fleet = folders(
        {"platform": quota(namespace=namespace), "apps/a": app("a", namespace), "apps/b": app("b", namespace)}
    )
    assert landed(fleet, namespace) == {"platform": "a b quota"}
    assert "apps/a" in fleet.clusters[0].inferred[namespace]


def test_alternatives_are_never_summed(folders):
    fleet = folders({"blue": app("web") + app("b"), "green": app("web") + app("g"), "platform": quota()})
    assert landed(fleet) == {"blue": "b quota web", "green": "g quota web"}


def test_environments_are_alternatives_even_when_their_names_differ(folders):
    fleet = folders({"envs/dev": app("web-dev"), "envs/prod": app("web-prod"), "platform": quota()})
    assert landed(fleet) == {"envs/dev": "quota web-dev", "envs/prod": "quota web-prod"}


def test_two_folders_with_their_own_quotas_stay_apart(folders):
    fleet = folders({"a": quota("qa1") + app("a"), "b": quota("qb") + app("b")})
    assert landed(fleet) == {"a": "a qa1", "b": "b qb"}
    assert causes(fleet) == []


def test_quotas_and_overlays_pair_by_a_shared_name(folders):
    contents = {f"apps/{name}/{place}": app(name) for name in "ab" for place in ("east", "west")}
    fleet = folders(contents | {"quotas/east": quota("e"), "quotas/west": quota("w"), "defaults": limit_range()})
    assert landed(fleet) == {"quotas/east": "a b e limits", "quotas/west": "a b limits w"}


def test_a_quota_pairs_with_every_region_of_its_environment(folders):
    contents = {f"apps/{name}": app("web") for name in ("prod-eu", "prod-us", "dev")}
    fleet = folders(contents | {"quotas/production": quota("big"), "quotas/dev": quota("small")})
    assert landed(fleet) == {"apps/dev": "small web", "apps/prod-eu": "big web", "apps/prod-us": "big web"}


def test_the_only_quota_stays_out_of_another_environment(folders):
    fleet = folders({"apps/dev": app("web"), "apps/prod": app("web"), "quotas/prod": quota()})
    assert landed(fleet) == {"apps/dev": "web", "apps/prod": "quota web"}


def test_a_loose_quota_goes_to_the_overlay_that_has_none(folders):
    fleet = folders({"overlays/dev": app("web") + quota("own"), "overlays/prod": app("web"), "quotas/prod": quota()})
    assert landed(fleet) == {"overlays/dev": "own web", "overlays/prod": "quota web"}


def test_quotas_that_cannot_be_paired_are_reported(folders):
    fleet = folders({"apps": app("web"), "quotas/small": quota("s"), "quotas/large": quota("l")})
    assert landed(fleet) == {"apps": "web"}
    assert sorted(one.name for one in fleet.undeployed) == ["l", "s"]
    assert [(gap.cause, gap.holds_quota) for gap in gaps(fleet)] == [("unpaired quota", True)] * 2


def test_workloads_that_cannot_be_paired_are_reported(folders):
    fleet = folders({"envs/dev": quota() + app("web"), "envs/prod": quota() + app("web"), "cache": app("cache")})
    assert landed(fleet) == {"cache": "cache", "envs/dev": "quota web", "envs/prod": "quota web"}
    assert [[gap.cause for gap in cluster.gaps] for cluster in fleet.clusters] == [[], *[["unpaired workloads"]] * 2]


def test_a_limit_range_that_cannot_be_paired_may_hold_the_defaults(folders):
    fleet = folders({"apps": app("web") + quota(), "small": limit_range(), "large": limit_range()})
    assert [gap.hides_defaults for gap in fleet.clusters[0].gaps] == [True]


def test_a_quota_that_meets_nothing_is_a_cluster_with_no_workloads(folders):
    assert landed(folders({"platform": quota(), "apps": app("web", "other")})) == {"platform": "quota"}


def test_each_namespace_of_a_platform_folder_joins_by_itself(folders):
    fleet = folders({"platform": quota("q1", "one") + quota("q2", "two"), "a": app("a", "one"), "b": app("b", "two")})
    assert (landed(fleet, "one"), landed(fleet, "two")) == ({"a": "a q1"}, {"b": "b q2"})


def test_a_namespace_object_follows_its_namespace_and_is_no_collision(folders):
    declared = manifest("v1", "Namespace", "shop")
    fleet = folders({"a": declared + app("a"), "b": declared + app("b"), "platform": quota()})
    assert landed(fleet) == {"platform": "a b quota"}
    assert [one.name for cluster in fleet.clusters if cluster.name == "platform" for one in cluster.cluster_scoped] == [
        "shop"
    ]


def test_a_cluster_wide_quota_gathers_every_namespace(folders):
    wide = manifest("quota.openshift.io/v1", "ClusterResourceQuota", "wide")
    contents = {"platform": wide, "namespaces": manifest("v1", "Namespace", "shop"), "other": app("other", "two")}
    fleet = folders(contents | {"web/dev": app("web"), "web/prod": app("web")})
    assert [cluster.name for cluster in fleet.clusters] == ["web/dev", "web/prod"]
    for cluster in fleet.clusters:
        assert sorted(cluster.namespaces) == ["shop", "two"]
        assert sorted(one.name for one in cluster.cluster_scoped) == ["shop", "wide"]


def test_one_folder_may_hold_alternative_files(repo):
    fleet = resolve(repo, {"small.yaml": app("web"), "large.yaml": app("web"), "quota.yaml": quota() + app("db")})
    assert landed(fleet) == {"large.yaml": "db quota web", "small.yaml": "db quota web"}


def test_files_of_one_folder_pair_by_environment(repo):
    files = {f"k8s/quota-{name}.yaml": quota(name) for name in ("dev", "prod")}
    files |= {f"k8s/web-{name}.yaml": app(f"web-{name}") for name in ("dev", "prod")}
    fleet = resolve(repo, files | {"k8s/db.yaml": app("db")})
    assert sorted(landed(fleet).values()) == ["db dev web-dev", "db prod web-prod"]


def test_files_that_repeat_a_config_map_are_summed(repo):
    common = config_map("common", "shop")
    assert landed(resolve(repo, {"a.yaml": common + app("a"), "b.yaml": common + app("b")})) == {".": "a b common"}


def test_plain_manifests_that_name_its_namespace_are_summed_with_an_overlay(repo):
    files = kustomized({"app/all.yaml": quota() + app("web")}) | {"tools/debug.yaml": app("debug")}
    fleet = resolve(repo, files)
    assert (landed(fleet), causes(fleet)) == ({"app": "debug quota web"}, [])


def test_a_loose_quota_beneath_an_overlay_joins_it(repo):
    files = {"kustomization.yaml": overlay("web.yaml"), "web.yaml": app("web"), "platform/quota.yaml": quota()}
    assert landed(resolve(repo, files | {"spare/pod.yaml": app("spare")})) == {".": "quota web"}


def test_stated_clusters_win_and_the_rest_is_inferred(repo):
    files = {
        ".quota-lint.yaml": "clusters:\n  one: {paths: [apps/blue, quotas/large], nodes: 3}",
        "apps/blue/web.yaml": app("web"),
        "apps/green/web.yaml": app("web", image="web"),
        "quotas/large/quota.yaml": quota("large"),
        "quotas/small/quota.yaml": quota("small"),
    }
    fleet = resolve(repo, files)
    assert landed(fleet) == {"one": "large web", "apps/green": "small web"}
    assert [cluster.nodes for cluster in fleet.clusters] == [None, 3]
    assert landed(resolve(repo, files, "apps/green")) == {"apps/green": "web"}


def test_the_folders_of_a_shoot_are_a_cluster(repo):
    config = "osc:\n  shoots:\n    garden-shop/prod: [prod]"
    shoot = manifest("core.gardener.cloud/v1beta1", "Shoot", "prod", "garden-shop")
    fleet = resolve(repo, {".quota-lint.yaml": config, "prod/a/web.yaml": app("web"), "garden/shoot.yaml": shoot})
    assert (landed(fleet), landed(fleet, "garden-shop")) == ({"garden-shop/prod": "web"}, {"garden": "prod"})


def test_a_named_namespace_is_one_even_with_no_quota(folders):
    fleet = folders({"a": app("a") + app("x", ""), "b": app("b") + app("z", "")})
    assert (landed(fleet), landed(fleet, "")) == ({"a": "a b"}, {"a": "x", "b": "z"})


def test_patches_that_no_overlay_lists_are_left_out(repo):
    files = {"app/kustomization.yaml": overlay("web.yaml", namespace="shop"), "app/web.yaml": app("web", "")}
    files |= {"platform/quota.yaml": quota(), "patches/web.yaml": app("web", ""), "out/all.yaml": app("web") + quota()}
    fleet = resolve(repo, files)
    assert (landed(fleet), landed(fleet, ""), causes(fleet)) == ({"app": "quota web"}, {}, ["quota not deployed"])
    assert "out" in landed(resolve(repo, files, "app", "out"))


def test_an_app_may_be_called_docs(folders):
    assert landed(folders({"platform": quota(), "apps/docs": app("site"), "docs": app("pod")})) == {
        "apps/docs": "quota site"
    }


def capping(name, **spec):
    return manifest("v1", "ResourceQuota", name, "shop", spec=spec)


@pytest.mark.parametrize("spec", [{"hard": {"cpu": 2}}, {"hard": {"pods": 2}, "scopes": ["BestEffort"]}])
def test_quotas_that_cap_different_things_both_apply(folders, spec):
    fleet = folders({"apps": app("web"), "quotas/a": quota("a"), "quotas/b": capping("b", **spec)})
    assert (landed(fleet), causes(fleet)) == ({"apps": "a b web"}, [])


def test_two_spellings_of_one_key_are_alternatives(folders):
    quotas = {"small": capping("s", hard={"cpu": 1}), "large": capping("l", hard={"requests.cpu": 9})}
    assert landed(folders(quotas | {"apps": app("web")})) == {"apps": "web"}


def test_quotas_of_two_environments_are_alternatives_whatever_they_cap(folders):
    fleet = folders({"apps": app("web"), "quotas/dev": quota("d"), "quotas/prod": capping("p", hard={"cpu": 2})})
    assert (landed(fleet), causes(fleet)) == ({"apps": "web"}, ["unpaired quota"] * 2)


def test_a_loose_quota_adds_to_an_apps_own(folders):
    fleet = folders({"apps": app("web") + quota("own"), "platform": capping("compute", hard={"cpu": 2})})
    assert landed(fleet) == {"apps": "compute own web"}


def test_a_quota_is_loose_beside_what_runs_no_pod(repo):
    wiring = manifest("external-secrets.io/v1", "ExternalSecret", "token", "shop")
    files = {"clusters/prod/web.yaml": flux("web", "./web"), "web/web.yaml": app("web")}
    fleet = resolve(repo, files | {"tenants/shop.yaml": quota() + wiring})
    assert landed(fleet) == {"clusters/prod": "quota token web"}


def test_a_bundle_is_an_alternative_to_the_files_that_it_repeats(repo):
    files = {"k8s/a.yaml": app("a"), "k8s/b.yaml": app("b"), "k8s/all.yaml": app("a") + app("b") + app("c")}
    assert landed(resolve(repo, files)) == {"k8s": "a b", "k8s/all.yaml": "a b c"}


@needs("helm")
def test_an_apps_chart_is_not_summed_with_its_plain_manifests(repo):
    files = chart("helm/shop", web=app("{{ .Release.Name }}-web", ""))
    fleet = resolve(repo, files | {"k8s/all.yaml": quota(namespace="") + app("web", "")})
    assert landed(fleet, "") == {"helm/shop": "shop-web", "k8s": "quota web"}


@pytest.mark.parametrize(
    "stranded",
    [
        {"app/quota.yaml": quota()},
        {"spare/quota.yaml": quota(), "spare/kustomization.yaml": overlay("quota.yaml", kind="Component")},
    ],
)
def test_a_quota_that_nothing_lists_gets_a_note(repo, stranded):
    fleet = resolve(repo, kustomized({"app/all.yaml": app("web")}) | stranded | {"examples/quota.yaml": quota()})
    assert (landed(fleet), causes(fleet)) == ({"app": "web"}, ["quota not deployed"])


def test_an_environment_keeps_a_quota_from_a_folder_that_shares_its_region(folders):
    contents = {"apps/dev/east": app("web"), "apps/dev/west": app("web"), "quotas/prod/east": quota()}
    assert landed(folders(contents)) == {"apps/dev/east": "web", "apps/dev/west": "web"}


def test_neither_of_two_equally_likely_quotas_is_chosen(folders):
    contents = {"apps/east": app("web"), "apps/west": app("web"), "a/east": quota("a"), "b/east": quota("b")}
    assert landed(folders(contents))["apps/east"] == "web"


def test_a_broken_overlay_with_its_own_quota_stays_out_of_its_neighbours(repo):
    files = kustomized({"blue/all.yaml": quota() + app("web"), "green/all.yaml": quota() + app("web")})
    fleet = resolve(repo, files | {"green/kustomization.yaml": overlay("all.yaml", "missing.yaml")})
    assert {cluster.name: len(cluster.gaps) for cluster in fleet.clusters} == {"blue": 0, "green": 1}


def test_a_base_that_nothing_includes_is_not_summed_with_a_complete_overlay(repo):
    files = kustomized({"shop/all.yaml": quota() + app("web"), "extras/base/all.yaml": app("extra")})
    assert landed(resolve(repo, files))["shop"] == "quota web"


def test_a_cluster_has_the_environment_of_the_paths_that_it_deploys(repo):
    files = {f"clusters/{name}/apps.yaml": flux("apps", f"./apps/{to}") for name, to in (("a", "dev"), ("b", "prod"))}
    files |= {f"apps/{name}/web.yaml": app("web") for name in ("dev", "prod")} | {"quotas/prod/all.yaml": quota()}
    assert landed(resolve(repo, files)) == {"clusters/a": "web", "clusters/b": "quota web"}


def test_an_app_that_is_commented_out_is_not_followed_where_no_folder_names_a_cluster(repo):
    files = {
        "flux/cluster/root.yaml": flux("root", "./apps"),
        "apps/kustomization.yaml": "resources:\n  - one\n  # - two\n",
        "apps/one/app/quota.yaml": quota(),
    }
    for name in ("one", "two"):
        files[f"apps/{name}/kustomization.yaml"] = overlay("ks.yaml")
        files[f"apps/{name}/ks.yaml"] = flux(name, f"./apps/{name}/app")
        files[f"apps/{name}/app/app.yaml"] = app(name)
    assert list(landed(resolve(repo, files)).values()) == ["one quota"]


def claim(name="data"):
    return manifest("v1", "PersistentVolumeClaim", name, "shop")


@pytest.mark.parametrize(("shared", "count"), [(claim(), 2), (config_map("common", "shop"), 1)])
def test_overlays_that_hold_only_claims_are_alternatives_if_they_share_one(repo, shared, count):
    files = kustomized({"blue/all.yaml": shared + claim("b"), "green/all.yaml": shared + claim("g")})
    assert len(landed(resolve(repo, files))) == count


def test_plain_files_that_repeat_a_claim_are_summed(repo):
    assert landed(resolve(repo, {"a.yaml": claim() + claim("a"), "b.yaml": claim() + claim("b")})) == {".": "a b data"}


def test_jobs_with_generated_names_make_no_alternatives(repo):
    job = "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: run-, namespace: shop}\nspec: {parallelism: %d}"
    fleet = resolve(repo, {"a/job.yaml": job % 1, "b/job.yaml": job % 2, "platform/quota.yaml": quota()})
    assert ([len(cluster.namespaces["shop"]) for cluster in fleet.clusters], causes(fleet)) == ([3], [])


def test_classes_go_with_each_namespace_of_their_folder_and_other_cluster_objects_stay(folders):
    wide = manifest("scheduling.k8s.io/v1", "PriorityClass", "high") + manifest("v1", "Namespace", "spare")
    wide += manifest("rbac.authorization.k8s.io/v1", "ClusterRole", "shop")
    fleet = folders({"platform": quota() + wide, "apps": app("web")})
    found = {cluster.name: sorted(one.name for one in cluster.cluster_scoped) for cluster in fleet.clusters}
    assert found == {"apps": ["high"], "platform": ["high", "shop", "spare"]}


def test_each_gap_of_a_folder_follows_its_own_namespace(repo):
    files = {f"apps/{name}.yaml": app(name, name) + "a: [" for name in ("one", "two")}
    files |= {"apps/both.yaml": app("a", "one") + app("b", "two") + "a: ["}
    fleet = resolve(repo, files | {"web/all.yaml": quota("q", "one") + app("web", "one")})
    found = {each.name: {(gap.origin.path, *gap.namespaces) for gap in each.gaps} for each in fleet.clusters}
    assert found == {
        "web": {("apps/one.yaml", "one"), ("apps/both.yaml", "one")},
        "apps": {("apps/two.yaml", "two"), ("apps/both.yaml", "two")},
    }


def service(kind, port):
    return manifest("v1", "Service", "web", "shop", spec={"type": kind, "ports": [{"port": port}]})


@pytest.mark.parametrize(
    ("one", "other", "matters"),
    [
        (service("ClusterIP", 1), service("ClusterIP", 2), False),
        (service("LoadBalancer", 1), service("ClusterIP", 1), True),
        (*(manifest("networking.k8s.io/v1", "Ingress", "web", "shop", spec={"a": n}) for n in (1, 2)), False),
        (*(manifest("v1", "PersistentVolumeClaim", "web", "shop", spec={"a": n}) for n in (1, 2)), True),
        (app("web"), manifest("apps/v1", "Deployment", "web", "shop", spec=[1]), False),
    ],
)
def test_an_object_that_is_deployed_twice_is_a_gap_if_a_quota_may_see_a_difference(repo, one, other, matters):
    entry = {"clusters/prod/apps.yaml": flux("a", "./a") + flux("b", "./b")}
    fleet = resolve(repo, entry | {"a/all.yaml": one, "b/all.yaml": other})
    told = [("a and b both deploy", False)] * matters
    assert [(gap.message[:19], gap.hides_defaults) for gap in gaps(fleet)] == told


def test_a_folder_runs_workloads_only_in_the_namespaces_that_they_name(folders):
    contents = {"platform": quota() + app("agent", "ops"), "blue": app("web"), "green": app("web")}
    fleet = folders(contents | {"more": limit_range() + app("other", "ops")})
    assert landed(fleet) == {"blue": "limits quota web", "green": "limits quota web"}


def test_a_folder_that_cannot_be_read_is_an_alternative_like_any_other(repo):
    files = {"envs/dev/web.yaml": app("web") + "a: [", "envs/prod/web.yaml": app("web"), "platform/quota.yaml": quota()}
    assert landed(resolve(repo, files)) == {"envs/dev": "quota", "envs/prod": "quota web"}


def test_a_template_beside_a_loose_quota_leaves_it_loose(repo):
    files = {"clusters/prod/web.yaml": flux("web", "./web"), "web/web.yaml": app("web")}
    files |= {"platform/quota.yaml": quota(), "platform/job.yaml.tpl": app("job")}
    files |= {"clusters/main/web.yaml": files["clusters/prod/web.yaml"]}
    assert landed(resolve(repo, files)) == {"clusters/main": "quota web", "clusters/prod": "quota web"}


def test_a_quota_meets_what_it_counts_where_nothing_runs(folders):
    assert landed(folders({"platform": quota(), "data": claim()})) == {"data": "data quota"}


def test_a_quota_in_a_broken_file_reaches_the_workloads_of_other_folders(repo):
    fleet = resolve(repo, {"platform/quota.yaml": quota() + "a: [", "apps/web.yaml": app("web")})
    assert [(len(cluster.gaps), list(cluster.namespaces)) for cluster in fleet.clusters] == [(1, ["shop"])]


def test_the_name_of_a_cluster_gives_its_environment_before_its_paths_do(repo):
    files = {f"clusters/{name}/apps.yaml": flux("apps", "./envs/prod") for name in ("web-stage", "other")}
    files |= {"envs/prod/web.yaml": app("web"), "quotas/prod/all.yaml": quota()}
    assert landed(resolve(repo, files)) == {"clusters/other": "quota web", "clusters/web-stage": "web"}


def test_a_folder_with_its_own_quota_is_not_summed_with_a_deployed_one_that_caps_other_keys(repo):
    files = {"argocd/shop.yaml": application("shop", "shop"), "shop/all.yaml": quota() + app("web")}
    fleet = resolve(
        repo, files | {"lab/all.yaml": capping("cpu", hard={"cpu": 1}) + app("lab"), "tools/a.yaml": claim()}
    )
    assert (landed(fleet)["argocd"], "web" in landed(fleet)["lab"]) == ("data quota web", False)


def test_a_cluster_wide_quota_of_a_cluster_counts_workloads_that_are_applied_by_hand(repo):
    wide = manifest("quota.openshift.io/v1", "ClusterResourceQuota", "wide")
    files = {"clusters/prod/apps.yaml": flux("apps", "./apps"), "apps/all.yaml": wide + app("web")}
    assert landed(resolve(repo, files | {"tools/debug.yaml": app("debug")})) == {"clusters/prod": "debug web"}


@pytest.mark.parametrize(("layout", "expected"), [(dict, "debug quota web"), (kustomized, "quota web")])
def test_an_overlay_with_a_quota_and_no_namespace_takes_in_no_workloads(repo, layout, expected):
    files = layout({"app/all.yaml": quota(namespace="") + app("web", "")}) | {"tools/debug.yaml": app("debug", "")}
    assert landed(resolve(repo, files), "")["app"] == expected


def test_what_is_deployed_with_a_quota_and_no_namespace_takes_in_no_workloads(repo):
    files = {"argocd/app.yaml": application("app", "app", ""), "app/all.yaml": quota(namespace="") + app("web", "")}
    files |= {"argocd2/more.yaml": application("more", "more", ""), "more/all.yaml": app("more", "")}
    assert landed(resolve(repo, files), "") == {"argocd": "quota web", "argocd2": "more"}


@needs("helm")
def test_a_chart_with_no_namespace_meets_a_loose_quota(repo):
    files = chart("web", all=app("web", "")) | {"quotas/all.yaml": quota(namespace="")}
    assert landed(resolve(repo, files), "") == {"web": "quota web"}


@needs("helm")
def test_a_chart_with_a_quota_alone_is_for_the_workloads_of_others(repo):
    files = chart("platform", all=quota(namespace="")) | {"k8s/all.yaml": app("web", "") + limit_range(namespace="")}
    assert list(landed(resolve(repo, files), "").values()) == ["limits quota web"]


@needs("helm")
def test_a_chart_that_repeats_one_of_several_workloads_is_an_alternative(repo):
    files = chart("shop", all=app("shop-web")) | {"k8s/all.yaml": quota() + app("web") + app("db")}
    assert landed(resolve(repo, files)) == {"k8s": "db quota web", "shop": "quota shop-web"}


@needs("helm")
def test_a_chart_that_is_deployed_is_summed_whatever_its_workloads_are_called(repo):
    files = chart("shop", all=app("shop-web")) | {"argocd/shop.yaml": application("shop", "shop")}
    files |= {"more/web.yaml": application("web", "web"), "web/all.yaml": quota() + app("web")}
    assert list(landed(resolve(repo, files)).values()) == ["quota shop-web web"]


@pytest.mark.parametrize(("own", "base"), [(dict, kustomized), (kustomized, dict)])
def test_a_folder_named_base_is_summed_unless_both_are_overlays(repo, own, base):
    files = own({"shop/all.yaml": quota() + app("web")}) | base({"extras/base/all.yaml": app("extra")})
    assert list(landed(resolve(repo, files)).values()) == ["extra quota web"]


@pytest.mark.parametrize("held", [limit_range(), capping("cpu", hard={"cpu": 1}) + app("extra")])
def test_a_base_with_a_quota_or_only_defaults_joins_a_complete_overlay(repo, held):
    files = kustomized({"shop/all.yaml": quota() + app("web"), "extras/base/all.yaml": held, "db/all.yaml": app("db")})
    [names] = landed(resolve(repo, files)).values()
    assert {"limits", "cpu"} & set(names.split())


@needs("helm")
def test_a_chart_of_defaults_joins_a_folder_with_no_namespace(repo):
    files = chart("defaults", all=limit_range(namespace="")) | {"k8s/all.yaml": quota(namespace="") + app("web", "")}
    assert landed(resolve(repo, files), "") == {"k8s": "limits quota web"}


def test_an_overlay_named_like_a_base_is_summed_where_no_overlay_has_the_quota(repo):
    files = kustomized({"apps/base/all.yaml": app("web")}) | {"caps/all.yaml": quota(), "k8s/all.yaml": app("db")}
    assert landed(resolve(repo, files)) == {"caps": "db quota web"}


@needs("helm")
def test_a_chart_with_no_namespace_is_summed_under_a_quota_that_has_no_workloads_of_its_own(repo):
    files = {"caps/all.yaml": quota(namespace=""), "k8s/all.yaml": app("db", "")} | chart("web", all=app("web", ""))
    assert landed(resolve(repo, files), "") == {"caps": "db quota web"}


def test_overlays_with_no_namespace_take_no_workloads_from_the_folder_above(repo):
    files = kustomized({f"k8s/{name}/all.yaml": quota(namespace="") + app("web", "") for name in ("dev", "prod")})
    expected = {"k8s/dev": "quota web", "k8s/prod": "quota web", "k8s": "db"}
    assert landed(resolve(repo, files | {"k8s/db.yaml": app("db", "")}), "") == expected


def test_an_application_that_only_declares_the_namespace_does_not_keep_workloads_from_its_quota(repo):
    files = {"argocd/a.yaml": application("ns", "ns") + application("caps", "caps", to={"name": "main"})}
    files |= {"ns/all.yaml": manifest("v1", "Namespace", "shop"), "caps/all.yaml": quota(), "web/all.yaml": app("web")}
    assert landed(resolve(repo, files))["main"] == "quota web"


def test_a_cluster_with_a_quota_takes_no_folder_with_its_own_beside_a_quota_that_spans_namespaces(repo):
    files = {"clusters/main/a.yaml": flux("a", "./a"), "a/all.yaml": quota() + app("web")}
    files |= {"wide/all.yaml": manifest("quota.openshift.io/v1", "ClusterResourceQuota", "wide")}
    fleet = resolve(repo, files | {"lab/all.yaml": quota("lab", "lab") + app("db")})
    assert landed(fleet)["clusters/main"] == "quota web"


def test_context_leaves_a_quota_that_names_no_namespace_where_it_is(cli):
    files = {"web/all.yaml": app("web", ""), "caps/all.yaml": quota(namespace=""), "context/a.yaml": quota("far")}
    rows = cli("--format", "json", "--with", "context/a.yaml", files=files).json["coverage"]
    assert [(row["cluster"], row["namespace"]) for row in rows] == [("web", "")]


def test_a_deployer_with_one_broken_overlay_still_takes_in_workloads(repo):
    files = {"flux/all.yaml": flux("a", "./a") + flux("caps", "./caps"), "caps/all.yaml": quota()}
    files |= {"a/kustomization.yaml": overlay("all.yaml", "gone.yaml"), "a/all.yaml": quota("a")}
    assert landed(resolve(repo, files | {"web/all.yaml": app("web")})) == {"flux": "quota web"}


def test_a_base_beside_an_overlay_with_a_quota_is_lent_no_other_quota(repo):
    cpu = manifest("v1", "ResourceQuota", "cpu", "shop", spec={"hard": {"cpu": 1}})
    files = kustomized({"apps/prod/all.yaml": quota() + app("web"), "base/all.yaml": app("db")})
    fleet = resolve(repo, files | {"caps/dev/all.yaml": cpu, "caps/prod/all.yaml": cpu})
    assert landed(fleet) == {"apps/prod": "cpu quota web", "base": "db"}


def test_objects_with_generated_names_are_not_deployed_twice(repo):
    job = "{apiVersion: batch/v1, kind: Job, metadata: {generateName: a-, namespace: shop}, spec: {parallelism: %d}}"
    files = {"argocd/a.yaml": application("a", "a", to={"name": "m"}) + application("b", "b", to={"name": "m"})}
    files |= {"a/all.yaml": app("web", replicas=1) + job % 1, "b/all.yaml": app("web", replicas=2) + job % 2}
    assert [gap.message for gap in gaps(resolve(repo, files))] == [
        "a and b both deploy Deployment web, and only the latter is checked"
    ]


def test_a_cycle_is_reported_only_in_the_cluster_that_runs_it(repo):
    apps = application("a", "a") + application("web", "web", to={"name": "east"})
    files = {"argocd/root.yaml": application("root", "b"), "b/all.yaml": apps, "web/all.yaml": app("web")}
    fleet = resolve(repo, files | {"a/all.yaml": application("root", "b")})
    assert [each.name for each in fleet.clusters if each.gaps] == ["argocd"]


def test_applications_are_not_joined_to_a_quota_beside_them_that_lies_with_a_release(repo):
    source = {"chart": "far", "sourceRef": {"kind": "HelmRepository", "name": "far"}}
    release = manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "far", "far", spec={"chart": {"spec": source}})
    files = {"argocd/web.yaml": application("web", "web", to={"name": "east"}), "web/all.yaml": app("web")}
    assert landed(resolve(repo, files | {"argocd/more.yaml": quota() + release}))["east"] == "quota web"


def test_a_quota_that_two_rival_sets_send_to_every_cluster_is_not_taken_to_be_in_each(repo):
    def to_all(name):
        spec = application_spec(f"caps/{name}", to={"server": "{{server}}"})
        return application_set([{"clusters": {}}], name, spec, name=name)

    files = {f"sets/{name}.yaml": to_all(name) for name in "ab"}
    files |= {"caps/a/all.yaml": quota() + app("web"), "caps/b/all.yaml": quota() + app("web")}
    files |= {"clusters/a/all.yaml": flux("db", "./db"), "db/all.yaml": app("db")}
    assert landed(resolve(repo, files))["clusters/a"] == "db"


SCALER = manifest("autoscaling/v2", "HorizontalPodAutoscaler", "scale", "shop", spec={"scaleTargetRef": {}})
WIDE = manifest("quota.openshift.io/v1", "ClusterResourceQuota", "wide")
FILLED = {"clusters/main/apps.yaml": flux("apps", "./apps")}


def test_folders_with_one_autoscaler_and_no_quota_are_alternatives(folders):
    fleet = folders({"blue": SCALER, "green": SCALER, "apps": app("web") + quota()})
    assert list(landed(fleet).values()) == ["quota scale web"] * 2


@pytest.mark.parametrize("layout", [dict, kustomized])
def test_a_quota_with_only_an_autoscaler_beside_it_joins_a_cluster_as_a_quota_alone_does(repo, layout):
    files = FILLED | {"apps/all.yaml": capping("cpu", hard={"cpu": 1}) + app("web") + SCALER}
    fleet = resolve(repo, files | layout({"caps/all.yaml": quota() + SCALER}))
    assert landed(fleet) == {"clusters/main": "cpu quota scale web"}


def test_a_policy_that_generates_quotas_joins_a_cluster_whatever_runs_beside_it(repo):
    profile = manifest("kubeflow.org/v1", "Profile", "shop", spec={"resourceQuotaSpec": {"hard": {"pods": 1}}})
    fleet = resolve(repo, FILLED | {"apps/web.yaml": app("web"), "platform/all.yaml": profile + app("agent")})
    assert landed(fleet) == {"clusters/main": "agent kf-resource-quota web"}


def test_what_is_applied_by_hand_follows_a_quota_with_workloads_into_its_cluster(repo):
    files = {"apps/web.yaml": app("web"), "lab/all.yaml": quota() + app("lab"), "tools/all.yaml": app("debug")}
    assert landed(resolve(repo, FILLED | files)) == {"clusters/main": "debug lab quota web"}


def test_a_named_cluster_with_no_quota_leaves_no_doubt_in_another(repo):
    files = {"argocd/shop.yaml": application("shop", "shop"), "shop/all.yaml": quota() + app("db")}
    assert causes(resolve(repo, FILLED | files | {"apps/web.yaml": app("web")})) == []


def test_a_file_for_one_environment_is_no_alternative_to_the_file_that_it_adds_to(repo):
    files = {"k8s/web.yaml": app("web", ""), "k8s/web-dev.yaml": app("debug", "")}
    assert landed(resolve(repo, files), "") == {"k8s": "debug web"}


def test_folders_that_only_declare_a_namespace_put_nothing_in_it(folders):
    assert landed(folders(dict.fromkeys("ab", manifest("v1", "Namespace", "shop")))) == {}


def test_folders_that_repeat_a_cluster_scoped_workload_are_summed(repo):
    files = {".quota-lint.yaml": "workloads: [own.yaml]"}
    files["own.yaml"] = (
        "{group: example.com, kind: Agent, scope: cluster, makes: [{namespace: spec.to, template: spec.pod}]}"
    )
    files |= {f"{name}/all.yaml": manifest("example.com/v1", "Agent", "agent") + app(name) for name in "ab"}
    assert landed(resolve(repo, files)) == {"a": "a b"}


def test_two_files_of_a_deployed_folder_that_define_one_workload_get_a_note(repo):
    files = {f"web/{count}.yaml": app("web", replicas=count) for count in (1, 2)}
    assert causes(resolve(repo, files | {"argocd/web.yaml": application("web", "web")})) == ["object deployed twice"]


def test_context_sums_what_is_applied_by_hand_though_another_cluster_has_a_quota_that_spans_namespaces(cli):
    files = FILLED | {"apps/all.yaml": WIDE, "argocd/web.yaml": application("web", "web"), "context/a.yaml": quota()}
    files |= {"web/all.yaml": app("web"), "tools/all.yaml": app("debug")}
    rows = cli("--format", "json", "--with", "context/a.yaml", files=files).json["coverage"]
    assert [row["cluster"] for row in rows if row["namespace"] == "shop"] == ["argocd"]


def test_context_is_no_part_of_what_a_quota_that_spans_namespaces_joins(repo):
    files = {".quota-lint.yaml": "{with: [context], exclude: [context]}", "context/a.yaml": quota()}
    files |= {"a/all.yaml": WIDE + app("web"), "lab/dev/all.yaml": app("a", "a"), "lab/prod/all.yaml": app("a", "a")}
    assert {each.inferred["shop"].partition(" are ")[0] for each in resolve(repo, files).clusters} == {
        "lab/dev and a",
        "lab/prod and a",
    }
