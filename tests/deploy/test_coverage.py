"""What is counted beside a quota, what is owned up to, and what is rightly passed over."""

import os

import pytest

from fleets import application, chart, flux, manifest, overlay
from layouts import ARGO, FITS, FLUX, LAYOUTS, OVER, OVERLAY, OWNED_UP, PLAIN, WEB, app, git, quota
from quota_lint.model import limits
from support import needs, write


@LAYOUTS
@pytest.mark.parametrize("path", ["tools/web.yaml", "infra/github/web.yaml", "load-test/web.YAML", "apps/docs/web.yml"])
def test_a_file_that_names_the_namespace_is_summed(outcome, layout, path):
    assert outcome(layout | {path: WEB}) == OVER


@LAYOUTS
def test_an_overlay_that_names_the_namespace_is_summed(outcome, layout):
    files = {"web/kustomization.yaml": overlay("web.yaml", namespace="shop"), "web/web.yaml": app("web", 3, "")}
    assert outcome(layout | files) == OVER


@LAYOUTS
def test_piped_input_that_names_the_namespace_is_summed(outcome, layout):
    assert outcome(layout, "-", ".", stdin=WEB) == OVER


@needs("helm")
@LAYOUTS
def test_a_chart_that_names_the_namespace_is_summed(outcome, layout):
    assert outcome(layout | chart("web", all=WEB)) == OVER


@needs("helm")
@pytest.mark.parametrize(("replicas", "rules"), [(3, []), (5, ["quota-exceeded"])])
def test_a_chart_of_the_same_app_is_held_against_the_quota_by_itself(outcome, replicas, rules):
    assert outcome(PLAIN | chart("store", all=app("{{ .Release.Name }}-ok", replicas))) == (rules, "full full")


@needs("helm")
def test_a_broken_chart_that_nothing_deploys_fails_no_run(outcome):
    assert outcome(PLAIN | chart("web", all=WEB + "{{ end }}")) == OWNED_UP


@LAYOUTS
def test_what_has_its_own_quota_is_checked_alone(outcome, layout):
    assert outcome(layout | {"lab/all.yaml": quota() + app("ok", 5)}) == (["quota-exceeded"], "full full")


def test_an_overlay_without_the_quota_of_its_sibling_is_not_held_against_it(outcome):
    files = {"local/kustomization.yaml": overlay("ok.yaml"), "local/ok.yaml": app("ok", 9)}
    assert outcome(OVERLAY | files) == FITS


def test_what_may_go_to_either_of_two_clusters_leaves_both_partial(outcome):
    files = FLUX | {"clusters/other/shop.yaml": flux("shop", "./k8s"), "tools/web.yaml": WEB}
    assert outcome(files) == ([], "partial partial")


def test_nothing_is_summed_into_a_stated_cluster(outcome):
    assert outcome(PLAIN | {".quota-lint.yaml": "clusters: {a: {paths: [k8s]}}", "tools/web.yaml": WEB}) == OWNED_UP
    assert outcome({".quota-lint.yaml": "clusters: {a: {paths: [k8s]}, b: {paths: [tools]}}"}) == FITS


def test_an_application_for_an_unnamed_cluster_may_run_in_the_one_that_flux_fills(outcome):
    assert outcome(FLUX | {"argocd/web.yaml": application("web", "web"), "web/web.yaml": WEB}) == OWNED_UP


def test_a_quota_and_workloads_with_no_namespace_still_meet_beside_a_deployer(outcome):
    files = {"quotas/q.yaml": quota(""), "apps/web.yaml": app("web", 5, ""), "other/a.yaml": app("a", 1, "other")}
    assert outcome(files | {"argocd/a.yaml": application("a", "other", "other")}) == OVER


@LAYOUTS
@pytest.mark.parametrize("path", ["examples/web.yaml", "pkg/testdata/web.yaml", "tools/web.example.yaml"])
def test_an_example_leaves_the_namespace_full_and_is_named(cli, outcome, layout, path):
    assert outcome(layout | {path: WEB}) == FITS
    assert f"Left out because of their names: {path.removesuffix('/web.yaml')}." in cli().out


@LAYOUTS
@pytest.mark.parametrize("folder", ["archive", "docs", "hack", "tests"])
def test_a_name_that_an_app_could_have_leaves_the_namespace_partial(outcome, layout, folder):
    assert outcome(layout | {f"{folder}/web.yaml": WEB}) == OWNED_UP
    assert outcome({f"{folder}/web.yaml": app("ok", 9)}) == FITS  # an old copy
    assert outcome({f"{folder}/web.yaml": WEB, ".quota-lint.yaml": f"exclude: [{folder}]"}) == FITS


def test_a_file_that_its_kustomization_does_not_list_may_be_applied_by_hand(outcome):
    assert outcome(OVERLAY | {"k8s/web.yaml": WEB}) == OWNED_UP
    assert outcome({"k8s/kustomization.yaml": "resources:\n- quota.yaml\n- ok.yaml\n# - web.yaml\n"}) == FITS


@pytest.mark.parametrize(
    ("layout", "path"), [(OVERLAY, "k8s/web.yaml"), (ARGO, "k8s/jobs/web.yaml"), (FLUX, "docs/web.yaml")]
)
def test_what_is_left_out_is_counted_once_it_is_given_as_a_path(outcome, layout, path):
    assert outcome(layout | {path: WEB}) == OWNED_UP
    assert outcome({}, ".", path) == OVER


def test_a_workload_is_no_patch_for_its_name_or_for_a_namesake_elsewhere(outcome):
    scaler = {"scaleTargetRef": {"kind": "Deployment", "name": "ok"}, "minReplicas": 5, "maxReplicas": 5}
    elsewhere = app("web", 1, "other") + manifest(
        "autoscaling/v2", "HorizontalPodAutoscaler", "ok", "other", spec=scaler
    )
    files = PLAIN | {"other/kustomization.yaml": overlay("all.yaml"), "other/all.yaml": elsewhere}
    assert outcome(files | {"k8s/dispatcher.yaml": WEB}) == OVER
    assert (
        outcome(
            {"k8s/dispatcher.yaml": manifest("autoscaling/v2", "HorizontalPodAutoscaler", "ok", "shop", spec=scaler)}
        )
        == OVER
    )


def test_a_file_for_kubectl_patch_is_not_a_workload(outcome):
    assert (
        outcome(PLAIN | {"k8s/scale.yaml": manifest("apps/v1", "Deployment", "ok", "shop", spec={"replicas": 9})})
        == FITS
    )


@LAYOUTS
def test_the_word_base_in_a_name_makes_no_base(outcome, layout):
    assert outcome(layout | {"tools/knowledge-base.yaml": WEB}) == OVER


@pytest.mark.parametrize("paths", ["[k8s]", "[k8s, apps]"])
def test_a_stated_cluster_puts_what_names_no_namespace_in_its_only_one(outcome, paths):
    web = {"apps/web.yaml" if "apps" in paths else "k8s/web.yaml": app("web", 3, "")}
    assert outcome(PLAIN | web | {".quota-lint.yaml": f"clusters: {{a: {{paths: {paths}}}}}"}) == OVER


def test_a_stated_cluster_that_lacks_the_quota_of_its_namespace_leaves_that_partial(outcome):
    assert outcome(FLUX | {"more/web.yaml": WEB, ".quota-lint.yaml": "clusters: {main: {paths: [more]}}"}) == OWNED_UP


@pytest.mark.parametrize(
    ("layout", "path"), [(OVERLAY, "k8s/web.yaml"), (ARGO, "k8s/jobs/web.yaml"), (PLAIN, "k8s/old/web.yaml")]
)
def test_what_is_left_out_beneath_a_quota_needs_no_namespace_to_leave_it_partial(outcome, layout, path):
    assert outcome(layout | {path: app("web", 3, "")}) == OWNED_UP


def test_a_given_file_meets_an_overlay_where_neither_names_a_namespace(outcome):
    files = {"k8s/kustomization.yaml": overlay("all.yaml"), "k8s/all.yaml": quota("") + app("ok", 2, "")}
    assert outcome(files | {"k8s/web.yaml": app("web", 3, "")}) == OWNED_UP
    assert outcome({}, ".", "k8s/web.yaml") == OVER


@pytest.mark.parametrize(
    "files",
    [
        {"k8s/more.yaml": app("ok") + WEB},
        {"manual/ok.yaml": app("ok"), "manual/web.yaml": WEB},
        {"k8s/ok.yaml.j2": app("ok") + WEB},
        {"k8s/jobs/web.yaml": WEB, "k8s/kustomization.yaml": "resources: [quota.yaml, ok.yaml]\n# - jobs/old.yaml"},
        {"k8s/lfs.yaml": "version https://git-lfs.example.invalid/spec/v1\noid sha256:0\nsize 1"},
        {
            "k3s/db.yaml": manifest(
                "helm.cattle.io/v1", "HelmChart", "db", "kube-system", spec={"targetNamespace": "shop"}
            )
        },
        {
            ".gitignore": "deploy.yaml",
            "k8s/kustomization.yaml": overlay("quota.yaml", "ok.yaml", "token-service/deploy.yaml"),
        },
        {"k8s/quota.yaml": quota(pods=4, services=1), "k8s/service.yaml": manifest("v1", "Service", "web", "shop")},
    ],
)
def test_what_is_not_all_counted_leaves_the_namespace_partial(outcome, files):
    assert outcome(OVERLAY | files) == OWNED_UP


def test_a_link_counts_where_it_lies(outcome, roles, tmp_path):
    write(tmp_path, {"shared/quota.yaml": quota(), "envs/dev/web.yaml": WEB, "envs/prod/ok.yaml": app("ok", 2)})
    for link, target in {
        "dev/q.yaml": "../../shared/quota.yaml",
        "prod/q.yaml": "../../shared/quota.yaml",
        "prod/web.yaml": "../dev/web.yaml",
    }.items():
        (tmp_path / "envs" / link).symlink_to(target)
    assert outcome({}) == (["quota-exceeded"], "full full")
    assert {role for role, _ in roles({}).values()} == {"counted"}
    (tmp_path / "envs/dev/gone.yaml").symlink_to("nothing.yaml")
    assert (outcome({})[1], roles({})["envs/dev/gone.yaml"][0]) == ("partial full", "unread")


def test_a_name_that_ends_like_an_environment_is_none_beside_one(outcome):
    files = {"clusters/prod/all.yaml": quota() + app("ok", 2), "tools/dev/a.yaml": app("a", 1, "other")}
    assert outcome(files | {"tools/load-test/web.yaml": WEB}) == OVER


def test_piped_text_that_is_no_manifest_fails_the_run(outcome):
    assert outcome(PLAIN, "-", ".", stdin="Error: chart not found") == (["unreadable-input"], "partial")


def test_a_path_with_no_quota_is_told_of_one_in_a_chart(cli):
    git("init")
    ran = cli("apps", files=chart("platform", quota=quota("{{ .Release.Namespace }}")) | {"apps/web.yaml": WEB})
    assert "platform/templates/quota.yaml may apply" in ran.out


@pytest.mark.parametrize("beside", [{}, {"spare/more.yaml": flux("more", "./more"), "more/a.yaml": app("a", 1, "a")}])
def test_an_unused_patch_is_not_a_workload(outcome, roles, beside):
    files = FLUX | beside | {"spare/ok.yaml": manifest("apps/v1", "Deployment", "ok", "shop", spec={"replicas": 9})}
    assert (outcome(files), roles(files)["spare/ok.yaml"][0]) == (FITS, "left-out")


@pytest.mark.parametrize(
    ("one", "other", "expected"), [("dev-portal", "load-test", OVER), ("web-dev", "web-prod", None)]
)
def test_only_siblings_that_differ_by_an_environment_are_alternatives(outcome, one, other, expected):
    files = {"platform/q.yaml": quota(), f"apps/{one}/a.yaml": app("a", 3), f"apps/{other}/b.yaml": app("b", 3)}
    assert outcome(files) == (expected or ([], "full full"))


def test_a_repeated_object_that_runs_nothing_makes_no_alternatives(outcome):
    monitor = manifest("monitoring.coreos.com/v1", "ServiceMonitor", "all", "shop")
    assert outcome({"q/q.yaml": quota(), "a/a.yaml": app("a", 3) + monitor, "b/b.yaml": WEB + monitor}) == OVER


def test_overlays_of_two_environments_that_one_file_deploys_are_two_clusters(cli):
    files = {"flux/apps.yaml": flux("dev", "./envs/dev") + flux("prod", "./envs/prod")}
    files |= {f"envs/{name}/all.yaml": quota() + app("web", count) for name, count in (("dev", 5), ("prod", 1))}
    [found] = cli("--format", "json", files=files).json["findings"]
    assert (found["rule"], found["clusters"]) == ("quota-exceeded", ["flux (dev)"])


def test_what_names_no_namespace_lands_with_the_quota_beside_it(outcome):
    assert outcome(PLAIN | {"k8s/web.yaml": app("web", 3, "")}) == OVER
    assert outcome({"k8s/web.yaml": WEB, "k8s/quota.yaml": quota("")}) == OVER


def test_piped_input_with_no_namespace_lands_with_the_only_quota(outcome):
    assert outcome(OVERLAY, "-", "k8s", stdin=app("web", 3, "")) == OVER


@pytest.mark.parametrize("more", [{"k8s/jobs/web.yaml": ""}, {"k8s/web.yaml": app("other", 1, "other")}])
def test_what_names_no_namespace_and_is_only_near_a_quota_leaves_it_partial(outcome, more):
    assert outcome(PLAIN | {path: text + app("web", 3, "") for path, text in more.items()}) == OWNED_UP


def test_what_names_no_namespace_may_land_in_default(outcome):
    files = {"k8s/all.yaml": quota("default") + app("ok", 2, "default"), "tools/web.yaml": app("web", 3, "")}
    assert outcome(files) == OWNED_UP


@needs("helm")
@pytest.mark.parametrize(("folder", "expected"), [("k8s/web", OWNED_UP), ("charts/web", FITS)])
def test_a_chart_with_no_namespace_may_land_under_a_quota_that_it_lies_beneath(outcome, folder, expected):
    assert outcome(PLAIN | chart(folder, all=app("web", 3, ""))) == expected


@LAYOUTS
def test_a_release_that_is_applied_by_hand_leaves_its_namespace_partial(outcome, layout):
    source = {"chart": "db", "sourceRef": {"kind": "HelmRepository", "name": "charts"}}
    spec = {"targetNamespace": "shop", "chart": {"spec": source}}
    assert (
        outcome(layout | {"db/db.yaml": manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "db", "ops", spec=spec)})
        == OWNED_UP
    )


def test_what_names_no_namespace_far_from_a_quota_stays_out(outcome):
    assert outcome(PLAIN | {"tools/web.yaml": app("web", 3, "")}) == FITS


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("k8s/web.yaml.tpl", WEB),
        ("deploy/web.j2", "{% if web %}\n" + WEB + "{% endif %}"),
        ("web.jsonnet", "{apiVersion: 'apps/v1', kind: 'Deployment', metadata: {namespace: 'shop'}}"),
        ("main.tf", 'resource "kubernetes_stateful_set_v1" "db" {\n metadata {\n  namespace = "shop"\n }\n}'),
        (
            "play.yml",
            "- k8s: {definition: {apiVersion: v1, kind: Pod, metadata: {namespace: shop}, spec: {containers: []}}}",
        ),
    ],
)
@LAYOUTS
def test_a_workload_in_another_format_is_unread(outcome, roles, layout, path, text):
    assert outcome(layout | {path: text}) == OWNED_UP
    assert roles({})[path][0] == "unread"


def test_a_broken_policy_that_generates_a_quota_is_no_template(outcome):
    rule = 'spec:\n  generate:\n    kind: ResourceQuota\n\tnamespace: "{{request.object.metadata.name}}"\n'
    assert outcome({"p.yaml": f"apiVersion: kyverno.io/v1\nkind: ClusterPolicy\n{rule}"}) == (["unreadable-input"], "")


def test_a_template_for_a_secret_matters_only_where_secrets_are_capped(outcome):
    assert outcome(PLAIN | {"k8s/login.yaml.tpl": manifest("v1", "Secret", "login", "shop")}) == FITS
    assert outcome({"k8s/quota.yaml": quota(pods=4, secrets=1)}) == OWNED_UP


@pytest.mark.parametrize(
    ("fields", "files"),
    [
        ({"secretGenerator": [{"name": "login", "envs": ["local.env"]}]}, {".gitignore": "*.env"}),
        ({"secretGenerator": [{"name": "login", "envs": ["a.env"]}]}, {"k8s/a.env": b"\0GITCRYPT\0\xff"}),
        ({"bases": ["secrets.yaml"]}, {"k8s/.gitignore": "secrets.yaml"}),
        ({"bases": ["secrets.yaml"]}, {"k8s/secrets.yaml": b"\0GITCRYPT\0\xff"}),
        *(
            (
                {"generators": ["g.yaml"]},
                {"k8s/g.yaml": manifest("viaduct.ai/v1", "ksops", "g", files=["a.yaml"]), "k8s/a.yaml": text},
            )
            for text in (manifest("v1", "Secret", "a"), manifest("ENC[a]", "ENC[b]", "ENC[c]"))
        ),
    ],
)
def test_a_secret_that_cannot_be_read_is_one_secret(cli, outcome, fields, files):
    listing = {"k8s/kustomization.yaml": overlay("quota.yaml", "ok.yaml", namespace="shop", **fields)}
    assert outcome(PLAIN | listing | files | {"k8s/quota.yaml": quota(secrets=1)}) == FITS
    assert outcome({"k8s/quota.yaml": quota(secrets=0)}) == OVER
    assert cli("render", "k8s").code == 2


def test_an_ignored_file_that_is_no_secret_leaves_the_namespace_partial(outcome):
    files = {"k8s/kustomization.yaml": overlay("quota.yaml", "ok.yaml", "made.yaml")}
    assert outcome(PLAIN | files) == (["unreadable-input"], "partial")
    assert outcome({".gitignore": "made.yaml"}) == OWNED_UP


def test_a_broken_overlay_keeps_the_row_of_its_quota_and_no_other(cli):
    files = {"k8s/kustomization.yaml": "resource: [all.yaml]", "k8s/all.yaml": quota() + app("a", 1, "other")}
    ran = cli("--format", "json", files=files)
    assert (ran.code, [(row["namespace"], row["state"]) for row in ran.json["coverage"]]) == (1, [("shop", "partial")])


@pytest.mark.parametrize(
    "text",
    [quota().replace("kind:", "kind :"), quota().replace("kind:", '"kind" :')],
    ids=["spaced", "quoted"],
)
def test_a_loose_quota_is_found_however_it_is_spelt(outcome, text):
    assert outcome(FLUX | {"k8s/quota.yaml": WEB, "quotas/q.yaml": text}) == OVER


def test_a_label_is_not_taken_for_the_namespace(outcome):
    text = WEB.replace("  namespace: shop\n", "  labels: {\n  namespace: other\n  }\n")
    assert outcome(PLAIN | {"k8s/web.yaml": text}) == OVER


def test_a_flux_object_in_a_file_named_kustomization_may_be_quoted(outcome):
    text = flux("shop", "./k8s").replace("kustomize.toolkit.fluxcd.io/v1", '"kustomize.toolkit.fluxcd.io/v1"')
    assert outcome(PLAIN | {"flux/kustomization.yaml": text, "k8s/web.yaml": WEB}) == OVER


@pytest.mark.parametrize("layout", [PLAIN, ARGO, FLUX], ids=["plain", "argo", "flux"])
def test_a_workload_with_no_api_version_is_reported(outcome, layout):
    assert outcome(layout | {"k8s/web.yaml": WEB.partition("\n")[2]}) == (["unreadable-input"], "partial")


def test_a_folder_for_the_namespace_flux_system_is_no_entry_folder(outcome):
    files = {"flux/root.yaml": flux("root", "./apps"), "apps/flux-system/ks.yaml": flux("extra", "./extra")}
    assert outcome(files | {"apps/shop/all.yaml": quota() + app("ok", 2), "extra/web.yaml": WEB}) == OVER


@LAYOUTS
def test_a_submodule_is_read_if_it_is_checked_out(outcome, tmp_path, tmp_path_factory, layout):
    team = write(tmp_path_factory.mktemp("team"), {"web.yaml": WEB})
    for step in (("init",), ("add", "."), ("commit", "-m", "x")):
        git(*step, folder=team)
    git("init")
    git("submodule", "add", str(team), "team")
    assert outcome(layout) == OVER
    git("submodule", "deinit", "--force", "team")
    assert outcome({}) == OWNED_UP
    assert outcome({".quota-lint.yaml": "exclude: [team/]"}) == FITS


def test_a_submodule_of_examples_need_not_be_checked_out(outcome, tmp_path):
    git("init")
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},examples")
    (tmp_path / "examples").mkdir()
    assert outcome(PLAIN | {".gitmodules": '[submodule "examples"]\n  path = examples\n'}) == FITS


def test_a_folder_that_cannot_be_listed_is_a_warning_and_the_rest_is_checked(outcome, monkeypatch):
    scandir = os.scandir

    def refuse(path):
        if str(path).endswith("/data"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    files = PLAIN | {"k8s/web.yaml": WEB, "data/a.yaml": ""}
    assert outcome(files) == (["quota-exceeded", "unreadable-input"], "partial")


@pytest.mark.parametrize(
    ("start", "expected"), [('"apiVersion": "v1"', (["unreadable-input"], "partial")), ('"a": 1', FITS)]
)
def test_a_file_that_is_too_large_fails_the_run_if_it_starts_as_a_manifest(outcome, monkeypatch, start, expected):
    monkeypatch.setattr(limits, "FILE_BYTES", 2000)
    assert outcome(PLAIN | {"data/big.json": f"{{{start}{' ' * 3000}}}"}) == expected


@pytest.mark.parametrize(
    ("namespace", "expected"),
    [("shop", None), ("{{ include 'where' . }}", None), ("other", FITS), ("{{ .Release.Namespace }}", FITS)],
)
def test_missing_helm_is_a_warning_where_the_chart_may_meet_a_quota(outcome, monkeypatch, namespace, expected):
    monkeypatch.setenv("PATH", "")
    assert outcome(PLAIN | chart("web", all=app("web", 3, namespace))) == (
        expected or (["unreadable-input"], "partial")
    )


@pytest.mark.parametrize(
    ("path", "more", "expected"),
    [
        ("apps/shop", "", FITS),
        ("shop", "", OWNED_UP),
        ("apps/shop", "# repoURL: https://a.invalid/renamed.git", OWNED_UP),
    ],
)
def test_a_repository_that_was_renamed_is_known_by_its_overlays(outcome, path, more, expected):
    git("init")
    git("remote", "add", "origin", "https://git.example.invalid/platform/renamed.git")
    files = {f"{path}/kustomization.yaml": overlay("all.yaml"), f"{path}/all.yaml": quota() + app("ok")}
    assert outcome(files | {"argocd/shop.yaml": application("shop", path) + more}) == expected


def test_a_path_that_lacks_its_quota_is_told_where_that_is(cli):
    git("init")
    files = {"tenants/shop/kustomization.yaml": overlay("q.yaml", namespace="shop"), "tenants/shop/q.yaml": quota("")}
    ran = cli("apps", files=files | {"apps/web.yaml": WEB})
    assert "shop has a quota in tenants/shop/q.yaml" in ran.out
    assert "Next: add tenants/shop as a PATH" in ran.out
    assert ran.out.endswith("0 fully, 1 partly, 0 empty.\n")


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"k8s/q/q.yaml": quota(), "k8s/a/a.yaml": app("a"), "k8s/b/b.yaml": app("b")}, ["k8s"]),
        ({"q.yaml": quota(), "a/a.yaml": app("a"), "b/b.yaml": app("b")}, ["a"]),
        (PLAIN | {"shop.yaml": application("shop", "k8s")}, ["gitops"]),
        (FLUX | {".quota-lint.yaml": "clusters: {live: {paths: [k8s]}}"}, ["live"]),
    ],
)
def test_a_cluster_has_a_name_that_its_owner_knows(cli, files, names):
    git("init")
    git("remote", "add", "origin", "https://git.example.invalid/platform/gitops.git")
    assert [row["cluster"] for row in cli("--format", "json", files=files).json["coverage"]] == names


@needs("helm")
def test_every_file_has_a_role_and_a_reason(roles):
    files = OVERLAY | chart("db", all=app("db", 1, "")) | {"values/db.yaml": "a: 1", "README.md": "", "data.json": "{}"}
    files["argocd/all.yaml"] = application("shop", "k8s") + application(
        "db", "db", helm={"valueFiles": ["../values/db.yaml"]}
    )
    files["argocd/bad.yaml"] = application("bad", "bad", "bad")
    files |= {"bad/kustomization.yaml": overlay("gone.yaml"), "k8s/spare.yaml": WEB, "examples/a.yaml": WEB}
    files |= {"other/a.yaml": app("a", 1, "other"), "vendor/a.yaml": WEB, ".quota-lint.yaml": "exclude: [vendor]"}
    part, nothing = ("counted", "it is part of argocd"), ("other", "it holds no Kubernetes object")
    assert roles(files) == {
        **dict.fromkeys((*OVERLAY, "argocd/all.yaml", "argocd/bad.yaml", "values/db.yaml"), part),
        **dict.fromkeys(("db/Chart.yaml", "db/templates/all.yaml"), ("counted", "its chart is part of argocd")),
        **dict.fromkeys(("README.md", "data.json", ".quota-lint.yaml"), nothing),
        "bad/kustomization.yaml": ("unread", "bad cannot be built: there is no file or folder gone.yaml"),
        "k8s/spare.yaml": ("left-out", "the kustomization in k8s does not list it"),
        "examples/a.yaml": ("left-out", "the name of examples marks it as an example or a copy"),
        "other/a.yaml": ("left-out", "nothing deploys it, and it names no namespace that has a quota"),
        "vendor/a.yaml": ("left-out", "the config excludes it"),
    }


def test_discovery_asks_the_graph(outcome, monkeypatch):
    """The graph is the only record of includes: with none recorded, a base is taken for an overlay of its own."""
    files = OVERLAY | {"prod/kustomization.yaml": overlay("../k8s")}
    assert outcome(files) == FITS
    monkeypatch.setattr("quota_lint.model.graph.Graph.add", lambda *_: None)
    assert outcome({}) == ([], "full full")


def test_broken_inputs_where_no_quota_is_in_sight_share_a_note_only_if_they_share_the_fault(findings):
    hollow = {f"a/{name}.yaml": manifest("apps/v1", "Deployment", name, "a", spec={"template": {}}) for name in "pq"}
    templated = {"b/app.yaml": application("b", "b").replace("---", "status:\n  {{- if .on }}\n  a: 1")}
    [first, second] = findings(hollow | templated)
    assert first["message"] == "the pod has no containers, in 2 places, such as: Deployment p."
    assert (second["message"].startswith("not valid YAML"), "`templatePatch`" in second["fix"]) == (True, True)


@needs("helm")
def test_a_quota_that_no_values_turn_on_is_named_only_if_there_is_no_other(findings):
    [note] = findings(chart("web", quota="{{ if .Values.on }}\n" + quota("web") + "{{ end }}", web=app("a", 1, "web")))
    assert note["message"].startswith("this template can make a quota, but no values here turn it on")
    assert findings(PLAIN) == []


def test_an_ingress_whose_host_is_given_at_install_is_not_broken(outcome):
    ingress = manifest("networking.k8s.io/v1", "Ingress", "web", "shop", spec={"tls": [{"hosts": [None]}]})
    annotated = ingress.replace("metadata:", "metadata:\n  annotations: {cert-manager.io/issuer: ca}")
    assert outcome(PLAIN | {"k8s/ingress.yaml": annotated}) == FITS


def test_a_kustomization_that_nothing_lists_is_no_workload_of_its_own_namespace(outcome):
    capped = {"clusters/main/own.yaml": quota("flux-system") + app("controller", 1, "flux-system")}
    spare = {"spare/more.yaml": flux("more", "./more"), "more/a.yaml": app("a", 1, "a")}
    assert outcome(FLUX | capped | spare) == ([], "full full")


@pytest.mark.parametrize("copies", [0, 1])
def test_an_overlay_with_a_quota_and_only_autoscalers_is_for_the_workloads_of_a_deployer(outcome, copies):
    spec = {"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "minReplicas": 5, "maxReplicas": 5}
    scaler = manifest("autoscaling/v2", "HorizontalPodAutoscaler", "web", "shop", spec=spec)
    files = {"argocd/web.yaml": application("web", "web"), "web/web.yaml": WEB + scaler * copies}
    files |= {"caps/all.yaml": quota() + scaler, "caps/kustomization.yaml": overlay("all.yaml")}
    assert outcome(files) == OVER


@needs("helm")
def test_a_chart_with_no_namespace_beside_the_overlay_of_the_only_quota_leaves_it_partial(outcome, roles):
    files = {f"deploy/{path}": text for path, text in OVERLAY.items()}
    needs_redis = "dependencies: [{name: redis, version: 1.0.0, repository: 'https://charts.invalid'}]"
    wrapper = f"apiVersion: v2\nname: cache\nversion: 1.0.0\n{needs_redis}"
    assert outcome(files | {"tools/cache/Chart.yaml": wrapper}) == FITS
    assert outcome({"deploy/cache/Chart.yaml": wrapper}) == OWNED_UP
    assert roles({})["deploy/cache/Chart.yaml"][0] == "unread"


def test_what_lies_in_the_folder_of_one_namespace_is_not_near_the_quotas_of_its_siblings(cli, outcome):
    files = {f"namespaces/{name}/quota.yaml": quota(name) for name in "abcde"}
    files["namespaces/a/more/web.yaml.tpl"] = app("web", 1, "")
    assert outcome(files) == ([], "partial empty empty empty empty")
    assert "Empty (nothing uses the quota): b, c, d and e. Next" in cli().out


def test_a_namespace_that_is_declared_above_rules_out_no_quota_beside_it(outcome):
    files = {"k8s/namespace.yaml": manifest("v1", "Namespace", "tools"), "k8s/apps/web.yaml": app("web", 1, "")}
    assert outcome(files | {"k8s/quotas/all.yaml": quota("a") + quota("b")}) == ([], "partial partial")


OPTIONAL = "{{ if .Values.on }}\n" + quota("web") + "{{ end }}"


@needs("helm")
@pytest.mark.parametrize(
    "files",
    [
        chart("web", quota=OPTIONAL) | {".quota-lint.yaml": "with: [context.yaml]", "context.yaml": quota()},
        chart("web", quota=OPTIONAL) | {"wide.yaml": manifest("quota.openshift.io/v1", "ClusterResourceQuota", "a")},
        chart("web", all=WEB) | {"web/files/quota.yaml": quota()},
        chart("web", all="# Mind the ResourceQuota.\n" + WEB),
    ],
)
def test_no_chart_is_named_for_a_quota_that_is_not_missed_or_that_it_cannot_make(findings, files):
    assert [each for each in findings(files) if "can make a quota" in each["message"]] == []
