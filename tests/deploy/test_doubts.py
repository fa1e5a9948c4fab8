"""What is not counted in a namespace, and may land there all the same."""

import pytest

from fleets import application, chart, flux, gaps, manifest, overlay, resolve
from layouts import FITS, FLUX, OWNED_UP, PLAIN, WEB, app, quota
from support import needs

BARE = app("web", 3, "")
SERVICE = manifest("v1", "Service", "web", "shop")
TWO = {"a/all.yaml": quota("a") + app("a", 1, "a"), "b/all.yaml": quota("b") + app("b", 1, "b")}


def as_overlay(folder, text, **fields):
    return {f"{folder}/kustomization.yaml": overlay("all.yaml", **fields), f"{folder}/all.yaml": text}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"old/a.yaml": manifest("v1", "ConfigMap", "a", "shop")}, FITS),
        ({"old/a.yaml": manifest("v1", "PersistentVolumeClaim", "a", "shop")}, OWNED_UP),
        ({"old/a.yaml": SERVICE}, FITS),
        ({"old/a.yaml": SERVICE + WEB}, OWNED_UP),
        ({"old/a.yaml": flux("a", "./a").replace("namespace: flux-system", "namespace: shop")}, FITS),
        ({"old/a.yaml": app("ok") + WEB}, OWNED_UP),
        (as_overlay("old", app("ok") + WEB), FITS),
        (as_overlay("old", WEB), OWNED_UP),
        ({"old/a.yaml": quota() + WEB}, FITS),
        ({"old/a.yaml": manifest("v1", "LimitRange", "a", "shop") + WEB}, OWNED_UP),
        ({"old/a.yaml.tpl": WEB}, OWNED_UP),
        ({"old/a.yaml.tpl": manifest("v1", "Secret", "a", "shop")}, FITS),
        (as_overlay("old", SERVICE, resource=[]), OWNED_UP),
    ],
)
def test_what_a_folder_that_is_left_out_must_hold_to_leave_a_namespace_partial(outcome, files, expected):
    assert outcome(PLAIN | files) == expected


@pytest.mark.parametrize(("folder", "expected"), [("dev", FITS), ("prod", OWNED_UP)])
def test_what_is_left_out_for_another_environment_leaves_no_doubt(outcome, folder, expected):
    assert outcome({"envs/prod/all.yaml": quota() + app("ok"), f"old/{folder}/web.yaml": WEB}) == expected


def test_what_is_left_out_hides_no_defaults(repo):
    assert [gap.hides_defaults for gap in gaps(resolve(repo, PLAIN | {"old/web.yaml": WEB}))] == [False]


def test_what_is_left_out_may_meet_a_quota_that_spans_namespaces(outcome):
    spec = {"selector": {"labels": {"matchLabels": {"a": "b"}}}, "quota": {"hard": {"pods": 4}}}
    wide = manifest("quota.openshift.io/v1", "ClusterResourceQuota", "wide", spec=spec)
    namespace = manifest("v1", "Namespace", "shop").replace("metadata:", "metadata:\n  labels: {a: b}")
    assert outcome({"k8s/all.yaml": wide + namespace + app("ok")}) == FITS
    assert outcome({"old/web.yaml": WEB}) == OWNED_UP


def test_piped_input_with_no_namespace_may_go_under_any_quota(outcome):
    assert outcome(TWO, "-", ".", stdin=BARE) == ([], "partial partial")


def test_what_names_no_namespace_in_a_stated_cluster_may_go_under_any_of_its_quotas(outcome):
    config = {".quota-lint.yaml": "clusters: {main: {paths: [a, b, web]}}"}
    assert outcome(TWO | config | {"web/web.yaml": BARE}) == ([], "partial partial")


def test_what_a_deployer_sends_to_no_namespace_is_not_applied_by_hand(outcome):
    files = {"argocd/web.yaml": application("web", "k8s/web", "", to={"name": "other"}), "k8s/web/web.yaml": BARE}
    assert outcome(PLAIN | files) == FITS


def test_what_names_no_namespace_may_be_what_the_only_quota_is_for(outcome):
    assert outcome({"quotas/quota.yaml": quota(), "web/web.yaml": BARE}) == OWNED_UP


def test_what_names_no_namespace_and_has_its_own_quota_leaves_no_doubt(outcome):
    assert outcome(PLAIN | {"k8s/lab/quota.yaml": quota(""), "k8s/lab/web/web.yaml": BARE}) == ([], "full full")


@needs("helm")
@pytest.mark.parametrize("folder", ["k8s/", ""])
def test_a_chart_goes_neither_to_default_nor_to_a_quota_at_the_top(outcome, folder):
    files = {f"{folder}all.yaml": quota("default") + app("ok", 1, "default")}
    assert outcome(files | chart("charts/web", all=BARE)) == FITS


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"k8s/caps/all.yaml": quota(), "far/ok.yaml": app("ok")}, OWNED_UP),
        ({"k8s/caps/all.yaml": quota() + app("ok")}, FITS),
        ({"all.yaml": quota() + app("ok")}, OWNED_UP),
        ({"caps/all.yaml": quota(), "far/ok.yaml": app("ok")}, FITS),
    ],
)
def test_a_folder_of_quotas_alone_is_for_its_siblings_unless_it_is_at_the_top(outcome, files, expected):
    assert outcome(files | {"k8s/web/web.yaml": BARE}) == expected


def test_a_deployed_folder_of_quotas_is_not_for_its_siblings(outcome):
    files = {"argocd/caps.yaml": application("caps", "k8s/caps", to={"name": "main"}), "k8s/caps/all.yaml": quota()}
    files |= {"argocd/ok.yaml": application("ok", "ok", to={"name": "main"}), "ok/ok.yaml": app("ok")}
    assert outcome(files | {"lab/all.yaml": quota("lab") + app("a", 1, "lab"), "k8s/web/web.yaml": BARE}) == (
        [],
        "full full",
    )


def test_what_is_left_out_leaves_no_doubt_where_it_has_only_settings(outcome):
    files = as_overlay("old", manifest("v1", "ConfigMap", "a", "shop"))
    remote = "https://git.example.invalid/team/base.git"
    files["old/kustomization.yaml"] = overlay("all.yaml", "far")
    assert outcome(PLAIN | files | {"old/far/kustomization.yaml": overlay(remote, namespace="far")}) == FITS


def test_a_base_that_may_go_under_either_of_two_quotas_leaves_both_partial(outcome):
    files = dict.fromkeys(("a/all.yaml", "b/all.yaml"), quota() + app("ok"))
    assert outcome(files | {"base/web.yaml": WEB}) == ([], "partial partial")


def test_a_stated_cluster_does_not_lack_the_quota_of_another_stated_one(outcome):
    config = {".quota-lint.yaml": "clusters: {eu/main: {paths: [k8s]}, main: {paths: [web]}}"}
    assert outcome(PLAIN | config | {"web/web.yaml": WEB}) == FITS


def test_a_broken_overlay_with_no_namespace_is_not_taken_for_a_given_file(outcome):
    files = as_overlay("k8s", quota("") + app("ok", 2, "")) | as_overlay("lab", quota("") + app("ok", 2, ""))
    files |= {"web/kustomization.yaml": overlay("all.yaml", "gone.yaml"), "web/all.yaml": BARE}
    assert outcome(files) == ([], "full full")


def test_a_deployer_that_has_a_quota_of_its_own_for_another_namespace_is_a_cluster_by_itself(outcome):
    files = {"flux/all.yaml": flux("web", "./web") + flux("lab", "./lab"), "web/web.yaml": WEB}
    assert outcome(FLUX | files | {"lab/all.yaml": quota("lab") + app("a", 1, "lab") + app("b")}) == ([], "full full")


def test_a_cluster_of_the_config_that_only_context_fills_is_not_unknown(findings):
    files = {".quota-lint.yaml": "clusters: {east: {with: [context/a.yaml]}}", "context/a.yaml": quota("far")}
    assert [each for each in findings(PLAIN | files) if "was not found" in each["message"]] == []


def test_what_is_left_out_may_meet_a_quota_that_spans_namespaces_from_another_folder(outcome):
    spec = {"selector": {"labels": {"matchLabels": {"a": "b"}}}, "quota": {"hard": {"pods": 4}}}
    namespace = manifest("v1", "Namespace", "shop").replace("metadata:", "metadata:\n  labels: {a: b}")
    files = {"platform/all.yaml": manifest("quota.openshift.io/v1", "ClusterResourceQuota", "wide", spec=spec)}
    assert outcome(files | {"apps/all.yaml": namespace + app("ok"), "old/web.yaml": WEB}) == OWNED_UP


@needs("helm")
def test_a_chart_beside_the_workloads_of_the_only_quota_is_not_near_that_quota(outcome):
    assert outcome({"caps/all.yaml": quota(), "k8s/ok/ok.yaml": app("ok")} | chart("k8s/web", all=BARE)) == FITS


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"k8s/b/a/all.yaml": manifest("v1", "Namespace", "a")}, FITS),
        ({"k8s/b/a/all.yaml": manifest("rbac.authorization.k8s.io/v1", "ClusterRole", "a")}, OWNED_UP),
        (
            {
                "k8s/b/a/all.yaml": manifest("v1", "Namespace", "a"),
                "k8s/b/all.yaml": manifest("v1", "Namespace", "shop"),
            },
            FITS,
        ),
    ],
)
def test_the_nearest_namespace_above_a_folder_keeps_it_from_the_quotas_of_others(outcome, files, expected):
    assert outcome(PLAIN | files | {"k8s/b/a/web/web.yaml": BARE}) == expected


def test_an_overlay_with_no_namespace_leaves_no_doubt_in_another_above_it(outcome):
    files = as_overlay("k8s", quota("") + app("ok", 2, "")) | as_overlay("k8s/web", BARE)
    assert outcome(TWO | files) == ([], "full full full")


def test_a_release_for_another_namespace_leaves_no_doubt_where_its_object_lies(outcome):
    source = {"chart": "far", "sourceRef": {"kind": "HelmRepository", "name": "far"}}
    spec = {"chart": {"spec": source}, "targetNamespace": "far"}
    files = dict.fromkeys(("a/all.yaml", "b/all.yaml"), quota() + app("ok"))
    files["tools/far.yaml"] = manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "far", "shop", spec=spec)
    assert outcome(files | {"tools/job.yaml.tpl": app("job", 1, "far")}) == ([], "full full")


@needs("helm")
def test_a_release_that_repeats_the_workload_of_an_overlay_leaves_no_doubt(outcome):
    source = {"chart": "web", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
    release = manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", "shop", spec={"chart": {"spec": source}})
    assert outcome(as_overlay("k8s", quota() + WEB) | chart("web", all=WEB) | {"lab/web.yaml": release}) == FITS
