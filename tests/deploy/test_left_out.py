"""What becomes of the paths that no GitOps tool reaches."""


from fleets import application, chart, flux, manifest, overlay
from layouts import FITS, FLUX, OWNED_UP, PLAIN, WEB, app, quota
from support import needs, write

BARE = app("web", 3, "")


def test_what_names_no_namespace_may_land_under_a_deployed_quota_for_default(outcome):
    files = {"k8s/all.yaml": quota("default") + app("ok", 2, "default"), "tools/web.yaml": BARE}
    assert outcome(files | {"clusters/main/k8s.yaml": flux("k8s", "./k8s")}) == OWNED_UP


def test_what_names_no_namespace_stays_out_of_a_deployed_quota_that_names_none(outcome, roles):
    files = {"k8s/all.yaml": quota("") + app("ok", 2, ""), "tools/web.yaml": BARE}
    files |= {"argocd/k8s.yaml": application("k8s", "k8s", "")}
    assert (outcome(files), roles({})["tools/web.yaml"][0]) == (FITS, "left-out")


def test_a_broken_deployer_that_nothing_lists_is_reported(outcome):
    assert outcome(FLUX | {"spare/more.yaml": flux("more", "./more") + "a: ["})[0] == ["unreadable-input"]


def test_an_overlay_that_a_deployer_covers_is_not_applied_by_hand(outcome):
    files = {"k8s/kustomization.yaml": overlay("quota.yaml", "ok.yaml", "../lib/base.yaml"), "lib/base.yaml": app("a")}
    assert outcome(FLUX | files) == FITS


def test_a_link_to_a_deployed_file_is_not_applied_again(outcome, tmp_path):
    files = {"argocd/shop.yaml": application("shop", "k8s"), "k8s/quota.yaml": quota(), "k8s/web.yaml": BARE}
    write(tmp_path, files | {"k8s/ok.yaml": app("ok"), "tools/a.yaml": manifest("v1", "Secret", "a", "shop")})
    (tmp_path / "tools/ok.yaml").symlink_to("../k8s/ok.yaml")
    assert outcome({}) == FITS


def test_a_folder_is_given_only_if_all_of_its_files_are(outcome):
    files = {"k8s/kustomization.yaml": overlay("all.yaml"), "k8s/all.yaml": quota("") + app("ok", 2, "")}
    files |= {"tools/web.yaml": BARE, "tools/a.yaml": app("a", 1, "")}
    assert outcome(files, ".", "tools/web.yaml") == FITS


def test_the_namespace_that_was_assumed_is_told(cli):
    assert "assumed" not in cli("coverage", files=PLAIN).out
    assert "objects with no namespace in k8s go to shop" in cli("coverage", files={"k8s/web.yaml": BARE}).out


@needs("helm")
def test_a_broken_chart_with_a_quota_fails_the_run(outcome):
    assert outcome(chart("web", all=quota() + WEB + "{{ end }}"))[0] == ["unreadable-input"]
