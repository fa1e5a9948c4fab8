import io
import subprocess
import sys

import pytest

from fleets import app, application, causes, chart, find, gaps, landed, manifest, overlay, quota, resolve
from quota_lint.config.definitions import load_definitions
from quota_lint.config.project import open_project
from quota_lint.deploy.discovery.conventions import Environments, words
from quota_lint.deploy.stage import resolve_fleet
from quota_lint.model.graph import Graph, Node, Relation
from quota_lint.render.store import Store
from support import needs, write

BROKEN = "spec: [unclosed\n"


def test_files_that_are_not_manifests_are_passed_over(repo):
    files = {
        "web.yaml": app("web"),
        "binary.yaml": b"\0\xff\xfe\x80",
        "values.yaml": "replicas: 2\nbad: [",
        "data.json": '[{"kind": "fruit", "apiVersion": 1}]',
        "playbook.yml": "- k8s:\n    definition:\n      apiVersion: v1\n      kind: Pod\n  when: [",
        "sealed.yaml": manifest("ENC[a]", "ENC[b]", "ENC[c]"),
        "ci.yaml": "kind: pipeline\nmetadata: {name: a}\nspec: {}",
        "skaffold.yaml": manifest("skaffold/v4", "Config", "dev"),
        "kind.yaml": "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n",
    }
    fleet = resolve(repo, files)
    assert [list(cluster.namespaces) for cluster in fleet.clusters] == [["shop"]]
    assert causes(fleet) == []


def test_a_broken_file_is_a_gap_and_the_rest_is_checked(repo):
    fleet = resolve(repo, {"web.yaml": app("web"), "quota.yaml": quota() + BROKEN})
    [gap] = gaps(fleet)
    assert (gap.broken, gap.holds_quota, gap.namespaces) == (True, True, {"shop"})
    assert landed(fleet) == {".": "web"}


def test_a_broken_file_reaches_the_quota_in_another_folder(repo):
    fleet = resolve(repo, {"apps/web.yaml": app("web") + BROKEN, "platform/quota.yaml": quota()})
    [cluster] = fleet.clusters
    assert "shop" in cluster.namespaces
    assert [(gap.broken, gap.holds_quota) for gap in cluster.gaps] == [(True, False)]


def test_a_template_is_not_called_broken(repo):
    fleet = resolve(repo, {"quota.yaml": quota(), "web.yaml": "{% if web %}\n" + app("web") + "{% endif %}\n"})
    assert [(gap.cause, gap.broken) for gap in gaps(fleet)] == [("template", False)]


def test_exclusions_never_hide_a_path_given_outright(repo):
    files = {".quota-lint.yaml": "exclude: [vendor/]", "vendor/web.yaml": app("web"), "own/api.yaml": app("api")}
    assert landed(resolve(repo, files)) == {"own": "api"}
    assert landed(resolve(repo, files, "vendor")) == {"vendor": "web"}
    assert landed(resolve(repo, files, "vendor/web.yaml")) == {"vendor": "web"}


def test_a_path_may_be_one_overlay_or_its_kustomization(repo):
    files = {"base/kustomization.yaml": overlay("web.yaml"), "base/web.yaml": app("web")}
    files |= {f"{name}/kustomization.yaml": overlay("../base") for name in ("dev", "prod")}
    assert landed(resolve(repo, files, "prod")) == {"prod": "web"}
    assert landed(resolve(repo, files, "prod/kustomization.yaml")) == {"prod": "web"}


def test_standard_input(repo, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((quota() + app("web")).encode())))
    project = open_project(["-"])
    fleet = resolve_fleet(project, load_definitions(project.reader, project.config), Graph(), Store(str(repo)))
    assert landed(fleet) == {"<stdin>": "quota web"}


def test_the_config_gives_a_namespace_and_variables(repo):
    config = "namespace: shop\nvariables: {COUNT: 3}"
    fleet = resolve(repo, {".quota-lint.yaml": config, "web.yaml": app("web", "", replicas="${COUNT}", x="${OTHER}")})
    assert landed(fleet) == {".": "web"}
    assert find(fleet, "web").spec == {"replicas": 3, "x": "${OTHER}"}


def test_a_repeated_object_counts_once_but_generated_names_differ(repo):
    job = "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: run-}\n---\n"
    fleet = resolve(repo, {"all.yaml": job * 2 + app("web", "", replicas=1) + app("web", "", replicas=2)})
    assert [one.kind for one in fleet.clusters[0].namespaces[""]] == ["Job", "Job", "Deployment"]
    assert find(fleet, "web").spec["replicas"] == 2
    assert causes(fleet) == []


def test_bases_components_patches_and_unlisted_files_never_count_alone(repo):
    files = {
        "base/kustomization.yaml": overlay("web.yaml"),
        "base/web.yaml": app("web"),
        "base/unlisted.yaml": app("unlisted") + quota("spare"),
        "extra/kustomization.yaml": overlay("side.yaml", kind="Component"),
        "extra/side.yaml": app("side"),
        "prod/kustomization.yaml": overlay("../base", "quota.yaml", patches=[{"path": "../patches/quota.yaml"}]),
        "prod/quota.yaml": quota(),
        "patches/quota.yaml": quota(),
        "docs/examples/all.yaml": app("sample") + quota("sample"),
    }
    fleet = resolve(repo, files)
    assert landed(fleet) == {"prod": "quota web"}
    assert sorted(one.name for one in fleet.undeployed) == ["sample", "spare"]


def test_examples_count_where_there_is_nothing_else(repo):
    assert landed(resolve(repo, {"examples/web.yaml": app("web")})) == {"examples": "web"}


def test_an_example_does_not_make_a_base_of_what_it_includes(repo):
    files = {"app/kustomization.yaml": overlay("web.yaml"), "app/web.yaml": app("web")}
    assert landed(resolve(repo, files | {"examples/a/kustomization.yaml": overlay("../../app")})) == {"app": "web"}


def test_test_may_be_an_environment(repo):
    files = {"overlays/test/web.yaml": app("web"), "src/test/pod.yaml": app("pod")}
    assert landed(resolve(repo, files)) == {"overlays/test": "web"}


def test_a_base_is_checked_when_every_overlay_fails(repo):
    files = {"base/kustomization.yaml": overlay("all.yaml"), "base/all.yaml": quota() + app("web")}
    files["prod/kustomization.yaml"] = overlay("../base", "missing.yaml", namespace="shop")
    fleet = resolve(repo, files)
    assert landed(fleet) == {"base": "quota web"}
    assert [(gap.cause, gap.holds_quota) for gap in gaps(fleet)] == [
        ("base checked alone", False),
        ("broken input", True),
    ]
    assert landed(resolve(repo, {"dev/kustomization.yaml": overlay("../base")})) == {"dev": "quota web"}


def test_a_failed_overlay_that_only_mentions_a_quota_holds_none(repo):
    files = {"kustomization.yaml": overlay("all.yaml", "missing.yaml")}
    files["all.yaml"] = manifest("minio.min.io/v2", "Tenant", "store") + "kind: Policy\nmatch:\n  kind: ResourceQuota\n"
    assert [gap.holds_quota for gap in gaps(resolve(repo, files))] == [False]


def test_overlays_that_include_each_other_are_reported(repo):
    fleet = resolve(repo, {"a/kustomization.yaml": overlay("../b"), "b/kustomization.yaml": overlay("../a")})
    assert [gap.broken for gap in gaps(fleet)] == [True]


@needs("helm")
def test_a_chart_is_rendered_with_its_defaults(repo):
    files = chart("charts/demo", all=quota(namespace="{{ .Release.Namespace }}") + app("{{ .Values.name }}", ""))
    files |= chart("charts/demo/charts/inner") | {"charts/demo/values.yaml": "name: web"}
    assert landed(resolve(repo, files), "") == {"charts/demo": "quota web"}


def test_the_library_has_classes_from_anywhere(repo):
    files = {"kustomization.yaml": overlay(), "docs/kata.yaml": manifest("node.k8s.io/v1", "RuntimeClass", "kata")}
    assert list(resolve(repo, files).library) == [(("node.k8s.io", "RuntimeClass"), "kata")]


def test_each_object_is_tied_to_the_graph(repo):
    graph = Graph()
    fleet = resolve(repo, {"apps/web.yaml": app("web"), "platform/quota.yaml": quota()}, graph=graph)
    bringer = fleet.clusters[0].object_sources()[find(fleet, "quota")]
    assert bringer == Node("folder", "platform")
    assert graph.network(*Relation).has_edge(Node("cluster", "apps"), bringer)
    assert graph.network(*Relation).has_edge(bringer, Node("file", "platform/quota.yaml"))


def test_plain_folders_do_not_import_networkx(repo):
    write(repo, {"apps/web.yaml": app("web"), "platform/quota.yaml": quota()})
    program = f"""
import sys, pathlib
sys.path[:] = {sys.path!r}
from fleets import resolve
print(len(resolve(pathlib.Path.cwd(), {{}}).clusters), "networkx" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "1 False\n"


@pytest.mark.parametrize(
    ("folder", "is_counted"),
    [
        *((folder, False) for folder in (".github", "_examples", "apps/examples", "apps/old", "dev/docs", "docs")),
        *((folder, True) for folder in ("apps/samples", "test", "testing")),
    ],
)
def test_the_folders_that_a_name_leaves_out(repo, folder, is_counted):
    fleet = resolve(repo, {f"{folder}/a.yaml": app("a"), "prod/b.yaml": app("b", "b"), "more/c.yaml": app("c", "c")})
    assert bool(landed(fleet)) is is_counted


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["envs/web-dev"], {"dev"}),
        (["apps/prod-eu", "apps/dev"], {"prod"}),
        (["apps/prod-eu", "apps/web"], set()),
        (["apps/web-prod", "apps/dev"], set()),
        (["apps/web-prod", "apps/web"], set()),
    ],
)
def test_the_environment_of_a_path(paths, expected):
    assert Environments(paths).of(paths[0]) == expected


def test_a_name_has_no_empty_word():
    assert words("./_base/") == {"base"}


def test_the_outermost_name_that_leaves_a_folder_out_is_given_unless_an_inner_one_marks_an_example(repo):
    files = {f"{folder}/a.yaml": app("a") for folder in ("k8s", "docs/old", "hack/examples")}
    assert resolve(repo, files).left_out_by_name == ["docs", "hack/examples"]


def test_a_name_above_a_given_path_leaves_nothing_out(repo):
    files = {"examples/shop/a.yaml": app("a"), "k8s/b.yaml": app("b")}
    assert list(landed(resolve(repo, files, "examples/shop", "k8s")).values()) == ["a b"]


def test_an_example_is_left_out_beside_nothing_but_an_overlay(repo):
    files = {"k8s/kustomization.yaml": overlay("a.yaml"), "k8s/a.yaml": app("a"), "examples/b.yaml": app("b")}
    assert landed(resolve(repo, files)) == {"k8s": "a"}


def test_a_base_of_examples_is_not_counted_beside_them(repo):
    files = {"examples/one/kustomization.yaml": overlay("a.yaml"), "examples/one/a.yaml": app("a")}
    files["examples/two/kustomization.yaml"] = overlay("../one", namePrefix="two-")
    assert landed(resolve(repo, files)) == {"examples/two": "two-a"}


def test_a_base_that_is_given_as_a_path_is_checked_by_itself_too(repo):
    files = {"one/kustomization.yaml": overlay("a.yaml"), "one/a.yaml": app("a")}
    files["two/kustomization.yaml"] = overlay("../one")
    assert landed(resolve(repo, files, "one", "two")) == {"one": "a", "two": "a"}


def test_the_base_of_a_ring_of_overlays_is_checked_with_a_note(repo):
    files = {"a/kustomization.yaml": overlay("../b"), "b/kustomization.yaml": overlay("../a", "../c")}
    fleet = resolve(repo, files | {"c/kustomization.yaml": overlay("web.yaml"), "c/web.yaml": app("web")})
    assert (list(landed(fleet).values()), "base checked alone" in causes(fleet)) == (["web"], True)


@pytest.mark.parametrize("pattern", ["vendor", "vendor/", "/vendor"])
def test_only_a_path_that_is_excluded_itself_is_read_whole(repo, pattern):
    files = {".quota-lint.yaml": f"exclude: [{pattern}, b.yaml]"}
    files |= {f"{folder}/{name}.yaml": app(name) for folder in ("vendor", "own") for name in "ab"}
    assert (landed(resolve(repo, files, "vendor")), landed(resolve(repo, {}, "own"))) == (
        {"vendor": "a b"},
        {"own": "a"},
    )


def test_the_top_folder_is_never_read_whole_for_being_excluded(repo):
    files = {".quota-lint.yaml": "exclude: ['*', '!a.yaml']", "a.yaml": app("a"), "b.yaml": app("b")}
    assert landed(resolve(repo, files)) == {".": "a"}


def test_a_kustomization_that_only_mentions_flux_is_an_overlay(repo):
    files = {"kustomization.yaml": "# for kustomize.toolkit.fluxcd.io\nresources: [a.yaml]\nnamePrefix: my-"}
    assert landed(resolve(repo, files | {"a.yaml": app("a")})) == {".": "my-a"}


def test_a_link_to_a_file_that_an_overlay_lists_is_not_counted_again(repo):
    files = {
        "k8s/kustomization.yaml": overlay("a.yaml", namePrefix="my-"),
        "k8s/a.yaml": app("a"),
        "b/b.yaml": app("b"),
    }
    write(repo, files)
    (repo / "b/link.yaml").symlink_to("../k8s/a.yaml")
    (repo / "b/other.yaml").symlink_to("../c.txt")
    assert list(landed(resolve(repo, {"c.txt": app("c")})).values()) == ["b c my-a"]


def test_an_application_that_is_missing_from_a_list_of_others_is_switched_off(repo):
    files = {f"argocd/{name}.yaml": application(name, name) for name in "ab"}
    files |= {f"{name}/web.yaml": app(name) for name in "ab"} | {"argocd/kustomization.yaml": overlay("a.yaml")}
    assert list(landed(resolve(repo, files)).values()) == ["a"]


def test_an_application_among_the_examples_is_not_followed(repo):
    files = {"examples/a.yaml": application("a", "web", "other"), "web/web.yaml": app("web", "")}
    assert landed(resolve(repo, files), "other") == {}


@needs("helm")
def test_a_chart_of_applications_is_an_entry_point(repo):
    files = chart("root", all=application("a", "web", to={"name": "main"})) | {"web/web.yaml": app("web", "")}
    fleet = resolve(repo, files)
    assert (landed(fleet), landed(fleet, "")) == ({"main": "web"}, {})


@needs("helm")
def test_nothing_within_a_chart_counts_alone_and_neither_does_a_library(repo):
    files = chart("demo", all=app("web")) | chart("demo/charts/inner", all=app("{{ .Release.Name }}")) | chart("lib")
    files |= {"lib/Chart.yaml": files["lib/Chart.yaml"] + "type: library", "demo/files/a.yaml": app("a")}
    fleet = resolve(repo, files | {"demo/files/kustomization.yaml": overlay("a.yaml")})
    assert (landed(fleet), causes(fleet)) == ({"demo": "demo web"}, [])


@needs("helm")
def test_a_chart_whose_own_file_is_broken_is_reported(repo):
    assert len(gaps(resolve(repo, chart("demo", all=app("web")) | {"demo/Chart.yaml": "["}))) == 1


@needs("helm")
def test_a_manifest_beside_a_chart_is_no_part_of_it(repo):
    files = chart("demo", all=app("web")) | {"demo/job.yaml": app("job"), "demo/more/values.yaml": app("more")}
    assert list(landed(resolve(repo, files)).values()) == ["job more web"]


def test_a_given_file_is_read_though_git_ignores_it(repo):
    subprocess.run(["git", "init", "-q"], check=True)
    assert landed(resolve(repo, {".gitignore": "out/", "out/a.yaml": app("a")}, "out/a.yaml")) == {"out": "a"}


@needs("helm")
def test_what_a_chart_puts_in_default_stays_there_if_its_release_has_a_namespace(repo):
    files = chart("demo", all=app("a", "default") + app("b", "")) | {".quota-lint.yaml": "namespace: shop"}
    assert landed(resolve(repo, files), "default") == {"demo": "a"}


@needs("helm")
def test_a_broken_chart_that_names_no_namespace_is_at_fault(repo):
    assert [gap.broken for gap in gaps(resolve(repo, chart("demo", all=app("a", "") + "{{ end }}")))] == [True]


def test_a_generated_namespace_is_cluster_scoped_and_its_quota_is_not(repo):
    profile = manifest("kubeflow.org/v1", "Profile", "shop", spec={"resourceQuotaSpec": {"hard": {"pods": 1}}})
    [cluster] = resolve(repo, {"all.yaml": profile}).clusters
    assert (list(cluster.namespaces), [one.kind for one in cluster.cluster_scoped]) == (
        ["shop"],
        ["Profile", "Namespace"],
    )


@pytest.mark.parametrize("more", [[], ["https://git.example.invalid/team/more.git"]])
def test_the_base_of_an_overlay_that_is_not_broken_is_not_checked_by_itself(repo, more):
    files = {"base/kustomization.yaml": overlay("all.yaml"), "base/all.yaml": app("web")}
    gone = "{$patch: delete, apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}}"
    own = overlay("../base", *more, patches=[{"patch": gone}])
    assert landed(resolve(repo, files | {"prod/kustomization.yaml": own})) == {}


def test_the_base_of_an_overlay_with_one_broken_object_is_not_checked_by_itself(repo):
    odd = app("${V}").replace("metadata:", "metadata:\n  labels: [a]")
    files = {"base/kustomization.yaml": overlay("all.yaml"), "base/all.yaml": app("web"), "prod/odd.yaml": odd}
    files |= {"prod/kustomization.yaml": overlay("../base", "odd.yaml"), ".quota-lint.yaml": "variables: {V: odd}"}
    fleet = resolve(repo, files)
    assert (landed(fleet), causes(fleet)) == ({"prod": "web"}, ["broken input"])


def test_a_base_is_not_counted_again_for_being_included_through_an_excluded_overlay(repo):
    files = {"one/kustomization.yaml": overlay("a.yaml"), "one/a.yaml": app("a"), ".quota-lint.yaml": "exclude: [lib]"}
    files |= {
        "lib/kustomization.yaml": overlay("../one"),
        "two/kustomization.yaml": overlay("../lib", namePrefix="my-"),
    }
    assert landed(resolve(repo, files)) == {"two": "my-a"}


def test_an_application_that_is_missing_from_a_list_is_followed_if_it_is_given(repo):
    files = {f"argocd/{name}.yaml": application(name, name, to={"name": "main"}) for name in "ab"}
    files |= {f"{name}/web.yaml": app(name) for name in "ab"} | {"argocd/kustomization.yaml": overlay("a.yaml")}
    assert landed(resolve(repo, files, ".", "argocd/b.yaml")) == {"main": "a b"}


@needs("helm")
def test_a_chart_counts_though_its_folder_is_a_component_too(repo):
    files = chart("demo", all=app("web")) | {"demo/kustomization.yaml": overlay(kind="Component")}
    assert landed(resolve(repo, files)) == {"demo": "web"}
