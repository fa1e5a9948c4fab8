"""What a file or overlay that cannot be read may hold, and which namespaces that reaches."""

import pytest

from fleets import application, flux, gaps, manifest, overlay, resolve
from layouts import ARGO, FITS, OVER, OWNED_UP, PLAIN, WEB, app, git, quota
from quota_lint.deploy.discovery.unparsed import guess_namespaces, is_template, looks_like_manifest
from quota_lint.model import limits
from support import write

BROKEN = "spec: [unclosed\n"
LOCKED = b"\0GITCRYPT\0\xff"
LFS = "version https://git-lfs.example.invalid/spec/v1\noid sha256:0\nsize 1"
LIMITS = manifest("v1", "LimitRange", "limits", "shop")
SECRET = manifest("v1", "Secret", "login", "shop")
FAILS = ["unreadable-input"], "partial"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (WEB + app("a", 1, "other"), {"shop", "other"}),
        (WEB + app("a", 1, ""), {"shop", ""}),
        ("kind: Pod", {""}),
        ("metadata:\n  namespace: shop\nspec:\n  namespace:\n    name: a", {"shop"}),
        (WEB + app("a", 1, "${TEAM}"), None),
        (WEB + "- {op: replace, path: /metadata/namespace, value: other}", None),
        ("", None),
    ],
)
def test_the_namespaces_that_a_text_may_fill(text, expected):
    assert guess_namespaces(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kind: Deployment\nmetadata: [", True),
        ("kind: Deployment\nsteps: [", False),
        ("kind: pipeline\nmetadata: [", False),
    ],
)
def test_broken_text_with_no_api_version_is_a_manifest_only_if_it_has_the_shape_of_one(text, expected):
    assert looks_like_manifest(text) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("name: {{ name }}", True), ("kyverno.io/v1 {{ request }}", False), ("kyverno.io/v1 {{- if .on }}", True)],
)
def test_the_marks_of_a_template(text, expected):
    assert is_template(text) is expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("k8s/web.yaml.in", WEB, OWNED_UP),
        ("k8s/web.yml.in", WEB, OWNED_UP),
        ("k8s/web.yaml.v2.yaml", WEB, OVER),
        ("k8s/web.yaml.md", WEB, FITS),
        ("k8s/notes.txt", WEB, FITS),
        ("k8s/both.yaml.tpl", SECRET + WEB, OWNED_UP),
        ("k8s/claim.yaml.tpl", manifest("v1", "PersistentVolumeClaim", "data", "shop"), OWNED_UP),
        (
            "k8s/list.yaml.tpl",
            "apiVersion: v1\nkind: Secret\n---\napiVersion: v1\nkind: List\nitems:\n- kind: Pod",
            OWNED_UP,
        ),
        ("k8s/main.tf", 'resource "aws_s3_bucket" "a" {\n kind = "Pod"\n}', FITS),
        ("k8s/web.jsonnet", "k.apps.v1.deployment.new('web')", OWNED_UP),
        ("k8s/skaffold.yaml", "{apiVersion: skaffold/v4, kind: Config, metadata: {}}\n---\na: 1", FITS),
        ("k8s/play.yml", "- {apiVersion: v1, kind: Pod, spec: {containers: []}}", OWNED_UP),
        ("k8s/big.json", LFS, FITS),
        ("k8s/secret.yaml", LFS, FITS),
        ("k8s/web.yaml", LOCKED, OWNED_UP),
        ("k8s/secret.yaml", LOCKED, FITS),
        ("k8s/named.yaml", "kind: Deployment\nmetadata: {name: a}", FITS),
        ("k8s/web.yaml", "a: 1\n---\n" + WEB.replace("kind: Deployment\n", ""), FAILS),
        ("k8s/more.yaml", SECRET + "replicas: 3", FAILS),
    ],
)
def test_a_file_beside_the_quota(outcome, path, text, expected):
    assert outcome(PLAIN | {path: text}) == expected


TEMPLATED = "{% if web %}\n" + WEB + "{% endif %}"


def test_a_template_is_broken_once_something_applies_it(outcome):
    assert outcome(PLAIN, "-", ".", stdin=TEMPLATED) == FAILS
    assert outcome(ARGO | {"k8s/web.yaml": TEMPLATED}) == FAILS


def test_a_deployer_reads_a_file_whatever_its_name_says(outcome):
    shop = application("shop", "k8s", to={"name": "main"}, directory={"disableExtensionFilter": True})
    assert outcome(PLAIN | {"argocd/shop.yaml": shop, "k8s/web.yaml.in": WEB}) == OVER


@pytest.mark.parametrize(
    ("text", "reached", "hides_defaults"),
    [
        (WEB + BROKEN, {"shop"}, False),
        (LIMITS + BROKEN, {"shop"}, True),
        (WEB + flux("more", "./more") + BROKEN, None, True),
        (WEB + flux("more", "./more") + "{% endif %}", None, True),
        (LOCKED, {""}, False),
        (b"apiVersion: \xff\xfe\xfd", None, True),
    ],
)
def test_what_an_unread_file_may_hide(repo, text, reached, hides_defaults):
    [gap] = gaps(resolve(repo, {"more.yaml": text}))
    assert (gap.namespaces, gap.hides_defaults) == (reached, hides_defaults)


def test_a_document_that_is_refused_hides_no_quota_that_was_read_beside_it(repo):
    [gap] = gaps(resolve(repo, {"all.yaml": quota() + "replicas: 3"}))
    assert (gap.broken, gap.holds_quota, gap.unread_path) == (True, False, "")


WIDE = manifest("quota.openshift.io/v1", "ClusterResourceQuota", "wide")
ROLE = manifest("rbac.authorization.k8s.io/v1", "ClusterRole", "reader")


@pytest.mark.parametrize(
    ("text", "fields", "reached", "with_quota"),
    [
        (quota() + app("a", 1, "other") + ROLE, {}, {"shop", "other"}, {"shop"}),
        (quota() + WEB, {"namespace": "live"}, {"live"}, {"live"}),
        (ROLE, {"namespace": "live"}, {"live"}, set()),
        (ROLE, {}, None, set()),
        (WIDE, {}, {""}, {""}),
        (quota() + BROKEN, {}, {"shop"}, {"shop"}),
        (quota() + BROKEN, {"namespace": "live"}, {"live"}, {"live"}),
        (quota("${TEAM}") + BROKEN, {}, None, {""}),
        (b"\xff\xfe\xfd", {}, None, set()),
    ],
)
def test_where_an_overlay_that_cannot_be_built_may_land(repo, text, fields, reached, with_quota):
    files = {"kustomization.yaml": overlay("all.yaml", resource=[], **fields), "all.yaml": text}
    [gap] = gaps(resolve(repo, files))
    assert (gap.namespaces, gap.unread_quotas) == (reached, with_quota)


@pytest.mark.parametrize(("fields", "reached"), [({}, {"inner", "shop"}), ({"namespace": "outer"}, {"outer"})])
def test_the_outermost_namespace_holds_for_the_bases_of_a_broken_overlay(repo, fields, reached):
    files = {"base/kustomization.yaml": overlay("all.yaml", namespace="inner"), "base/all.yaml": quota()}
    files |= {"top/kustomization.yaml": overlay("../base", "web.yaml", resource=[], **fields), "top/web.yaml": WEB}
    [gap] = (each for each in gaps(resolve(repo, files, "top")) if each.broken)
    assert (gap.namespaces, gap.unread_quotas) == (reached, reached - {"shop"})


def test_a_file_of_unknown_content_may_take_a_broken_overlay_anywhere(repo):
    files = {"kustomization.yaml": overlay("web.yaml", "odd.yaml"), "web.yaml": WEB, "odd.yaml": b"\xff\xfe\xfd"}
    assert [gap.namespaces for gap in gaps(resolve(repo, files))] == [None]


def test_a_target_namespace_holds_for_an_overlay_that_flux_cannot_build(repo):
    files = {"apps/kustomization.yaml": overlay("web.yaml", "gone.yaml", namespace="own"), "apps/web.yaml": WEB}
    fleet = resolve(repo, files | {"clusters/prod/apps.yaml": flux("apps", "./apps", targetNamespace="live")})
    assert [gap.namespaces for gap in gaps(fleet)] == [{"live"}]


def test_an_overlay_past_a_limit_is_reported_where_no_quota_is_in_sight(repo, monkeypatch):
    monkeypatch.setattr(limits, "OVERLAY_OBJECTS", 1)
    files = {"kustomization.yaml": overlay("all.yaml"), "all.yaml": WEB + app("ok")}
    assert [gap.notable for gap in gaps(resolve(repo, files))] == [True]


@pytest.mark.parametrize(
    ("name", "expected"), [("examples/big", FITS), ("big.example", FITS), ("docs/big", FAILS), ("other/big", FAILS)]
)
def test_a_lost_file_fails_the_run_unless_it_is_an_example(outcome, monkeypatch, name, expected):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    assert outcome(ARGO | {f"{name}.yaml": WEB + "#" * 100_000}) == expected


@pytest.mark.parametrize(
    ("link", "target", "expected"),
    [
        ("k8s/alias.yaml", "ok.yaml", FITS),
        ("k8s/folder.yaml", "../other", FITS),
        ("k8s/data.json", "../gone.json", FITS),
        ("k8s/web.json", "../other/web.txt", OVER),
        ("k8s/web.yaml", "../other/web.txt", OVER),
    ],
)
def test_a_link_beside_the_quota(outcome, tmp_path, link, target, expected):
    write(tmp_path, PLAIN | {"other/web.txt": WEB})
    (tmp_path / link).symlink_to(target)
    assert outcome({}) == expected


def test_a_plain_folder_that_flux_cannot_build_reaches_the_namespaces_of_all_its_parts(repo):
    files = {"apps/a/kustomization.yaml": overlay("web.yaml", namespace="own"), "apps/a/web.yaml": WEB}
    entry = flux("apps", "./apps", patches=[{"patch": "[", "target": {"kind": "Deployment"}}])
    fleet = resolve(repo, files | {"apps/z.yaml": WEB, "clusters/prod/apps.yaml": entry})
    assert [gap.namespaces for gap in gaps(fleet)] == [{"own", "shop"}]


@pytest.mark.parametrize("more", ["generate: true", "watch:\n  kind: ResourceQuota"])
def test_a_template_far_from_any_quota_needs_no_note(findings, more):
    assert findings(PLAIN | {"jobs/a.yaml.tpl": app("report", 1, "other").replace("---", more)}) == []


def test_a_gap_whose_namespace_has_a_placeholder_reaches_each_that_fits(repo):
    apps = application("caps", "caps") + application("web", "web", "{{team}}-prod", repoURL="https://a.invalid/b.git")
    fleet = resolve(repo, {"argocd/all.yaml": apps, "caps/all.yaml": quota("a-prod") + quota("a-dev")})
    assert {(gap.reaches("a-prod"), gap.reaches("a-dev")) for gap in gaps(fleet)} == {(True, False)}


def test_a_gap_that_may_be_anywhere_stays_with_its_folder_too(outcome):
    files = {"a/all.yaml": quota("other") + app("a", 1, "other") + app("a"), "a/more.yaml.tpl": app("b", 1, "${TEAM}")}
    assert outcome(PLAIN | files) == ([], "partial partial")


@pytest.mark.parametrize(("hard", "expected"), [({"pods": 4}, FITS), ({"secrets": 4}, OWNED_UP)])
def test_a_template_of_a_secret_for_any_namespace_matters_only_where_secrets_are_capped(outcome, hard, expected):
    files = {"k8s/quota.yaml": quota(**hard), "k8s/login.yaml.j2": SECRET.replace("shop", "{{ namespace }}")}
    assert outcome(PLAIN | files) == expected


def test_a_deployed_file_whose_content_is_in_git_lfs_leaves_the_namespace_partial(outcome):
    assert outcome(ARGO | {"k8s/web.yaml": LFS}) == OWNED_UP


def test_piped_text_with_no_object_is_reported_where_no_quota_is_in_sight(outcome):
    assert outcome({}, "-", stdin="Error: no such chart") == (["unreadable-input"], "")


def test_a_base_that_a_sparse_checkout_lacks_is_reported_where_no_quota_is_in_sight(outcome, tmp_path):
    write(tmp_path, {"k8s/kustomization.yaml": overlay("../far/web.yaml"), "far/web.yaml": WEB})
    for step in (("init",), ("add", "."), ("commit", "-m", "x"), ("sparse-checkout", "set", "k8s")):
        git(*step)
    assert outcome({}, "k8s") == (["unreadable-input"], "")


def test_a_deployed_file_past_a_limit_is_reported_where_no_quota_is_in_sight(outcome, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    files = {"argocd/web.yaml": application("web", "web"), "web/big.yaml": WEB + "#" * 100_000}
    git("init")
    assert outcome(files, "argocd") == (["unreadable-input"], "")


def test_a_lost_file_is_one_gap_however_many_namespaces_its_folder_joins(repo, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    files = {"caps/all.yaml": quota("a") + quota("b"), "caps/big.yaml": WEB + "#" * 100_000}
    fleet = resolve(repo, files | {"apps/all.yaml": app("a", 1, "a") + app("b", 1, "b")})
    assert [gap.namespaces for gap in fleet.clusters[0].gaps] == [None]


def test_an_overlay_that_flux_cannot_build_reaches_the_namespaces_of_its_bases(repo):
    files = {"apps/kustomization.yaml": overlay("web.yaml", "gone.yaml", bases=["../base"]), "apps/web.yaml": WEB}
    files |= {"base/kustomization.yaml": overlay("a.yaml"), "base/a.yaml": app("a", 1, "other")}
    entry = flux("apps", "./apps", namePrefix="my-")
    assert [gap.namespaces for gap in gaps(resolve(repo, files | {"clusters/prod/apps.yaml": entry}))] == [
        {"shop", "other"}
    ]


def test_no_quota_is_generated_for_a_namespace_with_a_placeholder(outcome):
    made = {"apiVersion": "v1", "kind": "ResourceQuota", "name": "q", "namespace": "{{request.object.metadata.name}}"}
    made["data"] = {"spec": {"hard": {"pods": 1}}}
    rule = {"name": "q", "match": {"any": [{"resources": {"kinds": ["Namespace"]}}]}, "generate": made}
    apps = application("caps", "caps") + application("web", "web", "{{team}}-prod", repoURL="https://a.invalid/b.git")
    files = {
        "argocd/all.yaml": apps,
        "caps/all.yaml": manifest("kyverno.io/v1", "ClusterPolicy", "p", spec={"rules": [rule]}),
    }
    assert outcome(files) == ([], "empty")
