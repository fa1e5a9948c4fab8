"""Which entry points are followed, in what order, and how far."""

import pytest

from fleets import (
    URL,
    app,
    application,
    application_set,
    application_spec,
    causes,
    chart,
    config_map,
    find,
    flux,
    gaps,
    landed,
    manifest,
    overlay,
    quota,
    resolve,
)
from layouts import git
from quota_lint.model import limits
from quota_lint.render.remotes import RemoteRepository
from quota_lint.render.store import Store
from support import needs, write

ENTRY = "clusters/prod/apps.yaml"
WEB = {"web/web.yaml": app("web", "")}
DB = {"db/db.yaml": app("db", "")}
IN_PROD = {"substitute": {"ENV": "prod"}}


def stated(*paths):
    return {".quota-lint.yaml": f"clusters: {{main: {{paths: [{', '.join(paths)}]}}}}"}


def to_shop(name, path, **spec):
    return flux(name, path, targetNamespace="shop", **spec)


def in_overlay(folder, text):
    return {f"{folder}/kustomization.yaml": overlay("all.yaml"), f"{folder}/all.yaml": text}


def test_a_stated_cluster_is_checked_whole_if_any_of_its_paths_is_given(repo):
    files = stated("apps", "quotas") | {"apps/web.yaml": app("web"), "quotas/quota.yaml": quota(), "db/a.yaml": ""}
    assert landed(resolve(repo, files, "apps", "db")) == {"main": "quota web"}


def test_a_stated_overlay_stands_for_all_that_is_beneath_it(repo):
    files = stated("apps") | in_overlay("apps", app("web")) | in_overlay("apps/spare", app("spare"))
    assert landed(resolve(repo, files))["main"] == "web"


def test_a_stated_path_with_no_manifests_is_reported(repo):
    [gap] = gaps(resolve(repo, stated("apps", "quotas") | {"apps/web.yaml": app("web"), "quotas/README.md": ""}))
    assert (gap.origin.path, gap.notable) == ("quotas", True)


@pytest.mark.parametrize(
    "outer",
    [
        {"flux/root.yaml": flux("root", "./flux/apps", postBuild=IN_PROD)},
        {"flux/a/b/all.yaml": flux("flux-system", "./flux/apps", postBuild=IN_PROD) + flux("more", "./flux/a")},
    ],
    ids=["nearer the top", "the bootstrap"],
)
def test_in_a_stated_cluster_the_outer_kustomization_fills_in_the_inner(repo, outer):
    files = stated("flux") | outer | {"flux/apps/web.yaml": to_shop("web-${ENV}", "./${ENV}")}
    fleet = resolve(repo, files | {"prod/web.yaml": app("web", "")})
    assert (landed(fleet), causes(fleet)) == ({"main": "web"}, [])


def test_the_bootstrap_sees_what_is_beside_it_and_that_is_followed_too(repo):
    sync = flux("flux-system", "./apps", postBuild={"substituteFrom": [{"kind": "ConfigMap", "name": "vars"}]})
    files = in_overlay("clusters/prod/flux-system", sync + config_map("vars", N="7") + to_shop("db", "./db"))
    fleet = resolve(repo, files | DB | {"apps/web.yaml": app("web", replicas="${N}")})
    assert (landed(fleet), find(fleet, "web").spec) == ({"clusters/prod": "db web"}, {"replicas": 7})


def test_a_kustomization_is_built_only_once_its_variables_have_come(repo):
    post_build = {"substituteFrom": [{"kind": "ConfigMap", "name": "vars"}]}
    files = {ENTRY: flux("apps", "./apps", postBuild=post_build) + flux("settings", "./settings")}
    files |= {"settings/vars.yaml": config_map("vars", NAME="web"), "apps/web.yaml": app("${NAME}")}
    assert landed(resolve(repo, files)) == {"clusters/prod": "web"}


APPS = in_overlay("apps", to_shop("web", "./web")) | WEB | DB


@pytest.mark.parametrize(
    ("entry", "config", "cluster"),
    [(ENTRY, {}, "clusters/prod"), ("flux/apps.yaml", stated("flux"), "main"), ("flux/apps.yaml", {}, "flux")],
)
def test_an_overlay_that_the_deployed_one_above_it_does_not_list_is_switched_off(repo, entry, config, cluster):
    files = APPS | config | in_overlay("apps/db", to_shop("db", "./db")) | {entry: flux("apps", "./apps")}
    assert landed(resolve(repo, files)) == {cluster: "web"}


@pytest.mark.parametrize(
    ("entry", "expected"),
    [(ENTRY, {"clusters/prod": "web"}), ("flux/apps.yaml", {"flux": "web", "shared/base": "db"})],
)
def test_an_unused_base_is_switched_off_only_where_a_cluster_is_known_whole(repo, entry, expected):
    files = APPS | {entry: flux("apps", "./apps"), "shared/base/db.yaml": to_shop("db", "./db")}
    assert landed(resolve(repo, files)) == expected


@pytest.mark.parametrize(
    ("folder", "deployer"),
    [("apps/clusters/edge", to_shop("db", "./db")), ("apps/argocd", application("db", "db"))],
)
def test_a_cluster_or_an_application_beneath_a_deployed_overlay_is_not_switched_off(repo, folder, deployer):
    files = APPS | in_overlay(folder, deployer) | {ENTRY: flux("apps", "./apps")}
    assert landed(resolve(repo, files)) == {"clusters/prod": "web", folder: "db"}


def test_an_entry_point_that_is_no_whole_cluster_switches_off_only_a_smaller_one(repo):
    files = in_overlay("apps", app("web")) | in_overlay("apps/db", to_shop("db", "./db"))
    files |= in_overlay("db", app("db", "")) | {"flux/apps.yaml": flux("apps", "./apps")}
    assert landed(resolve(repo, files)) == {"flux": "web", "apps/db": "db"}


def test_an_entry_point_that_deploys_its_own_folder_is_kept(repo):
    files = in_overlay("flux", flux("root", "./flux") + to_shop("web", "./web"))
    assert landed(resolve(repo, files | WEB)) == {"flux": "web"}


def test_an_entry_point_that_a_later_one_deploys_is_no_cluster_and_the_others_stay(repo):
    files = in_overlay("apps", to_shop("web", "./web")) | {"site/east/root.yaml": flux("root", "./apps")}
    files["site/west/root.yaml"] = to_shop("db", "./db")
    assert landed(resolve(repo, files | WEB | DB)) == {"site/east": "web", "site/west": "db"}


@needs("helm")
def test_of_two_entry_points_that_deploy_each_other_the_first_is_kept(repo):
    files = in_overlay("a", application("to-b", "to-b", "argocd") + application("web", "web"))
    files |= in_overlay("b", application("to-a", "to-a", "argocd"))
    for name in "ab":  # only Helm shows the ring, so both have been started by then
        files |= chart(f"to-{name}", app=application(name, name, "argocd"))
    assert landed(resolve(repo, files | WEB)) == {"a": "web"}


def test_applications_with_generated_names_are_each_followed(repo):
    text = (application("web", "web") + application("db", "db")).replace("  name:", "  generateName:")
    assert landed(resolve(repo, WEB | DB | {"argocd/apps.yaml": text})) == {"argocd": "db web"}


def test_a_cycle_is_an_error_that_hides_nothing_whatever_else_is_deployed_twice(repo):
    files = {ENTRY: flux("a", "./a") + flux("c", "./twice") + flux("d", "./twice"), "twice/ks.yaml": flux("e", "./web")}
    files |= {"a/ks.yaml": flux("b", "./b"), "b/ks.yaml": flux("a", "./a")}
    [gap] = gaps(resolve(repo, files | WEB))
    assert (gap.message.endswith("in a cycle"), gap.broken, gap.hides_defaults) == (True, True, False)


@pytest.mark.parametrize(("limit", "needed"), [("INCLUDE_DEPTH", 2), ("DEPLOYERS", 3), ("DEPLOYED_OBJECTS", 3)])
def test_a_limit_may_be_reached_and_passing_it_is_an_error(repo, monkeypatch, limit, needed):
    files = WEB | {ENTRY: flux("a", "./a"), "a/ks.yaml": flux("b", "./b"), "b/ks.yaml": flux("web", "./web")}
    monkeypatch.setattr(limits, limit, needed)
    assert gaps(resolve(repo, files)) == []
    monkeypatch.setattr(limits, limit, needed - 1)
    assert [(gap.broken, gap.notable) for gap in gaps(resolve(repo, files))] == [(True, True)]


def test_a_limit_leaves_each_cluster_that_was_filled_partial(repo, monkeypatch):
    monkeypatch.setattr(limits, "DEPLOYERS", 3)
    rows = {"list": {"elements": [{"name": name} for name in "abc"]}}
    text = application("db", "db", to={"name": "east"}) + application_set([rows], "{{name}}", application_spec("web"))
    fleet = resolve(repo, WEB | DB | {"argocd/apps.yaml": text})
    assert {cluster.name: len(cluster.gaps) for cluster in fleet.clusters} == {"argocd": 1, "east": 1}


def test_a_broken_deployer_with_no_namespace_may_hide_anything_but_needs_a_quota_to_matter(repo):
    [gap] = gaps(resolve(repo, {ENTRY: flux("apps", "./apps", kubeConfig="east")}))
    assert (gap.broken, gap.namespaces, gap.notable) == (True, None, False)


def test_a_folder_that_a_generator_passes_over_is_not_applied_by_hand(repo):
    generator = {"git": {"repoURL": URL, "directories": [{"path": "apps/*"}, {"path": "apps/db", "exclude": True}]}}
    files = {"argocd/set.yaml": application_set([generator], "{{path.basename}}", application_spec("{{path}}"))}
    files |= {"apps/web/all.yaml": quota() + app("web"), "apps/db/db.yaml": app("db")}
    assert landed(resolve(repo, files)) == {"argocd": "quota web"}


@needs("helm")
def test_a_chart_is_checked_by_itself_unless_it_stands_in_for_one_that_is_installed(repo):
    files = chart("vendor/web", all=app("web")) | chart("vendor/db", all=quota(namespace="data"))
    files[".quota-lint.yaml"] = "charts: [{chart: web, path: vendor/web}, {chart: db, path: vendor/db}]"
    fleet = resolve(repo, files | {"argocd/web.yaml": application("web", "", chart="web")})
    assert (landed(fleet), landed(fleet, "data")) == ({"argocd": "web"}, {"vendor/db": "quota"})


@needs("helm")
def test_a_chart_of_another_repository_is_not_the_one_at_that_path_here(repo):
    other = RemoteRepository("https://git.example.invalid/team/other.git", "")
    write(repo / Store(str(repo / ".store")).path(other), chart("demo", all=app("theirs")))
    files = chart("demo", all=quota(namespace="data")) | {".quota-lint.yaml": "exclude: [.store]"}
    files["argocd/web.yaml"] = application("web", "demo", repoURL=other.url, targetRevision="HEAD")
    git("init", "-q")
    git("remote", "add", "origin", URL)
    fleet = resolve(repo, files)
    assert (landed(fleet), landed(fleet, "data")) == ({"argocd": "theirs"}, {"demo": "quota"})


@pytest.mark.parametrize(("spec", "expected"), [({"targetNamespace": "data"}, "data"), ({}, "shop")])
def test_a_chart_of_k3s_leaves_its_target_or_its_own_namespace_partial(repo, spec, expected):
    [gap] = gaps(resolve(repo, {"db.yaml": manifest("helm.cattle.io/v1", "HelmChart", "db", "shop", spec=spec)}))
    assert (gap.namespaces, gap.hides_defaults) == ({expected}, False)
