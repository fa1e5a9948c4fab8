"""The files that Flux's sources hold."""

import pytest

from fleets import URL, app, causes, chart, find, flux, flux_source, gaps, landed, manifest, overlay, quota, resolve
from quota_lint.deploy.deployers.flux.artifacts import Copies
from quota_lint.model import limits
from quota_lint.model.errors import InputError
from quota_lint.model.files import Role
from quota_lint.render.remotes import RemoteRepository
from quota_lint.render.store import Store
from quota_lint.source.scalars import Dialect
from support import needs, write

ENTRY = "clusters/prod/apps.yaml"
OTHER = "https://git.example.invalid/team/other.git"
APPS = {f"apps/{name}.yaml": app(name.rpartition("/")[2]) for name in ("a", "b", "deep/c", "deep/er/d")}


def from_source(repo, files, **spec):
    entry = flux_source("flux-system", url=URL, **spec) + flux("apps", "./apps")
    return resolve(repo, {ENTRY: entry, ".quota-lint.yaml": "exclude: [.store]", **files})


def own_gaps(fleet):
    return next(cluster.gaps for cluster in fleet.clusters if cluster.name == "clusters/prod")


def generator(*copies, name="shop", **spec):
    sources = [{"alias": "repo", "kind": "GitRepository", "name": "flux-system"}]
    spec = {"sources": sources, "artifacts": [{"name": name, "copy": copies}], **spec}
    return manifest("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "split", "flux-system", spec=spec)


def copy(start, target="", **options):
    return {"from": f"@repo/{start}", "to": f"@artifact/{target}", **options}


def from_artifact(repo, files, generated, path="./", name="shop"):
    deployer = flux("apps", path, sourceRef={"kind": "ExternalArtifact", "name": name})
    return resolve(repo, {ENTRY: generated + deployer, **files})


@pytest.mark.parametrize(
    ("files", "spec", "expected"),
    [
        ({"apps/deep/.sourceignore": "c.yaml\na.yaml"}, {}, "a b d"),
        ({".sourceignore": "deep/", "apps/deep/.sourceignore": "!d.yaml"}, {}, "a b d"),
        ({".sourceignore": "a.yaml"}, {"ignore": "!a.yaml\n/apps/**/er"}, "a b c"),
        ({}, {"ignore": "/*\n!/apps/deep/"}, "c d"),
        ({}, {"sparseCheckout": ["apps/deep/er"]}, "d"),
        ({"apps/.github/e.yaml": app("e")}, {}, "a b c d"),
        ({"apps/.github/e.yaml": app("e")}, {"ignore": "deep"}, "a b e"),
        ({"apps/.github/e.yaml": app("e"), ".sourceignore": "deep"}, {}, "a b e"),
        ({"apps/.github/e.yaml": app("e")}, {"ignore": "# nothing yet\n\n"}, "a b c d"),
        ({}, {"ignore": "a.yaml/\ndeep/er"}, "a b c d"),
        ({}, {"ignore": "/**/**/d.yaml"}, "a b c"),
        ({"apps/.sourceignore": "**/"}, {}, "a b"),
        ({}, {"sparseCheckout": ["clusters", "apps/deep"]}, "c d"),
        ({"apps/deep/kustomization.yaml": overlay("c.yaml")}, {"ignore": "kustomization.yaml"}, "a b c d"),
    ],
)
def test_files_that_a_source_leaves_out(repo, files, spec, expected):
    assert landed(from_source(repo, APPS | files, **spec))["clusters/prod"] == expected


def test_an_overlay_cannot_use_a_file_that_its_source_leaves_out(repo):
    files = {"apps/kustomization.yaml": overlay("../base/web.yaml"), "base/web.yaml": app("web")}
    [gap] = gaps(from_source(repo, files, ignore="/*\n!/apps"))
    assert (gap.broken, gap.origin.path) == (True, "apps/kustomization.yaml")
    assert gap.message == "Flux cannot build apps: its source leaves out base/web.yaml"


def test_a_source_that_is_applied_by_hand_is_the_nearest_of_its_name(repo):
    files = {f"sites/{name}/flux/apps.yaml": flux("apps", "./apps") for name in "ab"}
    files |= {f"sites/{name}/git.yaml": flux_source("flux-system", url=URL, ignore=f"deep\n{name}.*") for name in "ab"}
    found = landed(resolve(repo, APPS | files))
    assert (found["sites/a/flux"], found["sites/b/flux"]) == ("b", "a")


def test_a_range_of_tags_wins_over_a_branch_and_is_a_gap(repo):
    [gap] = gaps(from_source(repo, APPS, ref={"semver": ">=1", "branch": "main"}))
    assert (gap.cause, gap.namespaces) == ("pinned revision", {"shop"})
    assert causes(from_source(repo, APPS, ref={"semver": ">=1", "name": "main"})) == []


def test_an_unknown_field_of_a_source_is_a_gap(repo):
    [gap] = gaps(from_source(repo, APPS, interval="1m", filter="x"))
    assert (gap.cause, gap.namespaces) == ("unknown field", {"shop"})


def test_a_submodule_is_sought_only_if_the_source_has_it(repo):
    files = APPS | {".gitmodules": "path = apps/vendor"}
    (repo / "apps/vendor").mkdir(parents=True)
    assert [gap.cause for gap in own_gaps(from_source(repo, files, recurseSubmodules=True))] == ["submodule"]
    assert own_gaps(from_source(repo, files)) == []


def test_include_copies_in_another_repository(repo):
    include = [{"repository": {"name": "other"}, "fromPath": "deploy", "toPath": "apps/other"}]
    files = {
        "clusters/prod/other.yaml": flux_source("other", url=OTHER),
        "apps/kustomization.yaml": overlay("quota.yaml", "other/web.yaml"),
        "apps/quota.yaml": quota(),
    }
    fleet = from_source(repo, files, include=include)
    assert (landed(fleet), causes(fleet)) == ({"clusters/prod": "quota"}, ["other repository"])
    write(repo / Store(str(repo / ".store")).path(RemoteRepository(OTHER, "")), {"deploy/web.yaml": app("web")})
    fleet = from_source(repo, files, include=include)
    assert (landed(fleet), causes(fleet)) == ({"clusters/prod": "quota web"}, [])
    assert find(fleet, "quota").origin.path == "apps/quota.yaml"


def test_a_repository_is_included_under_its_name_by_default(repo):
    outer = flux_source("flux-system", url=URL, include=[{"repository": {"name": "inner"}, "fromPath": "apps/deep"}])
    entry = outer + flux_source("inner", url=URL) + flux("apps", "./inner")
    assert landed(resolve(repo, APPS | {ENTRY: entry}))["clusters/prod"] == "c d"


def test_a_source_that_includes_itself_is_broken(repo):
    [gap] = own_gaps(from_source(repo, APPS, include=[{"repository": {"name": "flux-system"}}]))
    assert (gap.broken, gap.message) == (
        True,
        "Kustomization apps: GitRepository flux-system is made from its own files",
    )


@pytest.mark.parametrize(
    ("copies", "path", "expected"),
    [
        ([copy("apps/**")], "./deep", "c d"),
        ([copy("apps/deep/", "x/")], "./x/deep/er", "d"),
        ([copy("apps/*.yaml", "x/")], "./x/apps", "a b"),
        ([copy("apps/**", exclude=["a.*", "deep/er/**"])], "./", "b c"),
        ([copy("apps/a.yaml", "x/"), copy("apps/b.yaml", "x/a.yaml"), copy("apps/deep/c.yaml", "x")], "./x", "b c"),
        ([copy("**")], "./apps/deep", "c d"),
        ([copy("")], "./apps/deep", "c d"),
        ([copy("apps/**", exclude=["c.*", "er/d.yaml"])], "./", "a b d"),
        ([copy("apps/a.yaml", "x/")], "./x", "a"),
        ([copy("apps/a.yaml", ".")], "./", "a"),
        ([copy("apps/deep", "x")], "./x/deep/er", "d"),
        ([copy("apps/a.yaml", "y/"), copy("apps/b.yaml", "x/"), copy("apps/deep/c.yaml", "x")], "./x", "b c"),
    ],
)
def test_an_artifact_holds_what_its_generator_copies(repo, copies, path, expected):
    fleet = from_artifact(repo, APPS, generator(*copies), path)
    assert landed(fleet)["clusters/prod"] == expected
    counted = [each.path for each in fleet.files() if each.role is Role.COUNTED and each.path != ENTRY]
    assert counted == [find(fleet, name).origin.path for name in expected.split()]


def test_a_path_pattern_makes_an_artifact_for_each_folder(repo):
    files = {f"apps/Shop/env-{name}/kustomization.yaml": overlay("../base/web.yaml", namePrefix=name) for name in "ab"}
    copies = copy("apps/{app}/base/**", "base/"), copy("apps/{app}/env-{env}/**", "env/")
    generated = generator(*copies, name="{app}-{env}", pathPattern="@repo/apps/{app}/env-{env}")
    fleet = from_artifact(repo, files | {"apps/Shop/base/web.yaml": app("web")}, generated, "./env", "shop-b")
    assert landed(fleet) == {"clusters/prod": "bweb"}


@pytest.mark.parametrize(
    ("operation", "is_broken"),
    [
        (copy("apps/b.yaml", "a.yaml", strategy="Merge"), False),
        (copy("apps/{a,b}.yaml"), False),
        (copy("apps/${NAME}/**"), False),
        (copy("absent/**"), True),
        ({"from": "@other/apps/**", "to": "@artifact/"}, True),
        ({"from": "apps", "to": "@artifact/"}, True),
        ({"from": "@repo/apps/b.yaml", "to": "@other/"}, True),
        (copy("apps/b.yaml", "${NAME}/"), False),
    ],
)
def test_a_copy_that_cannot_be_made_is_a_gap(repo, operation, is_broken):
    [gap] = own_gaps(from_artifact(repo, APPS, generator(copy("apps/a.yaml"), operation)))
    assert (gap.broken, gap.origin.path) == (is_broken, ENTRY)


@needs("helm")
def test_a_chart_may_come_from_an_artifact(repo):
    spec = {"chartRef": {"kind": "ExternalArtifact", "name": "shop", "namespace": "flux-system"}}
    release = manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", "shop", spec=spec)
    files = chart("charts/demo", pod=app("{{ .Release.Name }}-pod", "")) | {"apps/release.yaml": release}
    fleet = resolve(repo, files | {ENTRY: generator(copy("charts/demo/")) + flux("apps", "./apps")})
    assert (landed(fleet), causes(fleet)) == ({"clusters/prod": "web web-pod"}, [])
    assert find(fleet, "web-pod").origin.path == "charts/demo/templates/pod.yaml"


def test_a_file_that_the_source_leaves_out_is_not_copied(repo):
    source = flux_source("flux-system", url=URL, ignore="deep")
    assert landed(from_artifact(repo, APPS, source + generator(copy("apps/**"))))["clusters/prod"] == "a b"


def test_a_capture_may_be_the_start_of_a_name_and_takes_no_folder_that_does_not_match(repo):
    files = {"apps/shop-app/web.yaml": app("web"), "apps/shop/db.yaml": app("db"), "apps/shop-zzz/db.yaml": app("db")}
    generated = generator(copy("apps/{name}-app/**"), name="{name}", pathPattern="@repo/apps/{name}-app")
    assert landed(from_artifact(repo, files, generated))["clusters/prod"] == "web"
    unmatched = generator(copy("apps/**"), name="{name}", pathPattern="@repo/apps/{name}-xyz")
    assert [gap.cause for gap in own_gaps(from_artifact(repo, files, unmatched))] == ["other source"]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [({"pathPattern": "@repo/apps/{a}-{b}"}, "two captures"), ({"shiny": 1}, "not a known field")],
)
def test_a_generator_that_is_not_followed_whole_is_a_gap(repo, spec, expected):
    [gap] = own_gaps(from_artifact(repo, APPS, generator(copy("apps/**"), **spec)))
    assert (expected in gap.message, gap.broken) == (True, False)


def test_a_generator_may_be_applied_by_hand(repo):
    fleet = from_artifact(repo, APPS | {"manual/split.yaml": generator(copy("apps/deep/**"))}, "")
    assert landed(fleet)["clusters/prod"] == "c d"


@pytest.mark.parametrize(
    ("entry", "files", "expected"),
    [
        ({}, APPS, []),
        ({"toPath": "apps"}, APPS, ["other repository"]),
        ({"toPath": "."}, APPS, ["other repository"]),
        ({"toPath": "apps/other"}, APPS, ["other repository"]),
        ({"toPath": "apps/other"}, APPS | {"apps/kustomization.yaml": overlay("a.yaml")}, []),
    ],
)
def test_a_repository_that_is_not_fetched_is_a_gap_only_in_the_builds_that_may_read_it(repo, entry, files, expected):
    files = files | {"clusters/prod/other.yaml": flux_source("other", url=OTHER)}
    fleet = from_source(repo, files, include=[{"repository": {"name": "other"}, "fromPath": "deploy", **entry}])
    assert [gap.cause for gap in own_gaps(fleet)] == expected


PINNED = flux_source("inner", url=URL, ref={"tag": "v1.0.0"})
WITH_OTHER = flux_source("other", url=OTHER) + flux_source(
    "inner", url=URL, include=[{"repository": {"name": "other"}, "fromPath": "deploy", "toPath": "apps/other"}]
)


@pytest.mark.parametrize(("inner", "cause"), [(PINNED, "pinned revision"), (WITH_OTHER, "other repository")])
@pytest.mark.parametrize("is_generated", [False, True])
def test_the_gap_of_a_source_follows_its_files_where_they_are_copied(repo, inner, cause, is_generated):
    if is_generated:
        sources = [{"alias": "repo", "kind": "GitRepository", "name": "inner"}]
        fleet = from_artifact(
            repo, APPS, flux_source("flux-system", url=URL) + inner + generator(copy("apps/**"), sources=sources)
        )
    else:
        include = [{"repository": {"name": "inner"}, "fromPath": "apps", "toPath": "apps/copy"}]
        fleet = from_source(repo, {"apps/a.yaml": "", "clusters/prod/inner.yaml": inner}, include=include)
    assert [gap.cause for gap in own_gaps(fleet)] == [cause]


def test_a_copy_of_only_what_is_not_fetched_is_not_missing(repo):
    sources = [{"alias": "repo", "kind": "GitRepository", "name": "inner"}]
    entry = flux_source("flux-system", url=URL) + WITH_OTHER + generator(copy("apps/other/**"), sources=sources)
    assert [gap.cause for gap in own_gaps(from_artifact(repo, APPS, entry))] == ["other repository"]


def test_a_path_that_holds_only_what_is_not_fetched_is_not_missing(repo):
    entry = flux_source("flux-system", url=URL) + WITH_OTHER + flux("apps", "./apps", "inner")
    assert [gap.cause for gap in own_gaps(resolve(repo, {ENTRY: entry}))] == ["other repository"]


@pytest.mark.parametrize("is_beside_its_source", [True, False])
def test_sources_of_one_name_in_two_namespaces_are_not_mixed_up(repo, is_beside_its_source):
    def tenant(name, start):
        include = [{"repository": {"name": "inner"}, "fromPath": start, "toPath": "all"}]
        text = flux_source("outer", url=URL, include=include) + flux_source("inner", url=URL)
        if is_beside_its_source:
            return (text + flux("a", "./all", "outer")).replace("flux-system", name)
        reference = {"kind": "GitRepository", "name": "outer", "namespace": name}
        return text.replace("flux-system", name) + flux(name, "./all", sourceRef=reference)

    entry = flux_source("flux-system", url=URL) + tenant("one", "more") + tenant("two", "apps/deep")
    assert landed(resolve(repo, APPS | {ENTRY: entry, "more/e.yaml": app("e")}))["clusters/prod"] == "c d e"


def test_sources_that_include_each_other_stop_at_the_limit(repo, monkeypatch):
    monkeypatch.setattr(limits, "INCLUDE_DEPTH", 2)
    chain = [flux_source(f"s{n}", url=URL, include=[{"repository": {"name": f"s{n + 1}"}}]) for n in range(3)]
    files = APPS | {"clusters/prod/more.yaml": "".join(chain)}
    assert causes(from_source(repo, files, include=[{"repository": {"name": "s0"}}])) == ["input past a limit"]
    files["clusters/prod/more.yaml"] = chain[0] + flux_source("s1", url=URL)
    assert causes(from_source(repo, files, include=[{"repository": {"name": "s0"}}])) == []


@pytest.mark.parametrize(
    ("kind", "url", "expected"),
    [
        ("GitRepository", "${URL}", []),
        ("GitRepository", "https://git.example.invalid/platform/${NAME}.git", []),
        ("GitRepository", "", []),
        ("OCIRepository", "oci://registry.example.invalid/manifests", []),
        ("Bucket", "", []),
        ("OCIRepository", OTHER, ["other source"]),
    ],
)
def test_a_source_whose_address_tells_nothing_is_this_repository_if_its_path_is_here(repo, kind, url, expected):
    entry = flux_source("flux-system", url=URL) + flux_source("shipped", kind, url=url)
    fleet = resolve(repo, APPS | {ENTRY: entry + flux("apps", "./apps", sourceRef={"kind": kind, "name": "shipped"})})
    assert [gap.cause for gap in own_gaps(fleet)] == expected


def chart_from_artifact(repo, files, *copies):
    spec = {"chartRef": {"kind": "ExternalArtifact", "name": "shop", "namespace": "flux-system"}}
    release = manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "z", "shop", spec=spec)
    return resolve(repo, files | {"apps/z.yaml": release, ENTRY: generator(*copies) + flux("apps", "./apps")})


@needs("helm")
def test_a_chart_in_an_artifact_is_the_outermost_one_with_the_values_that_were_copied_over_it(repo):
    files = chart("demo", pod=app("{{ .Values.name }}", "")) | {
        "demo/values.yaml": "name: own",
        "prod.yaml": "name: prod",
    }
    files["demo/charts/inner/Chart.yaml"] = "{apiVersion: v2, name: inner, version: 1.0.0}"
    copies = copy("demo/"), copy("prod.yaml", "demo/values.yaml"), copy("prod.yaml")
    assert landed(chart_from_artifact(repo, files, *copies))["clusters/prod"] == "prod z"
    merged = chart_from_artifact(repo, files, copy("demo/"), copy("prod.yaml", "demo/values.yaml", strategy="Merge"))
    assert (landed(merged)["clusters/prod"], causes(merged)) == ("z", ["unsupported field"])


def test_an_artifact_with_no_chart_is_broken(repo):
    fleet = chart_from_artifact(repo, {"demo/values.yaml": "a: 1"}, copy("demo/"))
    assert [gap.broken for gap in own_gaps(fleet)] == [True]


@pytest.mark.parametrize(
    "fields",
    [
        {"resources": ["../base/web.yaml"]},
        {"patches": [{"path": "../base/web.yaml"}]},
        {"configMapGenerator": [{"name": "a", "envs": ["../base/web.yaml"]}]},
    ],
)
def test_an_overlay_cannot_use_a_file_that_was_not_copied(repo, fields):
    files = {"apps/kustomization.yaml": overlay(**fields), "base/web.yaml": app("web")}
    [gap] = own_gaps(from_artifact(repo, files, generator(copy("apps/")), "./apps"))
    assert (gap.broken, gap.origin.path) == (True, "apps/kustomization.yaml")


def test_a_generator_that_is_deployed_makes_only_what_it_says_once_it_is_patched(repo):
    patch = {"target": {"name": "split"}, "patch": "- {op: replace, path: /spec/artifacts/0/name, value: other}"}
    files = APPS | {"clusters/prod/kustomization.yaml": overlay("apps.yaml", patches=[patch])}
    assert [gap.cause for gap in own_gaps(from_artifact(repo, files, generator(copy("apps/**"))))] == ["other source"]


def test_a_source_that_states_no_namespace_includes_from_that_of_its_user(repo):
    include = [{"repository": {"name": "inner"}, "fromPath": "apps", "toPath": "all"}]
    outer = flux_source("outer", url=URL, include=include).replace("  namespace: flux-system\n", "")
    other = flux_source("inner", url=URL, ignore="deep").replace("flux-system", "other")
    entry = outer + flux_source("inner", url=URL) + other + flux("apps", "./all", "outer")
    assert (
        landed(resolve(repo, APPS | {ENTRY: flux_source("flux-system", url=URL) + entry}))["clusters/prod"] == "a b c d"
    )


DATA = {"apps/kustomization.yaml": overlay("web.yaml"), "apps/web.yaml": quota(namespace="data")}


def test_what_is_copied_from_another_repository_is_not_what_has_that_path_here(repo):
    theirs = {"apps/kustomization.yaml": overlay("web.yaml"), "apps/web.yaml": app("theirs")}
    write(repo / Store(str(repo / ".store")).path(RemoteRepository(OTHER, "")), theirs)
    sources = [{"alias": "repo", "kind": "GitRepository", "name": "other"}]
    entry = flux_source("flux-system", url=URL) + flux_source("other", url=OTHER)
    files = DATA | {".quota-lint.yaml": "exclude: [.store]"}
    fleet = from_artifact(repo, files, entry + generator(copy("apps/"), sources=sources), "./apps")
    assert (landed(fleet), list(landed(fleet, "data").values())) == ({"clusters/prod": "theirs"}, ["quota"])


def test_a_file_that_is_copied_does_not_stand_for_the_overlay_beside_it(repo):
    fleet = from_artifact(repo, DATA | {"apps/a.yaml": app("a")}, generator(copy("apps/a.yaml")))
    assert (landed(fleet), list(landed(fleet, "data").values())) == ({"clusters/prod": "a"}, ["quota"])


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (PINNED + flux("apps", "./apps", "inner"), ["other repository", "pinned revision"]),
        (flux_source("inner", url="${URL}"), ["other source"]),
    ],
)
def test_a_path_that_is_not_here_may_be_in_a_source_that_is_not_known_to_be_the_work_tree(repo, entry, expected):
    entry += flux("more", "./absent", "inner")
    assert sorted(gap.cause for gap in own_gaps(resolve(repo, APPS | {ENTRY: entry}))) == expected


def test_reading_a_file_that_an_artifact_lacks_is_an_input_error():
    with pytest.raises(InputError):
        Copies().reader.text("absent.yaml")
    with pytest.raises(InputError):
        Copies().reader.documents("absent.yaml", Dialect.KUSTOMIZE)


def test_a_base_that_its_source_leaves_out_is_shown_where_it_is_included(repo):
    files = {"apps/kustomization.yaml": overlay("../base"), "base/kustomization.yaml": overlay("../apps/web.yaml")}
    [gap] = gaps(from_source(repo, files | {"apps/web.yaml": app("web")}, ignore="/base"))
    assert gap.origin.path == "apps/kustomization.yaml"


def test_the_settings_of_another_tool_in_a_plain_folder_are_not_deployed(repo):
    files = APPS | {"apps/skaffold.yaml": manifest("skaffold/v4beta1", "Config", "build", "shop")}
    assert landed(from_source(repo, files)) == {"clusters/prod": "a b c d"}


def test_a_patch_beside_a_generator_may_tell_flux_to_leave_an_object_alone(repo):
    operations = "- {op: add, path: /metadata/annotations, value: {kustomize.toolkit.fluxcd.io/ssa: Ignore}}"
    patch = {"target": {"kind": "Deployment"}, "patch": operations}
    own = overlay("web.yaml", patches=[patch], configMapGenerator=[{"name": "a", "namespace": "shop"}])
    fleet = from_source(repo, {"apps/kustomization.yaml": own, "apps/web.yaml": app("web")})
    assert [name.partition("-")[0] for name in landed(fleet)["clusters/prod"].split()] == ["a"]


def test_a_copy_of_a_whole_source_that_is_a_folder_of_this_repository(repo):
    files = {
        ENTRY: generator(copy("**")) + flux("apps", "./apps", sourceRef={"kind": "ExternalArtifact", "name": "shop"})
    }
    files = {f"site/{path}": text for path, text in (files | APPS).items()}
    assert landed(resolve(repo, files, "site")) == {"site/clusters/prod": "a b c d"}
