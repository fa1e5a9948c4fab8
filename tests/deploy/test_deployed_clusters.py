"""Which clusters the GitOps tools and the config make, and what else joins them."""

from typing import NamedTuple

import pytest

from fleets import (
    app,
    application,
    application_set,
    application_spec,
    causes,
    chart,
    find,
    flux,
    landed,
    limit_range,
    manifest,
    overlay,
    quota,
    resolve,
)
from quota_lint.deploy.splitting import split_conflicting
from support import needs

EAST = {"name": "east"}
TO_SERVER = {"server": "{{server}}"}
A_AND_B = {f"{name}/all.yaml": app(name) for name in "ab"}
LOOSE = {"quotas/all.yaml": quota()}
CPU = manifest("v1", "ResourceQuota", "cpu", "shop", spec={"hard": {"cpu": 1}})
DEBUG = {"tools/all.yaml": app("debug")}


def cluster(name, *paths):
    return {f"clusters/{name}/apps.yaml": "".join(flux(path.replace("/", "-"), f"./{path}") for path in paths)}


def everywhere(name, generator=None, path=None):
    spec = application_spec(path or name, to=TO_SERVER)
    return application_set([generator or {"clusters": {}}], name + "-{{name}}", spec, name)


def stated(**clusters):
    return {".quota-lint.yaml": f"clusters: { ({name: {'paths': paths} for name, paths in clusters.items()}) }"}


def in_doubt(fleet):
    return [each.name for each in fleet.clusters if each.gaps]


def test_the_config_knows_the_top_folders_cluster_as_a_dot(repo):
    files = A_AND_B | {"a.yaml": application("a", "a"), ".quota-lint.yaml": "clusters: {.: {nodes: 3}}"}
    assert [each.nodes for each in resolve(repo, files).clusters] == [3]


def test_the_config_knows_a_cluster_by_its_whole_name_first(repo):
    config = {".quota-lint.yaml": "clusters: {clusters/main: {nodes: 3}, main: {nodes: 5}}"}
    assert [each.nodes for each in resolve(repo, A_AND_B | cluster("main", "a") | config).clusters] == [3]


def test_a_deployer_puts_nothing_in_a_namespace_that_it_does_not_name(repo):
    files = cluster("main", "a") | {"a/all.yaml": quota() + app("web", "")}
    assert landed(resolve(repo, files)) == {"clusters/main": "quota"}


@pytest.mark.parametrize(("name", "expected"), [("flux-system", []), ("apps", ["object deployed twice"])])
def test_flux_replaces_what_its_bootstrap_applied(repo, name, expected):
    files = {"boot/all.yaml": flux(name, "./apps") + app("web", replicas=1) + app("kept")}
    fleet = resolve(repo, files | {"apps/web.yaml": app("web", replicas=2)})
    assert (landed(fleet), causes(fleet), find(fleet, "web").spec) == ({"boot": "kept web"}, expected, {"replicas": 2})


def test_a_bootstrap_replaces_nothing_in_another_cluster(repo):
    files = {"boot/all.yaml": flux("flux-system", "./apps"), "apps/all.yaml": app("a") + application("a", "a", to=EAST)}
    assert landed(resolve(repo, A_AND_B | files)) == {"boot": "a", "east": "a"}


@pytest.mark.parametrize(("entry", "names"), [("clusters/a", ["clusters/a"]), ("flux", ["flux (dev)", "flux (prod)"])])
def test_only_a_cluster_with_no_name_is_split_by_environment(repo, entry, names):
    files = {f"envs/{name}/all.yaml": app("web") for name in ("dev", "prod")}
    fleet = resolve(repo, files | {f"{entry}/apps.yaml": flux("dev", "./envs/dev") + flux("prod", "./envs/prod")})
    assert {each.name: each.is_by_hand for each in fleet.clusters} == dict.fromkeys(names, False)


def test_an_application_for_a_stated_cluster_joins_its_paths(repo):
    files = A_AND_B | stated(east=["a"]) | {"argocd/b.yaml": application("b", "b", to=EAST)}
    assert landed(resolve(repo, files)) == {"east": "a b"}


def test_a_stated_cluster_keeps_none_of_what_it_sends_to_another(repo):
    files = (
        A_AND_B | stated(hub=["argocd"]) | {"argocd/all.yaml": application("a", "a") + application("b", "b", to=EAST)}
    )
    assert landed(resolve(repo, files)) == {"east": "b", "hub": "a"}


@pytest.mark.parametrize(("entry", "expected"), [("clusters/main", "a b"), ("flux", "b")])
def test_only_a_named_cluster_keeps_a_path_that_the_config_gives_to_another(repo, entry, expected):
    files = A_AND_B | stated(live=["a"]) | {f"{entry}/apps.yaml": flux("a", "./a") + flux("b", "./b")}
    assert landed(resolve(repo, files)) == {"live": "a", entry: expected}


def test_sets_for_any_cluster_share_it_unless_overlays_keep_them_apart(repo):
    files = A_AND_B | {f"argocd/{name}/set.yaml": everywhere(name) for name in "ab"}
    assert list(landed(resolve(repo, files)).values()) == ["a b"]
    overlays = {f"argocd/{name}/kustomization.yaml": overlay("set.yaml") for name in "ab"}
    assert list(landed(resolve(repo, overlays)).values()) == ["a", "b"]
    assert list(landed(resolve(repo, {"a/all.yaml": app("a") + quota(), "b/all.yaml": app("b")})).values()) == [
        "a b quota"
    ]


def test_an_exception_gets_nothing_of_what_it_is_an_exception_to(repo):
    exception = {"list": {"elements": [{"name": "east", "values.folder": "b"}]}}
    merge = {"merge": {"mergeKeys": ["name"], "generators": [{"clusters": {"values": {"folder": "a"}}}, exception]}}
    files = {"argocd/set.yaml": everywhere("web", merge, "{{values.folder}}"), "argocd/more.yaml": everywhere("more")}
    fleet = resolve(repo, A_AND_B | LOOSE | files | {"more/all.yaml": limit_range()})
    assert "a" not in landed(fleet)["east"].split()


def test_what_goes_everywhere_with_its_own_quota_is_summed_with_a_named_cluster(repo):
    files = {"platform/set.yaml": everywhere("a"), "team/b.yaml": application("b", "b", to=EAST)}
    fleet = resolve(repo, files | {"a/all.yaml": quota() + app("a"), "b/all.yaml": CPU + app("b")})
    assert landed(fleet)["east"] == "a b cpu quota"


def test_two_files_of_one_folder_that_fill_a_destination_differently_are_told_apart(repo):
    files = {f"argocd/{name}.yaml": application(name, name, to=EAST) for name in "ab"}
    fleet = resolve(repo, files | {f"{name}/all.yaml": app("web") for name in "ab"})
    assert list(landed(fleet)) == ["east (from argocd/a.yaml)", "east (from argocd/b.yaml)"]


class Defining(NamedTuple):
    path: str
    keys: frozenset


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ("ci/a/x:1 ci/a/y:2 ci/b/x:1 ci/b/y:2", ["ci/a/x ci/a/y", "ci/b/x ci/b/y"]),
        ("ci:1 ci/b/x:1 ci/b/y:2", ["ci", "ci/b/x ci/b/y"]),
        ("a/x/p:1 a/x/q:2 a/y/p:1 b:1", ["a/x/p a/x/q", "a/y/p", "b"]),
        ("ci:1 ci:12", ["ci", "ci"]),
        ("ci:1 ci:1", ["ci ci"]),  # one bundle, which both deploy
    ],
)
def test_what_conflicts_is_split_at_the_outermost_folder_that_parts_it(items, expected):
    bundles = [Defining(path, frozenset(keys)) for path, keys in (item.split(":") for item in items.split())]
    parts = split_conflicting(bundles, lambda each: (each.path, [each]))
    assert [" ".join(each.path for each in part) for part in parts] == expected


def test_a_loose_limit_range_joins_a_cluster_that_has_no_quota(repo):
    files = A_AND_B | cluster("main", "a") | {"defaults/all.yaml": limit_range(), "b/all.yaml": ""}
    assert landed(resolve(repo, files)) == {"clusters/main": "a limits"}


def test_a_loose_quota_that_is_named_after_one_cluster_stays_out_of_the_other(repo):
    files = A_AND_B | cluster("east", "a") | cluster("west", "b") | {"quotas/east/all.yaml": quota()}
    assert landed(resolve(repo, files)) == {"clusters/east": "a quota", "clusters/west": "b"}


@pytest.mark.parametrize(
    ("files", "expected", "doubted"),
    [
        (cluster("one", "a") | LOOSE | DEBUG, {"clusters/one": "a debug quota"}, []),
        (
            cluster("one", "a") | cluster("two", "a") | LOOSE | DEBUG,
            {"clusters/one": "a quota", "clusters/two": "a quota", "tools": "debug quota"},
            ["clusters/one", "clusters/two"],
        ),
        (
            cluster("one", "a", "quotas") | cluster("two", "a") | LOOSE | DEBUG,
            {"clusters/one": "a debug quota", "clusters/two": "a"},
            [],
        ),
        (
            cluster("one", "a", "quotas") | LOOSE | DEBUG | {"caps/all.yaml": quota("other")},
            {"clusters/one": "a quota", "tools": "debug other"},
            [],
        ),
        (
            cluster("prod", "a") | LOOSE | {"envs/dev/all.yaml": app("debug")},
            {"clusters/prod": "a quota", "envs/dev": "debug quota"},
            [],
        ),
        (
            cluster("one", "a", "quotas")
            | LOOSE
            | {"quotas/kustomization.yaml": overlay("all.yaml"), "old-a/a.yaml": app("a") + app("b")},
            {"clusters/one": "a quota", "old-a": "a b quota"},
            [],
        ),
        (
            cluster("one", "a", "quotas") | LOOSE | DEBUG | {"tools/quota.yaml": quota() + "a: ["},
            {"clusters/one": "a quota", "tools": "debug"},
            ["tools"],
        ),
        (
            cluster("one", "a", "quotas")
            | LOOSE
            | {"argocd/b.yaml": application("b", "b"), "b/all.yaml": CPU + app("b")}
            | {"dev/all.yaml": limit_range()},
            {"argocd": "b cpu limits", "clusters/one": "a limits quota"},
            [],
        ),
    ],
)
def test_what_is_applied_by_hand_beside_a_cluster(repo, files, expected, doubted):
    fleet = resolve(repo, {"a/all.yaml": app("a")} | files)
    assert (landed(fleet), in_doubt(fleet)) == (expected, doubted)


def test_a_template_that_may_go_to_either_of_two_clusters_leaves_both_in_doubt(repo):
    files = cluster("one", "quotas") | cluster("two", "quotas") | LOOSE | {"tools/debug.yaml.tpl": app("debug")}
    clusters = resolve(repo, files).clusters[:2]
    assert [[gap.hides_defaults for gap in each.gaps] for each in clusters] == [[False], [False]]


@pytest.mark.parametrize(
    ("own", "other", "doubted"),
    [(app("a"), app("b"), ["b"]), (app("a") + quota("own"), app("b"), []), (app("a"), app("a"), [])],
)
def test_a_stated_cluster_takes_in_no_folder_with_workloads_and_may_leave_it_in_doubt(repo, own, other, doubted):
    files = stated(live=["a"]) | {"a/all.yaml": own, "b/all.yaml": quota() + other, "c/all.yaml": limit_range()}
    fleet = resolve(repo, files)
    assert ("quota" in landed(fleet)["live"], in_doubt(fleet)) == (False, doubted)


@pytest.mark.parametrize(
    ("held", "by_hand", "name"),
    [(quota(), False, "platform"), (limit_range(), True, "platform"), (limit_range(), False, "team")],
)
def test_what_is_joined_takes_the_name_of_a_deployed_part(repo, held, by_hand, name):
    files = {"platform/caps.yaml": application("caps", "caps"), "caps/all.yaml": held}
    files |= {"a/all.yaml": app("a") + (quota() if by_hand else "")} | (
        {} if by_hand else {"team/a.yaml": application("a", "a")}
    )
    assert list(landed(resolve(repo, files))) == [name]


def test_a_deployed_quota_that_pairs_with_nothing_stays_in_its_cluster(repo):
    files = {f"{name}/q.yaml": application(name, f"caps/{name}") for name in ("small", "large")}
    files |= {f"caps/{name}/all.yaml": quota(name) for name in ("small", "large")}
    assert landed(resolve(repo, files | DEBUG)) == {"large": "large", "small": "small", "tools": "debug"}


@needs("helm")
def test_two_releases_of_one_chart_are_summed(repo):
    files = {f"{name}/app.yaml": application(name, "web") for name in ("one", "two")}
    fleet = resolve(repo, files | LOOSE | chart("web", all=app("{{ .Release.Name }}")))
    assert list(landed(fleet).values()) == ["one quota two"]


PARTS = {"k8s/q/all.yaml": quota(), "k8s/a/all.yaml": app("a"), "k8s/b/all.yaml": app("b")}


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (PARTS | {".quota-lint.yaml": "clusters: {k8s/q: {nodes: 3}}"}, ["k8s/q"]),
        (PARTS | {"k8s/all.yaml": app("c", "other")}, ["k8s", "k8s/q"]),
        (PARTS | {"k8s/b/all.yaml": ""}, ["k8s/a"]),
        (PARTS | {"k8s/b/kustomization.yaml": overlay("all.yaml")}, ["k8s/q"]),
        (PARTS | {"far/all.yaml": manifest("v1", "Namespace", "other")}, ["far", "k8s"]),
        (PARTS | {"flux/all.yaml": "".join(flux(name, f"./k8s/{name}") for name in "qab")}, ["flux"]),
        ({"a.yaml": app("a"), "b/b.yaml": app("b", "b"), ".quota-lint.yaml": "clusters: {.: {nodes: 3}}"}, [".", "b"]),
        (A_AND_B | stated(b=["a"]), ["b", "b (by hand)"]),
    ],
)
def test_the_names_of_clusters(repo, files, names):
    assert [each.name for each in resolve(repo, files).clusters] == names


@pytest.mark.parametrize(
    ("entry", "path", "is_unknown"),
    [
        ("mian: {nodes: 3}", ".", True),
        ("mian: {nodes: 3}", "clusters", False),
        ("main: {nodes: 3}", ".", False),
        ("east: {labels: {a: b}}", ".", False),
        ("east: {server: 'https://east.invalid'}", ".", False),
        ("east: {paths: [b]}", ".", False),
    ],
)
def test_a_cluster_of_the_config_that_was_not_found_gets_a_note(repo, entry, path, is_unknown):
    files = A_AND_B | cluster("main", "a") | {".quota-lint.yaml": f"clusters: {{{entry}}}", "b/all.yaml": ""}
    assert any("was not found" in gap.message for gap in resolve(repo, files, path).gaps) is is_unknown


@pytest.mark.parametrize(
    "beside", [{"platform/agent.yaml": app("agent", "ops")}, {"platform/job.yaml.tpl": app("job")}]
)
def test_a_loose_limit_range_joins_each_cluster_whatever_else_its_folder_holds(repo, beside):
    files = (
        cluster("one", "a")
        | cluster("two", "a")
        | {"a/all.yaml": quota() + app("a"), "platform/all.yaml": limit_range()}
    )
    assert list(landed(resolve(repo, files | beside)).values()) == ["a limits quota"] * 2


def test_a_stated_cluster_is_never_split(repo):
    files = stated(east=["a"]) | {"argocd/b.yaml": application("b", "b", to=EAST)}
    fleet = resolve(repo, files | {f"{name}/all.yaml": app("web", image=name) for name in "ab"})
    assert (landed(fleet), causes(fleet)) == ({"east": "web"}, ["object deployed twice"])


def test_a_cluster_that_a_stated_one_sends_to_is_not_stated_itself(repo):
    files = stated(hub=["argocd"]) | {"argocd/all.yaml": application("quotas", "quotas", to=EAST)}
    assert landed(resolve(repo, files | LOOSE | DEBUG)) == {"east": "debug quota"}


def test_folders_that_differ_only_by_an_environment_split_a_cluster_with_no_name(repo):
    files = {f"web-{name}/all.yaml": app("web") for name in ("dev", "prod")}
    fleet = resolve(repo, files | {"flux/apps.yaml": flux("dev", "./web-dev") + flux("prod", "./web-prod")})
    assert list(landed(fleet)) == ["flux (dev)", "flux (prod)"]


def test_overlays_of_in_cluster_applications_share_a_cluster(repo):
    files = {f"argocd/{name}/app.yaml": application(name, name) for name in "ab"}
    files |= {f"argocd/{name}/kustomization.yaml": overlay("app.yaml") for name in "ab"}
    assert landed(resolve(repo, A_AND_B | files)) == {"argocd": "a b"}


def test_a_loose_quota_never_names_what_is_deployed(repo):
    files = {f"team-{name}/app.yaml": application(name, name) for name in "ab"}
    assert landed(resolve(repo, A_AND_B | LOOSE | files)) == {"team-a": "a b quota"}


def test_a_stated_cluster_that_repeats_any_workload_of_another_is_an_alternative_to_it(repo):
    files = (
        stated(main=["a"]) | cluster("main", "b", "quotas") | LOOSE | {"a/all.yaml": app("b"), "b/all.yaml": app("b")}
    )
    assert in_doubt(resolve(repo, files)) == []


def test_a_deployer_that_is_defined_twice_is_no_gap_of_its_own_namespace(repo):
    files = cluster("main", "a", "b") | {"c/all.yaml": app("c")}
    files |= {f"{name}/all.yaml": flux("c", "./c", interval=f"{minutes}m") for minutes, name in enumerate("ab")}
    assert causes(resolve(repo, files)) == []


@pytest.mark.parametrize("is_deployed", [True, False])
def test_an_application_that_may_run_under_either_of_two_quotas_leaves_both_in_doubt(repo, is_deployed):
    files = {f"sites/{name}/all.yaml": quota() + app("web") for name in ("east", "west")}
    files |= {f"{name}/app.yaml": application(name, f"sites/{name}") for name in ("east", "west") if is_deployed}
    files["more/app.yaml"] = application("tools", "tools") + application("settings", "settings")
    fleet = resolve(repo, files | DEBUG | {"settings/all.yaml": manifest("v1", "ConfigMap", "a", "shop")})
    assert (landed(fleet)["more"], len(in_doubt(fleet))) == ("a debug", 2)


def test_what_an_unknown_path_may_name_is_not_applied_by_hand_to_another_cluster(repo):
    files = {"argocd/set.yaml": application_set([{"plugin": {}}], "x", application_spec("web/{{name}}"))}
    files |= {"web/a/kustomization.yaml": overlay("a.yaml"), "web/a/a.yaml": app("a"), "web/a/spare.yaml": app("spare")}
    fleet = resolve(repo, files | cluster("main", "quotas") | LOOSE)
    assert landed(fleet) == {"clusters/main": "quota", "web/a": "a"}


@pytest.mark.parametrize("name", ["README.md", "kustomization.yaml"])
def test_a_stated_cluster_that_holds_nothing_is_not_called_unknown(repo, name):
    files = stated(live=["empty"]) | {f"empty/{name}": overlay(), "a/all.yaml": app("a")}
    assert not any("was not found" in gap.message for gap in resolve(repo, files).gaps)


def test_what_a_set_that_flux_deploys_sends_everywhere_reaches_a_named_cluster(repo):
    files = cluster("hub", "sets") | {"sets/all.yaml": everywhere("quotas") + application("a", "a", to=EAST)}
    assert landed(resolve(repo, files | LOOSE | {"a/all.yaml": app("a")})) == {"east": "a quota"}


def test_one_overlay_among_its_files_keeps_what_a_hub_sends_everywhere_apart(repo):
    files = {}
    for name in "ab":
        files |= cluster(name, "empty") | {f"clusters/{name}/sets/set.yaml": everywhere(name)}
        files[f"clusters/{name}/sets/kustomization.yaml"] = overlay("set.yaml")
    assert set(landed(resolve(repo, A_AND_B | files | {"empty/README.md": ""})).values()) == {"a", "b"}
