"""Which repository a deployer's source is."""

import pytest

from fleets import URL, app, application, causes, flux, flux_source, gaps, landed, overlay, quota, resolve
from layouts import git
from quota_lint.render.remotes import RemoteRepository
from quota_lint.render.store import Store
from support import write

OTHER = "https://git.example.invalid/team/other.git"
MAIN = {"name": "main"}
SHOP = {"apps/shop/kustomization.yaml": overlay("web.yaml"), "apps/shop/web.yaml": app("web")}


def remote(*urls):
    git("init")
    for number, url in enumerate(urls):
        git("remote", "add", f"remote{number}", url)


def fetched(repo, url, files, ref=""):
    write(repo / Store(str(repo / ".store")).path(RemoteRepository(url, ref)), files)
    write(repo, {".quota-lint.yaml": "exclude: [.store]"})


def sent(repo, files, *paths):
    return landed(resolve(repo, files, *paths)).get("main")


def test_a_fetched_repository_is_not_taken_for_an_earlier_name_of_this_one(repo):
    remote(URL)
    fetched(repo, OTHER, {"apps/shop/theirs.yaml": app("theirs")})
    assert sent(repo, SHOP | {"argocd/a.yaml": application("a", "apps/shop", to=MAIN, repoURL=OTHER)}) == "theirs"


@pytest.mark.parametrize("urls", [[URL], [URL, "https://git.example.invalid/me/fork.git"]])
def test_a_source_that_names_a_remote_shows_that_there_was_no_rename(repo, urls):
    remote(*urls)
    entry = flux_source("own", url=URL) + flux_source("other", url=OTHER) + flux("a", "./apps/shop", "other")
    assert causes(resolve(repo, SHOP | {"clusters/prod/a.yaml": entry})) == ["other repository"]


def test_a_remote_on_this_machine_says_nothing_of_the_name(repo):
    remote("file:///srv/git/copy.git")
    assert sent(repo, {"argocd/a.yaml": application("a", "web", to=MAIN), "web/web.yaml": app("web")}) == "web"


def test_the_top_of_a_named_repository_comes_before_the_given_path(repo):
    remote(URL)
    files = {"argocd/a.yaml": application("a", "web", to=MAIN), "web/a.yaml": app("top")}
    assert sent(repo, files | {"argocd/web/a.yaml": app("near")}, "argocd") == "top"


def test_each_tree_of_fixtures_has_its_own_top(repo):
    files = {f"{name}/argocd/a.yaml": application(name, name * 2, to=MAIN) for name in "ab"}
    fleet = resolve(repo, files | {f"{name}/{name * 2}/web.yaml": app(name) for name in "ab"})
    assert (landed(fleet), causes(fleet)) == ({"main": "a b"}, [])


@pytest.mark.parametrize(("top", "expected"), [({}, None), ({"kustomization.yaml": overlay("web.yaml")}, "web")])
def test_the_top_folder_is_this_repository_only_if_it_is_an_overlay(repo, top, expected):
    assert sent(repo, {"argocd/a.yaml": application("a", ".", to=MAIN), "web.yaml": app("web"), **top}) == expected


def test_the_top_folder_of_a_second_address_is_another_repository(repo):
    both = application("a", "web", to=MAIN) + application("b", ".", to=MAIN, repoURL=OTHER)
    files = {"argocd/a.yaml": both, "web/a.yaml": app("a"), "kustomization.yaml": overlay("b.yaml"), "b.yaml": app("b")}
    assert "other repository" in causes(resolve(repo, files))


def test_the_top_folder_of_an_address_that_is_no_remote_is_another_repository(repo):
    remote(URL)
    fleet = resolve(repo, {"a.yaml": application("a", ".", repoURL=OTHER), "kustomization.yaml": overlay("a.yaml")})
    assert causes(fleet) == ["other repository"]


@pytest.mark.parametrize(("ref", "is_broken"), [({"branch": "live"}, True), ({"tag": "v1.0.0"}, False)])
def test_a_missing_path_is_broken_on_the_branch_that_flux_starts_from(repo, ref, is_broken):
    entry = flux_source("flux-system", url=URL, ref=ref) + flux("a", "./gone")
    assert [gap.broken for gap in gaps(resolve(repo, {"clusters/prod/a.yaml": entry}))] == [is_broken]


@pytest.mark.parametrize(("path", "hides_defaults"), [("./apps/shop", False), ("./gone", True)])
def test_the_work_tree_shows_the_defaults_of_a_range_of_tags_if_it_has_the_path(repo, path, hides_defaults):
    entry = flux_source("flux-system", url=URL, ref={"semver": ">=1"}) + flux("a", path)
    [gap] = gaps(resolve(repo, SHOP | {"clusters/prod/a.yaml": entry}))
    assert (gap.broken, gap.hides_defaults) == (False, hides_defaults)


@pytest.mark.parametrize("source", [{"repoURL": "${REPO}"}, {"repoURL": OTHER, "targetRevision": "${REF}"}])
def test_a_source_with_a_placeholder_cannot_be_fetched(repo, source):
    assert causes(resolve(repo, {"a.yaml": application("a", "web", **source)})) == ["value kept outside git"]


def test_a_path_of_another_repository_does_not_stand_for_the_same_path_here(repo):
    remote(URL)
    fetched(repo, OTHER, {"web/all.yaml": app("theirs")})
    files = {"argocd/a.yaml": application("a", "web", to=MAIN, repoURL=OTHER), "web/all.yaml": quota()}
    assert sent(repo, files) == "quota theirs"


def test_the_given_path_comes_before_the_top_for_an_address_that_is_no_remote(repo):
    files = {"argocd/a.yaml": application("a", "web", to=MAIN), "web/a.yaml": app("top")}
    assert sent(repo, files | {"argocd/web/a.yaml": app("near")}, "argocd") == "near"


def test_a_missing_path_is_sought_where_the_other_paths_of_its_source_were_found(repo):
    both = application("a", "web", to=MAIN) + application("b", "gone", to=MAIN)
    [gap] = gaps(resolve(repo, {"tree/argocd/a.yaml": both, "tree/web/a.yaml": app("a")}))
    assert (gap.broken, "tree/gone" in gap.message) == (True, True)


def test_a_path_of_another_repository_does_not_count_the_files_at_the_same_path_here(repo, roles, monkeypatch):
    remote(URL)
    fetched(repo, OTHER, SHOP)
    monkeypatch.setenv("QUOTA_LINT_STORE", str(repo / ".store"))
    both = application("a", "apps/shop", to=MAIN, repoURL=OTHER) + application("b", "db", to=MAIN)
    found = roles(SHOP | {"argocd/a.yaml": both, "db/db.yaml": app("db")})
    assert found["apps/shop/web.yaml"][0] == "left-out"


def test_a_source_that_is_not_the_one_flux_starts_from_is_no_earlier_name_of_it(repo):
    remote("https://git.example.invalid/me/fork.git")
    entry = flux_source("flux-system", url=URL) + flux_source("other", url=OTHER) + flux("a", "./apps/shop", "other")
    assert causes(resolve(repo, SHOP | {"clusters/prod/a.yaml": entry})) == ["other repository"]
