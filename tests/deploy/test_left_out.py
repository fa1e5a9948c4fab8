"""What becomes of the paths that no GitOps tool reaches."""

import pytest

from fleets import URL, application, chart, flux, gaps, landed, manifest, overlay, resolve
from layouts import ARGO, FITS, FLUX, OVER, OVERLAY, OWNED_UP, PLAIN, WEB, app, git, quota
from quota_lint.model.causes import Cause
from support import needs, write

BARE = app("web", 3, "")


def test_what_names_no_namespace_may_land_under_a_deployed_quota_for_default(outcome):
    files = {"k8s/all.yaml": quota("default") + app("ok", 2, "default"), "tools/web.yaml": BARE}
    assert outcome(files | {"clusters/main/k8s.yaml": flux("k8s", "./k8s")}) == OWNED_UP


def test_what_names_no_namespace_stays_out_of_a_deployed_quota_that_names_none(outcome, roles):
    files = {"k8s/all.yaml": quota("") + app("ok", 2, ""), "tools/web.yaml": BARE}
    files |= {"argocd/k8s.yaml": application("k8s", "k8s", "")}
    assert (outcome(files), roles({})["tools/web.yaml"][0]) == (FITS, "left-out")


def test_a_broken_deployer_that_nothing_lists_is_reported(findings):
    assert [each["path"] for each in findings(FLUX | {"spare/more.yaml": flux("more", "./more") + "a: ["})] == [
        "spare/more.yaml"
    ]


def test_an_overlay_that_a_deployer_covers_is_not_applied_by_hand(outcome):
    files = {"k8s/kustomization.yaml": overlay("quota.yaml", "ok.yaml", "../lib/base.yaml"), "lib/base.yaml": app("a")}
    assert outcome(FLUX | files) == FITS


def test_a_link_to_a_deployed_file_is_not_applied_again(outcome, tmp_path):
    files = {"argocd/shop.yaml": application("shop", "k8s"), "k8s/quota.yaml": quota(), "k8s/web.yaml": BARE}
    write(tmp_path, files | {"k8s/ok.yaml": app("ok"), "tools/a.yaml": manifest("v1", "Secret", "a", "shop")})
    (tmp_path / "tools/ok.yaml").symlink_to("../k8s/ok.yaml")
    assert outcome({}) == FITS


def test_of_the_files_of_a_folder_only_the_given_one_lands_with_the_only_quota(outcome):
    files = PLAIN | {"tools/web.yaml": BARE, "tools/a.yaml": app("a", 1, "")}
    assert (outcome(files, ".", "tools/web.yaml"), outcome({}, ".", "tools/a.yaml")) == (OVER, FITS)


def test_of_the_files_of_a_folder_only_the_given_one_meets_a_quota_that_names_no_namespace(outcome):
    files = as_overlay("k8s", quota("") + app("ok", 2, "")) | {"tools/web.yaml": BARE, "tools/a.yaml": app("a", 1, "")}
    assert (outcome(files, ".", "tools/web.yaml"), outcome({}, ".", "tools/a.yaml")) == (OVER, FITS)


@pytest.mark.parametrize("other", ["apps/a.yaml", "work/a.yaml"])
@pytest.mark.parametrize("path", ["-", "tools/web.yaml"])
@pytest.mark.parametrize(("replicas", "expected"), [(2, FITS), (3, OVER)])
def test_what_is_given_meets_a_quota_with_no_namespace_without_other_folders(outcome, other, path, replicas, expected):
    web = app("web", replicas, "")
    files = as_overlay("k8s", quota("") + app("ok", 2, "")) | {other: app("a", 1, "")}
    assert outcome(files | ({} if path == "-" else {path: web}), ".", path, stdin=web) == expected


def test_a_given_file_stays_with_the_quota_of_its_own_folder(outcome):
    files = {"k8s/all.yaml": quota("") + app("ok", 2, ""), "k8s/web.yaml": BARE}
    assert outcome(files, ".", "k8s/web.yaml") == OVER


@needs("helm")
def test_what_nothing_deploys_meets_the_quota_of_a_chart_that_nothing_installs(outcome):
    files = {"argocd/a.yaml": application("a", "a", "other", to={"name": "main"}), "a/a.yaml": app("a", 1, "other")}
    assert outcome(files | chart("caps", all=quota()) | {"tools/web.yaml": app("web", 5)}) == OVER


def test_the_namespace_that_was_assumed_is_told(cli):
    assert "assumed" not in cli("coverage", files=PLAIN).out
    assert "objects with no namespace in k8s go to shop" in cli("coverage", files={"k8s/web.yaml": BARE}).out


@needs("helm")
def test_a_broken_chart_with_a_quota_fails_the_run(outcome):
    assert outcome(chart("web", all=quota() + WEB + "{{ end }}"))[0] == ["unreadable-input"]


def as_overlay(folder, text):
    return {f"{folder}/kustomization.yaml": overlay("all.yaml"), f"{folder}/all.yaml": text}


def patch(name="ok", namespace="shop", **spec):
    return manifest("apps/v1", "Deployment", name, namespace, spec={"replicas": 9, **spec})


def pod_of(*containers):
    return {"spec": {"containers": containers}}


@pytest.mark.parametrize("layout", [PLAIN, OVERLAY, ARGO, FLUX], ids=["plain", "overlay", "argo", "flux"])
@pytest.mark.parametrize("paths", [("-", "."), ("apps/web.yaml", "."), (".", "tools/web.yaml")])
def test_what_is_given_with_no_namespace_lands_with_the_only_quota(outcome, layout, paths):
    files = {path: BARE for path in paths if path.endswith(".yaml")}
    assert outcome(layout | files | as_overlay("other", app("a", 1, "other")), *paths, stdin=BARE) == OVER


@pytest.mark.parametrize("paths", [("a/web.yaml", "b/all.yaml"), ("b/all.yaml", "a/web.yaml")])
def test_the_order_of_given_files_decides_nothing(outcome, paths):
    assert outcome({"a/web.yaml": BARE, "b/all.yaml": quota() + app("ok", 2)}, *paths) == OVER


def test_a_folder_may_hold_nothing_but_alternatives(outcome):
    assert outcome({"a.yaml": quota() + WEB, "b.yaml": quota() + WEB}) == ([], "full full")


@pytest.mark.parametrize("is_built", [False, True])
def test_in_a_stated_cluster_what_names_no_namespace_lands_with_the_quota_of_its_folder(outcome, is_built):
    files = {".quota-lint.yaml": "clusters: {main: {paths: [a, b]}}"}
    for name in "ab":
        text = quota(name) + app("ok", 2, name)
        files |= as_overlay(name, text + BARE) if is_built else {f"{name}/all.yaml": text, f"{name}/web.yaml": BARE}
    assert outcome(files) == (["quota-exceeded"] * 2, "full full")


@pytest.mark.parametrize(
    "files",
    [
        {"k8s/all.yaml": quota("") + app("agent", 1, "kube-system")},
        {"k8s/all.yaml": quota("") + manifest("v1", "ConfigMap", "a", "shop")},
        as_overlay("k8s", quota("") + WEB),
    ],
)
def test_a_quota_with_no_namespace_takes_only_that_of_a_plain_app(cli, files):
    assert [row["namespace"] for row in cli("--format", "json", files=files).json["coverage"]] == [""]


@needs("helm")
@pytest.mark.parametrize(("folder", "expected"), [("k8s/web", OVER), ("old/web", OWNED_UP)])
def test_a_chart_is_left_out_only_for_its_name(outcome, folder, expected):
    assert outcome(ARGO | chart(folder, all=WEB)) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"k8s/ok.yaml.tpl": app("ok", "${COUNT}")}, FITS),
        ({"k8s/web.yaml": WEB, "k8s/web": "kubectl apply --kind -f web.yaml"}, OVER),
        ({"base/web.yaml": WEB}, OVER),
        (as_overlay("base", WEB), OVER),
        ({"patches/ok.yaml": app("ok", 9)}, FITS),
        ({"spare/ok.yaml": patch(template=pod_of({"name": "c"}))}, FITS),
    ],
)
def test_templates_bases_and_patches_beside_plain_files(outcome, files, expected):
    assert outcome(PLAIN | files) == expected


@pytest.mark.parametrize(
    "text",
    [
        patch() + patch("other"),
        patch() + app("more"),
        patch(namespace="other"),
        patch(template=pod_of({"name": "a"}, {"name": "c", "image": "c"})),
        manifest("apps/v1", "Deployment", "ok", "shop", spec=[1]),
    ],
)
def test_a_file_is_a_patch_only_if_each_workload_is_one_and_has_its_target(roles, text):
    assert roles(PLAIN | {"k8s/more.yaml": app("more"), "spare/ok.yaml": text})["spare/ok.yaml"][0] == "counted"


@pytest.mark.parametrize(
    ("files", "role"),
    [
        (FLUX | as_overlay("base", quota("a") + app("a", 1, "a")), "left-out"),
        (FLUX | as_overlay("base", quota("a")), "counted"),
        (FLUX | {"base/all.yaml": quota("a") + app("a", 1, "a")}, "counted"),
        (OVERLAY | as_overlay("base", quota("")), "left-out"),
        (OVERLAY | as_overlay("base", quota("a")), "counted"),
        (PLAIN | as_overlay("base", quota("")), "counted"),
    ],
)
def test_a_base_with_a_quota_counts_unless_it_is_only_a_model(roles, files, role):
    assert roles(files)["base/all.yaml"][0] == role


def test_a_folder_beneath_an_overlay_is_checked_whole_if_it_has_a_quota(outcome):
    files = {"k8s/lab/quota.yaml": quota("lab"), "k8s/lab/web.yaml": app("web", 5, "lab")}
    assert outcome(OVERLAY | files) == (["quota-exceeded"], "full full")


def test_a_policy_that_generates_nothing_is_no_quota_of_its_folder(outcome):
    policy = manifest("kyverno.io/v1", "ClusterPolicy", "p", spec={"rules": []})
    assert outcome(OVERLAY | {"k8s/lab/policy.yaml": policy, "k8s/lab/web.yaml": WEB}) == OWNED_UP


def test_a_file_whose_namespace_is_a_variable_is_read_beside_a_deployer(outcome):
    config = {".quota-lint.yaml": "variables: {TEAM: shop}"}
    assert outcome(FLUX | config | {"tools/web.yaml": app("web", 3, "${TEAM}")}) == OVER


@pytest.mark.parametrize("folder", ["k8s", "."])
def test_a_quota_that_an_application_excludes_is_left_out(roles, folder):
    git("init")
    git("remote", "add", "origin", URL)
    shop = application("shop", folder, directory={"exclude": "big.yaml"})
    found = roles({"argocd/shop.yaml": shop, f"{folder}/ok.yaml": app("ok"), f"{folder}/big.yaml": quota("big")})
    assert found[f"{folder}/big.yaml".removeprefix("./")] == (
        "left-out",
        f"Flux or Argo CD deploys {folder} without it",
    )


@pytest.mark.parametrize("entry", ["./", "..", "ks.yaml"])
def test_a_comment_switches_off_no_more_than_it_names(outcome, roles, entry):
    files = {"k8s/kustomization.yaml": f"resources: [quota.yaml, ok.yaml]\n# - {entry}", "k8s/web.yaml": WEB}
    assert outcome(FLUX | files | {"k8s/ks.yaml": flux("more", "./k8s")}) == OWNED_UP


def test_each_base_of_failed_overlays_is_checked_once_and_no_component_is(repo):
    files = as_overlay("base", quota() + WEB) | {"middle/kustomization.yaml": overlay("../base", "gone.yaml")}
    files |= as_overlay("extra", app("extra")) | {"extra/kustomization.yaml": overlay("all.yaml", kind="Component")}
    files |= as_overlay("shared", app("shared"))
    files |= {f"{name}/kustomization.yaml": overlay("../middle", "../shared", components=["../extra"]) for name in "ab"}
    assert list(landed(resolve(repo, files)).values()) == ["cap shared web"]


def test_a_quota_that_is_left_out_gets_a_note_and_a_limit_range_does_not(findings):
    files = {
        "k8s/web.yaml": WEB,
        "old/quota.yaml": quota(),
        "old/limits.yaml": manifest("v1", "LimitRange", "l", "shop"),
    }
    assert [each["path"] for each in findings(files)] == ["old/quota.yaml"]


def test_a_class_is_known_as_it_is_deployed_and_not_as_it_is_written(repo):
    written = manifest("scheduling.k8s.io/v1", "PriorityClass", "high", value=1)
    patches = [{"patch": manifest("scheduling.k8s.io/v1", "PriorityClass", "high", value=2)}]
    files = {
        "kustomization.yaml": overlay("all.yaml", patches=patches),
        "all.yaml": written + manifest("v1", "Namespace", "a"),
    }
    assert [[one.body["value"] for one in each] for each in resolve(repo, files).library.values()] == [[2]]


OUTSIDE = {"apps/web.yaml": WEB, "quotas/all.yaml": quota()}
NAMED, ANY = "has a quota in quotas/all.yaml", "may apply"


@pytest.mark.parametrize(
    ("files", "told"),
    [
        (OUTSIDE, NAMED),
        (OUTSIDE | {"apps/web.yaml": manifest("v1", "ConfigMap", "a", "shop")}, None),
        (OUTSIDE | {"quotas/all.yaml": quota("other") + app("ok")}, ANY),
        ({"apps/web.yaml": BARE, "quotas/all.yaml": quota("")}, ANY),
        ({"apps/web.yaml": WEB + quota("a"), "quotas/all.yaml": quota("other")}, None),
        ({"apps/envs/dev/web.yaml": WEB, "apps/envs/dev/a.yaml": "", "envs/prod/all.yaml": quota()}, ANY),
        ({"apps/web.yaml": WEB, "more/web.yaml": WEB}, None),
        ({"apps/web.yaml": WEB} | chart("web", all=WEB) | chart("examples/a", all=quota()), None),
    ],
)
def test_what_a_path_is_told_of_the_quotas_outside_it(repo, files, told):
    git("init")
    found = [gap for gap in gaps(resolve(repo, files, "apps")) if gap.cause is Cause.QUOTA_OUTSIDE_PATH]
    assert [told in gap.message for gap in found] == [True] * bool(told)


def test_piped_input_alone_is_told_of_no_quota_outside(outcome):
    git("init")
    assert outcome(OUTSIDE, "-", stdin=WEB) == ([], "")
    assert outcome({}, "-", "apps", stdin=app("ok")) == OWNED_UP


@pytest.mark.parametrize(("listed", "role"), [("more/a.yaml", "left-out"), ("more/inner", "counted")])
def test_a_quota_is_switched_off_only_beside_a_file_that_is_listed(roles, listed, role):
    files = {"k8s/kustomization.yaml": overlay(listed), "k8s/more/a.yaml": WEB, "k8s/more/quota.yaml": quota()}
    assert roles(files | as_overlay("k8s/more/inner", app("ok")))["k8s/more/quota.yaml"][0] == role


def test_a_file_beside_one_that_a_distant_overlay_lists_is_summed(outcome):
    files = {"k8s/kustomization.yaml": overlay("quota.yaml", "ok.yaml", "../lib/a.yaml"), "lib/a.yaml": app("a")}
    assert outcome(PLAIN | files | {"lib/web.yaml": WEB}) == OVER


def test_an_overlay_with_a_quota_in_the_folder_of_an_application_is_checked(outcome):
    assert outcome(ARGO | as_overlay("k8s/lab", quota("lab") + app("web", 5, "lab"))) == (
        ["quota-exceeded"],
        "full full",
    )


def test_a_base_of_what_is_deployed_is_not_applied_by_hand_for_being_given(outcome):
    files = {"k8s/kustomization.yaml": overlay("quota.yaml", "ok.yaml", "../lib", namePrefix="my-")}
    assert outcome(FLUX | files | as_overlay("lib", app("a", 2)), ".", "lib") == FITS


@pytest.mark.parametrize("files", [as_overlay("local", app("ok") + WEB), {"manual/ok.yaml": app("ok", 9)}])
def test_an_alternative_to_an_overlay_leaves_it_full(outcome, files):
    assert outcome(OVERLAY | files) == FITS


def test_a_template_for_a_secret_leaves_neither_of_two_clusters_partial(outcome):
    files = {
        "clusters/other/shop.yaml": flux("shop", "./k8s"),
        "tools/a.yaml.tpl": manifest("v1", "Secret", "a", "shop"),
    }
    assert outcome(FLUX | files) == ([], "full full")


def test_a_source_of_ones_own_is_found_beside_a_deployer(outcome):
    entry = "{kind: ResourceQuota, name: $.metadata.name, spec: spec}"
    files = {
        ".quota-lint.yaml": "workloads: [own.yaml]",
        "own.yaml": f"{{group: example.com, kind: Budget, generates: [{entry}]}}",
    }
    files["caps/a.yaml"] = manifest("example.com/v1", "Budget", "a", "shop", spec={"hard": {"pods": 2}})
    assert outcome(files | {"clusters/main/web.yaml": flux("web", "./web"), "web/web.yaml": WEB}) == OVER


def test_a_quota_outside_is_sought_only_in_a_git_repository_and_hides_no_defaults(repo):
    assert gaps(resolve(repo, OUTSIDE, "apps")) == []
    git("init")
    assert [gap.hides_defaults for gap in gaps(resolve(repo, {}, "apps"))] == [False]


def test_a_base_that_nothing_includes_is_not_applied_with_a_quota_beside_its_folder(outcome):
    assert outcome(FLUX | as_overlay("lab/base", WEB) | {"lab/quota.yaml": quota("lab")}) == ([], "full empty")


def test_an_overlay_with_a_quota_does_not_keep_the_unlisted_files_of_its_parent(roles):
    files = {"kustomization.yaml": overlay("apps/capped"), "apps/web.yaml": WEB} | as_overlay("apps/capped", quota())
    assert roles(files)["apps/web.yaml"][0] == "left-out"


def test_a_patch_that_no_kustomization_lists_leaves_no_doubt(outcome):
    files = OVERLAY | as_overlay("lab", quota() + app("lab"))
    assert outcome(files | {"patches/ok.yaml": patch()}) == ([], "full full")


@needs("helm")
def test_a_values_file_that_a_deployer_reads_is_not_applied_by_hand(outcome):
    source = {"helm": {"valueFiles": ["../settings/web.yaml"]}}
    files = {"argocd/web.yaml": application("web", "web", to={"name": "main"}, **source), "settings/web.yaml": WEB}
    assert outcome(ARGO | files | chart("web", all=app("a"))) == FITS


def test_a_quota_in_a_given_path_is_not_outside_it(repo):
    git("init")
    files = as_overlay("apps/blue", WEB + quota()) | as_overlay("apps/green", WEB)
    assert Cause.QUOTA_OUTSIDE_PATH not in [gap.cause for gap in gaps(resolve(repo, files, "apps"))]


def test_an_overlay_that_a_deployed_one_does_not_list_is_not_counted_for_lying_beside_the_quota(outcome):
    assert outcome(FLUX | OVERLAY | as_overlay("k8s/web", WEB)) == OWNED_UP


UNNAMED = as_overlay("k8s", quota("") + app("ok", 2, ""))
LOOSE = {"tools/web.yaml": BARE, "work/a.yaml": app("a", 1, "")}
DEFAULTS = {"defaults/all.yaml": manifest("v1", "LimitRange", "limits")}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"tools/web.yaml": BARE, "tools/a.yaml": app("a", 1, "")}, ["a web"]),
        (LOOSE | DEFAULTS, ["a limits web"]),
        (LOOSE | DEFAULTS | UNNAMED, ["cap limits ok web", "a limits"]),
        ({"tools/web.yaml": BARE} | DEFAULTS | UNNAMED, ["cap limits ok web"]),
        (LOOSE | {"caps/all.yaml": quota("")}, ["a cap web"]),
        (UNNAMED | {"tools/web.yaml": WEB, "tools/a.yaml": app("a", 1, "")}, ["cap ok", "a"]),
        (UNNAMED | {"tools/web.yaml": BARE, "tools/a.yaml": quota("a") + quota("b")}, ["cap ok", "web"]),
    ],
)
def test_what_goes_with_a_given_file_where_nothing_names_a_namespace(repo, files, expected):
    assert list(landed(resolve(repo, files, ".", "tools/web.yaml"), "").values()) == expected


def test_a_given_limit_range_takes_no_other_folder_to_a_quota_that_names_no_namespace(repo):
    files = as_overlay("k8s", quota("") + manifest("v1", "LimitRange", "limits") + app("ok", 2, "")) | LOOSE | DEFAULTS
    assert list(landed(resolve(repo, files, ".", "defaults/all.yaml"), "").values()) == [
        "cap limits ok",
        "a limits web",
    ]


def test_a_given_file_stays_with_the_other_workloads_of_the_namespace_that_it_names(repo):
    files = dict.fromkeys(("envs/dev/all.yaml", "envs/prod/all.yaml"), quota() + app("ok"))
    fleet = resolve(repo, files | {"tools/web.yaml": WEB, "work/a.yaml": app("a")}, ".", "tools/web.yaml")
    assert landed(fleet)["tools"] == "a web"


def test_a_file_that_only_mentions_a_quota_is_no_quota_of_its_folder(outcome):
    watch = manifest("v1", "ConfigMap", "watch", "shop", data={"kind": "ResourceQuota"})
    assert outcome(OVERLAY | {"k8s/lab/watch.yaml": watch, "k8s/lab/web.yaml": WEB}) == OWNED_UP


def test_an_overlay_is_no_patch_whatever_it_is_called(roles):
    assert roles(PLAIN | as_overlay("patches", app("ok", 9)))["patches/all.yaml"][0] == "counted"


def test_an_overlay_that_is_commented_out_may_be_applied_by_itself(outcome):
    files = {"k8s/kustomization.yaml": "resources: [quota.yaml, ok.yaml]\n# - web"}
    assert outcome(PLAIN | files | as_overlay("k8s/web", WEB)) == OVER


def test_a_comment_switches_off_all_of_a_deployers_file(outcome):
    files = {"k8s/kustomization.yaml": "resources: [quota.yaml, ok.yaml]\n# - ks.yaml"}
    assert outcome(FLUX | files | {"k8s/ks.yaml": flux("more", "./more") + WEB}) == FITS


def test_what_names_no_namespace_is_not_near_a_quota_that_is_deployed_from_the_top(outcome):
    git("init")
    git("remote", "add", "origin", URL)
    files = {"argocd/shop.yaml": application("shop", "."), "all.yaml": quota() + app("ok")}
    assert outcome(files | {"tools/web.yaml": BARE}) == FITS


def test_a_release_that_nothing_deploys_is_left_out_if_it_is_far_from_any_quota(roles):
    source = {"chart": "far", "sourceRef": {"kind": "HelmRepository", "name": "far"}}
    release = manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "far", "far", spec={"chart": {"spec": source}})
    assert roles(FLUX | as_overlay("spare", release))["spare/all.yaml"][0] == "left-out"


def test_a_link_that_a_deployer_starts_from_is_not_applied_by_hand_too(repo):
    write(repo, PLAIN | {"lib/shop.txt": flux("shop", "./k8s") + app("agent"), "clusters/main/README.md": ""})
    (repo / "clusters/main/shop.yaml").symlink_to("../../lib/shop.txt")
    assert landed(resolve(repo, {})) == {"clusters/main": "agent cap ok"}
