import subprocess
from itertools import pairwise

import pytest

from fleets import (
    URL,
    app,
    causes,
    chart,
    config_map,
    find,
    flux,
    flux_source,
    gaps,
    landed,
    limit_range,
    manifest,
    overlay,
    quota,
    resolve,
)
from quota_lint.model import limits
from quota_lint.model.graph import Graph, Node, Relation
from quota_lint.render.remotes import RemoteRepository
from quota_lint.render.store import Store
from support import needs, write

ENTRY = "clusters/prod/apps.yaml"


def bootstrap(folder):
    sync = flux_source("flux-system", url=URL) + flux("flux-system", f"./{folder}")
    return {f"{folder}/flux-system/kustomization.yaml": overlay("sync.yaml"), f"{folder}/flux-system/sync.yaml": sync}


def release(chart_name="demo", kind="HelmRepository", source="charts", **spec):
    reference = {"kind": kind, "name": source, "namespace": "flux-system"}
    spec = {"chart": {"spec": {"chart": chart_name, "sourceRef": reference}}, **spec}
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "release", "shop", spec=spec)


def substituted(repo, text, more="", config="", **post_build):
    files = {ENTRY: flux("apps", "./apps", postBuild=post_build) + more, "apps/web.yaml": app("web", value=text)}
    return find(resolve(repo, files | {".quota-lint.yaml": config}), "web").spec


def test_each_entry_folder_is_a_cluster(repo):
    files = (
        bootstrap("fleet/a") | bootstrap("fleet/b") | {"apps/deep/web.yaml": app("web"), "examples/a.yaml": app("a")}
    )
    files |= {f"fleet/{name}/apps.yaml": flux("apps", "./apps") for name in "ab"} | {"fleet/a/quota.yaml": quota()}
    fleet = resolve(repo, files)
    assert landed(fleet) == {"fleet/a": "quota web", "fleet/b": "web"}
    assert causes(fleet) == []


def test_an_entry_folder_needs_no_bootstrap(repo):
    files = {ENTRY: flux("apps", "./apps"), "clusters/prod/more/db.yaml": flux("db", "./db")}
    files |= {"clusters/prod/cache.yaml": app("cache"), "apps/web.yaml": app("web"), "db/db.yaml": app("db")}
    assert landed(resolve(repo, files)) == {"clusters/prod": "cache db web"}


def test_entry_files_that_collide_are_different_clusters(repo):
    files = {f"flux/{name}.yaml": flux("apps", f"./{name}") for name in "ab"}
    files |= {f"{name}/web.yaml": app(name) for name in "ab"}
    assert landed(resolve(repo, files)) == {"flux/a.yaml": "a", "flux/b.yaml": "b"}


def test_nested_kustomizations_are_patched_before_they_are_followed(repo):
    patch = {"target": {"kind": "Kustomization"}, "patch": "- {op: add, path: /spec/targetNamespace, value: shop}"}
    files = {ENTRY: flux("apps", "./apps", patches=[patch]), "apps/ks.yaml": flux("web", "./web")}
    files |= {"web/web.yaml": app("web", ""), "disabled/ks.yaml": flux("off", "./off"), "off/off.yaml": app("off")}
    assert landed(resolve(repo, files)) == {"clusters/prod": "web"}


def test_the_bootstrap_fills_in_the_kustomizations_beside_it(repo):
    sync = flux("flux-system", "./clusters/prod", postBuild={"substitute": {"ENV": "prod"}})
    files = {"clusters/prod/kustomization.yaml": overlay("apps.yaml"), ENTRY: sync + flux("apps", "./apps/${ENV}")}
    fleet = resolve(repo, files | {f"apps/{name}/web.yaml": app(name) for name in ("dev", "prod")})
    assert (landed(fleet), causes(fleet)) == ({"clusters/prod": "prod"}, [])


def test_a_kustomization_that_its_overlay_does_not_list_is_switched_off(repo):
    files = {"flux/root.yaml": flux("root", "./apps"), "apps/kustomization.yaml": overlay("one/ks.yaml")}
    for name in ("one", "two"):
        files |= {f"apps/{name}/ks.yaml": flux(name, f"./apps/{name}/app"), f"apps/{name}/app/web.yaml": app(name)}
    assert landed(resolve(repo, files)) == {"flux": "one"}


def test_the_kustomization_is_edited_as_flux_does(repo):
    entry = flux("apps", "../apps", targetNamespace="shop", namePrefix="x-", components=["../extra"])
    files = {
        ENTRY: entry,
        "apps/kustomization.yaml": overlay("web.yaml", namespace="other"),
        "apps/web.yaml": app("web", ""),
        "extra/kustomization.yaml": overlay("db.yaml", kind="Component"),
        "extra/db.yaml": app("db", ""),
    }
    assert landed(resolve(repo, files)) == {"clusters/prod": "x-db x-web"}


def test_a_folder_with_no_kustomization_loses_only_its_broken_file(repo):
    files = {
        ENTRY: flux("apps", "./apps"),
        ".sourceignore": "ignored.yaml",
        "apps/ignored.yaml": app("ignored"),
        "apps/bad.yaml": app("bad") + "x: [",
        "apps/inner/kustomization.yaml": overlay("web.yaml"),
        "apps/inner/web.yaml": app("web"),
        "apps/inner/unlisted.yaml": app("unlisted"),
    }
    fleet = resolve(repo, files)
    assert landed(fleet) == {"clusters/prod": "web"}
    assert [(gap.origin.path, gap.namespaces) for gap in gaps(fleet)] == [("apps/bad.yaml", {"shop"})]


def test_loose_quotas_join_but_clusters_never_lend_theirs(repo):
    files = {f"clusters/{name}/apps.yaml": flux("apps", "./apps") for name in ("east", "west", "north")}
    files |= {"apps/web.yaml": app("web"), "clusters/north/quota.yaml": quota("own"), "quotas/east/q.yaml": quota()}
    expected = {"clusters/east": "quota web", "clusters/north": "own web", "clusters/west": "web"}
    assert landed(resolve(repo, files)) == expected


def test_a_quota_applied_by_hand_meets_the_cluster_that_lacks_one(repo):
    files = {ENTRY: flux("apps", "./apps"), "apps/web.yaml": app("web"), "legacy/all.yaml": quota() + app("legacy")}
    fleet = resolve(repo, files)
    assert (landed(fleet), causes(fleet)) == ({"clusters/prod": "legacy quota web"}, [])


def test_a_path_is_tried_against_the_given_path_then_its_parents(repo):
    subprocess.run(["git", "init", "-q", repo], check=True)
    subprocess.run(["git", "-C", repo, "remote", "add", "origin", "git@example.invalid:other/tool.git"], check=True)
    entry = flux_source("own", url=URL) + flux("apps", "./apps", source="own")
    files = {f"case/{ENTRY}": entry, "case/apps/web.yaml": app("web"), "apps/web.yaml": app("wrong")}
    assert landed(resolve(repo, files, "case")) == {"case/clusters/prod": "web"}
    assert landed(resolve(repo, files, "case/clusters/prod")) == {"case/clusters/prod": "web"}


def test_another_repository_comes_from_the_store(repo):
    other = RemoteRepository("https://git.example.invalid/team/tenant.git", "v1")
    entry = flux_source("tenant", url=other.url, ref={"tag": "v1"}) + flux(
        "t", "./apps", "tenant", targetNamespace="shop"
    )
    files = bootstrap("clusters/prod") | {
        ENTRY: entry,
        "apps/web.yaml": app("ours"),
        ".quota-lint.yaml": "exclude: [.store]",
    }
    assert [(gap.cause, gap.namespaces) for gap in gaps(resolve(repo, files))] == [("other repository", {"shop"})]
    write(repo / Store(str(repo / ".store")).path(other), {"apps/web.yaml": app("theirs")})
    fleet = resolve(repo, files)
    assert landed(fleet)["clusters/prod"] == "theirs"
    assert find(fleet, "theirs").origin.path == ENTRY


def test_files_that_git_ignores_are_not_deployed(repo):
    subprocess.run(["git", "init", "-q", repo], check=True)
    files = {ENTRY: flux("apps", "./apps"), ".gitignore": "local.yaml", "apps/web.yaml": app("web")}
    assert landed(resolve(repo, files | {"apps/local.yaml": app("web")})) == {"clusters/prod": "web"}


def test_the_patches_of_older_api_versions(repo):
    merge = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"a": 1}}
    operation = {"target": {"name": "web"}, "patch": [{"op": "add", "path": "/spec/b", "value": 2}]}
    entry = flux("apps", "./apps", patchesStrategicMerge=[merge], patchesJson6902=[operation])
    assert find(resolve(repo, {ENTRY: entry, "apps/web.yaml": app("web", "")}), "web").spec == {"a": 1, "b": 2}


def test_a_broken_kustomization_may_hide_anything_in_its_cluster(repo):
    files = {
        ENTRY: flux("apps", "./apps"),
        "apps/quota.yaml": quota(),
        "clusters/prod/db.yaml": flux("db", "db") + "x: [",
    }
    [cluster] = resolve(repo, files).clusters
    assert [(gap.broken, gap.namespaces) for gap in cluster.gaps] == [(True, None)]


def test_a_missing_path_is_broken(repo):
    [gap] = gaps(resolve(repo, {ENTRY: flux("apps", "./gone", targetNamespace="shop")}))
    assert (gap.broken, gap.namespaces) == (True, {"shop"})


def test_a_cycle_is_reported_once(repo):
    files = {ENTRY: flux("a", "./a"), "a/ks.yaml": flux("b", "./b"), "b/ks.yaml": flux("a", "./a") + app("web")}
    fleet = resolve(repo, files)
    assert (causes(fleet), landed(fleet)) == (["cycle of Kustomizations or Applications"], {"clusters/prod": "web"})


def test_endless_nesting_stops_at_the_limit(repo):
    again = {"substitute": {"N": "${N}x"}}
    files = {
        ENTRY: flux("a", "./a", postBuild={"substitute": {"N": "x"}}),
        "a/ks.yaml": flux("${N}", "./a", postBuild=again),
    }
    [gap] = gaps(resolve(repo, files))
    assert f"limit of {limits.INCLUDE_DEPTH}" in gap.message


def test_the_graph_leads_from_the_cluster_through_the_deployer(repo):
    graph = Graph()
    resolve(repo, {ENTRY: flux("apps", "./apps"), "apps/web.yaml": app("web")}, graph=graph)
    deployer = Node("Kustomization", "apps", "clusters/prod", "flux-system")
    path = [Node("cluster", "clusters/prod"), Node("file", ENTRY), deployer, Node("folder", "apps")]
    assert all(graph.network(*Relation).has_edge(*pair) for pair in pairwise(path))


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("${X}", "20", 20),
        ("${X}", "yes", True),
        ("${X}", "", None),
        ("${X}Gi", "20", "20Gi"),
        ("${X}1${X}", '"', "1"),
        ("${X}", "[1, 2]", [1, 2]),
        ("a: ${X}", "1", "a: 1"),
        ("${UNSET:=3}", "", 3),
        ("$X $${X}", "1", "$X ${X}"),
    ],
)
def test_a_substituted_value_is_typed_as_yaml(repo, text, value, expected):
    assert substituted(repo, text, substitute={"X": value})["value"] == expected


def test_a_substituted_value_is_blamed_on_the_variable(repo):
    written = substituted(repo, "${X}", substitute={"X": "2"}).origin("value").written
    assert (written.place.path, written.via.place.path, written.editable) == (ENTRY, "apps/web.yaml", None)


def test_later_sources_win_and_inline_values_win_over_all(repo):
    sources = [{"kind": "ConfigMap", "name": name} for name in ("one", "two")]
    more = config_map("one", A="1", B="1", C="1") + config_map("two", B="2", C="2")
    assert substituted(repo, "v${A}${B}${C}", more, substituteFrom=sources, substitute={"C": "3"})["value"] == "v123"


def test_a_config_map_may_come_from_a_later_kustomization(repo):
    write(repo, {"settings/map.yaml": config_map("vars", X="7")})
    sources = [{"kind": "ConfigMap", "name": "vars"}]
    assert substituted(repo, "${X}", flux("settings", "./settings"), substituteFrom=sources)["value"] == 7


def test_a_variable_from_outside_git_stays_until_the_config_gives_it(repo):
    options = {"substituteFrom": [{"kind": "ConfigMap", "name": "outside"}], "substitute": {"Y": "1"}}
    assert substituted(repo, "${X:=1}", **options)["value"] == "${X:=1}"
    config = "variables: {X: 2}\nclusters:\n  prod: {variables: {X: 3}}"
    assert substituted(repo, "${X:=1}", config=config, **options)["value"] == 3


def test_the_values_of_a_secret_are_not_read(repo):
    secret = manifest("v1", "Secret", "vars", "flux-system", stringData={"X": "hunter2"})
    found = substituted(repo, "${X}-${Y:=1}", secret, substituteFrom=[{"kind": "Secret", "name": "vars"}])
    assert found["value"] == "${X}-1"


def test_substitution_can_be_switched_off(repo):
    off = app("off", value="${X}", malformed="${").replace(
        "metadata:", "metadata:\n  labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}"
    )
    files = {ENTRY: flux("apps", "./apps", postBuild={"substitute": {"X": "shop"}})}
    fleet = resolve(repo, files | {"apps/all.yaml": off + app("moved", "${X}")})
    assert (landed(fleet), causes(fleet)) == ({"clusters/prod": "moved off"}, [])
    assert find(fleet, "off").spec["value"] == "${X}"


@needs("helm")
def test_a_release_takes_values_in_order_and_is_post_rendered(repo):
    sources = [
        {"kind": "ConfigMap", "name": "all"},
        {"kind": "ConfigMap", "name": "all", "valuesKey": "c", "targetPath": "c"},
    ]
    patch = {"target": {"kind": "Deployment"}, "patch": "- {op: add, path: /spec/d, value: 4}"}
    options = {
        "valuesFrom": sources,
        "values": {"b": 2},
        "postRenderers": [{"kustomize": {"patches": [patch]}}],
    }
    files = chart("demo", web=app("{{ .Release.Name }}-web", "").replace("{}", "{{ toJson .Values }}"))
    values = config_map("all", "shop", **{"values.yaml": "{a: 1, b: 1}", "c": "3"})
    files["apps/release.yaml"] = release("./demo", "GitRepository", "flux-system", **options) + values
    fleet = resolve(repo, files | {ENTRY: flux("apps", "./apps")})
    assert find(fleet, "release-web").spec == {"a": 1, "b": 2, "c": 3, "d": 4}
    assert list(landed(fleet)) == [cluster.name for cluster in fleet.clusters] == ["clusters/prod"]


def test_a_remote_chart_and_values_in_a_secret_are_gaps_in_the_target_namespace(repo):
    files = {"release.yaml": release(targetNamespace="other", valuesFrom=[{"kind": "Secret", "name": "values"}])}
    files["sources/charts.yaml"] = flux_source("charts", "HelmRepository", url="https://charts.example.invalid")
    found = {gap.cause: gap for gap in gaps(resolve(repo, files))}
    assert {cause: gap.namespaces for cause, gap in found.items()} == {
        "remote chart": {"other"},
        "values out of reach": {"other"},
    }
    assert "charts.example.invalid" in found["remote chart"].message


@needs("helm")
def test_values_files_take_the_place_of_the_charts_own(repo):
    files = chart("demo", web=app("web", "").replace("{}", "{{ toJson .Values }}"))
    files |= {"demo/values.yaml": "a: {b: 1}", "demo/prod.yaml": "a: {c: 2}"}
    text = release("./demo", "GitRepository", "flux-system")
    files[ENTRY] = flux("apps", "./apps")
    files["apps/release.yaml"] = text.replace('"sourceRef"', '"valuesFiles": ["demo/prod.yaml"], "sourceRef"')
    assert find(resolve(repo, files), "web").spec == {"a": {"c": 2}}


def test_a_flux_object_may_be_in_a_file_named_kustomization(repo):
    files = {"flux/kustomization.yaml": flux("web", "./web", targetNamespace="shop"), "web/web.yaml": app("web", "")}
    fleet = resolve(repo, files)
    assert (landed(fleet), causes(fleet)) == ({"flux": "web"}, [])


def test_a_resource_set_may_deploy_anywhere(repo):
    resource_set = manifest("fluxcd.controlplane.io/v1", "ResourceSet", "tenants", "flux-system")
    [gap] = gaps(resolve(repo, bootstrap("clusters/prod") | {ENTRY: resource_set}))
    assert (gap.cause, gap.namespaces, gap.hides_defaults) == ("Flux ResourceSet", None, False)


def test_a_pinned_source_leaves_its_own_namespaces_partial(repo):
    entry = flux_source("release", url=URL, ref={"tag": "v1.0.0"}) + flux("web", "./web", "release")
    [gap] = gaps(resolve(repo, {ENTRY: entry, "web/web.yaml": app("web")}))
    assert (gap.cause, gap.namespaces) == ("pinned revision", {"shop"})


@pytest.mark.parametrize("limit", ["DEPLOYERS", "DEPLOYED_OBJECTS"])
def test_a_fan_out_is_dropped_at_the_limit(repo, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 50)
    forks = [flux(name, "./fork", postBuild={"substitute": {"N": name}}) for name in ("${N}a", "${N}b")]
    files = {ENTRY: flux("top", "./fork", postBuild={"substitute": {"N": "x"}}) + quota()}
    fleet = resolve(repo, files | {"fork/all.yaml": "".join(forks) + app("${N}")})
    [gap] = gaps(fleet)
    assert "limit of 50" in gap.message
    assert (gap.origin.path, landed(fleet)) == ("fork/all.yaml", {"clusters/prod": "quota x"})


@pytest.mark.parametrize("reference", [{"secretRef": {"name": "east-kubeconfig"}}, {"configMapRef": {"name": "east"}}])
def test_a_kube_config_sends_to_another_cluster(repo, reference):
    files = {ENTRY: flux("apps", "./apps", kubeConfig=reference) + quota(), "apps/web.yaml": app("web")}
    assert landed(resolve(repo, files)) == {"clusters/prod": "quota", "east": "web"}


def test_an_object_with_no_namespace_lands_in_the_configs(repo):
    files = {ENTRY: flux("apps", "./apps"), "apps/web.yaml": app("web", ""), ".quota-lint.yaml": "namespace: shop"}
    assert landed(resolve(repo, files)) == {"clusters/prod": "web"}


def test_all_that_an_unknown_path_may_name_is_checked(repo):
    entry = flux_source("own", url=URL) + flux("apps", "./apps/${ENV}", "own", targetNamespace="shop")
    fleet = resolve(repo, {ENTRY: entry, "apps/a/web.yaml": app("web", "")})
    assert (list(landed(fleet).values()), causes(fleet)) == (["web"], ["value kept outside git"])


def test_a_missing_path_may_hide_anything_where_its_namespace_is_not_known(repo):
    [gap] = gaps(resolve(repo, {ENTRY: flux("apps", "./gone", targetNamespace="${TEAM}")}))
    assert gap.namespaces is None


def test_a_broken_file_is_a_gap_in_the_target_namespace_and_may_hold_defaults(repo):
    files = {
        ENTRY: flux("apps", "./apps", targetNamespace="shop"),
        "apps/bad.yaml": limit_range(namespace="a") + "x: [",
    }
    assert [(gap.namespaces, gap.hides_defaults) for gap in gaps(resolve(repo, files))] == [({"shop"}, True)]


def to_shop(name):
    return flux(name, f"./{name}/app", targetNamespace="shop")


WEB_AND_DB = {f"{name}/app/all.yaml": app(name, "") for name in ("web", "db")}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"clusters/prod/flux-system/a.yaml": to_shop("web"), ENTRY: to_shop("db")}, {"clusters/prod": "db web"}),
        ({ENTRY: to_shop("web"), "clusters/prod/more/a.yaml": app("more")}, {"clusters/prod": "more web"}),
        (
            {
                "flux/a.yaml": to_shop("web"),
                "flux/b.yaml": config_map("beside", "shop"),
                "flux/c/c.yaml": config_map("c", "shop"),
            },
            {"flux": "beside web"},
        ),
        (
            {"site/a.yaml": flux("flux-system", "./web/app", targetNamespace="shop"), "site/more/a.yaml": app("more")},
            {"site": "more web"},
        ),
        (
            {
                "flux/a.yaml": to_shop("web"),
                "flux/b.yaml": to_shop("web").replace("web/", "db/"),
                "flux/c.yaml": config_map("c", "shop"),
            },
            {"flux/a.yaml": "web", "flux/b.yaml": "db"},
        ),
    ],
)
def test_what_is_applied_with_an_entry_folder(repo, files, expected):
    assert landed(resolve(repo, WEB_AND_DB | files)) == expected


def test_a_bootstrap_at_the_top_does_not_claim_the_clusters_beneath_it(repo):
    files = {"flux-system/sync.yaml": flux("flux-system", "./web/app", targetNamespace="shop"), ENTRY: to_shop("db")}
    files["clusters/prod/more/a.yaml"] = config_map("more", "shop")
    assert landed(resolve(repo, WEB_AND_DB | files)) == {repo.name: "web", "clusters/prod": "db more"}


@needs("helm")
def test_a_release_in_the_entry_folder_is_installed_and_a_chart_there_is_not(repo):
    files = chart("clusters/prod/demo", web=app("{{ .Release.Name }}-web")) | {ENTRY: to_shop("db")}
    files |= chart("clusters/prod/unused", web=config_map("unused", "shop"))
    files["clusters/prod/release.yaml"] = release("./clusters/prod/demo", "GitRepository", "flux-system")
    assert landed(resolve(repo, WEB_AND_DB | files))["clusters/prod"] == "db release release-web"


def test_an_entry_file_at_the_top_is_applied_with_the_files_beside_it_only(repo):
    files = {"sync.yaml": flux("flux-system", "./web/app", targetNamespace="shop")}
    files |= {"beside.yaml": config_map("beside", "shop"), "more/a.yaml": config_map("more", "shop")}
    assert landed(resolve(repo, WEB_AND_DB | files)) == {repo.name: "beside web"}


def test_a_kustomization_that_an_overlay_in_the_entry_folder_does_not_list_is_not_in_the_cluster(repo):
    files = {ENTRY: to_shop("web"), "clusters/prod/more/db.yaml": to_shop("db")}
    files |= {"clusters/prod/more/kustomization.yaml": overlay("a.yaml"), "clusters/prod/more/a.yaml": app("more")}
    assert landed(resolve(repo, WEB_AND_DB | files))["clusters/prod"] == "more web"


def test_a_release_in_the_entry_folder_is_filled_in_by_the_kustomization_that_deploys_it(repo):
    files = {ENTRY: flux("more", "./clusters/prod/more", postBuild={"substitute": {"TEAM": "data"}})}
    files["clusters/prod/more/release.yaml"] = release(targetNamespace="${TEAM}")
    assert [gap.namespaces for gap in gaps(resolve(repo, files))] == [{"data"}]


def test_a_component_that_is_not_named_by_text_is_broken(repo):
    files = {ENTRY: flux("apps", "./apps", components=[{"path": "a"}]), "apps/web.yaml": app("web")}
    assert causes(resolve(repo, files)) == ["broken input"]


def test_an_overlay_that_generates_objects_may_tell_flux_to_leave_all_alone(repo):
    fields = {"configMapGenerator": [{"name": "a"}], "commonAnnotations": {"kustomize.toolkit.fluxcd.io/ssa": "Ignore"}}
    files = {ENTRY: flux("apps", "./apps"), "apps/kustomization.yaml": overlay("web.yaml", **fields)}
    fleet = resolve(repo, files | {"apps/web.yaml": app("web")})
    assert (landed(fleet), causes(fleet)) == ({}, [])
